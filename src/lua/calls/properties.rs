//! Named properties as Lua sees them: a constructor's parameters, and the tables of `Get` and
//! `Set`.

use glam::{Vec3, Vec4};
use mlua::{IntoLua, Lua, Table, Value as LuaValue};

use crate::base::curve::Curve;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property;
use crate::base::property::{Presence, Properties, Property, Slot, Value, as_written};
use crate::lua::binding::argument;
use crate::lua::binding::argument::{Argument, Arguments, Choice, Form};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::runtime::fault::CallResult;
use crate::lua::values::{self, describe, whole_if_possible};
use crate::sim::object::Action;
use crate::sim::series::Series;

/// A constructor's parameters.
pub fn parameters(example: &mut dyn Properties) -> Vec<(String, Form)> {
    let parameter = |property: &Property| {
        let form = match property.slot {
            Slot::Vector(..) | Slot::Direction(_) => Vec3::form(),
            Slot::Color(_) => Vec4::form(),
            Slot::System(_) => Handle::form(),
            _ => f32::form(),
        };
        (property.name.into(), Form { optional: property.presence == Presence::Optional, ..form })
    };
    let properties = example.properties();
    let is_argument =
        |property: &&Property| matches!(property.presence, Presence::Required | Presence::Optional);
    let has_options = properties.iter().any(|property| property.presence == Presence::InOptions);
    let options = has_options.then(|| ("options".into(), Option::<Table>::form()));
    properties.iter().filter(is_argument).map(parameter).chain(options).collect()
}

/// Fills in properties from a constructor's arguments.
pub fn read_into(target: &mut dyn Properties, arguments: &mut Arguments) -> Result<()> {
    for mut property in target.properties() {
        let name = property.name;
        property.set(match (property.presence, &property.slot) {
            (Presence::Later | Presence::InOptions, _) => continue,
            (Presence::Optional, _) if arguments.skip_absent(1) => continue,
            (_, Slot::Vector(..) | Slot::Direction(_)) => Value::Vector(arguments.read(name)?),
            (_, Slot::Color(_)) => Value::Color(arguments.read(name)?),
            (_, Slot::System(_)) => Value::Handle(arguments.read(name)?),
            _ => Value::Number(arguments.read(name)?),
        })?;
    }
    let mut options = target.properties();
    options.retain(|property| property.presence == Presence::InOptions);
    if !options.is_empty()
        && let Some(table) = arguments.read::<Option<Table>>("options")?
    {
        property::write(options, &borrowed(&changes(argument::fields("options", &table)?)?))?;
    }
    Ok(())
}

/// The changes in a table for `Set`.
pub fn changes(fields: Vec<(String, LuaValue)>) -> Result<Vec<(String, Value)>> {
    let change = |(name, value): (String, LuaValue)| {
        let converted = values::property(&value)
            .or_else(|| Action::named(&value).map(|(name, _)| Value::Constant(name)));
        let expected = "a number, a boolean, a vector {x, y, z} or a colour {r, g, b [, a]}";
        let converted =
            converted.ok_or_else(|| Error::invalid(&name, expected, describe(&value)))?;
        Ok((name, converted))
    };
    fields.into_iter().map(change).collect()
}

/// Changes as the state machine takes them.
pub fn borrowed(changes: &[(String, Value)]) -> Vec<(&str, Value)> {
    changes.iter().map(|(name, value)| (&**name, *value)).collect()
}

/// A list of `{time, count}`, or false.
pub fn bursts(value: &LuaValue) -> CallResult<Vec<(f64, u64)>> {
    let list = match value {
        LuaValue::Boolean(false) => return Ok(Vec::new()),
        LuaValue::Table(list) => list,
        _ => {
            return Err(Error::invalid(
                "bursts",
                "a list of {time, count}, or false",
                describe(value),
            )
            .into());
        }
    };
    let burst = |index: usize| {
        let item: LuaValue = list.raw_get(index)?;
        let pair = item.as_table().filter(|pair| pair.raw_len() == 2);
        let read = |pair: &Table| {
            Some((
                values::number(&pair.raw_get(1).ok()?)?,
                values::integer(&pair.raw_get(2).ok()?)?.try_into().ok()?,
            ))
        };
        let expected = "{time, count}, with a whole count of 0 or more";
        Ok(pair.and_then(read).ok_or_else(|| {
            Error::invalid(&format!("bursts[{index}]"), expected, describe(&item))
        })?)
    };
    (1..=values::list_length("bursts", list)?).map(burst).collect()
}

