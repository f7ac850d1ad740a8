//! Building an instance's body, and running its code.

use std::rc::Rc;
use std::time::Duration;

use mlua::Lua;

use super::controls::{Controls, Space};
use super::library::{self, Library, LoadedEffect, Pool, Role};
use super::nested::{self, Nested, Visit};
use super::packet::Packet;
use super::roster::{Body, Crowds, Instance, Roster, Solo, State};
use crate::api::{Context, ScopeKind, Sharing};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::geometry::pose::Pose;
use crate::lua::pace::Pace;
use crate::lua::report::{ScriptError, ScriptErrorKind};
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::interpreter::Interpreter;
use crate::lua::runtime::outbox::{Emitted, InstanceId};
use crate::lua::runtime::persist::Kept;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::{dispatch, failure};
use crate::sim::event::Callback;

impl Solo {
    fn new(state: State, interpreter: Option<Interpreter>, last_tick: u64) -> Box<Self> {
        let mut solo = Box::new(Self {
            state,
            interpreter,
            last_tick,
            ticks_natively: false,
            draws_natively: false,
            has_ticked: false,
        });
        solo.review();
        solo
    }

    /// Works out what it needs Lua for, after its code has run.
    fn review(&mut self) {
        let State { context, schedule, roster, request, .. } = &self.state;
        let is_plain = roster.is_none()
            && request.is_none()
            && !schedule.has_handlers(&Topic::Update)
            && !context.calls_script();
        self.ticks_natively = is_plain && (schedule.timer_count() == 0 || context.is_stopped());
        self.draws_natively = is_plain && !schedule.has_handlers(&Topic::Draw);
    }
}

/// Whether an instance of a pooled effect can be in a crowd.
pub fn can_share(pool: &Pool, Controls { track, factors, skipped, .. }: &Controls) -> bool {
    let is_unmoved = || track.within(&track.target) == Pose::IDENTITY;
    let can_follow =
        pool.sharing == Sharing::Always || pool.sharing == Sharing::WhileUnmoved && is_unmoved();
    can_follow && track.space == Space::World && factors.speed == 1.0 && *skipped == 0
}

/// For the instance that has this index, or will have. Its `"start"` handlers are still to run.
pub fn build(
    spawner: &Host,
    effect: &mut LoadedEffect,
    roster: &mut Roster,
    index: usize,
    controls: &mut Controls,
    kept: Kept,
) -> Result<Body, ScriptError> {
    let density = spawner.context.borrow().density() * Nested::of(spawner).thinning.get();
    if effect.pool.is_none()
        && let Some(interpreter) = effect.run_top_level(
            &spawner.watch,
            controls.seed,
            kept,
            |context| controls.start(context, density),
            nested::has_instances,
        )?
    {
        let host = &interpreter.host;
        let (mut state, (prewarm, last_tick)) = (
            State::copied_from(host, Box::new(Context::with_budget(0, host.budget().clone()))),
            library::timing(host, effect.draws()),
        );
        state.swap(host);
        controls.skipped = prewarm;
        return Ok(Body::Solo(Solo::new(state, Some(interpreter), last_tick)));
    }
    let pool =
        effect.pool.as_ref().expect("a script that has no Lua state for each instance is pooled");
    let (host, template) = (&pool.interpreter.host, pool.interpreter.host.context.borrow());
    controls.skipped = pool.prewarm;
    spawner.budget().afford(size_of::<Instance>() + size_of::<Controls>())?;
    if !roster.is_environment_local && can_share(pool, controls) {
        let (crowd, slot) = roster.crowds.join(&effect.token, &template, index, controls)?;
        return Ok(Body::Member { crowd, slot, tables: Vec::new() });
    }
    let mut context = template.duplicate();
    context.reseed(controls.seed);
    controls.start(&mut context, density);
    spawner.budget().afford(0)?;
    Ok(Body::Solo(Solo::new(State::copied_from(host, context), None, pool.lifespan.ticks)))
}

