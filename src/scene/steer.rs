//! What a spawner does to an instance that is alive.

use std::time::Instant;

use super::blame::spawners_error;
use super::roster::LiveInstance;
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
            Steer::Set(changes) => self.set(index, changes)?,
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

    fn set(&mut self, index: usize, changes: &[(&str, Value)]) -> Result<()> {
        let outer_density = self.roster.density;
        let (LiveInstance { controls, row, .. }, context) = self.roster.get(index);
        let mut factors = controls.factors;
        property::write(factors.properties(), changes)?;
        controls.factors = factors;
        context.row(*row).density = f64::from(factors.density) * outer_density;
        // Its ticks and its spawner's are out of step, so even a frame at a tick lies between two
        // of its own.
        if factors.speed != 1.0 && self.library.heritage.draws {
            context.keep_previous_positions();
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
        let (instance, context) = self.roster.get(index);
        instance.controls.is_touched = true;
        context.forget_bounds();
        self.turn(index, |lua, host| announcement.announce(host, lua))
            .or_else(|error| self.fail(index, error, started.elapsed()))
    }
}
