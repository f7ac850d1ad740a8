//! The force that is the same everywhere.

use glam::Vec3;

use crate::base::lanes::for_lanes;
use crate::base::property::{Properties, Property};
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::block::Block;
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
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let gains = (self.acceleration * step.dt).to_array();
        for (velocity, gain) in block.motion.velocity.0.iter_mut().zip(gains) {
            if gain != 0.0 {
                for_lanes!(block.len, |lane| velocity[lane] += gain);
            }
        }
    }

    fn influence(&self, step: &ForceStep) -> Influence {
        Influence::Fusable(FusedVelocityStep::gaining(self.acceleration * step.dt))
    }

    fn cost(&self) -> f32 {
        0.03
    }
}
