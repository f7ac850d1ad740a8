//! A spawner's instances, as data. Each is a row of a store, which up to 256 instances of one
//! effect share.

use std::collections::hash_map::Entry;
use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use dps_common::budget::Charge;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::controls::Controls;
use super::library::Runtime;
use super::rations::Rations;
use crate::api::{Context, Halt, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::base::stored::{Likeness, stored};
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::lua::runtime::instance::{InstanceState, Request};
use crate::lua::runtime::packet::Packet;
use crate::lua::runtime::schedule::Topic;
use crate::sim::event::Callback;
use crate::sim::storage::rows::{PerRow, RowSet, put};
use crate::sim::world::environment::Surrounding;

/// What an instance takes with its row, apart from its particles and its timers.
const INSTANCE_BYTES: usize = 1200;

/// What each system of its effect adds to that.
const SHARE_BYTES: usize = 160;

pub struct LiveInstance {
    pub controls: Controls,
    pub store: usize,
    pub row: usize,
    /// Its first tick that needs more than its store's step.
    pub wakes_at: u64,
    /// The spawner's tick.
    pub spawned_in: u64,
    pub owner: ModId,
    pub has_draw: bool,
    /// Its place in the order of spawning.
    pub serial: u64,
    pub handle: Handle,
    pub effect: Callback,
    /// The ticks of its `Prewarm`, and those after which it is stopped.
    pub prewarm: u64,
    pub last_tick: u64,
    pub state: Rc<InstanceState>,
    /// Its own Lua state, unless its script is pooled.
    pub runtime: Option<Box<Runtime>>,
    /// Those that it has spawned.
    pub children: Option<Box<Roster>>,
    pub _census: Arc<()>,
    pub charge: Charge,
}

impl LiveInstance {
    pub fn bytes(context: &Context) -> usize {
        INSTANCE_BYTES + SHARE_BYTES * context.system_count()
    }

    pub fn has_children(&self) -> bool {
        self.children.as_ref().is_some_and(|children| !children.is_empty())
    }

    /// Works out when it needs Lua, after its code has run. Unless it `ends`, its `Duration` does
    /// not stop it.
    pub fn review(&mut self, context: &Context, ends: bool) {
        let duration = self.state.duration.get().filter(|_| ends && context.period().is_none());
        self.last_tick = duration.map_or(u64::MAX, |seconds| {
            self.prewarm.saturating_add((seconds * TICK_RATE - 1e-6).ceil() as u64)
        });
        let schedule = self.state.schedule.borrow();
        self.has_draw = schedule.has_handlers(&Topic::Draw);
        let is_busy = schedule.has_handlers(&Topic::Update)
            || self.children.is_some()
            || context.has_environment()
            || self.state.request.get().is_some();
        self.wakes_at = match () {
            _ if is_busy => 0,
            _ if context.is_stopped() => u64::MAX,
            _ => schedule.next_due().unwrap_or(u64::MAX).min(self.last_tick),
        };
    }

    /// The one rule for when an effect ends.
    pub fn has_finished(&self, context: &Context) -> bool {
        let row = self.row;
        let schedule = self.state.schedule.borrow();
        let shows =
            || self.state.duration.get().is_some() && (self.has_draw || context.has_lights(row));
        let goes_on = || {
            self.controls.keep
                || schedule.timer_count() > 0
                || schedule.has_handlers(&Topic::Update)
                || shows()
                || context.can_give_birth(row)
        };
        let is_empty = context.drained(RowSet::only(row)).any() && !self.has_children();
        matches!(self.state.request.get(), Some(Request::Quit(_)))
            || is_empty && (context.is_row_stopped(row) || !goes_on())
    }
}

/// What the rows of a store have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoreKind {
    pub effect: Handle,
    /// Of that effect's program.
    pub generation: u64,
    /// If the effect is not pooled: that of the sets which its rows began with.
    pub outline: Option<Likeness>,
    /// So a force or an object acts on all of a block, or on none of it.
    pub mask: u32,
}

/// A context, and the instances that are its rows.
pub struct Store {
    pub context: Box<Context>,
    pub kind: StoreKind,
    /// By row.
    pub instances: PerRow<usize>,
    /// By row: before this tick of the spawner, it needs nothing but a plain tick in each. Any
    /// change makes this 0.
    pub calm_until: PerRow<u64>,
    /// The rows that have a tick in the next round, and those that have none in this tick of the
    /// spawner.
    pub due: RowSet,
    pub resting: RowSet,
    pub is_in_round: bool,
    /// What its last step has stopped for, and how long that took.
    pub halt: Option<(Halt, Duration)>,
    /// Whether a frame can draw all its rows at once.
    pub draws_together: bool,
}

