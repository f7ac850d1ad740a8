//! Up to a block of new particles, worked out in vector loops before they join a system.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use glam::{DQuat, DVec3, Vec3, Vec4};

use super::bequest::Bequest;
use super::samples::{SpawnSamples, row};
use super::staging::Staging;
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, is_finite, max};
use crate::geometry::pose::Pose;
use crate::geometry::turn::Slerp;
use crate::geometry::{Body, Extent, Sample, Shape, TriangleMesh, around, with_shape};
use crate::sim::air::Airs;
use crate::sim::carriers::CarrierPath;
use crate::sim::collision::game::{Flight, GameLayer, Landing};
use crate::sim::collision::layers::{Layers, Paths};
use crate::sim::collision::sweep::{Sweep, Touch};
use crate::sim::event::Contact;
use crate::sim::kernel::{Kernel, ParentField};
use crate::sim::object::{Detail, Object, Placement};
use crate::sim::skin::Skin;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Newborns};
use crate::sim::storage::column::{Column, ColumnValues};
use crate::sim::storage::frames::Frames;
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::motion::{FusedVelocityStep, Motion};
use crate::sim::storage::mounts::Mounts;
use crate::sim::storage::particle::Traits;
use crate::sim::storage::particles::on_clock;
use crate::sim::storage::rows::{RowSet, RowStep, row_at};
use crate::sim::storage::sparse::SparseColumns;
use crate::sim::storage::strand::Strand;
use crate::sim::storage::system::Share;
use crate::sim::template::Template;
use crate::sim::timeline::BirthSchedule;

/// A source, and how it stands at the start and the end of a step.
#[derive(Clone, Copy)]
pub struct SourceSweep<'a> {
    pub source: &'a Object,
    pub from: &'a Placement,
    pub to: &'a Placement,
    pub seconds: f32,
    /// Where each row's instance is, if the births are to be worked out in its frame, and whether
    /// that travels in this step.
    pub frames: Option<(&'a Frames, bool)>,
    /// What takes the place of its shape, and whether that travels in this step.
    pub skin: Option<(&'a Skin, bool)>,
}

impl SourceSweep<'_> {
    /// A row's poses at the start and the end of the step, unless its frame is that of its
    /// particles.
    pub fn poses(&self, row: usize) -> Option<[&Pose; 2]> {
        let (frames, travels) = self.frames.filter(|(frames, _)| frames.displaced.has(row))?;
        let poses = frames.inward(row);
        Some([&poses[usize::from(!travels)], &poses[1]])
    }
}

/// The births that one row is owed in a step.
#[derive(Clone, Copy)]
pub struct DueBirths<'a> {
    pub row: usize,
    pub schedule: &'a BirthSchedule,
    /// If a carrier gives them, the source's offsets at the step's start and end.
    pub carried: Option<&'a [DVec3; 2]>,
    /// What else they take from it, and the values that their kernel reads of it.
    pub bequest: Option<(&'a Bequest, &'a [f32])>,
}

impl<'a> DueBirths<'a> {
    pub fn plain(row: usize, schedule: &'a BirthSchedule) -> Self {
        Self { row, schedule, carried: None, bequest: None }
    }
}

/// What a batch has to note of each birth, beside its id and its moment.
#[derive(Clone, Copy)]
pub struct Needs {
    indexes: bool,
    strands: bool,
}

impl Needs {
    pub fn of(template: &Template) -> Self {
        Self { indexes: template.kernel().is_some(), strands: template.is_ribbon }
    }
}

/// A contact in the rest of a newborn's step.
pub struct NewbornContact {
    pub lane: usize,
    pub contact: Contact,
    /// The share of the step that had gone, if it died of it.
    pub fatal_at: Option<f64>,
}

