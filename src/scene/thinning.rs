//! Keeps a spawner's instances within its budget, and thins those that are far from its viewer.

use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;
use smallvec::SmallVec;

use super::rations::Rank;
use super::roster::{LiveInstance, Roster};
use crate::lua::runtime::spawner::Rationing;

impl LiveInstance {
    /// The share of its births that its `Detail` leaves.
    fn detail(&self, viewer: Option<DVec3>) -> f64 {
        let Some((viewer, [near, far])) = viewer.zip(self.state.detail.get()) else { return 1.0 };
        match viewer.distance(self.controls.track.target.position) {
            distance if distance <= near.into() => 1.0,
            distance => ((f64::from(far) - distance) / f64::from(far - near)).max(0.0),
        }
    }
}

impl Roster {
    /// A new budget holds from this moment.
    pub fn set_rationing(&mut self, rationing: Rationing) {
        let before = std::mem::replace(&mut self.rations.rationing, rationing);
        if before.budget != rationing.budget
            || before.viewer.is_some() != rationing.viewer.is_some()
        {
            self.rank();
            self.for_each_index(Self::thin);
            self.renew_allowances();
        }
    }

    /// Works out each instance's births for the next tick.
    pub fn ration(&mut self) {
        self.rank();
        if self.rations.has_budget() {
            self.for_each_index(Self::allow);
        }
        if self.rations.has_budget() || self.rations.viewer().is_some() {
            self.for_each_index(Self::thin);
        }
    }

    /// Counts the room that its budget has left.
    pub fn recount(&self) {
        if let Some(budget) = self.rations.rationing.budget {
            self.rations.room.store(budget.saturating_sub(self.particle_count()), Relaxed);
        }
    }

    /// Gives a new row its share, and takes out the particles that it came with but has no room for.
    pub fn admit(&mut self, index: usize) {
        self.thin(index);
        if !self.rations.has_budget() {
            return;
        }
        self.allow_deeply(index);
        let count = self.particles_of(index);
        let (instance, context) = self.get(index);
        let allowed = context.quota_mut(instance.row).take(count as u64, false) as usize;
        if allowed < count {
            instance.children = None;
            context.thin_out(instance.row, allowed);
        }
    }

    /// Gives all rows, at any depth, their ways to the budgets above them.
    pub fn renew_allowances(&mut self) {
        self.for_each_index(Self::allow_deeply);
    }

    fn for_each_index(&mut self, work: impl Fn(&mut Self, usize)) {
        (0..self.slots.len()).for_each(|index| work(self, index));
    }

    fn rank(&mut self) {
        let mut ranks = std::mem::take(&mut self.rations.ranks);
        let before = SmallVec::<[_; 4]>::from_slice(&ranks);
        let mut essential_demand = 0.0;
        ranks.clear();
        if self.rations.rationing.budget.is_none() {
            return;
        }
        self.recount();
        for &index in &self.order {
            let Some(instance) = &self.slots[index] else { continue };
            let [plain, essential] = self.demand_of(instance);
            essential_demand += essential;
            ranks.push(Rank::new(
                instance.controls.factors.priority,
                self.particles_of(index),
                plain,
            ));
        }
        self.rations.ranks = ranks;
        self.rations.settle(essential_demand, &before);
    }

    /// The plain births and the essential ones that it would have in a tick, but for a budget.
    fn demand_of(&self, instance: &LiveInstance) -> [f64; 2] {
        let [mut plain, mut essential] = self.stores[instance.store].context.demand(instance.row);
        if let Some(children) = &instance.children {
            for [of_child, essential_of_child] in
                children.iter().map(|child| children.demand_of(child))
            {
                plain += of_child;
                essential += essential_of_child;
            }
        }
        let factors = instance.controls.factors;
        let ticks = f64::from(factors.speed.max(1.0));
        let density = f64::from(factors.density) * instance.detail(self.rations.viewer());
        [plain * ticks * density, essential * ticks * density.max(1.0)]
    }

    fn thin(&mut self, index: usize) {
        let Some(instance) = &mut self.slots[index] else { return };
        let viewer = self.rations.viewer();
        let of_budget = self.rations.rank(instance.controls.factors.priority).thinning;
        instance.controls.thinning = of_budget * instance.detail(viewer);
        let row = self.stores[instance.store].context.row(instance.row);
        row.density = instance.controls.density(self.density);
        if let Some(children) = &mut instance.children {
            let inward = instance.controls.track.inward()[1];
            let had_viewer = children.rations.viewer().is_some();
            children.rations.outer_viewer = viewer.map(|viewer| inward.point(viewer));
            if had_viewer && children.rations.viewer().is_none() {
                children.for_each_index(Self::thin);
            }
        }
    }

    fn allow(&mut self, index: usize) {
        let Some(instance) = &self.slots[index] else { return };
        let context = &mut self.stores[instance.store].context;
        if self.rations.has_budget() || context.quota(instance.row).is_some() {
            let allowances = &mut context.quota_mut(instance.row).allowances;
            allowances.clear();
            allowances.extend(self.rations.allowances(instance.controls.factors.priority));
        }
    }

    fn allow_deeply(&mut self, index: usize) {
        self.allow(index);
        if let Some(LiveInstance { children: Some(children), controls, .. }) =
            &mut self.slots[index]
        {
            children.rations.outer = self.rations.allowances(controls.factors.priority).collect();
            children.renew_allowances();
        }
    }
}
