//! When a source gives birth, on its own clock.

use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use super::series::Series;
use super::storage::strand::Strand;
use crate::base::curve::{Curve, INTERVALS};
use crate::base::error::{Error, Result};
use crate::base::maths::whole_part;
use crate::base::property::{Properties, Property, Range as Accepted, Slot};
use crate::base::stored::stored;

/// A burst this close before the end of a step belongs to the next, so that rounding cannot move
/// it.
const TOLERANCE: f64 = 1e-6;
/// In one iteration.
const MOST_PERIODS: usize = 10_000;

/// The births that fall within a step, or within a part of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct BirthSchedule {
    pub count: u64,
    /// The first one's `p.index`.
    pub index: u64,
    /// If they are joined in a ribbon.
    pub strand: Strand,
    /// The share of the step that has gone at the first, and between one and the next.
    first: f64,
    interval: f64,
}

impl BirthSchedule {
    /// A birth falls at each whole number that a running total passes, over these `moments` of the
    /// step.
    #[inline]
    pub fn between(totals: Range<f64>, moments: Range<f64>) -> Self {
        let interval = (moments.end - moments.start) / (totals.end - totals.start);
        let before = whole_part(totals.start);
        let count = (whole_part(totals.end) - before) as u64;
        let first = moments.start + (before + 1.0 - totals.start) * interval;
        Self { count, first, interval, ..Self::default() }
    }

    pub fn at_once(count: u64, moment: f64) -> Self {
        Self { count, first: moment, ..Self::default() }
    }

    /// With each birth kept by the chance `density`, and as evenly as that allows, from one step to
    /// the next too. `chance` gives a random number from 0 to 1, which is the same for all the
    /// births of one source.
    #[inline]
    pub fn thinned(self, density: f64, chance: impl FnOnce() -> f64) -> Self {
        if density == 1.0 || self.count == 0 {
            return self;
        }
        let before = chance() + self.index as f64 * density;
        let count = (before.fract() + self.count as f64 * density) as u64;
        let interval = self.interval * self.count as f64 / count.max(1) as f64;
        Self { count, index: before as u64, interval, ..self }
    }

    #[inline(always)]
    pub fn moment(self, number: usize) -> f64 {
        // No system holds 2^31, and a narrow integer is the quicker to convert.
        let moment = self.first + self.interval * f64::from(number as i32);
        if moment < 1.0 { moment } else { 1.0 }
    }
}

/// A time and a count.
type Burst = (f64, u64);

/// A curve's running integral, with what is below 0 taken as 0.
#[derive(Debug)]
struct RateCurve {
    /// Rising places, in the curve's intervals, each with the integral up to it.
    sums: Vec<(f64, f64)>,
    _charge: Charge,
}

impl RateCurve {
    fn new(curve: &Curve, budget: &Arc<Budget>) -> Self {
        let mut sums = vec![(0.0, 0.0)];
        for pair in curve.points().windows(2).filter(|pair| pair[0].0 < pair[1].0) {
            let [low, high] = [pair[0].1, pair[1].1].map(|value| f64::from(value.x).max(0.0));
            let (from, sum) = sums[sums.len() - 1];
            let to = f64::from(pair[1].0);
            sums.push((to, sum + low.midpoint(high) * (to - from) / INTERVALS as f64));
        }
        Self { _charge: budget.charge(size_of_val(&*sums)), sums }
    }

    /// From 0 to `t`.
    fn integral(&self, t: f64) -> f64 {
        let place = t * INTERVALS as f64;
        let next = self.sums.partition_point(|(at, _)| *at <= place).clamp(1, self.sums.len() - 1);
        let (from, low) = self.sums[next - 1];
        let (to, high) = self.sums[next];
        low + (high - low) * ((place - from) / (to - from))
    }
}

#[derive(Clone, Debug)]
pub struct Timeline {
    start: f64,
    stop: f64,
    period: f64,
    pub per_distance: f32,
    /// In order of time.
    bursts: Option<Arc<(Vec<Burst>, Charge)>>,
    curve: Option<Arc<RateCurve>>,
    /// It takes the place of all the rest.
    pub series: Option<Arc<Series>>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            start: 0.0,
            stop: f64::INFINITY,
            period: f64::INFINITY,
            per_distance: 0.0,
            bursts: None,
            curve: None,
            series: None,
        }
    }
}

