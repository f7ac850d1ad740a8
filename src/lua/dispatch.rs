//! Calling a script's functions: handlers, timers, coroutines and callbacks. A mod's error stops
//! here, and takes the mod out; the script's goes on up.

use std::time::Instant;

use glam::Vec3;
use mlua::thread::ThreadStatus;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, MultiValue, Thread, Value};

use super::argument;
use super::host::{Fault, Host, Origin, Outcome, Standing};
use super::options::{Message, whole_if_possible};
use super::report::{self, ScriptError};
use super::schedule::{Timer, Topic};
use crate::api::{Entry, MeshCall};
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::sim::event::{Callback, Event, EventKind};
use crate::sim::particle::Particle;
use crate::sim::world::Owner;

/// The sets of one `IterateParticles`.
pub type Sets = (Handle, Option<Handle>, Option<Handle>);

impl Host {
    /// The message handler. An error that is only passing through keeps its first traceback.
    pub fn note_origin(&self, lua: &Lua, error: &Value) {
        if let Ok(mut origin) = self.origin.try_borrow_mut()
            && origin.as_ref().is_none_or(|known| known.blamed.is_none() || known.error != *error)
        {
            *origin = Some(Origin {
                error: error.clone(),
                traceback: report::traceback(lua),
                blamed: None,
            });
        }
    }

    /// Calls a function, and gives its first few results. Its error comes back as it was raised.
    #[inline]
    pub fn protected<R: FromLuaMulti>(
        &self,
        lua: &Lua,
        function: &Value,
        arguments: impl IntoLuaMulti,
    ) -> Outcome<R> {
        let tools = self.tools();
        let (succeeded, mut results): (bool, MultiValue) =
            tools.xpcall.call((function, &tools.on_error, arguments))?;
        if !succeeded {
            return Err(Fault::Raised(results.pop_front().unwrap_or_default()));
        }
        // A `pcall` in tail position can return with the time limit's error in its hands.
        if self.budget().is_expired() {
            return Err(self.budget().out_of_time().into());
        }
        Ok(R::from_lua_multi(results, lua)?)
    }

    /// Runs something of `owner`'s within a scope of its own.
    #[inline]
    pub fn run_as(
        &self,
        lua: &Lua,
        owner: Owner,
        entry: Entry,
        work: impl FnOnce() -> Outcome,
    ) -> Outcome {
        if self.has_failed(owner) {
            return Ok(());
        }
        let saved = {
            let mut context = self.context.borrow_mut();
            context.act_as(owner);
            context.enter(entry)
        };
        let result = self.running_as(owner, work);
        let left = self.context.borrow_mut().leave(saved);
        let result =
            result.and(left.map_err(Fault::from)).or_else(|fault| self.blame(lua, owner, fault));
        self.purge();
        result
    }

    #[inline]
    fn running_as<R>(&self, owner: Owner, work: impl FnOnce() -> R) -> R {
        let caller = self.running.get();
        self.switch_to(owner);
        let result = self.unable_to_wait(work);
        self.switch_to(caller);
        result
    }

    #[inline]
    fn switch_to(&self, owner: Owner) {
        if self.running.replace(owner) != owner {
            self.share_string_methods(owner);
        }
    }

    /// Lets `("x"):trim()` find what this party, and no other, has added to `string`.
    pub fn share_string_methods(&self, owner: Owner) {
        let globals = self.parties.borrow()[owner].globals.clone();
        let own = globals
            .and_then(|globals| globals.raw_get::<Value>("string").ok())
            .filter(Value::is_table);
        _ = self.heap.leniently(|| self.tools().string_fallback.raw_set("__index", own));
    }

    #[inline]
    fn has_failed(&self, owner: Owner) -> bool {
        owner != 0 && self.parties.borrow()[owner].standing == Standing::Failed
    }

