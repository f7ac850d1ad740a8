//! The simulation: particles, forces, objects, and the iteration that brings them together.
//!
//! It holds a callback only as a token and a look only as an opaque pointer. No result depends on
//! the number of threads, the vector width, or the lane that a particle happens to occupy.

pub mod collision;
pub mod emitter;
pub mod event;
pub mod force;
pub mod object;
pub mod report;
pub mod spawn;
pub mod step;
pub mod storage;
pub mod template;
pub mod world;

pub use self::step::iteration::Iteration;
