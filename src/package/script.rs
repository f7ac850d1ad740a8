//! A script and its mods, from which any number of effects can be spawned.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dps_common::budget::Budget;
use include_dir::{Dir, include_dir};

use super::cache::ScriptCache;
use super::files::{Files, Folder, Root};
#[cfg(feature = "import")]
use super::foreign::{self, Folders};
use super::location::{Location, Spellings};
use super::pack::{MAIN_FILE, Pack, is_pack};
use super::script_error::ScriptError;
use super::source::{FileSource, FileStore};
use crate::base::error::{Error, Result, nearest};

static BUNDLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// The extensions of what dps reads: code, pictures, models, fonts, shaders, other tools' effects,
/// and packs.
const KINDS: &str = "lua toml png bmp jpg jpeg tga tif tiff webp svg obj gltf glb bin ttf otf ttc glsl frag fs \
                     pex plist p tscn tres godot efkefc efkproj efkmodel efkmat zip";

#[derive(Clone, Debug)]
enum ScriptSource {
    File(PathBuf),
    Bundled(&'static [u8]),
    Text(Arc<[u8]>),
    /// A file that must lie in that folder.
    Within(Folder, String),
}

/// An effect's source. Its files are read once, however many instances are spawned from it.
#[derive(Clone, Debug)]
pub struct Script {
    origin: ScriptSource,
    name: String,
    mod_folders: Vec<Location>,
    /// The one among those that is in its own pack.
    pub(crate) pack_mods: Option<Location>,
    /// The folders above its own that lie within its sandbox, nearest first.
    #[cfg(feature = "import")]
    above: Vec<Folder>,
    warnings: Arc<Mutex<Vec<String>>>,
    /// What mods know it by.
    effect_name: String,
    /// Another effect has loaded it.
    pub(crate) is_nested: bool,
    /// The mods that are left out, with those that depend on them.
    pub(crate) without: Vec<String>,
    pub(crate) files: Arc<Files>,
    pub(crate) cache: Arc<ScriptCache>,
    /// What runs in place of its own Lua.
    pub(crate) draft: Option<Arc<[u8]>>,
}

impl Script {
    fn new(origin: ScriptSource, name: String) -> Self {
        Self {
            origin,
            effect_name: stem(&name),
            is_nested: false,
            pack_mods: None,
            #[cfg(feature = "import")]
            above: Vec::new(),
            warnings: Arc::default(),
            name,
            mod_folders: Vec::new(),
            without: Vec::new(),
            files: Arc::default(),
            cache: Arc::default(),
            draft: None,
        }
    }

    /// Reads a script, a pack, or with the `import` feature another tool's effect, from a file.
    /// Mods come from `mods/` beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScriptError> {
        let script = Self::at(path.as_ref());
        script.text(&Budget::unlimited())?;
        Ok(script)
    }

    /// Reads a script from a game's own files, as it does its assets. Mods come from `mods/` beside
    /// it.
    ///
    /// ```
    /// let files = std::sync::Arc::new(dps::MemoryFiles::default());
    /// files.insert("effects/puff.lua", "dps.Play(dps.GenParticleSystem())");
    /// let script = dps::Script::from_files(files, "effects/puff.lua")?;
    /// # Ok::<(), dps::ScriptError>(())
    /// ```
    pub fn from_files(files: Arc<dyn FileSource>, path: &str) -> Result<Self, ScriptError> {
        let top = Folder {
            root: Root::At(Location::Stored(FileStore(files), PathBuf::new())),
            label: String::new(),
        };
        let (folder, file) = top.of_file(path)?;
        let mod_folders = if let Root::At(location) = &folder.root {
            vec![location.below("mods")]
        } else {
            Vec::new()
        };
        let script = Self {
            mod_folders,
            #[cfg(feature = "import")]
            above: top.above(path),
            ..Self::new(
                ScriptSource::Within(Folder { label: String::new(), ..folder }, file.clone()),
                file,
            )
        };
        script.text(&Budget::unlimited())?;
        Ok(script)
    }