    #[cold]
    pub fn blame(&self, lua: &Lua, owner: Owner, fault: Fault) -> Outcome {
        let error = self.raised(lua, fault, String::new);
        let origin = self.origin.take().filter(|origin| origin.error == error);
        let mut origin =
            origin.unwrap_or(Origin { error: error.clone(), traceback: Vec::new(), blamed: None });
        let culprit = *origin.blamed.get_or_insert(owner);
        self.origin.replace(Some(origin));
        if owner == 0 || culprit == 0 || self.watch.is_cancelled() {
            return Err(Fault::Raised(error));
        }
        let report = self.report(lua, owner, Fault::Raised(error));
        if self.budget().is_expired() {
            self.watch.start();
        }
        self.fail_mod(owner, report);
        Ok(())
    }

    /// Describes an error that nothing caught.
    pub fn report(&self, lua: &Lua, owner: Owner, fault: Fault) -> ScriptError {
        let (error, expired) = (self.raised(lua, fault, String::new), self.budget().is_expired());
        let traceback = self
            .origin
            .take()
            .filter(|origin| origin.error == error)
            .map_or(Vec::new(), |o| o.traceback);
        let mut message = match self.sealing("an error's __tostring", || report::message_of(&error))
        {
            _ if expired => self.budget().out_of_time().to_string(),
            message if message.ends_with("not enough memory") => {
                self.budget().out_of_memory().to_string()
            }
            message => message,
        };
        if report::leading_site(&message).is_none() {
            let file = self.parties.borrow()[owner]
                .as_mod
                .as_ref()
                .map_or(self.script.name().into(), |m| m.entry_name());
            let place = traceback
                .first()
                .and_then(|frame| frame.split_once(": in "))
                .map_or(&*file, |(place, _)| place);
            if !message.starts_with(&format!("{place}: ")) {
                message = format!("{place}: {message}");
            }
        }
        let line = report::leading_site(&message).and_then(|(file, number)| {
            let sources = self.sources.borrow();
            let text =
                sources.get(file)?.split(|byte| *byte == b'\n').nth(number.checked_sub(1)?)?;
            Some((number, String::from_utf8_lossy(&text[..text.len().min(200)]).into()))
        });
        ScriptError { message, traceback, line }
    }

    /// Names a mod's failure once, and fails those that depend on it.
    pub fn fail_mod(&self, owner: Owner, error: ScriptError) {
        let mut failures = vec![(owner, error)];
        while let Some((owner, error)) = failures.pop() {
            let mut parties = self.parties.borrow_mut();
            if std::mem::replace(&mut parties[owner].standing, Standing::Failed) == Standing::Failed
            {
                continue;
            }
            (parties[owner].globals, parties[owner].exports) = (None, Value::Nil);
            let name = parties[owner].name().to_owned();
            for (other, found) in parties
                .iter()
                .enumerate()
                .filter_map(|(other, p)| Some((other, p.as_mod.as_ref()?)))
            {
                if found.depends.contains(&name) && found.problem.is_none() {
                    let cause = format!("it depends on '{name}', which was taken out");
                    failures.push((other, Error::file(found.entry_name(), cause).into()));
                }
            }
            drop(parties);
            self.must_purge.set(true);
            self.say(Message::ModFailed(name, error));
        }
    }

    /// Takes out what failed mods have made. It waits for the state machine to be free.
    #[inline]
    pub fn purge(&self) {
        if !self.must_purge.take() {
            return;
        }
        let is_gone = |callback: &Callback| {
            self.functions.borrow().owner(callback.id()).is_some_and(|o| self.has_failed(o))
        };
        self.schedule.borrow_mut().remove_where(is_gone);
        self.names.borrow_mut().retain(|_, (_, owner, _)| !self.has_failed(*owner));
        for owner in (0..self.parties.borrow().len()).filter(|owner| self.has_failed(*owner)) {
            self.context.borrow_mut().remove_all_of(owner);
        }
    }

    #[inline]
    fn invoke(&self, lua: &Lua, id: u64, entry: Entry, arguments: impl IntoLuaMulti) -> Outcome {
        let Some((function, owner)) = self.functions.borrow().get(id) else { return Ok(()) };
        self.run_as(lua, owner, entry, || self.protected(lua, &function, arguments))
    }

