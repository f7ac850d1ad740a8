//! A top level that runs for an editor: its calls are noted, and what it makes is kept.

use crate::lua::runtime::host::Host;
use crate::lua::runtime::made::{MadeAssets, Recall};
use crate::lua::runtime::recorder::Recorder;

/// The meshes, textures and kernels that a top level has computed.
#[derive(Clone, Default)]
pub struct KeptAssets {
    made: MadeAssets,
    is_lent: bool,
}

impl KeptAssets {
    /// The same, for one run of another effect to take.
    pub fn lent(&self) -> Self {
        Self { made: self.made.clone(), is_lent: true }
    }

    pub(super) fn for_next_run(&mut self) -> Option<MadeAssets> {
        if !std::mem::take(&mut self.is_lent) {
            self.made = MadeAssets::default();
        }
        Some(self.made.clone())
    }
}

/// `made` is `None` for a second attempt, which leaves out a mod and so is not like the first.
pub(super) fn prepare(host: &Host, made: Option<MadeAssets>) {
    host.recorder.replace(Some(Recorder::new(host.script.name())));
    host.recall.replace(made.map(|made| Recall { is_one_instance: true, ..Recall::new(made) }));
}
