//! A material as a program's switches and uniforms, for quads and meshes alike. `material.glsl` is
//! the rest.

use std::sync::Arc;

use glam::{Vec2, Vec4};
use glium::uniforms::UniformValue;

use super::cache::{Encoding, unfiltered};
use super::inputs::{Extra, PassInputs, Values};
use super::shadows::Shadows;
use crate::frame::light::to_linear;
use crate::frame::shader::UniformNumbers;
use crate::frame::{Blend, Faces, Material, Shader, Wrap};

/// The switches that a material needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ShaderFeatures {
    linear: bool,
    rich: bool,
    scrolls: bool,
    erodes: bool,
    distorts: bool,
    distorts_by_color: bool,
    /// It writes depth, but not where it is clear.
    carves: bool,
    culls: bool,
    /// It takes light, from the scene's own lights, and some of those are points.
    lit: bool,
    scene_lights: bool,
    point_lights: bool,
    glossy: bool,
    /// It needs the depth of the frame's solids, and of the game's.
    depths: [bool; 2],
    fine_depth: bool,
    inputs: bool,
    fog: bool,
    holdout: bool,
    /// It takes the shadows of solids, and those of what is translucent.
    shadows: [bool; 2],
    /// It is drawn into the map of the second kind.
    casts: bool,
    /// 0 for colour, or the number of an [`Extra`] in `common.glsl`.
    pub pass: usize,
}

impl ShaderFeatures {
    pub fn without_smoke_shadows(self) -> Self {
        Self { shadows: [self.shadows[0], false], ..self }
    }

    pub fn switches(self) -> [(&'static str, bool); 21] {
        [
            ("LINEAR", self.linear),
            ("RICH", self.rich),
            ("SCROLLS", self.scrolls),
            ("ERODES", self.erodes),
            ("DISTORTS", self.distorts),
            ("LIT", self.lit),
            ("SCENE_LIGHTS", self.scene_lights),
            ("POINT_LIGHTS", self.point_lights),
            ("GLOSSY", self.glossy),
            ("OWN_DEPTH", self.depths[0]),
            ("GAME_DEPTH", self.depths[1]),
            ("FINE_DEPTH", self.fine_depth),
            ("INPUTS", self.inputs),
            ("FOG", self.fog),
            ("HOLDOUT", self.holdout),
            ("SOLID_SHADOWS", self.shadows[0]),
            ("SMOKE_SHADOWS", self.shadows[1]),
            ("CASTS", self.casts),
            ("BY_COLOR", self.distorts_by_color),
            ("CARVES", self.carves),
            ("CULLS", self.culls),
        ]
    }
}

/// A material as one draw call has it.
#[derive(Clone, Copy)]
pub struct Shading<'a> {
    pub material: &'a Material,
    pub shader: Option<&'a Arc<Shader>>,
    pub blend: Blend,
    pub is_lit: bool,
    pub is_soft: bool,
}

impl<'a> Shading<'a> {
    pub fn features(self, inputs: &PassInputs) -> ShaderFeatures {
        let Self { material, is_lit, .. } = self;
        let distorts = material.distortion != 0.0;
        let lights = inputs.lights;
        ShaderFeatures {
            linear: inputs.options.linear,
            rich: material.is_rich() || self.shader.is_some(),
            scrolls: material.scroll != Vec2::ZERO,
            erodes: material.erosion.is_some(),
            distorts,
            distorts_by_color: distorts && material.switches.distorts_by_color,
            carves: material.switches.writes_depth == Some(true),
            culls: material.switches.faces != Faces::Both,
            lit: is_lit,
            scene_lights: is_lit && lights.are_set(),
            point_lights: is_lit && lights.have_points(),
            glossy: is_lit && material.gloss > 0.0,
            depths: [inputs.solid_depth, inputs.options.depth]
                .map(|depth| depth.is_some() && (self.is_soft || distorts)),
            fine_depth: inputs.is_depth_fine && (self.is_soft || distorts),
            inputs: self.shader.is_some_and(|shader| !shader.inputs.is_empty()),
            fog: inputs.fog.is_some() && !distorts,
            holdout: self.blend == Blend::Holdout,
            shadows: inputs.shadows.filter(|_| is_lit).map_or([false; 2], Shadows::kinds),
            casts: inputs.casting.is_some(),
            pass: match inputs.extra {
                None => 0,
                Some(Extra::Normal) => 1,
                Some(Extra::Motion(_)) => 2,
                Some(Extra::Depth) => 3,
            },
        }
    }

