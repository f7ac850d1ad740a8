//! The budget of time and memory that one effect draws on.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

pub const MIB: usize = 1 << 20;

/// Why a budget allows no more work.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Overrun {
    #[error("the time limit of {0} s is reached")]
    Time(f64),
    #[error("the memory limit of {0} MiB is reached")]
    Memory(usize),
    #[error("internal error in dps, not in the script: {0}")]
    Panic(String),
}

type Result<T, E = Overrun> = std::result::Result<T, E>;

/// A heap that may hold garbage.
pub trait Collector {
    /// Frees the garbage. It runs none of a script's code, so anything may be borrowed.
    fn collect(&self);
}

thread_local! {
    /// The budget whose heap belongs to this thread now, and the way to collect it.
    static COLLECTOR: RefCell<Option<(*const Account, Rc<dyn Collector>)>> = const { RefCell::new(None) };
}

/// What an effect may still spend. Lua's heap and the engine's buffers share one limit.
#[derive(Debug, Default)]
pub struct Budget {
    own: Account,
    /// The budget that has taken over all that it counts.
    successor: OnceLock<Arc<Budget>>,
}

#[derive(Debug, Default)]
struct Account {
    /// The engine's bytes.
    used: AtomicUsize,
    /// Lua's bytes, garbage included. Only its own thread writes this.
    heap: AtomicUsize,
    /// Whether some thread is within [`Self::collecting`].
    can_collect: AtomicBool,
    memory_limit: usize,
    time_limit: Option<Duration>,
    expired: Arc<AtomicBool>,
    /// The message of a panic.
    failure: Mutex<Option<String>>,
}

impl Budget {
    pub fn new(memory_limit: usize, time_limit: Option<Duration>) -> Arc<Self> {
        Arc::new(Self {
            own: Account { memory_limit, time_limit, ..Account::default() },
            successor: OnceLock::new(),
        })
    }

    pub fn unlimited() -> Arc<Self> {
        Self::new(usize::MAX, None)
    }

    #[inline]
    fn account(&self) -> &Account {
        self.successor.get().map_or(&self.own, |successor| &successor.own)
    }

    /// Has all that it counts, now and later, count against another budget. No other thread may be
    /// using either.
    pub fn merge_into(&self, other: &Arc<Self>) {
        if self.successor.set(other.clone()).is_ok() {
            other.add(self.own.used.load(Relaxed));
            other.recount_heap(0, self.own.heap.load(Relaxed));
        }
    }

    pub fn used(&self) -> usize {
        self.account().used.load(Relaxed) + self.account().heap.load(Relaxed)
    }

    pub fn time_limit(&self) -> Option<Duration> {
        self.account().time_limit
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        self.used().checked_add(bytes).is_some_and(|total| total <= self.account().memory_limit)
    }

    /// Refuses, before anything is allocated, what would not fit even without the garbage.
    #[inline]
    pub fn afford(&self, bytes: usize) -> Result<()> {
        if self.has_room(bytes) || self.make_room(bytes) {
            Ok(())
        } else {
            Err(self.out_of_memory())
        }
    }

    #[cold]
    fn make_room(&self, bytes: usize) -> bool {
        if self.account().used.load(Relaxed).saturating_add(bytes) > self.account().memory_limit {
            return false;
        }
        match COLLECTOR
            .with_borrow(|own| own.clone().filter(|own| std::ptr::eq(own.0, self.account())))
        {
            Some((_, heap)) => {
                heap.collect();
                self.has_room(bytes)
            }
            // A worker cannot collect, so it goes on. The heap's own thread decides at its next
            // check.
            None => self.account().can_collect.load(Relaxed),
        }
    }

