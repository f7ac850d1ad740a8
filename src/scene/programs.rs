//! A spawner's effects at one moment: which it has loaded, and the Lua variables of their programs.

use std::sync::{Arc, Weak};

use super::library::{Heritage, Library, LoadedEffect, Runtime, Warm};
use crate::base::error::{Error, Result};
use crate::base::handle::{Counter, Handle};
use crate::base::stored::{Decoder, Encoder, Stored, stored};
use crate::lua::runtime::failure;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::mod_table::Standing;
use crate::lua::runtime::outbox::Outbox;
use crate::lua::runtime::spawner::EffectRequest;
use crate::lua::saving::{Keeper, SavedLua};
use crate::package::script_error::ScriptError;
use crate::sim::event::Callback;

pub struct SavedLibrary {
    pub effects: Vec<SavedEffect>,
    pub handles: [Counter; 2],
}

pub struct SavedEffect {
    pub handle: Handle,
    /// It does not keep the effect loaded. A saved instance does.
    pub token: Weak<u64>,
    /// For messages. A script is known by its hash.
    pub name: String,
    pub params: Vec<(String, String)>,
    pub request: Option<EffectRequest>,
    pub is_removed: bool,
    reloads: u64,
    generation: u64,
    /// The mods that have failed.
    without: Vec<String>,
    pub warm: Warm,
    pub program: Option<SavedProgram>,
}

pub struct SavedProgram {
    pub hashes: [u64; 2],
    /// What its top level was run with.
    seed: u64,
    without: Vec<String>,
    /// The mods that have been taken out of it since.
    failed: Vec<String>,
    pub lua: Arc<SavedLua>,
    pub library: SavedLibrary,
}

stored!(SavedEffect { handle, name, params, request, is_removed, reloads, generation, without, program } skipping { token, warm } where |own| own.reloads.max(own.generation) < 1 << 50);
stored!(SavedProgram { hashes, seed, without, failed, lua, library });

impl Stored for SavedLibrary {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.effects);
        encoder.put(&self.handles);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let library = decoder
            .nested(|decoder| Ok(Self { effects: decoder.take()?, handles: decoder.take()? }))?;
        let is_given = |effect: &SavedEffect| {
            library.handles.iter().any(|counter| effect.handle < { *counter }.take(0))
        };
        let is_sound = library.effects.is_sorted_by(|a, b| a.handle < b.handle)
            && library.effects.iter().all(is_given);
        decoder.check(is_sound, "list of effects").map(|()| library)
    }
}

impl Runtime {
    /// For a program of a game's scene.
    pub fn keeper(&self) -> &Keeper {
        self.keeper.as_deref().expect("a game's programs are ready to be saved")
    }
}

pub fn another_script(name: &str, cause: &str) -> ScriptError {
    let name = dps_common::text::abridged(name);
    Error::file("the saved scene", format!("it is for a script, '{name}', {cause}")).into()
}

impl SavedProgram {
    fn of(program: &Runtime) -> Result<Self, ScriptError> {
        let host = &program.interpreter.host;
        let envs = host.mods.envs.borrow();
        let failed = envs.iter().filter(|env| env.standing == Standing::Failed);
        let failed = failed.map(|env| env.name().to_owned()).collect();
        drop(envs);
        Ok(Self {
            hashes: program.keeper().hashes,
            seed: host.options.seed,
            without: host.script.without.clone(),
            failed,
            lua: program.keeper().save(&program.interpreter)?,
            library: SavedLibrary::of(&program.family.library().borrow())?,
        })
    }

