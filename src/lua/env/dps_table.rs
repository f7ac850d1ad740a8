//! Builds a mod's `dps` table from the declarations.

use std::rc::Rc;

use dps_common::text::abridged;
use mlua::{IntoLuaMulti, Lua, Table, Value};

use crate::base::error::{Error, nearest};
use crate::base::handle::ModId;
use crate::lua::binding::argument::Arguments;
use crate::lua::binding::call::{Call, function};
use crate::lua::binding::declare::Declaration;
use crate::lua::calls::{CONSTANTS, SECTIONS};
use crate::lua::runtime::host::Host;
use crate::lua::values::key_name;
use crate::sim::force::EPSILON;

/// The `dps` table. Its functions are made when they are first read, since an effect uses few of
/// them and a game may spawn many effects in a frame.
pub fn module(lua: &Lua, host: &Rc<Host>, owner: ModId) -> mlua::Result<Table> {
    lazy_table(&Call { lua, host, owner }, "dps")
}

fn declarations(table: &'static str) -> impl Iterator<Item = &'static Declaration> {
    SECTIONS
        .iter()
        .filter(move |section| section.table == table)
        .flat_map(|section| &section.functions)
}

fn names(table: &'static str) -> Vec<&'static str> {
    let constants = CONSTANTS.iter().flat_map(|(_, names)| names.iter().copied());
    let others = constants.chain(["TRUE", "FALSE", "EPSILON", "kernel"]).filter(|_| table == "dps");
    declarations(table).map(|declaration| declaration.name).chain(others).collect()
}

fn lazy_table(call: &Call, path: &'static str) -> mlua::Result<Table> {
    let table = call.lua.create_table()?;
    let metatable = call.lua.create_table()?;
    // Neither closure holds the table, which would then outlive a failed mod.
    let index = function(call, "", move |call, arguments| {
        let (own, key): (Table, Value) = call.lua.unpack_multi(arguments)?;
        let name = key_name(&key);
        let value = member(call, path, &name)?.ok_or_else(|| missing(path, &name))?;
        own.raw_set(key, &value)?;
        Ok(value.into_lua_multi(call.lua)?)
    })?;
    let pairs = function(call, "pairs", move |call, arguments| {
        let own: Table = call.lua.unpack_multi(arguments)?;
        names(path).into_iter().try_for_each(|name| own.get::<Value>(name).map(drop))?;
        let next: Value = call.lua.globals().raw_get("next")?;
        Ok((next, &own, Value::Nil).into_lua_multi(call.lua)?)
    })?;
    metatable.raw_set("__index", index)?;
    metatable.raw_set("__pairs", pairs)?;
    metatable.raw_set("__metatable", false)?;
    table.set_metatable(Some(metatable))?;
    Ok(table)
}

fn member(call: &Call, path: &'static str, name: &str) -> mlua::Result<Option<Value>> {
    if let Some(declaration) = declarations(path).find(|declaration| declaration.name == name) {
        let function = function(call, declaration.name, move |call, arguments| {
            if let Some(place) = call.host.stack.sealed.get().filter(|_| path == "dps") {
                return Err(
                    Error::misplaced(format!("only dps.kernel may be called in {place}")).into()
                );
            }
            #[cfg(feature = "edit")]
            if !call.host.lifecycle.is_loaded.get() && call.owner == 0 && path == "dps" {
                return recorded(call, declaration, arguments);
            }
            (declaration.body)(call, Arguments::new(arguments))
        });
        return function.map(|function| Some(Value::Function(function)));
    }
    Ok(match name {
        _ if path != "dps" => None,
        "TRUE" | "FALSE" => Some(Value::Boolean(name == "TRUE")),
        "EPSILON" => Some(Value::Number(crate::base::property::as_written(EPSILON))),
        "kernel" => Some(Value::Table(lazy_table(call, "dps.kernel")?)),
        _ if CONSTANTS.iter().any(|(_, names)| names.contains(&name)) => {
            Some(Value::String(call.lua.create_string(name)?))
        }
        _ => None,
    })
}

/// Makes a call, and tells any recorder. That does not hear of the calls which this one leads to.
#[cfg(feature = "edit")]
#[inline(never)]
fn recorded(
    call: &Call,
    declaration: &'static Declaration,
    arguments: mlua::MultiValue,
) -> crate::lua::runtime::fault::CallResult<mlua::MultiValue> {
    let recorder = call.host.recorder.try_borrow_mut().ok().and_then(|mut own| own.take());
    let Some(mut recorder) = recorder else {
        return (declaration.body)(call, Arguments::new(arguments));
    };
    let only_reads = ["Get", "Count", "Each", "IsAlive", "Sample", "Raycast"];
    let is_kept = !only_reads.iter().any(|verb| declaration.name.starts_with(verb))
        && recorder.begin(call.lua, declaration.name, &arguments);
    let results = (declaration.body)(call, Arguments::new(arguments));
    results.iter().filter(|_| is_kept).for_each(|results| recorder.end(results));
    call.host.recorder.replace(Some(recorder));
    results
}

fn missing(path: &'static str, name: &str) -> Error {
    let known = names(path);
    // Those who come from C keep the prefix.
    let bare = name.strip_prefix("dps").or(name.strip_prefix("DPS_")).unwrap_or(name);
    let hint = match nearest(bare, &known) {
        Some("SOURCE") if bare.to_lowercase().contains("rate") => {
            "did you mean a shape with dps.SOURCE and a rate, or dps.Set(source, { rate = n })?"
                .into()
        }
        Some(near) => format!("did you mean '{path}.{near}'?"),
        None => "the reference lists all names".into(),
    };
    Error::Unknown { kind: "name", name: format!("{path}.{}", abridged(name)), hint }
}