/// Takes an instance out of its crowd, if it is in one, between two of its ticks.
pub fn separate(instance: &mut Instance, effect: &LoadedEffect, crowds: &mut Crowds) -> Result<()> {
    if let (Body::Member { crowd, slot, tables }, Some(pool)) = (&mut instance.body, &effect.pool) {
        let crowd = crowds.get(*crowd);
        let state = State {
            tables: std::mem::take(tables),
            ..State::copied_from(&pool.interpreter.host, crowd.copy_member(*slot, false)?)
        };
        crowd.leave(*slot);
        (instance.body, instance.is_idle) =
            (Body::Solo(Solo::new(state, None, pool.lifespan.ticks)), false);
    }
    Ok(())
}

/// Runs some of an instance's code.
pub struct Turn<'a> {
    pub spawner: &'a Host,
    pub effect: &'a mut LoadedEffect,
    pub crowds: &'a mut Crowds,
    pub mail: &'a mut Vec<(Handle, Packet)>,
    pub handle: Handle,
    pub body: &'a mut Body,
}

impl Roster {
    /// With the instance's controls.
    #[inline]
    pub fn turn<'a>(
        &'a mut self,
        index: usize,
        spawner: &'a Host,
        library: &'a mut Library,
    ) -> (Turn<'a>, &'a mut Controls) {
        let Self { slots, crowds, mail, .. } = self;
        let Instance { handle, effect, body, controls, .. } =
            slots[index].as_mut().expect("the caller checked the handle");
        (
            Turn { spawner, effect: library.of(effect), crowds, mail, handle: *handle, body },
            controls,
        )
    }
}

impl Turn<'_> {
    /// `is_in_tick` says that a member of a crowd has begun a tick.
    pub fn run<R>(
        &mut self,
        is_in_tick: bool,
        work: impl FnOnce(&Lua, &Rc<Host>) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        let (pool, draws) = (self.effect.pool.as_ref(), self.effect.draws());
        let (result, host) = match &mut *self.body {
            Body::Solo(solo) => {
                let interpreter = solo
                    .interpreter
                    .as_ref()
                    .or(pool.map(|pool| &pool.interpreter))
                    .expect("it has a Lua state or a pool");
                let host = interpreter.host.clone();
                solo.state.swap(&host);
                let result = interpreter.enter(work);
                solo.last_tick = library::timing(&host, draws).1;
                solo.state.swap(&host);
                solo.review();
                (result, host)
            }
            Body::Member { crowd: number, slot, tables } => {
                let (interpreter, group) = (
                    &pool.expect("a member has a pool").interpreter,
                    self.crowds.0[*number].as_mut().expect("a member has a crowd"),
                );
                let (host, slot) = (interpreter.host.clone(), *slot);
                let nested = Nested::of(&host);
                *nested.visit.borrow_mut() = group.crowd.take().map(|crowd| Visit {
                    crowd,
                    slot,
                    is_in_tick,
                    displaced: None,
                });
                std::mem::swap(tables, &mut host.instance_tables.borrow_mut());
                host.is_in_crowd.set(true);
                let result = interpreter.enter(work);
                host.is_in_crowd.set(false);
                let Visit { crowd, displaced, .. } =
                    nested.visit.take().expect("it was put there above");
                let crowd = group.crowd.insert(crowd);
                match displaced {
                    None => *tables = host.instance_tables.take(),
                    Some(mut state) => {
                        let last_tick = library::timing(&host, draws).1;
                        state.swap(&host);
                        crowd.leave(slot);
                        *self.body = Body::Solo(Solo::new(*state, None, last_tick));
                    }
                }
                (result, host)
            }
        };
        self.collect(&host);
        result
    }

    /// Passes on what an instance has emitted.
    #[inline]
    fn collect(&mut self, host: &Host) {
        self.effect.note_failed_mods(host);
        self.mail.extend(
            Nested::of(host).sent.borrow_mut().drain(..).map(|packet| (self.handle, packet)),
        );
        if let Some(own) = host.emitted.borrow_mut().as_mut().filter(|own| !own.is_empty())
            && let Some(all) = &mut *self.spawner.emitted.borrow_mut()
        {
            all.dropped += std::mem::take(&mut own.dropped);
            own.take().into_iter().for_each(|(owner, event)| {
                all.push(owner, Emitted { instance: Some(InstanceId(self.handle)), ..event })
            });
        }
    }

    pub fn start(&mut self) -> Result<(), ScriptError> {
        match &self.effect.pool {
            Some(pool) if !pool.has_start => {
                self.collect(&pool.interpreter.host.clone());
                Ok(())
            }
            _ => self.run(false, |lua, host| {
                dispatch::announce(host, lua, &Topic::Start, ScopeKind::Handler, ())
            }),
        }
    }
}

