//! Where a block's particles were born. One record serves all restoring forces, and it is kept
//! only while there is one.

use std::ops::Range;

use dps_common::budget::Charge;
use glam::Vec3;

use super::column::{Column, ColumnValues, Packing};
#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::Serial;
use crate::base::lanes::Vectors;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder};

#[derive(Clone, Debug)]
pub struct Origins {
    places: [Column; 3],
    /// The newest restoring force at each birth; 0 if there was none.
    newest: Column<Serial>,
    charge: Charge,
}

impl Origins {
    pub fn new(block: &Charge) -> Box<Self> {
        let charge = block.budget().charge(size_of::<Self>());
        Box::new(Self { places: [const { Column::Same(0.0) }; 3], newest: Column::Same(0), charge })
    }

    /// A particle's place of birth, if it is younger than that force.
    #[inline]
    pub fn place(&self, lane: usize, force: Serial) -> Option<Vec3> {
        (self.newest.get(lane) >= force).then(|| self.places.each_ref().map(|c| c.get(lane)).into())
    }

    /// Records some of `places` for the lanes from `at` on, which follow all those in use.
    pub fn extend(&mut self, at: usize, places: &Vectors, from: Range<usize>, newest: Serial) {
        for (column, lanes) in self.places.iter_mut().zip(&places.0) {
            let first = lanes[from.start];
            let is_same = lanes[from.clone()].iter().all(|x| *x == first);
            let values =
                if is_same { ColumnValues::Same(first) } else { ColumnValues::Each(lanes) };
            column.extend(at, &values, from.clone(), &mut self.charge);
        }
        self.newest.fill(at..at + from.len(), newest, &mut self.charge);
    }

    pub fn pack(&mut self, packing: &Packing) {
        self.places.iter_mut().for_each(|column| column.pack(packing));
        self.newest.pack(packing);
    }

    /// Copies the lanes that a packing keeps of `other` to the lanes from `at` on. With no `other`,
    /// they are unknown.
    pub fn append(&mut self, at: usize, other: Option<&Self>, kept: &Packing) {
        let Some(other) = other else {
            return self.newest.fill(at..at + kept.len(), 0, &mut self.charge);
        };
        for (to, from) in self.places.iter_mut().zip(&other.places) {
            to.append(at, from, kept, &mut self.charge);
        }
        self.newest.append(at, &other.newest, kept, &mut self.charge);
    }
}

#[cfg(feature = "lua")]
impl Origins {
    pub fn put(&self, count: usize, encoder: &mut Encoder) {
        self.places.iter().for_each(|column| column.put(count, encoder));
        self.newest.put(count, encoder);
    }

    pub fn fill_from(&mut self, count: usize, decoder: &mut Decoder) -> Result<()> {
        for column in &mut self.places {
            column.fill_from(count, &mut self.charge, decoder)?;
        }
        self.newest.fill_from(count, &mut self.charge, decoder)
    }
}
