//! The Rust half of the sandbox: what `globals.lua` is given.

use std::rc::Rc;
use std::sync::LazyLock;

use dps_sandbox::{keys, library};
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, LuaString, MultiValue, StdLib, Table, Value};

use super::dps_table;
use super::random::{random, randomseed};
use crate::lua::binding::call::{self, Call};
use crate::lua::options::Message;
use crate::lua::report;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::{Host, Tools};

pub fn new_state() -> mlua::Result<Lua> {
    let libraries = StdLib::COROUTINE
        | StdLib::TABLE
        | StdLib::STRING
        | StdLib::UTF8
        | StdLib::MATH
        | StdLib::OS;
    Lua::new_with(libraries, LuaOptions::default())
}

pub fn set_up(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // Compiled once. Stripped, so that it never shows in a message or a traceback.
    static BYTECODE: LazyLock<Result<Vec<u8>, String>> = LazyLock::new(|| {
        let lua = Lua::new();
        let chunk = lua.load(include_str!("globals.lua")).into_function();
        chunk.map(|chunk| chunk.dump(true)).map_err(|error| error.to_string())
    });
    let xpcall = lua.globals().raw_get("xpcall")?;
    let string_fallback = lua.create_table()?;
    // Only for copying, where the order does not matter.
    let unordered_next: Function = lua.globals().raw_get("next")?;
    library::install(lua)?;
    let chunk =
        lua.load(BYTECODE.as_ref().map_err(mlua::Error::runtime)?).set_mode(ChunkMode::Binary);
    let (make_globals, list_library) = chunk.call((unordered_next, &string_fallback))?;
    keys::rank_library(&list_library)?;
    let noted = host.clone();
    let on_error = lua.create_function(move |lua, error: Value| {
        Ok(noted.budget().catch_panic(|| on_error(lua, &noted, error)))
    })?;
    host.functions.borrow_mut().charge = Some(host.budget().charge(0));
    let caller = host.functions.borrow().caller(lua, &on_error)?;
    host.tools.get_or_init(|| Tools {
        xpcall,
        on_error,
        caller,
        main_thread: lua.current_thread(),
        make_globals,
        string_fallback,
    });
    Ok(())
}

/// The message handler.
fn on_error(lua: &Lua, host: &Host, error: Value) -> Value {
    // Each `__close` that the time limit cuts off raises it anew, when the script's calls are gone.
    if host.budget().is_expired()
        && report::site(lua).is_none()
        && let Ok(Some(first)) = host.errors.origin.try_borrow().as_deref()
        && first.blamed.is_none()
    {
        return first.error.clone();
    }
    host.errors.note_origin(lua, &error);
    error
}

type Native = fn(&Call, MultiValue) -> CallResult<MultiValue>;

/// A mod's own globals. `compile` is behind `dofile`, and `find` behind `require`.
pub fn make_globals(call: &Call, compile: Native, find: Native) -> CallResult<Table> {
    let natives: [(_, _, Native); 4] = [
        ("random", "", random),
        ("randomseed", "", randomseed),
        ("compile", "dofile", compile),
        ("find", "require", find),
    ];
    let env = call.lua.create_table()?;
    for (key, name, body) in natives {
        env.raw_set(key, call::function(call, name, body)?)?;
    }
    env.raw_set("dps", dps_table::module(call.lua, call.host, call.owner)?)?;
    let globals = call.host.tools().make_globals.call(env)?;
    let write = call::function(call, "print", |call, arguments| {
        let line: LuaString = call.lua.unpack_multi(arguments)?;
        call.host.say(Message::Print(line.as_bytes().to_vec()));
        Ok(MultiValue::new())
    })?;
    let armed = call.host.functions.borrow_mut().armed_by(call.lua, call.owner)?;
    library::install_own(call.lua, &globals, write, armed)?;
    Ok(globals)
}
