//! Why a command did not succeed, and its exit status.

use dps_common::text::escaped;

use crate::base::error::Error;
use crate::lua::runtime::host::Kept;
use crate::package::script_error::ScriptError;
use crate::render::RenderError;
use crate::scene::Effect;

#[derive(Debug)]
pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    Script(ScriptError),
    /// A file, the display or another program failed.
    Other(String),
    /// The script quit with a status of its own, or the user interrupted it.
    Status(u8),
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Runs the top level. A wrong `--set` is reported first, as it may be why that failed.
pub fn load(effect: &mut Effect) -> Result<()> {
    let loaded = effect.load(Kept::new());
    Failure::check_params(&effect.param_problems())?;
    Ok(loaded?)
}

impl Failure {
    pub fn file(path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::Other(format!("{}: {cause}", path.display()))
    }

    /// Refuses `--set` values that do not fit, or that nothing declares.
    pub fn check_params(problems: &[Error]) -> Result<()> {
        let lines: Vec<_> = problems.iter().map(|problem| format!("--set: {problem}")).collect();
        if lines.is_empty() { Ok(()) } else { Err(Self::Usage(lines.join("\n"))) }
    }

    /// Says what went wrong on standard error, and gives the exit status for it.
    pub fn report(&self) -> u8 {
        use std::io::{IsTerminal, Write};
        let status = match self {
            Self::Status(status) => return *status,
            Self::Usage(_) => 2,
            _ => 1,
        };
        let colored = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        _ = writeln!(
            std::io::stderr(),
            "{} {self}",
            if colored { "\x1b[1;31merror:\x1b[0m" } else { "error:" }
        );
        status
    }
}

/// With control characters escaped.
impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Usage(text) | Self::Other(text) => f.write_str(&escaped(text)),
            Self::Script(error) => error.fmt(f),
            Self::Status(_) => f.write_str("it was stopped"),
        }
    }
}

impl From<ScriptError> for Failure {
    fn from(error: ScriptError) -> Self {
        Self::Script(error)
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        Self::Other(error.to_string())
    }
}