    /// Runs a topic's handlers in the order added. Those of the engine's own events stop for a
    /// `Restart` or `Quit`.
    pub fn announce(
        &self,
        lua: &Lua,
        topic: &Topic,
        entry: Entry,
        arguments: impl IntoLuaMulti + Clone,
    ) -> Outcome {
        let mut rest = self.schedule.borrow().present();
        let is_nested = matches!(topic, Topic::Own(_));
        let is_wanted = || is_nested || *topic == Topic::Draw || self.request.get().is_none();
        while let Some(id) =
            { self.schedule.borrow().next_handler(topic, &mut rest) }.filter(|_| is_wanted())
        {
            self.invoke(lua, id, entry, arguments.clone())?;
        }
        Ok(())
    }

    pub fn run_timers(&self, lua: &Lua) -> Outcome {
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
            self.invoke(lua, timer.callback.id(), Entry::Handler, ())?;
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
        owner: Owner,
        arguments: impl IntoLuaMulti,
    ) -> Outcome {
        let mut wait = None;
        let result = self.run_as(lua, owner, Entry::Handler, || {
            // The script can get hold of the coroutine, and finish or close it.
            if thread.status() != ThreadStatus::Resumable {
                return Ok(());
            }
            self.task.set(Some(thread.to_pointer()));
            let (first, error): (Value, Value) =
                self.watch.reaching(thread, || thread.resume(arguments))?;
            match first {
                _ if thread.status() == ThreadStatus::Resumable => {
                    wait = Some(first.as_number().unwrap_or(0.0).max(0.0))
                }
                Value::Boolean(false) => return Err(Fault::Raised(error)),
                _ => {}
            }
            if self.budget().is_expired() {
                Err(self.budget().out_of_time().into())
            } else {
                Ok(())
            }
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
    pub fn iterate(&self, lua: &Lua, owner: Owner, sets: Sets) -> Outcome {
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
        self.purge();
        let (mut result, stepped) = (result.and(iterated.map_err(Fault::from)), Instant::now());
        self.timings.borrow_mut().iterations += stepped - started;
        if events.is_empty() {
            return result;
        }

        let mut first_origin = result.is_err().then(|| self.origin.take());
        for event in &events {
            if result.is_ok() || self.budget().check().is_ok() {
                result = result.and(self.deliver(lua, event, sets));
                first_origin = first_origin.or_else(|| result.is_err().then(|| self.origin.take()));
            }
            self.context.borrow_mut().conclude(event);
        }
        if let Some(origin) = first_origin {
            self.origin.replace(origin);
        }
        self.timings.borrow_mut().callbacks += stepped.elapsed();
        result
    }

    fn ask_force(&self, lua: &Lua, function: &Value, particle: &Particle) -> Outcome<Vec3> {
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
    fn deliver(&self, lua: &Lua, event: &Event, (ps, fs, os): Sets) -> Outcome {
        let entry = || self.context.borrow().entry_for(event);
        let number = |handle: Handle| handle.0 as i64;
        // A particle that an emitter put into another system was in none of these sets' care.
        let own = |set: Option<Handle>| set.filter(|_| event.system == ps).map(number);
        let arguments = (number(event.particle), number(event.system), own(fs), own(os));
        let mut result = Ok(());
        if let (Some(id), Some(entry)) = (event.callback, entry()) {
            result = self.invoke(lua, id, entry, arguments);
        }
        if !event.is_heard {
            return result;
        }
        let topic = if event.kind == EventKind::Die {
            Topic::Deaths(event.system)
        } else {
            Topic::Impacts(event.system)
        };
        let mut rest = self.schedule.borrow().present();
        while let (Some(id), Some(entry)) =
            ({ self.schedule.borrow().next_handler(&topic, &mut rest) }, entry())
        {
            result = result.and(self.invoke(lua, id, entry, arguments));
        }
        result
    }

    pub fn run_mesh_calls(&self, lua: &Lua, calls: &[MeshCall]) -> Outcome {
        calls.iter().try_for_each(|call| {
            self.invoke(lua, call.callback, Entry::Mesh(call), (call.count, call.particle.0))
        })
    }
}
