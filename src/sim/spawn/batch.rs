//! Up to a block of new particles, worked out in vector loops before they join a system.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use glam::{DQuat, DVec3, Vec3};

use super::samples::{SpawnSamples, row};
use super::staging::{Destination, Staging};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, is_finite, max};
use crate::base::random::Stream;
use crate::geometry::turn::Slerp;
use crate::geometry::{Bounds, Sample, Shape, TriangleMesh, around, with_shape};
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::collision::sweep::{Sweep, Touch};
use crate::sim::event::Contact;
use crate::sim::kernel::Kernel;
use crate::sim::object::{Detail, Object, Placement};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Newborns;
use crate::sim::storage::column::{Column, ColumnValues};
use crate::sim::storage::motion::{HalfStep, Motion};
use crate::sim::storage::particles::on_clock;
use crate::sim::storage::shares::Shares;
use crate::sim::storage::sparse::SparseColumns;
use crate::sim::storage::strand::Strand;
use crate::sim::template::Template;
use crate::sim::timeline::BirthSchedule;

/// A source, and how it stands at the start and the end of a step.
#[derive(Clone, Copy)]
pub struct SourceSweep<'a> {
    pub source: &'a Object,
    pub from: &'a Placement,
    pub to: &'a Placement,
    pub seconds: f32,
}

/// The births of one source, or of one carrier, in one step.
struct SpawnRange {
    lanes: Range<usize>,
    /// The source's offset at the start and the end of the step.
    from: DVec3,
    to: DVec3,
    /// In a crowd, whose they are.
    slot: usize,
    strand: Strand,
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
    /// The lanes whose source is turned, and how it turns during the step.
    turns: Vec<(Range<usize>, Slerp)>,
    /// In a crowd, each lane's.
    pub ids: Lanes<u64>,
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
    staging: Staging,
    /// Touched a collider in the rest of the step.
    pub touched: Mask,
    /// Those of them that stick or lie flat.
    pub gripped: Vec<(usize, Touch)>,
    /// In order of lane.
    pub hits: Vec<NewbornContact>,
}

