//! Textures, meshes and shaders, by handle. Reading their files is left to the layer above.

mod obj;
mod picture;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Counter, FIRST_ASSET, Handle};
use crate::base::text;
use crate::frame::{Mesh, Shader, Texture};

/// What an asset takes beyond its content.
const OVERHEAD: usize = 256;

#[derive(Debug)]
pub enum Asset {
    Texture(Arc<Texture>),
    Mesh(Arc<Mesh>),
    Shader(Arc<Shader>),
}

#[derive(Debug)]
pub struct Assets {
    all: FxHashMap<Handle, Asset>,
    handles: Counter,
}

impl Default for Assets {
    fn default() -> Self {
        Self { all: FxHashMap::default(), handles: Counter::starting_at(FIRST_ASSET) }
    }
}

impl Assets {
    pub fn add(&mut self, asset: Asset) -> Handle {
        let handle = self.handles.take(1);
        self.all.insert(handle, asset);
        handle
    }

    /// Particles that use it keep it.
    pub fn remove(&mut self, handle: Handle) -> bool {
        self.all.remove(&handle).is_some()
    }

    pub fn noun(&self, handle: Handle) -> Option<&'static str> {
        Some(match self.all.get(&handle)? {
            Asset::Texture(_) => "a texture",
            Asset::Mesh(_) => "a mesh",
            Asset::Shader(_) => "a shader",
        })
    }
}

impl Context {
    pub(crate) fn find_texture(&self, handle: Handle) -> Result<Arc<Texture>> {
        match self.assets.all.get(&handle) {
            Some(Asset::Texture(texture)) => Ok(texture.clone()),
            _ => Err(self.wrong_handle("t", "a texture", handle)),
        }
    }

    pub(crate) fn find_mesh(&self, handle: Handle) -> Result<Arc<Mesh>> {
        match self.assets.all.get(&handle) {
            Some(Asset::Mesh(mesh)) => Ok(mesh.clone()),
            _ => Err(self.wrong_handle("m", "a mesh", handle)),
        }
    }

    pub(crate) fn find_shader(&self, handle: Handle) -> Result<Arc<Shader>> {
        match self.assets.all.get(&handle) {
            Some(Asset::Shader(shader)) => Ok(shader.clone()),
            _ => Err(self.wrong_handle("s", "a shader", handle)),
        }
    }

    pub(crate) fn load_mesh(&mut self, file: &str, bytes: &[u8]) -> Result<Handle> {
        let text = text::decode(bytes).map_err(|cause| Error::file(file, cause))?;
        let mesh = obj::parse(file, &text, self.budget())?;
        Ok(self.assets.add(Asset::Mesh(mesh)))
    }

    /// Only a renderer can compile it, so its other errors come with the first frame that uses it.
    pub(crate) fn load_shader(&mut self, file: &str, bytes: &[u8]) -> Result<Handle> {
        let text = text::decode(bytes).map_err(|cause| Error::file(file, cause))?;
        // GLSL is ASCII, and some drivers refuse anything else even in a comment.
        let source = text.replace(|c: char| !c.is_ascii() || c == '\0', "?");
        if !source.split("shade").skip(1).any(|rest| rest.trim_start().starts_with('(')) {
            return Err(Error::file(file, "it does not define vec4 shade(Sprite sprite)"));
        }
        let charge = self.budget().reserve(source.len() + OVERHEAD)?;
        Ok(self.assets.add(Asset::Shader(Shader::new(file.into(), source, charge))))
    }
}
