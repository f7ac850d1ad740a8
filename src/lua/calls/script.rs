//! Handlers, timers, parameters and the effect's life.

use mlua::{Function, MultiValue, Table, Value};

use crate::api::TICK_RATE;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::base::limits::MEMBERS_WARNING;
use crate::base::property::Range;
use crate::data::datum::Datum;
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::lua::binding::argument::{self, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::runtime::instance::Request;
use crate::lua::runtime::outbox::Emitted;
use crate::lua::runtime::packet::Packet;
use crate::lua::runtime::schedule::{Timer, Topic};
use crate::lua::values::describe;

/// Each tick has a time limit of its own, so their number needs one too.
const LONGEST_PREWARM: f32 = 3600.0;

pub fn section() -> Section {
    let mut section = Section::new(
        "The script",
        text! {
            /// A script's top level runs once, and builds its sets. After that the engine calls the
            /// script's handlers and timers. Time passes in ticks of 1/60 s, whatever the frame
            /// rate.
        },
    );
    events(&mut section);
    timers(&mut section);
    section
        .add(entry! {
            /// Declares a parameter and returns its value. The panel and `--set name=value` can
            /// change it. Call this at the top level.
            ///
            /// - `name`: What the user sees.
            /// - `default`: A number, a boolean, a string or a colour. A number that is written
            ///   as an integer gets a slider of whole numbers.
            /// - `options`: A table that may have `min`, `max`, a list of `choices`, and a
            ///   `kind`. With the kind `"curve"`, `"gradient"` or `"vector"`, the default is
            ///   such a table, and `--set` takes it as it is written in Lua.
            ///
            /// ```lua
            /// local rate = dps.Param("rate", 200, { min = 0, max = 5000 })
            /// dps.Set(source, { rate = rate })
            /// dps.SizeOverLife(dps.Param("size", { 1, 0 }, { kind = "curve" }))
            /// ```
            "Param(name, default, options) -> any value"
        })
        .runs(param);
    section
        .add(entry! {
            /// Sets the effect's length. The window starts it again after that time, and an
            /// export ends there.
            ///
            /// - `s`: The length, in seconds.
            ///
            /// ```lua
            /// dps.Duration(4)
            /// ```
            "Duration(s)"
        })
        .runs(|call, seconds: f64| {
            call.context().allow_change()?;
            call.host.instance().duration.set(Some(Range::Positive.check_wide("s", seconds)?));
            Ok(())
        });
    section
        .add(entry! {
            /// Makes the effect repeat exactly, once its first particles are gone. It also sets
            /// `Duration`.
            ///
            /// - `s`: The period in seconds, which is rounded to whole ticks.
            ///
            /// The sources' clocks, all random numbers and `NewTurbulence` repeat. A source's
            /// births in one period are rounded to the nearest whole number, and are at
            /// least 1. `GetTime` and timers go on, so give the same period to whatever you
            /// drive with them. The window plays on without a restart, an instance is not
            /// stopped, and `export --loop` needs no fade.
            ///
            /// ```lua
            /// dps.Loop(2)
            /// ```
            "Loop(s)"
        })
        .runs(|call, seconds: f64| {
            let ticks = (Range::Positive.check_wide("s", seconds)? * TICK_RATE)
                .round()
                .clamp(1.0, u32::MAX.into());
            call.context().set_period(ticks as u64)?;
            call.host.instance().duration.set(Some(ticks / TICK_RATE));
            Ok(())
        });
    section
        .add(entry! {
            /// Simulates some time before the first frame, so that a fire is already burning
            /// when you first see it. `sim` draws no frame, and ignores this.
            ///
            /// - `s`: The time in seconds, up to an hour.
            ///
            /// ```lua
            /// dps.Prewarm(0.5)
            /// ```
            "Prewarm(s)"
        })
        .runs(|call, seconds: f64| {
            if call.context().ticks() > 0 || call.context().allow_change().is_err() {
                return Err(Error::misplaced("only before the first tick").into());
            }
            call.host
                .lifecycle
                .prewarm
                .set(Range::Between(0.0, LONGEST_PREWARM).check_wide("s", seconds)?);
            Ok(())
        });
    section
        .add(entry! {
            /// Returns a table of plain data that survives reloads and restarts. The script and
            /// each mod have their own.
            ///
            /// ```lua
            /// local kept = dps.Persist()
            /// kept.loads = (kept.loads or 0) + 1
            /// ```
            "Persist() -> table kept"
        })
        .runs(|call, ()| persist(call));
    section
        .add(entry! {
            /// Returns the ray under a place in the picture: its origin, and its direction with
            /// length 1.
            ///
            /// - `x`, `y`: The place, from 0 to 1 and from the top left, as the mouse events
            ///   give it.
            ///
            /// ```lua
            /// local x, y, z, dx, dy, dz = dps.Pick(0.5, 0.5)
            /// dps.MoveTo(source, x + 10 * dx, y + 10 * dy, z + 10 * dz)
            /// ```
            "Pick(x, y) -> number x, number y, number z, number dx, number dy, number dz"
        })
        .does(|dps, (x, y): (f32, f32)| {
            Ok(Several(<[_; 2]>::from(dps.pick(x, y)).into_iter().flat_map(|v| v.to_array())))
        });
    section
        .add(entry! {
            /// Runs the script afresh, once the running handler has returned.
            ///
            /// ```lua
            /// dps.On("key", function(key, pressed)
            ///   if key == "r" and pressed then
            ///     dps.Restart()
            ///   end
            /// end)
            /// ```
            "Restart()"
        })
        .runs(|call, ()| {
            call.context().allow_change()?;
            call.host.instance().request.update(|request| request.or(Some(Request::Restart)));
            Ok(())
        });
    section
        .add(entry! {
            /// Ends the program, once the running handler has returned.
            ///
            /// - `code`: The exit status, from 0 to 255. It is 0 by default.
            ///
            /// ```lua
            /// dps.After(10, dps.Quit)
            /// ```
            "Quit(code)"
        })
        .runs(|call, code: Option<u64>| {
            let code = code.unwrap_or(0);
            let code = code
                .try_into()
                .map_err(|_| Error::invalid("code", "a status from 0 to 255", code))?;
            call.host.instance().request.set(Some(Request::Quit(code)));
            Ok(())
        });
    section
}

fn events(section: &mut Section) {
    section
        .add(entry! {
            /// Adds a handler, which is a function that the engine calls when something
            /// happens. The handlers of one event run in the order in which they were added.
            ///
            /// - `event`: One of the names below.
            /// - `fn`: The handler.
            ///
            /// The events, with the arguments that their handlers get:
            ///
            /// - `"update"` (`dt`) comes once a tick.
            /// - `"draw"` comes once a frame. Its handlers have their own random numbers and a
            ///   copy of the particle state, and may not change the simulation.
            /// - `"loaded"` comes after the script and all mods have run.
            /// - `"start"` comes once for each instance, after `"loaded"`. An effect that runs
            ///   alone gets it too.
            /// - `"key"` (`name, pressed`) has names in lower case, such as `"e"`, `"space"`
            ///   and `"left"`.
            /// - `"mouse"` (`button, pressed, x, y`) has the buttons `"left"`, `"right"` and
            ///   `"middle"`. x and y run from 0 to 1, from the top left.
            /// - `"mousemove"` (`x, y`) comes when the mouse moves.
            /// - `"param"` (`name, value`) comes when a parameter changes. A script with no
            ///   such handler is run afresh instead.
            /// - A name with a colon is an event from `Emit`, or from a game.
            ///
            /// ```lua
            /// dps.On("update", function()
            ///   dps.IterateParticles(ps, fs, os)
            /// end)
            /// ```
            "On(event, fn) -> integer handler"
        })
        .runs(|call, (event, function): (String, Function)| {
            add_handler(call, Topic::named(&event)?, function)
        });
    section
        .add(entry! {
            /// Calls the handlers of an event of your own. A game that embeds the effect hears
            /// the event too.
            ///
            /// - `name`: A name with a colon in it, such as `"show:finale"`.
            /// - `...`: The arguments that the handlers get.
            ///
            /// ```lua
            /// dps.On("show:finale", function(count)
            ///   dps.Burst(source, ps, count)
            /// end)
            /// dps.Emit("show:finale", 500)
            /// ```
            "Emit(name, ...)"
        })
        .runs(emit);
    section
        .add(entry! {
            /// Returns the effect's time in seconds. It is 0 at the top level, and n/60 during
            /// the n-th tick. In `"draw"` it may lie between two ticks.
            ///
            /// ```lua
            /// dps.On("update", function()
            ///   dps.MoveTo(source, math.sin(dps.GetTime()), 0, 0)
            /// end)
            /// ```
            "GetTime() -> number seconds"
        })
        .does(|dps, ()| Ok(dps.time()));
}

fn timers(section: &mut Section) {
    section
        .add(entry! {
            /// Calls a function once, later. The call comes before the `"update"` of the tick
            /// in which the time has passed, and never in the present tick.
            ///
            /// - `s`: The delay, in seconds.
            /// - `fn`: The function to call.
            ///
            /// ```lua
            /// dps.After(0.2, function()
            ///   dps.Burst(source, ps, 50)
            /// end)
            /// ```
            "After(s, fn) -> integer timer"
        })
        .runs(|call, (seconds, function): (f64, Function)| {
            set_timer(call, seconds, function, false)
        });
    section
        .add(entry! {
            /// Calls a function again and again, at most once a tick, until you `Remove` the
            /// timer.
            ///
            /// - `s`: The seconds between calls. With 0 it is called in every tick.
            /// - `fn`: The function to call.
            ///
            /// ```lua
            /// dps.Every(0.25, function()
            ///   dps.Burst(source, ps, 50)
            /// end)
            /// ```
            "Every(s, fn) -> integer timer"
        })
        .runs(|call, (seconds, function): (f64, Function)| {
            set_timer(call, seconds, function, true)
        });
    section
        .add(entry! {
            /// Runs a function at once as a task, which can pause itself with `Wait`. `Remove`
            /// ends the task.
            ///
            /// - `fn`: The function to run.
            ///
            /// ```lua
            /// dps.Start(function()
            ///   for count = 10, 30, 10 do
            ///     dps.Burst(source, ps, count)
            ///     dps.Wait(0.1)
            ///   end
            /// end)
            /// ```
            "Start(fn) -> integer task"
        })
        .runs(|call, function: Function| {
            let tools = call.host.tools();
            let thread = call.lua.create_thread(tools.xpcall.clone())?;
            let token =
                call.host.functions.borrow_mut().keep(Value::Thread(thread.clone()), call.owner)?;
            let handle = add_timer(call)?;
            let task = dispatch::Task { handle, token: &token, thread: &thread, owner: call.owner };
            let now = call.context().time();
            dispatch::resume(call.host, call.lua, task, now, (function, &tools.on_error))?;
            Ok(handle)
        });
    section
        .add(entry! {
            /// Pauses the task that `Start` is running. Waits of a tick or more add up with no
            /// drift. No set may be open.
            ///
            /// - `s`: The pause, in seconds.
            ///
            /// ```lua
            /// dps.Start(function()
            ///   dps.Wait(0.1)
            ///   dps.Set(source, { enabled = false })
            /// end)
            /// ```
            "Wait(s)"
        })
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
    call.host.instance().schedule.borrow_mut().add_handler(handle, topic, callback, call.owner)?;
    Ok(handle)
}

fn add_timer(call: &Call) -> CallResult<Handle> {
    let instance = call.host.instance();
    let mut context = call.context();
    let mut schedule = instance.schedule.borrow_mut();
    let handle = context.reserve_handle()?;
    schedule.add_timer(handle, call.owner)?;
    if schedule.timer_count() == MEMBERS_WARNING {
        context.warn_once("there are 10,000 live timers; is one being added in every tick?");
    }
    Ok(handle)
}

fn set_timer(call: &Call, seconds: f64, function: Function, repeats: bool) -> CallResult<Handle> {
    let seconds = Range::NotNegative.check_wide("s", seconds)?;
    let callback = call.keep(function)?;
    let handle = add_timer(call)?;
    let context = call.context();
    let timer = Timer {
        callback,
        due: context.time() + seconds,
        period: repeats.then_some(seconds),
        is_coroutine: false,
    };
    call.host.instance().schedule.borrow_mut().set_timer(handle, timer, context.ticks());
    Ok(handle)
}

fn emit(call: &Call, (name, arguments): (String, MultiValue)) -> CallResult {
    let host = call.host;
    let topic = Topic::own(&name)?;
    if host.emitted.borrow().is_some() {
        queue_for_game(call, name, &arguments)?;
    }

    // What is emitted while drawing would let the frame rate change the spawner.
    if host.sent.borrow().is_some() && call.context().allow_change().is_ok() {
        let packet = Packet::new(host.budget(), call.lua, topic.clone(), &arguments)?;
        host.sent.borrow_mut().get_or_insert_default().push(packet);
    }
    dispatch::emit(host, call.lua, &topic, arguments)
}

fn queue_for_game(call: &Call, name: String, arguments: &MultiValue) -> CallResult {
    let mut data = Vec::new();
    let mut charge = call.host.budget().reserve(Emitted::OVERHEAD)?;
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
    Param::check_name(&name)?;
    let mut options = argument::options(options, &["min", "max", "choices", "kind"])?;
    let min: Option<f64> = options.read("min")?;
    let max: Option<f64> = options.read("max")?;
    let list: Option<Table> = options.read("choices")?;
    let kind: Option<String> = options.read("kind")?;
    let read = |name, value: &Value| {
        kind.as_ref().map_or_else(
            || ParamValue::of(name, value),
            |kind| ParamValue::of_kind(kind, Datum::of_small(value), describe(value)),
        )
    };
    let default = read("default", &default)?;
    let mut choices = Vec::new();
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
    let param = Param { name, value: default.clone(), default, min, max, choices, is_input: false };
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
