//! Running an effect under each choice of its parameters, so that it reads all the files that it
//! can need.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::{batch, console};
use crate::api::TICK_RATE;
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::lua::options::Message;
use crate::output::{self, Result};
use crate::package::script::Script;
use crate::runner::Launch;
use crate::scene::Effect;

/// A run lasts for the effect's `Duration`, within these bounds.
const SECONDS: [f64; 2] = [5.0, 60.0];
/// Each choice is tried alone, and then in this many combinations with others.
const MOST_COMBINATIONS: usize = 256;
/// One that loads itself with new values would otherwise have no end.
const MOST_EFFECTS: usize = 1024;

/// Names and values, as `--set` takes them.
type Choices = BTreeSet<(String, String)>;

/// Effects with their parameters' values, by their names and those values.
type LoadedScripts = BTreeMap<(String, Vec<(String, String)>), Script>;

/// Adds the effects that it loads to `loaded`.
fn run(launch: Launch, loaded: &mut LoadedScripts) -> Result<Vec<Param>> {
    let play = |mut effect: Effect| {
        output::load(&mut effect)?;
        let seconds = effect.duration().unwrap_or(0.0).clamp(SECONDS[0], SECONDS[1]);
        batch::play_briefly(&mut effect, (seconds * TICK_RATE) as u32, 30, |_| ())?;
        Ok((effect.declared_params(), effect.loaded_effects()))
    };
    let (params, effects) = batch::supervise(launch, || false, play)?;
    for (script, values) in effects {
        loaded.insert((script.name().into(), values), script);
    }
    Ok(params)
}

/// Its other choices, if it has a list of them or is a switch.
fn alternatives(param: &Param) -> impl Iterator<Item = (String, String)> {
    let flipped =
        if let ParamValue::Bool(on) = param.value { Some(ParamValue::Bool(!on)) } else { None };
    let others = param.choices.iter().filter(|choice| **choice != param.value).cloned();
    others.chain(flipped).map(|choice| (param.name.clone(), choice.to_string()))
}

/// Also runs each effect that it loads, as one may be spawned only by a key or by a game.
pub fn run_under_all(launch: &Launch) -> Result<()> {
    let mut loaded = LoadedScripts::new();
    run_choices(launch, &mut loaded)?;
    let mut tried = BTreeSet::new();
    while let Some(((name, values), script)) = loaded.pop_first() {
        if tried.len() == MOST_EFFECTS || !tried.insert((name.clone(), values.clone())) {
            continue;
        }
        let mut launch = Launch { script, ..launch.clone() };
        launch.options.on_message = Arc::new(drop);
        launch.options.params = values;
        if run_choices(&launch, &mut loaded).is_err() {
            console::show(Message::Warning(format!(
                "{name} fails when it plays alone, so files that it reads may be missing"
            )));
        }
    }
    Ok(())
}

/// Only the run with the values that it was given must succeed.
fn run_choices(launch: &Launch, loaded: &mut LoadedScripts) -> Result<()> {
    let mut pending = VecDeque::from([(Choices::new(), run(launch.clone(), loaded)?)]);
    let mut tried = BTreeSet::new();
    let mut tried_alone = BTreeSet::new();
    let mut combinations = 0;
    while let Some((chosen, params)) = pending.pop_front() {
        let open =
            params.iter().filter(|param| !chosen.iter().any(|(name, _)| *name == param.name));
        for choice in open.flat_map(alternatives) {
            let mut choices = chosen.clone();
            choices.insert(choice.clone());
            let is_combination = !tried_alone.insert(choice.clone());
            if is_combination && combinations == MOST_COMBINATIONS || !tried.insert(choices.clone())
            {
                continue;
            }
            combinations += usize::from(is_combination);
            let mut launch = launch.clone();
            launch.options.on_message = Arc::new(drop);
            launch.options.params.retain(|(name, _)| !choices.iter().any(|(own, _)| own == name));
            launch.options.params.extend(choices.iter().cloned());
            match run(launch, loaded) {
                Ok(params) => pending.push_back((choices, params)),
                Err(_) if is_combination => {}
                Err(_) => console::show(Message::Warning(format!(
                    "the effect fails with --set {}={}, so files that it would then read may be missing",
                    choice.0, choice.1
                ))),
            }
        }
    }
    Ok(())
}
