//! Counts, for the panel and for `sim --stats`.

use super::Context;
use crate::base::handle::Handle;
use crate::sim::storage::values::AttributeValues;

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub systems: usize,
    pub particles: usize,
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
    pub(crate) fn stats(&self) -> Stats {
        let systems = self.world.systems.values();
        Stats {
            systems: systems.len(),
            particles: systems.clone().map(|system| system.particles.count).sum(),
            forces: self.world.force_sets.values().map(|set| set.members.len()).sum(),
            objects: self.world.object_sets.values().map(|set| set.members.len()).sum(),
            dropped: systems.clone().fold(0, |sum, system| sum.saturating_add(system.dropped)),
            lost: systems.map(|system| system.lost).sum(),
            memory: self.budget().used(),
        }
    }

    /// Whether there is no particle, and no trail that one has left.
    pub(crate) fn is_drained(&self) -> bool {
        self.stats().particles == 0 && !self.canvas.has_trails()
    }

    /// Every particle, after its system's handle and its own, oldest system first, and the
    /// script's before the mods'.
    pub(crate) fn all_particles(&self) -> impl Iterator<Item = (Handle, Handle, AttributeValues)> {
        let mut systems: Vec<_> = self.world.systems.keys().copied().collect();
        systems.sort_unstable();
        systems.into_iter().flat_map(|ps| {
            let particles = &self.world.systems[&ps].particles;
            particles.living().map(move |(block, lane)| {
                (ps, Handle(block.ids[lane]), block.read(lane, particles.clock))
            })
        })
    }
}
