//! Births.
//!
//! The `spawner` reserves lanes in a `batch`. `samples` draws their random numbers, and the batch
//! turns those into attributes and moves each newborn for its share of the step. The spawner then
//! copies the batch into the system's last block. Particles with birth rules pass through `staging`
//! on the way. A carrier's children may have a `bequest` from it.

pub mod batch;
pub mod bequest;
mod lattice;
mod samples;
pub mod spawner;
mod staging;
