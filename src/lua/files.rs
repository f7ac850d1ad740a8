//! The files of an effect: confined to their folder, read once, and remembered for reloading.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use include_dir::Dir;

use crate::base::error::{Error, Result, abridged};
use crate::base::limits::Budget;

/// A script that asks for ever more missing files is not remembered beyond this.
const MOST_REMEMBERED: usize = 10_000;

/// Where a script's or a mod's files are.
#[derive(Clone, Debug)]
pub enum Root {
    Disk(PathBuf),
    Bundled(&'static Dir<'static>),
    /// A script that came as text has no files.
    Nowhere,
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub root: Root,
    /// What comes before a file's name in messages.
    pub label: String,
}

/// What is enough to tell that a path has changed.
#[derive(Clone, Debug, PartialEq)]
enum Stamp {
    Absent,
    File(u64, Option<SystemTime>),
    /// The names in a folder of mods that could be mods.
    Listing(Vec<OsString>),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(folder) if folder.is_dir() => {
                let paths =
                    fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
                let names = paths
                    .filter(|path| is_lua(path) || path.is_dir())
                    .filter_map(|path| path.file_name().map(OsString::from));
                let mut names: Vec<_> =
                    names.filter(|name| !name.as_encoded_bytes().starts_with(b".")).collect();
                names.sort();
                Self::Listing(names)
            }
            Ok(file) => Self::File(file.len(), file.modified().ok()),
            Err(_) => Self::Absent,
        }
    }
}

pub fn outside_folder(name: &str) -> Error {
    Error::file(name, "only files below the script's own folder can be read")
}

pub fn is_lua(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
}

type Content = Option<Arc<[u8]>>;

/// Every path that an effect has looked at. Restarts and further instances get the same bytes, so
/// they are not touched by a save that has not been taken up.
#[derive(Debug, Default)]
pub struct Files {
    on_disk: Mutex<BTreeMap<PathBuf, (Stamp, Content)>>,
    bundled: Mutex<BTreeSet<String>>,
}

impl Files {
    fn seen(&self) -> MutexGuard<'_, BTreeMap<PathBuf, (Stamp, Content)>> {
        self.on_disk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, path: &Path, stamp: Stamp, content: Content) {
        let mut seen = self.seen();
        if seen.len() < MOST_REMEMBERED {
            seen.insert(path.into(), (stamp, content));
        }
    }

    /// The entries of a folder that could be mods, by name.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let known = self.seen().get(folder).map(|(stamp, _)| stamp.clone());
        let stamp = known.unwrap_or_else(|| Stamp::of(folder));
        self.remember(folder, stamp.clone(), None);
        match stamp {
            Stamp::Listing(names) => names.iter().map(|name| folder.join(name)).collect(),
            _ => Vec::new(),
        }
    }

    /// A file that the user named, wherever it is; `None` if there is none.
    pub fn read_path(&self, path: &Path, label: &str, budget: &Budget) -> Result<Content> {
        self.fetch(path, label, budget, || Ok(path.into()))
    }

    /// A file that a script named, which must lie below its folder.
    pub fn read(&self, folder: &Folder, name: &str, budget: &Budget) -> Result<Content> {
        let label = folder.name(name);
        let outside = || outside_folder(&label);
        let parts = confine(name).ok_or_else(outside)?;
        match &folder.root {
            Root::Nowhere => Ok(None),
            Root::Bundled(bundle) => Ok(bundle.get_file(parts.join("/")).map(|file| {
                self.bundled.lock().unwrap_or_else(PoisonError::into_inner).insert(parts.join("/"));
                file.contents().into()
            })),
            Root::Disk(root) => {
                self.fetch(&root.join(PathBuf::from_iter(&parts)), &label, budget, || {
                    let path =
                        parts.iter().fold(root.clone(), |folder, part| find_in(&folder, part));
                    match (path.canonicalize(), root.canonicalize()) {
                        (Ok(real), Ok(root)) if !real.starts_with(&root) => Err(outside()),
                        _ => Ok(path),
                    }
                })
            }
        }
    }

    fn fetch(
        &self,
        asked: &Path,
        label: &str,
        budget: &Budget,
        locate: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<Content> {
        match self.seen().get(asked) {
            Some((_, Some(content))) => return Ok(Some(content.clone())),
            Some((Stamp::Absent, None)) => return Ok(None),
            _ => {}
        }
        let path = locate()?;
        // Stamped before it is read, so that a save during the read is noticed.
        let stamp = Stamp::of(&path);
        self.remember(&path, stamp.clone(), None);
        let content = match fs::metadata(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            Ok(file) if file.is_dir() => {
                return Err(Error::file(label, "it is a folder, not a file"));
            }
            // Reading a pipe or a device might never end.
            Ok(file) if !file.is_file() => {
                return Err(Error::file(label, "it is not an ordinary file"));
            }
            Ok(file) => budget.afford(file.len() as usize).map(|()| fs::read(&path))?,
            Err(error) => Err(error),
        };
        let content = Arc::from(content.map_err(|error| Error::file(label, error))?);
        self.remember(&path, stamp, Some(Arc::clone(&content)));
        Ok(Some(content))
    }

    pub fn bundled(&self) -> BTreeSet<String> {
        self.bundled.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.seen().keys().cloned().collect()
    }

    /// The paths that are not as they were. `closely` also compares contents, as two saves can
    /// fall within one step of a file system's clock.
    pub fn changed(&self, closely: bool) -> Vec<PathBuf> {
        let seen = self.seen().clone();
        let differs = |path: &Path, content: &Content| {
            content.as_ref().is_some_and(|old| fs::read(path).is_ok_and(|new| new != **old))
        };
        let changed = seen.into_iter().filter(|(path, (stamp, content))| {
            Stamp::of(path) != *stamp || closely && differs(path, content)
        });
        changed.map(|(path, _)| path).collect()
    }
}

impl Folder {
    /// How messages call one of its files.
    pub fn name(&self, file: &str) -> String {
        let file = if file.len() > 240 { abridged(file) } else { file.into() };
        format!("{}{}", self.label, file.replace('\\', "/"))
    }
}

/// The parts of a relative name, with either slash; `None` if it leaves the folder.
fn confine(name: &str) -> Option<Vec<&str>> {
    if name.starts_with(['/', '\\']) || name.get(1..2) == Some(":") || name.len() > 4096 {
        return None;
    }
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ if cfg!(windows) && part.contains(':') => return None,
            _ => parts.push(part),
        }
    }
    Some(parts)
}

/// An entry of a folder, in whatever letter case it has, so that effects from Windows and macOS work.
fn find_in(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return exact;
    }
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let alike = entries
        .filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == name.to_lowercase());
    alike.map(|entry| entry.path()).min().unwrap_or(exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_wander_inside_its_folder_but_not_leave_it() {
        assert_eq!(confine(r".\art//old/..\a.png"), Some(vec!["art", "a.png"]));
        for name in ["../a", "a/../../b", "/etc/passwd", r"\\server\a", r"C:\a", r"a\..\..\b"] {
            assert_eq!(confine(name), None, "{name}");
        }
    }
}
