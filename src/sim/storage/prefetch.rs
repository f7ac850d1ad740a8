//! Fetches the next small system while this one is worked on.
//!
//! Thousands of small systems do not fit in the cache, and each would wait for memory a dozen
//! times. But scripts go through them in the same order in every tick. So the addresses that each
//! call used are noted, and fetched one call early in the next round. A stale address does no harm.

use super::attribute::Attribute;
use super::block::{Block, Extra};
use super::column::Column;
use super::system::System;
use crate::base::lanes::{Vectors, prefetch_far};

/// Fewer systems than this stay in the cache.
const FEW_SYSTEMS: usize = 100;
/// Calls after so many in a round are not noted.
const MOST_CALLS: usize = 1 << 14;
/// Of one array. The processor's own prefetcher takes over from there.
const MOST_BYTES: usize = 512;
const LINE: usize = 64;

/// What a call does with a system.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Iterate,
    Draw,
}

/// Stretches of memory, each as the address of its first line plus its number of lines.
#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    stretches: [usize; 15],
    count: usize,
}

impl Footprint {
    #[inline(always)]
    fn add<T: ?Sized>(&mut self, start: &T, bytes: usize) {
        let address = std::ptr::from_ref(start).addr();
        if let Some(stretch) = self.stretches.get_mut(self.count) {
            *stretch = address / LINE * LINE + (address % LINE + bytes).div_ceil(LINE);
            self.count += 1;
        }
    }

    #[inline(always)]
    fn of(system: &System, purpose: Use) -> Self {
        let mut footprint = Self::default();
        footprint.add(system, size_of::<System>());
        let Some(block) = system.particles.blocks.first() else { return footprint };
        footprint.add(block, 1);
        footprint.add::<Block>(block, std::mem::offset_of!(Block, motion));
        let bytes = (4 * block.len).min(MOST_BYTES);
        let mut add_all =
            |vectors: &Vectors| vectors.0.iter().for_each(|lanes| footprint.add(lanes, bytes));
        add_all(&block.motion.position);
        block.extra(Extra::Previous).map(&mut add_all);
        if purpose == Use::Iterate {
            add_all(&block.motion.velocity);
        } else {
            for attribute in [Attribute::Size, Attribute::Lifetime] {
                if let Column::Each(lanes) = block.column(attribute) {
                    footprint.add(&**lanes, bytes);
                }
            }
            footprint.add(&block.births, 2 * bytes);
        }
        footprint.add(&*block.extras, 1);
        footprint.add(&*block.palette, 1);
        footprint
    }
}

#[derive(Clone, Debug, Default)]
pub struct Prefetcher {
    /// This round's calls up to `next`, and then the last round's.
    calls: Vec<Footprint>,
    next: usize,
}

impl Prefetcher {
    pub fn end_round(&mut self) {
        self.calls.truncate(std::mem::take(&mut self.next));
    }

    /// Notes a call for one of so many `systems`, and starts to fetch what the next will need.
    #[inline]
    pub fn note(&mut self, system: &System, purpose: Use, systems: usize) {
        if systems < FEW_SYSTEMS || self.next == MOST_CALLS {
            return;
        }
        for stretch in
            self.calls.get(self.next + 1).map_or(&[][..], |next| &next.stretches[..next.count])
        {
            let first = std::ptr::without_provenance::<[u8; LINE]>(stretch / LINE * LINE);
            (0..stretch % LINE).for_each(|line| prefetch_far(first.wrapping_add(line)));
        }
        let footprint = Footprint::of(system, purpose);
        match self.calls.get_mut(self.next) {
            Some(call) => *call = footprint,
            None => self.calls.push(footprint),
        }
        self.next += 1;
    }
}
