//! One iteration of one system.
//!
//! `iteration` finds the sets and shares the blocks among threads. On each, the `stepper` applies the
//! forces, moves the particles, resolves their contacts and marks their deaths. `births` then runs the
//! sources and emitters, on one thread. A crowd's iteration does that for each of its `members`.

mod births;
pub mod iteration;
pub mod members;
mod stepper;
