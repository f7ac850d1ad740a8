//! Calling a script's functions: handlers, timers and coroutines.

use dps_sandbox::native::Plain;
use mlua::thread::ThreadStatus;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, MultiValue, Thread, Value};

use super::failure;
use super::fault::{CallResult, Fault};
use super::functions::Functions;
use super::host::Host;
use super::schedule::{Timer, Topic};
use crate::api::{ScopeKind, TICK_RATE};
use crate::base::error::Error;
use crate::base::handle::{Handle, ModId};
use crate::base::limits::DEPTH;
use crate::package::script_error::ScriptErrorKind;
use crate::sim::event::Callback;

/// Calls a function, and gives its first few results. Its error comes back as it was raised.
#[inline]
pub fn protected<R: FromLuaMulti>(
    host: &Host,
    lua: &Lua,
    function: &Value,
    arguments: impl IntoLuaMulti,
) -> CallResult<R> {
    let tools = host.tools();
    let (succeeded, mut results): (bool, MultiValue) =
        tools.xpcall.call((function, &tools.on_error, arguments))?;
    if !succeeded {
        return Err(Fault::Raised(results.pop_front().unwrap_or_default()));
    }
    check_time(host)?;
    Ok(R::from_lua_multi(results, lua)?)
}

/// A `pcall` in tail position can return with the time limit's error in its hands.
#[inline]
pub fn check_time(host: &Host) -> CallResult {
    if host.budget().is_expired() { Err(host.budget().out_of_time().into()) } else { Ok(()) }
}

/// Runs something of `owner`'s within a scope of its own.
#[inline]
pub fn run_as(
    host: &Host,
    lua: &Lua,
    owner: ModId,
    scope: ScopeKind,
    work: impl FnOnce() -> CallResult,
) -> CallResult {
    if host.mods.has_failed(owner) {
        return Ok(());
    }
    let saved = {
        let mut context = host.context.borrow_mut();
        context.act_as(owner);
        context.enter(scope)
    };
    let mut result = running_as(host, owner, work);
    if let Err(error) = host.context.borrow_mut().leave(saved) {
        result = result.and(Err(error.into()));
    }
    if let Err(fault) = result {
        result = failure::blame(host, lua, owner, fault);
    }
    // A mod that failed in a nested call has run on until now, and may have made more.
    if host.mods.has_failed(owner) {
        host.mods.to_purge.borrow_mut().push((owner, ScriptErrorKind::Runtime));
    }
    failure::purge(host, lua);
    result
}

#[inline]
pub fn running_as<R>(host: &Host, owner: ModId, work: impl FnOnce() -> R) -> R {
    let caller = host.stack.running.get();
    switch_to(host, owner);
    let result = host.stack.unable_to_wait(work);
    switch_to(host, caller);
    result
}

#[inline]
fn switch_to(host: &Host, owner: ModId) {
    if host.stack.running.replace(owner) != owner {
        host.heap.ledger.switch_to(owner);
        share_string_methods(host, owner);
    }
}

/// Lets `("x"):trim()` find what this mod, and no other, has added to `string`.
pub fn share_string_methods(host: &Host, owner: ModId) {
    let globals = host.mods.envs.borrow()[owner].globals.clone();
    let own =
        globals.and_then(|globals| globals.raw_get::<Value>("string").ok()).filter(Value::is_table);
    _ = host.heap.leniently(|| host.tools().string_fallback.raw_set("__index", own));
}

#[inline]
pub fn invoke(
    host: &Host,
    lua: &Lua,
    id: u64,
    scope: ScopeKind,
    arguments: impl IntoLuaMulti,
) -> CallResult {
    let Some((function, owner)) = host.functions.borrow().get(id) else { return Ok(()) };
    run_as(host, lua, owner, scope, || protected(host, lua, &function, arguments))
}

/// Runs a topic's handlers in the order added. Those of the engine's own events stop for a
/// `Restart` or `Quit`.
pub fn announce(
    host: &Host,
    lua: &Lua,
    topic: &Topic,
    scope: ScopeKind,
    arguments: impl IntoLuaMulti + Clone,
) -> CallResult {
    let mut rest = host.instance().schedule.borrow().present();
    let is_nested = matches!(topic, Topic::Own(_));
    let is_wanted =
        || is_nested || *topic == Topic::Draw || host.instance().request.get().is_none();
    while let Some(id) =
        { host.instance().schedule.borrow().next_handler(topic, &mut rest) }.filter(|_| is_wanted())
    {
        invoke(host, lua, id, scope, arguments.clone())?;
    }
    Ok(())
}