/// Gives an instance a new body, of its own effect or of another, and starts it.
pub fn rebuild(
    spawner: &Host,
    library: &mut Library,
    roster: &mut Roster,
    index: usize,
    effect: Callback,
) -> Result<(), ScriptError> {
    let (instance, _) = roster.get(index);
    let kept = if let Body::Solo(solo) = &instance.body {
        solo.interpreter.as_ref().map(Interpreter::kept)
    } else {
        None
    };
    let mut controls = Controls { pace: Pace::default(), ..*instance.controls.clone() };
    let body = build(
        spawner,
        library.of(&effect),
        roster,
        index,
        &mut controls,
        kept.unwrap_or_default(),
    )?;
    roster.replace(index, effect, body, controls);
    roster.turn(index, spawner, library).0.start()
}

/// Takes out an instance that has failed, after so long in its last run, and lets go of its memory. An error is the
/// spawner's own: its time is up, and not through this instance.
#[cold]
pub fn discard(
    spawner: &Host,
    library: &mut Library,
    roster: &mut Roster,
    index: Option<usize>,
    error: &ScriptError,
    took: Duration,
) -> CallResult {
    let (watch, budget) = (&spawner.watch, spawner.budget());
    if budget.is_expired() {
        let is_its_fault = error.kind == ScriptErrorKind::Internal
            || budget.time_limit().is_some_and(|limit| 2 * took > limit);
        match library.family.role {
            Role::Scene => watch.start(),
            _ if is_its_fault && !watch.is_cancelled() && watch.pardon() => {}
            _ => return Err(budget.out_of_time().into()),
        }
    }
    let effect = index.and_then(|index| roster.remove(index)).map(|instance| instance.effect);
    if let Some(pool) = effect
        .and_then(|effect| library.of(&effect).pool.as_ref())
        .filter(|_| error.kind.is_limit())
    {
        _ = pool.interpreter.enter(|lua, host| {
            host.functions.borrow_mut().sweep()?;
            Ok(lua.gc_collect()?)
        });
    }
    Ok(())
}

/// As [`discard`], and names it.
#[cold]
pub fn fail(
    spawner: &Host,
    library: &mut Library,
    roster: &mut Roster,
    index: usize,
    error: ScriptError,
    took: Duration,
) -> CallResult {
    let effect = roster.get(index).0.effect.clone();
    discard(spawner, library, roster, Some(index), &error, took)?;
    library.of(&effect).name_failure(error);
    Ok(())
}

/// Takes a mod that has failed in one instance out of the others of its effect.
pub fn spread_failed_mods(library: &mut Library, roster: &mut Roster) -> Result<()> {
    for effect in library.effects.values_mut().filter(|effect| !effect.failed_mods.is_empty()) {
        let names = std::mem::take(&mut effect.failed_mods);
        let take_out = |interpreter: &Interpreter| {
            interpreter.enter(|lua, host| {
                failure::take_out_quietly(host, lua, &names);
                Ok(())
            })
        };
        for instance in
            roster.slots.iter_mut().flatten().filter(|instance| instance.effect == effect.token)
        {
            separate(instance, effect, &mut roster.crowds)?;
            if let Body::Solo(solo) = &mut instance.body
                && let Some(interpreter) =
                    solo.interpreter.as_ref().or(effect.pool.as_ref().map(|pool| &pool.interpreter))
            {
                solo.state.swap(&interpreter.host);
                _ = take_out(interpreter);
                solo.state.swap(&interpreter.host);
                solo.review();
            }
        }
        effect.pool.iter().for_each(|pool| _ = take_out(&pool.interpreter));
        effect.refresh_pool();
        roster.crowds.drop_empty();
    }
    Ok(())
}
