//! The window's side of a running effect: the clock, and one effect taking over from another.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::controls::Overlay;
use super::flags::with_flag;
use super::session::{Command, FrameRequest, Loaded, Report, Session, Shot};
use super::watcher::Watcher;
use super::worker::{Launch, Worker};
use crate::base::handle::Handle;
use crate::data::param_value::ParamValue;
use crate::frame::{Frame, Viewport};
use crate::lua::runtime::host::Kept;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::scene::KeptAssets;
use crate::scene::mix::Mix;

/// How long a reload waits for the old effect's `Persist()` data, before it takes the last it has.
const HANDOVER: Duration = Duration::from_secs(1);

struct Running {
    worker: Worker<Report>,
    commands: Sender<Command>,
    script: Script,
}

/// What the window must hear of.
pub enum News {
    /// The first effect has loaded, or another has taken over.
    Loaded(Box<Loaded>),
    Reloading,
    Failed(ScriptError),
    Quit(u8),
    /// What a line from the console has given.
    Answer(Result<String, String>),
    /// What has made the particle that was clicked.
    Picked(Option<Handle>),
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
    /// The edited text waits until the last one has been shown, or a drag would show nothing. It
    /// says whether the run may take the assets of the one that is playing.
    revision: Option<bool>,
    assets: KeptAssets,
    has_shown: bool,
    /// The edited text is to be kept if the file is saved.
    pub has_edits: bool,
    wants_outline: bool,
    /// The values that the panel has given, which a frame that is on its way does not have yet.
    tuned: Vec<(String, ParamValue)>,
    /// The parameters that have been set since [`Self::take_tuned`].
    touched: Vec<String>,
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
            revision: None,
            assets: KeptAssets::default(),
            has_shown: false,
            has_edits: false,
            wants_outline: false,
            tuned: Vec::new(),
            touched: Vec::new(),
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
        (self.launch.mix, self.revision, self.has_edits) = Default::default();
        self.watcher.follow(script.clone());
        self.load_error = self.load(script, None).err();
    }

    /// Goes on at the same moment from a file that has just been written.
    pub fn move_to(&mut self, script: Script) {
        self.watcher.follow(script.clone());
        self.saves.try_iter().for_each(drop);
        (self.revision, self.has_edits) = (None, false);
        self.load_error = self.load(script, Some(false)).err();
    }

    /// The text that the next run will have.
    pub fn set_text(&mut self, text: &[u8]) {
        self.launch.script = self.launch.script.with_text(text);
    }

    /// Runs the text again, to the same moment.
    pub fn revise(&mut self, spares_assets: bool) {
        self.revision = Some(spares_assets && self.revision.unwrap_or(true));
    }

    /// Whether another run is on its way.
    pub fn is_loading(&self) -> bool {
        self.loading.is_some() || self.revision.is_some()
    }

    pub fn script(&self) -> &Script {
        &self.launch.script
    }

    /// `revision` is as that of the player.
    fn load(&mut self, script: Script, revision: Option<bool>) -> Result<(), ScriptError> {
        self.launch.script = script;
        let (commands, inbox) = mpsc::channel();
        let (done, handover) = mpsc::channel();
        self.post(Command::Keep(done));
        let now = self.shot.seeking.unwrap_or(self.shot.ticks);
        let goal = self.paused.then_some(now);
        let moment = revision.map(|_| (now, self.paused));
        let assets =
            if revision == Some(true) { self.assets.clone() } else { KeptAssets::default() };
        let kept = self.kept.clone();
        let wake = self.wake.clone();
        let worker = Worker::start(self.launch.clone(), 8, move |mut effect, reports| {
            _ = handover.recv_timeout(HANDOVER);
            effect.assets = assets;
            Session { effect, kept, goal, spare: Frame::default(), moment }.run(&inbox, |report| {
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
        let started = saved.map_or(Ok(()), |mut script| {
            script.draft = self.launch.script.draft.clone().filter(|_| self.has_edits);
            self.load(script, None)
        });
        let loaded = started.and_then(|()| {
            self.loading.as_ref().map_or(Ok(None), |new| new.worker.receive(Duration::ZERO))
        });
        match loaded {
            Ok(Some(Report::Loaded(mut loaded))) => {
                self.installed_mods = std::mem::take(&mut loaded.installed_mods);
                self.assets = loaded.assets.clone();
                self.tuned.clear();
                self.playing = self.loading.take();
                self.has_shown = false;
                self.load_error = None;
                self.run_error = None;
                self.clock = None;
                self.is_awaiting = false;
                self.set_viewport(self.launch.setup.viewport);
                self.is_outdated = true;
                news.push(News::Loaded(loaded));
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
            self.is_awaiting &= matches!(report, Ok(Report::Answer(_) | Report::Picked(_)));
            self.has_shown = true;
            match report.inspect_err(|_| self.playing = None) {
                Ok(Report::Answer(answer)) => news.push(News::Answer(answer)),
                Ok(Report::Picked(handle)) => news.push(News::Picked(handle)),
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
        let is_free = self.loading.is_none() && (self.has_shown || self.playing.is_none());
        if let Some(revision) = self.revision.take_if(|_| is_free) {
            news.push(News::Reloading);
            self.load_error = self
                .load(self.launch.script.clone(), Some(revision))
                .err()
                .or(self.load_error.take());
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
            mix: self.launch.mix.clone(),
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
            self.load_error = self.load(self.launch.script.clone(), None).err();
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
        self.touched.retain(|known| *known != name);
        self.touched.push(name.clone());
        self.launch.options.params.extend((!is_default).then_some((name, text)));
    }

    /// Whether a parameter has a value from outside the script.
    pub fn is_given(&self, name: &str) -> bool {
        self.launch.options.params.iter().any(|(own, _)| own == name)
    }

    pub fn take_tuned(&mut self) -> Vec<String> {
        std::mem::take(&mut self.touched)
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
        let script = if self.load_error.is_some() { self.playing_script() } else { self.script() };
        let mut launch = Launch { script: script.clone(), ..self.launch.clone() };
        launch
            .options
            .params
            .retain(|(name, _)| self.shot.params.iter().any(|param| param.name == *name));
        launch.options.on_message = Arc::new(drop);
        launch
    }

    pub fn mix(&self) -> &Mix {
        &self.launch.mix
    }

    pub fn set_mix(&mut self, mix: Mix) {
        self.is_outdated |= self.launch.mix != mix;
        self.launch.mix = mix;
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
