//! The engine: programs, instances, the order of a tick, budgets, culling and saving. Each part
//! uses only those listed before it.
//!
//! - `pace`, `controls`: ticks from time; where an instance is, and how it runs.
//! - `rations`: how a budget is shared among priorities.
//! - `rehearsal`: one `Prewarm` for the instances of an unpooled script.
//! - `library`, `roster`: the effects that a spawner has loaded, and its instances as rows of their
//!   stores.
//! - `thinning`: keeps those within their budget.
//! - `turn`, `blame`: running an instance's Lua, and taking out the one that fails.
//! - `spawn`, `warm`, `steer`: starting an instance, past its `Prewarm` too, and changing it.
//! - `tick`, `record`: stepping and drawing all of a spawner's instances.
//! - `spawner`: those, as a script's own calls see them.
//! - `root`, `effects`, `steering`, `level`: a [`Scene`], which is a spawner with no script.
//! - `programs`, `saved`: a copy of one in memory. `catalog`, `bytes`: the same as bytes.
//! - `mix`, `traced`: which systems a tool draws, and a top level that runs for an editor.
//! - `effect`, `tools`, `tuning`, `editing`, `dump`: an [`Effect`], which is a scene of one,
//!   and what the program does with that.

mod blame;
mod bytes;
mod catalog;
mod controls;
pub mod dump;
#[cfg(feature = "edit")]
mod editing;
mod effect;
mod effects;
mod level;
mod library;
#[cfg(feature = "cli")]
pub mod mix;
mod pace;
mod programs;
mod rations;
mod record;
mod rehearsal;
mod root;
mod roster;
mod saved;
mod spawn;
mod spawner;
mod steer;
mod steering;
mod thinning;
mod tick;
mod tools;
#[cfg(feature = "edit")]
mod traced;
mod tuning;
mod turn;
mod warm;

pub use self::effect::{Effect, Setup};
pub use self::effects::{Loader, ParamInfo, Prepared};
pub use self::root::{EffectId, Scene};
pub use self::saved::SavedScene;
pub use self::steering::{InstanceMut, Start};
#[cfg(feature = "cli")]
pub use self::tools::Timings;
#[cfg(feature = "cli")]
pub use self::traced::KeptAssets;