/// One step of a source.
pub struct SourceStep {
    /// On its clock. A carrier's may be only a part of the step.
    pub times: Range<f64>,
    /// The share of the step that has gone at the first of those times.
    pub begins: f64,
    pub dt: f64,
    pub rate: f64,
    pub distance: f64,
    /// The time at which a `Loop` sets its clock back.
    pub loop_length: Option<f64>,
}

impl Timeline {
    /// Whether the source just flows at its rate.
    #[inline]
    pub fn is_steady(&self) -> bool {
        self.start == 0.0
            && self.stop == f64::INFINITY
            && self.per_distance == 0.0
            && self.bursts.is_none()
            && self.curve.is_none()
            && self.series.is_none()
    }

    pub fn bursts(&self) -> &[(f64, u64)] {
        self.bursts.as_ref().map_or(&[], |bursts| &bursts.0)
    }

    pub fn set_bursts(&mut self, bursts: &[(f64, u64)], budget: &Arc<Budget>) -> Result<()> {
        bursts.iter().try_for_each(|(time, _)| {
            Accepted::NotNegative.check_wide("a burst's time", *time).map(drop)
        })?;
        let charge = budget.reserve(size_of_val(bursts))?;
        let mut bursts = bursts.to_vec();
        bursts.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.bursts = (!bursts.is_empty()).then(|| Arc::new((bursts, charge)));
        Ok(())
    }

    pub fn set_curve(&mut self, curve: Option<&Curve>, budget: &Arc<Budget>) {
        self.curve = curve.map(|curve| Arc::new(RateCurve::new(curve, budget)));
    }

    /// Whether it has a burst that its clock never reaches, if that starts again after
    /// `loop_length` too.
    pub fn has_late_burst(&self, loop_length: f64) -> bool {
        let end = self.period.min(loop_length);
        self.bursts().last().is_some_and(|(time, _)| *time > end + TOLERANCE)
    }

    /// The rate nearest to this one that gives a whole number of births in a loop, and at least
    /// one.
    pub fn rate_in_loop(&self, rate: f64, loop_length: f64) -> f64 {
        let earned = rate * self.flowed(loop_length);
        let rounded = earned.round().max(1.0);
        if earned == 0.0 || (rounded..rounded * (1.0 + TOLERANCE)).contains(&earned) {
            return rate;
        }
        // A hair more, so that rounding cannot lose the last.
        rate * (rounded / earned) * (1.0 + 1e-9)
    }

    /// Whether a source of this rate has any births still to come, at this time on its clock.
    pub fn has_more(&self, rate: f64, clock: f64) -> bool {
        if let Some(series) = &self.series {
            return series.has_more(clock);
        }
        let from = if self.period.is_finite() { 0.0 } else { clock };
        let flows = (rate > 0.0 || self.per_distance > 0.0)
            && self.start.max(from) < self.stop.min(self.period);
        flows
            || self
                .bursts()
                .iter()
                .rev()
                .take_while(|(time, _)| *time >= from - TOLERANCE)
                .any(|(time, count)| *count > 0 && *time <= self.period + TOLERANCE)
    }

    /// Where its curve ends.
    fn end(&self) -> f64 {
        if self.stop.is_finite() { self.stop } else { self.period }
    }

    /// The seconds at its full rate that its flow comes to, by this time within a period.
    fn flowed_within(&self, time: f64) -> f64 {
        let length = self.end() - self.start;
        let flown = time.min(self.stop) - self.start;
        match &self.curve {
            _ if flown <= 0.0 => 0.0,
            Some(curve) => curve.integral(flown / length) * length,
            None => flown,
        }
    }

    /// The same, since its clock began.
    pub fn flowed(&self, time: f64) -> f64 {
        match (time / self.period).floor() {
            0.0 => self.flowed_within(time),
            periods => {
                periods * self.flowed_within(self.period)
                    + self.flowed_within(time - periods * self.period)
            }
        }
    }

    /// Refuses a step that would take too long to go through.
    pub fn check_step(&self, dt: f64) -> Result<()> {
        Error::check_limit(
            (dt / self.period) as usize,
            MOST_PERIODS,
            "periods of a source in one iteration",
        )
    }

