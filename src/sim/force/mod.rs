//! The forces, in files by family. Each has named properties, which `Context::set` changes later.
//!
//! Where a force has a `magnitude`, an `epsilon` and a `max_radius`, its pull at distance `r` is
//! `magnitude / (r + epsilon)²`, and nothing beyond `max_radius` or at distance 0.

pub mod builtin;
pub mod kernel;
mod script;

use std::fmt::Debug;

use dyn_clone::DynClone;
use glam::Vec3;

pub use self::builtin::field::{Explosion, Jet, OrbitLine, OrbitPoint, Tornado, Vortex};
pub use self::builtin::mutual::{Follow, Gravitate, MatchVelocity};
pub use self::builtin::random::{RandomAccel, RandomDisplace, RandomVelocity, Turbulence};
pub use self::builtin::relax::{Damping, TargetColor, TargetSize, TargetVelocity, Wind};
pub use self::builtin::rule::{KillOld, KillSlow, Restore, SpeedLimit};
pub use self::builtin::uniform::Gravity;
pub use self::script::{ForceFunc, ScriptForce};
use super::collision::obstacles::Obstacles;
use super::storage::block::Block;
use super::storage::motion::FusedVelocityStep;
use super::storage::particles::Particles;
use super::world::members::Serial;
use crate::base::error::Result;
use crate::base::lanes::Mask;
use crate::base::limits::Budget;
use crate::base::maths::{self, when};
use crate::base::property::{Properties, Property, Range, Slot};
use crate::base::random::RandomKey;
use crate::geometry::Shape;

/// The default that is added to distances, so that no pull is infinite.
pub const EPSILON: f32 = 0.001;

/// Any of the structs in [`forces`](crate::forces).
pub trait Force: Dynamics + 'static {}

impl<F: Dynamics + 'static> Force for F {}

/// What a force must see at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Block,
    System,
}

/// How a force bears on positions and velocities.
#[derive(Clone, Copy, Debug)]
pub enum Influence {
    /// Its `apply` neither reads nor changes them.
    None,
    /// Its `apply` does just this.
    FusedVelocityStep(FusedVelocityStep),
    Any,
}

/// What a force does. Most give only `apply`.
pub trait Dynamics: Properties + DynClone + Debug + Send + Sync {
    /// Called before each step, to work out once what all blocks share.
    fn prepare(&mut self, _step: &ForceStep) {}

    fn apply(&self, _block: &mut Block, _step: &ForceStep) {}

    fn reach(&self) -> Scope {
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
    fn mark_kills(&self, _block: &Block, _step: &ForceStep, _victims: &mut Mask) {}

    /// Roughly the nanoseconds that it takes for a particle, to judge whether threads will pay.
    fn cost(&self) -> f32 {
        0.3
    }

    /// Shapes that show where it acts, for the studio's overlay.
    fn guides(&self) -> Vec<Shape> {
        Vec::new()
    }

    /// Whether it reads [`ForceStep::elapsed`].
    fn keeps_time(&self) -> bool {
        false
    }

    /// Whether it can be removed once it has acted for so long.
    fn is_spent(&self, _elapsed: f64) -> bool {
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
    /// How long this force had acted on this system when the step began.
    pub elapsed: f64,
    /// The force's.
    pub serial: Serial,
    /// This force's own, for this step.
    pub key: RandomKey,
    pub solid: Obstacles<'a>,
    pub budget: &'a Budget,
}

impl<'a> ForceStep<'a> {
    pub fn new(
        seconds: f64,
        clock: f64,
        time: f64,
        key: RandomKey,
        solid: Obstacles<'a>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            dt: seconds as f32,
            seconds,
            clock,
            time,
            elapsed: 0.0,
            serial: 0,
            key,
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

/// A force and its step.
pub struct BoundForce<'a> {
    force: &'a dyn Dynamics,
    step: ForceStep<'a>,
    /// It is part of the drift that is applied with the move.
    is_deferred: bool,
}

impl<'a> BoundForce<'a> {
    pub fn new(force: &'a dyn Dynamics, step: ForceStep<'a>) -> Self {
        Self { force, step, is_deferred: false }
    }

    /// Takes as many of the last forces as make one drift out of the passes, and returns that.
    pub fn defer(forces: &mut [Self]) -> FusedVelocityStep {
        let mut fused = FusedVelocityStep::NONE;
        for bound in forces.iter_mut().rev() {
            fused = match bound.force.influence(&bound.step) {
                Influence::None => continue,
                Influence::FusedVelocityStep(own) if let Some(joined) = own.then(fused) => joined,
                _ => break,
            };
            bound.is_deferred = true;
        }
        fused
    }

    /// Whether its pass may change a velocity.
    pub fn pushes(&self) -> bool {
        !self.is_deferred && !matches!(self.force.influence(&self.step), Influence::None)
    }

    pub fn reach(&self) -> Scope {
        self.force.reach()
    }

    pub fn cost(&self) -> f32 {
        self.force.cost()
    }

    #[inline]
    pub fn apply(&self, block: &mut Block) {
        // A set may hold a million forces, too many to run between two looks at the clock.
        if !self.is_deferred && !self.step.budget.is_expired() {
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

/// How an inverse-square pull fades with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    /// Added to the distance.
    pub epsilon: f32,
    /// There is no pull beyond this; infinite for no limit.
    pub max_radius: f32,
}

impl Default for Falloff {
    fn default() -> Self {
        Self { epsilon: EPSILON, max_radius: f32::INFINITY }
    }
}

impl Falloff {
    /// Appends its two properties to a force's own.
    fn after<'a>(&'a mut self, own: impl Into<Vec<Property<'a>>>) -> Vec<Property<'a>> {
        let mut all = own.into();
        all.push(Property::number("epsilon", &mut self.epsilon, Range::NotNegative).optional());
        all.push(
            Property::new("max_radius", Slot::Bound(&mut self.max_radius, Range::NotNegative))
                .optional(),
        );
        all
    }

    /// `amount / (r + epsilon)²`, divided by `per` as well, or 0 where that is out of reach.
    #[inline(always)]
    fn share(self, amount: f32, r: f32, per: f32) -> f32 {
        let divisor = (r + self.epsilon) * (r + self.epsilon) * per;
        when((divisor > 1e-30) & (r <= self.max_radius), amount / divisor)
    }

    /// The pull along `offset`, whose length is the distance.
    #[inline(always)]
    fn pull(self, amount: f32, offset: Vec3) -> Vec3 {
        let r = offset.length();
        offset * self.share(amount, r, r)
    }
}

fn magnitude(place: &mut f32) -> Property<'_> {
    Property::number("magnitude", place, Range::Any)
}

fn rate(place: &mut f32) -> Property<'_> {
    Property::number("rate", place, Range::NotNegative)
}
