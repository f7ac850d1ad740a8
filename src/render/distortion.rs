//! Shifts what has been drawn. The shifts of all that distort are first added up in a picture of
//! their own.

use std::rc::Rc;

use glium::backend::Context;
use glium::texture::UncompressedFloatFormat;
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, UniformValue};
use glium::{Program, Surface, Texture2d};

use super::error::driver;
use super::inputs::PassInputs;
use super::programs::{cover, program};
use super::{Result, allocate};
use crate::plan::glsl::COVER;

pub struct Distortion {
    program: Program,
    /// In shares of the picture's height.
    pub shifts: Texture2d,
    behind: Texture2d,
}

impl Distortion {
    /// The one that is `kept`, or else a new one, with no shifts.
    pub fn cleared<'a>(
        kept: &'a mut Option<Self>,
        context: &Rc<Context>,
        size: allocate::Size,
    ) -> Result<&'a Self> {
        let own = kept.take().map_or_else(|| Self::new(context, size), Ok)?;
        own.shifts.as_surface().clear_color(0.0, 0.0, 0.0, 0.0);
        Ok(kept.insert(own))
    }

    fn new(context: &Rc<Context>, size: allocate::Size) -> Result<Self> {
        let program =
            program(context, COVER, include_str!("shaders/distort.frag")).map_err(driver)?;
        let shifts = allocate::blank(context, "picture", UncompressedFloatFormat::F16F16, size)?;
        Ok(Self {
            program,
            shifts,
            behind: allocate::blank(
                context,
                "picture",
                UncompressedFloatFormat::F16F16F16F16,
                size,
            )?,
        })
    }

    pub fn apply(&self, target: &mut impl Surface, inputs: &PassInputs) -> Result<()> {
        let behind = inputs.options.color.unwrap_or_else(|| {
            target.fill(&self.behind.as_surface(), MagnifySamplerFilter::Nearest);
            &self.behind
        });
        let mut values = inputs.values();
        let smooth = SamplerBehavior {
            minify_filter: MinifySamplerFilter::Linear,
            ..SamplerBehavior::default()
        };
        values.add("shifts", UniformValue::Texture2d(&self.shifts, Some(smooth)));
        values.add("behind", UniformValue::Texture2d(behind, Some(smooth)));
        let parameters = PassInputs { test_depth: false, ..*inputs }.parameters(None);
        cover(target, &self.program, &values, &parameters).map_err(driver)
    }
}
