//! Changes to an effect that keep its moment, for a player with sliders. A change that the script
//! fails on is not made.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::effect::Effect;
use crate::frame::Frame;
use crate::package::script_error::ScriptError;

/// How long a replay may take while the effect is paused, and while it plays.
const PAUSED_PATIENCE: Duration = Duration::from_secs(10);
const PLAYING_PATIENCE: Duration = Duration::from_secs(2);
/// An effect that has played for ten seconds looks much as it will later on. So from there, a quick
/// answer to a slider matters more than the very moment.
const SETTLED_TICKS: u64 = 600;
const SETTLED_PATIENCE: Duration = Duration::from_millis(100);

fn patience(ticks: u64, is_paused: bool) -> Duration {
    match (is_paused, ticks < SETTLED_TICKS) {
        (true, _) => PAUSED_PATIENCE,
        (false, true) => PLAYING_PATIENCE,
        (false, false) => SETTLED_PATIENCE,
    }
}

impl Effect {
    /// Runs it until it has had so many [`ticks`](Self::ticks), with no prints and no events. It
    /// stops early if that takes longer than a viewer would wait, which is longer while the effect
    /// is paused.
    pub fn replay(&mut self, ticks: u64, is_paused: bool) -> Result<(), ScriptError> {
        let unread = self.take_outbox();
        let started = Instant::now();
        let mut result = Ok(());
        while self.ticks() < ticks && started.elapsed() < patience(self.ticks(), is_paused) {
            let before = self.ticks();
            result = self.quietly(Self::tick);
            // A script that restarts or quits on the way will never get there.
            if result.is_err() || self.ticks() <= before {
                break;
            }
        }
        self.host(|host| host.emitted.replace(unread));
        result
    }

    /// As [`Self::set_param`], where a script that must be run afresh is [replayed](Self::replay)
    /// to the same moment. After an error, the effect is at that moment with the value that it had.
    pub fn tune(&mut self, name: &str, text: &str, is_paused: bool) -> Result<(), ScriptError> {
        let ticks = self.ticks();
        let given = self.options.params.clone();
        let before = self.declared_params().into_iter().find(|param| param.name == name);
        let was_running = self.failure.is_none();
        let outcome = match self.change_param(name, text) {
            Ok(true) => self.try_frame(),
            Ok(false) => self.rerun(ticks, is_paused).inspect_err(|_| {
                if let Some(before) = before {
                    _ = self.change_param(name, &before.value.to_string());
                }
            }),
            Err(error) => Err(error),
        };
        if outcome.is_err() {
            self.options.params = given;
            // Its own handler took the value, and failed on it.
            if was_running && self.failure.is_some() {
                self.quietly(|effect| effect.rerun(ticks, is_paused))?;
                self.take_events();
            }
        }
        outcome
    }

    /// Replaces it with a fresh run of its script.
    fn rerun(&mut self, ticks: u64, is_paused: bool) -> Result<(), ScriptError> {
        let fresh = Self::unloaded(&self.script, self.options.clone(), self.setup);
        self.give_way(fresh, ticks, is_paused)
    }

    /// To one that is not loaded yet, if that gets as far as a frame after so many ticks.
    pub(super) fn give_way(
        &mut self,
        mut fresh: Self,
        ticks: u64,
        is_paused: bool,
    ) -> Result<(), ScriptError> {
        fresh.is_quiet = self.is_quiet.clone();
        fresh.load(self.kept())?;
        fresh.replay(ticks, is_paused)?;
        if ticks > 0 {
            fresh.pace = self.pace;
        }
        fresh.try_frame()?;
        *self = fresh;
        Ok(())
    }

    fn try_frame(&mut self) -> Result<(), ScriptError> {
        self.quietly(|effect| effect.record(&mut Frame::default()))
    }

    /// Does some work, and drops what the script prints meanwhile. Its warnings are kept.
    fn quietly<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.is_quiet.swap(true, Relaxed);
        let result = work(self);
        self.is_quiet.store(before, Relaxed);
        result
    }
}
