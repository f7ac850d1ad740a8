//! The random keys of systems and forces. Each mod's are its own, and no other mod affects them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::handle::ModId;
use crate::base::random::RandomKey;
use crate::base::stored::stored;

/// What a system's or a force's key is made from, beside the seed.
#[derive(Clone, Copy, Debug)]
pub struct Branch(ModId, u64);

#[derive(Clone, Debug, Default)]
struct ModKeys {
    /// Unlike its number, no other mod changes it.
    name: Option<Arc<str>>,
    /// How many systems it has made, and how many forces.
    counts: [u64; 2],
}

#[derive(Clone, Debug, Default)]
pub struct KeyTree {
    mods: FxHashMap<ModId, ModKeys>,
}

impl KeyTree {
    #[cfg(feature = "lua")]
    pub fn name_mod(&mut self, owner: ModId, name: &str) {
        self.mods.entry(owner).or_default().name = Some(name.into());
    }

    pub fn next(&mut self, owner: ModId, is_force: bool) -> Branch {
        let count = &mut self.mods.entry(owner).or_default().counts[usize::from(is_force)];
        *count += 1;
        Branch(owner, 2 * *count + u64::from(is_force))
    }

    /// The key that a branch has with some seed.
    pub fn key(&self, seed: u64, Branch(owner, number): Branch) -> RandomKey {
        let seed = RandomKey::new(seed);
        let name = (owner != 0).then(|| self.mods.get(&owner)?.name.as_ref()).flatten();
        name.map_or(seed.with(owner as u64), |name| {
            name.bytes().fold(seed, |key, byte| key.with(byte.into()))
        })
        .with(number)
    }
}

stored!(Branch(owner, number));
stored!(ModKeys { name, counts } where |keys| keys.counts.iter().all(|count| *count < 1 << 50));
stored!(KeyTree { mods });
