//! What drawing keeps from call to call, and from frame to frame.

use std::sync::Arc;

use dps_common::budget::Budget;
use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::builder::FrameBuilder;
use super::meshes::{self, MeshCall};
use super::moment::Showing;
use super::pen::Pen;
use super::solids::SolidCache;
use super::sprites::{Placing, SpriteWriter};
use super::style::Style;
use super::trail_log::TrailLog;
#[cfg(feature = "lua")]
use super::views::{RowView, Views};
use super::{gases, ribbons, trail_strips, trails};
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::error::Result;
use crate::base::handle::Handle;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::frame::texture::Playhead;
use crate::frame::{Camera, DrawOrder, Frame, Instance, Material, Sprite, Stage, Viewport};
#[cfg(feature = "lua")]
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::air::Air;
use crate::sim::fluid::gas::Gas;
use crate::sim::object::{Action, Detail};
use crate::sim::storage::block::Block;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::prefetch::Prefetcher;
use crate::sim::storage::rows::{PerRow, RowSet, put, row_of};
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
    /// By system.
    trails: FxHashMap<Handle, PerRow<TrailLog>>,
    /// How often each particle's mesh callback has run.
    mesh_calls: PerRow<FxHashMap<Handle, u64>>,
    #[cfg(feature = "lua")]
    pub views: Views,
    solids: SolidCache,
    pub prefetcher: Prefetcher,
    /// Whether particles have been made to give light.
    pub has_particle_lights: bool,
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
            mesh_calls: smallvec![FxHashMap::default()],
            #[cfg(feature = "lua")]
            views: Views::default(),
            solids: SolidCache::default(),
            prefetcher: Prefetcher::default(),
            has_particle_lights: false,
        }
    }

    /// The same, with nothing of any row.
    pub fn empty_copy(&self) -> Self {
        let Self { stage, viewport, has_particle_lights, .. } = *self;
        Self { stage, viewport, has_particle_lights, ..Self::new(self.builder.charge.budget()) }
    }

    /// A system's trails, with room for so many rows.
    fn logs(&mut self, system: Handle, rows: usize) -> &mut [TrailLog] {
        let logs = self.trails.entry(system).or_default();
        if logs.len() < rows {
            logs.resize(rows, TrailLog::new(self.builder.charge.budget()));
        }
        logs
    }

    /// Copies what the row `from` has on another canvas, to be the vacant row `to`'s.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        put(&mut self.mesh_calls, to, other.mesh_calls[from].clone());
        self.has_particle_lights |= other.has_particle_lights;
        for (system, logs) in &other.trails {
            if let Some(log) = logs.get(from) {
                self.logs(*system, to + 1)[to] = log.clone();
            }
        }
    }

    pub fn vacate(&mut self, row: usize) {
        self.mesh_calls[row] = FxHashMap::default();
        for log in self.trails.values_mut().filter_map(|logs| logs.get_mut(row)) {
            *log = TrailLog::new(self.builder.charge.budget());
        }
    }

    /// Swaps all that their rows have.
    pub fn trade_rows(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.trails, &mut other.trails);
        std::mem::swap(&mut self.mesh_calls, &mut other.mesh_calls);
    }

    /// Extends the trails of some rows after an iteration of `dt`.
    pub fn follow(&mut self, system: &mut System, rows: RowSet, dt: f64) -> Result<()> {
        if !system.has_trails {
            return Ok(());
        }
        let logs = self.logs(system.handle, system.shares.len());
        trails::extend(system, rows, logs, dt)
    }

    /// Lets a particle's trail fade, as the particle is about to be removed.
    pub fn end_trail(&mut self, system: &mut System, id: u64) -> Result<()> {
        let clock = system.particles.clock;
        let Some((block, lane)) = system.particles.find_mut(id) else { return Ok(()) };
        let log = &mut self.logs(system.handle, system.shares.len())[row_of(id)];
        trails::end(block, lane, &system.shares[row_of(id)], log, clock)
    }

    /// The camera that the picture is seen through.
    pub fn viewer(&self) -> Camera {
        self.viewport.camera.unwrap_or(self.stage.camera)
    }

    /// Draws the present row's share of a system in the frame after a round, but for the mesh callbacks that
    /// it returns.
    pub fn draw_system(&mut self, world: &World, system: &System) -> Result<Vec<MeshCall>> {
        let row = world.row;
        let showing = Showing::of_row(world, system, row, self.builder.settings.lag);
        if system.particles.is_shared {
            return self.draw_blocks(showing, &system.particles.of_row(row).blocks);
        }
        self.draw_blocks(showing, &system.particles.blocks)
    }

    fn draw_blocks(&mut self, showing: Showing, all: &[Box<Block>]) -> Result<Vec<MeshCall>> {
        self.next_call();
        let System { particles: Particles { budget, .. }, handle, shares, has_trails, .. } =
            showing.system;
        if *has_trails {
            self.logs(*handle, shares.len());
        }
        let builder = &mut self.builder;
        let placing = Placing::new(&self.pen.matrix, &builder.settings.transform);
        let writer = SpriteWriter { showing, placing, tint: builder.settings.tint };
        let mut calls = Vec::new();
        let mut has_others = false;
        for blocks in all.chunks(BLOCKS_PER_CHECK) {
            budget.check()?;
            if writer.record(blocks, builder)? {
                has_others = true;
                for block in blocks {
                    meshes::record(
                        block,
                        &showing,
                        self.pen.matrix,
                        builder,
                        &mut self.mesh_calls[showing.row],
                        &mut calls,
                    )?;
                    budget.check()?;
                }
            }
        }
        let first = builder.frame.ribbon_points.len();
        if let Some(logs) = has_trails.then(|| self.trails.get(handle)).flatten() {
            trail_strips::draw(&showing, all, logs, builder)?;
        }
        if has_others {
            ribbons::of_particles(all, &showing, builder)?;
        }
        placing.move_points(&mut builder.frame.ribbon_points[first..]);
        Ok(calls)
    }

    /// Draws a gas in a layer.
    pub fn draw_gas(&mut self, gas: &Gas, air: &Arc<Air>, layer: i32) -> Result<()> {
        self.draw_gas_in((gas, air), (self.pen.matrix, Vec4::ONE, layer))
    }

    fn draw_gas_in(
        &mut self,
        gas: (&Gas, &Arc<Air>),
        placing: (Affine3A, Vec4, i32),
    ) -> Result<()> {
        self.next_call();
        // A point light would put out the fixed one.
        let lights = self.stage.lighting.is_some() || self.builder.settings.is_instance;
        gases::record(gas, placing, lights, &mut self.builder)
    }

    /// Begins a draw call.
    #[inline]
    pub fn next_call(&mut self) {
        self.builder.set_matrix(&self.pen.matrix);
        if self.stage.order == DrawOrder::AsCalled {
            self.builder.next_call();
        }
    }

    /// Draws a ribbon through points, in a colour and a style, at effect time `age`.
    pub fn draw_ribbon(
        &mut self,
        points: &[Vec3],
        size: f32,
        color: Vec4,
        style: &Style,
        age: f32,
        playhead: Playhead,
    ) -> Result<()> {
        self.next_call();
        let builder = &mut self.builder;
        builder.charge.try_grow(points.len() * size_of::<Sprite>())?;
        let look = builder.ribbon_look(style, style.texture.as_ref(), false);
        let first = builder.frame.ribbon_points.len();
        let color = color * builder.color_factor(&style.material);
        let cell = style.texture.as_ref().and_then(|texture| texture.cell(playhead));
        let velocity = builder.needs_velocity(&style.material).then_some(self.pen.velocity);
        let point = Sprite {
            size,
            color: color.into(),
            age,
            cell: cell.unwrap_or(0.0) as u32,
            look,
            ..Sprite::default()
        };
        for &position in points {
            ribbons::push(&mut builder.frame, Sprite { position, ..point }, None, velocity);
        }
        ribbons::end_stretched_strip(&mut builder.frame, first);
        Placing::new(&self.pen.matrix, &builder.settings.transform)
            .move_points(&mut builder.frame.ribbon_points[first..]);
        Ok(())
    }

    /// Draws a set's colliders and avoided objects in the frame after a round, where they have
    /// followed `pose`.
    pub fn draw_objects(&mut self, set: &ObjectSet, round: u64, pose: &Pose) -> Result<()> {
        self.next_call();
        let camera = self.viewer();
        for (handle, member) in &set.members {
            let object = &member.object;
            let is_solid = matches!(object.action, Action::Collide { .. } | Action::Avoid { .. });
            if is_solid && object.enabled && !object.inverted {
                let placement = member.placement_in(round, self.builder.settings.lag.into());
                let shape = placement.shape;
                let matrix = self.pen.matrix * pose.affine() * placement.transform();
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
                let material = Material {
                    gloss: Style::of(&object.template.traits).material.gloss,
                    ..Material::default()
                };
                self.builder.instance(
                    &mesh,
                    &Style { material, ..Style::default() },
                    Instance::new(transform, object.template.mean.color(), 0.0),
                )?;
            }
        }
        Ok(())
    }

    /// Gives back the frame.
    pub fn end_frame(&mut self, world: &World, succeeded: bool) -> Frame {
        self.mesh_calls[world.row].retain(|particle, _| world.find(*particle).is_some());
        self.solids.end_frame();
        self.prefetcher.end_round();
        self.builder.end(self.stage, succeeded)
    }

    /// Takes out a row's trails of a system.
    pub fn forget(&mut self, system: Handle, row: usize) {
        match self.trails.get_mut(&system).map(|logs| &mut logs[..]) {
            Some([_]) if row == 0 => _ = self.trails.remove(&system),
            Some(logs) if row < logs.len() => {
                logs[row] = TrailLog::new(self.builder.charge.budget())
            }
            _ => {}
        }
    }
}

