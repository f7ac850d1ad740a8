//! A force as one iteration applies it.

use super::{Dynamics, ForceStep, Influence, Scope, ScriptForce};
use crate::base::error::Result;
use crate::base::lanes::Mask;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::Particles;

/// A force and its step.
pub struct BoundForce<'a> {
    force: &'a dyn Dynamics,
    step: ForceStep<'a>,
    /// The move applies it, so it has no pass of its own.
    is_fused: bool,
}

impl<'a> BoundForce<'a> {
    pub fn new(force: &'a dyn Dynamics, step: ForceStep<'a>) -> Self {
        Self { force, step, is_fused: false }
    }

    /// Joins as many of the last forces as it can into one step, for the move to apply.
    pub fn fuse(forces: &mut [Self]) -> FusedVelocityStep {
        let mut fused = FusedVelocityStep::NONE;
        for bound in forces.iter_mut().rev() {
            fused = match bound.force.influence(&bound.step) {
                Influence::None => continue,
                Influence::Fusable(own) if let Some(joined) = own.then(fused) => joined,
                _ => break,
            };
            bound.is_fused = true;
        }
        fused
    }

    /// Whether its pass may change a velocity.
    pub fn pushes(&self) -> bool {
        !self.is_fused && !matches!(self.force.influence(&self.step), Influence::None)
    }

    pub fn scope(&self) -> Scope {
        self.force.scope()
    }

    pub fn cost(&self) -> f32 {
        self.force.cost()
    }

    #[inline]
    pub fn apply(&self, block: &mut Block) {
        // A set may hold a million forces, too many to run between two looks at the clock.
        if !self.is_fused && !self.step.budget.is_expired() {
            self.force.apply(block, &self.step);
        }
    }

    pub fn apply_to_system(
        &self,
        particles: &mut Particles,
        script: &mut ScriptForce,
    ) -> Result<()> {
        self.force.apply_to_system(particles, &self.step, script)
    }

    #[inline]
    pub fn mark_kills(&self, block: &Block, kills: &mut Mask) {
        self.force.mark_kills(block, &self.step, kills);
    }
}
