//! The fixed limits, and the budget of time and memory that one effect draws on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use super::error::{Error, Result};

pub const MAX_PARTICLES: usize = 100_000_000;
pub const SETS_PER_CALL: usize = 10_000;
/// Forces or objects in a set, and live timers.
pub const MEMBERS: usize = 1_000_000;
pub const MEMBERS_WARNING: usize = 10_000;
/// State and matrix stacks, nested events and nested emitters.
pub const DEPTH: usize = 64;
pub const KERNEL_OPERATIONS: usize = 65_536;
pub const TEXTURE_SIDE: u32 = 16_384;
pub const MIB: usize = 1 << 20;

/// What an effect may still spend. Lua's heap and the engine's buffers share one count.
#[derive(Debug)]
pub struct Budget {
    used: AtomicUsize,
    memory_limit: usize,
    time_limit: Option<Duration>,
    expired: AtomicBool,
}

impl Budget {
    pub fn new(memory_limit: usize, time_limit: Option<Duration>) -> Arc<Self> {
        Arc::new(Self { used: 0.into(), memory_limit, time_limit, expired: false.into() })
    }

    pub fn unlimited() -> Arc<Self> {
        Self::new(usize::MAX, None)
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn time_limit(&self) -> Option<Duration> {
        self.time_limit
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        self.used().checked_add(bytes).is_some_and(|total| total <= self.memory_limit)
    }

    /// Refuses, before anything is allocated, what would not fit.
    pub fn afford(&self, bytes: usize) -> Result<()> {
        if self.has_room(bytes) { Ok(()) } else { Err(self.out_of_memory()) }
    }

    pub fn out_of_memory(&self) -> Error {
        Error::MemoryLimit(self.memory_limit / MIB)
    }

    pub fn out_of_time(&self) -> Error {
        Error::TimeLimit(self.time_limit.unwrap_or_default().as_secs_f64())
    }

    pub fn add(&self, bytes: usize) {
        self.used.fetch_add(bytes, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    pub fn set_expired(&self, expired: bool) {
        self.expired.store(expired, Relaxed);
    }

    pub fn is_expired(&self) -> bool {
        self.expired.load(Relaxed)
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
        assert_eq!(charge.try_grow(MIB + 1), Err(Error::MemoryLimit(2)));
        assert_eq!(charge.try_grow(MIB), Ok(()));
        assert_eq!(budget.afford(usize::MAX), Err(Error::MemoryLimit(2)));
        drop(charge);
        assert_eq!(budget.used(), 0);
    }
}
