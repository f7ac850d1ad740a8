//! Finding an effect's mods.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use dps_common::budget::Budget;

use super::files::{Files, Folder, Root};
use super::location::Location;
use super::manifest;
use super::pack::{Pack, is_pack};
use super::script::Script;
use super::source::folded;
use crate::base::error::Error;

#[derive(Clone, Debug)]
pub struct Mod {
    pub name: String,
    /// Its entry in the folder of mods: a file, a folder or a pack.
    pub home: Location,
    pub is_packed: bool,
    pub folder: Folder,
    /// Set for a mod that is one file; any other starts at `init.lua`.
    pub file: Option<Location>,
    pub version: Option<String>,
    #[cfg(feature = "cli")]
    pub description: Option<String>,
    pub depends: Vec<String>,
    pub optional: BTreeSet<String>,
    /// The only effects that it applies to.
    pub effects: Option<Vec<String>>,
    /// Why it cannot be loaded.
    pub problem: Option<Error>,
}

impl Mod {
    pub fn new(name: String, home: Location, folder: Folder) -> Self {
        Self {
            name,
            home,
            is_packed: Default::default(),
            folder,
            file: Default::default(),
            version: Default::default(),
            #[cfg(feature = "cli")]
            description: Default::default(),
            depends: Default::default(),
            optional: Default::default(),
            effects: Default::default(),
            problem: Default::default(),
        }
    }

    /// `None` for a folder or a zip that holds no mod, such as the assets of the one-file mods
    /// beside it.
    fn of_entry(
        mods: &Location,
        (entry, is_folder): (&OsStr, bool),
        files: &Files,
        budget: &Arc<Budget>,
    ) -> Option<Self> {
        let home = mods.entry(entry);
        let name = entry.to_string_lossy();
        let label = format!("{}/{name}", mods.file_name());
        let stem = Path::new(entry).with_extension("").to_string_lossy().into_owned();
        let own = |root| Folder { root: Root::At(root), label: format!("{label}/") };
        if is_folder {
            return Self::new(name.into(), home.clone(), own(home)).with_manifest(files, budget);
        }
        let plain = Self {
            file: Some(home.clone()),
            is_packed: is_pack(&name),
            ..Self::new(stem, home.clone(), shared_folder(mods))
        };
        if !plain.is_packed {
            return Some(plain);
        }
        match files
            .read_at(&home, &label, budget)
            .map(Option::unwrap_or_default)
            .and_then(|zip| files.open_pack(&zip, budget, || Pack::open(&zip, &label, budget)))
        {
            Ok(pack) => {
                let file = pack.main.and_then(|main| {
                    Some(pack.root.below(super::location::confine(&main)?.join("/")))
                });
                Self {
                    name: pack.name.unwrap_or(plain.name),
                    file,
                    folder: own(pack.root),
                    ..plain
                }
                .with_manifest(files, budget)
            }
            Err(problem) => Some(Self { problem: Some(problem), ..plain }),
        }
    }

    fn with_manifest(self, files: &Files, budget: &Arc<Budget>) -> Option<Self> {
        match manifest::read(&self.folder, files, budget) {
            Ok(None)
                if self.file.is_none()
                    && matches!(files.read(&self.folder, "init.lua", budget), Ok(None)) =>
            {
                None
            }
            Ok(manifest) => {
                let manifest = manifest.unwrap_or_default();
                Some(Self {
                    name: manifest.name.unwrap_or(self.name),
                    version: manifest.version,
                    #[cfg(feature = "cli")]
                    description: manifest.description,
                    depends: manifest.depends,
                    optional: manifest.optional,
                    effects: manifest.effects,
                    ..self
                })
            }
            Err(problem) => Some(Self { problem: Some(problem), ..self }),
        }
    }

    /// How messages call the file that it starts at.
    pub fn entry_name(&self) -> String {
        self.folder.name(&self.file.as_ref().map_or("init.lua".into(), Location::file_name))
    }

    pub fn refuse(&mut self, cause: String) {
        self.problem.get_or_insert(Error::file(self.entry_name(), cause));
    }

    /// Whether its `effects` name this script; `None` if it has none.
    fn is_for(&self, script: &Script) -> Option<bool> {
        let is_it = |name: &String| {
            let name = folded(name);
            let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
            let stem = file.strip_suffix(".lua").or(file.strip_suffix(".zip")).unwrap_or(file);
            let own = folded(script.name());
            stem == folded(script.effect_name())
                || [&own, own.trim_end_matches(".lua")].contains(&&*name)
        };
        Some(self.effects.as_ref()?.iter().any(is_it))
    }
}

/// A folder of mods, as the one-file mods in it see it.
fn shared_folder(mods: &Location) -> Folder {
    Folder { root: Root::At(mods.clone()), label: format!("{}/", mods.file_name()) }
}

