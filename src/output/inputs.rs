//! The files that an effect has read, which no output may replace.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Failure, Result};
use crate::package::script::Script;

pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    /// Those that it has read so far.
    pub fn of(script: &Script) -> Self {
        Self(script.paths().iter().filter_map(|path| path.canonicalize().ok()).collect())
    }

    /// Refuses an output that is one of them, by whatever name.
    pub fn spare(&self, output: &Path) -> Result<()> {
        if output.canonicalize().is_ok_and(|real| self.0.contains(&real)) {
            let cause = "the effect reads this file, so it was not replaced; choose another name";
            return Err(Failure::file(output, cause));
        }
        Ok(())
    }
}
