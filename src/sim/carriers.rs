//! The births that carriers owe in a step: along their paths, and at their impacts and deaths.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use super::emitter::{Emitter, Emitters, Trigger};
use super::series::Series;
use super::storage::attached;
use super::storage::attribute::Attribute;
use super::storage::block::Block;
use super::storage::column::ColumnValues;
use super::storage::mounts::{Holder, MountId};
use super::storage::particle::reached;
use super::storage::rows::handle_of;
use super::storage::sparse::Sparse;
use super::storage::strand::Strand;
use super::storage::tie::CarrierFrame;
use super::timeline::{BirthSchedule, SourceStep};
use crate::base::handle::Handle;
use crate::base::lanes::{Mask, lanes_where};
use crate::base::maths::clamp;
use crate::base::random::RandomKey;

/// How a carrier went through a step.
#[derive(Clone)]
pub struct CarrierPath {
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

/// What children may take from their carrier, beyond its path.
pub struct Parent {
    /// Within its holder's, if it has one.
    pub frame: CarrierFrame,
    pub holder: Option<Holder>,
    pub mount: MountId,
    pub color: Vec4,
    /// The normal at an impact.
    pub aim: Option<Vec3>,
    /// Where the values of its emitter's fields start.
    pub values: usize,
}

/// The births that a carrier owes for one of its emitters.
#[derive(Clone, Copy)]
pub struct CarriedBirths {
    /// The carrier's id.
    pub carrier: u64,
    pub schedule: BirthSchedule,
    /// The source's, at the step's start and end.
    pub offsets: [DVec3; 2],
    /// Indexes into the debtors, and into the parents if its emitter reads those.
    debtor: u32,
    pub parent: u32,
}

/// An emitter, and the system that it feeds.
pub struct Debtor {
    pub emitter: Arc<Emitter>,
    pub target: Handle,
    /// Its place among its carrier's emitters.
    number: u8,
}

/// The births that the carriers of a step owe.
#[derive(Default)]
pub struct Carriers {
    debtors: Vec<Debtor>,
    births: Vec<CarriedBirths>,
    pub parents: Vec<Parent>,
    pub values: Vec<f32>,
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
        for emitter in Emitters::of(kind).iter().filter(|own| own.options.on == Trigger::Path) {
            let mut lanes = match kinds {
                ColumnValues::Same(only) if only == number => block.living,
                ColumnValues::Same(_) => continue,
                ColumnValues::Each(kinds) => lanes_where!(block.len, |lane| kinds[lane] == number),
            };
            // The others have something to count in every step.
            if emitter.is_steady && !emitter.source.template.is_ribbon {
                let births = &block.births;
                let rate = emitter.source.birth_rate();
                lanes = lanes
                    & lanes_where!(block.len, |lane| {
                        let (first, last) =
                            ages(clock - births[lane], lifetimes[lane], [0.0, 1.0], dt);
                        (rate * last).floor() > (rate * first).floor()
                    });
            }
            busy |= lanes;
        }
    }
    busy & block.living
}

impl Carriers {
    pub fn is_empty(&self) -> bool {
        self.births.is_empty()
    }

    pub fn clear(&mut self) {
        self.debtors.clear();
        self.births.clear();
        self.parents.clear();
        self.values.clear();
    }

    pub fn append(&mut self, later: &mut Self) {
        for births in &mut later.births {
            births.debtor += self.debtors.len() as u32;
            births.parent += self.parents.len() as u32;
        }
        later.parents.iter_mut().for_each(|parent| parent.values += self.values.len());
        self.debtors.append(&mut later.debtors);
        self.births.append(&mut later.births);
        self.parents.append(&mut later.parents);
        self.values.append(&mut later.values);
    }

    pub fn bytes(&self) -> usize {
        let of_parents = size_of_val(&*self.parents) + size_of_val(&*self.values);
        size_of_val(&*self.debtors) + size_of_val(&*self.births) + of_parents
    }

    /// Puts each emitter's births together, in an order that does not depend on the blocks. Those along
    /// paths are in order already, and impacts are found in any.
    pub fn sort(&mut self) {
        let order = |debtor: &Debtor| (debtor.emitter.options.on != Trigger::Path, debtor.number);
        if self.debtors.iter().any(|debtor| order(debtor) != (false, 0)) {
            self.births.sort_by_key(|births| {
                let (is_event, number) = order(&self.debtors[births.debtor as usize]);
                (is_event, number, if is_event { births.carrier } else { 0 })
            });
        }
    }

