//! The one type for plain data.

use std::borrow::Cow;
use std::cmp::Ordering;

use glam::{Vec3, Vec4};

use crate::base::error::{Error, Result};
use crate::base::limits::DEPTH;
use crate::base::property::Value;

/// Plain data: a parameter's value, or what goes with an event between a game and a script.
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

    /// As the value of an input: a number, a vector of two or three numbers, or a colour of four.
    /// Anything else is [`Value::None`], which no input takes.
    ///
    /// ```
    /// let flat = dps::Datum::Numbers(vec![1.0, 2.0]);
    /// assert_eq!(flat.to_input(), dps::glam::Vec3::new(1.0, 2.0, 0.0).into());
    /// ```
    pub fn to_input(&self) -> Value {
        let items = self.items().unwrap_or_default();
        let numbers: Option<Vec<_>> =
            items.iter().map(|item| Some(item.number()? as f32)).collect();
        match numbers.as_deref() {
            Some(&[x, y]) => Vec3::new(x, y, 0.0).into(),
            Some(&[x, y, z]) => Vec3::new(x, y, z).into(),
            Some(&[r, g, b, a]) => Vec4::new(r, g, b, a).into(),
            _ => self.number().map_or(Value::None, Value::Number),
        }
    }

    /// A table with the keys 1, 2, 3 and so on.
    pub(crate) fn list(items: Vec<Self>) -> Self {
        if let Some(numbers) = items.iter().map(Self::number).collect() {
            return Self::Numbers(numbers);
        }
        let keys = (1_u32..).map(|index| Self::Number(index.into()));
        Self::Table(keys.zip(items).collect())
    }

    /// The way back from [`Self::list`].
    pub(crate) fn items(&self) -> Option<Vec<Cow<'_, Self>>> {
        match self {
            Self::Numbers(numbers) => {
                Some(numbers.iter().map(|n| Cow::Owned(Self::Number(*n))).collect())
            }
            Self::Table(entries) => {
                let numbered = entries.iter().zip(1_u32..);
                numbered
                    .map(|((key, item), index)| {
                        (key.number() == Some(index.into())).then_some(Cow::Borrowed(item))
                    })
                    .collect()
            }
            _ => None,
        }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// Refuses what Lua could not take.
    pub(crate) fn check(&self, depth: usize) -> Result<()> {
        let Self::Table(entries) = self else { return Ok(()) };
        Error::check_limit(depth + 1, DEPTH, "tables within tables")?;
        entries.iter().try_for_each(|(key, value)| match key {
            Self::Bool(_) | Self::Text(_) => value.check(depth + 1),
            Self::Number(n) if !n.is_nan() => value.check(depth + 1),
            _ => Err(Error::invalid("a key", "a number, a string or a boolean", "another value")),
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        let content = match self {
            Self::Text(text) => text.len(),
            Self::Numbers(numbers) => size_of_val(&**numbers),
            Self::Table(entries) => entries.iter().map(|(a, b)| a.bytes() + b.bytes()).sum(),
            _ => 0,
        };
        size_of::<Self>() + content
    }

    /// Numbers, then strings, then booleans.
    pub(crate) fn key_order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(_), _) | (_, Self::Bool(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}
