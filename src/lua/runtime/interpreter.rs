//! One Lua state, from its top level to its close. Each way in runs under the time limit.

use std::rc::Rc;

use mlua::Lua;

use super::failure;
use super::fault::CallResult;
use super::host::Host;
use super::persist::{Kept, PersistedTable};
use crate::base::error::Error;
use crate::lua::options::Message;
use crate::lua::report::ScriptError;
use crate::lua::sandbox::heap::MeteredLua;

pub struct Interpreter {
    pub host: Rc<Host>,
    pub state: MeteredLua,
}

// SAFETY: only counts of references and Lua's own pointers keep it from being `Send`. All of those are in this
// host, its Lua state and its instances' interpreters, which go with it. No thread keeps one between two calls.
unsafe impl Send for Interpreter {}

impl Interpreter {
    pub fn enter<R>(
        &self,
        work: impl FnOnce(&Lua, &Rc<Host>) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        let (lua, host) = (&self.state.lua, &self.host);
        // An instance runs on its spawner's clock.
        if !host.lifecycle.is_instance.get() {
            host.watch.start();
        }
        host.heap.expect_garbage();
        let result = host.budget().catch_panic(|| {
            let run = || work(lua, host).map_err(|fault| failure::report(host, lua, 0, fault));
            host.budget().collecting(host.heap.clone(), run)
        });
        // An internal error stands, whatever became of it on the way up.
        let result = match (result, host.budget().take_failure()) {
            (Some(result), None) => result,
            (_, failure) => Err(failure.unwrap_or_else(|| Error::Internal(String::new())).into()),
        };
        if !host.lifecycle.is_instance.get() {
            host.watch.stop();
        }
        let warnings = host.context.borrow_mut().take_warnings();
        warnings.into_iter().for_each(|warning| host.say(Message::Warning(warning)));
        result
    }

    /// The `Persist()` tables as they are now, and those that this run never asked for.
    pub fn kept(&self) -> Kept {
        let envs = self.host.mods.envs.borrow();
        let tables: Vec<_> = envs
            .iter()
            .filter_map(|env| Some((env.name().to_owned(), env.persist.clone()?)))
            .collect();
        drop(envs);
        let mut kept = self.host.persisted.at_start.clone();
        for (name, table) in tables {
            let taken = self.enter(|lua, host| {
                Ok(host.heap.leniently(|| PersistedTable::of(lua, &table, host.budget()))?)
            });
            match &taken {
                Ok(snapshot) if !snapshot.is_partial => {}
                Ok(_) => self.warn(
                    "Persist() keeps only plain data; functions and coroutines were left out"
                        .into(),
                ),
                Err(error) => self.warn(format!("Persist() could not be saved: {}", error.message)),
            }
            kept.extend(taken.map(|snapshot| (name, snapshot)));
        }
        kept
    }

    fn warn(&self, warning: String) {
        self.host.say(Message::Warning(warning));
    }
}
