//! One value of an effect, with all that is shown beside it.

use serde::Serialize;

use super::Inspector;
use crate::catalog::{Parameter, unit_in};
use crate::control::Control;
use crate::presets::{self, Preset, Setting};
use crate::study::fields::{Address, Field, Spot};
use crate::study::origin::Origin;
use crate::value::Value;

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub address: Address,
    pub label: String,
    pub unit: &'static str,
    pub help: String,
    pub control: Control,
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// The call of the trace that gives it. `None` if this is its default.
    pub call: Option<usize>,
    /// Whether it is computed: for each of a vector's numbers, or else for the whole.
    pub locks: Vec<bool>,
    /// Where it is written.
    pub line: Option<usize>,
    /// What it is computed from, or what else has the same value.
    pub note: Option<String>,
    /// It can go back to its default.
    pub can_reset: bool,
    /// It says more about the row above.
    pub is_detail: bool,
}

/// The meaning of a shape's three last numbers, by its action.
fn action_field(action: &Value, parameter: &str) -> Option<(&'static str, &'static str)> {
    let fields = match action.text()? {
        "SOURCE" => [("rate", "/s"), ("speed", "u/s"), ("speed_dev", "u/s")],
        "COLLIDE" => [("friction", ""), ("resilience", ""), ("cutoff", "u/s")],
        "AVOID" => [("magnitude", ""), ("epsilon", "u"), ("lookahead", "s")],
        _ => return None,
    };
    ["var1", "var2", "var3"].iter().position(|own| *own == parameter).map(|index| fields[index])
}

