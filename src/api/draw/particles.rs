//! A particle system as sprites, mesh instances and pending mesh callbacks.

use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::FrameBuilder;
use super::snapshot::{Snapshot, Workspace};
use crate::api::Context;
use crate::api::look::Style;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::frame::{Instance, Look, Sprite, mean_scale, transformed_plane};
use crate::sim::storage::block::SharedTraits;
use crate::sim::world::SetKind;

/// A mesh callback that is still to run.
#[derive(Debug)]
pub struct MeshCall {
    pub callback: u64,
    pub particle: Handle,
    /// How often it has run for this particle before.
    pub count: u64,
    pub transform: Affine3A,
    pub color: Vec4,
    pub traits: SharedTraits,
}

/// What one `DrawParticleSystem` writes to.
struct Output<'a> {
    builder: &'a mut FrameBuilder,
    matrix: Affine3A,
    /// Where the matrix lays a flat sprite.
    plane: [Vec3; 2],
    counts: &'a mut FxHashMap<Handle, u64>,
    calls: Vec<MeshCall>,
}

impl Output<'_> {
    fn block(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (block, visible) = (snapshot.block, snapshot.visible);
        if let [only] = &block.palette[..] {
            return self.run(snapshot, visible, only);
        }
        let mut lanes = visible.iter().peekable();
        while let Some(first) = lanes.next() {
            let mut run = Mask::only(first);
            while let Some(lane) =
                lanes.next_if(|lane| block.kinds.get(*lane) == block.kinds.get(first))
            {
                run.set(lane, true);
            }
            self.run(snapshot, run, block.kind(first))?;
        }
        Ok(())
    }

    fn run(&mut self, snapshot: &Snapshot, lanes: Mask, kind: &SharedTraits) -> Result<()> {
        let style = Style::of(kind);
        if style.mesh.is_none() && style.mesh_func.is_none() {
            let (look, frame) = (self.builder.look(style, self.plane), &mut self.builder.frame);
            let flipbook = frame.looks[look as usize].texture.flipbook;
            snapshot.sprites(lanes, style, look, flipbook, &mut frame.sprites);
            return Ok(());
        }
        for lane in lanes.iter() {
            let shown = snapshot.appearance(lane, style);
            let transform = self.matrix * snapshot.placement(lane, style);
            if let Some(mesh) = &style.mesh {
                let transform = transform * Affine3A::from_scale(Vec3::splat(shown.size));
                self.builder.instance(
                    mesh,
                    style,
                    Instance { transform, color: shown.color.into() },
                )?;
            }
            // A callback is given a handle, which the dead no longer have.
            if let Some(callback) = &style.mesh_func
                && snapshot.block.living.has(lane)
            {
                self.builder.charge.try_grow(size_of::<MeshCall>())?;
                let particle = Handle(snapshot.block.ids[lane]);
                let count =
                    *self.counts.entry(particle).and_modify(|count| *count += 1).or_default();
                let (callback, color, traits) = (callback.id(), shown.color, kind.clone());
                self.calls.push(MeshCall { callback, particle, count, transform, color, traits });
            }
        }
        Ok(())
    }
}

impl Context {
    /// Draws a system.
    pub fn draw_particle_system(&mut self, ps: Handle) -> Result<()> {
        self.record_particles(ps).map(drop)
    }

    /// Draws a system, but for the mesh callbacks that it returns.
    pub(crate) fn record_particles(&mut self, ps: Handle) -> Result<Vec<MeshCall>> {
        self.allow_drawing()?;
        self.expect_set(SetKind::Particles, ps)?;
        let matrix = self.idle_pen()?.matrix;
        let (system, canvas) = (&self.world.systems[&ps], &mut self.canvas);
        let (particles, builder) = (&system.particles, &mut canvas.builder);
        let (lag, now) = match system.last_tick {
            Some((tick, began)) if tick == self.world.tick => {
                (canvas.lag, particles.clock - (particles.clock - began) * f64::from(canvas.lag))
            }
            _ => (0.0, particles.clock),
        };
        builder.charge.try_grow(particles.count * size_of::<Sprite>())?;
        builder.frame.sprites.reserve(particles.count);
        let (first_sprite, first_point) =
            (builder.frame.sprites.len(), builder.frame.ribbon_points.len());

        let scale = mean_scale(&matrix);
        let plane = transformed_plane(Look::GROUND, &matrix, scale);
        let mut output =
            Output { builder, matrix, plane, counts: &mut canvas.mesh_calls, calls: Vec::new() };
        let mut workspace = Workspace::new();
        for block in &particles.blocks {
            self.world.budget.check()?;
            output.block(&workspace.snapshot(block, now..particles.clock, lag))?;
        }
        let Output { builder, calls, .. } = output;
        canvas.trails.get(&ps).map_or(Ok(()), |trails| trails.draw(now, builder))?;
        if matrix != Affine3A::IDENTITY {
            let frame = &mut builder.frame;
            for quad in frame.sprites[first_sprite..]
                .iter_mut()
                .chain(&mut frame.ribbon_points[first_point..])
            {
                *quad = quad.transformed(&matrix, scale);
            }
        }
        Ok(calls)
    }
}