/// A table with a `count`, a `delay` and a `gap`, or false.
pub fn series(value: &LuaValue) -> CallResult<Option<Series>> {
    if *value == LuaValue::Boolean(false) {
        return Ok(None);
    }
    let expected = || Error::invalid("series", "a table or false", describe(value));
    let table = value.as_table().ok_or_else(expected)?;
    let mut options = argument::options(Some(table.clone()), &["count", "delay", "gap"])?;
    let count = options.read::<Option<LuaValue>>("count")?.map(|count| {
        let whole = values::integer(&count).and_then(|whole| u32::try_from(whole).ok());
        whole
            .ok_or_else(|| Error::invalid("count", "a whole number of 0 or more", describe(&count)))
    });
    let mut span = |name| {
        let Some(value) = options.read::<Option<LuaValue>>(name)? else { return Ok([0.0; 2]) };
        let pair = |pair: &Table| {
            pair.sequence_values()
                .take(3)
                .map(|end| values::number(&end.ok()?))
                .collect::<Option<Vec<_>>>()?
                .try_into()
                .ok()
        };
        let span =
            value.as_table().map_or_else(|| values::number(&value).map(|one| [one; 2]), pair);
        span.ok_or_else(|| Error::invalid(name, "a number or {least, greatest}", describe(&value)))
    };
    Ok(Some(Series { count: count.transpose()?, delay: span("delay")?, gap: span("gap")? }))
}

/// A series, as `Set` takes it.
pub fn series_table(lua: &Lua, series: Series) -> mlua::Result<Table> {
    let table = lua.create_table_from([("delay", series.delay), ("gap", series.gap)])?;
    table.raw_set("count", series.count)?;
    Ok(table)
}

/// A curve, or false.
pub fn rate_curve(call: &Call, value: &LuaValue) -> CallResult<Option<Curve>> {
    match CurveSource::of(value) {
        Some(source) => Quantity::Size.curve(call, "rate_curve", source).map(Some),
        None if *value == LuaValue::Boolean(false) => Ok(None),
        None => {
            Err(Error::invalid("rate_curve", "a table, a function of t, or false", describe(value))
                .into())
        }
    }
}

/// What the script `wrote` itself is shown as it was written.
pub fn to_lua(lua: &Lua, value: Value, wrote: bool) -> mlua::Result<LuaValue> {
    let widen = |x: f32| if wrote { as_written(x) } else { x.into() };
    Ok(match value {
        Value::None => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(flag),
        Value::Number(n) => LuaValue::Number(n),
        Value::Vector(vector) => vector.to_array().map(widen).into_lua(lua)?,
        Value::Color(color) => color.to_array().map(widen).into_lua(lua)?,
        Value::Handle(handle) => LuaValue::Integer(handle.0 as i64),
        Value::Constant(name) => name.into_lua(lua)?,
    })
}

/// The table that `Get` returns.
pub fn table(lua: &Lua, values: Vec<(String, Value)>, wrote: bool) -> mlua::Result<Table> {
    let table = lua.create_table_with_capacity(0, values.len())?;
    for (name, value) in values {
        let value = match value {
            Value::Number(n) if name == "user" || name == "mask" => whole_if_possible(n),
            other => to_lua(lua, other, wrote)?,
        };
        argument::set_gathered(lua, &table, &name, value)?;
    }
    Ok(table)
}

/// The values in a table of inputs.
pub fn inputs(table: &LuaValue) -> Result<Vec<(String, Value)>> {
    let expected = || Error::invalid("inputs", "a table of values by name", describe(table));
    changes(argument::fields("inputs", table.as_table().ok_or_else(expected)?)?)
}
