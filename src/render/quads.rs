//! Sprites and ribbons. A frame's columns go to the GPU as they are, and the vertex shader fetches
//! each sprite from them through a list of the order.

use std::rc::Rc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::uniforms::UniformValue;
use glium::vertex::EmptyVertexAttributes;
use glium::{IndexBuffer, Program, Surface};
use rustc_hash::FxHashMap;

use super::batches::{Batches, IMAGES, Run};
use super::cache::Cache;
use super::programs::{Variant, compile};
use super::records::Records;
use super::table::Table;
use super::{PassInputs, RenderError, Result, Values, driver, parameters};
use crate::frame::{Blend, Frame, Shader, View};

const QUADS_PER_CALL: usize = 1 << 17;

type Programs = FxHashMap<Variant, Result<Program>>;

pub struct QuadPass {
    corners: IndexBuffer<u32>,
    records: Records,
    column_table: Table<1>,
    order_table: Table<1>,
    record_table: Table<4>,
    /// The channels that have had columns, and whether there have been curves. Both only grow, so
    /// that programs are not compiled again and again.
    varying: u32,
    has_curves: bool,
    plain: Programs,
    shaded: Cache<Shader, Programs>,
    broken: Option<RenderError>,
}

impl QuadPass {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let corners: Vec<_> = (0..QUADS_PER_CALL as u32)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
            .collect();
        let corners =
            IndexBuffer::new(context, PrimitiveType::TrianglesList, &corners).map_err(driver)?;
        let (records, column_table, order_table, record_table) = Default::default();
        let (varying, has_curves, plain, shaded, broken) = Default::default();
        Ok(Self {
            corners,
            records,
            column_table,
            order_table,
            record_table,
            varying,
            has_curves,
            plain,
            shaded,
            broken,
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
        batches.arrange(frame, view, height);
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

    /// Draws runs of the order, and returns the number of calls.
    pub fn draw<'a>(
        &mut self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        runs: impl Iterator<Item = Run<'a>>,
        blend: Blend,
    ) -> Result<usize> {
        let mut calls = 0;
        for (range, batch, is_points) in runs {
            for first in range.clone().step_by(QUADS_PER_CALL) {
                self.call(
                    target,
                    inputs,
                    (first..range.end.min(first + QUADS_PER_CALL), batch, is_points),
                    blend,
                )?;
                calls += 1;
            }
        }
        Ok(calls)
    }

    fn call(
        &mut self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        (run, batch, points): Run,
        blend: Blend,
    ) -> Result<()> {
        let (looks, (first_image, last_image)) =
            (&inputs.frame.looks, batch.images.unwrap_or_default());
        let variant = Variant {
            points,
            general: batch.variant.general && !points,
            shaped: batch.variant.shaped && !points,
            soft: batch.variant.soft && inputs.solid_depth.is_some(),
            columns: [1, 2, 3, 4].map(|group| self.varying >> (4 * group) & 15 != 0),
            curves: self.has_curves,
            ..batch.variant
        };
        let mut values = Values::of(inputs);
        for (name, look) in IMAGES.into_iter().zip(&inputs.images[first_image..=last_image]) {
            values.add(name, inputs.textures.for_sprite(&looks[*look].texture));
        }
        for (name, latest) in [
            ("dps_columns", self.column_table.latest()),
            ("dps_order", self.order_table.latest()),
            ("dps_records", self.record_table.latest()),
        ] {
            latest.into_iter().for_each(|table| values.add(name, table));
        }
        values.add("dps_first", UniformValue::SignedInt(run.start as i32));
        values.add("dps_first_slot", UniformValue::SignedInt((first_image % IMAGES.len()) as i32));
        if let Some(depth) = inputs.solid_depth {
            values.add("dps_solid_depth", UniformValue::DepthTexture2d(depth, None));
        }

        let shader = looks[batch.look].shader.as_ref();
        let shaded = shader
            .map(|shader| self.shaded.ensure(shader.id, shader, || Ok(Programs::default())))
            .transpose()?;
        let shaded = shaded.map(|programs| {
            &*programs.entry(variant).or_insert_with(|| compile(inputs.context, variant, shader))
        });
        self.broken = self.broken.take().or_else(|| shaded?.as_ref().err().cloned());
        let program = shaded.filter(|program| program.is_ok());
        let program = program.unwrap_or_else(|| {
            self.plain.entry(variant).or_insert_with(|| compile(inputs.context, variant, None))
        });
        let (program, parameters) =
            (program.as_ref().map_err(Clone::clone)?, parameters(Some(blend), inputs.test_depth));
        let drawn = match self.corners.slice(0..6 * run.len()).filter(|_| !variant.points) {
            Some(corners) => target.draw(
                EmptyVertexAttributes { len: 4 * run.len() },
                corners,
                program,
                &values,
                &parameters,
            ),
            None => target.draw(
                EmptyVertexAttributes { len: run.len() },
                NoIndices(PrimitiveType::Points),
                program,
                &values,
                &parameters,
            ),
        };
        drawn.map_err(driver)
    }

    /// Ends the frame, and reports a shader that it had to do without.
    pub fn finish(&mut self) -> Result<()> {
        self.shaded.sweep();
        self.broken.take().map_or(Ok(()), Err)
    }
}
