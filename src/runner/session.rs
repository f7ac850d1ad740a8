//! The effect's side of a window: it obeys commands, and answers with frames.

use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use glam::Vec3;

use super::controls::{self, Overlay};
use crate::api::Stats;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::data::params::Param;
use crate::frame::{Frame, Viewport};
use crate::lua::input::Input;
use crate::lua::outline::EffectOutline;
use crate::lua::runtime::host::Kept;
use crate::package::mods::installed_mods;
use crate::package::script_error::ScriptError;
use crate::scene::mix::Mix;
use crate::scene::{Effect, KeptAssets, Timings};

/// How long a seek runs before it shows its progress and listens again.
const SLICE: Duration = Duration::from_millis(40);
/// The names, sets and members of a set that the panel lists.
const MOST_LISTED: usize = 100;

pub struct FrameRequest {
    /// The effect time that is to pass first.
    pub seconds: f64,
    pub overlay: Overlay,
    pub mix: Mix,
    pub wants_outline: bool,
}

pub enum Command {
    Frame(FrameRequest),
    /// A ray's origin and direction.
    Pick(Vec3, Vec3),
    /// A line from the console.
    Evaluate(String),
    /// A frame that has been shown, whose memory the next can use.
    Recycle(Box<Shot>),
    /// Replays to a tick over the next frames; `None` stays wherever a seek has got to.
    Seek(Option<u64>),
    Step,
    Restart,
    Input(Input),
    /// With whether a script that must be run afresh is then replayed to the same moment.
    Param(String, String, bool),
    Viewport(Viewport),
    /// Saves the `Persist()` data, and then drops the sender.
    Keep(Sender<()>),
}

/// A frame, and the state of the effect that drew it.
#[derive(Debug, Default)]
pub struct Shot {
    pub frame: Frame,
    pub ticks: u64,
    pub seeking: Option<u64>,
    pub duration: Option<f64>,
    pub params: Vec<Param>,
    pub stats: Stats,
    pub timings: Timings,
    pub takes_mouse: bool,
    pub is_looped: bool,
    pub outline: Option<EffectOutline>,
}

/// What is known when a top level has run.
pub struct Loaded {
    /// The given parameters that were passed over.
    pub problems: Vec<Error>,
    pub installed_mods: Vec<String>,
    /// The Lua that has run, and what its file held then.
    pub text: Arc<[u8]>,
    pub stored: Option<Arc<[u8]>>,
    pub trace: Vec<dps_edit::Call>,
    pub assets: KeptAssets,
}

pub enum Report {
    Loaded(Box<Loaded>),
    /// What a line from the console has given.
    Answer(Result<String, String>),
    Picked(Option<Handle>),
    Shot(Box<Shot>),
    Failed(ScriptError),
    Quit(u8),
}

pub struct Session {
    pub effect: Effect,
    pub kept: Arc<Mutex<Kept>>,
    pub goal: Option<u64>,
    pub spare: Frame,
    /// It takes over after an edit, so it comes to the other's moment before it shows anything.
    /// This is that tick, and whether the effect is paused.
    pub moment: Option<(u64, bool)>,
}

impl Session {
    pub fn run(mut self, commands: &Receiver<Command>, report: impl Fn(Report)) {
        match self.load() {
            Ok(loaded) => report(Report::Loaded(loaded.into())),
            Err(error) => return report(Report::Failed(error)),
        }
        while let Ok(first) = commands.recv() {
            let mut wanted = None;
            let mut afresh = None;
            let mut result = Ok(());
            for command in std::iter::once(first).chain(commands.try_iter()) {
                match command {
                    Command::Frame(request) => wanted = Some(request),
                    Command::Evaluate(line) => report(Report::Answer(
                        self.effect.evaluate(&line).map_err(|error| error.message),
                    )),
                    Command::Pick(origin, direction) => {
                        report(Report::Picked(self.effect.pick(origin, direction)))
                    }
                    other => result = result.and(self.obey(other, &mut afresh)),
                }
            }
            // Once, however many values a slider has sent meanwhile.
            if let Some(replay) = afresh {
                self.goal = replay.then(|| self.goal.unwrap_or(self.effect.ticks()));
                result = self.effect.restart();
            }
            let shot = result.and_then(|()| wanted.map(|request| self.shoot(&request)).transpose());
            match (self.effect.exit_code(), shot) {
                (_, Err(error)) => report(Report::Failed(error)),
                (Some(code), _) => report(Report::Quit(code)),
                (None, Ok(shot)) => shot.into_iter().for_each(|shot| report(Report::Shot(shot))),
            }
        }
    }

