//! The `dps-run` program: its commands and exit statuses.
//!
//! The `arguments` choose a command: the studio, which exports in a `child`, export, a `batch` run
//! with its `dump`, `inspect`, `pack` with its `choices`, or the `starter` and `import`, which make
//! `new_files`. All of them write through the `console`.

mod arguments;
mod batch;
mod child;
mod choices;
mod console;
mod dump;
mod inspect;
mod new_files;
mod pack;
mod starter;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{CommandFactory, Parser};
use dps_common::budget::{Budget, MIB};
use dps_common::text::escaped;

use self::arguments::{Cli, CliCommand, Export, Shared};
use crate::base::error::{Error, nearest};
use crate::frame::Viewport;
use crate::lua::options::{Message, Options};
use crate::lua::reference;
use crate::output::interrupt::catch_interrupt;
use crate::output::request::ExportRequest;
use crate::output::{Failure, Result};
use crate::package::mods::installed_mods;
use crate::package::pack::MAIN_FILE;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::runner::Launch;
use crate::scene::Setup;
use crate::{export, studio};

const DEFAULT_SIZE: (u32, u32) = (1280, 720);

/// Runs the program with the process's own arguments.
pub fn main() -> ExitCode {
    let status = match Cli::try_parse() {
        Ok(cli) => run(cli).map_or_else(console::report, |()| 0),
        Err(answer) => explain(&answer),
    };
    ExitCode::from(if status == 0 { console::has_seen_failure().into() } else { status })
}

/// Prints the help, the version or what is wrong with the command line, and gives the status.
fn explain(answer: &clap::Error) -> u8 {
    if !answer.use_stderr() {
        console::to_stdout(|| answer.print());
        return 0;
    }
    // It may quote a file's name. Its colours cannot be told from such a name's, so both go.
    let is_plain = |word: OsString| word.to_str().is_some_and(|word| escaped(word) == word);
    if std::env::args_os().all(is_plain) {
        _ = answer.print();
    } else {
        console::note(answer.to_string().trim_end());
    }
    2
}

fn run(Cli { script, command, shared }: Cli) -> Result<()> {
    match (script, command) {
        (Some(script), Some(_)) => {
            Err(Failure::Usage(format!("the command must come before {}", script.display())))
        }
        (script, None) => {
            let result = studio::run(
                launch(script.as_deref().unwrap_or("fireworks".as_ref()), &shared)?,
                shared.size,
                script.is_none(),
                child::export,
            );
            // The window has shown the failure, and it may have been mended since.
            console::forget_failed_mods();
            result
        }
        (None, Some(CliCommand::Sim(sim))) => batch::sim(launch(&sim.script, &shared)?, sim),
        (None, Some(CliCommand::Check { scripts })) => {
            batch::check(scripts.iter().map(|path| (&**path, launch(path, &shared))))
        }
        (None, Some(CliCommand::Export(arguments))) => {
            let Export {
                script,
                output,
                at,
                from,
                to,
                fps,
                transparent,
                linear_alpha,
                supersample,
                sheet,
                columns,
                padding,
                looped,
                passes,
                window,
            } = arguments;
            let size = shared.size.unwrap_or(DEFAULT_SIZE);
            let padding = padding.unwrap_or(0);
            // The window gives a file's whole path, so no file can pass for a bundled effect.
            let bundled = script.to_str().filter(|_| window.for_window).and_then(Script::bundled);
            let found = bundled.map_or_else(|| find_script(&script), Ok)?;
            let launch = launch_of(found, &shared)?;
            let request = ExportRequest {
                output,
                size,
                at,
                from,
                to,
                fps,
                transparent: transparent || linear_alpha,
                linear_alpha,
                supersample,
                sheet,
                columns,
                padding,
                looped,
                passes,
            };
            catch_interrupt();
            if window.for_window {
                return child::serve(launch, request, window);
            }
            export::export(launch, request, Arc::default())
        }
        (None, Some(CliCommand::Inspect { script, json })) => {
            print(inspect::inspect(launch(&script, &shared)?, json)?.as_bytes())
        }
        (None, Some(CliCommand::Pack { path, output, exclude })) => pack::pack(
            &path,
            &output,
            &exclude,
            (shared.memory_limit as usize).saturating_mul(MIB),
            || launch(&path, &shared),
        ),
        (None, Some(CliCommand::Import { file, output, node })) => {
            import(&file, &output, node.as_deref(), &shared)
        }
        (None, Some(CliCommand::New { dir, from })) => starter::write(&dir, from.as_deref()),
        (None, Some(CliCommand::Completions { shell })) => {
            let mut text = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dps-run", &mut text);
            print(&text)
        }
        (None, Some(CliCommand::Reference)) => print(reference::markdown().as_bytes()),
    }
}

