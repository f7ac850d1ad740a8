//! `pack`: a script or a mod, with all that it uses, as one zip.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use dps_common::budget::Budget;
use dps_common::text::escaped_name;
use glob::Pattern;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{batch, choices, console};
use crate::lua::options::Message;
use crate::output::inputs::Inputs;
use crate::output::staged::Staged;
use crate::output::{Failure, Result};
use crate::package::gather::{GatheredFiles, Gatherer};
use crate::package::pack::MAIN_FILE;
use crate::package::script_error::ScriptError;
use crate::runner::Launch;

/// `launch` is asked for unless the path is a mod's folder.
pub fn pack(
    path: &Path,
    output: &Path,
    excluded: &[Pattern],
    memory_limit: usize,
    launch: impl FnOnce() -> Result<Launch>,
) -> Result<()> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return Err(Failure::Usage(format!("{}: the extension must be .zip", output.display())));
    }
    let budget = Budget::new(memory_limit, None);
    let gatherer = Gatherer::new(&budget, excluded);
    let has = |file| path.join(file).is_file();
    let gathered = if has("mod.toml") || has("init.lua") && !has(MAIN_FILE) {
        gatherer.mod_folder(path, output).map_err(ScriptError::from)?
    } else {
        let launch = batch::without_prints(launch()?);
        // A mod of one file cannot be run without its effect.
        let is_mod = std::path::absolute(path)
            .is_ok_and(|path| path.parent().is_some_and(|folder| folder.ends_with("mods")));
        if !is_mod {
            choices::run_under_all(&launch)?;
        }
        let gathered = gatherer.script(&launch.script, has(MAIN_FILE), output);
        Inputs::of(&launch.script).spare(output)?;
        gathered.map_err(ScriptError::from)?
    };
    write(&gathered, output)?;
    report(&gathered, output);
    if path.is_file() && path.extension().is_some_and(|own| own.eq_ignore_ascii_case("lua")) {
        console::note(
            "These are the files that it was seen to read. To be sure of all, put it in a folder of its own as effect.lua, and pack the folder.",
        );
    }
    Ok(())
}

fn report(
    GatheredFiles { contents, passed_over, excluded_but_read }: &GatheredFiles,
    output: &Path,
) {
    let taken: Vec<_> = contents.keys().map(escaped_name).collect();
    console::note(&format!("{}: {}", console::name_of(output), taken.join(", ")));
    let kinds: BTreeSet<_> = passed_over
        .iter()
        .map(|name| Path::new(name).extension().unwrap_or("(none)".as_ref()).as_encoded_bytes())
        .map(escaped_name)
        .collect();
    if !kinds.is_empty() {
        let kinds = Vec::from_iter(kinds).join(", ");
        console::note(&format!(
            "Left out, as dps does not read them: files with the extension {kinds}"
        ));
    }
    for name in excluded_but_read {
        console::show(Message::Warning(format!("{name} is excluded, but the effect reads it")));
    }
}

fn write(gathered: &GatheredFiles, output: &Path) -> Result<()> {
    let staged = Staged::new(output)?;
    staged.write(|file| {
        let mut zip = ZipWriter::new(file);
        for (name, content) in &gathered.contents {
            zip.start_file(name, SimpleFileOptions::default())
                .map_err(|cause| staged.failed(cause))?;
            zip.write_all(content).map_err(|cause| staged.failed(cause))?;
        }
        zip.finish().map(drop).map_err(|cause| staged.failed(cause))
    })?;
    staged.commit()
}
