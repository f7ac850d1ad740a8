//! Iterating and drawing a system, with the script's callbacks for its particles.

use std::time::Instant;

use dps_sandbox::native::Plain;
use glam::Vec3;
use mlua::{Lua, Thread, Value};

use super::fault::{CallResult, Fault};
use super::functions::Functions;
use super::host::Host;
use super::schedule::Topic;
use super::{dispatch, failure};
use crate::api::{Context, ScopeKind};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::random::RandomKey;
use crate::draw::builder::FrameSettings;
use crate::draw::meshes::MeshCall;
use crate::frame::Frame;
use crate::lua::values::{self, whole_if_possible};
use crate::sim::event::{Callback, Event, EventKind};
use crate::sim::storage::particle::Particle;
use crate::sim::world::Play;

/// The sets of one `IterateParticles`.
pub type Sets = (Handle, Option<Handle>, Option<Handle>);

/// One iteration and its callbacks. An error in one does not rob the others of their turn.
pub fn iterate(host: &Host, lua: &Lua, owner: ModId, sets: Sets) -> CallResult {
    let mut result = Ok(());
    let mut force = |callback: &Callback, particle: &Particle| {
        let (function, owner) = host
            .functions
            .borrow()
            .get(callback.id())
            .filter(|(_, o)| !host.mods.has_failed(*o))?;
        let answer =
            dispatch::running_as(host, owner, || ask_force(host, lua, &function, particle));
        answer
            .map_err(|fault| {
                result = std::mem::replace(&mut result, Ok(()))
                    .and(failure::blame(host, lua, owner, fault))
            })
            .ok()
    };
    let mut context = host.context.borrow_mut();
    context.act_as(owner);
    let (report, iterated) = context.iterate(sets.0, sets.1, sets.2, &mut force);
    drop(context);
    failure::purge(host, lua);
    let _queued =
        (!report.events.is_empty()).then(|| host.budget().charge(size_of_val(&*report.events)));
    let result =
        deliver_all(host, lua, &report.events, sets, result.and(iterated.map_err(Fault::from)));
    report.recycle();
    result
}

/// Sees to one of an instance's plays. The scene has iterated it, with these events and this
/// result, unless its forces call the script.
pub fn finish_play(
    host: &Host,
    lua: &Lua,
    play: Play,
    outcome: Option<(&[Event], Result<()>)>,
) -> CallResult {
    let sets = (play.system, play.forces, play.objects);
    dispatch::run_as(host, lua, play.owner, ScopeKind::Handler, || match outcome {
        Some((events, result)) => deliver_all(host, lua, events, sets, result.map_err(Fault::from)),
        None => iterate(host, lua, play.owner, sets),
    })
}

/// Runs the callbacks of an iteration that has had this result.
fn deliver_all(
    host: &Host,
    lua: &Lua,
    events: &[Event],
    sets: Sets,
    mut result: CallResult,
) -> CallResult {
    if events.is_empty() {
        return result;
    }
    let started = host.lifecycle.callback_time.get().map(|_| Instant::now());
    let mut first_origin = result.is_err().then(|| host.errors.origin.take());
    let running = lua.current_thread();
    // Once memory has run out, each further callback would collect all the garbage, and fail.
    let mut is_starved = result.as_ref().is_err_and(|fault| host.errors.is_out_of_memory(fault));
    for event in events {
        if (result.is_ok() || !is_starved && dispatch::check_time(host).is_ok())
            && let Err(fault) = deliver(host, lua, &running, event, sets)
        {
            is_starved = host.errors.is_out_of_memory(&fault);
            if result.is_ok() {
                result = Err(fault);
                first_origin = Some(host.errors.origin.take());
            }
        }
        host.context.borrow_mut().conclude(event);
    }
    if let Some(origin) = first_origin {
        host.errors.origin.replace(origin);
    }
    host.lifecycle.callback_time.update(|total| Some(total? + started?.elapsed()));
    result
}

fn ask_force(host: &Host, lua: &Lua, function: &Value, particle: &Particle) -> CallResult<Vec3> {
    let Particle { position: p, velocity: v, .. } = particle;
    let user = whole_if_possible(particle.user);
    let arguments = (p.x, p.y, p.z, v.x, v.y, v.z, particle.age, user);
    let answer: (Value, Value, Value) = host
        .stack
        .sealing("a force function", || dispatch::protected(host, lua, function, arguments))?;
    let number = |value| values::number(value).map(|n| n as f32);
    match (number(&answer.0), number(&answer.1), number(&answer.2)) {
        (Some(x), Some(y), Some(z)) => Ok(Vec3::new(x, y, z)),
        _ if answer.0.is_nil() && answer.1.is_nil() && answer.2.is_nil() => Ok(Vec3::ZERO),
        _ => {
            let given =
                [answer.0, answer.1, answer.2].map(|value| values::describe(&value)).join(", ");
            Err(Error::invalid("the result of NewForceFunc's fn", "three numbers", given).into())
        }
    }
}

