//! The tables and functions that a top level has left. Each is named by a hash of the way to it, so
//! another process that runs the same top level has the same names for its own.

use mlua::{Function, Lua, Table, Value};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::native::weak_table;
use crate::reach::upvalues;
use crate::{keys, prototypes};

/// Whether it was compiled from one of a script's files, so that its upvalues are the script's.
pub(crate) fn is_of_script(function: &Function) -> bool {
    function.info().source.is_some_and(|source| source.starts_with('@'))
}

pub struct Fixtures {
    /// Neither keeps anything alive. A table or a closure that has gone is made anew.
    names: Table,
    objects: Table,
    /// The functions that are not the script's, as they cannot be.
    natives: Table,
    /// The id of the code of each of the script's closures.
    prototypes: FxHashMap<u64, u64>,
}

/// The name of what a holder has under a plain key; `None` for any other key.
fn step(holder: u64, key: &Value) -> Option<u64> {
    let hash = |kind: u64, bytes: &[u8]| xxh3_64_with_seed(bytes, holder.wrapping_add(kind));
    Some(match key {
        Value::Boolean(flag) => hash(1, &[u8::from(*flag)]),
        Value::Integer(number) => hash(2, &number.to_le_bytes()),
        Value::Number(number) => hash(3, &number.to_le_bytes()),
        Value::String(text) => hash(4, &text.as_bytes()),
        _ => return None,
    })
}

/// The name of a holder's metatable, upvalue, or key that is an object.
fn side_step(holder: u64, number: usize) -> u64 {
    xxh3_64_with_seed(&(number as u64).to_le_bytes(), holder)
}

impl Fixtures {
    /// All that `roots` leads to. It goes out in waves, and of the ways that reach an object in one
    /// wave it takes the least, so the order of a table's slots does not matter.
    pub fn of(lua: &Lua, roots: &Table) -> mlua::Result<Self> {
        let mut fixtures = Self {
            names: weak_table(lua, "k")?,
            objects: weak_table(lua, "v")?,
            natives: lua.create_table()?,
            prototypes: FxHashMap::default(),
        };
        let mut wave = lua.create_table()?;
        fixtures.reach_from_table(lua, roots, 0, &wave)?;
        while !wave.is_empty() {
            wave.for_each(|object: Value, name: i64| {
                fixtures.names.raw_set(&object, name)?;
                fixtures.objects.raw_set(name, object)
            })?;
            let next = lua.create_table()?;
            wave.for_each(|object: Value, name: i64| match object {
                Value::Table(table) => fixtures.reach_from_table(lua, &table, name as u64, &next),
                Value::Function(own) => fixtures.reach_from_function(lua, own, name as u64, &next),
                _ => Ok(()),
            })?;
            wave = next;
        }
        Ok(fixtures)
    }

    pub(crate) fn name_of(&self, object: &Value) -> mlua::Result<Option<u64>> {
        Ok(self.names.raw_get::<Option<i64>>(object)?.map(|name| name as u64))
    }

    /// Nil if it has gone.
    pub(crate) fn named(&self, name: u64) -> mlua::Result<Value> {
        self.objects.raw_get(name as i64)
    }

    /// `None` unless it is one of the script's closures.
    pub(crate) fn prototype_of(&self, name: u64) -> Option<u64> {
        self.prototypes.get(&name).copied()
    }

    fn reach(&self, value: Value, name: u64, wave: &Table) -> mlua::Result<()> {
        if !(value.is_table() || value.is_function()) || self.name_of(&value)?.is_some() {
            return Ok(());
        }
        let known: Option<i64> = wave.raw_get(&value)?;
        wave.raw_set(value, known.unwrap_or(i64::MAX).min(name as i64))
    }

    fn reach_from_table(
        &self,
        lua: &Lua,
        table: &Table,
        name: u64,
        wave: &Table,
    ) -> mlua::Result<()> {
        self.reach(table.metatable().map_or(Value::Nil, Value::Table), side_step(name, 0), wave)?;
        let object_keys = lua.create_table()?;
        let mut serials = Vec::new();
        table.for_each(|key: Value, value: Value| match step(name, &key) {
            Some(own) => self.reach(value, own, wave),
            None if key.is_table() || key.as_function().is_some_and(is_of_script) => {
                serials.push((keys::serial(lua, &key)?, serials.len() + 1));
                object_keys.raw_push(key)
            }
            None => Ok(()),
        })?;
        serials.sort_unstable();
        for (rank, (_, index)) in serials.into_iter().enumerate() {
            let key: Value = object_keys.raw_get(index)?;
            self.reach(table.raw_get(&key)?, side_step(name, 2 * rank + 1), wave)?;
            self.reach(key, side_step(name, 2 * rank + 2), wave)?;
        }
        Ok(())
    }

    fn reach_from_function(
        &mut self,
        lua: &Lua,
        function: Function,
        name: u64,
        wave: &Table,
    ) -> mlua::Result<()> {
        let upvalues = upvalues(lua, &function)?;
        if is_of_script(&function) {
            self.prototypes.insert(name, prototypes::id_of(&function));
            let mut numbered = upvalues.into_iter().enumerate();
            return numbered
                .try_for_each(|(number, value)| self.reach(value, side_step(name, number), wave));
        }
        // What `coroutine.wrap` gives has a state that cannot be saved.
        if upvalues.iter().any(Value::is_thread) {
            return self.names.raw_set(function, Value::Nil);
        }
        if function.info().what == "C" { self.natives.raw_push(function) } else { Ok(()) }
    }
}
