//! A project's files, which in an exported game are in its pack.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use dps::{FileSource, Script, ScriptError};
use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, ProjectSettings};
use godot::obj::Singleton;

/// Nothing that dps reads may be larger.
const LARGEST_FILE: u64 = 1 << 30;

/// When a file on disk was changed, and its length.
type Stamp = Option<(SystemTime, u64)>;

fn stamp_of(path: &str) -> Stamp {
    let facts =
        std::fs::metadata(ProjectSettings::singleton().globalize_path(path).to_string()).ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

/// The names in a folder, where those of folders end in `/`.
pub fn names_in(folder: &str) -> Vec<String> {
    let Some(access) = DirAccess::open(folder) else { return Vec::new() };
    let folders = access.get_directories().to_vec().into_iter().map(|name| format!("{name}/"));
    folders.chain(access.get_files().to_vec().iter().map(String::from)).collect()
}

/// What one script reads.
pub struct ProjectFiles {
    /// Such as `res://`.
    root: String,
    /// All that it has looked for, by their whole paths.
    sought: Mutex<BTreeMap<String, Stamp>>,
}

impl ProjectFiles {
    /// `source` is a path, or the name of a bundled effect.
    pub fn open(source: &str) -> (Arc<Self>, Result<Script, ScriptError>) {
        let start = source.find("://").map(|at| at + 3).or(source.find('/').map(|at| at + 1));
        let (root, path) = source.split_at(start.unwrap_or(0));
        let root = if root.is_empty() { "res://" } else { root };
        let files = Arc::new(Self { root: root.into(), sought: Mutex::default() });
        let script =
            Script::bundled(source).map_or_else(|| Script::from_files(files.clone(), path), Ok);
        (files, script)
    }

    fn sought(&self) -> MutexGuard<'_, BTreeMap<String, Stamp>> {
        self.sought.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The whole path, as it is spelled. Everywhere else dps takes a name in any letter case.
    fn seek(&self, path: &str) -> String {
        let mut whole = format!("{}{path}", self.root);
        if !FileAccess::file_exists(&whole) {
            whole = path.split_inclusive('/').fold(self.root.clone(), |folder, part| {
                let found = names_in(&folder)
                    .into_iter()
                    .find(|name| name.to_lowercase() == part.to_lowercase());
                folder + found.as_deref().unwrap_or(part)
            });
        }
        self.sought().entry(whole.clone()).or_insert_with(|| stamp_of(&whole));
        whole
    }

    pub fn paths(&self) -> Vec<String> {
        self.sought().keys().cloned().collect()
    }

    /// Whether something that the script has looked for has been saved, made or deleted.
    pub fn have_changed(&self) -> bool {
        self.sought().iter().any(|(path, stamp)| stamp_of(path) != *stamp)
    }
}

impl FileSource for ProjectFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut file =
            FileAccess::open(&self.seek(path), ModeFlags::READ).ok_or(io::ErrorKind::NotFound)?;
        match file.get_length() {
            length @ ..=LARGEST_FILE => Ok(file.get_buffer(length as i64).to_vec()),
            _ => Err(io::ErrorKind::FileTooLarge.into()),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(names_in(&self.seek(&format!("{folder}/"))))
    }
}
