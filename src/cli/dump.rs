//! The file of `sim --dump`.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::output::inputs::Inputs;
use crate::output::interrupt::{INTERRUPTED, catch_interrupt, is_interrupted};
use crate::output::staged::Staged;
use crate::output::{Failure, Result};
use crate::scene::Effect;
use crate::scene::dump::DumpWriter;

/// The effect's thread writes it. That thread may be given up, so the main one cleans up.
pub struct Dump {
    /// `None` once it is written or abandoned.
    staged: Mutex<Option<Staged>>,
    is_ply: bool,
}

impl Dump {
    pub fn new(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "csv" && extension != "ply" {
            return Err(Failure::Usage(format!(
                "--dump {}: the extension must be .csv or .ply",
                path.display()
            )));
        }
        // From here on, Ctrl-C must leave time to delete the temporary file.
        catch_interrupt();
        Ok(Self { staged: Some(Staged::new(path)?).into(), is_ply: extension == "ply" })
    }

    pub fn write(&self, effect: &Effect) -> Result<()> {
        let mut slot = self.staged.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(staged) = slot.take() else { return Ok(()) };
        Inputs::of(&effect.script).spare(staged.destination())?;
        staged.write(|file| {
            DumpWriter { is_ply: self.is_ply, is_interrupted }
                .rows(effect, file)
                .map_err(|cause| staged.failed(cause))
        })?;
        if is_interrupted() { Err(INTERRUPTED) } else { staged.commit() }
    }

    /// Deletes the temporary file, if it is still there. It waits for a write that is under way.
    pub fn abandon(&self) {
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
