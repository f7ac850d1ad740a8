//! Copies of plain data, out of a Lua state and into one.

use std::ffi::c_void;

use dps_common::budget::Charge;
use mlua::{IntoLua, Lua, Table, Value};

use super::fault::CallResult;
use crate::base::error::{Error, Result};
use crate::base::limits::DEPTH;
use crate::base::property::Range;
use crate::data::datum::Datum;
use crate::data::param_value::{ParamValue, color};
use crate::data::source::DEEPEST;
use crate::lua::values::{describe, list_length, whole_if_possible};

/// The most entries that are copied from one argument's tables, but for a plain list of numbers.
/// Shared tables are copied each time, so a small graph could otherwise become a huge tree.
const MOST_ENTRIES: usize = 65_536;

/// The most values in a parameter's lists.
const LONGEST_LIST: usize = 1024;

impl Datum {
    /// A copy, which is added to `charge`; `None` if a table in it cannot be copied whole.
    pub(crate) fn of(value: &Value, charge: &mut Charge) -> CallResult<Option<Self>> {
        Copier { charge, open: Vec::new(), entries: 0 }.copy(value)
    }

    /// A copy of a value that is small enough for a parameter, and has no table that is not a list.
    pub(crate) fn of_small(value: &Value) -> Option<Self> {
        Self::of_within(value, 0, &mut 0)
    }

    fn of_within(value: &Value, depth: usize, count: &mut usize) -> Option<Self> {
        *count += 1;
        Some(match value {
            Value::Boolean(flag) => Self::Bool(*flag),
            Value::Integer(n) => Self::Number(*n as f64),
            Value::Number(n) if n.is_finite() => Self::Number(*n),
            Value::String(text) if text.as_bytes().len() <= 64 => {
                Self::Text(text.to_string_lossy())
            }
            Value::Table(table)
                if depth < DEEPEST && *count + list_length("", table).ok()? <= LONGEST_LIST =>
            {
                Self::list(
                    table
                        .sequence_values()
                        .map(|item| Self::of_within(&item.ok()?, depth + 1, count))
                        .collect::<Option<_>>()?,
                )
            }
            _ => return None,
        })
    }

    pub(crate) fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Nil => Ok(Value::Nil),
            Self::Bool(flag) => Ok(Value::Boolean(*flag)),
            Self::Number(n) => Ok(whole_if_possible(*n)),
            Self::Text(text) => text.as_str().into_lua(lua),
            Self::Numbers(numbers) => numbers.as_slice().into_lua(lua),
            Self::Table(entries) => {
                let table = lua.create_table()?;
                for (key, value) in entries {
                    table.raw_set(key.to_lua(lua)?, value.to_lua(lua)?)?;
                }
                Ok(Value::Table(table))
            }
        }
    }
}

impl ParamValue {
    /// A value for a parameter, as it is written after `--set`.
    pub fn text_of(name: &str, value: &Value) -> Result<String> {
        let list = Datum::of_small(value).filter(|_| value.is_table());
        match list.and_then(|list| list.source()) {
            Some(source) => Ok(source),
            None => Ok(Self::of(name, value)?.to_string()),
        }
    }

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
            Self::Number(number, false) => Ok(Value::Number(*number)),
            Self::Curve(keyframes) | Self::Gradient(keyframes) => {
                as_written(&keyframes.written, lua)
            }
            _ => self.datum().to_lua(lua),
        }
    }
}

/// As [`Datum::to_lua`], where the whole numbers in lists are integers too.
fn as_written(datum: &Datum, lua: &Lua) -> mlua::Result<Value> {
    let Some(items) = datum.items() else { return datum.to_lua(lua) };
    let values: mlua::Result<Vec<_>> = items.iter().map(|item| as_written(item, lua)).collect();
    values?.into_lua(lua)
}

struct Copier<'a> {
    charge: &'a mut Charge,
    /// The tables that are being copied, outermost first.
    open: Vec<*const c_void>,
    entries: usize,
}

impl Copier<'_> {
    fn copy(&mut self, value: &Value) -> CallResult<Option<Datum>> {
        self.charge.try_grow(size_of::<Datum>())?;
        Ok(Some(match value {
            Value::Boolean(flag) => Datum::Bool(*flag),
            Value::Integer(n) => Datum::Number(*n as f64),
            Value::Number(n) => Datum::Number(*n),
            Value::String(text) => {
                let bytes = text.as_bytes();
                // Each run of bytes that are not UTF-8 becomes a character of three.
                let lengths = bytes
                    .utf8_chunks()
                    .map(|chunk| chunk.valid().len() + 3 * chunk.invalid().len().min(1));
                self.charge.try_grow(lengths.sum())?;
                Datum::Text(String::from_utf8_lossy(&bytes).into())
            }
            Value::Table(table) => return self.copy_table(table),
            _ => Datum::Nil,
        }))
    }

    fn copy_table(&mut self, table: &Table) -> CallResult<Option<Datum>> {
        self.charge.budget().check()?;
        if is_list_of_numbers(table) {
            self.charge.try_grow(table.raw_len() * size_of::<f64>())?;
            self.entries += table.raw_len();
            let mut numbers = Vec::with_capacity(table.raw_len());
            table.sequence_values().try_for_each(|number| number.map(|n| numbers.push(n)))?;
            return Ok(Some(Datum::Numbers(numbers)));
        }
        if self.open.len() == DEPTH || self.open.contains(&table.to_pointer()) {
            return Ok(None);
        }
        self.open.push(table.to_pointer());
        let mut entries = Vec::new();
        for entry in table.pairs::<Value, Value>() {
            let (key, value) = entry?;
            self.entries += 1;
            let is_plain = key.is_string() || key.is_boolean() || is_number(&key);
            if !is_plain || self.entries > MOST_ENTRIES {
                return Ok(None);
            }
            let Some(entry) = self.copy(&key)?.zip(self.copy(&value)?) else { return Ok(None) };
            entries.push(entry);
        }
        self.open.pop();
        entries.sort_by(|a, b| a.0.key_order(&b.0));
        Ok(Some(Datum::Table(entries)))
    }
}

fn is_number(value: &Value) -> bool {
    value.is_integer() || value.is_number()
}

fn is_list_of_numbers(table: &Table) -> bool {
    let length = table.raw_len();
    let mut count = 0;
    let fits = |(key, value): (Value, Value)| {
        key.as_usize().is_some_and(|key| (1..=length).contains(&key)) && is_number(&value)
    };
    table.pairs().inspect(|_| count += 1).all(|entry| entry.is_ok_and(fits)) && count == length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_lua_reads_and_lua_reads_what_it_writes() {
        let lua = Lua::new();
        let texts = [
            r#"{ 1, -2.5e-3; {.5, "a\"\\\65\x42\u{e9}\n", [==[]]x]==]}, --[[ } ]] true, }"#,
            "'--' -- {",
            "{{0,{1,1e20}}}",
        ];
        for text in texts {
            let literal = Datum::parse(text).unwrap();
            for source in [text.into(), literal.source().unwrap()] {
                assert_eq!(
                    Datum::of_small(&lua.load(format!("return {source}")).eval().unwrap()),
                    Some(literal.clone())
                );
            }
            // No part of it may panic.
            (0..text.len()).for_each(|end| _ = Datum::parse(&text[..end]));
        }
        for text in ["1 + 1", "{ x = 1 }", "nan", "{ 1 2 }", "{", "", "{{{{1}}}}"] {
            assert_eq!(Datum::parse(text), None, "{text}");
        }
    }
}
