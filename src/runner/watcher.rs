//! Notices when a file that an effect uses has been saved.
//!
//! Editors save by writing in place, by renaming over the file, or by deleting it first, so the
//! folders are watched and not the files. An event only prompts a look at the files themselves,
//! which is why reading one, or writing an unrelated one, reloads nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::package::script::Script;

/// A save is taken up once its folder has been quiet for this long.
const QUIET: Duration = Duration::from_millis(25);
/// The files are also looked at this often, for file systems that send no events.
const POLL: Duration = Duration::from_millis(250);
/// How long a file that is missing, empty or still open for writing is waited for.
const PATIENCE: Duration = Duration::from_millis(1500);

enum Signal {
    Event(notify::Event),
    Follow(Box<Script>),
    Stop,
}

pub struct Watcher {
    signals: Sender<Signal>,
}

impl Watcher {
    /// Calls `on_save`, from another thread, with the script to load in place of the last.
    pub fn start(script: Script, on_save: impl Fn(Script) + Send + 'static) -> Self {
        let (signals, receiver) = mpsc::channel();
        let events = signals.clone();
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_write = |event: &notify::Event| !event.kind.is_access() || event.kind == CLOSED;
            if let Some(event) = event.ok().filter(is_write) {
                _ = events.send(Signal::Event(event));
            }
        });
        let state = WatchThread {
            script,
            notifier: notifier.ok(),
            used: BTreeSet::new(),
            folders: BTreeSet::new(),
            writing: BTreeMap::new(),
            waiting_since: None,
        };
        std::thread::spawn(move || state.run(&receiver, on_save));
        Self { signals }
    }

    pub fn follow(&self, script: Script) {
        _ = self.signals.send(Signal::Follow(script.into()));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
    }
}

const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));

struct WatchThread {
    script: Script,
    notifier: Option<RecommendedWatcher>,
    /// The effect's paths at the last look, with their links followed.
    used: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// Files that have been written to and not yet closed, where the system tells.
    writing: BTreeMap<PathBuf, Instant>,
    waiting_since: Option<Instant>,
}

impl WatchThread {
    fn run(mut self, signals: &Receiver<Signal>, on_save: impl Fn(Script)) {
        let mut next_look = Instant::now() + QUIET;
        let mut stirred = None;
        loop {
            match signals.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
                Ok(Signal::Event(event)) if self.note(&event) => {
                    // A file that is written without pause must not put off the look for ever.
                    next_look = (Instant::now() + QUIET)
                        .min(*stirred.get_or_insert(Instant::now()) + PATIENCE);
                }
                Ok(Signal::Event(_)) => {}
                Ok(Signal::Follow(script)) => self.script = *script,
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    self.watch_folders();
                    let saved = self.is_saved(stirred.take().is_some());
                    if saved {
                        self.script = self.script.refreshed();
                        on_save(self.script.clone());
                    }
                    next_look = Instant::now()
                        + if saved || self.waiting_since.is_some() { 2 * QUIET } else { POLL };
                }
            }
        }
    }

    /// Whether an event may concern the effect.
    fn note(&mut self, event: &notify::Event) -> bool {
        for path in &event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    _ = self.writing.insert(path.clone(), Instant::now())
                }
                CLOSED | EventKind::Remove(_) => _ = self.writing.remove(path),
                _ => {}
            }
        }
        let concerns = |path: &PathBuf| {
            // What lies below a path comes right after it.
            self.used.range(path.clone()..).next().is_some_and(|used| used.starts_with(path))
                || path.parent().is_some_and(|folder| self.used.contains(folder))
        };
        event.need_rescan() || event.paths.iter().any(concerns)
    }

    fn is_saved(&mut self, closely: bool) -> bool {
        self.writing.retain(|_, since| since.elapsed() < PATIENCE);
        let changed = self.script.changed_paths(closely);
        let is_void =
            |path: &PathBuf| path.metadata().map_or(true, |file| file.is_file() && file.len() == 0);
        let is_open = changed.iter().any(|path| self.writing.contains_key(&real(path)));
        let since = self.waiting_since.take().unwrap_or_else(Instant::now);
        if is_open || changed.iter().any(is_void) && since.elapsed() < PATIENCE / 2 {
            self.waiting_since = Some(since);
            return false;
        }
        !changed.is_empty()
    }

    /// The folder that each path is in, or will be in once it exists.
    fn watch_folders(&mut self) {
        let paths = self.script.paths();
        let Some(notifier) = self.notifier.as_mut().filter(|_| !paths.is_empty()) else { return };
        self.used = paths.iter().map(|path| real(path)).collect();
        let nearest =
            |path: &PathBuf| path.ancestors().find(|folder| folder.is_dir()).map(Path::to_owned);
        let wanted: BTreeSet<_> = self.used.iter().filter_map(nearest).collect();
        self.folders.difference(&wanted).for_each(|folder| _ = notifier.unwatch(folder));
        wanted
            .difference(&self.folders)
            .for_each(|folder| _ = notifier.watch(folder, RecursiveMode::NonRecursive));
        self.folders = wanted;
    }
}

/// With its links followed, as far as it exists.
fn real(path: &Path) -> PathBuf {
    let by_parent = || Some(real(path.parent()?).join(path.file_name()?));
    path.canonicalize().ok().or_else(by_parent).unwrap_or(path.into())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;
    use crate::{Effect, Options};

    #[test]
    fn each_way_of_saving_is_one_reload_of_the_whole_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("effect.lua");
        let source = |n: u8| format!("dps.Emit('a:b', {n})\n");
        fs::write(&path, source(0)).unwrap();
        let (sender, saves) = mpsc::channel();
        let _watcher = Watcher::start(Script::load(&path).unwrap(), move |script| {
            sender.send(script).unwrap()
        });
        let expect = |n: u8| {
            let script = saves.recv_timeout(Duration::from_secs(10)).unwrap();
            let events = Effect::spawn(&script, Options::default()).unwrap().take_events();
            assert_eq!(events.last().unwrap().data, [crate::Datum::Number(n.into())]);
        };
        let pause = || std::thread::sleep(Duration::from_millis(300));

        fs::write(&path, source(1)).unwrap();
        expect(1);
        fs::write(path.with_extension("tmp"), source(2)).unwrap();
        fs::rename(path.with_extension("tmp"), &path).unwrap();
        expect(2);
        fs::remove_file(&path).unwrap();
        pause();
        fs::write(&path, source(3)).unwrap();
        expect(3);
        if cfg!(target_os = "linux") {
            pause();
            let mut slow = fs::File::create(&path).unwrap();
            slow.write_all(source(4).as_bytes()).unwrap();
            pause();
            slow.write_all(source(5).as_bytes()).unwrap();
            drop(slow);
            expect(5);
        }
        fs::read(&path).unwrap();
        fs::write(folder.path().join("notes.txt"), "unrelated").unwrap();
        assert!(saves.recv_timeout(2 * POLL).is_err(), "it reloaded for nothing");
    }
}
