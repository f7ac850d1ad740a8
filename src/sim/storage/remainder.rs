//! What rounding has taken from the places of slow particles that are far from the origin.
//!
//! At x = 10,000, 32-bit numbers are 0.001 apart, so a shorter step would be lost each time. Such a
//! particle keeps the remainder, and adds it to its next step. Each axis of each particle decides
//! for itself, at the end of a step, so no result depends on its block. A block has a column only
//! for an axis that one of its particles needs, and the others have NaN there.

use glam::Vec3;

use super::block::Block;
use super::far::{needs_remainder, owed};
use super::motion::{FusedVelocityStep, Motion};
use super::sparse::Sparse;
use crate::base::lanes::{Mask, for_lanes, lanes_where};

#[inline]
fn has_any(block: &Block) -> bool {
    Sparse::REMAINDER.iter().any(|axis| block.sparse.column(*axis).is_some())
}

/// The particles that keep a remainder on some axis.
#[inline]
pub fn keepers(block: &Block) -> Mask {
    let mut keepers = Mask::NONE;
    for column in Sparse::REMAINDER.iter().filter_map(|axis| block.sparse.column(*axis)) {
        let spare = &mut None;
        let remainders = column.lanes(spare);
        keepers |= lanes_where!(block.len, |lane| !remainders[lane].is_nan());
    }
    keepers
}

/// What is [`owed`] to a particle on each axis.
pub fn owed_to(block: &Block, lane: usize) -> Vec3 {
    let place = block.motion.position.get(lane);
    let along = |axis: usize| owed(place[axis], block.sparse.get(Sparse::REMAINDER[axis], lane));
    Vec3::new(along(0), along(1), along(2))
}

/// Replaces a particle's remainder, on the axes on which it keeps one.
pub fn replace(block: &mut Block, lane: usize, remainder: Vec3) {
    for (axis, which) in Sparse::REMAINDER.into_iter().enumerate() {
        if !block.sparse.get(which, lane).is_nan() {
            block.set_sparse(which, lane, remainder[axis]);
        }
    }
}

/// Moves a block as [`Motion::integrate`] does, and tells whether all of it is still finite.
#[inline]
pub fn integrate(
    block: &mut Block,
    fused: FusedVelocityStep,
    dt: f32,
    next: Option<&Motion>,
) -> bool {
    let mut remainders = block.sparse.remainders(&mut block.charge);
    let columns = (0..3).fold(0, |bits, axis| bits | u8::from(remainders[axis].is_some()) << axis);
    let summary = block.motion.integrate(block.len, fused, dt, &mut remainders, next);

    let needless = columns & !summary.keeping;
    let lacking = summary.far & !columns;
    for axis in (0..3).take_while(|_| needless | lacking != 0) {
        if needless >> axis & 1 == 1 {
            block.sparse.drop_where(|which| which == Sparse::REMAINDER[axis], &mut block.charge);
        } else if lacking >> axis & 1 == 1 {
            start(block, axis, dt);
        }
    }
    summary.lost == 0
}

/// Gives a block the column for an axis, if one of its particles now needs it.
fn start(block: &mut Block, axis: usize, dt: f32) {
    let places = &block.motion.position.0[axis];
    let speeds = &block.motion.velocity.0[axis];
    let needy = lanes_where!(block.len, |lane| needs_remainder(places[lane], speeds[lane], dt));
    if (needy & block.living).any() {
        let remainders = block.sparse.lanes_mut(Sparse::REMAINDER[axis], &mut block.charge);
        needy.iter().for_each(|lane| remainders[lane] = 0.0);
    }
}

/// Drops the remainders of the particles that contacts have stopped, so that those go back to the
/// vector loops.
#[inline]
pub fn release_stopped(block: &mut Block, dt: f32) {
    if !(has_any(block) && block.touched.any()) {
        return;
    }
    for (axis, remainders) in block.sparse.remainders(&mut block.charge).into_iter().enumerate() {
        let Some(remainders) = remainders else { continue };
        let places = &block.motion.position.0[axis];
        let speeds = &block.motion.velocity.0[axis];
        for_lanes!(block.len, |lane| if !needs_remainder(places[lane], speeds[lane], dt) {
            remainders[lane] = f32::NAN
        });
    }
}
