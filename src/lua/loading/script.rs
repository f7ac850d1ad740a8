//! A script and its mods, from which any number of effects can be spawned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::files::{Files, Folder, Root};
use super::location::{Location, Spellings};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::lua::report::ScriptError;

static BUNDLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");

#[derive(Clone, Debug)]
enum ScriptSource {
    File(PathBuf),
    Bundled(&'static [u8]),
    Text(Arc<[u8]>),
}

/// An effect's source. Its files are read once, however many instances are spawned from it.
#[derive(Clone, Debug)]
pub struct Script {
    origin: ScriptSource,
    name: String,
    mod_folders: Vec<Location>,
    pub(in crate::lua) files: Arc<Files>,
}

impl Script {
    fn new(origin: ScriptSource, name: String) -> Self {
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
        // These mods come with the script, so they are confined as its other files are.
        let mod_folders = vec![folder_of(&path).below("mods")];
        Self { mod_folders, ..Self::new(ScriptSource::File(path), name) }
    }

    /// One of the effects that come with the engine, such as `"fireworks"`.
    pub fn bundled(name: &str) -> Option<Self> {
        let file = format!("{}.lua", Self::bundled_names().find(|known| *known == name)?);
        Some(Self::new(ScriptSource::Bundled(BUNDLE.get_file(&file)?.contents()), file))
    }

    /// The names of the effects that come with the engine.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        BUNDLE.files().filter_map(|file| file.path().to_str()?.strip_suffix(".lua"))
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) fn bundled_file(name: &str) -> Option<&'static [u8]> {
        BUNDLE.get_file(name).map(|file| file.contents())
    }

    /// A script that is given as text, and can read no files. Errors call it `name`.
    pub fn from_source(name: &str, source: &str) -> Self {
        Self::new(ScriptSource::Text(source.as_bytes().into()), name.into())
    }

    /// Also takes the mods in `folder`, which may be links to anywhere.
    #[must_use]
    pub fn with_mods(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder.as_ref().into());
        let real = |location: &Location| {
            location.resolve(&mut Spellings::default()).ok()?.path.canonicalize().ok()
        };
        let folder = Location::Named(folder);
        let target = real(&folder);
        match self.mod_folders.iter_mut().find(|other| target.is_some() && real(other) == target) {
            Some(same @ Location::Below(..)) => *same = folder,
            Some(Location::Named(_)) => {}
            None => self.mod_folders.push(folder),
        }
        self
    }

    /// Whether any file that its effects have used is now different on disk. It stays so until the
    /// script is refreshed.
    pub fn is_stale(&self) -> bool {
        !self.changed_paths(false).is_empty()
    }

    /// Takes up any saves, and says whether there were some. Effects that are already running keep
    /// the old files until they are reloaded.
    ///
    /// ```
    /// # let mut script = dps::Script::bundled("fire").expect("it comes with the engine");
    /// # let mut effects = [dps::Effect::spawn(&script, dps::Options::default())?];
    /// if script.refresh() {
    ///     for effect in &mut effects {
    ///         effect.reload(&script).unwrap_or_else(|error| eprintln!("{error}"));
    ///     }
    /// }
    /// # Ok::<(), dps::ScriptError>(())
    /// ```
    pub fn refresh(&mut self) -> bool {
        let is_stale = self.is_stale();
        if is_stale {
            *self = self.refreshed();
        }
        is_stale
    }

    /// A copy whose files are to be read again. This one stays as it is.
    #[must_use]
    pub fn refreshed(&self) -> Self {
        Self { files: Arc::default(), ..self.clone() }
    }

    pub(crate) fn changed_paths(&self, closely: bool) -> Vec<PathBuf> {
        self.files.changed(closely)
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) fn bundled_files_used(&self) -> impl IntoIterator<Item = String> {
        self.files.bundled()
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.paths()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(in crate::lua) fn mod_folders(&self) -> &[Location] {
        &self.mod_folders
    }

    pub(in crate::lua) fn folder(&self) -> Folder {
        let root = match &self.origin {
            ScriptSource::File(path) => Root::Disk(folder_of(path)),
            ScriptSource::Bundled(_) => Root::Bundled(&BUNDLE),
            ScriptSource::Text(_) => Root::Nowhere,
        };
        Folder { root, label: String::new() }
    }

    pub(in crate::lua) fn text(&self, budget: &Budget) -> Result<Arc<[u8]>> {
        match &self.origin {
            ScriptSource::File(path) => {
                let text =
                    self.files.read_at(&Location::Named(path.clone()), &self.name, budget)?;
                text.ok_or_else(|| Error::file(path.display(), "there is no such file"))
            }
            ScriptSource::Bundled(text) => Ok((*text).into()),
            ScriptSource::Text(text) => Ok(text.clone()),
        }
    }
}

fn folder_of(file: &Path) -> Location {
    Location::Named(file.parent().unwrap_or(file).into())
}
