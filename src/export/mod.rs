//! Rendering to files, with no display. Frames stream from the effect's thread to the encoder.
//!
//! The `plan` checks the options, and `earlier` the files that are already there. `encode` writes
//! pictures, with a `palette` for GIF, and hands `video` to ffmpeg.

mod earlier;
mod encode;
mod palette;
mod plan;
mod video;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use indicatif::{ProgressBar, ProgressStyle};

use self::plan::{Container, Plan};
use crate::api::TICK_RATE;
use crate::frame::Frame;
use crate::lua::options::Message;
use crate::output::interrupt::{INTERRUPTED, is_interrupted};
use crate::output::picture::Picture;
use crate::output::request::{ExportRequest, Progress};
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

    fn picture(&self, plan: &Plan, presenter: &mut Presenter) -> Result<Picture> {
        match self.receive()? {
            SourceMessage::Frame(frame) => {
                if plan.format.transparent
                    && frame.changes_background()
                    && let Some(warn) = self.warn.take()
                {
                    warn(Message::Warning("alpha cannot carry Distort, or the hue of MULTIPLY and SUBTRACT, so with --transparent the background is only darkened".into()));
                }
                let picture = plan.format.supersampled(
                    presenter,
                    &frame,
                    frame.stage.camera,
                    plan.request.supersample,
                );
                _ = self.recycle.send(frame);
                picture
            }
            SourceMessage::Loaded(..) => unreachable!("an effect loads once"),
        }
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

pub fn export(mut launch: Launch, request: ExportRequest, progress: Arc<Progress>) -> Result<()> {
    let plan = Plan::new(request)?;
    if matches!(plan.container, Container::Mp4 | Container::WebM) {
        video::check_ffmpeg()?;
    }
    if let Some(warning) = plan.warning() {
        (launch.options.on_message)(Message::Warning(warning));
    }
    launch.setup.viewport = plan.format.viewport(None);
    let (source, numbers, is_seamless) =
        FrameSource::start(launch.clone(), &plan, progress.clone(), |numbers| numbers)?;
    let script = launch.script.clone();
    let warn = launch.options.on_message.clone();
    earlier::check_outputs(&plan, numbers.clone(), &script)?;
    let first = Staged::new(&plan.path_of(numbers.start))?;
    let gl = context::offscreen()?;
    let mut presenter = Presenter::new(&gl.context)?;

    // A loop starts as what would follow its end, and fades from that into its own beginning.
    let count = numbers.end - numbers.start;
    let fade = if plan.request.looped && !is_seamless {
        (count / 2).min((LONGEST_FADE * plan.fps) as u64).max(1)
    } else {
        0
    };
    launch.options.on_message = Arc::new(drop);
    let sequel = (fade > 0)
        .then(|| {
            FrameSource::start(launch, &plan, progress.clone(), move |numbers| {
                numbers.end..numbers.end + fade
            })
        })
        .transpose()?;

    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left")
        .unwrap_or(ProgressStyle::default_bar());
    progress.total.store(count, Relaxed);
    let bar =
        if count > 1 { ProgressBar::new(count).with_style(style) } else { ProgressBar::hidden() };
    let mut pictures = (0..count).map(|index| {
        let mut picture = source.picture(&plan, &mut presenter)?;
        if let Some((sequel, ..)) = sequel.as_ref().filter(|_| index < fade) {
            let other = sequel.picture(&plan, &mut presenter)?;
            plan.format.fade(&mut picture, &other, 1.0 - index as f32 / fade as f32);
        }
        bar.inc(1);
        progress.done.fetch_add(1, Relaxed);
        Ok(picture)
    });
    let files = encode::encode(&plan, numbers.clone(), first, &mut pictures);
    bar.finish_and_clear();
    if source.is_given_up() {
        return Err(INTERRUPTED);
    }
    let files = files?;
    strict::check()?;
    // It may have read more while it played.
    earlier::check_outputs(&plan, numbers.clone(), &script)?;
    files.into_iter().try_for_each(Staged::commit)?;
    earlier::stale_frames(&plan, numbers).into_iter().for_each(|text| warn(Message::Warning(text)));
    Ok(())
}
