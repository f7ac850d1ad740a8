//! One frame of an effect: its handlers, what it plays, and then its instances.

use std::time::Instant;

use mlua::Lua;

use super::body;
use super::library::Role;
use super::nested::Nested;
use super::roster::Body;
use crate::api::{Context, ScopeKind};
use crate::base::error::Result;
use crate::base::random::RandomKey;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, View};
use crate::lua::report::ScriptError;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::{callbacks, dispatch};

/// Adds to a frame. `overlay` draws after the script. Instances that a `view` cannot see are left out.
pub fn run(
    host: &Host,
    lua: &Lua,
    frame: &mut Frame,
    settings: FrameSettings,
    view: Option<&View>,
    overlay: &mut dyn FnMut(&mut Context) -> Result<()>,
) -> CallResult {
    host.context.borrow_mut().begin_frame(frame, settings);
    // Seeded by the moment, so that a frame does not depend on those before it.
    let (seed, moment) = (host.context.borrow().seed(), host.context.borrow().moment().to_bits());
    host.frame_random.replace(Some(RandomKey::new(seed).with(u64::MAX).with(moment).stream()));
    let mut result = dispatch::announce(host, lua, &Topic::Draw, ScopeKind::Draw, ())
        .and_then(|()| callbacks::draw_plays(host, lua));
    host.frame_random.replace(None);
    let mut context = host.context.borrow_mut();
    result = result.and_then(|()| Ok(overlay(&mut context)?));
    *frame = context.end_frame(result.is_ok());
    drop(context);
    result?;

    let was_lit = frame.stage.lighting.is_some();
    record_instances(host, frame, FrameSettings { is_instance: true, ..settings }, view)?;
    // The fixed light must not come back each time that an instance with lights of its own has gone.
    if !was_lit && frame.stage.lighting.is_some() {
        host.context.borrow_mut().stage().lighting.get_or_insert_default();
    }
    Ok(())
}

fn record_instances(
    host: &Host,
    frame: &mut Frame,
    settings: FrameSettings,
    view: Option<&View>,
) -> CallResult {
    let nested = Nested::of(host);
    let mut roster = nested.roster.borrow_mut();
    let Some(roster) = roster.as_deref_mut() else { return Ok(()) };
    let (library, viewport) = (&mut *nested.library.borrow_mut(), host.context.borrow().viewport());
    for place in 0..roster.order.len() {
        let index = roster.order[place];
        let Some(instance) = &roster.slots[index] else { continue };
        // What a handler draws may be anywhere.
        let has_bounds = !matches!(&instance.body, Body::Solo(solo) if solo.state.schedule.has_handlers(&Topic::Draw) || solo.state.roster.is_some());
        let is_shown = instance.controls.factors.is_visible
            && view.filter(|_| has_bounds).is_none_or(|view| {
                view.may_see(roster.bounds_of(index).transformed(&settings.transform))
            });
        let (instance, crowds) = roster.get(index);
        let solo = match &mut instance.body {
            &mut Body::Member { crowd, slot, .. } => {
                crowds.get(crowd).places.is_shown[slot] = is_shown;
                continue;
            }
            Body::Solo(_) if !is_shown => continue,
            Body::Solo(solo) => solo,
        };
        // A game moves its instances in each frame, and a script in each tick.
        let (track, started) = (&instance.controls.track, Instant::now());
        let pose = if nested.role == Role::Scene {
            track.target
        } else {
            track.ends[0].toward(&track.ends[1], 1.0 - f64::from(settings.lag))
        };
        let own = FrameSettings {
            lag: instance.controls.lag(settings.lag),
            transform: settings.transform * track.coordinates(&pose).affine(),
            ..settings
        };
        let result = if solo.draws_natively {
            solo.state.context.record_plays(frame, own, None).map_err(ScriptError::from)
        } else {
            solo.state.context.set_viewport(viewport);
            roster
                .turn(index, host, library)
                .0
                .run(false, |lua, host| run(host, lua, frame, own, view, &mut |_| Ok(())))
        };
        result
            .or_else(|error| body::fail(host, library, roster, index, error, started.elapsed()))?;
    }
    let mut crowds = roster.crowds.0.iter_mut().flatten().filter_map(|group| group.crowd.as_mut());
    Ok(crowds.try_for_each(|crowd| crowd.record(frame, settings))?)
}
