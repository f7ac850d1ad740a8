//! Emitters, the particles that carry them, and the births that are due along their paths.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::object::Object;
use super::storage::attribute::Attribute;
use super::storage::block::Block;
use super::storage::particle::{Traits, reached};
use crate::base::handle::Handle;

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
}

impl Emitter {
    pub fn new(source: Object, system: Option<Handle>) -> Self {
        let inner = source.template.traits.as_deref().and_then(Self::of);
        let depth = 1 + inner.map_or(0, |emitter| emitter.depth);
        Self { anchor: source.placement.shape.anchor().as_dvec3(), source, system, depth }
    }

    /// The emitter that these traits hold.
    #[inline]
    pub fn of(traits: &Traits) -> Option<Arc<Self>> {
        traits.emitter.clone()?.downcast().ok()
    }
}

/// The births that fall within a step.
#[derive(Clone, Copy, Debug)]
pub struct BirthSchedule {
    pub count: u64,
    /// The share of the step that has gone at the first, and between one and the next.
    first: f64,
    interval: f64,
}

impl BirthSchedule {
    /// A birth falls at each whole number that a running total passes, over these `moments` of the
    /// step.
    pub fn between(totals: Range<f64>, moments: Range<f64>) -> Self {
        let interval = (moments.end - moments.start) / (totals.end - totals.start);
        let count = (totals.end.floor() - totals.start.floor()) as u64;
        let first = moments.start + (totals.start.floor() + 1.0 - totals.start) * interval;
        Self { count, first, interval }
    }

    #[inline(always)]
    pub fn moment(self, number: usize) -> f64 {
        // No system holds 2^31, and a narrow integer is the quicker to convert.
        let moment = self.first + self.interval * f64::from(number as i32);
        if moment < 1.0 { moment } else { 1.0 }
    }
}

/// A particle with an emitter, and its path in this step.
pub struct Carrier {
    pub emitter: Arc<Emitter>,
    pub system: Handle,
    /// The shares of the step between which it was alive, and where it was at each.
    moments: Range<f64>,
    places: [Vec3; 2],
    /// At the end of the step.
    age: f64,
    lifetime: f32,
}

impl Carrier {
    /// `None` if the particle has no emitter. It has come `from` there over these `moments`, of a
    /// step that ends at `clock`.
    #[inline]
    pub fn of(
        (block, lane): (&Block, usize),
        system: Handle,
        from: Vec3,
        moments: Range<f64>,
        clock: f64,
    ) -> Option<Self> {
        Some(Self {
            emitter: Emitter::of(block.kind(lane).as_ref()?)?,
            system,
            moments,
            places: [from, block.motion.position.get(lane)],
            age: clock - block.births[lane],
            lifetime: block.column(Attribute::Lifetime).get(lane),
        })
    }

    pub fn target(&self) -> Handle {
        self.emitter.system.unwrap_or(self.system)
    }

    /// The births that its emitter gives in a step of `dt`, and the emitter's offsets at the step's
    /// start and end.
    pub fn births(&self, dt: f64) -> (BirthSchedule, [DVec3; 2]) {
        // Its age keeps the count, so no fraction needs storing.
        let Range { start, end } = self.moments;
        let [first, last] = [start, end].map(|moment| self.age - (1.0 - moment) * dt);
        let last = if last >= reached(self.lifetime) { self.lifetime.into() } else { last };
        let (rate, first) = (self.emitter.source.birth_rate(), first.max(0.0));
        let moments = start..start + (last - first) / dt;
        let [from, to] = self.places.map(|place| place.as_dvec3() - self.emitter.anchor);
        let displacement = (to - from) / (end - start).max(1e-9);
        (
            BirthSchedule::between(rate * first..rate * last, moments),
            [from - displacement * start, to + displacement * (1.0 - end)],
        )
    }
}
