//! The window's side of a running effect: the clock, and one effect taking over from another.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::controls::Overlay;
use super::flags::with_flag;
use super::session::{Command, FrameRequest, Report, Session, Shot};
use super::trials::{Mix, Trials};
use super::watcher::Watcher;
use super::worker::{Launch, Worker};
use crate::base::error::Error;
use crate::data::param_value::ParamValue;
use crate::frame::{Frame, Viewport};
use crate::lua::runtime::host::Kept;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;

/// How long a reload waits for the old effect's `Persist()` data, before it takes the last it has.
const HANDOVER: Duration = Duration::from_secs(1);

struct Running {
    worker: Worker<Report>,
    commands: Sender<Command>,
    script: Script,
}

/// What the window must hear of.
pub enum News {
    /// The first effect has loaded, or another has taken over. These parameters were passed over.
    Loaded(Vec<Error>),
    Reloading,
    Failed(ScriptError),
    Quit(u8),
    /// What a line from the console has given, or why a trial was refused.
    Answer(Result<String, String>),
}

pub struct Player {
    /// The values of the command line.
    given: Vec<(String, String)>,
    launch: Launch,
    wake: Arc<dyn Fn() + Send + Sync>,
    watcher: Watcher,
    saves: Receiver<Script>,
    saved: Sender<Script>,
    playing: Option<Running>,
    loading: Option<Running>,
    kept: Arc<Mutex<Kept>>,
    /// When the last frame was asked for, if the clock is running.
    clock: Option<Instant>,
    is_awaiting: bool,
    /// Something has changed that a paused effect must be drawn again for.
    is_outdated: bool,
    paused: bool,
    overlay: Overlay,
    mix: Mix,
    wants_outline: bool,
    /// The values that the panel has given, which a frame that is on its way does not have yet.
    tuned: Vec<(String, ParamValue)>,
    pub installed_mods: Vec<String>,
    pub speed: f64,
    pub shot: Box<Shot>,
    /// Why the last save was not taken up.
    pub load_error: Option<ScriptError>,
    /// Why the effect is frozen.
    pub run_error: Option<ScriptError>,
}

impl Player {
    /// `wake` is called, from other threads, when there is something for [`Self::poll`].
    pub fn start(launch: Launch, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (saved, saves) = mpsc::channel();
        let wake = Arc::new(wake);
        let waker = wake.clone();
        let watched = saved.clone();
        _ = saved.send(launch.script.clone());
        let watcher = Watcher::start(launch.script.clone(), move |script| {
            _ = watched.send(script);
            waker();
        });
        Self {
            given: launch.options.params.clone(),
            launch,
            wake,
            watcher,
            saves,
            saved,
            playing: None,
            loading: None,
            kept: Arc::default(),
            clock: None,
            is_awaiting: false,
            is_outdated: false,
            paused: false,
            overlay: Overlay::default(),
            mix: Mix::default(),
            wants_outline: false,
            tuned: Vec::new(),
            installed_mods: Vec::new(),
            speed: 1.0,
            shot: Box::default(),
            load_error: None,
            run_error: None,
        }
    }

    /// Switches to another effect, which keeps nothing of this one's.
    pub fn open(&mut self, script: Script) {
        (self.playing, self.kept, self.paused) = (None, Arc::default(), false);
        self.launch.options.params.clear();
        self.given.clear();
        self.mix = Mix::default();
        self.watcher.follow(script.clone());
        self.load_error = self.load(script).err();
    }

    pub fn script(&self) -> &Script {
        &self.launch.script
    }

    fn load(&mut self, script: Script) -> Result<(), ScriptError> {
        self.launch.script = script;
        let (commands, inbox) = mpsc::channel();
        let (done, handover) = mpsc::channel();
        self.post(Command::Keep(done));
        let goal = self.paused.then(|| self.shot.seeking.unwrap_or(self.shot.ticks));
        let kept = self.kept.clone();
        let wake = self.wake.clone();
        let worker =
            Worker::start(self.launch.clone(), 8, move |effect, reports| {
                _ = handover.recv_timeout(HANDOVER);
                Session { effect, kept, goal, spare: Frame::default(), trials: Trials::default() }
                    .run(&inbox, |report| {
                        _ = reports.send(report);
                        wake();
                    });
            })?;
        self.loading = Some(Running { worker, commands, script: self.launch.script.clone() });
        Ok(())
    }

    fn post(&self, command: Command) {
        self.playing
            .iter()
            .zip([command])
            .for_each(|(playing, command)| _ = playing.commands.send(command));
    }

    /// Takes in saves and reports. Returns the news, and whether there is a new frame.
    pub fn poll(&mut self) -> (Vec<News>, bool) {
        let mut news = Vec::new();
        let mut is_fresh = false;
        let saved = self.saves.try_iter().last().inspect(|_| news.push(News::Reloading));
        let started = saved.map_or(Ok(()), |script| self.load(script));
        let loaded = started.and_then(|()| {
            self.loading.as_ref().map_or(Ok(None), |new| new.worker.receive(Duration::ZERO))
        });
        match loaded {
            Ok(Some(Report::Loaded(problems, mods))) => {
                (self.installed_mods, self.tuned) = (mods, Vec::new());
                self.playing = self.loading.take();
                self.load_error = None;
                self.run_error = None;
                self.clock = None;
                self.is_awaiting = false;
                self.set_viewport(self.launch.setup.viewport);
                self.is_outdated = true;
                news.push(News::Loaded(problems));
            }
            Ok(Some(Report::Failed(error))) | Err(error) => {
                let error = with_flag(error);
                (self.loading, self.load_error) = (None, Some(error.clone()));
                news.push(News::Failed(error));
            }
            Ok(_) => {}
        }
        while let Some(report) = self
            .playing
            .as_ref()
            .and_then(|playing| playing.worker.receive(Duration::ZERO).transpose())
        {
            self.is_awaiting &= matches!(report, Ok(Report::Answer(_)));
            match report.inspect_err(|_| self.playing = None) {
                Ok(Report::Answer(answer)) => news.push(News::Answer(answer)),
                Ok(Report::Shot(mut shot)) => {
                    for (name, value) in &self.tuned {
                        shot.params
                            .iter_mut()
                            .filter(|param| param.name == *name)
                            .for_each(|param| param.value = value.clone());
                    }
                    let shown = std::mem::replace(&mut self.shot, shot);
                    self.post(Command::Recycle(shown));
                    self.run_error = None;
                    is_fresh = true;
                }
                Ok(Report::Quit(code)) => news.push(News::Quit(code)),
                Ok(Report::Failed(error)) | Err(error) => {
                    let error = with_flag(error);
                    if self.run_error.as_ref() != Some(&error) {
                        self.run_error = Some(error.clone());
                        self.clock = None;
                        news.push(News::Failed(error));
                    }
                }
                Ok(Report::Loaded(..)) => {}
            }
        }
        (news, is_fresh)
    }

