//! A script as it plays: loading, ticks, frames and restarts. A game drives it through an `Effect`,
//! and the program through `runner`.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use mlua::{IntoLuaMulti, Lua};

use super::instances::library::Role;
use super::instances::nested::{self, Nested};
use super::instances::{record, tick};
use super::launch;
use super::loading::script::Script;
use super::options::{Message, Options};
use super::pace::{CATCH_UP, Pace};
use super::report::{ScriptError, ScriptErrorKind};
use super::runtime::fault::CallResult;
use super::runtime::host::{Host, Request};
use super::runtime::interpreter::Interpreter;
use super::runtime::outbox::{Emitted, Outbox};
use super::runtime::params::Param;
use super::runtime::persist::Kept;
use super::runtime::schedule::Topic;
use super::runtime::{dispatch, pressure, retry};
use super::sandbox::watchdog::Watch;
use crate::api::{Context, ScopeKind, Stats, TICK_RATE};
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, Viewport};
use crate::geometry::pose::Pose;

/// What lasts through restarts.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// Whether frames will be drawn, so that `Prewarm` applies and positions can be interpolated.
    pub draws: bool,
    /// Whether emitted events are kept for `take_events`.
    pub listens: bool,
    /// Whether iterations and their callbacks are timed.
    pub is_timed: bool,
    pub viewport: Viewport,
    pub role: Role,
}

pub struct Playback {
    /// `None` only if a restart failed.
    interpreter: Option<Interpreter>,
    pub script: Script,
    pub options: Options,
    pub setup: Setup,
    pub watch: Arc<Watch>,
    /// It stays as it was after an error, until it is loaded again.
    pub failure: Option<ScriptError>,
    pub pace: Pace,
    pub stopped: bool,
    /// How often it has been loaded.
    pub runs: u64,
    has_warned_of_drops: bool,
}

impl Playback {
    pub fn unloaded(script: &Script, options: Options, setup: Setup) -> Self {
        let watch = Watch::new(options.memory_limit, options.time_limit);
        Self::watched(script, options, setup, watch)
    }

    pub fn watched(script: &Script, options: Options, setup: Setup, watch: Arc<Watch>) -> Self {
        Self {
            interpreter: None,
            script: script.clone(),
            options,
            watch,
            failure: None,
            pace: Pace::default(),
            stopped: false,
            runs: 0,
            has_warned_of_drops: false,
            setup,
        }
    }

    /// Starts from the top, in a fresh Lua state.
    pub fn load(&mut self, kept: Kept) -> Result<(), ScriptError> {
        let unread = self.take_outbox();
        (self.interpreter, self.failure, self.pace) = (None, None, Pace::default());
        self.runs += 1;
        let loaded = retry::load(|| self.create(kept.clone()), launch::load).and_then(
            |(interpreter, loaded)| {
                self.interpreter.insert(interpreter).host.inherit_events(unread);
                loaded
            },
        );
        loaded.inspect_err(|error| self.failure = Some(error.clone()))?;
        self.enter(|lua, host| {
            dispatch::announce(host, lua, &Topic::Start, ScopeKind::Handler, ())
        })?;
        while self.context(Context::ticks) < Some(self.prewarm_ticks()) && self.request().is_none()
        {
            self.run_tick()?;
        }
        Ok(())
    }

    fn create(&self, kept: Kept) -> Result<Interpreter, ScriptError> {
        let family = launch::family(self.setup.role, self.setup.draws);
        let interpreter = launch::create(&self.script, &self.options, kept, &self.watch, family)?;
        let host = &interpreter.host;
        host.emitted.replace(
            self.setup
                .listens
                .then(|| Outbox::new(self.options.event_capacity, &self.watch.budget)),
        );
        host.lifecycle.is_timed.set(self.setup.is_timed);
        host.context.borrow_mut().set_viewport(self.setup.viewport);
        if self.stopped {
            host.context.borrow_mut().stop();
        }
        Ok(interpreter)
    }

    /// As [`Self::enter`], for a tool. It works on an effect that has failed, and its own failure is not the effect's.
    #[cfg(feature = "cli")]
    pub(super) fn visit<R>(
        &self,
        work: impl FnOnce(&Lua, &std::rc::Rc<Host>) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        self.interpreter
            .as_ref()
            .ok_or_else(|| self.failure.clone().unwrap_or_default())?
            .enter(work)
    }

    pub fn take_events(&self) -> Vec<Emitted> {
        let events = self.host(|host| host.emitted.borrow_mut().as_mut().map(Outbox::take));
        events.flatten().into_iter().flatten().map(|(_, event)| event).collect()
    }

