//! `math.random`, with a stream for each party and one for drawing.

use mlua::{IntoLuaMulti, MultiValue, Value};
use rand::RngExt;

use super::argument::{Arguments, integer, number};
use super::host::{Call, Outcome};
use crate::base::error::Error;
use crate::sim::random::Key;

pub fn random(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    let mut arguments = Arguments::new(arguments);
    let mut bound = |name| {
        (!arguments.skip_absent(1)).then(|| arguments.take(name, "an integer", integer)).transpose()
    };
    let range = match (bound("m")?, bound("n")?) {
        (None, None) => None,
        (Some(0), None) => Some(i64::MIN..=i64::MAX),
        (Some(high), None) => Some(1..=high),
        (low, Some(high)) => Some(low.unwrap_or(1)..=high),
    };
    if let Some(range) = range.as_ref().filter(|range| range.is_empty()) {
        return Err(Error::misplaced(format!(
            "interval is empty: {} to {}",
            range.start(),
            range.end()
        ))
        .into());
    }
    let mut results = arguments.finish()?;
    results.push_back(call.host.with_random(call.owner, |stream| match range {
        Some(range) => Value::Integer(stream.random_range(range)),
        None => Value::Number(stream.random()),
    })?);
    Ok(results)
}

/// With no seed it takes one from its own stream, where Lua's would look at the clock.
pub fn randomseed(call: &Call, arguments: MultiValue) -> Outcome<MultiValue> {
    let mut arguments = Arguments::new(arguments);
    let bits = |value: &Value| integer(value).or(number(value).map(|n| n.to_bits() as i64));
    let mut part = |name| {
        (!arguments.skip_absent(1)).then(|| arguments.take(name, "a number", bits)).transpose()
    };
    let (first, second) = (part("x")?, part("y")?.unwrap_or(0));
    let first = call.host.with_random(call.owner, |stream| {
        let first = first.unwrap_or_else(|| stream.random());
        *stream = Key::new(first as u64).with(second as u64).stream();
        first
    })?;
    Ok((first, second).into_lua_multi(call.lua)?)
}
