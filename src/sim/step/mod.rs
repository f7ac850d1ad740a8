//! One iteration of one system.
//!
//! `iteration` finds the sets and shares the blocks among threads. On each, the `stepper` applies
//! the forces, moves the particles, resolves their contacts and marks their deaths. `family` has
//! attached children follow their carriers. `births` then runs the sources and emitters, on one thread. Before all that, `obstacles` finds what the
//! particles can meet, and `binding` gives each force what it needs to know of each row. A `gas` has an
//! iteration of its own, with the same forces and obstacles.

mod binding;
mod births;
mod family;
mod gas;
pub mod iteration;
pub mod obstacles;
#[cfg(feature = "lua")]
pub mod resting;
mod stepper;
