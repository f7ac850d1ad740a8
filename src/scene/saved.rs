//! Copies of a scene, for rollback.

use std::fmt;
use std::sync::Arc;

use super::root::Scene;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::lua::instances::roster::Roster;
use crate::lua::pace::Pace;

/// A scene's instances, forces and objects at one moment. It is kept in memory, where it counts against the scene's limit.
pub struct SavedScene {
    scene: u64,
    context: Box<Context>,
    roster: Roster,
    pace: Pace,
}

impl Scene {
    /// Copies all that is needed to go on from this moment with the same bits. Each instance must be of a pooled script, and
    /// have no `Instance()` table and no coroutine. A pooled script's own Lua variables are not copied.
    pub fn save(&self) -> Result<SavedScene> {
        let roster = self.nested().roster().duplicate(&Arc::default()).map_err(|effect| {
            let name = self.nested().library.borrow_mut().of(&effect).script.name().to_owned();
            Error::misplaced(format!("an instance of '{name}' has a Lua state, a table or a coroutine of its own, so it cannot be saved"))
        })?;
        let saved = SavedScene {
            scene: self.id,
            context: self.root.host.context.borrow().duplicate(),
            roster,
            pace: self.pace,
        };
        self.root.host.budget().afford(0).map(|()| saved)
    }

    /// Goes back to a moment that this scene has saved. Instances that were played since then go, and their ids stay stale.
    /// Unread events are kept.
    pub fn restore(&mut self, saved: &SavedScene) -> Result<()> {
        let census = self.nested().library.borrow().family.census.0.clone();
        let roster =
            (saved.scene == self.id).then(|| saved.roster.duplicate(&census).ok()).flatten();
        *self.nested().roster() = roster.ok_or_else(|| {
            Error::invalid("saved", "what this scene has saved", "another scene's")
        })?;
        self.root.host.context.replace(saved.context.duplicate());
        self.pace = saved.pace;
        Ok(())
    }
}

impl fmt::Debug for SavedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedScene").field("instances", &self.roster.len()).finish_non_exhaustive()
    }
}
