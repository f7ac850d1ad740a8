//! Changes to an effect that keep its moment. A change that the script fails on is not made.

use std::time::{Duration, Instant};

use dps::bindings::Playback;
use dps::frame::Frame;
use dps::{Emitted, ScriptError};

use crate::inbox::Inbox;

/// How long a replay may take while the effect is paused, and while it plays.
const PAUSED_PATIENCE: Duration = Duration::from_secs(10);
const PLAYING_PATIENCE: Duration = Duration::from_secs(2);
/// An effect that has played for ten seconds looks much as it will later on. So from there, a quick
/// answer to a slider matters more than the very moment.
const SETTLED_TICKS: u64 = 600;
const SETTLED_PATIENCE: Duration = Duration::from_millis(100);

pub struct Replay<'a> {
    pub goal: u64,
    pub is_paused: bool,
    pub inbox: &'a Inbox,
}

impl Replay<'_> {
    fn patience(&self, ticks: u64) -> Duration {
        match (self.is_paused, ticks < SETTLED_TICKS) {
            (true, _) => PAUSED_PATIENCE,
            (false, true) => PLAYING_PATIENCE,
            (false, false) => SETTLED_PATIENCE,
        }
    }

    /// Runs an effect that has just loaded up to the goal, or as far as patience lasts. Gives the
    /// events that it emitted as it loaded.
    pub fn run(&self, playback: &mut Playback) -> Result<Vec<Emitted>, ScriptError> {
        let events = playback.take_events();
        let started = Instant::now();
        while playback.ticks() < self.goal && started.elapsed() < self.patience(playback.ticks()) {
            let before = playback.ticks();
            // The page has heard the prints and the events of these ticks already.
            self.inbox.without_prints(|| playback.tick())?;
            playback.take_events();
            // A script that restarts or quits on the way will never get there.
            if playback.ticks() <= before {
                break;
            }
        }
        Ok(events)
    }

    /// Replaces an effect with a fresh run of its script, if that gets as far as a frame.
    fn rerun(&self, playback: &mut Playback) -> Result<Vec<Emitted>, ScriptError> {
        let options = playback.options.clone();
        let mut fresh = Playback::unloaded(&playback.script, options, playback.setup);
        fresh.load(playback.kept())?;
        let events = self.run(&mut fresh)?;
        if self.goal > 0 {
            fresh.pace = playback.pace;
        }
        self.try_frame(&mut fresh)?;
        *playback = fresh;
        Ok(events)
    }

    fn try_frame(&self, playback: &mut Playback) -> Result<(), ScriptError> {
        self.inbox.without_prints(|| playback.record_now(&mut Frame::default()))
    }

    /// Gives events as [`Self::run`] does. After an error, the effect is at the same moment with the
    /// value that it had.
    pub fn set_param(
        &self,
        playback: &mut Playback,
        name: &str,
        text: &str,
    ) -> Result<Vec<Emitted>, ScriptError> {
        let given = playback.options.params.clone();
        let before = playback.params().into_iter().find(|param| param.name == name);
        let was_running = playback.failure.is_none();
        let outcome = match playback.change_param(name, text) {
            Ok(true) => self.try_frame(playback).map(|()| Vec::new()),
            Ok(false) => self.rerun(playback).inspect_err(|_| {
                if let Some(before) = before {
                    _ = playback.change_param(name, &before.value.to_string());
                }
            }),
            Err(error) => Err(error),
        };
        if outcome.is_err() {
            playback.options.params = given;
            // Its own handler took the value, and failed on it.
            if was_running && playback.failure.is_some() {
                self.inbox.without_prints(|| self.rerun(playback))?;
            }
        }
        outcome
    }
}
