//! An effect that runs by itself: a scene of one.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use dps_sandbox::watchdog::Watch;
use glam::Affine3A;

use super::controls::Controls;
use super::library::{Heritage, Role};
use super::pace::{CATCH_UP, Pace};
use super::record::{Overdraw, Viewing};
use super::root::{self, Scene};
use super::roster::LiveInstance;
use super::turn::Troupe;
use crate::api::{Context, TICK_RATE};
use crate::data::datum::Datum;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, Viewport};
use crate::lua::input::Announcement;
use crate::lua::options::{Message, Options};
use crate::lua::runtime::host::{Host, Kept};
use crate::lua::runtime::instance::Request;
use crate::lua::runtime::interpreter::Work;
use crate::lua::runtime::outbox::{Emitted, Outbox};
use crate::lua::runtime::pressure;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::SpawnRequest;
use crate::package::script::Script;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

/// How a player runs an [`Effect`]. This lasts through restarts. The default is what
/// [`Effect::spawn`] uses.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Whether frames will be drawn, so that `Prewarm` applies and positions can be interpolated.
    pub draws: bool,
    /// Whether emitted events are kept for `take_events`.
    pub listens: bool,
    /// Whether iterations and their callbacks are timed.
    pub is_timed: bool,
    /// Whether it is stopped at its `Duration`. A tool plays on, or starts it again.
    pub ends: bool,
    /// Whether the calls of its top level are noted for an editor, with the `edit` feature.
    pub is_edited: bool,
    /// What the viewer sees.
    pub viewport: Viewport,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            draws: true,
            listens: true,
            is_timed: false,
            ends: true,
            is_edited: false,
            viewport: Viewport::default(),
        }
    }
}

/// The index of a scene's first instance.
pub const LEAD: usize = 0;

/// One instance of a [`Script`], with a Lua state, a seed and parameters of its own: a [`Scene`] of
/// one.
///
/// After a script error it stays as it was, and each call returns that error, until it is
/// reloaded. It simulates on the rayon pool that it is called from, or else the global one.
///
/// ```
/// let script = dps::Script::bundled("fireworks").expect("it comes with the engine");
/// let mut effect = dps::Effect::spawn(&script, dps::Options::default())?;
/// let mut frame = dps::frame::Frame::default();
/// for _ in 0..60 {
///     effect.advance(1.0 / 60.0)?;
/// }
/// effect.record(&mut frame)?;
/// assert!(frame.sprite_count() > 0);
/// # Ok::<(), dps::ScriptError>(())
/// ```
pub struct Effect {
    /// `None` until it has been loaded, or if no Lua state could be made for it.
    pub(super) scene: Option<Scene>,
    pub(crate) script: Script,
    pub(crate) options: Options,
    pub(crate) setup: Setup,
    pub(crate) watch: Arc<Watch>,
    /// It stays as it was after an error, until it is loaded again.
    pub(crate) failure: Option<ScriptError>,
    pub(crate) pace: Pace,
    pub(crate) stopped: bool,
    /// How often it has been loaded.
    pub(crate) runs: u64,
    /// What its ticks and its frames have taken since.
    pub(super) times: [Duration; 2],
    /// While this is set, its prints are dropped.
    pub(super) is_quiet: Arc<AtomicBool>,
    /// What its last top level has made, and what its next one may take.
    #[cfg(feature = "edit")]
    pub(crate) assets: super::traced::KeptAssets,
    #[cfg(feature = "cli")]
    pub(crate) mix: super::mix::Mix,
    transform: Affine3A,
    has_warned_of_drops: bool,
}

impl Effect {
    /// Runs the script's mods and its top level, and any `Prewarm`.
    pub fn spawn(script: &Script, options: Options) -> Result<Self, ScriptError> {
        let effect = Self::spawn_with(script, options, Setup::default())?;
        effect.param_problems().into_iter().next().map_or(Ok(effect), |problem| Err(problem.into()))
    }

    /// As [`Self::spawn`], for a player or a tool. A given parameter that does not fit is passed
    /// over, and is listed by [`Self::param_problems`].
    pub fn spawn_with(
        script: &Script,
        options: Options,
        setup: Setup,
    ) -> Result<Self, ScriptError> {
        let mut effect = Self::unloaded(script, options, setup);
        effect.load(Kept::new())?;
        Ok(effect)
    }

