//! A set of forces, with how long each has acted on each system.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::environment::{ALL_INSTANCES, OuterForce};
use super::keys::{Branch, Keys};
use super::members::Members;
use crate::base::handle::{Handle, Serial};
use crate::base::limits::{Budget, Charge};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::force::{Anchor, BoundForce, Dynamics, ForceStep};

/// What a clock takes, with its share of the table.
const CLOCK_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub struct ForceMember {
    pub force: Box<dyn Dynamics>,
    pub enabled: bool,
    branch: Branch,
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

#[derive(Clone, Debug)]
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
        branch: Branch,
        keys: &Keys,
    ) {
        let member = ForceMember {
            force,
            enabled: true,
            branch,
            key: keys.key(keys.seed, branch),
            clocks: FxHashMap::default(),
        };
        self.members.insert(serial, handle, member);
    }

    pub fn remove(&mut self, handle: Handle) -> Option<(Serial, Box<ForceMember>)> {
        let (serial, member) = self.members.remove(handle)?;
        self.charge.shrink(member.clocks.len() * CLOCK_BYTES);
        Some((serial, member))
    }

    pub fn reseed(&mut self, keys: &Keys) {
        self.members
            .iter_mut()
            .for_each(|(_, member)| member.key = keys.key(keys.seed, member.branch));
    }

    /// The enabled forces, each with how long it has acted on `system`. It adds `seconds` to that.
    fn advance(
        &mut self,
        system: Handle,
        seconds: f64,
    ) -> impl Iterator<Item = (Serial, &mut ForceMember, f64)> {
        let charge = &mut self.charge;
        self.members.iter_mut().filter(|(_, member)| member.enabled).map(move |(serial, member)| {
            let mut elapsed = 0.0;
            if member.force.keeps_time() {
                let clock = member.clocks.entry(system).or_insert_with(|| {
                    charge.grow(CLOCK_BYTES);
                    0.0
                });
                elapsed = std::mem::replace(clock, *clock + seconds);
            }
            (serial, member, elapsed)
        })
    }

    /// Counts time as spent on a system that has not been iterated yet.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn skip(&mut self, system: Handle, seconds: f64) {
        self.advance(system, seconds).for_each(drop);
    }

    /// The forces that act in this step of `system`, whose clocks it advances. Their centres follow `pose`.
    #[inline]
    pub fn bind<'a>(
        &'a mut self,
        system: Handle,
        step: ForceStep<'a>,
        pose: Option<&'a Pose>,
    ) -> impl Iterator<Item = (Branch, BoundForce<'a>)> {
        self.advance(system, step.seconds).map(move |(serial, member, elapsed)| {
            member.force.prepare(&step);
            let step = ForceStep { serial, elapsed, key: step.key.mixed(member.key), ..step };
            (
                member.branch,
                BoundForce::new(
                    &*member.force,
                    step,
                    pose.filter(|_| member.force.anchor() == Anchor::Center),
                ),
            )
        })
    }

    /// Copies of the forces that act on all instances in this step.
    pub fn copy_for_instances(&mut self, step: &ForceStep) -> Vec<OuterForce> {
        let copies = self
            .advance(ALL_INSTANCES, step.seconds)
            .filter(|(_, member, _)| !member.force.calls_script())
            .map(|(serial, member, elapsed)| {
                member.force.prepare(step);
                OuterForce { force: member.force.clone(), key: member.key, serial, elapsed }
            });
        copies.collect()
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
