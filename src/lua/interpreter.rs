//! One Lua state, from its top level to its close. Each way in runs under the time limit.

use std::rc::Rc;
use std::sync::Arc;

use mlua::Lua;

use super::binding::call::Call;
use super::env::{globals, require};
use super::loading::script::Script;
use super::options::{Message, Options};
use super::report::ScriptError;
use super::runtime::fault::CallResult;
use super::runtime::host::Host;
use super::runtime::persist::{Kept, PersistedTable};
use super::runtime::schedule::Topic;
use super::runtime::{dispatch, failure};
use super::sandbox::heap::MeteredLua;
use super::sandbox::watchdog::Watch;
use crate::api::ScopeKind;
use crate::base::error::Error;

pub struct Interpreter {
    pub host: Rc<Host>,
    state: MeteredLua,
}

impl Interpreter {
    /// A state in which nothing has run yet.
    pub fn new(
        script: &Script,
        options: &Options,
        kept: Kept,
        watch: &Arc<Watch>,
    ) -> Result<Self, ScriptError> {
        let build = || {
            let state = MeteredLua::new(globals::new_state()?, watch.budget.clone())?;
            let host =
                Rc::new(Host::new(&state.lua, script, options, kept, watch, state.heap.clone())?);
            globals::set_up(&state.lua, &host)?;
            Ok(Self { host, state })
        };
        build().map_err(|error| match error {
            mlua::Error::MemoryError(_) => watch.budget.out_of_memory().into(),
            other => Error::file(script.name(), other).into(),
        })
    }

    /// Runs the mods, the script and the `"loaded"` handlers.
    pub fn load(&self) -> Result<(), ScriptError> {
        let envs = self.host.mods.envs.borrow().len();
        for owner in (1..envs).chain([0]) {
            self.enter(|lua, host| require::load_env(&Call { lua, host, owner }))?;
        }
        self.enter(|lua, host| {
            dispatch::announce(host, lua, &Topic::Loaded, ScopeKind::Handler, ())
        })
    }

    pub fn enter<R>(
        &self,
        work: impl FnOnce(&Lua, &Rc<Host>) -> CallResult<R>,
    ) -> Result<R, ScriptError> {
        let (lua, host) = (&self.state.lua, &self.host);
        host.watch.start();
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
        host.watch.stop();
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
