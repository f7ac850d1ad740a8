//! Forces.
//!
//! A force is a struct with [`Properties`], which `Get` and `Set` use, and [`Dynamics`], which says
//! what it does to a block. An iteration pairs each with its [`ForceStep`] as a [`BoundForce`].
//!
//! - `builtin`: the public forces, in files by family, each of which `declare` makes from one
//!   declaration.
//! - `kernel`: a traced kernel as a force.
//! - `coordinates`: lets a force act in other coordinates than the particles have.
//! - `variants`: the versions of a force that rows have set for themselves.
//! - `saving`: any force as bytes.
//! - `script`: a force that calls Lua for each particle.

mod bound;
pub mod builtin;
mod coordinates;
pub mod declare;
mod falloff;
mod kernel;
#[cfg(feature = "lua")]
mod saving;
#[cfg(feature = "lua")]
mod script;
pub mod variants;

use std::any::Any;
use std::fmt::Debug;

use dps_common::budget::Budget;
use dyn_clone::DynClone;
use glam::Vec3;

pub use self::bound::BoundForce;
pub use self::coordinates::Coordinates;
pub use self::falloff::Falloff;
#[cfg(feature = "lua")]
pub use self::{falloff::EPSILON, script::ForceFunc};
use super::collision::layers::Layers;
use super::event::Callback;
use super::storage::block::Block;
use super::storage::motion::FusedVelocityStep;
use super::storage::particle::Particle;
use super::storage::particles::Particles;
use super::storage::rows::RowStep;
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::base::lanes::Mask;
use crate::base::maths;
use crate::base::property::Properties;
use crate::geometry::Shape;
use crate::sim::air::{Airs, NO_AIRS};
use crate::sim::kernel::KernelTime;
use crate::sim::storage::inputs::Inputs;

/// Gives a callback's acceleration for a particle, or `None` to pass over the rest in this step.
pub type ScriptForce<'a> = dyn FnMut(&Callback, &Particle) -> Option<Vec3> + 'a;

/// Any of the structs in [`forces`](crate::forces).
pub trait Force: Dynamics + 'static {}

impl<F: Dynamics + 'static> Force for F {}

/// What a force reads at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Block,
    System,
}

/// How a force affects positions and velocities.
#[derive(Clone, Copy, Debug)]
pub enum Influence {
    /// Its `apply` neither reads nor changes them.
    None,
    /// It does just this.
    Fusable(FusedVelocityStep),
    Any,
}

/// How a force depends on where a particle is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Nowhere,
    /// It fills space, and stays as it is when its instance moves.
    Space,
    /// It has a `center`, or a `base` and a `top`, which follow its instance.
    Center,
}

/// What a force does. Most give only `apply`.
pub trait Dynamics: Properties + Any + DynClone + Debug + Send + Sync {
    /// Called before each step, to work out once what all blocks share.
    fn prepare(&mut self, _step: &ForceStep) {}

    /// Its pass over a block. A force that is [`Influence::Fusable`] needs none of its own.
    fn apply(&self, block: &mut Block, step: &ForceStep) {
        if let Influence::Fusable(change) = self.influence(step) {
            change.apply_to(&mut block.motion.velocity, block.len);
        }
    }

    fn scope(&self) -> Scope {
        Scope::Block
    }

    fn influence(&self, _step: &ForceStep) -> Influence {
        Influence::Any
    }

    /// Called in place of `apply` for [`Scope::System`].
    fn apply_to_system(&self, _: &mut Particles, _: &ForceStep, _: &mut ScriptForce) -> Result<()> {
        Ok(())
    }

    /// Adds those that it kills at the end of the step.
    fn mark_kills(&self, _block: &Block, _step: &ForceStep, _kills: &mut Mask) {}

    /// Roughly the nanoseconds that it takes for a particle, to judge whether threads will pay.
    fn cost(&self) -> f32 {
        0.3
    }

    /// What it holds beyond a few numbers.
    fn bytes(&self) -> usize {
        0
    }

    /// Shapes that show where it acts, for the studio's overlay.
    fn guides(&self) -> Vec<Shape> {
        Vec::new()
    }

    /// What the tools call it.
    fn name(&self) -> &'static str {
        std::any::type_name::<Self>().rsplit("::").next().unwrap_or_default()
    }

    /// Whether it reads [`RowStep::elapsed`].
    fn keeps_time(&self) -> bool {
        false
    }

    /// Whether it can be removed once it has acted for so long.
    fn is_spent(&self, _elapsed: f64) -> bool {
        false
    }

    fn anchor(&self) -> Anchor {
        Anchor::Nowhere
    }

    /// Whether it reads the keys of [`ForceStep::rows`].
    fn is_random(&self) -> bool {
        false
    }

    /// Whether it reads anything of those.
    fn reads_rows(&self) -> bool {
        self.keeps_time() || self.is_random()
    }

    /// Its [`RowStep::phase`] once it has acted for so long.
    fn phase(&self, _elapsed: f64, _step: &ForceStep) -> f32 {
        0.0
    }

    /// Whether it calls a function of the script's.
    fn calls_script(&self) -> bool {
        false
    }

    /// Whether rows that share a block may each have a version of it. Its pass is then given only
    /// the ids, times of birth, motion and columns, and it must not have a `mark_kills`.
    fn can_vary_by_row(&self) -> bool {
        true
    }

    /// Whether it depends on nothing but place and velocity, and changes only the velocity. Gravity does
    /// not count, as the pressure of the air round a gas bears it.
    fn acts_on_air(&self) -> bool {
        false
    }

    /// The gases that it reads.
    fn gases(&self) -> Vec<Handle> {
        Vec::new()
    }

    /// Whether it works out a system's whole motion from what the other forces have done, and so comes
    /// after them.
    fn moves_particles(&self) -> bool {
        false
    }

    /// Whether births must record their place for it.
    fn needs_birthplaces(&self) -> bool {
        false
    }
}

dyn_clone::clone_trait_object!(Dynamics);

/// What a force knows of the step that it acts in.
#[derive(Clone, Copy, Debug)]
pub struct ForceStep<'a> {
    pub dt: f32,
    /// `dt` in full.
    pub seconds: f64,
    /// The system's clock at the start of the step.
    pub clock: f64,
    /// Effect time and where the instance is, unless those are to be read by row.
    pub time: f64,
    pub origin: Vec3,
    pub is_by_row: bool,
    /// The seconds after which the force's effect repeats; 0 if it does not.
    pub period: f64,
    /// The force's serial number.
    pub serial: Serial,
    /// By row, for a force that reads it.
    pub rows: &'a [RowStep],
    /// Those of the effect that made the force.
    pub inputs: &'a Inputs,
    pub airs: &'a Airs,
    pub solid: &'a Layers<'a>,
    pub budget: &'a Budget,
}

impl<'a> ForceStep<'a> {
    pub fn new(time: KernelTime, period: f64, solid: &'a Layers<'a>, budget: &'a Budget) -> Self {
        let KernelTime { time, dt: seconds, origin } = time;
        Self {
            dt: seconds as f32,
            seconds,
            clock: 0.0,
            time,
            origin,
            is_by_row: false,
            period,
            serial: 0,
            rows: &[],
            inputs: Inputs::NONE,
            airs: NO_AIRS,
            solid,
            budget,
        }
    }

    /// What is left of a difference that relaxes at `rate` for this step.
    #[inline(always)]
    pub fn decay(&self, rate: f32) -> f32 {
        maths::exp(-rate * self.dt)
    }
}
