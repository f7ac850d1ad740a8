//! Making a Lua state for a script, and running its top level.

use std::rc::Rc;
use std::sync::Arc;

use dps_sandbox::heap::MeteredLua;
use dps_sandbox::watchdog::Watch;

use super::binding::call::Call;
use super::env::{globals, require};
use super::options::{Message, Options};
use super::runtime::dispatch;
use super::runtime::host::{Host, Kept};
use super::runtime::interpreter::Interpreter;
use super::runtime::messages::MessageSink;
use super::runtime::schedule::Topic;
use super::runtime::spawner::InstanceSpawner;
use crate::api::ScopeKind;
use crate::base::error::Error;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;

/// A state in which nothing has run yet.
pub fn create(
    script: &Script,
    options: &Options,
    kept: Kept,
    watch: &Arc<Watch>,
    scene: (Rc<dyn InstanceSpawner>, Arc<MessageSink>),
) -> Result<Interpreter, ScriptError> {
    let script = &*script.opened(&watch.budget)?;
    script
        .take_warnings()
        .into_iter()
        .for_each(|warning| (options.on_message)(Message::Warning(warning)));
    let build = || {
        let state = MeteredLua::new(globals::new_state()?, watch.budget.clone())?;
        let host = Rc::new(Host::new(
            &state.lua,
            script,
            options,
            kept,
            watch,
            state.heap.clone(),
            scene,
        )?);
        globals::set_up(&state.lua, &host)?;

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
    interpreter.host.recall.take();
    for error in interpreter.host.params.borrow_mut().take_refused_defaults() {
        interpreter
            .host
            .say(Message::Warning(format!("a mod's SetParam was passed over: {error}")));
    }
    Ok(())
}
