//! Named properties as Lua sees them: a constructor's parameters, and the tables of `Get` and `Set`.

use glam::{Vec3, Vec4};
use mlua::{IntoLua, Lua, Table, Value as LuaValue};

use crate::base::error::{Error, Result};
use crate::base::property::{Presence, Properties, Property, Slot, Value, as_written};
use crate::lua::binding::argument::{self, Argument, Arguments, Choice, Form};
use crate::lua::values::{self, describe, whole_if_possible};
use crate::sim::object::Action;

/// A constructor's parameters, and the names of the properties that only `Set` takes.
pub fn parameters(mut example: impl Properties) -> (Vec<(String, Form)>, Vec<String>) {
    let (later, given): (Vec<_>, Vec<_>) =
        example.properties().into_iter().partition(|p| p.presence == Presence::Later);
    let parameter = |property: &Property| {
        let form = match property.slot {
            Slot::Vector(..) | Slot::Direction(_) => Vec3::form(),
            Slot::Color(_) => Vec4::form(),
            _ => f32::form(),
        };
        (property.name.into(), Form { optional: property.presence == Presence::Optional, ..form })
    };
    (
        given.iter().map(parameter).collect(),
        later.iter().map(|property| property.name.into()).collect(),
    )
}

/// Fills in properties from a constructor's arguments.
pub fn read_into(target: &mut impl Properties, arguments: &mut Arguments) -> Result<()> {
    for mut property in target.properties() {
        let name = property.name;
        property.set(match (property.presence, &property.slot) {
            (Presence::Later, _) => continue,
            (Presence::Optional, _) if arguments.skip_absent(1) => continue,
            (_, Slot::Vector(..) | Slot::Direction(_)) => Value::Vector(arguments.read(name)?),
            (_, Slot::Color(_)) => Value::Color(arguments.read(name)?),
            _ => Value::Number(arguments.read(name)?),
        })?;
    }
    Ok(())
}

/// The changes in a table for `Set`.
pub fn changes(table: &Table) -> Result<Vec<(String, Value)>> {
    let change = |(name, value): (String, LuaValue)| {
        let converted = match (&value, values::numbers(&value).as_deref()) {
            (LuaValue::Boolean(flag), _) => Some(Value::Bool(*flag)),
            (_, Some(&[x, y, z])) => Some(Value::Vector(Vec3::new(x, y, z))),
            (_, Some(&[r, g, b, a])) => Some(Value::Color(Vec4::new(r, g, b, a))),
            _ => values::number(&value)
                .map(Value::Number)
                .or(values::color(&value).map(Value::Color))
                .or(Action::named(&value).map(|(name, _)| Value::Constant(name))),
        };
        let expected = "a number, a boolean, a vector {x, y, z} or a colour {r, g, b [, a]}";
        let converted =
            converted.ok_or_else(|| Error::invalid(&name, expected, describe(&value)))?;
        Ok((name, converted))
    };
    argument::fields("changes", table)?.into_iter().map(change).collect()
}

/// The table that `Get` returns. What the script `wrote` itself is shown as it was written.
pub fn table(lua: &Lua, values: Vec<(String, Value)>, wrote: bool) -> mlua::Result<Table> {
    let widen = |x: f32| if wrote { as_written(x) } else { x.into() };
    let table = lua.create_table_with_capacity(0, values.len())?;
    for (name, value) in values {
        let value = match value {
            Value::None => continue,
            Value::Bool(flag) => LuaValue::Boolean(flag),
            Value::Number(n) if name == "user" => whole_if_possible(n),
            Value::Number(n) => LuaValue::Number(n),
            Value::Vector(vector) => vector.to_array().map(widen).into_lua(lua)?,
            Value::Color(color) => color.to_array().map(widen).into_lua(lua)?,
            Value::Handle(handle) => LuaValue::Integer(handle.0 as i64),
            Value::Constant(name) => name.into_lua(lua)?,
        };
        table.raw_set(name, value)?;
    }
    Ok(table)
}
