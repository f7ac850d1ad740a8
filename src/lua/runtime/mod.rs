//! The state of one running effect, and the ways into its Lua code.
//!
//! The `host` holds the parts: the `mod_table`, the `call_stack`, `errors` on their way up, the
//! `schedule` of handlers and timers, kept `functions`, and the `outbox` of events for a game, each
//! with a `copy` of its data. `dispatch` calls handlers, and `callbacks` those of particles. A
//! `fault` that nothing catches goes to `failure`, which takes a mod out. So does `pressure`, when
//! a mod's `holdings` would use up the memory. An `interpreter` is a host with its Lua state. It is
//! told which `instance` is running, with its `tables`, and asks a `spawner` for those that the
//! script plays, with which it trades each `packet`. It can `recall` what an earlier run of its top
//! level has `made`, and a `recorder` notes its calls for an editor.

pub mod call_stack;
pub mod callbacks;
mod copy;
pub mod dispatch;
pub mod errors;
pub mod failure;
pub mod fault;
pub mod functions;
mod holdings;
pub mod host;
pub mod instance;
pub mod interpreter;
pub mod made;
pub mod messages;
pub mod mod_table;
pub mod outbox;
pub mod owned;
pub mod packet;
pub mod pressure;
pub mod recall;
#[cfg(feature = "edit")]
pub mod recorder;
pub mod schedule;
pub mod spawner;
pub mod tables;

pub mod retry;
