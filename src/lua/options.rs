//! What a host gives an effect, and what it hears back.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use dps_common::budget::MIB;
use dps_common::text::{escaped, escaped_name};

use crate::package::script_error::ScriptError;

/// How to run one instance of a script.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The same seed gives the same particles.
    pub seed: u64,
    /// Values for `dps.Param`, by name, as text, such as `"2.5"`, `"true"` or `"1,0.5,0"`.
    pub params: Vec<(String, String)>,
    /// For the top level, one tick or one frame; 5 s unless changed.
    pub time_limit: Option<Duration>,
    /// In bytes, for Lua and the engine together; 2 GiB unless changed.
    pub memory_limit: usize,
    /// Whether a frame that falls between two ticks is interpolated, which costs a copy of the
    /// positions in each tick. On unless changed.
    pub interpolate: bool,
    /// How many unread events are kept for [`Effect::take_events`](crate::Effect::take_events),
    /// from the script and from each mod; 4,096 unless changed.
    pub event_capacity: usize,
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
            event_capacity: 4096,
            // Output that cannot be written is no reason to stop the effect.
            on_message: Arc::new(|message| _ = message.print()),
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
    /// The name of an effect, one of whose instances was taken out, and why.
    InstanceFailed(String, ScriptError),
}

impl Message {
    /// To standard output or standard error. A script's own output is escaped only for a terminal.
    pub(crate) fn print(&self) -> io::Result<()> {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        match self {
            Self::Print(line) if *IS_TERMINAL => writeln!(io::stdout(), "{}", escaped(line)),
            Self::Print(line) => io::stdout().write_all(&[line, &b"\n"[..]].concat()),
            Self::Warning(warning) => writeln!(io::stderr(), "warning: {}", escaped(warning)),
            Self::InstanceFailed(name, error) => writeln!(
                io::stderr(),
                "error: an instance of '{}' was taken out: {error}",
                escaped_name(name)
            ),
            Self::ModFailed(name, error) => {
                writeln!(io::stderr(), "error: mod '{}' was taken out: {error}", escaped_name(name))
            }
        }
    }
}
