//! The simulation: particles, forces, objects, and the iteration that brings them together.
//!
//! It holds a callback only as a token and a look only as an opaque pointer. No result depends on
//! the number of threads, the vector width, or the lane that a particle happens to occupy.

mod avoid;
mod birth;
pub mod block;
mod brood;
mod carrier;
mod column;
mod dice;
pub mod event;
mod flight;
pub mod force;
pub mod force_set;
mod history;
mod index;
mod iteration;
pub mod kernel;
mod landing;
pub mod members;
mod motion;
pub mod noise;
pub mod object;
pub mod object_set;
mod obstacle;
mod obstacles;
mod origins;
mod outcome;
mod parallel;
pub mod particle;
pub mod particles;
pub mod random;
mod sieve;
mod step;
pub mod system;
pub mod template;
mod waiting;
mod weld;
pub mod world;

pub use iteration::Iteration;
