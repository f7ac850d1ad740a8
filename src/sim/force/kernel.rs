//! A kernel as a force.

use super::{Anchor, Dynamics, ForceStep};
use crate::base::handle::Handle;
use crate::sim::kernel::{Kernel, KernelStep, KernelTime};
use crate::sim::storage::block::Block;

impl Dynamics for Kernel {
    fn prepare(&mut self, step: &ForceStep) {
        self.begin(
            KernelTime { time: step.time, dt: step.seconds, origin: step.origin },
            step.is_by_row,
        );
    }

    fn anchor(&self) -> Anchor {
        Anchor::Space
    }

    fn is_random(&self) -> bool {
        self.draws_numbers()
    }

    fn reads_rows(&self) -> bool {
        self.differs_by_row()
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        self.run(
            block,
            &KernelStep {
                clock: step.clock,
                rows: step.rows,
                inputs: step.inputs,
                airs: step.airs,
                indexes: None,
                parents: &[],
            },
        );
    }

    fn acts_on_air(&self) -> bool {
        self.reads_only_motion()
    }

    fn gases(&self) -> Vec<Handle> {
        self.gases_read().collect()
    }

    fn can_vary_by_row(&self) -> bool {
        false
    }

    fn cost(&self) -> f32 {
        0.1 * self.length() as f32
    }
}