    /// Whether a frame should be asked for as soon as the display can take one.
    pub fn wants_frame(&self) -> bool {
        let is_moving = self.run_error.is_none() && (!self.paused || self.shot.seeking.is_some());
        self.playing.is_some() && !self.is_awaiting && (is_moving || self.is_outdated)
    }

    /// Whether it is waiting for a thread, which [`Self::poll`] must keep an eye on.
    pub fn is_busy(&self) -> bool {
        self.loading.is_some() || self.is_awaiting
    }

    pub fn request_frame(&mut self) {
        let now = Instant::now();
        let elapsed = self.clock.map_or(0.0, |then| (now - then).as_secs_f64());
        self.post(Command::Frame(FrameRequest {
            seconds: elapsed * self.speed,
            overlay: self.overlay,
            mix: self.mix.clone(),
            wants_outline: self.wants_outline,
        }));
        self.clock = (!self.paused).then_some(now);
        self.is_awaiting = true;
        self.is_outdated = false;
    }

    /// Stops the clock for as long as no frame is asked for.
    pub fn rest(&mut self) {
        self.clock = None;
    }

    pub fn send(&mut self, command: Command) {
        if self.run_error.is_some() && matches!(command, Command::Input(_)) {
            return;
        }
        if self.playing.is_none() && matches!(command, Command::Restart) {
            self.load_error = self.load(self.launch.script.clone()).err();
        }
        self.post(command);
        self.is_outdated = true;
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// This also ends a seek.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.clock = None;
        self.send(Command::Seek(None));
    }

    pub fn seek(&mut self, tick: u64) {
        self.paused = true;
        self.clock = None;
        self.send(Command::Seek(Some(tick)));
    }

    pub fn step(&mut self) {
        self.paused = true;
        self.clock = None;
        self.send(Command::Step);
    }

    /// The value lasts through reloads, unless it is the default, which may then be edited.
    pub fn set_param(&mut self, index: usize, value: ParamValue) {
        let param = &mut self.shot.params[index];
        let name = param.name.clone();
        let text = value.to_string();
        let is_default = value == param.default;
        param.value = value.clone();
        self.send(Command::Param(name.clone(), text.clone(), self.paused));
        self.forget_params(std::slice::from_ref(&name));
        self.tuned.retain(|(known, _)| *known != name);
        self.tuned.push((name.clone(), value));
        self.launch.options.params.extend((!is_default).then_some((name, text)));
    }

    /// Whether a parameter has a value that is neither in the script nor on the command line.
    pub fn has_unsaved_values(&self) -> bool {
        let is_declared = |name: &String| self.shot.params.iter().any(|param| param.name == *name);
        let mut values = self.launch.options.params.iter();
        values.any(|value| !self.given.contains(value) && is_declared(&value.0))
    }

    /// These have their defaults from the next reload on.
    pub fn forget_params(&mut self, names: &[String]) {
        self.launch.options.params.retain(|(name, _)| !names.contains(name));
    }

    /// Starts the effect again, if that changes its mods.
    pub fn leave_out_mods(&mut self, without: Vec<String>) {
        if without != self.launch.script.without {
            let mut script = self.launch.script.clone();
            script.without = without;
            self.watcher.follow(script.clone());
            _ = self.saved.send(script);
        }
    }

    /// It differs from [`Self::script`] while the last save has not loaded.
    pub fn playing_script(&self) -> &Script {
        self.playing.as_ref().map_or(&self.launch.script, |playing| &playing.script)
    }

    /// For another run of what is playing, which says nothing.
    pub fn launch(&self) -> Launch {
        let mut launch = Launch { script: self.playing_script().clone(), ..self.launch.clone() };
        launch
            .options
            .params
            .retain(|(name, _)| self.shot.params.iter().any(|param| param.name == *name));
        launch.options.on_message = Arc::new(drop);
        launch
    }

    pub fn mix(&self) -> &Mix {
        &self.mix
    }

    pub fn set_mix(&mut self, mix: Mix) {
        self.is_outdated |= self.mix != mix;
        self.mix = mix;
    }

    pub fn ask_for_outlines(&mut self, wants: bool) {
        self.is_outdated |= wants && !self.wants_outline;
        self.wants_outline = wants;
    }

    pub fn overlay(&self) -> Overlay {
        self.overlay
    }

    pub fn set_overlay(&mut self, overlay: Overlay) {
        self.is_outdated |= std::mem::replace(&mut self.overlay, overlay) != overlay;
    }

    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.launch.setup.viewport = viewport;
        self.post(Command::Viewport(viewport));
    }
}
