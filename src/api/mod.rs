//! The state machine, with its handles, call order and errors, for Lua and Rust alike.
//!
//! [`Context`] holds the world, the assets and the canvas. Each file adds one chapter of its calls,
//! which check their arguments and then change the layers below. `state` and `look` set the current
//! particle state, and `scope` says what each kind of handler starts with and may do. `instance` is what
//! a context needs as one effect within another, and a `crowd` is many such in one context.

#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod assets;
mod births;
#[cfg(feature = "lua")]
mod crowd;
mod drawing;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod geometry;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod instance;
mod iterate;
mod look;
mod members;
mod objects;
#[cfg(feature = "cli")]
pub(crate) mod outline;
mod play;
mod scope;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod scripting;
mod sets;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod stage;
mod state;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod stats;
#[cfg(test)]
mod tests;
mod tracer;

use std::sync::Arc;

use rustc_hash::FxHashMap;

#[cfg(feature = "lua")]
pub use self::crowd::{Crowd, Lifespan, Sharing};
pub use self::scope::ScopeKind;
use self::scope::{Opened, Phase};
use self::state::{ModState, ModStates};
#[cfg(feature = "lua")]
pub use self::stats::Stats;
pub use self::tracer::{Symbol, Tracer};
use crate::assets::registry::Assets;
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::base::limits::Budget;
use crate::draw::canvas::Canvas;
use crate::geometry::pose::Pose;
use crate::sim::event::Contact;
use crate::sim::world::World;

/// The ticks in a second of effect time.
pub const TICK_RATE: f64 = 60.0;
/// A script can make ever more texts that each deserve one.
const MOST_WARNINGS: usize = 200;

/// One effect's particles, forces, objects and current state.
///
/// Its methods are the calls of the Lua module, which `docs/reference.md` describes in full.
///
/// ```
/// use dps::glam::Vec3;
///
/// let mut dps = dps::Context::new(0);
/// let (drops, forces) = (dps.gen_set(dps::SetKind::Particles)?, dps.gen_set(dps::SetKind::Forces)?);
/// dps.open(dps::SetKind::Forces, forces)?;
/// dps.new_force(dps::forces::Gravity { acceleration: Vec3::new(0.0, -60.0, 0.0) })?;
/// dps.end(dps::SetKind::Forces)?;
/// dps.open(dps::SetKind::Particles, drops)?;
/// let drop = dps.new_particle()?.expect("the system has room");
/// dps.end(dps::SetKind::Particles)?;
///
/// dps.tick(|dps| dps.iterate_particles(drops, Some(forces), None, |_, _| Ok(())))?;
/// assert!((dps.particle(drop)?.velocity.y + 1.0).abs() < 1e-6);
/// # Ok::<(), dps::Error>(())
/// ```
#[derive(Debug)]
pub struct Context {
    world: World,
    assets: Assets,
    canvas: Canvas,
    mod_states: ModStates,
    /// While a frame is drawn, the states of the mods that it has run, as they were before.
    saved_states: Option<FxHashMap<ModId, Box<ModState>>>,
    /// In the default state, for the next callback.
    spare_state: Option<Box<ModState>>,
    /// Whose call this is.
    current_mod: ModId,
    open: [Option<Opened>; 3],
    phase: Phase,
    contact: Option<Contact>,
    /// Where the present call was made, if a later error may need to say so.
    site: Option<String>,
    /// Only callbacks and emitters still add particles.
    stopped: bool,
    /// The sets that act on its instances.
    environment: [Option<Handle>; 2],
    /// Its pose when the last tick began.
    earlier_pose: Pose,
    /// What thinning has left over of a birth.
    spare_birth: f64,
    warnings: Vec<String>,
    warned: Vec<String>,
}

impl Context {
    /// An empty context with no limit on time or memory. The same seed gives the same particles.
    pub fn new(seed: u64) -> Self {
        Self::with_budget(seed, Budget::unlimited())
    }

    pub(crate) fn with_budget(seed: u64, budget: Arc<Budget>) -> Self {
        Self {
            assets: Assets::default(),
            canvas: Canvas::new(&budget),
            world: World::new(seed, budget),
            mod_states: vec![Box::default()],
            saved_states: None,
            spare_state: None,
            current_mod: 0,
            open: Default::default(),
            phase: Phase::Free,
            contact: None,
            site: None,
            stopped: false,
            environment: [None; 2],
            earlier_pose: Pose::IDENTITY,
            spare_birth: 0.5,
            warnings: Vec::new(),
            warned: Vec::new(),
        }
    }

    /// Advances effect time by 1/60 s, runs `update`, and then removes spent explosions.
    pub fn tick(&mut self, update: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.allow_iteration()?;
        self.begin_tick();
        let result = self.within(ScopeKind::Handler, update).and_then(|()| {
            self.for_each_play(|dps, play| {
                dps.iterate_particles(play.system, play.forces, play.objects, |_, _| Ok(()))
            })
        });
        self.end_tick();
        result
    }

    pub(crate) fn begin_tick(&mut self) {
        self.world.begin_tick();
    }

    pub(crate) fn end_tick(&mut self) {
        self.world.end_tick();
        self.world.nearby.is_settled = true;
    }

    /// Effect time. In a frame between two ticks, it lies between theirs.
    pub fn time(&self) -> f64 {
        (self.world.tick as f64 - f64::from(self.canvas.builder.settings.lag)) / TICK_RATE
    }

    /// Takes the warnings given since the last call. Each kind is given once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        if std::mem::take(&mut self.world.registry.has_overflowed) {
            self.warn_once("a system is full at 1,000,000 particles, and births are dropped; set its capacity with MaxParticles");
        }
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn warn_once(&mut self, warning: &str) {
        if self.warned.len() < MOST_WARNINGS && !self.warned.iter().any(|given| given == warning) {
            self.warned.push(warning.into());
            self.warnings.push(warning.into());
        }
    }

    pub(crate) fn budget(&self) -> &Arc<Budget> {
        &self.world.budget
    }
}
