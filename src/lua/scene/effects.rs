//! What a scene plays: loading, parameters and reloading.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::root::{self, EffectId, Scene, Variant};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::frame::Stage;
use crate::lua::instances::{body, nested};
use crate::lua::loading::script::Script;
use crate::lua::report::ScriptError;
use crate::lua::runtime::datum::Datum;
use crate::lua::runtime::outbox::InstanceId;
use crate::lua::runtime::params::{Param, ParamValue};
use crate::sim::event::Callback;

/// A parameter that a script has declared with `dps.Param`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParamInfo {
    /// Its name.
    pub name: String,
    /// `"number"`, `"boolean"`, `"string"`, `"color"`, `"vector"`, `"curve"` or `"gradient"`.
    pub kind: &'static str,
    /// What it is in this effect. A colour or a vector is [`Datum::Numbers`], and a curve is the table that Lua has.
    pub value: Datum,
    /// What the script gave.
    pub default: Datum,
    /// The least that a number may be.
    pub min: Option<f64>,
    /// The greatest.
    pub max: Option<f64>,
    /// All that it may be; empty for any.
    pub choices: Vec<Datum>,
}

fn datum(value: &ParamValue) -> Datum {
    Datum::of_literal(&value.literal())
}

#[doc(hidden)]
impl From<&Param> for ParamInfo {
    fn from(Param { name, default, value, min, max, choices }: &Param) -> Self {
        let (kind, choices) = (default.kind(), choices.iter().map(datum).collect());
        Self {
            name: name.clone(),
            kind,
            value: datum(value),
            default: datum(default),
            min: *min,
            max: *max,
            choices,
        }
    }
}

/// As it is written after `--set`.
pub fn text_of(name: &str, value: &Datum) -> Result<String> {
    match value {
        Datum::Text(text) => Ok(text.clone()),
        _ => value.check(0).and_then(|()| {
            value.literal().map(|literal| literal.to_string()).ok_or_else(|| {
                Error::invalid(name, "a number, a boolean, text or a list", "another value")
            })
        }),
    }
}

pub fn unknown_effect() -> Error {
    Error::invalid("effect", "one that this scene has loaded", "another, or one that is unloaded")
}

impl Scene {
    /// Runs a script's top level once, with these values for its parameters, so that instances of it can be played.
    pub fn load(
        &mut self,
        script: &Script,
        params: &[(&str, Datum)],
    ) -> Result<EffectId, ScriptError> {
        let params = params
            .iter()
            .map(|(name, value)| Ok(((*name).into(), text_of(name, value)?)))
            .collect::<Result<_>>()?;
        let effect = EffectId(root::unique());
        let variant = self.add_variant(effect, script.clone(), params)?;
        self.make_current(effect, &variant);
        Ok(effect)
    }

    /// It goes with the last clone of the token, unless it is made current.
    pub(super) fn add_variant(
        &mut self,
        effect: EffectId,
        script: Script,
        params: Vec<(String, String)>,
    ) -> Result<Callback, ScriptError> {
        let (token, declared) = self.enter(|_, host| {
            let library = &mut self.nested().library.borrow_mut();
            library.drop_unused();
            let loaded = library.add(host, script, params, 0)?;
            loaded.is_removed = true;
            Ok((loaded.token.clone(), loaded.try_out(&host.watch, nested::has_instances)))
        })?;
        let library = nested::Nested::of(&self.root.host).library.borrow();
        self.variants.retain(|handle, _| library.effects.contains_key(handle));
        let (declared, stage) = declared?;
        self.variants.insert(Handle(token.id()), Variant { effect, declared, stage });
        Ok(token)
    }

    fn make_current(&mut self, effect: EffectId, variant: &Callback) {
        self.unload(effect);
        self.nested().library.borrow_mut().of(variant).is_removed = false;
        self.effects.insert(effect, Handle(variant.id()));
    }

    /// Lets go of an effect. Its instances play on.
    pub fn unload(&mut self, effect: EffectId) {
        if let Some(handle) = self.effects.remove(&effect) {
            self.nested()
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
            .map(ParamInfo::from)
            .collect()
    }

    /// The camera, background, order and light that an effect's top level has set. Its instances do not bring them along.
    pub fn stage(&self, effect: EffectId) -> Option<Stage> {
        self.effects.get(&effect).map(|handle| self.variants[handle].stage)
    }

    /// Starts all of an effect's instances again from `script`. They keep their ids, places, seeds and parameters, and those
    /// that were stopped stay so. If its top level fails, all go on as they were.
    pub fn reload(&mut self, effect: EffectId, script: &Script) -> Result<(), ScriptError> {
        let current = *self.effects.get(&effect).ok_or_else(unknown_effect)?;
        let mut old: Vec<_> = self
            .variants
            .iter()
            .filter(|(_, variant)| variant.effect == effect)
            .map(|(handle, _)| *handle)
            .collect();
        old.retain(|handle| {
            *handle == current || self.nested().read(|roster| roster.count_of(*handle)) > 0
        });
        old.sort_unstable();
        let mut renewed = FxHashMap::default();
        for handle in old {
            let params = self.nested().library.borrow().effects[&handle].options.params.clone();
            renewed.insert(handle.0, self.add_variant(effect, script.clone(), params)?);
        }
        self.make_current(effect, &renewed[&current.0]);
        for instance in self.instances() {
            let variant = self.nested().read(|roster| {
                Some(roster.slots[roster.index_of(instance.0)?].as_ref()?.effect.id())
            });
            variant
                .and_then(|variant| renewed.get(&variant))
                .map_or(Ok(()), |variant| self.restart(instance, variant))?;
        }
        Ok(())
    }

    pub(super) fn restart(
        &self,
        instance: InstanceId,
        variant: &Callback,
    ) -> Result<(), ScriptError> {
        self.enter(|_, host| {
            let (library, roster, started) = (
                &mut *self.nested().library.borrow_mut(),
                &mut *self.nested().roster(),
                Instant::now(),
            );
            let Some(index) = roster.index_of(instance.0) else { return Ok(()) };
            body::rebuild(host, library, roster, index, variant.clone())
                .or_else(|error| body::fail(host, library, roster, index, error, started.elapsed()))
        })
    }
}
