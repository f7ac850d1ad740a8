//! Effects written in Lua. Each part uses only those listed before it.
//!
//! - `values`, `report`, `options`: plain Lua values, a script's errors, and what a caller chooses.
//! - `sandbox`: a Lua state that keeps to its limits.
//! - `loading`: the files of a script and its mods.
//! - `runtime`: the state of a running effect, and the ways into its code.
//! - `pace`, `instances`: ticks and frames, of an effect and of those that it has spawned.
//! - `binding`, `calls`: how a function of `dps` is declared, and all those declarations.
//! - `env`, `reference`: the globals, and the manual's page, which are both made from them.
//! - `launch`: making a Lua state, and running its top level.
//! - `playback`: ticks, frames and restarts.
//! - `effect`, `scene`: the API for games.

mod binding;
mod calls;
mod effect;
mod env;
mod instances;
mod launch;
mod loading;
mod options;
mod pace;
mod playback;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod reference;
mod report;
mod runtime;
mod sandbox;
mod scene;
mod values;

pub use self::effect::Effect;
pub use self::instances::controls::Space;
pub use self::loading::script::Script;
pub use self::loading::source::{FileSource, MemoryFiles};
pub use self::options::{Message, Options};
pub use self::report::{ScriptError, ScriptErrorKind};
pub use self::runtime::datum::Datum;
pub use self::runtime::outbox::{Emitted, InstanceId};
pub use self::scene::{EffectId, InstanceMut, ParamInfo, SavedScene, Scene, Start};
#[cfg(feature = "cli")]
pub use self::{
    instances::library::Role,
    playback::{Playback, Setup},
    runtime::{
        host::Timings,
        params::{Param, ParamValue},
        persist::Kept,
        schedule::Topic,
    },
    sandbox::watchdog::Watch,
};
