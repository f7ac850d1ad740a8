//! Textures, meshes and shaders, by handle.

use std::sync::Arc;

use super::Context;
use crate::assets::registry::{Asset, Assets};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{self, Properties, Value};
use crate::frame::{Light, Mesh, Shader, Texture};

impl Context {
    pub(super) fn assets(&self) -> &Assets {
        &self.own[self.world.row].assets
    }

    /// It gives the present row a copy of its own.
    pub(super) fn assets_mut(&mut self) -> &mut Assets {
        &mut self.own[self.world.row].assets
    }

    pub(super) fn light_mut(&mut self, handle: Handle) -> Option<&mut Light> {
        self.assets().get(handle).filter(|asset| matches!(asset, Asset::Light(..)))?;
        self.assets_mut().light_mut(handle)
    }

    /// It belongs to the current mod.
    pub(crate) fn add_asset(&mut self, asset: Asset) -> Handle {
        asset.warnings().iter().for_each(|warning| self.warn_once(warning));
        self.own[self.world.row].assets.add(asset, self.current_mod, &self.world.budget)
    }

    /// [`Self::get`] for a light or a shader.
    pub(super) fn get_asset(&self, handle: Handle) -> Option<Vec<(String, Value)>> {
        match self.assets().get(handle)? {
            Asset::Light(light, _) => Some(property::read(&{ *light }.properties())),
            Asset::Shader(shader) => Some(property::read(
                &Arc::unwrap_or_clone(shader.uniforms().unwrap_or_default()).properties(),
            )),
            _ => None,
        }
    }

    /// [`Self::set`] for those. Only drawing reads them, so drawing may change them.
    pub(super) fn set_asset(&mut self, handle: Handle, changes: &[(&str, Value)]) -> Result<()> {
        if let Some(light) = self.light_mut(handle) {
            let mut changed = *light;
            return property::write(changed.properties(), changes).map(|()| *light = changed);
        }
        let shader = self
            .find_shader(handle)
            .map_err(|_| self.wrong_handle("h", "a light or a shader", handle))?;
        let mut uniforms = Arc::unwrap_or_clone(shader.uniforms().unwrap_or_default());
        for &(name, value) in changes {
            match (uniforms.textures.iter_mut().find(|(known, _)| known == name), value) {
                (Some((_, texture)), Value::Number(handle)) => {
                    *texture = self.find_texture(Handle(handle as u64))?
                }
                (Some(_), _) => return Err(Error::invalid(name, "a texture", value)),
                (None, _) => property::write(uniforms.properties(), &[(name, value)])?,
            }
        }
        shader.set_uniforms(uniforms);
        self.canvas.builder.forget_looks();
        self.has_set_uniforms = true;
        Ok(())
    }

    pub(crate) fn find_texture(&self, handle: Handle) -> Result<Arc<Texture>> {
        match self.assets().get(handle) {
            Some(Asset::Texture(texture)) => Ok(texture.clone()),
            _ => Err(self.wrong_handle("t", "a texture", handle)),
        }
    }

    pub(crate) fn find_mesh(&self, handle: Handle) -> Result<Arc<Mesh>> {
        match self.assets().get(handle) {
            Some(Asset::Mesh(mesh)) => Ok(mesh.clone()),
            _ => Err(self.wrong_handle("m", "a mesh", handle)),
        }
    }

    pub(crate) fn find_shader(&self, handle: Handle) -> Result<Arc<Shader>> {
        match self.assets().get(handle) {
            Some(Asset::Shader(shader)) => Ok(shader.clone()),
            _ => Err(self.wrong_handle("s", "a shader", handle)),
        }
    }

    /// Gives a texture a handle, by which [`Self::set`] can put it in a shader's uniform.
    pub fn add_texture(&mut self, texture: Arc<Texture>) -> Handle {
        self.add_asset(Asset::Texture(texture))
    }

    /// Gives a shader a handle, by which [`Self::set`] can change its uniforms.
    pub fn add_shader(&mut self, shader: Arc<Shader>) -> Handle {
        self.add_asset(Asset::Shader(shader))
    }
}
