//! Rendering to files, with no display. Frames stream from the effect's thread to the encoder.
//!
//! The `plan` checks the options, and `earlier` the files that are already there. `encode` writes
//! pictures, with a `palette` for GIF, and hands `video` to ffmpeg. `layers` are pictures in floating
//! point, and `vdb` writes gases.

mod earlier;
mod encode;
mod layers;
mod palette;
mod plan;
mod vdb;
mod video;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use indicatif::{ProgressBar, ProgressStyle};

use self::layers::Floats;
use self::plan::{Container, Content, Plan};
use crate::api::TICK_RATE;
use crate::frame::{Frame, Lighting, Stage};
use crate::lua::options::Message;
use crate::output::interrupt::{INTERRUPTED, is_interrupted};
use crate::output::request::{ExportPass, ExportRequest, Progress};
use crate::output::staged::Staged;
use crate::output::{Failure, Result, context, load, strict};
use crate::render::Presenter;
use crate::runner::controls::{self, Overlay};
use crate::runner::{Launch, Worker};
use crate::scene::Effect;

/// The longest fade that closes a loop, in seconds.
const LONGEST_FADE: f64 = 2.0;
/// The ticks that a `Loop` is given for its first particles to go.
const LONGEST_SETTLING: u64 = 3600;

enum SourceMessage {
    /// With the frames that the request comes to for this effect, and whether those loop as they
    /// are.
    Loaded(Range<u64>, bool),
    Frame(Box<Frame>),
}

/// The frames of one run of the effect.
struct FrameSource {
    worker: Worker<Result<SourceMessage>>,
    /// Takes frames back, for their memory.
    recycle: Sender<Box<Frame>>,
    /// Until it has been used.
    warn: Cell<Option<OnMessage>>,
    progress: Arc<Progress>,
}

type OnMessage = Arc<dyn Fn(Message) + Send + Sync>;

impl FrameSource {
    /// `select` picks the frames to send from those that were asked for.
    fn start(
        launch: Launch,
        plan: &Plan,
        progress: Arc<Progress>,
        select: impl FnOnce(Range<u64>) -> Range<u64> + Send + 'static,
    ) -> Result<(Self, Range<u64>, bool)> {
        let plan = plan.clone();
        let warn = Some(launch.options.on_message.clone()).into();
        let (recycle, spares) = mpsc::channel();
        let worker = Worker::start(launch, 1, move |effect, reports| {
            let result =
                play(effect, &plan, select, &spares, |report| reports.send(Ok(report)).is_ok());
            _ = result.map_err(|failure| reports.send(Err(failure)));
        })?;
        let source = Self { worker, recycle, warn, progress };
        match source.receive()? {
            SourceMessage::Loaded(numbers, is_seamless) => Ok((source, numbers, is_seamless)),
            SourceMessage::Frame(_) => unreachable!("no frame comes before the effect has loaded"),
        }
    }

    fn receive(&self) -> Result<SourceMessage> {
        self.worker.wait(|| self.is_given_up())?.ok_or(INTERRUPTED)?
    }

    fn is_given_up(&self) -> bool {
        is_interrupted() || self.progress.is_cancelled.load(Relaxed)
    }

    /// Lends the next frame.
    fn with_frame<R>(&self, plan: &Plan, work: impl FnOnce(&mut Frame) -> Result<R>) -> Result<R> {
        let SourceMessage::Frame(mut frame) = self.receive()? else {
            unreachable!("an effect loads once")
        };
        if plan.format.transparent
            && frame.changes_background()
            && let Some(warn) = self.warn.take()
        {
            warn(Message::Warning("alpha cannot carry Distort, or the hue of MULTIPLY and SUBTRACT, so with --transparent the background is only darkened".into()));
        }
        if let Some(pass) = plan.pass {
            strip(&mut frame, pass);
        }
        let result = work(&mut frame);
        _ = self.recycle.send(frame);
        result
    }
}

/// Takes from a frame what a pass is not to show.
fn strip(frame: &mut Frame, pass: ExportPass) {
    frame.lights.clear();
    frame.stage = Stage {
        camera: frame.stage.camera,
        order: frame.stage.order,
        samples: frame.stage.samples,
        linear: frame.stage.linear,
        ..Stage::default()
    };
    if pass == ExportPass::Emission {
        // In the dark, all that is left is what gives light.
        frame.stage.lighting = Some(Lighting::default());
    }
}

