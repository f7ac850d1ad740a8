//! The scene, and its ticks and frames.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use dps_sandbox::watchdog::Watch;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::controls::{TickEnd, Track};
use super::library::{Heritage, Library, LoadedEffect, Role, Runtime};
use super::pace::{CATCH_UP, Pace};
use super::record::Viewing;
use super::roster::Roster;
use super::spawner;
use super::tick::{self, Cue};
use super::turn::{Family, Troupe};
use crate::api::{Context, TICK_RATE};
use crate::base::error::Error;
use crate::base::handle::{Handle, InstanceId};
use crate::base::parallel;
use crate::base::property::Range;
use crate::data::params::Param;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, Stage, View, Viewport};
use crate::lua::options::Options;
use crate::lua::runtime::messages::MessageSink;
use crate::lua::runtime::outbox::{Emitted, Outbox};
use crate::lua::runtime::spawner::Rationing;
use crate::package::script_error::ScriptError;
use crate::sim::game::{GameLink, Impact};
use crate::sim::skin::Skin;
use crate::sim::storage::rows::RowSet;
use crate::sim::world::SetKind;
use crate::sim::world::environment::Environment;

static NEXT_UNIQUE: AtomicU64 = AtomicU64::new(1);

/// A number that nothing in any scene has had.
pub fn unique() -> u64 {
    NEXT_UNIQUE.fetch_add(1, Relaxed)
}

/// Has [`unique`] give only greater numbers than this, which has come from another process.
pub fn pass_over(number: u64) {
    NEXT_UNIQUE.fetch_max(number + 1, Relaxed);
}

/// For a scene that draws.
pub fn heritage(role: Role, options: Options, watch: Arc<Watch>) -> Heritage {
    let messages = MessageSink::new(options.on_message.clone());
    let options = Options { params: Vec::new(), ..options };
    let depth = usize::from(role != Role::Lead);
    Heritage {
        role,
        draws: true,
        lead_ends: true,
        can_be_saved: role == Role::Game,
        depth,
        census: Arc::default(),
        watch,
        options,
        messages,
        family: spawner::family,
    }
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

impl LoadedEffect {
    /// For one that has its program.
    pub fn variant(&self, effect: EffectId) -> Variant {
        let (declared, stage) =
            self.program.as_ref().map(Runtime::declarations).unwrap_or_default();
        Variant { effect, declared, stage }
    }
}

/// Any number of instances of any scripts, in a game's own world.
///
/// It simulates on the rayon pool that it is called from, as in `pool.install(||
/// scene.advance(dt))`, and otherwise on the calling thread alone. An instance that fails is named
/// through [`Options::on_message`] and goes.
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
    pub(super) family: Family,
    /// It has the scene's clock and seed, and its forces and objects.
    pub(super) level: Box<Context>,
    viewport: Viewport,
    /// Whether what a view cannot see is left out of its frame.
    culls: bool,
    /// Whether a `Prewarm` runs as its script loads, and not for the first instance.
    pub(super) warms_early: bool,
    /// Whether some instance has been played since the last tick.
    pub(super) has_newcomers: bool,
    pub(super) id: u64,
    pub(super) pace: Pace,
    /// What each effect's new instances are of.
    pub(super) effects: FxHashMap<EffectId, Handle>,
    pub(super) variants: FxHashMap<Handle, Variant>,
    /// The forces and the objects that act on all instances.
    pub(super) sets: [Handle; 2],
    pub(super) game: GameLink,
    /// Unread, oldest first, and how many have been dropped.
    pub(super) impacts: (VecDeque<Impact>, u64),
}

// SAFETY: only counts of references and Lua's own pointers keep it from being `Send`. All of those
// are within the scene, and go with it. No method, public or hidden, lets one out, and no thread
// keeps one between two calls.
unsafe impl Send for Scene {}

impl Scene {
    /// An empty scene. The seed and the memory limit are for all its instances together, and the
    /// time limit is for each. [`Options::params`] is not used.
    pub fn new(options: Options) -> Result<Self, ScriptError> {
        let watch = Watch::new(options.memory_limit, options.time_limit);
        Self::with_heritage(heritage(Role::Game, options, watch))
    }

    pub(super) fn with_heritage(heritage: Heritage) -> Result<Self, ScriptError> {
        let mut level =
            Box::new(Context::with_budget(heritage.options.seed, heritage.watch.budget.clone()));
        let sets = [level.gen_set(SetKind::Forces)?, level.gen_set(SetKind::Objects)?];
        let family = Family { library: Library::new(heritage).into(), roster: RefCell::default() };
        Ok(Self {
            family,
            level,
            viewport: Default::default(),
            culls: true,
            warms_early: true,
            has_newcomers: false,
            id: unique(),
            pace: Default::default(),
            effects: Default::default(),
            variants: Default::default(),
            sets,
            game: GameLink::default(),
            impacts: Default::default(),
        })
    }

