//! Finding mods, and reading their manifests.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::Path;

use serde::Deserialize;

use super::files::{Files, Folder, Root};
use super::location::Location;
use super::script::Script;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::text;

/// `mod.toml`. The version and description are for people.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manifest {
    name: Option<String>,
    version: Option<toml::Value>,
    description: Option<String>,
    depends: Vec<String>,
    optional: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct Mod {
    pub name: String,
    pub folder: Folder,
    /// Set for a mod that is one file; any other starts at `init.lua`.
    pub file: Option<Location>,
    pub depends: Vec<String>,
    pub optional: BTreeSet<String>,
    /// Why it cannot be loaded.
    pub problem: Option<Error>,
}

impl Mod {
    fn new(name: String, folder: Folder, file: Option<Location>) -> Self {
        Self { name, folder, file, depends: Vec::new(), optional: BTreeSet::new(), problem: None }
    }

    fn from_file(mods: &Location, file: &OsStr) -> Self {
        let name = Path::new(file).with_extension("").to_string_lossy().into();
        Self::new(name, shared_folder(mods), Some(mods.entry(file)))
    }

    fn from_folder(mods: &Location, name: &OsStr, files: &Files, budget: &Budget) -> Option<Self> {
        let (root, name) = (Root::At(mods.entry(name)), name.to_string_lossy());
        let label = format!("{}/{name}/", name_of(mods));
        let mut found = Self::new(name.into(), Folder { root, label }, None);
        match read_manifest(&found.folder, files, budget) {
            // A folder with neither file holds assets or modules of the one-file mods beside it.
            Ok(None) if matches!(files.read(&found.folder, "init.lua", budget), Ok(None)) => {
                return None;
            }
            Ok(manifest) => {
                let Manifest { name, depends, optional, .. } = manifest.unwrap_or_default();
                found = Self { name: name.unwrap_or(found.name), depends, optional, ..found };
            }
            Err(problem) => found.problem = Some(problem),
        }
        Some(found)
    }

    /// How messages call the file that it starts at.
    pub fn entry_name(&self) -> String {
        self.folder.name(&self.file.as_ref().map_or("init.lua".into(), name_of))
    }

    pub fn refuse(&mut self, cause: String) {
        self.problem.get_or_insert(Error::file(self.entry_name(), cause));
    }
}

fn name_of(location: &Location) -> String {
    location.path().file_name().unwrap_or_default().to_string_lossy().into()
}

/// A folder of mods, as the one-file mods in it see it.
fn shared_folder(mods: &Location) -> Folder {
    Folder { root: Root::At(mods.clone()), label: format!("{}/", name_of(mods)) }
}

fn read_manifest(folder: &Folder, files: &Files, budget: &Budget) -> Result<Option<Manifest>> {
    let Some(bytes) = files.read(folder, "mod.toml", budget)? else { return Ok(None) };
    let file = folder.name("mod.toml");
    let text = text::decode(&bytes).map_err(|cause| Error::file(&file, cause))?;
    toml::from_str(&text).map(Some).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count();
        // Text that is pasted from a web page has these, and they cannot be seen.
        let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
        let hint = match text.lines().nth(line) {
            Some(text) if text.contains(is_odd_space) => "; the line has a no-break or wide space",
            _ => "",
        };
        Error::file(format!("{file}:{}", line + 1), error.message().to_owned() + hint)
    })
}

/// A script's mods, in no particular order.
pub fn discover(script: &Script, budget: &Budget) -> Vec<Mod> {
    let mut found = Vec::new();
    for mods in script.mod_folders() {
        match script.files.list(mods) {
            Ok(entries) => found.extend(entries.iter().filter_map(|(name, is_folder)| {
                if *is_folder {
                    Mod::from_folder(mods, name, &script.files, budget)
                } else {
                    Some(Mod::from_file(mods, name))
                }
            })),
            // It fails as a mod would, so that the effect goes on.
            Err(problem) => found.push(Mod {
                problem: Some(problem),
                ..Mod::new(name_of(mods), shared_folder(mods), None)
            }),
        }
    }
    leave_out(found, &script.without)
}

/// Takes out the mods with these names, and those that depend on them.
fn leave_out(mut mods: Vec<Mod>, names: &[String]) -> Vec<Mod> {
    let mut dependents = HashMap::<_, Vec<_>>::new();
    for found in mods.iter().filter(|_| !names.is_empty()) {
        found
            .depends
            .iter()
            .for_each(|name| dependents.entry(name.clone()).or_default().push(found.name.clone()));
    }
    let (mut gone, mut next) = (BTreeSet::new(), names.to_vec());
    while let Some(name) = next.pop() {
        next.extend(dependents.remove(&name).into_iter().flatten());
        gone.insert(name);
    }
    mods.retain(|found| !gone.contains(&found.name));
    mods
}
