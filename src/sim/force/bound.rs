//! A force as one iteration applies it.

use super::coordinates::Coordinates;
use super::{Dynamics, ForceStep, Influence, MemberStep, Scope, ScriptForce};
use crate::base::error::Result;
use crate::base::lanes::Mask;
use crate::geometry::pose::Pose;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::shares::SLOTS;

/// A force and its step.
pub struct BoundForce<'a> {
    force: &'a dyn Dynamics,
    step: ForceStep<'a>,
    /// The move applies it, so it has no pass of its own.
    is_fused: bool,
    coordinates: Option<Box<Coordinates>>,
    members: Option<Box<[MemberStep; SLOTS]>>,
}

impl<'a> BoundForce<'a> {
    /// `pose` leads from the force's coordinates to the particles'.
    #[inline]
    pub fn new(force: &'a dyn Dynamics, step: ForceStep<'a>, pose: Option<&Pose>) -> Self {
        let coordinates = pose.and_then(|pose| Coordinates::of(pose, force.anchor()));
        Self { force, step, is_fused: false, coordinates, members: None }
    }

    /// Has it act on a crowd, whose slots have these steps.
    pub fn set_members(&mut self, member: impl Fn(usize) -> MemberStep) {
        if matches!(self.force.influence(&self.step), Influence::Any) {
            self.members = Some(Box::new(std::array::from_fn(member)));
        }
    }

    /// Joins as many of the last forces as it can into one step, for the move to apply.
    pub fn fuse(forces: &mut [Self]) -> FusedVelocityStep {
        let mut fused = FusedVelocityStep::NONE;
        for bound in forces.iter_mut().rev() {
            fused = match bound.force.influence(&bound.step) {
                Influence::None => continue,
                Influence::Fusable(own)
                    if bound.coordinates.is_none()
                        && let Some(joined) = own.then(fused) =>
                {
                    joined
                }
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
            match (&self.coordinates, &self.members) {
                (None, None) => self.force.apply(block, &self.step),
                _ => self.apply_for_instance(block),
            }
        }
    }

    #[inline(never)]
    fn apply_for_instance(&self, block: &mut Block) {
        let step = ForceStep { members: self.members.as_deref(), ..self.step };
        let Some(coordinates) = &self.coordinates else { return self.force.apply(block, &step) };
        let before = coordinates.enter(block);
        self.force.apply(block, &step);
        coordinates.leave(block, &before);
    }

    pub fn apply_to_system(
        &self,
        particles: &mut Particles,
        script: &mut ScriptForce,
    ) -> Result<()> {
        let Some(coordinates) = &self.coordinates else {
            return self.force.apply_to_system(particles, &self.step, script);
        };
        let before: Vec<_> =
            particles.blocks.iter_mut().map(|block| coordinates.enter(block)).collect();
        let result = self.force.apply_to_system(particles, &self.step, script);
        particles
            .blocks
            .iter_mut()
            .zip(&before)
            .for_each(|(block, before)| coordinates.leave(block, before));
        result
    }

    #[inline]
    pub fn mark_kills(&self, block: &Block, kills: &mut Mask) {
        self.force.mark_kills(block, &self.step, kills);
    }
}
