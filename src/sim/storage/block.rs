//! Up to [`LANES`] particles, oldest first, stored attribute by attribute.
//!
//! A death only clears a bit. Dead lanes go on being computed, which is cheaper than skipping
//! them, until enough have gathered to be worth packing away.

use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use smallvec::{SmallVec, smallvec};

use super::attribute::Attribute;
use super::column::{Column, ColumnValues, Packing};
use super::motion::Motion;
use super::origins::Origins;
use super::particle::{Traits, reached};
use super::rows::{RowSet, row_at, row_of};
use super::sparse::{Sparse, SparseColumns};
use super::values::AttributeValues;
use crate::base::handle::{Handle, Serial};
use crate::base::lanes::{Lanes, Mask, Vectors, lanes_where, prefetch};

/// A vector that only some blocks keep for their particles. It is NaN where it is not yet known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    /// The position when the tick began, for frames between ticks. It is NaN for a particle that
    /// has since been added or moved at a stroke, which such a frame shows where it is.
    Previous,
    /// The last velocity other than zero.
    Heading,
    /// The velocity before this step's forces.
    Unforced,
    /// The position before this step's move, for emitters and a game's physics.
    Start,
    /// The velocity before this step, for a game's physics.
    Incoming,
    /// Where this restoring force will put it, how far along this path it is, or how far its velocity
    /// in this fluid is ahead of the stored one.
    Home(Serial),
    /// For a particle that is stuck: the collider's handle in two parts, and its place on that
    /// collider.
    Holder,
    Anchor,
    /// One part of the head of its trail.
    Trail(u8),
    /// For a particle that is attached: its motion within its carrier's frame, and where that carrier was
    /// at its birth.
    LocalPosition,
    LocalVelocity,
    Base,
    /// For a grain: how far it has gone while friction held it.
    Strain,
}

/// A particle's rotation after it has spun for so many more seconds.
#[inline]
fn turned(values: &AttributeValues, seconds: f64) -> f32 {
    (f64::from(values[Attribute::Rotation]) + f64::from(values[Attribute::Spin]) * seconds) as f32
}

/// Quicker than `f64::min`, which has to look for NaN.
fn sooner(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

pub type SharedTraits = Option<Arc<Traits>>;

/// What a palette's entry takes. Each particle may have a kind of its own.
fn bytes_of(kind: &SharedTraits) -> usize {
    size_of::<SharedTraits>() + kind.as_deref().map_or(0, Traits::bytes)
}

/// The optional work that some particle of a block needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub deaths: bool,
    pub impacts: bool,
    pub emitters: bool,
    pub headings: bool,
    pub trails: bool,
    /// Some are carriers whose deaths matter to their emitters.
    pub parents: bool,
    pub ties: bool,
}

impl Features {
    fn include(&mut self, kind: &SharedTraits) {
        let Some(traits) = kind else { return };
        self.deaths |= traits.die.is_some() || traits.has_trail;
        self.impacts |= traits.collide.is_some() || traits.offspring.on_impact;
        self.emitters |= traits.offspring.on_path;
        self.parents |= traits.offspring.on_death || traits.offspring.are_tied;
        self.ties |= traits.tie.any();
        self.trails |= traits.has_trail;
        self.headings |= traits.oriented;
    }
}

/// Particles of one kind that are ready to join a block.
pub struct Newborns<'a> {
    pub ids: &'a Lanes<u64>,
    /// The rows that those ids are of.
    pub rows: RowSet,
    pub motion: &'a Motion,
    /// Where they were before the rest of the step moved them.
    pub birthplaces: &'a Vectors,
    pub ages: &'a Lanes<f64>,
    pub columns: [ColumnValues<'a>; Attribute::COLUMN_COUNT],
    pub user: ColumnValues<'a, f64>,
    pub sparse: &'a SparseColumns,
    pub kind: &'a SharedTraits,
    /// Whether they were born at moments within a step, and have moved since.
    pub are_timed: bool,
}

/// How far particles have lived that another system's emitters added before their own system was
/// iterated. They sit out its iterations until it has caught up.
#[derive(Clone, Copy, Debug)]
pub struct HeadStart {
    pub round: u64,
    /// The seconds into that round.
    pub until: f64,
    /// The system of their carriers.
    pub carriers: Handle,
}