fn run_timers(host: &Host, lua: &Lua) -> CallResult {
    let tick = host.context.borrow().ticks();
    while host.instance().request.get().is_none() {
        let Some((handle, timer)) = host.instance().schedule.borrow_mut().take_due(tick) else {
            break;
        };
        let found = host.functions.borrow().get(timer.callback.id());
        if let Some((Value::Thread(thread), owner)) = found {
            let task = Task { handle, token: &timer.callback, thread: &thread, owner };
            // After a wait of less than a tick it runs late, and that is not made up for.
            let is_late = timer.tick() < tick;
            let clock = if is_late { host.context.borrow().time() } else { timer.due };
            resume(host, lua, task, clock, ())?;
            continue;
        }
        match timer.period {
            Some(period) => host.instance().schedule.borrow_mut().set_timer(
                handle,
                Timer { due: timer.due + period, ..timer.clone() },
                tick,
            ),
            None => host.instance().schedule.borrow_mut().remove(handle),
        }
        invoke(host, lua, timer.callback.id(), ScopeKind::Handler, ())?;
    }
    Ok(())
}

/// A `Start` coroutine, whose body is `xpcall`.
pub struct Task<'a> {
    pub handle: Handle,
    pub token: &'a Callback,
    pub thread: &'a Thread,
    pub owner: ModId,
}

/// Runs a task until it waits or ends. The wait counts from its own `clock`.
pub fn resume(
    host: &Host,
    lua: &Lua,
    Task { handle, token, thread, owner }: Task,
    clock: f64,
    arguments: impl IntoLuaMulti,
) -> CallResult {
    let mut wait = None;
    let result = run_as(host, lua, owner, ScopeKind::Handler, || {
        // The script can get hold of the coroutine, and finish or close it.
        if thread.status() != ThreadStatus::Resumable {
            return Ok(());
        }
        host.stack.task.set(Some(thread.to_pointer()));
        let (first, error): (Value, Value) = thread.resume(arguments)?;
        match first {
            _ if thread.status() == ThreadStatus::Resumable => {
                wait = Some(first.as_number().unwrap_or(0.0).max(0.0))
            }
            Value::Boolean(false) => return Err(Fault::Raised(error)),
            _ => {}
        }
        check_time(host)
    });
    let instance = host.instance();
    let context = host.context.borrow();
    let mut schedule = instance.schedule.borrow_mut();
    match wait.filter(|_| result.is_ok() && !host.mods.has_failed(owner)) {
        Some(seconds) => {
            let timer = Timer {
                callback: token.clone(),
                due: clock + seconds,
                period: None,
                is_coroutine: true,
            };
            schedule.set_timer(handle, timer, context.ticks());
        }
        None => schedule.remove(handle),
    }
    result
}

/// Runs the handlers of an event of a script's own.
pub fn emit(host: &Host, lua: &Lua, topic: &Topic, arguments: MultiValue) -> CallResult {
    Error::check_limit(host.stack.emit_depth.get() + 1, DEPTH, "nested Emit calls")?;
    host.stack.emit_depth.update(|depth| depth + 1);
    let result = announce(host, lua, topic, ScopeKind::Handler, arguments);
    host.stack.emit_depth.update(|depth| depth - 1);
    result
}

/// As [`announce`], for the `"update"` handlers, by the cheapest kind of call.
#[inline]
fn update(host: &Host, lua: &Lua) -> CallResult {
    let mut rest = host.instance().schedule.borrow().present();
    while let Some(id) =
        { host.instance().schedule.borrow().next_handler(&Topic::Update, &mut rest) }
            .filter(|_| host.instance().request.get().is_none())
    {
        let Some(owner) = host.functions.borrow().owner(id) else { continue };
        run_as(host, lua, owner, ScopeKind::Handler, || {
            match host.tools().caller.call(
                lua,
                &host.tools().main_thread,
                Functions::place(id),
                [Plain::Number(TICK_RATE.recip())],
            )? {
                Some(error) => Err(Fault::Raised(error)),
                None => check_time(host),
            }
        })?;
    }
    Ok(())
}

/// The first part of a tick: the timers that are due, and then the `"update"` handlers.
pub fn begin_tick(host: &Host, lua: &Lua) -> CallResult {
    if !host.context.borrow().is_stopped() {
        run_timers(host, lua)?;
    }
    update(host, lua)
}

/// Runs the handlers for what the instances that it has spawned have emitted.
pub fn deliver_mail(host: &Host, lua: &Lua) -> CallResult {
    for (sender, packet) in host.spawner.take_mail() {
        if host.instance().has_handlers(&packet.topic) {
            let mut arguments = packet.unpack(lua)?;
            arguments.push_front(Value::Integer(sender.0 as i64));
            emit(host, lua, &packet.topic, arguments)?;
        }
    }
    Ok(())
}
