//! What the Lua side of one running effect keeps, and how its calls fail.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use mlua::{Function, Lua, Table, Value};

use super::functions::Functions;
use super::outbox::Outbox;
use super::owned::OwnedMap;
use super::params::Params;
use super::persist::Kept;
use super::pressure::Audit;
use super::schedule::Schedule;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::Budget;
use crate::base::random::{RandomKey, Stream};
use crate::kernel::graph::Graph;
use crate::lua::loading::files::Folder;
use crate::lua::loading::mod_index::ModIndex;
use crate::lua::loading::mods::Mod;
use crate::lua::loading::script::Script;
use crate::lua::options::{Message, Options};
use crate::lua::report::{self, ScriptErrorKind};
use crate::lua::sandbox::heap::Heap;
use crate::lua::sandbox::native::{Caller, Exit};
use crate::lua::sandbox::watchdog::Watch;
use crate::sim::event::Callback;
use crate::sim::force::kernel::Field;

/// Why a call from Lua did not return.
#[derive(Debug)]
pub enum Fault {
    /// Becomes a string, with the place and the name of the call.
    Refused(Error),
    /// An error of the script's own, on its way up unchanged.
    Raised(Value),
    /// Suspends a `Start` coroutine for this many seconds.
    Wait(f64),
    Lua(mlua::Error),
}

pub type CallResult<T = ()> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        Self::Lua(error)
    }
}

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
    pub globals: Option<Table>,
    /// What a mod returned.
    pub exports: Value,
    pub persist: Option<Table>,
    pub random: Stream,
}

impl ModEnv {
    pub fn name(&self) -> &str {
        self.as_mod.as_ref().map_or("", |found| &found.name)
    }
}

/// The error that is on its way up, as it was where it began.
pub struct Origin {
    pub error: Value,
    pub traceback: Vec<String>,
    pub blamed: Option<ModId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Restart,
    Quit(u8),
}

/// Where the time has gone since the effect was loaded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Whole ticks, and the iterations within them.
    pub ticks: Duration,
    pub iterations: Duration,
    /// Die and collide callbacks.
    pub callbacks: Duration,
    /// Recording frames.
    pub frames: Duration,
}

/// What the sandbox's own code provides.
pub struct Tools {
    pub xpcall: Function,
    /// The message handler that records an error's [`Origin`].
    pub on_error: Function,
    /// For die and collide callbacks.
    pub caller: Caller,
    pub make_globals: Function,
    /// The metatable that gives strings the running party's own additions to `string`.
    pub string_fallback: Table,
}

pub struct Host {
    pub script: Script,
    pub options: Options,
    pub watch: Arc<Watch>,
    pub heap: Rc<Heap>,
    pub tools: OnceCell<Tools>,
    pub context: RefCell<Context>,
    pub envs: RefCell<Vec<ModEnv>>,
    pub mods: RefCell<ModIndex>,
    pub functions: RefCell<Functions>,
    pub schedule: RefCell<Schedule>,
    pub params: RefCell<Params>,
    pub names: RefCell<OwnedMap<Handle>>,
    /// The bytes of each file that was compiled, for showing the line at fault.
    pub sources: RefCell<OwnedMap<Arc<[u8]>>>,
    /// From the Lua state before this one.
    pub kept: Kept,
    /// The `Persist()` data of mods that have failed, moved out of the heap.
    pub kept_of_failed: RefCell<Kept>,
    /// Events for a game to take; `None` if nobody listens.
    pub emitted: RefCell<Option<Outbox>>,
    /// The random numbers of the frame that is being drawn.
    pub frame_random: RefCell<Option<Stream>>,
    /// The kernel that is being recorded, and how many have been begun.
    pub trace: RefCell<(Option<Graph<Field>>, i64)>,
    pub symbol_metatable: OnceCell<Table>,
    pub origin: RefCell<Option<Origin>>,
    /// The engine's latest error. It travels through Lua as a string, which loses its kind.
    pub last_refusal: RefCell<(String, ScriptErrorKind)>,
    /// Where the running code is, if that is a place where `dps` may not be called.
    pub sealed: Cell<Option<&'static str>>,
    /// The `Start` coroutine that may wait now.
    pub task: Cell<Option<*const std::ffi::c_void>>,
    pub running: Cell<ModId>,
    pub emit_depth: Cell<usize>,
    /// How many mods are being loaded ahead of their turn, each for the one before.
    pub require_depth: Cell<usize>,
    /// The mods that have failed, and why, until what they made has been taken out.
    pub to_purge: RefCell<Vec<(ModId, ScriptErrorKind)>>,
    /// A mod that ran past a limit has left garbage, which may be most of the heap.
    pub must_collect: Cell<bool>,
    /// One for each party while memory is short, and otherwise none.
    pub audits: RefCell<Vec<Audit>>,
    pub request: Cell<Option<Request>>,
    pub duration: Cell<Option<f64>>,
    pub prewarm: Cell<f64>,
    pub timings: RefCell<Timings>,
}

