//! `mod.toml`, and the versions that it asks for.

use std::collections::BTreeSet;
use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text;
use dps_common::text::abridged;
use semver::{Version, VersionReq};
use serde::Deserialize;
use toml::de::DeTable;

use super::files::{Files, Folder};
use crate::base::error::{Error, Result};

const KEYS: [&str; 6] = ["name", "version", "description", "depends", "optional", "effects"];
/// What other tools call `depends`.
const LIKE_DEPENDS: [&str; 2] = ["dependencies", "requires"];

/// Other keys, such as `author`, are for people.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ModManifest {
    pub name: Option<String>,
    #[serde(skip)]
    pub version: Option<String>,
    pub description: Option<String>,
    pub depends: Vec<String>,
    pub optional: BTreeSet<String>,
    pub effects: Option<Vec<String>>,
}

pub fn read(folder: &Folder, files: &Files, budget: &Arc<Budget>) -> Result<Option<ModManifest>> {
    let Some(bytes) = files.read(folder, "mod.toml", budget)? else { return Ok(None) };
    let file = folder.name("mod.toml");
    let text = text::decode(&bytes).map_err(|cause| Error::file(&file, cause))?;
    let refuse = |at: usize, cause: &str| {
        let line = text.bytes().take(at).filter(|byte| *byte == b'\n').count();
        // Text that is pasted from a web page has these, and they cannot be seen.
        let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
        let hint = match text.lines().nth(line) {
            Some(text) if text.contains(is_odd_space) => "; the line has a no-break or wide space",
            _ => "",
        };
        Error::file(format!("{file}:{}", line + 1), format!("{cause}{hint}"))
    };
    let broken =
        |error: toml::de::Error| refuse(error.span().map_or(0, |span| span.start), error.message());
    let mut manifest: ModManifest = toml::from_str(&text).map_err(broken)?;
    for (key, value) in DeTable::parse(&text).map_err(broken)?.get_ref() {
        let name = &**key.get_ref();
        if name == "version" {
            // As it is written, since the number 1.10 is 1.1.
            let written = value.get_ref().as_str().or(text.get(value.span()));
            manifest.version = written.map(String::from);
        } else if let Some(meant) = mistaken_for(name) {
            let cause = format!("unknown field `{}`; did you mean `{meant}`?", abridged(name));
            return Err(refuse(key.span().start, &cause));
        }
    }
    Ok(Some(manifest))
}

/// The key that an unknown one was probably meant to be, so that to pass over it would be wrong.
fn mistaken_for(key: &str) -> Option<&'static str> {
    let lowercase = key.to_lowercase();
    let is_near = |known: &&str| strsim::osa_distance(&lowercase, known) <= known.len() / 5;
    match key {
        _ if KEYS.contains(&key) || key.len() > 20 => None,
        _ if LIKE_DEPENDS.contains(&&*lowercase) => Some("depends"),
        _ => KEYS.into_iter().find(is_near),
    }
}

/// Parts `"crackle >= 1.2"` into the name and the requirement, if it has one.
pub fn split_requirement(entry: &str) -> Option<(&str, &str)> {
    let starts = |&(at, character): &(usize, char)| {
        "<>=^~*".contains(character) || character.is_ascii_digit() && entry[..at].ends_with(' ')
    };
    let (name, requirement) = entry.split_at(entry.char_indices().find(starts)?.0);
    Some((name.trim(), requirement.trim()))
}

/// The error says why the mod `name`, of this version, will not do.
pub fn check_requirement(
    name: &str,
    requirement: &str,
    version: Option<&str>,
) -> Result<(), String> {
    let wanted = VersionReq::parse(requirement).map_err(|cause| {
        format!("'{requirement}', which it asks of '{name}', is no version requirement: {cause}")
    })?;
    // People leave out the zeros at the end.
    let parse = |text: &str| {
        ["", ".0", ".0.0"].iter().find_map(|end| {
            Version::parse(&format!("{}{end}", text.trim().trim_start_matches('v'))).ok()
        })
    };
    match version {
        _ if wanted == VersionReq::STAR
            || version.and_then(parse).is_some_and(|found| wanted.matches(&found)) =>
        {
            Ok(())
        }
        Some(found) => Err(format!(
            "it needs '{name}' {requirement}, and the version that is installed is {found}"
        )),
        None => Err(format!(
            "it needs '{name}' {requirement}, and the one that is installed has no version"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirements_mean_what_they_do_in_cargo() {
        let holds = |entry, version| {
            split_requirement(entry).is_some_and(|(name, wanted)| {
                name == "mp3" && check_requirement(name, wanted, Some(version)).is_ok()
            })
        };
        assert!(
            holds("mp3 >= 1.2", "1.10")
                && holds("mp3 1.2", "1.3.1")
                && holds("mp3>=1, <3", "2")
                && holds("mp3 *", "beta")
        );
        assert!(
            !holds("mp3 >= 1.2", "1.0")
                && !holds("mp3 1.2", "2.0")
                && !holds("mp3 >= x", "1")
                && !holds("mp3", "1")
        );
    }
}
