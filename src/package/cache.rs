//! What is made of a script's files, for all its instances: compiled code, textures and meshes.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dps_common::budget::{Budget, Charge};

use crate::assets::registry::Asset;
use crate::base::error::Result;

/// With more assets than this, and twice as many as were last in use, those that nothing uses are
/// let go.
const MOST_ASSETS: usize = 64;

/// By name, each with the bytes that it was made of.
type CacheEntry<T> = Mutex<HashMap<String, (Arc<[u8]>, T)>>;

#[derive(Debug, Default)]
pub struct ScriptCache {
    chunks: CacheEntry<(Arc<[u8]>, Arc<Charge>)>,
    assets: CacheEntry<Asset>,
    last_in_use: AtomicUsize,
}

fn lock<T>(made: &Mutex<T>) -> MutexGuard<'_, T> {
    made.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find<T: Clone>(made: &CacheEntry<T>, name: &str, bytes: &Arc<[u8]>) -> Option<T> {
    lock(made).get(name).filter(|(own, _)| own == bytes).map(|(_, made)| made.clone())
}

impl ScriptCache {
    /// The bytecode that a file was compiled to.
    pub fn chunk(&self, name: &str, bytes: &Arc<[u8]>) -> Option<Arc<[u8]>> {
        find(&self.chunks, name, bytes).map(|(code, _)| code)
    }

    pub fn keep_chunk(
        &self,
        name: &str,
        bytes: &Arc<[u8]>,
        budget: &Arc<Budget>,
        code: impl FnOnce() -> Vec<u8>,
    ) {
        // A script can load one file under ever more names.
        if lock(&self.chunks).len() >= 4 * MOST_ASSETS {
            return;
        }
        let code: Arc<[u8]> = code().into();
        // It only saves time, so it must not take the room that a script needs.
        if budget.has_room(budget.used() + code.len()) {
            let charge = budget.charge(code.len()).into();
            lock(&self.chunks).insert(name.into(), (bytes.clone(), (code, charge)));
        }
    }

    /// `name` has all that the asset depends on, but for the bytes. It counts against the budget
    /// that it was first made in.
    pub fn asset(
        &self,
        name: &str,
        bytes: &Arc<[u8]>,
        budget: &Budget,
        make: impl FnOnce() -> Result<Asset>,
    ) -> Result<Asset> {
        if let Some(asset) = find(&self.assets, name, bytes) {
            return Ok(asset);
        }
        let most = MOST_ASSETS.max(2 * self.last_in_use.load(Relaxed));
        if lock(&self.assets).len() >= most || !budget.has_room(budget.used()) {
            self.drop_unused();
        }
        make().inspect(|asset| {
            _ = lock(&self.assets).insert(name.into(), (bytes.clone(), asset.clone()))
        })
    }

    pub fn drop_unused(&self) {
        lock(&self.chunks).retain(|_, (bytes, _)| Arc::strong_count(bytes) > 1);
        let mut assets = lock(&self.assets);
        assets.retain(|_, (_, asset)| match asset {
            Asset::Texture(texture) => Arc::strong_count(texture) > 1,
            Asset::Mesh(mesh) => Arc::strong_count(mesh) > 1,
            Asset::Shader(shader) => Arc::strong_count(shader) > 1,
            Asset::Light(..) => false,
        });
        self.last_in_use.store(assets.len(), Relaxed);
    }
}
