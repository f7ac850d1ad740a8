//! Handlers and timers: what is to run, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use rustc_hash::FxHashMap;

use crate::api::TICK_RATE;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::MEMBERS;
use crate::base::stored::stored;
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
                format!("{:?}", dps_common::text::abridged(name)),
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
type DueMoment = (u64, u64);

/// The order in which handlers and timers were made. Handles rise only within one mod.
type Order = u64;

/// The instances of a pooled script share theirs, until one adds or removes a handler.
#[derive(Clone)]
struct Handlers {
    by_topic: BTreeMap<(Topic, Order), (Handle, Callback)>,
    entries: FxHashMap<Handle, (Topic, Order, ModId)>,
    charge: Charge,
}

#[derive(Clone)]
pub struct Schedule {
    handlers: Arc<Handlers>,
    timers: BTreeMap<(DueMoment, Order), (Handle, Timer)>,
    /// Each timer. One that is running now has no moment.
    entries: FxHashMap<Handle, (Option<DueMoment>, Order, ModId)>,
    /// The handlers and timers that mods have made.
    of_mods: BTreeSet<(ModId, Handle)>,
    next_serial: Order,
    charge: Charge,
}

impl Schedule {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let entries = Default::default();
        let handlers = Arc::new(Handlers {
            by_topic: Default::default(),
            entries: FxHashMap::default(),
            charge: budget.charge(0),
        });
        Self {
            handlers,
            timers: Default::default(),
            entries,
            of_mods: Default::default(),
            next_serial: 0,
            charge: budget.charge(0),
        }
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.entries.contains_key(&handle) || self.handlers.entries.contains_key(&handle)
    }

    pub fn has_coroutines(&self) -> bool {
        self.timers.values().any(|(_, timer)| timer.is_coroutine)
    }

    pub fn timer_count(&self) -> usize {
        self.entries.len()
    }

    /// The tick in which the next timer is due.
    pub fn next_due(&self) -> Option<u64> {
        self.timers.first_key_value().map(|(((tick, _), _), _)| *tick)
    }

    fn register(&mut self, handle: Handle, owner: ModId) -> Order {
        self.of_mods.extend((owner != 0).then_some((owner, handle)));
        self.next_serial += 1;
        self.next_serial - 1
    }

    pub fn add_handler(
        &mut self,
        handle: Handle,
        topic: Topic,
        callback: Callback,
        owner: ModId,
    ) -> Result<()> {
        Arc::make_mut(&mut self.handlers).charge.try_grow(ENTRY_BYTES)?;
        let serial = self.register(handle, owner);
        let handlers = Arc::make_mut(&mut self.handlers);
        handlers.entries.insert(handle, (topic.clone(), serial, owner));
        handlers.by_topic.insert((topic, serial), (handle, callback));
        Ok(())
    }

    /// Makes room for a timer, which [`Self::set_timer`] then sets.
    pub fn add_timer(&mut self, handle: Handle, owner: ModId) -> Result<()> {
        Error::check_limit(self.entries.len() + 1, MEMBERS, "live timers")?;
        self.charge.try_grow(ENTRY_BYTES)?;
        let serial = self.register(handle, owner);
        self.entries.insert(handle, (None, serial, owner));
        Ok(())
    }

    /// Sets a timer that has not been removed, for a tick after `now`.
    pub fn set_timer(&mut self, handle: Handle, timer: Timer, now: u64) {
        if let Some((moment, serial, _)) = self.entries.get_mut(&handle) {
            let moment =
                moment.insert((timer.tick().max(now + 1), (timer.due * 1e6).round() as u64));
            self.timers.insert((*moment, *serial), (handle, timer));
        }
    }

    /// The next timer of this tick. It stays alive until it is set again or removed.
    pub fn take_due(&mut self, tick: u64) -> Option<(Handle, Timer)> {
        let (handle, timer) =
            self.timers.first_entry().filter(|first| first.key().0.0 <= tick)?.remove();
        self.entries.entry(handle).and_modify(|(moment, ..)| *moment = None);
        Some((handle, timer))
    }

    pub fn remove(&mut self, handle: Handle) {
        if let Some((moment, serial, owner)) = self.entries.remove(&handle) {
            moment.inspect(|moment| _ = self.timers.remove(&(*moment, serial)));
            self.of_mods.remove(&(owner, handle));
            self.charge.shrink(ENTRY_BYTES);
        } else if let Some((topic, serial, owner)) = self.handlers.entries.get(&handle).cloned() {
            let handlers = Arc::make_mut(&mut self.handlers);
            handlers.entries.remove(&handle);
            handlers.by_topic.remove(&(topic, serial));
            handlers.charge.shrink(ENTRY_BYTES);
            self.of_mods.remove(&(owner, handle));
        }
    }

    /// Removes a mod's handlers and timers.
    pub fn remove_all_of(&mut self, owner: ModId) {
        let own = self.of_mods.range((owner, Handle(0))..(owner + 1, Handle(0)));
        let gone: Vec<_> = own.map(|(_, handle)| *handle).collect();
        gone.into_iter().for_each(|handle| self.remove(handle));
    }

    pub fn remove_topic(&mut self, topic: &Topic) {
        let all =
            self.handlers.by_topic.range((topic.clone(), 0)..(topic.clone(), self.next_serial));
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
        let ((_, serial), (_, callback)) = self
            .handlers
            .by_topic
            .range((topic.clone(), rest.start)..(topic.clone(), rest.end))
            .next()?;
        rest.start = serial + 1;
        Some(callback.id())
    }

    pub fn has_handlers(&self, topic: &Topic) -> bool {
        self.next_handler(topic, &mut self.present()).is_some()
    }
}

stored!(
    enum Topic {
        Update,
        Draw,
        Loaded,
        Start,
        Key,
        Mouse,
        MouseMove,
        Param,
        Own(name),
        Deaths(system),
        Impacts(system),
    }
);
stored!(Timer { callback, due, period } skipping { is_coroutine });
stored!(Handlers { by_topic, entries, charge });
stored!(Schedule { handlers, timers, entries, of_mods, next_serial, charge } where |schedule| schedule.next_serial < 1 << 50);
