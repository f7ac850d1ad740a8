//! What a script has made, and what belongs together.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::state::slot;
use super::{Step, Study};
use crate::presets;
use crate::syntax::{Definition, Expression, Kind};
use crate::value::Value;

/// The index of the thing that stands for the stage and the effect's timing.
pub const SCENE: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Role {
    Scene,
    Source,
    /// Particles that are made all at once.
    Batch,
    Collider,
    Force,
    /// A light or a gas.
    Fixture,
    /// Any other call that is given something.
    Other,
}

pub struct Thing {
    pub role: Role,
    pub step: usize,
    pub name: String,
    /// More than one if it is made in a loop.
    pub handles: Vec<f64>,
    /// The set or the system that it was added to.
    pub set: Option<f64>,
    /// The layer whose particles carry this source.
    pub carrier: Option<usize>,
    /// The system that gets its births, if it is only a template.
    system: Option<f64>,
}

/// A system, and the sets that it is iterated with.
pub struct Wiring {
    pub system: Option<f64>,
    pub forces: Option<f64>,
    pub objects: Option<f64>,
    /// The step of its `Play`.
    pub play: Option<usize>,
}

impl Thing {
    pub fn handle(&self) -> Option<f64> {
        self.handles.first().copied()
    }

    pub fn is_layer(&self) -> bool {
        matches!(self.role, Role::Source | Role::Batch)
    }
}

/// `NewOrbitPoint` gives "orbit point".
pub fn spoken(function: &str) -> String {
    let mut words = String::new();
    for letter in function.strip_prefix("New").unwrap_or(function).chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some(' '));
        words.push(letter.to_ascii_lowercase());
    }
    words
}

impl Study {
    pub(super) fn role_of(&self, step: &Step) -> Option<Role> {
        let is_source = || step.call.arguments.iter().any(|own| own.text() == Some("SOURCE"));
        Some(match (self.catalog.chapter_of(&step.call.name), &*step.call.name) {
            ("Shapes", _) if is_source() => Role::Source,
            ("Shapes", _) => Role::Collider,
            ("Forces", _) => Role::Force,
            (_, "NewParticle" | "NewParticles") => Role::Batch,
            (_, "NewLight" | "NewGas") => Role::Fixture,
            _ => return None,
        })
    }

    pub(super) fn find_things(&mut self) {
        let thing = |role, step, set| {
            let (name, handles) = Default::default();
            Thing { role, step, name, handles, set, carrier: None, system: None }
        };
        let mut things = vec![thing(Role::Scene, self.steps.len() - 1, None)];
        let mut by_step = HashMap::new();
        let mut open = HashMap::new();
        let kept = self.kept_state();
        for (index, step) in self.steps.iter().enumerate() {
            open.insert(&*step.call.name, step.subject());
            let role = self.role_of(step);
            let Some(role) = role.or(self.is_loose(index, &kept).then_some(Role::Other)) else {
                continue;
            };
            let opener = match role {
                Role::Source | Role::Collider => "NewObjectSet",
                Role::Force => "NewForceSet",
                Role::Batch => "NewParticleSystem",
                _ => "none",
            };
            let own = *by_step.entry(step.first).or_insert_with(|| {
                things.push(thing(role, index, open.get(opener).copied().flatten()));
                things.len() - 1
            });
            let has_handle = role != Role::Batch && step.call.name != "Burst";
            things[own].handles.extend(step.result().filter(|_| has_handle));
        }
        things.iter_mut().for_each(|thing| thing.name = self.name_of(thing));
        self.things = things;
        self.find_wirings();
        self.find_templates();
    }

    /// The state steps that a layer shows.
    fn kept_state(&self) -> HashSet<usize> {
        let is_layer =
            |step: &&Step| matches!(self.role_of(step), Some(Role::Source | Role::Batch));
        let kept = self.steps.iter().filter(is_layer).flat_map(|step| &step.state);
        kept.map(|step| self.steps[*step].first).collect()
    }

    /// Whether a step has values that no other thing shows.
    fn is_loose(&self, index: usize, kept: &HashSet<usize>) -> bool {
        let Step { call, first, .. } = &self.steps[index];
        let name = &*call.name;
        let is_plumbing = match self.catalog.chapter_of(name) {
            "Sets" => !matches!(name, "MaxParticles" | "TimeIncrementf"),
            _ => matches!(
                name,
                "Name" | "Find" | "On" | "Param" | "Input" | "LoadSource" | "Recapture"
            ),
        };
        let is_shown =
            kept.contains(first) || presets::SCENE.iter().any(|own| own.function == name);
        !is_plumbing && !is_shown && call.arguments.iter().any(|own| *own != Value::Nil)
    }

    /// The step that publishes a thing, or for a batch its system.
    pub fn naming(&self, thing: &Thing) -> Option<usize> {
        let handle = if thing.role == Role::Batch { thing.set } else { thing.handle() };
        self.steps_on("Name", handle).next_back()
    }

