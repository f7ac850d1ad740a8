//! Finding a mod that leaks, before the script asks for the last of the memory and is blamed.

use dps_common::budget::MIB;
use mlua::Lua;

use super::failure;
use super::fault::CallResult;
use super::holdings::{self, HEADROOM};
use super::host::Host;
use super::mod_table::Audit;
use crate::base::handle::ModId;
use crate::package::script_error::ScriptError;

/// A mod is growing if it has gained the limit over this.
const GROWTH: usize = 64;

/// Whether a failed mod has left much garbage, or memory is short and a mod may be why.
#[inline]
pub fn needs_collection(host: &Host) -> bool {
    host.mods.must_collect.get()
        || is_short_of_memory(host) && find_growing_mod(host, |audit| audit.last).is_some()
}

/// Collects the garbage. If memory is short all the same, takes out a mod that holds more than
/// is left and has grown since the shortage began.
#[cold]
pub fn reclaim_memory(host: &Host, lua: &Lua) -> CallResult {
    host.mods.must_collect.set(false);
    lua.gc_collect()?;
    let is_lasting = is_short_of_memory(host) && !host.mods.audits.borrow().is_empty();
    if let Some(owner) = find_growing_mod(host, |audit| audit.first).filter(|_| is_lasting) {
        let file = host.mods.entry_name(owner);
        let held = holdings::held_by(host, owner) / MIB;
        let mut error = ScriptError::in_file(&file, host.budget().out_of_memory().into());
        error.message += &format!(", or soon would be: it holds {held} MiB and is growing");
        failure::fail_mod(host, owner, error);
        failure::purge(host, lua);
        host.mods.must_collect.set(false);
        lua.gc_collect()?;
    }
    let envs = if is_short_of_memory(host) { host.mods.envs.borrow().len() } else { 0 };
    let earlier = host.mods.audits.take();
    host.mods.audits.borrow_mut().extend((0..envs).map(|owner| {
        let last = holdings::held_by(host, owner);
        Audit { first: earlier.get(owner).map_or(last, |audit| audit.first), last }
    }));
    Ok(())
}

fn is_short_of_memory(host: &Host) -> bool {
    !host.budget().has_room(host.options.memory_limit / HEADROOM)
}

fn find_growing_mod(host: &Host, since: fn(&Audit) -> usize) -> Option<ModId> {
    let limit = host.options.memory_limit;
    let audits = host.mods.audits.borrow();
    let room = limit.saturating_sub(host.budget().used());
    holdings::largest_mod(host, |owner, held| {
        held > room && held > audits.get(owner).map_or(0, since) + limit / GROWTH
    })
}

/// Frees all that nothing holds any more.
pub fn collect_all(host: &Host, lua: &Lua) -> CallResult {
    host.functions.borrow_mut().sweep()?;
    Ok(lua.gc_collect()?)
}
