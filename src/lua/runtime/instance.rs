//! What each instance has of its own in a Lua state that it may share with others.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use dps_common::budget::Budget;
use smallvec::SmallVec;

use super::mod_table::ModTable;
use super::schedule::{Schedule, Topic};
use super::spawner::Rationing;
use crate::api::Context;
use crate::base::handle::ModId;
use crate::base::random::{RandomKey, Stream};
use crate::base::stored::stored;
use crate::sim::event::Callback;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Restart,
    Quit(u8),
}

/// What is behind one mod's `math.random`.
#[derive(Clone)]
pub struct RandomStream {
    pub stream: Stream,
    /// Whether `math.randomseed` has been given a seed.
    pub is_seeded: bool,
}

fn stream(mod_name: &str, seed: u64) -> Stream {
    mod_name.bytes().fold(RandomKey::new(seed).with(0), |key, byte| key.with(byte.into())).stream()
}

/// Each part is borrowed alone, since a call into Lua can come back for any of them.
#[derive(Clone)]
pub struct InstanceState {
    pub schedule: RefCell<Schedule>,
    /// The script's, and each mod's.
    pub streams: RefCell<SmallVec<[RandomStream; 1]>>,
    /// The tick of a loop that those were last set for.
    looped_at: Cell<u64>,
    /// What `Instance()` gives the script and each mod.
    pub tables: RefCell<Vec<(ModId, Callback)>>,
    pub request: Cell<Option<Request>>,
    pub duration: Cell<Option<f64>>,
    /// The distances of its `Detail`.
    pub detail: Cell<Option<[f32; 2]>>,
    /// For the instances that it spawns.
    pub rationing: Cell<Rationing>,
}

impl InstanceState {
    pub fn new(mods: &ModTable, seed: u64, budget: &Arc<Budget>) -> Self {
        let envs = mods.envs.borrow();
        let streams = envs
            .iter()
            .map(|env| RandomStream { stream: stream(env.name(), seed), is_seeded: false });
        Self {
            schedule: Schedule::new(budget).into(),
            streams: RefCell::new(streams.collect()),
            looped_at: Default::default(),
            tables: Default::default(),
            request: Default::default(),
            duration: Default::default(),
            detail: Default::default(),
            rationing: Default::default(),
        }
    }

    /// A copy with the random numbers that it would have had from another seed.
    pub fn reseeded(&self, mods: &ModTable, seed: u64) -> Self {
        let copy = self.clone();
        for (own, env) in copy
            .streams
            .borrow_mut()
            .iter_mut()
            .zip(&*mods.envs.borrow())
            .filter(|(own, _)| !own.is_seeded)
        {
            own.stream = stream(env.name(), seed);
        }
        copy
    }

    /// Gives `math.random` what it had in this tick of the last loop, if the instance has a loop.
    #[inline]
    pub fn repeat_random_numbers(&self, mods: &ModTable, context: &Context) {
        let Some(phase) = context.loop_phase() else { return };
        if self.looped_at.replace(context.ticks()) != context.ticks() {
            let seed = context.seed() ^ (phase + 1).reverse_bits();
            for (own, env) in self.streams.borrow_mut().iter_mut().zip(&*mods.envs.borrow()) {
                own.stream = stream(env.name(), seed);
            }
        }
    }

    pub fn has_handlers(&self, topic: &Topic) -> bool {
        self.schedule.borrow().has_handlers(topic)
    }
}

stored!(
    enum Request {
        Restart,
        Quit(code),
    }
);
stored!(RandomStream { stream, is_seeded });
stored!(InstanceState {
    schedule,
    streams,
    looped_at,
    tables,
    request,
    duration,
    detail,
    rationing
});
