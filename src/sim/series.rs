//! Births that come one by one, each at the end of a step.

use crate::base::error::{Error, Result};
use crate::base::property::Range;
use crate::base::random::RandomKey;
use crate::base::stored::stored;

/// A birth that is due this soon after the end of a step belongs to it, as times are often rounded
/// ticks.
const TOLERANCE: f64 = 1e-4;

/// A number of births at gaps. Each comes at the end of the step in which it is due, with the age
/// that its state gives it. Times are in seconds, as a least and a greatest value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    /// How many births there are; `None` if they never end.
    pub count: Option<u32>,
    /// Until the first. Each carrier draws its own.
    pub delay: [f64; 2],
    /// From each to the next.
    pub gap: [f64; 2],
}

impl Series {
    pub(crate) fn check(&self) -> Result<()> {
        for (name, [least, most]) in [("delay", self.delay), ("gap", self.gap)] {
            Range::Between(-1e9, 1e9).check_wide(name, least)?;
            Range::Between(-1e9, 1e9).check_wide(name, most)?;
            if most < least {
                return Err(Error::invalid(name, "{least, greatest}", "the greatest first"));
            }
        }
        Range::NotNegative.check_wide("gap", self.gap[0])?;
        if self.count.is_none() && self.gap[1] < TOLERANCE {
            return Err(Error::invalid(
                "gap",
                "at least 0.0001, if there is no count",
                self.gap[1],
            ));
        }
        Ok(())
    }

    pub(crate) fn is_random(&self) -> bool {
        self.delay[0] != self.delay[1] || self.gap[0] != self.gap[1]
    }

    /// How many births are due by a time. Each strays from an even beat by a number of its own, so
    /// that the gaps keep to their range with no sum over all the earlier ones.
    pub(crate) fn due(&self, time: f64, key: RandomKey) -> u64 {
        let [least, most] = self.delay;
        let first = if least == most { least } else { least + (most - least) * key.chance() };
        let since = time + TOLERANCE - first;
        if since < 0.0 {
            return 0;
        }
        let all = self.count.map_or(u64::MAX, u64::from);
        let beat = self.gap[0].midpoint(self.gap[1]);
        let beats = if beat > 0.0 { (since / beat) as u64 } else { u64::MAX };
        let reach = beat - self.gap[0];
        if reach == 0.0 {
            return beats.saturating_add(1).min(all);
        }
        let stray = |number: u64| reach * (key.with(number).chance() - key.with(0).chance());
        let is_due = |number: &u64| *number as f64 * beat + stray(*number) <= since;
        let near = (beats..beats.saturating_add(2)).take_while(is_due).count() as u64;
        (beats + near).min(all)
    }

    /// Whether some birth may still come after a time.
    pub(crate) fn has_more(&self, time: f64) -> bool {
        let last = |count: u32| self.delay[1] + f64::from(count - 1) * self.gap[1];
        self.count.is_none_or(|count| count > 0 && (time == 0.0 || time + TOLERANCE < last(count)))
    }
}

stored!(Series { count, delay, gap } where |series| series.check().is_ok());

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_keep_to_their_range_and_the_count_never_falls() {
        let series = Series { count: Some(40), delay: [0.1, 0.3], gap: [0.02, 0.1] };
        for key in (0..50).map(RandomKey::new) {
            let counts: Vec<_> =
                (0..5000).map(|step| series.due(f64::from(step) / 1000.0, key)).collect();
            assert!(counts.is_sorted() && counts[4999] == 40);
            let times: Vec<_> =
                (1..=40).map(|count| counts.partition_point(|own| *own < count)).collect();
            assert!((100..=300).contains(&times[0]));
            assert!(times.windows(2).all(|pair| (19..=101).contains(&(pair[1] - pair[0]))));
        }
    }
}
