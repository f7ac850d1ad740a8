//! Traced arithmetic, as a graph. It knows nothing of Lua, or of what will run it.
//!
//! A tracer adds nodes to a [`graph::Graph`], which folds constants and shares repeats as it grows.
//! `op` defines each operation once, over either `real` type. A `table` is a curve or a picture.
//! `sim::kernel` compiles a
//! finished graph into loops over particles.

pub mod graph;
pub mod op;
mod real;
pub mod table;
