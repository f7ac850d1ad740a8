//! The effects that a spawner has loaded. A pooled one is a program: its top level has run once,
//! for all its instances.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use dps_common::budget::{Budget, Charge};
use dps_sandbox::watchdog::Watch;

use super::rehearsal::Rehearsal;
use crate::api::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::{Counter, FIRST_EFFECT, FIRST_OF_MODS, Handle, ModId};
use crate::data::params::Param;
use crate::frame::Stage;
use crate::lua::launch;
use crate::lua::options::{Message, Options};
use crate::lua::runtime::host::{Host, Kept};
use crate::lua::runtime::instance::InstanceState;
use crate::lua::runtime::interpreter::Interpreter;
use crate::lua::runtime::made::{MadeAssets, Recall};
use crate::lua::runtime::messages::MessageSink;
use crate::lua::runtime::outbox::Outbox;
use crate::lua::runtime::retry;
use crate::lua::runtime::spawner::{EffectRequest, InstanceSpawner};
use crate::lua::saving::Keeper;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::sim::event::Callback;

/// Of one effect's instances, no more than this many are named for the same mistake.
const MOST_NAMED: usize = 10;

/// Roughly what an effect takes before it has run.
const EFFECT_BYTES: usize = 1024;

/// What spawns the instances of a library's effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A scene of one. That instance sets the stage, and stays when it has failed or finished.
    Lead,
    /// A game, which hears their events.
    Game,
    Script,
}

/// What a spawner hands down to all that it plays.
#[derive(Clone)]
pub struct Heritage {
    pub role: Role,
    /// Whether frames will be drawn, so that `Prewarm` applies and positions can be interpolated.
    pub draws: bool,
    /// Whether a lead is stopped at its `Duration`. A tool plays on, or starts it again.
    pub lead_ends: bool,
    /// Whether its programs must be ready to be saved.
    pub can_be_saved: bool,
    /// How many spawners its instances have above them. A lead has none.
    pub depth: usize,
    /// Each living instance holds a clone of what is inside.
    #[expect(clippy::redundant_allocation, reason = "only the inner count is of instances")]
    pub census: Arc<Arc<()>>,
    pub watch: Arc<Watch>,
    pub options: Options,
    pub messages: Arc<MessageSink>,
    /// Makes the scene's side of a Lua state. It belongs to a higher part.
    pub family: fn(Heritage) -> Rc<dyn Kin>,
}

impl Heritage {
    /// The living instances at all depths, apart from any lead.
    pub fn instance_count(&self) -> usize {
        Arc::strong_count(&*self.census) - 1
    }
}

/// The scene's side of a Lua state, as the parts below `spawner` need it.
pub trait Kin: InstanceSpawner + Any {
    fn library(&self) -> &RefCell<Library>;

    fn has_instances(&self) -> bool;
}

/// A Lua state, with the effects that it has loaded.
pub struct Runtime {
    /// Of a program in a game's scene. It goes before the Lua state does.
    pub keeper: Option<Box<Keeper>>,
    pub interpreter: Interpreter,
    pub family: Rc<dyn Kin>,
    /// Of one instance's: the tokens of the functions in the sets that its top level made.
    pub tokens: Vec<Arc<u64>>,
    /// Of one instance's, until its first tick: what its `Prewarm` starts from.
    pub understudy: Option<Box<Context>>,
}

impl Runtime {
    /// The parameters and the stage that its top level has.
    pub fn declarations(&self) -> (Vec<Param>, Stage) {
        let host = &self.interpreter.host;
        (host.params.borrow().all().cloned().collect(), *host.context.borrow_mut().stage())
    }

    /// The ticks of its script's `Prewarm`.
    pub fn prewarm(&self, heritage: &Heritage) -> u64 {
        let seconds = self.interpreter.host.lifecycle.prewarm.get();
        if heritage.draws { (seconds * TICK_RATE).round() as u64 } else { 0 }
    }

    /// What its `Prewarm` starts from, unless it has none, or has particles from its seed already.
    pub fn make_understudy(&self, heritage: &Heritage) -> Option<Box<Context>> {
        let context = self.interpreter.host.context.borrow();
        (self.prewarm(heritage) > 0 && context.particle_total() == 0).then(|| context.understudy())
    }

    /// Has it, and the programs that it has loaded, poll the flag of the budget that theirs was
    /// merged into.
    pub fn follow_budget(&self) {
        self.interpreter.state.follow_budget();
        let library = self.family.library().borrow();
        library.effects.values().flat_map(|effect| &effect.program).for_each(Self::follow_budget);
    }
}