impl PartialEq for HeadStart {
    fn eq(&self, other: &Self) -> bool {
        (self.round, self.until) == (other.round, other.until)
    }
}

/// What every step reads comes first, in as few cache lines as can be.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Block {
    pub columns: [Column; Attribute::COLUMN_COUNT],
    pub user: Column<f64>,
    /// Indexes into `palette`.
    pub kinds: Column<u16>,
    pub palette: Vec<SharedTraits>,
    pub features: Features,
    pub extras: Vec<(Extra, Box<Vectors>)>,
    pub sparse: SparseColumns,
    pub origins: Option<Box<Origins>>,
    pub living: Mask,
    /// Dead, but readable until their callbacks have run.
    pub dying: Mask,
    /// To die at the end of the next step.
    pub kill_pending: Mask,
    /// Reached their lifetime with no event, and are not yet packed away. A frame between ticks
    /// shows them until the moment of their death.
    pub aged_out: Mask,
    /// Touched a collider in their last step.
    pub touched: Mask,
    /// No living particle reaches its lifetime before this.
    pub next_death: f64,
    /// None of its particles was born after this.
    pub last_birth: f64,
    /// Lanes in use, dead ones included.
    pub len: usize,
    /// Lanes that are living or dying.
    pub held: usize,
    /// The rows that may have lanes in it.
    pub rows: RowSet,
    /// Set if its particles were born ahead of their system's clock.
    pub head_start: Option<HeadStart>,
    pub charge: Charge,
    /// During a step: those whose motion is that within their carriers' frames.
    pub in_frames: Mask,
    pub motion: Motion,
    pub ids: Lanes<u64>,
    /// Times of birth, on the system's clock. Stored ages would cost a pass, and gather error.
    pub births: Lanes<f64>,
}

impl Block {
    pub fn new(budget: &Arc<Budget>) -> Box<Self> {
        Box::new(Self {
            motion: Motion::REST,
            ids: Lanes::splat(0),
            births: Lanes::splat(0.0),
            columns: [const { Column::Same(0.0) }; Attribute::COLUMN_COUNT],
            user: Column::Same(0.0),
            kinds: Column::Same(0),
            palette: Vec::new(),
            features: Features::default(),
            extras: Vec::new(),
            sparse: SparseColumns::default(),
            origins: None,
            touched: Mask::NONE,
            in_frames: Mask::NONE,
            rows: RowSet::NONE,
            head_start: None,
            living: Mask::NONE,
            dying: Mask::NONE,
            kill_pending: Mask::NONE,
            aged_out: Mask::NONE,
            next_death: f64::INFINITY,
            last_birth: f64::NEG_INFINITY,
            len: 0,
            held: 0,
            charge: budget.charge(size_of::<Self>()),
        })
    }

    /// Makes a block whose particles have all gone as good as new, with the arrays that these will
    /// need.
    pub fn reuse(&mut self, newborns: &Newborns) {
        self.charge.shrink(self.palette.drain(..).map(|kind| bytes_of(&kind)).sum());
        for (column, values) in self.columns.iter_mut().zip(&newborns.columns) {
            if matches!(values, ColumnValues::Same(_)) {
                column.release(&mut self.charge);
            }
        }
        self.user.release(&mut self.charge);
        self.kinds.release(&mut self.charge);
        self.sparse.drop_where(|which| newborns.sparse.column(which).is_none(), &mut self.charge);
        (self.features, self.origins, self.kill_pending, self.aged_out, self.touched) =
            Default::default();
        self.next_death = f64::INFINITY;
        self.last_birth = f64::NEG_INFINITY;
        self.len = 0;
        self.rows = RowSet::NONE;
        self.head_start = None;
    }

    /// Starts to fetch all but its arrays.
    #[inline]
    pub fn prefetch_header(&self) {
        for offset in (0..std::mem::offset_of!(Self, motion)).step_by(64) {
            prefetch(std::ptr::from_ref(self).wrapping_byte_add(offset));
        }
    }

