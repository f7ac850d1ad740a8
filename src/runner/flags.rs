//! The program's own words in an error, which the library leaves out.

use crate::package::script_error::{ScriptError, ScriptErrorKind};

/// Names the option that raises the limit which was reached.
pub fn with_flag(mut error: ScriptError) -> ScriptError {
    error.message += match error.kind {
        ScriptErrorKind::TimeLimit => " (see --time-limit)",
        ScriptErrorKind::MemoryLimit => " (see --memory-limit)",
        _ => "",
    };
    error
}
