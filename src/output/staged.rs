//! Files that take the place of an old one only once they are whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Failure, Result};

/// A temporary file beside its destination, which is deleted unless it is committed.
pub struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

impl Staged {
    /// Makes any missing folders, so that one that cannot be written shows at once.
    pub fn new(destination: &Path) -> Result<Self> {
        let failed = |cause: io::Error| {
            Failure::file(destination, format!("it cannot be written: {}", cause.kind()))
        };
        // A link is written through, not replaced.
        let real = destination
            .canonicalize()
            .or_else(|_| std::path::absolute(destination))
            .map_err(failed)?;
        let old = real.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Failure::file(destination, "it exists, and is not an ordinary file"));
        }
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder).map_err(failed)?;
        let create = |path: &Path| File::create_new(path);
        let file =
            tempfile::Builder::new().prefix(".dps-").make_in(folder, create).map_err(failed)?;
        if let Some(old) = old.filter(|old| !old.permissions().readonly()) {
            _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { temporary: file.into_temp_path(), destination: real })
    }

    /// Absolute, so that no program can take it for an option.
    pub fn path(&self) -> &Path {
        &self.temporary
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    pub fn failed(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::file(&self.destination, cause)
    }

    /// Gives `content` the file to write, and sees that all of it reaches the disk.
    pub fn write(&self, content: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        let mut file =
            BufWriter::new(File::create(self.path()).map_err(|cause| self.failed(cause))?);
        content(&mut file)?;
        file.flush().map_err(|cause| self.failed(cause))
    }

    pub fn commit(self) -> Result<()> {
        let synced = File::options().write(true).open(self.path()).and_then(|file| file.sync_all());
        synced.map_err(|cause| self.failed(cause))?;
        self.temporary
            .persist(&self.destination)
            .map_err(|cause| Failure::file(&self.destination, cause.error))
    }
}
