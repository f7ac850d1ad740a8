//! TODO

pub mod avoid;
pub mod broad_phase;
pub mod contact_batch;
pub mod index;
pub mod obstacle;
pub mod obstacles;
pub mod sweep;
