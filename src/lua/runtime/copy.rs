//! Values that cross between a game and a script, as copies.

use std::cmp::Ordering;
use std::ffi::c_void;

use mlua::{IntoLua, Lua, Table, Value};

use super::fault::CallResult;
use crate::base::error::{Error, Result};
use crate::base::limits::{Charge, DEPTH};
use crate::lua::literal::Literal;
use crate::lua::values::whole_if_possible;

/// The most entries that are copied from one argument's tables, but for a plain list of numbers.
/// Shared tables are copied each time, so a small graph could otherwise become a huge tree.
const MOST_ENTRIES: usize = 65_536;

/// A value that goes with an event between a game and a script.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// Nil, or what cannot leave Lua, such as a function.
    Nil,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
    /// A list of numbers, such as a vector or a colour; also an empty table.
    Numbers(Vec<f64>),
    /// Any other table, as keys and values. A key is a number, a string or a boolean, and those
    /// from a script come in the order of `pairs`.
    Table(Vec<(Datum, Datum)>),
}

impl Datum {
    /// A table's value for a string key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Table(entries) = self else { return None };
        let entry = entries.iter().rfind(|(own, _)| matches!(own, Self::Text(own) if own == key));
        entry.map(|(_, value)| value)
    }

    /// A copy, which is added to `charge`; `None` if a table in it cannot be copied whole.
    pub(in crate::lua) fn of(value: &Value, charge: &mut Charge) -> CallResult<Option<Self>> {
        Copier { charge, open: Vec::new(), entries: 0 }.copy(value)
    }

    pub(in crate::lua) fn of_literal(literal: &Literal) -> Self {
        match literal {
            Literal::Bool(flag) => Self::Bool(*flag),
            Literal::Number(n) => Self::Number(*n),
            Literal::Text(text) => Self::Text(text.clone()),
            Literal::List(items) => literal.numbers().map_or_else(
                || {
                    Self::Table(
                        (1..)
                            .map(|index: u32| Self::Number(index.into()))
                            .zip(items.iter().map(Self::of_literal))
                            .collect(),
                    )
                },
                Self::Numbers,
            ),
        }
    }

    /// `None` if it has a table that is no list.
    pub(in crate::lua) fn literal(&self) -> Option<Literal> {
        Some(match self {
            Self::Nil => return None,
            Self::Bool(flag) => Literal::Bool(*flag),
            Self::Number(n) => Literal::Number(*n),
            Self::Text(text) => Literal::Text(text.clone()),
            Self::Numbers(numbers) => Literal::list_of(numbers),
            Self::Table(entries) => {
                let items = entries.iter().zip(1_u32..).map(|((key, value), index)| {
                    value.literal().filter(|_| *key == Self::Number(index.into()))
                });
                Literal::List(items.collect::<Option<_>>()?)
            }
        })
    }

    /// As Lua, for people to read, with long tables and strings cut short.
    #[cfg(feature = "cli")]
    pub(crate) fn summary(&self) -> String {
        const MOST: usize = 32;
        let entry = |((key, value), index): (&(Self, Self), u32)| {
            // No table holds a nil.
            let value = if *value == Self::Nil { "function".into() } else { value.summary() };
            match key {
                Self::Text(name) => format!("{} = {value}", crate::base::error::abridged(name)),
                _ if *key == Self::Number(index.into()) => value,
                _ => format!("[{}] = {value}", key.summary()),
            }
        };
        let (mut items, count): (Vec<_>, _) = match self {
            Self::Nil => return "nil".into(),
            Self::Bool(flag) => return flag.to_string(),
            Self::Number(n) => return Literal::Number(*n).to_string(),
            Self::Text(text) => return Literal::Text(text.chars().take(400).collect()).to_string(),
            Self::Numbers(numbers) => (
                numbers.iter().take(MOST).map(|n| Self::Number(*n).summary()).collect(),
                numbers.len(),
            ),
            Self::Table(entries) => {
                (entries.iter().zip(1..).take(MOST).map(entry).collect(), entries.len())
            }
        };
        items.extend((count > MOST).then(|| "...".into()));
        if items.is_empty() { "{}".into() } else { format!("{{ {} }}", items.join(", ")) }
    }

    /// Refuses what Lua could not take.
    pub(in crate::lua) fn check(&self, depth: usize) -> Result<()> {
        let Self::Table(entries) = self else { return Ok(()) };
        Error::check_limit(depth + 1, DEPTH, "tables within tables")?;
        entries.iter().try_for_each(|(key, value)| match key {
            Self::Bool(_) | Self::Text(_) => value.check(depth + 1),
            Self::Number(n) if !n.is_nan() => value.check(depth + 1),
            _ => Err(Error::invalid("a key", "a number, a string or a boolean", "another value")),
        })
    }

    pub(in crate::lua) fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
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

    pub(in crate::lua) fn bytes(&self) -> usize {
        let content = match self {
            Self::Text(text) => text.len(),
            Self::Numbers(numbers) => size_of_val(&**numbers),
            Self::Table(entries) => entries.iter().map(|(a, b)| a.bytes() + b.bytes()).sum(),
            _ => 0,
        };
        size_of::<Self>() + content
    }

    /// Numbers, then strings, then booleans.
    fn key_order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(_), _) | (_, Self::Bool(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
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
    let (length, mut count) = (table.raw_len(), 0);
    let fits = |(key, value): (Value, Value)| {
        key.as_usize().is_some_and(|key| (1..=length).contains(&key)) && is_number(&value)
    };
    table.pairs().inspect(|_| count += 1).all(|entry| entry.is_ok_and(fits)) && count == length
}
