//! Up to a block of particles on their way to being born, worked out in vector loops.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::samples::{Dice, row};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, is_finite, max};
use crate::base::random::Stream;
use crate::geometry::{Geometry, Shape, around, with_shape};
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::collision::sweep::Flight;
use crate::sim::event::Contact;
use crate::sim::object::Object;
use crate::sim::storage::block::Newborns;
use crate::sim::storage::column::Values;
use crate::sim::storage::motion::{Motion, Stride};
use crate::sim::template::Template;

/// A source, and its shape at the start and the end of a step.
#[derive(Clone, Copy)]
pub struct Spring<'a> {
    pub source: &'a Object,
    pub from: &'a Shape,
    pub to: &'a Shape,
    pub seconds: f32,
}

/// Births that one journey of the source gives.
struct Litter {
    lanes: Range<usize>,
    /// The source's offset at the start and the end of the step.
    from: DVec3,
    to: DVec3,
}

/// What befell a newborn in the rest of its step.
pub struct Incident {
    pub lane: usize,
    pub contact: Contact,
    /// The share of the step that had gone, if it died of it.
    pub fatal_at: Option<f64>,
}

pub struct Brood {
    litters: Vec<Litter>,
    /// The share of the step that has gone at each birth.
    moments: Lanes<f64>,
    dice: Dice,
    /// Points of the source's shape, with their headings: at the end of the step, and at its start.
    /// The earlier headings then give place to the way between the two points.
    late: Motion,
    early: Motion,
    motion: Motion,
    birthplaces: Vectors,
    ages: Lanes<f64>,
    /// In order of lane.
    pub incidents: Vec<Incident>,
}

