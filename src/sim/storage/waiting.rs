//! Particles that one system's iteration added to another system, which had not been iterated yet.
//!
//! They are born at the end of a step that their own system has still to take.

use std::ops::Range;

use super::block::Block;
use super::particles::Particles;
use crate::base::handle::Handle;

/// Births from an emitter, which have aged and moved with their carrier.
#[derive(Clone, Debug)]
struct WaitingBirths {
    ids: Range<u64>,
    carriers: Handle,
    /// How far into the tick they have lived.
    until: f64,
}

/// The births that sit out iterations until their system has caught up with them.
#[derive(Clone, Debug, Default)]
pub struct Waiting {
    tick: u64,
    /// In order of handle.
    births: Vec<WaitingBirths>,
}

impl Waiting {
    /// Adds births that the system `carriers` gave, in an iteration that ended `until` seconds into
    /// the tick.
    pub fn add(&mut self, ids: Range<u64>, carriers: Handle, tick: u64, until: f64) {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.births.clear();
        }
        match self.births.last_mut() {
            _ if ids.is_empty() => {}
            Some(last) if (last.ids.end, last.until) == (ids.start, until) => {
                last.ids.end = ids.end
            }
            _ => self.births.push(WaitingBirths { ids, carriers, until }),
        }
    }

    /// Lets the births that a system's carriers have given go on as usual.
    pub fn release(&mut self, carriers: Handle) {
        self.births.retain(|births| births.carriers != carriers);
    }

    /// Takes out those that have already lived through most of the `step`, which is given in
    /// seconds into the tick.
    #[inline]
    pub fn take(
        &mut self,
        particles: &mut Particles,
        tick: u64,
        step: Range<f64>,
    ) -> Vec<Box<Block>> {
        let mut blocks = Vec::new();
        self.births
            .retain(|births| self.tick == tick && births.until > step.start.midpoint(step.end));
        for births in &self.births {
            blocks.extend(particles.take(births.ids.clone()));
        }
        blocks
    }
}

/// Particles that callbacks added after obstacles had travelled, such as the splash on a lift.
#[derive(Clone, Debug, Default)]
pub struct LateBirths {
    /// The object set, and how many moves its obstacles had made.
    after: Option<(Handle, u64)>,
    ids: Vec<Range<u64>>,
}

impl LateBirths {
    pub fn add(&mut self, ids: Range<u64>, after: (Handle, u64)) {
        if self.after.replace(after) != Some(after) {
            self.ids.clear();
        }
        match self.ids.last_mut() {
            Some(last) if last.end == ids.start => last.end = ids.end,
            _ => self.ids.push(ids),
        }
    }

    /// Takes those that were added after the moves that their system is about to see.
    pub fn take(&mut self, now: (Handle, u64)) -> impl Iterator<Item = Handle> {
        if self.after.take() != Some(now) {
            self.ids.clear();
        }
        self.ids.drain(..).flatten().map(Handle)
    }
}
