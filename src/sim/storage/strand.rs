//! Which unbroken run of births a particle of a ribbon belongs to: one source's or one carrier's,
//! between two jumps.

use glam::Vec3;

use super::block::Block;
use super::rows::handle_of;
use super::sparse::Sparse;
use crate::base::fingerprint::fingerprint;
use crate::base::stored::stored;

/// A step is a jump if it is this many times what the particle's speed and recent steps explain.
pub const JUMP: f32 = 4.0;
/// What a column's number holds exactly.
const BITS: u32 = f32::MANTISSA_DIGITS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Strand(pub u64);

impl Strand {
    pub fn of(block: &Block, lane: usize) -> Self {
        let [low, high] = Sparse::STRAND.map(|half| block.sparse.get(half, lane) as u64);
        Self(low | high << BITS)
    }

    pub fn give_to(self, block: &mut Block, lane: usize) {
        for (half, bits) in Sparse::STRAND.into_iter().zip([self.0, self.0 >> BITS]) {
            block.set_sparse(half, lane, (bits % (1 << BITS)) as f32);
        }
    }

    /// Of the same source, in an instance that has jumped so often.
    pub fn after(self, jumps: u64) -> Self {
        Self(self.0.wrapping_add(jumps))
    }

    /// For the births of a carrier that set out `from` somewhere in this step. A ribbon spans a gap
    /// of its own `width`.
    pub fn of_carrier(block: &mut Block, lane: usize, from: Vec3, width: f32) -> Self {
        let to = block.motion.position.get(lane);
        let last_end = Vec3::from(Sparse::LAST_END.map(|axis| block.sparse.get(axis, lane)));
        let gap = if last_end.is_nan() { 0.0 } else { from.distance(last_end) };
        let explained = from.distance(to).max(block.sparse.get(Sparse::LAST_GAP, lane));
        let is_jump =
            block.sparse.get(Sparse::JUMPED, lane) != 0.0 || gap > width.max(JUMP * explained);
        let jumps = block.sparse.get(Sparse::JUMPS, lane) as u32 + u32::from(is_jump);

        for (axis, place) in Sparse::LAST_END.into_iter().zip(to.to_array()) {
            block.set_sparse(axis, lane, place);
        }
        block.set_sparse(Sparse::LAST_GAP, lane, gap);
        block.set_sparse(Sparse::JUMPS, lane, (jumps % (1 << BITS)) as f32);
        Self(fingerprint((handle_of(block.ids[lane]).0, jumps)))
    }
}

stored!(Strand(number));
