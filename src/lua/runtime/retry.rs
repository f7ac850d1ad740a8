//! Loading again without the mods that have failed on the way, so that their half-made changes go
//! too.

use super::host::Host;
use super::interpreter::Interpreter;
use super::mod_table::{ModEnv, Standing};
use crate::lua::options::Message;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

/// Each leaves out all that have failed so far, so a third is rare.
const MOST_ATTEMPTS: usize = 8;

type LoadAttempt = Result<(), ScriptError>;

/// Gives the last state that `create` has made, and how `load` went in it.
pub fn load(
    mut create: impl FnMut() -> Result<Interpreter, ScriptError>,
    load: fn(&Interpreter) -> LoadAttempt,
) -> Result<(Interpreter, LoadAttempt), ScriptError> {
    let mut interpreter = create()?;
    for _ in 1..MOST_ATTEMPTS {
        let host = &interpreter.host;
        if host.mods.envs.borrow().len() > 1 {
            host.messages.hold();
        }
        let loaded = load(&interpreter);
        let has_left_changes = |env: &ModEnv| env.has_run && env.standing == Standing::Failed;
        let is_hopeless = host.watch.is_cancelled()
            || loaded.as_ref().is_err_and(|error| {
                matches!(error.kind, ScriptErrorKind::TimeLimit | ScriptErrorKind::Internal)
            });
        let is_final = is_hopeless || !host.mods.envs.borrow().iter().any(has_left_changes);
        // The others will say the rest again.
        for (owner, message) in host.messages.release() {
            if is_final || host.mods.has_failed(owner) || matches!(message, Message::ModFailed(..))
            {
                host.say(message);
            }
        }
        if is_final {
            return Ok((interpreter, loaded));
        }
        let failures = Failures::of(host);
        drop(interpreter);
        interpreter = create()?;
        failures.pass_to(&interpreter.host);
    }
    let loaded = load(&interpreter);
    Ok((interpreter, loaded))
}

/// What one attempt leaves to the next.
struct Failures {
    /// By mod.
    errors: Vec<Option<ScriptError>>,
    /// A value may have been given for one that a failed mod declared.
    params: Vec<String>,
}

impl Failures {
    fn of(host: &Host) -> Self {
        let params = host.params.borrow();
        Self {
            errors: host.mods.envs.borrow().iter().map(|env| env.error.clone()).collect(),
            params: params.all().map(|param| &param.name).chain(&params.excused).cloned().collect(),
        }
    }

    fn pass_to(self, host: &Host) {
        host.params.borrow_mut().excused.extend(self.params);
        for (env, error) in host
            .mods
            .envs
            .borrow_mut()
            .iter_mut()
            .zip(self.errors)
            .filter(|(_, error)| error.is_some())
        {
            env.standing = Standing::Failed;
            env.error = error;
            host.mods.failed.borrow_mut().push(env.name().into());
        }
    }
}
