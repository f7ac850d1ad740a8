//! Turns particles, trails and geometry into a [`Frame`](crate::frame::Frame). It only records.
//!
//! The `canvas` takes the draw calls, and its `builder` holds the frame. Each particle's `style`
//! says whether it joins the `sprites` or the `meshes`, as it is at the `moment` of the frame.
//! `trails` are laid down as
//! a system is iterated. The `pen` holds the state of the geometry calls, `solids` are shapes as
//! triangles, and `guides` are the studio's wireframes.

pub mod builder;
pub mod canvas;

#[cfg(feature = "cli")]
pub mod guides;
pub mod meshes;
mod moment;
pub mod pen;
mod ribbons;
pub mod solids;
mod sprites;
pub mod style;
mod trails;