    /// Runs one tick, which is 1/60 s.
    pub fn tick(&mut self) -> Result<(), ScriptError> {
        if self.request().is_none() {
            self.run_tick()?;
        }
        self.settle()
    }

    /// Lets `seconds` pass, by running the ticks that fall due, but no more than four. The next
    /// frame is interpolated to the very moment.
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        // A restart on the way begins a pace of its own.
        let mut pace = self.pace;
        (0..pace.advance(seconds * TICK_RATE, CATCH_UP)).try_for_each(|_| self.tick())?;
        self.pace = pace;
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Runs the `"draw"` handlers, and adds what they draw to `frame`, moved by the transform. The
    /// frame takes this effect's [`stage`](Frame::stage). Keep the frame, and
    /// [`clear`](Frame::clear) it.
    pub fn record(&mut self, frame: &mut Frame) -> Result<(), ScriptError> {
        self.record_at(frame, self.lead(), &mut |_| Ok(()))
    }

    /// Places the whole effect, its living particles included, in the game's world.
    pub fn set_transform(&mut self, transform: Affine3A) {
        self.transform = transform;
    }

    /// Tells the script the picture's size in pixels, for `GetViewport` and `Pick`. It starts as
    /// 1280 by 720.
    pub fn set_viewport(&mut self, width: u32, height: u32) {
        self.look_through(Viewport { size: [width, height], camera: None });
    }

    /// Runs the script's handlers for an event whose name has a colon, such as `"game:hit"`.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        let topic = Topic::own(name)?;
        data.iter().try_for_each(|datum| datum.check(0))?;
        self.announce(Announcement::Data(&topic, data))
    }

    /// Takes the events that the script and its mods have emitted since the last call, oldest
    /// first. Past [`Options::event_capacity`] the oldest are dropped, with one warning.
    pub fn take_events(&mut self) -> Vec<Emitted> {
        let events = self.host(|host| host.emitted.borrow_mut().as_mut().map(Outbox::take));
        events.flatten().into_iter().flatten().map(|(_, event)| event).collect()
    }

    /// How many events have been dropped unread since it was spawned.
    pub fn dropped_events(&self) -> u64 {
        self.host(|host| host.emitted.borrow().as_ref().map(|outbox| outbox.dropped))
            .flatten()
            .unwrap_or(0)
    }

    /// Changes a parameter. A script with no `"param"` handler is run afresh.
    pub fn set_param(&mut self, name: &str, value: impl Display) -> Result<(), ScriptError> {
        if self.change_param(name, &value.to_string())? { Ok(()) } else { self.restart() }
    }

    /// Turns off sources and timers, so that the particles drain. Callbacks and emitters go on.
    pub fn stop(&mut self) {
        self.stopped = true;
        self.with_troupe(|troupe| troupe.stop(LEAD));
    }

    /// Whether it has failed or quit; or else has no particle, trail or instance left, and is
    /// stopped. Past a `Duration` that is no `Loop`, it is stopped.
    pub fn is_finished(&self) -> bool {
        self.failure.is_some()
            || self.with_lead(|lead, context| lead.has_finished(context)) == Some(true)
    }

    /// Starts again from `script`, keeping parameters, transform, `Persist()` and unread events.
    /// One that was stopped stays so. If its top level fails, this effect goes on as it was.
    pub fn reload(&mut self, script: &Script) -> Result<(), ScriptError> {
        let Self { stopped, transform, has_warned_of_drops, .. } = *self;
        let mut fresh = Self {
            stopped,
            transform,
            has_warned_of_drops,
            ..Self::unloaded(script, self.options.clone(), self.setup)
        };
        fresh.load(self.kept())?;
        fresh.host(|host| host.inherit_events(self.take_outbox()));
        *self = fresh;
        Ok(())
    }

    /// The number of living particles.
    pub fn particle_count(&self) -> usize {
        self.scene.as_ref().map_or(0, Scene::particle_count)
    }

    /// The bytes that count against its memory limit.
    pub fn memory_used(&self) -> usize {
        self.watch.budget.used()
    }
}

