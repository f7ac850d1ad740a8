//! An instance that fails, loops or runs out of memory goes alone.

use std::time::Duration;

use dps_common::budget::Budget;

use super::library::Role;
use super::turn::Troupe;
use crate::base::error::{Error, Result};
use crate::lua::runtime::pressure;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

/// So many instances may loop for ever in one tick, before the script that spawned them is stopped,
/// or a game's call fails.
const MOST_PARDONS: [u32; 2] = [8, 256];

impl Troupe<'_> {
    /// Takes out an instance that has failed, after so long in its last run, and lets go of its
    /// memory. An error is the spawner's own: its time is up, and not through this instance.
    #[cold]
    pub fn discard(
        &mut self,
        index: Option<usize>,
        error: &ScriptError,
        took: Duration,
    ) -> Result<()> {
        let watch = self.library.heritage.watch.clone();
        let is_game = self.role() == Role::Game;
        let mut result = Ok(());
        if watch.budget.is_expired() {
            let is_its_fault = error.kind == ScriptErrorKind::Internal
                || watch.allowance().is_some_and(|allowance| 2 * took > allowance);
            if !((is_its_fault || is_game)
                && !watch.is_cancelled()
                && watch.pardon(MOST_PARDONS[usize::from(is_game)]))
            {
                result = Err(watch.budget.out_of_time().into());
            }
        }
        let removed = index.and_then(|index| self.roster.remove(index));
        let failures = &mut self.library.failures;
        failures.extend(removed.as_ref().map(|instance| instance.handle));
        failures
            .drain(..failures.len().saturating_sub(self.library.heritage.options.event_capacity));
        let effect = removed.map(|instance| instance.effect);
        if let Some(program) = effect
            .and_then(|effect| self.library.of(&effect).program.as_ref())
            .filter(|_| error.kind.is_limit())
        {
            _ = program.interpreter.enter(|lua, host| pressure::collect_all(host, lua));
        }
        result
    }

    /// As [`Self::discard`], and names it. A lead stays as it is, and its error is the scene's.
    #[cold]
    pub fn fail(
        &mut self,
        index: usize,
        error: ScriptError,
        took: Duration,
    ) -> Result<(), ScriptError> {
        if self.role() == Role::Lead {
            return Err(error);
        }
        let effect = self.roster.get(index).0.effect.clone();
        self.discard(Some(index), &error, took)?;
        self.library.of(&effect).name_failure(error);
        Ok(())
    }

    /// As [`Self::fail`], for an error of the engine's.
    #[cold]
    pub fn fail_with(
        &mut self,
        index: usize,
        error: Error,
        took: Duration,
    ) -> Result<(), ScriptError> {
        let error = ScriptError::in_file(self.effect_of(index).script.name(), error);
        self.fail(index, error, took)
    }

    /// The instance to take out when the time or the memory has run out while a store was stepped
    /// or drawn: the largest of that store, or of all.
    #[cold]
    pub fn culprit(&self, store: usize, error: &Error) -> Option<usize> {
        let is_suspect = |index: &usize| {
            let instance = self.roster.slots[*index].as_ref();
            instance.is_some_and(|instance| {
                instance.store == store || matches!(error, Error::MemoryLimit(_))
            })
        };
        self.roster
            .order
            .iter()
            .copied()
            .filter(is_suspect)
            .max_by_key(|index| self.roster.particles_of(*index))
    }
}

/// The errors of a round are those of its lead, or else the spawner's own time or memory.
pub fn spawners_error(error: &ScriptError, budget: &Budget) -> Error {
    if error.kind == ScriptErrorKind::MemoryLimit {
        budget.out_of_memory().into()
    } else {
        budget.out_of_time().into()
    }
}
