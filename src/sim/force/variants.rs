//! The versions of a force that rows have set for themselves.
//!
//! A force's loop takes one set of numbers, and the rows of a block take turns lane by lane. So the
//! particles are sorted by row, and each row's meet its version in a block apart.

use std::cell::RefCell;

use dps_common::budget::Budget;

use super::{Dynamics, ForceStep};
use crate::base::lanes::{LANES, Mask};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::rows::{ROWS, RowSet, row_at};

/// A force as one row has it.
#[derive(Clone, Debug)]
pub struct ForceVariant {
    pub force: Box<dyn Dynamics>,
    pub enabled: bool,
}

/// By row. It is empty until some row has one.
#[derive(Clone, Debug, Default)]
pub struct Variants(pub Vec<Option<ForceVariant>>);

impl Variants {
    pub fn get(&self, row: usize) -> Option<&ForceVariant> {
        self.0.get(row)?.as_ref()
    }

    pub fn set(&mut self, row: usize, variant: Option<ForceVariant>) {
        if variant.is_some() && self.0.len() <= row {
            self.0.resize(row + 1, None);
        }
        if let Some(place) = self.0.get_mut(row) {
            *place = variant;
        }
        while self.0.pop_if(|last| last.is_none()).is_some() {}
    }

    pub fn prepare(&mut self, step: &ForceStep) {
        self.0.iter_mut().flatten().for_each(|variant| variant.force.prepare(step));
    }
}

/// A force as all rows have it.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    /// For those that have no variant.
    pub usual: &'a dyn Dynamics,
    pub is_usual_enabled: bool,
    pub variants: &'a [Option<ForceVariant>],
}

impl<'a> Versions<'a> {
    pub fn only(usual: &'a dyn Dynamics) -> Self {
        Self { usual, is_usual_enabled: true, variants: &[] }
    }

    /// `None` if the row has switched it off.
    #[inline]
    pub fn of_row(self, row: usize) -> Option<&'a dyn Dynamics> {
        match self.variants.get(row) {
            Some(Some(own)) => own.enabled.then_some(&*own.force),
            _ => self.is_usual_enabled.then_some(self.usual),
        }
    }

    pub fn differ(self) -> bool {
        !self.variants.is_empty()
    }

    /// Runs `pass` over the living particles of some rows, each row's with its version.
    pub fn apply(
        self,
        blocks: &mut [Box<Block>],
        rows: RowSet,
        pass: impl Fn(&dyn Dynamics, &mut Block),
    ) {
        SORTER.with_borrow_mut(|sorter| {
            sorter.sort(blocks);
            let RowSorter { places, ends, apart, before } = sorter;
            let shared = Attribute::COLUMNS.map(|attribute| shared_value(blocks, attribute));
            for row in rows.iter() {
                let Some(force) = self.of_row(row) else { continue };
                for places in places[ends[row]..ends[row + 1]].chunks(LANES) {
                    apart.rows = RowSet::only(row);
                    gather(apart, blocks, places, &shared, before);
                    pass(force, apart);
                    scatter(apart, blocks, places, &shared, before);
                }
            }
        });
    }
}

/// A block's index, and a lane of it.
type LanePlace = (u32, u16);

/// For each column, the value that all particles have, if there is one.
type SharedValues = [Option<f32>; Attribute::COLUMN_COUNT];

/// What the other columns held before the pass, end to end.
type Before = Vec<f32>;

struct RowSorter {
    /// Row by row.
    places: Vec<LanePlace>,
    /// A row's lie between its entry and the next.
    ends: [usize; ROWS + 2],
    apart: Box<Block>,
    before: Before,
}

thread_local! {
    static SORTER: RefCell<RowSorter> = RefCell::new(RowSorter {
        places: Vec::new(),
        ends: [0; ROWS + 2],
        apart: Block::new(&Budget::unlimited()),
        before: Vec::new(),
    });
}

impl RowSorter {
    /// A counting sort.
    fn sort(&mut self, blocks: &[Box<Block>]) {
        self.ends.fill(0);
        for block in blocks {
            block.living.iter().for_each(|lane| self.ends[row_at(&block.ids, lane) + 2] += 1);
        }
        for row in 1..self.ends.len() {
            self.ends[row] += self.ends[row - 1];
        }
        self.places.resize(self.ends[ROWS + 1], (0, 0));
        for (index, block) in (0..).zip(blocks) {
            for lane in block.living.iter() {
                let next = &mut self.ends[row_at(&block.ids, lane) + 1];
                self.places[*next] = (index, lane as u16);
                *next += 1;
            }
        }
    }
}

fn shared_value(blocks: &[Box<Block>], attribute: Attribute) -> Option<f32> {
    let first = blocks.first()?.column(attribute).same()?;
    let is_alike = |value: f32| value.to_bits() == first.to_bits();
    blocks.iter().all(|block| block.column(attribute).same().is_some_and(is_alike)).then_some(first)
}

fn gather(
    apart: &mut Block,
    blocks: &[Box<Block>],
    places: &[LanePlace],
    shared: &SharedValues,
    before: &mut Before,
) {
    let sources =
        places.iter().map(|(index, lane)| (&*blocks[*index as usize], usize::from(*lane) % LANES));
    apart.len = places.len();
    apart.held = places.len();
    apart.living = Mask::first(places.len());
    apart.kill_pending = Mask::NONE;
    apart.in_frames = Mask::NONE;
    for (to, (block, lane)) in (0..LANES).zip(sources.clone()) {
        apart.motion.position.set(to, block.motion.position.get(lane));
        apart.motion.velocity.set(to, block.motion.velocity.get(lane));
        apart.ids[to] = block.ids[lane];
        apart.births[to] = block.births[lane];
        apart.in_frames.set(to, block.in_frames.has(lane));
    }
    before.clear();
    for (slot, column) in apart.columns.iter_mut().enumerate() {
        if let Some(value) = shared[slot] {
            column.release(&mut apart.charge);
            *column = Column::Same(value);
            continue;
        }
        let start = before.len();
        before.extend(sources.clone().map(|(block, lane)| block.columns[slot].get(lane)));
        column.lanes_mut(&mut apart.charge)[..places.len()].copy_from_slice(&before[start..]);
    }
}

fn scatter(
    apart: &Block,
    blocks: &mut [Box<Block>],
    places: &[LanePlace],
    shared: &SharedValues,
    before: &Before,
) {
    for (from, (index, lane)) in (0..LANES).zip(places) {
        let motion = &mut blocks[*index as usize].motion;
        let lane = usize::from(*lane) % LANES;
        motion.position.set(lane, apart.motion.position.get(from));
        motion.velocity.set(lane, apart.motion.velocity.get(from));
    }
    for (index, lane) in apart.kill_pending.iter().filter_map(|from| places.get(from)) {
        blocks[*index as usize].kill_pending.set((*lane).into(), true);
    }
    let mut before = before.chunks(places.len());
    for (slot, column) in apart.columns.iter().enumerate() {
        let is_unchanged = match (shared[slot], column) {
            (Some(value), _) => column.same().map(f32::to_bits) == Some(value.to_bits()),
            (None, Column::Each(lanes)) => before.next() == Some(&lanes[..places.len()]),
            (None, _) => before.next().is_none(),
        };
        for (from, (index, lane)) in places.iter().enumerate().take_while(|_| !is_unchanged) {
            let Block { columns, charge, .. } = &mut *blocks[*index as usize];
            columns[slot].set((*lane).into(), column.get(from), false, charge);
        }
    }
}
