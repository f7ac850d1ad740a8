//! What becomes of an error that nothing caught. A mod's stops here, and takes the mod out; the
//! script's goes on up.

use mlua::{Lua, Value};

use super::host::{CallResult, Fault, Host, Origin, Standing};
use super::persist::Snapshot;
use crate::base::error::Error;
use crate::base::handle::ModId;
use crate::base::text;
use crate::lua::loading::mods::Mod;
use crate::lua::options::Message;
use crate::lua::report::{self, ScriptError, ScriptErrorKind};

impl Host {
    /// The message handler. An error that is only passing through keeps its first traceback.
    pub fn note_origin(&self, lua: &Lua, error: &Value) {
        if let Ok(mut origin) = self.origin.try_borrow_mut()
            && origin.as_ref().is_none_or(|known| known.blamed.is_none() || known.error != *error)
        {
            *origin = Some(Origin {
                error: error.clone(),
                traceback: report::traceback(lua),
                blamed: None,
            });
        }
    }

    #[inline]
    pub fn has_failed(&self, owner: ModId) -> bool {
        owner != 0 && self.envs.borrow()[owner].standing == Standing::Failed
    }

    #[cold]
    pub fn blame(&self, lua: &Lua, owner: ModId, fault: Fault) -> CallResult {
        let error = self.raised(lua, fault, String::new);
        let origin = self.origin.take().filter(|origin| origin.error == error);
        let mut origin =
            origin.unwrap_or(Origin { error: error.clone(), traceback: Vec::new(), blamed: None });
        let culprit = *origin.blamed.get_or_insert(owner);
        self.origin.replace(Some(origin));
        if owner == 0 || culprit == 0 || self.watch.is_cancelled() {
            return Err(Fault::Raised(error));
        }
        let report = self.report(lua, owner, Fault::Raised(error));
        self.fail_mod(owner, report);
        // The others do not pay for the time that it used, or that its dependents took to name.
        self.watch.start();
        Ok(())
    }

    /// Describes an error that nothing caught.
    pub fn report(&self, lua: &Lua, owner: ModId, fault: Fault) -> ScriptError {
        let (error, expired) = (self.raised(lua, fault, String::new), self.budget().is_expired());
        let traceback = self
            .origin
            .take()
            .filter(|origin| origin.error == error)
            .map_or(Vec::new(), |o| o.traceback);
        let message = self.sealing("an error's __tostring", || report::message_of(&error));
        let (mut message, kind) = self.classify(message, expired);
        if report::leading_site(&message).is_none() {
            let file = self.entry_name(owner);
            let place = traceback
                .first()
                .and_then(|frame| frame.split_once(": in "))
                .map_or(&*file, |(place, _)| place);
            if !message.starts_with(&format!("{place}: ")) {
                message = format!("{place}: {message}");
            }
        }
        if kind == ScriptErrorKind::MemoryLimit && owner == 0 {
            message.extend(self.describe_largest_mod());
        }
        let line = report::leading_site(&message).and_then(|(file, number)| {
            let source = text::normalize(self.sources.borrow().get(file)?).ok()?;
            let line = source.split(|byte| *byte == b'\n').nth(number.checked_sub(1)?)?;
            Some((number, String::from_utf8_lossy(&line[..line.len().min(200)]).into()))
        });
        ScriptError { kind, message, traceback, line }
    }

    /// How messages call the file that a party starts at.
    pub fn entry_name(&self, owner: ModId) -> String {
        let as_mod = &self.envs.borrow()[owner].as_mod;
        as_mod.as_ref().map_or_else(|| self.script.name().into(), Mod::entry_name)
    }

    #[cold]
    pub fn is_out_of_memory(&self, fault: &Fault) -> bool {
        match fault {
            Fault::Raised(Value::String(text)) => {
                self.classify(text.to_string_lossy(), false).1 == ScriptErrorKind::MemoryLimit
            }
            Fault::Refused(Error::MemoryLimit(_)) | Fault::Lua(mlua::Error::MemoryError(_)) => true,
            _ => false,
        }
    }

    /// An error's kind, and the engine's own words where it is a limit that Lua met.
    fn classify(&self, message: String, expired: bool) -> (String, ScriptErrorKind) {
        match &*self.last_refusal.borrow() {
            _ if expired => (self.budget().out_of_time().to_string(), ScriptErrorKind::TimeLimit),
            _ if message.ends_with("not enough memory") => {
                (self.budget().out_of_memory().to_string(), ScriptErrorKind::MemoryLimit)
            }
            (cause, kind) if message.ends_with(cause) => (message, *kind),
            _ => (message, ScriptErrorKind::Runtime),
        }
    }

    /// Names a mod's failure once, and fails those that depend on it.
    pub fn fail_mod(&self, owner: ModId, error: ScriptError) {
        let mut failures = vec![(owner, error)];
        while let Some((owner, error)) = failures.pop() {
            let mut envs = self.envs.borrow_mut();
            if std::mem::replace(&mut envs[owner].standing, Standing::Failed) == Standing::Failed {
                continue;
            }
            let name = envs[owner].name().to_owned();
            drop(envs);
            for other in self.mods.borrow_mut().take_dependents(&name) {
                let cause = format!("it depends on '{name}', which was taken out");
                failures.push((other, Error::file(self.entry_name(other), cause).into()));
            }
            self.to_purge.borrow_mut().push((owner, error.kind));
            self.say(Message::ModFailed(name, error));
        }
    }

    /// Takes out what failed mods have made. It waits for the state machine to be free.
    #[inline]
    pub fn purge(&self, lua: &Lua) {
        if self.to_purge.borrow().is_empty() {
            return;
        }
        let was_in_time = !self.budget().is_expired();
        for (owner, kind) in self.to_purge.take() {
            self.take_out(lua, owner, kind.is_limit() || self.holds_much(owner));
        }
        if was_in_time {
            self.watch.start();
        }
    }

    /// Lets go of all that keeps a mod's memory alive. What a mod that ran away has queued or
    /// saved may be the very excess, so that goes too; any other's is still of use.
    #[cold]
    fn take_out(&self, lua: &Lua, owner: ModId, ran_away: bool) {
        let (name, persist) = {
            let env = &mut self.envs.borrow_mut()[owner];
            (env.globals, env.exports) = (None, Value::Nil);
            (env.name().to_owned(), env.persist.take())
        };
        self.schedule.borrow_mut().remove_all_of(owner);
        self.functions.borrow_mut().release(owner);
        self.names.borrow_mut().remove_all_of(owner);
        self.sources.borrow_mut().remove_all_of(owner);
        self.context.borrow_mut().remove_all_of(owner);
        if ran_away {
            self.params.borrow_mut().remove_all_of(owner);
            self.emitted.borrow_mut().iter_mut().for_each(|outbox| outbox.remove_all_of(owner));
            self.must_collect.set(true);
        } else if let Some(table) = persist {
            let snapshot = self.heap.leniently(|| Snapshot::of(lua, &table, self.budget()));
            self.kept_of_failed.borrow_mut().extend(snapshot.map(|snapshot| (name, snapshot)));
        }
    }
}
