//! Starting an instance, and starting it again.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::controls::Controls;
use super::library::{LoadedEffect, Role, Runtime};
use super::pace::Pace;
use super::roster::{LiveInstance, Roster, Store, StoreKind};
use super::turn::{Family, Troupe, pass_on};
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::{INSTANCES, NESTING};
use crate::base::property::Value;
use crate::base::random::RandomKey;
use crate::lua::input::Announcement;
use crate::lua::runtime::host::{Host, Kept};
use crate::lua::runtime::instance::InstanceState;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::SpawnRequest;
use crate::package::script_error::{ScriptError, ScriptErrorKind};
use crate::sim::event::Callback;
use crate::sim::skin::Skin;

/// What an instance is before it has a place in a roster.
struct Makings {
    store: usize,
    row: usize,
    state: Rc<InstanceState>,
    runtime: Option<Box<Runtime>>,
    children: Option<Box<Roster>>,
    prewarm: u64,
}

pub fn kind_of(effect: &LoadedEffect, controls: &Controls) -> StoreKind {
    StoreKind {
        effect: effect.handle(),
        generation: effect.generation,
        outline: None,
        mask: controls.factors.mask,
    }
}

impl Troupe<'_> {
    /// Starts an instance of an effect that exists, for the present row of `spawner`. The inner
    /// error is the instance's, which has then gone.
    pub fn spawn(
        &mut self,
        spawner: &Context,
        request: SpawnRequest,
    ) -> Result<Result<(), ScriptError>> {
        let heritage = &self.library.heritage;
        Error::check_limit(heritage.depth, NESTING, "effects within effects")?;
        Error::check_limit(heritage.instance_count() + 1, INSTANCES, "instances")?;
        let Some(token) = self.library.find(request.effect).map(|effect| effect.token.clone())
        else {
            return Err(Error::misplaced("the effect has been removed"));
        };
        self.roster.tidy(false);
        let seed = self.next_seed(spawner, request.owner);
        let mut controls = Controls::new(&request, request.seed.unwrap_or(seed));
        controls.is_stopped = spawner.is_stopped() && !spawner.is_in_callback();
        controls.lineage =
            if self.role() == Role::Game { request.handle.0 } else { spawner.lineage() };
        self.roster.rations.outer = spawner.allowances().into();
        let started = Instant::now();
        let (index, result) = match self.build(&token, &controls, Kept::new(), &request.inputs) {
            Err(error) => (None, Err(error)),
            Ok(body) => {
                let instance = self.embody(
                    body,
                    token,
                    controls,
                    (request.handle, request.owner, spawner.ticks()),
                );
                let index = self.roster.insert(instance);
                let (instance, context) = self.roster.get(index);
                if let Err(error) = context.set_inputs(instance.row, &request.inputs) {
                    self.roster.remove(index);
                    return Err(error);
                }
                (Some(index), self.enter(index))
            }
        };
        if let Err(error) = &result {
            self.discard(index, error, started.elapsed())?;
            // With that instance gone, the memory is still short through the others.
            let budget = self.library.budget();
            if error.kind == ScriptErrorKind::MemoryLimit
                && !budget.has_room(self.library.heritage.options.memory_limit / 8)
            {
                return Err(budget.out_of_memory().into());
            }
        }
        Ok(result)
    }

    /// In a loop, each tick's instances get the seeds that they had in the last.
    fn next_seed(&mut self, spawner: &Context, owner: ModId) -> u64 {
        let (counts, last_tick) = &mut self.roster.spawned;
        if let Some(phase) = spawner.loop_phase().filter(|_| *last_tick != spawner.ticks()) {
            *counts = [phase << 32; 2];
        }
        *last_tick = spawner.ticks();
        let count = &mut counts[usize::from(owner != 0)];
        *count += 1;
        RandomKey::new(spawner.seed())
            .with(u64::MAX - 1 - u64::from(owner != 0))
            .with(*count)
            .seed()
    }

    /// Gives an instance its row. Its `"start"` handlers are still to run.
    fn build(
        &mut self,
        token: &Callback,
        controls: &Controls,
        kept: Kept,
        inputs: &[(String, Value)],
    ) -> Result<Makings, ScriptError> {
        let (effect, heritage) = self.library.with_heritage(token);
        let density = self.roster.density;
        let prepare = |host: &Host| {
            controls.start(&mut host.context.borrow_mut(), 0, density);
            host.lifecycle.given_inputs.replace(inputs.into());
        };
        if effect.program.is_none()
            && let Some(runtime) = effect.run_top_level(heritage, controls.seed, kept, prepare)?
        {
            return Ok(self.own_body(token, runtime, controls));
        }
        let program = effect.program.as_ref();
        let program = program.expect("a script that has no Lua state for each instance is pooled");
        let host = &program.interpreter.host;
        let (store, row) =
            self.roster.stores.join(&host.context.borrow(), kind_of(effect, controls));
        let context = &mut self.roster.stores[store].context;
        context.reseed(controls.seed);
        controls.start(context, row, density);
        let state = Rc::new(host.instance().reseeded(&host.mods, controls.seed));
        if let Err(error) = host.budget().afford(LiveInstance::bytes(context)) {
            self.roster.stores.vacate(store, row);
            return Err(error.into());
        }
        Ok(Makings {
            store,
            row,
            state,
            runtime: None,
            children: None,
            prewarm: program.prewarm(heritage),
        })
    }

    /// Takes what a top level has made, for the one instance that its Lua state is for.
    fn own_body(&mut self, token: &Callback, mut runtime: Runtime, controls: &Controls) -> Makings {
        let heritage = &self.library.heritage;
        // A lead has nothing to share with.
        let has_twins = heritage.role != Role::Lead;
        if has_twins && !controls.is_seeded {
            runtime.understudy = runtime.make_understudy(heritage);
        }
        let host = &runtime.interpreter.host;
        let context =
            host.context.replace(Box::new(Context::with_budget(0, host.budget().clone())));
        let outline = (has_twins && context.is_shareable()).then(|| context.outline_of_sets());
        if outline.is_some() || runtime.understudy.is_some() {
            runtime.tokens = context.tokens();
        }

        let mask = controls.factors.mask;
        let kind = StoreKind { effect: Handle(token.id()), generation: 0, outline, mask };
        let stores = &mut self.roster.stores;
        let (store, row) = match outline {
            Some(_) => stores.join(&context, kind),
            None => (stores.add(Store::new(context, kind)), 0),
        };
        Makings {
            store,
            row,
            state: host.instance(),
            children: Family::of(&runtime).roster.take(),
            prewarm: runtime.prewarm(heritage),
            runtime: Some(runtime.into()),
        }
    }

    fn embody(
        &mut self,
        body: Makings,
        effect: Callback,
        mut controls: Controls,
        (handle, owner, spawned_in): (Handle, ModId, u64),
    ) -> LiveInstance {
        let Makings { store, row, state, runtime, children, prewarm } = body;
        let heritage = &self.library.heritage;
        let context = &self.roster.stores[store].context;
        controls.skipped = if heritage.role == Role::Lead { 0 } else { prewarm };
        let census = if heritage.role == Role::Lead {
            Arc::default()
        } else {
            Arc::clone(&*heritage.census)
        };
        let charge = heritage.watch.budget.charge(LiveInstance::bytes(context));
        let mut instance = LiveInstance {
            controls,
            store,
            row,
            wakes_at: 0,
            spawned_in,
            owner,
            has_draw: false,
            serial: 0,
            handle,
            effect,
            prewarm,
            last_tick: u64::MAX,
            state,
            runtime,
            children,
            _census: census,
            charge,
        };
        instance.review(context, heritage.role != Role::Lead || heritage.lead_ends);
        instance
    }

    /// Readies one that has its row and its inputs, and starts it.
    fn enter(&mut self, index: usize) -> Result<(), ScriptError> {
        self.follow_inputs(index);
        self.roster.admit(index);
        self.start(index)
    }

    /// Runs its `"start"` handlers.
    pub fn start(&mut self, index: usize) -> Result<(), ScriptError> {
        let (instance, _) = self.roster.get(index);
        let handle = instance.handle;
        match &self.library.of(&instance.effect).program {
            Some(program)
                if instance.runtime.is_none() && !instance.state.has_handlers(&Topic::Start) =>
            {
                let host = program.interpreter.host.clone();
                pass_on(&host, handle, &mut self.roster.mail, &mut self.library.outbox);
                Ok(())
            }
            _ => self.turn(index, |lua, host| Announcement::Start.announce(host, lua)),
        }
    }

    /// Makes an instance of a Lua state whose top level has run, well or not, as the lead of its
    /// scene.
    pub fn add_lead(&mut self, token: Callback, runtime: Runtime, controls: Controls) -> usize {
        let body = self.own_body(&token, runtime, &controls);
        let instance = self.embody(body, token, controls, (Handle(0), 0, 0));
        self.roster.insert(instance)
    }

    /// Starts an instance again, as its own effect or as another.
    pub fn restart(
        &mut self,
        index: usize,
        effect: Callback,
        spawned_in: Option<u64>,
    ) -> Result<(), ScriptError> {
        let (instance, context) = self.roster.get(index);
        let inputs = context.changed_inputs(instance.row);
        let skin = |(name, source): &(String, Handle)| {
            Some((name.clone(), context.skin_mut(instance.row, *source).ok()?.clone()))
        };
        let skins: Vec<_> = instance.controls.skinned.iter().filter_map(skin).collect();
        let kept = instance.runtime.as_ref().map(|runtime| runtime.interpreter.kept());
        let controls = Controls {
            pace: Pace::default(),
            is_touched: false,
            skinned: Vec::new(),
            ..instance.controls.clone()
        };
        let identity = (instance.handle, instance.owner, spawned_in.unwrap_or(instance.spawned_in));
        let body = self.build(&effect, &controls, kept.unwrap_or_default(), &inputs)?;
        let instance = self.embody(body, effect, controls, identity);
        self.roster.put(index, instance);
        // Its script may have changed, and what no longer fits is left out.
        for input in inputs {
            let (instance, context) = self.roster.get(index);
            _ = context.set_inputs(instance.row, &[input]);
        }
        for (name, skin) in skins {
            _ = self.set_skin(index, &name, skin);
        }
        self.enter(index)
    }

    /// Has the source that its script has given this name give birth on a game's mesh.
    pub fn set_skin(&mut self, index: usize, name: &str, skin: Skin) -> Result<()> {
        let source = self.find_named(index, name)?;
        let (instance, context) = self.roster.get(index);
        context.set_skin(source, skin)?;
        instance.controls.skinned.retain(|(known, _)| known != name);
        instance.controls.skinned.push((name.into(), source));
        Ok(())
    }
}
