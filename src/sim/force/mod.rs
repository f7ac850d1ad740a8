//! Forces.
//!
//! A force is a struct with [`Properties`], which `Get` and `Set` use, and [`Dynamics`], which says
//! what it does to a block. An iteration pairs each with its [`ForceStep`] as a [`BoundForce`].
//!
//! - `builtin`: the public forces, in files by family.
//! - `kernel`: a traced kernel as a force.
//! - `coordinates`: lets a force act in other coordinates than the particles have.
//! - `script`: a force that calls Lua for each particle.

mod bound;
pub mod builtin;
mod coordinates;
mod falloff;
mod kernel;
mod script;

use std::fmt::Debug;

use dyn_clone::DynClone;
use glam::Vec3;

pub use self::bound::BoundForce;
pub use self::falloff::Falloff;
pub use self::script::ScriptForce;
#[cfg(feature = "lua")]
pub use self::{falloff::EPSILON, script::ForceFunc};
use super::collision::obstacles::Obstacles;
use super::storage::block::Block;
use super::storage::motion::FusedVelocityStep;
use super::storage::particles::Particles;
use super::storage::shares::SLOTS;
use crate::base::error::Result;
use crate::base::handle::Serial;
use crate::base::lanes::Mask;
use crate::base::limits::Budget;
use crate::base::maths;
use crate::base::property::Properties;
use crate::base::random::RandomKey;
use crate::geometry::Shape;
use crate::sim::kernel::KernelTime;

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
    /// It has a centre or an axis, which follows its instance.
    Center,
}

/// What a force does. Most give only `apply`.
pub trait Dynamics: Properties + DynClone + Debug + Send + Sync {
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

    /// Shapes that show where it acts, for the studio's overlay.
    fn guides(&self) -> Vec<Shape> {
        Vec::new()
    }

    /// What the tools call it.
    fn name(&self) -> &'static str {
        std::any::type_name::<Self>().rsplit("::").next().unwrap_or_default()
    }

    /// Whether it reads [`ForceStep::elapsed`].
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

    /// Whether it can act on a block that holds the particles of several instances.
    fn suits_crowd(&self) -> bool {
        self.scope() == Scope::Block && !self.keeps_time()
    }

    /// Whether it calls a function of the script's.
    fn calls_script(&self) -> bool {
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
    /// Effect time.
    pub time: f64,
    /// Where the instance is.
    pub origin: Vec3,
    /// How long this force had acted on this system when the step began.
    pub elapsed: f64,
    /// The seconds after which the effect repeats; 0 if it does not.
    pub period: f64,
    /// The force's serial number.
    pub serial: Serial,
    /// The force's random key for this step.
    pub key: RandomKey,
    /// The system's, which never changes.
    pub system_key: RandomKey,
    pub solid: Obstacles<'a>,
    pub budget: &'a Budget,
    /// In a crowd, what takes the place of `key` and `elapsed` for each slot.
    pub members: Option<&'a [MemberStep; SLOTS]>,
}

/// What a force knows of one member of a crowd.
#[derive(Clone, Copy, Debug)]
pub struct MemberStep {
    /// As [`ForceStep::key_for`] would give it.
    pub key: RandomKey,
    pub elapsed: f64,
}

impl<'a> ForceStep<'a> {
    pub fn new(
        KernelTime { time, dt: seconds, origin }: KernelTime,
        clock: f64,
        [key, system_key]: [RandomKey; 2],
        solid: Obstacles<'a>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            dt: seconds as f32,
            seconds,
            clock,
            time,
            origin,
            members: None,
            elapsed: 0.0,
            period: 0.0,
            serial: 0,
            key,
            system_key,
            solid,
            budget,
        }
    }

    /// The root of the force's random numbers for the particles of a block.
    #[inline(always)]
    pub fn key_for(&self, block: &Block) -> RandomKey {
        self.key.with(block.page.into())
    }

    /// What is left of a difference that relaxes at `rate` for this step.
    #[inline(always)]
    pub fn decay(&self, rate: f32) -> f32 {
        maths::exp(-rate * self.dt)
    }
}
