//! How much space drawn particles take.

use glam::Vec3;

use super::style::Style;
use crate::base::lanes::Mask;
use crate::frame::SpriteKind;
use crate::geometry::Bounds;
use crate::sim::storage::attached;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::mounts::{MountId, Mounts};
use crate::sim::storage::rows::row_at;
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::System;
use crate::sim::world::World;

fn largest(column: &Column, lanes: Mask) -> f32 {
    column.same().map_or_else(
        || lanes.iter().fold(0.0, |most, lane| column.get(lane).abs().max(most)),
        f32::abs,
    )
}

/// How far from its particle anything of a block is drawn, in any frame since the last tick, but
/// for trails.
fn reach(block: &Block, lanes: Mask, dt: f32, mounts: &Mounts) -> f32 {
    let scales = Sparse::SCALE
        .map(|axis| block.sparse.column(axis).map_or(1.0, |column| largest(column, lanes)));
    let size = largest(block.column(Attribute::Size), lanes) * Vec3::from(scales).max_element();
    let of_carrier =
        |lane| mounts.frame(row_at(&block.ids, lane), MountId::holding(block, lane)).scale;
    let scaled = attached::lanes_tied(block, |tie| tie.attach.scale && mounts.has_scales) & lanes;
    let size =
        size * scaled.iter().fold(1.0, |most, lane| of_carrier(lane).abs().max_element().max(most));
    let speed = lanes
        .iter()
        .fold(0.0, |most, lane| block.motion.velocity.get(lane).length_squared().max(most))
        .sqrt();
    let of_style = |style: &Style| {
        let scale = style
            .scale_curve
            .iter()
            .flat_map(|kept| kept.0.values())
            .map(|sample| sample.abs().max_element())
            .reduce(f32::max);
        let size = size
            * scale.unwrap_or(1.0)
            * style.size_curve.as_ref().map_or(1.0, |kept| kept.0.peak());
        let radius =
            style.mesh.as_ref().map_or((style.pivot.abs() + 0.5).length(), |mesh| mesh.radius());
        let moves_vertices =
            style.material.shader.as_ref().is_some_and(|shader| shader.vertex_source.is_some());
        let is_posed = style.mesh.as_ref().is_some_and(|mesh| mesh.rig.get().is_some());
        let depth = if style.kind == SpriteKind::Decal { style.depth.unwrap_or(size) } else { 0.0 };
        let is_unbounded = style.mesh_func.is_some() || moves_vertices || is_posed;
        let drawn = if is_unbounded {
            f32::INFINITY
        } else {
            size * radius + speed * style.stretch + depth
        };
        drawn.max(style.light.map_or(0.0, |(_, radius)| radius))
    };
    speed * dt + block.palette.iter().map(Style::of).map(of_style).fold(0.0, f32::max)
}

/// Visits each particle that a frame may show, with a box round all that is drawn of it.
#[inline]
pub fn for_each_box(world: &World, system: &System, mut visit: impl FnMut(&Block, usize, Bounds)) {
    for block in &system.particles.blocks {
        let lanes = block.living | block.aged_out;
        let reach = Vec3::splat(reach(
            block,
            lanes,
            system.elapsed_in(world.round) as f32,
            &world.registry.mounts,
        ));
        lanes.iter().for_each(|lane| {
            visit(block, lane, Bounds::around(block.motion.position.get(lane), reach))
        });
    }
}