    /// An effect that this one loads: a file in or below `folder`, or else one that is bundled.
    /// Saving it makes this one stale.
    pub(crate) fn nested(&self, folder: &Folder, name: &str, budget: &Arc<Budget>) -> Result<Self> {
        let files = self.files.clone();
        let cache = self.cache.clone();
        let within = |script| Self {
            mod_folders: self.mod_folders.clone(),
            without: self.without.clone(),
            is_nested: true,
            ..script
        };
        let bundled = Self::bundled(name);
        if files
            .read(folder, name, budget)
            .or_else(|error| bundled.as_ref().map(|_| None).ok_or(error))?
            .is_some()
        {
            #[cfg(feature = "import")]
            let above = folder.above(name);
            let (folder, file) = folder.of_file(name)?;
            let script = within(Self {
                files,
                cache,
                #[cfg(feature = "import")]
                above,
                ..Self::new(ScriptSource::Within(folder.clone(), file.clone()), folder.name(&file))
            });
            return Ok(script.opened(budget)?.into_owned());
        }
        let hint = nearest(name, &Self::bundled_names().collect::<Vec<_>>())
            .map_or(String::new(), |near| format!("; did you mean '{near}'?"));
        bundled.map(|script| within(Self { cache, files, ..script })).ok_or_else(|| {
            Error::file(
                folder.name(name),
                format!("there is no such file, and no such bundled effect{hint}"),
            )
        })
    }

    /// Whether its file is not Lua, but holds a script or turns into one.
    fn is_container(&self) -> bool {
        is_pack(&self.name) || is_foreign(&self.name)
    }

    /// A file that the user has named has all the folders above it.
    #[cfg(feature = "import")]
    fn folders_upward(&self) -> Vec<Folder> {
        match &self.origin {
            ScriptSource::File(path) => {
                let folder = path.parent().unwrap_or(path);
                let folder = folder.canonicalize().unwrap_or(folder.into());
                folder
                    .ancestors()
                    .map(|own| Folder {
                        root: Root::At(Location::Named(own.into())),
                        label: String::new(),
                    })
                    .collect()
            }
            _ => [&[self.folder()], &self.above[..]].concat(),
        }
    }

    /// Another tool's file as a script and its textures.
    #[cfg(feature = "cli")]
    pub(crate) fn import(
        &self,
        node: Option<&str>,
        budget: &Arc<Budget>,
    ) -> Result<dps_import::Imported> {
        let folders = Folders { files: &self.files, folders: &self.folders_upward(), budget };
        Ok(dps_import::convert(&self.name, &self.text(budget)?, node, &folders, budget)?)
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Itself, or the script that it holds or turns into.
    pub(crate) fn opened(&self, budget: &Arc<Budget>) -> Result<Cow<'_, Self>> {
        if !self.is_container() || matches!(self.origin, ScriptSource::Text(_)) {
            return Ok(Cow::Borrowed(self));
        }
        let bytes = self.text(budget)?;
        let pack = self.files.open_pack(&bytes, budget, || match is_pack(&self.name) {
            true => Pack::open(&bytes, &self.name, budget),
            #[cfg(feature = "import")]
            false => foreign::import(
                &self.name,
                &bytes,
                &Folders { files: &self.files, folders: &self.folders_upward(), budget },
            ),
            #[cfg(not(feature = "import"))]
            false => Err(Error::file(
                &self.name,
                "this build of dps cannot import it; convert it with 'dps-run import'",
            )),
        })?;
        let main = pack.main.filter(|main| !is_pack(main)).ok_or_else(|| {
            Error::file(
                &self.name,
                format!("it has no {MAIN_FILE}; if it is a mod, put it in mods/"),
            )
        })?;
        let label = if self.is_nested { format!("{}/", self.name) } else { String::new() };
        let folder = Folder { root: Root::At(pack.root.clone()), label };
        let mod_folders = [&self.mod_folders[..], &[pack.root.below("mods")]].concat();
        let effect_name =
            pack.name.unwrap_or_else(|| stem(if main == MAIN_FILE { &self.name } else { &main }));
        Ok(Cow::Owned(Self {
            name: folder.name(&main),
            origin: ScriptSource::Within(folder, main),
            mod_folders,
            effect_name,
            pack_mods: Some(pack.root.below("mods")),
            warnings: pack.warnings,
            ..self.clone()
        }))
    }

    pub(crate) fn effect_name(&self) -> &str {
        &self.effect_name
    }

    /// The file that a save would go to.
    #[cfg(feature = "cli")]
    pub(crate) fn own_file(&self) -> Option<&Path> {
        self.path().filter(|_| !self.is_container())
    }

