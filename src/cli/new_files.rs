//! Writing an effect's files: all of them or none, and never over one that exists.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::console;
use crate::output::{Failure, Result};
use crate::package::pack::MAIN_FILE;

pub fn write(folder: &Path, files: Vec<(String, Vec<u8>)>) -> Result<()> {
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
