//! One frame of a spawner's instances. The rows of a store are drawn together, after any handlers
//! that they have.

use std::time::Instant;

use super::blame::spawners_error;
use super::library::Role;
use super::roster::{LiveInstance, Roster};
use super::turn::Troupe;
use crate::api::Context;
use crate::base::error::Result;
use crate::draw::builder::FrameSettings;
use crate::frame::camera::Frustum;
use crate::frame::{DrawOrder, Frame, Viewport};
use crate::geometry::pose::Pose;
use crate::lua::runtime::callbacks;
use crate::lua::runtime::spawner::Space;
use crate::package::script_error::ScriptError;

/// How a spawner's instances are seen.
#[derive(Clone, Copy)]
pub struct Viewing<'a> {
    pub settings: FrameSettings,
    /// Those that it cannot see are left out.
    pub frustum: Option<&'a Frustum>,
    pub viewport: Viewport,
    /// A bit for each group that is drawn.
    pub groups: u32,
}

pub type Overdraw<'a> = &'a mut dyn FnMut(&mut Context) -> Result<()>;

impl Troupe<'_> {
    /// Adds the instances to a frame. `overlay` draws after a lead's script.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        shot: Viewing,
        overlay: Overdraw,
    ) -> Result<(), ScriptError> {
        let keeps_order = frame.stage.order == DrawOrder::AsCalled;
        for store in self.roster.stores.iter_mut() {
            store.draws_together = store.context.is_shared()
                && !keeps_order
                && !store.context.has_mesh_callbacks()
                && !store.context.has_posed_particles();
            store.context.set_viewport(shot.viewport);
            for row in store.context.rows_to_follow().iter() {
                store.context.select(row);
                store.context.follow_inputs_with_lights();
            }
            if store.draws_together {
                store.context.hide_rows();
            }
        }
        for place in 0..self.roster.order.len() {
            self.show(self.roster.order[place], frame, shot, overlay)?;
        }
        for number in 0..self.roster.stores.all.len() {
            while let Some(store) =
                self.roster.stores.all[number].as_mut().filter(|store| store.draws_together)
            {
                let started = Instant::now();
                let Err(error) = store.context.record_rows(frame, shot.settings) else { break };
                let Some(index) = self.culprit(number, &error) else { break };
                self.fail_with(index, error, started.elapsed())?;
            }
        }
        Ok(())
    }

    /// Draws an instance, or what of it cannot be left to its store.
    #[inline]
    fn show(
        &mut self,
        index: usize,
        frame: &mut Frame,
        shot: Viewing,
        overlay: Overdraw,
    ) -> Result<(), ScriptError> {
        let Some(instance) = self.roster.slots[index].as_ref().filter(|instance| {
            instance.controls.factors.is_visible && shot.groups >> instance.controls.group & 1 == 1
        }) else {
            return Ok(());
        };
        // What a handler draws may be anywhere.
        let is_bounded = !instance.has_draw && instance.children.is_none();
        if let Some(frustum) = shot.frustum.filter(|_| is_bounded)
            && !frustum.may_see(
                self.roster.bounds_of(index).transformed(&shot.settings.transform),
                frame.stage.shadow_direction(),
            )
        {
            return Ok(());
        }
        let Roster { slots, stores, .. } = self.roster;
        let Some(LiveInstance { controls, store, row, .. }) = &slots[index] else { return Ok(()) };
        let track = &controls.track;
        let store = &mut stores[*store];
        // A game moves its instances in each frame, and a script in each tick.
        let pose = match self.library.heritage.role {
            Role::Script if controls.is_moving && track.space == Space::Local => {
                track.ends[0].toward(&track.ends[1], 1.0 - f64::from(shot.settings.lag))
            }
            Role::Script => track.coordinates(&track.ends[1]),
            _ => track.coordinates(&track.target),
        };
        let lag = controls.lag(shot.settings.lag);
        if is_bounded && store.draws_together {
            store.context.show_row(*row, &pose, lag, controls.factors.tint);
            return Ok(());
        }
        let started = Instant::now();
        self.draw_apart(index, frame, shot, (&pose, lag), overlay)
            .or_else(|error| self.fail(index, error, started.elapsed()))
    }

    fn draw_apart(
        &mut self,
        index: usize,
        frame: &mut Frame,
        shot: Viewing,
        (pose, lag): (&Pose, f32),
        overlay: Overdraw,
    ) -> Result<(), ScriptError> {
        let is_lead = self.role() == Role::Lead;
        let settings = FrameSettings {
            lag,
            transform: shot.settings.transform * pose.affine(),
            is_instance: !is_lead,
            tint: shot.settings.tint * self.roster.get(index).0.controls.factors.tint,
        };
        let store = self.roster.get(index).0.store;
        let may_leave = self.roster.stores[store].draws_together;
        let (instance, context) = self.roster.get(index);
        if !(is_lead
            || instance.has_draw
            || instance.children.is_some()
            || context.has_mesh_callbacks())
        {
            let drawn = context.record_with(frame, settings, |_| Ok(()));
            return drawn
                .map_err(|error| ScriptError::in_file(self.effect_of(index).script.name(), error));
        }
        let family = self.family_of(index);
        let is_whole = self.turn(index, |lua, host| {
            let is_whole = callbacks::draw(host, lua, frame, settings, may_leave, overlay)?;
            if family.roster.borrow().is_some() {
                let was_lit = frame.stage.lighting.is_some();
                let shot = Viewing {
                    settings: FrameSettings { is_instance: true, ..settings },
                    viewport: host.context.borrow().viewport(),
                    groups: u32::MAX,
                    ..shot
                };
                let recorded =
                    family.with_troupe(|mut troupe| troupe.record(frame, shot, &mut |_| Ok(())));
                recorded.map_err(|error| spawners_error(&error, host.budget()))?;
                // The fixed light must not come back each time that an instance with lights of its
                // own has gone.
                if !was_lit && frame.stage.lighting.is_some() {
                    host.context.borrow_mut().stage().lighting.get_or_insert_default();
                }
            }
            Ok(is_whole)
        })?;
        if !is_whole {
            let (instance, context) = self.roster.get(index);
            context.show_row(instance.row, pose, lag, instance.controls.factors.tint);
        }
        Ok(())
    }
}