impl Host {
    pub fn new(
        lua: &Lua,
        script: &Script,
        options: &Options,
        kept: Kept,
        watch: &Arc<Watch>,
        heap: Rc<Heap>,
    ) -> mlua::Result<Self> {
        let env = |as_mod: Option<Mod>| {
            let name = as_mod.as_ref().map_or("", |found| &found.name);
            ModEnv {
                folder: as_mod.as_ref().map_or(script.folder(), |found| found.folder.clone()),
                random: name
                    .bytes()
                    .fold(RandomKey::new(options.seed).with(0), |key, byte| key.with(byte.into()))
                    .stream(),
                as_mod,
                standing: Standing::Waiting,
                globals: None,
                exports: Value::Nil,
                persist: None,
            }
        };
        let budget = &watch.budget;
        let mods = crate::lua::loading::mods::discover(script, budget);
        let mut context = Context::with_budget(options.seed, budget.clone());
        (1..).zip(&mods).for_each(|(owner, found)| context.name_mod(owner, &found.name));
        Ok(Self {
            script: script.clone(),
            options: options.clone(),
            watch: watch.clone(),
            heap,
            tools: OnceCell::new(),
            context: context.into(),
            mods: ModIndex::new(&mods).into(),
            envs: RefCell::new(
                std::iter::once(None).chain(mods.into_iter().map(Some)).map(env).collect(),
            ),
            functions: Functions::new(lua)?.into(),
            schedule: Schedule::new(budget).into(),
            params: Params::new(options.params.clone(), budget).into(),
            names: OwnedMap::new(budget).into(),
            sources: OwnedMap::new(budget).into(),
            kept,
            kept_of_failed: RefCell::default(),
            emitted: RefCell::default(),
            frame_random: RefCell::default(),
            trace: RefCell::default(),
            symbol_metatable: OnceCell::new(),
            origin: RefCell::default(),
            last_refusal: RefCell::default(),
            sealed: Cell::default(),
            task: Cell::default(),
            running: Cell::default(),
            emit_depth: Cell::default(),
            require_depth: Cell::default(),
            to_purge: RefCell::default(),
            must_collect: Cell::default(),
            audits: RefCell::default(),
            request: Cell::default(),
            duration: Cell::default(),
            prewarm: Cell::default(),
            timings: RefCell::default(),
        })
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.watch.budget
    }

    pub fn tools(&self) -> &Tools {
        self.tools.get().expect("the sandbox is set up before any script runs")
    }

    pub fn say(&self, message: Message) {
        (self.options.on_message)(message);
    }

    /// Takes over the events that an earlier run left unread.
    pub fn inherit_events(&self, earlier: Option<Outbox>) {
        if let Some((outbox, earlier)) = self.emitted.borrow_mut().as_mut().zip(earlier) {
            outbox.inherit(earlier);
        }
    }

    /// Runs `work` with `dps` closed to scripts. That is also what keeps code that Lua may run at
    /// any moment, such as a finalizer, away from whatever is borrowed.
    pub fn sealing<R>(&self, place: &'static str, work: impl FnOnce() -> R) -> R {
        let before = self.sealed.replace(Some(place));
        let result = work();
        self.sealed.set(before);
        result
    }

