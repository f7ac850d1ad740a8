//! Carriers and their children between steps, when a script may move or remove either.

use glam::Vec3A;

use super::World;
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::sim::storage::attached;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::mounts::MountId;
use crate::sim::storage::rows::{id_of, row_at};
use crate::sim::storage::snapshot::Snapshot;
use crate::sim::storage::values::AttributeValues;

impl World {
    /// Gives an attached particle the position and the velocity that it has by now. Its carrier may have
    /// moved since its own system did.
    pub fn follow_carrier(&self, block: &Block, lane: usize, values: &mut AttributeValues) {
        let Some(holder) = block.features.ties.then(|| attached::holder(block, lane)).flatten()
        else {
            return;
        };
        let frame = self.registry.mounts.present(row_at(&block.ids, lane), holder.mount);
        let [position, velocity] =
            frame.carry(holder.attach, holder.base.into(), attached::own_motion(block, lane));
        if position.is_finite() && velocity.is_finite() {
            values.set(Attribute::X, position.to_array());
            values.set(Attribute::VelocityX, velocity.to_array());
        }
    }

    pub fn snapshot(&self, block: &Block, lane: usize, clock: f64) -> Snapshot {
        let mut snapshot = Snapshot::of(block, lane, clock);
        self.follow_carrier(block, lane, &mut snapshot.values);
        snapshot
    }

    /// Changes one of the present row's particles from what it was `before`.
    pub fn store(&mut self, particle: Handle, before: &Snapshot, after: &Snapshot) {
        let row = self.row;
        let system =
            self.registry.system_of(row, particle).and_then(|ps| self.systems.get_mut(&ps));
        let Some(particles) = system.map(|system| &mut system.particles) else { return };
        let clock = particles.clock;
        let Some((block, lane)) = particles.find_mut(id_of(row, particle)) else { return };
        let mounts = &mut self.registry.mounts;
        let motion = |own: &Snapshot| {
            [Attribute::X, Attribute::VelocityX].map(|first| own.values.vector(first))
        };

        let holder = attached::holder(block, lane);
        if holder.is_some() {
            block.motion.position.set(lane, motion(before)[0]);
        }
        after.store(block, lane, clock, &self.attribute_names);
        if let Some(holder) = holder {
            let frame = mounts.present(row, holder.mount);
            let wanted =
                frame.take_in(holder.attach, holder.base.into(), motion(after).map(Vec3A::from));
            let mut own = attached::own_motion(block, lane);
            for part in (0..2).filter(|part| motion(before)[*part] != motion(after)[*part]) {
                own[part] = Vec3A::select(wanted[part].is_finite_mask(), wanted[part], own[part]);
            }
            attached::set_own_motion(block, lane, own);
        }
        if block.features.parents && block.living.has(lane) {
            mounts.update(row, MountId::of(block, lane), attached::own_frame(block, lane, clock));
        }
    }

    /// Takes out a living or dying particle at once.
    pub fn remove_particle(&mut self, row: usize, particle: Handle) -> bool {
        let system =
            self.registry.system_of(row, particle).and_then(|ps| self.systems.get_mut(&ps));
        let Some(system) = system else { return false };
        let id = id_of(row, particle);
        if let Some((block, lane)) =
            system.particles.find(id).filter(|(block, _)| block.features.parents)
        {
            self.registry.mounts.release(row, MountId::of(block, lane));
        }
        system.remove(id)
    }

    /// For the present row's share of a system that is about to be emptied.
    pub(super) fn release_carriers(&mut self, system: Handle) {
        let blocks =
            self.systems.get(&system).into_iter().flat_map(|system| &system.particles.blocks);
        for block in blocks.filter(|block| block.features.parents) {
            let carriers: Mask = block.lanes_of_row(self.row) & block.living;
            carriers
                .iter()
                .for_each(|lane| self.registry.mounts.release(self.row, MountId::of(block, lane)));
        }
    }

    /// Places the attached particles whose carriers have moved since their own systems did.
    #[inline]
    pub fn carry_children(&mut self) {
        let mounts = &mut self.registry.mounts;
        if !mounts.is_used() {
            return;
        }
        mounts.resolve();
        for system in self.systems.values_mut().filter(|system| system.has_children) {
            if std::mem::replace(&mut system.placed_at, mounts.version) != mounts.version {
                for block in &mut system.particles.blocks {
                    attached::place(block, attached::lanes(block), mounts);
                }
            }
        }
        if mounts.has_grown() {
            let blocks = self.systems.values_mut().flat_map(|system| &mut system.particles.blocks);
            mounts.drop_unused(blocks.map(|block| &mut **block).collect());
        }
    }
}
