//! Counts, for the panel and for `sim --stats`.

use super::Context;
use crate::base::handle::Handle;
use crate::sim::storage::rows::handle_of;
use crate::sim::storage::snapshot::Snapshot;
use crate::sim::storage::sparse::Sparse;

#[derive(Clone, Copy, Debug, Default)]
#[cfg(feature = "cli")]
pub struct Stats {
    pub systems: usize,
    pub particles: usize,
    /// What it has spawned itself.
    pub instances: usize,
    pub forces: usize,
    pub objects: usize,
    /// Births that found their system full.
    pub dropped: u64,
    /// Particles that stopped being finite.
    pub lost: u64,
    /// In bytes, with Lua's heap.
    pub memory: usize,
}

impl Context {
    #[cfg(feature = "cli")]
    pub(crate) fn stats(&self) -> Stats {
        let systems = self.world.systems.values();
        Stats {
            systems: systems.len(),
            instances: 0,
            particles: systems.clone().map(|system| system.particles.count).sum(),
            forces: self.world.force_sets.values().map(|set| set.members.len()).sum(),
            objects: self.world.object_sets.values().map(|set| set.members.len()).sum(),
            dropped: systems.clone().fold(0, |sum, system| sum.saturating_add(system.dropped)),
            lost: systems.map(|system| system.lost).sum(),
            memory: self.budget().used(),
        }
    }

    /// The script's own attributes, and the sparse ones that some particle has.
    pub(crate) fn sparse_in_use(&self) -> Vec<(&str, Sparse)> {
        let blocks = self.world.systems.values().flat_map(|system| &system.particles.blocks);
        let mut is_used = [false; Sparse::COUNT];
        let names = &self.world.attribute_names;
        blocks
            .flat_map(|block| block.sparse.kept())
            .chain(names.own().map(|(_, which)| which))
            .for_each(|which| is_used[which.slot()] = true);
        names.all().filter(|(_, which)| is_used[which.slot()]).collect()
    }

    /// Every particle of a row, after its system's handle and its own, oldest system first, and the
    /// script's before the mods'.
    pub(crate) fn all_particles(
        &self,
        row: usize,
    ) -> impl Iterator<Item = (Handle, Handle, Snapshot)> {
        let mut systems: Vec<_> = self.world.systems.keys().copied().collect();
        systems.sort_unstable();
        systems.into_iter().flat_map(move |ps| {
            let particles = &self.world.systems[&ps].particles;
            let lanes = particles.blocks.iter().flat_map(move |block| {
                (block.lanes_of_row(row) & block.living).iter().map(move |lane| (block, lane))
            });
            lanes.map(move |(block, lane)| {
                (ps, handle_of(block.ids[lane]), self.world.snapshot(block, lane, particles.clock))
            })
        })
    }
}
