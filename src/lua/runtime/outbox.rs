//! The events that a script has emitted, until the game takes them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use crate::base::handle::{InstanceId, ModId};
use crate::data::datum::Datum;

/// An event that a script sent with `dps.Emit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted {
    /// Its name, which has a colon in it.
    pub name: String,
    /// What came with it.
    pub data: Vec<Datum>,
    /// In a [`Scene`](crate::Scene), the instance that sent it.
    pub instance: Option<InstanceId>,
    /// The mod that sent it, if the script did not.
    pub mod_name: Option<String>,
}

impl Emitted {
    /// Roughly what one takes in its queue, with its name.
    pub(crate) const OVERHEAD: usize = 256;

    fn bytes(&self) -> usize {
        Self::OVERHEAD + self.data.iter().map(Datum::bytes).sum::<usize>()
    }
}

/// One mod's events, each with its place among those of all mods.
struct Queue {
    events: VecDeque<(u64, Emitted)>,
    bytes: usize,
    charge: Charge,
}

pub struct Outbox {
    /// A queue for each mod, so that a mod's flood pushes out only its own.
    queues: BTreeMap<ModId, Queue>,
    next_number: u64,
    capacity: usize,
    budget: Arc<Budget>,
    /// How many were pushed out before they were read.
    pub dropped: u64,
}

impl Outbox {
    pub fn new(capacity: usize, budget: &Arc<Budget>) -> Self {
        let budget = budget.clone();
        Self { queues: BTreeMap::new(), next_number: 0, capacity, budget, dropped: 0 }
    }

    /// The caller has seen to it that the event fits in the budget.
    pub fn push(&mut self, owner: ModId, event: Emitted) {
        let empty = || Queue { events: VecDeque::new(), bytes: 0, charge: self.budget.charge(0) };
        let queue = self.queues.entry(owner).or_insert_with(empty);
        queue.bytes += event.bytes();
        queue.events.push_back((self.next_number, event));
        self.next_number += 1;
        if queue.events.len() > self.capacity {
            queue.bytes -= queue.events.pop_front().map_or(0, |(_, oldest)| oldest.bytes());
            self.dropped += 1;
        }
        queue.charge.resize(queue.bytes);
    }

    /// Empties it, and gives the events in the order in which they were emitted.
    pub fn take(&mut self) -> Vec<(ModId, Emitted)> {
        let mut all = Vec::new();
        for (owner, queue) in std::mem::take(&mut self.queues) {
            all.extend(queue.events.into_iter().map(|(number, event)| (number, owner, event)));
        }
        all.sort_by_key(|(number, ..)| *number);
        all.into_iter().map(|(_, owner, event)| (owner, event)).collect()
    }

    /// Puts an earlier run's events before its own.
    pub fn inherit(&mut self, mut earlier: Self) {
        self.dropped += earlier.dropped;
        for (owner, event) in earlier.take().into_iter().chain(self.take()) {
            self.push(owner, event);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    pub fn bytes_of(&self, owner: ModId) -> usize {
        self.queues.get(&owner).map_or(0, |queue| queue.bytes)
    }

    pub fn remove_all_of(&mut self, owner: ModId) {
        self.queues.remove(&owner);
    }
}
