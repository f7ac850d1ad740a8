//! Making a Lua state for a script, and running its top level.

use std::rc::Rc;
use std::sync::Arc;

use super::binding::call::Call;
use super::env::{globals, require};
use super::instances::library::{Family, Role};
use super::instances::nested::Nested;
use super::loading::script::Script;
use super::options::{Message, Options};
use super::report::ScriptError;
use super::runtime::dispatch;
use super::runtime::host::Host;
use super::runtime::interpreter::Interpreter;
use super::runtime::persist::Kept;
use super::runtime::schedule::Topic;
use super::sandbox::heap::MeteredLua;
use super::sandbox::watchdog::Watch;
use crate::api::ScopeKind;
use crate::base::error::Error;

/// For an effect that nothing has spawned. `draws` says whether frames will be drawn.
pub fn family(role: Role, draws: bool) -> Family {
    Family { role, draws, depth: 0, census: Arc::default(), create, load }
}

/// A state in which nothing has run yet.
pub fn create(
    script: &Script,
    options: &Options,
    kept: Kept,
    watch: &Arc<Watch>,
    family: Family,
) -> Result<Interpreter, ScriptError> {
    let script = &*script.opened(&watch.budget)?;
    script
        .take_warnings()
        .into_iter()
        .for_each(|warning| (options.on_message)(Message::Warning(warning)));
    let build = || {
        let state = MeteredLua::new(globals::new_state()?, watch.budget.clone())?;
        let host =
            Rc::new(Host::new(&state.lua, script, options, kept, watch, state.heap.clone())?);
        globals::set_up(&state.lua, &host)?;
        if family.draws && options.interpolate {
            host.context.borrow_mut().keep_previous_positions();
        }
        host.lifecycle.is_instance.set(family.depth > 0);
        Nested::attach(&host, family);
        Ok(Interpreter { host, state })
    };
    build().map_err(|error| match error {
        mlua::Error::MemoryError(_) => watch.budget.out_of_memory().into(),
        other => Error::file(script.name(), other).into(),
    })
}

/// Runs the mods, the script and the `"loaded"` handlers.
pub fn load(interpreter: &Interpreter) -> Result<(), ScriptError> {
    let envs = interpreter.host.mods.envs.borrow().len();
    for owner in (1..envs).chain([0]) {
        interpreter.enter(|lua, host| require::load_env(&Call { lua, host, owner }))?;
    }
    interpreter
        .enter(|lua, host| dispatch::announce(host, lua, &Topic::Loaded, ScopeKind::Handler, ()))?;
    interpreter.host.lifecycle.is_loaded.set(true);
    Ok(())
}
