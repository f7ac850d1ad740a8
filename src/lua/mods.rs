//! Finding mods, and the order in which they load.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::files::{Files, Folder, Root, is_lua};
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
    optional: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Mod {
    pub name: String,
    pub folder: Folder,
    /// Set for a mod that is one file; any other starts at `init.lua`.
    pub file: Option<PathBuf>,
    pub depends: Vec<String>,
    optional: Vec<String>,
    /// Why it cannot be loaded.
    pub problem: Option<Error>,
}

impl Mod {
    fn at(path: &Path, files: &Files, budget: &Budget) -> Option<Self> {
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (parent, is_file) = (path.parent()?, is_lua(path) && !path.is_dir());
        let mut found = Self {
            name: name_of(&if is_file { path.with_extension("") } else { path.into() }),
            folder: Folder {
                root: Root::Disk(parent.into()),
                label: format!("{}/", name_of(parent)),
            },
            file: is_file.then(|| path.into()),
            depends: Vec::new(),
            optional: Vec::new(),
            problem: None,
        };
        if is_file {
            return Some(found);
        }
        found.folder = Folder {
            root: Root::Disk(path.into()),
            label: format!("{}{}/", found.folder.label, found.name),
        };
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
        let file = self.file.as_ref().and_then(|path| path.file_name());
        self.folder.name(&file.map_or("init.lua".into(), |name| name.to_string_lossy()))
    }

    pub fn lists(&self, name: &str) -> bool {
        self.depends.iter().chain(&self.optional).any(|listed| listed == name)
    }

    fn refuse(&mut self, cause: String) {
        self.problem.get_or_insert(Error::file(self.entry_name(), cause));
    }
}

fn read_manifest(folder: &Folder, files: &Files, budget: &Budget) -> Result<Option<Manifest>> {
    let Some(bytes) = files.read(folder, "mod.toml", budget)? else { return Ok(None) };
    let file = folder.name("mod.toml");
    let text = text::decode(&bytes).map_err(|cause| Error::file(&file, cause))?;
    toml::from_str(&text).map(Some).map_err(|error| {
        let line = 1 + text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|b| *b == b'\n')
            .count();
        Error::file(format!("{file}:{line}"), error.message())
    })
}

/// A script's mods, dependencies first and otherwise by name.
pub fn discover(script: &Script, budget: &Budget) -> Vec<Mod> {
    let paths = script.mod_folders().iter().flat_map(|folder| script.files.list(folder));
    order(paths.filter_map(|path| Mod::at(&path, &script.files, budget)).collect())
}

fn order(mut waiting: Vec<Mod>) -> Vec<Mod> {
    waiting.sort_by(|a, b| a.name.cmp(&b.name));
    let all = waiting.clone();
    for (index, found) in waiting.iter_mut().enumerate() {
        let mut others = all.iter().enumerate().filter(|(other, _)| *other != index);
        if let Some((_, twin)) = others.find(|(_, other)| other.name == found.name) {
            found.refuse(format!("{} is also a mod named '{}'", twin.entry_name(), found.name));
        }
        if let Some(missing) =
            found.depends.iter().find(|name| all.iter().all(|other| other.name != **name))
        {
            found.refuse(format!("it depends on '{missing}', which is not installed"));
        }
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let awaited = |names: &[String]| {
            names.iter().find_map(|name| waiting.iter().position(|other| other.name == *name))
        };
        let is_ready = |found: &Mod| awaited(&found.depends).is_none() || found.problem.is_some();
        // An optional dependency gives way where it would close a circle.
        let next =
            waiting.iter().position(|found| is_ready(found) && awaited(&found.optional).is_none());
        if let Some(next) = next.or_else(|| waiting.iter().position(is_ready)) {
            ordered.push(waiting.remove(next));
            continue;
        }
        // Each is waiting for another, so following them must come round.
        let mut path = vec![0];
        while let Some(next) = awaited(&waiting[path[path.len() - 1]].depends) {
            if let Some(start) = path.iter().position(|seen| *seen == next) {
                path.drain(..start);
                break;
            }
            path.push(next);
        }
        let names: Vec<_> =
            path.iter().chain(&path[..1]).map(|index| waiting[*index].name.clone()).collect();
        path.iter().for_each(|index| {
            waiting[*index].refuse(format!("its dependencies are circular: {}", names.join(" -> ")))
        });
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ordered(mods: &[(&str, &str, &str)]) -> Vec<String> {
        let words = |names: &str| names.split_whitespace().map(String::from).collect();
        let mods = mods.iter().map(|(name, depends, optional)| Mod {
            name: (*name).into(),
            folder: Folder { root: Root::Nowhere, label: format!("{name}/") },
            file: None,
            depends: words(depends),
            optional: words(optional),
            problem: None,
        });
        order(mods.collect())
            .into_iter()
            .map(|found| found.problem.map_or(found.name, |p| p.to_string()))
            .collect()
    }

    #[test]
    fn dependencies_come_first_and_the_rest_go_by_name() {
        assert_eq!(
            ordered(&[("b", "", "z gone"), ("z", "", ""), ("a", "c", ""), ("c", "", "")]),
            ["c", "a", "z", "b"]
        );
        assert_eq!(ordered(&[("a", "b", ""), ("b", "", "a")]), ["b", "a"]);
    }

    #[test]
    fn a_circle_is_named_by_its_members_alone() {
        let circle = "init.lua: its dependencies are circular: hen -> egg -> hen";
        let want = [format!("egg/{circle}"), format!("hen/{circle}"), "a".into()];
        assert_eq!(ordered(&[("a", "hen", ""), ("hen", "egg", ""), ("egg", "hen", "")]), want);
    }
}