/// Runs on the effect's thread, for as long as `send` finds a listener.
fn play(
    mut effect: Effect,
    plan: &Plan,
    select: impl FnOnce(Range<u64>) -> Range<u64>,
    spares: &Receiver<Box<Frame>>,
    send: impl Fn(SourceMessage) -> bool,
) -> Result<()> {
    load(&mut effect)?;
    let numbers = plan.numbers(effect.duration())?;
    let is_seamless = plan.request.looped
        && settle_loop(&mut effect, (numbers.end - numbers.start) as f64 / plan.fps)?;
    let wanted = select(numbers.clone());
    let mut ticks = 0.0;
    let mut frame = Box::<Frame>::default();
    let mut listened = send(SourceMessage::Loaded(numbers, is_seamless));
    // Earlier frames are recorded too, so that a script which counts them gives the same pictures.
    for number in if plan.is_still() { wanted.start } else { 0 }..wanted.end {
        let moment = plan.time_of(number) * TICK_RATE;
        while listened && ticks < moment - 1e-6 && effect.exit_code().is_none() {
            effect.tick()?;
            ticks += 1.0;
        }
        let lag = Some(ticks - moment).filter(|lag| *lag > 1e-6).unwrap_or(0.0);
        frame.has_motion = plan.pass.is_some();
        controls::record(&mut effect, &mut frame, lag as f32, Overlay::default())?;
        if let Some(status @ 1..) = effect.exit_code() {
            return Err(Failure::Status(status));
        }
        if listened && number >= wanted.start {
            controls::sort(&effect, &mut frame);
            listened = send(SourceMessage::Frame(frame));
            frame = spares.try_recv().unwrap_or_default();
        }
        if !listened {
            break;
        }
    }
    Ok(())
}

