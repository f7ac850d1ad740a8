//! Turns particles, trails and geometry into a [`Frame`](crate::frame::Frame). It only records.
//!
//! The `canvas` takes the draw calls, and its `builder` holds the frame. Each particle's `style`
//! says whether it joins the `sprites` or the `meshes`, as it is at the `moment` of the frame.
//! `trails` are laid down as
//! a system is iterated. The `pen` holds the state of the geometry calls, `solids` are shapes as
//! triangles, and `guides` are the studio's wireframes. A crowd's sprites are then moved to its `members`, and
//! `extent` says how much space particles take.

pub mod builder;
pub mod canvas;
pub mod extent;
#[cfg(feature = "cli")]
pub mod guides;
pub mod members;
pub mod meshes;
mod moment;
pub mod pen;
mod ribbons;
pub mod solids;
mod sprites;
pub mod style;
mod trails;
