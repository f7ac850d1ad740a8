//! Finding a mod that leaks, before the script asks for the last of the memory and is blamed.

use mlua::Lua;

use super::host::{CallResult, Host};
use crate::base::handle::ModId;
use crate::base::limits::MIB;
use crate::lua::report::ScriptError;

/// Memory is short when less than the limit over this is free.
const HEADROOM: usize = 8;
/// A mod is growing if it has gained the limit over this.
const GROWTH: usize = 64;

/// What a party held, with no garbage, at the first and the last audit of this shortage.
#[derive(Clone, Copy, Default)]
pub struct Audit {
    first: usize,
    last: usize,
}

impl Host {
    /// Whether a failed mod has left much garbage, or memory is short and a mod may be why.
    #[inline]
    pub fn needs_collection(&self) -> bool {
        self.must_collect.get()
            || self.is_short_of_memory() && self.find_growing_mod(|audit| audit.last).is_some()
    }

    /// Collects the garbage. If memory is short all the same, takes out a mod that holds more than
    /// is left and has grown since the shortage began.
    #[cold]
    pub fn reclaim_memory(&self, lua: &Lua) -> CallResult {
        self.must_collect.set(false);
        lua.gc_collect()?;
        let is_lasting = self.is_short_of_memory() && !self.audits.borrow().is_empty();
        if let Some(owner) = self.find_growing_mod(|audit| audit.first).filter(|_| is_lasting) {
            let (file, held) = (self.entry_name(owner), self.held_by(owner) / MIB);
            let mut error = ScriptError::in_file(&file, self.budget().out_of_memory());
            error.message += &format!(", or soon would be: it holds {held} MiB and is growing");
            self.fail_mod(owner, error);
            self.purge(lua);
            self.must_collect.set(false);
            lua.gc_collect()?;
        }
        let envs = if self.is_short_of_memory() { self.envs.borrow().len() } else { 0 };
        let earlier = self.audits.take();
        self.audits.borrow_mut().extend((0..envs).map(|owner| {
            let last = self.held_by(owner);
            Audit { first: earlier.get(owner).map_or(last, |audit| audit.first), last }
        }));
        Ok(())
    }

    fn is_short_of_memory(&self) -> bool {
        !self.budget().has_room(self.options.memory_limit / HEADROOM)
    }

    fn find_growing_mod(&self, since: fn(&Audit) -> usize) -> Option<ModId> {
        let (limit, audits) = (self.options.memory_limit, self.audits.borrow());
        let room = limit.saturating_sub(self.budget().used());
        self.largest_mod(|owner, held| {
            held > room && held > audits.get(owner).map_or(0, since) + limit / GROWTH
        })
    }

    /// What to add to the script's own error at the memory limit, if a mod has much of the blame.
    pub fn describe_largest_mod(&self) -> Option<String> {
        let owner = self.largest_mod(|owner, _| self.holds_much(owner))?;
        let (envs, held) = (self.envs.borrow(), self.held_by(owner) / MIB);
        Some(format!("; mod '{}' holds {held} MiB", envs[owner].name()))
    }

    fn largest_mod(&self, test: impl Fn(ModId, usize) -> bool) -> Option<ModId> {
        let living = (1..self.envs.borrow().len()).filter(|owner| !self.has_failed(*owner));
        let holdings = living.map(|owner| (self.held_by(owner), owner));
        holdings.filter(|(held, owner)| test(*owner, *held)).max().map(|(_, owner)| owner)
    }

    pub fn holds_much(&self, owner: ModId) -> bool {
        self.held_by(owner) > self.options.memory_limit / HEADROOM
    }

    /// A mod's share of Lua's heap, and its unread events.
    fn held_by(&self, owner: ModId) -> usize {
        let events = self.emitted.borrow().as_ref().map_or(0, |outbox| outbox.bytes_of(owner));
        self.heap.ledger.held_by(owner) + events
    }
}
