//! TODO

pub mod graph;
pub mod op;
