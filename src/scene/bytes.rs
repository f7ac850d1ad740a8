//! A scene as bytes, for saved games, replays and late joiners. `docs/embedding.md` has the format.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::catalog::Catalog;
use super::library::{Heritage, Library, LoadedEffect};
use super::programs::{SavedEffect, SavedLibrary, another_script};
use super::root::{self, EffectId, Scene};
use super::roster::Roster;
use super::saved::not_pooled;
use crate::api::{ATTACHMENTS, Context};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::stored::{Decoder, Encoder, Scope, Shared};
use crate::frame::Mesh;
use crate::geometry::pose::Pose;
use crate::package::script_error::ScriptError;
use crate::sim::world::SetKind;

const MAGIC: &[u8; 8] = b"dpsscene";
const VERSION: u32 = 1;

/// C's other handles start here.
const FIRST_NO_INSTANCE: u64 = 1 << 47;

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::file("the saved scene", cause)
}

/// What lies between the version and the checksum.
fn contents(bytes: &[u8]) -> Result<&[u8]> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| refusal("these bytes are not one"))?;
    let cut_short = || refusal("it is cut short");
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let version = u32::from_le_bytes(*version);
    if version != VERSION {
        return Err(refusal(format!(
            "it has format {version}, and this dps reads format {VERSION}"
        )));
    }
    let (contents, sum) = rest.split_last_chunk().ok_or_else(cut_short)?;
    if xxh3_64(contents) != u64::from_le_bytes(*sum) {
        return Err(refusal("it is damaged or cut short, as its checksum is wrong"));
    }
    Ok(contents)
}

/// Tells the level's meshes apart. Any other asset of the level is known by its place.
fn hash_of(asset: &Shared) -> u64 {
    asset.downcast_ref::<Mesh>().map_or(0, |mesh| {
        let mut hash = Xxh3::new();
        mesh.vertices.iter().for_each(|vertex| hash.update(bytemuck::bytes_of(&vertex.position)));
        hash.digest()
    })
}

/// The programs and instances that are to take the place of a scene's.
struct Arrival {
    library: Library,
    roster: Roster,
    /// For each of those effects, the game's that it is a version of, and whether new instances are
    /// to be of it.
    matches: Vec<(Handle, EffectId, bool)>,
}

impl Scene {
    /// As [`Self::save`], but as bytes that [`Self::load_bytes`] takes in any process and on any
    /// platform. They name each script, and each mesh of the level, by a hash, and hold neither.
    pub fn save_bytes(&self) -> Result<Vec<u8>, ScriptError> {
        self.enter(|troupe| {
            troupe.roster.walk(&Pose::IDENTITY, &mut |instance, _, _| match &instance.runtime {
                Some(runtime) => Err(not_pooled(runtime.interpreter.host.script.name())),
                None => Ok(()),
            })?;
            let mut saved = SavedLibrary::of(troupe.library)?;
            saved.effects.retain(|effect| {
                let has_store =
                    troupe.roster.stores.iter().any(|store| store.kind.effect == effect.handle);
                effect.program.is_some() && (!effect.is_removed || has_store)
            });
            check_portable(&saved, troupe.library)?;
            let mut encoder = Encoder::new(ATTACHMENTS);
            encoder.put(&(troupe.library.heritage.options.seed, self.pace, self.sets));
            encoder.put::<BTreeMap<_, _>>(&self.game.ids);
            encoder.put(&saved);
            let assets = self.level.census();
            encoder.put(&assets.iter().map(hash_of).collect::<Vec<_>>());
            encoder.scope = Scope::of(assets);
            encoder.put(&self.level);
            let mut catalog = Catalog::of(troupe.library);
            catalog.retain(|handle| saved.effects.iter().any(|effect| effect.handle == handle));
            catalog.put_programs(troupe.library, &mut encoder);
            catalog.put_roster(troupe.roster, &mut encoder);
            let contents = encoder.finish()?;
            let sum = xxh3_64(&contents).to_le_bytes();
            Ok([MAGIC, &VERSION.to_le_bytes()[..], &contents, &sum].concat())
        })
    }

