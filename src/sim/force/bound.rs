//! A force as one iteration applies it.

use super::coordinates::Coordinates;
use super::variants::Versions;
use super::{Anchor, Dynamics, ForceStep, Influence, Scope, ScriptForce};
use crate::base::error::Result;
use crate::base::lanes::Mask;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::rows::RowSet;

/// A force and its step.
pub struct BoundForce<'a> {
    versions: Versions<'a>,
    step: ForceStep<'a>,
    /// The move applies it, so it has no pass of its own.
    is_fused: bool,
    /// By row; empty if all have the force's own.
    coordinates: &'a [Coordinates],
}

impl<'a> BoundForce<'a> {
    pub fn new(
        versions: Versions<'a>,
        step: ForceStep<'a>,
        coordinates: &'a [Coordinates],
    ) -> Self {
        Self { versions, step, is_fused: false, coordinates }
    }

    /// Joins as many of the last forces as it can into one step, for the move to apply.
    pub fn fuse(forces: &mut [Self]) -> FusedVelocityStep {
        let mut fused = FusedVelocityStep::NONE;
        for bound in forces.iter_mut().rev() {
            fused = match bound.influence() {
                Influence::None => continue,
                Influence::Fusable(own) if let Some(joined) = own.then(fused) => joined,
                _ => break,
            };
            bound.is_fused = true;
        }
        fused
    }

    fn influence(&self) -> Influence {
        if self.versions.differ() {
            Influence::Any
        } else {
            self.versions.usual.influence(&self.step)
        }
    }

    /// Whether its pass may change a velocity.
    pub fn pushes(&self) -> bool {
        !self.is_fused && !matches!(self.influence(), Influence::None)
    }

    pub fn scope(&self) -> Scope {
        if self.versions.differ() { Scope::System } else { self.versions.usual.scope() }
    }

    pub fn anchor(&self) -> Anchor {
        self.versions.usual.anchor()
    }

    pub fn acts_on_air(&self) -> bool {
        self.versions.usual.acts_on_air()
    }

    pub fn moves_particles(&self) -> bool {
        self.versions.usual.moves_particles()
    }

    pub fn cost(&self) -> f32 {
        self.versions.usual.cost()
    }

    #[inline]
    pub fn apply(&self, block: &mut Block) {
        self.pass(self.versions.usual, block);
    }

    #[inline]
    fn pass(&self, force: &dyn Dynamics, block: &mut Block) {
        // A set may hold a million forces, too many to run between two looks at the clock.
        if !self.is_fused && !self.step.budget.is_expired() {
            match self.coordinates {
                [] => force.apply(block, &self.step),
                rows => Coordinates::within(rows, block, |block| force.apply(block, &self.step)),
            }
        }
    }

    /// Applies a force that differs by row, or that reads a whole system, which for a particle is its
    /// own row's share of it.
    pub fn apply_to_system(
        &self,
        particles: &mut Particles,
        rows: RowSet,
        script: &mut ScriptForce,
    ) -> Result<()> {
        if self.versions.usual.scope() == Scope::Block {
            self.versions
                .apply(&mut particles.blocks, rows, |force, block| self.pass(force, block));
            return Ok(());
        }
        for row in rows.iter() {
            let Some(force) = self.versions.of_row(row) else { continue };
            if !particles.is_shared {
                return self.apply_to_row(force, particles, script);
            }
            let mut own = particles.of_row(row);
            self.apply_to_row(force, &mut own, script)?;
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

    fn apply_to_row(
        &self,
        force: &dyn Dynamics,
        particles: &mut Particles,
        script: &mut ScriptForce,
    ) -> Result<()> {
        if self.coordinates.is_empty() {
            return force.apply_to_system(particles, &self.step, script);
        }
        let enter = |block: &mut Box<Block>| {
            let before = block.motion.clone();
            Coordinates::enter(self.coordinates, block);
            (before, block.motion.clone())
        };
        let motions: Vec<_> = particles.blocks.iter_mut().map(enter).collect();
        let result = force.apply_to_system(particles, &self.step, script);
        for (block, (before, entered)) in particles.blocks.iter_mut().zip(&motions) {
            Coordinates::leave(self.coordinates, block, before, entered);
        }
        result
    }

    #[inline]
    pub fn mark_kills(&self, block: &Block, kills: &mut Mask) {
        self.versions.usual.mark_kills(block, &self.step, kills);
    }
}
