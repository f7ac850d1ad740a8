//! How far a source has got with a system.

use crate::base::error::Result;
use crate::base::maths::whole_part;
use crate::base::random::RandomKey;
use crate::base::stored::stored;
use crate::sim::object::Object;
use crate::sim::timeline::{BirthSchedule, SourceStep, Timeline};

#[derive(Clone, Copy, Debug, Default)]
pub struct SourceProgress {
    /// The time for which it has been iterated.
    pub clock: f64,
    /// The parts of a birth that it carries over, from its rate and from its travel.
    pub fractions: [f64; 2],
    pub births: u64,
}

/// What all the rows of a source share in one step.
#[derive(Clone, Copy)]
pub struct SourcePace<'a> {
    timeline: &'a Timeline,
    is_steady: bool,
    rate: f64,
    dt: f64,
    loop_length: Option<f64>,
}

impl<'a> SourcePace<'a> {
    pub fn of(source: &'a Object, dt: f64, loop_length: Option<f64>) -> Self {
        let timeline = &source.timeline;
        let rate = source.birth_rate();
        let rate = loop_length.map_or(rate, |length| timeline.rate_in_loop(rate, length));
        Self { timeline, is_steady: timeline.is_steady(), rate, dt, loop_length }
    }
}

impl SourceProgress {
    /// Takes a step and returns its births, if the source has nothing but a rate.
    #[inline(always)]
    pub fn advance_steadily(&mut self, pace: &SourcePace) -> Option<BirthSchedule> {
        if !pace.is_steady {
            return None;
        }
        self.clock += pace.dt;
        let totals = self.fractions[0]..self.fractions[0] + pace.rate * pace.dt;
        if totals.end < 1.0 {
            self.fractions[0] = totals.end;
            return Some(BirthSchedule::default());
        }
        self.fractions[0] = totals.end - whole_part(totals.end);
        Some(BirthSchedule::between(totals, 0.0..1.0))
    }

    /// Takes a step along its timeline, in which the source travels so far, and lists its births.
    pub fn advance(
        &mut self,
        pace: &SourcePace,
        (distance, key): (f64, RandomKey),
        schedules: &mut Vec<BirthSchedule>,
    ) -> Result<()> {
        let SourcePace { timeline, rate, dt, loop_length, .. } = *pace;
        let times = self.clock..self.clock + dt;
        self.clock = times.end;
        if let Some(series) = &timeline.series {
            let given = if times.start == 0.0 { 0 } else { series.due(times.start, key) };
            schedules.push(BirthSchedule::at_once(
                series.due(times.end, key).saturating_sub(given),
                1.0,
            ));
            return Ok(());
        }
        timeline.check_step(dt)?;
        let step = SourceStep { times, begins: 0.0, dt, rate, distance, loop_length };
        timeline.schedule(&step, &mut self.fractions, schedules);
        Ok(())
    }

    /// Counts a schedule's births, and gives it their numbers.
    #[inline(always)]
    pub fn number(&mut self, mut schedule: BirthSchedule) -> BirthSchedule {
        schedule.index = self.births;
        self.births = self.births.saturating_add(schedule.count);
        schedule
    }

    /// The births of the next step, if the source stands still.
    #[cfg(feature = "lua")]
    pub fn due(mut self, source: &Object, dt: f64) -> f64 {
        let pace = SourcePace::of(source, dt, None);
        if let Some(steady) = self.advance_steadily(&pace) {
            return steady.count as f64;
        }
        let mut schedules = Vec::new();
        // A step that is refused has no births.
        _ = self.advance(&pace, (0.0, RandomKey::default()), &mut schedules);
        schedules.iter().map(|schedule| schedule.count as f64).sum()
    }
}

stored!(SourceProgress { clock, fractions, births } where |progress| (0.0..f64::INFINITY).contains(&progress.clock) && progress.fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction)));
