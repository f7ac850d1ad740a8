//! The files that go into a pack.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::files::{Files, Folder, Root};
use super::location::{Location, confine};
use super::mods::discover;
use super::pack::{FORMAT, MANIFEST, MOST_FILES};
use super::script::Script;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::text;
use crate::lua::literal::{Token, tokens};

/// By their paths in the pack.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

struct Gatherer<'a> {
    files: &'a Files,
    budget: &'a Budget,
    contents: Contents,
    bytes: usize,
}

impl Gatherer<'_> {
    fn add(&mut self, path: String, content: Arc<[u8]>) -> Result<()> {
        self.bytes += content.len();
        self.bytes -= self.contents.insert(path, content).map_or(0, |earlier| earlier.len());
        self.budget.afford(self.bytes)?;
        Error::check_limit(self.contents.len(), MOST_FILES, "files in a pack")
    }

    /// All in a folder that is not hidden, and is not called `skipped`.
    fn add_whole(&mut self, folder: &Folder, prefix: &str, skipped: &str) -> Result<()> {
        for name in self.files.walk(folder, "")?.into_iter().filter(|name| name != skipped) {
            self.files
                .read(folder, &name, self.budget)?
                .map_or(Ok(()), |content| self.add(format!("{prefix}{name}"), content))?;
        }
        Ok(())
    }

    /// Those of `names` that are files, and the files that their Lua names in turn. A brief run does not meet them all.
    fn add_named(&mut self, folder: &Folder, prefix: &str, mut names: Vec<String>) -> Result<()> {
        let mut tried = BTreeSet::new();
        while let Some(name) = names.pop() {
            let Some(name) = confine(&name)
                .map(|parts| parts.join("/"))
                .filter(|name| tried.insert(name.to_lowercase()))
            else {
                continue;
            };
            let Ok(Some(content)) = self.files.read(folder, &name, self.budget) else { continue };
            if name.to_lowercase().ends_with(".lua") {
                names.extend(self.named_in(folder, &name, &content));
            }
            self.add(format!("{prefix}{name}"), content)?;
        }
        Ok(())
    }

    /// Whatever a string in a file could be the name of: a file, a module, or the start of a name in a folder.
    fn named_in(&self, folder: &Folder, file: &str, source: &[u8]) -> Vec<String> {
        let (source, mut names) = (text::normalize(source).unwrap_or_default(), Vec::new());
        let strings = tokens(&source).filter_map(|(token, _)| {
            if let Token::Text(text) = token { String::from_utf8(text).ok() } else { None }
        });
        let own_folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
        for string in
            strings.filter(|string| (1..256).contains(&string.len())).collect::<BTreeSet<_>>()
        {
            for start in BTreeSet::from(["", own_folder]) {
                let (name, module) = (
                    format!("{start}{}", string.replace('\\', "/")),
                    format!("{start}{}", string.replace('.', "/")),
                );
                let is_file = matches!(self.files.read(folder, &name, self.budget), Ok(Some(_)));
                if let Some((inner, _)) = name.rsplit_once('/').filter(|(inner, _)| {
                    !is_file && inner.len() > start.len() && !inner.contains('.')
                }) {
                    names.extend(
                        self.files.walk(folder, inner).unwrap_or_default().into_iter().filter(
                            |other| other.starts_with(name.split('%').next().unwrap_or_default()),
                        ),
                    );
                }
                names.extend([name, format!("{module}.lua"), format!("{module}/init.lua")]);
            }
        }
        names
    }

    fn finish(mut self, name: &str, main: Option<&str>) -> Result<Contents> {
        let line =
            |(key, text): (&str, &str)| format!("{key} = {}\n", serde_json::Value::from(text));
        let lines: String =
            [("name", name)].into_iter().chain(main.map(|main| ("main", main))).map(line).collect();
        self.add(MANIFEST.into(), format!("format = {FORMAT}\n{lines}").into_bytes().into())?;
        Ok(self.contents)
    }
}

/// A script with its mods, all that its runs so far have read, and all that its code names.
pub fn of_script(script: &Script, budget: &Budget) -> Result<Contents> {
    let script = script.opened(budget)?;
    let mut gatherer =
        Gatherer { files: &script.files, budget, contents: Contents::new(), bytes: 0 };
    let (folder, text) = (script.folder(), script.text(budget)?);
    let mut names = gatherer.named_in(&folder, "", &text);
    names.extend(script.files.used().into_iter().filter(|name| !name.starts_with("mods/")));
    gatherer.add_named(&folder, "", names)?;
    gatherer.add(script.name().into(), text)?;
    for found in discover(&script, budget) {
        found.problem.clone().map_or(Ok(()), Err)?;
        match found.file.as_ref().filter(|_| !found.is_packed) {
            Some(file) => {
                let (name, content) = (
                    file.file_name(),
                    script.files.read_at(file, &found.entry_name(), budget)?.unwrap_or_default(),
                );
                let names = gatherer.named_in(&found.folder, "", &content);
                gatherer.add_named(&found.folder, "mods/", names)?;
                gatherer.add(format!("mods/{name}"), content)?;
            }
            None if found.is_packed => gatherer.add(
                format!("mods/{}", found.home.file_name()),
                script.files.read_at(&found.home, &found.name, budget)?.unwrap_or_default(),
            )?,
            None => gatherer.add_whole(
                &found.folder,
                &format!("mods/{}/", found.home.file_name()),
                "",
            )?,
        }
    }
    gatherer.finish(script.effect_name(), Some(script.name()))
}

/// A mod's whole folder, but for the pack itself, which is to be at `output`.
pub fn of_mod(path: &Path, output: &Path, budget: &Budget) -> Result<Contents> {
    let [path, output] = [path, output].map(|path| path.canonicalize().unwrap_or(path.into()));
    let (files, root) = (Files::default(), Location::Named(path.clone()));
    let mut gatherer = Gatherer { files: &files, budget, contents: Contents::new(), bytes: 0 };
    let (name, skipped) = (
        root.file_name(),
        output.strip_prefix(&path).unwrap_or(&output).to_string_lossy().replace('\\', "/"),
    );
    gatherer.add_whole(
        &Folder { root: Root::At(root), label: format!("{name}/") },
        "",
        &skipped,
    )?;
    gatherer.finish(&name, None)
}
