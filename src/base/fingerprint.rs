//! Keys for caches.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

pub fn fingerprint(content: impl Hash) -> u64 {
    FxBuildHasher.hash_one(content)
}
