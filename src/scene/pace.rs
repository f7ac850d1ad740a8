//! Turns time that passes into whole ticks.

use crate::base::maths::whole_part;
use crate::base::stored::stored;
/// The most ticks that one `advance` runs. The rest of a stall is dropped.
pub const CATCH_UP: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// How far the last tick is ahead of the time that has passed, in ticks.
    pub lead: f64,
}

impl Pace {
    /// Lets so many ticks' worth of time pass, and returns how many fall due, up to `most`.
    pub fn advance(&mut self, ticks: f64, most: f64) -> u64 {
        let owed = (ticks.max(0.0) - self.lead).min(most);
        let least = (owed - 1e-6).max(0.0);
        let due = whole_part(least) + f64::from(whole_part(least) < least);
        self.lead = (due - owed).max(0.0);
        due as u64
    }
}

stored!(Pace { lead } where |pace| (0.0..=1.0).contains(&pace.lead));
