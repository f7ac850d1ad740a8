//! Textures, meshes and shaders. Reading their files is left to the layers above.
//!
//! `picture`, `text`, `obj`, `gltf` and `shader` each make an asset within a budget, and `memory`
//! offers them to Rust. `shaping` lays out a line of text. A `mesh_builder` makes a mesh of
//! primitives, from a file or from geometry calls. The `registry` keeps what an effect has loaded,
//! by handle. `glyphs` is text as triangles. A `rig` poses a mesh by an `animation`.

mod animation;
pub mod glsl;
mod gltf;
pub mod glyphs;
mod memory;
pub mod mesh_builder;
mod obj;
pub mod picture;
pub mod registry;
pub mod rig;
pub mod shader;
mod shaping;
pub mod text;
mod triangulate;

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use crate::base::error::{Error, Result};
use crate::frame::Mesh;

/// What an asset takes beyond its content.
const OVERHEAD: usize = 256;

/// Tells shared assets apart. It is 0 for none.
pub fn address<T>(shared: &Option<Arc<T>>) -> usize {
    shared.as_ref().map_or(0, |shared| Arc::as_ptr(shared).addr())
}

/// A file's text, and its memory with that of the bytes.
fn decode(file: &str, bytes: &[u8], budget: &Arc<Budget>) -> Result<(String, Charge)> {
    // Decoding holds two copies for a moment.
    let mut charge = budget.reserve(3 * bytes.len())?;
    let text = dps_common::text::decode(bytes).map_err(|cause| Error::file(file, cause))?;
    charge.resize(bytes.len() + text.len());
    Ok((text, charge))
}

/// Of an OBJ or a glTF file.
pub fn load_mesh(
    file: &str,
    bytes: &[u8],
    read: gltf::ReadBeside,
    budget: &Arc<Budget>,
) -> Result<Arc<Mesh>> {
    if gltf::is_gltf(file, bytes) {
        gltf::load(file, bytes, read, budget)
    } else {
        obj::load(file, bytes, budget)
    }
}
