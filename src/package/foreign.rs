//! Another tool's effect, which is imported as it is loaded.

use std::sync::Arc;

use dps_common::budget::Budget;

use super::files::{Files, Folder};
use super::pack::Pack;
use crate::base::error::{Error, Result};

/// The folders that its textures may come from: its own, and then those above it.
pub struct Folders<'a> {
    pub files: &'a Files,
    pub folders: &'a [Folder],
    pub budget: &'a Arc<Budget>,
}

impl dps_import::Surroundings for Folders<'_> {
    fn folders(&self) -> usize {
        self.folders.len()
    }

    fn read(&self, up: usize, path: &str) -> Result<Option<Arc<[u8]>>, String> {
        self.files.read(&self.folders[up], path, self.budget).map_err(|cause| cause.to_string())
    }
}

impl From<dps_import::ImportError> for Error {
    fn from(error: dps_import::ImportError) -> Self {
        match error {
            dps_import::ImportError::File { file, cause } => Self::File { file, cause },
            dps_import::ImportError::Overrun(overrun) => overrun.into(),
        }
    }
}

/// What `dps-run import` would write.
pub fn import(name: &str, bytes: &[u8], folders: &Folders) -> Result<Pack> {
    let imported = dps_import::convert(name, bytes, None, folders, folders.budget)?;
    let files = imported
        .textures
        .into_iter()
        .chain([(super::pack::MAIN_FILE.into(), imported.script.into())]);
    Ok(Pack::of_script(
        files,
        imported.warnings.iter().map(|warning| format!("{name}: {warning}")).collect(),
    ))
}
