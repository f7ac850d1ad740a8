//! The files that go into a pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text;
use glob::{MatchOptions, Pattern};

use super::files::{Files, Folder, Root};
use super::location::{Location, confine};
use super::mods::{Mod, discover, installed};
use super::pack::{FORMAT, MANIFEST, MOST_FILES};
use super::script::Script;
use super::source::folded;
use super::tokens::{Token, tokens};
use crate::base::error::{Error, Result};

/// How the names of a licence and its like begin.
const LICENCES: [&str; 7] =
    ["license", "licence", "copying", "notice", "credits", "ofl", "unlicense"];
/// What comes just before the name of a file in the code that reads it.
const READERS: [&str; 7] =
    ["require", "dofile", "LoadTexture", "LoadMesh", "LoadShader", "LoadEffect", "font"];

#[derive(Default)]
pub struct GatheredFiles {
    /// By their paths in the pack.
    pub contents: BTreeMap<String, Arc<[u8]>>,
    /// What was in a folder, and is of no kind that dps reads.
    pub passed_over: BTreeSet<String>,
    /// What the effect reads, and a pattern kept out.
    pub excluded_but_read: BTreeSet<String>,
}

pub struct Gatherer<'a> {
    budget: &'a Arc<Budget>,
    excluded: &'a [Pattern],
    gathered: GatheredFiles,
    /// The paths so far, by their folded forms.
    spellings: BTreeMap<String, String>,
}

fn is_of_known_kind(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    Script::may_read(&name) || LICENCES.iter().any(|start| name.starts_with(start))
}

/// The files that some code reads by a name that it spells out, perhaps too late for a brief run to
/// see.
fn plainly_read(source: &[u8]) -> Vec<String> {
    let source = text::normalize(source).unwrap_or_default();
    let mut names = Vec::new();
    let mut reader = None;
    let mut tokens = tokens(&source).map(|(token, _)| token).peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => reader = READERS.into_iter().find(|name| name.as_bytes() == word),
            Token::Symbol(b'(' | b'=') => {}
            Token::Text(name) if !matches!(tokens.peek(), Some(Token::Symbol(b'.'))) => {
                let name = String::from_utf8_lossy(&name);
                let module = name.replace('.', "/");
                match reader.take() {
                    Some("require") => {
                        names.extend([format!("{module}.lua"), module + "/init.lua"])
                    }
                    Some(_) => names.push(name.into()),
                    None => {}
                }
            }
            _ => reader = None,
        }
    }
    names
}

impl<'a> Gatherer<'a> {
    /// A pattern is matched against a path in the pack, against each folder on it, and against
    /// their names.
    pub fn new(budget: &'a Arc<Budget>, excluded: &'a [Pattern]) -> Self {
        Self { budget, excluded, gathered: GatheredFiles::default(), spellings: BTreeMap::new() }
    }

