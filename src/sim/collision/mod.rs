//! Collision detection and response, and steering.
//!
//! An `obstacle` is an object as one iteration sees it, and `obstacles` is all of them. For each
//! block, the `index` and each obstacle's `broad_phase` pick out, in 32 bits, the particles that
//! may touch something. Those near just one collider go to a `contact_batch`, which resolves them
//! in vector loops. Each of the rest gets a `sweep`: its path is tested in 64 bits, earliest time
//! of impact first, and again after each bounce. `avoid` uses the same tests to look ahead. A
//! turned shape or a mesh is `posed`, and `grip` holds the particles that stick. An instance's own
//! objects follow it, and those of its environment do not, so obstacles come in `layers`, each in
//! coordinates of its own.
//!
//! A `game` may answer for its own world, with its own physics.

pub mod avoid;
mod broad_phase;
pub mod contact_batch;
pub mod deform;
pub mod game;
pub mod grip;
mod index;
pub mod layers;
pub mod obstacle;
pub mod obstacles;
mod posed;
pub mod rays;
pub mod sweep;
