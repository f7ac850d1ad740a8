//! All that some roots lead to, as plain data: tables, and closures with their upvalues. It can be
//! put back in its own Lua state, or in another that has run the same top level.

use std::ffi::{c_int, c_void};

use dps_common::budget::Budget;
use mlua::{Function, Lua, Table, Value, ffi};
use rustc_hash::FxHashMap;

use crate::fixtures::{Fixtures, is_of_script};
use crate::keys;
use crate::prototypes::{self, Prototypes};
use crate::reach::upvalues;
use crate::snapshot::Held;

/// With the name that it has if it is a fixture. Such a one is filled again where it is.
#[derive(Clone, Debug)]
pub enum HeapObject {
    Table {
        name: Option<u64>,
        metatable: Option<Held>,
        entries: Vec<(Held, Held)>,
    },
    /// Each upvalue is the number of a cell, as closures share those.
    Closure {
        name: Option<u64>,
        prototype: u64,
        cells: Vec<usize>,
    },
    Native {
        name: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct HeapImage {
    /// [`Held::Table`] is an index here. The first is the table of the roots.
    pub objects: Vec<HeapObject>,
    /// The indexes of those that are no fixtures, oldest first, since that orders them as keys.
    pub order: Vec<usize>,
    pub cells: Vec<Option<Held>>,
    pub texts: Vec<Vec<u8>>,
}

/// Why there is no image.
#[derive(Debug)]
pub enum Unsaved {
    /// What the roots lead to, such as "a coroutine".
    Holds(&'static str),
    Lua(mlua::Error),
}

impl From<mlua::Error> for Unsaved {
    fn from(error: mlua::Error) -> Self {
        Self::Lua(error)
    }
}

struct Imager<'a> {
    lua: &'a Lua,
    fixtures: &'a Fixtures,
    image: HeapImage,
    /// The objects wait in Lua, which limits how many Rust may hold.
    queue: Table,
    /// Of strings, objects and cells, by their addresses.
    numbers: FxHashMap<*const c_void, usize>,
    queued: usize,
    obstacle: Option<&'static str>,
}

impl Imager<'_> {
    fn hold(&mut self, value: Value) -> mlua::Result<Option<Held>> {
        let address = value.to_pointer();
        Ok(Some(match value {
            Value::Nil => return Ok(None),
            Value::Boolean(flag) => Held::Bool(flag),
            Value::Integer(number) => Held::Integer(number),
            Value::Number(number) => Held::Number(number),
            Value::String(text) => Held::Text(*self.numbers.entry(address).or_insert_with(|| {
                self.image.texts.push(text.as_bytes().to_vec());
                self.image.texts.len() - 1
            })),
            Value::Table(_) | Value::Function(_) => {
                let number = *self.numbers.entry(address).or_insert(self.queued);
                if number == self.queued {
                    self.queued += 1;
                    self.queue.raw_set(self.queued, value)?;
                }
                Held::Table(number)
            }
            _ => {
                self.obstacle = Some("a coroutine");
                return Ok(None);
            }
        }))
    }

    fn table(&mut self, table: &Table, name: Option<u64>) -> mlua::Result<HeapObject> {
        let mut entries = Vec::new();
        table.for_each(|key: Value, value: Value| {
            entries.extend(self.hold(key)?.zip(self.hold(value)?));
            Ok(())
        })?;
        let metatable = self.hold(table.metatable().map_or(Value::Nil, Value::Table))?;
        Ok(HeapObject::Table { name, metatable, entries })
    }

    fn function(&mut self, function: &Function, name: Option<u64>) -> mlua::Result<HeapObject> {
        let prototype = match name {
            Some(name) => self.fixtures.prototype_of(name),
            None => is_of_script(function).then(|| prototypes::id_of(function)),
        };
        let Some(prototype) = prototype else {
            if name.is_none() {
                self.obstacle = Some("an iterator, or another function that the engine has made");
            }
            return Ok(HeapObject::Native { name: name.unwrap_or_default() });
        };
        let mut cells = Vec::new();
        for (address, value) in
            cell_addresses(self.lua, function)?.into_iter().zip(upvalues(self.lua, function)?)
        {
            let next = self.image.cells.len();
            if *cells.push_mut(*self.numbers.entry(address).or_insert(next)) == next {
                let held = self.hold(value)?;
                self.image.cells.push(held);
            }
        }
        Ok(HeapObject::Closure { name, prototype, cells })
    }
}

/// Equal for upvalues that two closures share.
fn cell_addresses(lua: &Lua, function: &Function) -> mlua::Result<Vec<*const c_void>> {
    let mut addresses = Vec::with_capacity(u8::MAX.into());
    // SAFETY: the function is at 1, and `lua_upvalueid` gives null past its last upvalue.
    unsafe {
        lua.exec_raw::<()>(function, |state| {
            let all = (1..).map(|number| ffi::lua_upvalueid(state, 1, number).cast_const());
            addresses.extend(all.take_while(|address| !address.is_null()));
        })?;
    }
    Ok(addresses)
}

/// `closure` is one of a script's, and has an upvalue with this index.
fn set_cell(lua: &Lua, (closure, index): (&Function, usize), value: Value) -> mlua::Result<()> {
    // SAFETY: the closure is at 1, and the value on top. A wrong index changes nothing.
    unsafe {
        lua.exec_raw((closure, value), |state| {
            _ = ffi::lua_setupvalue(state, 1, index as c_int + 1)
        })
    }
}

/// Has one closure's upvalue be another's.
///
/// # Safety
/// Both are Lua closures, and have upvalues with these indexes.
unsafe fn join_cells(
    lua: &Lua,
    (closure, index): (&Function, usize),
    (other, theirs): (Function, usize),
) -> mlua::Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        lua.exec_raw((closure, other), |state| {
            ffi::lua_upvaluejoin(state, 1, index as c_int + 1, 2, theirs as c_int + 1);
        })
    }
}

