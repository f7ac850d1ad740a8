//! The effects that a spawner has loaded.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::api::{Context, Lifespan, Sharing, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::{Counter, FIRST_EFFECT, FIRST_OF_MODS, Handle, ModId};
use crate::base::limits::Charge;
use crate::frame::Stage;
use crate::lua::loading::script::Script;
use crate::lua::options::{Message, Options};
use crate::lua::report::ScriptError;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::interpreter::Interpreter;
use crate::lua::runtime::outbox::Outbox;
use crate::lua::runtime::params::Param;
use crate::lua::runtime::persist::Kept;
use crate::lua::runtime::retry;
use crate::lua::runtime::schedule::Topic;
use crate::lua::sandbox::watchdog::Watch;
use crate::sim::event::Callback;

/// Of one effect's instances, no more than this many are named for the same mistake.
const MOST_NAMED: usize = 10;
/// Roughly what an effect takes before it has run.
const EFFECT_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Role {
    Alone,
    Scene,
    /// A game hears its events.
    InScene,
    /// A script does.
    InScript,
}

type Create = fn(&Script, &Options, Kept, &Arc<Watch>, Family) -> Result<Interpreter, ScriptError>;

/// An effect's place among those that run together.
#[derive(Clone)]
pub struct Family {
    pub role: Role,
    pub draws: bool,
    pub depth: usize,
    pub census: Arc<Census>,
    /// These make a Lua state and run its top level. They belong to a higher layer.
    pub create: Create,
    pub load: fn(&Interpreter) -> Result<(), ScriptError>,
}

/// Counts the living instances at all depths, each of which holds a clone.
#[derive(Default)]
pub struct Census(pub Arc<()>);

