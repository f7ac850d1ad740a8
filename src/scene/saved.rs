//! Copies of a scene in memory, for rollback.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::library::Library;
use super::pace::Pace;
use super::programs::SavedLibrary;
use super::root::Scene;
use super::roster::Roster;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::package::script_error::ScriptError;

/// A scene's instances, forces and objects at one moment. It is kept in memory, where it counts
/// against the scene's limit.
pub struct SavedScene {
    scene: u64,
    context: Box<Context>,
    roster: Roster,
    library: SavedLibrary,
    ids: Arc<BTreeMap<Handle, u64>>,
    pace: Pace,
}

// SAFETY: it has no Lua state, and shares no `Rc` with any other. What it shares through an `Arc`
// and is not `Sync`, it only drops, or hands back to its scene within a call of that.
unsafe impl Send for SavedScene {}

pub fn not_pooled(name: &str) -> Error {
    Error::misplaced(format!(
        "an instance of '{name}' has a Lua state of its own, so it cannot be saved; its script must call dps.Pooled()"
    ))
}

/// For a call whose error has no place in a script.
fn plain(error: ScriptError) -> Error {
    Error::misplaced(error.message)
}

impl Scene {
    /// Copies all that is needed to go on from this moment with the same bits, the scripts' Lua
    /// variables included. Each instance must be of a pooled script, and no script may hold a
    /// coroutine. For another process, see [`Self::save_bytes`].
    pub fn save(&self) -> Result<SavedScene> {
        let roster = self.family.with_troupe(|troupe| troupe.roster.duplicate(&Arc::default()));
        let saved = SavedScene {
            scene: self.id,
            roster: roster.map_err(|name| not_pooled(&name))?,
            library: self
                .guarded(|| SavedLibrary::of(&self.family.library.borrow()))
                .map_err(plain)?,
            context: self.level.duplicate(),
            ids: self.game.ids.clone(),
            pace: self.pace,
        };
        self.level.budget().afford(0)?;
        Ok(saved)
    }

    /// Goes back to a moment that this scene has saved. Instances that were played since then go,
    /// and their ids stay stale. Unread events are kept.
    pub fn restore(&mut self, saved: &SavedScene) -> Result<()> {
        let census = Arc::clone(&*self.family.library.get_mut().heritage.census);
        let roster =
            (saved.scene == self.id).then(|| saved.roster.duplicate(&census).ok()).flatten();
        let mut roster = roster.ok_or_else(|| {
            Error::invalid(
                "saved",
                "what this scene has saved since it was last loaded",
                "another scene's",
            )
        })?;
        self.guarded(|| {
            let Library { effects, heritage, .. } = &mut *self.family.library.borrow_mut();
            saved.library.effects.iter().try_for_each(|own| {
                effects.get_mut(&own.handle).map_or(Ok(()), |effect| own.restore(effect, heritage))
            })
        })
        .map_err(plain)?;
        roster.renew_allowances();
        self.family.roster.replace(Some(roster.into()));
        self.level = saved.context.duplicate();
        self.game.ids = saved.ids.clone();
        self.has_newcomers = true;
        self.pace = saved.pace;
        Ok(())
    }
}

impl fmt::Debug for SavedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedScene").field("instances", &self.roster.len()).finish_non_exhaustive()
    }
}
