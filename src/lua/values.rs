//! Reading plain Lua values, and describing them in messages.

use mlua::Value;

use crate::base::error::abridged;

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
pub fn numbers(value: &Value) -> Option<Vec<f32>> {
    let table = value.as_table()?;
    let list =
        table.sequence_values::<Value>().take(5).map(|item| Some(number(&item.ok()?)? as f32));
    let list: Vec<_> = list.collect::<Option<_>>()?;
    (list.len() <= 4 && table.pairs::<Value, Value>().nth(list.len()).is_none()).then_some(list)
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