    fn load(&mut self) -> Result<Loaded, ScriptError> {
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let effect = &mut self.effect;
        effect.load(kept)?;
        let budget = &effect.watch.budget;
        let opened = effect.script.opened(budget)?;
        let loaded = Loaded {
            problems: effect.param_problems(),
            installed_mods: installed_mods(&effect.script, budget).unwrap_or_default(),
            text: opened.text(budget)?,
            stored: opened.stored_text(budget).ok(),
            trace: effect.take_trace(),
            assets: effect.assets.lent(),
        };
        if let Some((ticks, is_paused)) = self.moment {
            // An error on the way is shown as that of a running effect.
            _ = effect.replay(ticks, is_paused);
            self.goal.take_if(|goal| *goal == effect.ticks());
        }
        self.keep();
        Ok(loaded)
    }

    fn keep(&self) {
        let kept = self.effect.kept();
        *self.kept.lock().unwrap_or_else(PoisonError::into_inner) = kept;
    }

    fn obey(&mut self, command: Command, afresh: &mut Option<bool>) -> Result<(), ScriptError> {
        match command {
            Command::Frame(_) | Command::Evaluate(_) | Command::Pick(..) => {}
            Command::Recycle(shot) => self.spare = shot.frame,
            Command::Seek(goal) => self.goal = goal,
            Command::Step => self.goal = Some(self.goal.unwrap_or(self.effect.ticks()) + 1),
            Command::Restart => *afresh = Some(false),
            Command::Input(input) => self.effect.send_input(&input)?,
            Command::Param(name, text, replay) if !self.effect.change_param(&name, &text)? => {
                *afresh = Some(replay)
            }
            Command::Param(..) => {}
            Command::Viewport(viewport) => self.effect.look_through(viewport),
            Command::Keep(_done) => self.keep(),
        }
        Ok(())
    }

    fn shoot(&mut self, request: &FrameRequest) -> Result<Box<Shot>, ScriptError> {
        let FrameRequest { seconds, overlay, ref mix, wants_outline } = *request;
        match self.goal {
            Some(goal) => self.seek(goal)?,
            None => self.effect.advance(seconds)?,
        }
        let effect = &mut self.effect;
        if effect.is_over() && seconds > 0.0 && self.goal.is_none() {
            effect.restart()?;
        }
        // A paused effect shows a tick itself, so that coming back to it gives the same picture.
        let mut frame = std::mem::take(&mut self.spare);
        let lag = if seconds > 0.0 { effect.lead() } else { 0.0 };
        effect.mix.clone_from(mix);
        controls::record(effect, &mut frame, lag, overlay)?;
        controls::sort(effect, &mut frame);
        Ok(Box::new(Shot {
            frame,
            ticks: effect.ticks(),
            seeking: self.goal,
            duration: effect.duration(),
            params: effect.declared_params(),
            stats: effect.stats(),
            timings: effect.timings(),
            takes_mouse: effect.takes_mouse(),
            is_looped: effect.period().is_some(),
            outline: wants_outline.then(|| effect.outline(MOST_LISTED)),
        }))
    }

    fn seek(&mut self, goal: u64) -> Result<(), ScriptError> {
        if goal < self.effect.ticks() || self.effect.failure.is_some() {
            self.effect.rewind()?;
        }
        let started = Instant::now();
        while started.elapsed() < SLICE {
            let before = self.effect.ticks();
            if before < goal {
                self.effect.tick()?;
            }
            // A script that restarts or quits on the way will never get there.
            if self.effect.ticks() <= before || self.effect.ticks() >= goal {
                self.goal = None;
                break;
            }
        }
        Ok(())
    }
}
