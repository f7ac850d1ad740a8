//! What a spawner does to an instance that is alive.

use std::time::Instant;

use super::blame::spawners_error;
use super::roster::{LiveInstance, Roster};
use super::turn::Troupe;
use crate::base::error::Result;
use crate::base::property::{self, Properties, Value};
use crate::geometry::pose::Pose;
use crate::lua::input::Announcement;
use crate::lua::runtime::spawner::Steer;
use crate::package::script_error::ScriptError;

impl Troupe<'_> {
    /// An error is the spawner's own.
    pub fn steer(&mut self, index: usize, command: Steer) -> Result<()> {
        match command {
            Steer::MoveTo(position, jump) => {
                self.move_by(index, jump, |pose| pose.position = position)
            }
            Steer::TurnTo(turn, jump) => self.move_by(index, jump, |pose| pose.turn = turn),
            Steer::Set(changes, inputs) => self.set(index, changes, inputs)?,
            Steer::Send(packet) => self
                .announce(index, Announcement::Packet(packet))
                .map_err(|error| spawners_error(&error, self.library.budget()))?,
            Steer::Stop => self.stop(index),
            Steer::Remove => _ = self.roster.remove(index),
        }
        Ok(())
    }

    /// Changes where it is to be. It travels there during the next tick, unless it is to `jump` or
    /// its time stands still.
    pub fn move_by(&mut self, index: usize, jump: bool, change: impl FnOnce(&mut Pose)) {
        let (LiveInstance { controls, row, .. }, context) = self.roster.get(index);
        let track = &mut controls.track;
        change(&mut track.target);
        controls.is_moving = true;
        if jump || controls.factors.speed == 0.0 {
            track.jump();
            context.set_pose(*row, track.within(&track.target), false);
            context.set_placement(*row, track.inward());
        }
    }

    fn set(
        &mut self,
        index: usize,
        changes: &[(&str, Value)],
        inputs: &[(String, Value)],
    ) -> Result<()> {
        let Roster { slots, stores, density, .. } = self.roster;
        let instance = slots[index].as_mut().expect("the caller checked the handle");
        let store = &mut stores[instance.store];
        let mut factors = instance.controls.factors;
        property::write(factors.properties(), changes)?;
        store.context.set_inputs(instance.row, inputs)?;
        if factors.speed != instance.controls.factors.speed {
            store.calm_until[instance.row] = 0;
        }
        instance.controls.factors = factors;
        store.context.row(instance.row).density = instance.controls.density(*density);
        // Its ticks and its spawner's are out of step, so even a frame at a tick lies between two
        // of its own.
        let needs_previous = factors.speed != 1.0 && self.library.heritage.draws;
        stores.regroup(instance, index);
        if needs_previous {
            stores[instance.store].context.keep_previous_positions();
        }
        Ok(())
    }

    pub fn stop(&mut self, index: usize) {
        let (instance, context) = self.roster.get(index);
        instance.controls.is_stopped = true;
        context.stop();
    }

    /// Runs its handlers. If they fail, it is named and goes.
    pub fn announce(
        &mut self,
        index: usize,
        announcement: Announcement,
    ) -> Result<(), ScriptError> {
        let started = Instant::now();
        self.follow_inputs(index);
        let (instance, context) = self.roster.get(index);
        instance.controls.is_touched = true;
        context.forget_bounds();
        self.turn(index, |lua, host| announcement.announce(host, lua))
            .or_else(|error| self.fail(index, error, started.elapsed()))
    }
}
