//! One tick of a spawner's instances.
//!
//! Each has as many ticks of its own in it as its speed gives, and a round takes each that has one
//! left through it. In a round, those with a timer or a handler take turns in Lua, oldest first.
//! Then each store steps what its rows play, all stores on all threads, and stops only to have
//! callbacks run. Last come the instances that they have spawned.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::blame::spawners_error;
use super::controls::{TickEnd, Ticks};
use super::library::{Library, Role, Warm};
use super::roster::{LiveInstance, Roster, Store, Stores};
use super::turn::{Family, Troupe};
use crate::api::{Context, Halt};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::parallel;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::instance::{InstanceState, Request};
use crate::lua::runtime::interpreter::Work;
use crate::lua::runtime::outbox::Outbox;
use crate::lua::runtime::spawner::{Space, SpawnRequest};
use crate::lua::runtime::{callbacks, dispatch, tables};
use crate::package::script_error::ScriptError;
use crate::sim::event::Callback;
use crate::sim::storage::rows::{ROWS, RowSet};

/// Roughly the nanoseconds that a store's step takes for each of its particles, and with none.
const COSTS: [f32; 2] = [2.0, 1000.0];

/// The clock is read once for so many turns.
const TURNS_PER_READING: usize = 16;

/// What a spawner says of one of its ticks.
#[derive(Clone, Copy)]
pub struct Cue<'a> {
    pub tick: u64,
    pub is_stopped: bool,
    pub progress: TickEnd,
    /// The tick is already under way, and only the instances that have never had one join it.
    pub is_late: bool,
    /// Whether one of the spawner's mods has been taken out.
    pub has_failed: &'a dyn Fn(ModId) -> bool,
}

impl Cue<'_> {
    pub fn plain(tick: u64) -> Self {
        Self {
            tick,
            is_stopped: false,
            progress: TickEnd::WHOLE,
            is_late: false,
            has_failed: &|_| false,
        }
    }
}

/// Lists of instances, by index, whose room is kept from tick to tick.
#[derive(Default)]
struct TickLists {
    /// Those that need looking at in this tick.
    restless: Vec<usize>,
    /// Those that need more than their store's step in this round.
    awake: Vec<usize>,
    /// Those that have further ticks to come in this one of the spawner.
    repeating: Vec<(usize, Ticks)>,
    /// Those that may have finished.
    ended: Vec<usize>,
}

thread_local! {
    static SPARE: RefCell<Vec<TickLists>> = RefCell::default();
}

struct Ticking<'a> {
    troupe: Troupe<'a>,
    cue: Cue<'a>,
    lists: &'a mut TickLists,
    /// When the clock was last read, how many turns ago, and when the time limit last started.
    read_at: Instant,
    turns: usize,
    started: Instant,
}

/// Ticks the instances of a roster whose density and surroundings have been set. `listen` runs
/// before those that have finished go, so that the spawner hears their last words.
pub fn run<E: From<Error>>(
    family: &Family,
    cue: Cue,
    mut fail: impl FnMut(ScriptError) -> E,
    listen: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    let mut lists = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let ticked = family.with_troupe(|mut troupe| tick(&mut troupe, cue, &mut lists));
    let result = ticked.map_err(&mut fail).and_then(|()| listen());
    family.with_troupe(|Troupe { library, roster }| {
        for index in lists.ended.drain(..).filter(|_| library.heritage.role != Role::Lead) {
            let has_finished = |instance: &LiveInstance| {
                instance.has_finished(&roster.stores[instance.store].context)
            };
            // A handler may have put another in its place, which has not had a tick.
            if roster.slots[index].as_ref().is_some_and(|instance| {
                instance.spawned_in != cue.tick.wrapping_add(cue.is_late.into())
                    && has_finished(instance)
            }) {
                roster.remove(index);
            }
        }
        roster.tidy(true);
        roster.stores.discard_empty();
        roster.recount();
        library.drop_unused();
    });
    SPARE.with_borrow_mut(|spare| spare.push(lists));
    result
}

fn tick(troupe: &mut Troupe, cue: Cue, lists: &mut TickLists) -> Result<(), ScriptError> {
    let now = Instant::now();
    let Troupe { library, roster } = troupe;
    let mut ticking = Ticking {
        troupe: Troupe { library, roster },
        cue,
        lists,
        read_at: now,
        turns: 0,
        started: now,
    };
    let result = ticking.run();
    ticking.lists.awake.clear();
    ticking.lists.repeating.clear();
    ticking.troupe.spread_failed_mods();
    result
}

