//! Parameters: what a script declares, and the text that overrides it.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use mlua::{IntoLua, Lua, Value};

use super::keyframes::Keyframes;
use crate::base::error::{Error, Result};
use crate::base::handle::ModId;
use crate::base::limits::{Budget, Charge};
use crate::base::property::Range;
use crate::lua::literal::Literal;
use crate::lua::values::{describe, whole_if_possible};

const CURVE: &str = "a curve, such as {1, 0} or {{0, 1}, {0.3, 2, \"out_quad\"}, {1, 0}}, whose keys rise from 0 to 1";
const GRADIENT: &str = "a gradient, such as {\"#ffffff\", {1, 0.5, 0, 0}} or {{0, \"#ffffff\"}, {1, \"#ff800000\"}}, whose keys rise from 0 to 1";
const VECTOR: &str = "a vector, such as {0, 1, 0}";

#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    /// With whether the script wrote its default as an integer.
    Number(f64, bool),
    Bool(bool),
    Text(String),
    /// Three channels or four.
    Color(Vec<f64>),
    /// Two numbers to four.
    Vector(Vec<f64>),
    Curve(Keyframes),
    Gradient(Keyframes),
}

/// As it is written after `--set`.
impl fmt::Display for ParamValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(n, _) => n.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Color(numbers) | Self::Vector(numbers) => {
                numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(",").fmt(f)
            }
            Self::Curve(keyframes) | Self::Gradient(keyframes) => keyframes.written.fmt(f),
        }
    }
}

fn color(channels: Vec<f64>) -> Option<ParamValue> {
    let valid = (3..=4).contains(&channels.len())
        && channels.iter().all(|x| Range::NotNegative.contains(*x as f32));
    valid.then_some(ParamValue::Color(channels))
}

impl ParamValue {
    pub fn of(name: &str, value: &Value) -> Result<Self> {
        let found = match value {
            Value::Integer(n) => Some(Self::Number(*n as f64, true)),
            Value::Number(n) => Some(Self::Number(Range::Any.check_wide(name, *n)?, false)),
            Value::Boolean(flag) => Some(Self::Bool(*flag)),
            Value::String(text) => Some(Self::Text(text.to_string_lossy())),
            Value::Table(table) => {
                table.sequence_values().take(5).collect::<Result<_, _>>().ok().and_then(color)
            }
            _ => None,
        };
        found.ok_or_else(|| {
            Error::invalid(
                name,
                "a number, a boolean, a string or a colour {r, g, b [, a]}",
                describe(value),
            )
        })
    }