/// Its life in its scene.
impl Effect {
    pub(crate) fn unloaded(script: &Script, options: Options, setup: Setup) -> Self {
        let watch = Watch::new(options.memory_limit, options.time_limit);
        Self::watched(script, options, setup, watch)
    }

    pub(crate) fn watched(
        script: &Script,
        options: Options,
        setup: Setup,
        watch: Arc<Watch>,
    ) -> Self {
        Self {
            scene: Default::default(),
            script: script.clone(),
            options,
            setup,
            watch,
            failure: Default::default(),
            pace: Default::default(),
            stopped: false,
            runs: 0,
            is_quiet: Arc::default(),
            times: Default::default(),
            #[cfg(feature = "edit")]
            assets: Default::default(),
            #[cfg(feature = "cli")]
            mix: Default::default(),
            transform: Default::default(),
            has_warned_of_drops: false,
        }
    }

    /// Starts from the top, in a fresh Lua state.
    pub(crate) fn load(&mut self, kept: Kept) -> Result<(), ScriptError> {
        let unread = self.take_outbox();
        (self.scene, self.failure, self.pace, self.times) = Default::default();
        self.runs += 1;
        let loaded = self.launch(kept);
        self.host(|host| host.inherit_events(unread));
        loaded.inspect_err(|error| self.failure = Some(error.clone()))?;
        self.attempt(|scene| scene.enter(|troupe| troupe.start(LEAD)))?;
        while self.with_lead(|lead, context| context.ticks() < lead.prewarm) == Some(true)
            && self.request().is_none()
        {
            self.run_tick()?;
        }
        Ok(())
    }

    /// Makes its scene, which it keeps even if the top level fails.
    fn launch(&mut self, kept: Kept) -> Result<(), ScriptError> {
        let Setup { draws, listens, is_timed, ends, viewport, .. } = self.setup;
        let is_quiet = self.is_quiet.clone();
        let on_message = self.options.on_message.clone();
        let on_message = Arc::new(move |message| {
            if !(is_quiet.load(Relaxed) && matches!(message, Message::Print(_))) {
                on_message(message);
            }
        });
        let options = Options { on_message, ..self.options.clone() };
        let heritage = Heritage {
            draws,
            lead_ends: ends,
            ..root::heritage(Role::Lead, options, self.watch.clone())
        };
        let scene = Scene::with_heritage(heritage)?;
        #[cfg(feature = "edit")]
        let mut made = self.assets.for_next_run();
        let prepare = |host: &Host| {
            #[cfg(feature = "edit")]
            if self.setup.is_edited {
                super::traced::prepare(host, made.take());
            }
            host.emitted
                .replace(listens.then(|| Outbox::new(self.options.event_capacity, host.budget())));
            let mut context = host.context.borrow_mut();
            context.set_viewport(viewport);
            if is_timed {
                host.lifecycle.callback_time.set(Some(Duration::ZERO));
                context.time_iterations();
            }
            if self.stopped {
                context.stop();
            }
        };
        let loaded = scene.family.with_troupe(|mut troupe| {
            let token = troupe.library.add(self.script.clone(), self.options.params.clone(), 0)?;
            let (effect, heritage) = troupe.library.with_heritage(&token);
            let (runtime, loaded) = effect.launch(heritage, self.options.seed, kept, prepare)?;
            let request = SpawnRequest {
                keep: true,
                ..SpawnRequest::plain(effect.handle(), self.options.seed)
            };
            troupe.add_lead(token, runtime, Controls::new(&request, self.options.seed));
            Ok::<_, ScriptError>(loaded)
        })?;
        self.scene = Some(scene);
        loaded
    }

    /// Starts it again from the top, with its parameters and its `Persist()` data.
    pub fn restart(&mut self) -> Result<(), ScriptError> {
        self.load(self.kept())
    }