/// For a scene, which has many rows.
#[cfg(feature = "lua")]
impl Canvas {
    pub fn has_rows(&self, count: usize) -> bool {
        self.mesh_calls.len() >= count && self.trails.values().all(|logs| logs.len() <= count)
    }

    /// A copy, between two frames.
    pub fn duplicate(&self) -> Self {
        Self {
            trails: self.trails.clone(),
            mesh_calls: self.mesh_calls.clone(),
            ..self.empty_copy()
        }
    }

    /// Widens each row's bounds to hold its trails.
    pub fn add_trail_bounds(&mut self, world: &World, bounds: &mut [Bounds]) {
        let mut views = Views::default();
        for system in world.systems.values().filter(|system| system.has_trails) {
            views.reset(world.rows.len());
            world
                .occupied
                .iter()
                .for_each(|row| views.show(row, RowView { lag: 1.0, ..views.rows[row] }));
            let logs = self.logs(system.handle, world.rows.len());
            trail_strips::add_bounds(&Showing::of_rows(world, system, &views), logs, bounds);
        }
    }

    /// Draws all the rows that its views show, none of which may have a mesh callback.
    pub fn draw_rows(&mut self, world: &World, system: &System) -> Result<()> {
        let views = std::mem::take(&mut self.views);
        let result =
            self.draw_blocks(Showing::of_rows(world, system, &views), &system.particles.blocks);
        self.views = views;
        result.map(drop)
    }

    /// Draws a gas as its views show the only row.
    pub fn draw_gas_of_row(&mut self, gas: &Gas, air: &Arc<Air>, layer: i32) -> Result<()> {
        let view = self.views.rows[0];
        self.draw_gas_in((gas, air), (view.matrix(), view.tint, layer))
    }

    /// Whether a row has trails whose particles have gone.
    pub fn has_orphans(&self, row: usize) -> bool {
        self.trails.values().any(|logs| logs.get(row).is_some_and(|log| !log.orphans.is_empty()))
    }
}

#[cfg(feature = "lua")]
impl Stored for Canvas {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.trails);
        encoder.put(&self.mesh_calls);
        encoder.put(&self.has_particle_lights);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Ok(Self {
            trails: decoder.take()?,
            mesh_calls: decoder.take()?,
            has_particle_lights: decoder.take()?,
            ..Self::new(&decoder.budget)
        })
    }
}
