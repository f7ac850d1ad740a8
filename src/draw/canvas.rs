//! What drawing keeps from call to call, and from frame to frame.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::builder::{FrameBuilder, FrameSettings};
use super::members::MemberPlaces;
use super::meshes::{self, MeshCall};
use super::moment::Moment;
use super::pen::Pen;
use super::ribbons;
use super::solids::SolidCache;
use super::sprites::{Placing, SpriteWriter};
use super::style::Style;
use super::trails::Trails;
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::limits::Budget;
use crate::frame::texture::Playhead;
use crate::frame::{Camera, DrawOrder, Frame, Instance, Material, Sprite, Stage, Viewport};
use crate::geometry::Bounds;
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
            mesh_calls: FxHashMap::default(),
            solids: SolidCache::default(),
            prefetcher: Prefetcher::default(),
            has_particle_lights: false,
        }
    }

    /// A copy, between two frames.
    pub fn duplicate(&self) -> Self {
        let Self { stage, viewport, has_particle_lights, .. } = *self;
        Self {
            stage,
            viewport,
            has_particle_lights,
            trails: self.trails.clone(),
            mesh_calls: self.mesh_calls.clone(),
            ..Self::new(self.builder.charge.budget())
        }
    }

    /// Round all its trails.
    pub fn trail_bounds(&self) -> Bounds {
        self.trails.values().map(Trails::bounds).fold(Bounds::EMPTY, Bounds::union)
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
        trails.extend(system, dt)
    }

    /// The camera that the picture is seen through.
    pub fn viewer(&self) -> Camera {
        self.viewport.camera.unwrap_or(self.stage.camera)
    }

    /// Draws a system in the frame after `tick`, but for the mesh callbacks that it returns.
    pub fn draw_system(
        &mut self,
        system: &System,
        tick: u64,
        members: Option<&MemberPlaces>,
    ) -> Result<Vec<MeshCall>> {
        self.next_call();
        let (builder, Particles { blocks, budget, .. }) = (&mut self.builder, &system.particles);
        let FrameSettings { lag, transform, packs, .. } = builder.settings;
        let (moment, placing) =
            (Moment::of(system, tick, lag), Placing::new(&self.pen.matrix, &transform));
        let (writer, mut calls, mut has_others) = (
            SpriteWriter {
                moment,
                placing,
                spreads_sizes: members.is_some_and(|members| members.has_scales),
            },
            Vec::new(),
            false,
        );
        // Sprites that are to be spelt out are packed a few at a time, and stay in the cache.
        for blocks in blocks.chunks(if packs { BLOCKS_PER_CHECK } else { 8 }) {
            budget.check()?;
            let first = builder.frame.packed.chunks.len();
            if writer.record(blocks, builder)? {
                has_others = true;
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
            members.inspect(|members| {
                members.apply(blocks, placing.matrix, &mut builder.frame.packed, first)
            });
            if !packs {
                builder.unpack(first)?;
            }
        }
        let first = builder.frame.ribbon_points.len();
        if let Some(trails) = system.has_trails.then(|| self.trails.get(&system.handle)).flatten() {
            trails.draw(moment.now, builder)?;
        }
        if has_others {
            ribbons::of_particles(blocks, moment, builder)?;
        }
        placing.move_points(&mut builder.frame.ribbon_points[first..]);
        Ok(calls)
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
        let (look, first) = (
            builder.ribbon_look(style, style.texture.as_ref(), false),
            builder.frame.ribbon_points.len(),
        );
        let cell = style.texture.as_ref().and_then(|texture| texture.cell(playhead));
        builder.frame.ribbon_points.extend(points.iter().map(|&position| Sprite {
            position,
            size,
            color: color.into(),
            age,
            cell: cell.unwrap_or(0.0) as u32,
            look,
            ..Sprite::default()
        }));
        ribbons::end_stretched_strip(&mut builder.frame, first);
        Placing::new(&self.pen.matrix, &builder.settings.transform)
            .move_points(&mut builder.frame.ribbon_points[first..]);
        Ok(())
    }

    /// Draws a set's colliders and avoided objects in the frame after `tick`.
    pub fn draw_objects(&mut self, set: &ObjectSet, tick: u64) -> Result<()> {
        self.next_call();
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
