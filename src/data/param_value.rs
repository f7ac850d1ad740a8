//! A parameter's value, and the text that overrides it.

use std::fmt;

use glam::{DVec3, DVec4};

use super::datum::Datum;
use super::keyframes::Keyframes;
use crate::base::error::{Error, Result};
use crate::base::property::{Range, Value};

pub const CURVE: &str = "a curve, such as {1, 0} or {{0, 1}, {0.3, 2, \"out_quad\"}, {1, 0}}, whose keys rise from 0 to 1";
pub const GRADIENT: &str = "a gradient, such as {\"#ffffff\", {1, 0.5, 0, 0}} or {{0, \"#ffffff\"}, {1, \"#ff800000\"}}, whose keys rise from 0 to 1";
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
            Self::Curve(keyframes) | Self::Gradient(keyframes) => {
                keyframes.written.source().unwrap_or_default().fmt(f)
            }
        }
    }
}

pub fn color(channels: Vec<f64>) -> Option<ParamValue> {
    let valid = (3..=4).contains(&channels.len())
        && channels.iter().all(|x| Range::NotNegative.contains(*x as f32));
    valid.then_some(ParamValue::Color(channels))
}

impl ParamValue {
    /// One whose `kind` the script has named. `given` describes it for an error.
    pub fn of_kind(kind: &str, datum: Option<Datum>, given: impl fmt::Display) -> Result<Self> {
        let expected = match kind {
            "curve" => CURVE,
            "gradient" => GRADIENT,
            "vector" => VECTOR,
            _ => return Err(Error::unknown("kind", kind, &["curve", "gradient", "vector"])),
        };
        let value = datum.and_then(|datum| Self::of_datum(kind, datum));
        value.ok_or_else(|| Error::invalid("default", expected, given))
    }

    fn of_datum(kind: &str, datum: Datum) -> Option<Self> {
        match kind {
            "curve" => Keyframes::read(datum, false).map(Self::Curve),
            "gradient" => Keyframes::read(datum, true).map(Self::Gradient),
            _ => {
                let numbers = datum.numbers()?;
                let are_finite = numbers.iter().all(|n| (*n as f32).is_finite());
                ((2..=4).contains(&numbers.len()) && are_finite)
                    .then(|| Self::Vector(numbers.into()))
            }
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

    /// As an input has it; `None` if it can be none.
    pub fn plain(&self) -> Option<Value> {
        let (Self::Color(numbers) | Self::Vector(numbers)) = self else {
            return self.datum().number().map(Value::Number);
        };
        match numbers[..] {
            [x, y, z] => Some(DVec3::new(x, y, z).as_vec3().into()),
            [r, g, b, a] => Some(DVec4::new(r, g, b, a).as_vec4().into()),
            _ => None,
        }
    }

    pub fn datum(&self) -> Datum {
        match self {
            Self::Number(n, _) => Datum::Number(*n),
            Self::Bool(flag) => Datum::Bool(*flag),
            Self::Text(text) => Datum::Text(text.clone()),
            Self::Color(numbers) | Self::Vector(numbers) => Datum::Numbers(numbers.clone()),
            Self::Curve(keyframes) | Self::Gradient(keyframes) => keyframes.written.clone(),
        }
    }

    /// As Lua, where a float stays a float.
    #[cfg(feature = "cli")]
    pub fn source(&self) -> String {
        if let Self::Number(n, false) = self {
            format!("{n:?}")
        } else {
            self.datum().source().unwrap_or_default()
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
    pub fn parse_alike(&self, text: &str) -> Option<Self> {
        let word = text.trim();
        match self {
            Self::Text(_) => Some(Self::Text(text.into())),
            Self::Curve(_) | Self::Gradient(_) => Self::of_datum(self.kind(), Datum::parse(word)?),
            Self::Vector(default) => {
                let datum = Datum::parse(word).or_else(|| Datum::parse(&format!("{{{word}}}")));
                Self::of_datum(
                    self.kind(),
                    datum.filter(|datum| {
                        datum.numbers().is_some_and(|numbers| numbers.len() == default.len())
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
