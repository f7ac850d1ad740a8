//! Where a file is on disk, and opening it so that no link leads out of its folder.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cap_std::fs::{Dir, Metadata};

use super::source::{self, FileStore};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// The user or the game named it, so it may be anywhere.
    Named(PathBuf),
    /// A path with no `..`, which must stay below that folder.
    Below(Arc<Location>, PathBuf),
    /// In a game's own files.
    Stored(FileStore, PathBuf),
}

/// What a location leads to now. It need not exist.
pub struct Resolved {
    /// The folder that confines it. Only `cap-std` decides what is below that.
    folder: Option<Dir>,
    /// From `folder`, with the links that stay inside it followed.
    relative: PathBuf,
    /// The whole path, spelled as on disk.
    pub path: PathBuf,
    /// The same for each name that leads to this file.
    pub identity: PathBuf,
}

/// The entries of folders by their folded names, so that many misses list a folder once.
#[derive(Debug, Default)]
pub struct Spellings(HashMap<PathBuf, (Option<SystemTime>, HashMap<String, OsString>)>);

impl Location {
    /// A path that is confined to this folder.
    pub fn below(&self, relative: impl Into<PathBuf>) -> Self {
        match self {
            Self::Stored(store, path) => Self::Stored(store.clone(), path.join(relative.into())),
            _ => Self::Below(self.clone().into(), relative.into()),
        }
    }

    /// An entry of this folder, confined as the folder is.
    pub fn entry(&self, name: &OsStr) -> Self {
        match self {
            Self::Named(path) => Self::Named(path.join(name)),
            Self::Stored(..) => self.below(name),
            Self::Below(folder, path) => Self::Below(folder.clone(), path.join(name)),
        }
    }

    /// The whole path, spelled as it was asked for.
    pub fn path(&self) -> PathBuf {
        match self {
            Self::Named(path) | Self::Stored(_, path) => path.clone(),
            Self::Below(folder, path) => folder.path().join(path),
        }
    }

    /// Whether it was named from within that folder.
    pub fn is_in(&self, folder: &Self) -> bool {
        match (self, folder) {
            (Self::Below(parent, _), _) => **parent == *folder || parent.is_in(folder),
            (Self::Stored(own, path), Self::Stored(other, start)) => {
                own == other && path.starts_with(start)
            }
            _ => false,
        }
    }

    pub fn file_name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// The names in this folder, each with whether it is a folder.
    #[cfg(feature = "cli")]
    pub fn entries(&self) -> io::Result<Vec<(String, bool)>> {
        if let Self::Stored(store, path) = self {
            let names =
                store.0.list(path.to_string_lossy().replace('\\', "/").trim_end_matches('/'))?;
            return Ok(names
                .iter()
                .map(|name| (name.trim_end_matches('/').into(), name.ends_with('/')))
                .collect());
        }
        let folder = self.resolve(&mut Spellings::default())?;
        let names = folder.open_dir()?.entries()?.map(|entry| Ok(entry?.file_name()));
        names
            .map(|name| {
                name.map(|name| (name.to_string_lossy().into(), folder.path.join(&name).is_dir()))
            })
            .collect()
    }

    pub fn resolve(&self, spellings: &mut Spellings) -> io::Result<Resolved> {
        let (parent, wanted) = match self {
            Self::Below(parent, wanted) => (parent.resolve(spellings)?, wanted),
            Self::Stored(..) => return Err(ErrorKind::Unsupported.into()),
            Self::Named(path) => {
                let relative = path.clone();
                let identity = path.clone();
                return Ok(Resolved { folder: None, relative, path: path.clone(), identity });
            }
        };
        let folder = parent.open_dir()?;
        let mut relative = PathBuf::from(".");
        let mut path = parent.path;
        for part in wanted {
            let entry = |name: &OsStr| folder.symlink_metadata(relative.join(name)).ok();
            let name = match entry(part) {
                Some(_) => part.into(),
                None => spellings.find(&folder, &parent.identity, &relative, part),
            };
            let is_link = entry(&name).is_some_and(|entry| entry.is_symlink());
            path.push(&name);
            relative.push(name);
            if is_link && let Some(target) = target_within(&parent.identity, &relative) {
                relative = target;
            }
        }
        let identity = parent.identity.join(&relative);
        Ok(Resolved { folder: Some(folder), relative, path, identity })
    }
}

/// Where a link leads, if that is inside `folder`. `cap-std` refuses one that is absolute, or goes
/// out and back in, so it is given the target instead, which it checks like any other path.
fn target_within(folder: &Path, link: &Path) -> Option<PathBuf> {
    let target = folder.join(link).canonicalize().ok()?;
    Some(Path::new(".").join(target.strip_prefix(folder.canonicalize().ok()?).ok()?))
}

impl Resolved {
    pub fn metadata(&self) -> io::Result<Metadata> {
        match &self.folder {
            Some(folder) => folder.metadata(&self.relative),
            None => std::fs::metadata(&self.relative).map(Metadata::from_just_metadata),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        match &self.folder {
            Some(folder) => folder.read(&self.relative),
            None => std::fs::read(&self.relative),
        }
    }

    pub fn open_dir(&self) -> io::Result<Dir> {
        match &self.folder {
            Some(folder) => folder.open_dir(&self.relative),
            None => Dir::open_ambient_dir(&self.relative, cap_std::ambient_authority()),
        }
    }
}

impl Spellings {
    /// The entry of `folder/within` that differs from `name` only in letter case or Unicode normal
    /// form, so that effects from Windows and macOS work; or else `name`.
    fn find(&mut self, folder: &Dir, folder_path: &Path, within: &Path, name: &OsStr) -> OsString {
        let Ok(metadata) = folder.metadata(within) else { return name.into() };
        let (changed, names) = self.0.entry(folder_path.join(within)).or_default();
        if changed.is_none() || *changed != modified(&metadata) {
            let entries = folder.read_dir(within).into_iter().flatten().flatten();
            let mut listed: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            // Of several that are alike, the least comes last, and wins.
            listed.sort_by(|a, b| b.cmp(a));
            *names = listed.into_iter().map(|name| (folded(&name), name)).collect();
            *changed = modified(&metadata);
        }
        names.get(&folded(name)).map_or(name, |found| found).into()
    }
}

fn folded(name: &OsStr) -> String {
    source::folded(&name.to_string_lossy())
}

pub fn modified(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok().map(cap_std::time::SystemTime::into_std)
}

/// Whether `cap-std` refused a path for leaving its folder. The system's own refusals have a code.
pub fn is_escape(error: &io::Error) -> bool {
    error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none()
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// The parts of a relative name, with either slash; `None` if it leaves the folder.
pub fn confine(name: &str) -> Option<Vec<&str>> {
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