    /// Runs `work`, which calls back into Lua, and which a coroutine therefore cannot leave.
    #[inline]
    pub fn unable_to_wait<R>(&self, work: impl FnOnce() -> R) -> R {
        let task = self.task.take();
        let result = work();
        self.task.set(task);
        result
    }

    /// A party's random numbers, or the frame's while one is being drawn.
    pub fn with_random<R>(&self, owner: ModId, draw: impl FnOnce(&mut Stream) -> R) -> Result<R> {
        let busy = |_| Error::misplaced("a finalizer may not draw random numbers now");
        match &mut *self.frame_random.try_borrow_mut().map_err(busy)? {
            Some(stream) => Ok(draw(stream)),
            None => Ok(draw(&mut self.envs.try_borrow_mut().map_err(busy)?[owner].random)),
        }
    }

    /// The value to raise for a fault, where `prefix` starts a message of the engine's own.
    pub fn raised(&self, lua: &Lua, fault: Fault, prefix: impl FnOnce() -> String) -> Value {
        let (cause, kind) = match fault {
            Fault::Raised(error) => return error,
            Fault::Refused(error) => (error.to_string(), ScriptErrorKind::of(&error)),
            Fault::Wait(_) => ("it cannot wait here".into(), ScriptErrorKind::Runtime),
            Fault::Lua(mlua::Error::MemoryError(_)) => {
                (self.budget().out_of_memory().to_string(), ScriptErrorKind::MemoryLimit)
            }
            Fault::Lua(mlua::Error::SyntaxError { message, .. }) => {
                (message, ScriptErrorKind::Syntax)
            }
            Fault::Lua(error) => (error.to_string(), ScriptErrorKind::Runtime),
        };
        // A syntax error names its own place.
        let prefix = if kind == ScriptErrorKind::Syntax { String::new() } else { prefix() };
        let error = self.text(lua, &(prefix + &cause));
        self.last_refusal.replace((cause, kind));
        error
    }

    fn text(&self, lua: &Lua, text: &str) -> Value {
        self.heap.leniently(|| lua.create_string(text)).map_or(Value::Nil, Value::String)
    }

    /// How a function of the engine's, called `name`, ends for Lua.
    #[inline]
    pub fn exit(&self, lua: &Lua, name: &str, outcome: CallResult<mlua::MultiValue>) -> Exit {
        match outcome {
            Ok(values) => Exit::Return(values),
            Err(Fault::Wait(seconds)) => {
                Exit::Yield([Value::Number(seconds)].into_iter().collect())
            }
            Err(fault) => Exit::Raise(self.raised(lua, fault, || {
                let parts =
                    report::site(lua).into_iter().chain((!name.is_empty()).then(|| name.into()));
                parts.map(|part| part + ": ").collect()
            })),
        }
    }
}

/// One call of a `dps` function.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub host: &'a Rc<Host>,
    /// Whose `dps` table it came through.
    pub owner: ModId,
}

impl Call<'_> {
    /// The state machine, which must be let go before any of the script's code runs.
    #[inline]
    pub fn context(&self) -> RefMut<'_, Context> {
        let mut context = self.host.context.borrow_mut();
        context.act_as(self.owner);
        context
    }

    /// As [`Self::context`], for a call whose place a later error may name.
    pub fn context_here(&self) -> RefMut<'_, Context> {
        let (site, mut context) = (report::site(self.lua), self.context());
        context.set_site(site);
        context
    }

    pub fn keep(&self, function: Function) -> CallResult<Callback> {
        Ok(self.host.functions.borrow_mut().keep(Value::Function(function), self.owner)?)
    }

    /// The name and bytes of a file that must exist.
    pub fn read(&self, file: &str) -> Result<(String, Arc<[u8]>)> {
        let folder = self.host.envs.borrow()[self.owner].folder.clone();
        let (name, bytes) =
            (folder.name(file), self.host.script.files.read(&folder, file, self.host.budget())?);
        Ok((name.clone(), bytes.ok_or_else(|| Error::file(name, "there is no such file"))?))
    }
}
