//! One tick of an effect: its timers, its handlers, what it plays, and then its instances.
//!
//! Instances that need Lua take their turns in the order of spawning. The others, and the crowds, are then stepped on
//! all threads.

use std::time::{Duration, Instant};

use mlua::Lua;

use super::body;
use super::controls::{Controls, Outer};
use super::library::{Library, Role};
use super::nested::Nested;
use super::roster::{Body, Instance, Roster, Solo};
use super::spawn::{self, Steering};
use crate::api::{Context, Crowd, Lifespan};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::Budget;
use crate::base::parallel;
use crate::lua::report::ScriptError;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::{Host, Request};
use crate::lua::runtime::{callbacks, dispatch};
use crate::sim::Membership;

/// Roughly the nanoseconds that a small instance takes, and a crowd.
const SOLO_COST: f32 = 2000.0;
const CROWD_COST: f32 = 40_000.0;
/// The clock is read once for so many members' handlers.
const MEMBERS_PER_READING: usize = 16;

pub fn run(host: &Host, lua: &Lua) -> CallResult {
    host.context.borrow_mut().begin_tick();
    let phase = host.context.borrow().loop_phase();
    phase.inspect(|phase| repeat_random_numbers(host, *phase));
    let is_stopped = host.context.borrow().is_stopped();
    let timers = if is_stopped { Ok(()) } else { dispatch::run_timers(host, lua) };
    finish(host, lua, timers.and_then(|()| dispatch::update(host, lua)))
}

/// Gives `math.random`, and the seeds of new instances, what they had in this tick of the last loop.
fn repeat_random_numbers(host: &Host, phase: u64) {
    let seed = host.context.borrow().seed() ^ (phase + 1).reverse_bits();
    host.mods.envs.borrow_mut().iter_mut().for_each(|env| env.reseed(seed));
    Nested::of(host)
        .roster
        .borrow_mut()
        .iter_mut()
        .for_each(|roster| roster.spawned = [phase << 32; 2]);
}

/// The rest of a tick whose handlers have had this result.
fn finish(host: &Host, lua: &Lua, result: CallResult) -> CallResult {
    let result = result
        .and_then(|()| callbacks::iterate_plays(host, lua))
        .and_then(|()| step_instances(host, lua));
    host.context.borrow_mut().end_tick();
    result
}

fn step_instances(host: &Host, lua: &Lua) -> CallResult {
    let (nested, surroundings) = (Nested::of(host), host.context.borrow_mut().step_environment());
    if nested.roster.borrow().is_none() {
        return Ok(());
    }
    let outer =
        Outer { surroundings, density: host.context.borrow().density() * nested.thinning.get() };
    let ended = {
        let (library, roster) = (&mut *nested.library.borrow_mut(), &mut *nested.roster());
        let mut round = Round {
            host,
            library,
            roster,
            outer: &outer,
            ended: Vec::new(),
            started: Instant::now(),
        };
        round.take_turns()?;
        round.step_natively()?;
        body::spread_failed_mods(round.library, round.roster)?;
        round.ended
    };
    // Those that have finished go only once the spawner has heard their last words.
    spawn::deliver(host, lua)?;
    let (library, roster) = (&mut *nested.library.borrow_mut(), &mut *nested.roster());
    for handle in ended {
        let Some(index) = roster.index_of(handle) else { continue };
        let (instance, crowds) = roster.get(index);
        let effect = library.of(&instance.effect);
        let has_finished = match &instance.body {
            Body::Member { crowd, slot, .. } => effect
                .pool
                .as_ref()
                .is_none_or(|pool| crowds.get(*crowd).has_finished(*slot, pool.lifespan)),
            Body::Solo(solo) => solo.has_finished(),
        };
        // A member that is named and has not finished has outgrown its crowd.
        if has_finished {
            _ = roster.remove(index)
        } else {
            body::separate(instance, effect, crowds)?
        }
    }
    roster.tidy(true);
    roster.crowds.drop_empty();
    library.drop_unused();
    Ok(())
}

