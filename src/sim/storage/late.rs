//! Particles that were added after the obstacles had travelled, and before their own system had
//! seen that.

use std::ops::Range;

use crate::base::handle::Handle;
use crate::base::stored::stored;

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

    /// Takes the ids of those that were added after the moves that their system is about to see.
    pub fn take(&mut self, now: (Handle, u64)) -> impl Iterator<Item = u64> {
        if self.after.take() != Some(now) {
            self.ids.clear();
        }
        self.ids.drain(..).flatten()
    }
}

stored!(LateBirths { after, ids } where |late| late.ids.iter().all(|ids| ids.end - ids.start < 1 << 27));
