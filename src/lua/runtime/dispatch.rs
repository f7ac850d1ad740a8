//! Calling a script's functions: handlers, timers, coroutines and callbacks.

use std::time::Instant;

use glam::Vec3;
use mlua::thread::ThreadStatus;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, MultiValue, Thread, Value};

use super::functions::Functions;
use super::host::{CallResult, Fault, Host};
use super::schedule::{Timer, Topic};
use crate::api::ScopeKind;
use crate::base::error::Error;
use crate::base::handle::{Handle, ModId};
use crate::draw::particles::MeshCall;
use crate::lua::binding::argument;
use crate::lua::options::whole_if_possible;
use crate::lua::report::{self, ScriptErrorKind};
use crate::sim::event::{Callback, Event, EventKind};
use crate::sim::storage::particle::Particle;

/// The sets of one `IterateParticles`.
pub type Sets = (Handle, Option<Handle>, Option<Handle>);

impl Host {
    /// Calls a function, and gives its first few results. Its error comes back as it was raised.
    #[inline]
    pub fn protected<R: FromLuaMulti>(
        &self,
        lua: &Lua,
        function: &Value,
        arguments: impl IntoLuaMulti,
    ) -> CallResult<R> {
        let tools = self.tools();
        let (succeeded, mut results): (bool, MultiValue) =
            tools.xpcall.call((function, &tools.on_error, arguments))?;
        if !succeeded {
            return Err(Fault::Raised(results.pop_front().unwrap_or_default()));
        }
        self.check_time()?;
        Ok(R::from_lua_multi(results, lua)?)
    }

    /// A `pcall` in tail position can return with the time limit's error in its hands.
    #[inline]
    fn check_time(&self) -> CallResult {
        if self.budget().is_expired() { Err(self.budget().out_of_time().into()) } else { Ok(()) }
    }

    /// Runs something of `owner`'s within a scope of its own.
    #[inline]
    pub fn run_as(
        &self,
        lua: &Lua,
        owner: ModId,
        scope: ScopeKind,
        work: impl FnOnce() -> CallResult,
    ) -> CallResult {
        if self.has_failed(owner) {
            return Ok(());
        }
        let saved = {
            let mut context = self.context.borrow_mut();
            context.act_as(owner);
            context.enter(scope)
        };
        let mut result = self.running_as(owner, work);
        if let Err(error) = self.context.borrow_mut().leave(saved) {
            result = result.and(Err(error.into()));
        }
        if let Err(fault) = result {
            result = self.blame(lua, owner, fault);
        }
        // A mod that failed in a nested call has run on until now, and may have made more.
        if self.has_failed(owner) {
            self.to_purge.borrow_mut().push((owner, ScriptErrorKind::Runtime));
        }
        self.purge(lua);
        result
    }

    #[inline]
    fn running_as<R>(&self, owner: ModId, work: impl FnOnce() -> R) -> R {
        let caller = self.running.get();
        self.switch_to(owner);
        let result = self.unable_to_wait(work);
        self.switch_to(caller);
        result
    }

    #[inline]
    fn switch_to(&self, owner: ModId) {
        if self.running.replace(owner) != owner {
            self.heap.ledger.switch_to(owner);
            self.share_string_methods(owner);
        }
    }

    /// Lets `("x"):trim()` find what this party, and no other, has added to `string`.
    pub fn share_string_methods(&self, owner: ModId) {
        let globals = self.envs.borrow()[owner].globals.clone();
        let own = globals
            .and_then(|globals| globals.raw_get::<Value>("string").ok())
            .filter(Value::is_table);
        _ = self.heap.leniently(|| self.tools().string_fallback.raw_set("__index", own));
    }

    #[inline]
    fn invoke(
        &self,
        lua: &Lua,
        id: u64,
        scope: ScopeKind,
        arguments: impl IntoLuaMulti,
    ) -> CallResult {
        let Some((function, owner)) = self.functions.borrow().get(id) else { return Ok(()) };
        self.run_as(lua, owner, scope, || self.protected(lua, &function, arguments))
    }

