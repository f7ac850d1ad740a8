//! A Lua state that keeps to its limits and gives the same results everywhere. It knows nothing of
//! `dps`.
//!
//! `vm.h` and `vm` make the interpreter poll a flag, which the `watchdog` sets at the time limit.
//! The `heap` counts memory against the budget, and its `ledger` says which mod holds it. `library`
//! replaces the standard functions that could hang or that depend on addresses, with `strings` and
//! `patterns`, and with `traversal` in the order of `keys`. `native` makes Lua functions of Rust
//! ones, with `buffers` for their values, and `reach` tells whether a call has changed anything. A
//! `snapshot` carries a table to another state. An `image` holds all that a script can reach, with
//! its closures: it names the `fixtures` that the top level has made, and the `prototypes` of the rest.

mod added;
pub mod buffers;
pub mod fixtures;
pub mod heap;
pub mod image;
pub mod keys;
mod ledger;
pub mod library;
pub mod native;
mod patterns;
pub mod prototypes;
pub mod reach;
pub mod snapshot;
mod strings;
mod traversal;
pub mod vm;
pub mod watchdog;
