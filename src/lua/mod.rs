//! Effects written in Lua: the sandbox, the `dps` module, handlers and timers, mods and kernels.

mod binding;
mod calls;
mod effect;
mod env;
mod interpreter;
mod loading;
mod options;
pub mod reference;
mod report;
mod runtime;
mod sandbox;

pub use self::effect::{Effect, Input, Overlay, Setup};
pub use self::loading::script::Script;
pub use self::options::{Message, Options};
pub use self::report::{ScriptError, ScriptErrorKind};
pub use self::runtime::datum::Datum;
pub use self::runtime::host::Timings;
pub use self::runtime::outbox::Emitted;
pub use self::runtime::params::{Param, ParamValue};
pub use self::runtime::persist::Kept;
pub use self::sandbox::watchdog::Watch;
