//! A round: one tick of some of a world's rows.

use smallvec::SmallVec;

use super::World;
use super::environment::ALL_INSTANCES;
use crate::base::handle::Handle;
use crate::sim::storage::rows::{ROWS, RowSet};

impl World {
    /// Of a row's loop: how many of its ticks came before this one.
    pub fn phase(&self, row: usize) -> Option<u64> {
        Some(self.rows[row].tick.checked_sub(1)? % self.period?.0)
    }

    /// The seconds of its loop; 0 if it has none.
    pub fn loop_length(&self) -> f64 {
        self.period.map_or(0.0, |(_, seconds)| seconds)
    }

    pub fn begin_round(&mut self, due: RowSet) {
        self.carry_children();
        self.registry.mounts.begin_round(due);
        self.round += 1;
        self.due = due;
        let resting = self.occupied - due;
        if resting.any() {
            self.systems.values_mut().for_each(|system| system.particles.rest(resting));
        }
        for row in due.iter() {
            self.rows[row].tick += 1;
            if let Some(quota) = self.registry.quotas.get_mut(row) {
                quota.begin_tick();
            }
        }
        for row in due.iter().take_while(|_| self.period.is_some()) {
            let Some(phase) = self.phase(row) else { continue };
            if phase == 0 {
                // They take pages of handles in turn, which must not be that of a hash.
                let mut systems: SmallVec<[_; 8]> = self.systems.values_mut().collect();
                systems.sort_unstable_by_key(|system| system.handle);
                systems.into_iter().for_each(|system| system.begin_loop(row, &mut self.registry));
                self.progress.reset(row);
            }
            // The first time through has fewer deaths than the others, which must not shift the
            // numbers of later ticks.
            for share in self.systems.values_mut().map(|system| &mut system.shares[row]) {
                share.stream = share.key.with(u64::MAX - 1).with(phase).stream();
            }
        }
    }

    /// Ends a round: spent forces go.
    pub fn end_round(&mut self) {
        self.prefetcher.end_round();
        if !self.is_private {
            self.systems.values_mut().for_each(|system| system.particles.wake());
        }
        self.carry_children();
        for (_, skin) in
            self.skins.iter_mut().filter(|((row, _), skin)| skin.is_posed && self.due.has(*row))
        {
            skin.arrive();
        }
        let mut active = std::mem::take(&mut self.active);
        active.sort_unstable();
        active.dedup();
        for set in active.drain(..) {
            self.object_sets.entry(set).and_modify(|objects| objects.end_round(self.round));
            for ((_, row), own) in self.own_sets.range_mut((set, 0)..(set, ROWS)) {
                if self.due.has(*row) {
                    own.end_round(self.round);
                }
            }
            let forces = self.force_sets.get(&set).filter(|_| self.is_private).into_iter();
            let forces = forces
                .flat_map(|forces| &forces.members)
                .filter(|(_, member)| !member.systems.is_empty());
            let spent: Vec<_> = forces
                .map(|(force, _)| *force)
                .filter(|force| self.is_spent(set, *force))
                .collect();
            spent.into_iter().for_each(|force| _ = self.remove(force));
        }
        self.active = active;
        self.due = self.occupied;
    }

    /// Whether a force is over, in the present row, for every system that it has acted on.
    pub(super) fn is_spent(&self, set: Handle, force: Handle) -> bool {
        let member = &self.force_sets[&set].members[&force];
        let force_of_row = member.variants.get(self.row).map_or(&member.force, |own| &own.force);
        let is_over = |system: &Handle| {
            let is_gone = *system != ALL_INSTANCES && !self.entities.contains_key(system);
            force_of_row.is_spent(if is_gone {
                f64::INFINITY
            } else {
                self.clocks.get((force, *system), self.row)
            })
        };
        !member.systems.is_empty() && member.systems.iter().all(is_over)
    }
}
