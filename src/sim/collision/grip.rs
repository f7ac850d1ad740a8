//! Particles that stick to a collider, or lie flat on it.

use glam::{DQuat, DVec3, Vec3};

use super::layers::Layers;
use super::obstacle::Obstacle;
use super::sweep::Touch;
use crate::base::handle::Handle;
use crate::base::lanes::{Mask, lanes_where};
use crate::geometry::turn::{degrees_of, turn_between, turn_by};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::rows::row_at;
use crate::sim::storage::sparse::Sparse;

/// A handle is kept in two floats, each of which holds a part of this size exactly.
const PART: u64 = 1 << 22;

fn holder(block: &Block, lane: usize, solid: &Layers) -> Option<Obstacle> {
    let parts = block.extra(Extra::Holder)?.get(lane);
    solid.sticky(row_at(&block.ids, lane), Handle(parts.x as u64 * PART + parts.y as u64))
}

fn degrees(block: &Block, lane: usize, clock: f64) -> DVec3 {
    let [x, y] = Sparse::TILT.map(|tilt| block.present(tilt, lane, clock));
    Vec3::new(x, y, block.read(lane, clock)[Attribute::Rotation]).as_dvec3()
}

/// Gives a particle these turns for good.
fn hold_still(block: &mut Block, lane: usize, degrees: DVec3) {
    for axis in 0..2 {
        block.set_sparse(Sparse::TILT[axis], lane, degrees[axis] as f32);
        block.set_sparse(Sparse::TUMBLE[axis], lane, 0.0);
    }
    for (attribute, value) in [(Attribute::Rotation, degrees.z as f32), (Attribute::Spin, 0.0)] {
        block.columns[attribute.slot()].set(lane, value, block.len == 1, &mut block.charge);
    }
}

/// Does what the last collider that a particle touched asks for. The step ends at `clock`.
pub fn apply(touch: &Touch, block: &mut Block, lane: usize, clock: f64) {
    if let Some(anchor) = touch.anchor {
        let handle = touch.object.0;
        block
            .extra_mut(Extra::Holder)
            .0
            .set(lane, Vec3::new((handle / PART) as f32, (handle % PART) as f32, 0.0));
        block.extra_mut(Extra::Anchor).0.set(lane, anchor);
    }
    let mut degrees = degrees(block, lane, clock);
    if let Some(normal) = touch.lies_on {
        let turn = turn_by(degrees);
        // One that lies flat already must not creep round by rounding.
        if (turn * DVec3::Z).dot(normal) < 1.0 - 1e-10 {
            degrees = degrees_of(turn_between(turn * DVec3::Z, normal) * turn);
        }
    }
    hold_still(block, lane, degrees);
}

/// Turns a particle, and lets it tumble on from there.
pub fn turn(block: &mut Block, lane: usize, by: DQuat, clock: f64) {
    let turned = degrees_of(by * turn_by(degrees(block, lane, clock)));
    let age = clock - block.births[lane];
    for axis in 0..2 {
        let tumbled = f64::from(block.sparse.get(Sparse::TUMBLE[axis], lane)) * age;
        block.set_sparse(Sparse::TILT[axis], lane, (turned[axis] - tumbled) as f32);
    }
    let spun = f64::from(block.column(Attribute::Spin).get(lane)) * age;
    block.columns[Attribute::Rotation.slot()].set(
        lane,
        (turned.z - spun) as f32,
        block.len == 1,
        &mut block.charge,
    );
}

/// The particles that are stuck. Those whose collider has gone, or is no longer sticky, come free.
#[inline]
pub fn stuck(block: &mut Block, solid: &Layers) -> Mask {
    let Some(holders) = block.extra(Extra::Holder).map(|holders| &holders.0[0]) else {
        return Mask::NONE;
    };
    let mut stuck = lanes_where!(block.len, |lane| !holders[lane].is_nan()) & block.living;
    for lane in stuck.iter() {
        if holder(block, lane, solid).is_none() {
            block.extra_mut(Extra::Holder).0.set(lane, Vec3::NAN);
            stuck.set(lane, false);
        }
    }
    stuck
}

/// Puts them where their colliders have carried them, whatever the forces did.
pub fn carry(block: &mut Block, stuck: Mask, solid: &Layers, dt: f64, clock: f64) {
    block.touched |= stuck;
    for lane in stuck.iter() {
        let (Some(obstacle), Some(anchors)) =
            (holder(block, lane, solid), block.extra(Extra::Anchor))
        else {
            continue;
        };
        let [from, to] = obstacle.path_of(anchors.get(lane).as_dvec3());
        block.motion.position.set(lane, to.as_vec3());
        block.motion.velocity.set(lane, ((to - from) / dt).as_vec3());
        if let Some(step) = obstacle.turn() {
            hold_still(block, lane, degrees_of(step * turn_by(degrees(block, lane, clock))));
        }
    }
}
