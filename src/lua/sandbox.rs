//! The Rust half of the sandbox: what `sandbox.lua` is given, and how source becomes a chunk.

use std::rc::Rc;
use std::sync::LazyLock;

use mlua::chunk::ChunkMode;
use mlua::{
    Function, IntoLuaMulti, Lua, LuaOptions, LuaString, MultiValue, StdLib, Table, Thread, Value,
};

use super::argument::Arguments;
use super::bind;
use super::files::outside_folder;
use super::host::{Call, Host, Outcome, Standing, Tools};
use super::options::Message;
use super::patterns::{self, Search};
use super::random::{random, randomseed};
use crate::api::Entry;
use crate::base::error::{Error, abridged};
use crate::base::text;
use crate::sim::world::Owner;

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

fn make_globals(call: &Call) -> Outcome<Table> {
    let natives: [(_, _, Native); 5] = [
        ("write", "print", |call, arguments| {
            call.host
                .say(Message::Print(unpack::<LuaString>(call, arguments)?.as_bytes().to_vec()));
            Ok(MultiValue::new())
        }),
        ("random", "math.random", random),
        ("randomseed", "math.randomseed", randomseed),
        ("compile", "dofile", |call, arguments| {
            let mut arguments = Arguments::new(arguments);
            let (file, globals): (String, _) =
                (arguments.read("filename")?, arguments.read("env")?);
            refuse_in_finalizer(call)?;
            let (name, bytes) = call.read(&file)?;
            pack(call, compile(call, &name, &bytes, globals)?)
        }),
        ("find", "require", find_module),
    ];
    let party = table_of(call, &natives)?;
    party.raw_set("dps", bind::module(call.lua, call.host, call.owner)?)?;
    Ok(call.host.tools().make_globals.call(party)?)
}

/// A finalizer can run in the middle of any call, while what loading needs is borrowed.
fn refuse_in_finalizer(call: &Call) -> Outcome {
    match call.host.sealed.get() {
        Some(place @ "a finalizer") => {
            Err(Error::misplaced(format!("nothing can be loaded in {place}")).into())
        }
        _ => Ok(()),
    }
}

fn compile(call: &Call, name: &str, bytes: &[u8], globals: Table) -> Outcome<Function> {
    if bytes.starts_with(b"\x1bLua") {
        return Err(Error::file(name, "it is a binary chunk, and only source can be loaded").into());
    }
    let text: Rc<[u8]> = text::normalize(bytes).map_err(|cause| Error::file(name, cause))?.into();
    call.host.sources.borrow_mut().insert(name.into(), text.clone());
    // A `#!` line goes, but its line end stays, so that numbers hold.
    let skipped = if text.starts_with(b"#") {
        text.iter().take_while(|byte| **byte != b'\n').count()
    } else {
        0
    };
    let chunk =
        call.lua.load(&text[skipped..]).set_name(format!("@{name}")).set_mode(ChunkMode::Text);
    Ok(chunk.set_environment(globals).into_function()?)
}

/// Runs the top level of the script or a mod, once.
pub fn load_party(call: &Call) -> Outcome {
    let Call { lua, host, owner } = *call;
    let as_mod = {
        let party = &mut host.parties.borrow_mut()[owner];
        if party.standing != Standing::Waiting {
            return Ok(());
        }
        party.standing = Standing::Loading;
        party.as_mod.clone()
    };
    host.run_as(lua, owner, Entry::Handler, || {
        let (name, bytes) = match as_mod {
            None => (host.script.name().into(), host.script.text(host.budget())?),
            Some(found) => {
                found.problem.clone().map_or(Ok(()), Err)?;
                let name = found.entry_name();
                match found
                    .file
                    .map(|path| host.script.files.read_path(&path, &name, host.budget()))
                    .transpose()?
                    .flatten()
                {
                    Some(bytes) => (name, bytes),
                    None => call.read("init.lua")?,
                }
            }
        };
        let globals = make_globals(call)?;
        host.parties.borrow_mut()[owner].globals = Some(globals.clone());
        host.share_string_methods(owner);
        let exports: Value =
            host.protected(lua, &Value::Function(compile(call, &name, &bytes, globals)?), ())?;
        let party = &mut host.parties.borrow_mut()[owner];
        if party.standing == Standing::Loading {
            (party.standing, party.exports) = (Standing::Loaded, exports);
        }
        Ok(())
    })
}

/// A party's own files come first, so that no mod can stand in for one. But the folder of a
/// one-file mod is full of other mods, which must not be run again as modules.
fn find_module(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    let (name, host): (String, _) = (Arguments::new(arguments).read("name")?, call.host);
    refuse_in_finalizer(call)?;
    let (folder, globals, named_mod, mods_first) = {
        let parties = host.parties.borrow();
        let party = &parties[call.owner];
        let named_mod = (1..parties.len()).find(|other| parties[*other].name() == name);
        (
            party.folder.clone(),
            party.globals.clone(),
            named_mod,
            party.as_mod.as_ref().is_some_and(|m| m.file.is_some()),
        )
    };
    if name.contains("..") {
        return Err(outside_folder(&abridged(&name)).into());
    }
    let files = [".lua", "/init.lua"].map(|end| name.replace('.', "/") + end);
    for file in files.iter().filter(|_| !(mods_first && named_mod.is_some())) {
        if let (Some(bytes), Some(globals)) =
            (host.script.files.read(&folder, file, host.budget())?, &globals)
        {
            return pack(
                call,
                (compile(call, &folder.name(file), &bytes, globals.clone())?, folder.name(file)),
            );
        }
    }
    let Some(other) = named_mod else {
        let [file, init] = files.map(|file| folder.name(&file));
        return Err(Error::file(
            format!("module '{}' not found", abridged(&name)),
            format!("there is no {file}, no {init} and no such mod"),
        )
        .into());
    };
    pack(call, (Value::Nil, exports_of(call, other, &name)?))
}

/// What a mod returned. One that has not had its turn yet is loaded now.
fn exports_of(call: &Call, other: Owner, name: &str) -> Outcome<Value> {
    if call.host.sealed.get().is_none() {
        load_party(&Call { owner: other, ..*call })?;
    }
    let mut parties = call.host.parties.borrow_mut();
    match parties[other].standing {
        Standing::Loaded => {
            // Having required it, a mod depends on it, unless it said that it can do without.
            if let Some(found) =
                parties[call.owner].as_mod.as_mut().filter(|found| !found.lists(name))
            {
                found.depends.push(name.into());
            }
            Ok(Some(parties[other].exports.clone())
                .filter(|value| !value.is_nil())
                .unwrap_or(Value::Boolean(true)))
        }
        Standing::Failed => Err(Error::misplaced(format!("mod '{name}' was taken out")).into()),
        _ => Err(Error::misplaced(format!(
            "mod '{name}' has not finished loading; do the two require each other?"
        ))
        .into()),
    }
}
