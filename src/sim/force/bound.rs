//! A force as one iteration applies it.

use super::coordinates::Coordinates;
use super::{Dynamics, ForceStep, Influence, Scope, ScriptForce};
use crate::base::error::Result;
use crate::base::lanes::Mask;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::rows::RowSet;

/// A force and its step.
pub struct BoundForce<'a> {
    force: &'a dyn Dynamics,
    step: ForceStep<'a>,
    /// The move applies it, so it has no pass of its own.
    is_fused: bool,
    /// By row; empty if all have the force's own.
    coordinates: &'a [Coordinates],
}

impl<'a> BoundForce<'a> {
    pub fn new(
        force: &'a dyn Dynamics,
        step: ForceStep<'a>,
        coordinates: &'a [Coordinates],
    ) -> Self {
        Self { force, step, is_fused: false, coordinates }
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
            match self.coordinates {
                [] => self.force.apply(block, &self.step),
                rows => {
                    Coordinates::within(rows, block, |block| self.force.apply(block, &self.step))
                }
            }
        }
    }

    /// Applies a force that reads a whole system, which for a particle is its own row's share of
    /// it.
    pub fn apply_to_system(
        &self,
        particles: &mut Particles,
        rows: RowSet,
        script: &mut ScriptForce,
    ) -> Result<()> {
        if !particles.is_shared {
            return self.apply_to_row(particles, script);
        }
        for row in rows.iter() {
            let mut own = particles.of_row(row);
            self.apply_to_row(&mut own, script)?;
            let mut velocities = own.living().map(|(block, lane)| block.motion.velocity.get(lane));
            for block in &mut particles.blocks {
                for (lane, velocity) in
                    (block.lanes_of_row(row) & block.living).iter().zip(&mut velocities)
                {
                    block.motion.velocity.set(lane, velocity);
                }
            }
        }
        Ok(())
    }

    fn apply_to_row(&self, particles: &mut Particles, script: &mut ScriptForce) -> Result<()> {
        if self.coordinates.is_empty() {
            return self.force.apply_to_system(particles, &self.step, script);
        }
        let enter = |block: &mut Box<Block>| {
            let before = block.motion.clone();
            Coordinates::enter(self.coordinates, block);
            (before, block.motion.clone())
        };
        let motions: Vec<_> = particles.blocks.iter_mut().map(enter).collect();
        let result = self.force.apply_to_system(particles, &self.step, script);
        for (block, (before, entered)) in particles.blocks.iter_mut().zip(&motions) {
            Coordinates::leave(self.coordinates, block, before, entered);
        }
        result
    }

    #[inline]
    pub fn mark_kills(&self, block: &Block, kills: &mut Mask) {
        self.force.mark_kills(block, &self.step, kills);
    }
}
