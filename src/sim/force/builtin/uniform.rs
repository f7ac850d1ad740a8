//! The force that is the same everywhere.

use glam::Vec3;

use crate::sim::force::declare::forces;
use crate::sim::force::{Dynamics, ForceStep, Influence};
use crate::sim::storage::motion::FusedVelocityStep;

forces! {
    /// Accelerates every particle alike, whatever its mass.
    ///
    /// ```lua
    /// dps.NewGravity(0, -9.8, 0)
    /// ```
    pub struct Gravity {
        /// In units a second, per second.
        pub acceleration: Vec3,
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
