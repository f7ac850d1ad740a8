//! How much space drawn particles take.

use std::ops::Range;

use glam::{Vec3, Vec4};

use super::style::Style;
use crate::base::lanes::{Mask, Vectors};
use crate::frame::SpriteKind;
use crate::geometry::Bounds;
use crate::sim::storage::attached;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::mounts::{MountId, Mounts};
use crate::sim::storage::rows::{row_at, runs_by_row};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::System;
use crate::sim::world::World;

/// Some numbers, four at a time. The first makes up the last four.
#[inline]
fn fours(numbers: &[f32]) -> impl Iterator<Item = Vec4> {
    let (whole, rest) = numbers.as_chunks::<4>();
    let last = std::array::from_fn(|index| *rest.get(index).unwrap_or(&numbers[0]));
    whole.iter().map(|four| Vec4::from(*four)).chain([Vec4::from(last)])
}

fn least_and_most(numbers: &[f32]) -> [f32; 2] {
    let widen = |[least, most]: [Vec4; 2], own| [least.min(own), most.max(own)];
    let [least, most] = fours(numbers).fold([Vec4::INFINITY, Vec4::NEG_INFINITY], widen);
    [least.min_element(), most.max_element()]
}

fn bounds_of(vectors: &Vectors, run: Range<usize>) -> Bounds {
    let [x, y, z] = vectors.0.each_ref().map(|axis| least_and_most(&axis.0[run.clone()]));
    Bounds { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) }
}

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
    let velocities = lanes.runs().map(|run| bounds_of(&block.motion.velocity, run));
    let speed = velocities.fold(Vec3::ZERO, |most, own| most.max(own.max).max(-own.min)).length();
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

/// Widens each row's box to hold all that a frame may draw of its particles.
pub fn add_bounds(world: &World, system: &System, by_row: &mut [Bounds]) {
    let dt = system.elapsed_in(world.round) as f32;
    for block in &system.particles.blocks {
        let lanes = block.living | block.aged_out;
        let reach = reach(block, lanes, dt, &world.registry.mounts);
        for (row, run) in lanes.runs().flat_map(|run| runs_by_row(&block.ids, run)) {
            let own = match run.len() {
                1 => Bounds::around(block.motion.position.get(run.start), Vec3::ZERO),
                _ => bounds_of(&block.motion.position, run),
            };
            by_row[row] = by_row[row].union(own.widened(reach));
        }
    }
}