    pub fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Number(n, true) => Ok(whole_if_possible(*n)),
            Self::Number(n, false) => Ok(Value::Number(*n)),
            Self::Bool(flag) => Ok(Value::Boolean(*flag)),
            Self::Text(text) => text.as_str().into_lua(lua),
            Self::Color(numbers) | Self::Vector(numbers) => numbers.as_slice().into_lua(lua),
            Self::Curve(keyframes) | Self::Gradient(keyframes) => keyframes.written.to_lua(lua),
        }
    }

    /// One whose `kind` the script has named.
    pub fn of_kind(kind: &str, value: &Value) -> Result<Self> {
        let expected = match kind {
            "curve" => CURVE,
            "gradient" => GRADIENT,
            "vector" => VECTOR,
            _ => return Err(Error::unknown("kind", kind, &["curve", "gradient", "vector"])),
        };
        Literal::of(value)
            .and_then(|literal| Self::of_literal(kind, literal))
            .ok_or_else(|| Error::invalid("default", expected, describe(value)))
    }

    fn of_literal(kind: &str, literal: Literal) -> Option<Self> {
        match kind {
            "curve" => Keyframes::read(literal, false).map(Self::Curve),
            "gradient" => Keyframes::read(literal, true).map(Self::Gradient),
            _ => literal
                .numbers()
                .filter(|numbers| {
                    (2..=4).contains(&numbers.len())
                        && numbers.iter().all(|n| (*n as f32).is_finite())
                })
                .map(Self::Vector),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(..) => "number",
            Self::Bool(_) => "boolean",
            Self::Text(_) => "string",
            Self::Color(_) => "color",
            Self::Vector(_) => "vector",
            Self::Curve(_) => "curve",
            Self::Gradient(_) => "gradient",
        }
    }

    pub fn literal(&self) -> Literal {
        match self {
            Self::Number(n, _) => Literal::Number(*n),
            Self::Bool(flag) => Literal::Bool(*flag),
            Self::Text(text) => Literal::Text(text.clone()),
            Self::Color(numbers) | Self::Vector(numbers) => Literal::list_of(numbers),
            Self::Curve(keyframes) | Self::Gradient(keyframes) => keyframes.written.clone(),
        }
    }

    /// As Lua, where a float stays a float.
    #[cfg(feature = "cli")]
    pub fn source(&self) -> String {
        if let Self::Number(n, false) = self {
            format!("{n:?}")
        } else {
            self.literal().to_string()
        }
    }

    /// Those that a `min` and a `max` are for.
    pub fn bounded_numbers(&self) -> Vec<f64> {
        match self {
            Self::Number(n, _) => vec![*n],
            Self::Vector(numbers) => numbers.clone(),
            Self::Curve(keyframes) => keyframes.keys.iter().map(|key| key.value[0]).collect(),
            _ => Vec::new(),
        }
    }

    /// Text as a value of this one's type.
    fn parse_alike(&self, text: &str) -> Option<Self> {
        let word = text.trim();
        match self {
            Self::Text(_) => Some(Self::Text(text.into())),
            Self::Curve(_) | Self::Gradient(_) => {
                Self::of_literal(self.kind(), Literal::parse(word)?)
            }
            Self::Vector(default) => {
                let literal =
                    Literal::parse(word).or_else(|| Literal::parse(&format!("{{{word}}}")));
                Self::of_literal(
                    self.kind(),
                    literal.filter(|literal| {
                        literal.numbers().is_some_and(|numbers| numbers.len() == default.len())
                    })?,
                )
            }
            Self::Number(_, whole) => word
                .parse()
                .ok()
                .filter(|n: &f64| (*n as f32).is_finite())
                .map(|n| Self::Number(n, *whole)),
            Self::Bool(_) => match word.to_lowercase().as_str() {
                "true" | "on" | "yes" | "1" => Some(Self::Bool(true)),
                "false" | "off" | "no" | "0" => Some(Self::Bool(false)),
                _ => None,
            },
            Self::Color(default) => {
                let channels: Option<Vec<f64>> = match word.strip_prefix('#') {
                    Some(hex) if hex.len() % 2 == 0 => {
                        let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
                        (0..hex.len())
                            .step_by(2)
                            .map(|at| Some(f64::from(byte(at)?) / 255.0))
                            .collect()
                    }
                    _ => word
                        .trim_matches(['{', '}'])
                        .split(',')
                        .map(|part| part.trim().parse().ok())
                        .collect(),
                };
                let Self::Color(mut channels) = color(channels?)? else { return None };
                // The script unpacks as many channels as it gave.
                channels.resize(default.len(), 1.0);
                Some(Self::Color(channels))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub default: ParamValue,
    pub value: ParamValue,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<ParamValue>,
}

impl Param {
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
        let (declared, places, misfits, excused) = Default::default();
        Self { given, declared, places, misfits, excused, budget: budget.clone() }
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

    pub fn change(&mut self, name: &str, text: &str) -> Result<ParamValue> {
        let place = *self.places.get(name).ok_or_else(|| self.unknown(name))?;
        let Declared { param, owner, .. } = &mut self.declared[place];
        (param.value, *owner) = (param.read(name, text)?, 0);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_takes_the_type_of_the_default_and_comes_back_unchanged() {
        let orange = ParamValue::Color(vec![1.0, 0.2, 0.0]);
        for text in ["#ff3300", "1, 0.2, 0", "{1,0.2,0,1}", &orange.to_string()] {
            assert_eq!(
                ParamValue::Color(vec![0.0; 3]).parse_alike(text).as_ref(),
                Some(&orange),
                "{text}"
            );
        }
        assert_eq!(orange.parse_alike("#ff33é"), None);
        assert_eq!(
            ParamValue::Number(1.0, true).parse_alike("1e3"),
            Some(ParamValue::Number(1000.0, true))
        );
        assert_eq!(ParamValue::Number(1.0, true).parse_alike("nan"), None);
        assert_eq!(ParamValue::Bool(true).parse_alike("Off"), Some(ParamValue::Bool(false)));
    }
}
