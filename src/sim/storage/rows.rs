//! Rows: the instances whose particles share a world's blocks.
//!
//! A particle's id holds its row above its handle, so the row is a column of every block. Each row
//! counts its own handles, and so has the very handles that it would have alone. An effect that
//! runs alone is row 0 of one.

use std::hash::Hash;
use std::ops::{BitAnd, BitOr, Range, Sub};
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::{Counter, FIRST_OF_MODS, Handle};
use crate::base::lanes::{LANES, Lanes, Mask};
use crate::base::random::RandomKey;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// The ticks in a second of effect time.
pub const TICK_RATE: f64 = 60.0;

/// The most rows in one world. Worlds are stepped side by side, and a table by row stays in the
/// cache.
pub const ROWS: usize = 256;

/// Where the row begins in an id.
const ROW_SHIFT: u32 = 56;

/// One value for each row, with no allocation for a world of one.
pub type PerRow<T> = SmallVec<[T; 1]>;

pub fn id_of(row: usize, particle: Handle) -> u64 {
    (row as u64) << ROW_SHIFT | particle.0
}

pub fn handle_of(id: u64) -> Handle {
    Handle(id % (1 << ROW_SHIFT))
}

pub fn row_of(id: u64) -> usize {
    (id >> ROW_SHIFT) as usize
}

/// Loads half of the id, as [`Id::at`](crate::base::random::Id::at) does.
#[inline(always)]
pub fn row_at(ids: &Lanes<u64>, lane: usize) -> usize {
    let halves: &[[u32; 2]; LANES] = bytemuck::must_cast_ref(&ids.0);
    (halves[lane][usize::from(cfg!(target_endian = "little"))] >> (ROW_SHIFT - 32)) as usize
}

/// Divides some lanes into runs that each belong to one row.
#[inline]
pub fn runs_by_row(
    ids: &Lanes<u64>,
    mut lanes: Range<usize>,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    std::iter::from_fn(move || {
        let rest = &ids.0[lanes.clone()];
        let first = *rest.first()?;
        // Eight at a time, for as long as that goes.
        let are_alike = |ids: &[u64]| row_of(ids.iter().fold(0, |all, id| all | id ^ first)) == 0;
        let eights = rest.as_chunks::<8>().0.iter();
        let whole = 8 * eights.take_while(|own| are_alike(*own)).count();
        let start = lanes.start;
        lanes.start += whole + rest[whole..].chunks(1).take_while(|own| are_alike(own)).count();
        Some((row_of(first), start..lanes.start))
    })
}

/// A lane's entry in a table by row. A table of one serves all rows.
#[inline(always)]
pub fn entry_at<'a, T>(table: &'a [T], ids: &Lanes<u64>, lane: usize) -> &'a T {
    &table[row_at(ids, lane).min(table.len() - 1)]
}

/// Sets a row's entry in a table, which grows to hold it.
pub fn put<T: Clone>(table: &mut PerRow<T>, row: usize, value: T) {
    match table.get_mut(row) {
        Some(entry) => *entry = value,
        None => table.resize(row + 1, value),
    }
}

/// Like `for_lanes!`, where the body also gets what `$read` takes from its lane's entry in a table
/// by row.
macro_rules! for_lanes_by_row {
    ($count:expr, $ids:expr, $table:expr, |$entry:ident| $read:expr, |$lane:ident, $value:ident| $body:expr) => {
        match $table {
            [] => {}
            [$entry] => {
                let $value = $read;
                $crate::base::lanes::for_lanes!($count, |$lane| $body)
            }
            table @ [first, ..] => {
                // In a pass of its own, as a loop that gathers is not widened.
                let $entry = first;
                let mut values = $crate::base::lanes::Lanes::splat($read);
                for lane in 0..$count.min($crate::base::lanes::LANES) {
                    let $entry = $crate::sim::storage::rows::entry_at(table, $ids, lane);
                    values[lane] = $read;
                }
                let values = &values;
                $crate::base::lanes::for_lanes!($count, |$lane| {
                    let $value = values[$lane];
                    $body
                })
            }
        }
    };
}

pub(crate) use for_lanes_by_row;

/// What an instance has to itself, apart from its share of each system.
#[derive(Clone, Debug)]
pub struct Row {
    pub seed: u64,
    /// How many ticks it has begun.
    pub tick: u64,
    /// The factor on its births.
    pub density: f64,
    /// Only callbacks and emitters still add particles.
    pub is_stopped: bool,
    /// How often it has been moved at a stroke, which breaks its ribbons.
    pub jumps: u64,
    /// The script's, and the mods'.
    pub handles: [Counter; 2],
    /// The game's instance that it is, or that it descends from; 0 if there is none.
    pub lineage: u64,
}

impl Row {
    pub fn new(seed: u64) -> Self {
        let handles = [1, FIRST_OF_MODS].map(Counter::starting_at);
        Self { seed, tick: 0, density: 1.0, is_stopped: false, jumps: 0, handles, lineage: 0 }
    }

    #[cfg(feature = "lua")]
    pub fn has_given(&self, handle: Handle) -> bool {
        handle < { self.handles[usize::from(handle.0 >= FIRST_OF_MODS)] }.take(0)
    }

