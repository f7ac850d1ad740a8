//! The scene, and its ticks and frames.

use std::fmt;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use mlua::Lua;
use rustc_hash::FxHashMap;

use crate::api::TICK_RATE;
use crate::base::handle::Handle;
use crate::base::parallel;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, Stage, View, Viewport};
use crate::lua::instances::library::Role;
use crate::lua::instances::nested::Nested;
use crate::lua::instances::roster::Roster;
use crate::lua::instances::{record, tick};
use crate::lua::launch;
use crate::lua::loading::script::Script;
use crate::lua::options::Options;
use crate::lua::pace::{CATCH_UP, Pace};
use crate::lua::report::ScriptError;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::interpreter::Interpreter;
use crate::lua::runtime::outbox::{Emitted, InstanceId, Outbox};
use crate::lua::runtime::params::Param;
use crate::lua::runtime::persist::Kept;
use crate::lua::sandbox::watchdog::Watch;
use crate::sim::world::SetKind;

/// Births begin to thin when less than this share of the particle budget is left.
const THINNING_FROM: f64 = 0.25;

/// A number that nothing in any scene has had.
pub fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// Names a script, with values for its parameters, that a [`Scene`] has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub(super) u64);

/// One version of an effect, with one set of values.
#[derive(Clone)]
pub struct Variant {
    pub effect: EffectId,
    pub declared: Vec<Param>,
    pub stage: Stage,
}

/// Any number of instances of any scripts, in a game's own world.
///
/// It simulates on the rayon pool that it is called from, as in `pool.install(|| scene.advance(dt))`, and otherwise on the
/// calling thread alone. An instance that fails is named through [`Options::on_message`] and goes.
///
/// ```
/// use dps::{Options, Scene, Script, Start};
///
/// let mut scene = Scene::new(Options::default())?;
/// let blast = scene.load(&Script::bundled("explosion").expect("it comes with the engine"), &[])?;
/// scene.play(blast, Start::at([3.0, 0.0, 0.0].into()))?;
/// for _ in 0..30 {
///     scene.advance(1.0 / 60.0)?;
/// }
/// let mut frame = dps::frame::Frame::default();
/// scene.record(&mut frame, None)?;
/// assert!(frame.sprite_count() > 0);
/// # Ok::<(), dps::ScriptError>(())
/// ```
pub struct Scene {
    pub(super) root: Interpreter,
    pub(super) id: u64,
    pub(super) pace: Pace,
    /// What each effect's new instances are of.
    pub(super) effects: FxHashMap<EffectId, Handle>,
    pub(super) variants: FxHashMap<Handle, Variant>,
    /// The forces and the objects that act on all instances.
    pub(super) sets: [Handle; 2],
    particle_budget: Option<usize>,
}

impl Scene {
    /// An empty scene. The seed and the memory limit are for all its instances together, and the time limit is for each.
    /// [`Options::params`] is not used.
    pub fn new(options: Options) -> Result<Self, ScriptError> {
        let (options, script) =
            (Options { params: Vec::new(), ..options }, Script::from_source("the scene", ""));
        let watch = Watch::new(options.memory_limit, options.time_limit);
        let root = launch::create(
            &script,
            &options,
            Kept::new(),
            &watch,
            launch::family(Role::Scene, true),
        )?;
        root.host.emitted.replace(Some(Outbox::new(options.event_capacity, &watch.budget)));
        let mut context = root.host.context.borrow_mut();
        let sets = [context.gen_set(SetKind::Forces)?, context.gen_set(SetKind::Objects)?];
        drop(context);
        let (pace, effects, variants, particle_budget) = Default::default();
        Ok(Self { root, id: unique(), pace, effects, variants, sets, particle_budget })
    }

    pub(super) fn enter<R>(
        &self,
        work: impl FnOnce(&Lua, &Rc<Host>) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        parallel::without_global_pool(|| self.root.enter(work))
    }

    pub(super) fn nested(&self) -> &Nested {
        Nested::of(&self.root.host)
    }

