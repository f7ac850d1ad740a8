//! Why a script could not be loaded, or could not go on.

use std::fmt;

use dps_common::budget::Overrun;
use dps_common::text::{escaped, escaped_name};

use crate::base::error::Error;

/// An error that a script or mod did not catch, or a file that could not be loaded.
///
/// Its fields hold a script's text as it is. `Display` escapes the control characters in it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScriptError {
    /// What sort of error it is.
    pub kind: ScriptErrorKind,
    /// What went wrong, starting with the file and line where they are known.
    pub message: String,
    /// The calls that led to it, innermost first.
    pub traceback: Vec<String>,
    /// The number and text of the line at fault.
    pub line: Option<(usize, String)>,
}

/// What sort of error a [`ScriptError`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScriptErrorKind {
    /// Lua or the script raised it, or a call was refused.
    #[default]
    Runtime,
    /// A file of Lua does not compile.
    Syntax,
    /// A file or a mod cannot be found, read or understood.
    File,
    /// [`Options::time_limit`](crate::Options::time_limit) ran out.
    TimeLimit,
    /// [`Options::memory_limit`](crate::Options::memory_limit) would be passed.
    MemoryLimit,
    /// One of the engine's fixed limits was reached, such as the depth of nested events.
    Limit,
    /// A fault in the engine itself, or a panic in a function that the game gave it.
    Internal,
}

impl ScriptErrorKind {
    pub(crate) fn of(error: &Error) -> Self {
        match error {
            Error::File { .. } => Self::File,
            Error::TimeLimit(_) => Self::TimeLimit,
            Error::MemoryLimit(_) => Self::MemoryLimit,
            Error::Limit { .. } => Self::Limit,
            Error::Internal(_) => Self::Internal,
            _ => Self::Runtime,
        }
    }

    /// Whether it is any of the limits.
    pub fn is_limit(self) -> bool {
        matches!(self, Self::TimeLimit | Self::MemoryLimit | Self::Limit)
    }
}

impl ScriptError {
    /// An error that belongs to a file, but to no line of it.
    pub(crate) fn in_file(file: &str, error: Error) -> Self {
        let error = Self::from(error);
        Self { message: format!("{file}: {}", error.message), ..error }
    }
}

impl From<Error> for ScriptError {
    fn from(error: Error) -> Self {
        Self { kind: ScriptErrorKind::of(&error), message: error.to_string(), ..Self::default() }
    }
}

impl From<Overrun> for ScriptError {
    fn from(overrun: Overrun) -> Self {
        Error::from(overrun).into()
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Indented, so that no line of it can pass for another message.
        f.write_str(&escaped(&self.message).replace('\n', "\n  "))?;
        if !self.traceback.is_empty() {
            f.write_str("\nstack traceback:")?;
        }
        self.traceback.iter().try_for_each(|frame| write!(f, "\n  {}", escaped_name(frame)))
    }
}

impl std::error::Error for ScriptError {}
