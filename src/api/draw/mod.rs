//! Draw calls, which only record: what they leave is a [`Frame`].

mod builder;
mod guides;
mod particles;
mod pen;
mod snapshot;
mod solids;
mod stage;
#[cfg(test)]
mod tests;
mod trails;

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

pub use self::builder::{Figure, MeshBuilder, Mode};
pub use self::particles::MeshCall;
pub use self::pen::Pen;
use self::trails::Trails;
use super::look::Style;
use super::{Context, Entry};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::limits::{Budget, Charge};
use crate::frame::{Blend, Frame, Instance, Look, Mesh, MeshBatch, SpriteKind, Stage, Texture};
use crate::sim::storage::system::System;

/// What tells one batch of meshes from another: the mesh, the texture and the blend.
type BatchKey = (usize, usize, Blend);
type LookKey = (usize, usize, Blend, SpriteKind, u32, [[u32; 3]; 2]);

fn address<T>(shared: &Option<Arc<T>>) -> usize {
    shared.as_ref().map_or(0, |shared| Arc::as_ptr(shared).addr())
}

/// The frame that is being recorded.
#[derive(Debug)]
struct FrameBuilder {
    frame: Frame,
    /// Geometry that is given vertex by vertex, gathered into one mesh.
    loose: MeshBuilder,
    looks: FxHashMap<LookKey, u32>,
    batches: FxHashMap<BatchKey, usize>,
    charge: Charge,
}

impl FrameBuilder {
    fn new(budget: &Arc<Budget>) -> Self {
        let (looks, batches, frame) = Default::default();
        Self { frame, loose: MeshBuilder::new(budget), looks, batches, charge: budget.charge(0) }
    }

    /// `plane` is where the current matrix lays a flat sprite.
    fn look(&mut self, style: &Style, plane: [Vec3; 2]) -> u32 {
        let Style { blend, kind, softness, .. } = *style;
        let plane = if kind == SpriteKind::Flat { plane } else { Look::GROUND };
        let (texture, shader) = (address(&style.texture), address(&style.shader));
        let key = (texture, shader, blend, kind, softness.to_bits(), bytemuck::cast(plane));
        *self.looks.entry(key).or_insert_with(|| {
            self.charge.grow(size_of::<Look>() + size_of::<LookKey>());
            let texture = style.texture.clone().unwrap_or_else(Texture::glow);
            let shader = style.shader.clone();
            let look = Look { texture, blend, kind, softness, shader, time: 0.0, plane };
            self.frame.looks.push(look);
            self.frame.looks.len() as u32 - 1
        })
    }

    fn instance(&mut self, mesh: &Arc<Mesh>, style: &Style, instance: Instance) -> Result<()> {
        // The renderer lists each part of each copy.
        self.charge.try_grow(size_of::<Instance>() + 32 * mesh.parts.len())?;
        let key = (Arc::as_ptr(mesh).addr(), address(&style.texture), style.blend);
        let index = *self.batches.entry(key).or_insert_with(|| {
            self.charge.grow(size_of::<MeshBatch>() + size_of::<BatchKey>());
            let (mesh, texture) = (mesh.clone(), style.texture.clone());
            self.frame.meshes.push(MeshBatch {
                mesh,
                texture,
                blend: style.blend,
                instances: Vec::new(),
            });
            self.frame.meshes.len() - 1
        });
        self.frame.meshes[index].instances.push(instance);
        Ok(())
    }
}

/// All that drawing keeps.
#[derive(Debug)]
pub struct Canvas {
    pub pen: Pen,
    /// How far the frame being drawn is behind the last tick, as a share of a tick.
    pub lag: f32,
    stage: Stage,
    /// The picture's width over its height, and the camera that the user has put in its place.
    viewport: (f32, Option<crate::frame::Camera>),
    builder: FrameBuilder,
    /// The meshes that `NewMesh` is recording, innermost last.
    recordings: Vec<MeshBuilder>,
    trails: FxHashMap<Handle, Trails>,
    /// How often each particle's mesh callback has run.
    mesh_calls: FxHashMap<Handle, u64>,
    solids: solids::Cache,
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
            solids: solids::Cache::default(),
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

    pub fn has_trails(&self) -> bool {
        self.trails.values().any(|trails| !trails.is_empty())
    }

    pub fn forget(&mut self, system: Handle) {
        self.trails.remove(&system);
    }
}

impl Context {
    /// Records the draw calls that `draw` makes.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<Frame> {
        self.allow_iteration()?;
        self.begin_frame(0.0);
        let result = self.within(Entry::Draw, draw);
        let frame = self.end_frame();
        result.map(|()| frame)
    }

    /// Starts a frame that is `lag` of a tick earlier than the last tick.
    pub(crate) fn begin_frame(&mut self, lag: f32) {
        self.canvas.lag = if self.world.tick > 0 { lag } else { 0.0 };
    }

    pub(crate) fn end_frame(&mut self) -> Frame {
        let fresh = FrameBuilder::new(self.budget());
        let FrameBuilder { mut frame, loose, .. } =
            std::mem::replace(&mut self.canvas.builder, fresh);
        if !loose.is_empty() {
            frame.meshes.push(loose.into_batch());
        }
        (frame.stage, frame.time, self.canvas.lag) = (self.canvas.stage, self.time() as f32, 0.0);
        frame.looks.iter_mut().for_each(|look| look.time = frame.time);
        self.canvas.mesh_calls.retain(|particle, _| self.world.find(*particle).is_some());
        self.canvas.solids.end_frame();
        frame
    }
}
