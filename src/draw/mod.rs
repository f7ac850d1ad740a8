//! Turns particles, trails and geometry into a [`Frame`](crate::frame::Frame). It only records.
//!
//! The `canvas` takes the draw calls, and its `builder` holds the frame. Each particle's `style`
//! says whether it joins the `sprites` or the `meshes`, as it is at the `moment` of the frame. Rows
//! that are drawn together each have their own `views` and `styling`. `trails` are laid down in a `trail_log` as
//! a system is iterated. The `pen` holds the state of the geometry calls, `solids` are shapes as
//! triangles, and `guides` are the studio's wireframes. `extent` says how much space particles
//! take. Attached sprites are `carried`, and animated meshes have `poses`. `gases` go in as they are.

pub mod builder;
pub mod canvas;
mod carried;
#[cfg(feature = "lua")]
pub mod extent;
mod gases;
mod gathered;
#[cfg(feature = "cli")]
pub mod guides;
pub mod meshes;
mod moment;
pub mod pen;
mod poses;
mod ribbons;
pub mod solids;
mod sprites;
pub mod style;
mod styling;
mod trail_log;
mod trail_strips;
mod trails;
pub mod views;