    fn name_of(&self, thing: &Thing) -> String {
        let step = &self.steps[thing.step];
        let published = self.naming(thing).and_then(|own| self.steps[own].call.argument(1).text());
        let site = step.frames.last().copied().flatten();
        let local = site.and_then(|site| self.syntax.local_of(site)).map(|local| &*local.name);
        match (thing.role, published.or(local)) {
            (Role::Scene, _) => "Scene".into(),
            (_, Some(name)) => dps_common::text::abridged(name),
            _ => spoken(&step.call.name),
        }
    }

    /// What a local holds, if the top level has given it a handle.
    fn handle_in(&self, argument: Option<&Expression>) -> Option<f64> {
        let (site, index) = match self.syntax.unaliased(argument?).kind {
            Kind::Call(site) => (site, 0),
            Kind::Local(local) => match self.syntax.locals[local].definition {
                Definition::Result(site, index) => (site, index),
                _ => return None,
            },
            _ => return None,
        };
        let step = self.steps.iter().find(|step| step.frames.first() == Some(&Some(site)))?;
        step.call.results.get(index)?.number()
    }

    fn find_wirings(&mut self) {
        let wiring =
            |[system, forces, objects]: [_; 3], play| Wiring { system, forces, objects, play };
        let plays = self.steps.iter().enumerate().filter(|(_, step)| step.is("Play"));
        let played = plays.map(|(index, step)| {
            wiring([0, 1, 2].map(|own| step.call.argument(own).number()), Some(index))
        });
        // The handlers have not run, so only their text tells.
        let iterated = self
            .syntax
            .calls_of("IterateParticles")
            .map(|site| wiring([0, 1, 2].map(|own| self.handle_in(site.arguments.get(own))), None));
        self.wirings = played.chain(iterated).collect();
    }

    fn find_templates(&mut self) {
        // A carrier is made after its children, and has a system before they do.
        for carrier in (0..self.things.len()).rev() {
            for emitter in self.emitters(carrier) {
                let call = &self.steps[emitter].call;
                let system = call.argument(1).number().or_else(|| self.wiring(carrier)?.system);
                let child = self.made(call.argument(0).number());
                if let Some(child) = child.filter(|child| *child < carrier) {
                    self.things[child].carrier = Some(carrier);
                    self.things[child].system = system;
                }
            }
        }
        let burst = |site: &crate::syntax::Site| {
            let source = self.made(self.handle_in(site.arguments.first()))?;
            Some((source, self.handle_in(site.arguments.get(1))?))
        };
        for (source, system) in self.syntax.calls_of("Burst").filter_map(burst).collect::<Vec<_>>()
        {
            self.things[source].system.get_or_insert(system);
        }
    }

    /// The steps that give a layer's particles sources to carry.
    pub fn emitters(&self, layer: usize) -> Vec<usize> {
        let thing = &self.things[layer];
        let state = self.steps[thing.step].state.iter().copied().filter(|_| thing.is_layer());
        state.filter(|step| slot(&self.steps[*step].call.name) == "Emitter").collect()
    }

    /// The thing that has a handle.
    pub fn made(&self, handle: Option<f64>) -> Option<usize> {
        self.things.iter().position(|thing| handle.is_some_and(|own| thing.handles.contains(&own)))
    }

    /// Whether it is a source that gives its births only when it is asked to.
    pub fn is_template(&self, thing: &Thing) -> bool {
        let is_played = self.wirings.iter().any(|own| own.objects == thing.set);
        thing.role == Role::Source && (thing.system.is_some() || !is_played)
    }

    /// How a layer's particles are iterated.
    pub fn wiring(&self, layer: usize) -> Option<&Wiring> {
        let thing = &self.things[layer];
        let system =
            if thing.role == Role::Source { thing.system } else { thing.set.or(thing.handle()) };
        let mut wirings = self.wirings.iter();
        let with_set =
            wirings.clone().find(|own| own.objects.is_some() && own.objects == thing.set);
        with_set.or_else(|| wirings.find(|own| system.is_some() && own.system == system))
    }

    /// The forces and the colliders that act on a layer.
    pub fn surroundings(&self, layer: usize) -> impl Iterator<Item = usize> {
        let wiring = self.wiring(layer);
        let acts = move |thing: &Thing, wiring: &Wiring| match thing.role {
            Role::Force => thing.set == wiring.forces,
            Role::Collider => thing.set == wiring.objects,
            _ => false,
        };
        (0..self.things.len())
            .filter(move |own| wiring.is_some_and(|it| acts(&self.things[*own], it)))
    }

    /// The step that last gave a thing a property.
    pub fn setter(&self, thing: &Thing, key: &str) -> Option<usize> {
        let has_key = |step: &usize| self.steps[*step].call.argument(1).get(key).is_some();
        self.steps_on("Set", thing.handle()).rfind(has_key)
    }
}