/// If `seconds` are whole loops of the effect's, plays loops until one ends as the last did, and
/// says whether one has.
fn settle_loop(effect: &mut Effect, seconds: f64) -> Result<bool> {
    let is_whole = |period: &u64| {
        let loops = seconds * TICK_RATE / *period as f64;
        (loops - loops.round()).abs() < 1e-6
    };
    let Some(period) = effect.period().filter(is_whole) else { return Ok(false) };
    for _ in 0..LONGEST_SETTLING.div_ceil(period).max(2) {
        let before = effect.stats().particles;
        (0..period).try_for_each(|_| effect.tick())?;
        if effect.stats().particles == before
            && effect.repeats_after((seconds * TICK_RATE).round() as u64)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The frames of one file or sequence.
struct Reel<'a> {
    plan: &'a Plan,
    source: FrameSource,
    /// What would follow the end of a loop, which starts as that and fades into its own beginning over so many
    /// frames.
    sequel: Option<(FrameSource, u64)>,
    numbers: Range<u64>,
    bar: ProgressBar,
}

impl<'a> Reel<'a> {
    fn start(mut launch: Launch, plan: &'a Plan, progress: &Arc<Progress>) -> Result<Self> {
        let (source, numbers, is_seamless) =
            FrameSource::start(launch.clone(), plan, progress.clone(), |numbers| numbers)?;
        let count = numbers.end - numbers.start;
        let fade = (count / 2).min((LONGEST_FADE * plan.fps) as u64).max(1);
        launch.options.on_message = Arc::new(drop);
        let follow = move |numbers: Range<u64>| numbers.end..numbers.end + fade;
        let sequel = (plan.request.looped && !is_seamless)
            .then(|| FrameSource::start(launch, plan, progress.clone(), follow));
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left")
            .unwrap_or(ProgressStyle::default_bar());
        progress.total.store(count, Relaxed);
        progress.done.store(0, Relaxed);
        let bar = if count > 1 {
            ProgressBar::new(count).with_style(style)
        } else {
            ProgressBar::hidden()
        };
        Ok(Self {
            plan,
            source,
            sequel: sequel.transpose()?.map(|(sequel, ..)| (sequel, fade)),
            numbers,
            bar,
        })
    }

    /// What `make` gives for each frame. `fade` takes one some share of the way to another.
    fn pictures<P>(
        &self,
        mut make: impl FnMut(&mut Frame) -> Result<P>,
        fade: impl Fn(&mut P, &P, f32),
    ) -> impl Iterator<Item = Result<P>> {
        (0..self.numbers.end - self.numbers.start).map(move |index| {
            let mut picture = self.source.with_frame(self.plan, &mut make)?;
            if let Some((sequel, length)) =
                self.sequel.as_ref().filter(|(_, length)| index < *length)
            {
                fade(
                    &mut picture,
                    &sequel.with_frame(self.plan, &mut make)?,
                    1.0 - index as f32 / *length as f32,
                );
            }
            self.bar.inc(1);
            self.source.progress.done.fetch_add(1, Relaxed);
            Ok(picture)
        })
    }

    fn floats(&self, presenter: &mut Presenter) -> impl Iterator<Item = Result<Floats>> {
        self.pictures(|frame| Floats::of(self.plan, presenter, frame), Floats::fade)
    }

    /// Writes them, starting in the file `first`, and returns the files to commit.
    fn write(&self, first: Staged, presenter: Option<&mut Presenter>) -> Result<Vec<Staged>> {
        let plan = self.plan;
        let mut first = Some(first);
        let mut numbers = self.numbers.clone();
        let mut next_file = || {
            let path = plan.path_of(numbers.next().unwrap_or_default());
            first.take().map_or_else(|| Staged::new(&path), Ok)
        };
        let Some(presenter) = presenter else {
            let write = |frame: &mut Frame| {
                if !frame.has_gases() {
                    return Err(Failure::Other(
                        "a .vdb holds the gases that an effect draws, and this one draws none"
                            .into(),
                    ));
                }
                let file = next_file()?;
                vdb::write(frame, &file).map(|()| file)
            };
            return self.pictures(write, |_, _, _| ()).collect();
        };
        if plan.content == Content::Floats {
            let write = |floats: Result<Floats>| {
                let file = next_file()?;
                floats?.write_exr(plan, &file).map(|()| file)
            };
            return self.floats(presenter).map(write).collect();
        }
        if plan.pass.is_some() {
            let mut pictures = self.floats(presenter).map(|floats| Ok(floats?.picture(plan)));
            return encode::encode(plan, self.numbers.clone(), next_file()?, &mut pictures);
        }
        let draw = |frame: &mut Frame| {
            plan.format.supersampled(presenter, frame, frame.stage.camera, plan.request.supersample)
        };
        let mut pictures =
            self.pictures(draw, |ours, theirs, share| plan.format.fade(ours, theirs, share));
        encode::encode(plan, self.numbers.clone(), next_file()?, &mut pictures)
    }
}

impl Drop for Reel<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Writes the files of some passes. The effect is played again for each, and once more to find the greatest
/// value that eight bits must hold.
fn write_passes(
    launch: &Launch,
    plan: &mut Plan,
    presenter: &mut Presenter,
    progress: &Arc<Progress>,
) -> Result<Vec<Staged>> {
    let mut quiet = launch.clone();
    quiet.options.on_message = Arc::new(drop);
    let mut files = Vec::new();
    for pass in plan.request.passes.clone() {
        if plan.scales.iter().any(|(done, _)| *done == pass) {
            continue;
        }
        let mut own = plan.of_pass(pass);
        if plan.content == Content::Bytes && matches!(pass, ExportPass::Motion | ExportPass::Depth)
        {
            let greatest = |most: f32, floats: Result<Floats>| {
                floats.map(|floats| most.max(floats.greatest()))
            };
            let scale = Reel::start(quiet.clone(), &own, progress)?
                .floats(presenter)
                .try_fold(1e-4, greatest)?;
            own.format.scale = Some(scale);
        }
        let reel = Reel::start(quiet.clone(), &own, progress)?;
        earlier::check_outputs(&own, reel.numbers.clone(), &launch.script)?;
        files.extend(reel.write(Staged::new(&own.path_of(reel.numbers.start))?, Some(presenter))?);
        plan.scales.push((pass, own.format.scale));
    }
    Ok(files)
}

pub fn export(mut launch: Launch, request: ExportRequest, progress: Arc<Progress>) -> Result<()> {
    let plan = Plan::new(request)?;
    if matches!(plan.container, Container::Mp4 | Container::WebM) {
        video::check_ffmpeg()?;
    }
    let warn = launch.options.on_message.clone();
    plan.warning().into_iter().for_each(|warning| warn(Message::Warning(warning)));
    launch.setup.viewport = plan.format.viewport(None);
    let mut scaled = plan.clone();
    let mut reel = Reel::start(launch.clone(), &plan, &progress)?;
    let numbers = reel.numbers.clone();
    earlier::check_outputs(&plan, numbers.clone(), &launch.script)?;
    let first = Staged::new(&plan.path_of(numbers.start))?;
    let gl = (plan.content != Content::Gases).then(context::offscreen).transpose()?;
    let mut presenter = gl.as_ref().map(|gl| Presenter::new(&gl.context)).transpose()?;

    let passes = presenter
        .as_mut()
        .map(|presenter| write_passes(&launch, &mut scaled, presenter, &progress));
    reel.plan = &scaled;
    let files =
        passes.transpose().and_then(|passes| Ok((reel.write(first, presenter.as_mut())?, passes)));
    if reel.source.is_given_up() {
        return Err(INTERRUPTED);
    }
    drop(reel);
    let (files, passes) = files?;
    strict::check()?;
    // It may have read more while it played.
    earlier::check_outputs(&plan, numbers.clone(), &launch.script)?;
    files.into_iter().chain(passes.into_iter().flatten()).try_for_each(Staged::commit)?;
    earlier::stale_frames(&plan, numbers).into_iter().for_each(|text| warn(Message::Warning(text)));
    Ok(())
}