    /// The factor on the births of a source.
    #[inline(always)]
    pub fn density_for(&self, is_essential: bool) -> f64 {
        if is_essential && self.density < 1.0 { 1.0 } else { self.density }
    }

    /// Effect time.
    pub fn time(&self) -> f64 {
        self.tick as f64 / TICK_RATE
    }
}

/// What a force or a kernel knows of one row in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowStep {
    /// The root of its random numbers in this step.
    pub key: RandomKey,
    /// The root of `k.seeded`, which never changes.
    pub seeded: RandomKey,
    /// How long the force had acted on the system when the step began.
    pub elapsed: f64,
    /// What the force has made of that, to save each particle the work.
    pub phase: f32,
    /// Effect time.
    pub time: f32,
    /// Where the instance is.
    pub origin: Vec3,
}

/// One bit for each row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowSet([u32; ROWS / 32]);

impl RowSet {
    pub const NONE: Self = Self([0; ROWS / 32]);

    pub fn only(row: usize) -> Self {
        let mut rows = Self::NONE;
        rows.set(row, true);
        rows
    }

    #[inline(always)]
    pub fn has(&self, row: usize) -> bool {
        self.0[row % ROWS / 32] >> (row % 32) & 1 == 1
    }

    pub fn set(&mut self, row: usize, on: bool) {
        let word = &mut self.0[row % ROWS / 32];
        *word = *word & !(1 << (row % 32)) | u32::from(on) << (row % 32);
    }

    pub fn any(&self) -> bool {
        *self != Self::NONE
    }

    /// In order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut mask = Mask::NONE;
        for (word, [low, high]) in mask.0.iter_mut().zip(self.0.as_chunks::<2>().0) {
            *word = u64::from(*high) << 32 | u64::from(*low);
        }
        mask.iter()
    }

    /// The lowest row that is not in it.
    pub fn first_absent(self) -> Option<usize> {
        Self(self.0.map(|word| !word)).iter().next()
    }
}

impl BitAnd for RowSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for RowSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Sub for RowSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

/// A value for each row, by key. It is the default until it is first changed.
#[derive(Clone, Debug)]
pub struct RowMap<K, T> {
    entries: FxHashMap<K, PerRow<T>>,
    charge: Charge,
}

impl<K: Copy + Eq + Hash, T: Copy + Default> RowMap<K, T> {
    /// What an entry takes with its share of the table. Its further rows are charged with their
    /// instances.
    const ENTRY_BYTES: usize = 2 * size_of::<(K, PerRow<T>)>();

    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { entries: FxHashMap::default(), charge: budget.charge(0) }
    }

    pub fn get(&self, key: K, row: usize) -> T {
        self.entries.get(&key).and_then(|values| values.get(row)).copied().unwrap_or_default()
    }

    /// The values of so many rows. Entries that are not `wanted` go when the table is full, so that
    /// removing is free.
    pub fn of(&mut self, key: K, rows: usize, is_wanted: impl Fn(K) -> bool) -> &mut [T] {
        if self.entries.len() == self.entries.capacity() && !self.entries.contains_key(&key) {
            self.entries.retain(|key, _| is_wanted(*key));
            self.entries.reserve(self.entries.len() + 1);
            self.charge.resize(self.entries.capacity() * Self::ENTRY_BYTES / 2);
        }
        let values = self.entries.entry(key).or_default();
        if values.len() < rows {
            values.resize(rows, T::default());
        }
        values
    }

    pub fn reset(&mut self, row: usize) {
        for value in self.entries.values_mut().filter_map(|values| values.get_mut(row)) {
            *value = T::default();
        }
    }

    /// Gives the row `to` what another map has for the row `from`.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        self.reset(to);
        for (key, values) in &other.entries {
            if let Some(value) = values.get(from) {
                self.of(*key, to + 1, |_| true)[to] = *value;
            }
        }
    }
}

stored!(Row { seed, tick, density, is_stopped, jumps, handles, lineage } where |row| row.tick.max(row.jumps) < 1 << 50 && row.density >= 0.0);
stored!(RowSet(words));

#[cfg(feature = "lua")]
impl<K: Stored + Ord + Hash, T: Stored> Stored for RowMap<K, T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.entries);
        encoder.put(&self.charge);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Ok(Self { entries: decoder.take()?, charge: decoder.take()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_holds_its_row_and_its_handle() {
        let row = ROWS - 1;
        let particle = Handle((1 << 53) - 1);
        let id = id_of(row, particle);
        assert_eq!((row_of(id), handle_of(id)), (row, particle));
        assert_eq!(row_at(&Lanes::splat(id), 7), row);
    }

    #[test]
    fn a_set_of_rows_lists_its_members_and_finds_a_free_one() {
        let rows = RowSet::only(0) | RowSet::only(1) | RowSet::only(33) | RowSet::only(255);
        assert_eq!(rows.iter().collect::<Vec<_>>(), [0, 1, 33, 255]);
        assert_eq!(rows.first_absent(), Some(2));
        assert_eq!((rows - RowSet::only(1)).first_absent(), Some(1));
    }
}
