//! The Rust half of the sandbox: what `sandbox.lua` is given.

use std::rc::Rc;
use std::sync::LazyLock;

use mlua::chunk::ChunkMode;
use mlua::{
    Function, IntoLuaMulti, Lua, LuaOptions, LuaString, MultiValue, StdLib, Table, Thread, Value,
};

use super::bind;
use super::host::{Call, Host, Outcome, Tools};
use super::loader;
use super::options::Message;
use super::patterns::{self, Search};
use super::random::{random, randomseed};

pub fn new_state() -> mlua::Result<Lua> {
    let libraries = StdLib::COROUTINE
        | StdLib::TABLE
        | StdLib::STRING
        | StdLib::UTF8
        | StdLib::MATH
        | StdLib::OS;
    Lua::new_with(libraries, LuaOptions::default())
}

type Native = fn(&Call, MultiValue) -> Outcome<MultiValue>;

fn table_of(call: &Call, natives: &[(&'static str, &'static str, Native)]) -> mlua::Result<Table> {
    let table = call.lua.create_table()?;
    for (key, name, body) in natives {
        table.raw_set(*key, bind::function(call, name, *body)?)?;
    }
    Ok(table)
}

fn unpack<T: mlua::FromLuaMulti>(call: &Call, arguments: MultiValue) -> Outcome<T> {
    Ok(call.lua.unpack_multi(arguments)?)
}

fn pack(call: &Call, values: impl IntoLuaMulti) -> Outcome<MultiValue> {
    Ok(values.into_lua_multi(call.lua)?)
}

pub fn set_up(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // Compiled once. Stripped, so that it never shows in a message or a traceback.
    static BYTECODE: LazyLock<Result<Vec<u8>, String>> = LazyLock::new(|| {
        let lua = Lua::new();
        let chunk = lua.load(include_str!("sandbox.lua")).into_function();
        chunk.map(|chunk| chunk.dump(true)).map_err(|error| error.to_string())
    });
    let call = Call { lua, host, owner: 0 };
    let natives: [(_, _, Native); 5] = [
        ("reach", "", reach),
        ("finalize", "", finalize),
        ("is_expired", "", |call, _| pack(call, call.host.budget().is_expired())),
        ("harmless_length", "", |call, arguments| {
            pack(call, patterns::harmless_length(&unpack::<LuaString>(call, arguments)?.as_bytes()))
        }),
        ("rehearse", "", rehearse),
    ];
    let (xpcall, string_fallback) = (lua.globals().raw_get("xpcall")?, lua.create_table()?);
    let chunk =
        lua.load(BYTECODE.as_ref().map_err(mlua::Error::runtime)?).set_mode(ChunkMode::Binary);
    let make_globals = chunk.call((table_of(&call, &natives)?, &string_fallback))?;
    let noted = host.clone();
    let on_error = lua.create_function(move |lua, error: Value| {
        noted.note_origin(lua, &error);
        Ok(error)
    })?;
    let caller = host.functions.borrow().caller(lua, &on_error)?;
    host.tools.get_or_init(|| Tools { xpcall, on_error, caller, make_globals, string_fallback });
    Ok(())
}

fn reach(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    let (function, thread, rest): (Function, Thread, MultiValue) = unpack(call, arguments)?;
    Ok(call.host.watch.reaching(&thread, || function.call((&thread, rest)))?)
}

fn finalize(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    if call.host.closing.get() {
        return Ok(MultiValue::new());
    }
    call.host.sealing("a finalizer", || reach(call, arguments))
}

fn rehearse(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    let (search, subject, pattern, start): (String, Value, LuaString, Value) =
        unpack(call, arguments)?;
    let Some(subject) = call.lua.coerce_string(subject)? else { return Ok(MultiValue::new()) };
    let search = match &*search {
        "plain" => Search::Plain,
        "gsub" => Search::All,
        "gmatch" => Search::AllUnanchored,
        _ => Search::First,
    };
    let (subject, start) =
        (subject.as_bytes(), call.lua.coerce_integer(start)?.filter(|_| search != Search::All));
    let at = match start.unwrap_or(1) {
        start @ 0.. => (start as usize).saturating_sub(1),
        back => subject.len().saturating_sub(back.unsigned_abs() as usize),
    };
    patterns::rehearse(&subject, &pattern.as_bytes(), at, search, call.host.budget())?;
    Ok(MultiValue::new())
}

pub fn make_globals(call: &Call) -> Outcome<Table> {
    let natives: [(_, _, Native); 5] = [
        ("write", "print", |call, arguments| {
            call.host
                .say(Message::Print(unpack::<LuaString>(call, arguments)?.as_bytes().to_vec()));
            Ok(MultiValue::new())
        }),
        ("random", "math.random", random),
        ("randomseed", "math.randomseed", randomseed),
        ("compile", "dofile", loader::compile_file),
        ("find", "require", loader::find_module),
    ];
    let party = table_of(call, &natives)?;
    party.raw_set("dps", bind::module(call.lua, call.host, call.owner)?)?;
    Ok(call.host.tools().make_globals.call(party)?)
}