impl SpawnBatch {
    pub fn new() -> Self {
        Self {
            ranges: Vec::new(),
            turns: Vec::new(),
            ids: Lanes::splat(0),
            moments: Lanes::splat(0.0),
            samples: SpawnSamples::new(),
            late: Motion::REST,
            early: Motion::REST,
            motion: Motion::REST,
            birthplaces: Vectors::splat(0.0),
            ages: Lanes::splat(0.0),
            staging: Staging::new(),
            touched: Mask::NONE,
            gripped: Vec::new(),
            hits: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.ranges.last().map_or(0, |range| range.lanes.end)
    }

    pub fn clear(&mut self) {
        self.ranges.clear();
        self.turns.clear();
        self.hits.clear();
        self.gripped.clear();
        self.touched = Mask::NONE;
    }

    /// Reserves lanes for as many of these births of a schedule as fit.
    #[inline]
    pub fn reserve(
        &mut self,
        numbers: &mut Range<usize>,
        [from, to]: [DVec3; 2],
        schedule: BirthSchedule,
        template: &Template,
    ) {
        let lanes = self.len()..LANES.min(self.len() + numbers.len());
        for (place, number) in self.moments[lanes.clone()].iter_mut().zip(numbers.clone()) {
            *place = schedule.moment(number);
        }
        if template.kernel().is_some() {
            let (first, indexes) = (
                schedule.index as f64 + numbers.start as f64 - lanes.start as f64,
                &mut self.staging.indexes,
            );
            for_lanes!(in lanes.clone(), |lane| indexes[lane] = (first + f64::from(lane as i32)) as f32);
        }
        numbers.start += lanes.len();
        self.ranges.push(SpawnRange { lanes, from, to, slot: 0, strand: schedule.strand });
    }

    pub fn strand_of(&self, lane: usize) -> Strand {
        self.ranges[self.ranges.partition_point(|range| range.lanes.end <= lane)].strand
    }

    /// Says which member of a crowd the last lanes were reserved for, and how its source turns.
    #[inline]
    pub fn assign_last(&mut self, slot: usize, turns: [DQuat; 2]) {
        if let Some(range) = self.ranges.last_mut() {
            range.slot = slot;
            self.turns.extend(slerp(turns).map(|slerp| (range.lanes.clone(), slerp)));
        }
    }

    /// Gives an id to each newborn of a crowd but the `lost`.
    pub fn label(&mut self, shares: &mut Shares, lost: Mask) {
        for range in &self.ranges {
            range
                .lanes
                .clone()
                .filter(|lane| !lost.has(*lane))
                .for_each(|lane| self.ids[lane] = shares.add(range.slot));
        }
    }

    /// Where the newborns can get to in so many seconds.
    pub fn reach(&self, seconds: f32) -> Bounds {
        self.motion.reach(Mask::first(self.len()), seconds)
    }

    /// Works out particles of a template as they are at birth.
    pub fn sample_state(&mut self, template: &Template, stream: &mut Stream) {
        let (count, place) = (self.len(), template.mean.vector(Attribute::X));
        self.samples.sample(
            template,
            None,
            count,
            [(0..count, 0)].into_iter(),
            std::slice::from_mut(stream),
        );
        let places = &mut self.birthplaces;
        for_lanes!(count, |lane| places.set(lane, place));
        self.apply_deviations(template);
    }

    /// Works out particles of a source as they are at birth. There is one stream, or one for each slot of a crowd.
    pub fn sample_source(&mut self, sweep: &SourceSweep, streams: &mut [Stream]) {
        let (count, source) = (self.len(), sweep.source);
        let runs = self
            .ranges
            .chunk_by(|a, b| a.slot == b.slot)
            .map(|run| (run[0].lanes.start..run[run.len() - 1].lanes.end, run[0].slot));
        self.samples.sample(&source.template, Some(source), count, runs, streams);
        if let Some(Detail::Image(density, picture)) = &source.detail {
            self.samples.pick_pixels(density, picture.view(), count);
        }
        sample_shape(&sweep.to.shape, source.mesh(), &self.samples, count, &mut self.late);
        if std::ptr::eq(sweep.from, sweep.to) || sweep.from.shape == sweep.to.shape {
            self.early.position.copy_from(&self.late.position, count);
        } else {
            sample_shape(&sweep.from.shape, source.mesh(), &self.samples, count, &mut self.early);
            for lane in 0..count {
                let (earlier, heading) =
                    (self.early.velocity.get(lane), self.late.velocity.get(lane));
                let between = earlier.lerp(heading, self.moments[lane] as f32);
                self.late.velocity.set(lane, between.normalize_or(heading));
            }
        }
        self.turn(sweep);
        if source.spread > 0.0 {
            let (cap, batch) = (1.0 - libm::cosf(source.spread.to_radians()), &mut *self);
            for_lanes!(count, |lane| {
                let (rows, headings) = (&batch.samples.rows, &mut batch.late.velocity);
                let (cosine, turns) =
                    (1.0 - cap * rows[row::SPREAD][lane], rows[row::SPREAD + 1][lane]);
                headings.set(lane, around(headings.get(lane), cosine, turns));
            });
        }
        for SpawnRange { lanes, from, to, .. } in &self.ranges {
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
        for (lanes, turn) in self.turns.iter().filter(|_| source.inherit != 0.0) {
            let pivot = sweep.to.shape.anchor();
            lanes.clone().for_each(|lane| {
                self.early.velocity.add(
                    lane,
                    turn.velocity((self.late.position.get(lane) - pivot).as_dvec3()).as_vec3(),
                )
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

    /// Turns each point and heading as its source is turned at that birth, if it is at all.
    #[inline]
    fn turn(&mut self, SourceSweep { from, to, .. }: &SourceSweep) {
        self.turns.extend(
            slerp([from.turn, to.turn])
                .map(|slerp| (0..self.ranges.last().map_or(0, |range| range.lanes.end), slerp)),
        );
        for (lanes, slerp) in &self.turns {
            let pivots = [from, to].map(|placement| placement.shape.anchor());
            for lane in lanes.clone() {
                let turn = slerp.at(self.moments[lane]);
                let turned = |vector: Vec3| (turn * vector.as_dvec3()).as_vec3();
                for (points, pivot) in
                    [&mut self.early.position, &mut self.late.position].into_iter().zip(pivots)
                {
                    points.set(lane, pivot + turned(points.get(lane) - pivot));
                }
                self.late.velocity.set(lane, turned(self.late.velocity.get(lane)));
            }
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
            batch.ages[lane] = on_clock(batch.ages[lane] + f64::from(seconds) * left);
            motion.position.add(lane, motion.velocity.get(lane) * (seconds * left as f32));
            !is_finite(motion.position.get(lane))
        });
        for lane in near.iter() {
            let (from, velocity) = (self.birthplaces.get(lane), self.motion.velocity.get(lane));
            let particle =
                Sweep { velocity, begins: self.moments[lane], seconds, ..Sweep::resting(from) };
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
            self.touched.set(lane, end.touch.is_some());
            self.gripped.extend(end.touch.filter(Touch::grips).map(|touch| (lane, touch)));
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
        if let Some(rules) = &template.rules {
            self.staging.sample(rules, samples, ages, count);
            if let Some((colors, _)) = rules.palette.as_deref() {
                let channels = if colors.iter().all(|color| color.w == 1.0) { 3 } else { 4 };
                samples.tint(channels, count, |samples, lane| {
                    colors[((u64::from(samples.seeds[lane]) * colors.len() as u64) >> 32) as usize]
                });
            }
        }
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

    pub fn newborns<'a>(&'a self, template: &'a Template, are_timed: bool) -> Newborns<'a> {
        let (mut newborns, staged) = (
            sampled(&self.samples, &self.motion, &self.birthplaces, &self.ages, template),
            &self.staging.block,
        );
        if template.rules.is_some() {
            newborns.sparse = &staged.sparse;
        }
        if template.kernel().is_some() {
            (newborns.columns, newborns.user) =
                (staged.columns.each_ref().map(staged_values), staged_values(&staged.user));
        }
        Newborns { are_timed, ..newborns }
    }

    /// Finishes the particles, and runs their birth kernel. Returns those that it makes not finite.
    pub fn run_kernel(&mut self, template: &Template, kernel: &Kernel, to: &Destination) -> Mask {
        self.finish(template);
        let count = self.len();
        self.staging.run(
            kernel,
            &sampled(&self.samples, &self.motion, &self.birthplaces, &self.ages, template),
            count,
            to,
        );
        let (staged, motion, birthplaces, ages) =
            (&*self.staging.block, &mut self.motion, &mut self.birthplaces, &mut self.ages);
        motion.position.copy_from(&staged.motion.position, count);
        motion.velocity.copy_from(&staged.motion.velocity, count);
        birthplaces.copy_from(&staged.motion.position, count);
        for_lanes!(count, |lane| ages[lane] = 0.0 - staged.births[lane]);
        lanes_where!(count, |lane| !(is_finite(staged.motion.position.get(lane))
            & is_finite(staged.motion.velocity.get(lane))))
            & Mask::first(count)
    }

    /// Those that their birth kernel has marked as dead.
    pub fn doomed(&self, template: &Template) -> Mask {
        template.kernel().map_or(Mask::NONE, |_| self.staging.block.kill_pending)
    }
}

/// `None` for a source that is not turned at either end of the step.
#[inline]
fn slerp(turns: [DQuat; 2]) -> Option<Slerp> {
    (turns != [DQuat::IDENTITY; 2]).then(|| Slerp::new(turns[0], turns[1]))
}

/// A point of the shape and a heading for each lane.
fn sample_shape(
    shape: &Shape,
    mesh: Option<&Arc<TriangleMesh>>,
    samples: &SpawnSamples,
    count: usize,
    points: &mut Motion,
) {
    if let Some((mesh, place)) = mesh.map(|mesh| (mesh, shape.anchor())) {
        return (0..count).for_each(|lane| {
            let (point, heading) = mesh.sample(samples.vector(row::PLACE, lane));
            points.position.set(lane, place + point);
            points.velocity.set(lane, heading);
        });
    }
    with_shape!(*shape, |shape| for_lanes!(in 0..count, |lane| {
        let (point, heading) = shape.sample(samples.vector(row::PLACE, lane));
        points.position.set(lane, point);
        points.velocity.set(lane, heading);
    }));
}

#[inline(always)]
fn sampled<'a>(
    samples: &'a SpawnSamples,
    motion: &'a Motion,
    birthplaces: &'a Vectors,
    ages: &'a Lanes<f64>,
    template: &'a Template,
) -> Newborns<'a> {
    let columns = Attribute::COLUMNS.map(|attribute| samples.values(row::of(attribute)));
    let (user, kind) = (ColumnValues::Same(template.mean.user), &template.traits);
    Newborns {
        motion,
        birthplaces,
        ages,
        columns,
        user,
        sparse: SparseColumns::NONE,
        kind,
        are_timed: false,
    }
}

/// A block that was filled at once has no runs.
fn staged_values<T: NoUninit>(column: &Column<T>) -> ColumnValues<'_, T> {
    if let Column::Each(lanes) = column {
        ColumnValues::Each(lanes)
    } else {
        ColumnValues::Same(column.get(0))
    }
}
