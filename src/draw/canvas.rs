//! What drawing keeps from call to call, and from frame to frame.

use std::sync::Arc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::builder::{FrameBuilder, FrameSettings};
use super::meshes::{self, MeshCall};
use super::moment::Moment;
use super::pen::Pen;
use super::solids::SolidCache;
use super::sprites::{Placing, SpriteWriter};
use super::style::Style;
use super::trails::Trails;
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::limits::Budget;
use crate::frame::{Camera, Frame, Instance, Stage, Viewport};
use crate::sim::object::{Action, Detail};
use crate::sim::storage::particles::Particles;
use crate::sim::storage::prefetch::Prefetcher;
use crate::sim::storage::system::System;
use crate::sim::world::World;
use crate::sim::world::object_set::ObjectSet;

/// Between two looks at the time limit: about a millisecond.
const BLOCKS_PER_CHECK: usize = 1024;

#[derive(Debug)]
pub struct Canvas {
    pub pen: Pen,

    pub stage: Stage,
    pub viewport: Viewport,
    pub builder: FrameBuilder,
    /// The meshes that `NewMesh` is recording, innermost last.
    pub recordings: Vec<MeshBuilder>,
    trails: FxHashMap<Handle, Trails>,
    /// How often each particle's mesh callback has run.
    mesh_calls: FxHashMap<Handle, u64>,
    solids: SolidCache,
    pub prefetcher: Prefetcher,
}

impl Canvas {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self {
            pen: Pen::default(),

            stage: Stage { bloom_radius: 1.0, ..Stage::default() },
            viewport: Viewport::default(),
            builder: FrameBuilder::new(budget),
            recordings: Vec::new(),
            trails: FxHashMap::default(),
            mesh_calls: FxHashMap::default(),
            solids: SolidCache::default(),
            prefetcher: Prefetcher::default(),
        }
    }

    /// Extends a system's trails after an iteration of `dt`.
    #[inline]
    pub fn follow(&mut self, system: &System, dt: f64) -> Result<()> {
        if !system.has_trails {
            return Ok(());
        }
        let trails = self
            .trails
            .entry(system.handle)
            .or_insert_with(|| Trails::new(&system.particles.budget));
        trails.extend(&system.particles, dt)
    }

    /// The camera that the picture is seen through.
    pub fn viewer(&self) -> Camera {
        self.viewport.camera.unwrap_or(self.stage.camera)
    }

    /// Draws a system in the frame after `tick`, but for the mesh callbacks that it returns.
    pub fn draw_system(&mut self, system: &System, tick: u64) -> Result<Vec<MeshCall>> {
        let (builder, Particles { blocks, budget, .. }) = (&mut self.builder, &system.particles);
        let FrameSettings { lag, transform, packs } = builder.settings;
        let (moment, placing) =
            (Moment::of(system, tick, lag), Placing::new(&self.pen.matrix, &transform));
        let (writer, mut calls) = (SpriteWriter { moment, placing }, Vec::new());
        // Sprites that are to be spelt out are packed a few at a time, and stay in the cache.
        for blocks in blocks.chunks(if packs { BLOCKS_PER_CHECK } else { 8 }) {
            budget.check()?;
            let first = builder.frame.packed.chunks.len();
            if writer.record(blocks, builder)? {
                for block in blocks {
                    meshes::record(
                        block,
                        moment,
                        self.pen.matrix,
                        builder,
                        &mut self.mesh_calls,
                        &mut calls,
                    )?;
                    budget.check()?;
                }
            }
            if !packs {
                builder.unpack(first)?;
            }
        }
        if let Some(trails) = system.has_trails.then(|| self.trails.get(&system.handle)).flatten() {
            let first = builder.frame.ribbon_points.len();
            trails.draw(moment.now, builder)?;
            if let Some(matrix) = &placing.matrix {
                let points = &mut builder.frame.ribbon_points[first..];
                points
                    .iter_mut()
                    .for_each(|point| *point = point.transformed(matrix, placing.scale));
            }
        }
        Ok(calls)
    }

    /// Draws a set's colliders and avoided objects in the frame after `tick`.
    pub fn draw_objects(&mut self, set: &ObjectSet, tick: u64) -> Result<()> {
        let camera = self.viewer();
        for (handle, member) in &set.members {
            let object = &member.object;
            let is_solid = matches!(object.action, Action::Collide { .. } | Action::Avoid { .. });
            if is_solid && object.enabled && !object.inverted {
                let placement = member.placement_in(tick, self.builder.settings.lag.into());
                let (shape, matrix) = (placement.shape, self.pen.matrix * placement.transform());
                let (mesh, transform) = match &object.detail {
                    Some(Detail::Mesh(_, drawn)) if let Ok(mesh) = drawn.clone().downcast() => {
                        (mesh, matrix * Affine3A::from_translation(shape.anchor()))
                    }
                    _ => self.solids.mesh(
                        *handle,
                        shape,
                        matrix,
                        &camera,
                        self.builder.charge.budget(),
                    )?,
                };
                let instance = Instance { transform, color: object.template.mean.color().into() };
                self.builder.instance(&mesh, &Style::default(), instance)?;
            }
        }
        Ok(())
    }

    /// Gives back the frame that was drawn at effect time `time`.
    pub fn end_frame(&mut self, world: &World, time: f32, succeeded: bool) -> Frame {
        self.mesh_calls.retain(|particle, _| world.find(*particle).is_some());
        self.solids.end_frame();
        self.prefetcher.end_round();
        self.builder.end(self.stage, time, succeeded)
    }

    pub fn has_trails(&self) -> bool {
        self.trails.values().any(|trails| !trails.is_empty())
    }

    pub fn forget(&mut self, system: Handle) {
        self.trails.remove(&system);
    }
}