    fn is_excluded(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::default() };
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        let mut candidates = folders.chain([path]).chain(path.split('/'));
        candidates.any(|name| self.excluded.iter().any(|own| own.matches_with(name, options)))
    }

    /// Tells whether it is new.
    fn add(&mut self, path: String, content: Arc<[u8]>) -> Result<bool> {
        if let Some(earlier) = self.spellings.get(&folded(&path)) {
            let cause = format!("a pack cannot hold both this and '{earlier}'; rename one");
            let is_same = self.gathered.contents[earlier] == content;
            return if is_same { Ok(false) } else { Err(Error::file(path, cause)) };
        }
        self.spellings.insert(folded(&path), path.clone());
        self.gathered.contents.insert(path, content);
        Error::check_limit(self.spellings.len(), MOST_FILES, "files in a pack").map(|()| true)
    }

    /// All in a folder that is not hidden or excluded, and that `takes`.
    fn add_folder(
        &mut self,
        files: &Files,
        folder: &Folder,
        prefix: &str,
        mut takes: impl FnMut(&str) -> bool,
    ) -> Result<()> {
        let is_wanted = |name: &str| !self.is_excluded(&format!("{prefix}{name}"));
        for name in files.walk(folder, is_wanted)?.into_iter().filter(|name| takes(name)) {
            if let Some(content) = files.read(folder, &name, self.budget)? {
                self.add(format!("{prefix}{name}"), content)?;
            }
        }
        Ok(())
    }

    /// Those of `names` that are files, and what their code plainly reads in turn.
    fn add_read(
        &mut self,
        files: &Files,
        folder: &Folder,
        prefix: &str,
        mut names: Vec<String>,
    ) -> Result<()> {
        while let Some(name) = names.pop() {
            let Some(name) = confine(&name).map(|parts| parts.join("/")) else { continue };
            let content = match files.read(folder, &name, self.budget) {
                Ok(Some(content)) => content,
                Ok(None) | Err(Error::File { .. }) => continue,
                Err(error) => return Err(error),
            };
            let path = format!("{prefix}{name}");
            if self.is_excluded(&path) {
                self.gathered.excluded_but_read.insert(path);
            } else if self.add(path, content.clone())? && folded(&name).ends_with(".lua") {
                // A module names files from the script's folder, and an effect from its own.
                let own_folder = name.rfind('/').map_or("", |slash| &name[..=slash]);
                for read in plainly_read(&content) {
                    names.extend([format!("{own_folder}{read}"), read]);
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, name: &str, main: Option<&str>) -> GatheredFiles {
        let line =
            |(key, text): (&str, &str)| format!("{key} = {}\n", serde_json::Value::from(text));
        let lines: String =
            [("name", name)].into_iter().chain(main.map(|main| ("main", main))).map(line).collect();
        let manifest = format!("format = {FORMAT}\n{lines}");
        let GatheredFiles { contents, passed_over, .. } = &mut self.gathered;
        contents.insert(MANIFEST.into(), manifest.into_bytes().into());
        passed_over.retain(|name| !self.spellings.contains_key(&folded(name)));
        self.gathered
    }

    /// A script with its mods, and all that its runs so far have read. If it `owns_folder`, the
    /// rest of that too, but for the pack itself, which is to be at `output`.
    pub fn script(
        mut self,
        script: &Script,
        owns_folder: bool,
        output: &Path,
    ) -> Result<GatheredFiles> {
        let script = script.opened(self.budget)?;
        let files = &*script.files;
        let folder = script.folder();
        let homes: BTreeSet<_> = installed(&script, self.budget)
            .iter()
            .map(|found| folded(&found.home.file_name()))
            .collect();
        let is_in_mod = |within_mods: &str| {
            homes.contains(&folded(within_mods.split('/').next().unwrap_or_default()))
        };
        let is_own = |name: &str| !folded(name).strip_prefix("mods/").is_some_and(is_in_mod);
        let used = files.used();

        let text = script.text(self.budget)?;
        self.add(script.name().into(), text.clone())?;
        if owns_folder || script.pack_mods.is_some() {
            let itself = within(&folder, output);
            let mut passed_over = BTreeSet::new();
            self.add_folder(files, &folder, "", |name| {
                let is_candidate =
                    is_own(name) && name != MANIFEST && Some(name) != itself.as_deref();
                let is_known = script.pack_mods.is_some() || is_of_known_kind(name);
                passed_over.extend((is_candidate && !is_known).then(|| name.to_owned()));
                is_candidate && is_known
            })?;
            self.gathered.passed_over = passed_over;
        }
        let read = used.iter().filter(|name| is_own(name)).cloned().chain(plainly_read(&text));
        self.add_read(files, &folder, "", read.collect())?;

        for found in discover(&script, self.budget) {
            // Mods of one file share their folder.
            let beside = used.iter().filter_map(|name| name.strip_prefix(&found.folder.label));
            let beside = beside.filter(|name| !is_in_mod(name)).map(String::from);
            self.add_mod(files, &found, beside)?;
        }
        Ok(self.finish(script.effect_name(), Some(script.name())))
    }

    /// `beside` is what has been read in the folder that a mod of one file lies in.
    fn add_mod(
        &mut self,
        files: &Files,
        found: &Mod,
        beside: impl Iterator<Item = String>,
    ) -> Result<()> {
        let path = format!("mods/{}", found.home.file_name());
        if self.is_excluded(&path) {
            return Ok(());
        }
        found.problem.clone().map_or(Ok(()), Err)?;
        if found.file.is_none() && !found.is_packed {
            return self.add_folder(files, &found.folder, &format!("{path}/"), |_| true);
        }
        let content = files.read_at(&found.home, &path, self.budget)?.unwrap_or_default();
        if !found.is_packed {
            let names = beside.chain(plainly_read(&content)).collect();
            self.add_read(files, &found.folder, "mods/", names)?;
        }
        self.add(path, content).map(drop)
    }

    /// A mod's whole folder, but for the pack itself, which is to be at `output`.
    pub fn mod_folder(mut self, path: &Path, output: &Path) -> Result<GatheredFiles> {
        let root = Location::Named(path.canonicalize().unwrap_or(path.into()));
        let name = root.file_name();
        let folder = Folder { root: Root::At(root), label: format!("{name}/") };
        let itself = within(&folder, output);
        self.add_folder(&Files::default(), &folder, "", |name| Some(name) != itself.as_deref())?;
        Ok(self.finish(&name, None))
    }
}

/// A file's name in a folder on disk, if it is there.
fn within(folder: &Folder, file: &Path) -> Option<String> {
    let Root::At(Location::Named(root)) = &folder.root else { return None };
    let root = root.canonicalize().ok()?;
    let file = file.canonicalize().ok()?;
    Some(file.strip_prefix(root).ok()?.to_string_lossy().replace('\\', "/"))
}
