//! One call from Lua into the engine.

use std::cell::{Ref, RefMut};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, MultiValue, Value};

use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::ModId;
use crate::lua::report;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::sandbox::native::{self, Exit};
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
        let mut context = self.host.context.borrow_mut();
        context.act_as(self.owner);
        context
    }

    /// For reading, by the functions that a force function may call in the middle of an iteration.
    pub fn try_context(&self) -> Result<Ref<'_, Context>> {
        self.host.context.try_borrow().map_err(|_| Error::misplaced("not in a force function"))
    }

    /// As [`Self::context`], for a call whose place a later error may name.
    pub fn context_here(&self) -> RefMut<'_, Context> {
        let (site, mut context) = (report::site(self.lua), self.context());
        context.set_site(site);
        context
    }

    pub fn keep(&self, function: Function) -> CallResult<Callback> {
        Ok(self.host.functions.borrow_mut().keep(Value::Function(function), self.owner)?)
    }

    /// The name and bytes of a file that must exist.
    pub fn read(&self, file: &str) -> Result<(String, Arc<[u8]>)> {
        let folder = self.host.mods.envs.borrow()[self.owner].folder.clone();
        let (name, bytes) =
            (folder.name(file), self.host.script.files.read(&folder, file, self.host.budget())?);
        Ok((name.clone(), bytes.ok_or_else(|| Error::file(name, "there is no such file"))?))
    }
}
/// A Lua function for a mod, whose errors carry `name`.
pub fn function(
    call: &Call,
    name: &'static str,
    body: impl Fn(&Call, MultiValue) -> CallResult<MultiValue> + 'static,
) -> mlua::Result<mlua::Function> {
    let (host, owner) = (call.host.clone(), call.owner);
    native::function(call.lua, move |lua, arguments| {
        let run =
            || host.errors.exit(lua, name, body(&Call { lua, host: &host, owner }, arguments));
        host.heap.expect_garbage();
        let exit = host.budget().catch_panic(|| {
            if host.heap.is_finalizing() { host.stack.sealing("a finalizer", run) } else { run() }
        });
        // After a panic the budget has expired, so no `pcall` gets to carry on.
        exit.unwrap_or(Exit::Raise(Value::Nil))
    })
}