    /// Runs a topic's handlers in the order added. Those of the engine's own events stop for a
    /// `Restart` or `Quit`.
    pub fn announce(
        &self,
        lua: &Lua,
        topic: &Topic,
        scope: ScopeKind,
        arguments: impl IntoLuaMulti + Clone,
    ) -> CallResult {
        let mut rest = self.schedule.borrow().present();
        let is_nested = matches!(topic, Topic::Own(_));
        let is_wanted = || is_nested || *topic == Topic::Draw || self.request.get().is_none();
        while let Some(id) =
            { self.schedule.borrow().next_handler(topic, &mut rest) }.filter(|_| is_wanted())
        {
            self.invoke(lua, id, scope, arguments.clone())?;
        }
        Ok(())
    }

    pub fn run_timers(&self, lua: &Lua) -> CallResult {
        let tick = self.context.borrow().ticks();
        while self.request.get().is_none() {
            let Some((handle, timer)) = self.schedule.borrow_mut().take_due(tick) else { break };
            let found = self.functions.borrow().get(timer.callback.id());
            if let Some((Value::Thread(thread), owner)) = found {
                self.resume(lua, handle, &timer.callback, &thread, owner, ())?;
                continue;
            }
            match timer.period {
                Some(period) => self.schedule.borrow_mut().set_timer(
                    handle,
                    Timer { due: timer.due + period, ..timer.clone() },
                    tick,
                ),
                None => self.schedule.borrow_mut().remove(handle),
            }
            self.invoke(lua, timer.callback.id(), ScopeKind::Handler, ())?;
        }
        Ok(())
    }

    /// Runs a `Start` coroutine, whose body is `xpcall`, until it waits or ends.
    pub fn resume(
        &self,
        lua: &Lua,
        handle: Handle,
        token: &Callback,
        thread: &Thread,
        owner: ModId,
        arguments: impl IntoLuaMulti,
    ) -> CallResult {
        let mut wait = None;
        let result = self.run_as(lua, owner, ScopeKind::Handler, || {
            // The script can get hold of the coroutine, and finish or close it.
            if thread.status() != ThreadStatus::Resumable {
                return Ok(());
            }
            self.task.set(Some(thread.to_pointer()));
            let (first, error): (Value, Value) = thread.resume(arguments)?;
            match first {
                _ if thread.status() == ThreadStatus::Resumable => {
                    wait = Some(first.as_number().unwrap_or(0.0).max(0.0))
                }
                Value::Boolean(false) => return Err(Fault::Raised(error)),
                _ => {}
            }
            self.check_time()
        });
        let (context, mut schedule) = (self.context.borrow(), self.schedule.borrow_mut());
        match wait.filter(|_| result.is_ok() && !self.has_failed(owner)) {
            Some(seconds) => {
                let timer =
                    Timer { callback: token.clone(), due: context.time() + seconds, period: None };
                schedule.set_timer(handle, timer, context.ticks());
            }
            None => schedule.remove(handle),
        }
        result
    }