    pub fn values(self, inputs: &PassInputs<'a>) -> Values<'a> {
        let mut values = inputs.values();
        let material = self.material;
        values.add("dps_premultiplied", UniformValue::Bool(self.blend == Blend::Premultiplied));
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
        if let Some(fog) = inputs.fog {
            let color = if inputs.options.linear { to_linear(fog.color) } else { fog.color };
            values.add("dps_fog", UniformValue::Vec4(color.extend(fog.density).into()));
            values.add(
                "dps_covers",
                UniformValue::Bool(matches!(self.blend, Blend::Alpha | Blend::Premultiplied)),
            );
        }
        if let Some(to_script) = material.to_script {
            let from_view = to_script.as_daffine3() * inputs.view.view.as_dmat4().inverse();
            values.add("dps_to_script", UniformValue::Mat4(from_view.as_mat4().to_cols_array_2d()));
        }
        inputs
            .casting
            .inspect(|depths| values.add("dps_light_depths", UniformValue::Vec4(*depths)));
        if self.is_lit {
            inputs.lights.uniforms().for_each(|(name, value)| values.add(name, value));
            inputs
                .shadows
                .iter()
                .flat_map(|shadows| shadows.uniforms())
                .for_each(|(name, value)| values.add(name, value));
        }
        let tint = material.tint.unwrap_or(Vec4::ONE);
        let tint =
            if inputs.options.linear { to_linear(tint.truncate()).extend(tint.w) } else { tint };
        values.add("dps_tint", UniformValue::Vec4(tint.into()));
        values.add("dps_scroll", UniformValue::Vec2(material.scroll.into()));
        for (name, number) in [
            ("dps_lit", material.lit),
            ("dps_gloss", material.gloss),
            ("dps_shadow", material.shadow),
            ("dps_distortion", material.distortion),
        ] {
            values.add(name, UniformValue::Float(number));
        }
        if let Some(erosion) = &material.erosion {
            let edge = if inputs.options.linear {
                to_linear(erosion.edge.truncate()).extend(erosion.edge.w)
            } else {
                erosion.edge
            };
            values.add(
                "dps_erosion",
                inputs.textures.sampler(&erosion.texture, Encoding::Raw, Wrap::Clamp),
            );
            values.add("dps_erosion_softness", UniformValue::Float(erosion.softness));
            values.add("dps_erosion_edge", UniformValue::Vec4(edge.into()));
        }
        for ([_, name], uniform) in material.uniforms.iter().flat_map(|uniforms| &uniforms.numbers)
        {
            values.add(
                name,
                match *uniform {
                    UniformNumbers::Number(x) => UniformValue::Float(x),
                    UniformNumbers::Flag(flag) => UniformValue::Bool(flag),
                    UniformNumbers::Vector(vector) => UniformValue::Vec3(vector.into()),
                    UniformNumbers::Color(color) => UniformValue::Vec4(color.into()),
                },
            );
        }
        for (name, texture) in material.uniforms.iter().flat_map(|uniforms| &uniforms.textures) {
            values.add(name, inputs.textures.sampler(texture, Encoding::Raw, Wrap::Clamp));
        }
        self.shader
            .and_then(|shader| inputs.textures.curves(shader))
            .into_iter()
            .for_each(|curves| values.add("dps_curves", curves));
        values
    }
}
