//! Sprites that are drawn as one surface. Their balls leave a depth, a colour and a thickness in each
//! pixel. Those are smoothed across the picture, and the surface is lit by the slope of what is left.

use std::rc::Rc;

use glam::{Vec3, Vec4};
use glium::backend::Context;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthTexture2d, UncompressedFloatFormat};
use glium::uniforms::UniformValue;
use glium::{Depth, DepthTest, DrawParameters, Surface, Texture2d};

use super::allocate::{self, Size};
use super::cache::unfiltered;
use super::error::{Result, driver};
use super::inputs::{PassInputs, blending};
use super::material;
use super::programs::{GlPrograms, cover};
use super::quads::{Balls, QuadPass};
use crate::frame::{Blend, Material};
use crate::geometry::Bounds;
use crate::plan::batches::Run;
use crate::plan::recipe::{Geometry, LiquidStep};
use crate::plan::shading::Shading;

/// How far each round of smoothing reaches, in radii of the particles.
const REACHES: [f32; 3] = [2.0, 1.3, 0.5];

/// A depth, from 0 to 1 across the surface's own range, and a premultiplied colour.
struct Layer {
    depth: DepthTexture2d,
    color: Texture2d,
    /// The sum of the balls' thicknesses, in diameters, and of each times its radius.
    thickness: Texture2d,
}

/// The pictures that one surface is worked out in.
pub struct Liquid {
    /// What each pass writes is the first, and what it reads is the second.
    layers: [Layer; 2],
    /// The nearest and the farthest depth that the surface may have, and the part of the target.
    range: [f32; 2],
    area: glium::Rect,
}

const ALWAYS: Depth = Depth {
    test: DepthTest::Overwrite,
    write: true,
    range: (0.0, 1.0),
    clamp: glium::draw_parameters::DepthClamp::NoClamp,
};

impl Liquid {
    pub fn new(context: &Rc<Context>, size: Size) -> Result<Self> {
        let layer = || -> Result<Layer> {
            Ok(Layer {
                depth: allocate::depth(context, size)?,
                color: allocate::blank(
                    context,
                    "picture",
                    UncompressedFloatFormat::F16F16F16F16,
                    size,
                )?,
                thickness: allocate::blank(
                    context,
                    "picture",
                    UncompressedFloatFormat::F16F16,
                    size,
                )?,
            })
        };
        Ok(Self { layers: [layer()?, layer()?], range: [0.0, 1.0], area: glium::Rect::default() })
    }

    pub fn size(&self) -> Size {
        self.layers[0].color.dimensions()
    }

    /// Works out the surface of a run of sprites, which lie within some bounds. Returns the number of
    /// calls.
    pub fn gather(
        &mut self,
        inputs: &PassInputs,
        (quads, programs): (&QuadPass, &mut GlPrograms),
        run: &Run,
        bounds: Bounds,
    ) -> Result<usize> {
        let depths = bounds.corners().map(|corner| -inputs.view.view.transform_point3(corner).z);
        let nearest = depths.into_iter().fold(f32::INFINITY, f32::min).max(inputs.near());
        self.range = [nearest, depths.into_iter().fold(nearest + 1e-3, f32::max)];
        self.area = inputs.area_of(&bounds.corners());

        let plain = self.parameters(inputs);
        let Layer { depth, color, thickness } = &self.layers[1];
        let mut front =
            SimpleFrameBuffer::with_depth_buffer(inputs.context, color, depth).map_err(driver)?;
        front.clear_color_and_depth((0.0, 0.0, 0.0, 0.0), 1.0);
        let parameters =
            DrawParameters { depth: Depth { test: DepthTest::IfLess, ..ALWAYS }, ..plain.clone() };
        let balls = Balls { step: LiquidStep::Front, range: self.range, parameters };
        let mut calls = quads.draw_as(&mut front, inputs, programs, run, Some(balls))?;
        let mut through = thickness.as_surface();
        through.clear_color(0.0, 0.0, 0.0, 0.0);
        let parameters = DrawParameters { blend: blending(Blend::Additive), ..plain.clone() };
        let balls = Balls { step: LiquidStep::Thickness, range: self.range, parameters };
        calls += quads.draw_as(&mut through, inputs, programs, run, Some(balls))?;
        drop((front, through));

        for (round, reach) in REACHES.into_iter().enumerate() {
            for way in [[reach, 0.0], [0.0, reach]] {
                let Layer { depth, color, thickness } = &self.layers[0];
                let mut front = SimpleFrameBuffer::with_depth_buffer(inputs.context, color, depth)
                    .map_err(driver)?;
                let parameters = DrawParameters { depth: ALWAYS, ..plain.clone() };
                self.cover(
                    &mut front,
                    inputs,
                    programs,
                    (LiquidStep::Front, way),
                    &parameters,
                    None,
                )?;
                drop(front);
                if round == 0 {
                    self.cover(
                        &mut thickness.as_surface(),
                        inputs,
                        programs,
                        (LiquidStep::Thickness, way),
                        &plain,
                        None,
                    )?;
                }
                let [written, read] = &mut self.layers;
                std::mem::swap(written, read);
                if round > 0 {
                    std::mem::swap(&mut written.thickness, &mut read.thickness);
                }
                calls += 1 + usize::from(round == 0);
            }
        }
        Ok(calls)
    }

