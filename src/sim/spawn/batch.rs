//! Up to a block of new particles, worked out in vector loops before they join a system.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::samples::{SpawnSamples, row};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, is_finite, max};
use crate::base::random::Stream;
use crate::geometry::{Sample, Shape, around, with_shape};
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::collision::sweep::Sweep;
use crate::sim::event::Contact;
use crate::sim::object::Object;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Newborns;
use crate::sim::storage::column::ColumnValues;
use crate::sim::storage::motion::{HalfStep, Motion};
use crate::sim::template::Template;

/// A source, and its shape at the start and the end of a step.
#[derive(Clone, Copy)]
pub struct SourceSweep<'a> {
    pub source: &'a Object,
    pub from: &'a Shape,
    pub to: &'a Shape,
    pub seconds: f32,
}

/// The births of one source, or of one carrier, in one step.
struct SpawnRange {
    lanes: Range<usize>,
    /// The source's offset at the start and the end of the step.
    from: DVec3,
    to: DVec3,
}

/// A contact in the rest of a newborn's step.
pub struct NewbornContact {
    pub lane: usize,
    pub contact: Contact,
    /// The share of the step that had gone, if it died of it.
    pub fatal_at: Option<f64>,
}

pub struct SpawnBatch {
    ranges: Vec<SpawnRange>,
    /// The share of the step that has gone at each birth.
    moments: Lanes<f64>,
    samples: SpawnSamples,
    /// Points of the source's shape, with their headings: at the end of the step, and at its start.
    /// `early.velocity` is then reused for the displacement from early to late.
    late: Motion,
    early: Motion,
    motion: Motion,
    birthplaces: Vectors,
    ages: Lanes<f64>,
    /// In order of lane.
    pub hits: Vec<NewbornContact>,
}

