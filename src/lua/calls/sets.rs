//! Sets, handles and the iteration.

use std::cell::Cell;

use mlua::{Table, Value};

use super::{game, instances, properties};
use crate::api::TimelineChanges;
use crate::base::error::Error;
use crate::base::handle::{FIRST_ASSET, FIRST_PARTICLE, Handle};
use crate::lua::binding::argument::{self, Answer, OrNil, Several};
use crate::lua::binding::call::{self, Call};
use crate::lua::binding::declare::{Draft, Section, entry, text};
use crate::lua::runtime::callbacks::{self, Sets};
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::Steer;
use crate::sim::world::SetKind;

pub fn section() -> Section {
    let mut section = Section::new(
        "Sets",
        text! {
            /// An effect keeps its things in three kinds of set. A particle system holds particles.
            /// A force set holds forces. An object set holds shapes, which give birth to particles
            /// or stand in their way. To add to a set, you open it, make things, and close it.
            ///
            /// A handle is unique across all kinds, and is never used again. A force set or an
            /// object set can serve several systems, and each system behaves as if it had the set
            /// to itself.
        },
    );
    lifecycle(&mut section);
    section
        .add(entry! {
            /// Sets the time that one iteration covers. The script and each mod have their own.
            ///
            /// - `dt`: In seconds. It is 1/60 at first. With 0 an iteration does nothing.
            ///
            /// ```lua
            /// dps.TimeIncrementf(1 / 240) -- slow motion
            /// ```
            "TimeIncrementf(dt)"
        })
        .does(|dps, dt: f64| dps.time_increment(dt));
    section
        .add(entry! {
            /// Moves a system on by one step, and then runs its callbacks. Most scripts use
            /// `Play` instead. You may not call this in a die, collide or mesh callback.
            ///
            /// - `ps`: The particle system.
            /// - `fs`, `os`: The forces that act on it, and the objects that it meets. Either
            ///   may be nil.
            ///
            /// ```lua
            /// dps.IterateParticles(ps, fs, os)
            /// ```
            "IterateParticles(ps, fs, os)"
        })
        .runs(|call, sets: Sets| callbacks::iterate(call.host, call.lua, call.owner, sets));
    section
        .add(entry! {
            /// Draws a system, moved by the current matrix. Call it only in `"draw"`.
            ///
            /// - `ps`: The particle system.
            ///
            /// ```lua
            /// dps.On("draw", function()
            ///   dps.DrawParticleSystem(ps)
            /// end)
            /// ```
            "DrawParticleSystem(ps)"
        })
        .runs(|call, ps: Handle| {
            let calls = call.context().record_particles(ps)?;
            callbacks::run_mesh_calls(call.host, call.lua, &calls)
        });
    section
        .add(entry! {
            /// Has the engine iterate and draw a system from now on, until you `Remove` the
            /// play or the system. Plays are iterated after each tick's `"update"` handlers,
            /// and drawn after the `"draw"` handlers, in the order in which they were made.
            ///
            /// - `ps`: The particle system, or a gas.
            /// - `fs`, `os`: The forces that act on it, and the objects that it meets. Either
            ///   may be nil.
            ///
            /// ```lua
            /// dps.Play(ps, fs, os)
            /// ```
            "Play(ps, fs, os) -> integer play"
        })
        .does(|dps, (ps, fs, os): Sets| dps.play(ps, fs, os));
    section
        .add(entry! {
            /// Sets how many particles a system can hold. Births in a full system are dropped
            /// and counted. If you have not set this, that gives a warning.
            ///
            /// - `ps`: The particle system.
            /// - `n`: The capacity. It is 1,000,000 at first.
            ///
            /// ```lua
            /// dps.MaxParticles(ps, 5000)
            /// ```
            "MaxParticles(ps, n)"
        })
        .does(|dps, (ps, count): (Handle, u64)| dps.max_particles(ps, count as usize));
    members(&mut section);
    section
}

