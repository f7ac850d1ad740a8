//! Errors on their way up through Lua: where each began, and what kind it is.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use dps_common::budget::Budget;
use dps_sandbox::heap::Heap;
use dps_sandbox::native::Exit;
use mlua::{Lua, Value};

use super::fault::{CallResult, Fault};
use super::owned::OwnedMap;
use crate::base::error::Error;
use crate::base::handle::ModId;
use crate::lua::report;
use crate::package::script_error::ScriptErrorKind;

/// The error that is on its way up, as it was where it began.
pub struct ErrorOrigin {
    pub error: Value,
    pub traceback: Vec<String>,
    pub blamed: Option<ModId>,
}

pub struct Errors {
    pub origin: RefCell<Option<ErrorOrigin>>,
    /// The bytes of each file that was compiled, for showing the line at fault.
    pub sources: RefCell<OwnedMap<Arc<[u8]>>>,
    /// The engine's latest error. It travels through Lua as a string, which loses its kind.
    last_refusal: RefCell<(String, ScriptErrorKind)>,
    heap: Rc<Heap>,
    budget: Arc<Budget>,
}

impl Errors {
    pub fn new(heap: Rc<Heap>, budget: Arc<Budget>) -> Self {
        Self {
            origin: Default::default(),
            sources: OwnedMap::new(&budget).into(),
            last_refusal: Default::default(),
            heap,
            budget,
        }
    }

    /// The value to raise for a fault, where `prefix` starts a message of the engine's own.
    pub fn raised(&self, lua: &Lua, fault: Fault, prefix: impl FnOnce() -> String) -> Value {
        let (cause, kind) = match fault {
            Fault::Raised(error) => return error,
            Fault::Refused(error) => (error.to_string(), ScriptErrorKind::of(&error)),
            Fault::Wait(_) => ("it cannot wait here".into(), ScriptErrorKind::Runtime),
            Fault::Lua(mlua::Error::MemoryError(_)) => {
                (self.budget.out_of_memory().to_string(), ScriptErrorKind::MemoryLimit)
            }
            Fault::Lua(mlua::Error::SyntaxError { message, .. }) => {
                (message, ScriptErrorKind::Syntax)
            }
            Fault::Lua(error) => (error.to_string(), ScriptErrorKind::Runtime),
        };
        // A syntax error names its own place.
        let prefix = if kind == ScriptErrorKind::Syntax { String::new() } else { prefix() };
        let error = self.text(lua, &(prefix + &cause));
        self.last_refusal.replace((cause, kind));
        error
    }

    fn text(&self, lua: &Lua, text: &str) -> Value {
        self.heap.leniently(|| lua.create_string(text)).map_or(Value::Nil, Value::String)
    }

    /// How a function of the engine's, called `name`, ends for Lua.
    #[inline]
    pub fn exit(&self, lua: &Lua, name: &str, outcome: CallResult<mlua::MultiValue>) -> Exit {
        match outcome {
            Ok(values) => Exit::Return(values),
            Err(Fault::Wait(seconds)) => {
                Exit::Yield([Value::Number(seconds)].into_iter().collect())
            }
            Err(fault) => Exit::Raise(self.raised(lua, fault, || {
                let parts =
                    report::site(lua).into_iter().chain((!name.is_empty()).then(|| name.into()));
                parts.map(|part| part + ": ").collect()
            })),
        }
    }
    /// The message handler. An error that is only passing through keeps its first traceback.
    pub fn note_origin(&self, lua: &Lua, error: &Value) {
        if let Ok(mut origin) = self.origin.try_borrow_mut()
            && origin.as_ref().is_none_or(|known| known.blamed.is_none() || known.error != *error)
        {
            *origin = Some(ErrorOrigin {
                error: error.clone(),
                traceback: report::traceback(lua),
                blamed: None,
            });
        }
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
    pub fn classify(&self, message: String, expired: bool) -> (String, ScriptErrorKind) {
        match &*self.last_refusal.borrow() {
            _ if expired => (self.budget.out_of_time().to_string(), ScriptErrorKind::TimeLimit),
            _ if message.ends_with("not enough memory") => {
                (self.budget.out_of_memory().to_string(), ScriptErrorKind::MemoryLimit)
            }
            (cause, kind) if message.ends_with(cause) => (message, *kind),
            _ => (message, ScriptErrorKind::Runtime),
        }
    }
}