/// What an instance is after its `Prewarm`, where any seed will do.
#[derive(Clone, Default)]
pub enum Warm {
    #[default]
    Unknown,
    /// It has something that cannot be copied.
    Never,
    Ready(Arc<WarmStart>),
}

pub struct WarmStart {
    pub context: Box<Context>,
    pub state: InstanceState,
}

impl Warm {
    #[expect(
        clippy::arc_with_non_send_sync,
        reason = "a saved scene on another thread only drops it"
    )]
    pub fn ready(context: Box<Context>, state: InstanceState) -> Self {
        Self::Ready(Arc::new(WarmStart { context, state }))
    }
}

/// Keeps an effect from saying the same thing for each of its instances.
#[derive(Default)]
struct MessageFilter {
    said: HashSet<String>,
    /// What a trial run has printed, or been warned of.
    held: Option<Vec<Message>>,
}

pub struct LoadedEffect {
    /// Its id is the effect's handle. Each instance holds a clone.
    pub token: Callback,
    pub script: Script,
    pub options: Options,
    /// What a script asked for, if one has loaded it.
    pub request: Option<EffectRequest>,
    /// If it is pooled. Between turns, its host has what each instance starts as.
    pub program: Option<Runtime>,
    pub warm: Warm,
    /// If it is not pooled.
    pub rehearsal: Option<Rehearsal>,
    /// What its top level has computed, if that is run for each instance.
    pub made: MadeAssets,
    /// How often that has changed, as mods were taken out of it.
    pub generation: u64,
    /// It goes with its last instance.
    pub is_removed: bool,
    /// How many times a script has loaded it again, less those that it has removed it.
    pub reloads: u64,
    /// Its top level has run, and does not take the parameters that it was given.
    pub has_wrong_params: bool,
    /// Mods that have failed in one instance, and are still to be taken out of the others.
    pub failed_mods: Vec<String>,
    filter: Arc<Mutex<MessageFilter>>,
    /// The last mistake of an instance, and how many in a row have made it.
    last_failure: (String, usize),
    _charge: Charge,
}

impl LoadedEffect {
    pub fn handle(&self) -> Handle {
        Handle(self.token.id())
    }

    /// Runs the top level in a new Lua state, after `prepare`. It gives that state even if the top
    /// level has failed.
    pub fn launch(
        &mut self,
        heritage: &Heritage,
        seed: u64,
        kept: Kept,
        mut prepare: impl FnMut(&Host),
    ) -> Result<(Runtime, Result<(), ScriptError>), ScriptError> {
        let options = Options { seed, ..self.options.clone() };
        let mut last_family = None;
        // A second attempt leaves out a mod, so it is not like the first.
        let mut made = Some(self.made.clone()).filter(|_| heritage.role != Role::Lead);
        let create = || {
            let messages = MessageSink::new(options.on_message.clone());
            let own = Heritage {
                role: Role::Script,
                depth: heritage.depth + 1,
                options: options.clone(),
                messages: messages.clone(),
                ..heritage.clone()
            };
            let family = last_family.insert((heritage.family)(own)).clone();
            let interpreter = launch::create(
                &self.script,
                &options,
                kept.clone(),
                &heritage.watch,
                (family, messages),
            )?;
            let host = &interpreter.host;
            if heritage.draws && options.interpolate {
                host.context.borrow_mut().keep_previous_positions();
            }
            host.lifecycle.is_instance.set(heritage.role != Role::Lead);
            host.emitted.replace(
                (heritage.role == Role::Game)
                    .then(|| Outbox::new(options.event_capacity, host.budget())),
            );
            host.sent.replace((heritage.role == Role::Script).then(Vec::new));
            host.recall.replace(made.take().map(Recall::new));
            prepare(host);
            Ok(interpreter)
        };
        let (interpreter, loaded) = retry::load(create, launch::load)?;
        self.note_failed_mods(&interpreter.host);
        Ok((
            Runtime {
                keeper: None,
                tokens: Vec::new(),
                understudy: None,
                interpreter,
                family: last_family.expect("a state has been made"),
            },
            loaded,
        ))
    }