    /// Adds a step's births to `schedules`. `totals` are the running totals of those that its rate
    /// and its travel have earned.
    pub fn schedule(
        &self,
        step: &SourceStep,
        totals: &mut [f64; 2],
        schedules: &mut Vec<BirthSchedule>,
    ) {
        let Range { start: from, end: to } = step.times;
        let [first, last] = [from - TOLERANCE, to].map(|time| (time.max(0.0) / self.period) as u64);
        for period in (first..=last).take(MOST_PERIODS + 2) {
            let began = if period == 0 { 0.0 } else { period as f64 * self.period };
            let moment =
                |time: f64| (step.begins + (began + time - from) / step.dt).clamp(step.begins, 1.0);
            let to = (to - began).max(from - began);
            let from = from - began;
            let [due, later] = [from, to].map(|end| {
                // No step follows a loop's last, so that one takes a burst at its very end.
                let is_final = |length: f64| (began + end - length).abs() < TOLERANCE;
                let takes_end = end > TOLERANCE && step.loop_length.is_some_and(is_final);
                let end = if takes_end { end + TOLERANCE } else { end - TOLERANCE };
                self.bursts().partition_point(|(time, _)| *time < end.min(self.period + TOLERANCE))
            });
            schedules.extend(
                self.bursts()[due..later]
                    .iter()
                    .map(|&(time, count)| BirthSchedule::at_once(count, moment(time))),
            );

            let from = from.max(self.start);
            let to = to.min(self.stop).min(self.period);
            if from < to {
                let share = (to - from) / (step.times.end - step.times.start);
                let travelled = f64::from(self.per_distance) * (1.0 + 6e-8) * step.distance * share;
                for (total, earned) in totals.iter_mut().zip([
                    step.rate * (self.flowed_within(to) - self.flowed_within(from)),
                    travelled,
                ]) {
                    schedules.push(BirthSchedule::between(
                        *total..*total + earned,
                        moment(from)..moment(to),
                    ));
                    *total = (*total + earned).fract();
                }
            }
        }
        schedules.retain(|schedule| schedule.count > 0);
    }
}

impl Properties for Timeline {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::new("start", Slot::Wide(&mut self.start, Accepted::NotNegative)),
            Property::new("stop", Slot::WideBound(&mut self.stop, Accepted::NotNegative)),
            Property::new("period", Slot::WideBound(&mut self.period, Accepted::Positive)),
            Property::number("per_distance", &mut self.per_distance, Accepted::NotNegative),
        ]
    }

    fn check(&self) -> Result<()> {
        if self.stop < self.start {
            return Err(Error::invalid(
                "stop",
                format!("at least start, which is {}", self.start),
                self.stop,
            ));
        }
        if self.curve.is_some() && self.end() == f64::INFINITY {
            return Err(Error::invalid(
                "stop",
                "a time, or a period, for rate_curve to run to",
                "neither",
            ));
        }
        Ok(())
    }
}

stored!(RateCurve { sums, _charge } where |curve| curve.sums.len() >= 2);
stored!(Timeline { start, stop, period, per_distance, bursts, curve, series } where |timeline| timeline.bursts().is_sorted_by(|a, b| a.0 <= b.0));

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn the_births_do_not_depend_on_the_steps() {
        let budget = Budget::unlimited();
        let mut stream = RandomKey::new(1).stream();
        let mut timeline = Timeline { start: 0.1, stop: 0.6, period: 0.7, ..Timeline::default() };
        timeline.set_bursts(&[(0.35, 1000), (0.0, 10_000), (0.7, 5)], &budget).unwrap();
        timeline.set_curve(
            Some(&Curve::from_keys(&[(0.0, glam::Vec4::ZERO), (1.0, glam::Vec4::ONE)]).unwrap()),
            &budget,
        );
        for longest in [0.003_f64, 1.0 / 60.0, 0.35, 3.0] {
            let mut clock = 0.0;
            let mut totals = [0.5, 0.0];
            let mut schedules = Vec::new();
            while clock < 7.0 {
                let dt = (longest
                    * [1.0, stream.random()][usize::from(!(0.01..=1.0).contains(&longest))])
                .min(7.0 - clock);
                let step = SourceStep {
                    times: clock..clock + dt,
                    begins: 0.0,
                    dt,
                    rate: 40.0,
                    distance: 0.0,
                    loop_length: None,
                };
                timeline.schedule(&step, &mut totals, &mut schedules);
                clock += dt;
            }
            // Ten periods, each with two bursts and half a second at a mean of 20 a second.
            // The burst at the end of the last one is the next step's.
            assert_eq!(
                schedules.iter().map(|schedule| schedule.count).sum::<u64>(),
                110_100 + 9 * 5,
                "{longest}"
            );
        }
        assert!((timeline.flowed(7.35) - (2.5 + 0.0625)).abs() < 1e-6);
    }
}
