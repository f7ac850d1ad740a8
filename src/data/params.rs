//! The parameters that a script declares, and the values that it is given for them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use super::param_value::{CURVE, GRADIENT, ParamValue};
use crate::base::error::{Error, Result};
use crate::base::handle::ModId;

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub default: ParamValue,
    pub value: ParamValue,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<ParamValue>,
    /// It is from `Input`, so it changes with no restart.
    pub is_input: bool,
}

impl Param {
    pub fn check_name(name: &str) -> Result<()> {
        if name.is_empty() || name.contains('=') || name.len() > 200 {
            let given = format!("{:?}", dps_common::text::abridged(name));
            return Err(Error::invalid("name", "a short name with no '='", given));
        }
        Ok(())
    }

    /// Roughly what it takes.
    fn bytes(&self) -> usize {
        let values = self.choices.iter().chain([&self.default, &self.value]);
        let bytes = values.map(|value| size_of_val(value) + value.to_string().len());
        size_of::<Declared>() + 2 * self.name.len() + bytes.sum::<usize>()
    }

    pub fn expected(&self) -> String {
        match (&self.default, self.min, self.max) {
            _ if !self.choices.is_empty() => {
                format!(
                    "one of {}",
                    self.choices.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
                )
            }
            (ParamValue::Number(..), Some(min), Some(max)) => {
                format!("a number from {min} to {max}")
            }
            (ParamValue::Number(..), Some(min), None) => format!("a number of {min} or more"),
            (ParamValue::Number(..), None, Some(max)) => format!("a number of {max} or less"),
            (ParamValue::Number(..), ..) => "a number".into(),
            (ParamValue::Bool(_), ..) => "true or false".into(),
            (ParamValue::Text(_), ..) => "text".into(),
            (ParamValue::Color(_), ..) => "a colour, such as 1,0.5,0 or #ff8000".into(),
            (other, min, max) => {
                let form = match other {
                    ParamValue::Vector(numbers) => {
                        &format!("a vector of {} numbers", numbers.len())
                    }
                    ParamValue::Curve(_) => CURVE,
                    _ => GRADIENT,
                };
                let [min, max] =
                    [("none below", min), ("none above", max)].map(|(words, bound)| {
                        bound.map_or(String::new(), |bound| format!(", with {words} {bound}"))
                    });
                format!("{form}{min}{max}")
            }
        }
    }

    /// The value that some text stands for, if it is one that this parameter takes.
    pub fn read(&self, name: &str, text: &str) -> Result<ParamValue> {
        let fits = |value: &ParamValue| {
            let in_range =
                |n: f64| self.min.is_none_or(|min| n >= min) && self.max.is_none_or(|max| n <= max);
            (self.choices.is_empty()
                || self.choices.iter().any(|choice| choice.to_string() == value.to_string()))
                && value.bounded_numbers().into_iter().all(in_range)
        };
        self.default
            .parse_alike(text)
            .filter(fits)
            .ok_or_else(|| Error::invalid(name, self.expected(), format!("'{text}'")))
    }
}

#[derive(Debug)]
struct Declared {
    param: Param,
    /// The mod that it can go with; the script, once anyone else has declared or set it.
    owner: ModId,
    _charge: Charge,
}

#[derive(Debug)]
pub struct Params {
    /// The last of a name wins.
    given: Vec<(String, String)>,
    /// The defaults that mods have set, by name.
    replaced: BTreeMap<String, (String, Charge)>,
    /// Those of them that did not fit.
    refused: Vec<Error>,
    declared: Vec<Declared>,
    /// Where each name is in `declared`.
    places: HashMap<String, usize>,
    /// Given values that did not fit, and were passed over.
    pub misfits: Vec<Error>,
    /// Names that may be given, though nothing declares them.
    pub excused: BTreeSet<String>,
    budget: Arc<Budget>,
}

impl Params {
    const MOST: usize = 10_000;

    pub fn new(given: Vec<(String, String)>, budget: &Arc<Budget>) -> Self {
        Self {
            given,
            replaced: Default::default(),
            refused: Default::default(),
            declared: Default::default(),
            places: Default::default(),
            misfits: Default::default(),
            excused: Default::default(),
            budget: budget.clone(),
        }
    }