#[inline]
fn deliver(
    host: &Host,
    lua: &Lua,
    running: &Thread,
    event: &Event,
    (ps, fs, os): Sets,
) -> CallResult {
    let scope = || host.context.borrow().scope_for(event);
    let number = |handle: Handle| handle.0 as i64;
    // A particle that an emitter put into another system was in none of these sets' care.
    let own = |set: Option<Handle>| set.filter(|_| event.system == ps).map(number);
    let arguments = [Some(number(event.particle)), Some(number(event.system)), own(fs), own(os)]
        .map(|handle| handle.map_or(Plain::Nil, Plain::Integer));
    let call = |id: u64| {
        let owner = host.functions.borrow().owner(id);
        let (Some(owner), Some(scope)) = (owner, scope()) else { return Ok(()) };
        dispatch::run_as(host, lua, owner, scope, || {
            match host.tools().caller.call(lua, running, Functions::place(id), arguments)? {
                Some(error) => Err(Fault::Raised(error)),
                None => dispatch::check_time(host),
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
    let mut rest = host.instance().schedule.borrow().present();
    while let Some(id) = { host.instance().schedule.borrow().next_handler(&topic, &mut rest) } {
        result = result.and(call(id));
    }
    result
}

pub fn run_mesh_calls(host: &Host, lua: &Lua, calls: &[MeshCall]) -> CallResult {
    for call in calls {
        let Some((function, owner)) = host.functions.borrow().get(call.callback.id()) else {
            continue;
        };
        dispatch::run_as(host, lua, owner, ScopeKind::Mesh(call), || {
            dispatch::protected(host, lua, &function, (call.count, call.particle.0))
        })?;
    }
    Ok(())
}

/// Goes through what `Play` was given. Neighbours that have one owner share a scope.
fn for_each_play(
    host: &Host,
    lua: &Lua,
    scope: ScopeKind,
    work: impl Fn(Play) -> CallResult,
) -> CallResult {
    let mut rest = host.context.borrow().plays();
    let mut take = || host.context.borrow_mut().next_play(&mut rest);
    let mut next = take();
    while let Some(Play { owner, .. }) = next {
        let mut first = next.take();
        dispatch::run_as(host, lua, owner, scope, || {
            while let Some(play) = first.take().or_else(&mut take) {
                if play.owner != owner {
                    next = Some(play);
                    break;
                }
                work(play)?;
            }
            Ok(())
        })?;
        next = next.or_else(&mut take);
    }
    Ok(())
}

fn draw_plays(host: &Host, lua: &Lua) -> CallResult {
    for_each_play(host, lua, ScopeKind::Draw, |play| {
        if host.context.borrow().is_gas(play.system) {
            return Ok(host.context.borrow_mut().draw_gas(play.system)?);
        }
        let calls = host.context.borrow_mut().record_particles(play.system)?;
        run_mesh_calls(host, lua, &calls)
    })
}

/// Adds an instance's `"draw"` handlers to a frame, and then `overlay`. It adds the instance's
/// plays and lights too, and says so, unless it `may_leave` those to be drawn with the other rows'.
pub fn draw(
    host: &Host,
    lua: &Lua,
    frame: &mut Frame,
    settings: FrameSettings,
    may_leave: bool,
    overlay: &mut dyn FnMut(&mut Context) -> Result<()>,
) -> CallResult<bool> {
    host.context.borrow_mut().begin_frame(frame, settings);
    // Seeded by the moment, so that a frame does not depend on those before it.
    let seed = host.context.borrow().seed();
    let moment = host.context.borrow().moment().to_bits();
    host.frame_random.replace(Some(RandomKey::new(seed).with(u64::MAX).with(moment).stream()));
    let mut result = dispatch::announce(host, lua, &Topic::Draw, ScopeKind::Draw, ());
    let is_whole = !may_leave || host.context.borrow().has_set_uniforms();
    if is_whole {
        result = result.and_then(|()| draw_plays(host, lua));
        host.context.borrow_mut().add_lights();
    }
    host.frame_random.replace(None);
    let mut context = host.context.borrow_mut();
    result = result.and_then(|()| Ok(overlay(&mut context)?));
    *frame = context.end_frame(result.is_ok());
    result.map(|()| is_whole)
}