    /// Runs an effect's top level again, as it was run for this program.
    fn launch(&self, effect: &mut LoadedEffect, heritage: &Heritage) -> Result<(), ScriptError> {
        effect.program = None;
        effect.script.without.clone_from(&self.without);
        effect.run_quietly(heritage, self.seed).0?;
        effect.failed_mods.clear();
        let Some(program) =
            effect.program.as_ref().filter(|own| own.keeper().hashes == self.hashes)
        else {
            return Err(another_script(
                effect.script.name(),
                "whose text, modules or mods are others here",
            ));
        };
        program.interpreter.enter(|lua, host| {
            // What its top level emits was heard the first time.
            host.emitted.borrow_mut().as_mut().map(Outbox::take);
            host.sent.borrow_mut().iter_mut().for_each(Vec::clear);
            failure::take_out_quietly(host, lua, &self.failed)
        })
    }
}

impl SavedEffect {
    /// Puts an effect's program back as it was. It is launched if it is not there.
    pub fn restore(
        &self,
        effect: &mut LoadedEffect,
        heritage: &Heritage,
    ) -> Result<(), ScriptError> {
        let Some(saved) = &self.program else {
            effect.program = None;
            effect.warm = Warm::Unknown;
            return Ok(());
        };
        if effect.program.as_ref().is_none_or(|own| own.interpreter.host.options.seed != saved.seed)
        {
            saved.launch(effect, heritage)?;
            effect.script.without.clone_from(&self.without);
            effect.generation = self.generation;
        }
        // A mod that has failed since stays out.
        if effect.generation == self.generation {
            effect.warm = self.warm.clone();
        }
        let program = effect.program.as_ref().expect("it has just been launched");
        program.keeper().restore(&program.interpreter, &saved.lua)?;
        saved.library.restore(&mut program.family.library().borrow_mut(), &program.interpreter.host)
    }
}

impl SavedLibrary {
    pub fn of(library: &Library) -> Result<Self, ScriptError> {
        let save = |effect: &LoadedEffect| {
            Ok(SavedEffect {
                handle: effect.handle(),
                token: Arc::downgrade(&effect.token.0),
                name: effect.script.name().into(),
                params: effect.options.params.clone(),
                request: effect.request.clone(),
                is_removed: effect.is_removed,
                reloads: effect.reloads,
                generation: effect.generation,
                without: effect.script.without.clone(),
                warm: effect.warm.clone(),
                program: effect.program.as_ref().map(SavedProgram::of).transpose()?,
            })
        };
        let effects = library.effects.values().map(save).collect::<Result<_, ScriptError>>()?;
        Ok(Self { effects, handles: library.handles })
    }

    /// Has the script that runs in `host` be with just these effects.
    fn restore(&self, library: &mut Library, host: &Host) -> Result<(), ScriptError> {
        library.effects.retain(|handle, effect| {
            let found = self.effects.binary_search_by_key(handle, |saved| saved.handle);
            found.is_ok_and(|index| self.effects[index].request == effect.request)
        });
        for saved in &self.effects {
            if !library.effects.contains_key(&saved.handle) {
                Self::load_again(saved, library, host)?;
            }
            let Library { effects, heritage, .. } = library;
            let effect = effects.get_mut(&saved.handle).expect("it has just been loaded");
            effect.is_removed = saved.is_removed;
            effect.reloads = saved.reloads;
            // Saved instances hold this one, which a script that is launched again has not.
            if let Some(token) = saved.token.upgrade() {
                effect.token = Callback(token);
            }
            saved.restore(effect, heritage)?;
            if let Some(request) = saved.request.clone().filter(|_| !saved.is_removed) {
                library.share(request, saved.handle);
            }
        }
        library.handles = self.handles;
        Ok(())
    }

    fn load_again(
        saved: &SavedEffect,
        library: &mut Library,
        host: &Host,
    ) -> Result<(), ScriptError> {
        let unknown = || another_script(&saved.name, "that nothing here loads");
        let (owner, file, params) = saved.request.as_ref().ok_or_else(unknown)?;
        let folder = host.mods.envs.borrow().get(*owner).ok_or_else(unknown)?.folder.clone();
        let script = host.script.nested(&folder, file, host.budget())?;
        library.add_as(saved.handle, script, params.clone())?.request.clone_from(&saved.request);
        Ok(())
    }
}
