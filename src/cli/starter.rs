//! `dps-run new`: a folder to start from.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::base::error::Error;
use crate::host::{Failure, Result};
use crate::lua::{Effect, Options, Script, reference};

pub const MAIN_FILE: &str = "effect.lua";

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
    if let Some((name, _)) =
        files.iter().find(|(name, _)| folder.join(name).symlink_metadata().is_ok())
    {
        return Err(Failure::file(&folder.join(name), "it exists already, so nothing was written"));
    }
    for (name, content) in files {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(&content));
        written.map_err(|cause| Failure::file(&path, cause))?;
    }
    _ = writeln!(std::io::stderr(), "Now run: dps-run {}", folder.join(MAIN_FILE).display());
    Ok(())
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
