//! What an editor asks of an [`Effect`].

use glam::Vec3;

use super::effect::{Effect, Setup};
use crate::base::handle::Handle;
use crate::lua::runtime::recorder::Recorder;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;

impl Effect {
    /// The calls of its top level, for [`Editor::ran`](dps_edit::Editor::ran). It needs
    /// [`Setup::is_edited`] or [`Self::revise`], and gives them once for each run.
    pub fn take_trace(&self) -> Vec<dps_edit::Call> {
        self.host(|host| host.recorder.take()).flatten().map_or(Vec::new(), Recorder::into_calls)
    }

    /// Runs a changed script to the same moment. If that fails, this effect goes on as it was.
    /// With `spares_assets` it takes this run's meshes, textures and kernels in place of making them.
    pub fn revise(
        &mut self,
        script: &Script,
        spares_assets: bool,
        is_paused: bool,
    ) -> Result<(), ScriptError> {
        let mut fresh =
            Self::unloaded(script, self.options.clone(), Setup { is_edited: true, ..self.setup });
        if spares_assets {
            fresh.assets = self.assets.lent();
        }
        self.give_way(fresh, self.ticks(), is_paused)
    }

    /// Lets a parameter have the script's own default from the next run on.
    pub fn forget_param(&mut self, name: &str) {
        self.options.params.retain(|(own, _)| own != name);
    }

    /// The source of the particle that a ray meets, or its system if it has no source.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<Handle> {
        self.with_context(|context| context.maker_along(origin, direction)).flatten()
    }
}
