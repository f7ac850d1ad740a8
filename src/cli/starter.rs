//! `dps-run new`: a folder to start from.

use std::path::Path;

use super::new_files;
use crate::base::error::Error;
use crate::lua::options::Options;
use crate::lua::reference;
use crate::output::{Failure, Result};
use crate::package::pack::MAIN_FILE;
use crate::package::script::Script;
use crate::scene::Effect;

const EDITOR_SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.4",
  "runtime.builtin": { "io": "disable", "debug": "disable" },
  "workspace.library": ["types"]
}
"#;

pub fn write(folder: &Path, from: Option<&str>) -> Result<()> {
    let mut files =
        from.map_or(Ok(vec![(MAIN_FILE.into(), include_bytes!("starter.lua").into())]), copy_of)?;
    files.push(("types/dps.lua".into(), reference::definitions().into()));
    files.push((".luarc.json".into(), EDITOR_SETTINGS.into()));
    new_files::write(folder, files)
}

/// A bundled effect, and the files that its top level reads.
fn copy_of(name: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let unknown = || {
        Failure::Usage(format!(
            "--from: {}",
            Error::unknown("effect", name, &Script::bundled_names().collect::<Vec<_>>())
        ))
    };
    let script = Script::bundled(name).ok_or_else(unknown)?;
    Effect::spawn(&script, Options::default())?;
    let used = script.bundled_files_used().into_iter().map(|file| (file.clone(), file));
    let files = std::iter::once((MAIN_FILE.into(), script.name().into())).chain(used);
    Ok(files
        .filter_map(|(copy, original)| Some((copy, Script::bundled_file(&original)?.into())))
        .collect())
}