/// All in a script's folders of mods. A packed one gives way to a loose one of its name, and one in
/// the script's pack to any other.
pub fn installed(script: &Script, budget: &Arc<Budget>) -> Vec<Mod> {
    let mut found = Vec::new();
    for mods in script.mod_folders() {
        let rank = |found: Mod| ((script.pack_mods.as_ref() == Some(mods), found.is_packed), found);
        match script.files.list(mods) {
            Ok(entries) => found.extend(
                entries
                    .iter()
                    .filter_map(|(name, is_folder)| {
                        Mod::of_entry(mods, (name, *is_folder), &script.files, budget)
                    })
                    .map(rank),
            ),
            // It fails as a mod would, so that the effect goes on.
            Err(problem) => found.push(rank(Mod {
                problem: Some(problem),
                ..Mod::new(mods.file_name(), mods.clone(), shared_folder(mods))
            })),
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    let mut best = HashMap::new();
    found
        .into_iter()
        .filter(|(rank, found)| best.entry(found.name.clone()).or_insert(*rank) == rank)
        .map(|(_, found)| found)
        .collect()
}

#[cfg(feature = "cli")]
pub fn installed_mods(
    script: &Script,
    budget: &Arc<Budget>,
) -> crate::base::error::Result<Vec<String>> {
    Ok(installed(&*script.opened(budget)?, budget).into_iter().map(|found| found.name).collect())
}

/// The mods that apply to a script, in no particular order.
pub fn discover(script: &Script, budget: &Arc<Budget>) -> Vec<Mod> {
    let mut mods = installed(script, budget);
    check_versions(&mut mods);
    let strangers = mods
        .iter()
        .filter(|found| found.is_for(script) == Some(false))
        .map(|found| found.name.clone());
    let unwanted: Vec<_> = strangers.chain(script.without.iter().cloned()).collect();
    let mods = leave_out(mods, &unwanted);
    if script.is_nested { only_those_for(script, mods) } else { mods }
}

/// Leaves bare names in `depends` and `optional`, and refuses the mods whose requirements are not
/// met.
fn check_versions(mods: &mut [Mod]) {
    let versions: HashMap<_, _> =
        mods.iter().map(|found| (found.name.clone(), found.version.clone())).collect();
    let mut spellings: Vec<_> = versions.keys().map(|name| (folded(name), name)).collect();
    spellings.sort();
    let spellings: HashMap<_, _> = spellings.into_iter().collect();
    // An installed mod's own spelling of a name, in whatever letter case that is given.
    let installed = |name: &str| {
        let exact = versions.get_key_value(name).map(|(name, _)| name);
        exact.or(spellings.get(&folded(name)).copied())
    };
    for found in mods {
        let mut problems = Vec::new();
        let mut bare = |entry: &String| {
            // A mod's own name may look like a requirement.
            let split = manifest::split_requirement(entry).filter(|_| installed(entry).is_none());
            let name = split.map_or(&**entry, |(name, _)| name);
            let Some(name) = installed(name) else { return name.into() };
            problems.extend(split.and_then(|(_, requirement)| {
                manifest::check_requirement(name, requirement, versions[name].as_deref()).err()
            }));
            name.clone()
        };
        found.depends = found.depends.iter().map(&mut bare).collect();
        found.optional = found.optional.iter().map(&mut bare).collect();
        problems.into_iter().for_each(|cause| found.refuse(cause));
    }
}

/// An effect within another gets the mods that name it or came in its pack, and what those depend
/// on.
fn only_those_for(script: &Script, mut mods: Vec<Mod>) -> Vec<Mod> {
    let is_own = |found: &Mod| {
        script
            .pack_mods
            .as_ref()
            .is_some_and(|own| own.entry(found.home.file_name().as_ref()) == found.home)
    };
    let by_name: HashMap<_, _> = mods.iter().map(|found| (&found.name, found)).collect();
    let mut wanted: HashSet<String> = HashSet::new();
    let mut next: Vec<_> =
        mods.iter().filter(|found| found.is_for(script) == Some(true) || is_own(found)).collect();
    while let Some(found) = next.pop() {
        if wanted.insert(found.name.clone()) {
            next.extend(found.depends.iter().filter_map(|name| by_name.get(name)));
        }
    }
    mods.retain(|found| wanted.contains(&found.name));
    mods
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
    let mut gone = BTreeSet::new();
    let mut next = names.to_vec();
    while let Some(name) = next.pop() {
        next.extend(dependents.remove(&name).into_iter().flatten());
        gone.insert(name);
    }
    mods.retain(|found| !gone.contains(&found.name));
    mods
}
