//! The files of an effect: confined to their folder, read once, and remembered for reloading.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use dps_common::budget::{Budget, Charge};
use dps_common::text::abridged;
use include_dir::Dir;

use super::location::{Location, Resolved, Spellings, confine, is_absence, is_escape, modified};
use super::pack::{Pack, is_pack};
use super::source::FileStore;
use crate::base::error::{Error, Result};

/// A script can ask for ever more names that are missing, or are other names of one file. Those are
/// not remembered beyond this.
const MOST_SPARE_NAMES: usize = 10_000;

/// Where a script's or a mod's files are.
#[derive(Clone, Debug)]
pub enum Root {
    At(Location),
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
    /// It leads out of its folder, or the system refuses it.
    Unreachable,
    File(u64, Option<SystemTime>),
    /// The names in a folder of mods that could be mods, each with whether it is a folder.
    Listing(Vec<(OsString, bool)>),
}

impl Stamp {
    fn of(file: &io::Result<Resolved>) -> Self {
        let failed = |error: &_| if is_absence(error) { Self::Absent } else { Self::Unreachable };
        file.as_ref().map_or_else(failed, |file| match file.metadata() {
            Ok(folder) if folder.is_dir() => Self::Listing(possible_mods(file)),
            Ok(metadata) => Self::File(metadata.len(), modified(&metadata)),
            Err(error) => failed(&error),
        })
    }
}

fn possible_mods(folder: &Resolved) -> Vec<(OsString, bool)> {
    let entries = folder.open_dir().and_then(|folder| folder.entries());
    let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut names: Vec<_> = names
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
        .map(|name| (folder.path.join(&name).is_dir(), name))
        .filter_map(|(is_folder, name)| {
            (is_folder || may_be_mod(name.as_ref())).then_some((name, is_folder))
        })
        .collect();
    names.sort();
    names
}

pub fn outside_folder(name: &str) -> Error {
    Error::file(name, "only files below the script's own folder can be read")
}

fn may_be_mod(file: &Path) -> bool {
    is_pack(&file.to_string_lossy())
        || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
}

type Content = Option<Bytes>;
type Bytes = Arc<[u8]>;

/// What a location held when it was first looked at.
#[derive(Clone, Debug)]
struct Seen {
    /// As it is spelled on disk.
    path: PathBuf,
    stamp: Stamp,
    content: Content,
}

#[derive(Debug, Default)]
struct Disk {
    seen: BTreeMap<Location, Seen>,
    /// By [`Resolved::identity`], so that a file is held once, however many names it has.
    contents: BTreeMap<PathBuf, (Stamp, Arc<[u8]>, Charge)>,
    spare_names: usize,
    spellings: Spellings,
}

impl Disk {
    fn look_at(&mut self, location: &Location) -> (Seen, io::Result<Resolved>) {
        let file = location.resolve(&mut self.spellings);
        let path = file.as_ref().map_or_else(|_| location.path(), |file| file.path.clone());
        (Seen { path, stamp: Stamp::of(&file), content: None }, file)
    }

    fn remember(&mut self, location: &Location, seen: Seen, is_spare: bool) {
        if !is_spare || self.spare_names < MOST_SPARE_NAMES {
            let is_new = self.seen.insert(location.clone(), seen).is_none();
            self.spare_names += usize::from(is_spare && is_new);
        }
    }
}

/// Every path that an effect has looked at. Restarts and further instances get the same bytes, so
/// they are not touched by a save that has not been taken up. Those count against the budget that
/// first read them.
#[derive(Debug, Default)]
pub struct Files {
    on_disk: Mutex<Disk>,
    bundled: Mutex<BTreeSet<String>>,
    /// The version that each of a game's sources had when it was first read.
    stores: Mutex<BTreeMap<FileStore, u64>>,
    stored: Mutex<BTreeMap<Location, (Bytes, Charge)>>,
    /// Each with the zip that it was opened from.
    packs: Mutex<Vec<(Bytes, Pack, Charge)>>,
    /// What has been found, by its name in messages.
    used: Mutex<BTreeSet<String>>,
}

impl Files {
    fn disk(&self) -> MutexGuard<'_, Disk> {
        self.on_disk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a game's source is read, and gives a path as that takes it.
    fn open_store(&self, store: &FileStore, path: &Path) -> String {
        self.stores
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(store.clone())
            .or_insert_with(|| store.0.version());
        path.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }

    fn read_stored(
        &self,
        location: &Location,
        read: impl FnOnce() -> io::Result<Vec<u8>>,
        label: &str,
        budget: &Arc<Budget>,
    ) -> Result<Content> {
        let stored = || self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((content, _)) = stored().get(location) {
            return Ok(Some(content.clone()));
        }
        let content: Arc<[u8]> = match read() {
            Err(error) if is_absence(&error) => return Ok(None),
            result => result.map_err(|error| Error::file(label, error))?.into(),
        };
        let charge = budget.reserve(content.len())?;
        let mut stored = stored();
        if stored.len() < MOST_SPARE_NAMES {
            stored.insert(location.clone(), (content.clone(), charge));
        }
        Ok(Some(content))
    }

