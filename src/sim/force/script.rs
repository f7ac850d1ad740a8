//! The force that asks the layer above about each particle.

use super::{Dynamics, ForceStep, Scope, ScriptForce};
use crate::base::error::Result;
use crate::base::property::{Properties, Property};
use crate::sim::event::Callback;
use crate::sim::storage::particles::Particles;

#[derive(Clone, Debug)]
pub struct ForceFunc(pub Callback);

impl Properties for ForceFunc {
    fn properties(&mut self) -> Vec<Property<'_>> {
        Vec::new()
    }
}

impl Dynamics for ForceFunc {
    fn calls_script(&self) -> bool {
        true
    }

    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn scope(&self) -> Scope {
        Scope::System
    }

    fn apply_to_system(
        &self,
        particles: &mut Particles,
        step: &ForceStep,
        script: &mut ScriptForce,
    ) -> Result<()> {
        for block in &mut particles.blocks {
            for lane in block.living.iter() {
                let Some(acceleration) = script(&self.0, &block.read(lane, step.clock).into())
                else {
                    return Ok(());
                };
                block.motion.velocity.add(lane, acceleration * step.dt);
            }
        }
        Ok(())
    }
}
