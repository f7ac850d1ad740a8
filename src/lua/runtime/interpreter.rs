//! One Lua state, from its top level to its close. Each way in runs under the time limit.

use std::rc::Rc;

use dps_sandbox::heap::MeteredLua;
use dps_sandbox::snapshot::TableSnapshot;
use mlua::Lua;

use super::failure;
use super::fault::CallResult;
use super::host::{Host, Kept};
use super::instance::InstanceState;
use crate::api::Context;
use crate::lua::options::Message;
use crate::package::script_error::ScriptError;

pub struct Interpreter {
    pub host: Rc<Host>,
    pub state: MeteredLua,
}

/// Something to do in a Lua state.
pub trait Work<R>: FnOnce(&Lua, &Rc<Host>) -> CallResult<R> {}

impl<R, F: FnOnce(&Lua, &Rc<Host>) -> CallResult<R>> Work<R> for F {}

impl Interpreter {
    pub fn enter<R>(&self, work: impl Work<R>) -> Result<R, ScriptError> {
        let lua = &self.state.lua;
        let host = &self.host;
        host.lifecycle.entries.update(|entries| entries + 1);
        let result = host.watch.timed(|| {
            host.heap.expect_garbage();
            let run = || work(lua, host).map_err(|fault| failure::report(host, lua, 0, fault));
            host.budget().guard(|| host.budget().collecting(host.heap.clone(), run))
        });
        let warnings = host.context.borrow_mut().take_warnings();
        warnings.into_iter().for_each(|warning| host.say(Message::Warning(warning)));
        result
    }

    /// As [`Self::enter`], for the instance that has this state and the present row of this
    /// context.
    pub fn enter_as<R>(
        &self,
        context: &mut Box<Context>,
        instance: &mut Rc<InstanceState>,
        work: impl Work<R>,
    ) -> Result<R, ScriptError> {
        let mut trade = || {
            std::mem::swap(context, &mut self.host.context.borrow_mut());
            std::mem::swap(instance, &mut self.host.instance.borrow_mut());
        };
        trade();
        self.host
            .instance
            .borrow()
            .repeat_random_numbers(&self.host.mods, &self.host.context.borrow());
        let result = self.enter(work);
        trade();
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
                Ok(host.heap.leniently(|| TableSnapshot::of(lua, &table, host.budget()))?)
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
