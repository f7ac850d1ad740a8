//! A running instance of a script, as a game sees it.

use std::fmt::{self, Display};

use glam::Affine3A;

use super::instances::library::Role;
use super::loading::script::Script;
use super::options::Options;
use super::playback::{Playback, Setup};
use super::report::ScriptError;
use super::runtime::datum::Datum;
use super::runtime::outbox::Emitted;
use super::runtime::persist::Kept;
use crate::api::TICK_RATE;
use crate::draw::builder::FrameSettings;
use crate::frame::{Frame, Viewport};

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
    playback: Playback,
    transform: Affine3A,
}

impl Effect {
    /// Runs the script's mods and its top level, and any `Prewarm`.
    pub fn spawn(script: &Script, options: Options) -> Result<Self, ScriptError> {
        let setup = Setup {
            role: Role::Alone,
            draws: true,
            listens: true,
            is_timed: false,
            viewport: Viewport::default(),
        };
        let mut playback = Playback::unloaded(script, options, setup);
        playback.load(Kept::new())?;
        match playback.param_problems().into_iter().next() {
            Some(problem) => Err(problem.into()),
            None => Ok(Self { playback, transform: Affine3A::IDENTITY }),
        }
    }

    /// Runs one tick, which is 1/60 s.
    pub fn tick(&mut self) -> Result<(), ScriptError> {
        self.playback.tick()
    }

    /// Lets `seconds` pass, by running the ticks that fall due, but no more than four. The next
    /// frame is interpolated to the very moment.
    pub fn advance(&mut self, seconds: f64) -> Result<(), ScriptError> {
        self.playback.advance(seconds)
    }

    /// Runs the `"draw"` handlers, and adds what they draw to `frame`, moved by the transform. Each
    /// sprite is spelt out in [`Frame::sprites`]. The frame takes this effect's [`stage`](Frame::stage).
    pub fn draw(&mut self, frame: &mut Frame) -> Result<(), ScriptError> {
        self.add_to(frame, false)
    }

    /// As [`Self::draw`], but it packs the sprites for this crate's renderer, on the rayon pool that it is
    /// called from. That is several times quicker. Keep the frame, and [`clear`](Frame::clear) it.
    pub fn record(&mut self, frame: &mut Frame) -> Result<(), ScriptError> {
        self.add_to(frame, true)
    }

    fn add_to(&mut self, frame: &mut Frame, packs: bool) -> Result<(), ScriptError> {
        let settings = FrameSettings {
            lag: self.playback.lead(),
            transform: self.transform,
            packs,
            is_instance: false,
        };
        self.playback.record(frame, settings, |_| Ok(()))
    }

    /// Places the whole effect, its living particles included, in the game's world.
    pub fn set_transform(&mut self, transform: Affine3A) {
        self.transform = transform;
    }

    /// Tells the script the picture's size in pixels, for `GetViewport` and `Pick`. It starts as 1280 by 720.
    pub fn set_viewport(&mut self, width: u32, height: u32) {
        self.playback.set_viewport(Viewport { size: [width, height], camera: None });
    }

    /// Runs the script's handlers for an event whose name has a colon, such as `"game:hit"`.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        self.playback.send(name, data)
    }

    /// Takes the events that the script and its mods have emitted since the last call, oldest
    /// first. Past [`Options::event_capacity`] the oldest are dropped, with one warning.
    pub fn take_events(&mut self) -> Vec<Emitted> {
        self.playback.take_events()
    }

    /// How many events have been dropped unread since it was spawned.
    pub fn dropped_events(&self) -> u64 {
        self.playback.dropped_events()
    }

    /// Changes a parameter. A script with no `"param"` handler is run afresh.
    pub fn set_param(&mut self, name: &str, value: impl Display) -> Result<(), ScriptError> {
        if self.playback.change_param(name, &value.to_string())? {
            Ok(())
        } else {
            self.playback.restart()
        }
    }

    /// Turns off sources and timers, so that the particles drain. Callbacks and emitters go on.
    pub fn stop(&mut self) {
        self.playback.stop();
    }

    /// Whether it has failed or quit; or else is stopped or past a `Duration` that is no `Loop`, with no particle,
    /// trail or instance left.
    pub fn is_finished(&self) -> bool {
        let playback = &self.playback;
        let elapsed = playback.ticks() as f64 / TICK_RATE;
        let is_over = playback.stopped
            || playback.period().is_none()
                && playback.duration().is_some_and(|duration| elapsed >= duration);
        playback.failure.is_some()
            || playback.exit_code().is_some()
            || is_over && playback.is_drained()
    }

    /// Starts again from `script`, keeping parameters, transform, `Persist()` and unread events.
    /// One that was stopped stays so. If its top level fails, this effect goes on as it was.
    pub fn reload(&mut self, script: &Script) -> Result<(), ScriptError> {
        self.playback.reload(script)
    }

    /// The number of living particles.
    pub fn particle_count(&self) -> usize {
        self.playback.stats().particles
    }

    /// The bytes that count against its memory limit.
    pub fn memory_used(&self) -> usize {
        self.playback.watch.budget.used()
    }
}

impl fmt::Debug for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Effect")
            .field("script", &self.playback.script.name())
            .field("failure", &self.playback.failure)
            .finish_non_exhaustive()
    }
}
