//! What becomes of an error that nothing caught. A mod's stops here, and takes the mod out; the
//! script's goes on up.

use mlua::{Lua, Value};

use super::host::{Fault, Host, Origin, Outcome, Standing};
use super::options::Message;
use super::report::{self, ScriptError};
use crate::base::error::Error;
use crate::sim::event::Callback;
use crate::sim::world::Owner;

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
    pub fn has_failed(&self, owner: Owner) -> bool {
        owner != 0 && self.parties.borrow()[owner].standing == Standing::Failed
    }

    #[cold]
    pub fn blame(&self, lua: &Lua, owner: Owner, fault: Fault) -> Outcome {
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
        if self.budget().is_expired() {
            self.watch.start();
        }
        self.fail_mod(owner, report);
        Ok(())
    }

    /// Describes an error that nothing caught.
    pub fn report(&self, lua: &Lua, owner: Owner, fault: Fault) -> ScriptError {
        let (error, expired) = (self.raised(lua, fault, String::new), self.budget().is_expired());
        let traceback = self
            .origin
            .take()
            .filter(|origin| origin.error == error)
            .map_or(Vec::new(), |o| o.traceback);
        let mut message = match self.sealing("an error's __tostring", || report::message_of(&error))
        {
            _ if expired => self.budget().out_of_time().to_string(),
            message if message.ends_with("not enough memory") => {
                self.budget().out_of_memory().to_string()
            }
            message => message,
        };
        if report::leading_site(&message).is_none() {
            let file = self.parties.borrow()[owner]
                .as_mod
                .as_ref()
                .map_or(self.script.name().into(), |m| m.entry_name());
            let place = traceback
                .first()
                .and_then(|frame| frame.split_once(": in "))
                .map_or(&*file, |(place, _)| place);
            if !message.starts_with(&format!("{place}: ")) {
                message = format!("{place}: {message}");
            }
        }
        let line = report::leading_site(&message).and_then(|(file, number)| {
            let sources = self.sources.borrow();
            let text =
                sources.get(file)?.split(|byte| *byte == b'\n').nth(number.checked_sub(1)?)?;
            Some((number, String::from_utf8_lossy(&text[..text.len().min(200)]).into()))
        });
        ScriptError { message, traceback, line }
    }

    /// Names a mod's failure once, and fails those that depend on it.
    pub fn fail_mod(&self, owner: Owner, error: ScriptError) {
        let mut failures = vec![(owner, error)];
        while let Some((owner, error)) = failures.pop() {
            let mut parties = self.parties.borrow_mut();
            if std::mem::replace(&mut parties[owner].standing, Standing::Failed) == Standing::Failed
            {
                continue;
            }
            (parties[owner].globals, parties[owner].exports) = (None, Value::Nil);
            let name = parties[owner].name().to_owned();
            for (other, found) in parties
                .iter()
                .enumerate()
                .filter_map(|(other, p)| Some((other, p.as_mod.as_ref()?)))
            {
                if found.depends.contains(&name) && found.problem.is_none() {
                    let cause = format!("it depends on '{name}', which was taken out");
                    failures.push((other, Error::file(found.entry_name(), cause).into()));
                }
            }
            drop(parties);
            self.must_purge.set(true);
            self.say(Message::ModFailed(name, error));
        }
    }

    /// Takes out what failed mods have made. It waits for the state machine to be free.
    #[inline]
    pub fn purge(&self) {
        if !self.must_purge.take() {
            return;
        }
        let is_gone = |callback: &Callback| {
            self.functions.borrow().owner(callback.id()).is_some_and(|o| self.has_failed(o))
        };
        self.schedule.borrow_mut().remove_where(is_gone);
        self.names.borrow_mut().retain(|_, (_, owner, _)| !self.has_failed(*owner));
        for owner in (0..self.parties.borrow().len()).filter(|owner| self.has_failed(*owner)) {
            self.context.borrow_mut().remove_all_of(owner);
        }
    }
}
