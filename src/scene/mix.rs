//! Solo and mute, for a look at some of an effect's systems.

use crate::base::handle::Handle;

/// Which systems are drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mix {
    pub muted: Vec<Handle>,
    /// If there are any, only these.
    pub solo: Vec<Handle>,
}

impl Mix {
    pub fn hides(&self, system: Handle) -> bool {
        if self.solo.is_empty() {
            self.muted.contains(&system)
        } else {
            !self.solo.contains(&system)
        }
    }
}
