//! `math.random`, with a stream for each mod and one for drawing. Its errors are Lua's.

use mlua::{IntoLuaMulti, MultiValue, Value};
use rand::RngExt;

use crate::base::error::Error;
use crate::base::random::RandomKey;
use crate::lua::binding::call::Call;
use crate::lua::runtime::fault::CallResult;

fn bad_argument(name: &str, index: usize, problem: &str) -> Error {
    Error::misplaced(format!("bad argument #{} to '{name}' ({problem})", index + 1))
}

/// An argument that may be absent, as Lua's library reads an integer. `rounded` takes other
/// numbers.
fn integer(
    call: &Call,
    (name, arguments, index): (&str, &MultiValue, usize),
    rounded: fn(f64) -> Option<i64>,
) -> CallResult<Option<i64>> {
    let value = match arguments.get(index) {
        None | Some(Value::Nil) => return Ok(None),
        Some(Value::Integer(n)) => return Ok(Some(*n)),
        Some(value) => value,
    };
    if let Some(n) = call.lua.coerce_integer(value.clone())? {
        return Ok(Some(n));
    }
    let problem = match call.lua.coerce_number(value.clone())?.map(rounded) {
        Some(Some(n)) => return Ok(Some(n)),
        Some(None) => "number has no integer representation".into(),
        None => format!("number expected, got {}", value.type_name()),
    };
    Err(bad_argument(name, index, &problem).into())
}

pub fn random(call: &Call, mut arguments: MultiValue) -> CallResult<MultiValue> {
    if arguments.len() > 2 {
        return Err(Error::misplaced("wrong number of arguments to 'random'").into());
    }
    let bound = |index| integer(call, ("random", &arguments, index), |_| None);
    let range = match (bound(0)?, bound(1)?) {
        (None, None) => None,
        (Some(0), None) => Some(i64::MIN..=i64::MAX),
        (Some(high), None) => Some(1..=high),
        (low, Some(high)) => Some(low.unwrap_or(1)..=high),
    };
    if range.as_ref().is_some_and(|range| range.is_empty()) {
        return Err(bad_argument("random", 0, "interval is empty").into());
    }
    arguments.clear();
    arguments.push_back(call.host.with_random(call.owner, |stream| match range {
        Some(range) => Value::Integer(stream.random_range(range)),
        None => Value::Number(stream.random()),
    })?);
    Ok(arguments)
}

/// With no seed it takes one from its own stream, where Lua's would look at the clock.
pub fn randomseed(call: &Call, arguments: MultiValue) -> CallResult<MultiValue> {
    // The bits of a NaN differ between processors.
    let bits = |n: f64| Some(if n.is_nan() { 0 } else { n.to_bits() as i64 });
    let part = |index| integer(call, ("randomseed", &arguments, index), bits);
    let first = part(0)?;
    let second = part(1)?.unwrap_or(0);
    let is_given = first.is_some();
    let first = call.host.with_random(call.owner, |stream| {
        let first = first.unwrap_or_else(|| stream.random());
        *stream = RandomKey::new(first as u64).with(second as u64).stream();
        first
    })?;
    if let Ok(mut streams) = call.host.instance().streams.try_borrow_mut() {
        streams[call.owner].is_seeded |= is_given;
    }
    Ok((first, second).into_lua_multi(call.lua)?)
}
