//! What the Lua side of one running effect keeps.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use mlua::{Function, Lua, Table, Thread};

use super::call_stack::CallStack;
use super::errors::Errors;
use super::functions::Functions;
use super::messages::MessageSink;
use super::mod_table::ModTable;
use super::outbox::Outbox;
use super::owned::OwnedMap;
use super::params::Params;
use super::persist::Kept;
use super::schedule::Schedule;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::Budget;
use crate::base::random::Stream;
use crate::kernel::graph::Graph;
use crate::lua::loading::mod_order::order;
use crate::lua::loading::mods::discover;
use crate::lua::loading::script::Script;
use crate::lua::options::{Message, Options};
use crate::lua::sandbox::heap::Heap;
use crate::lua::sandbox::native::Caller;
use crate::lua::sandbox::watchdog::Watch;
use crate::sim::event::Callback;
use crate::sim::kernel::Field;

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
    pub main_thread: Thread,
    pub make_globals: Function,
    /// The metatable that gives strings the running mod's own additions to `string`.
    pub string_fallback: Table,
}

/// How the effect is run.
#[derive(Default)]
pub struct Lifecycle {
    pub request: Cell<Option<Request>>,
    pub duration: Cell<Option<f64>>,
    pub prewarm: Cell<f64>,
    /// Whether each iteration is timed, which a small one would notice.
    pub is_timed: Cell<bool>,
    pub is_pooled: Cell<bool>,
    /// Whether something has spawned it.
    pub is_instance: Cell<bool>,
    /// Whether the top level and the `"loaded"` handlers have run.
    pub is_loaded: Cell<bool>,
}

/// The `Persist()` data that is not in the heap.
pub struct Persisted {
    /// From the Lua state before this one.
    pub at_start: Kept,
    pub of_failed_mods: RefCell<Kept>,
}

#[derive(Default)]
pub struct Tracing {
    /// The kernel that is being recorded, and how many have been begun.
    pub graph: RefCell<(Option<Graph<Field>>, i64)>,
    /// The name of the call that began the last.
    pub call: Cell<Option<&'static str>>,
    /// Of a symbol, and of a vector.
    pub metatables: [OnceCell<Table>; 2],
}

/// What `Name` has published.
pub enum Published {
    Handle(Handle),
    Table(Callback),
}

/// Each part is borrowed alone, since a call into Lua can come back for any of them.
pub struct Host {
    pub script: Script,
    pub options: Options,
    pub watch: Arc<Watch>,
    pub heap: Rc<Heap>,
    pub tools: OnceCell<Tools>,

    /// Boxed, as the instances of a pooled script take turns here.
    pub context: RefCell<Box<Context>>,
    pub mods: ModTable,
    pub stack: CallStack,
    pub errors: Errors,
    pub lifecycle: Lifecycle,
    pub persisted: Persisted,
    pub tracing: Tracing,

    pub functions: RefCell<Functions>,
    pub schedule: RefCell<Schedule>,
    pub params: RefCell<Params>,
    pub names: RefCell<OwnedMap<Published>>,
    pub messages: Arc<MessageSink>,
    /// Events for a game to take; `None` if nobody listens.
    pub emitted: RefCell<Option<Outbox>>,
    /// The random numbers of the frame that is being drawn.
    pub frame_random: RefCell<Option<Stream>>,
    pub timings: RefCell<Timings>,
    /// What `Instance()` gives the script and each mod.
    pub instance_tables: RefCell<Vec<(ModId, Callback)>>,
    /// The running instance is a member of a crowd, so the context here is not yet its own.
    pub is_in_crowd: Cell<bool>,
    /// Its effects and their instances, which a higher layer defines.
    pub nested: OnceCell<Box<dyn Any>>,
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
        let budget = &watch.budget;
        let mods = order(discover(script, budget));
        let mut context = Context::with_budget(options.seed, budget.clone());
        (1..).zip(&mods).for_each(|(owner, found)| context.name_mod(owner, &found.name));
        Ok(Self {
            script: script.clone(),
            options: options.clone(),
            watch: watch.clone(),
            errors: Errors::new(heap.clone(), budget.clone()),
            heap,
            tools: OnceCell::new(),
            context: Box::new(context).into(),
            mods: ModTable::new(script, mods, options.seed),
            stack: CallStack::default(),
            lifecycle: Lifecycle::default(),
            persisted: Persisted { at_start: kept, of_failed_mods: RefCell::default() },
            tracing: Tracing::default(),
            functions: Functions::new(lua)?.into(),
            schedule: Schedule::new(budget).into(),
            params: Params::new(options.params.clone(), budget).into(),
            names: OwnedMap::new(budget).into(),
            messages: MessageSink::new(options.on_message.clone()),
            emitted: RefCell::default(),
            frame_random: RefCell::default(),
            timings: RefCell::default(),
            instance_tables: RefCell::default(),
            is_in_crowd: false.into(),
            nested: OnceCell::new(),
        })
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.watch.budget
    }

    pub fn tools(&self) -> &Tools {
        self.tools.get().expect("the sandbox is set up before any script runs")
    }

    pub fn say(&self, message: Message) {
        self.messages.say(self.stack.running.get(), message);
    }

    /// Takes over the events that an earlier run left unread.
    pub fn inherit_events(&self, earlier: Option<Outbox>) {
        if let Some((outbox, earlier)) = self.emitted.borrow_mut().as_mut().zip(earlier) {
            outbox.inherit(earlier);
        }
    }

    /// A mod's random numbers, or the frame's while one is being drawn.
    pub fn with_random<R>(&self, owner: ModId, draw: impl FnOnce(&mut Stream) -> R) -> Result<R> {
        let busy = |_| Error::misplaced("a finalizer may not draw random numbers now");
        match &mut *self.frame_random.try_borrow_mut().map_err(busy)? {
            Some(stream) => Ok(draw(stream)),
            None => Ok(draw(&mut self.mods.envs.try_borrow_mut().map_err(busy)?[owner].random)),
        }
    }
}
