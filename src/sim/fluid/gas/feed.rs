//! Feeds: smoke, heat, fuel and motion, from a source's shape or from particles.

use std::ops::Range;

use dps_common::budget::Budget;
use glam::{DVec3, Vec3};

use super::links::{self, Links};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::maths::{self, clamp};
use crate::base::property::{Properties, Property, Range as Accepted, Slot};
use crate::base::stored::stored;
use crate::base::{noise, parallel};
use crate::geometry::pose::Pose;
use crate::geometry::{Body, Bounds, Collide, Extent, Sample, Shape};
use crate::sim::air::lattice::{Coordinates, cells_in};
use crate::sim::air::{Air, GREATEST};
use crate::sim::object::{Action, Object};
use crate::sim::skin::Skin;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::particles::Particles;

/// What moves is laid down at up to so many places along its way.
const MOST_STAMPS: f32 = 16.0;
/// The most points of a thin shape that are tried.
const MOST_SAMPLES: f32 = 400_000.0;
/// With a `swirl` of 1, fed air is shaken by so many cells a second, each second.
const SHAKING: f32 = 80.0;
/// The cells of a solid shape that are worked out at once, on all threads.
const BATCH: usize = 8192;

#[derive(Clone, Debug)]
pub struct Feed {
    /// A source, or a particle system.
    pub from: Handle,
    /// Of smoke, heat and fuel, each second.
    pub rates: [f32; 3],
    pub push: f32,
    pub enabled: bool,
    /// Where its source was at the last iteration, and how often that had jumped.
    pub last: Option<(DVec3, u64)>,
}

impl Feed {
    pub fn new(from: Handle) -> Self {
        Self { from, rates: [0.0; 3], push: 0.0, enabled: true, last: None }
    }
}

impl Properties for Feed {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let [smoke, heat, fuel] = &mut self.rates;
        vec![
            Property::number("smoke", smoke, Accepted::Any),
            Property::number("heat", heat, Accepted::Any),
            Property::number("fuel", fuel, Accepted::Any),
            Property::number("push", &mut self.push, Accepted::NotNegative),
            Property::new("enabled", Slot::Flag(&mut self.enabled)),
        ]
    }
}

stored!(Feed { from, rates, push, enabled, last } where |feed| feed.clone().validate().is_ok());

/// A source, as it is in one iteration.
pub struct FedShape<'a> {
    pub source: &'a Object,
    /// What takes the place of its shape.
    pub skin: Option<&'a Skin>,
    /// Of its instance.
    pub pose: Pose,
    /// How far it has come in the iteration, and at what velocity.
    pub travel: Vec3,
    pub velocity: Vec3,
}

pub enum Supplier<'a> {
    Shape(FedShape<'a>),
    Particles(&'a Particles),
}

/// What one feed gives in one iteration.
pub struct Supply<'a> {
    pub feed: Feed,
    pub supplier: Supplier<'a>,
    /// The seconds at its full rates that this comes to.
    pub seconds: f32,
}

/// What one cell is fed.
#[derive(Clone, Copy)]
struct Portion {
    index: usize,
    seconds: f32,
    /// The velocity that it is pushed toward, and what is added to that at random.
    target: Vec3,
    shake: Vec3,
}

/// Lays a feed down in cells.
struct Stamp<'a> {
    air: &'a mut Air,
    links: &'a Links,
    feed: &'a Feed,
    /// The speed in cells that a second's feeding adds at random, so that a plume soon breaks up.
    shaking: f32,
}

