//! What this renderer adds to a material's switches and uniforms: its depths, shadows and passes.

use glium::uniforms::UniformValue;

use super::cache::unfiltered;
use super::inputs::{Extra, PassInputs, Values};
use super::shadows::Shadows;
use crate::plan::recipe::ShaderFeatures;
use crate::plan::shading::Shading;

pub fn features(shading: Shading, inputs: &PassInputs) -> ShaderFeatures {
    ShaderFeatures {
        fine_depth: inputs.is_depth_fine && shading.reads_depth(),
        shadows: inputs.shadows.filter(|_| shading.is_lit).map_or([false; 2], Shadows::kinds),
        casts: inputs.casting.is_some(),
        pass: match inputs.extra {
            None => 0,
            Some(Extra::Normal) => 1,
            Some(Extra::Motion(_)) => 2,
            Some(Extra::Depth) => 3,
        },
        ..shading.features(&inputs.ambience())
    }
}

pub fn values<'a>(shading: Shading<'a>, inputs: &PassInputs<'a>) -> Values<'a> {
    let mut values = inputs.values();
    shading.assign(&inputs.ambience(), values.assigner(inputs.textures));
    for (name, depth) in
        [("dps_own_depth", inputs.solid_depth), ("dps_game_depth", inputs.options.depth)]
    {
        depth.inspect(|depth| {
            values.add(name, UniformValue::DepthTexture2d(depth, Some(unfiltered())))
        });
    }
    let to_clip = if inputs.options.zero_to_one_depth { [1.0, 0.0] } else { [2.0, -1.0] };
    values.add("dps_depth_to_clip", UniformValue::Vec2(to_clip));
    values.add("dps_no_depth", UniformValue::Float(f32::from(!inputs.options.reversed_depth)));
    if let Some(Extra::Motion(seconds)) = inputs.extra {
        values.add("dps_frame_seconds", UniformValue::Float(seconds));
    }
    inputs.casting.inspect(|depths| values.add("dps_light_depths", UniformValue::Vec4(*depths)));
    if shading.is_lit {
        inputs.lights.list.assign(values.assigner(inputs.textures));
        inputs.lights.table.latest().into_iter().for_each(|table| values.add("dps_lights", table));
        let of_shadows = inputs.shadows.iter().flat_map(|shadows| shadows.uniforms());
        of_shadows.for_each(|(name, value)| values.add(name, value));
    }
    values
}
