//! How much memory each mod holds.

use dps_common::budget::MIB;

use super::host::Host;
use crate::base::handle::ModId;

/// Memory is short when less than the limit over this is free.
pub const HEADROOM: usize = 8;

/// What to add to the script's own error at the memory limit, if a mod has much of the blame.
pub fn describe_largest_mod(host: &Host) -> Option<String> {
    let owner = largest_mod(host, |owner, _| holds_much(host, owner))?;
    let envs = host.mods.envs.borrow();
    let held = held_by(host, owner) / MIB;
    Some(format!("; mod '{}' holds {held} MiB", envs[owner].name()))
}

pub fn largest_mod(host: &Host, test: impl Fn(ModId, usize) -> bool) -> Option<ModId> {
    let living = (1..host.mods.envs.borrow().len()).filter(|owner| !host.mods.has_failed(*owner));
    let holdings = living.map(|owner| (held_by(host, owner), owner));
    holdings.filter(|(held, owner)| test(*owner, *held)).max().map(|(_, owner)| owner)
}

pub fn holds_much(host: &Host, owner: ModId) -> bool {
    held_by(host, owner) > host.options.memory_limit / HEADROOM
}

/// A mod's share of Lua's heap, and its unread events.
pub fn held_by(host: &Host, owner: ModId) -> usize {
    let events = host.emitted.borrow().as_ref().map_or(0, |outbox| outbox.bytes_of(owner));
    host.heap.ledger.held_by(owner) + events
}
