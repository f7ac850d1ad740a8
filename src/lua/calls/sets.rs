//! Sets, handles and the iteration.

use std::cell::Cell;

use mlua::{Table, Value};

use super::{instances, properties};
use crate::base::error::Error;
use crate::base::handle::{FIRST_ASSET, FIRST_PARTICLE, Handle};
use crate::lua::binding::argument::{self, Answer, OrNil, Several};
use crate::lua::binding::call::{self, Call};
use crate::lua::binding::declare::Section;
use crate::lua::instances::spawn;
use crate::lua::runtime::callbacks::{self, Sets};
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::schedule::Topic;
use crate::sim::world::SetKind;

pub fn section() -> Section {
    let mut s = Section::new(
        "Sets",
        "There are particle systems, force sets and object sets. A handle is an integer that is unique across all \
         kinds and never reused. A force set or object set can serve several systems, and each behaves as if it had \
         the set to itself.",
    );
    lifecycle(
        &mut s,
        SetKind::Particles,
        ["GenParticleSystem(n) -> integer ...", "NewParticleSystem(ps)", "EndParticleSystem()"],
        "local sparks = dps.GenParticleSystem()\ndps.NewParticleSystem(sparks)\ndps.NewParticles(100)\ndps.EndParticleSystem()",
    );
    lifecycle(
        &mut s,
        SetKind::Forces,
        ["GenForceSet(n) -> integer ...", "NewForceSet(fs)", "EndForceSet()"],
        "local air = dps.GenForceSet()\ndps.NewForceSet(air)\ndps.NewDamping(0.5)\ndps.EndForceSet()",
    );
    lifecycle(
        &mut s,
        SetKind::Objects,
        ["GenObjectSet(n) -> integer ...", "NewObjectSet(os)", "EndObjectSet()"],
        "local room = dps.GenObjectSet()\ndps.NewObjectSet(room)\ndps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)\ndps.EndObjectSet()",
    );
    s.add("TimeIncrementf(dt)", "The time that one iteration covers; 1/60 unless set. With 0 an iteration does nothing. The script and each mod have their own.")
        .example("dps.TimeIncrementf(1 / 240) -- slow motion")
        .does(|dps, dt: f64| dps.time_increment(dt));
    s.add("IterateParticles(ps, fs, os)", "One iteration of a system, and then its callbacks. Not allowed in a die, collide or mesh callback.")
        .example("dps.IterateParticles(ps, fs, os)")
        .runs(|call, sets: Sets| callbacks::iterate(call.host, call.lua, call.owner, sets));
    s.add(
        "DrawParticleSystem(ps)",
        "Draws a system, moved by the current matrix. Only in `\"draw\"`.",
    )
    .example("dps.On(\"draw\", function() dps.DrawParticleSystem(ps) end)")
    .runs(|call, ps: Handle| {
        let calls = call.context().record_particles(ps)?;
        callbacks::run_mesh_calls(call.host, call.lua, &calls)
    });
    s.add("Play(ps, fs, os) -> integer play", "The engine iterates these sets after each tick's `\"update\"` handlers, and draws the system after the \
 `\"draw\"` handlers, in the order of these calls. It ends when it or its system is removed.")
 .example("dps.Play(ps, fs, os)").does(|dps, (ps, fs, os): Sets| dps.play(ps, fs, os));
    s.add("MaxParticles(ps, n)", "A system's capacity; 1,000,000 unless set. Births in a full system are dropped and counted, with a warning if it was not set.")
        .example("dps.MaxParticles(ps, 5000)")
        .does(|dps, (ps, count): (Handle, u64)| dps.max_particles(ps, count as usize));
    members(&mut s);
    s
}