fn lifecycle(section: &mut Section) {
    section
        .add(entry! {
            /// Makes empty particle systems, and returns their handles, which are consecutive.
            ///
            /// - `n`: How many. It is 1 by default.
            ///
            /// ```lua
            /// local first, second = dps.GenParticleSystem(2)
            /// assert(second == first + 1)
            /// ```
            "GenParticleSystem(n) -> integer ..."
        })
        .generates(SetKind::Particles);
    section
        .add(entry! {
            /// Opens a particle system, so that you can add to it. What it holds stays. You
            /// must close it before the handler or the top level returns.
            ///
            /// - `ps`: The particle system.
            ///
            /// ```lua
            /// dps.NewParticleSystem(ps)
            /// dps.NewParticles(100)
            /// dps.EndParticleSystem()
            /// ```
            "NewParticleSystem(ps)"
        })
        .opens(SetKind::Particles);
    section
        .add(entry! {
            /// Closes the open particle system.
            ///
            /// ```lua
            /// dps.NewParticleSystem(ps)
            /// dps.NewParticles(100)
            /// dps.EndParticleSystem()
            /// ```
            "EndParticleSystem()"
        })
        .closes(SetKind::Particles);
    section
        .add(entry! {
            /// Makes empty force sets, and returns their handles, which are consecutive.
            ///
            /// - `n`: How many. It is 1 by default.
            ///
            /// ```lua
            /// local first, second = dps.GenForceSet(2)
            /// assert(second == first + 1)
            /// ```
            "GenForceSet(n) -> integer ..."
        })
        .generates(SetKind::Forces);
    section
        .add(entry! {
            /// Opens a force set, so that you can add to it. What it holds stays. You must
            /// close it before the handler or the top level returns.
            ///
            /// - `fs`: The force set.
            ///
            /// ```lua
            /// dps.NewForceSet(fs)
            /// dps.NewDamping(0.5)
            /// dps.EndForceSet()
            /// ```
            "NewForceSet(fs)"
        })
        .opens(SetKind::Forces);
    section
        .add(entry! {
            /// Closes the open force set.
            ///
            /// ```lua
            /// dps.NewForceSet(fs)
            /// dps.NewDamping(0.5)
            /// dps.EndForceSet()
            /// ```
            "EndForceSet()"
        })
        .closes(SetKind::Forces);
    section
        .add(entry! {
            /// Makes empty object sets, and returns their handles, which are consecutive.
            ///
            /// - `n`: How many. It is 1 by default.
            ///
            /// ```lua
            /// local first, second = dps.GenObjectSet(2)
            /// assert(second == first + 1)
            /// ```
            "GenObjectSet(n) -> integer ..."
        })
        .generates(SetKind::Objects);
    section
        .add(entry! {
            /// Opens an object set, so that you can add to it. What it holds stays. You must
            /// close it before the handler or the top level returns.
            ///
            /// - `os`: The object set.
            ///
            /// ```lua
            /// dps.NewObjectSet(os)
            /// dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
            /// dps.EndObjectSet()
            /// ```
            "NewObjectSet(os)"
        })
        .opens(SetKind::Objects);
    section
        .add(entry! {
            /// Closes the open object set.
            ///
            /// ```lua
            /// dps.NewObjectSet(os)
            /// dps.NewPlane(0, -1, 0, 0, 1, 0, dps.KILL)
            /// dps.EndObjectSet()
            /// ```
            "EndObjectSet()"
        })
        .closes(SetKind::Objects);
}

impl Draft<'_> {
    fn generates(self, kind: SetKind) {
        self.does(move |dps, count: Option<u64>| {
            dps.gen_sets(kind, count.unwrap_or(1) as usize).map(Several)
        });
    }

    fn opens(self, kind: SetKind) {
        self.runs(move |call, set: Handle| Ok(call.context_here().open(kind, set)?));
    }

    fn closes(self, kind: SetKind) {
        self.does(move |dps, ()| dps.end(kind));
    }
}

