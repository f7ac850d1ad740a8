//! Handlers, timers, parameters and the effect's life.

use mlua::{Function, MultiValue, Table, Value};

use crate::api::TICK_RATE;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::base::limits::MEMBERS_WARNING;
use crate::base::property::Range;
use crate::lua::binding::argument::{self, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::Section;
use crate::lua::instances::library::Role;
use crate::lua::instances::nested::Nested;
use crate::lua::instances::packet::Packet;
use crate::lua::runtime::datum::Datum;
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::runtime::host::Request;
use crate::lua::runtime::outbox::Emitted;
use crate::lua::runtime::params::{Param, ParamValue};
use crate::lua::runtime::schedule::{Timer, Topic};

/// Each tick has a time limit of its own, so their number needs one too.
const LONGEST_PREWARM: f32 = 3600.0;

pub fn section() -> Section {
    let mut s = Section::new(
        "The script",
        "The top level runs once and builds sets. Handlers then drive them. A tick is 1/60 s of effect time, \
         whatever the frame rate.",
    );
    events(&mut s);
    timers(&mut s);
    s.add(
        "Param(name, default, options) -> any value",
        "A number, boolean, string or colour that `--set name=value` or the panel can override. `options` may have \
         `min`, `max` and `choices`. Its `kind` may be `\"curve\"`, `\"gradient\"` or `\"vector\"`, for a table that the panel edits as such, \
         and that `--set` takes as it is written in Lua. A default written as an integer gets a slider of whole numbers. Declare \
         parameters at the top level.",
    )
    .example("local rate = dps.Param(\"rate\", 200, { min = 0, max = 5000 })\ndps.Set(source, { rate = rate })\ndps.SizeOverLife(dps.Param(\"size\", { 1, 0 }, { kind = \"curve\" }))")
    .runs(param);
    s.add("Duration(s)", "The effect's length. The window loops it, and an export ends there.")
        .example("dps.Duration(4)")
        .runs(|call, seconds: f64| {
            call.context().allow_change()?;
            call.host.lifecycle.duration.set(Some(Range::Positive.check_wide("s", seconds)?));
            Ok(())
        });
    s.add("Loop(s)", "Sets `Duration`, rounded to whole ticks, and has the effect repeat with that period once its first particles are gone. \
        The sources' clocks, all random numbers and `NewTurbulence` repeat. A source's births in a period are rounded to the nearest whole number, and at least 1. \
        `GetTime` and timers go on, so give what you drive with them the same period. \
        The window plays on without a restart, an instance is not stopped, and `export --loop` needs no fade.")
        .example("dps.Loop(2)")
        .runs(|call, seconds: f64| {
            let ticks = (Range::Positive.check_wide("s", seconds)? * TICK_RATE).round().clamp(1.0, u32::MAX.into());
            call.context().set_period(ticks as u64)?;
            call.host.lifecycle.duration.set(Some(ticks / TICK_RATE));
            Ok(())
        });
    s.add("Prewarm(s)", "The time, up to an hour, that is simulated before the first frame. `sim` draws no frame, and ignores it.")
        .example("dps.Prewarm(0.5)")
        .runs(|call, seconds: f64| {
            if call.context().ticks() > 0 || call.context().allow_change().is_err() {
                return Err(Error::misplaced("only before the first tick").into());
            }
            call.host.lifecycle.prewarm.set(Range::Between(0.0, LONGEST_PREWARM).check_wide("s", seconds)?);
            Ok(())
        });
    s.add("Persist() -> table kept", "A table of plain data that survives reloads and restarts. The script and each mod have their own.")
        .example("local kept = dps.Persist()\nkept.loads = (kept.loads or 0) + 1")
        .runs(|call, ()| persist(call));
    s.add(
        "Pick(x, y) -> number x, number y, number z, number dx, number dy, number dz",
        "The ray in the world under a mouse position: its origin and its unit direction.",
    )
    .example("local x, y, z, dx, dy, dz = dps.Pick(0.5, 0.5)\ndps.MoveTo(source, x + 10 * dx, y + 10 * dy, z + 10 * dz)")
    .does(|dps, (x, y): (f32, f32)| Ok(Several(<[_; 2]>::from(dps.pick(x, y)).into_iter().flat_map(|v| v.to_array()))));
    s.add("Restart()", "Runs the script afresh when the running handler returns.")
        .example("dps.On(\"key\", function(key, pressed)\n  if key == \"r\" and pressed then dps.Restart() end\nend)")
        .runs(|call, ()| {
            call.context().allow_change()?;
            call.host.lifecycle.request.update(|request| request.or(Some(Request::Restart)));
            Ok(())
        });
    s.add(
        "Quit(code)",
        "Ends the program, with status 0 or `code`, when the running handler returns.",
    )
    .example("dps.After(10, dps.Quit)")
    .runs(|call, code: Option<u64>| {
        let code = code.unwrap_or(0);
        let code =
            code.try_into().map_err(|_| Error::invalid("code", "a status from 0 to 255", code))?;
        call.host.lifecycle.request.set(Some(Request::Quit(code)));
        Ok(())
    });
    s
}

fn events(s: &mut Section) {
    s.add(
        "On(event, fn) -> integer handler",
        "Adds a handler. Handlers run in the order added.\n\n\
         | Event | Arguments | When |\n| --- | --- | --- |\n\
         | `\"update\"` | `dt` | Once a tick. |\n\
         | `\"draw\"` | | Once a frame. It has its own random numbers and a copy of the particle state, and may not change the simulation. |\n\
         | `\"loaded\"` | | After the script and all mods have run. |\n\
         | `\"start\"` | | Once for each instance, after `\"loaded\"`; also in an effect that is run alone. |\n\
         | `\"key\"` | `name, pressed` | Names are lower case: `\"e\"`, `\"space\"`, `\"left\"`. |\n\
         | `\"mouse\"` | `button, pressed, x, y` | `\"left\"`, `\"right\"` or `\"middle\"`; x and y run from 0 to 1, from the top left. |\n\
         | `\"mousemove\"` | `x, y` | |\n\
         | `\"param\"` | `name, value` | A parameter changed. A script with no such handler is run afresh. |\n\
         | a name with a colon | those of `Emit` | An event of the script's own, or from a game. |",
    )
    .example("dps.On(\"update\", function() dps.IterateParticles(ps, fs, os) end)")
    .runs(|call, (event, function): (String, Function)| add_handler(call, Topic::named(&event)?, function));
    s.add("Emit(name, ...)", "Calls the handlers of an event whose name has a colon. A game that embeds the effect hears it too.")
        .example("dps.On(\"show:finale\", function(count) dps.Burst(source, ps, count) end)\ndps.Emit(\"show:finale\", 500)")
        .runs(emit);
    s.add("GetTime() -> number seconds", "Effect time: 0 at the top level, and n/60 during the n-th tick. In `\"draw\"` it may lie between two ticks.")
        .example("dps.On(\"update\", function() dps.MoveTo(source, math.sin(dps.GetTime()), 0, 0) end)")
        .does(|dps, ()| Ok(dps.time()));
}

fn timers(s: &mut Section) {
    s.add("After(s, fn) -> integer timer", "Calls `fn` once, before the `\"update\"` of the tick in which `s` seconds have passed, and never in this tick.")
        .example("dps.After(0.2, function() dps.Burst(source, ps, 50) end)")
        .runs(|call, (seconds, function): (f64, Function)| set_timer(call, seconds, function, false));
    s.add(
        "Every(s, fn) -> integer timer",
        "Calls `fn` every `s` seconds, at most once a tick, until the timer is removed.",
    )
    .example("dps.Every(0.25, function() dps.Burst(source, ps, 50) end)")
    .runs(|call, (seconds, function): (f64, Function)| set_timer(call, seconds, function, true));
    s.add("Start(fn) -> integer task", "Runs `fn` at once, as a coroutine that `Wait` suspends. `Remove` ends it.")
        .example("dps.Start(function()\n  for count = 10, 30, 10 do\n    dps.Burst(source, ps, count)\n    dps.Wait(0.1)\n  end\nend)")
        .runs(|call, function: Function| {
            let tools = call.host.tools();
            let thread = call.lua.create_thread(tools.xpcall.clone())?;
            let token = call.host.functions.borrow_mut().keep(Value::Thread(thread.clone()), call.owner)?;
            let handle = add_timer(call)?;
            let task = dispatch::Task { handle, token: &token, thread: &thread, owner: call.owner };
            let now = call.context().time();
            dispatch::resume(call.host, call.lua, task, now, (function, &tools.on_error))?;
            Ok(handle)
        });
    s.add(
        "Wait(s)",
        "Suspends the function that `Start` is running, as a timer would. Waits of a tick or more add up with no drift. No set may be open.",
    )
    .example("dps.Start(function()\n  dps.Wait(0.1)\n  dps.Set(source, { enabled = false })\nend)")
    .runs(|call, seconds: f64| -> CallResult {
        let seconds = Range::NotNegative.check_wide("s", seconds)?;
        call.context().allow_change()?;
        if call.host.stack.task.get() != Some(call.lua.current_thread().to_pointer()) {
            return Err(Error::misplaced(
                "only in the function that Start runs, not in a handler or callback",
            )
            .into());
        }
        call.context().expect_all_closed()?;
        Err(Fault::Wait(seconds))
    });
}

pub fn add_handler(call: &Call, topic: Topic, function: Function) -> CallResult<Handle> {
    let handle = call.context().reserve_handle()?;
    let callback = call.keep(function)?;
    call.host.schedule.borrow_mut().add_handler(handle, topic, callback, call.owner)?;
    Ok(handle)
}

fn add_timer(call: &Call) -> CallResult<Handle> {
    let (mut context, mut schedule) = (call.context(), call.host.schedule.borrow_mut());
    let handle = context.reserve_handle()?;
    schedule.add_timer(handle, call.owner)?;
    if schedule.timer_count() == MEMBERS_WARNING {
        context.warn_once("there are 10,000 live timers; is one being added in every tick?");
    }
    Ok(handle)
}

fn set_timer(call: &Call, seconds: f64, function: Function, repeats: bool) -> CallResult<Handle> {
    let seconds = Range::NotNegative.check_wide("s", seconds)?;
    let (callback, handle, context) = (call.keep(function)?, add_timer(call)?, call.context());
    let timer = Timer {
        callback,
        due: context.time() + seconds,
        period: repeats.then_some(seconds),
        is_coroutine: false,
    };
    call.host.schedule.borrow_mut().set_timer(handle, timer, context.ticks());
    Ok(handle)
}

fn emit(call: &Call, (name, arguments): (String, MultiValue)) -> CallResult {
    let (host, topic) = (call.host, Topic::own(&name)?);
    if host.emitted.borrow().is_some() {
        queue_for_game(call, name, &arguments)?;
    }
    let nested = Nested::of(host);
    // What is emitted while drawing would let the frame rate change the spawner.
    if nested.role == Role::InScript && call.context().allow_change().is_ok() {
        let packet = Packet::new(host, call.lua, topic.clone(), &arguments)?;
        nested.sent.borrow_mut().push(packet);
    }
    dispatch::emit(host, call.lua, &topic, arguments)
}

fn queue_for_game(call: &Call, name: String, arguments: &MultiValue) -> CallResult {
    let (mut data, mut charge) = (Vec::new(), call.host.budget().reserve(Emitted::OVERHEAD)?);
    for argument in arguments {
        data.push(Datum::of(argument, &mut charge)?.unwrap_or_else(|| {
            call.context().warn_once(
                "the game got nil for a table in Emit that holds itself, is too large or too deep, \
                 or has a key that is not a number, a string or a boolean",
            );
            Datum::Nil
        }));
    }
    if let Some(outbox) = &mut *call.host.emitted.borrow_mut() {
        let mod_name =
            (call.owner != 0).then(|| call.host.mods.envs.borrow()[call.owner].name().into());
        outbox.push(call.owner, Emitted { name, data, instance: None, mod_name });
    }
    Ok(())
}

fn param(
    call: &Call,
    (name, default, options): (String, Value, Option<Table>),
) -> CallResult<Value> {
    const LONGEST: usize = 4096;
    if name.is_empty() || name.contains('=') || name.len() > 200 {
        return Err(Error::invalid(
            "name",
            "a short name with no '='",
            format!("{:?}", crate::base::error::abridged(&name)),
        )
        .into());
    }
    let mut options = argument::options(options, &["min", "max", "choices", "kind"])?;
    let (min, max, list): (Option<f64>, Option<f64>, Option<Table>) =
        (options.read("min")?, options.read("max")?, options.read("choices")?);
    let kind: Option<String> = options.read("kind")?;
    let read = |name, value: &Value| {
        kind.as_ref()
            .map_or_else(|| ParamValue::of(name, value), |kind| ParamValue::of_kind(kind, value))
    };
    let (default, mut choices) = (read("default", &default)?, Vec::new());
    let mut length = default.to_string().len();
    for choice in list.iter().flat_map(Table::sequence_values) {
        length += 1 + choices.push_mut(read("choices", &choice?)?).to_string().len();
        Error::check_limit(length, LONGEST, "characters in a parameter's values")?;
    }
    Error::check_limit(length, LONGEST, "characters in a parameter's values")?;
    if min.or(max).is_some() && default.bounded_numbers().is_empty() {
        return Err(
            Error::invalid("default", "a number, as there is a min or a max", default).into()
        );
    }
    let param = Param { name, value: default.clone(), default, min, max, choices };
    let value = call.host.params.borrow_mut().declare(param, call.owner)?.clone();
    Ok(value.to_lua(call.lua)?)
}

fn persist(call: &Call) -> CallResult<Table> {
    let (name, table) = {
        let env = &call.host.mods.envs.borrow()[call.owner];
        (env.name().to_owned(), env.persist.clone())
    };
    let restored = || {
        call.host
            .persisted
            .at_start
            .get(&name)
            .map_or_else(|| call.lua.create_table(), |kept| kept.restore(call.lua))
    };
    let table = table.map_or_else(restored, Ok)?;
    call.host.mods.envs.borrow_mut()[call.owner].persist = Some(table.clone());
    Ok(table)
}
