//! When to ask for the next frame. Not every driver waits for the display, so the window does too.

use std::time::{Duration, Instant};

/// How often the display's rate is read. Wayland tells it only once the window has been shown, and
/// says nothing when the window moves to another display.
const RATE_CHECK: Duration = Duration::from_millis(500);
/// A frame that waits this long to be drawn is not wanted. Wayland has no other way to say that
/// the window is hidden.
const UNWANTED: Duration = Duration::from_millis(250);

pub struct FramePacer {
    frame_time: Duration,
    next_rate_check: Instant,
    pub next_frame: Instant,
    /// Since when a frame has been waiting to be drawn.
    undrawn: Option<Instant>,
}

impl FramePacer {
    pub fn new(now: Instant) -> Self {
        Self { frame_time: Duration::ZERO, next_rate_check: now, next_frame: now, undrawn: None }
    }

    /// Whether a frame is due; if so, the next is timed by the display's `millihertz`.
    pub fn take_due(&mut self, now: Instant, millihertz: impl FnOnce() -> Option<u32>) -> bool {
        if now < self.next_frame {
            return false;
        }
        if now >= self.next_rate_check {
            let rate = millihertz().filter(|rate| *rate >= 20_000).unwrap_or(60_000);
            // A little short, so that it never fights the display's own pacing.
            self.frame_time = Duration::from_secs_f64(950.0 / f64::from(rate));
            self.next_rate_check = now + RATE_CHECK;
        }
        self.next_frame = now + self.frame_time;
        true
    }

    pub fn frame_arrived(&mut self, now: Instant) {
        self.undrawn.get_or_insert(now);
    }

    pub fn frame_drawn(&mut self) {
        self.undrawn = None;
    }

    pub fn is_unwatched(&self, now: Instant) -> bool {
        self.undrawn.is_some_and(|since| now >= since + UNWANTED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_up_a_rate_that_is_known_only_later() {
        let start = Instant::now();
        let mut pace = FramePacer::new(start);
        let frames =
            [None, Some(144_000), Some(30_000)].into_iter().zip(0..).map(|(rate, turn)| {
                let moments =
                    (0..20_000).map(|n| start + Duration::from_micros(100 * (20_000 * turn + n)));
                // Those of the turn's last second.
                let due = moments.map(|now| pace.take_due(now, || rate)).collect::<Vec<_>>();
                due[10_000..].iter().filter(|due| **due).count()
            });
        for (got, rate) in frames.zip([60, 144, 30]) {
            assert!((rate..=rate * 11 / 10).contains(&got), "{got} frames at {rate} Hz");
        }
    }

    #[test]
    fn a_window_that_is_not_drawn_counts_as_hidden_until_it_is() {
        let start = Instant::now();
        let mut pace = FramePacer::new(start);
        let later = start + Duration::from_secs(1);
        pace.frame_arrived(start);
        assert!(!pace.is_unwatched(start + Duration::from_millis(40)));
        pace.frame_arrived(later);
        assert!(pace.is_unwatched(later));
        pace.frame_drawn();
        assert!(!pace.is_unwatched(later));
    }
}