    /// Whether it came as text, and so has no file and no folder.
    #[cfg(feature = "cli")]
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.origin, ScriptSource::Text(_))
    }

    /// Absolute, if it is a file on disk.
    #[cfg(feature = "cli")]
    pub(crate) fn path(&self) -> Option<&Path> {
        if let ScriptSource::File(path) = &self.origin { Some(path) } else { None }
    }

    /// Those of [`Self::with_mods`].
    #[cfg(feature = "cli")]
    pub(crate) fn named_mod_folders(&self) -> impl Iterator<Item = &Path> {
        self.mod_folders.iter().filter_map(|folder| match folder {
            Location::Named(path) => Some(&**path),
            _ => None,
        })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn files_used(&self) -> impl IntoIterator<Item = String> {
        self.files.used()
    }

    /// A file that is read when it is first needed, and so need not exist yet.
    pub(crate) fn at(path: &Path) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        let path = std::path::absolute(path).unwrap_or(path.into());
        // These mods come with the script, so they are confined as its other files are.
        let mod_folders = vec![folder_of(&path).below("mods")];
        let effect_name = stem(&path.to_string_lossy());
        Self { mod_folders, effect_name, ..Self::new(ScriptSource::File(path), name) }
    }

    /// One of the effects that come with the engine, such as `"fireworks"`.
    pub fn bundled(name: &str) -> Option<Self> {
        let file = format!("{}.lua", Self::bundled_names().find(|known| *known == name)?);
        Some(Self::new(ScriptSource::Bundled(BUNDLE.get_file(&file)?.contents()), file))
    }

    /// Whether a file is of a kind that scripts read, so that a game should ship it with them.
    ///
    /// ```
    /// assert!(dps::Script::may_read("Smoke.PNG") && !dps::Script::may_read("smoke.psd"));
    /// ```
    pub fn may_read(name: &str) -> bool {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        KINDS.split(' ').any(|kind| kind.eq_ignore_ascii_case(extension))
    }

    /// The names of the effects that come with the engine.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        BUNDLE.files().filter_map(|file| file.path().to_str()?.strip_suffix(".lua"))
    }

    #[cfg(feature = "cli")]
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
            Some(_) => {}
            None => self.mod_folders.push(folder),
        }
        self
    }

    /// Whether any file that its effects have used is now different on disk. It stays so until the
    /// script is refreshed.
    pub fn is_stale(&self) -> bool {
        self.files.has_changed_store() || !self.changed_paths(false).is_empty()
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
        Self { files: Arc::default(), cache: Arc::default(), ..self.clone() }
    }

    pub(crate) fn changed_paths(&self, closely: bool) -> Vec<PathBuf> {
        self.files.changed(closely)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn bundled_files_used(&self) -> impl IntoIterator<Item = String> {
        self.files.bundled()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.paths()
    }

    /// Whether both are of one reading of the files.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.files, &other.files) && self.name == other.name
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn mod_folders(&self) -> &[Location] {
        &self.mod_folders
    }

    pub(crate) fn folder(&self) -> Folder {
        let root = match &self.origin {
            ScriptSource::File(path) => Root::At(folder_of(path)),
            ScriptSource::Bundled(_) => Root::Bundled(&BUNDLE),
            ScriptSource::Text(_) => Root::Nowhere,
            ScriptSource::Within(folder, _) => return folder.clone(),
        };
        Folder { root, label: String::new() }
    }

    /// A copy that runs `text` in place of its own Lua, with the same files and mods.
    #[must_use]
    pub fn with_text(&self, text: &[u8]) -> Self {
        Self { draft: Some(text.into()), ..self.clone() }
    }

    pub(crate) fn text(&self, budget: &Arc<Budget>) -> Result<Arc<[u8]>> {
        // The file is read even so, since only then is a save of it noticed.
        let stored = self.stored_text(budget);
        self.draft.clone().filter(|_| !self.is_container()).map_or(stored, Ok)
    }

    pub(crate) fn stored_text(&self, budget: &Arc<Budget>) -> Result<Arc<[u8]>> {
        match &self.origin {
            ScriptSource::File(path) => {
                let text =
                    self.files.read_at(&Location::Named(path.clone()), &self.name, budget)?;
                text.ok_or_else(|| Error::file(path.display(), "there is no such file"))
            }
            ScriptSource::Bundled(text) => Ok((*text).into()),
            ScriptSource::Text(text) => Ok(text.clone()),
            ScriptSource::Within(folder, file) => self
                .files
                .read(folder, file, budget)?
                .ok_or_else(|| Error::file(&self.name, "there is no such file")),
        }
    }
}

/// A file's name with no extension, or its folder's if it is that folder's script.
fn stem(file: &str) -> String {
    let path = Path::new(file);
    let folder = path.parent().and_then(Path::file_name).filter(|_| path.ends_with(MAIN_FILE));
    folder.or(path.file_stem()).unwrap_or_default().to_string_lossy().into()
}

fn folder_of(file: &Path) -> Location {
    Location::Named(file.parent().unwrap_or(file).into())
}

/// Whether a file is another tool's effect.
fn is_foreign(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| {
        ["pex", "plist", "p", "tscn", "efkefc", "efkproj", "json"]
            .iter()
            .any(|known| own.eq_ignore_ascii_case(known))
    })
}