pub struct SpawnBatch {
    /// If carriers give the births, each lane's offsets at the start and the end of the step.
    /// Otherwise all have their source's.
    carried: [[Lanes<f64>; 3]; 2],
    is_carried: bool,
    /// If they are joined in ribbons, where each stretch of lanes ends, and its strand.
    strands: Vec<(usize, Strand)>,
    /// If they have bequests, the stretch of lanes that has each.
    bequests: Vec<(Range<usize>, Bequest)>,
    /// The length of the step, for what a kernel reads of carriers.
    dt: f64,
    /// The stretches of lanes that are one row's.
    runs: Vec<(Range<usize>, usize)>,
    len: usize,
    /// The lanes whose instance is turned, each with that turn.
    pub turns: Vec<(usize, DQuat)>,
    pub ids: Lanes<u64>,
    /// The rows that have lanes in it.
    rows: RowSet,
    /// The share of the step that has gone at each birth.
    moments: Lanes<f64>,
    samples: SpawnSamples,
    /// Points of the source's shape, with their headings: at the end of the step, and at its start.
    /// `early.velocity` is then reused for the displacement from early to late.
    late: Motion,
    early: Motion,
    motion: Motion,
    birthplaces: Vectors,
    /// Those in the script's coordinates, for births with bequests.
    starts: Vectors,
    ages: Lanes<f64>,
    staging: Staging,
    /// Touched a collider in the rest of the step.
    pub touched: Mask,
    /// Those of them that stick or lie flat.
    pub gripped: Vec<(usize, Touch)>,
    /// In order of lane.
    pub hits: Vec<NewbornContact>,
    /// The points of the source's shape, where those are not left to chance.
    pub points: Vec<Vec3>,
}