    /// Lets `seconds` pass, by running the ticks that fall due, but no more than four. An instance that has been moved
    /// since the last call is taken evenly along its way. The next frame is interpolated to the very moment.
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        let (lead, ticks) = (self.pace.lead, (seconds * TICK_RATE).min(self.pace.lead + CATCH_UP));
        let due = self.pace.advance(if seconds > 0.0 { ticks } else { 0.0 }, CATCH_UP);
        // A tick runs as the clock passes its start, so that is the last moment at which a pose is known.
        let result = (0..due).try_for_each(|number| self.step((lead + number as f64) / ticks));
        self.end_moves();
        result
    }

    /// Runs one tick, which is 1/60 s. Instances get all the way to where they have been moved.
    pub fn tick(&mut self) -> Result<(), ScriptError> {
        let result = self.step(1.0);
        self.end_moves();
        result
    }

    fn step(&mut self, share: f64) -> Result<(), ScriptError> {
        let thinning = self.particle_budget.map_or(1.0, |budget| {
            let (room, due) = (
                budget.saturating_sub(self.particle_count()) as f64,
                self.nested().read(Roster::births_due),
            );
            (room / (THINNING_FROM * budget as f64).max(due).max(1.0)).min(1.0)
        });
        self.nested().share.set(share);
        self.nested().thinning.set(thinning);
        self.enter(|lua, host| tick::run(host, lua))
    }

    fn end_moves(&mut self) {
        for instance in
            self.nested().roster().slots.iter_mut().flatten().filter(|instance| instance.is_moving)
        {
            instance.controls.track.departure = instance.controls.track.target;
        }
    }

    /// Adds the instances to `frame`, packed for this crate's renderer. With a `view`, those that it cannot see are left out.
    /// It may be called for any number of views. The frame keeps its own [`stage`](Frame::stage).
    pub fn record(&mut self, frame: &mut Frame, view: Option<&View>) -> Result<(), ScriptError> {
        self.add_to(frame, view, true)
    }

    /// As [`Self::record`], with each sprite spelt out in [`Frame::sprites`] for another renderer.
    pub fn draw(&mut self, frame: &mut Frame, view: Option<&View>) -> Result<(), ScriptError> {
        self.add_to(frame, view, false)
    }

    fn add_to(
        &mut self,
        frame: &mut Frame,
        view: Option<&View>,
        packs: bool,
    ) -> Result<(), ScriptError> {
        let settings = FrameSettings {
            lag: self.pace.lead as f32,
            packs,
            is_instance: true,
            ..FrameSettings::default()
        };
        self.enter(|lua, host| record::run(host, lua, frame, settings, view, &mut |_| Ok(())))
    }

    /// Tells scripts the picture's size in pixels, for `GetViewport`. It starts as 1280 by 720.
    pub fn set_viewport(&mut self, width: u32, height: u32) {
        self.root
            .host
            .context
            .borrow_mut()
            .set_viewport(Viewport { size: [width, height], camera: None });
    }

    /// Keeps the particles of all instances to about so many. As they near it, the births of all thin alike.
    pub fn set_particle_budget(&mut self, particles: Option<usize>) {
        self.particle_budget = particles;
    }

    /// Takes the events that the instances have emitted since the last call, oldest first. Past
    /// [`Options::event_capacity`] the oldest are dropped.
    pub fn take_events(&mut self) -> Vec<Emitted> {
        self.root
            .host
            .emitted
            .borrow_mut()
            .iter_mut()
            .flat_map(Outbox::take)
            .map(|(_, event)| event)
            .collect()
    }

    /// How many events have been dropped unread.
    pub fn dropped_events(&self) -> u64 {
        self.root.host.emitted.borrow().as_ref().map_or(0, |outbox| outbox.dropped)
    }

    /// The living instances, oldest first.
    pub fn instances(&self) -> Vec<InstanceId> {
        self.nested()
            .read(|roster| roster.iter().map(|instance| InstanceId(instance.handle)).collect())
    }

    /// The living particles of all instances.
    pub fn particle_count(&self) -> usize {
        self.nested().read(Roster::particle_count)
    }

    /// The bytes that count against its memory limit.
    pub fn memory_used(&self) -> usize {
        self.root.host.budget().used()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("instances", &self.nested().read(Roster::len))
            .finish_non_exhaustive()
    }
}
