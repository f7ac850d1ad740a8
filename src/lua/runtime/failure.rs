//! What becomes of an error that nothing caught. A mod's stops here, and takes the mod out; the
//! script's goes on up.

use dps_common::text;
use dps_sandbox::snapshot::TableSnapshot;
use mlua::{Lua, Value};

use super::errors::ErrorOrigin;
use super::fault::{CallResult, Fault};
use super::holdings;
use super::host::Host;
use super::mod_table::Standing;
use crate::base::error::Error;
use crate::base::handle::ModId;
use crate::lua::options::Message;
use crate::lua::report;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

#[cold]
pub fn blame(host: &Host, lua: &Lua, owner: ModId, fault: Fault) -> CallResult {
    let error = host.errors.raised(lua, fault, String::new);
    let origin = host.errors.origin.take().filter(|origin| origin.error == error);
    let mut origin =
        origin.unwrap_or(ErrorOrigin { error: error.clone(), traceback: Vec::new(), blamed: None });
    let culprit = *origin.blamed.get_or_insert(owner);
    host.errors.origin.replace(Some(origin));
    if owner == 0 || culprit == 0 || host.watch.is_cancelled() {
        return Err(Fault::Raised(error));
    }
    let report = report(host, lua, owner, Fault::Raised(error));
    fail_mod(host, owner, report);
    // The others do not pay for the time that it used, or that its dependents took to name.
    host.watch.start();
    Ok(())
}

/// Describes an error that nothing caught.
pub fn report(host: &Host, lua: &Lua, owner: ModId, fault: Fault) -> ScriptError {
    let error = host.errors.raised(lua, fault, String::new);
    let expired = host.budget().is_expired();
    let traceback = host
        .errors
        .origin
        .take()
        .filter(|origin| origin.error == error)
        .map_or(Vec::new(), |o| o.traceback);
    let message = host.stack.sealing("an error's __tostring", || report::message_of(&error));
    let (mut message, kind) = host.errors.classify(message, expired);
    if report::leading_site(&message).is_none() {
        let file = host.mods.entry_name(owner);
        let place = traceback
            .first()
            .and_then(|frame| frame.split_once(": in "))
            .map_or(&*file, |(place, _)| place);
        if !message.starts_with(&format!("{place}: ")) {
            message = format!("{place}: {message}");
        }
    }
    if kind == ScriptErrorKind::MemoryLimit && owner == 0 {
        message.extend(holdings::describe_largest_mod(host));
    }
    let line = report::leading_site(&message).and_then(|(file, number)| {
        let source = text::normalize(host.errors.sources.borrow().get(file)?).ok()?;
        let line = source.split(|byte| *byte == b'\n').nth(number.checked_sub(1)?)?;
        Some((number, String::from_utf8_lossy(&line[..line.len().min(200)]).into()))
    });
    ScriptError { kind, message, traceback, line }
}

/// Names a mod's failure once, and fails those that depend on it.
pub fn fail_mod(host: &Host, owner: ModId, error: ScriptError) {
    let mut failures = vec![(owner, error)];
    while let Some((owner, error)) = failures.pop() {
        let mut envs = host.mods.envs.borrow_mut();
        if std::mem::replace(&mut envs[owner].standing, Standing::Failed) == Standing::Failed {
            continue;
        }
        envs[owner].error = Some(error.clone());
        let name = envs[owner].name().to_owned();
        drop(envs);
        for other in host.mods.index.borrow_mut().take_dependents(&name) {
            let cause = format!("it depends on '{name}', which was taken out");
            failures.push((other, Error::file(host.mods.entry_name(other), cause).into()));
        }
        host.mods.to_purge.borrow_mut().push((owner, error.kind));
        host.mods.failed.borrow_mut().push(name.clone());
        host.say(Message::ModFailed(name, error));
    }
}

/// Takes out mods that have failed elsewhere, and been named there.
pub fn take_out_quietly(host: &Host, lua: &Lua, names: &[String]) -> CallResult {
    for name in names {
        let Some(owner) = host.mods.index.borrow().find(name) else { continue };
        host.mods.envs.borrow_mut()[owner].standing = Standing::Failed;
        take_out(host, lua, owner, false);
    }
    Ok(())
}

/// Takes out what failed mods have made. It waits for the state machine to be free.
#[inline]
pub fn purge(host: &Host, lua: &Lua) {
    if host.mods.to_purge.borrow().is_empty() {
        return;
    }
    let was_in_time = !host.budget().is_expired();
    for (owner, kind) in host.mods.to_purge.take() {
        take_out(host, lua, owner, kind.is_limit() || holdings::holds_much(host, owner));
    }
    if was_in_time {
        host.watch.start();
    }
}

/// Lets go of all that keeps a mod's memory alive. What a mod that ran away has queued or
/// saved may be the very excess, so that goes too; any other's is still of use.
#[cold]
fn take_out(host: &Host, lua: &Lua, owner: ModId, ran_away: bool) {
    let (name, persist) = {
        let env = &mut host.mods.envs.borrow_mut()[owner];
        env.globals = None;
        env.exports = Value::Nil;
        (env.name().to_owned(), env.persist.take())
    };
    host.instance().schedule.borrow_mut().remove_all_of(owner);
    host.functions.borrow_mut().release(owner);
    host.names.borrow_mut().remove_all_of(owner);
    host.errors.sources.borrow_mut().remove_all_of(owner);
    host.context.borrow_mut().remove_all_of(owner);
    if ran_away {
        host.script.files.release(&host.mods.envs.borrow()[owner].folder);
        host.script.cache.drop_unused();
        host.params.borrow_mut().remove_all_of(owner);
        host.emitted.borrow_mut().iter_mut().for_each(|outbox| outbox.remove_all_of(owner));
        host.mods.must_collect.set(true);
    } else if let Some(table) = persist {
        let snapshot = host.heap.leniently(|| TableSnapshot::of(lua, &table, host.budget()));
        host.persisted
            .of_failed_mods
            .borrow_mut()
            .extend(snapshot.map(|snapshot| (name, snapshot)));
    }
}
