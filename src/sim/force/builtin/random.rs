//! Random forces, and turbulence.

use glam::Vec3;

use super::magnitude;
use crate::base::curl;
use crate::base::lanes::{Lanes, Vectors, for_lanes};
use crate::base::property::{Properties, Property, Range, Slot};
use crate::base::random::Id;
use crate::sim::collision::sweep::Sweep;
use crate::sim::force::{Anchor, Dynamics, ForceStep, MemberStep};
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::{HalfStep, Motion};
use crate::sim::storage::shares::{SLOTS, slot_at};

/// Runs the body for each lane of a block, with its three normal deviates.
macro_rules! for_deviates {
    ($block:ident, $step:ident, |$lane:ident, $deviates:ident| $body:expr) => {{
        let (ids, count) = (&$block.ids, $block.len);
        match $step.members {
            None => {
                let key = $step.key.with($block.page.into());
                for_lanes!(count, |$lane| {
                    let $deviates = key.normal_vector(Id::at(ids, $lane));
                    $body
                })
            }
            Some(members) => for_lanes!(count, |$lane| {
                let $deviates = members[slot_at(ids, $lane)].key.normal_vector(Id::at(ids, $lane));
                $body
            }),
        }
    }};
}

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
        let (dev, velocity) = (self.dev * step.dt.sqrt(), &mut block.motion.velocity);
        for_deviates!(block, step, |lane, deviates| velocity.add(lane, deviates * dev));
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
        let (dev, count) = (self.dev * step.dt.sqrt(), block.len);
        if step.solid.is_empty() {
            let position = &mut block.motion.position;
            return for_deviates!(block, step, |lane, deviates| position.add(lane, deviates * dev));
        }
        // The jump as a motion that takes one second.
        let mut jump = Motion { position: block.motion.position, velocity: Vectors::splat(0.0) };
        let (by, position) = (&mut jump.velocity, &mut block.motion.position);
        for_deviates!(block, step, |lane, deviates| {
            by.set(lane, deviates * dev);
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
        let (Self { velocity: mean, dev }, velocity) = (*self, &mut block.motion.velocity);
        for_deviates!(block, step, |lane, deviates| velocity.set(lane, mean + deviates * dev));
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

impl Turbulence {
    #[inline(always)]
    fn drift(&self, elapsed: f64) -> f32 {
        let drift = elapsed * f64::from(self.speed);
        (if drift.abs() < curl::PERIOD { drift } else { drift % curl::PERIOD }) as f32
    }

    /// Each member's pattern has drifted for its own time.
    fn apply_to_crowd(&self, block: &mut Block, members: &[MemberStep; SLOTS], kick: f32) {
        let (mut drifts, frequency) = (Lanes::splat(0.0), self.scale.recip());
        (0..block.len)
            .for_each(|lane| drifts[lane] = self.drift(members[slot_at(&block.ids, lane)].elapsed));
        for &[a, b, c, d] in curl::FIELD.as_chunks::<4>().0 {
            let (motion, drifts) = (&mut block.motion, &drifts);
            for_lanes!(block.len, |lane| {
                let (point, drift) = (motion.position.get(lane), drifts[lane]);
                let (a, b) = (a.scaled(drift, frequency, kick), b.scaled(drift, frequency, kick));
                let (c, d) = (c.scaled(drift, frequency, kick), d.scaled(drift, frequency, kick));
                motion.velocity.add(lane, a.at(point) + b.at(point) + (c.at(point) + d.at(point)));
            });
        }
    }
}

impl Dynamics for Turbulence {
    fn anchor(&self) -> Anchor {
        Anchor::Space
    }

    fn suits_crowd(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (kick, frequency) = (self.magnitude * step.dt, self.scale.recip());
        if let Some(members) = step.members {
            return self.apply_to_crowd(block, members, kick);
        }
        let (drift, field) = match Some(step.period).filter(|period| *period > 0.0) {
            Some(period) => (
                (step.elapsed / period).fract() as f32,
                &curl::FIELD.map(|wave| wave.looped(period as f32 * self.speed)),
            ),
            None => (self.drift(step.elapsed), &*curl::FIELD),
        };
        // Four at a time, which is as many as fit in the registers.
        for waves in field.as_chunks::<4>().0 {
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
