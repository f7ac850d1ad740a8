//! The time limit. An alarm sets a flag in the effect's budget, which Lua and the engine poll (see `vm.h`).

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::base::alarms;
use crate::base::limits::Budget;

/// So many instances may each loop for ever in one tick, before the effect that spawned them is stopped.
const MOST_PARDONS: u32 = 8;

/// What the watchdog knows of one effect.
#[derive(Debug)]
pub struct Watch {
    pub budget: Arc<Budget>,
    state: Mutex<Clock>,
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
        Arc::new(Self { budget: Budget::new(memory_limit, time_limit), state: Mutex::default() })
    }

    /// Starts the clock afresh after an instance has used up the time, unless too many have since it was last stopped.
    pub fn pardon(&self) -> bool {
        let mut state = lock(&self.state);
        state.pardons += 1;
        let is_granted = state.pardons <= MOST_PARDONS;
        drop(state);
        if is_granted {
            self.start();
        }
        is_granted
    }

    /// Starts the clock afresh.
    pub fn start(&self) {
        self.set_deadline(
            self.budget.time_limit().and_then(|limit| Instant::now().checked_add(limit)),
        );
    }

    /// Starts the clock afresh, with another limit.
    #[cfg(feature = "cli")]
    pub fn start_for(&self, limit: Duration) {
        alarms::start();
        self.set_deadline(Some(Instant::now() + limit));
    }

    pub fn stop(&self) {
        self.set_deadline(None);
    }

    fn set_deadline(&self, deadline: Option<Instant>) {
        let mut state = lock(&self.state);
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
    #[cfg(feature = "cli")]
    pub fn cancel(&self) {
        let mut state = lock(&self.state);
        state.cancelled = true;
        self.budget.set_expired(true);
    }

    /// Whether it was cancelled or met an internal error, for which no mod is to blame.
    pub fn is_cancelled(&self) -> bool {
        lock(&self.state).cancelled || self.budget.has_failed()
    }

    /// Whether the effect has ignored its deadline for so long that its thread must be given up.
    #[cfg(feature = "cli")]
    pub fn is_stuck(&self) -> bool {
        lock(&self.state)
            .deadline
            .is_some_and(|deadline| deadline.elapsed() > Duration::from_secs(1))
    }
}