    /// The ticks of its `Loop`.
    pub fn period(&self) -> Option<u64> {
        self.context(Context::period).flatten()
    }

    pub fn enter<R>(
        &mut self,
        work: impl FnOnce(&Lua, &Host) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        let result = match (&self.failure, &self.interpreter) {
            (None, Some(interpreter)) => interpreter.enter(|lua, host| work(lua, host)),
            (failure, _) => Err(failure.clone().unwrap_or_default()),
        };
        self.tidy();
        result.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// What is left to do when the script's code has returned.
    fn tidy(&mut self) {
        // With a clock of its own, so that the script is not charged for a mod's garbage.
        if let Some(interpreter) =
            self.interpreter.as_ref().filter(|r| pressure::needs_collection(&r.host))
            && let Err(error) = interpreter.enter(|lua, host| pressure::reclaim_memory(host, lua))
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

    pub fn host<R>(&self, read: impl FnOnce(&Host) -> R) -> Option<R> {
        self.interpreter.as_ref().map(|interpreter| read(&interpreter.host))
    }

    pub fn context<R>(&self, read: impl FnOnce(&Context) -> R) -> Option<R> {
        self.host(|host| read(&host.context.borrow()))
    }

    fn request(&self) -> Option<Request> {
        self.host(|host| host.lifecycle.request.get()).flatten()
    }

    /// Carries out a `Restart`. Only one at a time, so that a script cannot spin on them.
    fn settle(&mut self) -> Result<(), ScriptError> {
        if self.request() == Some(Request::Restart) && self.failure.is_none() {
            self.restart()
        } else {
            Ok(())
        }
    }

    /// Says what the viewer sees, for `Pick` and `GetViewport`.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.setup.viewport = viewport;
        self.host(|host| host.context.borrow_mut().set_viewport(viewport));
    }

    pub fn restart(&mut self) -> Result<(), ScriptError> {
        self.load(self.kept())
    }

    fn run_tick(&mut self) -> Result<(), ScriptError> {
        self.enter(|lua, host| {
            let started = Instant::now();
            let result = tick::run(host, lua);
            host.timings.borrow_mut().ticks += started.elapsed();
            result
        })
    }

    /// Adds to a frame. `overlay` draws after the script.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        settings: FrameSettings,
        mut overlay: impl FnMut(&mut Context) -> Result<(), Error>,
    ) -> Result<(), ScriptError> {
        self.enter(|lua, host| {
            let started = Instant::now();
            let result = record::run(host, lua, frame, settings, None, &mut overlay);
            host.timings.borrow_mut().frames += started.elapsed();
            result
        })
    }

    /// Whether a handler has taken the change; if not, it must be run afresh.
    pub fn change_param(&mut self, name: &str, text: &str) -> Result<bool, ScriptError> {
        let value = self.host(|host| host.params.borrow_mut().change(name, text)).transpose()?;
        self.options.params.retain(|(known, _)| known != name);
        self.options.params.push((name.into(), text.into()));
        let listens = self.has_handlers(&Topic::Param);
        let Some(value) = value.filter(|_| listens && self.failure.is_none()) else {
            return Ok(false);
        };
        self.announce(&Topic::Param, |lua| Ok((name, value.to_lua(lua)?))).map(|()| true)
    }

    pub fn kept(&self) -> Kept {
        let mut kept = self.interpreter.as_ref().map_or_else(Kept::new, Interpreter::kept);
        kept.extend(
            self.host(|host| host.persisted.of_failed_mods.borrow().clone()).into_iter().flatten(),
        );
        kept
    }

    fn prewarm_ticks(&self) -> u64 {
        let seconds = self.host(|host| host.lifecycle.prewarm.get()).filter(|_| self.setup.draws);
        (seconds.unwrap_or(0.0) * TICK_RATE).round() as u64
    }

    /// Ticks since the first frame, which comes after any `Prewarm`.
    pub fn ticks(&self) -> u64 {
        self.context(Context::ticks).unwrap_or(0).saturating_sub(self.prewarm_ticks())
    }

    pub fn duration(&self) -> Option<f64> {
        self.host(|host| host.lifecycle.duration.get()).flatten()
    }

    /// Whether it is past a `Duration` that is no `Loop`, so that a player starts it again.
    pub fn is_over(&self) -> bool {
        let is_past = |duration| self.ticks() as f64 >= duration * TICK_RATE + 1e-6;
        self.duration().is_some_and(is_past)
            && self.period().is_none()
            && self.exit_code().is_none()
    }

    pub fn params(&self) -> Vec<Param> {
        self.host(|host| host.params.borrow().all().cloned().collect()).unwrap_or_default()
    }

