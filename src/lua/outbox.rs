//! The events that a script has emitted, until the game takes them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::datum::Datum;
use crate::base::limits::{Budget, Charge};
use crate::sim::world::Owner;

/// An event that a script sent with `dps.Emit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted {
    /// Its name, which has a colon in it.
    pub name: String,
    /// What came with it.
    pub data: Vec<Datum>,
}

impl Emitted {
    /// Roughly what one takes in its queue, with its name.
    pub(super) const OVERHEAD: usize = 256;

    fn bytes(&self) -> usize {
        Self::OVERHEAD + self.data.iter().map(Datum::bytes).sum::<usize>()
    }
}

struct Unread {
    /// Its place among the events of all parties.
    number: u64,
    event: Emitted,
    _charge: Charge,
}

#[derive(Default)]
pub struct Outbox {
    /// A queue for each party, so that a mod's flood pushes out only its own.
    queues: BTreeMap<Owner, VecDeque<Unread>>,
    next_number: u64,
    capacity: usize,
    /// How many were pushed out before they were read.
    pub dropped: u64,
}

impl Outbox {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub fn push(&mut self, owner: Owner, event: Emitted, charge: Charge) {
        let queue = self.queues.entry(owner).or_default();
        queue.push_back(Unread { number: self.next_number, event, _charge: charge });
        self.next_number += 1;
        if queue.len() > self.capacity {
            queue.pop_front();
            self.dropped += 1;
        }
    }

    /// Empties it, and gives the events in the order in which they were emitted.
    pub fn take(&mut self) -> Vec<Emitted> {
        let mut all: Vec<_> = std::mem::take(&mut self.queues).into_values().flatten().collect();
        all.sort_by_key(|unread| unread.number);
        all.into_iter().map(|unread| unread.event).collect()
    }

    /// Puts an earlier run's events before its own, and counts them against this run's budget.
    pub fn inherit(&mut self, earlier: Self, budget: &Arc<Budget>) {
        let (capacity, dropped) = (self.capacity, self.dropped + earlier.dropped);
        let own = std::mem::replace(self, Self { capacity, dropped, ..Self::default() });
        for Self { queues, .. } in [earlier, own] {
            let by_owner = queues.into_iter();
            let mut all: Vec<_> = by_owner
                .flat_map(|(owner, queue)| queue.into_iter().map(move |unread| (owner, unread)))
                .collect();
            all.sort_by_key(|(_, unread)| unread.number);
            for (owner, Unread { event, .. }) in all {
                let charge = budget.charge(event.bytes());
                self.push(owner, event, charge);
            }
        }
    }

    pub fn remove_all_of(&mut self, owner: Owner) {
        self.queues.remove(&owner);
    }
}
