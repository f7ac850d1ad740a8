//! Forces that shrink the difference from a target by `exp(-rate * dt)`, whatever the step.

use glam::{Vec3, Vec4};

use super::rate;
use crate::base::lanes::for_lanes;
use crate::base::maths::flush;
use crate::base::property::{Properties, Property, Range, Slot};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::motion::FusedVelocityStep;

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

/// Velocity relaxes to zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Damping {
    /// Per second.
    pub rate: f32,
}

impl Properties for Damping {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![rate(&mut self.rate)]
    }
}

impl Dynamics for Damping {
    fn influence(&self, step: &ForceStep) -> Influence {
        Influence::Fusable(FusedVelocityStep::decaying(step.decay(self.rate)))
    }

    fn cost(&self) -> f32 {
        0.06
    }
}

/// Velocity relaxes to the wind's, at rate `drag / mass`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wind {
    /// The wind's velocity.
    pub velocity: Vec3,
    /// The rate for a particle of mass 1.
    pub drag: f32,
}

impl Properties for Wind {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let drag = Property::number("drag", &mut self.drag, Range::NotNegative);
        vec![Property::vector("velocity", &mut self.velocity), drag]
    }
}

impl Dynamics for Wind {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { velocity: wind, drag }, step) = (*self, *step);
        match &block.columns[Attribute::Mass.slot()] {
            &Column::Same(mass) => relax_velocity(block, wind, step.decay(drag / mass)),
            masses => {
                let mut spare = None;
                let (masses, velocity) = (masses.lanes(&mut spare), &mut block.motion.velocity);
                for_lanes!(block.len, |lane| {
                    let decay = step.decay(drag / masses[lane]);
                    velocity.set(lane, relaxed_vector(velocity.get(lane), wind, decay));
                });
            }
        }
    }
}

/// Velocity relaxes to a target, whatever the mass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetVelocity {
    /// The target.
    pub velocity: Vec3,
    /// Per second.
    pub rate: f32,
}

impl Properties for TargetVelocity {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("velocity", &mut self.velocity), rate(&mut self.rate)]
    }
}

impl Dynamics for TargetVelocity {
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        relax_velocity(block, self.velocity, step.decay(self.rate));
    }
}

/// Colour relaxes to a target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetColor {
    /// The target, as sRGB and alpha.
    pub color: Vec4,
    /// Per second.
    pub rate: f32,
}

impl Properties for TargetColor {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::new("color", Slot::Color(self.color.as_mut())), rate(&mut self.rate)]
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

/// Size relaxes to a target.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetSize {
    /// The target.
    pub size: f32,
    /// Per second.
    pub rate: f32,
}

impl Properties for TargetSize {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::number("size", &mut self.size, Range::NotNegative), rate(&mut self.rate)]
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
