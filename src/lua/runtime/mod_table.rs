//! The script and its mods, as they run. The script is mod 0.

use std::cell::{Cell, RefCell};

use mlua::{Table, Value};

use crate::base::handle::ModId;
use crate::package::files::Folder;
use crate::package::mod_index::ModIndex;
use crate::package::mods::Mod;
use crate::package::script::Script;
use crate::package::script_error::{ScriptError, ScriptErrorKind};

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
}

impl ModEnv {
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
    pub fn new(script: &Script, mods: Vec<Mod>) -> Self {
        let env = |as_mod: Option<Mod>| ModEnv {
            folder: as_mod.as_ref().map_or(script.folder(), |found| found.folder.clone()),

            as_mod,
            standing: Standing::Waiting,
            has_run: false,
            error: None,
            globals: None,
            exports: Value::Nil,
            persist: None,
        };
        let index = ModIndex::new(&mods).into();
        let envs = std::iter::once(None).chain(mods.into_iter().map(Some)).map(env).collect();
        Self {
            envs: RefCell::new(envs),
            index,
            to_purge: Default::default(),
            must_collect: Default::default(),
            audits: Default::default(),
            failed: Default::default(),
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
