//! The script and its mods, as they run. The script is mod 0.

use std::cell::{Cell, RefCell};

use mlua::{Table, Value};

use crate::base::handle::ModId;
use crate::base::random::{RandomKey, Stream};
use crate::lua::loading::files::Folder;
use crate::lua::loading::mod_index::ModIndex;
use crate::lua::loading::mods::Mod;
use crate::lua::loading::script::Script;
use crate::lua::report::{ScriptError, ScriptErrorKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Waiting,
    Loading,
    Loaded,
    Failed,
}

/// The script, or one of its mods.
pub struct ModEnv {
    /// `None` for the script.
    pub as_mod: Option<Mod>,
    pub folder: Folder,
    pub standing: Standing,
    /// Whether any of its code has run.
    pub has_run: bool,
    /// Why it was taken out.
    pub error: Option<ScriptError>,
    pub globals: Option<Table>,
    /// What a mod returned.
    pub exports: Value,
    pub persist: Option<Table>,
    pub random: Stream,
    /// Whether it has given `math.randomseed` a seed.
    pub is_seeded: bool,
}

fn stream(name: &str, seed: u64) -> Stream {
    name.bytes().fold(RandomKey::new(seed).with(0), |key, byte| key.with(byte.into())).stream()
}

impl ModEnv {
    /// What `math.random` would draw from after this top level, with another seed.
    pub fn stream_for(&self, seed: u64) -> Stream {
        if self.is_seeded { self.random.clone() } else { stream(self.name(), seed) }
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random = stream(self.name(), seed);
    }

    pub fn name(&self) -> &str {
        self.as_mod.as_ref().map_or("", |found| &found.name)
    }
}
/// What a mod held, with no garbage, at the first and the last audit of this shortage.
#[derive(Clone, Copy, Default)]
pub struct Audit {
    pub first: usize,
    pub last: usize,
}

pub struct ModTable {
    pub envs: RefCell<Vec<ModEnv>>,
    pub index: RefCell<ModIndex>,
    /// The mods that have failed, and why, until what they made has been taken out.
    pub to_purge: RefCell<Vec<(ModId, ScriptErrorKind)>>,
    /// A mod that ran past a limit has left garbage, which may be most of the heap.
    pub must_collect: Cell<bool>,
    /// One for each mod while memory is short, and otherwise none.
    pub audits: RefCell<Vec<Audit>>,
    /// The names of those that have failed, until the effect's other instances have been told.
    pub failed: RefCell<Vec<String>>,
    script_name: String,
}

impl ModTable {
    pub fn new(script: &Script, mods: Vec<Mod>, seed: u64) -> Self {
        let env = |as_mod: Option<Mod>| {
            let name = as_mod.as_ref().map_or("", |found| &found.name);
            let random = stream(name, seed);
            ModEnv {
                folder: as_mod.as_ref().map_or(script.folder(), |found| found.folder.clone()),
                random,
                is_seeded: false,
                as_mod,
                standing: Standing::Waiting,
                has_run: false,
                error: None,
                globals: None,
                exports: Value::Nil,
                persist: None,
            }
        };
        let index = ModIndex::new(&mods).into();
        let envs = std::iter::once(None).chain(mods.into_iter().map(Some)).map(env).collect();
        let (to_purge, must_collect, audits, failed) = Default::default();
        Self {
            envs: RefCell::new(envs),
            index,
            to_purge,
            must_collect,
            audits,
            failed,
            script_name: script.name().into(),
        }
    }

    #[inline]
    pub fn has_failed(&self, owner: ModId) -> bool {
        owner != 0 && self.envs.borrow()[owner].standing == Standing::Failed
    }

    /// How messages call the file that a mod starts at.
    pub fn entry_name(&self, owner: ModId) -> String {
        let as_mod = &self.envs.borrow()[owner].as_mod;
        as_mod.as_ref().map_or_else(|| self.script_name.clone(), Mod::entry_name)
    }
}
