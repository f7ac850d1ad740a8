//! Spatial indexes.
//!
//! - `grid` and `bvh` find the boxes along a ray. The grid is faster; the tree takes any
//!   arrangement.
//! - `neighbors` finds the points within a radius of each other.
//! - `mass_tree` groups distant masses, for gravitation.

pub mod bvh;
pub mod grid;
pub mod mass_tree;
pub mod neighbors;
