//! Copies of what `Instance()` gives.

use mlua::{Lua, Value};

use super::fault::CallResult;
use super::host::Host;

/// Whether the running instance's tables hold only numbers, booleans and text, so that copies of
/// them would act alike.
pub fn has_flat_tables(host: &Host) -> bool {
    let is_flat = |value: &Value| {
        matches!(value, Value::Boolean(_) | Value::Integer(_) | Value::Number(_) | Value::String(_))
    };
    host.instance().tables.borrow().iter().all(|(_, token)| {
        match host.functions.borrow().get(token.id()) {
            Some((Value::Table(table), _)) => {
                table.metatable().is_none()
                    && table
                        .pairs()
                        .all(|pair| pair.is_ok_and(|(key, value)| is_flat(&key) && is_flat(&value)))
            }
            _ => false,
        }
    })
}

/// Gives the running instance copies of the flat tables that it shares with another.
pub fn copy_tables(host: &Host, lua: &Lua) -> CallResult {
    for (owner, token) in host.instance().tables.borrow_mut().iter_mut() {
        let Some((Value::Table(table), _)) = host.functions.borrow().get(token.id()) else {
            continue;
        };
        let copy = lua.create_table()?;
        table.for_each(|key: Value, value: Value| copy.raw_set(key, value))?;
        *token = host.functions.borrow_mut().keep(Value::Table(copy), *owner)?;
    }
    Ok(())
}