impl Store {
    /// Says which instance a row is.
    pub fn seat(&mut self, row: usize, index: usize) {
        put(&mut self.instances, row, index);
        put(&mut self.calm_until, row, 0);
    }

    pub fn new(context: Box<Context>, kind: StoreKind) -> Self {
        Self {
            context,
            kind,
            instances: Default::default(),
            calm_until: Default::default(),
            due: Default::default(),
            resting: Default::default(),
            is_in_round: false,
            halt: None,
            draws_together: false,
        }
    }
}

/// The stores, by a number that lasts as long as each does.
#[derive(Default)]
pub struct Stores {
    pub all: Vec<Option<Store>>,
    pub free: Vec<usize>,
    /// By kind: those that rows may be able to join.
    pub open: FxHashMap<StoreKind, Vec<usize>>,
}

impl Index<usize> for Stores {
    type Output = Store;

    #[inline]
    fn index(&self, number: usize) -> &Store {
        self.all[number].as_ref().expect("an instance's store is there")
    }
}

impl IndexMut<usize> for Stores {
    #[inline]
    fn index_mut(&mut self, number: usize) -> &mut Store {
        self.all[number].as_mut().expect("an instance's store is there")
    }
}

impl Stores {
    pub fn add(&mut self, store: Store) -> usize {
        let number = self.free.pop().unwrap_or(self.all.len());
        self.all.resize_with(self.all.len().max(number + 1), || None);
        self.all[number] = Some(store);
        number
    }

    /// Adds a copy of a template's first row to a store with its sets, and returns that store's
    /// number and the row.
    pub fn join(&mut self, template: &Context, kind: StoreKind) -> (usize, usize) {
        if !template.is_shareable() {
            return (self.add(Store::new(template.duplicate(), kind)), 0);
        }
        self.join_from(template, 0, kind)
    }

    fn join_from(&mut self, template: &Context, row: usize, kind: StoreKind) -> (usize, usize) {
        let open = self.open.entry(kind).or_default();
        let is_open = |store: &Store| store.kind == kind && !store.context.is_private();
        while open.last().is_some_and(|last| !self.all[*last].as_ref().is_some_and(is_open)) {
            open.pop();
        }
        // A mod may have been taken out of one of the two already.
        let fits = |other: &Context| {
            kind.outline.is_none() && template.ticks_of(row) == 0 || other.has_sets_of(template)
        };
        let has_room = |number: &usize| {
            self.all[*number].as_ref().is_some_and(|store| {
                is_open(store) && store.context.has_room() && fits(&store.context)
            })
        };
        let number = open.iter().copied().find(has_room).unwrap_or_else(|| {
            let number = self.add(Store::new(template.empty_copy(), kind));
            self.open.entry(kind).or_default().push(number);
            number
        });
        let context = &mut self[number].context;
        let adopted = context.adopt(template, row);
        if kind.outline.is_some() && context.is_shared() {
            context.keep_differences(adopted, template, row);
        }
        (number, adopted)
    }

    /// Moves an instance to a store whose rows have its mask.
    pub fn regroup(&mut self, instance: &mut LiveInstance, index: usize) {
        let old = instance.store;
        let kind = StoreKind { mask: instance.controls.factors.mask, ..self[old].kind };
        if kind == self[old].kind {
            return;
        }
        if self[old].context.is_private() {
            self.close(old);
            self[old].kind = kind;
            return;
        }
        let store = self.all[old].take().expect("an instance's store is there");
        let (number, row) = self.join_from(&store.context, instance.row, kind);
        self.all[old] = Some(store);
        self.vacate(old, instance.row);
        self[number].seat(row, index);
        instance.store = number;
        instance.row = row;
    }