    fn parameters(&self, inputs: &PassInputs) -> DrawParameters<'static> {
        DrawParameters {
            scissor: Some(self.area),
            ..PassInputs { test_depth: false, ..*inputs }.parameters(None)
        }
    }

    /// Draws one of the last steps for the surface that has been gathered, which has a look.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        (look, step): (usize, LiquidStep),
    ) -> Result<()> {
        let parameters = match step {
            LiquidStep::Shift => self.parameters(inputs),
            LiquidStep::Solid => DrawParameters {
                color_mask: (false, false, false, false),
                ..inputs.parameters(None)
            },
            _ => inputs.parameters(Some(inputs.frame.looks[look].blend)),
        };
        let parameters = DrawParameters { scissor: Some(self.area), ..parameters };
        self.cover(target, inputs, programs, (step, [0.0; 2]), &parameters, Some(look))
    }

    fn cover(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        (step, way): (LiquidStep, [f32; 2]),
        parameters: &DrawParameters,
        look: Option<usize>,
    ) -> Result<()> {
        let look = look.map(|look| &inputs.frame.looks[look]);
        let material = &Material {
            gloss: look.map_or(0.0, |look| look.material.gloss),
            ..Material::default()
        };
        let blend = look.map_or(Blend::Alpha, |look| look.blend);
        let shading = Shading {
            material,
            shader: None,
            blend,
            is_lit: step == LiquidStep::Shade,
            is_soft: false,
        };
        let mut values = material::values(shading, inputs);
        let Layer { depth, color, thickness } = &self.layers[1];
        values.add("dps_front", UniformValue::DepthTexture2d(depth, Some(unfiltered())));
        values.add("dps_colors", UniformValue::Texture2d(color, Some(unfiltered())));
        values.add("dps_thicknesses", UniformValue::Texture2d(thickness, Some(unfiltered())));
        values.add("dps_range", UniformValue::Vec2(self.range));
        values.add("dps_way", UniformValue::Vec2(way));
        let glium::Rect { left, bottom, width, height } = self.area;
        let area = Vec4::from([left, bottom, left + width, bottom + height].map(|at| at as f32));
        values.add("dps_area", UniformValue::Vec4(area.into()));
        values.add("dps_refraction", UniformValue::Float(look.map_or(0.0, |look| look.refraction)));
        values
            .add("dps_up", UniformValue::Vec3(inputs.view.view.transform_vector3(Vec3::Y).into()));
        programs.draw(
            inputs.context,
            Geometry::Liquid(step),
            material::features(shading, inputs),
            None,
            |program| cover(target, program, &values, parameters),
        )
    }
}
