//! TODO

pub mod batch;
pub mod samples;
pub mod spawner;
