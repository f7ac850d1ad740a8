//! Writing the edited script, and the files that it needs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dps_common::budget::Budget;

use crate::output::staged::Staged;
use crate::output::{Failure, Result};
use crate::package::script::Script;

/// The file that Save goes to. Any other script needs Save As.
pub fn writable(script: &Script) -> Option<&Path> {
    script
        .own_file()
        .filter(|path| !path.metadata().is_ok_and(|file| file.permissions().readonly()))
}

fn stage(path: &Path, bytes: &[u8]) -> Result<Staged> {
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(Failure::file(path, "it is read-only"));
    }
    let staged = Staged::new(path)?;
    staged.write(|file| file.write_all(bytes).map_err(|cause| staged.failed(cause)))?;
    Ok(staged)
}

/// Writes nothing if the file holds something else than `stored`, and then returns that.
pub fn save(path: &Path, stored: &[u8], text: &[u8]) -> Result<Option<Arc<[u8]>>> {
    let staged = stage(path, text)?;
    // As late as can be, so that an editor's save is not lost.
    match std::fs::read(path) {
        Ok(theirs) if theirs != stored && theirs != text => Ok(Some(theirs.into())),
        _ => staged.commit().map(|()| None),
    }
}

/// The files that the script has read go with it, unless they are there already.
pub fn save_as(script: &Script, path: &Path, text: &[u8]) -> Result<()> {
    let budget = Budget::unlimited();
    let opened = script.opened(&budget).map_err(|cause| Failure::Script(cause.into()))?;
    let folder = opened.folder();
    let mut staged = Vec::new();
    for name in opened.files_used().into_iter().filter(|name| name != opened.name()) {
        let Ok(Some(bytes)) = opened.files.read(&folder, &name, &budget) else { continue };
        let copy = path.with_file_name(name);
        match std::fs::read(&copy) {
            Ok(there) if *there == *bytes => {}
            Ok(_) => {
                return Err(Failure::file(
                    &copy,
                    "the effect needs another file of this name, so choose another folder",
                ));
            }
            Err(_) => staged.push(stage(&copy, &bytes)?),
        }
    }
    staged.push(stage(path, text)?);
    staged.into_iter().try_for_each(Staged::commit)
}

/// The name by which a script can load a file. One from outside its folder is copied into that.
pub fn bring_in(script: &Path, file: &Path) -> Result<String> {
    let real = |path: &Path| path.canonicalize().map_err(|cause| Failure::file(path, cause));
    let folder = real(script.parent().unwrap_or(script))?;
    let mut file = real(file)?;
    if !file.starts_with(&folder) {
        file = copy_into(&folder, &file)?;
    }
    let parts = file.strip_prefix(&folder).unwrap_or(&file).iter().map(|part| part.to_str());
    let parts: Option<Vec<&str>> = parts.collect();
    parts
        .map(|parts| parts.join("/"))
        .ok_or_else(|| Failure::file(&file, "its name is not Unicode"))
}

/// Under its own name, or with a number after that if another file has it.
fn copy_into(folder: &Path, file: &Path) -> Result<PathBuf> {
    if !file.is_file() {
        return Err(Failure::file(file, "it is not an ordinary file"));
    }
    let bytes = std::fs::read(file).map_err(|cause| Failure::file(file, cause))?;
    let [stem, extension] =
        [file.file_stem(), file.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
    let mut copies = numbers.map(|number| folder.join(format!("{stem}{number}.{extension}")));
    let is_fit = |copy: &PathBuf| {
        copy.symlink_metadata().is_err()
            || copy.is_file() && std::fs::read(copy).is_ok_and(|there| there == bytes)
    };
    let copy = copies.find(is_fit).unwrap_or_default();
    if !copy.exists() {
        stage(&copy, &bytes)?.commit()?;
    }
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Effect, Options};

    #[test]
    fn a_save_from_elsewhere_is_not_written_over() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.lua");
        fs::write(&file, "theirs").unwrap();
        assert_eq!(save(&file, b"old", b"mine").unwrap().as_deref(), Some(&b"theirs"[..]));
        assert_eq!(save(&file, b"theirs", b"mine").unwrap(), None);
        assert_eq!(fs::read(&file).unwrap(), b"mine");
    }

    #[test]
    fn a_bundled_effect_is_saved_with_its_files_and_replaces_no_other() {
        let script = Script::bundled("campfire").unwrap();
        Effect::spawn(&script, Options::default()).unwrap();
        let text = script.text(&Budget::unlimited()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("camp/mine.lua");
        save_as(&script, &copy, &text).unwrap();
        Effect::spawn(&Script::load(&copy).unwrap(), Options::default()).unwrap();

        fs::write(folder.path().join("camp/lib/scene.lua"), "return 1").unwrap();
        let refused = save_as(&script, &copy.with_file_name("other.lua"), &text).unwrap_err();
        assert!(refused.to_string().contains("choose another folder"));
        assert!(!copy.with_file_name("other.lua").exists());
    }

    #[test]
    fn a_picture_from_elsewhere_is_copied_once_and_over_nothing() {
        let [home, away] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (script, picture) = (home.path().join("a.lua"), away.path().join("p.png"));
        fs::write(&picture, "new").unwrap();
        fs::write(home.path().join("p.png"), "old").unwrap();
        assert_eq!([(); 2].map(|()| bring_in(&script, &picture).unwrap()), ["p-2.png"; 2]);
        assert_eq!(bring_in(&script, &home.path().join("p.png")).unwrap(), "p.png");
    }
}
