//! An effect's thread. It is one of a rayon pool of its own, so that it takes part in the
//! simulation rather than waiting for it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use dps_sandbox::watchdog::Watch;

use crate::base::error::Error;
use crate::lua::options::Options;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::scene::mix::Mix;
use crate::scene::{Effect, Setup};

/// Lua's C functions nest up to 200 deep, with the engine's frames in between.
const STACK: usize = 16 << 20;

/// All that is needed to start an effect.
#[derive(Clone, Debug)]
pub struct Launch {
    pub script: Script,
    pub options: Options,
    pub setup: Setup,
    pub threads: usize,
    pub mix: Mix,
}

/// Dropping it interrupts the effect, and does not wait for its thread.
pub struct Worker<R> {
    reports: Receiver<R>,
    watch: Arc<Watch>,
    name: String,
}

impl<R: Send + 'static> Worker<R> {
    /// `job` gets an effect that is not yet loaded. It may send `backlog` reports ahead.
    pub fn start(
        launch: Launch,
        backlog: usize,
        job: impl FnOnce(Effect, &SyncSender<R>) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        let Launch { script, options, setup, threads, mix } = launch;
        let watch = Watch::new(options.memory_limit, options.time_limit);
        let name = script.name().to_owned();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK);
        // A panic has printed itself, and the closed channel tells the owner.
        let pool = builder.thread_name(|n| format!("dps {n}")).panic_handler(drop).build();
        let pool = pool.map_err(|error| {
            Error::file(&name, format!("{threads} threads cannot be started: {error}"))
        })?;
        let (sender, reports) = mpsc::sync_channel(backlog);
        let shared = watch.clone();
        pool.spawn(move || {
            let mut effect = Effect::watched(&script, options, setup, shared);
            effect.mix = mix;
            job(effect, &sender)
        });
        Ok(Self { reports, watch, name })
    }

    /// The next report if one comes in time, or the reason why none ever will.
    pub fn receive(&self, patience: Duration) -> Result<Option<R>, ScriptError> {
        let cause = match self.reports.recv_timeout(patience) {
            Ok(report) => return Ok(Some(report)),
            Err(RecvTimeoutError::Timeout) if !self.watch.is_stuck() => return Ok(None),
            Err(RecvTimeoutError::Timeout) => self.watch.budget.out_of_time().into(),
            Err(RecvTimeoutError::Disconnected) => {
                Error::misplaced("the effect's thread has ended")
            }
        };
        Err(ScriptError::in_file(&self.name, cause))
    }

    /// Waits for the next report, unless `give_up` says not to.
    pub fn wait(&self, give_up: impl Fn() -> bool) -> Result<Option<R>, ScriptError> {
        while !give_up() {
            if let Some(report) = self.receive(Duration::from_millis(50))? {
                return Ok(Some(report));
            }
        }
        Ok(None)
    }
}

impl<R> Drop for Worker<R> {
    fn drop(&mut self) {
        self.watch.cancel();
    }
}