impl SpawnBatch {
    pub fn new() -> Self {
        Self {
            carried: [[Lanes::splat(0.0); 3]; 2],
            is_carried: false,
            strands: Vec::new(),
            bequests: Vec::new(),
            dt: 0.0,
            runs: Vec::new(),
            len: 0,
            turns: Vec::new(),
            ids: Lanes::splat(0),
            rows: RowSet::NONE,
            moments: Lanes::splat(0.0),
            samples: SpawnSamples::new(),
            late: Motion::REST,
            early: Motion::REST,
            motion: Motion::REST,
            birthplaces: Vectors::splat(0.0),
            starts: Vectors::splat(0.0),
            ages: Lanes::splat(0.0),
            staging: Staging::new(),
            touched: Mask::NONE,
            gripped: Vec::new(),
            hits: Vec::new(),
            points: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.is_carried = false;
        self.strands.clear();
        self.bequests.clear();
        self.runs.clear();
        self.len = 0;
        self.turns.clear();
        self.rows = RowSet::NONE;
        self.hits.clear();
        self.points.clear();
        self.gripped.clear();
        self.touched = Mask::NONE;
    }

    /// Gives the next lanes to the births with these ids, of which the first has this number in its
    /// schedule.
    #[inline(always)]
    pub fn reserve(&mut self, ids: Range<u64>, first: usize, due: DueBirths, needs: Needs) {
        let DueBirths { row, schedule, carried, bequest } = due;
        let start = self.len;
        if ids.is_empty() {
            return;
        }
        for (id, number) in ids.zip(first..) {
            let lane = self.len % LANES;
            self.moments[lane] = schedule.moment(number);
            self.ids[lane] = id;
            if needs.indexes {
                let index = schedule.index as f64 + f64::from(number as i32);
                self.staging.indexes[lane] = index as f32;
            }
            for (axes, offset) in self.carried.iter_mut().zip(carried.into_iter().flatten()) {
                [axes[0][lane], axes[1][lane], axes[2][lane]] = offset.to_array();
            }
            self.len += 1;
        }
        self.is_carried = carried.is_some();
        if let Some((bequest, values)) = bequest {
            self.note_bequest(start..self.len, bequest, values);
        }
        match self.runs.last_mut() {
            Some((run, last)) if *last == row => run.end = self.len,
            _ => {
                self.runs.push((start..self.len, row));
                self.rows.set(row, true);
            }
        }
        if needs.strands {
            self.strands.push((self.len, schedule.strand));
        }
    }

    /// Says what the births to come read of their carriers, in a step of `dt`.
    pub fn expect_parents(&mut self, fields: &[ParentField], dt: f64) {
        self.dt = dt;
        self.staging.parents.clear();
        self.staging.parents.extend(fields.iter().map(|field| (*field, Lanes::splat(0.0))));
    }

    fn note_bequest(&mut self, lanes: Range<usize>, bequest: &Bequest, values: &[f32]) {
        for ((field, column), value) in self.staging.parents.iter_mut().zip(values) {
            lanes.clone().for_each(|lane| {
                column[lane] = bequest.field_at(*field, *value, self.moments[lane], self.dt)
            });
        }
        self.bequests.push((lanes, *bequest));
    }

    /// Scales and turns the births that were worked out round the origin, and puts the free ones on their paths.
    pub fn apply_bequests(&mut self, sweep: &SourceSweep) {
        let Object { inherit, template, .. } = sweep.source;
        let is_turned = template.traits.as_deref().is_some_and(Traits::is_turned);
        for (lanes, bequest) in self.bequests.iter().filter(|(_, bequest)| bequest.is_framed) {
            let inherited =
                (bequest.path[1] - bequest.path[0]) * f64::from(inherit / sweep.seconds);
            for lane in lanes.clone() {
                let turn = bequest.turn_at(self.moments[lane]);
                let mut place = turn * (self.birthplaces.get(lane) * bequest.scale).as_dvec3();
                let mut velocity =
                    turn * (self.motion.velocity.get(lane) * bequest.scale).as_dvec3();
                if !bequest.is_attached {
                    place += bequest.place_at(self.moments[lane]);
                    velocity += inherited;
                }
                self.birthplaces.set(lane, place.as_vec3());
                self.motion.position.set(lane, place.as_vec3());
                self.motion.velocity.set(lane, velocity.as_vec3());
                self.turns.extend((is_turned && turn != DQuat::IDENTITY).then_some((lane, turn)));
            }
        }
    }

    /// Has the newborns from the lane `first` on, which have joined a block at `lanes`, take their bequests.
    pub fn settle_bequests(
        &mut self,
        block: &mut Block,
        lanes: Range<usize>,
        first: usize,
        mounts: &Mounts,
    ) {
        let end = first + lanes.len();
        let skipped = self.bequests.partition_point(|(own, _)| own.end <= first);
        for (own, bequest) in self.bequests[skipped..].iter().take_while(|(own, _)| own.start < end)
        {
            for born in own.start.max(first)..own.end.min(end) {
                let birth = (self.birthplaces.get(born), self.moments[born]);
                let start = bequest.settle(
                    block,
                    lanes.start + born - first,
                    birth,
                    self.dt as f32,
                    mounts,
                );
                self.starts.set(born, start);
            }
        }
    }

    pub fn strand_of(&self, lane: usize) -> Strand {
        self.strands[self.strands.partition_point(|(end, _)| *end <= lane)].1
    }

    /// Works out particles of a template as they are at birth.
    pub fn sample_state(&mut self, template: &Template, shares: &mut [Share]) {
        let count = self.len();
        let place = template.mean.vector(Attribute::X);
        let runs = self.runs.iter().cloned();
        self.samples.sample(template, None, count, runs, shares);
        let places = &mut self.birthplaces;
        for_lanes!(count, |lane| places.set(lane, place));
        self.apply_deviations(template);
    }

    /// Works out particles of a source as they are at birth, in the frame of their instance.
    pub fn sample_source(&mut self, sweep: &SourceSweep, shares: &mut [Share]) {
        let count = self.len();
        let source = sweep.source;
        let runs = self.runs.iter().cloned();
        self.samples.sample(&source.template, Some(source), count, runs, shares);
        if let Some(Detail::Image(density, picture)) = &source.detail {
            self.samples.pick_pixels(density, picture.view(), count);
        }
        match sweep.skin {
            Some((skin, travels)) => self.sample_skin(skin, travels, sweep),
            None => self.sample_shapes(sweep),
        }
        let turn = (sweep.from.turn != DQuat::IDENTITY || sweep.to.turn != DQuat::IDENTITY)
            .then(|| Slerp::new(sweep.from.turn, sweep.to.turn));
        turn.as_ref().inspect(|turn| self.turn(sweep, turn));
        if source.spread > 0.0 {
            let cap = 1.0 - libm::cosf(source.spread.to_radians());
            let batch = &mut *self;
            for_lanes!(count, |lane| {
                let rows = &batch.samples.rows;
                let headings = &mut batch.late.velocity;
                let cosine = 1.0 - cap * rows[row::SPREAD][lane];
                let turns = rows[row::SPREAD + 1][lane];
                headings.set(lane, around(headings.get(lane), cosine, turns));
            });
        }
        self.place(sweep);
        if let Some(turn) = turn.filter(|_| source.inherit != 0.0) {
            let pivot = sweep.to.shape.anchor();
            for lane in 0..count {
                let arm = self.late.position.get(lane) - pivot;
                self.early.velocity.add(lane, turn.velocity(arm.as_dvec3()).as_vec3());
            }
        }
        self.apply_deviations(&source.template);
        let velocity = &mut self.motion.velocity;
        let headings = &self.late.velocity;
        let speeds = &self.samples.rows[row::SPEED];
        for_lanes!(count, |lane| velocity.add(lane, headings.get(lane) * speeds[lane]));
        if source.inherit != 0.0 {
            let velocity = &mut self.motion.velocity;
            let displacements = &self.early.velocity;
            let share = source.inherit / sweep.seconds;
            for_lanes!(count, |lane| velocity.add(lane, displacements.get(lane) * share));
        }
    }

    /// Picks the early and the late points of a source's shape.
    #[inline]
    fn sample_shapes(&mut self, sweep: &SourceSweep) {
        let count = self.len();
        let source = sweep.source;
        sample_shape(&sweep.to.shape, source.mesh(), &self.samples, count, &mut self.late);
        for (lane, point) in self.points.iter().enumerate() {
            self.late.position.set(lane, *point);
            if sweep.to.shape.body() == Body::Solid {
                self.late.velocity.set(lane, sweep.to.shape.heading_at(*point));
            }
        }
        if std::ptr::eq(sweep.from, sweep.to) || sweep.from.shape == sweep.to.shape {
            self.early.position.copy_from(&self.late.position, count);
        } else {
            sample_shape(&sweep.from.shape, source.mesh(), &self.samples, count, &mut self.early);
            for lane in 0..count {
                let earlier = self.early.velocity.get(lane);
                let heading = self.late.velocity.get(lane);
                let between = earlier.lerp(heading, self.moments[lane] as f32);
                self.late.velocity.set(lane, between.normalize_or(heading));
            }
        }
    }

    fn sample_skin(&mut self, skin: &Skin, travels: bool, sweep: &SourceSweep) {
        let [from, to] = [sweep.from, sweep.to]
            .map(|own| if skin.is_posed { own.shape.anchor() } else { Vec3::ZERO });
        for lane in 0..self.len() {
            let ([early, late], normal) =
                skin.sample(self.samples.vector(row::PLACE, lane), travels);
            self.early.position.set(lane, from + early);
            self.late.position.set(lane, to + late);
            self.late.velocity.set(lane, normal);
        }
    }

    /// Puts each on its way from the early point to the late one, and leaves that way in
    /// `early.velocity`.
    fn place(&mut self, sweep: &SourceSweep) {
        let count = self.len;
        for axis in 0..3 {
            let early = &self.early.position.0[axis];
            let late = &self.late.position.0[axis];
            let ways = &mut self.early.velocity.0[axis];
            let places = &mut self.birthplaces.0[axis];
            let moments = &self.moments;
            macro_rules! place {
                ($lane:ident, $from:expr, $to:expr) => {{
                    let start = f64::from(early[$lane]) + $from;
                    let way = f64::from(late[$lane]) + $to - start;
                    ways[$lane] = way as f32;
                    places[$lane] = (start + way * moments[$lane]) as f32;
                }};
            }
            if self.is_carried {
                let [from, to] = self.carried.each_ref().map(|axes| &axes[axis]);
                for_lanes!(count, |lane| place!(lane, from[lane], to[lane]));
            } else {
                let [from, to] = [sweep.from, sweep.to].map(|placement| placement.offset[axis]);
                for_lanes!(count, |lane| place!(lane, from, to));
            }
        }
    }

    /// Turns each point and heading as its source is turned at that birth.
    fn turn(&mut self, SourceSweep { from, to, .. }: &SourceSweep, slerp: &Slerp) {
        let pivots = [from, to].map(|placement| placement.shape.anchor());
        for lane in 0..self.len() {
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

    /// Takes each newborn from its instance's frame, as that stands at its birth, to the
    /// coordinates of the particles.
    pub fn leave_frames(&mut self, sweep: &SourceSweep) {
        let Object { inherit, template, .. } = sweep.source;
        let has_orientation = template.traits.as_deref().is_some_and(Traits::is_turned);
        let inherited = f64::from(inherit / sweep.seconds);
        for (lanes, row) in &self.runs {
            let Some([from, to]) = sweep.poses(*row) else { continue };
            let slerp = (from.turn != DQuat::IDENTITY || to.turn != DQuat::IDENTITY)
                .then(|| Slerp::new(from.turn, to.turn));
            for lane in lanes.clone() {
                let mut arm = self.birthplaces.get(lane).as_dvec3();
                let mut velocity = self.motion.velocity.get(lane).as_dvec3();
                let mut travel = to.position - from.position;
                let origin = from.position + travel * self.moments[lane];
                if let Some(slerp) = &slerp {
                    let turn = slerp.at(self.moments[lane]);
                    arm = turn * arm;
                    velocity = turn * velocity;
                    travel += slerp.velocity(arm);
                    self.turns.extend(has_orientation.then_some((lane, turn)));
                }
                self.birthplaces.set(lane, (origin + arm).as_vec3());
                self.motion.position.set(lane, (origin + arm).as_vec3());
                self.motion.velocity.set(lane, (velocity + travel * inherited).as_vec3());
            }
        }
    }

    /// Gives each its own position round its birthplace, its velocity and its age.
    fn apply_deviations(&mut self, template: &Template) {
        let count = self.len();
        let samples = &self.samples;
        let mean = template.mean.age;
        for (axis, places) in self.birthplaces.0.iter_mut().enumerate() {
            if let ColumnValues::Each(by) = samples.values(row::POSITION + axis) {
                for_lanes!(count, |lane| places[lane] =
                    clamp(places[lane] + by[lane], f32::MIN, f32::MAX));
            }
        }
        let motion = &mut self.motion;
        let places = &self.birthplaces;
        for_lanes!(count, |lane| {
            motion.position.set(lane, places.get(lane));
            motion.velocity.set(lane, samples.vector(row::VELOCITY, lane));
        });
        let ages = &mut self.ages;
        let by = &samples.rows[row::AGE];
        for_lanes!(count, |lane| {
            let age = mean + f64::from(by[lane]);
            ages[lane] = if age > 0.0 { age } else { 0.0 };
        });
    }

    /// Ages and moves each for the rest of the step, and returns those that stop being finite.
    pub fn advance(&mut self, solid: &Layers, seconds: f32, is_subscribed: bool) -> Mask {
        let count = self.len();
        let all = Mask::first(self.len());
        // The broad phase tests a whole step, which covers a newborn's share only if nothing moves.
        let near = match solid.travel() {
            false => {
                solid.near(&Paths {
                    motion: &self.motion,
                    ids: &self.ids,
                    count,
                    fused: FusedVelocityStep::NONE,
                    seconds,
                }) & all
            }
            true => all,
        };
        let batch = &mut *self;
        let mut lost = lanes_where!(count, |lane| {
            let left = 1.0 - batch.moments[lane];
            let motion = &mut batch.motion;
            batch.ages[lane] = on_clock(batch.ages[lane] + f64::from(seconds) * left);
            motion.position.add(lane, motion.velocity.get(lane) * (seconds * left as f32));
            !is_finite(motion.position.get(lane))
        });
        for lane in near.iter() {
            let from = self.birthplaces.get(lane);
            let velocity = self.motion.velocity.get(lane);
            let particle =
                Sweep { velocity, begins: self.moments[lane], seconds, ..Sweep::resting(from) };
            let hits = &mut self.hits;
            let mut note = |contact| hits.push(NewbornContact { lane, contact, fatal_at: None });
            let end = solid.resolve(
                row_at(&self.ids, lane),
                &particle,
                is_subscribed.then_some(&mut note),
            );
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
        if let Some(game) = solid.physics() {
            self.meet_game(game, all & !lost, seconds);
        }
        lost & all
    }

    /// Asks a game's physics about the ways that some have gone since their birth.
    #[inline(never)]
    fn meet_game(&mut self, game: &GameLayer, mut lanes: Mask, seconds: f32) {
        let dead = self.hits.iter().filter(|hit| hit.fatal_at.is_some()).map(|hit| hit.lane);
        let stuck =
            self.gripped.iter().filter(|(_, touch)| touch.anchor.is_some()).map(|(lane, _)| *lane);
        dead.chain(stuck).for_each(|lane| lanes.set(lane, false));
        let flight = |lane| Flight {
            tag: lane,
            row: row_at(&self.ids, lane),
            from: self.birthplaces.get(lane),
            begins: self.moments[lane],
            to: self.motion.position.get(lane),
            velocity: self.motion.velocity.get(lane),
            added: Vec3::ZERO,
        };
        let mut flights = lanes.iter().map(flight).collect();
        game.follow(
            &mut flights,
            seconds,
            |Landing { tag: lane, position, velocity, contact, fatal_at }| {
                self.motion.position.set(lane, position);
                self.motion.velocity.set(lane, velocity);
                self.touched.set(lane, true);
                self.hits.extend(contact.map(|contact| NewbornContact { lane, contact, fatal_at }));
            },
        );
        self.hits.sort_by_key(|hit| hit.lane);
    }

    /// A newborn's birthplace, and the shares of the step between which it was alive.
    pub fn start_of(&self, lane: usize) -> CarrierPath {
        let last = self.hits[..self.hits.partition_point(|i| i.lane <= lane)].last();
        let end = last.filter(|hit| hit.lane == lane).and_then(|i| i.fatal_at);
        let starts = if self.bequests.is_empty() { &self.birthplaces } else { &self.starts };
        CarrierPath { from: starts.get(lane), moments: self.moments[lane]..end.unwrap_or(1.0) }
    }

    /// Brings the attributes into their ranges, and into the form that blocks keep. Call it once.
    pub fn finish(&mut self, template: &Template) {
        let count = self.len();
        let samples = &mut self.samples;
        let ages = &self.ages;
        if let Some(rules) = &template.rules {
            self.staging.sample(rules, samples, ages, count);
            if let Some((colors, _)) = rules.palette.as_deref() {
                let channels = if colors.iter().all(|color| color.w == 1.0) { 3 } else { 4 };
                samples.tint(channels, count, |samples, lane| {
                    colors[((u64::from(samples.seeds[lane]) * colors.len() as u64) >> 32) as usize]
                });
            }
        }
        if self.bequests.first().is_some_and(|(_, bequest)| bequest.color.is_some()) {
            let bequests = &self.bequests;
            samples.tint(4, count, |_, lane| {
                bequests[bequests.partition_point(|(own, _)| own.end <= lane)]
                    .1
                    .color
                    .unwrap_or(Vec4::ONE)
            });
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
        let mut newborns = sampled(
            &self.samples,
            &self.motion,
            &self.birthplaces,
            &self.ages,
            (&self.ids, self.rows),
            template,
        );
        let staged = &self.staging.block;
        if template.rules.is_some() {
            newborns.sparse = &staged.sparse;
        }
        if template.kernel().is_some() {
            newborns.columns = staged.columns.each_ref().map(staged_values);
            newborns.user = staged_values(&staged.user);
        }
        Newborns { are_timed, ..newborns }
    }

    /// Finishes the particles, and runs their birth kernel, which is told of each of so many `rows`
    /// by `step`. Returns those that it makes not finite.
    pub fn run_kernel(
        &mut self,
        template: &Template,
        (kernel, inputs, airs): (&Kernel, &Inputs, &Airs),
        dt: f64,
        rows: usize,
        step: impl Fn(usize) -> RowStep,
    ) -> Mask {
        self.finish(template);
        self.staging
            .rows
            .resize(if kernel.differs_by_row() { rows } else { 1 }, RowStep::default());
        self.rows
            .iter()
            .filter(|_| kernel.differs_by_row())
            .for_each(|row| self.staging.rows[row] = step(row));
        let count = self.len();
        self.staging.run(
            kernel,
            &sampled(
                &self.samples,
                &self.motion,
                &self.birthplaces,
                &self.ages,
                (&self.ids, self.rows),
                template,
            ),
            count,
            dt,
            (inputs, airs),
        );
        let staged = &*self.staging.block;
        let motion = &mut self.motion;
        let birthplaces = &mut self.birthplaces;
        let ages = &mut self.ages;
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
    (ids, rows): (&'a Lanes<u64>, RowSet),
    template: &'a Template,
) -> Newborns<'a> {
    let columns = Attribute::COLUMNS.map(|attribute| samples.values(row::of(attribute)));
    let user = ColumnValues::Same(template.mean.user);
    let kind = &template.traits;
    Newborns {
        ids,
        rows,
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
