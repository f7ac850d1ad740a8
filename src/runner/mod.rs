//! Runs an effect on a thread of its own, with no window: the clock, reloading, and the last
//! resort against a script that cannot be interrupted.

mod flags;
mod player;
mod session;
mod watcher;
mod worker;

pub use self::flags::with_flag;
pub use self::player::{News, Player};
pub use self::session::{Command, Shot};
pub use self::worker::{Launch, Worker};
