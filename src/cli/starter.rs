//! `dps-run new`: a folder to start from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::console;
use crate::base::error::Error;
use crate::lua::{Effect, MAIN_FILE, Options, Script, reference};
use crate::output::{Failure, Result};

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
    let mut made = Vec::new();
    for (name, content) in files {
        let path = folder.join(name);
        if let Err(cause) = create(&path, &content, &mut made) {
            for own in made.iter().rev() {
                _ = fs::remove_file(own).or_else(|_| fs::remove_dir(own));
            }
            return Err(Failure::file(&path, format!("{cause}, so nothing was written")));
        }
    }
    console::note(&format!("Now run: dps-run {}", console::name_of(&folder.join(MAIN_FILE))));
    Ok(())
}

/// Writes a new file and its missing folders, and lists each in `made`, outermost first.
fn create(path: &Path, content: &[u8], made: &mut Vec<PathBuf>) -> io::Result<()> {
    let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    for folder in folders.collect::<Vec<_>>().into_iter().rev().filter(|folder| !folder.is_dir()) {
        fs::create_dir(folder)?;
        made.push(folder.into());
    }
    let mut file = File::create_new(path)?;
    made.push(path.into());
    file.write_all(content)?;
    // Some file systems say only now that they are full.
    file.sync_all()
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
