//! A line of Lua that is typed into a running effect.

use std::rc::Rc;
use std::time::Duration;

use mlua::chunk::ChunkMode;
use mlua::{Lua, MultiValue, Value};

use super::binding::call::Call;
use super::calls::find_published;
use super::runtime::dispatch;
use super::runtime::fault::CallResult;
use super::runtime::host::Host;
use super::values::describe;
use crate::api::ScopeKind;
use crate::data::datum::Datum;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

/// Whatever the effect's own time limit, as the window waits meanwhile.
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs an expression or a statement as the script's own code, and gives its results as text. Each
/// published name is a variable, unless a global has it. A mistake does not stop the effect.
pub fn evaluate(host: &Rc<Host>, lua: &Lua, line: &str) -> CallResult<String> {
    host.watch.start_for(PATIENCE);
    let call = Call { lua, host, owner: 0 };
    let globals = host.mods.envs.borrow()[0].globals.clone();
    let scope = lua.create_table()?;
    let names: Vec<String> = host.names.borrow().iter().map(|(name, _)| name.into()).collect();
    for name in names.iter().filter(|name| {
        globals
            .iter()
            .all(|globals| globals.raw_get::<Value>(&***name).is_ok_and(|value| value.is_nil()))
    }) {
        scope.raw_set(&**name, find_published(&call, name))?;
    }
    scope.set_metatable(Some(lua.create_table_from(
        [("__index", &globals), ("__newindex", &globals)].map(|(key, table)| (key, table.clone())),
    )?))?;
    let compile = |source: &str| {
        lua.load(source)
            .set_name("@console")
            .set_mode(ChunkMode::Text)
            .set_environment(scope.clone())
            .into_function()
    };
    let chunk = Value::Function(compile(&format!("return {line}")).or_else(|_| compile(line))?);
    let mut results = MultiValue::new();
    dispatch::run_as(host, lua, 0, ScopeKind::Handler, || {
        dispatch::protected(host, lua, &chunk, ()).map(|values| results = values)
    })?;
    let shown = results.iter().take(16).map(|value| {
        let copy =
            Datum::of(value, &mut host.budget().charge(0))?.filter(|datum| *datum != Datum::Nil);
        Ok(copy.map_or_else(|| describe(value), |datum| datum.summary()))
    });
    Ok(shown.collect::<CallResult<Vec<_>>>()?.join(", "))
}

/// Names the right limit in the error of a line.
pub fn explain(error: ScriptError) -> ScriptError {
    match error.kind {
        ScriptErrorKind::TimeLimit => ScriptError {
            message: format!("the line was stopped after {} s", PATIENCE.as_secs()),
            ..error
        },
        _ => error,
    }
}