impl Stamp<'_> {
    /// What feeding a cell for so many seconds comes to, if anything.
    fn portion(
        &self,
        cell: Coordinates,
        seconds: f32,
        velocity: impl FnOnce() -> Vec3,
    ) -> Option<Portion> {
        let Air { grid, age, .. } = &*self.air;
        let index = grid.lattice.index(cell);
        if seconds <= 0.0 || self.links[index] & links::AIR == 0 {
            return None;
        }
        let target = if self.feed.push > 0.0 { velocity() / grid.cell } else { Vec3::ZERO };
        let mut shake = Vec3::ZERO;
        if self.shaking > 0.0 {
            let drift = (*age % 1000.0) as f32 * Vec3::new(1.3, -3.1, 1.7);
            let place = Vec3::from(cell.map(|at| at as f32)) * 0.23 + drift;
            for axis in 0..grid.lattice.axes {
                shake[axis] = noise::value(place + 17.3 * axis as f32) * (self.shaking * seconds);
            }
        }
        Some(Portion { index, seconds, target, shake })
    }

    fn add(&mut self, portion: Option<Portion>) {
        let Some(Portion { index, seconds, target, shake }) = portion else { return };
        let Air { grid, amounts, velocity: speeds, .. } = &mut *self.air;
        for (field, rate) in amounts.iter_mut().zip(self.feed.rates) {
            field[index] = clamp(field[index] + rate * seconds, 0.0, GREATEST);
        }
        if self.feed.push > 0.0 {
            // Each face is shared by two cells.
            let share = 1.0 - maths::exp(-0.5 * self.feed.push * seconds);
            for (axis, field) in speeds.iter_mut().enumerate() {
                for face in [index, index + grid.lattice.strides[axis]] {
                    field[face] += (clamp(target[axis], -GREATEST, GREATEST) - field[face]) * share;
                }
            }
        }
        if self.shaking > 0.0 {
            for (axis, field) in speeds.iter_mut().enumerate() {
                field[index] += shake[axis];
            }
        }
    }

    /// How many places along a way are to be stamped.
    fn stamps(&self, travel: Vec3) -> impl Iterator<Item = (Vec3, f32)> + use<> {
        let count = (travel.length() / self.air.grid.cell).ceil().clamp(1.0, MOST_STAMPS);
        (0..count as usize).map(move |stamp| (travel * (stamp as f32 / -count), count.recip()))
    }

    fn shape(&mut self, fed: &FedShape, seconds: f32, budget: &Budget) -> Result<()> {
        let Object { placement, .. } = fed.source;
        let shape = &placement.shape;
        let own_bounds = match (fed.skin, fed.source.mesh()) {
            (Some(skin), _) => skin.bounds().shifted(fed.skin_origin()),
            (None, Some(mesh)) => mesh.bounds.shifted(shape.anchor()),
            (None, None) => shape.bounds().unwrap_or(Bounds::around(shape.anchor(), Vec3::ZERO)),
        };
        let sides = own_bounds.size() / self.air.grid.cell;
        let is_solid = fed.skin.is_none() && shape.body() == Body::Solid;
        let is_sheet = self.air.grid.is_flat() && matches!(shape, Shape::Cube(_));
        let is_thick = is_solid && sides.min_element() >= 1.0;
        for (back, share) in self.stamps(fed.travel) {
            let outward =
                glam::Affine3A::from_translation(back) * fed.pose.affine() * placement.transform();
            if is_thick || is_sheet && fed.skin.is_none() && sides.truncate().min_element() >= 1.0 {
                let cells = self.air.grid.touched_by(own_bounds.transformed(&outward));
                self.solid(fed, outward, cells, seconds * share, budget);
            } else {
                let area = sides.x * sides.y + sides.y * sides.z + sides.z * sides.x;
                let samples = (16.0 * (area + sides.element_sum())).clamp(1.0, MOST_SAMPLES);
                self.thin(fed, outward, samples as u32, seconds * share);
            }
            budget.check()?;
        }
        Ok(())
    }

    /// Feeds each cell by the share of it that a shape fills.
    fn solid(
        &mut self,
        fed: &FedShape,
        outward: glam::Affine3A,
        cells: [Range<usize>; 3],
        seconds: f32,
        budget: &Budget,
    ) {
        let grid = self.air.grid;
        let shape = &fed.source.placement.shape;
        let inward = outward.inverse();
        let reach =
            Vec3::splat(grid.cell / 4.0).with_z(if grid.is_flat() { 0.0 } else { grid.cell / 4.0 });
        let parts =
            Bounds::around(Vec3::ZERO, reach).corners().map(|part| inward.transform_vector3(part));
        let filled = |point: Vec3| match shape.distance(point) {
            distance if distance > grid.cell / 2.0 => 0,
            distance if distance < -grid.cell / 2.0 => parts.len(),
            _ => parts
                .iter()
                .filter(|part| shape.distance(point + **part) <= 1e-4 * grid.cell)
                .count(),
        };

        let mut cells = cells_in(cells).peekable();
        let mut batch = Vec::new();
        while cells.peek().is_some() && !budget.is_expired() {
            batch.extend(cells.by_ref().take(BATCH).map(|cell| (cell, None)));
            parallel::for_each(&mut batch, 70.0, |_, (cell, portion)| {
                let point = inward.transform_point3(grid.center(*cell));
                let seconds = seconds * filled(point) as f32 / parts.len() as f32;
                let heading = || outward.transform_vector3(shape.heading_at(point));
                *portion = self.portion(*cell, seconds, || fed.birth_velocity(heading()));
            });
            batch.drain(..).for_each(|(_, portion)| self.add(portion));
        }
    }

    /// Feeds each cell that a shape passes through, as if it were a cell thick.
    fn thin(&mut self, fed: &FedShape, outward: glam::Affine3A, samples: u32, seconds: f32) {
        let grid = self.air.grid;
        let mut touched = Vec::new();
        for number in 0..samples {
            // Steps by the powers of this root fill a cube most evenly.
            let steps =
                DVec3::new(0.819_172_513_396_164, 0.671_043_606_703_789, 0.549_700_477_901_97);
            let random = (steps * f64::from(number) + 0.5).map(|x| x - maths::whole_part(x));
            let (point, heading) = fed.sample(random.as_vec3().min(Vec3::splat(0.999_999)));
            let place = grid.in_cells(outward.transform_point3(point));
            if (place.cmpge(Vec3::ZERO) & place.cmple(grid.counts())).all() {
                let cell = place.min(grid.counts() - 1.0).to_array().map(|at| at as usize);
                touched.push((cell, heading));
            }
        }
        touched.sort_by_key(|(cell, _)| grid.lattice.index(*cell));
        for alike in touched.chunk_by(|a, b| a.0 == b.0) {
            let heading = || alike.iter().map(|(_, own)| *own).sum::<Vec3>() / alike.len() as f32;
            let velocity = || fed.birth_velocity(outward.transform_vector3(heading()));
            self.add(self.portion(alike[0].0, seconds, velocity));
        }
    }

    fn particles(&mut self, particles: &Particles, seconds: f32, budget: &Budget) -> Result<()> {
        let grid = self.air.grid;
        for (block, lane) in particles.living().take_while(|_| !budget.is_expired()) {
            let velocity = block.motion.velocity.get(lane);
            let radius = (block.column(Attribute::Size).get(lane) / 2.0).max(grid.cell / 2.0);
            let reach = radius + grid.cell / 2.0;
            for (back, share) in self.stamps(velocity * seconds) {
                let center = block.motion.position.get(lane) + back;
                for cell in cells_in(grid.touched_by(Bounds::around(center, Vec3::splat(reach)))) {
                    let filled =
                        clamp((reach - grid.center(cell).distance(center)) / grid.cell, 0.0, 1.0);
                    self.add(self.portion(cell, seconds * share * filled, || velocity));
                }
            }
        }
        Ok(budget.check()?)
    }
}

