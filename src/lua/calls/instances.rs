//! Effects within effects.

use glam::{DVec3, Vec3};
use mlua::{MultiValue, Table, Value};

use super::properties;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{self, Properties, Range};
use crate::data::param_value::ParamValue;
use crate::geometry::pose::Pose;
use crate::geometry::turn::turn_by;
use crate::lua::binding::argument::{self, Arguments, Choice, Constant, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::runtime::host::Host;
use crate::lua::runtime::made::Recall;
use crate::lua::runtime::packet::Packet;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::{Factors, SCALES, Space, SpawnRequest, Steer};
use crate::lua::values;

impl Choice for Space {
    const FAMILY: &str = "dps.Space";
    const OPTIONS: &[(&str, Self)] = &[("WORLD", Self::World), ("LOCAL", Self::Local)];
}

const SPAWN_OPTIONS: [&str; 10] = [
    "position", "rotation", "scale", "seed", "space", "keep", "inputs", "tint", "priority", "mask",
];

pub fn section() -> Section {
    let mut section = Section::new(
        "Instances",
        text! {
            /// An effect can play other effects, by the thousand. Each playing is an instance, and
            /// the effect that starts it is its spawner. [Instances](instances.md) explains them.
            ///
            /// `MoveTo`, `TurnTo`, `Remove` and `IsAlive` work on an instance. `Count` gives an
            /// instance's particles, or an effect's living instances. `Get` and `Set` know its
            /// `speed` and its `density`, which are factors of up to 1,000 on its time and on its
            /// births; `visible`; and the `inputs`, `tint`, `priority` and `mask` of `Spawn`.
        },
    );
    section
        .add(entry! {
            /// Loads another effect, for `Spawn`. Saving that effect's file reloads this one.
            /// If you load it again with the same values, you get the same handle.
            ///
            /// - `file`: A file below the script's folder, or the name of a bundled effect.
            /// - `params`: Values for its parameters, by name.
            ///
            /// ```lua
            /// local blast = dps.LoadEffect("explosion", { sparks = 40 })
            /// ```
            "LoadEffect(file, params) -> integer effect"
        })
        .runs(load_effect);
    section
        .add(entry! {
            /// Starts an instance. From the next tick on, the engine ticks it after this
            /// effect's own work, and draws it. The engine removes it when it has finished. Its
            /// calls on [the stage](#the-stage) are ignored.
            ///
            /// - `effect`: From `LoadEffect`.
            /// - `options`: A table that may have the fields below.
            ///
            /// The options:
            ///
            /// - `position` is `{x, y, z}`, and the origin by default.
            /// - `rotation` is three angles in degrees, in the order of `Rotation3f`.
            /// - `scale` is one factor on its coordinates, and 1 by default.
            /// - `seed` fixes its random numbers. By default each instance has another.
            /// - `space` is `dps.WORLD` by default: its objects, its lights and the centres of
            ///   its forces follow it, and its living particles stay behind. With `dps.LOCAL`,
            ///   everything moves with it.
            /// - `keep = true` makes it stay until it is stopped, even with nothing to show.
            /// - `inputs` has values for its [inputs](#input), by name.
            /// - `tint` is a colour that multiplies all that it draws, and its lights.
            /// - `priority` is a number, 0 by default. Under a [`Budget`](#budget), the births of
            ///   lower ones thin first.
            /// - `mask` is a whole number of 32 bits, all set by default. The instance meets a
            ///   force or an object of the `Environment` only if their masks share a bit.
            ///
            /// ```lua
            /// dps.Spawn(dps.LoadEffect("sparkler"), { position = { 3, 0, 0 }, scale = 0.5 })
            /// ```
            "Spawn(effect, options) -> integer instance"
        })
        .runs(spawn_instance);
    section
        .add(entry! {
            /// Turns off an instance's sources and timers, so that it finishes once its
            /// particles have died.
            ///
            /// - `instance`: From `Spawn`.
            ///
            /// ```lua
            /// local sparkler = dps.Spawn(dps.LoadEffect("sparkler"))
            /// dps.After(0.1, function()
            ///   dps.Stop(sparkler)
            /// end)
            /// ```
            "Stop(instance)"
        })
        .runs(|call, handle: Handle| {
            steer(call, handle, Steer::Stop).unwrap_or_else(|| Err(not_an_instance(call, handle)))
        });
    section
        .add(entry! {
            /// Runs an instance's handlers for an event. The way back is `Emit`: this effect's
            /// handlers get what an instance emits, with the instance as their first argument.
            ///
            /// - `instance`: From `Spawn`.
            /// - `name`: A name with a colon in it.
            /// - `...`: The arguments. Only plain data goes either way.
            ///
            /// ```lua
            /// dps.Send(dps.Spawn(dps.LoadEffect("sparkler")), "game:hit", 3, { 1, 0, 0 })
            /// ```
            "Send(instance, name, ...)"
        })
        .runs(send);
    section
        .add(entry! {
            /// Makes some forces and objects act on the particles of all this effect's
            /// instances, in this effect's coordinates. Sources and any `NewForceFunc` are left
            /// out.
            ///
            /// - `fs`, `os`: A force set and an object set. Either may be nil.
            ///
            /// ```lua
            /// dps.Environment(fs, os)
            /// ```
            "Environment(fs, os)"
        })
        .does(|dps, (fs, os): (Option<Handle>, Option<Handle>)| dps.set_environment(fs, os));
    section
        .add(entry! {
            /// Says that this script's top level need run only once for all its instances. Each
            /// instance then starts as a copy of the sets, in which the same handles mean its
            /// own. Handlers and callbacks run for each instance, and they share Lua's
            /// variables. Call this at the top level.
            ///
            /// ```lua
            /// dps.Pooled()
            /// ```
            "Pooled()"
        })
        .runs(pooled);
    section
        .add(entry! {
            /// Returns a table that belongs to the running instance. The script and each mod
            /// have their own.
            ///
            /// ```lua
            /// dps.On("start", function()
            ///   dps.Instance().hits = 0
            /// end)
            /// ```
            "Instance() -> table own"
        })
        .runs(own_table);
    section
        .add(entry! {
            /// Returns where this instance is now, in its own coordinates. That is 0 until it
            /// has moved, and always with `dps.LOCAL`. A kernel has it as `p.origin`.
            ///
            /// ```lua
            /// dps.Position3f(dps.GetOrigin())
            /// ```
            "GetOrigin() -> number x, number y, number z"
        })
        .does(|dps, ()| Ok(Several(dps.shown_pose().position.to_array())));
    section
}

fn not_an_instance(call: &Call, handle: Handle) -> Fault {
    wrong(call, "instance", "an instance", handle).into()
}

/// As `Context::wrong_handle`, which knows nothing of effects and instances.
fn wrong(call: &Call, parameter: &str, expected: &str, handle: Handle) -> Error {
    let what = if is_effect(call, handle) {
        "an effect"
    } else if is_instance(call, handle) {
        "an instance"
    } else {
        return call.context().wrong_handle(parameter, expected, handle);
    };
    Error::invalid(parameter, expected, format!("{handle}, which is {what}"))
}

pub fn is_instance(call: &Call, handle: Handle) -> bool {
    !handle.is_particle() && call.host.spawner.has_instance(handle)
}

pub fn is_effect(call: &Call, handle: Handle) -> bool {
    !handle.is_particle() && call.host.spawner.instances_of(handle).is_some()
}

/// Changes an instance; `None` if the handle names none.
pub fn steer(call: &Call, handle: Handle, command: Steer) -> Option<CallResult> {
    is_instance(call, handle).then(|| {
        call.context().allow_change()?;
        Ok(call.host.spawner.steer(handle, command)?)
    })
}

/// An instance's particles, or an effect's instances.
pub fn count(call: &Call, handle: Handle) -> Option<usize> {
    call.host.spawner.particles_of(handle).or_else(|| call.host.spawner.instances_of(handle))
}

/// Removes an instance or an effect, whose instances go on.
pub fn remove(call: &Call, handle: Handle) -> Option<CallResult> {
    if !is_effect(call, handle) {
        return steer(call, handle, Steer::Remove);
    }
    Some(
        call.context()
            .allow_change()
            .map_err(Fault::from)
            .map(|()| call.host.spawner.unload(handle)),
    )
}

fn load_effect(call: &Call, (file, table): (String, Option<Table>)) -> CallResult<Handle> {
    let host = call.host;
    call.context().allow_change()?;
    let given = table.map_or(Ok(Vec::new()), |table| argument::fields("params", &table))?;
    let params = given
        .into_iter()
        .map(|(name, value)| ParamValue::text_of(&name, &value).map(|text| (name, text)))
        .collect::<Result<Vec<_>>>()?;
    let request = (call.owner, file, params);
    if let Some(known) = host.spawner.load_again(&request) {
        return Ok(known);
    }
    let folder = host.mods.envs.borrow()[call.owner].folder.clone();
    let script = host.script.nested(&folder, &request.1, host.budget())?;
    call.compile(script.name(), &script.text(host.budget())?, call.lua.create_table()?)?;
    Ok(host.spawner.load(request, script)?)
}

fn vector(options: &mut Arguments, name: &str) -> Result<Vec3> {
    let Some(value) = options.read::<Option<Value>>(name)? else { return Ok(Vec3::ZERO) };
    match values::property(&value) {
        Some(property::Value::Vector(vector)) => Range::Any.check_vector(name, vector),
        _ => Err(Error::invalid(name, "a vector {x, y, z}", values::describe(&value))),
    }
}

fn spawn_instance(call: &Call, (effect, table): (Handle, Option<Table>)) -> CallResult<Handle> {
    if !is_effect(call, effect) {
        return Err(wrong(call, "effect", "an effect from LoadEffect", effect).into());
    }
    let mut options = argument::options(table, &SPAWN_OPTIONS)?;
    let position: DVec3 = vector(&mut options, "position")?.into();
    let degrees: DVec3 = vector(&mut options, "rotation")?.into();
    let scale = options
        .read::<Option<f64>>("scale")?
        .map_or(Ok(1.0), |scale| SCALES.check_wide("scale", scale))?;
    let seed = (!options.skip_absent(1))
        .then(|| options.take("seed", "a whole number", values::integer))
        .transpose()?;
    let space: Option<Constant<Space>> = options.read("space")?;
    let keep = options.read::<Option<bool>>("keep")? == Some(true);
    let inputs = options.read::<Option<Value>>("inputs")?;
    let inputs = inputs.map_or(Ok(Vec::new()), |table| properties::inputs(&table))?;
    let mut factors = Factors::default();
    for name in ["tint", "priority", "mask"] {
        let Some(value) = options.read::<Option<Value>>(name)? else { continue };
        let change = properties::changes(vec![(name.into(), value)])?;
        property::write(factors.properties(), &[(name, change[0].1)])?;
    }
    let pose = Pose { position, turn: turn_by(degrees), scale };
    let handle = call.context().reserve_handle()?;
    let request = SpawnRequest {
        handle,
        effect,
        owner: call.owner,
        pose,
        space: space.map_or(Space::World, |Constant(space)| space),
        seed: seed.map(|seed| seed as u64),
        keep,
        factors,
        inputs,
    };
    call.host.spawner.spawn(&call.context(), call.host.instance().rationing.get(), request)?;
    Ok(handle)
}

fn send(call: &Call, (handle, name, arguments): (Handle, String, MultiValue)) -> CallResult {
    let packet = Packet::new(call.host.budget(), call.lua, Topic::own(&name)?, &arguments)?;
    if packet.arguments.is_partial {
        return Err(Error::invalid(
            "an argument",
            "plain data",
            "a function or a coroutine, or a table with one",
        )
        .into());
    }
    steer(call, handle, Steer::Send(&packet))
        .unwrap_or_else(|| Err(not_an_instance(call, handle)))?;
    dispatch::deliver_mail(call.host, call.lua)
}

fn pooled(call: &Call, (): ()) -> CallResult {
    let mut context = call.context();
    if call.owner != 0 || call.host.lifecycle.is_loaded.get() || context.allow_change().is_err() {
        return Err(Error::misplaced("only at the script's top level").into());
    }
    Recall::meet_chance(&mut call.host.recall.borrow_mut());
    // What follows is for all instances, and not just for the one that is being spawned.
    if !call.host.lifecycle.is_pooled.replace(true) && call.host.lifecycle.is_instance.get() {
        context.make_template();
    }
    Ok(())
}

fn own_table(call: &Call, (): ()) -> CallResult<Value> {
    let Host { functions, lifecycle, .. } = &**call.host;
    let instance = call.host.instance();
    if lifecycle.is_pooled.get() && !lifecycle.is_loaded.get() {
        return Err(Error::misplaced(
            "a pooled script has no instance yet; do this in a \"start\" handler",
        )
        .into());
    }
    let known = instance
        .tables
        .borrow()
        .iter()
        .find(|(owner, _)| *owner == call.owner)
        .and_then(|(_, token)| functions.borrow().get(token.id()));
    if let Some((table, _)) = known {
        return Ok(table);
    }
    let table = Value::Table(call.lua.create_table()?);
    let token = functions.borrow_mut().keep(table.clone(), call.owner)?;
    instance.tables.borrow_mut().push((call.owner, token));
    Ok(table)
}
