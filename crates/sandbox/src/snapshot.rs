//! A table and all that it holds, carried from one Lua state to another.

use dps_common::budget::Budget;
use mlua::{Lua, Table, Value};
use rustc_hash::FxHashMap;

use crate::keys;

/// A value. A string or a table is its number in the snapshot.
#[derive(Clone, Debug)]
pub enum Held {
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(usize),
    Table(usize),
}

/// One table and all that it holds. Tables and strings are numbered, so that sharing and cycles
/// survive and depth costs no stack.
#[derive(Clone, Debug, Default)]
pub struct TableSnapshot {
    pub tables: Vec<Vec<(Held, Held)>>,
    /// When each table was made, since that orders it as a key.
    pub serials: Vec<u64>,
    pub texts: Vec<Vec<u8>>,
    /// Something was left out for not being plain data.
    pub is_partial: bool,
}

impl TableSnapshot {
    pub fn of(lua: &Lua, root: &Table, budget: &Budget) -> mlua::Result<Self> {
        // The tables that are still to be copied wait in Lua, which limits how many Rust may hold.
        let queue = lua.create_sequence_from([root])?;
        let mut snapshot = Self::default();
        let mut numbers = FxHashMap::from_iter([(root.to_pointer(), 0)]);
        while let Some(table) = queue.raw_get::<Option<Table>>(snapshot.tables.len() + 1)? {
            let mut entries = Vec::new();
            table.for_each(|key: Value, value: Value| {
                match (
                    snapshot.copy(&key, &queue, &mut numbers)?,
                    snapshot.copy(&value, &queue, &mut numbers)?,
                ) {
                    (Some(key), Some(value)) => entries.push((key, value)),
                    _ => snapshot.is_partial = true,
                }
                if budget.is_expired() {
                    Err(mlua::Error::external(budget.out_of_time()))
                } else {
                    Ok(())
                }
            })?;
            snapshot.tables.push(entries);
            snapshot.serials.push(keys::serial(lua, &table)?);
        }
        Ok(snapshot)
    }

    fn copy(
        &mut self,
        value: &Value,
        queue: &Table,
        numbers: &mut FxHashMap<*const std::ffi::c_void, usize>,
    ) -> mlua::Result<Option<Held>> {
        Ok(Some(match value {
            Value::Boolean(flag) => Held::Bool(*flag),
            Value::Integer(n) => Held::Integer(*n),
            Value::Number(n) => Held::Number(*n),
            Value::String(text) => {
                Held::Text(*numbers.entry(text.to_pointer()).or_insert_with(|| {
                    self.texts.push(text.as_bytes().to_vec());
                    self.texts.len() - 1
                }))
            }
            Value::Table(table) => {
                let next = queue.raw_len();
                let number = *numbers.entry(table.to_pointer()).or_insert(next);
                if number == next {
                    queue.raw_push(table)?;
                }
                Held::Table(number)
            }
            _ => return Ok(None),
        }))
    }

    /// Roughly what it takes.
    pub fn bytes(&self) -> usize {
        self.tables
            .iter()
            .map(|entries| 32 + size_of_val(&**entries))
            .chain(self.texts.iter().map(|text| 32 + text.len()))
            .sum()
    }

    pub fn restore(&self, lua: &Lua) -> mlua::Result<Table> {
        let tables = lua.create_table_with_capacity(self.tables.len(), 0)?;
        let texts = lua.create_table()?;
        let mut oldest_first = Vec::from_iter(0..self.tables.len());
        oldest_first.sort_by_key(|number| self.serials[*number]);
        for number in oldest_first {
            tables.raw_set(number + 1, lua.create_table()?)?;
        }
        self.texts.iter().try_for_each(|text| texts.raw_push(lua.create_string(text)?))?;
        let value = |plain: &Held| match *plain {
            Held::Bool(flag) => Ok(Value::Boolean(flag)),
            Held::Integer(n) => Ok(Value::Integer(n)),
            Held::Number(n) => Ok(Value::Number(n)),
            Held::Text(number) => texts.raw_get(number + 1),
            Held::Table(number) => tables.raw_get(number + 1),
        };
        for (table, entries) in tables.sequence_values::<Table>().zip(&self.tables) {
            let table = table?;
            entries.iter().try_for_each(|(key, held)| table.raw_set(value(key)?, value(held)?))?;
        }
        tables.raw_get(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_come_back_in_the_order_in_which_they_were_made() {
        let old = Lua::new();
        let new = Lua::new();
        let build = "local set = {} for i = 1, 50 do set[{}] = i end return set";
        let snapshot =
            TableSnapshot::of(&old, &old.load(build).eval().unwrap(), &Budget::unlimited())
                .unwrap();
        let set = snapshot.restore(&new).unwrap();
        let mut entries: Vec<(Table, i64)> = set.pairs().map(Result::unwrap).collect();
        entries.sort_by_key(|(key, _)| keys::serial(&new, key).unwrap());
        assert!(entries.iter().map(|(_, number)| *number).eq(1..=50));
    }

    #[test]
    fn cycles_depth_and_number_types_survive_and_functions_do_not() {
        let old = Lua::new();
        let new = Lua::new();
        let build = "local t = { 1, 2.0, f = print, s = '\\xff' } t.me = t \
            for _ = 1, 20000 do t.deep = { t.deep } end return t";
        let snapshot =
            TableSnapshot::of(&old, &old.load(build).eval().unwrap(), &Budget::unlimited())
                .unwrap();
        let check = "local t, n = ..., 0 local link = t.deep while link do n, link = n + 1, link[1] end \
            return t.me == t and math.type(t[1]) .. math.type(t[2]) == 'integerfloat' and t.s == '\\xff' \
            and not t.f and n == 20000";
        assert!(
            snapshot.is_partial
                && new.load(check).call::<bool>(snapshot.restore(&new).unwrap()).unwrap()
        );
    }
}
