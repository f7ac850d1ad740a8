//! How source becomes a chunk: the top level of a script or mod, `require` and `dofile`.

use dps_common::text::abridged;
use include_dir::{Dir, include_dir};
use mlua::{MultiValue, Value};

use super::globals::make_globals;
use crate::api::ScopeKind;
use crate::base::error::Error;
use crate::base::handle::ModId;
use crate::base::limits::DEPTH;
use crate::lua::binding::argument::Arguments;
use crate::lua::binding::call::Call;
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::mod_table::Standing;
use crate::package::files::outside_folder;

/// The modules that come with dps, such as `dps.parts`.
static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/library");

/// Compiles a file for `dofile` and `loadfile`.
pub fn compile_file(call: &Call, arguments: MultiValue) -> CallResult<MultiValue> {
    let mut arguments = Arguments::new(arguments);
    let file: String = arguments.read("filename")?;
    let globals = arguments.read("env")?;
    refuse_in_finalizer(call)?;
    let (name, bytes) = call.read(&file)?;
    Ok(call.lua.pack_multi(call.compile(&name, &bytes, globals)?)?)
}

/// A finalizer can run in the middle of any call, while what loading needs is borrowed.
fn refuse_in_finalizer(call: &Call) -> CallResult {
    match call.host.stack.sealed.get() {
        Some(place @ "a finalizer") => {
            Err(Error::misplaced(format!("nothing can be loaded in {place}")).into())
        }
        _ => Ok(()),
    }
}

/// Runs the top level of the script or a mod, once.
pub fn load_env(call: &Call) -> CallResult {
    let Call { lua, host, owner } = *call;
    let as_mod = {
        let env = &mut host.mods.envs.borrow_mut()[owner];
        if env.standing != Standing::Waiting {
            return Ok(());
        }
        env.standing = Standing::Loading;
        env.as_mod.clone()
    };
    dispatch::run_as(host, lua, owner, ScopeKind::Handler, || {
        let (name, bytes) = match as_mod {
            None => (host.script.name().into(), host.script.text(host.budget())?),
            Some(found) => {
                found.problem.clone().map_or(Ok(()), Err)?;
                let name = found.entry_name();
                match found
                    .file
                    .map(|file| host.script.files.read_at(&file, &name, host.budget()))
                    .transpose()?
                    .flatten()
                {
                    Some(bytes) => (name, bytes),
                    None => call.read("init.lua")?,
                }
            }
        };
        let globals = make_globals(call, compile_file, find_module)?;
        host.mods.envs.borrow_mut()[owner].globals = Some(globals.clone());
        dispatch::share_string_methods(host, owner);
        let chunk = Value::Function(call.compile(&name, &bytes, globals)?);
        host.mods.envs.borrow_mut()[owner].has_run = true;
        let exports: Value = dispatch::protected(host, lua, &chunk, ())?;
        let env = &mut host.mods.envs.borrow_mut()[owner];
        if env.standing == Standing::Loading {
            env.standing = Standing::Loaded;
            env.exports = exports;
        }
        Ok(())
    })
}

/// A mod's own files come first, so that no mod can stand in for one. But the folder of a
/// one-file mod is full of other mods, which must not be run again as modules.
pub fn find_module(call: &Call, arguments: MultiValue) -> CallResult<MultiValue> {
    let name: String = Arguments::new(arguments).read("name")?;
    let host = call.host;
    refuse_in_finalizer(call)?;
    let (folder, globals, named_mod, mods_first) = {
        let envs = host.mods.envs.borrow();
        let env = &envs[call.owner];
        let named_mod = host.mods.index.borrow().find(&name);
        (
            env.folder.clone(),
            env.globals.clone(),
            named_mod,
            env.as_mod.as_ref().is_some_and(|m| m.file.is_some()),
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
            return Ok(call.lua.pack_multi((
                call.compile(&folder.name(file), &bytes, globals.clone())?,
                folder.name(file),
            ))?);
        }
    }
    if let (Some(file), Some(globals)) =
        (files.iter().find_map(|file| LIBRARY.get_file(file)), globals)
    {
        let file_name = file.path().to_string_lossy().replace('\\', "/");
        let chunk = call.compile(&file_name, &file.contents().into(), globals)?;
        return Ok(call.lua.pack_multi((chunk, file_name))?);
    }
    let Some(other) = named_mod else {
        let [file, init] = files.map(|file| folder.name(&file));
        return Err(Error::file(
            format!("module '{}' not found", abridged(&name)),
            format!("there is no {file}, no {init} and no such mod"),
        )
        .into());
    };
    Ok(call.lua.pack_multi((Value::Nil, exports_of(call, other, &name)?))?)
}

/// What a mod returned. One that has not had its turn yet is loaded now.
fn exports_of(call: &Call, other: ModId, name: &str) -> CallResult<Value> {
    if call.host.stack.sealed.get().is_none() {
        let depth = call.host.stack.require_depth.get();
        if call.host.mods.envs.borrow()[other].standing == Standing::Waiting {
            // Each takes some of Lua's C stack, whose overflow would name no cause.
            Error::check_limit(
                depth + 1,
                DEPTH,
                "nested requires of mods that are not in `depends`",
            )?;
        }
        call.host.stack.require_depth.set(depth + 1);
        let loaded = load_env(&Call { owner: other, ..*call });
        call.host.stack.require_depth.set(depth);
        loaded?;
    }
    let envs = call.host.mods.envs.borrow();
    match envs[other].standing {
        Standing::Loaded => {
            // Having required it, a mod depends on it, unless it said that it can do without.
            if envs[call.owner].as_mod.as_ref().is_some_and(|m| !m.optional.contains(name)) {
                call.host.mods.index.borrow_mut().add_dependent(name, call.owner);
            }
            Ok(Some(envs[other].exports.clone())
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
