//! Sprites and ribbons. A frame's columns go to the GPU as they are, and the vertex shader fetches
//! each sprite from them through a list of the order.

use std::rc::Rc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::uniforms::UniformValue;
use glium::vertex::EmptyVertexAttributes;
use glium::{Api, IndexBuffer, Profile, Surface};

use super::Result;
use super::error::driver;
use super::inputs::PassInputs;
use super::material;
use super::programs::GlPrograms;
use super::table::GpuTable;
use crate::frame::{Frame, Material, View};
use crate::plan::batches::{Batches, Run};
use crate::plan::recipe::{Geometry, LiquidStep, ProgramVariant};
use crate::plan::records::Records;
use crate::plan::shading::{Shading, assign_images};

const QUADS_PER_CALL: usize = 1 << 17;

/// How sprites are drawn for one step of a liquid's surface.
pub struct Balls {
    pub step: LiquidStep,
    /// The depths that are written as 0 and as 1.
    pub range: [f32; 2],
    pub parameters: glium::DrawParameters<'static>,
}

pub struct QuadPass {
    corners: IndexBuffer<u32>,
    records: Records,
    column_table: GpuTable<1>,
    order_table: GpuTable<1>,
    record_table: GpuTable<4>,
    /// The channels that have had columns, and whether there have been curves. Both only grow, so
    /// that programs are not compiled again and again.
    varying: u32,
    has_curves: bool,
}

impl QuadPass {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let corners: Vec<_> = (0..QUADS_PER_CALL as u32)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
            .collect();
        let corners =
            IndexBuffer::new(context, PrimitiveType::TrianglesList, &corners).map_err(driver)?;
        Ok(Self {
            corners,
            records: Default::default(),
            column_table: Default::default(),
            order_table: Default::default(),
            record_table: Default::default(),
            varying: Default::default(),
            has_curves: Default::default(),
        })
    }

    /// Arranges a frame's sprites for a picture of that height, and sends them to the GPU.
    pub fn upload(
        &mut self,
        context: &Rc<Context>,
        batches: &mut Batches,
        frame: &Frame,
        view: &View,
        height: f32,
    ) -> Result<()> {
        // A compatibility context gives a point no coordinates without `GL_POINT_SPRITE`, which
        // glium cannot set.
        let has_points = context.get_opengl_version().0 == Api::GlEs
            || matches!(context.get_opengl_profile(), Some(Profile::Core));
        // With several samples in a pixel, drivers disagree by half a pixel on where a point is.
        let needs_quads = frame.has_motion || frame.stage.samples > 1;
        batches.arrange(frame, view, height, has_points && !needs_quads);
        if batches.order(frame).all(<[u32]>::is_empty) {
            return Ok(());
        }
        let lists = batches.lists(frame);
        for list in lists {
            self.varying = list.chunks.iter().fold(self.varying, |all, chunk| all | chunk.varying);
            self.has_curves |= list
                .materials
                .iter()
                .any(|own| own.color_curve.is_some() || own.size_curve.is_some());
        }
        self.records.write(&lists, &frame.looks, &batches.needs);
        self.column_table.write(context, lists.iter().map(|list| list.numbers()))?;
        self.order_table.write(context, batches.order(frame).map(bytemuck::cast_slice))?;
        self.record_table.write(context, [self.records.texels.as_flattened()].into_iter())
    }

    /// Draws a run of the order, and returns the number of calls.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        run: &Run,
    ) -> Result<usize> {
        self.draw_as(target, inputs, programs, run, None)
    }

    /// The same, or else as the `balls` of a liquid.
    pub fn draw_as(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        (run, batch, points): &Run,
        balls: Option<Balls>,
    ) -> Result<usize> {
        let look = &inputs.frame.looks[batch.look];
        let points = *points;
        let variant = ProgramVariant {
            points,
            general: batch.variant.general && !points,
            shaped: batch.variant.shaped && !points,
            columns: [1, 2, 3, 4].map(|group| self.varying >> (4 * group) & 15 != 0),
            curves: self.has_curves,
            balls: balls.as_ref().map(|own| own.step),
            glow: batch.variant.glow && balls.is_none(),
            ..batch.variant
        };
        let plain = Material::default();
        let material = if balls.is_some() { &plain } else { &look.material };
        let shading = Shading::of_batch(batch, material);
        let parameters = balls.as_ref().map_or_else(
            || inputs.parameters_for(material, Some(batch.blend)),
            |own| own.parameters.clone(),
        );
        if variant.decal && inputs.solid_depth.or(inputs.options.depth).is_none() {
            return Ok(0);
        }
        let quads_each = if variant.decal { 3 } else { 1 };
        let per_call = QUADS_PER_CALL / quads_each;
        for first in run.clone().step_by(per_call) {
            let mut values = material::values(shading, inputs);
            let count = quads_each * per_call.min(run.end - first);
            values.add("dps_near", UniformValue::Float(inputs.near()));
            balls.iter().for_each(|own| values.add("dps_range", UniformValue::Vec2(own.range)));
            let assign = values.assigner(inputs.textures);
            assign_images(inputs.frame, batch, inputs.images, inputs.options.linear, assign);
            for (name, latest) in [
                ("dps_columns", self.column_table.latest()),
                ("dps_order", self.order_table.latest()),
                ("dps_records", self.record_table.latest()),
            ] {
                latest.into_iter().for_each(|table| values.add(name, table));
            }
            values.add("dps_first", UniformValue::SignedInt(first as i32));
            programs.draw(
                inputs.context,
                Geometry::Quads(variant),
                material::features(shading, inputs),
                shading.shader,
                |program| match self.corners.slice(0..6 * count).filter(|_| !points) {
                    Some(corners) => target.draw(
                        EmptyVertexAttributes { len: 4 * count },
                        corners,
                        program,
                        &values,
                        &parameters,
                    ),
                    None => target.draw(
                        EmptyVertexAttributes { len: count },
                        NoIndices(PrimitiveType::Points),
                        program,
                        &values,
                        &parameters,
                    ),
                },
            )?;
        }
        Ok(run.len().div_ceil(per_call))
    }
}
