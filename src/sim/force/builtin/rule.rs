//! Forces that apply a rule: a speed limit, deaths, and the return to a starting place.

use crate::base::error::{Error, Result};
use crate::base::lanes::{Mask, for_lanes, lanes_where};
use crate::base::maths::{clamp, flush, square, when};
use crate::sim::force::declare::{NOT_NEGATIVE, forces};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::particle::reached;
use crate::sim::storage::rows::for_lanes_by_row;

forces! {
    /// Keeps each particle's speed within a range. A particle at rest stays at rest.
    ///
    /// ```lua
    /// dps.NewSpeedLimit(1, 5)
    /// ```
    pub struct SpeedLimit {
        /// The least speed, in units a second.
        pub min: f32 => NOT_NEGATIVE,
        /// The greatest speed.
        pub max: f32 => NOT_NEGATIVE,
    } where SpeedLimit::check_order;

    /// Takes speed away at a constant rate, until the particle is at rest.
    ///
    /// ```lua
    /// dps.NewFriction(3)
    /// ```
    pub struct Friction {
        /// In units a second, per second.
        pub deceleration: f32 => NOT_NEGATIVE,
    }

    /// Brings each particle home, and holds it there. Home is where the force first found the
    /// particle, or where it was born if that was later.
    ///
    /// ```lua
    /// dps.NewRestore(2)
    /// ```
    pub struct Restore {
        /// The seconds that the way home takes.
        pub time: f32 => NOT_NEGATIVE,
    }

    /// Kills the particles that have reached an age by the end of the step.
    ///
    /// ```lua
    /// dps.NewKillOld(5)
    /// ```
    pub struct KillOld {
        /// In seconds.
        pub age: f32 => NOT_NEGATIVE,
    }

    /// Kills the particles that are too slow at the end of the step.
    ///
    /// ```lua
    /// dps.NewKillSlow(0.05)
    /// ```
    pub struct KillSlow {
        /// The least speed that survives, in units a second.
        pub speed: f32 => NOT_NEGATIVE,
    }
}

impl SpeedLimit {
    fn check_order(&self) -> Result<()> {
        if self.min > self.max {
            return Err(Error::invalid(
                "min",
                format!("at most max, which is {}", self.max),
                self.min,
            ));
        }
        Ok(())
    }
}

impl Dynamics for SpeedLimit {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, _: &ForceStep) {
        let Self { min, max } = *self;
        let velocities = &mut block.motion.velocity;
        for_lanes!(block.len, |lane| {
            let velocity = velocities.get(lane);
            // Scaled first, so that a speed near the end of the floats does not overflow.
            let scale = if velocity.abs().max_element() > 1e18 { 1e-20 } else { 1.0 };
            let speed = (velocity * scale).length() / scale;
            velocities.set(
                lane,
                velocity * if speed > 0.0 { clamp(speed, min, max) / speed } else { 1.0 },
            );
        });
    }
}

impl Dynamics for Friction {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let loss = self.deceleration * step.dt;
        let velocities = &mut block.motion.velocity;
        for_lanes!(block.len, |lane| {
            let velocity = velocities.get(lane);
            let speed = velocities.get(lane).length();
            velocities.set(lane, velocity * when(speed > loss, 1.0 - loss / speed));
        });
    }
}

impl Dynamics for KillOld {
    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn mark_kills(&self, block: &Block, step: &ForceStep, kills: &mut Mask) {
        let births = &block.births;
        let latest = step.clock + step.seconds - reached(self.age);
        *kills |= lanes_where!(block.len, |lane| births[lane] <= latest);
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}

impl Dynamics for KillSlow {
    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn mark_kills(&self, block: &Block, _: &ForceStep, kills: &mut Mask) {
        let velocity = &block.motion.velocity;
        let least = self.speed * self.speed;
        *kills |= lanes_where!(block.len, |lane| velocity.get(lane).length_squared() < least);
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}

impl Restore {
    /// The share of its velocity that a particle keeps in a step, and what it gains for each unit
    /// of its way home.
    #[inline(always)]
    fn gains(time: f32, elapsed: f64, seconds: f64) -> (f32, f32) {
        // It follows the cubic that ends at home and at rest, and arrives a step early, as a step
        // that moves a particle leaves it with a velocity.
        let left = f64::from(time) - elapsed - seconds;
        let share = seconds / if left > seconds { left } else { seconds };
        (square(1.0 - share) as f32, (share * share * (3.0 - 2.0 * share) / seconds) as f32)
    }
}

impl Dynamics for Restore {
    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let count = block.len;
        let origins = block.origins.take();
        let ids = &{ block.ids };
        let (homes, motion) = block.extra_mut(Extra::Home(step.serial));
        let known = &homes.0[0];
        for lane in (lanes_where!(count, |lane| known[lane].is_nan()) & Mask::first(count)).iter() {
            let birthplace = origins.as_ref().and_then(|origins| origins.place(lane, step.serial));
            homes.set(lane, birthplace.unwrap_or(motion.position.get(lane)));
        }
        let homes = &*homes;
        let time = self.time;
        let seconds = step.seconds;
        for_lanes_by_row!(
            count,
            ids,
            step.rows,
            |row| Self::gains(time, row.elapsed, seconds),
            |lane, gains| {
                let (kept, spring) = gains;
                let way = homes.get(lane) - motion.position.get(lane);
                let velocity = motion.velocity.get(lane) * kept + way * spring;
                motion.velocity.set(lane, velocity.map(flush));
            }
        );
        block.origins = origins;
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn needs_birthplaces(&self) -> bool {
        true
    }
}
