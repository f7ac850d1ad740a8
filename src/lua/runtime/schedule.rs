//! Handlers and timers: what is to run, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::api::TICK_RATE;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::{Budget, Charge, MEMBERS};
use crate::sim::event::Callback;

/// Roughly what an entry takes, with its share of the maps.
const ENTRY_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Update,
    Draw,
    Loaded,
    Start,
    Key,
    Mouse,
    MouseMove,
    Param,
    Own(Arc<str>),
    Deaths(Handle),
    Impacts(Handle),
}

impl Topic {
    pub const BUILT_IN: [(&str, Self); 8] = [
        ("update", Self::Update),
        ("draw", Self::Draw),
        ("loaded", Self::Loaded),
        ("start", Self::Start),
        ("key", Self::Key),
        ("mouse", Self::Mouse),
        ("mousemove", Self::MouseMove),
        ("param", Self::Param),
    ];

    pub fn named(name: &str) -> Result<Self> {
        match Self::BUILT_IN.into_iter().find(|(known, _)| *known == name) {
            Some((_, topic)) => Ok(topic),
            None if name.contains(':') => Self::own(name),
            None => {
                Err(match Error::unknown("event", name, &Self::BUILT_IN.map(|(name, _)| name)) {
                    Error::Unknown { kind, name, hint } => Error::Unknown {
                        kind,
                        name,
                        hint: format!("{hint} (a script's own event has a colon in its name)"),
                    },
                    other => other,
                })
            }
        }
    }

    pub fn own(name: &str) -> Result<Self> {
        if !name.contains(':') || name.len() > 200 {
            let expected = "a short event name with a colon, such as \"show:finale\"";
            return Err(Error::invalid(
                "name",
                expected,
                format!("{:?}", crate::base::error::abridged(name)),
            ));
        }
        Ok(Self::Own(name.into()))
    }
}

#[derive(Clone, Debug)]
pub struct Timer {
    /// A function, or a coroutine that is waiting.
    pub callback: Callback,
    /// In effect time.
    pub due: f64,
    pub period: Option<f64>,
    pub is_coroutine: bool,
}

impl Timer {
    /// The first that ends at or after its due time.
    pub fn tick(&self) -> u64 {
        ((self.due - 1e-6) * TICK_RATE).ceil() as u64
    }
}

/// The tick in which a timer runs, and its due time in microseconds, which orders it there.
type Moment = (u64, u64);

/// The order in which handlers and timers were made. Handles rise only within one mod.
type Order = u64;

#[derive(Clone)]
struct Registration {
    state: Role,
    serial: Order,
    owner: ModId,
}

#[derive(Clone)]
enum Role {
    Handler(Topic),
    Timer(Moment),
    /// A coroutine that is running now, between two waits.
    Running,
}

#[derive(Clone)]
pub struct Schedule {
    handlers: BTreeMap<(Topic, Order), (Handle, Callback)>,
    timers: BTreeMap<(Moment, Order), (Handle, Timer)>,
    entries: FxHashMap<Handle, Registration>,
    /// The entries that mods have made.
    of_mods: BTreeSet<(ModId, Handle)>,
    next_serial: Order,
    charge: Charge,
}

impl Schedule {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let (handlers, timers, entries, of_mods) = Default::default();
        Self { handlers, timers, entries, of_mods, next_serial: 0, charge: budget.charge(0) }
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.entries.contains_key(&handle)
    }

    pub fn has_coroutines(&self) -> bool {
        self.timers.values().any(|(_, timer)| timer.is_coroutine)
    }

    pub fn timer_count(&self) -> usize {
        self.entries.len() - self.handlers.len()
    }

    fn add(&mut self, handle: Handle, state: Role, owner: ModId) -> Result<Order> {
        self.charge.try_grow(ENTRY_BYTES)?;
        let serial = self.next_serial;
        self.next_serial += 1;
        self.entries.insert(handle, Registration { state, serial, owner });
        self.of_mods.extend((owner != 0).then_some((owner, handle)));
        Ok(serial)
    }

    pub fn add_handler(
        &mut self,
        handle: Handle,
        topic: Topic,
        callback: Callback,
        owner: ModId,
    ) -> Result<()> {
        let serial = self.add(handle, Role::Handler(topic.clone()), owner)?;
        self.handlers.insert((topic, serial), (handle, callback));
        Ok(())
    }

    /// Makes room for a timer, which [`Self::set_timer`] then sets.
    pub fn add_timer(&mut self, handle: Handle, owner: ModId) -> Result<()> {
        Error::check_limit(self.timer_count() + 1, MEMBERS, "live timers")?;
        self.add(handle, Role::Running, owner).map(drop)
    }

    /// Sets a timer that has not been removed, for a tick after `now`.
    pub fn set_timer(&mut self, handle: Handle, timer: Timer, now: u64) {
        if let Some(entry) = self.entries.get_mut(&handle) {
            let tick = timer.tick().max(now + 1);
            let moment = (tick, (timer.due * 1e6).round() as u64);
            entry.state = Role::Timer(moment);
            self.timers.insert((moment, entry.serial), (handle, timer));
        }
    }

    /// The next timer of this tick. It stays alive until it is set again or removed.
    pub fn take_due(&mut self, tick: u64) -> Option<(Handle, Timer)> {
        let (handle, timer) =
            self.timers.first_entry().filter(|first| first.key().0.0 <= tick)?.remove();
        self.entries.entry(handle).and_modify(|entry| entry.state = Role::Running);
        Some((handle, timer))
    }

    pub fn remove(&mut self, handle: Handle) {
        let Some(Registration { state, serial, owner }) = self.entries.remove(&handle) else {
            return;
        };
        match state {
            Role::Handler(topic) => _ = self.handlers.remove(&(topic, serial)),
            Role::Timer(moment) => _ = self.timers.remove(&(moment, serial)),
            Role::Running => {}
        }
        self.of_mods.remove(&(owner, handle));
        self.charge.shrink(ENTRY_BYTES);
    }

    /// Removes a mod's handlers and timers.
    pub fn remove_all_of(&mut self, owner: ModId) {
        let own = self.of_mods.range((owner, Handle(0))..(owner + 1, Handle(0)));
        let gone: Vec<_> = own.map(|(_, handle)| *handle).collect();
        gone.into_iter().for_each(|handle| self.remove(handle));
    }

    pub fn remove_topic(&mut self, topic: &Topic) {
        let all = self.handlers.range((topic.clone(), 0)..(topic.clone(), self.next_serial));
        let gone: Vec<_> = all.map(|(_, (handle, _))| *handle).collect();
        gone.into_iter().for_each(|handle| self.remove(handle));
    }

    /// The handlers of this moment, as a cursor for [`Self::next_handler`].
    pub fn present(&self) -> Range<Order> {
        0..self.next_serial
    }

    /// The next handler's function, skipping those that have gone and those added since.
    #[inline]
    pub fn next_handler(&self, topic: &Topic, rest: &mut Range<Order>) -> Option<u64> {
        let ((_, serial), (_, callback)) =
            self.handlers.range((topic.clone(), rest.start)..(topic.clone(), rest.end)).next()?;
        rest.start = serial + 1;
        Some(callback.id())
    }

    pub fn has_handlers(&self, topic: &Topic) -> bool {
        self.next_handler(topic, &mut self.present()).is_some()
    }
}
