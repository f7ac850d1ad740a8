//! What drawing keeps from call to call, and from frame to frame.

use std::sync::Arc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use super::builder::FrameBuilder;
use super::particles::{self, MeshCall};
use super::pen::Pen;
use super::solids::SolidCache;
use super::style::Style;
use super::trails::Trails;
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::limits::Budget;
use crate::frame::{Camera, Frame, Instance, Stage, mean_scale};
use crate::sim::object::Action;
use crate::sim::storage::system::System;
use crate::sim::world::World;
use crate::sim::world::object_set::ObjectSet;

#[derive(Debug)]
pub struct Canvas {
    pub pen: Pen,
    /// How far the frame being drawn is behind the last tick, as a share of a tick.
    pub lag: f32,
    pub stage: Stage,
    /// The picture's width over its height, and the camera that the user has put in its place.
    pub viewport: (f32, Option<Camera>),
    pub builder: FrameBuilder,
    /// The meshes that `NewMesh` is recording, innermost last.
    pub recordings: Vec<MeshBuilder>,
    trails: FxHashMap<Handle, Trails>,
    /// How often each particle's mesh callback has run.
    mesh_calls: FxHashMap<Handle, u64>,
    solids: SolidCache,
}

impl Canvas {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self {
            pen: Pen::default(),
            lag: 0.0,
            stage: Stage { bloom_radius: 1.0, ..Stage::default() },
            viewport: (16.0 / 9.0, None),
            builder: FrameBuilder::new(budget),
            recordings: Vec::new(),
            trails: FxHashMap::default(),
            mesh_calls: FxHashMap::default(),
            solids: SolidCache::default(),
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
        self.viewport.1.unwrap_or(self.stage.camera)
    }

    /// Draws a system in the frame after `tick`, but for the mesh callbacks that it returns.
    pub fn draw_system(&mut self, system: &System, tick: u64) -> Result<Vec<MeshCall>> {
        let (matrix, builder, clock) = (self.pen.matrix, &mut self.builder, system.particles.clock);
        let (lag, now) = match system.last_tick {
            Some((last, began)) if last == tick => {
                (self.lag, clock - (clock - began) * f64::from(self.lag))
            }
            _ => (0.0, clock),
        };
        let (first_sprite, first_point) =
            (builder.frame.sprites.len(), builder.frame.ribbon_points.len());
        let calls =
            particles::record(&system.particles, now, lag, matrix, builder, &mut self.mesh_calls)?;
        self.trails.get(&system.handle).map_or(Ok(()), |trails| trails.draw(now, builder))?;
        if matrix != Affine3A::IDENTITY {
            let (Frame { sprites, ribbon_points, .. }, scale) =
                (&mut builder.frame, mean_scale(&matrix));
            for quad in sprites[first_sprite..].iter_mut().chain(&mut ribbon_points[first_point..])
            {
                *quad = quad.transformed(&matrix, scale);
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
                let offset = object.placement.offset - member.travel_in(tick) * f64::from(self.lag);
                let matrix = self.pen.matrix * Affine3A::from_translation(offset.as_vec3());
                let (shape, budget) = (object.placement.shape, self.builder.charge.budget());
                let (mesh, transform) =
                    self.solids.mesh(*handle, shape, matrix, &camera, budget)?;
                let instance = Instance { transform, color: object.template.mean.color().into() };
                self.builder.instance(&mesh, &Style::default(), instance)?;
            }
        }
        Ok(())
    }

    /// Gives the frame that was drawn at effect time `time`, and starts the next.
    pub fn end_frame(&mut self, world: &World, time: f32) -> Frame {
        let FrameBuilder { mut frame, loose, .. } =
            std::mem::replace(&mut self.builder, FrameBuilder::new(&world.budget));
        if !loose.is_empty() {
            frame.meshes.push(loose.into_batch());
        }
        (frame.stage, frame.time, self.lag) = (self.stage, time, 0.0);
        frame.looks.iter_mut().for_each(|look| look.time = time);
        self.mesh_calls.retain(|particle, _| world.find(*particle).is_some());
        self.solids.end_frame();
        frame
    }

    pub fn has_trails(&self) -> bool {
        self.trails.values().any(|trails| !trails.is_empty())
    }

    pub fn forget(&mut self, system: Handle) {
        self.trails.remove(&system);
    }
}
