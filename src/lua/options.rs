//! What a host gives an effect, and what it hears back.

use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use mlua::{IntoLua, Lua, Value};

use super::report::ScriptError;
use crate::base::limits::MIB;

/// How to run one instance of a script.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The same seed gives the same particles.
    pub seed: u64,
    /// Values for `dps.Param`, by name, written as they are after `--set`.
    pub params: Vec<(String, String)>,
    /// For the top level, one tick or one frame; 5 s unless changed.
    pub time_limit: Option<Duration>,
    /// In bytes, for Lua and the engine together; 2 GiB unless changed.
    pub memory_limit: usize,
    /// Whether a frame that falls between two ticks is interpolated, which costs a copy of the
    /// positions in each tick. On unless changed.
    pub interpolate: bool,
    /// Takes what the script prints, warnings and failed mods. Unless changed, they go to standard
    /// output and standard error.
    pub on_message: Arc<dyn Fn(Message) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            params: Vec::new(),
            time_limit: Some(Duration::from_secs(5)),
            memory_limit: 2048 * MIB,
            interpolate: true,
            on_message: Arc::new(|message| message.print()),
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("seed", &self.seed)
            .field("params", &self.params)
            .finish_non_exhaustive()
    }
}

/// Something that an effect has to say, which does not stop it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Message {
    /// A line from `print`, without its line end.
    Print(Vec<u8>),
    /// A likely mistake.
    Warning(String),
    /// The name of a mod that was taken out, and why.
    ModFailed(String, ScriptError),
}

impl Message {
    /// To standard output or standard error. A closed pipe is no reason to stop the effect.
    pub(crate) fn print(&self) {
        _ = match self {
            Self::Print(line) => std::io::stdout().lock().write_all(&[line, &b"\n"[..]].concat()),
            Self::Warning(warning) => writeln!(std::io::stderr(), "warning: {warning}"),
            Self::ModFailed(name, error) => {
                writeln!(std::io::stderr(), "error: mod '{name}' was taken out: {error}")
            }
        };
    }
}

/// A value that goes with an event between a game and a script.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// Nil, or what cannot leave Lua, such as a function.
    Nil,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
    /// A table of numbers, such as a vector or a colour.
    Numbers(Vec<f64>),
}

impl Datum {
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Boolean(flag) => Self::Bool(*flag),
            Value::Integer(n) => Self::Number(*n as f64),
            Value::Number(n) => Self::Number(*n),
            Value::String(text) => Self::Text(text.to_string_lossy()),
            Value::Table(table) => {
                table.sequence_values().collect::<Result<_, _>>().map_or(Self::Nil, Self::Numbers)
            }
            _ => Self::Nil,
        }
    }

    pub(crate) fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Nil => Ok(Value::Nil),
            Self::Bool(flag) => Ok(Value::Boolean(*flag)),
            Self::Number(n) => Ok(whole_if_possible(*n)),
            Self::Text(text) => text.as_str().into_lua(lua),
            Self::Numbers(numbers) => numbers.as_slice().into_lua(lua),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::Numbers(numbers) => size_of_val(&**numbers),
                _ => 0,
            }
    }
}

/// A whole number as a Lua integer, so that it prints and indexes as one.
pub fn whole_if_possible(n: f64) -> Value {
    if n.fract() == 0.0 && n.abs() < 9e15 { Value::Integer(n as i64) } else { Value::Number(n) }
}

/// An event that a script sent with `dps.Emit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted {
    /// Its name, which has a colon in it.
    pub name: String,
    /// What came with it.
    pub data: Vec<Datum>,
}