    /// Runs `work`, during which `heap` is collected before any memory is refused.
    pub fn collecting<R>(&self, heap: Rc<dyn Collector>, work: impl FnOnce() -> R) -> R {
        struct Guard<'a>(&'a Budget, bool, Option<(*const Account, Rc<dyn Collector>)>);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.account().can_collect.store(self.1, Relaxed);
                COLLECTOR.set(self.2.take());
            }
        }
        let outer = COLLECTOR.replace(Some((self.account(), heap)));
        let _restore = Guard(self, self.account().can_collect.swap(true, Relaxed), outer);
        work()
    }

    #[inline]
    pub fn recount_heap(&self, freed: usize, taken: usize) {
        self.account().heap.store(self.account().heap.load(Relaxed) - freed + taken, Relaxed);
    }

    pub fn out_of_memory(&self) -> Overrun {
        Overrun::Memory(self.account().memory_limit / MIB)
    }

    /// Why the budget has expired.
    pub fn out_of_time(&self) -> Overrun {
        let late = Overrun::Time(self.account().time_limit.unwrap_or_default().as_secs_f64());
        self.failure().clone().map_or(late, Overrun::Panic)
    }

    fn failure(&self) -> MutexGuard<'_, Option<String>> {
        self.account().failure.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work`. A panic expires the budget, so that all work stops as it does at the time
    /// limit.
    #[inline]
    pub fn catch_panic<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let note = |panic: Box<dyn std::any::Any + Send>| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            self.failure().get_or_insert_with(|| text.into());
            self.set_expired(true);
        };
        catch_unwind(AssertUnwindSafe(work)).map_err(note).ok()
    }

    pub fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Runs `work`. A panic on any thread is its error, whatever became of that on the way up.
    pub fn guard<R, E: From<Overrun>>(&self, work: impl FnOnce() -> Result<R, E>) -> Result<R, E> {
        let result = self.catch_panic(work);
        let failure = self.account().expired.load(Relaxed).then(|| self.failure().take()).flatten();
        match (result, failure) {
            (Some(result), None) => result,
            (_, failure) => Err(Overrun::Panic(failure.unwrap_or_default()).into()),
        }
    }

    pub fn add(&self, bytes: usize) {
        self.account().used.fetch_add(bytes, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.account().used.fetch_sub(bytes, Relaxed);
    }

    pub fn set_expired(&self, expired: bool) {
        self.account().expired.store(expired, Relaxed);
    }

    /// The flag itself, for Lua to poll.
    pub fn expiry(&self) -> &Arc<AtomicBool> {
        &self.account().expired
    }

    #[inline]
    pub fn is_expired(&self) -> bool {
        super::alarms::is_set(&self.account().expired)
    }

    /// Long native loops poll this, and give up when it fails.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_expired() { Err(self.out_of_time()) } else { self.afford(0) }
    }

    /// Counts `bytes` for as long as the charge lives, or refuses them.
    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Result<Charge> {
        self.afford(bytes)?;
        Ok(self.charge(bytes))
    }

    /// Counts `bytes` that are too few to refuse; the next `check` sees any excess.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        self.add(bytes);
        Charge { budget: self.clone(), bytes }
    }
}

/// Memory that counts against a budget until this is dropped.
#[derive(Debug)]
pub struct Charge {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Charge {
    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn grow(&mut self, bytes: usize) {
        self.budget.add(bytes);
        self.bytes += bytes;
    }

    pub fn try_grow(&mut self, bytes: usize) -> Result<()> {
        self.budget.afford(bytes)?;
        self.grow(bytes);
        Ok(())
    }

    pub fn shrink(&mut self, bytes: usize) {
        let bytes = bytes.min(self.bytes);
        self.budget.release(bytes);
        self.bytes -= bytes;
    }

    pub fn resize(&mut self, bytes: usize) {
        self.shrink(self.bytes);
        self.grow(bytes);
    }
}

impl Clone for Charge {
    fn clone(&self) -> Self {
        self.budget.charge(self.bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.release(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_charge_counts_until_it_is_dropped() {
        let budget = Budget::new(2 * MIB, None);
        let mut charge = budget.reserve(MIB).unwrap();
        assert_eq!(charge.try_grow(MIB + 1), Err(Overrun::Memory(2)));
        assert_eq!(charge.try_grow(MIB), Ok(()));
        assert_eq!(budget.afford(usize::MAX), Err(Overrun::Memory(2)));
        drop(charge);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn garbage_is_collected_only_when_it_is_in_the_way() {
        struct Half(Arc<Budget>);
        impl Collector for Half {
            fn collect(&self) {
                self.0.recount_heap(self.0.used() / 2, 0);
            }
        }
        let budget = Budget::new(100, None);
        let on_a_worker = |bytes| {
            std::thread::scope(|scope| scope.spawn(|| budget.afford(bytes).is_ok()).join().unwrap())
        };
        budget.recount_heap(0, 80);
        budget.collecting(Rc::new(Half(budget.clone())), || {
            assert!(budget.afford(20).is_ok() && budget.afford(101).is_err());
            assert!(on_a_worker(50) && !on_a_worker(101) && budget.used() == 80);
            assert!(budget.afford(50).is_ok() && budget.used() == 40);
            assert!(budget.afford(90).is_err());
        });
        assert!(budget.afford(90).is_err() && !on_a_worker(90) && budget.used() == 20);
    }
}