    /// Whether a game's source is not as it was.
    pub fn has_changed_store(&self) -> bool {
        self.stores
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .any(|(store, version)| store.0.version() != *version)
    }

    /// The entries of a folder that could be mods, by name, each with whether it is a folder.
    pub fn list(&self, folder: &Location) -> Result<Vec<(OsString, bool)>> {
        if let Location::Stored(store, path) = folder {
            let path = self.open_store(store, path);
            let names = match store.0.list(&path) {
                Err(error) if is_absence(&error) => Vec::new(),
                names => names.map_err(|error| Error::file(&path, error))?,
            };
            let names = names.iter().map(|name| (name.trim_end_matches('/'), name.ends_with('/')));
            let possible = names.filter(|(name, is_folder)| {
                !name.starts_with('.') && (*is_folder || may_be_mod(name.as_ref()))
            });
            return Ok(possible.map(|(name, is_folder)| (name.into(), is_folder)).collect());
        }
        let mut disk = self.disk();
        let seen = disk.seen.get(folder).cloned().unwrap_or_else(|| disk.look_at(folder).0);
        disk.remember(folder, seen.clone(), false);
        match seen.stamp {
            Stamp::Listing(names) => Ok(names),
            Stamp::Unreachable => {
                let label = seen.path.file_name().unwrap_or_default().to_string_lossy();
                let cause = disk.look_at(folder).1.and_then(|folder| folder.metadata()).err();
                cause.filter(is_escape).map_or(Ok(Vec::new()), |_| Err(outside_folder(&label)))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// A file that a script named, which must lie below its folder; `None` if there is none.
    pub fn read(&self, folder: &Folder, name: &str, budget: &Arc<Budget>) -> Result<Content> {
        let label = folder.name(name);
        let parts = confine(name).ok_or_else(|| outside_folder(&label))?;
        let content = match &folder.root {
            Root::Nowhere => Ok(None),
            Root::Bundled(bundle) => {
                Ok(bundle.get_file(bundle.path().join(parts.join("/"))).map(|file| {
                    self.bundled
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .insert(file.path().to_string_lossy().into());
                    file.contents().into()
                }))
            }
            Root::At(root) => self.read_at(&root.below(PathBuf::from_iter(&parts)), &label, budget),
        }?;
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if content.is_some() && used.len() < MOST_SPARE_NAMES {
            used.insert(folder.label.clone() + &parts.join("/"));
        }
        Ok(content)
    }

    #[cfg(feature = "cli")]
    pub fn used(&self) -> BTreeSet<String> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Makes a pack of a file that was read here, once.
    pub fn open_pack(
        &self,
        zip: &Arc<[u8]>,
        budget: &Arc<Budget>,
        open: impl FnOnce() -> Result<Pack>,
    ) -> Result<Pack> {
        let mut packs = self.packs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, pack, _)) = packs.iter().find(|(known, ..)| Arc::ptr_eq(known, zip)) {
            return Ok(pack.clone());
        }
        let pack = open()?;
        let charge = budget.reserve(pack.bytes)?;
        Ok(packs.push_mut((zip.clone(), pack, charge)).1.clone())
    }

    /// Lets go of what has been read in a folder. A save there is still noticed.
    pub fn release(&self, folder: &Folder) {
        let Root::At(root) = &folder.root else { return };
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        stored.retain(|file, _| !file.is_in(root));
        let Disk { seen, contents, .. } = &mut *self.disk();
        let released = seen.iter_mut().filter(|(file, _)| file.is_in(root));
        let released: BTreeSet<_> =
            released.filter_map(|(_, seen)| Some(seen.content.take()?.as_ptr())).collect();
        contents.retain(|_, (_, content, _)| !released.contains(&content.as_ptr()));
    }

    /// The names of the files in and below a folder. It passes over files and folders that are
    /// hidden or not wanted.
    #[cfg(feature = "cli")]
    pub fn walk(&self, folder: &Folder, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let Root::At(root) = &folder.root else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(inner) = folders.pop() {
            let failed = |cause: &dyn std::fmt::Display| Error::file(folder.name(&inner), cause);
            let parts = confine(&inner).ok_or_else(|| outside_folder(&folder.name(&inner)))?;
            // A link may lead back to its own folder.
            Error::check_limit(parts.len(), 16, "folders within folders")
                .map_err(|cause| failed(&cause))?;
            let entries = root.below(PathBuf::from_iter(&parts)).entries();
            for (name, is_folder) in entries.map_err(|cause| failed(&cause))? {
                let path = [&parts[..], &[&name]].concat().join("/");
                if !name.starts_with('.') && is_wanted(&path) {
                    if is_folder { &mut folders } else { &mut files }.push(path);
                }
            }
            let found = files.len() + folders.len();
            Error::check_limit(found, super::pack::MOST_FILES, "files in a pack")?;
        }
        Ok(files)
    }

    pub fn read_at(
        &self,
        location: &Location,
        label: &str,
        budget: &Arc<Budget>,
    ) -> Result<Content> {
        if let Location::Stored(store, path) = location {
            return self.read_stored(
                location,
                || store.0.read(&self.open_store(store, path)),
                label,
                budget,
            );
        }
        let mut disk = self.disk();
        if let Some(seen) = disk.seen.get(location)
            && (seen.content.is_some() || seen.stamp == Stamp::Absent)
        {
            return Ok(seen.content.clone());
        }
        // Stamped before it is read, so that a save during the read is noticed.
        let (mut seen, file) = disk.look_at(location);
        let identity = file.as_ref().map(|file| file.identity.clone()).unwrap_or_default();
        let known = disk.contents.get(&identity).map(|known| (known.0.clone(), known.1.clone()));
        // The watcher and other instances need not wait for the read.
        drop(disk);
        let is_known = known.is_some();
        let result = match known {
            Some((stamp, content)) => {
                seen.stamp = stamp;
                Ok(Some(content))
            }
            None => read_whole(file, label, budget),
        };
        let mut disk = self.disk();
        seen.content = result.clone().unwrap_or_default();
        if let Some(content) = seen.content.clone().filter(|_| !is_known) {
            let charge = budget.charge(content.len());
            disk.contents.insert(identity, (seen.stamp.clone(), content, charge));
        }
        let is_spare = is_known || seen.content.is_none();
        disk.remember(location, seen, is_spare);
        result
    }

    #[cfg(feature = "cli")]
    pub fn bundled(&self) -> BTreeSet<String> {
        self.bundled.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    #[cfg(feature = "cli")]
    pub fn paths(&self) -> Vec<PathBuf> {
        self.disk().seen.values().map(|seen| seen.path.clone()).collect()
    }

    /// The paths that are not as they were. `closely` also compares contents, as two saves can
    /// fall within one step of a file system's clock.
    pub fn changed(&self, closely: bool) -> Vec<PathBuf> {
        let before = self.disk().seen.clone();
        let mut disk = Disk::default();
        let changed = before.into_iter().filter_map(|(location, old)| {
            let (new, file) = disk.look_at(&location);
            let differs = |old: Arc<[u8]>| file.and_then(|f| f.read()).is_ok_and(|new| new != *old);
            (new.stamp != old.stamp || closely && old.content.is_some_and(differs))
                .then_some(new.path)
        });
        changed.collect()
    }
}

fn read_whole(file: io::Result<Resolved>, label: &str, budget: &Arc<Budget>) -> Result<Content> {
    let failed =
        |error| if is_escape(&error) { outside_folder(label) } else { Error::file(label, error) };
    let (metadata, file) = match file.and_then(|file| Ok((file.metadata()?, file))) {
        Err(error) if is_absence(&error) => return Ok(None),
        found => found.map_err(failed)?,
    };
    if metadata.is_dir() {
        return Err(Error::file(label, "it is a folder, not a file"));
    }
    // Reading a pipe or a device might never end.
    if !metadata.is_file() {
        return Err(Error::file(label, "it is not an ordinary file"));
    }
    budget.afford(metadata.len().try_into().unwrap_or(usize::MAX))?;
    Ok(Some(file.read().map_err(failed)?.into()))
}

impl Folder {
    /// The folder that one of its files is in, and the file's name there.
    pub fn of_file(&self, name: &str) -> Result<(Self, String)> {
        let mut parts = confine(name).ok_or_else(|| outside_folder(&self.name(name)))?;
        let file = parts.pop().unwrap_or_default().into();
        let root = match &self.root {
            root if parts.is_empty() => root.clone(),
            Root::At(location) => Root::At(location.below(PathBuf::from_iter(&parts))),
            Root::Bundled(bundle) => bundle
                .get_dir(bundle.path().join(parts.join("/")))
                .map_or(Root::Nowhere, Root::Bundled),
            Root::Nowhere => Root::Nowhere,
        };
        Ok((
            Self {
                root,
                label: parts.iter().fold(self.label.clone(), |label, part| label + part + "/"),
            },
            file,
        ))
    }

    /// The folders from the one above a file's own, up to this one.
    #[cfg(feature = "import")]
    pub fn above(&self, name: &str) -> Vec<Self> {
        let parts = confine(name).unwrap_or_default();
        (1..parts.len())
            .rev()
            .filter_map(|count| Some(self.of_file(&parts[..count].join("/")).ok()?.0))
            .collect()
    }

    /// How messages call one of its files.
    pub fn name(&self, file: &str) -> String {
        let file = if file.len() > 240 { abridged(file) } else { file.into() };
        format!("{}{}", self.label, file.replace('\\', "/"))
    }
}
