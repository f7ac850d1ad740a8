//! Forces that apply a rule: a speed limit, deaths, and the return to a starting place.

use crate::base::error::{Error, Result};
use crate::base::lanes::{Mask, for_lanes, lanes_where};
use crate::base::maths::{clamp, flush, square, when};
use crate::base::property::{Properties, Property, Range};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::particle::reached;

/// Clamps the speed. A particle at rest stays at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpeedLimit {
    /// The least speed.
    pub min: f32,
    /// The greatest.
    pub max: f32,
}

impl Properties for SpeedLimit {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let limits = [("min", &mut self.min), ("max", &mut self.max)];
        limits.map(|(name, limit)| Property::number(name, limit, Range::NotNegative)).into()
    }

    fn check(&self) -> Result<()> {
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
    fn apply(&self, block: &mut Block, _: &ForceStep) {
        let (Self { min, max }, velocities) = (*self, &mut block.motion.velocity);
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

/// Takes speed away at a constant rate, down to rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Friction {
    /// In units a second, per second.
    pub deceleration: f32,
}

impl Friction {
    /// From its field.
    pub fn new(deceleration: f32) -> Self {
        Self { deceleration }
    }
}

impl Properties for Friction {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::number("deceleration", &mut self.deceleration, Range::NotNegative)]
    }
}

impl Dynamics for Friction {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (loss, velocities) = (self.deceleration * step.dt, &mut block.motion.velocity);
        for_lanes!(block.len, |lane| {
            let (velocity, speed) = (velocities.get(lane), velocities.get(lane).length());
            velocities.set(lane, velocity * when(speed > loss, 1.0 - loss / speed));
        });
    }
}

/// Kills what is at least so old at the end of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KillOld {
    /// In seconds.
    pub age: f32,
}

impl Properties for KillOld {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::number("age", &mut self.age, Range::NotNegative)]
    }
}

impl Dynamics for KillOld {
    fn mark_kills(&self, block: &Block, step: &ForceStep, kills: &mut Mask) {
        let (births, latest) = (&block.births, step.clock + step.seconds - reached(self.age));
        *kills |= lanes_where!(block.len, |lane| births[lane] <= latest);
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}

/// Kills what is slower than a speed at the end of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KillSlow {
    /// In units a second.
    pub speed: f32,
}

impl Properties for KillSlow {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::number("speed", &mut self.speed, Range::NotNegative)]
    }
}

impl Dynamics for KillSlow {
    fn mark_kills(&self, block: &Block, _: &ForceStep, kills: &mut Mask) {
        let (velocity, least) = (&block.motion.velocity, self.speed * self.speed);
        *kills |= lanes_where!(block.len, |lane| velocity.get(lane).length_squared() < least);
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}

/// Brings each particle to rest where the force first found it, or where it was born if that was
/// after the force was made, and then holds it there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Restore {
    /// The seconds of a system's iterations that it takes.
    pub time: f32,
}

impl Properties for Restore {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::number("time", &mut self.time, Range::NotNegative)]
    }
}

impl Dynamics for Restore {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        // It follows the cubic that ends at home and at rest, and arrives a step early, as a step
        // that moves a particle leaves it with a velocity.
        let left = (f64::from(self.time) - step.elapsed - step.seconds).max(step.seconds);
        let share = step.seconds / left;
        let kept = square(1.0 - share) as f32;
        let spring = (share * share * (3.0 - 2.0 * share) / step.seconds) as f32;
        let (count, origins) = (block.len, block.origins.take());
        let (homes, motion) = block.extra_mut(Extra::Home(step.serial));
        let known = &homes.0[0];
        for lane in (lanes_where!(count, |lane| known[lane].is_nan()) & Mask::first(count)).iter() {
            let birthplace = origins.as_ref().and_then(|origins| origins.place(lane, step.serial));
            homes.set(lane, birthplace.unwrap_or(motion.position.get(lane)));
        }
        let homes = &*homes;
        for_lanes!(count, |lane| {
            let way = homes.get(lane) - motion.position.get(lane);
            let velocity = motion.velocity.get(lane) * kept + way * spring;
            motion.velocity.set(lane, velocity.map(flush));
        });
        block.origins = origins;
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn needs_birthplaces(&self) -> bool {
        true
    }
}
