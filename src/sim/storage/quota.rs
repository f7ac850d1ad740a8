//! What a budget lets each row give birth to.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use crate::base::stored::stored;

/// How much of a row's greatest demand still counts one tick later.
const MEMORY: f32 = 0.99;

/// A row's way to one spawner's budget.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// How many more particles the budget has room for. Rows that share it are stepped one after
    /// another, so it is atomic only in order to be `Send`.
    pub room: Arc<AtomicUsize>,
    /// How much of that is for higher priorities.
    pub reserved: usize,
}

/// One for each spawner above a row that has a budget.
pub type Allowances = SmallVec<[Allowance; 1]>;

#[derive(Clone, Debug, Default)]
pub struct Quota {
    pub allowances: Allowances,
    /// The births that it has asked for in this tick, before any thinning: the plain, and the
    /// essential.
    asked: [f32; 2],
    /// The most that it has asked for in a recent tick.
    peaks: [f32; 2],
}

impl Quota {
    #[inline]
    pub fn note_demand(&mut self, births: u64, is_essential: bool) {
        self.asked[usize::from(is_essential)] += births as f32;
    }

    pub fn begin_tick(&mut self) {
        self.peaks = self.demand().map(|demand| demand * MEMORY);
        self.asked = [0.0; 2];
    }

    /// What it is likely to ask for in a tick.
    pub fn demand(&self) -> [f32; 2] {
        [0, 1].map(|kind| self.peaks[kind].max(self.asked[kind]))
    }

    /// Takes room for as many of these births as fit, and returns their number.
    pub fn take(&self, births: u64, is_essential: bool) -> u64 {
        let mut allowed = usize::try_from(births).unwrap_or(usize::MAX);
        for Allowance { room, reserved } in &self.allowances {
            let reserved = if is_essential { 0 } else { *reserved };
            allowed = allowed.min(room.load(Relaxed).saturating_sub(reserved));
        }
        for allowance in &self.allowances {
            allowance.room.fetch_sub(allowed, Relaxed);
        }
        allowed as u64
    }
}

stored!(Quota { asked, peaks } skipping { allowances });