impl SpawnBatch {
    pub const fn new() -> Self {
        Self {
            ranges: Vec::new(),
            moments: Lanes::splat(0.0),
            samples: SpawnSamples::new(),
            late: Motion::REST,
            early: Motion::REST,
            motion: Motion::REST,
            birthplaces: Vectors::splat(0.0),
            ages: Lanes::splat(0.0),
            hits: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.ranges.last().map_or(0, |range| range.lanes.end)
    }

    pub fn clear(&mut self) {
        self.ranges.clear();
        self.hits.clear();
    }

    /// Reserves lanes for as many of these births as fit. `moment` gives the time of each.
    #[inline]
    pub fn reserve(
        &mut self,
        numbers: &mut Range<usize>,
        [from, to]: [DVec3; 2],
        moment: impl Fn(usize) -> f64,
    ) {
        let lanes = self.len()..LANES.min(self.len() + numbers.len());
        for (place, number) in self.moments[lanes.clone()].iter_mut().zip(numbers.clone()) {
            *place = moment(number);
        }
        numbers.start += lanes.len();
        self.ranges.push(SpawnRange { lanes, from, to });
    }

    /// Works out particles of a template as they are at birth.
    pub fn sample_state(&mut self, template: &Template, stream: &mut Stream) {
        let (count, place) = (self.len(), template.mean.vector(Attribute::X));
        self.samples.sample(template, None, count, stream);
        let places = &mut self.birthplaces;
        for_lanes!(count, |lane| places.set(lane, place));
        self.apply_deviations(template);
    }

    /// Works out particles of a source as they are at birth.
    pub fn sample_source(&mut self, sweep: &SourceSweep, stream: &mut Stream) {
        let (count, source) = (self.len(), sweep.source);
        self.samples.sample(&source.template, Some(source), count, stream);
        sample_shape(sweep.to, &self.samples, count, &mut self.late);
        if std::ptr::eq(sweep.from, sweep.to) || sweep.from == sweep.to {
            self.early.position.copy_from(&self.late.position, count);
        } else {
            sample_shape(sweep.from, &self.samples, count, &mut self.early);
            for lane in 0..count {
                let (earlier, heading) =
                    (self.early.velocity.get(lane), self.late.velocity.get(lane));
                let between = earlier.lerp(heading, self.moments[lane] as f32);
                self.late.velocity.set(lane, between.normalize_or(heading));
            }
        }
        if source.spread > 0.0 {
            let (cap, batch) = (1.0 - libm::cosf(source.spread.to_radians()), &mut *self);
            for_lanes!(count, |lane| {
                let (rows, headings) = (&batch.samples.rows, &mut batch.late.velocity);
                let (cosine, turns) =
                    (1.0 - cap * rows[row::SPREAD][lane], rows[row::SPREAD + 1][lane]);
                headings.set(lane, around(headings.get(lane), cosine, turns));
            });
        }
        for SpawnRange { lanes, from, to } in &self.ranges {
            let (from, to, moments) = (*from, *to, &self.moments);
            let (early, late, places) =
                (&mut self.early, &self.late.position, &mut self.birthplaces);
            for_lanes!(in lanes.clone(), |lane| {
                let start = early.position.get(lane).as_dvec3() + from;
                let displacement = late.get(lane).as_dvec3() + to - start;
                early.velocity.set(lane, displacement.as_vec3());
                places.set(lane, (start + displacement * moments[lane]).as_vec3());
            });
        }
        self.apply_deviations(&source.template);
        let (velocity, headings) = (&mut self.motion.velocity, &self.late.velocity);
        let speeds = &self.samples.rows[row::SPEED];
        for_lanes!(count, |lane| velocity.add(lane, headings.get(lane) * speeds[lane]));
        if source.inherit != 0.0 {
            let (velocity, displacements) = (&mut self.motion.velocity, &self.early.velocity);
            let share = source.inherit / sweep.seconds;
            for_lanes!(count, |lane| velocity.add(lane, displacements.get(lane) * share));
        }
    }

    /// Gives each its own position round its birthplace, its velocity and its age.
    fn apply_deviations(&mut self, template: &Template) {
        let (count, samples, mean) = (self.len(), &self.samples, template.mean.age);
        for (axis, places) in self.birthplaces.0.iter_mut().enumerate() {
            if let ColumnValues::Each(by) = samples.values(row::POSITION + axis) {
                for_lanes!(count, |lane| places[lane] =
                    clamp(places[lane] + by[lane], f32::MIN, f32::MAX));
            }
        }
        let (motion, places) = (&mut self.motion, &self.birthplaces);
        for_lanes!(count, |lane| {
            motion.position.set(lane, places.get(lane));
            motion.velocity.set(lane, samples.vector(row::VELOCITY, lane));
        });
        let (ages, by) = (&mut self.ages, &samples.rows[row::AGE]);
        for_lanes!(count, |lane| {
            let age = mean + f64::from(by[lane]);
            ages[lane] = if age > 0.0 { age } else { 0.0 };
        });
    }

    /// Ages and moves each for the rest of the step, and returns those that stop being finite.
    pub fn advance(&mut self, solid: &Obstacles, seconds: f32, is_subscribed: bool) -> Mask {
        let (count, all) = (self.len(), Mask::first(self.len()));
        // The broad phase tests a whole step, which covers a newborn's share only if nothing moves.
        let near = match solid.travel() {
            false => solid.near(&self.motion, count, HalfStep::of(seconds)) & all,
            true => all,
        };
        let batch = &mut *self;
        let mut lost = lanes_where!(count, |lane| {
            let (left, motion) = (1.0 - batch.moments[lane], &mut batch.motion);
            batch.ages[lane] += f64::from(seconds) * left;
            motion.position.add(lane, motion.velocity.get(lane) * (seconds * left as f32));
            !is_finite(motion.position.get(lane))
        });
        for lane in near.iter() {
            let (from, velocity) = (self.birthplaces.get(lane), self.motion.velocity.get(lane));
            let particle =
                Sweep { from, velocity, added: Vec3::ZERO, begins: self.moments[lane], seconds };
            let hits = &mut self.hits;
            let mut note = |contact| hits.push(NewbornContact { lane, contact, fatal_at: None });
            let end = particle.resolve(solid, is_subscribed.then_some(&mut note));
            hits.extend(end.killed.map(|kill| NewbornContact {
                lane,
                contact: kill.contact,
                fatal_at: Some(kill.moment),
            }));
            self.motion.position.set(lane, end.position);
            self.motion.velocity.set(lane, end.velocity);
            lost.set(lane, !(end.position.is_finite() && end.velocity.is_finite()));
        }
        lost & all
    }

    /// A newborn's birthplace, and the shares of the step between which it was alive.
    pub fn start_of(&self, lane: usize) -> (Vec3, Range<f64>) {
        let last = self.hits[..self.hits.partition_point(|i| i.lane <= lane)].last();
        let end = last.filter(|hit| hit.lane == lane).and_then(|i| i.fatal_at);
        (self.birthplaces.get(lane), self.moments[lane]..end.unwrap_or(1.0))
    }

    /// Brings the attributes into their ranges, and into the form that blocks keep. Call it once.
    pub fn finish(&mut self, template: &Template) {
        let (count, samples, ages) = (self.len(), &mut self.samples, &self.ages);
        if samples.varies(row::BRIGHTNESS) {
            for channel in [Attribute::Red, Attribute::Green, Attribute::Blue].map(row::of) {
                let (light, factor) = samples.vary_with(channel, row::BRIGHTNESS, count);
                for_lanes!(count, |lane| light[lane] *= max(0.0, factor[lane]));
            }
        }
        Attribute::COLUMNS
            .into_iter()
            .for_each(|attribute| samples.clamp_to_range(attribute, count));
        let [rotation, spin] = [Attribute::Rotation, Attribute::Spin].map(row::of);
        if template.mean[Attribute::Spin] != 0.0 || samples.varies(spin) {
            let (angles, spins) = samples.vary_with(rotation, spin, count);
            for_lanes!(count, |lane| {
                angles[lane] =
                    (f64::from(angles[lane]) - f64::from(spins[lane]) * ages[lane]) as f32;
            });
        }
    }

    #[inline]
    pub fn newborns<'a>(&'a self, template: &'a Template, are_timed: bool) -> Newborns<'a> {
        Newborns {
            motion: &self.motion,
            birthplaces: &self.birthplaces,
            ages: &self.ages,
            columns: Attribute::COLUMNS.map(|attribute| self.samples.values(row::of(attribute))),
            user: template.mean.user,
            kind: &template.traits,
            are_timed,
        }
    }
}

/// A point of the shape and a heading for each lane.
fn sample_shape(shape: &Shape, samples: &SpawnSamples, count: usize, points: &mut Motion) {
    with_shape!(*shape, |shape| for_lanes!(in 0..count, |lane| {
        let (point, heading) = shape.sample(samples.vector(row::PLACE, lane));
        points.position.set(lane, point);
        points.velocity.set(lane, heading);
    }));
}