    /// What `LoadEffect` has loaded, each with the values that it was given.
    pub fn loaded_effects(&self) -> Vec<(Script, Vec<(String, String)>)> {
        let list = |host: &Host| {
            let library = Nested::of(host).library.borrow();
            let effects = library.effects.values();
            effects.map(|effect| (effect.script.clone(), effect.options.params.clone())).collect()
        };
        self.host(list).unwrap_or_default()
    }

    /// Fills `frame` for this crate's renderer, interpolated to the clock.
    pub fn record_now(&mut self, frame: &mut Frame) -> Result<(), ScriptError> {
        frame.clear();
        self.record(
            frame,
            FrameSettings { lag: self.lead(), packs: true, ..FrameSettings::default() },
            |_| Ok(()),
        )
    }

    /// How far the last tick is ahead of the clock, as a share of a tick.
    pub fn lead(&self) -> f32 {
        self.pace.lead as f32
    }

    pub fn exit_code(&self) -> Option<u8> {
        match self.request()? {
            Request::Quit(code) => Some(code),
            Request::Restart => None,
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.context(Context::stats).unwrap_or_default();
        self.host(|host| {
            Nested::of(host).read(|roster| {
                (stats.instances, stats.particles) =
                    (roster.len(), stats.particles + roster.particle_count())
            })
        });
        stats
    }

    /// Whether there is no particle, trail or instance.
    pub fn is_drained(&self) -> bool {
        self.host(|host| host.context.borrow().is_drained() && !nested::has_instances(host))
            == Some(true)
    }

    /// Visits its context and then each instance's, with the instance and what leads from its coordinates to the effect's.
    pub fn for_each_context(
        &self,
        mut visit: impl FnMut(Option<Handle>, &Context, &Pose) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(Interpreter { host, .. }) = &self.interpreter else { return Ok(()) };
        visit(None, &host.context.borrow(), &Pose::IDENTITY)?;
        let roster = Nested::of(host).roster.borrow();
        roster.iter().try_for_each(|roster| {
            roster.for_each_context(&Pose::IDENTITY, &mut |handle, context, pose| {
                visit(Some(handle), context, pose)
            })
        })
    }

    /// Given parameters that do not fit; and, if the top level has run, those that nothing declares.
    pub fn param_problems(&self) -> Vec<Error> {
        let has_run = self.failure.is_none();
        self.host(|host| {
            let params = host.params.borrow();
            if has_run { params.problems() } else { params.misfits.clone() }
        })
        .unwrap_or_default()
    }

    pub fn tick(&mut self) -> Result<(), ScriptError> {
        match self.request() {
            Some(Request::Quit(_)) => return Ok(()),
            Some(Request::Restart) => {}
            None => self.run_tick()?,
        }
        self.settle()
    }

    /// Runs the ticks that fall due in `seconds`, but no more than [`CATCH_UP`].
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        // A restart on the way begins a pace of its own.
        let mut pace = self.pace;
        (0..pace.advance(seconds * TICK_RATE, CATCH_UP)).try_for_each(|_| self.tick())?;
        self.pace = pace;
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn dropped_events(&self) -> u64 {
        let dropped = self.host(|host| host.emitted.borrow().as_ref().map(|outbox| outbox.dropped));
        dropped.flatten().unwrap_or(0)
    }

    pub fn stop(&mut self) {
        self.stopped = true;
        self.host(|host| host.context.borrow_mut().stop());
    }

    /// Runs a topic's handlers with the arguments that `arguments` makes.
    pub fn announce<A: IntoLuaMulti + Clone>(
        &mut self,
        topic: &Topic,
        arguments: impl FnOnce(&Lua) -> mlua::Result<A>,
    ) -> Result<(), ScriptError> {
        self.enter(|lua, host| {
            dispatch::announce(host, lua, topic, ScopeKind::Handler, arguments(lua)?)
        })?;
        self.settle()
    }

    pub fn has_handlers(&self, topic: &Topic) -> bool {
        self.host(|host| host.schedule.borrow().has_handlers(topic)) == Some(true)
    }

    /// Starts again from `script`. If its top level fails, this goes on as it was.
    pub fn reload(&mut self, script: &Script) -> Result<(), ScriptError> {
        let mut fresh = Self {
            stopped: self.stopped,
            has_warned_of_drops: self.has_warned_of_drops,
            ..Self::unloaded(script, self.options.clone(), self.setup)
        };
        fresh.load(self.kept())?;
        fresh.host(|host| host.inherit_events(self.take_outbox()));
        *self = fresh;
        Ok(())
    }
}
