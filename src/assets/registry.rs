//! The assets of one effect, by handle.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use rustc_hash::FxHashMap;

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::{Counter, FIRST_ASSET, FIRST_OF_MODS, Handle, ModId};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::frame::{Light, Mesh, Shader, Texture};

/// Roughly what a handle takes. Many can name one asset.
const ENTRY_BYTES: usize = 128;

#[derive(Clone, Debug)]
pub enum Asset {
    Texture(Arc<Texture>),
    Mesh(Arc<Mesh>),
    Shader(Arc<Shader>),
    Light(
        Light,
        #[cfg_attr(
            not(feature = "lua"),
            expect(dead_code, reason = "it is held until the light goes")
        )]
        Charge,
    ),
}

impl Asset {
    /// Tells those apart that never change, and so can be shared.
    fn identity(&self) -> Option<usize> {
        match self {
            Self::Texture(texture) => Some(Arc::as_ptr(texture).addr()),
            Self::Mesh(mesh) => Some(Arc::as_ptr(mesh).addr()),
            Self::Shader(shader) if shader.uniforms().is_none() => Some(Arc::as_ptr(shader).addr()),
            _ => None,
        }
    }

    /// What it was to have, and lacks.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Texture(texture) => &texture.warnings,
            Self::Mesh(mesh) => &mesh.warnings,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Assets {
    all: FxHashMap<Handle, (Asset, ModId, Charge)>,
    /// By owner and identity: its handle, and how many more times it has been added than removed.
    shared: FxHashMap<(ModId, usize), (Handle, u64)>,
    by_owner: BTreeSet<(ModId, Handle)>,
    /// With some that have been removed.
    lights: Vec<Handle>,
    /// The script's, and the mods'.
    handles: [Counter; 2],
}

impl Default for Assets {
    fn default() -> Self {
        Self {
            all: Default::default(),
            shared: Default::default(),
            by_owner: Default::default(),
            lights: Vec::new(),
            handles: [FIRST_ASSET, FIRST_ASSET + FIRST_OF_MODS].map(Counter::starting_at),
        }
    }
}

impl Assets {
    /// One that its owner has already keeps its handle, until it has been removed as often as
    /// added.
    pub fn add(&mut self, asset: Asset, owner: ModId, budget: &Arc<Budget>) -> Handle {
        let key = asset.identity().map(|identity| (owner, identity));
        if let Some((handle, uses)) = key.and_then(|key| self.shared.get_mut(&key)) {
            *uses += 1;
            return *handle;
        }
        let handle = self.handles[usize::from(owner != 0)].take(1);
        self.shared.extend(key.map(|key| (key, (handle, 1))));
        if matches!(asset, Asset::Light(..)) {
            if self.lights.len() == self.lights.capacity() {
                self.lights.retain(|light| self.all.contains_key(light));
                self.lights.reserve(self.lights.len());
            }
            self.lights.push(handle);
        }
        self.all.insert(handle, (asset, owner, budget.charge(ENTRY_BYTES)));
        self.by_owner.insert((owner, handle));
        handle
    }

    /// Particles that use it keep it.
    pub fn remove(&mut self, handle: Handle) -> bool {
        let Some(&(ref asset, owner, _)) = self.all.get(&handle) else { return false };
        if let Some(identity) = asset.identity()
            && let Entry::Occupied(mut shared) = self.shared.entry((owner, identity))
        {
            shared.get_mut().1 -= 1;
            if shared.get().1 > 0 {
                return true;
            }
            shared.remove();
        }
        self.all.remove(&handle);
        self.by_owner.remove(&(owner, handle))
    }

    /// Oldest first.
    #[cfg(feature = "lua")]
    pub fn owned_by(&self, owner: ModId) -> impl Iterator<Item = Handle> {
        self.by_owner.range((owner, Handle(0))..(owner + 1, Handle(0))).map(|(_, handle)| *handle)
    }

    /// Removes what a mod has made.
    #[cfg(feature = "lua")]
    pub fn remove_all_of(&mut self, owner: ModId) {
        let owned = (owner, Handle(0))..(owner + 1, Handle(0));
        for (_, handle) in self.by_owner.extract_if(owned, |_| true) {
            let identity = self.all.remove(&handle).and_then(|(asset, ..)| asset.identity());
            identity.inspect(|identity| _ = self.shared.remove(&(owner, *identity)));
        }
    }

    pub fn get(&self, handle: Handle) -> Option<&Asset> {
        self.all.get(&handle).map(|(asset, ..)| asset)
    }

    pub fn light_mut(&mut self, handle: Handle) -> Option<&mut Light> {
        match self.all.get_mut(&handle)? {
            (Asset::Light(light, _), ..) => Some(light),
            _ => None,
        }
    }

    /// Oldest first.
    pub fn lights(&self) -> impl Iterator<Item = Light> {
        self.lights.iter().filter_map(|handle| match self.get(*handle)? {
            Asset::Light(light, _) => Some(*light),
            _ => None,
        })
    }

    pub fn noun(&self, handle: Handle) -> Option<&'static str> {
        Some(match self.get(handle)? {
            Asset::Texture(_) => "a texture",
            Asset::Mesh(_) => "a mesh",
            Asset::Shader(_) => "a shader",
            Asset::Light(..) => "a light",
        })
    }
}

stored!(
    enum Asset {
        Texture(texture),
        Mesh(mesh),
        Shader(shader),
        Light(light, charge),
    }
);

#[cfg(feature = "lua")]
impl Stored for Assets {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.all);
        encoder.put(&FxHashMap::from_iter(self.shared.values().copied()));
        encoder.put(&self.lights);
        encoder.put(&self.handles);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut assets = Self { all: decoder.take()?, ..Self::default() };
        let uses: FxHashMap<Handle, u64> = decoder.take()?;
        assets.lights = decoder.take()?;
        assets.handles = decoder.take()?;
        decoder.check_owners(assets.all.values().map(|(_, owner, _)| *owner))?;
        for (&handle, (asset, owner, _)) in &assets.all {
            assets.by_owner.insert((*owner, handle));
            if let Some((identity, uses)) = asset.identity().zip(uses.get(&handle)) {
                assets.shared.insert((*owner, identity), (handle, (*uses).clamp(1, 1 << 50)));
            }
        }
        Ok(assets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mod_takes_only_its_own_assets_away() {
        let mut assets = Assets::default();
        let handles = [0, 1, 2, 1]
            .map(|owner| assets.add(Asset::Texture(Texture::glow()), owner, &Budget::unlimited()));
        assets.remove_all_of(1);
        assert_eq!(handles.map(|handle| assets.get(handle).is_some()), [true, false, true, false]);
    }
}
