//! The state of one running effect, and the ways into its Lua code.
//!
//! The `host` holds the parts: the `mod_table`, the `call_stack`, `errors` on their way up, the
//! `schedule` of handlers and timers, kept `functions`, `params`, `persist` data, and the `outbox` of
//! events for a game, each made of `datum`s. `dispatch` calls handlers, and `callbacks` those of
//! particles. A `fault` that nothing catches goes to `failure`, which takes a mod out. So does
//! `pressure`, when a mod's `holdings` would use up the memory. An `interpreter` is a host with its Lua state.

pub mod call_stack;
pub mod callbacks;
pub mod datum;
pub mod dispatch;
pub mod errors;
pub mod failure;
pub mod fault;
pub mod functions;
mod holdings;
pub mod host;
pub mod interpreter;
pub mod messages;
pub mod mod_table;
pub mod outbox;
pub mod owned;
pub mod params;
pub mod persist;
pub mod pressure;
pub mod schedule;

pub mod keyframes;
pub mod retry;
