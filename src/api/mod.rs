//! The state machine, with its handles, call order and errors, for Lua and Rust alike.
//!
//! [`Context`] holds the world, the assets and the canvas. Each file adds one chapter of its calls,
//! which check their arguments and then change the layers below. `state` and `look` set the current
//! particle state, and `scope` says what each kind of handler starts with and may do. Many
//! instances can be `rows` of one context, by the rules of `sharing`, and `instance` is what it
//! needs as an effect within another. A spawner steers a row by its `inputs`, and by `hosting`.
//! `twins` lets the instances of an unpooled script be rows too, and `saving` turns a context into
//! bytes.

mod assets;
mod births;
mod drawing;
mod fluids;
mod geometry;
#[cfg(feature = "lua")]
mod hosting;
#[cfg(feature = "lua")]
mod inputs;
#[cfg(feature = "lua")]
mod instance;
mod iterate;
mod look;
mod members;
mod objects;
#[cfg(feature = "cli")]
pub(crate) mod outline;
#[cfg(feature = "edit")]
mod picking;
mod play;
mod poses;
#[cfg(feature = "lua")]
mod row_frames;
#[cfg(feature = "lua")]
mod rows;
#[cfg(feature = "lua")]
mod saving;
mod scope;
#[cfg(feature = "lua")]
mod scripting;
mod sets;
mod sharing;
mod stage;
mod state;
#[cfg(feature = "lua")]
mod stats;
#[cfg(test)]
mod tests;
mod tracer;
#[cfg(feature = "lua")]
mod twins;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use dps_common::budget::Budget;
use smallvec::{SmallVec, smallvec};

#[cfg(feature = "lua")]
pub use self::hosting::ParticleSlices;
#[cfg(feature = "lua")]
pub(crate) use self::objects::TimelineChanges;
#[cfg(feature = "lua")]
pub use self::rows::Halt;
#[cfg(feature = "lua")]
pub use self::saving::ATTACHMENTS;
pub use self::scope::ScopeKind;
use self::scope::{Opened, Phase};
use self::state::{ModState, ModStates};
#[cfg(feature = "cli")]
pub use self::stats::Stats;
pub use self::tracer::{Symbol, Tracer};
use crate::assets::registry::Assets;
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId, Serial};
use crate::base::shared::CopyOnWrite;
use crate::draw::canvas::Canvas;
use crate::geometry::Bounds;
use crate::sim::event::Contact;
pub use crate::sim::storage::rows::TICK_RATE;
use crate::sim::storage::rows::{PerRow, RowSet};
use crate::sim::world::World;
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
    canvas: Canvas,
    own: PerRow<RowState>,
    /// While a frame is drawn, the states of the mods that it has run, as they were before.
    saved_states: Option<SmallVec<[SavedState; 1]>>,
    /// In the default state, for the next callback.
    spare_state: Option<CopyOnWrite<ModState>>,
    /// Whose call this is.
    current_mod: ModId,
    open: [Option<Opened>; 3],
    phase: Phase,
    contact: Option<Contact>,
    /// Where the present call was made, if a later error may need to say so.
    site: Option<String>,

    /// The sets that act on its instances.
    environment: [Option<Handle>; 2],
    /// The serial numbers of the plays that this round has still to iterate.
    plays_left: Range<Serial>,
    /// The other rows, if a call has just given this context to the present row alone.
    left_behind: Option<Box<Context>>,
    /// Each row's, if they have been asked for since it last changed.
    bounds: Vec<Bounds>,
    /// Whether a shader's uniforms have been set since this was last cleared.
    has_set_uniforms: bool,
    /// The time that its iterations have taken, if they are timed, which a small one would notice.
    iteration_time: Option<Duration>,
    warnings: Vec<String>,
    warned: Vec<String>,
}

type SavedState = (ModId, CopyOnWrite<ModState>);

/// What a row has to itself, beyond what it has in the world.
#[derive(Clone, Debug, Default)]
struct RowState {
    states: ModStates,
    assets: CopyOnWrite<Assets>,
    poses: Vec<poses::MeshPose>,
    /// What thinning has left over of a birth, once it has thinned any.
    spare_birth: Option<f64>,
}

impl Context {
    /// An empty context with no limit on time or memory. The same seed gives the same particles.
    pub fn new(seed: u64) -> Self {
        Self::with_budget(seed, Budget::unlimited())
    }

    pub(crate) fn with_budget(seed: u64, budget: Arc<Budget>) -> Self {
        let own = RowState { states: smallvec![CopyOnWrite::default()], ..RowState::default() };
        Self::of(Canvas::new(&budget), World::new(seed, budget), smallvec![own])
    }

    /// Between two calls of a script.
    fn of(canvas: Canvas, world: World, own: PerRow<RowState>) -> Self {
        Self {
            world,
            canvas,
            own,
            saved_states: None,
            spare_state: None,
            current_mod: 0,
            open: Default::default(),
            phase: Phase::Free,
            contact: None,
            site: None,
            environment: [None; 2],
            plays_left: 0..0,
            left_behind: None,
            bounds: Vec::new(),
            has_set_uniforms: false,
            iteration_time: None,
            warnings: Vec::new(),
            warned: Vec::new(),
        }
    }

    /// Advances effect time by 1/60 s, runs `update`, and then removes spent explosions.
    pub fn tick(&mut self, update: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.allow_iteration()?;
        self.begin_round(RowSet::only(0));
        let result = self.within(ScopeKind::Handler, update).and_then(|()| {
            self.for_each_play(|dps, play| match dps.is_gas(play.system) {
                true => dps.iterate_gas(play.system, play.forces, play.objects),
                false => {
                    dps.iterate_particles(play.system, play.forces, play.objects, |_, _| Ok(()))
                }
            })
        });
        self.end_round();
        result
    }

    /// Begins a tick of some rows.
    pub(crate) fn begin_round(&mut self, due: RowSet) {
        self.world.begin_round(due);
        self.bounds.clear();
    }

    pub(crate) fn end_round(&mut self) {
        self.world.end_round();
        self.world.are_surroundings_settled = true;
    }

    /// Effect time. In a frame between two ticks, it lies between theirs.
    pub fn time(&self) -> f64 {
        (self.world.own().tick as f64 - f64::from(self.canvas.builder.settings.lag)) / TICK_RATE
    }

    /// Makes later calls use this owner's state, and marks what they make as its own.
    #[inline]
    pub(crate) fn act_as(&mut self, owner: ModId) {
        let states = &mut self.own[self.world.row].states;
        if states.len() <= owner {
            states.resize_with(owner + 1, CopyOnWrite::default);
        }
        if let Some(saved) = &mut self.saved_states
            && saved.iter().all(|(known, _)| *known != owner)
        {
            saved.push((owner, states[owner].clone()));
        }
        self.current_mod = owner;
    }

    pub(crate) fn ticks(&self) -> u64 {
        self.world.own().tick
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