fn unsound() -> mlua::Error {
    mlua::Error::runtime("its Lua variables make no sense")
}

impl HeapImage {
    pub fn of(
        lua: &Lua,
        roots: Table,
        fixtures: &Fixtures,
        budget: &Budget,
    ) -> Result<Self, Unsaved> {
        let mut imager = Imager {
            lua,
            fixtures,
            image: Self::default(),
            queue: lua.create_table()?,
            numbers: FxHashMap::default(),
            queued: 0,
            obstacle: None,
        };
        let mut serials = Vec::new();
        imager.hold(Value::Table(roots))?;
        while imager.image.objects.len() < imager.queued {
            budget.check().map_err(mlua::Error::external)?;
            let index = imager.image.objects.len();
            let value: Value = imager.queue.raw_get(index + 1)?;
            let name = fixtures.name_of(&value)?;
            if name.is_none() {
                serials.push((keys::serial(lua, &value)?, index));
            }
            let object = match &value {
                Value::Function(function) => imager.function(function, name)?,
                _ => imager.table(value.as_table().ok_or_else(unsound)?, name)?,
            };
            imager.image.objects.push(object);
        }
        serials.sort_unstable();
        imager.image.order = serials.into_iter().map(|(_, index)| index).collect();
        imager.obstacle.map_or(Ok(imager.image), |what| Err(Unsaved::Holds(what)))
    }

    /// Roughly what it takes.
    pub fn bytes(&self) -> usize {
        let of_object = |object: &HeapObject| match object {
            HeapObject::Table { entries, .. } => size_of_val(&**entries),
            _ => 0,
        };
        let of_objects: usize = self.objects.iter().map(of_object).sum();
        let of_texts: usize = self.texts.iter().map(|text| 32 + text.len()).sum();
        size_of_val(&*self.objects) + size_of_val(&*self.cells) + of_objects + of_texts
    }

    /// The ids of the code of its closures that are no fixtures.
    pub fn later_prototypes(&self) -> impl Iterator<Item = u64> {
        self.objects.iter().filter_map(|object| match object {
            HeapObject::Closure { name: None, prototype, .. } => Some(*prototype),
            _ => None,
        })
    }

