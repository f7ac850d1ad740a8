//! A script and its mods, from which any number of effects can be spawned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::files::{Files, Folder, Root};
use super::report::ScriptError;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;

static BUNDLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Bundled(&'static [u8]),
    Text(Arc<[u8]>),
}

/// An effect's source. Its files are read once, however many instances are spawned from it.
#[derive(Clone, Debug)]
pub struct Script {
    origin: Origin,
    name: String,
    mod_folders: Vec<PathBuf>,
    pub(super) files: Arc<Files>,
}

impl Script {
    fn new(origin: Origin, name: String) -> Self {
        Self { origin, name, mod_folders: Vec::new(), files: Arc::default() }
    }

    /// Reads a script from a file. Mods come from `mods/` beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScriptError> {
        let script = Self::at(path.as_ref());
        script.text(&Budget::unlimited())?;
        Ok(script)
    }

    /// A file that is read when it is first needed, and so need not exist yet.
    pub(crate) fn at(path: &Path) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        let path = std::path::absolute(path).unwrap_or(path.into());
        let mods = path.with_file_name("mods");
        Self::new(Origin::File(path), name).with_mods(mods)
    }

    /// One of the effects that come with the engine, such as `"fireworks"`.
    pub fn bundled(name: &str) -> Option<Self> {
        let file = format!("{}.lua", Self::bundled_names().find(|known| *known == name)?);
        Some(Self::new(Origin::Bundled(BUNDLE.get_file(&file)?.contents()), file))
    }

    /// The names of the effects that come with the engine.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        BUNDLE.files().filter_map(|file| file.path().to_str()?.strip_suffix(".lua"))
    }

    pub(crate) fn bundled_file(name: &str) -> Option<&'static [u8]> {
        BUNDLE.get_file(name).map(|file| file.contents())
    }

    /// A script that is given as text, and can read no files. Errors call it `name`.
    pub fn from_source(name: &str, source: &str) -> Self {
        Self::new(Origin::Text(source.as_bytes().into()), name.into())
    }

    /// Also takes the mods in `folder`.
    #[must_use]
    pub fn with_mods(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder.as_ref().into());
        let is_same = |other: &PathBuf| {
            other.canonicalize().is_ok_and(|other| folder.canonicalize().is_ok_and(|f| f == other))
        };
        if !self.mod_folders.iter().any(is_same) {
            self.mod_folders.push(folder);
        }
        self
    }

    /// Whether any file that its effects have used is now different on disk.
    pub fn is_stale(&self) -> bool {
        !self.changed_paths(false).is_empty()
    }

    /// The same script, with its files to be read again.
    #[must_use]
    pub fn refreshed(&self) -> Self {
        Self { files: Arc::default(), ..self.clone() }
    }

    pub(crate) fn changed_paths(&self, closely: bool) -> Vec<PathBuf> {
        self.files.changed(closely)
    }

    pub(crate) fn bundled_files_used(&self) -> impl IntoIterator<Item = String> {
        self.files.bundled()
    }

    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.paths()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn mod_folders(&self) -> &[PathBuf] {
        &self.mod_folders
    }

    pub(super) fn folder(&self) -> Folder {
        let root = match &self.origin {
            Origin::File(path) => Root::Disk(path.parent().unwrap_or(path).into()),
            Origin::Bundled(_) => Root::Bundled(&BUNDLE),
            Origin::Text(_) => Root::Nowhere,
        };
        Folder { root, label: String::new() }
    }

    pub(super) fn text(&self, budget: &Budget) -> Result<Arc<[u8]>> {
        match &self.origin {
            Origin::File(path) => {
                let text = self.files.read_path(path, &self.name, budget)?;
                text.ok_or_else(|| Error::file(path.display(), "there is no such file"))
            }
            Origin::Bundled(text) => Ok((*text).into()),
            Origin::Text(text) => Ok(text.clone()),
        }
    }
}
