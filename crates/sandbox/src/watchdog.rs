//! The time limit. An alarm sets a flag in the effect's budget, which Lua and the engine poll (see
//! `vm.h`).

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use dps_common::alarms;
use dps_common::budget::Budget;

/// The time that is left halves with each instance that loops for ever, but no more often than
/// this.
const MOST_HALVINGS: u32 = 8;

/// What the watchdog knows of one effect.
#[derive(Debug)]
pub struct Watch {
    pub budget: Arc<Budget>,
    state: Mutex<Clock>,
    /// Whether it has a call to time, which can be read with no lock.
    is_running: AtomicBool,
    /// The watch that has taken over from it.
    successor: OnceLock<Arc<Watch>>,
}

#[derive(Debug, Default)]
struct Clock {
    deadline: Option<Instant>,
    cancelled: bool,
    /// How often the clock has been put back for an instance, since it was last stopped.
    pardons: u32,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(memory_limit: usize, time_limit: Option<Duration>) -> Arc<Self> {
        if time_limit.is_some() {
            alarms::start();
        }
        Arc::new(Self {
            budget: Budget::new(memory_limit, time_limit),
            state: Mutex::default(),
            is_running: false.into(),
            successor: OnceLock::new(),
        })
    }

    fn present(&self) -> &Self {
        self.successor.get().map_or(self, |successor| successor)
    }

    /// Hands its time and its memory over to another watch. No other thread may be using either.
    pub fn merge_into(&self, other: &Arc<Self>) {
        self.budget.merge_into(&other.budget);
        self.successor.get_or_init(|| other.clone());
    }

    /// Runs `work` under the time limit, which starts now unless this is part of a call that is
    /// already timed.
    #[inline]
    pub fn timed<R>(&self, work: impl FnOnce() -> R) -> R {
        let is_running = &self.present().is_running;
        if is_running.load(Relaxed) {
            return work();
        }
        is_running.store(true, Relaxed);
        self.start();
        let result = work();
        self.set_deadline(None);
        is_running.store(false, Relaxed);
        result
    }

    /// Gives the others more time after an instance has used it up, unless `most` have in this
    /// call. It is half as much each time, so any number that loop take about twice the limit
    /// together.
    pub fn pardon(&self, most: u32) -> bool {
        let mut state = lock(&self.present().state);
        state.pardons += 1;
        let is_granted = state.pardons <= most;
        drop(state);
        if is_granted {
            self.start();
        }
        is_granted
    }

    /// The time that the clock now starts with.
    pub fn allowance(&self) -> Option<Duration> {
        let halvings = lock(&self.present().state).pardons.min(MOST_HALVINGS);
        self.budget.time_limit().map(|limit| limit / (1 << halvings))
    }

    /// Starts the clock afresh.
    pub fn start(&self) {
        self.set_deadline(self.allowance().and_then(|limit| Instant::now().checked_add(limit)));
    }

    /// Starts the clock afresh, with another limit.
    pub fn start_for(&self, limit: Duration) {
        alarms::start();
        self.set_deadline(Some(Instant::now() + limit));
    }

    fn set_deadline(&self, deadline: Option<Instant>) {
        let mut state = lock(&self.present().state);
        if deadline.is_none() {
            state.pardons = 0;
        }
        if std::mem::replace(&mut state.deadline, deadline).is_some() {
            alarms::clear(self.budget.expiry());
        }
        self.budget.set_expired(state.cancelled || self.budget.has_failed());
        if let Some(deadline) = deadline {
            alarms::set(deadline, self.budget.expiry());
        }
    }

    /// Interrupts whatever the effect is doing, now and from now on.
    pub fn cancel(&self) {
        let mut state = lock(&self.present().state);
        state.cancelled = true;
        self.budget.set_expired(true);
    }

    /// Whether it was cancelled or met an internal error, for which no mod is to blame.
    pub fn is_cancelled(&self) -> bool {
        lock(&self.present().state).cancelled || self.budget.has_failed()
    }

    /// Whether the effect has ignored its deadline for so long that its thread must be given up.
    pub fn is_stuck(&self) -> bool {
        lock(&self.present().state)
            .deadline
            .is_some_and(|deadline| deadline.elapsed() > Duration::from_secs(1))
    }
}
