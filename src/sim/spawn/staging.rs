//! Newborns that have birth rules. They get their sparse attributes, and meet their kernel, in a
//! block that belongs to no system.

use super::samples::{SpawnSamples, vary};
use crate::base::lanes::{Lanes, Mask, for_lanes};
use crate::base::limits::Budget;
use crate::base::random::{RandomKey, scramble};
use crate::sim::kernel::KernelTime;
use crate::sim::kernel::{Kernel, KernelStep};
use crate::sim::storage::block::{Block, Newborns};
use crate::sim::storage::column::Column;
use crate::sim::storage::sparse::Sparse;
use crate::sim::template::BirthRules;

/// What a birth kernel must know of the system that its particles will join.
pub struct Destination {
    pub first_id: u64,
    pub page: u32,
    pub key: RandomKey,
    pub time: KernelTime,
}

pub struct Staging {
    /// Its clock is 0.
    pub block: Box<Block>,
    /// Each lane's `p.index`.
    pub indexes: Lanes,
    scalars: Vec<f32>,
}

impl Staging {
    pub fn new() -> Self {
        Self {
            block: Block::new(&Budget::unlimited(), 0),
            indexes: Lanes::splat(0.0),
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
        let (Block { sparse, charge, .. }, seeds) = (&mut *self.block, &samples.seeds);
        // Arrays that the last batch had are kept, if this one needs them too.
        sparse.drop_where(
            |which| !rules.sparse.iter().any(|(own, _, by)| *own == which && by.amount != 0.0),
            charge,
        );
        for &(which, mean, by) in &rules.sparse {
            if by.amount == 0.0 {
                *sparse.column_mut(which, charge) = Column::Same(mean);
            } else {
                let (lanes, salt) =
                    (sparse.lanes_mut(which, charge), scramble(which.slot() as u32 + 1));
                for_lanes!(count, |lane| lanes[lane] =
                    vary(mean, by, scramble(seeds[lane] ^ salt)));
            }
        }
        for (tilt, rate) in Sparse::TILT.into_iter().zip(Sparse::TUMBLE) {
            if let Some(rates) = sparse.column(rate).map(|rates| *rates.lanes(&mut None)) {
                let (tilts, rates) = (sparse.lanes_mut(tilt, charge), &rates);
                for_lanes!(count, |lane| tilts[lane] =
                    (f64::from(tilts[lane]) - f64::from(rates[lane]) * ages[lane]) as f32);
            }
        }
    }

    /// Takes the first `count` newborns into the block, and runs the kernel over them.
    pub fn run(&mut self, kernel: &Kernel, newborns: &Newborns, count: usize, to: &Destination) {
        let block = &mut *self.block;
        let sparse = std::mem::take(&mut block.sparse);
        block.reuse(to.page, newborns);
        (block.living, block.held) = (Mask::NONE, 0);
        block.extend(to.first_id, &Newborns { kind: &None, ..*newborns }, 0..count, 0.0);
        block.sparse = sparse;

        // No iteration has the number 0.
        let step = KernelStep {
            clock: 0.0,
            key: to.key.with(0),
            system_key: to.key,
            indexes: Some(&self.indexes),
        };
        kernel.run_once(to.time, &mut self.scalars, block, &step);
    }
}
