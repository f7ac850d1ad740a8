//! Textures, meshes and shaders, by handle. Reading their files is left to the layer above.

mod obj;
mod picture;
mod triangulate;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Counter, FIRST_ASSET, FIRST_OF_MODS, Handle, ModId};
use crate::base::limits::Charge;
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
    all: FxHashMap<Handle, (Asset, ModId)>,
    by_owner: BTreeSet<(ModId, Handle)>,
    /// The script's, and the mods'.
    handles: [Counter; 2],
}

impl Default for Assets {
    fn default() -> Self {
        let (all, by_owner) = Default::default();
        Self {
            all,
            by_owner,
            handles: [FIRST_ASSET, FIRST_ASSET + FIRST_OF_MODS].map(Counter::starting_at),
        }
    }
}

impl Assets {
    pub fn add(&mut self, asset: Asset, owner: ModId) -> Handle {
        let handle = self.handles[usize::from(owner != 0)].take(1);
        self.all.insert(handle, (asset, owner));
        self.by_owner.insert((owner, handle));
        handle
    }

    /// Particles that use it keep it.
    pub fn remove(&mut self, handle: Handle) -> bool {
        self.all.remove(&handle).is_some_and(|(_, owner)| self.by_owner.remove(&(owner, handle)))
    }

    pub fn noun(&self, handle: Handle) -> Option<&'static str> {
        Some(match self.all.get(&handle)?.0 {
            Asset::Texture(_) => "a texture",
            Asset::Mesh(_) => "a mesh",
            Asset::Shader(_) => "a shader",
        })
    }
}

impl Context {
    /// Removes what a mod has made. Particles that use an asset keep it.
    pub(crate) fn remove_assets_of(&mut self, owner: ModId) {
        let Assets { all, by_owner, .. } = &mut self.assets;
        let owned = (owner, Handle(0))..(owner + 1, Handle(0));
        by_owner.extract_if(owned, |_| true).for_each(|(_, handle)| _ = all.remove(&handle));
    }

    pub(crate) fn find_texture(&self, handle: Handle) -> Result<Arc<Texture>> {
        match self.assets.all.get(&handle) {
            Some((Asset::Texture(texture), _)) => Ok(texture.clone()),
            _ => Err(self.wrong_handle("t", "a texture", handle)),
        }
    }

    pub(crate) fn find_mesh(&self, handle: Handle) -> Result<Arc<Mesh>> {
        match self.assets.all.get(&handle) {
            Some((Asset::Mesh(mesh), _)) => Ok(mesh.clone()),
            _ => Err(self.wrong_handle("m", "a mesh", handle)),
        }
    }

    pub(crate) fn find_shader(&self, handle: Handle) -> Result<Arc<Shader>> {
        match self.assets.all.get(&handle) {
            Some((Asset::Shader(shader), _)) => Ok(shader.clone()),
            _ => Err(self.wrong_handle("s", "a shader", handle)),
        }
    }

    /// A file's text, and its memory with that of the bytes.
    fn decode(&self, file: &str, bytes: &[u8]) -> Result<(String, Charge)> {
        // Decoding holds two copies for a moment.
        let mut charge = self.budget().reserve(3 * bytes.len())?;
        let text = text::decode(bytes).map_err(|cause| Error::file(file, cause))?;
        charge.resize(bytes.len() + text.len());
        Ok((text, charge))
    }

    pub(crate) fn load_mesh(&mut self, file: &str, bytes: &[u8]) -> Result<Handle> {
        let (text, _charge) = self.decode(file, bytes)?;
        let mesh = obj::parse(file, &text, self.budget())?;
        Ok(self.assets.add(Asset::Mesh(mesh), self.current_mod))
    }

    /// Only a renderer can compile it, so its other errors come with the first frame that uses it.
    pub(crate) fn load_shader(&mut self, file: &str, bytes: &[u8]) -> Result<Handle> {
        let (text, _charge) = self.decode(file, bytes)?;
        // GLSL is ASCII, and some drivers refuse anything else even in a comment.
        let source = text.replace(|c: char| !c.is_ascii() || c == '\0', "?");
        if !source.split("shade").skip(1).any(|rest| rest.trim_start().starts_with('(')) {
            return Err(Error::file(file, "it does not define vec4 shade(Sprite sprite)"));
        }
        let charge = self.budget().reserve(source.len() + OVERHEAD)?;
        Ok(self
            .assets
            .add(Asset::Shader(Shader::new(file.into(), source, charge)), self.current_mod))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_takes_only_its_own_assets_away() {
        let mut dps = Context::new(0);
        let meshes = [0, 1, 2, 1].map(|owner| {
            dps.act_as(owner);
            dps.load_mesh("dot.obj", b"v 0 0 0\np 1").unwrap()
        });
        let before = dps.budget().used();
        dps.remove_assets_of(1);
        assert_eq!(meshes.map(|mesh| dps.find_mesh(mesh).is_ok()), [true, false, true, false]);
        assert!(dps.budget().used() < before);
    }
}
