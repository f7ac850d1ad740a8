//! The arguments of a call, grouped as a user thinks of them: three numbers may be one place.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Study;
use super::origin::Origin;
use super::state::slot;
use super::things::{Role, Thing};
use crate::catalog::Parameter;
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::value::Value;

/// Names one value of an effect, whether or not the script has set it. It stays true while only
/// values change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub thing: usize,
    pub function: String,
    /// Which of its calls, if several are in force.
    pub nth: usize,
    pub parameter: String,
    /// An entry of that parameter's table.
    pub key: Option<String>,
    /// One of the numbers that it is computed from.
    pub term: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub parameter: Parameter,
    pub arguments: Range<usize>,
}

/// What an address leads to.
pub struct Spot {
    /// `None` if the script makes no such call.
    pub step: Option<usize>,
    pub field: Field,
    /// Nil if it is not given.
    pub value: Value,
}

impl Address {
    pub(crate) fn new(thing: usize, function: &str, parameter: &str) -> Self {
        Self { thing, function: function.into(), parameter: parameter.into(), ..Self::default() }
    }

    /// One that `dps.Set` takes.
    pub(crate) fn property(thing: usize, key: &str) -> Self {
        Self { key: Some(key.into()), ..Self::new(thing, "Set", "changes") }
    }
}

impl Field {
    pub fn is_spread(&self) -> bool {
        self.arguments.len() > 1
    }

    /// Whether it is a place, which moves with its thing. Other vectors are directions.
    pub fn is_point(&self, function: &str) -> bool {
        let names = ["center", "point", "origin", "position", "base", "apex", "top", "a", "b", "c"];
        let name = &*self.parameter.name;
        self.parameter.parts == 3
            && (names.contains(&name) || (function, name) == ("NewSeek", "target"))
    }

    pub fn of(&self, arguments: &[Value]) -> Value {
        match arguments.get(self.arguments.clone()) {
            None | Some([Value::Nil, ..]) => Value::Nil,
            Some([only]) => only.clone(),
            Some(several) => Value::List(several.into()),
        }
    }
}

impl Study {
    pub fn fields(&self, function: &str, arguments: &[Value]) -> Vec<Field> {
        let parameters =
            self.catalog.functions.get(function).map_or(&[][..], |own| &own.parameters);
        let is_channel =
            |own: &Parameter| ["r", "g", "b", "a"].contains(&&*own.name) && own.parts == 0;
        let is_axis = |own: &Parameter| ["x", "y", "z"].contains(&&*own.name);
        let belong = |a: &Parameter, b: &Parameter| {
            is_axis(a) && is_axis(b) || is_channel(a) && is_channel(b)
        };
        let mut next = 0;
        let field = |run: &[Parameter]| {
            let is_whole = matches!(arguments.get(next), Some(Value::Text(_) | Value::List(_)));
            let parts = run[0].parts.max(run.len());
            let start = next;
            next += if is_whole { 1 } else { parts };
            Field { parameter: Parameter { parts, ..run[0].clone() }, arguments: start..next }
        };
        parameters.chunk_by(belong).map(field).collect()
    }

    /// The calls of a function, or of one that sets the same, that are in force for a thing.
    pub fn in_force(&self, thing: &Thing, function: &str) -> Vec<usize> {
        let is_it = |step: &usize| slot(&self.steps[*step].call.name) == slot(function);
        match thing.role {
            _ if is_it(&thing.step) => vec![thing.step],
            Role::Scene => Vec::from_iter((0..self.steps.len()).rfind(is_it)),
            _ => self.steps[thing.step].state.iter().copied().filter(is_it).collect(),
        }
    }

    pub fn spot(&self, address: &Address) -> Result<Spot> {
        let thing = self.thing(address.thing)?;
        let step = match (&*address.function, &address.key) {
            ("Set", Some(key)) => self.setter(thing, key),
            (function, _) => self.in_force(thing, function).get(address.nth).copied(),
        };
        let call = step.map(|step| &self.steps[step].call);
        let fields = match call {
            Some(call) => self.fields(&call.name, &call.arguments),
            None => self.fields(&address.function, &presets::arguments(&address.function)),
        };
        let field = fields.into_iter().find(|field| field.parameter.name == address.parameter);
        let field = field.ok_or(Refusal::Gone)?;
        let whole = call.map_or(Value::Nil, |call| field.of(&call.arguments));
        let value = match &address.key {
            Some(key) => whole.get(key).cloned().unwrap_or_default(),
            None => whole,
        };
        Ok(Spot { step, field, value })
    }

    /// Where a value is written, with what each piece has given: one piece, or one for each of
    /// several numbers. There is none if it is not written in this text.
    pub fn pieces(&self, address: &Address, spot: &Spot) -> Vec<(Origin<'_>, Value)> {
        let Some(step) = spot.step else { return Vec::new() };
        let given = |index| {
            Some((self.argument(step, index)?, self.steps[step].call.argument(index).clone()))
        };
        let Some((first, whole)) = given(spot.field.arguments.start) else { return Vec::new() };
        if let Some(key) = &address.key {
            let table = self.follow(first, &whole);
            let entry = table.entry(&Value::Text(key.clone()));
            let is_computed = !table.gives(&whole) && spot.value != Value::Nil;
            let piece = entry.or(is_computed.then_some(table));
            return Vec::from_iter(piece.map(|piece| (piece, spot.value.clone())));
        }
        match self.unpacked(&first).filter(|_| spot.field.is_spread()) {
            // A colour parameter may be written as a string, and still gives a table.
            Some(table) => vec![(table, spot.value.clone())],
            None => spot.field.arguments.clone().map_while(given).collect(),
        }
    }

    /// The numbers in this text that a value is computed from, or that another file was given.
    pub fn terms_of(&self, address: &Address, spot: &Spot) -> Vec<Origin<'_>> {
        let mut computed: Vec<Origin> = Vec::new();
        for (piece, value) in self.pieces(address, spot) {
            self.computed_in(piece, &value, &mut computed);
        }
        let frames = spot.step.map_or(&[][..], |step| &self.steps[step].frames);
        if let Some(depth) = frames.iter().position(Option::is_some).filter(|depth| *depth > 0) {
            let arguments =
                frames[depth].iter().flat_map(|site| &self.syntax.sites[*site].arguments);
            let frames = &frames[depth..];
            let given = arguments.map(|expression| Origin {
                expression,
                frames,
                locals: vec![],
                param: None,
            });
            let is_handed_on = |own: &Origin| {
                self.follow(own.clone(), &spot.value).expression.literal().as_ref()
                    == Some(&spot.value)
            };
            computed.extend(given.filter(is_handed_on));
        }
        let mut terms = Vec::new();
        let mut fuel = 256;
        computed.into_iter().for_each(|origin| self.terms(origin, &mut terms, &mut fuel));
        terms.truncate(6);
        terms
    }

    /// Adds the parts of a value that come from no literal.
    pub fn computed_in<'a>(
        &'a self,
        origin: Origin<'a>,
        value: &Value,
        computed: &mut Vec<Origin<'a>>,
    ) {
        let origin = self.follow(origin, value);
        if !origin.gives(value) {
            return computed.push(origin);
        }
        if origin.param.is_some() && origin.expression.literal().is_some() {
            return;
        }
        for (index, item) in value.items().iter().enumerate() {
            match origin.item(index) {
                Some(own) => self.computed_in(own, item, computed),
                None => computed.push(origin.clone()),
            }
        }
    }
}
