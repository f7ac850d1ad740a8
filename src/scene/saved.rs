//! Copies of a scene, for rollback.

use std::fmt;
use std::sync::Arc;

use super::pace::Pace;
use super::root::Scene;
use super::roster::Roster;
use crate::api::Context;
use crate::base::error::{Error, Result};

/// A scene's instances, forces and objects at one moment. It is kept in memory, where it counts
/// against the scene's limit.
pub struct SavedScene {
    scene: u64,
    context: Box<Context>,
    roster: Roster,
    pace: Pace,
}

// SAFETY: its roster is a copy with no Lua state, and it shares no `Rc` with any other.
unsafe impl Send for SavedScene {}

impl Scene {
    /// Copies all that is needed to go on from this moment with the same bits. Each instance must
    /// be of a pooled script, and have no `Instance()` table and no coroutine. A pooled script's
    /// own Lua variables are not copied.
    pub fn save(&self) -> Result<SavedScene> {
        let roster = self.family.with_troupe(|troupe| troupe.roster.duplicate(&Arc::default())).map_err(|effect| {
            let name = self.family.library.borrow_mut().of(&effect).script.name().to_owned();
            Error::misplaced(format!("an instance of '{name}' has a Lua state, a table or a coroutine of its own, so it cannot be saved"))
        })?;
        let saved =
            SavedScene { scene: self.id, context: self.level.duplicate(), roster, pace: self.pace };
        self.level.budget().afford(0)?;
        Ok(saved)
    }

    /// Goes back to a moment that this scene has saved. Instances that were played since then go,
    /// and their ids stay stale. Unread events are kept.
    pub fn restore(&mut self, saved: &SavedScene) -> Result<()> {
        let census = Arc::clone(&*self.family.library.get_mut().heritage.census);
        let roster =
            (saved.scene == self.id).then(|| saved.roster.duplicate(&census).ok()).flatten();
        let roster = roster.ok_or_else(|| {
            Error::invalid("saved", "what this scene has saved", "another scene's")
        })?;
        self.family.roster.replace(Some(roster.into()));
        self.level = saved.context.duplicate();
        self.has_newcomers = true;
        self.family.with_troupe(|troupe| troupe.roster.renew_allowances());
        self.pace = saved.pace;
        Ok(())
    }
}

impl fmt::Debug for SavedScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedScene").field("instances", &self.roster.len()).finish_non_exhaustive()
    }
}
