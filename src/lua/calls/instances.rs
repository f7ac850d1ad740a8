//! Effects within effects.

use glam::{DVec3, Vec3};
use mlua::{MultiValue, Table, Value};

use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{self, Range};
use crate::geometry::pose::Pose;
use crate::geometry::turn::turn_by;
use crate::lua::binding::argument::{self, Arguments, Choice, Constant, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::Section;
use crate::lua::instances::controls::Space;
use crate::lua::instances::nested::{self, Nested};
use crate::lua::instances::packet::Packet;
use crate::lua::instances::spawn::{self, SpawnRequest, Steering};
use crate::lua::literal::Literal;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::runtime::host::Host;
use crate::lua::runtime::params::ParamValue;
use crate::lua::runtime::schedule::Topic;
use crate::lua::values;

impl Choice for Space {
    const FAMILY: &str = "dps.Space";
    const OPTIONS: &[(&str, Self)] = &[("WORLD", Self::World), ("LOCAL", Self::Local)];
}

pub fn section() -> Section {
    let mut s = Section::new(
        "Instances",
        "An effect can play others, by the thousand. See [Instances](instances.md).\n\n\
        `MoveTo`, `TurnTo`, `Remove` and `IsAlive` work on an instance. `Count` gives its particles, or an effect's living \
        instances. `Get` and `Set` know its `speed` and `density`, which are factors of up to 1,000 on its time and its births, and `visible`.",
    );
    s.add("LoadEffect(file, params) -> integer effect", "Another effect, by its file or its bundled name, with those values for its parameters. Saving it reloads this one. To load it again with the same values gives the same handle.")
        .example("local blast = dps.LoadEffect(\"explosion\", { sparks = 40 })").runs(load_effect);
    s.add("Spawn(effect, options) -> integer instance",
        "Starts an instance. The engine ticks it after this effect's own work, from the next tick on, and draws it. It goes when it has \
         finished. Its stage calls are ignored.\n\n\
         | Option | Meaning |\n| --- | --- |\n\
         | `position`, `rotation` | `{x, y, z}`; degrees, in the order of `Rotation3f` |\n\
         | `scale` | One factor on its coordinates |\n\
         | `seed` | Unless it is given, each instance has another. |\n\
         | `space` | With `dps.WORLD`, the default, its objects, lights and the centres of its forces follow it, and its living particles stay. With `dps.LOCAL`, everything moves with it. |")
        .example("dps.Spawn(dps.LoadEffect(\"sparkler\"), { position = { 3, 0, 0 }, scale = 0.5 })").runs(spawn_instance);
    s.add("Stop(instance)", "Turns off its sources and timers, so that it finishes.")
        .example("local sparkler = dps.Spawn(dps.LoadEffect(\"sparkler\"))\ndps.After(0.1, function() dps.Stop(sparkler) end)")
        .runs(|call, handle: Handle| change(call, handle, |instance| { instance.stop(); Ok(()) }).unwrap_or_else(|| Err(not_an_instance(call, handle))));
    s.add("Send(instance, name, ...)", "Runs its handlers for an event whose name has a colon. What it emits reaches this effect's handlers, with the instance as \
        the first argument. Only plain data goes either way.")
        .example("dps.Send(dps.Spawn(dps.LoadEffect(\"sparkler\")), \"game:hit\", 3, { 1, 0, 0 })").runs(send);
    s.add("Environment(fs, os)", "These sets act on the particles of all instances too, in this effect's coordinates, and are indexed once. Either may be nil. \
        Their sources and any `NewForceFunc` are left out.")
        .example("dps.Environment(fs, os)").does(|dps, (fs, os): (Option<Handle>, Option<Handle>)| dps.set_environment(fs, os));
    s.add("Pooled()", "Says, at the top level, that this need run only once for all instances. Each starts as a copy of the sets, in which the same handles \
        mean its own. Handlers and callbacks run for each, and Lua's variables are shared.")
        .example("dps.Pooled()").runs(pooled);
    s.add(
        "Instance() -> table own",
        "A table of the running instance's own. The script and each mod have theirs.",
    )
    .example("dps.On(\"start\", function() dps.Instance().hits = 0 end)")
    .runs(own_table);
    s.add("GetOrigin() -> number x, number y, number z", "Where this instance is now, in its own coordinates. It is 0 until it has moved, and with `dps.LOCAL`. In a kernel it is `p.origin`.")
        .example("dps.Position3f(dps.GetOrigin())").does(|dps, ()| Ok(Several(dps.shown_pose().position.to_array())));
    s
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
    !handle.is_particle() && Nested::of(call.host).read(|roster| roster.index_of(handle).is_some())
}

pub fn is_effect(call: &Call, handle: Handle) -> bool {
    !handle.is_particle() && Nested::of(call.host).library.borrow_mut().find(handle).is_some()
}

/// Changes an instance; `None` if the handle names none.
pub fn change(
    call: &Call,
    handle: Handle,
    work: impl FnOnce(&mut Steering) -> CallResult,
) -> Option<CallResult> {
    if !is_instance(call, handle) {
        return None;
    }
    let allowed = call.context().allow_change();
    spawn::steer(call.host, handle, |instance| {
        allowed.map_err(Fault::from).and_then(|()| work(instance))
    })
}

/// An instance's particles, or an effect's instances.
pub fn count(call: &Call, handle: Handle) -> Option<usize> {
    spawn::steer(call.host, handle, |instance| instance.roster.particles_of(instance.index))
        .or_else(|| {
            is_effect(call, handle)
                .then(|| Nested::of(call.host).read(|roster| roster.count_of(handle)))
        })
}

/// Removes an instance or an effect, whose instances go on.
pub fn remove(call: &Call, handle: Handle) -> Option<CallResult> {
    if !is_effect(call, handle) {
        return change(call, handle, |instance| {
            instance.roster.remove(instance.index);
            Ok(())
        });
    }
    let library = &mut Nested::of(call.host).library.borrow_mut();
    Some(call.context().allow_change().map_err(Fault::from).map(|()| {
        library.unload(handle);
    }))
}

fn load_effect(call: &Call, (file, table): (String, Option<Table>)) -> CallResult<Handle> {
    let host = call.host;
    call.context().allow_change()?;
    let given = table.map_or(Ok(Vec::new()), |table| argument::fields("params", &table))?;
    let params = given
        .into_iter()
        .map(|(name, value)| match Literal::of(&value).filter(|_| value.is_table()) {
            Some(list) => Ok((name, list.to_string())),
            None => Ok((name.clone(), ParamValue::of(&name, &value)?.to_string())),
        })
        .collect::<Result<Vec<_>>>()?;
    let request = (call.owner, file, params.clone());
    if let Some(known) = Nested::of(host).library.borrow_mut().load_again(&request) {
        return Ok(known);
    }
    let folder = host.mods.envs.borrow()[call.owner].folder.clone();
    let script = host.script.nested(&folder, &request.1, host.budget())?;
    call.compile(script.name(), &script.text(host.budget())?, call.lua.create_table()?)?;
    let mut library = Nested::of(host).library.borrow_mut();
    // Deeper effects are not tried out, as one may load itself. Their instances meet any mistake.
    let is_tried = !params.is_empty() && library.family.depth == 0;
    let effect = library.add(host, script, params, call.owner)?;
    if is_tried
        && let Err(error) = effect.try_out(&host.watch, nested::has_instances)
        && effect.has_wrong_params
    {
        let handle = effect.handle();
        library.effects.remove(&handle);
        return Err(Error::misplaced(error.message).into());
    }
    let handle = effect.handle();
    library.share(request, handle);
    Ok(handle)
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
    let mut options =
        argument::options(table, &["position", "rotation", "scale", "seed", "space"])?;
    let (position, degrees): (DVec3, DVec3) =
        (vector(&mut options, "position")?.into(), vector(&mut options, "rotation")?.into());
    let scale = options
        .read::<Option<f64>>("scale")?
        .map_or(Ok(1.0), |scale| spawn::SCALES.check_wide("scale", scale))?;
    let seed = (!options.skip_absent(1))
        .then(|| options.take("seed", "a whole number", values::integer))
        .transpose()?;
    let space: Option<Constant<Space>> = options.read("space")?;
    let (pose, handle) =
        (Pose { position, turn: turn_by(degrees), scale }, call.context().reserve_handle()?);
    let request = SpawnRequest {
        handle,
        effect,
        owner: call.owner,
        pose,
        space: space.map_or(Space::World, |Constant(space)| space),
        seed: seed.map(|seed| seed as u64),
    };
    if let Err(error) = spawn::spawn(call.host, request)? {
        Nested::of(call.host)
            .library
            .borrow_mut()
            .find(effect)
            .into_iter()
            .for_each(|effect| effect.name_failure(error.clone()));
    }
    Ok(handle)
}

fn send(call: &Call, (handle, name, arguments): (Handle, String, MultiValue)) -> CallResult {
    let packet = Packet::new(call.host, call.lua, Topic::own(&name)?, &arguments)?;
    if packet.arguments.is_partial {
        return Err(Error::invalid(
            "an argument",
            "plain data",
            "a function or a coroutine, or a table with one",
        )
        .into());
    }
    let announce = |instance: &mut Steering| {
        instance.announce(&packet.topic, |lua, _| Ok(packet.unpack(lua)?))
    };
    change(call, handle, announce).unwrap_or_else(|| Err(not_an_instance(call, handle)))?;
    spawn::deliver(call.host, call.lua)
}

fn pooled(call: &Call, (): ()) -> CallResult {
    let mut context = call.context();
    if call.owner != 0 || call.host.lifecycle.is_loaded.get() || context.allow_change().is_err() {
        return Err(Error::misplaced("only at the script's top level").into());
    }
    // What follows is for all instances, and not just for the one that is being spawned.
    if !call.host.lifecycle.is_pooled.replace(true) && call.host.lifecycle.is_instance.get() {
        context.make_template();
    }
    Ok(())
}

fn own_table(call: &Call, (): ()) -> CallResult<Value> {
    let Host { instance_tables, functions, lifecycle, .. } = &**call.host;
    if lifecycle.is_pooled.get() && !lifecycle.is_loaded.get() {
        return Err(Error::misplaced(
            "a pooled script has no instance yet; do this in a \"start\" handler",
        )
        .into());
    }
    let known = instance_tables
        .borrow()
        .iter()
        .find(|(owner, _)| *owner == call.owner)
        .and_then(|(_, token)| functions.borrow().get(token.id()));
    if let Some((table, _)) = known {
        return Ok(table);
    }
    let table = Value::Table(call.lua.create_table()?);
    let token = functions.borrow_mut().keep(table.clone(), call.owner)?;
    instance_tables.borrow_mut().push((call.owner, token));
    Ok(table)
}
