//! Newborns that have birth rules. They get their sparse attributes, and meet their kernel, in a
//! block that belongs to no system.

use dps_common::budget::Budget;

use super::samples::{SpawnSamples, vary};
use crate::base::lanes::{Lanes, Mask, for_lanes};
use crate::base::random::scramble;
use crate::sim::air::Airs;
use crate::sim::kernel::{Kernel, KernelStep, ParentField};
use crate::sim::storage::block::{Block, Newborns};
use crate::sim::storage::column::Column;
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::rows::{PerRow, RowStep};
use crate::sim::storage::sparse::Sparse;
use crate::sim::template::BirthRules;

pub struct Staging {
    /// Its clock is 0.
    pub block: Box<Block>,
    /// Each lane's `p.index`.
    pub indexes: Lanes,
    /// What the kernel reads of each lane's carrier.
    pub parents: Vec<(ParentField, Lanes)>,
    /// What the kernel knows of each row.
    pub rows: PerRow<RowStep>,
    scalars: Vec<f32>,
}

impl Staging {
    pub fn new() -> Self {
        Self {
            block: Block::new(&Budget::unlimited()),
            indexes: Lanes::splat(0.0),
            parents: Vec::new(),
            rows: PerRow::new(),
            scalars: Vec::new(),
        }
    }

    /// Draws the sparse attributes of particles that have these ages.
    pub fn sample(
        &mut self,
        rules: &BirthRules,
        samples: &SpawnSamples,
        ages: &Lanes<f64>,
        count: usize,
    ) {
        let Block { sparse, charge, .. } = &mut *self.block;
        let seeds = &samples.seeds;
        // Arrays that the last batch had are kept, if this one needs them too.
        sparse.drop_where(
            |which| !rules.sparse.iter().any(|(own, _, by)| *own == which && by.amount != 0.0),
            charge,
        );
        for &(which, mean, by) in &rules.sparse {
            if by.amount == 0.0 {
                *sparse.column_mut(which, charge) = Column::Same(mean);
            } else {
                let lanes = sparse.lanes_mut(which, charge);
                let salt = scramble(which.slot() as u32 + 1);
                for_lanes!(count, |lane| lanes[lane] =
                    vary(mean, by, scramble(seeds[lane] ^ salt)));
            }
        }
        for (tilt, rate) in Sparse::TILT.into_iter().zip(Sparse::TUMBLE) {
            if let Some(rates) = sparse.column(rate).map(|rates| *rates.lanes(&mut None)) {
                let tilts = sparse.lanes_mut(tilt, charge);
                let rates = &rates;
                for_lanes!(count, |lane| tilts[lane] =
                    (f64::from(tilts[lane]) - f64::from(rates[lane]) * ages[lane]) as f32);
            }
        }
    }

    /// Takes the first `count` newborns into the block, and runs the kernel over them in a step of
    /// `dt`.
    pub fn run(
        &mut self,
        kernel: &Kernel,
        newborns: &Newborns,
        count: usize,
        dt: f64,
        (inputs, airs): (&Inputs, &Airs),
    ) {
        let block = &mut *self.block;
        let sparse = std::mem::take(&mut block.sparse);
        block.reuse(newborns);
        block.living = Mask::NONE;
        block.held = 0;
        block.extend(&Newborns { kind: &None, ..*newborns }, 0..count, 0.0);
        block.sparse = sparse;
        let step = KernelStep {
            clock: 0.0,
            rows: &self.rows,
            inputs,
            airs,
            indexes: Some(&self.indexes),
            parents: &self.parents,
        };
        kernel.run_once(dt, &mut self.scalars, block, &step);
    }
}