/// One tick of a spawner's instances.
struct Round<'a> {
    host: &'a Host,
    library: &'a mut Library,
    roster: &'a mut Roster,
    outer: &'a Outer,
    /// Those that may have finished.
    ended: Vec<Handle>,
    /// When the time limit was last started, in a scene.
    started: Instant,
}

impl Round<'_> {
    /// The time now. In a scene each instance has the time limit to itself, or nearly.
    fn read_clock(&mut self) -> Instant {
        let now = Instant::now();
        if self.library.family.role == Role::Scene
            && self.host.budget().time_limit().is_some_and(|limit| now - self.started > limit / 8)
        {
            self.host.watch.start();
            self.started = now;
        }
        now
    }

    fn take_turns(&mut self) -> CallResult {
        let (host, outer) = (self.host, &self.outer.surroundings);
        let (tick, is_stopped, share) = (
            host.context.borrow().ticks(),
            host.context.borrow().is_stopped(),
            Nested::of(host).share.get(),
        );
        self.roster.is_environment_local =
            outer.iter().any(|outer| !outer.environment.is_uniform());
        let (visits_all, mut began, mut unread) =
            (is_stopped || !outer.is_empty(), self.started, 0);
        for place in 0..self.roster.order.len() {
            let index = self.roster.order[place];
            let Some(instance) = self.roster.slots[index]
                .as_mut()
                .filter(|instance| visits_all || !instance.is_idle)
            else {
                continue;
            };
            if host.mods.has_failed(instance.owner) {
                self.roster.remove(index);
                continue;
            }
            if instance.spawned_in == tick {
                continue;
            }
            // One that a callback has spawned since the stop still gets its first tick.
            if is_stopped && instance.spawned_in + 1 < tick {
                Steering { host, library: self.library, roster: self.roster, index }.stop();
            }
            let Some(is_member) = self.place(index, share)? else { continue };
            if !is_member || unread == 0 {
                (began, unread) = (self.read_clock(), MEMBERS_PER_READING);
            }
            unread -= 1;
            if let Err(error) =
                if is_member { self.update_member(index) } else { self.tick_solo(index) }
            {
                body::fail(host, self.library, self.roster, index, error, began.elapsed())?;
                unread = 0;
            }
        }
        Ok(())
    }

    /// Moves an instance on. If its tick needs Lua, it returns whether it is a member of a crowd.
    #[inline]
    fn place(&mut self, index: usize, share: f64) -> Result<Option<bool>> {
        let is_local = self.roster.is_environment_local;
        let (instance, crowds) = self.roster.get(index);
        let effect = self.library.of(&instance.effect);
        if !self.outer.surroundings.is_empty()
            && (is_local || instance.controls.track.target.scale != 1.0)
        {
            body::separate(instance, effect, crowds)?;
        }
        let (was_moving, track) = (instance.is_moving, &mut instance.controls.track);
        instance.is_moving = was_moving && track.step(share);
        if was_moving && self.library.family.role != Role::Scene {
            track.departure = track.target;
        }
        Ok(match &instance.body {
            Body::Solo(solo) => (!solo.ticks_natively).then_some(false),
            &Body::Member { crowd, slot, .. } => {
                let (crowd, has_update) = (
                    crowds.get(crowd),
                    self.library
                        .of(&instance.effect)
                        .pool
                        .as_ref()
                        .is_some_and(|pool| pool.lifespan.has_update),
                );
                crowd.member(slot).membership = Membership::Running;
                if was_moving {
                    crowd.set_pose(slot, track.within(&track.ends[1]), true);
                }
                instance.is_idle = !(has_update || instance.is_moving || instance.owner != 0);
                has_update.then_some(true)
            }
        })
    }

    /// Runs a member's handlers. Its crowd does the rest, unless they take it out of that.
    fn update_member(&mut self, index: usize) -> Result<(), ScriptError> {
        let ((mut turn, controls), outer) =
            (self.roster.turn(index, self.host, self.library), self.outer);
        let has_left = turn.run(true, |lua, host| {
            let result = dispatch::update(host, lua);
            if host.is_in_crowd.get() {
                return result.map(|()| false);
            }
            host.context.borrow_mut().surround(&outer.surroundings, || controls.track.inward());
            finish(host, lua, result).map(|()| true)
        })?;
        if has_left { self.settle(index) } else { Ok(()) }
    }

    fn tick_solo(&mut self, index: usize) -> Result<(), ScriptError> {
        let ((mut turn, controls), outer) =
            (self.roster.turn(index, self.host, self.library), self.outer);
        let count = controls.ticks_due();
        for number in 0..count {
            turn.run(true, |lua, host| {
                controls.prepare(&mut host.context.borrow_mut(), outer, number, count);
                if host.lifecycle.request.get().is_none() { run(host, lua) } else { Ok(()) }
            })?;
            if let Body::Solo(solo) = turn.body {
                stop_if_due(&mut solo.state.context, solo.last_tick);
            }
        }
        self.settle(index)
    }

    /// Sees to what an instance's tick in Lua has led to.
    fn settle(&mut self, index: usize) -> Result<(), ScriptError> {
        let (Instance { handle, effect, body: Body::Solo(solo), .. }, _) = self.roster.get(index)
        else {
            return Ok(());
        };
        stop_if_due(&mut solo.state.context, solo.last_tick);
        solo.has_ticked = solo.ticks_natively;
        if solo.state.request == Some(Request::Restart) {
            let effect = effect.clone();
            body::rebuild(self.host, self.library, self.roster, index, effect)?;
            self.roster.get(index).0.spawned_in = self.host.context.borrow().ticks();
        } else if solo.has_finished() {
            self.ended.push(*handle);
        }
        Ok(())
    }

    fn step_natively(&mut self) -> CallResult {
        self.read_clock();
        let (tick, outer, Roster { slots, crowds, .. }) =
            (self.host.context.borrow().ticks(), self.outer, &mut *self.roster);
        let (mut solos, mut groups) = (Vec::new(), Vec::new());
        for (index, instance) in slots.iter_mut().enumerate() {
            if let Some(Instance { body: Body::Solo(solo), controls, spawned_in, .. }) = instance
                && solo.ticks_natively
                && !std::mem::take(&mut solo.has_ticked)
                && *spawned_in != tick
            {
                let Solo { state, last_tick, .. } = &mut **solo;
                solos.push((
                    NativeSolo {
                        index,
                        context: &mut state.context,
                        controls,
                        last_tick: *last_tick,
                    },
                    Outcome::default(),
                ));
            }
        }
        for (number, group) in crowds
            .0
            .iter_mut()
            .enumerate()
            .filter_map(|(number, group)| Some((number, group.as_mut()?)))
        {
            if let Some((crowd, pool)) =
                group.crowd.as_deref_mut().zip(self.library.of(&group.effect).pool.as_ref())
            {
                groups.push((
                    NativeCrowd { number, crowd, lifespan: pool.lifespan },
                    Outcome::default(),
                ));
            }
        }
        let budget = self.host.budget();
        parallel::for_each(&mut solos, SOLO_COST, |_, (solo, outcome)| {
            *outcome = Outcome::of(budget, || solo.tick(outer))
        });
        parallel::for_each(&mut groups, CROWD_COST, |_, (group, outcome)| {
            *outcome = Outcome::of(budget, || group.tick(outer))
        });

        let solos: Vec<_> = solos
            .into_iter()
            .filter(|(_, outcome)| outcome.is_of_note())
            .map(|(solo, outcome)| (solo.index, outcome))
            .collect();
        let groups: Vec<_> = groups
            .into_iter()
            .filter(|(_, outcome)| outcome.is_of_note())
            .map(|(group, outcome)| (group.number, outcome))
            .collect();
        let mut failures = Vec::new();
        for (index, Outcome { ended, warnings, failure }) in solos {
            let (instance, _) = self.roster.get(index);
            self.library.of(&instance.effect).warn(warnings);
            self.ended.extend(ended.iter().map(|_| instance.handle));
            failures.extend(failure.map(|failure| (vec![index], failure)));
        }
        for (number, Outcome { ended, warnings, failure }) in groups {
            let Roster { crowds, slots, .. } = &*self.roster;
            let Some(group) = &crowds.0[number] else { continue };
            self.library.of(&group.effect).warn(warnings);
            self.ended.extend(
                ended.iter().filter_map(|slot| Some(slots[group.members[*slot]].as_ref()?.handle)),
            );
            let is_member = |index: &usize| matches!(&slots[*index], Some(Instance { body: Body::Member { crowd, .. }, .. }) if *crowd == number);
            failures.extend(failure.map(|failure| {
                (group.members.iter().copied().filter(is_member).collect(), failure)
            }));
        }
        self.blame(failures)
    }

    /// Each failure comes with the instances that had it. When the time or the memory runs out, all that are being
    /// stepped fail, so only the slowest or the largest goes. The others have lost a tick.
    fn blame(&mut self, mut failures: Vec<(Vec<usize>, (Error, Duration))>) -> CallResult {
        let is_shared =
            |error: &Error| matches!(error, Error::TimeLimit(_) | Error::MemoryLimit(_));
        let shared = failures
            .extract_if(.., |(_, (error, _))| is_shared(error))
            .max_by_key(|(_, (_, took))| *took);
        failures.extend(shared.map(|(suspects, failure)| {
            match failure.0 {
                Error::MemoryLimit(_) => (
                    self.roster
                        .order
                        .iter()
                        .copied()
                        .filter(|index| self.roster.slots[*index].is_some())
                        .collect(),
                    failure,
                ),
                _ => (suspects, failure),
            }
        }));
        for (suspects, (error, took)) in failures {
            if let Some(index) = suspects
                .into_iter()
                .filter(|index| self.roster.slots[*index].is_some())
                .collect::<Vec<_>>()
                .into_iter()
                .max_by_key(|index| self.roster.particles_of(*index))
            {
                let name =
                    self.library.of(&self.roster.get(index).0.effect).script.name().to_owned();
                body::fail(
                    self.host,
                    self.library,
                    self.roster,
                    index,
                    ScriptError::in_file(&name, error),
                    took,
                )?;
            }
        }
        Ok(())
    }
}

