//! The meshes, textures, kernels and shaders that a top level computes are made once for all its
//! instances, even if it is not pooled.
//!
//! Until a top level reads something that can differ between instances, each run of it does just
//! what the first did. So a later run can take what the first made, and skip the function that made
//! it, if that had no other effect.

use std::sync::{Arc, PoisonError};

use mlua::{Function, Lua, Table};
use rustc_hash::FxHashSet;

use super::fault::CallResult;
use super::host::Host;
use super::made::{Made, Recall};
use crate::assets::registry::Asset;
use crate::base::handle::Handle;
use crate::frame::Shader;
use crate::sim::kernel::Kernel;

/// Calls whose results are the same in every run, beside those that make or load something.
const ALIKE: [&str; 12] = [
    "Param",
    "Name",
    "Find",
    "Play",
    "Feed",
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
    if can_differ || name.starts_with("Iterate") {
        Recall::meet_chance(&mut recall);
    }
    recall.iter_mut().flat_map(|recall| &mut recall.calls).for_each(|calls| _ = calls.insert(name));
}

/// Gives the mesh or the texture that `make` adds by calling `function`, or adds what it made for an
/// earlier instance. `is_local` tells the calls whose effects end with that function.
pub fn asset_once(
    host: &Host,
    lua: &Lua,
    function: &Function,
    is_local: fn(&str) -> bool,
    make: impl FnOnce() -> CallResult<Handle>,
) -> CallResult<Handle> {
    let take = |made| match made {
        Made::Asset(asset) => Some(host.context.borrow_mut().add_asset(asset)),
        Made::Kernel(_) => None,
    };
    let keep = |handle: &Handle| host.context.borrow().asset(*handle).map(Made::Asset);
    make_once(host, lua, function, is_local, make, (keep, take))
}

/// Gives the kernel that `trace` records by calling `function`, or what it recorded earlier.
pub fn kernel_once(
    host: &Host,
    lua: &Lua,
    function: &Function,
    trace: impl FnOnce() -> CallResult<Kernel>,
) -> CallResult<Kernel> {
    let take = |made| if let Made::Kernel(kernel) = made { Some(kernel) } else { None };
    let keep = |kernel: &Kernel| Some(Made::Kernel(kernel.clone()));
    make_once(host, lua, function, is_of_tracing, trace, (keep, take))
}

/// The same for a shader.
pub fn shader_once(
    host: &Host,
    lua: &Lua,
    function: &Function,
    trace: impl FnOnce() -> CallResult<Arc<Shader>>,
) -> CallResult<Arc<Shader>> {
    let take = |made| if let Made::Asset(Asset::Shader(own)) = made { Some(own) } else { None };
    let keep = |shader: &Arc<Shader>| Some(Made::Asset(Asset::Shader(shader.duplicate())));
    make_once(host, lua, function, is_of_tracing, trace, (keep, take))
}

/// While a graph is recorded `dps` is closed, so only Lua's own calls can reach outside, and
/// `p.parent`, which can name a new attribute.
fn is_of_tracing(name: &str) -> bool {
    !["print", "dofile", "require", "Attribute"].contains(&name)
}

fn make_once<T>(
    host: &Host,
    lua: &Lua,
    function: &Function,
    is_local: fn(&str) -> bool,
    make: impl FnOnce() -> CallResult<T>,
    (keep, take): (impl FnOnce(&T) -> Option<Made>, impl FnOnce(Made) -> Option<T>),
) -> CallResult<T> {
    // It is taken out while the tables are walked, which may fill them.
    let Some(mut recall) = host.recall.borrow_mut().take_if(|recall| recall.calls.is_none()) else {
        return make();
    };
    let made = recall.made.clone();
    let made = || made.lock().unwrap_or_else(PoisonError::into_inner);
    let number = recall.asked;
    let known = made().get(number).cloned();
    recall.asked += 1;
    if let Some(known) = known {
        host.recall.replace(Some(recall));
        let Some((known, streams)) = known else { return make() };
        let Some(taken) = take(known.renewed()) else { return make() };
        streams.into_iter().for_each(|own| _ = host.instance().streams.replace(own.into()));
        return Ok(taken);
    }
    fill_modules(host)?;
    let before = recall.reach.fingerprint(lua, function)?;
    host.recall.replace(Some(Recall { calls: Some(FxHashSet::default()), ..recall }));
    let result = make();
    let Some(mut recall) = host.recall.take() else { return result };
    let is_pure = recall.calls.take().is_some_and(|calls| calls.into_iter().all(is_local))
        && before.is_some()
        && before == recall.reach.fingerprint(lua, function)?;
    let kept = result.as_ref().ok().filter(|_| is_pure).and_then(keep);
    if made().len() == number {
        let streams = recall.is_one_instance.then(|| host.instance().streams.borrow().to_vec());
        made().push(kept.map(|kept| (kept, streams)));
    }
    host.recall.replace(Some(recall));
    result
}

/// The `dps` tables get their members when those are first used, which must not look like a change.
pub fn fill_modules(host: &Host) -> CallResult {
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
