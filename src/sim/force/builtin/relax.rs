//! Forces that shrink the difference from a target by `exp(-rate * dt)`, whatever the step.

use glam::{Vec3, Vec4};

use crate::base::lanes::for_lanes;
use crate::base::maths::flush;
use crate::sim::force::declare::{NOT_NEGATIVE, forces};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::motion::FusedVelocityStep;

forces! {
    /// Blows particles along. Each one's velocity relaxes to the wind's, at the rate `drag / mass`.
    ///
    /// ```lua
    /// dps.NewWind(3, 0, 0, 0.5)
    /// ```
    pub struct Wind {
        /// The wind's velocity, in units a second.
        pub velocity: Vec3,
        /// The rate, per second, for a particle of mass 1.
        pub drag: f32 => NOT_NEGATIVE,
    }

    /// Slows particles down, as air does. Each one's velocity relaxes to zero.
    ///
    /// ```lua
    /// dps.NewDamping(0.8)
    /// ```
    pub struct Damping {
        /// How fast, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
    }

    /// Changes each particle's colour, which relaxes to a target.
    ///
    /// ```lua
    /// dps.NewTargetColor(1, 0.2, 0, 0, 1.5)
    /// ```
    pub struct TargetColor {
        /// The target, as sRGB and alpha.
        pub color: Vec4,
        /// How fast, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
    }

    /// Steers each particle's velocity, which relaxes to a target whatever the mass.
    ///
    /// ```lua
    /// dps.NewTargetVelocity(0, 2, 0, 1)
    /// ```
    pub struct TargetVelocity {
        /// The target, in units a second.
        pub velocity: Vec3,
        /// How fast, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
    }

    /// Changes each particle's size, which relaxes to a target.
    ///
    /// ```lua
    /// dps.NewTargetSize(2, 0.5)
    /// ```
    pub struct TargetSize {
        /// The target, in units.
        pub size: f32 => NOT_NEGATIVE,
        /// How fast, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
    }
}

#[inline(always)]
pub(super) fn relaxed(value: f32, target: f32, decay: f32) -> f32 {
    target + flush((value - target) * decay)
}

#[inline(always)]
pub(super) fn relaxed_vector(value: Vec3, target: Vec3, decay: f32) -> Vec3 {
    let along = |axis: usize| relaxed(value[axis], target[axis], decay);
    Vec3::new(along(0), along(1), along(2))
}

fn relax_velocity(block: &mut Block, target: Vec3, decay: f32) {
    let velocity = &mut block.motion.velocity;
    for_lanes!(block.len, |lane| velocity
        .set(lane, relaxed_vector(velocity.get(lane), target, decay)));
}

fn relax_attribute(block: &mut Block, attribute: Attribute, target: f32, decay: f32) {
    match &mut block.columns[attribute.slot()] {
        Column::Same(value) => *value = relaxed(*value, target, decay),
        Column::Runs(runs) => runs.values = runs.values.map(|value| relaxed(value, target, decay)),
        Column::Each(lanes) => {
            let lanes = &mut **lanes;
            for_lanes!(block.len, |lane| lanes[lane] = relaxed(lanes[lane], target, decay));
        }
    }
}

impl Dynamics for Damping {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn influence(&self, step: &ForceStep) -> Influence {
        Influence::Fusable(FusedVelocityStep::decaying(step.decay(self.rate)))
    }

    fn cost(&self) -> f32 {
        0.06
    }
}

impl Dynamics for Wind {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { velocity: wind, drag } = *self;
        let step = *step;
        match &block.columns[Attribute::Mass.slot()] {
            &Column::Same(mass) => relax_velocity(block, wind, step.decay(drag / mass)),
            masses => {
                let mut spare = None;
                let masses = masses.lanes(&mut spare);
                let velocity = &mut block.motion.velocity;
                for_lanes!(block.len, |lane| {
                    let decay = step.decay(drag / masses[lane]);
                    velocity.set(lane, relaxed_vector(velocity.get(lane), wind, decay));
                });
            }
        }
    }
}

impl Dynamics for TargetVelocity {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        relax_velocity(block, self.velocity, step.decay(self.rate));
    }
}

impl Dynamics for TargetColor {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let decay = step.decay(self.rate);
        for (channel, target) in Attribute::COLOR.into_iter().zip(self.color.to_array()) {
            relax_attribute(block, channel, target, decay);
        }
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}

impl Dynamics for TargetSize {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        relax_attribute(block, Attribute::Size, self.size, step.decay(self.rate));
    }

    fn influence(&self, _: &ForceStep) -> Influence {
        Influence::None
    }
}
