//! What the Lua side of one running effect keeps.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use dps_common::budget::Budget;
use dps_sandbox::heap::Heap;
use dps_sandbox::native::Caller;
use dps_sandbox::snapshot::TableSnapshot;
use dps_sandbox::watchdog::Watch;
use mlua::{Function, Lua, Table, Thread};

use super::call_stack::CallStack;
use super::errors::Errors;
use super::functions::Functions;
use super::instance::InstanceState;
use super::made::Recall;
use super::messages::MessageSink;
use super::mod_table::ModTable;
use super::outbox::Outbox;
use super::owned::OwnedMap;
use super::packet::Packet;
use super::spawner::InstanceSpawner;
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::property;
use crate::base::random::Stream;
use crate::data::params::Params;
use crate::kernel::graph::Graph;
use crate::lua::options::{Message, Options};
use crate::package::mod_order::order;
use crate::package::mods::discover;
use crate::package::script::Script;
use crate::sim::event::Callback;
use crate::sim::kernel::Field;

/// The `Persist()` tables: the script's under the empty name, and each mod's under its own.
pub type Kept = BTreeMap<String, TableSnapshot>;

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
    pub prewarm: Cell<f64>,
    /// What die and collide callbacks have taken, if they are timed.
    pub callback_time: Cell<Option<Duration>>,
    pub is_pooled: Cell<bool>,
    /// Whether something has spawned it.
    pub is_instance: Cell<bool>,
    /// Whether the top level and the `"loaded"` handlers have run.
    pub is_loaded: Cell<bool>,
    /// How often its Lua state has been entered.
    pub entries: Cell<u64>,
    /// What the instance that the top level runs for was spawned with.
    pub given_inputs: RefCell<Vec<(String, property::Value)>>,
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

    /// The running instance's. Between turns, these two are what the top level has made.
    pub context: RefCell<Box<Context>>,
    pub instance: RefCell<Rc<InstanceState>>,
    pub mods: ModTable,
    pub stack: CallStack,
    pub errors: Errors,
    pub lifecycle: Lifecycle,
    pub persisted: Persisted,
    pub tracing: Tracing,

    pub functions: RefCell<Functions>,

    pub params: RefCell<Params>,
    pub names: RefCell<OwnedMap<Published>>,
    pub messages: Arc<MessageSink>,
    /// Events for a game to take; `None` if nobody listens.
    pub emitted: RefCell<Option<Outbox>>,
    /// The random numbers of the frame that is being drawn.
    pub frame_random: RefCell<Option<Stream>>,
    /// What has been emitted for the script that spawned the instance; `None` if no script did.
    pub sent: RefCell<Option<Vec<Packet>>>,
    pub spawner: Rc<dyn InstanceSpawner>,
    /// Set while a top level that may be run again has done only what each run does.
    pub recall: RefCell<Option<Recall>>,
    /// Set if an editor wants to know what the top level does.
    #[cfg(feature = "edit")]
    pub recorder: RefCell<Option<super::recorder::Recorder>>,
}

impl Host {
    pub fn new(
        lua: &Lua,
        script: &Script,
        options: &Options,
        kept: Kept,
        watch: &Arc<Watch>,
        heap: Rc<Heap>,
        (spawner, messages): (Rc<dyn InstanceSpawner>, Arc<MessageSink>),
    ) -> mlua::Result<Self> {
        let budget = &watch.budget;
        let mods = order(discover(script, budget));
        let mut context = Context::with_budget(options.seed, budget.clone());
        (1..).zip(&mods).for_each(|(owner, found)| context.name_mod(owner, &found.name));
        let mods = ModTable::new(script, mods);
        Ok(Self {
            script: script.clone(),
            options: options.clone(),
            watch: watch.clone(),
            errors: Errors::new(heap.clone(), budget.clone()),
            heap,
            tools: OnceCell::new(),
            context: Box::new(context).into(),
            instance: Rc::new(InstanceState::new(&mods, options.seed, budget)).into(),
            mods,
            stack: CallStack::default(),
            lifecycle: Lifecycle::default(),
            persisted: Persisted { at_start: kept, of_failed_mods: RefCell::default() },
            tracing: Tracing::default(),
            functions: Functions::new(lua)?.into(),

            params: Params::new(options.params.clone(), budget).into(),
            names: OwnedMap::new(budget).into(),
            messages,
            emitted: RefCell::default(),
            frame_random: RefCell::default(),
            sent: RefCell::default(),
            recall: RefCell::default(),
            #[cfg(feature = "edit")]
            recorder: RefCell::default(),
            spawner,
        })
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.watch.budget
    }

    /// The one that is running.
    #[inline]
    pub fn instance(&self) -> Rc<InstanceState> {
        self.instance.borrow().clone()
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
        self.recall.try_borrow_mut().iter_mut().for_each(|recall| Recall::meet_chance(recall));
        let busy = |_| Error::misplaced("a finalizer may not draw random numbers now");
        match &mut *self.frame_random.try_borrow_mut().map_err(busy)? {
            Some(stream) => Ok(draw(stream)),
            None => {
                Ok(draw(&mut self.instance().streams.try_borrow_mut().map_err(busy)?[owner].stream))
            }
        }
    }
}
