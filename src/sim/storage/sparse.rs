//! The attributes that few particles have, and the script's own. A block keeps a column only for
//! those that one of its particles was given.

use std::ops::Range;

use dps_common::budget::Charge;
use dps_common::text::abridged;

use super::attribute::Attribute;
use super::column::{Column, ColumnValues, Packing};
use crate::base::error::{Error, Result};
use crate::base::lanes::Lanes;
use crate::base::limits::EMITTERS;
use crate::base::stored::stored;

/// The most names that the script may have, and that its mods may have together.
pub const OWN_NAMES: usize = 32;

/// The name in kernels and dumps, the property in `Get` and `Set`, and the default. Those with no
/// name are the engine's own.
const TABLE: [(&str, &str, f32); 11] = [
    ("sx", "scale", 1.0),
    ("sy", "scale", 1.0),
    ("sz", "scale", 1.0),
    ("rx", "orientation", 0.0),
    ("ry", "orientation", 0.0),
    ("tumble_x", "tumble", 0.0),
    ("tumble_y", "tumble", 0.0),
    ("frame", "frame", 0.0),
    ("", "", 0.0),
    ("", "", 0.0),
    ("", "", 0.0),
];

/// What else a particle has in a kernel or a dump.
const OTHER_NAMES: [&str; 12] = [
    "time", "dead", "life", "contact", "index", "jump", "system", "handle", "red", "green", "blue",
    "alpha",
];

/// A row of that table, or past its end one of the script's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sparse(u8);

impl Sparse {
    pub const SCALE: [Self; 3] = [Self(0), Self(1), Self(2)];
    /// About X and Y. As with the rotation, a column holds the angle at age 0.
    pub const TILT: [Self; 2] = [Self(3), Self(4)];
    pub const TUMBLE: [Self; 2] = [Self(5), Self(6)];
    pub const FRAME: Self = Self(7);
    /// Not 0 if a kernel has made it jump in this step.
    pub const JUMPED: Self = Self(8);

    /// What rounding has taken from each coordinate.
    pub const REMAINDER: [Self; 3] = [Self::unnamed(0), Self::unnamed(1), Self::unnamed(2)];
    /// Of a ribbon's carrier: where its last step ended, how far it was moved before that step, and
    /// its jumps.
    pub const LAST_END: [Self; 3] = [Self::unnamed(3), Self::unnamed(4), Self::unnamed(5)];
    pub const LAST_GAP: Self = Self::unnamed(6);
    pub const JUMPS: Self = Self::unnamed(7);
    /// The two halves of a `Strand`.
    pub const STRAND: [Self; 2] = [Self::unnamed(8), Self::unnamed(9)];

    /// The `MountId` of a carrier, and that of a child's carrier.
    pub const MOUNT: Self = Self(9);
    pub const HELD_BY: Self = Self(10);
    /// In a liquid: about 1 within it, and less at its surface.
    pub const DENSITY: Self = Self::unnamed(10);
    /// The substeps a second that a liquid or grains last needed.
    pub const SUBSTEP_RATE: Self = Self::unnamed(11);
    /// Of a carrier: a random number, from which its emitters draw the times of their series.
    pub const DRAW: Self = Self::unnamed(12);
    pub const COUNT: usize = Self::unnamed(13).0 as usize + 2 * EMITTERS;

    /// For one of a carrier's emitters: the part of a birth that its travel has earned, and its births so
    /// far.
    pub fn of_emitter(number: u8) -> [Self; 2] {
        [13, 14].map(|first| Self::unnamed(first + 2 * number))
    }

    /// These follow the script's names, as a name's slot decides its random numbers.
    const fn unnamed(number: u8) -> Self {
        Self((TABLE.len() + 2 * OWN_NAMES) as u8 + number)
    }

    #[inline]
    pub fn default(self) -> f32 {
        let starts_unknown = (Self::REMAINDER[0]..=Self::LAST_END[2]).contains(&self);
        TABLE.get(self.slot()).map_or(if starts_unknown { f32::NAN } else { 0.0 }, |row| row.2)
    }

    #[inline]
    pub fn slot(self) -> usize {
        self.0.into()
    }

    /// For a tilt, the rate at which it turns.
    #[inline]
    pub fn tumble(self) -> Option<Self> {
        Self::TILT.contains(&self).then(|| Self(self.0 + 2))
    }

    /// Whether scripts can see it.
    pub fn is_named(self) -> bool {
        TABLE.get(self.slot()).map_or(self < Self::unnamed(0), |row| !row.0.is_empty())
    }
}

/// The names that `Attribute` has been given, each with whether a mod gave it first.
#[derive(Clone, Debug, Default)]
pub struct AttributeNames(Vec<(String, bool)>);

impl AttributeNames {
    pub fn own(&self) -> impl Iterator<Item = (&str, Sparse)> {
        (TABLE.len() as u8..).zip(&self.0).map(|(slot, (name, _))| (&**name, Sparse(slot)))
    }

    /// Those that are built in, and then the script's.
    pub fn all(&self) -> impl Iterator<Item = (&str, Sparse)> {
        let built_in = (0..).zip(TABLE).map(|(slot, row)| (row.0, Sparse(slot)));
        built_in.filter(|(_, which)| which.is_named()).chain(self.own())
    }

    pub fn find(&self, name: &str) -> Option<Sparse> {
        self.own().find(|(known, _)| *known == name).map(|(_, which)| which)
    }

