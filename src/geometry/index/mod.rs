//! TODO

pub mod bvh;
pub mod grid;
pub mod mass_tree;
pub mod neighbors;