/// Runs one instance of a program through its `Prewarm`, for all that can start from there.
pub fn warm_up(library: &mut Library, token: &Callback) {
    let effect = library.of(token);
    if !matches!(effect.warm, Warm::Unknown) || effect.program.is_none() {
        return;
    }
    effect.warm = Warm::Never;
    let was_removed = std::mem::take(&mut effect.is_removed);
    let seed = effect.options.seed;
    // Nobody hears what it emits.
    let outbox = library.outbox.take();
    let mut roster = Roster::new();
    let mut troupe = Troupe { library, roster: &mut roster };
    let request = SpawnRequest::plain(Handle(token.id()), seed);
    if matches!(troupe.spawn(&Context::new(seed), request), Ok(Ok(()))) {
        troupe.roster.get(0).0.controls.factors.speed = 0.0;
        let is_done = tick(&mut troupe, Cue::plain(1), &mut TickLists::default()).is_ok()
            && troupe.roster.slots[0].is_some()
            && troupe.turn(0, |_, host| Ok(tables::has_flat_tables(host))) == Ok(true);
        if let Some(instance) =
            roster.slots[0].as_ref().filter(|instance| is_done && instance.children.is_none())
            && !instance.state.schedule.borrow().has_coroutines()
            && instance.state.request.get().is_none()
        {
            let context = roster.stores[instance.store].context.duplicate();
            library.of(token).warm = Warm::ready(context, InstanceState::clone(&instance.state));
        }
    }
    library.outbox = outbox;
    let effect = library.of(token);
    effect.is_removed = was_removed;
    effect.program.iter().for_each(|program| {
        _ = program.interpreter.host.emitted.borrow_mut().as_mut().map(Outbox::take)
    });
}

