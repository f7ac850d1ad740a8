//! A pack: a script or a mod with its files, as a zip.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dps_common::budget::{Budget, MIB};
use dps_common::text;
use dps_common::text::abridged;
use serde::Deserialize;
use zip::ZipArchive;

use super::location::{Location, confine};
use super::source::{FileSource, FileStore, MemoryFiles};
use crate::base::error::{Error, Result};

pub const MANIFEST: &str = "pack.toml";
/// The newest that can be read, and the one that is written.
pub const FORMAT: u32 = 1;
/// The script of a folder, and of a pack that does not say.
pub const MAIN_FILE: &str = "effect.lua";
pub const MOST_FILES: usize = 65_535;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct PackManifest {
    format: u32,
    name: Option<String>,
    main: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Pack {
    pub root: Location,
    /// Of the effect or the mod, whatever the file is called now.
    pub name: Option<String>,
    /// The file to run, unless it is a mod's folder.
    pub main: Option<String>,
    /// Unpacked.
    pub bytes: usize,
    /// What an import could not carry over. Whoever says it takes it, so it is said once.
    pub warnings: Arc<Mutex<Vec<String>>>,
}

pub fn is_pack(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("zip"))
}

impl Pack {
    #[cfg(feature = "import")]
    pub fn of_script(
        contents: impl Iterator<Item = (String, Vec<u8>)>,
        warnings: Vec<String>,
    ) -> Self {
        let files = MemoryFiles::default();
        let mut bytes = 0;
        for (name, content) in contents {
            bytes += content.len();
            files.insert(&name, content);
        }
        let root = Location::Stored(FileStore(Arc::new(files)), PathBuf::new());
        Self {
            root,
            name: None,
            main: Some(MAIN_FILE.into()),
            bytes,
            warnings: Arc::new(warnings.into()),
        }
    }

    /// Errors call it `label`.
    pub fn open(zip: &[u8], label: &str, budget: &Budget) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::file(
                label,
                format!("it is damaged, or is no zip file that can be read: {cause}"),
            )
        };
        let mut archive = ZipArchive::new(Cursor::new(zip)).map_err(|cause| damaged(&cause))?;
        Error::check_limit(archive.len(), MOST_FILES, "files in a pack")
            .map_err(|cause| Error::file(label, cause))?;
        let mut entries = Vec::new();
        let mut bytes = 0_usize;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(|cause| damaged(&cause))?;
            // macOS writes UTF-8 without saying so, and Windows the code page that the format
            // prescribes.
            let name = str::from_utf8(entry.name_raw()).map(Cow::from).or_else(|_| entry.name());
            let name = name.map_err(|cause| damaged(&cause))?;
            let parts = confine(&name).filter(|_| !entry.is_symlink());
            let parts = parts.ok_or_else(|| {
                Error::file(label, format!("'{}' is a link, or leads outside it", abridged(&name)))
            })?;
            if !name.ends_with(['/', '\\']) && !parts.iter().any(|part| is_litter(part)) {
                bytes = bytes.saturating_add(entry.size().try_into().unwrap_or(usize::MAX));
                entries.push((index, parts.join("/")));
            }
        }
        budget.afford(bytes).map_err(|cause| {
            Error::file(label, format!("it unpacks to {} MiB: {cause}", bytes / MIB))
        })?;

        let top = top_folder(entries.iter().map(|(_, path)| &**path).collect());
        entries.retain(|(_, path)| path.starts_with(&top));
        let files = MemoryFiles::default();
        let mut scripts = Vec::new();
        for (index, path) in &entries {
            let path = &path[top.len()..];
            let entry = archive.by_index(*index).map_err(|cause| damaged(&cause))?;
            let size = entry.size();
            let mut content = Vec::new();
            let read =
                entry.take(size + 1).read_to_end(&mut content).map_err(|cause| damaged(&cause))?;
            if read as u64 != size {
                return Err(damaged(&format!(
                    "'{}' is not of the size that it claims",
                    abridged(path)
                )));
            }
            budget.check()?;
            scripts.extend(
                (!path.contains('/') && path.to_lowercase().ends_with(".lua"))
                    .then(|| path.to_owned()),
            );
            files.insert(path, content);
        }

        let manifest = read_manifest(&files)
            .map_err(|cause| Error::file(format!("{label}/{MANIFEST}"), cause))?;
        let main = match &scripts[..] {
            _ if manifest.main.is_some() => manifest.main,
            _ if files.read(MAIN_FILE).is_ok() => Some(MAIN_FILE.into()),
            [only] if !only.eq_ignore_ascii_case("init.lua") => Some(only.clone()),
            _ => None,
        };
        let name =
            manifest.name.or_else(|| top.split_terminator('/').next_back().map(String::from));
        Ok(Self {
            root: Location::Stored(FileStore(Arc::new(files)), PathBuf::new()),
            name,
            main,
            bytes,
            warnings: Arc::default(),
        })
    }
}

/// What a file manager leaves behind.
fn is_litter(name: &str) -> bool {
    name.starts_with("._") || ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// The folder that all the code is in, with its slash. People zip a folder and not what is in it,
/// and put notes beside it.
fn top_folder(mut paths: Vec<&str>) -> String {
    paths.retain(|path| {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        name.ends_with(".lua") || name == MANIFEST || name == "mod.toml"
    });
    let first = paths.first().copied().unwrap_or_default();
    let folders = first.match_indices('/').map(|(slash, _)| &first[..=slash]);
    let shared = folders.take_while(|folder| paths.iter().all(|path| path.starts_with(folder)));
    shared.last().unwrap_or_default().into()
}

fn read_manifest(files: &MemoryFiles) -> Result<PackManifest, String> {
    let text = text::decode(&files.read(MANIFEST).unwrap_or_default())?;
    let manifest: PackManifest =
        toml::from_str(&text).map_err(|error| error.message().to_owned())?;
    if manifest.format > FORMAT {
        return Err(format!(
            "it has format {}, and this dps reads up to {FORMAT}; update dps",
            manifest.format
        ));
    }
    let holds = |path| confine(path).is_some_and(|parts| files.read(&parts.join("/")).is_ok());
    if let Some(main) = manifest.main.as_deref().filter(|main| !holds(main)) {
        return Err(format!("its main is '{}', which the pack does not hold", abridged(main)));
    }
    Ok(manifest)
}
