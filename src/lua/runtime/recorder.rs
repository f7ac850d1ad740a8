//! Notes the calls that a script's top level makes, and where from, for an editor.

use std::collections::{BTreeMap, HashMap};

use dps_edit::{Call, KEPT_REPEATS, MOST_CALLS};
use mlua::{Lua, MultiValue, Table, Value};

use crate::lua::values::number;

/// Past these, a value is noted as one that is not plain data.
const DEEPEST: usize = 4;
const LONGEST_TABLE: usize = 256;
const LONGEST_TEXT: usize = 1000;
const MOST_VALUES: usize = 500_000;
const MOST_FRAMES: usize = 16;

pub struct Recorder {
    /// What Lua calls the script's own chunk.
    chunk: String,
    calls: Vec<Call>,
    /// For each place, its first call and how many it has made.
    places: HashMap<(&'static str, Vec<usize>), (usize, usize)>,
    values_left: usize,
}

impl Recorder {
    pub fn new(script: &str) -> Self {
        let (calls, places) = Default::default();
        Self { chunk: format!("@{script}"), calls, places, values_left: MOST_VALUES }
    }

    /// Returns whether the call is kept, and so wants its results.
    pub fn begin(&mut self, lua: &Lua, name: &'static str, arguments: &MultiValue) -> bool {
        if self.calls.len() >= MOST_CALLS {
            return false;
        }
        let lines = self.lines(lua);
        let (first, count) =
            self.places.entry((name, lines.clone())).or_insert((self.calls.len(), 0));
        *count += 1;
        if *count > KEPT_REPEATS {
            self.calls[*first].left_out += 1;
            return false;
        }
        let arguments = self.copies(arguments);
        self.calls.push(Call { name: name.into(), lines, arguments, ..Call::default() });
        true
    }

    pub fn end(&mut self, results: &MultiValue) {
        let results = self.copies(results);
        self.calls.last_mut().into_iter().for_each(|call| call.results.clone_from(&results));
    }

    pub fn into_calls(self) -> Vec<Call> {
        self.calls
    }

    fn lines(&self, lua: &Lua) -> Vec<usize> {
        let line = |frame: &mlua::debug::Debug| {
            // C functions have no line, nor has the sandbox's own code.
            let line = frame.current_line().filter(|line| *line > 0)?;
            Some(if frame.source().source.as_deref() == Some(&self.chunk) { line } else { 0 })
        };
        (1..=MOST_FRAMES).map_while(|level| lua.inspect_stack(level, line)).flatten().collect()
    }

    fn copies(&mut self, values: &MultiValue) -> Vec<dps_edit::Value> {
        values
            .iter()
            .take(LONGEST_TABLE)
            .map(|value| self.copy(value, 0).unwrap_or_default())
            .collect()
    }

    fn copy(&mut self, value: &Value, depth: usize) -> Option<dps_edit::Value> {
        self.values_left = self.values_left.checked_sub(1)?;
        match value {
            Value::Boolean(flag) => Some(dps_edit::Value::Bool(*flag)),
            Value::String(text) if text.as_bytes().len() <= LONGEST_TEXT => {
                Some(dps_edit::Value::Text(text.to_string_lossy()))
            }
            Value::Table(table) if depth < DEEPEST => self.copy_table(table, depth + 1),
            other => number(other).filter(|own| own.is_finite()).map(dps_edit::Value::Number),
        }
    }

    fn copy_table(&mut self, table: &Table, depth: usize) -> Option<dps_edit::Value> {
        let entries: Vec<(Value, Value)> =
            table.pairs().flatten().take(LONGEST_TABLE + 1).collect();
        self.values_left = self.values_left.checked_sub(entries.len())?;
        if entries.len() > LONGEST_TABLE {
            return None;
        }
        if table.raw_len() == entries.len() {
            let items = table.sequence_values::<Value>().flatten();
            return items
                .map(|item| self.copy(&item, depth))
                .collect::<Option<_>>()
                .map(dps_edit::Value::List);
        }
        let entry = |(key, value): &(Value, Value)| {
            let key = self.copy(key, DEEPEST)?.text()?.into();
            Some((key, self.copy(value, depth).unwrap_or_default()))
        };
        entries.iter().map(entry).collect::<Option<BTreeMap<_, _>>>().map(dps_edit::Value::Table)
    }
}