impl Ticking<'_> {
    fn run(&mut self) -> Result<(), ScriptError> {
        self.follow_inputs();
        self.troupe.roster.ration();
        self.pick_restless();
        for place in 0..self.lists.restless.len() {
            self.schedule(self.lists.restless[place])?;
        }
        let Roster { stores, surroundings, .. } = self.troupe.roster;
        for store in stores.iter_mut() {
            store.context.surround(
                surroundings,
                store.kind.mask,
                std::mem::take(&mut store.resting),
            );
            if self.cue.is_late {
                store.context.settle_surroundings();
            }
        }
        self.round()?;
        for number in 1.. {
            let Roster { slots, stores, .. } = &mut *self.troupe.roster;
            let TickLists { awake, repeating, .. } = &mut *self.lists;
            let goes_on =
                |instance: &LiveInstance| instance.spawned_in != self.cue.tick || self.cue.is_late;
            repeating.retain(|(index, ticks)| {
                number < ticks.count && slots[*index].as_ref().is_some_and(goes_on)
            });
            let Some(&(first, _)) = repeating.first() else { break };
            if self.troupe.library.budget().is_expired() {
                self.troupe.fail_with(
                    first,
                    self.troupe.library.budget().out_of_time().into(),
                    self.read_at.elapsed(),
                )?;
                continue;
            }
            for &(index, ticks) in &*repeating {
                slots[index].iter_mut().for_each(|instance| {
                    enlist(instance, stores, (ticks, number), self.cue.progress, || {
                        awake.push(index)
                    })
                });
            }
            self.troupe.roster.recount();
            self.round()?;
        }
        Ok(())
    }

    fn follow_inputs(&mut self) {
        for number in 0..self.troupe.roster.stores.all.len() {
            let Some(store) = &self.troupe.roster.stores.all[number] else { continue };
            let rows = store.context.rows_to_follow();
            self.lists.restless.clear();
            self.lists.restless.extend(rows.iter().map(|row| store.instances[row]));
            self.lists.restless.iter().for_each(|index| self.troupe.follow_inputs(*index));
        }
    }

    /// Has the calm rows take part in the first round, and lists the others.
    fn pick_restless(&mut self) {
        let Roster { stores, density, given_density, .. } = self.troupe.roster;
        let has_changed = std::mem::replace(given_density, *density) != *density;
        let tick = if has_changed || self.cue.is_stopped || self.cue.is_late {
            u64::MAX
        } else {
            self.cue.tick
        };
        self.lists.restless.clear();
        for store in stores.iter_mut() {
            store.due = store.context.occupied();
            for (row, _) in store.calm_until.iter().enumerate().filter(|(_, until)| **until <= tick)
            {
                if store.due.has(row) {
                    store.due.set(row, false);
                    self.lists.restless.push(store.instances[row]);
                }
            }
        }
    }

    /// Moves an instance on, and has it take part in the first round if it has a tick.
    #[inline]
    fn schedule(&mut self, index: usize) -> Result<(), ScriptError> {
        let Cue { tick, is_stopped, progress, is_late, has_failed } = self.cue;
        let Some(instance) = &self.troupe.roster.slots[index] else { return Ok(()) };
        if instance.owner != 0 && has_failed(instance.owner) {
            self.troupe.roster.remove(index);
            return Ok(());
        }
        let is_new =
            || self.troupe.roster.stores[instance.store].context.ticks_of(instance.row) == 0;
        if if is_late {
            instance.spawned_in != tick || !is_new()
        } else {
            instance.spawned_in == tick
        } {
            return Ok(());
        }
        let is_cold = instance.controls.skipped > 0 && instance.prewarm > 0;
        // One that a callback has spawned since the stop still gets its first tick.
        if is_stopped && instance.spawned_in + 1 < tick {
            self.troupe.stop(index);
        }
        if is_cold {
            self.skip_prewarm(index)?;
        }
        let Roster { slots, stores, density, .. } = self.troupe.roster;
        let Some(instance) = &mut slots[index] else { return Ok(()) };
        let controls = &mut instance.controls;
        let store = &mut stores[instance.store];
        if controls.is_moving && !is_late {
            controls.is_moving = controls.track.step(progress);
            controls.poses_due = 3;
            if self.troupe.library.heritage.role == Role::Script {
                controls.track.departure = controls.track.target;
            }
            if controls.track.space == Space::Local {
                store.context.set_placement(instance.row, controls.track.inward());
            }
        }
        store.context.row(instance.row).density = controls.density(*density);
        let ticks = controls.ticks_due();
        if ticks.count == 0 {
            store.resting.set(instance.row, true);
            return Ok(());
        }
        if ticks.count > 1 {
            self.lists.repeating.push((index, ticks));
        }
        if controls.factors.speed == 1.0
            && ticks.count == 1
            && controls.poses_due == 0
            && controls.skinned.is_empty()
            && instance.owner == 0
            && !is_late
        {
            let wait = instance.wakes_at.saturating_sub(store.context.ticks_of(instance.row) + 1);
            store.calm_until[instance.row] = tick.saturating_add(wait);
        }
        enlist(instance, stores, (ticks, 0), progress, || self.lists.awake.push(index));
        Ok(())
    }

    /// Takes an instance past its `Prewarm` at a stroke, if a copy of another's will do.
    fn skip_prewarm(&mut self, index: usize) -> Result<(), ScriptError> {
        let can_copy = self.troupe.can_start_warm(index);
        let (instance, _) = self.troupe.roster.get(index);
        match instance.runtime.as_mut().map(|runtime| runtime.understudy.take()) {
            Some(Some(understudy)) if can_copy => self.troupe.start_rehearsed(index, understudy),
            None if can_copy => {
                let token = instance.effect.clone();
                warm_up(self.troupe.library, &token);
                self.troupe.start_warm(index);
                self.turn(index, |lua, host| tables::copy_tables(host, lua))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// One tick of the rows that are due.
    fn round(&mut self) -> Result<(), ScriptError> {
        for store in self.troupe.roster.stores.iter_mut().filter(|store| store.due.any()) {
            store.context.begin_round(std::mem::take(&mut store.due));
            store.is_in_round = true;
        }
        let result = self
            .run_handlers()
            .and_then(|()| self.step_plays())
            .and_then(|()| self.tick_children());
        let Troupe { library, roster } = &mut self.troupe;
        for store in roster.stores.iter_mut().filter(|store| store.is_in_round) {
            self.lists.ended.extend(
                store.context.drained(store.context.due()).iter().map(|row| store.instances[row]),
            );
            store.context.end_round();
            store.is_in_round = false;
            store.halt = None;
            let warnings = store.context.take_warnings();
            if let Some(effect) =
                library.effects.get(&store.kind.effect).filter(|_| !warnings.is_empty())
            {
                effect.warn(warnings);
            }
        }
        let result = result.and_then(|()| {
            (0..self.lists.awake.len()).try_for_each(|place| self.settle(self.lists.awake[place]))
        });
        self.lists.awake.clear();
        result
    }

    /// Notes the time, now and then. In a game's scene each instance has the time limit to itself,
    /// or nearly.
    fn read_clock(&mut self) {
        if self.turns.is_multiple_of(TURNS_PER_READING) {
            self.read_at = Instant::now();
            let watch = self.troupe.watch();
            if self.troupe.role() == Role::Game
                && watch
                    .allowance()
                    .is_some_and(|allowance| self.read_at - self.started > allowance / 8)
            {
                watch.start();
                self.started = self.read_at;
            }
        }
        self.turns += 1;
    }

    /// Runs some of the code of an instance, if that is still there. If it fails, it is named and
    /// goes.
    fn turn(&mut self, index: usize, work: impl Work<()>) -> Result<(), ScriptError> {
        if self.troupe.roster.slots[index].is_none() {
            return Ok(());
        }
        self.read_clock();
        if let Err(error) = self.troupe.turn(index, work) {
            self.turns = 0;
            return self.troupe.fail(index, error, self.read_at.elapsed());
        }
        let (instance, context) = self.troupe.roster.get(index);
        if instance.state.request.get().is_some() && context.due().has(instance.row) {
            context.halt_row();
        }
        Ok(())
    }

    /// Oldest first, and each once.
    fn sort_awake(&mut self) {
        let slots = &self.troupe.roster.slots;
        self.lists
            .awake
            .sort_unstable_by_key(|index| slots[*index].as_ref().map(|instance| instance.serial));
        self.lists.awake.dedup();
    }

    fn run_handlers(&mut self) -> Result<(), ScriptError> {
        self.sort_awake();
        (0..self.lists.awake.len()).try_for_each(|place| {
            self.turn(self.lists.awake[place], |lua, host| dispatch::begin_tick(host, lua))
        })
    }

    fn step_plays(&mut self) -> Result<(), ScriptError> {
        let stores = &mut self.troupe.roster.stores;
        stores
            .iter_mut()
            .filter(|store| store.is_in_round)
            .for_each(|store| store.context.begin_plays());
        let particles: usize = stores.iter().map(|store| store.context.particle_total()).sum();
        let cost = COSTS[0] * particles as f32 / stores.all.len().max(1) as f32 + COSTS[1];
        // Stores that share a budget take turns, so that the threads do not decide who gets its room.
        // So do those that ask a game's physics, which is called on the game's own thread.
        let Roster { rations, surroundings, .. } = &self.troupe.roster;
        let asks_game = surroundings.first().is_some_and(|outer| outer.environment.has_physics());
        let cost = if rations.has_budget() || asks_game { 0.0 } else { cost };
        loop {
            parallel::for_each(&mut self.troupe.roster.stores.all, cost, |_, store| {
                if let Some(store) = store
                    .as_mut()
                    .filter(|store| store.is_in_round && store.context.has_plays_left())
                {
                    let started = Instant::now();
                    store.halt = store.context.step_plays().map(|halt| (halt, started.elapsed()));
                }
            });
            if self.troupe.roster.stores.iter().all(|store| store.halt.is_none()) {
                return Ok(());
            }
            self.blame()?;
            for number in 0..self.troupe.roster.stores.all.len() {
                if let Some((halt, _)) = self.troupe.roster.stores.all[number]
                    .as_mut()
                    .and_then(|store| store.halt.take())
                {
                    self.see_to(number, halt)?;
                }
            }
        }
    }

    /// When the time or the memory runs out, all that are being stepped fail, so only the slowest
    /// or the largest goes.
    fn blame(&mut self) -> Result<(), ScriptError> {
        let is_lead = self.troupe.role() == Role::Lead;
        let mut worst: Option<(usize, Error, Duration)> = None;
        for (number, store) in self.troupe.roster.stores.all.iter_mut().enumerate() {
            let Some(Store {
                halt: Some((Halt { play, outcome: Some((_, result @ Err(_))) }, took)),
                context,
                ..
            }) = store
            else {
                continue;
            };
            // The script has these errors, as it may be a mod that has to go.
            if is_lead
                || play.owner != 0 && !context.is_shared()
                || !matches!(result, Err(Error::TimeLimit(_) | Error::MemoryLimit(_)))
            {
                continue;
            }
            if let Err(error) = std::mem::replace(result, Ok(()))
                && worst.as_ref().is_none_or(|(.., longest)| *took > *longest)
            {
                worst = Some((number, error, *took));
            }
        }
        let Some((store, error, took)) = worst else { return Ok(()) };
        self.troupe
            .culprit(store, &error)
            .map_or(Ok(()), |index| self.troupe.fail_with(index, error, took))
    }

    /// Does what a store's step has stopped for.
    fn see_to(&mut self, number: usize, Halt { play, outcome }: Halt) -> Result<(), ScriptError> {
        let store = &self.troupe.roster.stores[number];
        // Rows leave a store as their callbacks run, but no other takes their place within a round.
        let mut instances = [0; ROWS];
        instances[..store.instances.len()].copy_from_slice(&store.instances);
        let due = store.context.due();
        let Some((mut report, result)) = outcome else {
            return due.iter().try_for_each(|row| {
                self.turn(instances[row], |lua, host| callbacks::finish_play(host, lua, play, None))
            });
        };
        let _queued = self.troupe.library.budget().charge(size_of_val(&*report.events));
        for (row, error) in report.refused.drain(..) {
            if self.troupe.roster.slots[instances[row]].is_some() {
                self.troupe.fail_with(instances[row], error, Duration::ZERO)?;
            }
        }
        let mut unheard = if result.is_err() { due } else { RowSet::NONE };
        for events in report.events.chunk_by(|a, b| a.row == b.row) {
            let row = usize::from(events[0].row);
            let result = result.clone();
            unheard.set(row, false);
            self.turn(instances[row], |lua, host| {
                callbacks::finish_play(host, lua, play, Some((events, result)))
            })?;
            let is_awake = |instance: &LiveInstance| instance.wakes_at == 0;
            self.lists.awake.extend(
                self.troupe.roster.slots[instances[row]]
                    .as_ref()
                    .is_some_and(is_awake)
                    .then_some(instances[row]),
            );
        }
        for row in unheard.iter() {
            self.turn(instances[row], |lua, host| {
                callbacks::finish_play(host, lua, play, Some((&[], result.clone())))
            })?;
        }
        report.recycle();
        Ok(())
    }

    fn tick_children(&mut self) -> Result<(), ScriptError> {
        // Callbacks may have woken some again.
        self.sort_awake();
        for place in 0..self.lists.awake.len() {
            let index = self.lists.awake[place];
            let is_spawner = |instance: &LiveInstance| {
                instance.children.is_some()
                    || self.troupe.roster.stores[instance.store].context.has_environment()
            };
            if self.troupe.roster.slots[index].as_ref().is_some_and(is_spawner) {
                let family = self.troupe.family_of(index);
                self.turn(index, |lua, host| {
                    tick_instances(&family, host, || dispatch::deliver_mail(host, lua))
                })?;
            }
        }
        Ok(())
    }

    /// Sees to what an instance's tick has led to.
    fn settle(&mut self, index: usize) -> Result<(), ScriptError> {
        if self.troupe.roster.slots[index].is_none() {
            return Ok(());
        }
        let is_lead = self.troupe.role() == Role::Lead;
        let (instance, context) = self.troupe.roster.get(index);
        if context.ticks() >= instance.last_tick && !context.is_stopped() {
            context.stop();
            instance.review(context, true);
        }
        match instance.state.request.get() {
            Some(Request::Restart) if !is_lead => {
                let effect = instance.effect.clone();
                let started = Instant::now();
                let restarted = self.troupe.restart(index, effect, Some(self.cue.tick));
                restarted.or_else(|error| self.troupe.fail(index, error, started.elapsed()))?;
                self.lists.repeating.retain(|(other, _)| *other != index);
            }
            Some(_) => {
                self.lists.ended.push(index);
                self.lists.repeating.retain(|(other, _)| *other != index);
            }
            None => {}
        }
        Ok(())
    }
}

/// Has an instance take part in the next round, as one of its ticks. `wake` is called if it needs
/// more than its store's step.
#[inline]
fn enlist(
    instance: &mut LiveInstance,
    stores: &mut Stores,
    (ticks, number): (Ticks, u64),
    progress: TickEnd,
    wake: impl FnOnce(),
) {
    let store = &mut stores[instance.store];
    let controls = &mut instance.controls;
    store.due.set(instance.row, true);
    if controls.poses_due > 0 {
        controls.pose(&mut store.context, instance.row, ticks, number);
        controls.poses_due -= u8::from(number + 1 == ticks.count);
    }
    if !controls.skinned.is_empty() {
        controls.move_skins(&mut store.context, instance.row, (ticks, number), progress);
    }
    if instance.wakes_at <= store.context.ticks_of(instance.row) + 1 {
        wake();
    }
}

/// Ticks what the instance that is running in a host has spawned.
fn tick_instances(family: &Family, host: &Host, listen: impl FnOnce() -> CallResult) -> CallResult {
    let mut context = host.context.borrow_mut();
    let mut roster = family.roster.borrow_mut();
    let Some(own) = roster.as_deref_mut() else {
        context.step_environment(&mut Vec::new());
        return Ok(());
    };
    context.step_environment(&mut own.surroundings);
    own.density = context.density();
    own.rations.outer = context.allowances().into();
    own.set_rationing(host.instance().rationing.get());
    let has_failed = |owner| host.mods.has_failed(owner);
    let cue = Cue {
        is_stopped: context.is_stopped(),
        has_failed: &has_failed,
        ..Cue::plain(context.ticks())
    };
    drop((context, roster));
    run(family, cue, |error| spawners_error(&error, host.budget()).into(), listen)
}
