//! What turns a Rust closure into a checked Lua function.
//!
//! `declare` describes a function once. Each `argument` is read by its Rust type, and the body gets
//! a `call`. `curves` and `textures` read those larger arguments.  `trace` runs a kernel's function
//! on `symbols`, to record its graph.

pub mod argument;
pub mod call;
pub mod curves;
pub mod declare;
pub mod emitters;
pub mod symbols;
pub mod textures;
pub mod trace;