impl FedShape<'_> {
    fn skin_origin(&self) -> Vec3 {
        let is_posed = self.skin.is_some_and(|skin| skin.is_posed);
        if is_posed { self.source.placement.shape.anchor() } else { Vec3::ZERO }
    }

    /// A point and a heading, in the shape's own coordinates.
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let shape = &self.source.placement.shape;
        if let Some(skin) = self.skin {
            let ([_, point], normal) = skin.sample(random, false);
            return (point + self.skin_origin(), normal);
        }
        let Some(mesh) = self.source.mesh() else { return shape.sample(random) };
        let (point, normal) = mesh.sample(random);
        (point + shape.anchor(), normal)
    }

    /// The mean of the births that have a heading.
    fn birth_velocity(&self, heading: Vec3) -> Vec3 {
        let Object { action, template, inherit, .. } = self.source;
        let speed = if let Action::Source { speed, .. } = action { *speed } else { 0.0 };
        let of_state = self.pose.vector(template.mean.vector(Attribute::VelocityX).as_dvec3());
        of_state.as_vec3() + heading * speed + self.velocity * *inherit
    }
}

impl Supply<'_> {
    /// Gives the air this share of it.
    pub fn give(
        &self,
        share: f32,
        air: &mut Air,
        links: &Links,
        swirl: f32,
        budget: &Budget,
    ) -> Result<()> {
        let feed = &self.feed;
        let is_giving = feed.rates.iter().any(|rate| *rate > 0.0);
        let shaking = maths::when(is_giving, SHAKING * swirl.min(2.0));
        let mut stamp = Stamp { air, links, feed, shaking };
        match &self.supplier {
            Supplier::Shape(fed) => stamp.shape(fed, self.seconds * share, budget),
            Supplier::Particles(particles) => {
                stamp.particles(particles, self.seconds * share, budget)
            }
        }
    }
}
