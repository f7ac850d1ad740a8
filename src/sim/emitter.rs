//! Emitters, the particles that carry them, and the births that are due along their paths.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::object::Object;
use super::storage::attribute::Attribute;
use super::storage::block::{Block, SharedTraits};
use super::storage::column::ColumnValues;
use super::storage::particle::{Traits, reached};
use super::storage::sparse::Sparse;
use super::storage::strand::Strand;
use super::timeline::{BirthSchedule, SourceStep};
#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::{Mask, lanes_where};
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// A source that particles carry.
#[derive(Debug)]
pub struct Emitter {
    pub source: Object,
    /// Where its births go, if not to the carrier's system.
    pub system: Option<Handle>,
    /// The shape's first point, which is put at the carrier.
    pub anchor: DVec3,
    /// How many emitters deep its descendants go, itself included.
    pub depth: usize,
    is_steady: bool,
}

impl Emitter {
    pub fn new(source: Object, system: Option<Handle>) -> Self {
        let inner = source.template.traits.as_deref().and_then(Self::of);
        let depth = 1 + inner.map_or(0, |emitter| emitter.depth);
        Self {
            anchor: source.placement.shape.anchor().as_dvec3(),
            is_steady: source.timeline.is_steady(),
            source,
            system,
            depth,
        }
    }

    /// The emitter of a kind of particle, borrowed.
    fn of_kind(kind: &SharedTraits) -> Option<&Self> {
        kind.as_ref()?.emitter.as_ref()?.downcast_ref()
    }

    /// The emitter that these traits hold.
    #[inline]
    pub fn of(traits: &Traits) -> Option<Arc<Self>> {
        traits.emitter.clone()?.downcast().ok()
    }
}

/// How a carrier went through a step.
pub struct CarrierPath {
    pub lane: usize,
    pub from: Vec3,
    /// The shares of the step between which it was alive.
    pub moments: Range<f64>,
}

/// A step of one system.
#[derive(Clone, Copy)]
pub struct CarrierStep {
    pub system: Handle,
    pub dt: f64,
    /// At its end.
    pub clock: f64,
}

/// The births that a carrier owes in one step.
#[derive(Clone, Copy)]
pub struct CarriedBirths {
    /// The carrier's id.
    pub carrier: u64,
    pub schedule: BirthSchedule,
    /// The source's, at the step's start and end.
    pub offsets: [DVec3; 2],
}

/// A stretch of births that one emitter owes to one system.
pub struct CarrierRun {
    pub emitter: Arc<Emitter>,
    pub target: Handle,
    pub count: usize,
}

/// The births that the carriers of a step owe, oldest carrier first.
#[derive(Default)]
pub struct Carriers {
    pub runs: Vec<CarrierRun>,
    pub births: Vec<CarriedBirths>,
    /// Working space.
    schedules: Vec<BirthSchedule>,
}

/// The ages between which a carrier gives birth, if it is so old at the end of a step and was alive
/// between these moments.
#[inline(always)]
fn ages(age: f64, lifetime: f32, [start, end]: [f64; 2], dt: f64) -> (f64, f64) {
    let first = age - (1.0 - start) * dt;
    let last = age - (1.0 - end) * dt;
    (
        if first > 0.0 { first } else { 0.0 },
        if last >= reached(lifetime) { lifetime.into() } else { last },
    )
}

/// The particles of a block that may owe births, if they have lived through a whole step that ends
/// at `clock`.
pub fn busy_carriers(block: &Block, dt: f64, clock: f64) -> Mask {
    let mut busy = Mask::NONE;
    let kinds = &mut None;
    let kinds = block.kinds.values(kinds);
    let lifetimes = &mut None;
    let lifetimes = block.column(Attribute::Lifetime).lanes(lifetimes);
    for (number, kind) in (0..).zip(&block.palette) {
        let Some(Emitter { source, .. }) = Emitter::of_kind(kind) else { continue };
        let mut lanes = match kinds {
            ColumnValues::Same(only) if only == number => block.living,
            ColumnValues::Same(_) => continue,
            ColumnValues::Each(kinds) => lanes_where!(block.len, |lane| kinds[lane] == number),
        };
        // The others have something to count in every step.
        if source.timeline.is_steady() && !source.template.is_ribbon {
            let births = &block.births;
            let rate = source.birth_rate();
            lanes = lanes
                & lanes_where!(block.len, |lane| {
                    let (first, last) = ages(clock - births[lane], lifetimes[lane], [0.0, 1.0], dt);
                    (rate * last).floor() > (rate * first).floor()
                });
        }
        busy |= lanes;
    }
    busy & block.living
}

