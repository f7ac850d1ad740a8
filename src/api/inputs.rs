//! Inputs, and the properties that follow them.

use smallvec::SmallVec;

use super::Context;
use super::members::force_properties;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Acceptance, Properties, Property, Value};
use crate::sim::storage::inputs::{Binding, Inputs};
use crate::sim::storage::rows::RowSet;
use crate::sim::world::Entity;

/// The properties by which an input can wake a source that gives no births now.
const THROTTLES: [&str; 3] = ["rate", "per_distance", "enabled"];

fn acceptance(properties: Vec<Property>, name: &str) -> Result<Acceptance> {
    let known: Vec<_> = properties.iter().map(|property| property.name).collect();
    let found = properties.iter().find(|property| property.name == name);
    let property = found.ok_or_else(|| Error::unknown("property", name, &known))?;
    let expected = "one that is a number, a vector, a colour or a switch";
    Acceptance::of(&property.slot).ok_or_else(|| Error::invalid("property", expected, name))
}

impl Context {
    pub(crate) fn inputs(&self) -> &Inputs {
        &self.world.inputs
    }

    pub(crate) fn declare_input(&mut self, name: &str, default: Value) -> Result<()> {
        self.own_sets();
        self.world.inputs.declare(name, default)
    }

    /// The present row's.
    pub(crate) fn input(&self, name: &str) -> Result<Value> {
        let inputs = &self.world.inputs;
        Ok(inputs.columns[inputs.find(name)?].value(self.world.row))
    }

    /// A row's inputs that do not have their defaults.
    pub(crate) fn changed_inputs(&self, row: usize) -> Vec<(String, Value)> {
        let changed = self.world.inputs.columns.iter().filter(|column| !column.is_default(row));
        changed.map(|column| (column.name.to_string(), column.value(row))).collect()
    }

    /// Changes one of a row's inputs. The properties that are bound to it wait for
    /// [`Self::follow_inputs`].
    #[inline(always)]
    pub(crate) fn set_input(&mut self, row: usize, name: &str, value: Value) -> Result<()> {
        let index = self.world.inputs.find(name)?;
        let column = &mut self.world.inputs.columns[index];
        column.accept(value).map(|packed| column.store(row, packed))
    }

    /// The same for several: all of them, or none.
    pub(crate) fn set_inputs(&mut self, row: usize, changes: &[(String, Value)]) -> Result<()> {
        let inputs = &mut self.world.inputs;
        let mut accepted = SmallVec::<[_; 4]>::new();
        for (name, value) in changes {
            let index = inputs.find(name)?;
            accepted.push((index, inputs.columns[index].accept(*value)?));
        }
        for (index, packed) in accepted {
            inputs.columns[index].store(row, packed);
        }
        Ok(())
    }

    /// Has a property of a force, an object or a light follow an input.
    pub(crate) fn bind(&mut self, target: Handle, property: &str, input: &str) -> Result<()> {
        self.allow_change()?;
        let index = self.world.inputs.find(input)?;
        let acceptance = match self.world.identify(target) {
            Some(Entity::Object { .. }) => acceptance(self.object(target)?.properties(), property),
            Some(Entity::Force { set }) => {
                let mut variant = self.world.force_mut(set, target).variant(0);
                acceptance(force_properties(&mut variant, &mut 0), property)
            }
            _ => match self.light_mut(target) {
                Some(light) => acceptance(light.properties(), property),
                None => Err(self.wrong_handle("h", "a force, an object or a light", target)),
            },
        }?;
        self.own_sets();
        self.world.inputs.bind(index, Binding { target, property: property.into(), acceptance })?;
        self.follow_inputs();
        Ok(())
    }

    /// The rows in which some property has still to follow its input.
    pub(crate) fn rows_to_follow(&self) -> RowSet {
        self.world.inputs.changed()
    }

    /// Sets the present row's properties whose inputs have changed.
    pub(crate) fn follow_inputs(&mut self) {
        self.follow(|_, _| true);
        let row = self.world.row;
        self.world.inputs.columns.iter_mut().for_each(|column| column.changed.set(row, false));
    }

    /// The same for its lights alone. They can follow in any frame, as no particle depends on them.
    pub(crate) fn follow_inputs_with_lights(&mut self) {
        self.follow(|context, target| context.assets().get(target).is_some());
    }

    /// Each target takes all its changes at once, as they may be sound only together.
    fn follow(&mut self, is_wanted: fn(&Self, Handle) -> bool) {
        let row = self.world.row;
        let mut changes = SmallVec::<[_; 4]>::new();
        let is_due = |target| {
            let mut changed = self.world.inputs.columns.iter().filter(|own| own.changed.has(row));
            changed.any(|column| column.bindings.iter().any(|own| own.target == target))
        };
        for column in &self.world.inputs.columns {
            for binding in column
                .bindings
                .iter()
                .filter(|own| is_wanted(self, own.target) && is_due(own.target))
            {
                let value = binding.value_for(column.value(row));
                changes.push((binding.target, binding.property.clone(), value));
            }
        }
        changes.sort_by_key(|(target, ..)| *target);
        for own in changes.chunk_by(|a, b| a.0 == b.0) {
            let named: SmallVec<[_; 4]> =
                own.iter().map(|(_, name, value)| (&**name, *value)).collect();
            if self.is_alive(own[0].0)
                && let Err(error) = self.set_bound(own[0].0, &named)
            {
                // A message with the values in it would be another for each frame.
                let (Error::Invalid { parameter, .. } | Error::Misplaced(parameter)) = &error
                else {
                    continue;
                };
                let warning = format!(
                    "some inputs give a bound '{parameter}' a value that does not fit its other properties, so it keeps its last"
                );
                self.warn_once(&warning);
            }
        }
    }

    fn set_bound(&mut self, target: Handle, changes: &[(&str, Value)]) -> Result<()> {
        // Before the first tick it has been nowhere else, so it does not travel.
        if self.ticks() == 0 && self.is_object(target) {
            let before = self.object(target)?;
            let object = before.changed(changes, before.timeline.clone())?;
            self.replace_object(target, object, false);
            return Ok(());
        }
        self.set(target, changes)
    }

    /// Whether a source of a row may give birth again when an input changes.
    pub(super) fn has_throttled_source(&self, row: usize) -> bool {
        let world = &self.world;
        let bindings = world.inputs.columns.iter().flat_map(|column| &column.bindings);
        bindings.filter(|binding| THROTTLES.contains(&&*binding.property)).any(|binding| {
            let Some(Entity::Object { set }) = world.identify(binding.target) else { return false };
            let object =
                world.object_set_of(row, set).map(|set| &set.members[&binding.target].object);
            let source = object.filter(|object| object.is_source());
            let clocks = world
                .plays
                .values()
                .map(|play| world.progress.get((play.system, binding.target), row).clock);
            source.is_some_and(|source| source.timeline.has_more(1.0, clocks.fold(0.0, f64::max)))
        })
    }
}
