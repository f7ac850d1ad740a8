//! How particles are kept.
//!
//! A `system` has `particles`: a list of blocks, which all the `rows` of a world share. A `block`
//! holds up to 512 particles as one array for each axis of their `motion`, and a `column` for each
//! other `attribute`. One particle is read out and written back as `values`, and shown to callers
//! as a `particle`. The `registry` leads from its handle to its system, and `frames` from its row's
//! coordinates to others. `origins` keeps birthplaces for restoring forces, and `late` lists
//! particles that were born after their obstacles had moved. `prefetch` hides the wait for memory
//! where there are many small systems. Slow particles `far` from the origin keep the `remainder` of
//! their rounding, and those of a ribbon know their `strand`. Each row has its own `inputs`, and
//! under a budget its `quota` of births. A child may have a `tie` to its carrier, which then has one
//! of the `mounts`, and may be `attached` to that. `saving` turns blocks and systems into bytes.

pub mod attached;
pub mod attribute;
pub mod block;
pub mod column;
mod far;
pub mod frames;
pub mod inputs;
pub mod late;
pub mod motion;
pub mod mounts;
mod origins;
pub mod particle;
pub mod particles;
pub mod prefetch;
pub mod quota;
pub mod registry;
pub mod remainder;
pub mod rows;
#[cfg(feature = "lua")]
mod saving;
pub mod snapshot;
pub mod sparse;
pub mod strand;
pub mod system;
pub mod tie;
pub mod values;