impl Carriers {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.births.clear();
    }

    pub fn append(&mut self, later: &mut Self) {
        self.runs.append(&mut later.runs);
        self.births.append(&mut later.births);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.runs) + size_of_val(&*self.births)
    }

    /// Adds the births that some particles of a block owe, if they have emitters. `path` is asked
    /// for each in turn.
    #[inline]
    pub fn add(
        &mut self,
        block: &mut Block,
        lanes: Mask,
        step: CarrierStep,
        path: impl Fn(&Block, usize) -> CarrierPath,
    ) {
        let mut lanes = lanes.iter().peekable();
        while let Some(&first) = lanes.peek() {
            let kind = block.kinds.get(first);
            let emitter = block.kind(first).as_deref().and_then(Emitter::of);
            let before = self.births.len();
            while let Some(lane) = lanes.next_if(|lane| block.kinds.get(*lane) == kind) {
                emitter
                    .as_ref()
                    .inspect(|emitter| self.add_one(emitter, block, path(block, lane), step));
            }
            let Some(emitter) = emitter else { continue };
            let target = emitter.system.unwrap_or(step.system);
            let count = self.births.len() - before;
            match self.runs.last_mut() {
                Some(last) if Arc::ptr_eq(&last.emitter, &emitter) && last.target == target => {
                    last.count += count
                }
                _ => self.runs.push(CarrierRun { emitter, target, count }),
            }
        }
    }

    #[inline(always)]
    fn add_one(
        &mut self,
        emitter: &Emitter,
        block: &mut Block,
        path: CarrierPath,
        CarrierStep { dt, clock, .. }: CarrierStep,
    ) {
        let CarrierPath { lane, from, moments: Range { start, end } } = path;
        // Its age is the source's clock and keeps the count, so no fraction needs storing.
        let lifetime = block.column(Attribute::Lifetime).get(lane);
        let (first, last) = ages(clock - block.births[lane], lifetime, [start, end], dt);
        let mut offsets =
            [from, block.motion.position.get(lane)].map(|place| place.as_dvec3() - emitter.anchor);
        let mut displacement = offsets[1] - offsets[0];
        if (start, end) != (0.0, 1.0) {
            displacement /= (end - start).max(1e-9);
            offsets = [offsets[0] - displacement * start, offsets[1] + displacement * (1.0 - end)];
        }
        let id = block.ids[lane];
        let rate = emitter.source.birth_rate();
        let template = &emitter.source.template;
        let strand = if template.is_ribbon {
            Strand::of_carrier(block, lane, from, template.mean[Attribute::Size])
        } else {
            Strand::default()
        };
        let mut owe = |mut schedule: BirthSchedule| {
            schedule.strand = strand;
            if schedule.count > 0 {
                self.births.push(CarriedBirths { carrier: id, schedule, offsets });
            }
        };
        if emitter.is_steady {
            // Rounding can put the last a hair before the first, or before 0.
            let totals = rate * first..rate * if last > first { last } else { first };
            let mut steady = BirthSchedule::between(totals, start..start + (last - first) / dt);
            steady.index = (rate * first) as u64;
            return owe(steady);
        }
        let distance = displacement.length() * (last - first) / dt;
        let step =
            SourceStep { times: first..last, begins: start, dt, rate, distance, loop_length: None };
        emitter.schedule(block, lane, &step, &mut self.schedules);
        self.schedules.drain(..).for_each(owe);
    }
}

impl Emitter {
    /// Lists the births of a timeline in one step of a carrier, which keeps their counts.
    fn schedule(
        &self,
        block: &mut Block,
        lane: usize,
        step: &SourceStep,
        schedules: &mut Vec<BirthSchedule>,
    ) {
        let timeline = &self.source.timeline;
        let mut totals = [
            step.rate * timeline.flowed(step.times.start),
            block.sparse.get(Sparse::ODOMETER, lane).into(),
        ];
        timeline.schedule(step, &mut totals, schedules);
        block.set_sparse(Sparse::ODOMETER, lane, (totals[1] as f32).min(1.0_f32.next_down()));
        let mut index = block.sparse.get(Sparse::EMITTED, lane) as u64;
        for schedule in schedules {
            schedule.index = index;
            index = index.saturating_add(schedule.count);
        }
        block.set_sparse(Sparse::EMITTED, lane, index as f32);
    }
}

#[cfg(feature = "lua")]
impl Stored for Emitter {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.source);
        encoder.put(&self.system);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let emitter = Self::new(decoder.take()?, decoder.take()?);
        decoder.check(emitter.source.is_source(), "emitter").map(|()| emitter)
    }
}