    /// Runs `work` under the time limit, and turns a panic into an error.
    pub(super) fn guarded<R>(
        &self,
        work: impl FnOnce() -> Result<R, ScriptError>,
    ) -> Result<R, ScriptError> {
        let (watch, role) = {
            let heritage = &self.family.library.borrow().heritage;
            (heritage.watch.clone(), heritage.role)
        };
        let timed = || watch.timed(|| watch.budget.guard(work));
        if role == Role::Lead { timed() } else { parallel::without_global_pool(timed) }
    }

    /// The same, with its effects and instances.
    pub(super) fn enter<R>(
        &self,
        work: impl FnOnce(&mut Troupe) -> Result<R, ScriptError>,
    ) -> Result<R, ScriptError> {
        self.guarded(|| self.family.with_troupe(|mut troupe| work(&mut troupe)))
    }

    /// Lets `seconds` pass, by running the ticks that fall due, but no more than four. An instance
    /// that has been moved since the last call is taken evenly along its way. The next frame is
    /// interpolated to the very moment.
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        let lead = self.pace.lead;
        let ticks = (seconds * TICK_RATE).min(self.pace.lead + CATCH_UP);
        let due = self.pace.advance(if seconds > 0.0 { ticks } else { 0.0 }, CATCH_UP);
        if seconds > 0.0 {
            self.for_each_moving(|track| track.pace(ticks));
        }
        let mut result = (0..due).try_for_each(|number| {
            // A tick runs as the clock passes its start, so it may end after the last moment at
            // which a pose is known.
            let end = lead + number as f64 + 1.0;
            self.step(TickEnd {
                share: end / ticks,
                beyond: (end - ticks).max(0.0),
                length: ticks.recip(),
            })
        });
        if due == 0 && seconds > 0.0 && std::mem::take(&mut self.has_newcomers) {
            // In slow motion the next tick may be many frames away, so they join the one that is
            // being shown.
            self.renew_surroundings(false);
            result = self.tick_instances(Cue { is_late: true, ..Cue::plain(self.level.ticks()) });
        }
        self.arrive();
        result.and(self.listen())
    }

    /// Runs one tick, which is 1/60 s. Instances get all the way to where they have been moved.
    pub fn tick(&mut self) -> Result<(), ScriptError> {
        let result = self.step(TickEnd::WHOLE);
        self.arrive();
        result.and(self.listen())
    }

    fn step(&mut self, progress: TickEnd) -> Result<(), ScriptError> {
        self.has_newcomers = false;
        self.level.begin_round(RowSet::only(0));
        self.renew_surroundings(true);
        self.level.end_round();
        self.tick_instances(Cue { progress, ..Cue::plain(self.level.ticks()) })
    }

    /// Shows its level to its instances. That `advances` through a tick, or stands as it is.
    pub(super) fn renew_surroundings(&mut self, advances: bool) {
        let game = (!self.game.is_idle()).then(|| self.game.clone());
        let is_felt = self.level.has_environment() || game.is_some();
        let environment = is_felt.then(|| Environment { game, ..self.level.environment(advances) });
        self.family.with_troupe(|Troupe { roster, .. }| {
            roster.surroundings.clear();
            roster.surroundings.extend(environment.map(Into::into));
        });
    }

    /// Says that all has got to where it was told to be.
    fn arrive(&mut self) {
        let Some(roster) = self.family.roster.get_mut() else { return };
        for instance in roster.slots.iter_mut().flatten() {
            let controls = &mut instance.controls;
            if controls.is_moving {
                controls.track.departure = controls.track.target;
            }
            if !controls.skinned.is_empty() {
                roster.stores[instance.store]
                    .context
                    .skins_mut(instance.row)
                    .for_each(Skin::arrive);
            }
        }
    }

    fn tick_instances(&mut self, cue: Cue) -> Result<(), ScriptError> {
        let result = self.guarded(|| tick::run(&self.family, cue, |error| error, || Ok(())));
        self.queue_impacts();
        result
    }

    /// Threads have left a tick's impacts in any order, so they are sorted.
    fn queue_impacts(&mut self) {
        let heard = &mut self.game.heard().impacts;
        let (unread, dropped) = &mut self.impacts;
        heard.sort_unstable_by_key(|Impact { instance, collider, position, normal, speed }| {
            let numbers = [position.extend(*speed), normal.extend(0.0)];
            (*instance, *collider, bytemuck::cast::<_, [u32; 8]>(numbers))
        });
        unread.extend(heard.drain(..));
        let excess = unread
            .len()
            .saturating_sub(self.family.library.borrow().heritage.options.event_capacity);
        unread.drain(..excess);
        *dropped += excess as u64;
    }

    /// Gives what was wrong with the answers of the game's physics.
    fn listen(&self) -> Result<(), ScriptError> {
        self.game.heard().fault.take().map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn for_each_moving(&mut self, change: impl Fn(&mut Track)) {
        let instances =
            self.family.roster.get_mut().iter_mut().flat_map(|roster| &mut roster.slots).flatten();
        instances
            .filter(|instance| instance.controls.is_moving)
            .for_each(|instance| change(&mut instance.controls.track));
    }

    /// Adds the instances to `frame`. With a `view`, those that it cannot see are left out.
    /// It may be called for any number of views. The frame keeps its own [`stage`](Frame::stage).
    pub fn record(&mut self, frame: &mut Frame, view: Option<&View>) -> Result<(), ScriptError> {
        self.record_groups(frame, view, u32::MAX)
    }

    /// As [`Self::record`], for the instances of some [groups](crate::InstanceMut::set_group). Group
    /// `n` is drawn if `groups` has the bit `1 << n`.
    pub fn record_groups(
        &mut self,
        frame: &mut Frame,
        view: Option<&View>,
        groups: u32,
    ) -> Result<(), ScriptError> {
        let settings = FrameSettings {
            lag: self.pace.lead as f32,
            is_instance: true,
            ..FrameSettings::default()
        };
        let frustum = view.filter(|_| self.culls).map(View::frustum);
        self.enter(|troupe| {
            troupe.record(
                frame,
                Viewing {
                    settings,
                    frustum: frustum.as_ref(),
                    groups,
                    viewport: Viewport {
                        camera: Some(view.and_then(View::camera).unwrap_or_default()),
                        ..self.viewport
                    },
                },
                &mut |_| Ok(()),
            )
        })
    }

    /// With `false`, a frame also has what its view cannot see, so that other cameras can draw it too.
    pub fn set_culling(&mut self, culls: bool) {
        self.culls = culls;
    }

    /// With `false`, an effect's `Prewarm` runs when it is first played, and not as it loads. That suits an
    /// editor, which loads a script to list its parameters.
    pub fn set_early_prewarm(&mut self, warms_early: bool) {
        self.warms_early = warms_early;
    }

    /// Tells scripts the picture's size in pixels, for `GetViewport`. It starts as 1280 by 720.
    pub fn set_viewport(&mut self, width: u32, height: u32) {
        self.viewport = Viewport { size: [width, height], camera: None };
    }

    /// Keeps the particles of all instances to so many, however they are born. As they near it their
    /// births thin, first in the instances of lower priority. If there are more already, none is born
    /// until enough have died.
    pub fn set_particle_budget(&mut self, particles: Option<usize>) {
        self.ration(|rationing| Rationing { budget: particles, ..rationing });
    }

    /// Says where the instances are seen from, so that those whose scripts call `dps.Detail` thin
    /// with distance. With none, nothing thins.
    pub fn set_viewer(&mut self, position: Option<Vec3>) -> Result<(), Error> {
        let position = position.map(|own| Range::Any.check_vector("position", own)).transpose()?;
        self.ration(|rationing| Rationing { viewer: position.map(Into::into), ..rationing });
        Ok(())
    }

    fn ration(&mut self, change: impl FnOnce(Rationing) -> Rationing) {
        self.family.with_troupe(|Troupe { roster, .. }| {
            roster.set_rationing(change(roster.rations.rationing))
        });
    }

    /// Takes the events that the instances have emitted since the last call, oldest first. Past
    /// [`Options::event_capacity`] the oldest are dropped.
    pub fn take_events(&mut self) -> Vec<Emitted> {
        self.family
            .library
            .get_mut()
            .outbox
            .iter_mut()
            .flat_map(Outbox::take)
            .map(|(_, event)| event)
            .collect()
    }

    /// How many events and impacts have been dropped unread.
    pub fn dropped_events(&self) -> u64 {
        self.family.library.borrow().outbox.as_ref().map_or(0, |outbox| outbox.dropped)
            + self.impacts.1
    }

    /// The living instances, oldest first.
    pub fn instances(&self) -> Vec<InstanceId> {
        self.family
            .read(|roster| roster.iter().map(|instance| InstanceId(instance.handle)).collect())
    }

    /// Whether an instance has gone because of an error. Only the latest are remembered, as many as
    /// [`Options::event_capacity`].
    pub fn has_failed(&self, id: InstanceId) -> bool {
        self.family.library.borrow().failures.contains(&id.0)
    }

    /// The living particles of all instances.
    pub fn particle_count(&self) -> usize {
        self.family.read(Roster::particle_count)
    }

    /// The bytes that count against its memory limit.
    pub fn memory_used(&self) -> usize {
        self.level.budget().used()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("instances", &self.family.read(Roster::len))
            .finish_non_exhaustive()
    }
}
