//! Rows come, go, and move from one world to another. Worlds that trade rows have the same sets.

use super::World;
use super::force_set::ForceMember;
use crate::base::handle::Handle;
use crate::geometry::pose::Pose;
use crate::sim::force::variants::Variants;
use crate::sim::storage::mounts::Mounts;
use crate::sim::storage::quota::Quota;
use crate::sim::storage::registry::Registry;
use crate::sim::storage::rows::{PerRow, Row, put};

impl World {
    /// The present row.
    pub fn own(&self) -> &Row {
        &self.rows[self.row]
    }

    /// One with the same sets, and no rows.
    pub fn empty_copy(&self) -> Self {
        let mut copy = Self {
            systems: self
                .systems
                .iter()
                .map(|(handle, system)| (*handle, system.empty_copy()))
                .collect(),
            force_sets: self.force_sets.clone(),
            object_sets: self.object_sets.clone(),
            gases: self.gases.clone(),
            airs: self.airs.clone(),
            birth_kernels: self.birth_kernels.clone(),
            changed_kernels: self.changed_kernels.clone(),
            plays: self.plays.clone(),
            registry: Registry {
                pages: PerRow::new(),
                quotas: Vec::new(),
                mounts: Mounts::default(),
                restorers: self.registry.restorers.clone(),
                ..self.registry
            },
            attribute_names: self.attribute_names.clone(),
            entities: self.entities.clone(),
            owned: self.owned.clone(),
            uses: self.uses.clone(),
            keys: self.keys.clone(),
            branches: self.branches.clone(),
            active: self.active.clone(),
            surroundings: self.surroundings.clone(),
            are_surroundings_settled: self.are_surroundings_settled,
            last_travel: self.last_travel,
            period: self.period,
            serial: self.serial,
            round: self.round,
            charge: self.charge.clone(),
            inputs: self.inputs.empty_copy(),
            ..Self::without_rows(self.budget.clone())
        };
        copy.forces_mut().for_each(|member| member.variants = Variants::default());
        copy
    }

    /// Each force of each set.
    pub(super) fn forces_mut(&mut self) -> impl Iterator<Item = &mut ForceMember> {
        self.force_sets
            .values_mut()
            .flat_map(|set| set.members.iter_mut())
            .map(|(.., member)| member)
    }

    /// Copies a row of another world to the vacant row `to`.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        put(&mut self.rows, to, other.rows[from].clone());
        put(&mut self.registry.pages, to, other.registry.pages[from].clone());
        self.poses.set(to, *other.poses.inward(from));
        self.placements.set(to, *other.placements.inward(from));
        self.progress.adopt(to, &other.progress, from);
        self.clocks.adopt(to, &other.clocks, from);
        for (handle, system) in &mut self.systems {
            system.adopt(to, &other.systems[handle], from);
        }
        for ((set, _), own) in other.own_sets.iter().filter(|((_, row), _)| *row == from) {
            self.own_sets.insert((*set, to), own.clone());
        }
        self.inputs.adopt(to, &other.inputs, from);
        self.registry.mounts.adopt(to, &other.registry.mounts, from);
        if let Some(quota) = other.registry.quotas.get(from) {
            *self.registry.quota_mut(to) = quota.clone();
        }
        for ((_, source), skin) in other.skins.range((from, Handle(0))..(from + 1, Handle(0))) {
            self.skins.insert((to, *source), skin.clone());
        }
        for (set, forces) in &other.force_sets {
            for (force, theirs) in &forces.members {
                if let Some(variant) = theirs.variants.get(from) {
                    self.force_mut(*set, *force).variants.set(to, Some(variant.clone()));
                }
            }
        }
        self.occupied.set(to, true);
        self.due.set(to, true);
    }

    /// Takes out a row and its particles, with no event.
    pub fn vacate(&mut self, row: usize) {
        self.systems.values_mut().for_each(|system| system.clear_row(row));
        self.own_sets.retain(|(_, own), _| *own != row);
        self.registry.mounts.vacate(row);
        self.poses.set(row, [Pose::IDENTITY; 2]);
        self.placements.set(row, [Pose::IDENTITY; 2]);
        self.forces_mut().for_each(|member| member.variants.set(row, None));
        self.inputs.columns.iter_mut().for_each(|column| column.changed.set(row, false));
        if let Some(quota) = self.registry.quotas.get_mut(row) {
            *quota = Quota::default();
        }
        self.skins.retain(|(own, _), _| *own != row);
        self.occupied.set(row, false);
        self.due.set(row, false);
    }

    /// Gives its sets to its only row.
    pub fn make_private(&mut self) {
        self.is_private = true;
        for member in self.forces_mut() {
            if let Some(own) = std::mem::take(&mut member.variants).0.pop().flatten() {
                member.replace(own);
            }
        }
        for ((set, _), own) in std::mem::take(&mut self.own_sets) {
            self.object_sets.insert(set, own);
        }
    }
}
