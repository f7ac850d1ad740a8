//! A system whose blocks hold the particles of many instances. In such a crowd, the high half of a particle's id is
//! its instance's slot, and the low half counts that instance's births.

use super::block::Block;
use crate::base::lanes::{LANES, Lanes, Mask, lanes_where};
use crate::base::random::{RandomKey, Stream};

/// The most instances in one crowd. Crowds are stepped side by side, and a table by slot stays in the cache.
pub const SLOTS: usize = 256;

/// Loads half of the id, as [`Id::at`](crate::base::random::Id::at) does.
#[inline(always)]
pub fn slot_at(ids: &Lanes<u64>, lane: usize) -> usize {
    let halves: &[[u32; 2]; LANES] = bytemuck::must_cast_ref(&ids.0);
    halves[lane][usize::from(cfg!(target_endian = "little"))] as usize % SLOTS
}

/// The lanes of a block that are one slot's, living or not.
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub fn lanes_of(block: &Block, slot: usize) -> Mask {
    let ids = &block.ids;
    lanes_where!(block.len, |lane| slot_at(ids, lane) == slot) & Mask::first(block.len)
}

/// What one instance would have in a system of its own.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub key: RandomKey,
    pub count: usize,
    pub born: u64,
    pub dropped: u64,
}

/// By slot.
#[derive(Clone, Debug, Default)]
pub struct Shares {
    pub all: Vec<Share>,
    pub streams: Vec<Stream>,
}

impl Shares {
    /// Starts a slot afresh. It is one that has been used, or the next.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn reset(&mut self, slot: usize, key: RandomKey) {
        let share = Share { key, count: 0, born: 0, dropped: 0 };
        self.all.resize(self.all.len().max(slot + 1), share);
        self.streams.resize_with(self.all.len(), || key.stream());
        (self.all[slot], self.streams[slot]) = (share, key.stream());
    }

    /// Counts a newborn, and gives its id.
    #[inline]
    pub fn add(&mut self, slot: usize) -> u64 {
        let share = &mut self.all[slot];
        (share.count, share.born) = (share.count + 1, share.born + 1);
        (slot as u64) << 32 | u64::from((share.born - 1) as u32)
    }

    /// Counts the particles with these ids as gone.
    #[inline]
    pub fn remove(&mut self, ids: &mut Vec<u64>) {
        ids.drain(..).for_each(|id| self.all[(id >> 32) as usize].count -= 1);
    }

    /// Counts them all again, after a step that was cut short.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn recount(&mut self, blocks: &[Box<Block>]) {
        self.all.iter_mut().for_each(|share| share.count = 0);
        for block in blocks {
            block.living.iter().for_each(|lane| self.all[slot_at(&block.ids, lane)].count += 1);
        }
    }
}
