//! The simulation. Each part uses only those listed before it.
//!
//! - `event`: what an iteration reports to the layers above.
//! - `storage`: particles, in blocks of columns.
//! - `air`: what the cells of a gas hold.
//! - `kernel`: traced arithmetic, compiled to loops over a block.
//! - `template`, `timeline`, `object`, `emitter`: the particle state, and the objects that keep a
//!   copy of it.
//! - `skin`: a source's shape whose vertices a game moves.
//! - `carriers`: the births that emitters owe.
//! - `report`: what a step gathers while it runs, and which events it keeps.
//! - `collision`: finds and resolves contacts.
//! - `spawn`: turns a template or a source into new particles.
//! - `fluid`: the solvers for gases, liquids and grains.
//! - `force`: changes velocities and other attributes.
//! - `world`: all sets and their members, by handle.
//! - `step`: one iteration, which brings all of these together.
//!
//! A callback is only a token here, and a look only an opaque pointer. No result depends on the
//! number of threads, the vector width, or the lane that a particle occupies.

pub mod air;
mod carriers;
mod collision;
pub mod emitter;
pub mod event;
pub mod fluid;
pub mod force;
pub mod kernel;
pub mod object;
mod report;
pub mod series;
pub mod skin;
mod spawn;
mod step;
pub mod storage;
pub mod template;
pub mod timeline;
pub mod world;

pub use self::collision::game;
pub use self::report::{EventFilter, StepReport};
pub use self::spawn::spawner::Spawner;
pub use self::step::iteration::Iteration;
#[cfg(feature = "lua")]
pub use self::step::resting::push_resting;