    /// As [`Self::launch`], for an instance. If the script turns out to be pooled, that state
    /// becomes its program, and is not returned.
    pub fn run_top_level(
        &mut self,
        heritage: &Heritage,
        seed: u64,
        kept: Kept,
        prepare: impl FnMut(&Host),
    ) -> Result<Option<Runtime>, ScriptError> {
        let (mut runtime, loaded) = self.launch(heritage, seed, kept, prepare)?;
        let host = &runtime.interpreter.host;
        loaded?;
        if let Some(problem) = host.params.borrow().problems().into_iter().next() {
            self.has_wrong_params = true;
            return Err(ScriptError::in_file(self.script.name(), problem));
        }
        if !host.lifecycle.is_pooled.get() {
            return Ok(Some(runtime));
        }
        if host.instance().schedule.borrow().has_coroutines() || runtime.family.has_instances() {
            let name = self.script.name();
            host.say(Message::Warning(format!("{name} is not pooled, as its top level leaves a coroutine or an instance; make those in a \"start\" handler")));
            return Ok(Some(runtime));
        }
        host.context.borrow_mut().freeze();
        runtime.keeper = heritage
            .can_be_saved
            .then(|| Keeper::new(&runtime.interpreter).map(Box::new))
            .transpose()?;
        self.program = Some(runtime);
        Ok(None)
    }

    /// As [`Self::run_top_level`], and gives what it has printed or been warned of in place of
    /// showing that.
    pub fn run_quietly(
        &mut self,
        heritage: &Heritage,
        seed: u64,
    ) -> (Result<Option<Runtime>, ScriptError>, Vec<Message>) {
        let filter = self.filter.clone();
        let hold = |held| {
            std::mem::replace(&mut filter.lock().unwrap_or_else(PoisonError::into_inner).held, held)
        };
        hold(Some(Vec::new()));
        let own = self.run_top_level(heritage, seed, Kept::new(), |_| ());
        (own, hold(None).unwrap_or_default())
    }

    /// Runs the top level to learn its parameters. What it prints is shown only if this run is the
    /// one for all instances.
    pub fn try_out(&mut self, heritage: &Heritage) -> Result<(Vec<Param>, Stage), ScriptError> {
        let (own, held) = self.run_quietly(heritage, self.options.seed);
        let own = own?;
        held.into_iter()
            .filter(|_| own.is_none())
            .for_each(|message| (self.options.on_message)(message));
        if let Some(own) = own.as_ref().filter(|_| heritage.role == Role::Game) {
            let rehearse = |understudy| Rehearsal::run(understudy, own.prewarm(heritage));
            self.rehearsal = own.make_understudy(heritage).map(rehearse);
        }
        Ok(own.as_ref().or(self.program.as_ref()).map(Runtime::declarations).unwrap_or_default())
    }

    /// Leaves the mods that have failed in this host out of later instances.
    #[inline]
    pub fn note_failed_mods(&mut self, host: &Host) {
        for name in host.mods.failed.take() {
            self.script.without.push(name.clone());
            self.failed_mods.push(name);
            self.made = MadeAssets::default();
            self.rehearsal = None;
        }
    }

    pub fn warn(&self, warnings: Vec<String>) {
        warnings
            .into_iter()
            .for_each(|warning| (self.options.on_message)(Message::Warning(warning)));
    }

    pub fn name_failure(&mut self, error: ScriptError) {
        let count = if self.last_failure.0 == error.message { self.last_failure.1 + 1 } else { 1 };
        self.last_failure = (error.message.clone(), count);
        if count <= MOST_NAMED {
            (self.options.on_message)(Message::InstanceFailed(self.script.name().into(), error));
        }
    }
}

pub struct Library {
    pub heritage: Heritage,
    pub effects: BTreeMap<Handle, LoadedEffect>,
    /// What a game is to hear of their instances.
    pub outbox: Option<Outbox>,
    /// The latest of their instances that were taken out for an error.
    pub failures: VecDeque<Handle>,
    by_request: BTreeMap<EffectRequest, Handle>,
    /// The script's, and the mods'.
    pub handles: [Counter; 2],
}

impl Library {
    pub fn new(heritage: Heritage) -> Self {
        let outbox = (heritage.role == Role::Game)
            .then(|| Outbox::new(heritage.options.event_capacity, &heritage.watch.budget));
        let handles = [FIRST_EFFECT, FIRST_EFFECT + FIRST_OF_MODS].map(Counter::starting_at);
        Self {
            heritage,
            effects: BTreeMap::new(),
            outbox,
            failures: VecDeque::new(),
            by_request: BTreeMap::new(),
            handles,
        }
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.heritage.watch.budget
    }

