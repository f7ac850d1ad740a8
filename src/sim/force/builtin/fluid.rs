//! The forces of fluids. `sim/fluid` has their solvers.

use super::relax::relaxed_vector;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::lanes::{Vectors, for_lanes};
use crate::base::property::Value;
use crate::sim::fluid::particles::{FluidStep, grains, liquid};
use crate::sim::force::declare::{ANY, NOT_NEGATIVE, POSITIVE, forces};
use crate::sim::force::{Anchor, Dynamics, ForceStep, Scope, ScriptForce};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::particles::Particles;

forces! {
    /// Has particles ride a gas. Each one's velocity relaxes to the air's, at the rate
    /// `drag / mass`. Outside the gas, the air is still.
    ///
    /// ```lua
    /// dps.NewFlow(dps.NewGas(-1, 0, -1, 1, 4, 1, 32), 5)
    /// ```
    pub struct Flow {
        /// The gas.
        pub gas: Option<Handle>,
        /// The rate, per second, for a particle of mass 1.
        pub drag: f32 => NOT_NEGATIVE,
    } where Flow::check_gas;

    /// Makes a system a liquid, which keeps its volume. It acts after the other forces. See
    /// [Fluids](fluids.md).
    ///
    /// ```lua
    /// dps.NewLiquid(0.05, { viscosity = 0.01 })
    /// ```
    pub struct Liquid {
        /// The width of the cube that each particle stands for, in units.
        pub spacing: f32 = 0.1 => POSITIVE,
        /// In square units a second. It is water's by default, and honey's is about 0.01.
        pub viscosity: f32 = 1e-6 => NOT_NEGATIVE.option(),
        /// The surface tension over the density, in cubic units per square second. It is 0 by
        /// default, and water's is 0.00007.
        pub tension: f32 => NOT_NEGATIVE.option(),
        /// If this is true, each particle stands for a square in the XY plane.
        pub flat: bool => ANY.option(),
    }

    /// Makes a system's particles balls that do not overlap, and that heap up. It acts after the
    /// other forces. See [Fluids](fluids.md).
    ///
    /// ```lua
    /// dps.NewGrains(0.02, { friction = 0.7 })
    /// ```
    pub struct Grains {
        /// Of each ball, in units.
        pub radius: f32 = 0.05 => POSITIVE,
        /// Between two grains: the greatest force along their contact, over that across it. It is
        /// 0.5 by default.
        pub friction: f32 = 0.5 => NOT_NEGATIVE.option(),
        /// If this is true, they are discs in the XY plane.
        pub flat: bool => ANY.option(),
    }
}

impl Flow {
    fn check_gas(&self) -> Result<()> {
        self.gas.map(drop).ok_or_else(|| Error::invalid("gas", "a gas", Value::None))
    }
}

impl Dynamics for Flow {
    fn anchor(&self) -> Anchor {
        Anchor::Space
    }

    fn gases(&self) -> Vec<Handle> {
        self.gas.into_iter().collect()
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Some(air) = self.gas.and_then(|gas| step.airs.get(&gas)) else { return };
        let mut winds = Vectors::splat(0.0);
        for lane in block.living.iter() {
            winds.set(lane, air.velocity_at(block.motion.position.get(lane)));
        }
        let mut spare = None;
        let masses = block.columns[Attribute::Mass.slot()].lanes(&mut spare);
        let velocity = &mut block.motion.velocity;
        let winds = &winds;
        let drag = self.drag;
        let step = *step;
        for_lanes!(block.len, |lane| {
            let decay = step.decay(drag / masses[lane]);
            velocity.set(lane, relaxed_vector(velocity.get(lane), winds.get(lane), decay));
        });
    }

    fn cost(&self) -> f32 {
        20.0
    }
}

/// Implements [`Dynamics`] for a force that moves particles by a solver.
macro_rules! solved_by {
    ($name:ident, |$force:ident, $particles:ident, $step:ident| $solve:expr) => {
        impl Dynamics for $name {
            fn scope(&self) -> Scope {
                Scope::System
            }

            fn moves_particles(&self) -> bool {
                true
            }

            fn can_vary_by_row(&self) -> bool {
                false
            }

            /// So that the world knows which systems keep something for it.
            fn keeps_time(&self) -> bool {
                true
            }

            fn apply_to_system(
                &self,
                $particles: &mut Particles,
                &ForceStep { dt, serial, solid, .. }: &ForceStep,
                _: &mut ScriptForce,
            ) -> Result<()> {
                let budget = &$particles.budget.clone();
                let $step = FluidStep { dt, serial, solid, budget };
                let $force = self;
                $solve
            }
        }
    };
}

solved_by!(Liquid, |own, particles, step| {
    liquid::flow(particles, (own.spacing, own.flat), [own.viscosity, own.tension], step)
});
solved_by!(Grains, |own, particles, step| {
    grains::heap(particles, (own.radius, own.flat), own.friction, step)
});
