//! What a scene plays: loading, parameters and reloading.

use std::collections::BTreeMap;
use std::time::Instant;

use super::library::{Library, LoadedEffect, Runtime};
use super::root::{self, EffectId, Scene, Variant};
use super::roster::LiveInstance;
use super::tick;
use super::turn::Troupe;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, InstanceId};
use crate::data::datum::Datum;
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::frame::Stage;
use crate::lua::options::Options;
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::sim::event::Callback;

/// A parameter that a script has declared with `dps.Param`, or an input from `dps.Input`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParamInfo {
    /// Its name.
    pub name: String,
    /// `"number"`, `"boolean"`, `"string"`, `"color"`, `"vector"`, `"curve"` or `"gradient"`.
    pub kind: &'static str,
    /// What it is in this effect. A colour or a vector is [`Datum::Numbers`], and a curve is the
    /// table that Lua has.
    pub value: Datum,
    /// What the script gave.
    pub default: Datum,
    /// The value, as it is written after `--set`.
    pub text: String,
    /// The default, likewise.
    pub default_text: String,
    /// The least that a number may be.
    pub min: Option<f64>,
    /// The greatest.
    pub max: Option<f64>,
    /// All that it may be; empty for any.
    pub choices: Vec<Datum>,
    /// Whether it is from `dps.Input`, so that each instance can change it with no restart.
    pub is_input: bool,
}

impl ParamInfo {
    pub(super) fn of(Param { name, default, value, min, max, choices, is_input }: &Param) -> Self {
        let kind = default.kind();
        let choices = choices.iter().map(ParamValue::datum).collect();
        Self {
            name: name.clone(),
            kind,
            value: value.datum(),
            default: default.datum(),
            text: value.to_string(),
            default_text: default.to_string(),
            min: *min,
            max: *max,
            choices,
            is_input: *is_input,
        }
    }
}

/// As it is written after `--set`.
pub fn text_of(name: &str, value: &Datum) -> Result<String> {
    match value {
        Datum::Text(text) => Ok(text.clone()),
        _ => value.check(0).and_then(|()| {
            value.source().ok_or_else(|| {
                Error::invalid(name, "a number, a boolean, text or a list", "another value")
            })
        }),
    }
}

fn texts_of(params: &[(&str, Datum)]) -> Result<Vec<(String, String)>> {
    params.iter().map(|(name, value)| Ok(((*name).into(), text_of(name, value)?))).collect()
}

/// Values for parameters, with later ones in place of those that have the same names.
pub fn merged(
    mut params: Vec<(String, String)>,
    later: &[(String, String)],
) -> Vec<(String, String)> {
    params.retain(|(known, _)| later.iter().all(|(name, _)| name != known));
    params.extend_from_slice(later);
    params
}

/// Prepares effects for a [`Scene`], on any thread and while that plays, so that a game's first
/// play has no hitch.
///
/// ```
/// use dps::{Options, Scene, Script, Start};
///
/// let mut scene = Scene::new(Options::default())?;
/// let loader = scene.loader();
/// let script = Script::bundled("campfire").expect("it comes with the engine");
/// let loading = std::thread::spawn(move || loader.prepare(&script, &[]));
/// let campfire = scene.add(loading.join().expect("it does not panic")?)?;
/// scene.play(campfire, Start::default())?;
/// # Ok::<(), dps::ScriptError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader {
    options: Options,
}

impl Loader {
    /// Runs a script's top level and its `Prewarm`, as [`Scene::load`] does, with a time limit of
    /// its own.
    pub fn prepare(
        &self,
        script: &Script,
        params: &[(&str, Datum)],
    ) -> Result<Prepared, ScriptError> {
        let mut scene = Scene::new(self.options.clone())?;
        scene.load(script, params).map(|effect| Prepared { scene, effect })
    }
}

/// An effect that is ready for [`Scene::add`].
#[derive(Debug)]
pub struct Prepared {
    scene: Scene,
    effect: EffectId,
}

pub fn unknown_effect() -> Error {
    Error::invalid("effect", "one that this scene has loaded", "another, or one that is unloaded")
}

impl Scene {
    /// Runs a script's top level once, with these values for its parameters, so that instances of
    /// it can be played.
    pub fn load(
        &mut self,
        script: &Script,
        params: &[(&str, Datum)],
    ) -> Result<EffectId, ScriptError> {
        let effect = EffectId(root::unique());
        let variant = self.add_variant(effect, script.clone(), texts_of(params)?)?;
        self.make_current(effect, &variant);
        Ok(effect)
    }

    /// A way to do the work of [`Self::load`] on another thread.
    pub fn loader(&self) -> Loader {
        Loader { options: self.family.library.borrow().heritage.options.clone() }
    }

    /// Takes an effect that a [`Loader`] has prepared. That takes microseconds.
    pub fn add(
        &mut self,
        Prepared { mut scene, effect }: Prepared,
    ) -> Result<EffectId, ScriptError> {
        let handle = scene.effects[&effect];
        let library = self.family.library.get_mut();
        library.budget().afford(scene.memory_used())?;
        let theirs = scene.family.library.get_mut();
        let loaded = theirs.effects.remove(&handle).expect("a prepared scene has its effect");
        theirs.heritage.watch.merge_into(&library.heritage.watch);
        loaded.program.iter().for_each(Runtime::follow_budget);
        let token = library.insert(loaded, 0);
        self.variants
            .extend(scene.variants.remove(&handle).map(|variant| (Handle(token.id()), variant)));
        self.make_current(effect, &token);
        Ok(effect)
    }

