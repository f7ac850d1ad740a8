//! Whose code is running, and what it may do there.

use std::cell::Cell;

use crate::base::handle::ModId;

#[derive(Default)]
pub struct CallStack {
    pub running: Cell<ModId>,
    /// Where the running code is, if that is a place where `dps` may not be called.
    pub sealed: Cell<Option<&'static str>>,
    /// The `Start` coroutine that may wait now.
    pub task: Cell<Option<*const std::ffi::c_void>>,
    pub emit_depth: Cell<usize>,
    /// How many mods are being loaded ahead of their turn, each for the one before.
    pub require_depth: Cell<usize>,
}

impl CallStack {
    /// Runs `work` with `dps` closed to scripts. That is also what keeps code that Lua may run at
    /// any moment, such as a finalizer, away from whatever is borrowed.
    pub fn sealing<R>(&self, place: &'static str, work: impl FnOnce() -> R) -> R {
        let before = self.sealed.replace(Some(place));
        let result = work();
        self.sealed.set(before);
        result
    }

    /// Runs `work`, which calls back into Lua, and which a coroutine therefore cannot leave.
    #[inline]
    pub fn unable_to_wait<R>(&self, work: impl FnOnce() -> R) -> R {
        let task = self.task.take();
        let result = work();
        self.task.set(task);
        result
    }
}
