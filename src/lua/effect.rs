//! A running instance of a script.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Instant;

use glam::Affine3A;
use mlua::{Lua, MultiValue};

use super::interpreter::Runtime;
use super::loading::script::Script;
use super::options::{Message, Options};
use super::report::{ScriptError, ScriptErrorKind};
use super::runtime::datum::Datum;
use super::runtime::host::{CallResult, Host, Request, Timings};
use super::runtime::outbox::{Emitted, Outbox};
use super::runtime::params::Param;
use super::runtime::persist::Kept;
use super::runtime::schedule::Topic;
use super::sandbox::watchdog::Watch;
use crate::api::{Context, ScopeKind, Stats, TICK_RATE};
use crate::base::error::Error;
use crate::base::random::RandomKey;
use crate::frame::{Camera, Frame};

/// The most ticks that one `advance` runs. The rest of a stall is dropped.
const CATCH_UP: f64 = 4.0;

#[derive(Clone, Debug)]
pub enum Input {
    Key { name: String, pressed: bool },
    Mouse { button: &'static str, pressed: bool, x: f32, y: f32 },
    MouseMove { x: f32, y: f32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlay {
    pub grid: bool,
    pub shapes: bool,
}

/// One instance of a [`Script`], with a Lua state, a seed and parameters of its own.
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
/// effect.draw(&mut frame)?;
/// assert!(!frame.sprites.is_empty());
/// # Ok::<(), dps::ScriptError>(())
/// ```
pub struct Effect {
    /// `None` only if a restart failed.
    runtime: Option<Runtime>,
    script: Script,
    options: Options,
    watch: Arc<Watch>,
    failure: Option<ScriptError>,
    transform: Affine3A,
    /// How far the last tick is ahead of the time that `advance` has been given, in ticks.
    lead: f64,
    stopped: bool,
    has_warned_of_drops: bool,
    setup: Setup,
}

/// What lasts through restarts.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Whether frames will be drawn, so that `Prewarm` applies and positions can be interpolated.
    pub draws: bool,
    /// Whether emitted events are kept for `take_events`.
    pub listens: bool,
    /// The picture's width over its height, and the user's camera, for `Pick`.
    pub viewport: (f32, Option<Camera>),
}

impl Effect {
    /// Runs the script's mods and its top level, and any `Prewarm`.
    pub fn spawn(script: &Script, options: Options) -> Result<Self, ScriptError> {
        let setup = Setup { draws: true, listens: true, viewport: (16.0 / 9.0, None) };
        let mut effect = Self::unloaded(script, options, setup);
        effect.load(Kept::new())?;
        effect.param_problems().into_iter().next().map_or(Ok(effect), |problem| Err(problem.into()))
    }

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
        let (script, transform) = (script.clone(), Affine3A::IDENTITY);
        Self {
            runtime: None,
            script,
            options,
            watch,
            failure: None,
            transform,
            lead: 0.0,
            stopped: false,
            has_warned_of_drops: false,
            setup,
        }
    }

    /// Starts from the top, in a fresh Lua state.
    pub(crate) fn load(&mut self, kept: Kept) -> Result<(), ScriptError> {
        let unread = self.take_outbox();
        (self.runtime, self.failure, self.lead) = (None, None, 0.0);
        let runtime = Runtime::new(&self.script, &self.options, kept, &self.watch);
        let runtime =
            self.runtime.insert(runtime.inspect_err(|error| self.failure = Some(error.clone()))?);
        let outbox = self
            .setup
            .listens
            .then(|| Outbox::new(self.options.event_capacity, &self.watch.budget));
        runtime.host.emitted.replace(outbox);
        runtime.host.inherit_events(unread);
        let mut context = runtime.host.context.borrow_mut();
        context.set_viewport(self.setup.viewport.0, self.setup.viewport.1);
        if self.setup.draws && self.options.interpolate {
            context.keep_previous_positions();
        }
        if self.stopped {
            context.stop();
        }
        drop(context);
        runtime.load().inspect_err(|error| self.failure = Some(error.clone()))?;
        self.tidy();
        while self.context(Context::ticks) < Some(self.prewarm_ticks()) && self.request().is_none()
        {
            self.run_tick()?;
        }
        Ok(())
    }

    fn enter<R>(
        &mut self,
        work: impl FnOnce(&Lua, &Host) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        let result = match (&self.failure, &self.runtime) {
            (None, Some(runtime)) => runtime.enter(|lua, host| work(lua, host)),
            (failure, _) => Err(failure.clone().unwrap_or_default()),
        };
        self.tidy();
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// What is left to do when the script's code has returned.
    fn tidy(&mut self) {
        // With a clock of its own, so that the script is not charged for a mod's garbage.
        if let Some(runtime) = self.runtime.as_ref().filter(|r| r.host.needs_collection())
            && let Err(error) = runtime.enter(|lua, host| host.reclaim_memory(lua))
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

    fn take_outbox(&self) -> Option<Outbox> {
        self.host(|host| host.emitted.take()).flatten()
    }

    fn host<R>(&self, read: impl FnOnce(&Host) -> R) -> Option<R> {
        self.runtime.as_ref().map(|runtime| read(&runtime.host))
    }

    pub(crate) fn context<R>(&self, read: impl FnOnce(&Context) -> R) -> Option<R> {
        self.host(|host| read(&host.context.borrow()))
    }

    fn request(&self) -> Option<Request> {
        self.host(|host| host.request.get()).flatten()
    }

    /// Carries out a `Restart`. Only one at a time, so that a script cannot spin on them.
    fn settle(&mut self) -> Result<(), ScriptError> {
        if self.request() == Some(Request::Restart) && self.failure.is_none() {
            self.restart()
        } else {
            Ok(())
        }
    }

    pub(crate) fn restart(&mut self) -> Result<(), ScriptError> {
        self.load(self.kept())
    }

    fn run_tick(&mut self) -> Result<(), ScriptError> {
        let stopped = self.stopped;
        self.enter(|lua, host| {
            let started = Instant::now();
            host.context.borrow_mut().begin_tick();
            let timers = if stopped { Ok(()) } else { host.run_timers(lua) };
            let result = timers.and_then(|()| {
                host.announce(lua, &Topic::Update, ScopeKind::Handler, TICK_RATE.recip())
            });
            host.context.borrow_mut().end_tick();
            host.timings.borrow_mut().ticks += started.elapsed();
            result
        })
    }

    /// Runs one tick, which is 1/60 s.
    pub fn tick(&mut self) -> Result<(), ScriptError> {
        match self.request() {
            Some(Request::Quit(_)) => return Ok(()),
            Some(Request::Restart) => {}
            None => self.run_tick()?,
        }
        self.settle()
    }

    /// Lets `seconds` pass, by running the ticks that fall due, but no more than four. The next
    /// frame is interpolated to the very moment.
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        let mut owed = (seconds.max(0.0) * TICK_RATE - self.lead).min(CATCH_UP);
        while owed > 1e-6 {
            self.tick()?;
            owed -= 1.0;
        }
        self.lead = (-owed).max(0.0);
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Runs the `"draw"` handlers, and adds what they draw to `frame`, moved by the transform.
    /// The frame takes this effect's [`stage`](Frame::stage).
    pub fn draw(&mut self, frame: &mut Frame) -> Result<(), ScriptError> {
        let own = self.record(self.lead(), Overlay::default())?;
        if frame.looks.is_empty() && frame.meshes.is_empty() && self.transform == Affine3A::IDENTITY
        {
            *frame = own;
            return Ok(());
        }
        frame.stage = own.stage;
        frame.append(own, self.transform);
        Ok(())
    }

    /// The frame that is `lag` of a tick before the last tick.
    pub(crate) fn record(&mut self, lag: f32, overlay: Overlay) -> Result<Frame, ScriptError> {
        let seed = self.options.seed;
        self.enter(|lua, host| {
            let started = Instant::now();
            host.context.borrow_mut().begin_frame(lag);
            // Seeded by the moment, so that a frame does not depend on those before it.
            let moment = host.context.borrow().time().to_bits();
            host.frame_random
                .replace(Some(RandomKey::new(seed).with(u64::MAX).with(moment).stream()));
            let mut result = host.announce(lua, &Topic::Draw, ScopeKind::Draw, ());
            host.frame_random.replace(None);
            let mut context = host.context.borrow_mut();
            if overlay != Overlay::default() {
                result =
                    result.and_then(|()| Ok(context.draw_guides(overlay.grid, overlay.shapes)?));
            }
            let frame = context.end_frame();
            host.timings.borrow_mut().frames += started.elapsed();
            result.map(|()| frame)
        })
    }

    /// Places the whole effect, its living particles included, in the game's world.
    pub fn set_transform(&mut self, transform: Affine3A) {
        self.transform = transform;
    }

    /// Runs the script's handlers for an event whose name has a colon, such as `"game:hit"`.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        let topic = Topic::own(name)?;
        data.iter().try_for_each(|datum| datum.check(0))?;
        self.enter(|lua, host| {
            let arguments =
                data.iter().map(|datum| datum.to_lua(lua)).collect::<mlua::Result<MultiValue>>()?;
            host.announce(lua, &topic, ScopeKind::Handler, arguments)
        })?;
        self.settle()
    }

    /// Takes the events that the script and its mods have emitted since the last call, oldest
    /// first. Past [`Options::event_capacity`] the oldest are dropped, with one warning.
    pub fn take_events(&mut self) -> Vec<Emitted> {
        let events = self.host(|host| host.emitted.borrow_mut().as_mut().map(Outbox::take));
        events.flatten().into_iter().flatten().map(|(_, event)| event).collect()
    }

    /// How many events have been dropped unread since it was spawned.
    pub fn dropped_events(&self) -> u64 {
        let dropped = self.host(|host| host.emitted.borrow().as_ref().map(|outbox| outbox.dropped));
        dropped.flatten().unwrap_or(0)
    }

    pub(crate) fn input(&mut self, input: &Input) -> Result<(), ScriptError> {
        self.enter(|lua, host| match *input {
            Input::Key { ref name, pressed } => {
                host.announce(lua, &Topic::Key, ScopeKind::Handler, (name.as_str(), pressed))
            }
            Input::Mouse { button, pressed, x, y } => {
                host.announce(lua, &Topic::Mouse, ScopeKind::Handler, (button, pressed, x, y))
            }
            Input::MouseMove { x, y } => {
                host.announce(lua, &Topic::MouseMove, ScopeKind::Handler, (x, y))
            }
        })?;
        self.settle()
    }

    /// Changes a parameter. A script with no `"param"` handler is run afresh.
    pub fn set_param(&mut self, name: &str, value: impl Display) -> Result<(), ScriptError> {
        if self.change_param(name, &value.to_string())? { Ok(()) } else { self.restart() }
    }

    /// Whether the script has taken the change in its stride; if not, it must be run afresh.
    pub(crate) fn change_param(&mut self, name: &str, text: &str) -> Result<bool, ScriptError> {
        let value = self.host(|host| host.params.borrow_mut().change(name, text)).transpose()?;
        self.options.params.retain(|(known, _)| known != name);
        self.options.params.push((name.into(), text.into()));
        let listens =
            self.host(|host| host.schedule.borrow().has_handlers(&Topic::Param)) == Some(true);
        let Some(value) = value.filter(|_| listens && self.failure.is_none()) else {
            return Ok(false);
        };
        self.enter(|lua, host| {
            host.announce(lua, &Topic::Param, ScopeKind::Handler, (name, value.to_lua(lua)?))
        })?;
        self.settle().map(|()| true)
    }

    /// Turns off sources and timers, so that the particles drain. Callbacks and emitters go on.
    pub fn stop(&mut self) {
        self.stopped = true;
        self.host(|host| host.context.borrow_mut().stop());
    }

    /// Whether it has failed or quit; or else is stopped or past its `Duration`, with no particle
    /// or trail left.
    pub fn is_finished(&self) -> bool {
        let is_over =
            self.stopped || self.duration().is_some_and(|duration| self.elapsed() >= duration);
        self.failure.is_some()
            || self.exit_code().is_some()
            || is_over && self.context(Context::is_drained) == Some(true)
    }

    /// Starts again from `script`, keeping parameters, transform, `Persist()` and unread events.
    /// One that was stopped stays so. If its top level fails, this effect goes on as it was.
    pub fn reload(&mut self, script: &Script) -> Result<(), ScriptError> {
        let mut fresh = Self {
            transform: self.transform,
            stopped: self.stopped,
            has_warned_of_drops: self.has_warned_of_drops,
            ..Self::unloaded(script, self.options.clone(), self.setup)
        };
        fresh.load(self.kept())?;
        fresh.host(|host| host.inherit_events(self.take_outbox()));
        *self = fresh;
        Ok(())
    }

    /// The number of living particles.
    pub fn particle_count(&self) -> usize {
        self.stats().particles
    }

    /// The bytes that count against its memory limit.
    pub fn memory_used(&self) -> usize {
        self.watch.budget.used()
    }

    pub(crate) fn kept(&self) -> Kept {
        let mut kept = self.runtime.as_ref().map_or_else(Kept::new, Runtime::kept);
        kept.extend(self.host(|host| host.kept_of_failed.borrow().clone()).into_iter().flatten());
        kept
    }

    /// The `Persist()` data that this run started from.
    pub(crate) fn kept_at_start(&self) -> Kept {
        self.host(|host| host.kept.clone()).unwrap_or_default()
    }

    pub(crate) fn set_viewport(&mut self, aspect: f32, camera: Option<Camera>) {
        self.setup.viewport = (aspect, camera);
        self.host(|host| host.context.borrow_mut().set_viewport(aspect, camera));
    }

    fn prewarm_ticks(&self) -> u64 {
        let seconds = self.host(|host| host.prewarm.get()).filter(|_| self.setup.draws);
        (seconds.unwrap_or(0.0) * TICK_RATE).round() as u64
    }

    /// Ticks since the first frame, which comes after any `Prewarm`.
    pub(crate) fn ticks(&self) -> u64 {
        self.context(Context::ticks).unwrap_or(0).saturating_sub(self.prewarm_ticks())
    }

    fn elapsed(&self) -> f64 {
        self.ticks() as f64 / TICK_RATE
    }

    pub(crate) fn duration(&self) -> Option<f64> {
        self.host(|host| host.duration.get()).flatten()
    }

    /// How far the last tick is ahead of the clock, as a share of a tick.
    pub(crate) fn lead(&self) -> f32 {
        self.lead as f32
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(crate) fn takes_mouse(&self) -> bool {
        self.host(|host| host.schedule.borrow().has_handlers(&Topic::Mouse)) == Some(true)
    }

    pub(crate) fn exit_code(&self) -> Option<u8> {
        match self.request()? {
            Request::Quit(code) => Some(code),
            Request::Restart => None,
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        self.context(Context::stats).unwrap_or_default()
    }

    pub(crate) fn timings(&self) -> Timings {
        self.host(|host| *host.timings.borrow()).unwrap_or_default()
    }

    pub(crate) fn params(&self) -> Vec<Param> {
        self.host(|host| host.params.borrow().all().cloned().collect()).unwrap_or_default()
    }

    /// Given parameters that do not fit; and, if the top level has run, those that nothing declares.
    pub(crate) fn param_problems(&self) -> Vec<Error> {
        let has_run = self.failure.is_none();
        self.host(|host| {
            let params = host.params.borrow();
            if has_run { params.problems() } else { params.misfits.clone() }
        })
        .unwrap_or_default()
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
