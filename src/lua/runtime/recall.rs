//! The meshes and textures that a top level computes are made once for all its instances, even if
//! it is not pooled.
//!
//! Until a top level reads something that can differ between instances, each run of it does just
//! what the first did. So a later run can take what the first made, and skip the function that made
//! it, if that had no other effect.

use std::sync::PoisonError;

use mlua::{Function, Lua, Table};
use rustc_hash::FxHashSet;

use super::fault::CallResult;
use super::host::Host;
use super::made::Recall;
use crate::base::handle::Handle;

/// Calls whose results are the same in every run, beside those that make or load something.
const ALIKE: [&str; 11] = [
    "Param",
    "Name",
    "Find",
    "Play",
    "On",
    "Every",
    "After",
    "BirthKernel",
    "GetSize",
    "GetPixel",
    "GetTime",
];

/// Notes a call of the engine. The names of `dps` begin with a capital, and those of Lua and of
/// `dps.kernel` do not.
#[cold]
pub fn note_call(host: &Host, name: &'static str, has_results: bool) {
    let makes = ["New", "Gen", "Load"].iter().any(|verb| name.starts_with(verb))
        && !name.starts_with("NewParticle");
    let can_differ =
        has_results && name.starts_with(char::is_uppercase) && !makes && !ALIKE.contains(&name);
    let mut recall = host.recall.borrow_mut();
    if can_differ || name == "IterateParticles" {
        *recall = None;
    }
    recall.iter_mut().flat_map(|recall| &mut recall.calls).for_each(|calls| _ = calls.insert(name));
}

/// Gives what `make` makes by calling `function`, or what it made for an earlier instance.
/// `is_local` tells the calls whose effects end with that function.
pub fn make_once(
    host: &Host,
    lua: &Lua,
    function: &Function,
    is_local: fn(&str) -> bool,
    make: impl FnOnce() -> CallResult<Handle>,
) -> CallResult<Handle> {
    // It is taken out while the tables are walked, which may fill them.
    let Some(mut recall) = host.recall.borrow_mut().take_if(|recall| recall.calls.is_none()) else {
        return make();
    };
    let made = recall.made.clone();
    let made = || made.lock().unwrap_or_else(PoisonError::into_inner);
    let number = recall.asked;
    let known = made().get(recall.asked).cloned();
    recall.asked += 1;
    if let Some(known) = known {
        host.recall.replace(Some(recall));
        return known.map_or_else(make, |asset| Ok(host.context.borrow_mut().add_asset(asset)));
    }
    fill_modules(host)?;
    let before = recall.reach.fingerprint(lua, function)?;
    host.recall.replace(Some(Recall { calls: Some(FxHashSet::default()), ..recall }));
    let result = make();
    let Some(mut recall) = host.recall.take() else { return result };
    let is_pure = recall.calls.take().is_some_and(|calls| calls.into_iter().all(is_local))
        && before.is_some()
        && before == recall.reach.fingerprint(lua, function)?;
    let asset = result
        .as_ref()
        .ok()
        .filter(|_| is_pure)
        .and_then(|handle| host.context.borrow().asset(*handle));
    if made().len() == number {
        made().push(asset);
    }
    host.recall.replace(Some(recall));
    result
}

/// The `dps` tables get their members when those are first used, which must not look like a change.
fn fill_modules(host: &Host) -> CallResult {
    let globals: Vec<_> =
        host.mods.envs.borrow().iter().filter_map(|env| env.globals.clone()).collect();
    let fill = |module: &Table| {
        module
            .metatable()
            .and_then(|metatable| metatable.raw_get::<Function>("__pairs").ok())
            .map_or(Ok(()), |pairs| pairs.call::<()>(module))
    };
    for module in globals.iter().filter_map(|globals| globals.raw_get::<Table>("dps").ok()) {
        fill(&module)?;
        module.raw_get::<Table>("kernel").iter().try_for_each(fill)?;
    }
    Ok(())
}
