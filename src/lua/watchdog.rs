//! The time limit. One thread sleeps until the nearest deadline and only then sets a Lua hook,
//! since a hook that is always on slows scripts by a third or more.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, fence};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak, mpsc};
use std::time::{Duration, Instant};

use mlua::ffi;

use crate::base::limits::Budget;

/// A Lua thread that is running, or waiting for a coroutine that it resumed.
#[derive(Debug)]
struct RunningState(*mut ffi::lua_State);

// SAFETY: other threads use the pointer only in `plant_hook`.
unsafe impl Send for RunningState {}

impl RunningState {
    fn plant_hook(&self) {
        // SAFETY: the state is alive, as `Watch::reaching` borrows it for as long as it is listed.
        // Lua allows `lua_sethook` at any moment of a run. It walks the list of active calls, and
        // the allocator frees none of those until it is done: see `Watch::wait_for_hooks`.
        unsafe { ffi::lua_sethook(self.0, Some(raise_at_once), ffi::LUA_MASKCOUNT, 1) }
    }

    fn clear_hook(&self) {
        // SAFETY: as above, and this is called on the effect's own thread.
        unsafe { ffi::lua_sethook(self.0, None, 0, 0) }
    }
}

/// Raises at every instruction, so that no `pcall` gets to carry on.
unsafe extern "C-unwind" fn raise_at_once(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: a hook has stack space and may raise, and no value here needs dropping.
    unsafe {
        ffi::lua_pushliteral(state, c"the time limit is reached");
        ffi::lua_error(state)
    }
}

/// What the watchdog knows of one effect.
#[derive(Debug)]
pub struct Watch {
    pub budget: Arc<Budget>,
    state: Mutex<State>,
    /// Set while hooks are being planted, during which Lua must free nothing.
    planting: AtomicBool,
}

#[derive(Debug, Default)]
struct State {
    deadline: Option<Instant>,
    /// The main Lua thread, and each coroutine that is being resumed.
    running: Vec<RunningState>,
    cancelled: bool,
}

impl Watch {
    pub fn new(memory_limit: usize, time_limit: Option<Duration>) -> Arc<Self> {
        static WATCHDOG: LazyLock<mpsc::Sender<Weak<Watch>>> = LazyLock::new(|| {
            let (sender, newcomers) = mpsc::channel();
            let thread = std::thread::Builder::new().name("dps watchdog".into());
            thread
                .spawn(move || patrol(&newcomers))
                .expect("the system has room for one more thread");
            sender
        });
        let budget = Budget::new(memory_limit, time_limit);
        let watch = Arc::new(Self { budget, state: Mutex::default(), planting: false.into() });
        if time_limit.is_some() {
            _ = WATCHDOG.send(Arc::downgrade(&watch));
        }
        watch
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the clock afresh.
    pub fn start(&self) {
        self.set_deadline(
            self.budget.time_limit().and_then(|limit| Instant::now().checked_add(limit)),
        );
    }

    pub fn stop(&self) {
        self.set_deadline(None);
    }

    fn set_deadline(&self, deadline: Option<Instant>) {
        let mut state = self.state();
        state.deadline = deadline;
        if !state.cancelled {
            self.budget.set_expired(false);
            state.running.iter().for_each(RunningState::clear_hook);
        }
    }

    /// Interrupts whatever the effect is doing, now and from now on.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.cancelled = true;
        self.interrupt(&state);
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }

    /// Whether the effect has ignored its deadline for so long that its thread must be given up.
    pub fn is_stuck(&self) -> bool {
        self.state().deadline.is_some_and(|deadline| deadline.elapsed() > Duration::from_secs(1))
    }

    /// Keeps a Lua thread within the hook's reach while `work` runs.
    pub fn reaching<R>(&self, thread: &mlua::Thread, work: impl FnOnce() -> R) -> R {
        struct Leave<'a>(&'a Watch);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.state().running.pop().inspect(RunningState::clear_hook);
            }
        }
        let mut state = self.state();
        state.running.push(RunningState(thread.state()));
        if self.budget.is_expired() {
            self.interrupt(&state);
        } else {
            // A coroutine inherits its maker's hook.
            state.running.last().inspect(|thread| thread.clear_hook());
        }
        drop(state);
        let _leave = Leave(self);
        work()
    }

    fn interrupt(&self, state: &State) {
        self.budget.set_expired(true);
        self.planting.store(true, SeqCst);
        state.running.iter().for_each(RunningState::plant_hook);
        self.planting.store(false, SeqCst);
    }

    /// Lua's allocator calls this before it frees anything.
    #[inline]
    pub fn wait_for_hooks(&self) {
        fence(SeqCst);
        while self.planting.load(SeqCst) {
            std::thread::yield_now();
        }
    }

    /// Interrupts the effect if its time is up, and says how long it can then be left alone.
    fn inspect(&self) -> Duration {
        const RETRY: Duration = Duration::from_millis(20);
        let state = self.state();
        match state.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => {
                self.interrupt(&state);
                RETRY
            }
            Some(left) => left,
            None => self.budget.time_limit().unwrap_or(Duration::MAX).max(RETRY),
        }
    }
}

fn patrol(newcomers: &mpsc::Receiver<Weak<Watch>>) {
    let mut watches: Vec<Weak<Watch>> = Vec::new();
    loop {
        watches.retain(|watch| watch.strong_count() > 0);
        let rest = watches.iter().filter_map(Weak::upgrade).map(|watch| watch.inspect()).min();
        watches.extend(newcomers.recv_timeout(rest.unwrap_or(Duration::MAX)));
        watches.extend(newcomers.try_iter());
    }
}