impl Census {
    pub fn count(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

/// A pooled script after its top level. Between runs, its host has what each instance starts as.
pub struct Pool {
    pub interpreter: Interpreter,
    pub sharing: Sharing,
    pub lifespan: Lifespan,
    pub prewarm: u64,
    pub has_start: bool,
}

/// The ticks of a script's `Prewarm`, and those after which it is stopped.
pub fn timing(host: &Host, draws: bool) -> (u64, u64) {
    let prewarm = if draws { (host.lifecycle.prewarm.get() * TICK_RATE).round() as u64 } else { 0 };
    (
        prewarm,
        host.lifecycle
            .duration
            .get()
            .filter(|_| host.context.borrow().period().is_none())
            .map_or(u64::MAX, |seconds| {
                prewarm.saturating_add((seconds * TICK_RATE - 1e-6).ceil() as u64)
            }),
    )
}

impl Pool {
    fn new(interpreter: Interpreter, draws: bool) -> Self {
        let (host, (prewarm, ticks)) = (&interpreter.host, timing(&interpreter.host, draws));
        let schedule = host.schedule.borrow();
        let is_plain = prewarm == 0
            && schedule.timer_count() == 0
            && !schedule.has_handlers(&Topic::Draw)
            && host.lifecycle.request.get().is_none();
        let sharing = if is_plain { host.context.borrow().sharing() } else { Sharing::Never };
        let (lifespan, has_start) = (
            Lifespan { ticks, has_update: schedule.has_handlers(&Topic::Update) },
            schedule.has_handlers(&Topic::Start),
        );
        drop(schedule);
        Self { interpreter, sharing, lifespan, prewarm, has_start }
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
    pub pool: Option<Pool>,
    /// It goes with its last instance.
    pub is_removed: bool,
    /// How many times a script has loaded it again, less those that it has removed it.
    reloads: u64,
    /// Its top level has run, and does not take the parameters that it was given.
    pub has_wrong_params: bool,
    /// Mods that have failed in one instance, and are still to be taken out of the others.
    pub failed_mods: Vec<String>,
    family: Family,
    filter: Arc<Mutex<MessageFilter>>,
    /// The last mistake of an instance, and how many in a row have made it.
    last_failure: (String, usize),
    _charge: Charge,
}

impl LoadedEffect {
    pub fn handle(&self) -> Handle {
        Handle(self.token.id())
    }

    pub fn draws(&self) -> bool {
        self.family.draws
    }

    /// Runs the top level in a new Lua state, after `prepare`. If the script turns out to be pooled, that state becomes
    /// its pool, and is not returned. `has_instances` tells whether a host has spawned any.
    pub fn run_top_level(
        &mut self,
        watch: &Arc<Watch>,
        seed: u64,
        kept: Kept,
        mut prepare: impl FnMut(&mut Context),
        has_instances: fn(&Host) -> bool,
    ) -> Result<Option<Interpreter>, ScriptError> {
        let create = || {
            let interpreter = (self.family.create)(
                &self.script,
                &Options { seed, ..self.options.clone() },
                kept.clone(),
                watch,
                self.family.clone(),
            )?;
            let outbox = (self.family.role == Role::InScene)
                .then(|| Outbox::new(self.options.event_capacity, &watch.budget));
            interpreter.host.emitted.replace(outbox);
            prepare(&mut interpreter.host.context.borrow_mut());
            Ok(interpreter)
        };
        let (interpreter, loaded) = retry::load(create, self.family.load)?;
        let host = &interpreter.host;
        self.note_failed_mods(host);
        loaded?;
        if let Some(problem) = host.params.borrow().problems().into_iter().next() {
            self.has_wrong_params = true;
            return Err(ScriptError::in_file(self.script.name(), problem));
        }
        if !host.lifecycle.is_pooled.get() {
            return Ok(Some(interpreter));
        }
        if host.schedule.borrow().has_coroutines() || has_instances(host) {
            let name = self.script.name();
            host.say(Message::Warning(format!("{name} is not pooled, as its top level leaves a coroutine or an instance; make those in a \"start\" handler")));
            return Ok(Some(interpreter));
        }
        self.pool = Some(Pool::new(interpreter, self.family.draws));
        Ok(None)
    }

    /// Runs the top level to learn its parameters. What it prints is shown only if this run is the one for all instances.
    pub fn try_out(
        &mut self,
        watch: &Arc<Watch>,
        has_instances: fn(&Host) -> bool,
    ) -> Result<(Vec<Param>, Stage), ScriptError> {
        let filter = self.filter.clone();
        let hold = |held| {
            std::mem::replace(&mut filter.lock().unwrap_or_else(PoisonError::into_inner).held, held)
        };
        hold(Some(Vec::new()));
        let own = self.run_top_level(watch, self.options.seed, Kept::new(), |_| (), has_instances);
        let (held, own) = (hold(None), own?);
        held.into_iter()
            .flatten()
            .filter(|_| own.is_none())
            .for_each(|message| (self.options.on_message)(message));
        let interpreter = own.as_ref().or(self.pool.as_ref().map(|pool| &pool.interpreter));
        Ok(interpreter.map_or_else(Default::default, |Interpreter { host, .. }| {
            (host.params.borrow().all().cloned().collect(), *host.context.borrow_mut().stage())
        }))
    }

    /// Leaves the mods that have failed in this host out of later instances.
    #[inline]
    pub fn note_failed_mods(&mut self, host: &Host) {
        for name in host.mods.failed.take() {
            self.script.without.push(name.clone());
            self.failed_mods.push(name);
        }
    }

    /// Works out anew what its instances start as.
    pub fn refresh_pool(&mut self) {
        self.pool = self.pool.take().map(|pool| Pool::new(pool.interpreter, self.family.draws));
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

/// Who has asked for an effect, by what name, and with what parameters.
type Request = (ModId, String, Vec<(String, String)>);

pub struct Library {
    pub family: Family,
    pub effects: BTreeMap<Handle, LoadedEffect>,
    by_request: BTreeMap<Request, Handle>,
    /// The script's, and the mods'.
    handles: [Counter; 2],
}

impl Library {
    pub fn new(family: Family) -> Self {
        Self {
            family,
            effects: BTreeMap::new(),
            by_request: BTreeMap::new(),
            handles: [FIRST_EFFECT, FIRST_EFFECT + FIRST_OF_MODS].map(Counter::starting_at),
        }
    }

    pub fn add(
        &mut self,
        host: &Host,
        script: Script,
        params: Vec<(String, String)>,
        owner: ModId,
    ) -> Result<&mut LoadedEffect> {
        let _charge = host.budget().reserve(
            EFFECT_BYTES + params.iter().map(|(name, text)| name.len() + text.len()).sum::<usize>(),
        )?;
        let (filter, sink) =
            (Arc::new(Mutex::new(MessageFilter::default())), host.messages.clone());
        let shared = filter.clone();
        let on_message = Arc::new(move |message: Message| {
            let mut filter = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new = match (&message, &mut filter.held) {
                (Message::Print(_) | Message::Warning(_), Some(held)) => return held.push(message),
                (Message::Warning(text) | Message::ModFailed(text, _), _) => {
                    filter.said.insert(text.clone())
                }
                _ => true,
            };
            drop(filter);
            is_new.then(|| sink.say(0, message));
        });
        let role = if self.family.role == Role::Scene { Role::InScene } else { Role::InScript };
        let (handle, family) = (
            self.handles[usize::from(owner != 0)].take(1),
            Family { role, depth: self.family.depth + 1, ..self.family.clone() },
        );
        let (token, options) =
            (Callback::new(handle.0), Options { params, on_message, ..host.options.clone() });
        let (pool, is_removed, failed_mods, last_failure) = Default::default();
        let effect = LoadedEffect {
            token,
            script,
            options,
            pool,
            is_removed,
            reloads: 0,
            has_wrong_params: false,
            failed_mods,
            family,
            filter,
            last_failure,
            _charge,
        };
        Ok(self.effects.entry(handle).or_insert(effect))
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
    pub fn share(&mut self, request: Request, effect: Handle) {
        self.by_request.insert(request, effect);
    }

    pub fn load_again(&mut self, request: &Request) -> Option<Handle> {
        let handle = *self.by_request.get(request)?;
        self.find(handle)?.reloads += 1;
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
