//! How much of Lua's heap each mod holds. Mods share the heap, so the one that finds it full
//! need not be the one that filled it.
//!
//! As in a heap profiler, large blocks are all noted and small ones are sampled.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

/// Whom memory is counted for. The first owner is 0.
type Owner = usize;

/// A smaller block is noted with a chance of its size over this, and then stands for this much.
const SAMPLE_BYTES: usize = 4096;

/// Where a block is, and its size. A size of 0 is no block.
pub type Allocation = (usize, usize);

#[derive(Default)]
pub struct Ledger {
    /// Whose code is running.
    owner: Cell<Owner>,
    /// Set once a mod has run, so that an effect with none pays nothing.
    is_open: Cell<bool>,
    /// The owner of each noted block, by address. The script's are left out.
    blocks: RefCell<FxHashMap<usize, Owner>>,
    held: RefCell<Vec<usize>>,
}

impl Ledger {
    #[inline]
    pub fn switch_to(&self, owner: Owner) {
        self.owner.set(owner);
        self.is_open.update(|is_open| is_open || owner != 0);
    }

    /// The allocator has turned one block into another.
    #[inline]
    pub fn note(&self, old: Allocation, new: Allocation) {
        if self.is_open.get() && (weight(old) > 0 || weight(new) > 0) {
            self.transfer(old, new);
        }
    }

    fn transfer(&self, old: Allocation, new: Allocation) {
        let mut blocks = self.blocks.borrow_mut();
        let mut held = self.held.borrow_mut();
        // A block that is resized keeps its owner, where that is known.
        let owner = match weight(old) {
            0 => self.owner.get(),
            _ => blocks.remove(&old.0).unwrap_or(0),
        };
        if owner == 0 {
            return;
        }
        if held.len() <= owner {
            held.resize(owner + 1, 0);
        }
        held[owner] = held[owner] - weight(old) + weight(new);
        if weight(new) > 0 {
            blocks.insert(new.0, owner);
        }
    }

    /// An estimate in bytes, garbage included.
    pub fn held_by(&self, owner: Owner) -> usize {
        self.held.borrow().get(owner).copied().unwrap_or(0)
    }
}

/// What a block counts for. That depends only on the block, so it is the same when it is freed.
#[inline]
fn weight((address, size): Allocation) -> usize {
    let hash = (address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SAMPLE_BYTES.ilog2());
    if (hash as usize) < size { size.max(SAMPLE_BYTES) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_counts_for_its_maker_whoever_resizes_or_frees_it() {
        let ledger = Ledger::default();
        let none = (0, 0);
        let small = || (0..100_000).map(|n| (0x10_0000 + 64 * n, 56));
        ledger.switch_to(1);
        small().for_each(|block| ledger.note(none, block));
        ledger.switch_to(2);
        ledger.note(none, (16, 10_000));
        ledger.switch_to(0);
        ledger.note((16, 10_000), (32, 20_000));
        ledger.note(none, (48, 50_000));
        assert!(ledger.held_by(1).abs_diff(5_600_000) < 280_000, "{}", ledger.held_by(1));
        small().for_each(|block| ledger.note(block, none));
        assert_eq!([0, 1, 2].map(|owner| ledger.held_by(owner)), [0, 0, 20_000]);
    }
}
