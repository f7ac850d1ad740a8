//! Each kind of edit, as patches for the text that has been studied.
//!
//! `values` gives an address a value, by way of `literals` if it is written and of `calls` if it is
//! not. `layers` adds, copies, moves and removes the `passage` of a layer, and `parts` its forces,
//! colliders and children. `names` keeps locals and published names apart. `layout` places
//! statements, and `fit` breaks lines that have grown too long.

mod calls;
pub mod fit;
mod layers;
mod layout;
pub mod literals;
mod names;
mod parts;
mod passage;
mod values;
