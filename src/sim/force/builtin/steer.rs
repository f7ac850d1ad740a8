//! Forces that take particles somewhere: to a target, or along a curve.

use std::sync::Arc;

use glam::Vec3;

use super::relax::relaxed_vector;
use crate::base::error::Result;
use crate::base::lanes::{Mask, for_lanes, lanes_where};
use crate::base::maths::{clamp, max, when};
use crate::base::property::{Properties, Property, Range};
use crate::base::stored::stored;
use crate::geometry::spline::Spline;
use crate::geometry::{Line, Point, Shape};
use crate::sim::force::declare::{NOT_NEGATIVE, forces};
use crate::sim::force::{Anchor, Dynamics, ForceStep};
use crate::sim::storage::block::{Block, Extra};

forces! {
    /// Steers particles to a target, as homing missiles. Each one's velocity relaxes to `speed` toward it.
    ///
    /// ```lua
    /// dps.NewSeek(0, 4, 0, 8, 3, 0.2)
    /// ```
    pub struct Seek {
        /// The point that they make for.
        pub target: Vec3,
        /// In units a second.
        pub speed: f32 => NOT_NEGATIVE,
        /// How fast they turn, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
        /// A particle whose path comes this near dies there, however fast it is. It is 0 by default, which is never.
        pub radius: f32 => NOT_NEGATIVE.optional(),
    }
}

/// The share of a step that ends nearest to a target, which is this `way` from its start.
#[inline(always)]
fn nearest_share(way: Vec3, step: Vec3) -> f32 {
    clamp(way.dot(step) / max(step.length_squared(), f32::MIN_POSITIVE), 0.0, 1.0)
}

impl Dynamics for Seek {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { target, speed, rate, radius } = *self;
        let decay = step.decay(rate);
        let dt = step.dt;
        let count = block.len;
        let motion = &mut block.motion;
        let reaches = move |way: Vec3, step: Vec3| {
            (way - step * nearest_share(way, step)).length_squared() <= radius * radius
        };

        // A later force may have bent the last step, which would then have been missed.
        let mut arrived = Mask::NONE;
        if radius > 0.0 {
            let motion = &*motion;
            let passed = lanes_where!(count, |lane| {
                reaches(target - motion.position.get(lane), motion.velocity.get(lane) * -dt)
            });
            let oldest = step.clock - step.seconds;
            passed.iter().for_each(|lane| arrived.set(lane, block.births[lane] <= oldest));
        }

        let steered = &mut *motion;
        for_lanes!(count, |lane| {
            let way = target - steered.position.get(lane);
            let distance = way.length();
            let wanted = way * when(distance > 0.0, speed / distance);
            steered.velocity.set(lane, relaxed_vector(steered.velocity.get(lane), wanted, decay));
        });
        if radius == 0.0 {
            return;
        }

        let steered = &*motion;
        arrived |= lanes_where!(count, |lane| {
            reaches(target - steered.position.get(lane), steered.velocity.get(lane) * dt)
        });
        // It goes no farther than the target, so that its death is there.
        for lane in (arrived & block.living).iter() {
            let velocity = motion.velocity.get(lane);
            let share = nearest_share(target - motion.position.get(lane), velocity * dt);
            motion.velocity.set(lane, velocity * share);
            block.kill_pending.set(lane, true);
        }
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn cost(&self) -> f32 {
        0.8
    }

    fn guides(&self) -> Vec<Shape> {
        vec![Point::new(self.target).into()]
    }
}

/// Carries particles along a smooth curve, and draws them toward it. Past its end they fly on.
#[derive(Clone, Debug)]
pub struct Path {
    curve: Arc<Spline>,
    /// Along the curve, in units a second.
    pub speed: f32,
    /// How fast a particle's velocity relaxes to that, per second.
    pub rate: f32,
    /// How far the whole curve is moved.
    pub offset: Vec3,
}

impl Path {
    /// Through these points, of which two must differ.
    pub fn new(points: &[Vec3], speed: f32, rate: f32) -> Result<Self> {
        Ok(Self { curve: Spline::through(points)?.into(), speed, rate, offset: Vec3::ZERO })
    }
}

impl Properties for Path {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::number("speed", &mut self.speed, Range::NotNegative),
            Property::number("rate", &mut self.rate, Range::NotNegative),
            Property::vector("offset", &mut self.offset).later(),
        ]
    }
}

impl Dynamics for Path {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { curve, speed, rate, offset } = self;
        let decay = step.decay(*rate);
        // The strongest pull that does not overshoot.
        let pull = (1.0 - decay) / (4.0 * step.dt);
        // A velocity lags behind what it relaxes to, so it aims as far ahead.
        let lead =
            (speed * step.dt * (0.5 + decay / (1.0 - decay).max(1e-9))).min(curve.span() / 2.0);

        let living = block.living;
        let (progress, motion) = block.extra_mut(Extra::Home(step.serial));
        for lane in living.iter() {
            let position = motion.position.get(lane) - offset;
            let known = progress.0[0][lane];
            if known >= curve.length() || known.is_nan() && step.budget.is_expired() {
                continue;
            }
            let along = curve
                .nearest_from(if known.is_nan() { curve.entry(position) } else { known }, position);
            progress.0[0][lane] = along;
            if along < curve.length() {
                let wanted =
                    curve.at(along + lead).1 * speed + (curve.at(along).0 - position) * pull;
                motion.velocity.set(lane, relaxed_vector(motion.velocity.get(lane), wanted, decay));
            }
        }
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    /// So the systems that it has acted on are known, and their progress goes when it does.
    fn keeps_time(&self) -> bool {
        true
    }

    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn cost(&self) -> f32 {
        20.0
    }

    fn bytes(&self) -> usize {
        self.curve.bytes()
    }

    fn guides(&self) -> Vec<Shape> {
        const PIECES: u8 = 64;
        let at = |piece| {
            self.curve.at(self.curve.length() * f32::from(piece) / f32::from(PIECES)).0
                + self.offset
        };
        (0..PIECES).map(|piece| Line { a: at(piece), b: at(piece + 1) }.into()).collect()
    }
}

stored!(Path { curve, speed, rate, offset } where |path| path.clone().validate().is_ok());