pub(super) fn capitalized(name: &str) -> String {
    let mut letters = name.chars().map(|own| if own == '_' { ' ' } else { own });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

impl Inspector<'_> {
    /// Those of one call, which the script may or may not make.
    pub(super) fn call_rows(&self, thing: usize, function: &str, nth: usize) -> Vec<Row> {
        let study = self.study;
        let step = study.in_force(&study.things[thing], function).get(nth).copied();
        let call = step.map(|step| &study.steps[step].call);
        let setting = presets::find(crate::study::state::slot(function));
        let arguments =
            call.map_or_else(|| presets::arguments(function), |call| call.arguments.clone());
        let is_off = match call {
            Some(call) => call.arguments.first() == Some(&Value::Nil),
            None => setting.is_some_and(|own| matches!(own.preset, Preset::Offer(_))),
        };
        let fields = study.fields(call.map_or(function, |call| &call.name), &arguments);
        let action =
            fields.iter().find(|own| own.parameter.name == "action").map(|own| own.of(&arguments));
        let mut rows: Vec<Row> = Vec::new();
        for (index, field) in fields.iter().enumerate().take(if is_off { 1 } else { usize::MAX }) {
            let name = &*field.parameter.name;
            let address = Address { nth, ..Address::new(thing, function, name) };
            let value = field.of(&arguments);
            if let Value::Table(entries) = &value {
                let keyed = |key: &String| Address { key: Some(key.clone()), ..address.clone() };
                rows.extend(
                    entries
                        .keys()
                        .flat_map(|key| self.rows(keyed(key), key, Preset::Default("nil"))),
                );
                continue;
            }
            let meaning = action.as_ref().and_then(|action| action_field(action, name));
            let is_unused = name.starts_with("var") && meaning.is_none()
                || name == "stretch"
                    && !matches!(arguments[0].text(), Some("STREAK" | "DECAL" | "SURFACE"))
                || name == "action" && value.text() == Some("SOURCE");
            let preset = setting
                .filter(|_| !field.parameter.is_optional || index == 0)
                .map(|own| own.preset);
            let preset = preset.unwrap_or_else(|| presets::optional(function, name));
            let mut own = self.rows(address, meaning.map_or(name, |(name, _)| name), preset);
            let Some(row) = own.first_mut().filter(|_| !is_unused) else { continue };
            row.unit = meaning.map_or(row.unit, |(_, unit)| unit);
            if let Some(setting) = setting {
                row.is_detail = index > 0;
                row.label = if index == 0 { setting.label.into() } else { row.label.clone() };
            }
            if name == "dev" {
                (row.label, row.unit) = ("±".into(), rows.first().map_or("", |first| first.unit));
            }
            rows.append(&mut own);
        }
        rows
    }

    /// That of a key of `dps.Set`, or of a call's options.
    pub(super) fn key_rows(&self, address: Address, setting: &Setting) -> Vec<Row> {
        let address = Address { key: Some(setting.function.into()), ..address };
        let mut rows = self.rows(address, setting.function, setting.preset);
        rows.iter_mut().take(1).for_each(|row| row.label = setting.label.into());
        rows
    }

    /// A value's own row, and one for each number that it is computed from.
    pub(super) fn rows(&self, address: Address, name: &str, preset: Preset) -> Vec<Row> {
        let study = self.study;
        let Ok(spot) = study.spot(&address) else { return Vec::new() };
        let pieces = study.pieces(&address, &spot);
        let is_given = spot.value != Value::Nil || !pieces.is_empty();
        let control = self.control(&address, &spot, preset, &pieces);
        if control == Control::Fixed && !is_given {
            return Vec::new();
        }
        let help = self.help(&address, &spot, name);
        let (least, most) = presets::range(&address.function, name);
        let is_optional = spot.field.parameter.is_optional || address.key.is_some();
        let is_offered =
            presets::find(&address.function).is_some() && spot.field.arguments.start == 0;
        let mut row = Row {
            label: capitalized(name),
            unit: if spot.field.is_point(&address.function) { "u" } else { unit_in(&help) },
            help,
            control,
            least,
            most,
            call: spot.step.filter(|_| is_given).map(|step| study.steps[step].first),
            locks: vec![false],
            line: None,
            note: None,
            can_reset: !pieces.is_empty()
                && (is_offered || is_optional && !spot.field.parameter.name.starts_with("var")),
            is_detail: false,
            address,
        };
        if matches!(name, "inner" | "outer" | "max_radius" | "epsilon") {
            row.unit = "u";
        }
        self.trace_back(&mut row, &spot, &pieces);
        let terms = study.terms_of(&row.address, &spot);
        let terms: Vec<Row> = terms
            .iter()
            .enumerate()
            .map(|(index, term)| self.term_row(&row, index, term))
            .collect();
        let mut rows = [vec![row], terms].concat();
        for row in &mut rows {
            let pending = self.pending.iter().find(|(address, _)| *address == row.address);
            pending.into_iter().for_each(|(_, control)| row.control = control.clone());
        }
        rows
    }

    fn help(&self, address: &Address, spot: &Spot, name: &str) -> String {
        let catalog = &self.study.catalog;
        let own = &self.study.steps[self.study.things[address.thing].step].call.name;
        if address.function == "Set" {
            return catalog.help(own, name).unwrap_or_default();
        }
        let function = if address.function == "AddEmitter" { "Emitter" } else { &address.function };
        let said = catalog.help(function, name).unwrap_or_default();
        match presets::find(function).filter(|_| spot.field.arguments.start == 0) {
            Some(_) => format!("{said} {}", catalog.summary(function)).trim().into(),
            None => said,
        }
    }

    fn control(
        &self,
        address: &Address,
        spot: &Spot,
        preset: Preset,
        pieces: &[(Origin, Value)],
    ) -> Control {
        let Field { parameter, .. } = &spot.field;
        let is_called_after_function =
            presets::find(&address.function).is_some() && spot.field.arguments.start == 0;
        let name = address.key.as_ref().unwrap_or(if is_called_after_function {
            &address.function
        } else {
            &parameter.name
        });
        let of = |value: &Value| match (&address.key, Control::of(name, value)) {
            (Some(key), _) if key == "on" => Control::Choice {
                chosen: value.clone(),
                options: ["death", "impact"].map(|own| Value::Text(own.into())).into(),
            },
            (Some(key), Control::Number(number)) if key == "count" => Control::Whole(number),
            (Some(_), control) => control,
            (None, Control::Color(mut channels)) if address.function == "Color4f" => {
                channels.resize(4, 1.0);
                Control::Color(channels)
            }
            (None, control) => self.by_type(parameter, value).unwrap_or(control),
        };
        let is_nil = |(piece, _): &(Origin, Value)| {
            let literal = self.study.follow(piece.clone(), &Value::Nil).expression.literal();
            matches!(literal, Some(Value::Nil | Value::Bool(false)))
        };
        let is_taken_away = spot.value == Value::Bool(false) && matches!(preset, Preset::Offer(_));
        if spot.value != Value::Nil && !is_taken_away || !pieces.iter().all(is_nil) {
            return of(&spot.value);
        }
        let values = preset.values();
        let is_of_whole_call = address.key.is_none()
            && presets::find(&address.function).is_some()
            && !parameter.is_optional;
        let value = if is_of_whole_call {
            spot.field.of(&values)
        } else {
            values.into_iter().next().unwrap_or_default()
        };
        match (preset, of(&value)) {
            (Preset::Offer(_), control) if control != Control::Fixed => {
                Control::Absent(Box::new(control))
            }
            (_, control) => control,
        }
    }

    /// The control that a parameter's type asks for, if that is not a plain one.
    fn by_type(&self, parameter: &Parameter, value: &Value) -> Option<Control> {
        let types = || parameter.lua_type.split('|');
        let constants =
            types().filter_map(|own| self.study.catalog.constants.get(own)).flatten().cloned();
        let is_count = ["n", "w", "samples", "cells"].contains(&&*parameter.name);
        if types().any(|own| own == "dps.BuiltInTexture") {
            return Some(Control::Texture {
                chosen: value.text().map(String::from),
                options: constants.collect(),
            });
        }
        let switches = [false, true]
            .map(Value::Bool)
            .into_iter()
            .filter(|_| types().any(|own| own == "boolean"));
        let named: Vec<Value> = constants.filter(|own| own != "SOURCE").map(Value::Text).collect();
        match value {
            _ if !named.is_empty() => Some(Control::Choice {
                chosen: value.clone(),
                options: switches.chain(named).collect(),
            }),
            Value::Number(number) if is_count => Some(Control::Whole(*number)),
            // Any other whole number is a handle.
            Value::Number(_) if types().any(|own| own == "integer") => Some(Control::Fixed),
            _ => None,
        }
    }
}
