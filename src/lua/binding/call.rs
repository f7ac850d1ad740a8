//! One call from Lua into the engine.

use std::cell::{Ref, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use dps_common::text;
use dps_sandbox::native::{self, Exit};
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, MultiValue, Table, Value};

use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::ModId;
use crate::lua::report;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::recall;
use crate::sim::event::Callback;

pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<Host>,
    /// Whose `dps` table it came through.
    pub owner: ModId,
}

impl Call<'_> {
    /// The state machine, which must be let go before any of the script's code runs.
    #[inline]
    pub fn context(&self) -> RefMut<'_, Context> {
        let mut context = RefMut::map(self.host.context.borrow_mut(), |context| &mut **context);
        context.act_as(self.owner);
        context
    }

    /// For reading, by the functions that a force function may call in the middle of an iteration.
    pub fn try_context(&self) -> Result<Ref<'_, Context>> {
        self.host
            .context
            .try_borrow()
            .map(|context| Ref::map(context, |context| &**context))
            .map_err(|_| Error::misplaced("not in a force function"))
    }

    /// As [`Self::context`], for a call whose place a later error may name.
    pub fn context_here(&self) -> RefMut<'_, Context> {
        let site = report::site(self.lua);
        let mut context = self.context();
        context.set_site(site);
        context
    }

    pub fn keep(&self, function: Function) -> CallResult<Callback> {
        Ok(self.host.functions.borrow_mut().keep(Value::Function(function), self.owner)?)
    }

    pub fn compile(&self, name: &str, bytes: &Arc<[u8]>, globals: Table) -> CallResult<Function> {
        let cache = &self.host.script.cache;
        if let Some(code) = cache.chunk(name, bytes) {
            self.host.errors.sources.borrow_mut().insert(name, bytes.clone(), self.owner)?;
            // Only what this engine has compiled is ever in the cache.
            return Ok(self
                .lua
                .load(&*code)
                .set_mode(ChunkMode::Binary)
                .set_environment(globals)
                .into_function()?);
        }
        if bytes.starts_with(b"\x1bLua") {
            return Err(
                Error::file(name, "it is a binary chunk, and only source can be loaded").into()
            );
        }
        let text = text::normalize(bytes).map_err(|cause| Error::file(name, cause))?;
        // Lua would take it for a binary chunk.
        if text.starts_with(b"\x1b") {
            return Err(
                Error::file(name, "it starts with an escape character, not with Lua").into()
            );
        }
        self.host.errors.sources.borrow_mut().insert(name, bytes.clone(), self.owner)?;
        // A `#!` line goes, but its line end stays, so that numbers hold.
        let skipped = if text.starts_with(b"#") {
            text.iter().take_while(|byte| **byte != b'\n').count()
        } else {
            0
        };
        let chunk =
            self.lua.load(&text[skipped..]).set_name(format!("@{name}")).set_mode(ChunkMode::Text);
        Ok(chunk.set_environment(globals).into_function().inspect(|function| {
            cache.keep_chunk(name, bytes, self.host.budget(), || function.dump(false))
        })?)
    }

    /// The name and bytes of a file that must exist.
    pub fn read(&self, file: &str) -> Result<(String, Arc<[u8]>)> {
        let folder = self.host.mods.envs.borrow()[self.owner].folder.clone();
        let name = folder.name(file);
        let bytes = self.host.script.files.read(&folder, file, self.host.budget())?;
        Ok((name.clone(), bytes.ok_or_else(|| Error::file(name, "there is no such file"))?))
    }
}
/// A Lua function for a mod, whose errors carry `name`, or with none that of the call which records
/// a kernel.
pub fn function(
    call: &Call,
    name: impl Into<Option<&'static str>>,
    body: impl Fn(&Call, MultiValue) -> CallResult<MultiValue> + 'static,
) -> mlua::Result<mlua::Function> {
    let host = call.host.clone();
    let owner = call.owner;
    let name = name.into();
    native::function(call.lua, move |lua, arguments| {
        let name = name.or(host.tracing.call.get()).unwrap_or("kernel");
        let run = || {
            let result = body(&Call { lua, host: &host, owner }, arguments);
            if host.recall.try_borrow().is_ok_and(|recall| recall.is_some()) {
                recall::note_call(
                    &host,
                    name,
                    result.as_ref().is_ok_and(|results| !results.is_empty()),
                );
            }
            host.errors.exit(lua, name, result)
        };
        host.heap.expect_garbage();
        let exit = host.budget().catch_panic(|| {
            if host.heap.is_finalizing() { host.stack.sealing("a finalizer", run) } else { run() }
        });
        // After a panic the budget has expired, so no `pcall` gets to carry on.
        exit.unwrap_or(Exit::Raise(Value::Nil))
    })
}
