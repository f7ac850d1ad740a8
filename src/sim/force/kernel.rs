//! A kernel as a force.

use super::{Anchor, Dynamics, ForceStep};
use crate::sim::kernel::KernelTime;
use crate::sim::kernel::{Kernel, KernelStep};
use crate::sim::storage::block::Block;

impl Dynamics for Kernel {
    fn prepare(&mut self, step: &ForceStep) {
        self.begin(KernelTime { time: step.time, dt: step.seconds, origin: step.origin });
    }

    fn anchor(&self) -> Anchor {
        Anchor::Space
    }

    fn suits_crowd(&self) -> bool {
        self.is_pure()
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let ForceStep { clock, key, system_key, .. } = *step;
        self.run(block, &KernelStep { clock, key, system_key, indexes: None });
    }

    fn cost(&self) -> f32 {
        0.1 * self.length() as f32
    }
}
