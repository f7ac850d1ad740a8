//! Gases, as textures that rays march through.

use std::borrow::Cow;
use std::rc::Rc;

use glium::backend::Context;
use glium::texture::{ClientFormat, MipmapsOption, RawImage3d, Texture3d, UncompressedFloatFormat};
use glium::uniforms::{MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue};
use glium::{DrawParameters, Surface};

use super::error::{Result, driver};
use super::inputs::PassInputs;
use super::material;
use super::programs::{GlPrograms, cover};
use crate::frame::{Blend, Frame, View};
use crate::geometry::Bounds;
use crate::plan::gases::{Cells, SeenGas, Slab};

#[derive(Default)]
pub struct VolumePass {
    pub seen: Vec<SeenGas>,
    /// Those of each.
    textures: Vec<Vec<(&'static str, Texture3d)>>,
    noise: Option<Texture3d>,
}

fn texture(context: &Rc<Context>, cells: &Cells) -> Result<Texture3d> {
    let [width, height, depth] = cells.size.map(|side| side as u32);
    let data = Cow::Borrowed(cells.texels.as_flattened());
    let image =
        RawImage3d::<f32> { data, width, height, depth, format: ClientFormat::F32F32F32F32 };
    Texture3d::with_format(
        context,
        image,
        UncompressedFloatFormat::F16F16F16F16,
        MipmapsOption::NoMipmap,
    )
    .map_err(driver)
}

fn sampled(texture: &Texture3d, wrap: SamplerWrapFunction) -> UniformValue<'_> {
    let behavior = SamplerBehavior {
        wrap_function: (wrap, wrap, wrap),
        minify_filter: MinifySamplerFilter::Linear,
        ..SamplerBehavior::default()
    };
    UniformValue::Texture3d(texture, Some(behavior))
}

impl VolumePass {
    pub fn prepare(
        &mut self,
        context: &Rc<Context>,
        frame: &Frame,
        view: &View,
        is_linear: bool,
    ) -> Result<()> {
        self.textures.clear();
        self.seen = SeenGas::all(frame, view, is_linear);
        if self.noise.is_none() && !self.seen.is_empty() {
            self.noise = Some(texture(context, Cells::grain())?);
        }
        for gas in &self.seen {
            let own =
                gas.textures.iter().map(|(name, cells)| Ok((*name, texture(context, cells)?)));
            self.textures.push(own.collect::<Result<_>>()?);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// Round all that are seen.
    pub fn bounds(&self) -> Bounds {
        self.seen.iter().map(SeenGas::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Each of them whole.
    pub fn wholes(&self) -> impl Iterator<Item = Slab> {
        (0..self.seen.len()).map(|index| (index, -1e30..1e30))
    }

    /// Returns the number of calls.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        (index, depths): &Slab,
    ) -> Result<usize> {
        let gas = &self.seen[*index];
        let is_lit = inputs.casting.is_none();
        let shading = SeenGas::shading(is_lit);
        let mut values = material::values(shading, inputs);
        for (name, texture) in &self.textures[*index] {
            values.add(name, sampled(texture, SamplerWrapFunction::Clamp));
        }
        if let Some(noise) = &self.noise {
            values.add("dps_grain", sampled(noise, SamplerWrapFunction::Repeat));
        }
        values.add("dps_near", UniformValue::Float(inputs.near()));
        gas.assign(
            inputs.frame,
            &inputs.ambience(),
            depths.clone(),
            values.assigner(inputs.textures),
        );

        let parameters = DrawParameters {
            scissor: Some(inputs.area_of(&gas.corners())),
            ..inputs.parameters(Some(Blend::Premultiplied))
        };
        // It has its own shadow already.
        let features = material::features(shading, inputs).without_smoke_shadows();
        programs.draw(
            inputs.context,
            gas.geometry(inputs.frame, is_lit),
            features,
            None,
            |program| cover(target, program, &values, &parameters),
        )?;
        Ok(1)
    }
}
