//! Effects written in Lua: the sandbox, the `dps` module, handlers and timers, mods and kernels.

mod argument;
mod bind;
mod calls;
mod declare;
mod dispatch;
mod effect;
mod failure;
mod files;
mod functions;
mod host;
mod loader;
mod mods;
mod native;
mod options;
mod params;
mod patterns;
mod persist;
mod random;
pub mod reference;
mod report;
mod runtime;
mod sandbox;
mod schedule;
mod script;
mod trace;
mod watchdog;

pub use self::effect::{Effect, Input, Overlay, Setup};
pub use self::host::Timings;
pub use self::options::{Datum, Emitted, Message, Options};
pub use self::params::{Param, ParamValue};
pub use self::persist::Kept;
pub use self::report::ScriptError;
pub use self::script::Script;
pub use self::watchdog::Watch;