fn import(file: &Path, output: &Path, node: Option<&str>, shared: &Shared) -> Result<()> {
    let budget = Budget::new((shared.memory_limit as usize).saturating_mul(MIB), None);
    let imported = Script::at(file).import(node, &budget).map_err(ScriptError::from)?;
    imported.warnings.into_iter().for_each(|warning| console::show(Message::Warning(warning)));
    new_files::write(
        output,
        [(MAIN_FILE.into(), imported.script.into())].into_iter().chain(imported.textures).collect(),
    )
}

fn print(text: &[u8]) -> Result<()> {
    console::to_stdout(|| std::io::stdout().write_all(text));
    Ok(())
}

/// A file comes before a bundled effect of the same name.
fn find_script(path: &Path) -> Result<Script> {
    let bundled = path.to_str().and_then(Script::bundled);
    match (path.metadata(), bundled) {
        (Ok(file), _) if !file.is_dir() => Ok(Script::at(path)),
        (Ok(_), _) if path.join(MAIN_FILE).is_file() => Ok(Script::at(&path.join(MAIN_FILE))),
        (_, Some(script)) => Ok(script),
        (Ok(_), None) => Err(Failure::file(path, format!("it is a folder with no {}", MAIN_FILE))),
        (Err(cause), None) if cause.kind() != std::io::ErrorKind::NotFound => {
            Err(Failure::file(path, cause))
        }
        (Err(_), None) => {
            let names: Vec<_> = Script::bundled_names()
                .chain(["sim", "export", "check", "new", "inspect", "pack", "import"])
                .collect();
            let hint = nearest(&path.to_string_lossy(), &names)
                .map(|near| format!("; did you mean '{near}'?"));
            Err(Failure::file(
                path,
                format!("there is no such file or bundled effect{}", hint.unwrap_or_default()),
            ))
        }
    }
}

fn launch(path: &Path, shared: &Shared) -> Result<Launch> {
    launch_of(find_script(path)?, shared)
}

fn launch_of(script: Script, shared: &Shared) -> Result<Launch> {
    if let Some(missing) = shared.mods.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::file(missing, "there is no such folder of mods"));
    }
    let options = Options {
        seed: shared.seed,
        params: shared.set.clone(),
        time_limit: (shared.time_limit > 0.0).then(|| Duration::from_secs_f64(shared.time_limit)),
        memory_limit: (shared.memory_limit as usize).saturating_mul(MIB),
        on_message: Arc::new(console::show),
        ..Options::default()
    };
    let mut script = shared.mods.iter().fold(script, Script::with_mods);
    script.without.clone_from(&shared.without);
    if !shared.without.is_empty() {
        let installed = installed_mods(&script, &Budget::new(options.memory_limit, None))
            .map_err(ScriptError::from)?;
        let known: Vec<_> = installed.iter().map(String::as_str).collect();
        if let Some(stray) = shared.without.iter().find(|name| !installed.contains(name)) {
            return Err(Failure::Usage(format!(
                "--without: {}",
                Error::unknown("mod", stray, &known)
            )));
        }
    }
    let (width, height) = shared.size.unwrap_or(DEFAULT_SIZE);
    Ok(Launch {
        mix: Default::default(),
        script,
        options,
        setup: Setup {
            ends: false,
            is_edited: false,
            draws: true,
            listens: false,
            is_timed: false,
            viewport: Viewport { size: [width, height], camera: None },
        },
        threads: shared.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, usize::from),
            usize::from,
        ),
    })
}
