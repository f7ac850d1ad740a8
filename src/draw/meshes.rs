//! Particles that are drawn as meshes or by a mesh callback, and those that give light.

use glam::{Affine3A, Mat3, Mat3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::builder::FrameBuilder;
use super::moment::Showing;
use super::style::{Appearance, Style};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::frame::texture::Playhead;
use crate::frame::{Instance, Light, mean_scale};
use crate::sim::event::Callback;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::storage::rows::{handle_of, row_at};
use crate::sim::storage::sparse::Sparse;

/// A mesh callback that is still to run.
#[derive(Debug)]
pub struct MeshCall {
    pub callback: Callback,
    pub particle: Handle,
    /// How often it has run for this particle before.
    pub count: u64,
    pub transform: Affine3A,
    pub velocity: Vec3,
    pub color: Vec4,
    pub playhead: Playhead,
    pub traits: SharedTraits,
}

/// Draws a block's meshes and lights, and adds its callbacks to `calls`. `counts` has how often
/// each has run.
pub fn record(
    block: &Block,
    showing: &Showing,
    matrix: Affine3A,
    builder: &mut FrameBuilder,
    counts: &mut FxHashMap<Handle, u64>,
    calls: &mut Vec<MeshCall>,
) -> Result<()> {
    let is_other = |kind| {
        let style = Style::of(kind);
        style.mesh.is_some() || style.mesh_func.is_some() || style.light.is_some()
    };
    let mut others = Mask::NONE;
    if !block.palette.iter().any(is_other) {
        return Ok(());
    }
    block
        .runs_of_kind()
        .filter(|(_, kind)| is_other(kind))
        .for_each(|(lanes, _)| others.add(lanes));
    for lane in (showing.alive(block) & others).iter() {
        let moment = showing.at(block, lane);
        let matrix = showing.enter(row_at(&block.ids, lane), builder).unwrap_or(matrix);
        let style = Style::of(block.kind(lane));
        let is_mesh = style.mesh.is_some() || style.mesh_func.is_some();

        let Appearance { color, size, life } = style.appearance(block, lane, moment.now);
        if let Some((intensity, radius)) = style.light.filter(|_| color.w > 0.0) {
            let light = Light {
                intensity: intensity * color.w,
                position: moment.position(block, lane),
                color: color.truncate(),
                radius,
            };
            builder.charge.try_grow(size_of::<Light>())?;
            let light = light.tinted(showing.tint(row_at(&block.ids, lane)));
            builder.frame.lights.push(light.transformed(&matrix, mean_scale(&matrix)));
        }
        if !is_mesh {
            continue;
        }
        let mut placement = moment.placement(block, lane, style);
        if let Some((turn, scale)) = showing.carried(block, lane) {
            placement.matrix3 = Mat3A::from(turn * Mat3::from_diagonal(scale)) * placement.matrix3;
        }
        let transform = matrix * placement;
        let velocity = block.motion.velocity.get(lane);
        let age = (moment.now - block.births[lane]).max(0.0) as f32;
        let playhead = Playhead { age, life, frame: block.sparse.get(Sparse::FRAME, lane) };
        if let Some(mesh) = &style.mesh {
            let own = Vec3::from(Sparse::SCALE.map(|axis| block.sparse.get(axis, lane)));
            let curve =
                style.scale_curve.as_ref().map_or(Vec3::ONE, |curve| curve.0.at(life).truncate());
            let transform = transform * Affine3A::from_scale(own * curve * size);
            builder.instance(
                mesh,
                style,
                Instance {
                    life,
                    velocity,
                    inputs: moment.inputs(block, lane, style),
                    playhead,
                    ..Instance::new(transform, color, age)
                },
            )?;
        }
        // A callback is given a handle, which the dead no longer have.
        if let Some(callback) = &style.mesh_func
            && block.living.has(lane)
        {
            builder.charge.try_grow(size_of::<MeshCall>())?;
            let particle = handle_of(block.ids[lane]);
            let count = *counts.entry(particle).and_modify(|count| *count += 1).or_default();
            let callback = callback.clone();
            let traits = block.kind(lane).clone();
            calls.push(MeshCall {
                callback,
                particle,
                count,
                transform,
                velocity,
                color,
                playhead,
                traits,
            });
        }
    }
    Ok(())
}
