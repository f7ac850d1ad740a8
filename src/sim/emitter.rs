//! Emitters, the particles that carry them, and the births that are due along their paths.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::object::Object;
use super::storage::attribute::Attribute;
use super::storage::block::Block;
use super::storage::particle::{Traits, reached};
use super::storage::sparse::Sparse;
use super::storage::strand::Strand;
use super::timeline::{BirthSchedule, SourceStep};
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

/// A particle with an emitter, and the births that it gives in this step.
pub struct Carrier {
    pub emitter: Arc<Emitter>,
    pub system: Handle,
    /// Those of a steady source, and those of any other.
    steady: BirthSchedule,
    others: Vec<BirthSchedule>,
    /// The emitter's, at the step's start and end.
    offsets: [DVec3; 2],
}

/// How a carrier went through a step.
pub struct CarrierPath {
    pub from: Vec3,
    /// The shares of the step between which it was alive.
    pub moments: Range<f64>,
    pub dt: f64,
    /// At the end of the step.
    pub clock: f64,
}

impl Carrier {
    /// `None` if the particle has no emitter.
    #[inline]
    pub fn of(block: &mut Block, lane: usize, system: Handle, path: CarrierPath) -> Option<Self> {
        let (emitter, CarrierPath { from, moments: Range { start, end }, dt, clock }) =
            (Emitter::of(block.kind(lane).as_ref()?)?, path);
        // Its age is the source's clock and keeps the count, so no fraction needs storing.
        let (age, lifetime) =
            (clock - block.births[lane], block.column(Attribute::Lifetime).get(lane));
        let [first, last] = [start, end].map(|moment| age - (1.0 - moment) * dt);
        let (first, last) =
            (first.max(0.0), if last >= reached(lifetime) { lifetime.into() } else { last });
        let width = emitter.source.template.mean[Attribute::Size];
        let is_ribbon = emitter.source.template.is_ribbon;
        let strand = if is_ribbon {
            Strand::of_carrier(block, lane, from, width)
        } else {
            Strand::default()
        };
        let [from, to] =
            [from, block.motion.position.get(lane)].map(|place| place.as_dvec3() - emitter.anchor);
        let displacement = (to - from) / (end - start).max(1e-9);
        let offsets = [from - displacement * start, to + displacement * (1.0 - end)];

        let (Object { timeline, template, .. }, rate) =
            (&emitter.source, emitter.source.birth_rate());
        let (mut steady, mut others) = (BirthSchedule::default(), Vec::new());
        if timeline.is_steady() {
            steady = BirthSchedule::between(
                rate * first..rate * last,
                start..start + (last - first) / dt,
            );
            steady.index = (rate * first) as u64;
        } else {
            let distance = displacement.length() * (last - first) / dt;
            let mut totals =
                [rate * timeline.flowed(first), block.sparse.get(Sparse::ODOMETER, lane).into()];
            timeline.schedule(
                &SourceStep {
                    times: first..last,
                    begins: start,
                    dt,
                    rate,
                    distance,
                    loop_length: None,
                },
                &mut totals,
                &mut others,
            );
            block.set_sparse(Sparse::ODOMETER, lane, (totals[1] as f32).min(1.0_f32.next_down()));
            if template.kernel().is_some() {
                let mut index = block.sparse.get(Sparse::EMITTED, lane) as u64;
                others.iter_mut().for_each(|schedule| {
                    (schedule.index, index) = (index, index.saturating_add(schedule.count))
                });
                block.set_sparse(Sparse::EMITTED, lane, index as f32);
            }
        }
        others.iter_mut().chain([&mut steady]).for_each(|schedule| schedule.strand = strand);
        Some(Self { emitter, system, steady, others, offsets })
    }

    pub fn target(&self) -> Handle {
        self.emitter.system.unwrap_or(self.system)
    }

    #[inline]
    pub fn births(&self) -> impl Iterator<Item = (BirthSchedule, [DVec3; 2])> {
        [&self.steady].into_iter().chain(&self.others).map(|schedule| (*schedule, self.offsets))
    }
}
