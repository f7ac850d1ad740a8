//! A set of forces, with how long each has acted on each system.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::members::Members;
use crate::base::handle::{Handle, Serial};
use crate::base::limits::{Budget, Charge};
use crate::base::random::RandomKey;
use crate::sim::force::{BoundForce, Dynamics, ForceStep};

/// What a clock takes, with its share of the table.
const CLOCK_BYTES: usize = 32;

#[derive(Debug)]
pub struct ForceMember {
    pub force: Box<dyn Dynamics>,
    pub enabled: bool,
    /// The root of its random numbers.
    key: RandomKey,
    /// By system. Kept only for a force that asks for it.
    clocks: FxHashMap<Handle, f64>,
}

impl ForceMember {
    /// The systems that it has acted on, if it keeps time.
    pub fn systems(&self) -> impl Iterator<Item = Handle> {
        self.clocks.keys().copied()
    }
}

#[derive(Debug)]
pub struct ForceSet {
    pub members: Members<ForceMember>,
    charge: Charge,
}

impl ForceSet {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { members: Members::default(), charge: budget.charge(0) }
    }

    pub fn insert(
        &mut self,
        serial: Serial,
        handle: Handle,
        force: Box<dyn Dynamics>,
        key: RandomKey,
    ) {
        let member = ForceMember { force, enabled: true, key, clocks: FxHashMap::default() };
        self.members.insert(serial, handle, member);
    }

    pub fn remove(&mut self, handle: Handle) -> Option<(Serial, Box<ForceMember>)> {
        let (serial, member) = self.members.remove(handle)?;
        self.charge.shrink(member.clocks.len() * CLOCK_BYTES);
        Some((serial, member))
    }

    /// The forces that act in this step of `system`, whose clocks it advances.
    pub fn bind<'a>(&'a mut self, system: Handle, step: ForceStep<'a>) -> Vec<BoundForce<'a>> {
        let enabled = self.members.iter_mut().filter(|(_, member)| member.enabled);
        let bound = enabled.map(|(serial, member)| {
            let mut elapsed = 0.0;
            if member.force.keeps_time() {
                let clock = member.clocks.entry(system).or_insert_with(|| {
                    self.charge.grow(CLOCK_BYTES);
                    0.0
                });
                elapsed = std::mem::replace(clock, *clock + step.seconds);
            }
            member.force.prepare(&step);
            let step = ForceStep { serial, elapsed, key: step.key.mixed(member.key), ..step };
            BoundForce::new(&*member.force, step)
        });
        bound.collect()
    }

    /// The forces that are over for every system that used them.
    pub fn spent(&self) -> impl Iterator<Item = Handle> {
        let is_spent = |member: &ForceMember| {
            !member.clocks.is_empty() && member.clocks.values().all(|t| member.force.is_spent(*t))
        };
        self.members.into_iter().filter(move |(_, member)| is_spent(member)).map(|(h, _)| *h)
    }

    pub fn forget(&mut self, system: Handle) {
        for (_, member) in self.members.iter_mut() {
            // With no clock left, the force would never count as spent.
            if member.clocks.len() == 1 && member.clocks.contains_key(&system) {
                member.clocks.insert(system, f64::INFINITY);
            } else if member.clocks.remove(&system).is_some() {
                self.charge.shrink(CLOCK_BYTES);
            }
        }
    }
}
