//! A game's effects, all together. A scene is a spawner with no script.
//!
//! `root` has the scene itself, `effects` loads and reloads what it plays, `level` is what all instances share,
//! `instance` steers one, and `saved` copies them all for rollback.

mod effects;
mod instance;
mod level;
mod root;
mod saved;

pub use self::effects::ParamInfo;
pub use self::instance::{InstanceMut, Start};
pub use self::root::{EffectId, Scene};
pub use self::saved::SavedScene;
