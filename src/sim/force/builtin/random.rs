//! Random forces, and turbulence.

use glam::Vec3;

use super::magnitude;
use crate::base::curl;
use crate::base::lanes::{Vectors, for_lanes};
use crate::base::property::{Properties, Property, Range, Slot};
use crate::base::random::Id;
use crate::sim::collision::sweep::Sweep;
use crate::sim::force::{Dynamics, ForceStep};
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::{HalfStep, Motion};

fn deviation(place: &mut Vec3) -> Property<'_> {
    Property::new("dev", Slot::Vector(place, Range::NotNegative))
}

/// Velocity takes a random walk: it gains a normal deviate of `dev * √dt` on each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RandomAccel {
    /// The spread of velocities after a second.
    pub dev: Vec3,
}

impl Properties for RandomAccel {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![deviation(&mut self.dev)]
    }
}

impl Dynamics for RandomAccel {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (dev, key) = (self.dev * step.dt.sqrt(), step.key_for(block));
        let (ids, velocity) = (&block.ids, &mut block.motion.velocity);
        for_lanes!(block.len, |lane| velocity
            .add(lane, key.normal_vector(Id::at(ids, lane)) * dev));
    }

    fn cost(&self) -> f32 {
        2.0
    }
}

/// Position takes a random walk, though not through objects.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RandomDisplace {
    /// The spread of positions after a second.
    pub dev: Vec3,
}

impl Properties for RandomDisplace {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![deviation(&mut self.dev)]
    }
}

impl Dynamics for RandomDisplace {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (dev, key, count) = (self.dev * step.dt.sqrt(), step.key_for(block), block.len);
        if step.solid.is_empty() {
            let (ids, position) = (&block.ids, &mut block.motion.position);
            return for_lanes!(count, |lane| position
                .add(lane, key.normal_vector(Id::at(ids, lane)) * dev));
        }
        // The jump as a motion that takes one second.
        let mut jump = Motion { position: block.motion.position, velocity: Vectors::splat(0.0) };
        let (ids, by, position) = (&block.ids, &mut jump.velocity, &mut block.motion.position);
        for_lanes!(count, |lane| {
            by.set(lane, key.normal_vector(Id::at(ids, lane)) * dev);
            position.add(lane, by.get(lane));
        });
        // It happens at the start of the step, before any obstacle has moved.
        let solid = step.solid.at_start();
        for lane in (solid.near(&jump, count, HalfStep::of(1.0)) & block.living).iter() {
            let (from, velocity) = (jump.position.get(lane), jump.velocity.get(lane));
            let end = Sweep { velocity, ..Sweep::resting(from) }.resolve(&solid, None);
            if end.killed.is_some() {
                block.kill_pending.set(lane, true);
                block.motion.position.set(lane, end.position);
            } else if end.position != from + velocity {
                block.motion.position.set(lane, from);
            }
        }
    }

    fn cost(&self) -> f32 {
        2.5
    }
}

/// Velocity is drawn anew in each step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RandomVelocity {
    /// The mean.
    pub velocity: Vec3,
    /// The standard deviation on each axis.
    pub dev: Vec3,
}

impl Properties for RandomVelocity {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("velocity", &mut self.velocity), deviation(&mut self.dev)]
    }
}

impl Dynamics for RandomVelocity {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { velocity: mean, dev }, key) = (*self, step.key_for(block));
        let (ids, velocity) = (&block.ids, &mut block.motion.velocity);
        for_lanes!(block.len, |lane| velocity
            .set(lane, mean + key.normal_vector(Id::at(ids, lane)) * dev));
    }

    fn cost(&self) -> f32 {
        2.0
    }
}

/// Swirls that neither gather particles nor thin them out: the curl of noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turbulence {
    /// The root-mean-square acceleration.
    pub magnitude: f32,
    /// About how wide an eddy is; above 0.
    pub scale: f32,
    /// About how many times a second the pattern renews itself; 0 holds it still.
    pub speed: f32,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { magnitude: 0.0, scale: 1.0, speed: 0.5 }
    }
}

impl Properties for Turbulence {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            magnitude(&mut self.magnitude),
            Property::number("scale", &mut self.scale, Range::Positive),
            Property::number("speed", &mut self.speed, Range::Any).optional(),
        ]
    }
}

impl Dynamics for Turbulence {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (kick, frequency) = (self.magnitude * step.dt, self.scale.recip());
        let drift = (step.elapsed * f64::from(self.speed) % curl::PERIOD) as f32;
        // Four at a time, which is as many as fit in the registers.
        for waves in curl::FIELD.as_chunks::<4>().0 {
            let ([a, b, c, d], motion) =
                (waves.map(|wave| wave.scaled(drift, frequency, kick)), &mut block.motion);
            for_lanes!(block.len, |lane| {
                let point = motion.position.get(lane);
                motion.velocity.add(lane, a.at(point) + b.at(point) + (c.at(point) + d.at(point)));
            });
        }
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn cost(&self) -> f32 {
        3.0
    }
}
