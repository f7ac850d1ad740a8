//! What the births of all systems share, and the way from a particle's handle to its system.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::mounts::Mounts;
use super::quota::Quota;
use super::rows::PerRow;
use crate::base::handle::{
    FIRST_OF_MODS, FIRST_PARTICLE, FIRST_PARTICLE_OF_MODS, Handle, PAGE, Serial,
};
use crate::base::stored::stored;

/// The pages of particle handles that one row has been given.
#[derive(Clone, Debug, Default)]
pub struct Pages {
    systems: FxHashMap<u64, Handle>,
    by_system: BTreeSet<(Handle, u64)>,
    /// How many pages the script's systems have had, and the mods'.
    issued: [u64; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// Rows share theirs until one needs another page.
    pub pages: PerRow<Arc<Pages>>,
    /// By row, as far as the last that has ever been under a budget.
    pub quotas: Vec<Quota>,
    pub mounts: Mounts,
    /// The restoring forces that exist, each of which must know where particles are born.
    pub restorers: BTreeSet<Serial>,
    /// Frames will be drawn between ticks, so particles keep their previous position.
    pub interpolating: bool,
    /// A system that was given no capacity has dropped births.
    pub has_overflowed: bool,
}

impl Registry {
    #[inline(always)]
    pub fn note_demand(&mut self, row: usize, births: u64, is_essential: bool) {
        if let Some(quota) = self.quotas.get_mut(row) {
            quota.note_demand(births, is_essential);
        }
    }

    pub fn quota_mut(&mut self, row: usize) -> &mut Quota {
        if self.quotas.len() <= row {
            self.quotas.resize_with(row + 1, Quota::default);
        }
        &mut self.quotas[row]
    }

    /// Gives a row's share of a system a page of handles.
    pub fn issue(&mut self, row: usize, system: Handle) -> Range<u64> {
        let pages = Arc::make_mut(&mut self.pages[row]);
        let range = usize::from(system.0 >= FIRST_OF_MODS);
        let first = [FIRST_PARTICLE, FIRST_PARTICLE_OF_MODS][range] + pages.issued[range] * PAGE;
        pages.issued[range] += 1;
        pages.systems.insert(first / PAGE, system);
        pages.by_system.insert((system, first / PAGE));
        first..first + PAGE
    }

    pub fn system_of(&self, row: usize, particle: Handle) -> Option<Handle> {
        self.pages[row].systems.get(&(particle.0 / PAGE)).copied()
    }

    /// Lets go of a system's pages before the one that has the handle `oldest`.
    pub fn forget(&mut self, row: usize, system: Handle, oldest: Handle) {
        let Pages { systems, by_system, .. } = Arc::make_mut(&mut self.pages[row]);
        for (_, page) in by_system.extract_if((system, 0)..(system, oldest.0 / PAGE), |_| true) {
            systems.remove(&page);
        }
    }
}

stored!(Pages { systems, by_system, issued } where |pages| pages.issued.iter().all(|issued| *issued < 1 << 25));
stored!(Registry { pages, quotas, mounts, restorers, interpolating, has_overflowed });