fn stop_if_due(context: &mut Context, last_tick: u64) {
    if context.ticks() >= last_tick {
        context.stop();
    }
}

struct NativeSolo<'a> {
    index: usize,
    context: &'a mut Context,
    controls: &'a mut Controls,
    last_tick: u64,
}

struct NativeCrowd<'a> {
    number: usize,
    crowd: &'a mut Crowd,
    lifespan: Lifespan,
}

/// The slots that have ended, of which an instance with no crowd has one, and the warnings.
type Stepped = (Result<Vec<usize>>, Vec<String>);

impl NativeSolo<'_> {
    fn tick(&mut self, outer: &Outer) -> Stepped {
        let (context, count) = (&mut *self.context, self.controls.ticks_due());
        let result = (0..count).try_for_each(|number| {
            self.controls.prepare(context, outer, number, count);
            context.budget().check()?;
            context.tick(|_| Ok(())).map(|()| stop_if_due(context, self.last_tick))
        });
        let has_ended = context.is_drained() && (context.is_stopped() || !context.can_give_birth());
        (result.map(|()| if has_ended { vec![0] } else { Vec::new() }), context.take_warnings())
    }
}

impl NativeCrowd<'_> {
    fn tick(&mut self, outer: &Outer) -> Stepped {
        (
            self.crowd.tick(&outer.surroundings, outer.density, self.lifespan),
            self.crowd.take_warnings(),
        )
    }
}

#[derive(Default)]
struct Outcome {
    ended: Vec<usize>,
    warnings: Vec<String>,
    /// With how long the step took.
    failure: Option<(Error, Duration)>,
}

impl Outcome {
    fn of(budget: &Budget, step: impl FnOnce() -> Stepped) -> Self {
        if budget.is_expired() {
            return Self {
                failure: Some((budget.out_of_time(), Duration::ZERO)),
                ..Self::default()
            };
        }
        let started = Instant::now();
        match step() {
            (Ok(ended), warnings) => Self { ended, warnings, failure: None },
            (Err(error), warnings) => {
                Self { ended: Vec::new(), warnings, failure: Some((error, started.elapsed())) }
            }
        }
    }

    fn is_of_note(&self) -> bool {
        !self.ended.is_empty() || !self.warnings.is_empty() || self.failure.is_some()
    }
}