impl Brood {
    pub const fn new() -> Self {
        Self {
            litters: Vec::new(),
            moments: Lanes::splat(0.0),
            dice: Dice::new(),
            late: Motion::REST,
            early: Motion::REST,
            motion: Motion::REST,
            birthplaces: Vectors::splat(0.0),
            ages: Lanes::splat(0.0),
            incidents: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.litters.last().map_or(0, |litter| litter.lanes.end)
    }

    pub fn clear(&mut self) {
        self.litters.clear();
        self.incidents.clear();
    }

    /// Takes as many of these births as fit, which fall at the `moment` of their number.
    #[inline]
    pub fn expect(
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
        self.litters.push(Litter { lanes, from, to });
    }

    /// Works out particles of a template as they are at birth.
    pub fn draw(&mut self, template: &Template, stream: &mut Stream) {
        let (count, place) = (self.len(), template.mean.position);
        self.dice.throw(template, None, count, stream);
        let places = &mut self.birthplaces;
        for_lanes!(count, |lane| places.set(lane, place));
        self.scatter(template);
    }

    /// Works out particles of a source as they are at birth.
    pub fn bear(&mut self, spring: &Spring, stream: &mut Stream) {
        let (count, source) = (self.len(), spring.source);
        self.dice.throw(&source.template, Some(source), count, stream);
        sample(spring.to, &self.dice, count, &mut self.late);
        if std::ptr::eq(spring.from, spring.to) || spring.from == spring.to {
            self.early.position.copy_from(&self.late.position, count);
        } else {
            sample(spring.from, &self.dice, count, &mut self.early);
            for lane in 0..count {
                let (earlier, heading) =
                    (self.early.velocity.get(lane), self.late.velocity.get(lane));
                let between = earlier.lerp(heading, self.moments[lane] as f32);
                self.late.velocity.set(lane, between.normalize_or(heading));
            }
        }
        if source.spread > 0.0 {
            let (cap, brood) = (1.0 - libm::cosf(source.spread.to_radians()), &mut *self);
            for_lanes!(count, |lane| {
                let (rows, headings) = (&brood.dice.rows, &mut brood.late.velocity);
                let (cosine, turns) =
                    (1.0 - cap * rows[row::SPREAD][lane], rows[row::SPREAD + 1][lane]);
                headings.set(lane, around(headings.get(lane), cosine, turns));
            });
        }
        for Litter { lanes, from, to } in &self.litters {
            let (from, to, moments) = (*from, *to, &self.moments);
            let (early, late, places) =
                (&mut self.early, &self.late.position, &mut self.birthplaces);
            for_lanes!(in lanes.clone(), |lane| {
                let start = early.position.get(lane).as_dvec3() + from;
                let way = late.get(lane).as_dvec3() + to - start;
                early.velocity.set(lane, way.as_vec3());
                places.set(lane, (start + way * moments[lane]).as_vec3());
            });
        }
        self.scatter(&source.template);
        let (velocity, headings) = (&mut self.motion.velocity, &self.late.velocity);
        let speeds = &self.dice.rows[row::SPEED];
        for_lanes!(count, |lane| velocity.add(lane, headings.get(lane) * speeds[lane]));
        if source.inherit != 0.0 {
            let (velocity, ways) = (&mut self.motion.velocity, &self.early.velocity);
            let share = source.inherit / spring.seconds;
            for_lanes!(count, |lane| velocity.add(lane, ways.get(lane) * share));
        }
    }

    /// Gives each its own position round its birthplace, its velocity and its age.
    fn scatter(&mut self, template: &Template) {
        let (count, dice, mean) = (self.len(), &self.dice, template.mean.age);
        for (axis, places) in self.birthplaces.0.iter_mut().enumerate() {
            if let Values::Each(by) = dice.values(row::SCATTER + axis) {
                for_lanes!(count, |lane| places[lane] =
                    clamp(places[lane] + by[lane], f32::MIN, f32::MAX));
            }
        }
        let (motion, places) = (&mut self.motion, &self.birthplaces);
        for_lanes!(count, |lane| {
            motion.position.set(lane, places.get(lane));
            motion.velocity.set(lane, dice.vector(row::VELOCITY, lane));
        });
        let (ages, by) = (&mut self.ages, &dice.rows[row::AGE]);
        for_lanes!(count, |lane| {
            let age = mean + f64::from(by[lane]);
            ages[lane] = if age > 0.0 { age } else { 0.0 };
        });
    }

    /// Ages and moves each for the rest of the step, and returns those that stop being finite.
    pub fn fly(&mut self, solid: &Obstacles, seconds: f32, is_heard: bool) -> Mask {
        let (count, all) = (self.len(), Mask::first(self.len()));
        // The rest of a step is part of a whole one, but only as seen from what keeps still.
        let near = match solid.travel() {
            false => solid.near(&self.motion, count, Stride::of(seconds)) & all,
            true => all,
        };
        let brood = &mut *self;
        let mut lost = lanes_where!(count, |lane| {
            let (left, motion) = (1.0 - brood.moments[lane], &mut brood.motion);
            brood.ages[lane] += f64::from(seconds) * left;
            motion.position.add(lane, motion.velocity.get(lane) * (seconds * left as f32));
            !is_finite(motion.position.get(lane))
        });
        for lane in near.iter() {
            let (from, velocity) = (self.birthplaces.get(lane), self.motion.velocity.get(lane));
            let flight =
                Flight { from, velocity, added: Vec3::ZERO, begins: self.moments[lane], seconds };
            let incidents = &mut self.incidents;
            let mut note = |contact| incidents.push(Incident { lane, contact, fatal_at: None });
            let landing = flight.fly(solid, is_heard.then_some(&mut note));
            incidents.extend(landing.killed.map(|kill| Incident {
                lane,
                contact: kill.contact,
                fatal_at: Some(kill.moment),
            }));
            self.motion.position.set(lane, landing.position);
            self.motion.velocity.set(lane, landing.velocity);
            lost.set(lane, !(landing.position.is_finite() && landing.velocity.is_finite()));
        }
        lost & all
    }

    /// Where a newborn that has flown came from, and the shares of the step that it lived between.
    pub fn way(&self, lane: usize) -> (Vec3, Range<f64>) {
        let last = self.incidents[..self.incidents.partition_point(|i| i.lane <= lane)].last();
        let end = last.filter(|incident| incident.lane == lane).and_then(|i| i.fatal_at);
        (self.birthplaces.get(lane), self.moments[lane]..end.unwrap_or(1.0))
    }

    /// Brings the attributes into their ranges, and into the form that blocks keep. Call it once.
    pub fn finish(&mut self, template: &Template) {
        let (count, dice, ages) = (self.len(), &mut self.dice, &self.ages);
        for channel in row::COLOR..row::COLOR + 3 {
            if dice.varies(row::BRIGHTNESS) {
                let (light, factor) = dice.vary_with(channel, row::BRIGHTNESS, count);
                for_lanes!(count, |lane| light[lane] *= max(0.0, factor[lane]));
            }
            dice.confine(channel, count, f32::MAX);
        }
        dice.confine(row::COLOR + 3, count, 1.0);
        dice.confine(row::SIZE, count, f32::MAX);
        if template.mean.spin != 0.0 || dice.varies(row::SPIN) {
            let (angles, spins) = dice.vary_with(row::ROTATION, row::SPIN, count);
            for_lanes!(count, |lane| {
                angles[lane] =
                    (f64::from(angles[lane]) - f64::from(spins[lane]) * ages[lane]) as f32;
            });
        }
    }

    #[inline]
    pub fn newborns<'a>(&'a self, template: &'a Template, are_timed: bool) -> Newborns<'a> {
        let of = |row| self.dice.values(row);
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| of(row::COLOR + channel));
        let [x, y, z] = template.mean.acceleration.to_array().map(Values::Same);
        let (size, rotation, spin) = (of(row::SIZE), of(row::ROTATION), of(row::SPIN));
        let (mass, lifetime) = (of(row::MASS), of(row::LIFETIME));
        Newborns {
            motion: &self.motion,
            birthplaces: &self.birthplaces,
            ages: &self.ages,
            columns: [red, green, blue, alpha, size, rotation, spin, mass, lifetime, x, y, z],
            user: template.mean.user,
            kind: &template.traits,
            are_timed,
        }
    }
}

/// A point of the shape and a heading for each lane.
fn sample(shape: &Shape, dice: &Dice, count: usize, samples: &mut Motion) {
    with_shape!(*shape, |shape| for_lanes!(in 0..count, |lane| {
        let (point, heading) = shape.sample(dice.vector(row::PLACE, lane));
        samples.position.set(lane, point);
        samples.velocity.set(lane, heading);
    }));
}