fn lifecycle(
    s: &mut Section,
    kind: SetKind,
    [generate, open, end]: [&'static str; 3],
    example: &'static str,
) {
    s.add(
        generate,
        "Makes `n` empty sets, or one, and returns their handles, which are consecutive.",
    )
    .example(example)
    .does(move |dps, count: Option<u64>| {
        dps.gen_sets(kind, count.unwrap_or(1) as usize).map(Several)
    });
    s.add(open, "Opens the set for adding; what it holds stays. It must be closed before the handler or the top level returns.")
        .example(example)
        .runs(move |call, set: Handle| Ok(call.context_here().open(kind, set)?));
    s.add(end, "Closes the open set of this kind.")
        .example(example)
        .does(move |dps, ()| dps.end(kind));
}

fn members(s: &mut Section) {
    s.add(
        "Count(set) -> integer count",
        "The number of members. A particle whose die callback is due is no longer one.",
    )
    .example("assert(dps.Count(ps) == 1)")
    .runs(|call, set: Handle| {
        Ok(instances::count(call, set).map_or_else(|| call.context().count(set), Ok)?)
    });
    s.add(
        "Each(set) -> fun():integer iterator",
        "Iterates over the members, oldest first. It is safe while they come and go, and does not visit newcomers.",
    )
    .example("for particle in dps.Each(ps) do dps.Kill(particle) end")
    .runs(|call, set: Handle| {
        let cursor = Cell::new(call.context().cursor(set)?);
        Ok(call::function(call, "Each", move |call, mut results| {
            let context = call.host.context.try_borrow().map_err(|_| Error::misplaced("a set cannot be walked here"))?;
            let mut place = cursor.get();
            results.clear();
            context.advance(&mut place).push(&mut results);
            cursor.set(place);
            Ok(results)
        })?)
    });
    s.add("Clear(set)", "Empties a set, with no callbacks.")
        .example("dps.Clear(ps)")
        .does(|dps, set: Handle| dps.clear(set));
    s.add("IsAlive(h) -> boolean alive", "Whether a handle names something that still exists.")
        .example("if dps.IsAlive(p) then dps.Kill(p) end")
        .runs(|call, OrNil(handle): OrNil<Handle>| {
            Ok(handle.is_some_and(|handle| is_alive(call, handle)))
        });
    s.add(
        "Get(h) -> table properties",
        "The named properties of a particle, force or object. A particle has `position`, `velocity`, `color`, `age`, \
         `lifetime`, `mass`, `size`, `rotation`, `spin`, `user`, `scale`, `orientation`, `tumble`, `frame` and the script's own \
         attributes. A force or object has its parameters, and `enabled`. \
         A `lifetime` or `max_radius` that was not given is nil.",
    )
    .example("assert(dps.Get(source).rate == 100)")
    .runs(|call, handle: Handle| {
        let of_instance = (!handle.is_particle()).then(|| spawn::steer(call.host, handle, |instance| instance.get())).flatten();
let values = of_instance.map_or_else(|| call.context().get(handle), Ok)?;
        let table = properties::table(call.lua, values, !handle.is_particle())?;
if !handle.is_particle() && let Ok(bursts @ [_, ..]) = call.context().bursts(handle).map(<[_]>::to_vec).as_deref() {
 let pair = |&(time, count): &(f64, u64)| [Value::Number(time), Value::Integer(count as i64)];
 table.raw_set("bursts", call.lua.create_sequence_from(bursts.iter().map(pair))?)?;
}
Ok(table)
    });
    s.add(
        "Set(h, changes)",
        "Changes named properties, all or none. A vector is `{x, y, z}` and a colour `{r, g, b [, a]}`. `false` lifts the \
         limit of a `lifetime` or `max_radius`.",
    )
    .example("dps.Set(p, { velocity = { 0, 5, 0 }, color = { 1, 0.5, 0 } })")
    .runs(set);
    s.add(
        "GetPosition(p) -> number x, number y, number z",
        "A particle's position, with no table.",
    )
    .example("local x, y, z = dps.GetPosition(p)\ndps.Position3f(x, y + 1, z)")
    .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.position.to_array())));
    s.add(
        "GetVelocity(p) -> number x, number y, number z",
        "A particle's velocity, with no table.",
    )
    .example("dps.Velocity3f(dps.GetVelocity(p))")
    .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.velocity.to_array())));
    s.add(
        "GetColor(p) -> number r, number g, number b, number a",
        "A particle's colour, before any curve.",
    )
    .example("dps.Color4f(dps.GetColor(p))")
    .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.color.to_array())));
    s.add("Remove(h)", "Removes whatever has a handle, at once and with no callback.")
        .example("dps.Remove(source)")
        .runs(remove);
    s.add("Kill(p)", "The particle dies in its system's next iteration, die callback included.")
        .example("dps.Kill(p)")
        .does(|dps, p: Handle| dps.kill(p));
}

fn set(call: &Call, (handle, table): (Handle, Table)) -> CallResult {
    let mut fields = argument::fields("changes", &table)?;
    let is_object = !handle.is_particle() && call.context().is_object(handle);
    let mut take = |name| {
        fields.extract_if(.., |(own, _)| is_object && own == name).next().map(|(_, value)| value)
    };
    let bursts = take("bursts").map(|bursts| properties::bursts(&bursts)).transpose()?;
    let curve = take("rate_curve").map(|curve| properties::rate_curve(call, &curve)).transpose()?;
    let changes = properties::changes(fields)?;
    let changes: Vec<_> = changes.iter().map(|(name, value)| (&**name, *value)).collect();
    if let Some(result) = instances::change(call, handle, |instance| Ok(instance.set(&changes)?)) {
        return result;
    }
    Ok(match is_object {
        true => call.context().set_object(
            handle,
            &changes,
            bursts.as_deref(),
            curve.as_ref().map(Option::as_ref),
        ),
        false => call.context().set(handle, &changes),
    }?)
}

pub fn is_alive(call: &Call, handle: Handle) -> bool {
    call.context().is_alive(handle)
        || call.host.schedule.borrow().contains(handle)
        || instances::is_instance(call, handle)
        || instances::is_effect(call, handle)
}

fn remove(call: &Call, handle: Handle) -> CallResult {
    if let Some(result) = instances::remove(call, handle) {
        return result;
    }
    let (mut context, mut schedule) = (call.context(), call.host.schedule.borrow_mut());
    if schedule.contains(handle) {
        context.allow_change()?;
        schedule.remove(handle);
        return Ok(());
    }
    let is_set = !handle.is_particle() && context.count(handle).is_ok();
    context.remove(handle)?;
    if (FIRST_ASSET..FIRST_PARTICLE).contains(&handle.0) {
        call.host.script.cache.drop_unused();
    }
    if is_set {
        schedule.remove_topic(&Topic::Deaths(handle));
        schedule.remove_topic(&Topic::Impacts(handle));
    }
    Ok(())
}
