//! Another tool's effect, which is imported as it is loaded.

use std::sync::Arc;

use super::files::{Files, Folder};
use super::pack::Pack;
use crate::base::error::Result;
use crate::base::limits::Budget;

pub fn is_foreign(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| {
        ["pex", "plist", "p", "tscn"].iter().any(|known| own.eq_ignore_ascii_case(known))
    })
}

/// The folders that its textures may come from: its own, and then those above it.
#[cfg_attr(not(feature = "import"), expect(dead_code))]
pub struct Folders<'a> {
    pub files: &'a Files,
    pub folders: &'a [Folder],
    pub budget: &'a Arc<Budget>,
}

#[cfg(feature = "import")]
impl crate::import::Surroundings for Folders<'_> {
    fn folders(&self) -> usize {
        self.folders.len()
    }

    fn read(&self, up: usize, path: &str) -> Result<Option<Arc<[u8]>>> {
        self.files.read(&self.folders[up], path, self.budget)
    }
}

/// What `dps-run import` would write.
#[cfg(feature = "import")]
pub fn import(name: &str, bytes: &[u8], folders: &Folders) -> Result<Pack> {
    let imported = crate::import::convert(name, bytes, None, folders, folders.budget)?;
    let files = imported
        .textures
        .into_iter()
        .chain([(super::pack::MAIN_FILE.into(), imported.script.into())]);
    Ok(Pack::of_script(
        files,
        imported.warnings.iter().map(|warning| format!("{name}: {warning}")).collect(),
    ))
}

#[cfg(not(feature = "import"))]
pub fn import(name: &str, _: &[u8], _: &Folders) -> Result<Pack> {
    Err(crate::base::error::Error::file(
        name,
        "this build of dps cannot import it; convert it with 'dps-run import'",
    ))
}
