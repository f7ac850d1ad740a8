//! What a script's error says, and where it happened.

use std::fmt;

use mlua::{Lua, Value};

use super::values::describe;
use crate::base::error::Error;
use crate::base::text::{escaped, escaped_name};

const MOST_FRAMES: usize = 16;
const LONGEST_MESSAGE: usize = 4000;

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
    /// [`Options::time_limit`](super::Options::time_limit) ran out.
    TimeLimit,
    /// [`Options::memory_limit`](super::Options::memory_limit) would be passed.
    MemoryLimit,
    /// One of the engine's fixed limits was reached, such as the depth of nested events.
    Limit,
    /// A fault in the engine itself, or a panic in a function that the game gave it.
    Internal,
}

impl ScriptErrorKind {
    pub(in crate::lua) fn of(error: &Error) -> Self {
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

/// A frame of a script's own code, as its place and what is running there.
fn frame(lua: &Lua, level: usize) -> Option<Option<(String, String)>> {
    lua.inspect_stack(level, |frame| {
        // C functions have no line, nor has the sandbox's own code, which is stripped.
        let (line, source) = (frame.current_line().filter(|line| *line > 0)?, frame.source());
        let file = source
            .source
            .as_deref()
            .and_then(|name| name.strip_prefix('@'))
            .or(source.short_src.as_deref())?;
        let function = match (frame.names().name, source.line_defined) {
            _ if source.what == "main" => "the top level".into(),
            (Some(name), _) => format!("function '{name}'"),
            (None, line) => format!("the function at line {}", line.unwrap_or_default()),
        };
        Some((format!("{file}:{line}"), function))
    })
}

fn frames(lua: &Lua) -> impl Iterator<Item = (String, String)> {
    (1..).map_while(|level| frame(lua, level)).flatten()
}

/// The file and line of the script's code that is running.
pub fn site(lua: &Lua) -> Option<String> {
    frames(lua).next().map(|(place, _)| place)
}

pub fn traceback(lua: &Lua) -> Vec<String> {
    let lines = frames(lua).map(|(place, function)| format!("{place}: in {function}"));
    let mut lines: Vec<_> = lines.take(MOST_FRAMES + 1).collect();
    if let Some(last) = lines.get_mut(MOST_FRAMES) {
        *last = "...".into();
    }
    lines
}

/// The file and line that a message starts with.
pub fn leading_site(message: &str) -> Option<(&str, usize)> {
    let (place, _) = message.lines().next()?.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}

/// The text of whatever was raised.
pub fn message_of(error: &Value) -> String {
    let text = match error {
        Value::String(text) => Some(text.to_string_lossy()),
        Value::Error(error) => Some(error.to_string()),
        Value::Table(table) => {
            let shows = table
                .metatable()
                .is_some_and(|meta| meta.raw_get("__tostring").is_ok_and(|f: Value| !f.is_nil()));
            shows
                .then(|| error.to_string().ok())
                .flatten()
                .or_else(|| table.raw_get("message").ok())
        }
        _ => None,
    };
    let text = text.unwrap_or_else(|| {
        format!("error was called with {}, not with a message", describe(error))
    });
    text.chars().take(LONGEST_MESSAGE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceback_names_each_frame_and_cuts_a_deep_one_short() {
        let lua = Lua::new();
        lua.globals()
            .set("trace", lua.create_function(|lua, ()| Ok(traceback(lua))).unwrap())
            .unwrap();
        let run = |depth: usize| -> Vec<String> {
            let source = "local function dig(n)\nreturn n == 0 and trace() or (dig(n - 1))\nend\nreturn (dig(...))";
            lua.load(source).set_name("@lib/a.lua").call(depth).unwrap()
        };
        assert_eq!(run(0), ["lib/a.lua:2: in function 'dig'", "lib/a.lua:4: in the top level"]);
        assert_eq!((run(500).len(), run(500).pop().unwrap()), (17, "...".into()));
        assert_eq!(leading_site("C:/a b.lua:12: x: y"), Some(("C:/a b.lua", 12)));
    }
}
