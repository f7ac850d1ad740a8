//! Files that come from the game, and not from a disk.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError, RwLock};
use std::{fmt, io};

use unicode_normalization::UnicodeNormalization;

/// Where scripts, mods and assets are read from, such as a game's archive.
///
/// Each path is relative, with `/` between its parts and no `..` in it.
pub trait FileSource: Send + Sync {
    /// A file's bytes, or an error of the kind [`io::ErrorKind::NotFound`].
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names in a folder, where those of folders end in `/`. Only mods are found this way.
    fn list(&self, _folder: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Differs once any file has changed, for [`Script::refresh`](crate::Script::refresh).
    fn version(&self) -> u64 {
        0
    }
}

/// What stays of a name when its letter case and its Unicode normal form are set aside.
pub fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// Files in memory. As on disk, a name may have any letter case.
#[derive(Debug, Default)]
pub struct MemoryFiles(RwLock<Contents>);

#[derive(Debug, Default)]
struct Contents {
    /// By the folded path, with the path as it was given.
    files: BTreeMap<String, (String, Vec<u8>)>,
    version: u64,
}

impl MemoryFiles {
    /// Adds a file, or replaces one.
    pub fn insert(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        let mut contents = self.0.write().unwrap_or_else(PoisonError::into_inner);
        contents.files.insert(folded(path), (path.into(), bytes.into()));
        contents.version += 1;
    }
}

impl FileSource for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let contents = self.0.read().unwrap_or_else(PoisonError::into_inner);
        contents
            .files
            .get(&folded(path))
            .map(|(_, bytes)| bytes.clone())
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let contents = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let start = if folder.is_empty() { String::new() } else { folded(folder) + "/" };
        let below =
            contents.files.range(start.clone()..).take_while(|(path, _)| path.starts_with(&start));
        let names: BTreeSet<_> = below
            .filter_map(|(_, (path, _))| path.split_inclusive('/').nth(start.matches('/').count()))
            .collect();
        Ok(names.into_iter().map(String::from).collect())
    }

    fn version(&self) -> u64 {
        self.0.read().unwrap_or_else(PoisonError::into_inner).version
    }
}

/// A source that is told from others by its address.
#[derive(Clone)]
pub struct FileStore(pub Arc<dyn FileSource>);

impl Ord for FileStore {
    fn cmp(&self, other: &Self) -> Ordering {
        Arc::as_ptr(&self.0).addr().cmp(&Arc::as_ptr(&other.0).addr())
    }
}

impl PartialOrd for FileStore {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FileStore {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for FileStore {}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Store")
    }
}