    /// The stretches of births that one emitter owes to one system.
    pub fn runs(&self) -> impl Iterator<Item = (&Debtor, &[CarriedBirths])> {
        let debtor = |births: &CarriedBirths| &self.debtors[births.debtor as usize];
        let are_alike = move |a: &CarriedBirths, b: &CarriedBirths| {
            a.debtor == b.debtor
                || Arc::ptr_eq(&debtor(a).emitter, &debtor(b).emitter)
                    && debtor(a).target == debtor(b).target
        };
        self.births.chunk_by(are_alike).map(move |run| (debtor(&run[0]), run))
    }

    #[inline(always)]
    fn debtor(&mut self, emitter: &Arc<Emitter>, number: u8, step: CarrierStep) -> u32 {
        let target = emitter.system.unwrap_or(step.system);
        let is_same = |known: &Debtor| {
            Arc::ptr_eq(&known.emitter, emitter) && (known.target, known.number) == (target, number)
        };
        let back = self.debtors.iter().rev().take(32).position(is_same).unwrap_or_else(|| {
            self.debtors.push(Debtor { emitter: emitter.clone(), target, number });
            0
        });
        (self.debtors.len() - 1 - back) as u32
    }

    /// Notes what an emitter reads of its carrier, if anything.
    fn parent(
        &mut self,
        emitter: &Emitter,
        block: &Block,
        lane: usize,
        clock: f64,
        aim: Option<Vec3>,
    ) -> u32 {
        if !emitter.reads_parent() {
            return 0;
        }
        let mut color = Vec4::ONE;
        if emitter.options.color {
            let read = |attribute| block.column(attribute).get(lane);
            let life =
                clamp((clock - block.births[lane]) as f32 / read(Attribute::Lifetime), 0.0, 1.0);
            let curve = block.kind(lane).as_ref().and_then(|traits| traits.color_curve.as_ref());
            color = Vec4::from(Attribute::COLOR.map(read))
                * curve.map_or(Vec4::ONE, |curve| curve.0.at(life));
        }
        let is_turned = emitter.options.turn || aim.is_some() || emitter.reads_frame;
        self.parents.push(Parent {
            frame: if is_turned {
                attached::own_frame(block, lane, clock)
            } else {
                CarrierFrame::STILL
            },
            holder: is_turned.then(|| attached::holder(block, lane)).flatten(),
            mount: MountId::of(block, lane),
            color,
            aim,
            values: self.values.len(),
        });
        self.values.extend(emitter.fields.iter().map(|field| field.read(block, lane, clock)));
        self.parents.len() as u32 - 1
    }

    /// Adds the births that a particle owes for an impact at this place and with this normal, or with
    /// none for its death.
    pub fn add_event(
        &mut self,
        block: &Block,
        lane: usize,
        step: CarrierStep,
        impact: Option<[Vec3; 2]>,
    ) {
        for (number, emitter) in (0..).zip(Emitters::of(block.kind(lane))) {
            let count = match (emitter.options.on, impact) {
                (Trigger::Impact(count), Some(_)) | (Trigger::Death(count), None) => count,
                _ => continue,
            };
            let place = impact.map_or(block.motion.position.get(lane), |[place, _]| place);
            let end = place.as_dvec3() - emitter.anchor;
            let mut schedule = BirthSchedule::at_once(count, 1.0);
            schedule.strand = Strand(handle_of(block.ids[lane]).0);
            let births = CarriedBirths {
                carrier: block.ids[lane],
                schedule,
                offsets: [end - block.motion.velocity.get(lane).as_dvec3() * step.dt, end],
                debtor: self.debtor(emitter, number, step),
                parent: self.parent(
                    emitter,
                    block,
                    lane,
                    step.clock,
                    impact.map(|[_, normal]| normal),
                ),
            };
            self.births.push(births);
        }
    }

