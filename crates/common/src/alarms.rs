//! Flags that are set at a deadline. One thread sleeps until the nearest, and touches nothing else.
//! In a browser no thread can start, so there whoever reads a flag looks at the clock now and then.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

const HAS_THREADS: bool = !cfg!(target_os = "emscripten");
/// Without them, the reads of flags for each of the clock.
const READS: u32 = 128;

struct Alarms {
    pending: Vec<(Instant, Arc<AtomicBool>)>,
    /// When the thread will wake by itself, if ever.
    wakes: Option<Instant>,
}

static ALARMS: Mutex<Alarms> = Mutex::new(Alarms { pending: Vec::new(), wakes: None });
static SOONER: Condvar = Condvar::new();

fn alarms() -> MutexGuard<'static, Alarms> {
    ALARMS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline(always)]
pub fn is_set(flag: &AtomicBool) -> bool {
    thread_local!(static COUNT: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    if !HAS_THREADS && COUNT.replace(COUNT.get().wrapping_add(1)).is_multiple_of(READS) {
        alarms().ring(Instant::now());
    }
    flag.load(Relaxed)
}

pub fn set(deadline: Instant, flag: &Arc<AtomicBool>) {
    let mut alarms = alarms();
    alarms.pending.push((deadline, flag.clone()));
    if alarms.wakes.is_none_or(|wakes| deadline < wakes) {
        alarms.wakes = Some(deadline);
        SOONER.notify_one();
    }
}

pub fn clear(flag: &Arc<AtomicBool>) {
    alarms().pending.retain(|(_, own)| !Arc::ptr_eq(own, flag));
}

pub fn start() {
    static THREAD: Once = Once::new();
    if HAS_THREADS {
        THREAD.call_once(|| {
            let thread = std::thread::Builder::new().name("dps watchdog".into());
            thread.spawn(patrol).expect("the system has room for one more thread");
        });
    }
}

impl Alarms {
    #[cold]
    fn ring(&mut self, now: Instant) {
        self.pending
            .extract_if(.., |(deadline, _)| *deadline <= now)
            .for_each(|(_, flag)| flag.store(true, Relaxed));
    }
}

fn patrol() {
    let mut alarms = alarms();
    loop {
        let now = Instant::now();
        alarms.ring(now);
        // A time that was asked for is kept, so that the ticks before it need not wake this thread.
        let deadlines = alarms.pending.iter().map(|(deadline, _)| *deadline);
        alarms.wakes = deadlines.chain(alarms.wakes.filter(|wakes| *wakes > now)).min();
        let rest = alarms.wakes.map_or(Duration::MAX, |wakes| wakes - now);
        alarms = SOONER.wait_timeout(alarms, rest).unwrap_or_else(PoisonError::into_inner).0;
    }
}
