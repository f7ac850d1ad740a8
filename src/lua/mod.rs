//! Effects written in Lua. Each part uses only those listed before it.
//!
//! - `values`, `report`, `options`: plain Lua values, a script's errors, and what a caller chooses.
//! - `sandbox`: a Lua state that keeps to its limits.
//! - `loading`: the files of a script and its mods.
//! - `runtime`: the state of a running effect, and the ways into its code.
//! - `binding`, `calls`: how a function of `dps` is declared, and all those declarations.
//! - `env`, `reference`: the globals, and the manual's page, which are both made from them.
//! - `interpreter`: one Lua state, from its top level to its close.
//! - `playback`: ticks, frames and restarts.
//! - `effect`: the API for games.

mod binding;
mod calls;
mod effect;
mod env;
mod interpreter;
mod loading;
mod options;
mod playback;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod reference;
mod report;
mod runtime;
mod sandbox;
mod values;

pub use self::effect::Effect;
pub use self::loading::script::Script;
pub use self::options::{Message, Options};
pub use self::report::{ScriptError, ScriptErrorKind};
pub use self::runtime::datum::Datum;
pub use self::runtime::outbox::Emitted;
#[cfg(feature = "cli")]
pub use self::{
    playback::{Playback, Setup},
    runtime::{
        host::Timings,
        params::{Param, ParamValue},
        persist::Kept,
        schedule::Topic,
    },
    sandbox::watchdog::Watch,
};
