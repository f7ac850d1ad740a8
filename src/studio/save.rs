//! Saving the tuned parameters into the script.

use std::io::Write;

use super::rewrite::{self, Rewritten};
use crate::output::staged::Staged;
use crate::output::{Failure, Result};
use crate::runner::Player;

/// Returns what to tell the user.
pub fn save(player: &mut Player) -> Result<String> {
    let script = player.playing_script().clone();
    let (path, loaded) = script.as_loaded().ok_or_else(|| {
        Failure::Other(format!(
            "{} is bundled or packed; `dps-run new` makes a copy that can be saved",
            script.name()
        ))
    })?;
    let Rewritten { source, written, left } = rewrite::with_defaults(&loaded, &player.shot.params)
        .map_err(|cause| Failure::file(path, cause))?;
    if !written.is_empty() {
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err(Failure::file(path, "it is read-only"));
        }
        let staged = Staged::new(path)?;
        staged.write(|file| file.write_all(&source).map_err(|cause| staged.failed(cause)))?;
        // As late as can be, so that an editor's save is not lost.
        if std::fs::read(path).ok().as_deref() != Some(&loaded) {
            return Err(Failure::file(path, "it has changed since it was loaded"));
        }
        staged.commit()?;
        player.forget_params(&written);
    }
    let saved = if written.is_empty() {
        "Nothing was saved".into()
    } else {
        format!("Saved {} in {}", written.join(", "), script.name())
    };
    Ok(if left.is_empty() {
        saved
    } else {
        format!(
            "{saved}. Left as they were, as the script has no literal default for them: {}",
            left.join(", ")
        )
    })
}
