//! A set of forces, with how long each has acted on each system.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::force::{Bound, Dynamics, Step};
use crate::base::handle::Handle;

#[derive(Debug)]
pub struct Member {
    pub force: Box<dyn Dynamics>,
    pub enabled: bool,
    /// Kept only for a force that asks for it.
    clocks: FxHashMap<Handle, f64>,
}

#[derive(Debug, Default)]
pub struct ForceSet {
    /// Handles rise, so this is the order of adding.
    pub members: BTreeMap<Handle, Member>,
    /// Some clock has advanced in this tick.
    ticked: bool,
}

impl ForceSet {
    pub fn insert(&mut self, handle: Handle, force: Box<dyn Dynamics>) {
        self.members.insert(handle, Member { force, enabled: true, clocks: FxHashMap::default() });
    }

    /// The forces that act in this step of `system`, whose clocks it advances.
    pub fn bind<'a>(&'a mut self, system: Handle, step: Step<'a>) -> Vec<Bound<'a>> {
        let enabled = self.members.iter_mut().filter(|(_, member)| member.enabled);
        let bound = enabled.map(|(handle, member)| {
            let mut elapsed = 0.0;
            if member.force.keeps_time() {
                let clock = member.clocks.entry(system).or_default();
                elapsed = std::mem::replace(clock, *clock + step.seconds);
                self.ticked = true;
            }
            member.force.prepare(&step);
            Bound::new(&*member.force, *handle, elapsed, step)
        });
        bound.collect()
    }

    /// The forces that are over for every system that used them.
    pub fn take_spent(&mut self) -> Vec<Handle> {
        if !std::mem::take(&mut self.ticked) {
            return Vec::new();
        }
        let is_spent = |member: &Member| {
            !member.clocks.is_empty() && member.clocks.values().all(|t| member.force.is_spent(*t))
        };
        self.members
            .iter()
            .filter(|(_, member)| is_spent(member))
            .map(|(handle, _)| *handle)
            .collect()
    }

    pub fn forget(&mut self, system: Handle) {
        for member in self.members.values_mut() {
            // A force whose last user goes would otherwise wait for ever for another.
            if member.clocks.len() == 1 && member.clocks.contains_key(&system) {
                member.clocks = FxHashMap::from_iter([(system, f64::INFINITY)]);
                self.ticked = true;
            } else {
                member.clocks.remove(&system);
            }
        }
    }
}
