//! `pack`: a script or a mod, with all that it uses, as one zip.

use std::io::Write;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{batch, console};
use crate::base::limits::Budget;
use crate::lua::gather::Contents;
use crate::lua::{MAIN_FILE, ScriptError, gather};
use crate::output::staged::Staged;
use crate::output::{self, Failure, Result};
use crate::runner::Launch;

const TICKS: u32 = 300;

/// `launch` is asked for unless the path is a mod's folder.
pub fn pack(
    path: &Path,
    output: &Path,
    memory_limit: usize,
    launch: impl FnOnce() -> Result<Launch>,
) -> Result<()> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return Err(Failure::Usage(format!("{}: the extension must be .zip", output.display())));
    }
    let (budget, has) = (Budget::new(memory_limit, None), |file| path.join(file).is_file());
    let contents = if has("mod.toml") || has("init.lua") && !has(MAIN_FILE) {
        gather::of_mod(path, output, &budget)
    } else {
        let launch = batch::without_prints(launch()?);
        let script = launch.script.clone();
        // A mod of one file cannot be run without its effect.
        if !std::path::absolute(path)
            .is_ok_and(|path| path.parent().is_some_and(|folder| folder.ends_with("mods")))
        {
            batch::supervise(
                launch,
                || false,
                |mut effect| {
                    output::load(&mut effect)
                        .and_then(|()| batch::play_briefly(&mut effect, TICKS, 30, |_| ()))
                },
            )?;
        }
        gather::of_script(&script, &budget)
    };
    let contents = contents.map_err(ScriptError::from)?;
    write(&contents, output)?;
    console::note(&format!(
        "{}: {}",
        console::name_of(output),
        contents.keys().map(crate::base::text::escaped_name).collect::<Vec<_>>().join(", ")
    ));
    Ok(())
}

fn write(contents: &Contents, output: &Path) -> Result<()> {
    let staged = Staged::new(output)?;
    staged.write(|file| {
        let mut zip = ZipWriter::new(file);
        for (name, content) in contents {
            zip.start_file(name, SimpleFileOptions::default())
                .map_err(|cause| staged.failed(cause))?;
            zip.write_all(content).map_err(|cause| staged.failed(cause))?;
        }
        zip.finish().map(drop).map_err(|cause| staged.failed(cause))
    })?;
    staged.commit()
}