    /// Gives an instance its own store, if a call has just made its context its own.
    #[inline]
    pub fn part(&mut self, instance: &mut LiveInstance, index: usize) {
        let store = &mut self[instance.store];
        if let Some(others) = store.context.take_left_behind() {
            let mut own = Store::new(std::mem::replace(&mut store.context, others), store.kind);
            own.seat(0, index);
            own.is_in_round = store.is_in_round;
            instance.store = self.add(own);
            instance.row = 0;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Store> {
        self.all.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Store> {
        self.all.iter_mut().flatten()
    }

    /// Takes out a row, and its store if that has no other.
    pub fn vacate(&mut self, number: usize, row: usize) {
        let store = &mut self[number];
        if store.context.occupied() != RowSet::only(row) {
            store.context.vacate(row);
            store.due.set(row, false);
            return store.resting.set(row, false);
        }
        self.discard(number);
    }

    /// Takes out those whose last row has parted from them.
    pub fn discard_empty(&mut self) {
        for number in 0..self.all.len() {
            if self.all[number].as_ref().is_some_and(|store| !store.context.occupied().any()) {
                self.discard(number);
            }
        }
    }

    fn discard(&mut self, number: usize) {
        self.close(number);
        self.all[number] = None;
        self.free.push(number);
    }

    /// Lets no more rows join a store.
    fn close(&mut self, number: usize) {
        let kind = self[number].kind;
        if let Entry::Occupied(mut open) = self.open.entry(kind) {
            open.get_mut().retain(|other| *other != number);
            if open.get().is_empty() {
                open.remove();
            }
        }
    }

    fn duplicate(&self) -> Self {
        let copy = |store: &Store| Store {
            instances: store.instances.clone(),
            calm_until: smallvec![0; store.instances.len()],
            ..Store::new(store.context.duplicate(), store.kind)
        };
        Self {
            all: self.all.iter().map(|store| store.as_ref().map(copy)).collect(),
            free: self.free.clone(),
            open: self.open.clone(),
        }
    }
}

pub struct Roster {
    /// By an index that lasts as long as each does.
    pub slots: Vec<Option<LiveInstance>>,
    free: Vec<usize>,
    /// Oldest first. The indexes of those that have gone stay until [`Self::tidy`].
    pub order: Vec<usize>,
    gone: Vec<usize>,
    indexes: FxHashMap<Handle, usize>,
    /// By effect.
    counts: FxHashMap<u64, usize>,
    pub stores: Stores,
    /// How many the script has spawned and how many its mods have, and the spawner's tick when the
    /// last was.
    pub spawned: ([u64; 2], u64),
    /// The spawner's factor on the births of all.
    pub density: f64,
    /// The factor that all were last given.
    pub given_density: f64,
    pub rations: Rations,
    serial: u64,
    /// The environments that acted on them in the last tick.
    pub surroundings: Vec<Surrounding>,
    /// Events that the spawner has still to hear.
    pub mail: Vec<(Handle, Packet)>,
}

impl Roster {
    pub fn new() -> Self {
        Self {
            slots: Default::default(),
            free: Default::default(),
            order: Default::default(),
            gone: Default::default(),
            indexes: Default::default(),
            counts: Default::default(),
            stores: Default::default(),
            spawned: Default::default(),
            density: 1.0,
            given_density: 1.0,
            rations: Rations::default(),
            serial: 0,
            surroundings: Default::default(),
            mail: Default::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    pub fn len(&self) -> usize {
        self.indexes.len()
    }

    #[inline]
    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        self.indexes.get(&handle).copied()
    }

    pub fn count_of(&self, effect: Handle) -> usize {
        self.counts.get(&effect.0).copied().unwrap_or(0)
    }

    /// Adds one that has its row, and returns its index.
    pub fn insert(&mut self, instance: LiveInstance) -> usize {
        let index = self.free.pop().unwrap_or(self.slots.len());
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        self.indexes.insert(instance.handle, index);
        self.order.push(index);
        self.put(index, instance);
        index
    }

    /// Puts one that has its row in place of any that has this index.
    pub fn put(&mut self, index: usize, mut instance: LiveInstance) {
        *self.counts.entry(instance.effect.id()).or_default() += 1;
        self.stores[instance.store].seat(instance.row, index);
        instance.serial = self.slots[index].as_ref().map_or(self.serial, |before| before.serial);
        self.serial += 1;
        self.slots[index].replace(instance).inspect(|before| self.release(before));
    }

    /// An instance that is known to be alive, and its context, whose present row it then is.
    #[inline]
    pub fn get(&mut self, index: usize) -> (&mut LiveInstance, &mut Context) {
        let instance = self.slots[index].as_mut().expect("the caller checked the handle");
        let Store { context, calm_until, .. } = &mut self.stores[instance.store];
        calm_until[instance.row] = 0;
        context.select(instance.row);
        (instance, context)
    }

    pub fn remove(&mut self, index: usize) -> Option<LiveInstance> {
        let instance = self.slots[index].take()?;
        self.release(&instance);
        self.indexes.remove(&instance.handle);
        self.gone.push(index);
        Some(instance)
    }

    fn release(&mut self, instance: &LiveInstance) {
        if self.rations.rationing.budget.is_some() {
            self.rations.refund(self.particles_in(instance));
        }
        self.stores.vacate(instance.store, instance.row);
        if let Entry::Occupied(mut count) = self.counts.entry(instance.effect.id()) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// Frees the indexes of those that have gone. Unless it is `thorough`, it waits until they are
    /// many.
    pub fn tidy(&mut self, thorough: bool) {
        if self.gone.len() > if thorough { 0 } else { self.len() + 64 } {
            self.order.retain(|index| self.slots[*index].is_some());
            self.free.append(&mut self.gone);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &LiveInstance> {
        self.order.iter().filter_map(|index| self.slots[*index].as_ref())
    }

    /// With those of their own instances.
    pub fn particle_count(&self) -> usize {
        let own = self.stores.iter().map(|store| store.context.particle_total());
        own.chain(
            self.iter()
                .flat_map(|instance| &instance.children)
                .map(|children| children.particle_count()),
        )
        .sum()
    }

    pub fn particles_of(&self, index: usize) -> usize {
        self.slots[index].as_ref().map_or(0, |instance| self.particles_in(instance))
    }

    fn particles_in(&self, instance: &LiveInstance) -> usize {
        let of_children =
            instance.children.as_ref().map_or(0, |children| children.particle_count());
        self.stores[instance.store].context.particle_count(instance.row) + of_children
    }

    /// In the spawner's coordinates, with its own instances.
    pub fn bounds_of(&mut self, index: usize) -> Bounds {
        let Some(LiveInstance { store, row, controls, children, .. }) = &mut self.slots[index]
        else {
            return Bounds::EMPTY;
        };
        let context = &mut self.stores[*store].context;
        let own = children
            .iter_mut()
            .fold(context.bounds(*row), |bounds, children| bounds.union(children.bounds()));
        let track = &controls.track;
        let [from, to] = [&track.ends[0], &track.target].map(|pose| track.coordinates(pose));
        let placed = own.transformed(&to.affine());
        if from == to { placed } else { placed.union(own.transformed(&from.affine())) }
    }

    fn bounds(&mut self) -> Bounds {
        let living: Vec<_> = self.indexes.values().copied().collect();
        living.into_iter().fold(Bounds::EMPTY, |bounds, index| bounds.union(self.bounds_of(index)))
    }

    /// Visits each instance, oldest first and at any depth, with its context and the pose that
    /// leads from its coordinates to the spawner's and then through `outer`.
    pub fn walk<E>(
        &self,
        outer: &Pose,
        visit: &mut dyn FnMut(&LiveInstance, &Context, &Pose) -> Result<(), E>,
    ) -> Result<(), E> {
        for instance in self.iter() {
            let track = &instance.controls.track;
            let pose = track.coordinates(&track.ends[1]).then(outer);
            visit(instance, &self.stores[instance.store].context, &pose)?;
            instance.children.iter().try_for_each(|children| children.walk(&pose, visit))?;
        }
        Ok(())
    }

    /// A copy that shares nothing that can change, and whose instances count in `census`; or the
    /// name of the effect of one that has a Lua state of its own.
    pub fn duplicate(&self, census: &Arc<()>) -> Result<Self, String> {
        let copy = |instance: &LiveInstance| {
            if let Some(runtime) = &instance.runtime {
                return Err(runtime.interpreter.host.script.name().to_owned());
            }
            let children =
                instance.children.as_ref().map(|own| own.duplicate(census).map(Box::new));
            Ok(LiveInstance {
                controls: instance.controls.clone(),
                effect: instance.effect.clone(),
                state: Rc::new(InstanceState::clone(&instance.state)),
                runtime: None,
                children: children.transpose()?,
                _census: census.clone(),
                charge: instance.charge.clone(),
                ..*instance
            })
        };
        Ok(Self {
            slots: self
                .slots
                .iter()
                .map(|slot| slot.as_ref().map(copy).transpose())
                .collect::<Result<_, _>>()?,
            free: self.free.clone(),
            order: self.order.clone(),
            gone: self.gone.clone(),
            indexes: self.indexes.clone(),
            counts: self.counts.clone(),
            stores: self.stores.duplicate(),
            surroundings: self.surroundings.clone(),
            mail: self.mail.clone(),
            rations: self.rations.duplicate(),
            ..*self
        })
    }
}

stored!(StoreKind { effect, generation, mask } skipping { outline });
