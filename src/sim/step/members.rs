//! What each instance of a crowd has of its own, apart from its shares of the systems.

use rustc_hash::FxHashMap;

use crate::base::handle::{Handle, Serial};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::force::MemberStep;
use crate::sim::storage::system::System;
use crate::sim::world::progress::SourceProgress;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Membership {
    #[default]
    Vacant,
    /// It joined in this tick, and is stepped from the next on.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    Joining,
    Running,
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub membership: Membership,
    pub seed: u64,
    pub ticks: u64,
    /// The sum of their lengths, as a source's or a force's clock would have it.
    pub elapsed: f64,
    pub is_stopped: bool,
    pub density: f64,
    /// At the start and the end of the tick, if it has ever moved or turned.
    pub poses: Option<Box<[Pose; 2]>>,
}

impl Member {
    #[inline]
    pub fn gives_birth(&self) -> bool {
        self.membership == Membership::Running && !self.is_stopped
    }
}

#[derive(Clone, Debug, Default)]
pub struct CrowdMembers {
    /// By slot.
    pub all: Vec<Member>,
    /// For each system and source, by slot.
    pub progress: FxHashMap<(Handle, Serial), Vec<SourceProgress>>,
}

impl CrowdMembers {
    /// What a force would know of the instance in a slot, if that had `system` to itself. `key` gives the force's
    /// key for a seed.
    pub fn step(&self, system: &System, slot: usize, key: impl Fn(u64) -> RandomKey) -> MemberStep {
        match self.all.get(slot).zip(system.shares.as_ref()) {
            Some((member, shares)) => MemberStep {
                key: shares.all[slot].key.with(member.ticks + 1).mixed(key(member.seed)).with(0),
                elapsed: member.elapsed,
            },
            None => MemberStep { key: system.key, elapsed: 0.0 },
        }
    }
}
