//! The force that is the same everywhere.

use glam::Vec3;

use crate::base::property::{Properties, Property};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::motion::FusedVelocityStep;

/// A constant acceleration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gravity {
    /// In units a second, per second.
    pub acceleration: Vec3,
}

impl Properties for Gravity {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("acceleration", &mut self.acceleration)]
    }
}

impl Dynamics for Gravity {
    fn influence(&self, step: &ForceStep) -> Influence {
        Influence::Fusable(FusedVelocityStep::gaining(self.acceleration * step.dt))
    }

    fn cost(&self) -> f32 {
        0.03
    }
}
