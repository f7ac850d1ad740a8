//! A copy of the unsaved text, so that a crash or a kill does not lose it.
//!
//! Each window has a folder of its own, in which it holds a lock. A folder whose lock is free was
//! left by a window that has ended.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempDir};
use xxhash_rust::xxh3::xxh3_64;

use crate::package::script::Script;

/// How long a change may wait, so that a drag does not write in every frame.
const DELAY: Duration = Duration::from_millis(500);
const LOCK: &str = "lock";

#[derive(Default)]
pub struct Recovery {
    /// The lock, and the folder that it is in.
    own: Option<(File, PathBuf)>,
    /// A file's name and its text, and when they are to be written.
    waiting: Option<(String, Vec<u8>, Instant)>,
    /// The folder that [`Self::find`] has found.
    found: Option<PathBuf>,
}

fn home() -> io::Result<PathBuf> {
    let state = dirs::state_dir().or_else(dirs::data_local_dir).ok_or(io::ErrorKind::NotFound)?;
    Ok(state.join("dps").join("unsaved"))
}

/// A script's file is known by its whole path.
fn file_name(script: &Script) -> String {
    let real = script.path().and_then(|path| path.canonicalize().ok());
    let identity = real.unwrap_or(script.name().into());
    format!("{:016x}.lua", xxh3_64(identity.as_os_str().as_encoded_bytes()))
}

fn new_folder(prefix: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(home()?)?;
    TempDir::with_prefix_in(prefix, home()?).map(TempDir::keep)
}

/// Keeps a text that has lost to another, until the user deletes it.
pub fn set_aside(script: &Script, text: &[u8]) -> io::Result<PathBuf> {
    let name = Path::new(script.name()).with_extension("lua");
    let file = new_folder("other-")?.join(name.file_name().unwrap_or_default());
    fs::write(&file, text).map(|()| file)
}

impl Recovery {
    /// What a window that has ended left unsaved of a script.
    pub fn find(&mut self, script: &Script) -> Option<Vec<u8>> {
        let name = file_name(script);
        let is_left = |folder: &PathBuf| {
            File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
        };
        let folders = fs::read_dir(home().ok()?).ok()?.flatten().map(|entry| entry.path());
        let dated = folders
            .filter(is_left)
            .filter_map(|own| Some((own.join(&name).metadata().ok()?.modified().ok()?, own)));
        let (_, newest) = dated.max()?;
        fs::read(self.found.insert(newest).join(name)).ok()
    }

    /// Once the user has taken or declined what was found.
    pub fn forget_found(&mut self) {
        self.found.take().into_iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    }

    /// With `None`, nothing is unsaved.
    pub fn keep(&mut self, unsaved: Option<(&Script, Vec<u8>)>) {
        let due = self.due().unwrap_or(Instant::now() + DELAY);
        self.waiting = unsaved.map(|(script, text)| (file_name(script), text, due));
        if let Some((lock, folder)) = self.own.take_if(|_| self.waiting.is_none()) {
            drop(lock);
            _ = fs::remove_dir_all(folder);
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.waiting.as_ref().map(|(.., due)| *due)
    }

    /// Writes what is waiting, whether or not it is due.
    pub fn write(&mut self) -> io::Result<()> {
        let Some((name, text, _)) = self.waiting.take() else { return Ok(()) };
        let (_, folder) = match &mut self.own {
            Some(own) => own,
            own => {
                let folder = new_folder("window-")?;
                let lock = File::create(folder.join(LOCK))?;
                lock.lock()?;
                own.insert((lock, folder))
            }
        };
        let mut file = NamedTempFile::new_in(&*folder)?;
        file.write_all(&text)?;
        file.persist(folder.join(name)).map(drop).map_err(|failed| failed.error)
    }
}