    /// Adds a name that it does not have.
    pub fn add(&mut self, name: &str, is_of_mod: bool) -> Result<Sparse> {
        let given = || format!("{:?}", abridged(name));
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word
            || name.len() > 64
            || name.bytes().next().is_none_or(|first| first.is_ascii_digit())
        {
            return Err(Error::invalid(
                "name",
                "up to 64 letters, digits and _, with no digit first",
                given(),
            ));
        }
        let is_built_in =
            Attribute::ALL.iter().any(|own| own.name() == name || own.property() == Some(name))
                || TABLE.iter().any(|row| row.0 == name || row.1 == name)
                || OTHER_NAMES.contains(&name);
        if is_built_in {
            return Err(Error::invalid("name", "a name that is not built in", given()));
        }
        let count = self.0.iter().filter(|(_, of_mod)| *of_mod == is_of_mod).count();
        Error::check_limit(count + 1, OWN_NAMES, "attribute names")?;
        self.0.push((name.into(), is_of_mod));
        Ok(Sparse((TABLE.len() + self.0.len() - 1) as u8))
    }
}

/// A block's columns of sparse attributes. `charge` is always the block's.
#[derive(Clone, Debug, Default)]
pub struct SparseColumns(Vec<(Sparse, Column)>);

const ENTRY_BYTES: usize = size_of::<(Sparse, Column)>();

impl SparseColumns {
    pub const NONE: &Self = &Self(Vec::new());

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn kept(&self) -> impl Iterator<Item = Sparse> {
        self.0.iter().map(|(which, _)| *which)
    }

    #[inline]
    pub fn column(&self, which: Sparse) -> Option<&Column> {
        self.0.iter().find(|(kept, _)| *kept == which).map(|(_, column)| column)
    }

    #[inline]
    pub fn get(&self, which: Sparse, lane: usize) -> f32 {
        self.column(which).map_or(which.default(), |column| column.get(lane))
    }

    /// The value of all lanes, if it has just one.
    #[inline]
    pub fn same(&self, which: Sparse) -> Option<f32> {
        self.column(which).map_or(Some(which.default()), Column::same)
    }

    /// As [`Column::lanes`].
    pub fn lanes<'a>(&'a self, which: Sparse, spare: &'a mut Option<Lanes>) -> &'a Lanes {
        match self.column(which) {
            Some(column) => column.lanes(spare),
            None => spare.insert(Lanes::splat(which.default())),
        }
    }

    /// Creates it on first use.
    pub fn column_mut(&mut self, which: Sparse, charge: &mut Charge) -> &mut Column {
        let index = self.0.iter().position(|(kept, _)| *kept == which).unwrap_or_else(|| {
            charge.grow(ENTRY_BYTES);
            self.0.push((which, Column::Same(which.default())));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub fn lanes_mut(&mut self, which: Sparse, charge: &mut Charge) -> &mut Lanes {
        self.column_mut(which, charge).lanes_mut(charge)
    }

    /// The columns of [`Sparse::REMAINDER`] that it has.
    #[inline]
    pub fn remainders(&mut self, charge: &mut Charge) -> [Option<&mut Lanes>; 3] {
        let mut found = [None, None, None];
        for (which, column) in &mut self.0 {
            if let Some(axis) = Sparse::REMAINDER.iter().position(|axis| axis == which) {
                found[axis] = Some(column.lanes_mut(charge));
            }
        }
        found
    }

    /// As [`Column::set`].
    pub fn set(
        &mut self,
        which: Sparse,
        lane: usize,
        value: f32,
        alone: bool,
        charge: &mut Charge,
    ) {
        if self.get(which, lane).to_bits() != value.to_bits() {
            self.column_mut(which, charge).set(lane, value, alone, charge);
        }
    }

    #[inline]
    pub fn drop_where(&mut self, is_dropped: impl Fn(Sparse) -> bool, charge: &mut Charge) {
        for (_, mut column) in self.0.extract_if(.., |(which, _)| is_dropped(*which)) {
            column.release(charge);
            charge.shrink(ENTRY_BYTES);
        }
    }

    pub fn pack(&mut self, packing: &Packing) {
        self.0.iter_mut().for_each(|(_, column)| column.pack(packing));
    }

    /// Copies some lanes of `other` to the lanes from `at` on, which follow all those in use.
    pub fn extend(&mut self, at: usize, other: &Self, from: Range<usize>, charge: &mut Charge) {
        if from.is_empty() {
            return;
        }
        other.kept().for_each(|which| _ = self.column_mut(which, charge));
        for (which, column) in &mut self.0 {
            let spare = &mut None;
            let values = other
                .column(*which)
                .map_or(ColumnValues::Same(which.default()), |theirs| theirs.values(spare));
            column.extend(at, &values, from.clone(), charge);
        }
    }

    /// As [`Column::append`].
    pub fn append(&mut self, at: usize, other: &Self, kept: &Packing, charge: &mut Charge) {
        other.kept().for_each(|which| _ = self.column_mut(which, charge));
        for (which, column) in &mut self.0 {
            match other.column(*which) {
                Some(theirs) => column.append(at, theirs, kept, charge),
                None => column.fill(at..at + kept.len(), which.default(), charge),
            }
        }
    }
}

stored!(Sparse(slot) where |which| which.slot() < Sparse::COUNT);
stored!(AttributeNames(names) where |names| names.0.len() <= 2 * OWN_NAMES);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mods_cannot_use_up_the_scripts_names() {
        let mut names = AttributeNames::default();
        for (is_of_mod, prefix) in [(true, "theirs"), (false, "ours")] {
            (0..OWN_NAMES).for_each(|n| _ = names.add(&format!("{prefix}{n}"), is_of_mod).unwrap());
            assert!(matches!(names.add("more", is_of_mod), Err(Error::Limit { limit: 32, .. })));
        }
        assert_eq!(names.find("ours31").map(Sparse::slot), Some(Sparse::unnamed(0).slot() - 1));
    }
}
