//! Errors as codes, with a message beside them.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use engine::{Error, RenderError, ScriptError, ScriptErrorKind};

/// How a call went. Later versions may add more.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum DpsStatus {
    DpsOk,
    DpsNullPointer,
    DpsStaleHandle,
    DpsInvalidUtf8,
    DpsInvalidArgument,
    DpsFileError,
    DpsScriptError,
    DpsTimeLimit,
    DpsMemoryLimit,
    DpsOpenglError,
    /// Another thread is using the scene, or this call came from within one of its callbacks.
    DpsBusy,
    /// A fault in dps itself. Free the scene.
    DpsInternalError,
}

pub struct Failure(pub DpsStatus, pub String);

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub fn stale(kind: &str, handle: u64) -> Self {
        Self(
            DpsStatus::DpsStaleHandle,
            format!("there is no {kind} {handle}; it has gone, or never was one"),
        )
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self(DpsStatus::DpsInvalidArgument, message.into())
    }
}

impl From<ScriptError> for Failure {
    fn from(error: ScriptError) -> Self {
        let status = match error.kind {
            ScriptErrorKind::File => DpsStatus::DpsFileError,
            ScriptErrorKind::TimeLimit => DpsStatus::DpsTimeLimit,
            ScriptErrorKind::MemoryLimit => DpsStatus::DpsMemoryLimit,
            ScriptErrorKind::Internal => DpsStatus::DpsInternalError,
            // With no traceback, no script was running.
            ScriptErrorKind::Runtime if error.traceback.is_empty() && error.line.is_none() => {
                DpsStatus::DpsInvalidArgument
            }
            _ => DpsStatus::DpsScriptError,
        };
        Self(status, error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        ScriptError::from(error).into()
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        let status = if matches!(error, RenderError::Shader(_)) {
            DpsStatus::DpsScriptError
        } else {
            DpsStatus::DpsOpenglError
        };
        Self(status, error.to_string())
    }
}

/// A zero within the text would end it, so it is spelt out.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Every call goes through this, so that no panic reaches C.
pub fn guard(call: impl FnOnce() -> Result) -> DpsStatus {
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Failure(
            DpsStatus::DpsInternalError,
            format!("an internal error in dps: {}", text.unwrap_or("a panic")),
        ))
    });
    let Err(Failure(status, message)) = result else { return DpsStatus::DpsOk };
    // It is gone in a handler that runs as the thread ends.
    _ = MESSAGE.try_with(|last| last.replace(c_string(&message)));
    status
}

/// Why this thread's last failed call failed. It is valid until another fails, and is never null.
#[unsafe(no_mangle)]
pub extern "C" fn dps_last_error() -> *const c_char {
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert!(matches!(guard(|| panic!("a\0b")), DpsStatus::DpsInternalError));
        assert_eq!(MESSAGE.take(), c"an internal error in dps: a\\0b");
    }
}
