//! Textures, meshes and shaders, by handle.

use std::sync::Arc;

use super::Context;
use crate::assets::registry::Asset;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::frame::{Mesh, Shader, Texture};

impl Context {
    /// It belongs to the current mod.
    pub(crate) fn add_asset(&mut self, asset: Asset) -> Handle {
        self.assets.add(asset, self.current_mod)
    }

    pub(crate) fn find_texture(&self, handle: Handle) -> Result<Arc<Texture>> {
        match self.assets.get(handle) {
            Some(Asset::Texture(texture)) => Ok(texture.clone()),
            _ => Err(self.wrong_handle("t", "a texture", handle)),
        }
    }

    pub(crate) fn find_mesh(&self, handle: Handle) -> Result<Arc<Mesh>> {
        match self.assets.get(handle) {
            Some(Asset::Mesh(mesh)) => Ok(mesh.clone()),
            _ => Err(self.wrong_handle("m", "a mesh", handle)),
        }
    }

    pub(crate) fn find_shader(&self, handle: Handle) -> Result<Arc<Shader>> {
        match self.assets.get(handle) {
            Some(Asset::Shader(shader)) => Ok(shader.clone()),
            _ => Err(self.wrong_handle("s", "a shader", handle)),
        }
    }
}