fn members(section: &mut Section) {
    section
        .add(entry! {
            /// Returns the number of members of a set. A particle whose die callback is due no
            /// longer counts.
            ///
            /// - `set`: A set of any kind.
            ///
            /// ```lua
            /// assert(dps.Count(ps) == 1)
            /// ```
            "Count(set) -> integer count"
        })
        .runs(|call, set: Handle| {
            Ok(instances::count(call, set).map_or_else(|| call.context().count(set), Ok)?)
        });
    section
        .add(entry! {
            /// Returns an iterator over the members of a set, oldest first. Members may come
            /// and go meanwhile, and it does not visit the new ones.
            ///
            /// - `set`: A set of any kind.
            ///
            /// ```lua
            /// for particle in dps.Each(ps) do
            ///   dps.Kill(particle)
            /// end
            /// ```
            "Each(set) -> fun():integer iterator"
        })
        .runs(|call, set: Handle| {
            let cursor = Cell::new(call.context().cursor(set)?);
            Ok(call::function(call, "Each", move |call, mut results| {
                let context = call
                    .host
                    .context
                    .try_borrow()
                    .map_err(|_| Error::misplaced("a set cannot be walked here"))?;
                let mut place = cursor.get();
                results.clear();
                context.advance(&mut place).push(&mut results);
                cursor.set(place);
                Ok(results)
            })?)
        });
    section
        .add(entry! {
            /// Empties a set. No callback runs.
            ///
            /// - `set`: A set of any kind.
            ///
            /// ```lua
            /// dps.Clear(ps)
            /// ```
            "Clear(set)"
        })
        .does(|dps, set: Handle| dps.clear(set));
    section
        .add(entry! {
            /// Tells whether a handle names something that still exists.
            ///
            /// - `h`: Any handle, or nil.
            ///
            /// ```lua
            /// if dps.IsAlive(p) then
            ///   dps.Kill(p)
            /// end
            /// ```
            "IsAlive(h) -> boolean alive"
        })
        .runs(|call, OrNil(handle): OrNil<Handle>| {
            Ok(handle.is_some_and(|handle| is_alive(call, handle)))
        });
    section
        .add(entry! {
            /// Returns a table of the properties of a particle, a force or an object.
            ///
            /// - `h`: Its handle.
            ///
            /// A particle has `position`, `velocity`, `color`, `age`, `lifetime`, `mass`,
            /// `size`, `rotation`, `spin`, `user`, `scale`, `orientation`, `tumble`, `frame`
            /// and the script's own attributes. A force or an object has the arguments that it
            /// was made with, and `enabled`. A `lifetime` or a `max_radius` that was not given
            /// is nil.
            ///
            /// ```lua
            /// assert(dps.Get(source).rate == 100)
            /// ```
            "Get(h) -> table properties"
        })
        .runs(|call, handle: Handle| {
            let of_instance =
                (!handle.is_particle()).then(|| call.host.spawner.properties_of(handle)).flatten();
            let values = of_instance.map_or_else(|| call.context().get(handle), Ok)?;
            let table = properties::table(call.lua, values, !handle.is_particle())?;
            if !handle.is_particle()
                && let inputs @ [_, ..] = &call.host.spawner.inputs_of(handle)[..]
            {
                let inputs =
                    inputs.iter().map(|(name, value)| (name.clone(), game::as_set(*value)));
                table.raw_set("inputs", properties::table(call.lua, inputs.collect(), true)?)?;
            }
            if !handle.is_particle()
                && let Ok(bursts @ [_, ..]) =
                    call.context().bursts(handle).map(<[_]>::to_vec).as_deref()
            {
                let pair = |&(time, count): &(f64, u64)| {
                    [Value::Number(time), Value::Integer(count as i64)]
                };
                table.raw_set("bursts", call.lua.create_sequence_from(bursts.iter().map(pair))?)?;
            }
            if !handle.is_particle()
                && let Ok(Some(series)) = call.context().series(handle)
            {
                table.raw_set("series", properties::series_table(call.lua, series)?)?;
            }
            Ok(table)
        });
    section
        .add(entry! {
            /// Changes some properties of a particle, a force or an object. If one change is
            /// refused, none is made.
            ///
            /// - `h`: Its handle.
            /// - `changes`: The new values, by the names that `Get` gives. A vector is `{x, y,
            ///   z}`, and a colour is `{r, g, b [, a]}`. `false` takes away a `lifetime` or a
            ///   `max_radius`.
            ///
            /// ```lua
            /// dps.Set(p, { velocity = { 0, 5, 0 }, color = { 1, 0.5, 0 } })
            /// ```
            "Set(h, changes)"
        })
        .runs(set);
    section
        .add(entry! {
            /// Returns a particle's position. This is quicker than `Get`, as it makes no table.
            ///
            /// - `p`: The particle.
            ///
            /// ```lua
            /// local x, y, z = dps.GetPosition(p)
            /// dps.Position3f(x, y + 1, z)
            /// ```
            "GetPosition(p) -> number x, number y, number z"
        })
        .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.position.to_array())));
    section
        .add(entry! {
            /// Returns a particle's velocity, in units a second.
            ///
            /// - `p`: The particle.
            ///
            /// ```lua
            /// dps.Velocity3f(dps.GetVelocity(p))
            /// ```
            "GetVelocity(p) -> number x, number y, number z"
        })
        .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.velocity.to_array())));
    section
        .add(entry! {
            /// Returns a particle's colour, before any curve is applied.
            ///
            /// - `p`: The particle.
            ///
            /// ```lua
            /// dps.Color4f(dps.GetColor(p))
            /// ```
            "GetColor(p) -> number r, number g, number b, number a"
        })
        .does(|dps, p: Handle| Ok(Several(dps.particle(p)?.color.to_array())));
    section
        .add(entry! {
            /// Removes anything that has a handle, at once. No callback runs.
            ///
            /// - `h`: Its handle.
            ///
            /// ```lua
            /// dps.Remove(source)
            /// ```
            "Remove(h)"
        })
        .runs(remove);
    section
        .add(entry! {
            /// Makes a particle die in its system's next iteration. Its die callback runs.
            ///
            /// - `p`: The particle.
            ///
            /// ```lua
            /// dps.Kill(p)
            /// ```
            "Kill(p)"
        })
        .does(|dps, p: Handle| dps.kill(p));
}

