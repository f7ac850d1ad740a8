//! `sim` and `check`: running a script with no OpenGL.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::arguments::Sim;
use super::console;
use super::dump::Dump;
use crate::base::error::Error;
use crate::base::lanes;
use crate::frame::Frame;
use crate::lua::options::Message;
use crate::lua::runtime::host::Kept;
use crate::output::interrupt::{INTERRUPTED, is_interrupted};
use crate::output::{self, Failure, Result};
use crate::runner::controls::{self, Overlay};
use crate::runner::{Launch, Worker};
use crate::scene::Effect;

const CHECK_TICKS: u32 = 300;

/// Runs a job on the effect's thread, which is given up if it cannot be interrupted.
pub fn supervise<R: Send + 'static>(
    launch: Launch,
    is_interrupted: impl Fn() -> bool,
    job: impl FnOnce(Effect) -> Result<R> + Send + 'static,
) -> Result<R> {
    let worker = Worker::start(launch, 1, |effect, reports| _ = reports.send(job(effect)))?;
    worker.wait(is_interrupted)?.unwrap_or(Err(INTERRUPTED))
}

fn exit_status(effect: &Effect) -> Result<()> {
    effect
        .exit_code()
        .filter(|status| *status != 0)
        .map_or(Ok(()), |status| Err(Failure::Status(status)))
}

pub fn sim(mut launch: Launch, sim: Sim) -> Result<()> {
    launch.setup.draws = false;
    launch.setup.is_timed = sim.stats;
    let dump = sim.dump.as_deref().map(Dump::new).transpose()?.map(Arc::new);
    let threads = launch.threads;
    let shared_dump = dump.clone();
    let only_prints = dump.is_none() && !sim.stats;
    let result = supervise(launch, is_interrupted, move |mut effect| {
        let started = Instant::now();
        output::load(&mut effect)?;
        let load_time = started.elapsed();
        let mut ticks = 0;
        let is_pointless = || only_prints && console::has_stdout_ended();
        while ticks < sim.ticks && effect.exit_code().is_none() && !is_pointless() {
            effect.tick()?;
            ticks += 1;
        }
        if sim.stats {
            console::note(&stats(&effect, ticks, threads, load_time).to_string());
        }
        shared_dump.map(|dump| dump.write(&effect)).transpose()?;
        exit_status(&effect)
    });
    dump.inspect(|dump| dump.abandon());
    result
}

fn stats(effect: &Effect, ticks: u64, threads: usize, load_time: Duration) -> serde_json::Value {
    let stats = effect.stats();
    let time = effect.timings();
    let per_tick =
        |time: Duration| (time.as_nanos() / u128::from(effect.ticks().max(1))) as f64 / 1e6;
    json!({
        "ticks": ticks,
        "particles": stats.particles,
        "dropped": stats.dropped,
        "lost": stats.lost,
        "systems": stats.systems,
        "instances": stats.instances,
        "forces": stats.forces,
        "objects": stats.objects,
        "memory_bytes": stats.memory,
        "threads": threads,
        "simd": lanes::width_name(),
        "load_ms": load_time.as_micros() as f64 / 1e3,
        "tick_ms": {
            "total": per_tick(time.ticks),
            "simulation": per_tick(time.iterations),
            "callbacks": per_tick(time.callbacks),
            "script": per_tick(time.ticks.saturating_sub(time.iterations + time.callbacks)),
        },
    })
}

/// Checks them all, and fails if any does. A `--set` name need only suit one of them.
pub fn check<'a>(scripts: impl Iterator<Item = (&'a Path, Result<Launch>)>) -> Result<()> {
    let mut status = 0;
    let mut strays = None::<Vec<Error>>;
    // Their verdict waits until some script has taken each `--set` name.
    let mut undecided = Vec::new();
    let say =
        |path: &Path, verdict| console::note(&format!("{}: {verdict}", console::name_of(path)));
    for (path, launch) in scripts {
        let failed_before = console::failed_parts();
        let result = launch.and_then(|launch| supervise(launch, || false, check_one));
        let has_failed = result.is_err() || console::failed_parts() > failed_before;
        match result {
            Ok(own) => {
                let name = |error: &Error| {
                    if let Error::Unknown { name, .. } = error { Some(name.clone()) } else { None }
                };
                let earlier = strays.get_or_insert(own.clone());
                earlier.retain(|stray| own.iter().any(|other| name(other) == name(stray)));
            }
            Err(failure) => {
                (status, strays) = (status.max(console::report(failure)), Some(Vec::new()))
            }
        }
        undecided.push((path, if has_failed { "failed" } else { "ok" }));
        if strays.as_ref().is_some_and(Vec::is_empty) {
            undecided.drain(..).for_each(|(path, verdict)| say(path, verdict));
        }
    }
    Failure::check_params(&strays.unwrap_or_default())?;
    if status == 0 { Ok(()) } else { Err(Failure::Status(status)) }
}

/// Returns the `--set` names that the script does not declare.
fn check_one(mut effect: Effect) -> Result<Vec<Error>> {
    let loaded = effect.load(Kept::new());
    let (strays, misfits): (Vec<_>, Vec<_>) = effect
        .param_problems()
        .into_iter()
        .partition(|error| matches!(error, Error::Unknown { .. }));
    Failure::check_params(&misfits)?;
    loaded?;
    play_briefly(&mut effect, CHECK_TICKS, 2, |_| ())?;
    exit_status(&effect).map(|()| strays)
}

/// Records a frame after every so many ticks, and calls `look` after each tick.
pub fn play_briefly(
    effect: &mut Effect,
    ticks: u32,
    ticks_a_frame: u32,
    mut look: impl FnMut(&mut Effect),
) -> Result<()> {
    let mut frame = Frame::default();
    look(effect);
    for tick in 0..=ticks {
        if effect.exit_code().is_some() {
            break;
        }
        if tick % ticks_a_frame == 0 {
            controls::record(effect, &mut frame, 0.0, Overlay::default())?;
        }
        effect.tick()?;
        look(effect);
    }
    Ok(())
}

/// For a command whose output is not the script's.
pub fn without_prints(mut launch: Launch) -> Launch {
    launch.options.on_message = Arc::new(|message| {
        if !matches!(message, Message::Print(_)) {
            console::show(message)
        }
    });
    launch
}
