//! Runs an effect on a thread of its own, with no window: the clock, reloading, and the last
//! resort against a script that cannot be interrupted.
//!
//! A `worker` is that thread. For the window it runs a `session`, which obeys commands through the
//! `controls` and answers with frames. The `player` is the window's side, and starts a new worker
//! when the `watcher` sees a save, or the text is edited. `flags` adds the program's options
//! to an error.

pub mod controls;
mod flags;
mod player;
mod session;
mod watcher;
mod worker;

pub use self::flags::with_flag;
pub use self::player::{News, Player};
pub use self::session::{Command, Loaded, Shot};
pub use self::worker::{Launch, Worker};
