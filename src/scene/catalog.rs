//! A spawner's instances as bytes. What they hold of a program is written against that program's
//! own assets and functions, so a catalog leads from each effect to those.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::library::{Library, LoadedEffect, Runtime, Warm};
use super::roster::{LiveInstance, Roster, Store, StoreKind};
use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::INSTANCES;
use crate::base::stored::{Decoder, Encoder, Scope};
use crate::frame::Shader;
use crate::frame::shader::Uniforms;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::instance::InstanceState;
use crate::sim::event::Callback;
use crate::sim::storage::rows::{ROWS, RowSet};

/// One program.
struct Listing {
    token: Callback,
    generation: u64,
    scope: Scope,
    shaders: Vec<Arc<Shader>>,
    program: Rc<Host>,
    children: Catalog,
}

/// By the effects' handles.
pub struct Catalog(BTreeMap<Handle, Listing>);

impl Listing {
    fn of(effect: &LoadedEffect, program: &Runtime) -> Self {
        let host = &program.interpreter.host;
        let assets = host.context.borrow().census();
        let shaders = assets.iter().filter_map(|asset| asset.clone().downcast().ok()).collect();
        let mut scope = Scope::of(assets);
        scope.mods = host.mods.envs.borrow().len() - 1;
        scope.tokens = host
            .functions
            .borrow()
            .tokens()
            .map(|(token, _)| (token.id(), token.0.clone()))
            .collect();
        Self {
            token: effect.token.clone(),
            generation: effect.generation,
            scope,
            shaders,
            program: host.clone(),
            children: Catalog::of(&program.family.library().borrow()),
        }
    }

    fn put(&mut self, encoder: &mut Encoder, put: impl FnOnce(&mut Encoder)) {
        std::mem::swap(&mut self.scope, &mut encoder.scope);
        put(encoder);
        std::mem::swap(&mut self.scope, &mut encoder.scope);
    }

    fn take<T>(
        &mut self,
        decoder: &mut Decoder,
        take: impl FnOnce(&mut Decoder) -> Result<T>,
    ) -> Result<T> {
        std::mem::swap(&mut self.scope, &mut decoder.scope);
        let taken = take(decoder);
        std::mem::swap(&mut self.scope, &mut decoder.scope);
        taken
    }

    fn take_state(&mut self, decoder: &mut Decoder) -> Result<InstanceState> {
        self.take(decoder, |decoder| {
            let state: InstanceState = decoder.take()?;
            decoder.check_owners(state.tables.borrow().iter().map(|(owner, _)| *owner))?;
            let has_streams = state.streams.borrow().len() == decoder.scope.mods + 1;
            decoder.check(has_streams, "state").map(|()| state)
        })
    }

    /// Of a store whose program had this generation.
    fn take_context(&mut self, decoder: &mut Decoder, generation: u64) -> Result<Box<Context>> {
        let context: Box<Context> = self.take(decoder, |decoder| decoder.take())?;
        let takes_rows = !context.is_private() && generation == self.generation;
        decoder
            .check(!takes_rows || context.has_sets_of(&self.program.context.borrow()), "store")?;
        Ok(context)
    }
}

/// Whether `Set` could have made the one of the other.
fn are_alike(a: &Uniforms, b: &Uniforms) -> bool {
    let numbers = |own: &Uniforms| {
        Vec::from_iter(
            own.numbers.iter().map(|(names, value)| (names.clone(), std::mem::discriminant(value))),
        )
    };
    numbers(a) == numbers(b)
        && a.textures.iter().map(|own| &own.0).eq(b.textures.iter().map(|own| &own.0))
}

impl Catalog {
    pub fn of(library: &Library) -> Self {
        let list = |(handle, effect): (&Handle, &LoadedEffect)| {
            Some((*handle, Listing::of(effect, effect.program.as_ref()?)))
        };
        Self(library.effects.iter().filter_map(list).collect())
    }

