//! A [`Frame`](crate::frame::Frame) as draw calls and shaders, with no graphics library.
//!
//! A [`Planner`] makes a [`Plan`] for an engine that has a renderer of its own, as the plug-ins for Godot
//! and three.js do. Sprites stay packed, and the vertex stage reads them from tables, so the engine does
//! no work for each of them.
//!
//! This crate's own renderer is made of the same parts. `passes` lists a frame's passes in order. For
//! sprites and ribbons, `batches` decides the order and the calls, and `records` describes their
//! columns. Meshes are `solids`, and there are `gases` and `lights`. A material's `shading` gives each
//! `uniform` and a `recipe`, from which `glsl` or `gdshader` writes a program. A texture is a
//! `picture`, and a flipbook's mipmaps are an `atlas`.

mod atlas;
pub(crate) mod batches;
mod call;
pub(crate) mod gases;
mod gdshader;
pub(crate) mod glsl;
pub(crate) mod lights;
pub(crate) mod passes;
mod picture;
mod planner;
pub(crate) mod recipe;
pub(crate) mod records;
pub(crate) mod shading;
pub(crate) mod solids;
pub(crate) mod uniform;

pub use self::atlas::Level;
pub use self::call::{Call, Subject};
pub use self::gases::{Cells, SeenGas};
pub use self::gdshader::GodotUse;
pub use self::picture::{Encoding, Picture};
pub use self::planner::{Plan, Planner, Target};
pub use self::recipe::Recipe;
pub use self::solids::{MeshCopy, MeshParts};
pub use self::uniform::Uniform;
pub use crate::frame::light::to_linear;

/// The texels in a row of each of a plan's tables.
pub const ROW: usize = 1 << records::ROW_BITS;