    /// Does something to its scene, unless it has failed. An error stays with it.
    fn attempt<R>(
        &mut self,
        work: impl FnOnce(&mut Scene) -> Result<R, ScriptError>,
    ) -> Result<R, ScriptError> {
        let heap = self.host(|host| host.heap.clone());
        let result = match (&self.failure, &mut self.scene, heap) {
            (None, Some(scene), Some(heap)) => self.watch.budget.collecting(heap, || work(scene)),
            (failure, ..) => Err(failure.clone().unwrap_or_default()),
        };
        self.tidy();
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// What is left to do when the script's code has returned.
    fn tidy(&mut self) {
        // With a clock of its own, so that the script is not charged for a mod's garbage.
        if self.host(pressure::needs_collection) == Some(true)
            && let Err(error) = self.visit(|lua, host| pressure::reclaim_memory(host, lua))
            && error.kind == ScriptErrorKind::Internal
        {
            self.failure.get_or_insert(error);
        }
        if self.dropped_events() > 0 && !std::mem::replace(&mut self.has_warned_of_drops, true) {
            (self.options.on_message)(Message::Warning(format!(
                "more than {} emitted events are unread, so the oldest are dropped; \
                 call take_events more often, or raise Options::event_capacity",
                self.options.event_capacity
            )));
        }
    }

    fn run_tick(&mut self) -> Result<(), ScriptError> {
        let started = Instant::now();
        let result = self.attempt(Scene::tick);
        self.times[0] += started.elapsed();
        result
    }

    /// Adds to a frame that is `lag` of a tick behind the last. `overlay` draws after the script.
    pub(crate) fn record_at(
        &mut self,
        frame: &mut Frame,
        lag: f32,
        overlay: Overdraw,
    ) -> Result<(), ScriptError> {
        #[cfg(feature = "cli")]
        self.with_context(|context| context.mute(|system| self.mix.hides(system)));
        let settings = FrameSettings { lag, transform: self.transform, ..FrameSettings::default() };
        let shot =
            Viewing { settings, frustum: None, viewport: self.setup.viewport, groups: u32::MAX };
        let started = Instant::now();
        let result =
            self.attempt(|scene| scene.enter(|troupe| troupe.record(frame, shot, overlay)));
        self.times[1] += started.elapsed();
        result
    }

    pub(super) fn announce(&mut self, announcement: Announcement) -> Result<(), ScriptError> {
        self.attempt(|scene| scene.enter(|troupe| troupe.announce(LEAD, announcement)))?;
        self.settle()
    }

    /// Carries out a `Restart`. Only one at a time, so that a script cannot spin on them.
    fn settle(&mut self) -> Result<(), ScriptError> {
        if self.request() == Some(Request::Restart) && self.failure.is_none() {
            self.restart()
        } else {
            Ok(())
        }
    }

    pub(super) fn take_outbox(&self) -> Option<Outbox> {
        self.host(|host| host.emitted.take()).flatten()
    }

    pub(super) fn request(&self) -> Option<Request> {
        self.with_lead(|lead, _| lead.state.request.get()).flatten()
    }

    pub(super) fn with_troupe<R>(&self, work: impl FnOnce(&mut Troupe) -> R) -> Option<R> {
        self.scene.as_ref().map(|scene| scene.family.with_troupe(|mut troupe| work(&mut troupe)))
    }

    pub(super) fn with_lead<R>(
        &self,
        work: impl FnOnce(&LiveInstance, &mut Context) -> R,
    ) -> Option<R> {
        self.with_troupe(|troupe| {
            let (lead, context) = troupe.roster.get(LEAD);
            work(lead, context)
        })
    }

    pub(super) fn host<R>(&self, read: impl FnOnce(&Host) -> R) -> Option<R> {
        self.with_lead(|lead, _| {
            lead.runtime.as_ref().map(|runtime| read(&runtime.interpreter.host))
        })
        .flatten()
    }

    /// Runs something in its Lua state, even if it has failed. An error in that is not the
    /// effect's.
    pub(super) fn visit<R>(&self, work: impl Work<R>) -> Result<R, ScriptError> {
        self.with_troupe(|troupe| troupe.turn(LEAD, work))
            .unwrap_or_else(|| Err(self.failure.clone().unwrap_or_default()))
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effect")
            .field("script", &self.script.name())
            .field("failure", &self.failure)
            .finish_non_exhaustive()
    }
}