    /// Gives the table of the roots.
    pub fn restore(
        &self,
        lua: &Lua,
        fixtures: &Fixtures,
        prototypes: &Prototypes,
    ) -> mlua::Result<Table> {
        let objects = self.find_objects(lua, fixtures, prototypes)?;
        let texts = lua.create_table_with_capacity(self.texts.len(), 0)?;
        self.texts.iter().try_for_each(|text| texts.raw_push(lua.create_string(text)?))?;
        let value = |held: Option<&Held>| match held {
            None => Ok(Value::Nil),
            Some(Held::Bool(flag)) => Ok(Value::Boolean(*flag)),
            Some(Held::Integer(number)) => Ok(Value::Integer(*number)),
            Some(Held::Number(number)) => Ok(Value::Number(*number)),
            Some(Held::Text(number)) => texts.raw_get(number.saturating_add(1)),
            Some(Held::Table(number)) => objects.raw_get(number.saturating_add(1)),
        };
        // For each cell, the first object that has it, and as which upvalue.
        let mut owners = vec![None; self.cells.len()];
        for (number, object) in (1..).zip(&self.objects) {
            match object {
                HeapObject::Table { metatable, entries, .. } => {
                    let table: Table = objects.raw_get(number)?;
                    table.clear()?;
                    entries.iter().try_for_each(|(key, own)| {
                        table.raw_set(value(Some(key))?, value(Some(own))?)
                    })?;
                    let metatable = value(metatable.as_ref())?.as_table().cloned();
                    if metatable != table.metatable() {
                        table.set_metatable(metatable)?;
                    }
                }
                HeapObject::Closure { cells, .. } => {
                    let closure: Function = objects.raw_get(number)?;
                    if cell_addresses(lua, &closure)?.len() != cells.len() {
                        return Err(unsound());
                    }
                    for (index, &cell) in cells.iter().enumerate() {
                        match *owners
                            .get_mut(cell)
                            .ok_or_else(unsound)?
                            .get_or_insert((number, index))
                        {
                            first if first == (number, index) => {
                                set_cell(
                                    lua,
                                    (&closure, index),
                                    value(self.cells[cell].as_ref())?,
                                )?;
                            }
                            // SAFETY: `find_objects` gives a Lua closure for each of these, and the
                            // number of its upvalues was checked above.
                            (first, theirs) => unsafe {
                                join_cells(
                                    lua,
                                    (&closure, index),
                                    (objects.raw_get(first)?, theirs),
                                )?;
                            },
                        }
                    }
                }
                HeapObject::Native { .. } => {}
            }
        }
        objects.raw_get(1)
    }

    /// A list of its objects, of which those that are not there as fixtures are made.
    fn find_objects(
        &self,
        lua: &Lua,
        fixtures: &Fixtures,
        prototypes: &Prototypes,
    ) -> mlua::Result<Table> {
        let objects = lua.create_table_with_capacity(self.objects.len(), 0)?;
        let named = |name: &Option<u64>| name.map_or(Ok(Value::Nil), |name| fixtures.named(name));
        let mut is_found = vec![false; self.objects.len()];
        for index in self.order.iter().copied().chain(0..self.objects.len()) {
            if std::mem::replace(is_found.get_mut(index).ok_or_else(unsound)?, true) {
                continue;
            }
            let object = match &self.objects[index] {
                HeapObject::Table { name, entries, .. } => match named(name)? {
                    table @ Value::Table(_) => table,
                    _ => Value::Table(lua.create_table_with_capacity(0, entries.len())?),
                },
                HeapObject::Closure { name, prototype, .. } => {
                    let is_same =
                        name.and_then(|name| fixtures.prototype_of(name)) == Some(*prototype);
                    match named(name)? {
                        closure @ Value::Function(_) if is_same => closure,
                        _ => Value::Function(prototypes.instantiate(lua, *prototype)?),
                    }
                }
                HeapObject::Native { name } => {
                    Some(fixtures.named(*name)?).filter(Value::is_function).ok_or_else(unsound)?
                }
            };
            objects.raw_set(index + 1, object)?;
        }
        Ok(objects)
    }
}
