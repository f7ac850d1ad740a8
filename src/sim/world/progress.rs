//! How far each source of a set has got with each system.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::members::Members;
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::base::limits::{Budget, Charge};
use crate::sim::object::Object;
use crate::sim::timeline::{BirthSchedule, SourceStep};

/// What a record takes, with its share of the tables.
const BYTES: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct SourceProgress {
    /// The time for which it has been iterated.
    pub clock: f64,
    /// The parts of a birth that it carries over, from its rate and from its travel.
    pub fractions: [f64; 2],
    pub births: u64,
}

impl SourceProgress {
    /// Takes a step of `dt`, in which the source travels so far. Returns its steady births, and adds others to `others`.
    #[inline]
    pub fn advance(
        &mut self,
        source: &Object,
        dt: f64,
        loop_length: Option<f64>,
        distance: impl FnOnce() -> f64,
        others: &mut Vec<BirthSchedule>,
    ) -> Result<BirthSchedule> {
        let rate = source.birth_rate();
        let rate = loop_length.map_or(rate, |length| source.timeline.rate_in_loop(rate, length));
        let times = self.clock..self.clock + dt;
        self.clock = times.end;
        if source.timeline.is_steady() {
            let totals = self.fractions[0]..self.fractions[0] + rate * dt;
            self.fractions[0] = totals.end.fract();
            return Ok(BirthSchedule::between(totals, 0.0..1.0));
        }
        source.timeline.check_step(dt)?;
        let step = SourceStep { times, begins: 0.0, dt, rate, distance: distance(), loop_length };
        source.timeline.schedule(&step, &mut self.fractions, others);
        Ok(BirthSchedule::default())
    }

    /// Counts a schedule's births, and gives the share of them that `density` asks for.
    #[inline]
    pub fn number(&mut self, mut schedule: BirthSchedule, density: f64) -> BirthSchedule {
        (schedule.index, self.births) = (self.births, self.births.saturating_add(schedule.count));
        schedule.thinned(density)
    }

    /// The births of the next step, if the source stands still.
    pub fn due(mut self, source: &Object, dt: f64) -> f64 {
        let mut others = Vec::new();
        let steady = self.advance(source, dt, None, || 0.0, &mut others).unwrap_or_default();
        others.iter().chain([&steady]).map(|schedule| schedule.count as f64).sum()
    }
}

#[derive(Clone, Debug)]
pub struct Progress {
    by_system: FxHashMap<Handle, FxHashMap<Serial, SourceProgress>>,
    charge: Charge,
}

impl Progress {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { by_system: FxHashMap::default(), charge: budget.charge(0) }
    }

    pub fn of<T>(
        &mut self,
        system: Handle,
        source: Serial,
        members: &Members<T>,
    ) -> Result<&mut SourceProgress> {
        let sources = self.by_system.entry(system).or_default();
        if !sources.contains_key(&source) {
            self.charge.try_grow(BYTES)?;
            // Those of removed sources go when the table is full, so that removing is cheap.
            if sources.len() == sources.capacity() {
                let gone = sources.extract_if(|serial, _| members.by_serial(*serial).is_none());
                self.charge.shrink(gone.count() * BYTES);
                sources.reserve(sources.len());
            }
        }
        Ok(sources.entry(source).or_default())
    }

    pub fn get(&self, system: Handle, source: Serial) -> SourceProgress {
        self.by_system
            .get(&system)
            .and_then(|sources| sources.get(&source))
            .copied()
            .unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.by_system.clear();
        self.charge.resize(0);
    }

    pub fn forget(&mut self, system: Handle) {
        self.charge
            .shrink(self.by_system.remove(&system).map_or(0, |sources| sources.len() * BYTES));
    }
}
