//! Turns particles, trails and geometry into a [`Frame`](crate::frame::Frame). It only records.
//!
//! The `canvas` takes the draw calls, and its `builder` holds the frame. `particles` goes through a
//! system block by block: a `snapshot` is one block at the moment of the frame, and each particle's
//! `style`, with its `curve`s, says whether it becomes a sprite or a mesh. `trails` are laid down as
//! a system is iterated. The `pen` holds the state of the geometry calls, `solids` are shapes as
//! triangles, and `guides` are the studio's wireframes.

mod builder;
pub mod canvas;
pub mod curve;
#[cfg(feature = "cli")]
pub mod guides;
pub mod particles;
pub mod pen;
mod snapshot;
pub mod solids;
pub mod style;
mod trails;
