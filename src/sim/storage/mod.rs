//! How particles are kept.
//!
//! A `system` has `particles`: a list of blocks in order of handle. A `block` holds up to 512
//! particles as one array for each axis of their `motion`, and a `column` for each other `attribute`.
//! One particle is read out and written back as `values`, and shown to callers as a `particle`.
//! `origins` keeps birthplaces for restoring forces, and `waiting` lists particles that were born ahead
//! of their system's clock. `prefetch` hides the wait for memory where there are many small systems.
//! Slow particles `far` from the origin keep the `remainder` of their rounding, and those of a ribbon know their `strand`.
//! A system with `shares` holds the particles of many instances.

pub mod attribute;
pub mod block;
pub mod column;
mod far;
pub mod motion;
mod origins;
pub mod particle;
pub mod particles;
pub mod prefetch;
pub mod remainder;
pub mod shares;
pub mod snapshot;
pub mod sparse;
pub mod strand;
pub mod system;
pub mod values;
mod waiting;
