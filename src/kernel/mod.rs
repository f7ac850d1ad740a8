//! Traced arithmetic, as a graph. It knows nothing of Lua, or of what will run it.
//!
//! A tracer adds nodes to a [`graph::Graph`], which folds constants and shares repeats as it grows.
//! `op` defines each operation once, over either `real` type. `sim::force::kernel` compiles a
//! finished graph into loops over particles.

pub mod graph;
pub mod op;
mod real;