    /// That, and the start of each of the motion's arrays, which finds its page.
    #[inline]
    pub fn prefetch(&self) {
        self.prefetch_header();
        for lanes in self.motion.position.0.iter().chain(&self.motion.velocity.0) {
            prefetch(lanes);
        }
    }

    #[inline(always)]
    pub fn column(&self, attribute: Attribute) -> &Column {
        &self.columns[attribute.slot()]
    }

    pub fn lanes_mut(&mut self, attribute: Attribute) -> &mut Lanes {
        self.columns[attribute.slot()].lanes_mut(&mut self.charge)
    }

    #[inline]
    pub fn kind(&self, lane: usize) -> &SharedTraits {
        &self.palette[usize::from(self.kinds.get(lane))]
    }

    /// The stretches of lanes that are of one kind.
    pub fn runs_of_kind(&self) -> impl Iterator<Item = (Range<usize>, &SharedTraits)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let kind = (start < self.len).then(|| self.kinds.get(start))?;
            let other = self
                .kinds
                .same()
                .is_none()
                .then(|| (start..self.len).find(|lane| self.kinds.get(*lane) != kind));
            let end = other.flatten().unwrap_or(self.len);
            Some((std::mem::replace(&mut start, end)..end, &self.palette[usize::from(kind)]))
        })
    }

    #[inline]
    pub fn extra(&self, which: Extra) -> Option<&Vectors> {
        self.extras.iter().find(|(kept, _)| *kept == which).map(|(_, vectors)| &**vectors)
    }

    /// Creates it on first use. Returns the motion too, as callers borrow both.
    pub fn extra_mut(&mut self, which: Extra) -> (&mut Vectors, &mut Motion) {
        let index = self.extras.iter().position(|(kept, _)| *kept == which).unwrap_or_else(|| {
            self.charge.grow(size_of::<Vectors>());
            self.extras.push((which, Box::new(Vectors::splat(f32::NAN))));
            self.extras.len() - 1
        });
        (&mut self.extras[index].1, &mut self.motion)
    }

    /// Lends several different extras, which are created on first use, beside the rest of the
    /// block.
    pub fn with_extras<const N: usize, R>(
        &mut self,
        which: [Extra; N],
        work: impl FnOnce([&mut Vectors; N], &Self) -> R,
    ) -> R {
        let indexes = which.map(|which| {
            self.extra_mut(which);
            self.extras.iter().position(|(kept, _)| *kept == which).unwrap_or_default()
        });
        let mut extras = std::mem::take(&mut self.extras);
        let lent = extras.get_disjoint_mut(indexes).expect("they are different extras");
        let result = work(lent.map(|(_, vectors)| &mut **vectors), self);
        self.extras = extras;
        result
    }

    pub fn drop_extra(&mut self, which: Extra) {
        if self.extra(which).is_some() {
            self.extras.retain(|(kept, _)| *kept != which);
            self.charge.shrink(size_of::<Vectors>());
        }
    }

    /// Adds some of the newborns. They must fit.
    pub fn extend(&mut self, newborns: &Newborns, from: Range<usize>, clock: f64) {
        let at = self.len;
        let end = self.len + from.len();
        (self.len, self.held) = (end, self.held + from.len());
        self.living.add(at..end);
        self.last_birth = self.last_birth.max(clock);
        for (column, values) in self.columns.iter_mut().zip(&newborns.columns) {
            column.extend(at, values, from.clone(), &mut self.charge);
        }
        self.user.extend(at, &newborns.user, from.clone(), &mut self.charge);
        if !(self.sparse.is_empty() && newborns.sparse.is_empty()) {
            self.sparse.extend(at, newborns.sparse, from.clone(), &mut self.charge);
        }
        self.fill_kind(at..end, newborns.kind);
        self.unset_extras(at..end);
        self.motion.position.copy_to(at, &newborns.motion.position, from.clone());
        self.motion.velocity.copy_to(at, &newborns.motion.velocity, from.clone());
        self.ids[at..end].copy_from_slice(&newborns.ids[from.clone()]);
        self.rows = self.rows | newborns.rows;
        let births = &mut self.births[at..end];
        births
            .iter_mut()
            .zip(&newborns.ages[from.clone()])
            .for_each(|(birth, age)| *birth = clock - age);
        let lifetimes = newborns.columns[Attribute::Lifetime.slot()];
        if !matches!(lifetimes, ColumnValues::Same(f32::INFINITY)) {
            let deaths =
                births.iter().zip(from).map(|(birth, lane)| birth + reached(lifetimes.get(lane)));
            self.next_death = deaths.fold(self.next_death, sooner);
        }
    }

    /// Records where the lanes from `at` on were born, while `newest` is the newest restoring
    /// force.
    pub fn note_origins(
        &mut self,
        at: usize,
        places: &Vectors,
        from: Range<usize>,
        newest: Serial,
    ) {
        let origins = self.origins.get_or_insert_with(|| Origins::new(&self.charge));
        origins.extend(at, places, from, newest);
    }

    #[inline]
    fn unset_extras(&mut self, lanes: Range<usize>) {
        for (_, vectors) in &mut self.extras {
            vectors.0.iter_mut().for_each(|axis| axis[lanes.clone()].fill(f32::NAN));
        }
    }

    #[inline]
    fn fill_kind(&mut self, lanes: Range<usize>, kind: &SharedTraits) {
        let name = self.name_of(kind);
        self.kinds.fill(lanes, name, &mut self.charge);
    }

    /// A kind's index in the palette, to which it is added if it is not found.
    #[inline]
    fn name_of(&mut self, kind: &SharedTraits) -> u16 {
        let address = |kind: &SharedTraits| kind.as_ref().map(Arc::as_ptr);
        // Kinds come in runs, so a short look back finds nearly every repeat.
        let mut recent = (0..self.palette.len()).rev().take(8);
        let found = recent.find(|index| address(&self.palette[*index]) == address(kind));
        found.map_or_else(|| self.add_kind(kind), |index| index as u16)
    }

    pub(super) fn add_kind(&mut self, kind: &SharedTraits) -> u16 {
        self.charge.grow(bytes_of(kind));
        self.features.include(kind);
        self.palette.push(kind.clone());
        self.palette.len() as u16 - 1
    }

    #[inline]
    pub fn write(&mut self, lane: usize, mut values: AttributeValues, clock: f64) {
        values[Attribute::Rotation] = turned(&values, -values.age);
        for (column, attribute) in self.columns.iter_mut().zip(Attribute::COLUMNS) {
            column.set(lane, values[attribute], self.len == 1, &mut self.charge);
        }
        self.user.set(lane, values.user, self.len == 1, &mut self.charge);
        self.motion.position.set(lane, values.vector(Attribute::X));
        self.motion.velocity.set(lane, values.vector(Attribute::VelocityX));
        self.births[lane] = clock - values.age;
        self.last_birth = self.last_birth.max(clock);
        let death = self.births[lane] + reached(values[Attribute::Lifetime]);
        self.next_death = self.next_death.min(death);
    }

    #[inline]
    pub fn read(&self, lane: usize, clock: f64) -> AttributeValues {
        let mut values = AttributeValues::DEFAULT;
        values.set(Attribute::X, self.motion.position.get(lane).to_array());
        values.set(Attribute::VelocityX, self.motion.velocity.get(lane).to_array());
        for (column, attribute) in self.columns.iter().zip(Attribute::COLUMNS) {
            values[attribute] = column.get(lane);
        }
        values.age = clock - self.births[lane];
        values.user = self.user.get(lane);
        values[Attribute::Rotation] = turned(&values, values.age);
        values
    }

    /// A sparse attribute as it is at `clock`.
    #[inline]
    pub fn present(&self, which: Sparse, lane: usize, clock: f64) -> f32 {
        let stored = self.sparse.get(which, lane);
        which.tumble().map_or(stored, |rate| {
            (f64::from(stored)
                + f64::from(self.sparse.get(rate, lane)) * (clock - self.births[lane]))
                as f32
        })
    }

    pub fn set_sparse(&mut self, which: Sparse, lane: usize, value: f32) {
        self.sparse.set(which, lane, value, self.len == 1, &mut self.charge);
    }

    /// The lanes that are living or dying.
    pub fn held_lanes(&self) -> Mask {
        self.living | self.dying
    }

    /// The lanes of some rows, dead ones included.
    pub fn lanes_of(&self, rows: RowSet) -> Mask {
        if !(self.rows & rows).any() {
            return Mask::NONE;
        }
        if !(self.rows - rows).any() {
            return Mask::first(self.len);
        }
        let ids = &self.ids;
        let rows = &rows;
        lanes_where!(self.len, |lane| rows.has(row_at(ids, lane))) & Mask::first(self.len)
    }

    /// As [`Self::lanes_of`], and quicker.
    pub fn lanes_of_row(&self, row: usize) -> Mask {
        if !self.rows.has(row) {
            return Mask::NONE;
        }
        let ids = &self.ids;
        lanes_where!(self.len, |lane| row_at(ids, lane) == row) & Mask::first(self.len)
    }

    /// The first lane whose id is `id` or later, in a block that has only ever had one row.
    #[inline]
    pub fn first_from(&self, id: u64) -> usize {
        // Ids are consecutive until the block is first packed.
        let guess = id.saturating_sub(self.ids[0]) as usize;
        if guess < self.len && self.ids[guess] == id {
            return guess;
        }
        self.ids[..self.len].partition_point(|other| *other < id)
    }

    /// The living particles that have reached their lifetime.
    pub fn expired(&mut self, clock: f64) -> Mask {
        if clock < self.next_death {
            return Mask::NONE;
        }
        let births = &self.births;
        let lifetimes = self.column(Attribute::Lifetime);
        let expired = match lifetimes {
            &Column::Same(lifetime) => {
                lanes_where!(self.len, |lane| births[lane] + reached(lifetime) <= clock)
            }
            _ => {
                let mut spare = None;
                let lifetimes = lifetimes.lanes(&mut spare);
                lanes_where!(self.len, |lane| births[lane] + reached(lifetimes[lane]) <= clock)
            }
        } & self.living;
        // While some die in each step, looking for the next would be wasted.
        if !expired.any() {
            let deaths = self.living.iter().map(|lane| births[lane] + reached(lifetimes.get(lane)));
            self.next_death = deaths.fold(f64::INFINITY, sooner);
        }
        expired
    }

    pub fn is_sparse(&self) -> bool {
        8 * (self.len - self.held) > self.len
    }

    /// Closes the gaps that the dead have left, keeping the order.
    pub fn pack(&mut self) {
        let packing = Packing::keeping(self.living | self.dying);
        let extras = self.extras.iter_mut().map(|(_, vectors)| &mut **vectors);
        for vectors in extras.chain([&mut self.motion.position, &mut self.motion.velocity]) {
            vectors.0.iter_mut().for_each(|lanes| packing.apply(lanes));
        }
        packing.apply(&mut self.ids);
        packing.apply(&mut self.births);
        self.columns.iter_mut().for_each(|column| column.pack(&packing));
        self.user.pack(&packing);
        self.kinds.pack(&packing);
        self.sparse.pack(&packing);
        self.touched = packing.mask(self.touched);
        self.origins.iter_mut().for_each(|origins| origins.pack(&packing));
        self.len = packing.len();
        self.dying = packing.mask(self.dying);
        self.kill_pending = packing.mask(self.kill_pending);
        self.aged_out = Mask::NONE;
        self.living = Mask::first(self.len) & !self.dying;
        if self.palette.len() > self.len.min(1) {
            self.prune_palette();
        }
    }

    /// Drops the kinds that no particle has any more.
    fn prune_palette(&mut self) {
        let mut names: SmallVec<[Option<u16>; 32]> = smallvec![None; self.palette.len()];
        for lane in 0..self.len {
            names[usize::from(self.kinds.get(lane))] = Some(0);
        }
        if names.iter().all(Option::is_some) {
            return;
        }
        (0..).zip(names.iter_mut().flatten()).for_each(|(number, name)| *name = number);
        let mut are_used = names.iter().map(Option::is_some);
        let unused = self.palette.extract_if(.., |_| are_used.next() == Some(false));
        self.charge.shrink(unused.map(|kind| bytes_of(&kind)).sum());
        self.features = Features::default();
        self.palette.iter().for_each(|kind| self.features.include(kind));
        self.kinds.rename(self.len, |kind| {
            names.get(usize::from(kind)).copied().flatten().unwrap_or_default()
        });
    }

    /// Keeps its particles as old as they are, while their system's clock goes on.
    pub fn delay(&mut self, seconds: f64) {
        self.births[..self.len].iter_mut().for_each(|birth| *birth += seconds);
        self.last_birth += seconds;
        // A little less, as this sum may round up.
        self.next_death += seconds - 1e-9;
    }

    /// Copies some lanes of another block, which must fit, and adds so many seconds to their times
    /// of birth.
    pub fn append(&mut self, other: &Self, lanes: Mask, delay: f64) {
        let kept = &Packing::keeping(lanes);
        let at = self.len;
        let end = self.len + kept.len();
        self.unset_extras(at..end);
        let gather = |from: &Vectors, to: &mut Vectors| {
            from.0.iter().zip(&mut to.0).for_each(|(from, to)| kept.gather(from, &mut to[at..]));
        };
        for (which, vectors) in &other.extras {
            gather(vectors, self.extra_mut(*which).0);
        }
        gather(&other.motion.position, &mut self.motion.position);
        gather(&other.motion.velocity, &mut self.motion.velocity);
        kept.gather(&other.ids, &mut self.ids[at..]);
        kept.gather(&other.births, &mut self.births[at..]);
        self.births[at..end].iter_mut().for_each(|birth| *birth += delay);
        for (to, from) in self.columns.iter_mut().zip(&other.columns) {
            to.append(at, from, kept, &mut self.charge);
        }
        self.user.append(at, &other.user, kept, &mut self.charge);
        self.sparse.append(at, &other.sparse, kept, &mut self.charge);
        if self.origins.is_some() || other.origins.is_some() {
            let origins = self.origins.get_or_insert_with(|| Origins::new(&self.charge));
            origins.append(at, other.origins.as_deref(), kept);
        }
        self.append_kinds(at..end, other, kept);
        for (own, theirs) in [
            (&mut self.living, other.living),
            (&mut self.dying, other.dying),
            (&mut self.touched, other.touched),
            (&mut self.in_frames, other.in_frames),
            (&mut self.kill_pending, other.kill_pending),
            (&mut self.aged_out, other.aged_out),
        ] {
            *own = *own & Mask::first(at) | kept.mask(theirs & lanes).shifted_up(at);
        }
        match other.rows.iter().nth(1) {
            None => self.rows = self.rows | other.rows,
            Some(_) => self.ids[at..end].iter().for_each(|id| self.rows.set(row_of(*id), true)),
        }
        self.len = end;
        self.held = self.held_lanes().count();
        self.next_death = self.next_death.min(other.next_death + delay - 1e-9);
        self.last_birth = self.last_birth.max(other.last_birth + delay);
    }

    /// Gives some lanes the kinds of those that are `kept` of another block.
    fn append_kinds(&mut self, lanes: Range<usize>, other: &Self, kept: &Packing) {
        if other.kinds.same().is_some() {
            return self.fill_kind(lanes, other.kind(0));
        }
        let mut names: SmallVec<[Option<u16>; 32]> = smallvec![None; other.palette.len()];
        let mut kinds = Lanes::splat(0);
        for (to, from) in kept.lanes().enumerate() {
            let kind = usize::from(other.kinds.get(from));
            kinds[to] = *names[kind].get_or_insert_with(|| self.name_of(&other.palette[kind]));
        }
        match names.iter().flatten().count() {
            0 | 1 => self.kinds.fill(lanes, kinds[0], &mut self.charge),
            _ => self.kinds.extend(
                lanes.start,
                &ColumnValues::Each(&kinds),
                0..lanes.len(),
                &mut self.charge,
            ),
        }
    }

    /// Takes out all that some rows have in it, with no event. `lanes` are those rows' lanes.
    pub fn vacate(&mut self, rows: RowSet, lanes: Mask) {
        self.living = self.living & !lanes;
        self.dying = self.dying & !lanes;
        self.aged_out = self.aged_out & !lanes;
        self.held = self.held_lanes().count();
        self.rows = self.rows - rows;
    }
}