    /// Leaves out the effects that are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(Handle) -> bool) {
        self.0.retain(|handle, _| is_wanted(*handle));
    }

    /// Writes what the programs have beside their Lua: their shaders' uniforms and warm starts.
    pub fn put_programs(&mut self, library: &Library, encoder: &mut Encoder) {
        for (handle, listing) in &mut self.0 {
            let effect = &library.effects[handle];
            let uniforms: Vec<_> = listing.shaders.iter().map(|shader| shader.uniforms()).collect();
            listing.put(encoder, |encoder| {
                encoder.put(&uniforms);
                encoder.put(&[
                    matches!(effect.warm, Warm::Never),
                    matches!(effect.warm, Warm::Ready(_)),
                ]);
                if let Warm::Ready(warm) = &effect.warm {
                    encoder.put(&warm.context);
                    encoder.put(&warm.state);
                }
            });
            if let Some(program) = &effect.program {
                listing.children.put_programs(&program.family.library().borrow(), encoder);
            }
        }
    }

    pub fn take_programs(&mut self, library: &mut Library, decoder: &mut Decoder) -> Result<()> {
        for listing in self.0.values_mut() {
            let effect = library.of(&listing.token);
            let all: Vec<Option<Arc<Uniforms>>> =
                listing.take(decoder, |decoder| decoder.take())?;
            for (shader, uniforms) in listing.shaders.iter().zip(all) {
                let uniforms = Arc::unwrap_or_clone(uniforms.unwrap_or_default());
                decoder.check(
                    are_alike(&uniforms, &shader.uniforms().unwrap_or_default()),
                    "shader",
                )?;
                shader.set_uniforms(uniforms);
            }
            effect.warm = match decoder.take::<[bool; 2]>()? {
                [false, false] => Warm::Unknown,
                [true, _] => Warm::Never,
                [false, true] => {
                    let context = listing.take_context(decoder, listing.generation)?;
                    decoder.check(context.occupied() == RowSet::only(0), "store")?;
                    Warm::ready(context, listing.take_state(decoder)?)
                }
            };
            if let Some(program) = &effect.program {
                listing
                    .children
                    .take_programs(&mut program.family.library().borrow_mut(), decoder)?;
            }
        }
        Ok(())
    }

    /// Each of its instances is of a program.
    pub fn put_roster(&mut self, roster: &Roster, encoder: &mut Encoder) {
        encoder.put(&roster.stores.all.len());
        for store in &roster.stores.all {
            encoder.put(&store.as_ref().map(|store| store.kind));
            if let Some((store, listing)) =
                store.as_ref().and_then(|store| Some((store, self.0.get_mut(&store.kind.effect)?)))
            {
                listing.put(encoder, |encoder| encoder.put(&store.context));
            }
        }
        encoder.put(&roster.stores.free);
        encoder.put(&roster.stores.open);
        encoder.put(&(roster.spawned, roster.density, roster.given_density));
        encoder.put(&roster.rations);
        encoder.put(&roster.mail);
        encoder.put(&roster.len());
        for instance in roster.iter() {
            let listing =
                self.0.get_mut(&Handle(instance.effect.id())).expect("it is of a program");
            encoder.put(&(instance.store, instance.row, instance.handle));
            encoder.put(&(instance.wakes_at, instance.spawned_in, instance.owner));
            encoder.put(&(instance.has_draw, instance.prewarm, instance.last_tick));
            encoder.put(&instance.controls);
            encoder.put(&instance.charge);
            listing.put(encoder, |encoder| encoder.put::<InstanceState>(&instance.state));
            encoder.put(&instance.children.is_some());
            instance
                .children
                .iter()
                .for_each(|children| listing.children.put_roster(children, encoder));
        }
    }

    /// Its spawner has so many `mods`, and its instances count in `census`.
    pub fn take_roster(
        &mut self,
        decoder: &mut Decoder,
        mods: usize,
        census: &Arc<()>,
    ) -> Result<Roster> {
        let mut roster = Roster::new();
        for _ in 0..decoder.take_count::<Option<Store>>()? {
            let store = decoder.take::<Option<StoreKind>>()?.map(|kind| {
                let listing =
                    self.0.get_mut(&kind.effect).ok_or_else(|| decoder.unsound("store"))?;
                Ok::<_, Error>(Store::new(listing.take_context(decoder, kind.generation)?, kind))
            });
            roster.stores.all.push(store.transpose()?);
        }
        roster.stores.free = decoder.take()?;
        roster.stores.open = decoder.take()?;
        (roster.spawned, roster.density, roster.given_density) = decoder.take()?;
        roster.rations = decoder.take()?;
        roster.mail = decoder.take()?;
        let mut unseated: Vec<_> = roster
            .stores
            .all
            .iter()
            .map(|store| Some(store.as_ref()?.context.occupied()))
            .collect();
        for _ in 0..decoder.take_count::<LiveInstance>()? {
            let instance = self.take_instance(decoder, &roster, census)?;
            let rows = unseated[instance.store]
                .as_mut()
                .filter(|rows| instance.row < ROWS && rows.has(instance.row));
            rows.ok_or_else(|| decoder.unsound("row"))?.set(instance.row, false);
            decoder.check(
                instance.owner <= mods && roster.index_of(instance.handle).is_none(),
                "instance",
            )?;
            roster.insert(instance);
        }
        let stores = &roster.stores;
        let vacant: Vec<_> =
            (0..stores.all.len()).filter(|number| stores.all[*number].is_none()).collect();
        let mut free = stores.free.clone();
        free.sort_unstable();
        let is_sound = unseated.iter().flatten().all(|rows| !rows.any())
            && free == vacant
            && stores.open.values().flatten().all(|number| *number < stores.all.len())
            && roster.spawned.0.iter().all(|count| *count < u64::MAX / 2)
            && roster.density >= 0.0;
        decoder.check(is_sound, "list of instances").map(|()| roster)
    }

    fn take_instance(
        &mut self,
        decoder: &mut Decoder,
        roster: &Roster,
        census: &Arc<()>,
    ) -> Result<LiveInstance> {
        Error::check_limit(Arc::strong_count(census), 2 * INSTANCES, "instances")?;
        let (store, row, handle): (usize, _, _) = decoder.take()?;
        let kind = roster.stores.all.get(store).and_then(|store| Some(store.as_ref()?.kind));
        let listing = kind
            .and_then(|kind| self.0.get_mut(&kind.effect))
            .ok_or_else(|| decoder.unsound("instance"))?;
        let (wakes_at, spawned_in, owner): (_, u64, _) = decoder.take()?;
        let (has_draw, prewarm, last_tick): (_, u64, _) = decoder.take()?;
        decoder.check(spawned_in.max(prewarm) < 1 << 50, "instance")?;
        let controls = decoder.take()?;
        let charge = decoder.take()?;
        let state = Rc::new(listing.take_state(decoder)?);
        let mods = listing.scope.mods;
        let children = decoder
            .take::<bool>()?
            .then(|| listing.children.take_roster(decoder, mods, census).map(Box::new));
        Ok(LiveInstance {
            controls,
            store,
            row,
            wakes_at,
            spawned_in,
            owner,
            has_draw,
            serial: 0,
            handle,
            effect: listing.token.clone(),
            prewarm,
            last_tick,
            state,
            runtime: None,
            children: children.transpose()?,
            _census: census.clone(),
            charge,
        })
    }
}
