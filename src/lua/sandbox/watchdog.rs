//! The time limit. One thread sleeps until the nearest deadline, and then sets a flag in that
//! effect's budget. It touches nothing else: Lua and the engine poll the flag (see `vm.h`).

use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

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

/// The effects that are running now, with their deadlines.
struct Alarms {
    pending: Vec<(Instant, Arc<Budget>)>,
    /// When the watchdog will wake by itself, if ever.
    wakes: Option<Instant>,
}

static ALARMS: Mutex<Alarms> = Mutex::new(Alarms { pending: Vec::new(), wakes: None });
static SOONER: Condvar = Condvar::new();

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn new(memory_limit: usize, time_limit: Option<Duration>) -> Arc<Self> {
        if time_limit.is_some() {
            start_watchdog();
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
        start_watchdog();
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
            lock(&ALARMS).pending.retain(|(_, budget)| !Arc::ptr_eq(budget, &self.budget));
        }
        self.budget.set_expired(state.cancelled || self.budget.has_failed());
        if let Some(deadline) = deadline {
            let mut alarms = lock(&ALARMS);
            alarms.pending.push((deadline, self.budget.clone()));
            if alarms.wakes.is_none_or(|wakes| deadline < wakes) {
                alarms.wakes = Some(deadline);
                SOONER.notify_one();
            }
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

fn start_watchdog() {
    static WATCHDOG: Once = Once::new();
    WATCHDOG.call_once(|| {
        let thread = std::thread::Builder::new().name("dps watchdog".into());
        thread.spawn(patrol).expect("the system has room for one more thread");
    });
}

fn patrol() {
    let mut alarms = lock(&ALARMS);
    loop {
        let now = Instant::now();
        for (_, budget) in alarms.pending.extract_if(.., |(deadline, _)| *deadline <= now) {
            budget.set_expired(true);
        }
        // A time that was asked for is kept, so that the ticks before it need not wake this thread.
        let deadlines = alarms.pending.iter().map(|(deadline, _)| *deadline);
        alarms.wakes = deadlines.chain(alarms.wakes.filter(|wakes| *wakes > now)).min();
        let rest = alarms.wakes.map_or(Duration::MAX, |wakes| wakes - now);
        alarms = SOONER.wait_timeout(alarms, rest).unwrap_or_else(PoisonError::into_inner).0;
    }
}
