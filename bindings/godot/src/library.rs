//! The scripts that a world has loaded. Nodes with the same script and parameters share one, and so are
//! stepped together.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dps::{Datum, EffectId, Scene};

use crate::console;
use crate::files::ProjectFiles;

/// What no node has is kept for so long, and up to so many, as it may well be played again.
const KEPT_FOR: Duration = Duration::from_secs(120);
const MOST_KEPT: usize = 64;

pub struct Loaded {
    pub source: String,
    params: Vec<(String, Datum)>,
    files: Arc<ProjectFiles>,
    /// `None` until it loads with no error.
    pub effect: Option<EffectId>,
    /// How often it has been loaded.
    pub version: u64,
    last_used: Instant,
}

pub type Shared = Rc<RefCell<Loaded>>;

impl Loaded {
    fn new(scene: &mut Scene, source: &str, params: Vec<(String, Datum)>) -> Self {
        let (files, script) = ProjectFiles::open(source);
        let given: Vec<_> = params.iter().map(|(name, value)| (&**name, value.clone())).collect();
        let effect = script.and_then(|script| scene.load(&script, &given));
        let effect = effect.inspect_err(|error| console::report(source, error)).ok();
        Self { source: source.into(), params, files, effect, version: 0, last_used: Instant::now() }
    }

    /// Tells whether it has loaded. If not, its instances go on as they were.
    fn reload(&mut self, scene: &mut Scene) -> bool {
        let Some(effect) = self.effect else {
            let params = std::mem::take(&mut self.params);
            *self = Self { version: self.version + 1, ..Self::new(scene, &self.source, params) };
            return self.effect.is_some();
        };
        let (files, script) = ProjectFiles::open(&self.source);
        self.files = files;
        let reloaded = script.and_then(|script| scene.reload(effect, &script));
        self.version += u64::from(reloaded.is_ok());
        reloaded.inspect_err(|error| console::report(&self.source, error)).is_ok()
    }
}

#[derive(Default)]
pub struct Library {
    /// The last was used last.
    all: Vec<Shared>,
}

impl Library {
    pub fn load(
        &mut self,
        scene: &mut Scene,
        source: &str,
        params: Vec<(String, Datum)>,
    ) -> Shared {
        let is_it = |own: &Shared| own.borrow().source == source && own.borrow().params == params;
        let found = self.all.iter().rposition(is_it).map(|index| self.all.remove(index));
        let loaded = found.unwrap_or_else(|| Rc::new(Loaded::new(scene, source, params).into()));
        loaded.borrow_mut().last_used = Instant::now();
        self.all.push(loaded.clone());
        loaded
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// From the name that the engine knows a script by.
    pub fn path_of(&self, name: &str) -> String {
        let mut sources = self.all.iter().rev().map(|own| own.borrow().source.clone());
        sources.find(|source| source.rsplit('/').next() == Some(name)).unwrap_or(name.into())
    }

    /// A save that fails is not tried again with other parameters, as each try may take the whole time limit.
    pub fn take_up_saves(&self, scene: &mut Scene) {
        let mut failed: BTreeMap<String, Arc<ProjectFiles>> = BTreeMap::new();
        for loaded in self.all.iter().filter(|own| own.borrow().files.have_changed()) {
            let mut loaded = loaded.borrow_mut();
            if let Some(files) = failed.get(&loaded.source) {
                loaded.files = files.clone();
            } else if !loaded.reload(scene) {
                failed.insert(loaded.source.clone(), loaded.files.clone());
            }
        }
    }

    pub fn forget_unused(&mut self, scene: &mut Scene) {
        let is_unused = |own: &Shared| Rc::strong_count(own) == 1;
        let mut unused = self.all.iter().filter(|own| is_unused(own)).count();
        self.all.retain(|own| {
            let mut loaded = own.borrow_mut();
            if !is_unused(own) {
                loaded.last_used = Instant::now();
                return true;
            }
            let is_kept = unused <= MOST_KEPT && loaded.last_used.elapsed() < KEPT_FOR;
            if !is_kept {
                unused -= 1;
                loaded.effect.inspect(|effect| scene.unload(*effect));
            }
            is_kept
        });
    }
}