    /// Puts a saved scene's instances, forces and objects in place of its own, and goes on with the
    /// same bits as the scene that was saved. Those keep their ids and handles.
    ///
    /// First load the pooled scripts that the saved scene had loaded, and add the meshes that its
    /// level had. Bytes that are damaged, or for other scripts, are refused with the cause, and the
    /// scene stays as it was.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), ScriptError> {
        let mut decoder = Decoder::new(contents(bytes)?, ATTACHMENTS, self.level.budget().clone());
        let (seed, pace, sets @ [forces, objects]) = decoder.take()?;
        let ids: BTreeMap<Handle, u64> = decoder.take()?;
        let mut heritage = self.family.library.get_mut().heritage.clone();
        heritage.options.seed = seed;
        let (level, arrival) = self.guarded(|| {
            let saved = decoder.take()?;
            let level = self.take_level(&mut decoder)?;
            let has_sets = level
                .expect_set(SetKind::Forces, forces)
                .and(level.expect_set(SetKind::Objects, objects));
            decoder.check(has_sets.is_ok() && level.is_private(), "level")?;
            let arrival = self.take_arrival(&saved, heritage, &mut decoder)?;
            decoder.finish()?;
            Ok((level, arrival))
        })?;
        self.level = level;
        self.sets = sets;
        self.pace = pace;
        self.game.ids = Arc::new(ids);
        self.welcome(arrival);
        Ok(())
    }

    fn take_level(&self, decoder: &mut Decoder) -> Result<Box<Context>> {
        let mut own = FxHashMap::<u64, Vec<Shared>>::default();
        for asset in self.level.census().into_iter().rev() {
            own.entry(hash_of(&asset)).or_default().push(asset);
        }
        let find = |hash| {
            let alike = own.get_mut(&hash)?;
            if alike.len() > 1 { alike.pop() } else { alike.first().cloned() }
        };
        let assets = decoder.take::<Vec<u64>>()?.into_iter().map(find).collect::<Option<_>>();
        let cause = "its level has a mesh or a kernel that this scene has not been given";
        decoder.scope = Scope::of(assets.ok_or_else(|| refusal(cause))?);
        decoder.take()
    }

    /// Runs each saved program's top level again, apart from the scene, and reads the instances.
    fn take_arrival(
        &self,
        saved: &SavedLibrary,
        heritage: Heritage,
        decoder: &mut Decoder,
    ) -> Result<Arrival, ScriptError> {
        let own = self.family.library.borrow();
        let census = Arc::clone(&*heritage.census);
        let mut library = Library::new(heritage);
        let mut matches = Vec::new();
        for effect in &saved.effects {
            let (id, alike, is_current) = self.find_alike(effect, &own, &matches)?;
            library
                .add_as(effect.handle, alike.script.clone(), effect.params.clone())?
                .is_removed = !is_current;
            let Library { effects, heritage, .. } = &mut library;
            effects.values_mut().last().map_or(Ok(()), |added| effect.restore(added, heritage))?;
            matches.push((effect.handle, id, is_current));
        }
        library.handles = saved.handles;
        let mut catalog = Catalog::of(&library);
        catalog.take_programs(&mut library, decoder)?;
        let roster = catalog.take_roster(decoder, 0, &census)?;
        decoder.check(
            roster.iter().all(|own| (1..FIRST_NO_INSTANCE).contains(&own.handle.0)),
            "instance's id",
        )?;
        Ok(Arrival { library, roster, matches })
    }

    /// One of the game's effects that has a saved one's script, and whether the saved one takes its
    /// place. It does if they have the same parameters, and no earlier one has.
    fn find_alike<'a>(
        &self,
        saved: &SavedEffect,
        own: &'a Library,
        matches: &[(Handle, EffectId, bool)],
    ) -> Result<(EffectId, &'a LoadedEffect, bool), ScriptError> {
        let hash = saved.program.as_ref().map(|program| program.hashes[0]);
        let has_script = |effect: &LoadedEffect| {
            effect.program.as_ref().is_some_and(|program| Some(program.keeper().hashes[0]) == hash)
        };
        let all = self.effects.iter().map(|(id, handle)| (*id, &own.effects[handle]));
        let alike = all.filter(|(_, effect)| has_script(effect)).map(|(id, effect)| {
            let is_taken = matches.iter().any(|(_, other, is_current)| *other == id && *is_current);
            (id, effect, !saved.is_removed && !is_taken && effect.options.params == saved.params)
        });
        let found = alike.min_by_key(|(id, _, is_current)| (!is_current, *id));
        found.ok_or_else(|| {
            another_script(&saved.name, "that this scene has not loaded, or has with another text")
        })
    }

    /// Nothing here can fail.
    fn welcome(&mut self, Arrival { mut library, mut roster, matches }: Arrival) {
        let own = self.family.library.get_mut();
        let mut variants = std::mem::take(&mut self.variants);
        let mut kept = std::mem::take(&mut self.effects);
        for (handle, id, is_current) in matches {
            self.variants.insert(handle, library.effects[&handle].variant(id));
            if is_current {
                kept.remove(&id);
                self.effects.insert(id, handle);
            }
        }
        for (id, before) in BTreeMap::from_iter(kept) {
            let Some((effect, variant)) = own.effects.remove(&before).zip(variants.remove(&before))
            else {
                continue;
            };
            let handle = Handle(library.insert(effect, 0).id());
            self.variants.insert(handle, variant);
            self.effects.insert(id, handle);
        }
        library.outbox = own.outbox.take();
        root::pass_over(roster.iter().map(|instance| instance.handle.0).max().unwrap_or(0));
        roster.renew_allowances();
        self.family.roster.replace(Some(roster.into()));
        *self.family.library.get_mut() = library;
        self.id = root::unique();
        self.has_newcomers = true;
        self.settle_surroundings();
    }
}

fn check_portable(saved: &SavedLibrary, library: &Library) -> Result<(), ScriptError> {
    for effect in &saved.effects {
        if let Some((own, program)) =
            effect.program.as_ref().zip(library.effects[&effect.handle].program.as_ref())
        {
            program.keeper().check_portable(&program.interpreter, &own.lua)?;
            check_portable(&own.library, &program.family.library().borrow())?;
        }
    }
    Ok(())
}
