//! Each kind of edit, as patches for the text that has been studied.
//!
//! `values` gives an address a value: by way of `literals` if it is written, and of `calls` or
//! `properties` if it is not. `reset` takes it away again, `params` changes a default, and `reach`
//! tells what such a change touches. `layers` adds, copies, moves and removes the `passage` of a
//! layer, `parts` adds to it, and `shapes` changes its form. `names` keeps locals and published
//! names apart. `layout` places statements, and `fit` breaks lines that have grown too long.

mod calls;
pub mod fit;
mod layers;
mod layout;
pub mod literals;
mod names;
mod params;
mod parts;
mod passage;
mod properties;
mod reach;
mod reset;
mod shapes;
mod values;
