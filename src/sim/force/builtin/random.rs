//! Random forces, and turbulence.

use glam::Vec3;

use crate::base::curl;
use crate::base::lanes::{Lanes, Vectors, for_lanes};
use crate::base::random::Id;
use crate::sim::collision::layers::Paths;
use crate::sim::collision::sweep::Sweep;
use crate::sim::force::declare::{ANY, NOT_NEGATIVE, POSITIVE, forces};
use crate::sim::force::{Anchor, Dynamics, ForceStep};
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::Motion;
use crate::sim::storage::rows::{entry_at, for_lanes_by_row, row_at};

forces! {
    /// Stirs particles with eddies that neither gather them nor thin them out: the curl of noise.
    ///
    /// ```lua
    /// dps.NewTurbulence(4, 2)
    /// ```
    pub struct Turbulence {
        /// The root-mean-square acceleration, in units a second, per second.
        pub magnitude: f32,
        /// About how wide an eddy is, in units.
        pub scale: f32 = 1.0 => POSITIVE,
        /// About how many times a second the pattern renews itself. It is 0.5 by default, and 0
        /// holds the pattern still.
        pub speed: f32 = 0.5 => ANY.optional(),
    }

    /// Makes each particle's velocity wander. In each step it gains a normal deviate of `dev·√dt`
    /// on each axis.
    ///
    /// ```lua
    /// dps.NewRandomAccel(1, 0, 1)
    /// ```
    pub struct RandomAccel {
        /// The spread of velocities after one second, in units a second.
        pub dev: Vec3 => NOT_NEGATIVE,
    }

    /// Makes each particle's position wander. In each step it gains a normal deviate of `dev·√dt`
    /// on each axis, unless a collider is in the way.
    ///
    /// ```lua
    /// dps.NewRandomDisplace(0.2, 0.2, 0.2)
    /// ```
    pub struct RandomDisplace {
        /// The spread of positions after one second, in units.
        pub dev: Vec3 => NOT_NEGATIVE,
    }

    /// Gives each particle a new random velocity in each step.
    ///
    /// ```lua
    /// dps.NewRandomVelocity(0, 1, 0, 2, 0, 2)
    /// ```
    pub struct RandomVelocity {
        /// The mean, in units a second.
        pub velocity: Vec3,
        /// The standard deviation on each axis.
        pub dev: Vec3 => NOT_NEGATIVE,
    }
}

/// Runs the body for each lane of a block, with its three normal deviates.
macro_rules! for_deviates {
    ($block:ident, $step:ident, |$lane:ident, $deviates:ident| $body:expr) => {{
        let (ids, count) = (&$block.ids, $block.len);
        for_lanes_by_row!(count, ids, $step.rows, |row| row.key, |$lane, key| {
            let $deviates = key.normal_vector(Id::at(ids, $lane));
            $body
        })
    }};
}

impl Dynamics for RandomAccel {
    fn is_random(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let dev = self.dev * step.dt.sqrt();
        let velocity = &mut block.motion.velocity;
        for_deviates!(block, step, |lane, deviates| velocity.add(lane, deviates * dev));
    }

    fn cost(&self) -> f32 {
        2.0
    }
}

impl Dynamics for RandomDisplace {
    fn is_random(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let dev = self.dev * step.dt.sqrt();
        if step.solid.is_empty() {
            let position = &mut block.motion.position;
            return for_deviates!(block, step, |lane, deviates| position.add(lane, deviates * dev));
        }
        // The jump as a motion that takes one second.
        let mut jump = Motion { position: block.motion.position, velocity: Vectors::splat(0.0) };
        let by = &mut jump.velocity;
        let position = &mut block.motion.position;
        for_deviates!(block, step, |lane, deviates| {
            by.set(lane, deviates * dev);
            position.add(lane, by.get(lane));
        });
        // It happens at the start of the step, before any obstacle has moved.
        let solid = step.solid.at_start();
        let near = solid.near(&Paths { motion: &jump, ..Paths::of(block, 1.0) });
        for lane in (near & block.living).iter() {
            let from = jump.position.get(lane);
            let velocity = jump.velocity.get(lane);
            let end = solid.resolve(
                row_at(&block.ids, lane),
                &Sweep { velocity, ..Sweep::resting(from) },
                None,
            );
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

impl Dynamics for RandomVelocity {
    fn is_random(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { velocity: mean, dev } = *self;
        let velocity = &mut block.motion.velocity;
        for_deviates!(block, step, |lane, deviates| velocity.set(lane, mean + deviates * dev));
    }

    fn cost(&self) -> f32 {
        2.0
    }
}

impl Dynamics for Turbulence {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Space
    }

    /// How far its pattern has drifted.
    fn phase(&self, elapsed: f64, step: &ForceStep) -> f32 {
        if step.period > 0.0 {
            return (elapsed / step.period).fract() as f32;
        }
        let drift = elapsed * f64::from(self.speed);
        (if drift.abs() < curl::PERIOD { drift } else { drift % curl::PERIOD }) as f32
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let kick = self.magnitude * step.dt;
        let frequency = self.scale.recip();
        let looped = (step.period > 0.0)
            .then(|| curl::FIELD.map(|wave| wave.looped(step.period as f32 * self.speed)));
        let motion = &mut block.motion;
        let count = block.len;
        let mut drifts = None;
        if step.rows.len() > 1 {
            let drifts = drifts.insert(Lanes::splat(0.0));
            (0..count).for_each(|lane| drifts[lane] = entry_at(step.rows, &block.ids, lane).phase);
        }
        // Four at a time, which is as many as fit in the registers.
        for waves in looped.as_ref().unwrap_or(&curl::FIELD).as_chunks::<4>().0 {
            let motion = &mut *motion;
            let [a, b, c, d] = *waves;
            if let Some(drifts) = &drifts {
                for_lanes!(count, |lane| {
                    let point = motion.position.get(lane);
                    let drift = drifts[lane];
                    let a = a.scaled(drift, frequency, kick);
                    let b = b.scaled(drift, frequency, kick);
                    let c = c.scaled(drift, frequency, kick);
                    let d = d.scaled(drift, frequency, kick);
                    motion
                        .velocity
                        .add(lane, a.at(point) + b.at(point) + (c.at(point) + d.at(point)));
                });
            } else {
                let [a, b, c, d] =
                    waves.map(|wave| wave.scaled(step.rows[0].phase, frequency, kick));
                for_lanes!(count, |lane| {
                    let point = motion.position.get(lane);
                    motion
                        .velocity
                        .add(lane, a.at(point) + b.at(point) + (c.at(point) + d.at(point)));
                });
            }
        }
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn cost(&self) -> f32 {
        3.0
    }
}