    /// One iteration and its callbacks. An error in one does not rob the others of their turn.
    pub fn iterate(&self, lua: &Lua, owner: ModId, sets: Sets) -> CallResult {
        let (mut events, mut result, started) = (Vec::new(), Ok(()), Instant::now());
        let mut force = |callback: &Callback, particle: &Particle| {
            let (function, owner) =
                self.functions.borrow().get(callback.id()).filter(|(_, o)| !self.has_failed(*o))?;
            let answer = self.running_as(owner, || self.ask_force(lua, &function, particle));
            answer
                .map_err(|fault| {
                    result =
                        std::mem::replace(&mut result, Ok(())).and(self.blame(lua, owner, fault))
                })
                .ok()
        };
        let mut context = self.context.borrow_mut();
        context.act_as(owner);
        let iterated = context.iterate(sets.0, sets.1, sets.2, &mut force, &mut events);
        drop(context);
        self.purge(lua);
        let (mut result, stepped) = (result.and(iterated.map_err(Fault::from)), Instant::now());
        self.timings.borrow_mut().iterations += stepped - started;
        if events.is_empty() {
            return result;
        }

        let _queued = self.budget().charge(size_of_val(&*events));
        let mut first_origin = result.is_err().then(|| self.origin.take());
        let running = lua.current_thread();
        // Once memory has run out, each further callback would collect all the garbage, and fail.
        let mut is_starved = result.as_ref().is_err_and(|fault| self.is_out_of_memory(fault));
        for event in &events {
            if (result.is_ok() || !is_starved && self.check_time().is_ok())
                && let Err(fault) = self.deliver(lua, &running, event, sets)
            {
                is_starved = self.is_out_of_memory(&fault);
                if result.is_ok() {
                    (result, first_origin) = (Err(fault), Some(self.origin.take()));
                }
            }
            self.context.borrow_mut().conclude(event);
        }
        if let Some(origin) = first_origin {
            self.origin.replace(origin);
        }
        self.timings.borrow_mut().callbacks += stepped.elapsed();
        result
    }

    fn ask_force(&self, lua: &Lua, function: &Value, particle: &Particle) -> CallResult<Vec3> {
        let (Particle { position: p, velocity: v, .. }, user) =
            (particle, whole_if_possible(particle.user));
        let arguments = (p.x, p.y, p.z, v.x, v.y, v.z, particle.age, user);
        let answer: (Value, Value, Value) =
            self.sealing("a force function", || self.protected(lua, function, arguments))?;
        let number = |value| argument::number(value).map(|n| n as f32);
        match (number(&answer.0), number(&answer.1), number(&answer.2)) {
            (Some(x), Some(y), Some(z)) => Ok(Vec3::new(x, y, z)),
            _ if answer.0.is_nil() && answer.1.is_nil() && answer.2.is_nil() => Ok(Vec3::ZERO),
            _ => {
                let given =
                    [answer.0, answer.1, answer.2].map(|value| report::describe(&value)).join(", ");
                Err(Error::invalid("the result of NewForceFunc's fn", "three numbers", given)
                    .into())
            }
        }
    }

    #[inline]
    fn deliver(
        &self,
        lua: &Lua,
        running: &Thread,
        event: &Event,
        (ps, fs, os): Sets,
    ) -> CallResult {
        let scope = || self.context.borrow().scope_for(event);
        let number = |handle: Handle| handle.0 as i64;
        // A particle that an emitter put into another system was in none of these sets' care.
        let own = |set: Option<Handle>| set.filter(|_| event.system == ps).map(number);
        let arguments =
            [Some(number(event.particle)), Some(number(event.system)), own(fs), own(os)];
        let call = |id: u64| {
            let owner = self.functions.borrow().owner(id);
            let (Some(owner), Some(scope)) = (owner, scope()) else { return Ok(()) };
            self.run_as(lua, owner, scope, || {
                match self.tools().caller.call(lua, running, Functions::place(id), arguments)? {
                    Some(error) => Err(Fault::Raised(error)),
                    None => self.check_time(),
                }
            })
        };
        let mut result = event.callback.map_or(Ok(()), call);
        if !event.is_subscribed {
            return result;
        }
        let topic = if event.kind == EventKind::Die {
            Topic::Deaths(event.system)
        } else {
            Topic::Impacts(event.system)
        };
        let mut rest = self.schedule.borrow().present();
        while let Some(id) = { self.schedule.borrow().next_handler(&topic, &mut rest) } {
            result = result.and(call(id));
        }
        result
    }

    pub fn run_mesh_calls(&self, lua: &Lua, calls: &[MeshCall]) -> CallResult {
        calls.iter().try_for_each(|call| {
            self.invoke(lua, call.callback, ScopeKind::Mesh(call), (call.count, call.particle.0))
        })
    }
}
