//! A fingerprint of all that a function can reach, to tell whether a call has changed any of it.

use std::ffi::c_void;
use std::hash::{BuildHasher, RandomState};

use mlua::{Function, Lua, MultiValue, Value, ffi};
use rustc_hash::FxHashSet;

pub(crate) fn upvalues(lua: &Lua, function: &Function) -> mlua::Result<MultiValue> {
    // SAFETY: the function is at 1, there is room for each value that is pushed, and only those are
    // left as results.
    unsafe {
        lua.exec_raw(function, |state| {
            let mut number = 1;
            while ffi::lua_checkstack(state, 1) != 0
                && !ffi::lua_getupvalue(state, 1, number).is_null()
            {
                number += 1;
            }
            ffi::lua_remove(state, 1);
        })
    }
}

/// Tells values apart within one Lua state.
fn identity(value: &Value) -> (&'static str, u64, Option<Vec<u8>>) {
    match value {
        Value::Boolean(flag) => ("boolean", u64::from(*flag), None),
        Value::Integer(number) => ("integer", *number as u64, None),
        Value::Number(number) => ("float", number.to_bits(), None),
        Value::String(text) => ("string", 0, Some(text.as_bytes().to_vec())),
        other => (other.type_name(), other.to_pointer().addr() as u64, None),
    }
}

/// Takes fingerprints, until it has looked at so many values in all.
pub struct Reach {
    hasher: RandomState,
    values_left: usize,
}

impl Reach {
    pub fn new(values: usize) -> Self {
        Self { hasher: RandomState::new(), values_left: values }
    }

    /// `None` if the function reaches too much, or a coroutine, whose state cannot be seen.
    pub fn fingerprint(&mut self, lua: &Lua, function: &Function) -> mlua::Result<Option<u64>> {
        // They wait in Lua, which limits how many Rust may hold.
        let waiting = lua.create_sequence_from([function])?;
        let mut seen = FxHashSet::<*const c_void>::default();
        let mut sum = 0_u64;
        let mut is_hidden = false;
        while waiting.raw_len() > 0 && !is_hidden {
            let holder: Value = waiting.raw_pop()?;
            let mut note = |key: Value, value: Value| {
                sum = sum.wrapping_add(self.hasher.hash_one([&holder, &key, &value].map(identity)));
                self.values_left = self.values_left.saturating_sub(1);
                is_hidden |= self.values_left == 0 || key.is_thread() || value.is_thread();
                if is_hidden {
                    return Err(mlua::Error::runtime("it reaches too much"));
                }
                let is_new = |own: &Value| {
                    (own.is_table() || own.is_function()) && seen.insert(own.to_pointer())
                };
                [key, value].into_iter().filter(is_new).try_for_each(|own| waiting.raw_push(own))
            };
            let noted = match &holder {
                Value::Function(function) => (0..)
                    .zip(upvalues(lua, function)?)
                    .try_for_each(|(number, value)| note(Value::Integer(number), value)),
                Value::Table(table) => {
                    note(Value::Nil, table.metatable().map_or(Value::Nil, Value::Table))
                        .and_then(|()| table.for_each(note))
                }
                _ => Ok(()),
            };
            noted.or_else(|error| if is_hidden { Ok(()) } else { Err(error) })?;
        }
        Ok((!is_hidden).then_some(sum))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sees_a_change_to_an_upvalue_a_table_or_a_global_and_none_to_a_local() -> mlua::Result<()>
    {
        for (body, changes) in [
            ("local own = { count } own[2] = deep", false),
            ("count = count + 1", true),
            ("deep.list[1] = 2.0", true),
            ("global = 1", true),
        ] {
            let lua = Lua::new();
            let mut reach = Reach::new(10_000);
            let function: Function = lua
                .load(format!(
                    "local count, deep = 0, {{ list = {{ 2 }} }} return function() {body} end"
                ))
                .eval()?;
            let before = reach.fingerprint(&lua, &function)?.unwrap();
            function.call::<()>(())?;
            assert_eq!(reach.fingerprint(&lua, &function)?.unwrap() != before, changes, "{body}");
        }
        Ok(())
    }
}
