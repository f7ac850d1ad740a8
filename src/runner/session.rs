//! The effect's side of a window: it obeys commands, and answers with frames.

use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::controls::{self, Overlay};
use super::trials::{Mix, PropertyChange, Trials};
use crate::api::Stats;
use crate::base::error::Error;
use crate::data::params::Param;
use crate::frame::{Frame, Viewport};
use crate::lua::input::Input;
use crate::lua::outline::EffectOutline;
use crate::lua::runtime::host::Kept;
use crate::package::mods::installed_mods;
use crate::package::script_error::ScriptError;
use crate::scene::{Effect, Timings};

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
    Try(PropertyChange),
    UndoTrials,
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
    pub has_trials: bool,
    pub outline: Option<EffectOutline>,
}

pub enum Report {
    /// The top level has run. These given parameters were passed over, and these mods are
    /// installed.
    Loaded(Vec<Error>, Vec<String>),
    /// What a line from the console has given, or why a trial was refused.
    Answer(Result<String, String>),
    Shot(Box<Shot>),
    Failed(ScriptError),
    Quit(u8),
}

pub struct Session {
    pub effect: Effect,
    pub kept: Arc<Mutex<Kept>>,
    pub goal: Option<u64>,
    pub spare: Frame,
    pub trials: Trials,
}

impl Session {
    pub fn run(mut self, commands: &Receiver<Command>, report: impl Fn(Report)) {
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Err(error) = self.effect.load(kept) {
            return report(Report::Failed(error));
        }
        self.keep();
        report(Report::Loaded(
            self.effect.param_problems(),
            installed_mods(&self.effect.script, &self.effect.watch.budget).unwrap_or_default(),
        ));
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
                    Command::Try(change) => {
                        _ = self
                            .trials
                            .add(&self.effect, change)
                            .map_err(|error| report(Report::Answer(Err(error.to_string()))))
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

    fn keep(&self) {
        let kept = self.effect.kept();
        *self.kept.lock().unwrap_or_else(PoisonError::into_inner) = kept;
    }

    fn obey(&mut self, command: Command, afresh: &mut Option<bool>) -> Result<(), ScriptError> {
        match command {
            Command::Frame(_) | Command::Evaluate(_) | Command::Try(_) => {}
            Command::UndoTrials => (self.trials, *afresh) = (Trials::default(), Some(true)),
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
        self.trials.renew(&self.effect);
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
        mix.apply(effect);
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
            has_trials: !self.trials.is_empty(),
            outline: wants_outline.then(|| effect.outline(MOST_LISTED)),
        }))
    }

    fn seek(&mut self, goal: u64) -> Result<(), ScriptError> {
        if goal < self.effect.ticks() || self.effect.failure.is_some() {
            self.effect.rewind()?;
            self.trials.renew(&self.effect);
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