    /// Adds an effect of which nothing has run yet.
    pub fn add(
        &mut self,
        script: Script,
        params: Vec<(String, String)>,
        owner: ModId,
    ) -> Result<Callback> {
        let effect = self.new_effect(script, params)?;
        Ok(self.insert(effect, owner))
    }

    /// The same, under the handle that it had in a saved scene.
    pub fn add_as(
        &mut self,
        handle: Handle,
        script: Script,
        params: Vec<(String, String)>,
    ) -> Result<&mut LoadedEffect> {
        let effect =
            LoadedEffect { token: Callback::new(handle.0), ..self.new_effect(script, params)? };
        Ok(self.effects.entry(handle).insert_entry(effect).into_mut())
    }

    fn new_effect(&self, script: Script, params: Vec<(String, String)>) -> Result<LoadedEffect> {
        let _charge = self.budget().reserve(
            EFFECT_BYTES + params.iter().map(|(name, text)| name.len() + text.len()).sum::<usize>(),
        )?;
        let filter = Arc::new(Mutex::new(MessageFilter::default()));
        let mut options = Options { params, ..self.heritage.options.clone() };
        if self.heritage.role != Role::Lead {
            let filter = filter.clone();
            let sink = self.heritage.messages.clone();
            options.on_message = Arc::new(move |message: Message| {
                let mut filter = filter.lock().unwrap_or_else(PoisonError::into_inner);
                let is_new = match (&message, &mut filter.held) {
                    (Message::Print(_) | Message::Warning(_), Some(held)) => {
                        return held.push(message);
                    }
                    (Message::Warning(text) | Message::ModFailed(text, _), _) => {
                        filter.said.insert(text.clone())
                    }
                    _ => true,
                };
                drop(filter);
                is_new.then(|| sink.say(0, message));
            });
        }
        Ok(LoadedEffect {
            token: Callback::new(0),
            script,
            options,
            request: None,
            program: None,
            warm: Warm::Unknown,
            rehearsal: None,
            made: MadeAssets::default(),
            generation: 0,
            is_removed: false,
            reloads: 0,
            has_wrong_params: false,
            failed_mods: Vec::new(),
            filter,
            last_failure: Default::default(),
            _charge,
        })
    }

    /// Gives an effect that has no instance a handle here.
    pub fn insert(&mut self, effect: LoadedEffect, owner: ModId) -> Callback {
        let handle = self.handles[usize::from(owner != 0)].take(1);
        self.effects
            .entry(handle)
            .or_insert(LoadedEffect { token: Callback::new(handle.0), ..effect })
            .token
            .clone()
    }

    /// As [`Self::of`], with what it inherits.
    pub fn with_heritage(&mut self, token: &Callback) -> (&mut LoadedEffect, &Heritage) {
        (
            self.effects.get_mut(&Handle(token.id())).expect("an effect outlives its instances"),
            &self.heritage,
        )
    }

    /// An instance's, which is kept for as long as that lives.
    #[inline]
    pub fn of(&mut self, token: &Callback) -> &mut LoadedEffect {
        self.effects.get_mut(&Handle(token.id())).expect("an effect outlives its instances")
    }

    /// One that has not been removed.
    pub fn find(&mut self, handle: Handle) -> Option<&mut LoadedEffect> {
        self.effects.get_mut(&handle).filter(|effect| !effect.is_removed)
    }

    pub fn drop_unused(&mut self) {
        self.effects.retain(|_, effect| !effect.is_removed || effect.token.is_shared());
        self.by_request.retain(|_, handle| self.effects.contains_key(handle));
    }

    /// Has the same request give this effect from now on.
    pub fn share(&mut self, request: EffectRequest, effect: Handle) {
        self.effects.entry(effect).and_modify(|effect| effect.request = Some(request.clone()));
        self.by_request.insert(request, effect);
    }

    pub fn load_again(&mut self, request: &EffectRequest) -> Option<Handle> {
        let handle = *self.by_request.get(request)?;
        self.find(handle).filter(|effect| effect.request.as_ref() == Some(request))?.reloads += 1;
        Some(handle)
    }

    /// Undoes one load. After the last, it goes with its last instance.
    pub fn unload(&mut self, handle: Handle) {
        let Some(effect) = self.find(handle) else { return };
        effect.is_removed = effect.reloads == 0;
        effect.reloads = effect.reloads.saturating_sub(1);
        self.drop_unused();
    }
}
