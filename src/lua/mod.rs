//! Effects written in Lua. Each part uses only those listed before it.
//!
//! - `values`, `literal`, `report`, `options`: plain Lua values, Lua as text, a script's errors, and what a caller chooses.
//! - `sandbox`: a Lua state that keeps to its limits.
//! - `loading`: the files of a script and its mods.
//! - `runtime`: the state of a running effect, and the ways into its code.
//! - `pace`, `instances`: ticks and frames, of an effect and of those that it has spawned.
//! - `binding`, `calls`: how a function of `dps` is declared, and all those declarations.
//! - `env`, `reference`: the globals, and the manual's page, which are both made from them.
//! - `launch`: making a Lua state, and running its top level.
//! - `playback`, `input`, `dump`: ticks, frames and restarts; keys and clicks; particles as text.
//! - `effect`, `scene`: the API for games.
//! - `outline`, `console`, `rewrite`: what the tools show of an effect, run in it, and save into it.

mod binding;
mod calls;
#[cfg(feature = "cli")]
pub mod console;
#[doc(hidden)]
pub mod dump;
mod effect;
mod env;
#[doc(hidden)]
mod input;
mod instances;
mod launch;
mod literal;
mod loading;
mod options;
#[cfg(feature = "cli")]
pub mod outline;
mod pace;
#[doc(hidden)]
mod playback;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod reference;
mod report;
#[cfg(feature = "cli")]
pub mod rewrite;
mod runtime;
mod sandbox;
mod scene;
mod values;

pub use self::effect::Effect;
pub use self::input::Input;
pub use self::instances::controls::Space;
pub use self::instances::library::Role;
pub use self::loading::script::Script;
pub use self::loading::source::{FileSource, MemoryFiles};
pub use self::options::{Message, Options};
pub use self::playback::{Playback, Setup};
pub use self::report::{ScriptError, ScriptErrorKind};
pub use self::runtime::datum::Datum;
pub use self::runtime::outbox::{Emitted, InstanceId};
pub use self::scene::{EffectId, InstanceMut, ParamInfo, SavedScene, Scene, Start};
#[cfg(feature = "cli")]
pub use self::{
    loading::{gather, mods::installed_mods, pack::MAIN_FILE},
    runtime::{
        host::Timings,
        keyframes::{Keyframe, Keyframes},
        params::{Param, ParamValue},
        persist::Kept,
    },
    sandbox::watchdog::Watch,
};