    /// It goes with the last clone of the token, unless it is made current.
    pub(super) fn add_variant(
        &mut self,
        effect: EffectId,
        script: Script,
        params: Vec<(String, String)>,
    ) -> Result<Callback, ScriptError> {
        let warms_early = self.warms_early;
        let (token, declared) = self.enter(|Troupe { library, .. }| {
            library.drop_unused();
            let token = library.add(script, params, 0)?;
            let (loaded, heritage) = library.with_heritage(&token);
            loaded.is_removed = true;
            let declared = loaded.try_out(heritage);
            if warms_early
                && loaded
                    .program
                    .as_ref()
                    .is_some_and(|program| program.interpreter.host.lifecycle.prewarm.get() > 0.0)
            {
                tick::warm_up(library, &token);
            }
            Ok((token, declared))
        })?;
        let library = self.family.library.borrow();
        self.variants.retain(|handle, _| library.effects.contains_key(handle));
        let (declared, stage) = declared?;
        self.variants.insert(Handle(token.id()), Variant { effect, declared, stage });
        Ok(token)
    }

    /// The variant of an effect that has this script and these values, which is added if there is
    /// none.
    pub(super) fn variant(
        &mut self,
        effect: EffectId,
        script: Script,
        mut params: Vec<(String, String)>,
    ) -> Result<Callback, ScriptError> {
        params.sort();
        let is_alike = |known: &&LoadedEffect| {
            known.options.params == params
                && known.script.is_same(&script)
                && self.variants.get(&known.handle()).is_some_and(|own| own.effect == effect)
        };
        let known = self
            .family
            .library
            .borrow()
            .effects
            .values()
            .find(is_alike)
            .map(|known| known.token.clone());
        known.map_or_else(|| self.add_variant(effect, script, params), Ok)
    }

    fn make_current(&mut self, effect: EffectId, variant: &Callback) {
        self.unload(effect);
        self.family.library.borrow_mut().of(variant).is_removed = false;
        self.effects.insert(effect, Handle(variant.id()));
    }

    /// Lets go of an effect. Its instances play on.
    pub fn unload(&mut self, effect: EffectId) {
        if let Some(handle) = self.effects.remove(&effect) {
            self.family
                .library
                .borrow_mut()
                .find(handle)
                .into_iter()
                .for_each(|loaded| loaded.is_removed = true);
        }
    }

    /// An effect's parameters, in the order in which they were declared.
    pub fn params(&self, effect: EffectId) -> Vec<ParamInfo> {
        self.effects
            .get(&effect)
            .into_iter()
            .flat_map(|handle| &self.variants[handle].declared)
            .map(ParamInfo::of)
            .collect()
    }

    /// The camera, background, order and light that an effect's top level has set. Its instances do
    /// not bring them along.
    pub fn stage(&self, effect: EffectId) -> Option<Stage> {
        self.effects.get(&effect).map(|handle| self.variants[handle].stage)
    }

    /// Starts all of an effect's instances again from `script`. They keep their ids, places, seeds
    /// and parameters, and those that were stopped stay so. If its top level fails, all go on as
    /// they were.
    pub fn reload(&mut self, effect: EffectId, script: &Script) -> Result<(), ScriptError> {
        let current = *self.effects.get(&effect).ok_or_else(unknown_effect)?;
        let given = |library: &Library, handle| library.effects[&handle].options.params.clone();
        let params = given(self.family.library.get_mut(), current);
        let mut renewed = BTreeMap::from([(
            params.clone(),
            self.add_variant(effect, script.clone(), params.clone())?,
        )]);
        let own_params = |instance: &LiveInstance| {
            let handle = Handle(instance.effect.id());
            let params =
                merged(given(&self.family.library.borrow(), handle), &instance.controls.params);
            (self.variants[&handle].effect == effect)
                .then_some((InstanceId(instance.handle), params))
        };
        let instances: Vec<_> =
            self.family.read(|roster| roster.iter().filter_map(own_params).collect());
        for (_, params) in &instances {
            if !renewed.contains_key(params) {
                renewed.insert(
                    params.clone(),
                    self.add_variant(effect, script.clone(), params.clone())?,
                );
            }
        }
        self.make_current(effect, &renewed[&params]);
        instances
            .iter()
            .try_for_each(|(instance, params)| self.restart(*instance, &renewed[params]))
    }

    pub(super) fn restart(
        &self,
        instance: InstanceId,
        variant: &Callback,
    ) -> Result<(), ScriptError> {
        self.enter(|troupe| {
            let Some(index) = troupe.roster.index_of(instance.0) else { return Ok(()) };
            let started = Instant::now();
            troupe
                .restart(index, variant.clone(), None)
                .or_else(|error| troupe.fail(index, error, started.elapsed()))
        })
    }
}