    /// In the order in which they were declared.
    pub fn all(&self) -> impl Iterator<Item = &Param> {
        self.declared.iter().map(|declared| &declared.param)
    }

    /// Declaring a name again gives its present value.
    pub fn declare(&mut self, mut param: Param, owner: ModId) -> Result<&ParamValue> {
        param.read("default", &param.default.to_string())?;
        if let Some(&place) = self.places.get(&param.name) {
            let Declared { param: known, owner: first, .. } = &mut self.declared[place];
            if known.is_input != param.is_input {
                let given = format!("'{}', which is both", param.name);
                return Err(Error::invalid("name", "that of a parameter or of an input", given));
            }
            if std::mem::discriminant(&known.default) != std::mem::discriminant(&param.default) {
                let expected =
                    format!("{}, as '{}' was declared before", known.expected(), known.name);
                return Err(Error::invalid("default", expected, param.default));
            }
            *first = if *first == owner { owner } else { 0 };
            return Ok(&known.value);
        }
        Error::check_limit(self.declared.len() + 1, Self::MOST, "parameters")?;
        let _charge = self.budget.reserve(param.bytes())?;
        match self.replaced.remove(&param.name).map(|(text, _)| param.read(&param.name, &text)) {
            Some(Ok(value)) => {
                param.default = value.clone();
                param.value = value;
            }
            Some(Err(misfit)) => self.refused.push(misfit),
            None => {}
        }
        let given = self.given.iter().rfind(|(name, _)| *name == param.name);
        match given.map(|(name, text)| param.read(name, text)) {
            Some(Ok(value)) => param.value = value,
            Some(Err(misfit)) => self.misfits.push(misfit),
            None => {}
        }
        self.places.insert(param.name.clone(), self.declared.len());
        let owner = if given.is_some() { 0 } else { owner };
        Ok(&self.declared.push_mut(Declared { param, owner, _charge }).param.value)
    }

    /// Gives another default to a parameter that has yet to be declared.
    pub fn replace_default(&mut self, name: &str, text: String) -> Result<()> {
        if self.places.contains_key(name) {
            return Err(Error::misplaced(format!("'{name}' has been declared already")));
        }
        let charge = self.budget.reserve(size_of::<Declared>() + name.len() + text.len())?;
        self.replaced.insert(name.into(), (text, charge));
        Ok(())
    }

    /// What is wrong with the defaults that mods have set, once all has been declared.
    pub fn take_refused_defaults(&mut self) -> Vec<Error> {
        let mut refused = std::mem::take(&mut self.refused);
        refused.extend(std::mem::take(&mut self.replaced).keys().map(|name| self.unknown(name)));
        refused
    }

    pub fn change(&mut self, name: &str, text: &str) -> Result<ParamValue> {
        let place = *self.places.get(name).ok_or_else(|| self.unknown(name))?;
        let Declared { param, owner, .. } = &mut self.declared[place];
        param.value = param.read(name, text)?;
        *owner = 0;
        Ok(param.value.clone())
    }

    pub fn remove_all_of(&mut self, owner: ModId) {
        if self.declared.extract_if(.., |declared| declared.owner == owner).count() > 0 {
            self.places = self.all().map(|param| param.name.clone()).zip(0..).collect();
        }
    }

    /// What is wrong with the given values.
    pub fn problems(&self) -> Vec<Error> {
        let strays = self
            .given
            .iter()
            .filter(|(name, _)| !self.places.contains_key(name) && !self.excused.contains(name));
        self.misfits.iter().cloned().chain(strays.map(|(name, _)| self.unknown(name))).collect()
    }

    fn unknown(&self, name: &str) -> Error {
        let names: Vec<_> = self.all().map(|param| param.name.as_str()).collect();
        let hint = if names.is_empty() { "none".into() } else { names.join(", ") };
        Error::Unknown {
            kind: "parameter",
            name: name.into(),
            hint: format!("the effect declares {hint}"),
        }
    }
}