fn set(call: &Call, (handle, table): (Handle, Table)) -> CallResult {
    if !handle.is_particle() && call.context().is_gas(handle) {
        return super::fluids::set_gas(call, handle, table);
    }
    let mut fields = argument::fields("changes", &table)?;
    let is_object = !handle.is_particle() && call.context().is_object(handle);
    let mut take = |name| {
        fields.extract_if(.., |(own, _)| is_object && own == name).next().map(|(_, value)| value)
    };
    let bursts = take("bursts").map(|bursts| properties::bursts(&bursts)).transpose()?;
    let curve = take("rate_curve").map(|curve| properties::rate_curve(call, &curve)).transpose()?;
    let series = take("series").map(|series| properties::series(&series)).transpose()?;
    let is_instance = instances::is_instance(call, handle);
    let inputs = fields.extract_if(.., |(name, _)| is_instance && name == "inputs").next();
    let inputs = inputs.map_or(Ok(Vec::new()), |(_, table)| properties::inputs(&table))?;
    let changes = properties::changes(if handle.is_particle() {
        fields
    } else {
        argument::spread_lists(fields)?
    })?;
    let changes = properties::borrowed(&changes);
    if let Some(result) = instances::steer(call, handle, Steer::Set(&changes, &inputs)) {
        return result;
    }
    let curve = curve.as_ref().map(Option::as_ref);
    let timeline = TimelineChanges { bursts: bursts.as_deref(), curve, series };
    Ok(match is_object {
        true => call.context().set_object(handle, &changes, timeline),
        false => call.context().set(handle, &changes),
    }?)
}

pub fn is_alive(call: &Call, handle: Handle) -> bool {
    call.context().is_alive(handle)
        || call.host.instance().schedule.borrow().contains(handle)
        || instances::is_instance(call, handle)
        || instances::is_effect(call, handle)
}

fn remove(call: &Call, handle: Handle) -> CallResult {
    if let Some(result) = instances::remove(call, handle) {
        return result;
    }
    let instance = call.host.instance();
    let mut context = call.context();
    let mut schedule = instance.schedule.borrow_mut();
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
