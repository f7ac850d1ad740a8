//! A particle system as sprites, mesh instances and pending mesh callbacks.

use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::builder::FrameBuilder;
use super::snapshot::{Snapshot, Workspace};
use super::style::Style;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::frame::{Instance, Look, Sprite, mean_scale, transformed_plane};
use crate::sim::storage::block::SharedTraits;
use crate::sim::storage::particles::Particles;

/// A mesh callback that is still to run.
#[derive(Debug)]
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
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
struct Recorder<'a> {
    builder: &'a mut FrameBuilder,
    matrix: Affine3A,
    /// Where the matrix lays a flat sprite.
    plane: [Vec3; 2],
    counts: &'a mut FxHashMap<Handle, u64>,
    calls: Vec<MeshCall>,
}

impl Recorder<'_> {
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

/// Draws a system at `now` on its clock, which is `lag` of a tick before the last tick. Returns the
/// mesh callbacks that are still to run; `counts` has how often each has run before.
pub fn record(
    particles: &Particles,
    now: f64,
    lag: f32,
    matrix: Affine3A,
    builder: &mut FrameBuilder,
    counts: &mut FxHashMap<Handle, u64>,
) -> Result<Vec<MeshCall>> {
    builder.charge.try_grow(particles.count * size_of::<Sprite>())?;
    builder.frame.sprites.reserve(particles.count);
    let plane = transformed_plane(Look::GROUND, &matrix, mean_scale(&matrix));
    let mut recorder = Recorder { builder, matrix, plane, counts, calls: Vec::new() };
    let mut workspace = Workspace::new();
    for block in &particles.blocks {
        particles.budget.check()?;
        recorder.block(&workspace.snapshot(block, now..particles.clock, lag))?;
    }
    Ok(recorder.calls)
}