    /// Adds the births that some particles of a block owe along their paths. `path` is asked for each in
    /// turn.
    pub fn add(
        &mut self,
        block: &mut Block,
        lanes: Mask,
        step: CarrierStep,
        path: impl Fn(&Block, usize) -> CarrierPath,
    ) {
        let mut lanes = lanes.iter().peekable();
        while let Some(&first) = lanes.peek() {
            let name = block.kinds.get(first);
            let kind = block.kind(first).clone();
            let emitters = Emitters::of(&kind);
            while let Some(lane) = lanes.next_if(|lane| block.kinds.get(*lane) == name) {
                let mut strand = None;
                for (number, emitter) in
                    (0..).zip(emitters).filter(|(_, own)| own.options.on == Trigger::Path)
                {
                    let path = path(block, lane);
                    let template = &emitter.source.template;
                    if template.is_ribbon && strand.is_none() {
                        strand = Some(Strand::of_carrier(
                            block,
                            lane,
                            path.from,
                            template.mean[Attribute::Size],
                        ));
                    }
                    self.add_one(
                        (number, emitter),
                        (block, lane),
                        (path, strand.unwrap_or_default()),
                        step,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn add_one(
        &mut self,
        (number, emitter): (u8, &Arc<Emitter>),
        (block, lane): (&mut Block, usize),
        (path, strand): (CarrierPath, Strand),
        step @ CarrierStep { dt, clock, .. }: CarrierStep,
    ) {
        let CarrierPath { from, moments: Range { start, end } } = path;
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

        let rate = emitter.source.birth_rate();
        let carrier = block.ids[lane];
        if emitter.is_steady {
            // Rounding can put the last a hair before the first, or before 0.
            let totals = rate * first..rate * if last > first { last } else { first };
            let mut schedule = BirthSchedule::between(totals, start..start + (last - first) / dt);
            if schedule.count > 0 {
                let debtor = self.debtor(emitter, number, step);
                let parent = if emitter.reads_parent() {
                    self.parent(emitter, block, lane, clock, None)
                } else {
                    0
                };
                schedule.index = (rate * first) as u64;
                schedule.strand = strand;
                self.births.push(CarriedBirths { carrier, schedule, offsets, debtor, parent });
            }
            return;
        }

        let distance = displacement.length() * (last - first) / dt;
        let own =
            SourceStep { times: first..last, begins: start, dt, rate, distance, loop_length: None };
        match &emitter.source.timeline.series {
            // One that dies in a step is not there at its end.
            Some(_) if end < 1.0 || last >= reached(lifetime) => {}
            Some(series) => self.follow_series((number, series), block, lane, last),
            None => self.follow_timeline((number, emitter), block, lane, &own),
        }
        if self.schedules.is_empty() {
            return;
        }
        let debtor = self.debtor(emitter, number, step);
        let parent = self.parent(emitter, block, lane, clock, None);
        for mut schedule in self.schedules.drain(..) {
            schedule.strand = strand;
            self.births.push(CarriedBirths { carrier, schedule, offsets, debtor, parent });
        }
    }

    /// Lists the births of a series that have fallen due by a carrier's age.
    fn follow_series(
        &mut self,
        (number, series): (u8, &Series),
        block: &mut Block,
        lane: usize,
        age: f64,
    ) {
        let [_, emitted] = Sparse::of_emitter(number);
        let given = block.sparse.get(emitted, lane) as u64;
        let draw = block.sparse.get(Sparse::DRAW, lane).to_bits();
        let due = series.due(age, RandomKey::new(draw.into()).with(number.into()));
        // A column counts exactly only so far.
        let due = due.min(1 << f32::MANTISSA_DIGITS);
        if due > given {
            let mut schedule = BirthSchedule::at_once(due - given, 1.0);
            schedule.index = given;
            self.schedules.push(schedule);
            block.set_sparse(emitted, lane, due as f32);
        }
    }

    /// Lists the births of a timeline in one step of a carrier, which keeps their counts.
    fn follow_timeline(
        &mut self,
        (number, emitter): (u8, &Emitter),
        block: &mut Block,
        lane: usize,
        step: &SourceStep,
    ) {
        let [odometer, emitted] = Sparse::of_emitter(number);
        let timeline = &emitter.source.timeline;
        let mut totals = [
            step.rate * timeline.flowed(step.times.start),
            block.sparse.get(odometer, lane).into(),
        ];
        timeline.schedule(step, &mut totals, &mut self.schedules);
        block.set_sparse(odometer, lane, (totals[1] as f32).min(1.0_f32.next_down()));

        let mut index = block.sparse.get(emitted, lane) as u64;
        for schedule in &mut self.schedules {
            schedule.index = index;
            index = index.saturating_add(schedule.count);
        }
        block.set_sparse(emitted, lane, index as f32);
    }
}
