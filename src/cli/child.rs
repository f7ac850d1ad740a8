//! Exporting for the window, in a child process. A process can have only one event loop, and
//! where there is no EGL an export needs one for its context.
//!
//! The child prints how far it has got, and gives up when its standard input ends.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use dps_common::budget::{Budget, MIB};

use super::arguments::FromWindow;
use crate::base::handle::Handle;
use crate::export;
use crate::output::interrupt::INTERRUPTED;
use crate::output::request::{ExportRequest, Progress};
use crate::output::{Failure, Result};
use crate::runner::Launch;

const REPORT_EVERY: Duration = Duration::from_millis(50);

fn arguments(
    Launch { script, options, threads, mix, .. }: &Launch,
    request: &ExportRequest,
    unsaved: Option<&Path>,
) -> Vec<OsString> {
    let with_path = |name: &str, path| OsString::from_iter([name.as_ref(), path]);
    let mut words = vec![
        "export".into(),
        "--for-window".into(),
        format!("--seed={}", options.seed),
        format!("--threads={threads}"),
        format!("--time-limit={}", options.time_limit.unwrap_or_default().as_secs_f64()),
        format!("--memory-limit={}", options.memory_limit / MIB),
        format!("--size={}x{}", request.size.0, request.size.1),
        format!("--supersample={}", request.supersample),
    ];
    words.extend(options.params.iter().map(|(name, value)| format!("--set={name}={value}")));
    words.extend(script.without.iter().map(|name| format!("--without={name}")));
    for (name, systems) in [("solo", &mix.solo), ("mute", &mix.muted)] {
        words.extend(systems.iter().map(|system| format!("--{name}={}", system.to_bits())));
    }
    for (name, number) in [("at", request.at), ("to", request.to), ("fps", request.fps)] {
        words.extend(number.map(|number| format!("--{name}={number}")));
    }
    let switches =
        [("transparent", request.transparent), ("sheet", request.sheet), ("loop", request.looped)];
    words.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}")));

    let mut words: Vec<_> = words.into_iter().map(OsString::from).collect();
    words.push(with_path("--output=", request.output.as_os_str()));
    words.extend(script.named_mod_folders().map(|folder| with_path("--mods=", folder.as_os_str())));
    words.extend(unsaved.map(|file| with_path("--unsaved=", file.as_os_str())));
    let file = script.path().or(unsaved.filter(|_| script.is_text()));
    words.push(file.map_or(script.effect_name().into(), OsString::from));
    words
}

/// The window's side. It returns when the child has ended.
pub fn export(launch: Launch, request: ExportRequest, progress: Arc<Progress>) -> Result<()> {
    let failed = |cause: io::Error| Failure::Other(format!("the export cannot be run: {cause}"));
    let script = &launch.script;
    let text = script
        .draft
        .clone()
        .or(script.text(&Budget::unlimited()).ok().filter(|_| script.is_text()));
    // In a folder of its own, where it can find no mods.
    let folder = text.as_ref().map(|_| tempfile::tempdir()).transpose().map_err(failed)?;
    let unsaved = folder.as_ref().map(|folder| folder.path().join("unsaved.lua"));
    unsaved
        .iter()
        .zip(text)
        .try_for_each(|(file, text)| std::fs::write(file, text))
        .map_err(failed)?;
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    command.args(arguments(&launch, &request, unsaved.as_deref()));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let errors = child.stderr.take().map(|pipe| thread::spawn(|| io::read_to_string(pipe)));
    let reports = child.stdout.take().into_iter().flat_map(|pipe| BufReader::new(pipe).lines());
    for report in reports.map_while(io::Result::ok) {
        for (count, text) in [&progress.done, &progress.total].into_iter().zip(report.split(' ')) {
            count.store(text.parse().unwrap_or(0), Relaxed);
        }
        child.stdin.take_if(|_| progress.is_cancelled.load(Relaxed));
    }
    // `wait` would close it, which the child takes for a cancel.
    let _input = child.stdin.take();
    let status = child.wait().map_err(failed)?;
    let said = errors.and_then(|errors| errors.join().ok()?.ok()).unwrap_or_default();
    match said.rsplit_once("error: ") {
        _ if status.success() => Ok(()),
        _ if progress.is_cancelled.load(Relaxed) => Err(INTERRUPTED),
        Some((_, cause)) => Err(Failure::Other(cause.trim().into())),
        None => Err(Failure::Other(format!("the export has failed, with {status}"))),
    }
}

/// The child's side.
pub fn serve(mut launch: Launch, request: ExportRequest, window: FromWindow) -> Result<()> {
    if let Some(file) = window.unsaved {
        let text = std::fs::read(&file).map_err(|cause| Failure::file(&file, cause))?;
        launch.script = launch.script.with_text(&text);
    }
    [launch.mix.solo, launch.mix.muted] =
        [window.solo, window.mute].map(|own| own.into_iter().map(Handle::from_bits).collect());
    launch.options.on_message = Arc::new(drop);
    let progress = Arc::<Progress>::default();
    let cancelled = progress.clone();
    let shown = progress.clone();
    thread::spawn(move || {
        _ = io::stdin().read(&mut [0]);
        cancelled.is_cancelled.store(true, Relaxed);
    });
    thread::spawn(move || {
        let report =
            || writeln!(io::stdout(), "{} {}", shown.done.load(Relaxed), shown.total.load(Relaxed));
        while report().is_ok() {
            thread::sleep(REPORT_EVERY);
        }
    });
    export::export(launch, request, progress)
}
