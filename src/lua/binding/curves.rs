//! Curves as scripts write them: evenly spaced values, keys, or a function of t.

use glam::{Vec3, Vec4};
use mlua::{IntoLuaMulti, MultiValue, Table, Value};

use super::argument::{Argument, Arguments, Form};
use super::call::Call;
use crate::base::curve::Curve;
use crate::base::easing::Easing;
use crate::base::error::{Error, Result};
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;
use crate::lua::values::{self, describe};

/// A table or a function.
pub struct CurveSource(pub Value);

impl CurveSource {
    pub fn of(value: &Value) -> Option<Self> {
        (value.is_table() || value.is_function()).then(|| Self(value.clone()))
    }
}

impl Argument for CurveSource {
    fn form() -> Form {
        Form::of("table|function")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a table, a function of t, or nil", Self::of)
    }
}

/// What a curve is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Color,
    Size,
    Scale,
}

impl Quantity {
    /// That of a curve's first value: a colour, or else a number.
    pub fn guess(call: &Call, CurveSource(source): &CurveSource) -> CallResult<Self> {
        let is_number = match source {
            Value::Table(table) => match table.raw_get(1)? {
                Value::Table(first) => {
                    values::number(&first.raw_get(2)?).is_some()
                        && values::number(&first.raw_get(3)?).is_none()
                }
                first => !first.is_string(),
            },
            function => {
                let results: MultiValue = call
                    .host
                    .stack
                    .unable_to_wait(|| dispatch::protected(call.host, call.lua, function, 0.0))?;
                results.len() == 1 && values::number(&results[0]).is_some()
            }
        };
        Ok(if is_number { Self::Size } else { Self::Color })
    }

    fn of_value(self, value: &Value) -> Option<Vec4> {
        match self {
            Self::Color => values::color(value),
            Self::Size => values::number(value).map(|size| Vec4::splat(size as f32)),
            Self::Scale => self.of_numbers(&values::numbers(value)?),
        }
    }

    fn of_numbers(self, numbers: &[f32]) -> Option<Vec4> {
        match (self, numbers) {
            (Self::Color, _) => values::color_of(numbers),
            (Self::Size, &[size]) => Some(Vec4::splat(size)),
            (Self::Scale, &[x, y, z]) => Some(Vec3::new(x, y, z).extend(1.0)),
            _ => None,
        }
    }

    /// Calls a function that returns one.
    pub fn ask(
        self,
        call: &Call,
        function: &Value,
        arguments: impl IntoLuaMulti,
    ) -> CallResult<Vec4> {
        let results: MultiValue = dispatch::protected(call.host, call.lua, function, arguments)?;
        let numbers: Option<Vec<_>> =
            results.iter().map(|result| Some(values::number(result)? as f32)).collect();
        let found = match numbers {
            Some(numbers) => self.of_numbers(&numbers),
            None => results
                .front()
                .filter(|_| results.len() == 1)
                .and_then(|value| self.of_value(value)),
        };
        let given = || {
            if results.is_empty() {
                "nothing".into()
            } else {
                results.iter().take(5).map(describe).collect::<Vec<_>>().join(", ")
            }
        };
        let expected = match self {
            Self::Color => "finite r, g, b [, a]",
            Self::Size => "a finite size",
            Self::Scale => "finite x, y, z",
        };
        Ok(found
            .filter(|found| found.is_finite())
            .ok_or_else(|| Error::invalid("the function's result", expected, given()))?)
    }

    /// Errors call it `name`.
    pub fn curve(
        self,
        call: &Call,
        name: &str,
        CurveSource(source): CurveSource,
    ) -> CallResult<Curve> {
        match &source {
            Value::Table(table) => Ok(Curve::from_eased_keys(&self.keys(call, name, table)?)?),
            function => call
                .host
                .stack
                .unable_to_wait(|| Curve::try_from_fn(|t| self.ask(call, function, t))),
        }
    }

    fn keys(self, call: &Call, name: &str, table: &Table) -> CallResult<Vec<(f32, Vec4, Easing)>> {
        let count = values::list_length(name, table)?;
        let mut keys = Vec::new();
        let mut forms = [false; 2];
        call.host.budget().afford(count * size_of::<(f32, Vec4, Easing)>())?;
        for (index, item) in table.sequence_values::<Value>().enumerate() {
            let item = item?;
            let even = self
                .of_value(&item)
                .map(|value| (index as f32 / (count - 1).max(1) as f32, value, None));
            let keyed = || {
                let key = item.as_table().filter(|key| matches!(key.raw_len(), 2 | 3))?;
                let easing = match key.raw_get(3).ok()? {
                    Value::Nil => None,
                    name => Some(name.as_string()?.to_string_lossy()),
                };
                Some((
                    values::number(&key.raw_get(1).ok()?)? as f32,
                    self.of_value(&key.raw_get(2).ok()?)?,
                    easing,
                ))
            };
            forms[usize::from(even.is_some())] = true;
            let key =
                even.or_else(keyed).filter(|(_, value, _)| forms != [true; 2] && value.is_finite());
            let expected = match self {
                Self::Color => "all colours {r, g, b [, a]}, or all keys {t, colour}",
                Self::Size => "all sizes, or all keys {t, size}",
                Self::Scale => "all scales {x, y, z}, or all keys {t, scale}",
            };
            let (t, value, easing) = key.ok_or_else(|| {
                Error::invalid(&format!("{name}[{}]", index + 1), expected, describe(&item))
            })?;
            keys.push((t, value, easing.map_or(Ok(Easing::Linear), |name| Easing::named(&name))?));
        }
        Ok(keys)
    }
}
