//! Reading plain Lua values, and describing them in messages.

use arrayvec::ArrayVec;
use dps_common::text::abridged;
use glam::{Vec3, Vec4};
use mlua::{Table, Value};

use crate::base::error::{Error, Result};
use crate::base::property;
use crate::base::property::hex_color;

/// A number, but not a string that looks like one.
#[inline]
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(n) => Some(*n),
        Value::Integer(n) => Some(*n as f64),
        _ => None,
    }
}

#[inline]
pub fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::Integer(n) => Some(*n),
        Value::Number(n) if n.fract() == 0.0 && (*n as f32).is_finite() => Some(*n as i64),
        _ => None,
    }
}

/// The numbers of a table that has nothing else, if there are no more than four.
pub fn numbers(value: &Value) -> Option<ArrayVec<f32, 4>> {
    let table = value.as_table()?;
    let mut list = ArrayVec::new();
    for item in table.sequence_values::<Value>() {
        list.try_push(number(&item.ok()?)? as f32).ok()?;
    }
    table.pairs::<Value, Value>().nth(list.len()).is_none().then_some(list)
}

/// Which of some names a key is.
pub fn position(key: &Value, names: &[&str]) -> Option<usize> {
    let key = key.as_string()?.as_bytes();
    names.iter().position(|name| name.as_bytes() == &*key)
}
/// A whole number as a Lua integer, so that it prints and indexes as one.
pub fn whole_if_possible(n: f64) -> Value {
    if n.fract() == 0.0 && n.abs() < 9e15 { Value::Integer(n as i64) } else { Value::Number(n) }
}
/// A value as an error message shows it.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(n) => n.to_string(),
        Value::Number(n) => crate::base::property::Value::Number(*n).to_string(),
        Value::String(text) => format!("the string {:?}", abridged(&text.to_string_lossy())),
        other => format!("a {}", other.type_name()),
    }
}

/// A table's key as a name to look up, or to show where there is no such name.
pub fn key_name(key: &Value) -> String {
    key.as_string().map_or_else(|| describe(key), |name| name.to_string_lossy())
}

/// A colour as a table or as a string.
pub fn color(value: &Value) -> Option<Vec4> {
    match value {
        Value::String(text) => hex_color(&text.as_bytes()),
        _ => color_of(&numbers(value)?),
    }
}

pub fn color_of(channels: &[f32]) -> Option<Vec4> {
    match *channels {
        [r, g, b] => Some(Vec4::new(r, g, b, 1.0)),
        [r, g, b, a] => Some(Vec4::new(r, g, b, a)),
        _ => None,
    }
}

/// The length of a table that must be a plain list.
pub fn list_length(name: &str, table: &Table) -> Result<usize> {
    let count = table.sequence_values::<Value>().count();
    if table.pairs::<Value, Value>().nth(count).is_some() {
        return Err(Error::invalid(name, "a list", "a table with other keys"));
    }
    Ok(count)
}

/// A boolean, a number, a vector or a colour.
pub fn property(value: &Value) -> Option<property::Value> {
    match (value, numbers(value).as_deref()) {
        (Value::Boolean(flag), _) => Some((*flag).into()),
        (_, Some(&[x, y, z])) => Some(Vec3::new(x, y, z).into()),
        _ => number(value).map(Into::into).or_else(|| color(value).map(Into::into)),
    }
}

/// A list of `{x, y, z}`.
pub fn points(name: &str, list: &Table) -> Result<Vec<Vec3>> {
    let point = |index: usize| {
        let item = list.raw_get(index).unwrap_or(Value::Nil);
        match numbers(&item).as_deref() {
            Some(&[x, y, z]) if Vec3::new(x, y, z).is_finite() => Ok(Vec3::new(x, y, z)),
            _ => Err(Error::invalid(
                &format!("{name}[{index}]"),
                "a finite {x, y, z}",
                describe(&item),
            )),
        }
    };
    (1..=list_length(name, list)?).map(point).collect()
}
