//! From Lua's values to typed arguments, and back. A parameter's Rust type gives its check, its
//! error message and its type in the reference.

use dps_sandbox::buffers;
use glam::{Vec3, Vec4};
use mlua::{Function, Lua, MultiValue, Table, Value};

use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::LISTED_VECTORS;
use crate::base::property::{Range, list_item};
use crate::lua::values::{self, describe, integer, number};

/// How the reference and the editor show a parameter.
#[derive(Clone, Debug, Default)]
pub struct Form {
    /// In LuaLS's notation.
    pub lua_type: String,
    /// Names for the parts of a parameter that is several numbers.
    pub parts: &'static [&'static str],
    pub optional: bool,
    /// Its parts have their own names alone, and one string may stand for them all.
    pub is_color: bool,
}

impl Form {
    pub fn of(lua_type: &str) -> Self {
        Self { lua_type: lua_type.into(), ..Self::default() }
    }
}

/// The arguments that are still to be read.
pub struct Arguments {
    values: MultiValue,
    taken: usize,
}

impl Arguments {
    pub fn new(values: MultiValue) -> Self {
        Self { values, taken: 0 }
    }

    #[inline]
    pub fn read<T: Argument>(&mut self, name: &str) -> Result<T> {
        T::read(self, name)
    }

    #[inline]
    fn next(&mut self, name: &str, expected: &str) -> Result<Value> {
        self.taken += 1;
        self.values.pop_front().ok_or_else(|| Error::invalid(name, expected, "nothing"))
    }

    /// The next, through a conversion that gives `None` for what is not `expected`.
    #[inline]
    pub fn take<T>(
        &mut self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T> {
        let value = self.next(name, expected)?;
        convert(&value).ok_or_else(|| Error::invalid(name, expected, describe(&value)))
    }

    /// The only one, if that is a string.
    #[inline]
    pub fn only_string(&self) -> bool {
        self.values.len() == 1 && self.values[0].is_string()
    }

    /// Passes over the next `count` if they are all nil or missing.
    #[inline]
    pub fn skip_absent(&mut self, count: usize) -> bool {
        let absent = self.values.iter().take(count).all(Value::is_nil);
        if absent {
            (0..count).for_each(|_| _ = self.values.pop_front());
            self.taken += count;
        }
        absent
    }

    /// Refuses any that are left, and gives back the buffer for the results.
    #[inline]
    pub fn finish(mut self) -> Result<MultiValue> {
        if self.values.is_empty() {
            return Ok(std::mem::take(&mut self.values));
        }
        let expected = match self.taken {
            0 => "no arguments".into(),
            1 => "at most 1 argument".into(),
            count => format!("at most {count} arguments"),
        };
        let given = self.taken + self.values.len();
        Err(Error::invalid(&format!("argument {}", self.taken + 1), expected, given))
    }
}

impl Drop for Arguments {
    #[inline]
    fn drop(&mut self) {
        buffers::give_back(std::mem::take(&mut self.values));
    }
}

pub trait Argument: Sized {
    /// How many of Lua's values it takes.
    const WIDTH: usize = 1;

    fn form() -> Form;

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self>;
}

/// A table's entries, by name. Sorted, so that the same mistake is always the one reported.
pub fn fields(parameter: &str, table: &Table) -> Result<Vec<(String, Value)>> {
    let entries =
        table.pairs::<Value, Value>().flatten().take(10_001).map(|(key, value)| match key {
            Value::String(name) => Ok((name.to_string_lossy(), value)),
            other => Err(Error::invalid(parameter, "names as keys", describe(&other))),
        });
    let mut entries = entries.collect::<Result<Vec<_>>>()?;
    Error::check_limit(entries.len(), 10_000, "names in a table")?;
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// Makes each item of a list of vectors an entry of its own, with a name like `hits[1]`.
pub fn spread_lists(entries: Vec<(String, Value)>) -> Result<Vec<(String, Value)>> {
    let first = |value: &Value| value.as_table().and_then(|list| list.raw_get::<Value>(1).ok());
    let is_list = |value: &Value| first(value).is_some_and(|first| first.is_table());
    if !entries.iter().any(|(_, value)| is_list(value)) {
        return Ok(entries);
    }
    let mut spread = Vec::new();
    for (name, value) in entries {
        let Some(list) = value.as_table().filter(|_| is_list(&value)) else {
            spread.push((name, value));
            continue;
        };
        Error::check_limit(values::list_length(&name, list)?, LISTED_VECTORS, "vectors in a list")?;
        let items = (1..).zip(list.sequence_values().flatten());
        spread
            .extend(items.map(|(index, item): (usize, Value)| (format!("{name}[{index}]"), item)));
        Error::check_limit(spread.len(), 10_000, "names in a table")?;
    }
    Ok(spread)
}

/// The way back: sets a table's entry, or an item of a list in it.
pub fn set_gathered(lua: &Lua, table: &Table, name: &str, value: Value) -> mlua::Result<()> {
    let Some((name, index)) = list_item(name) else { return table.raw_set(name, value) };
    let list =
        table.raw_get::<Value>(name)?.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?;
    list.raw_set(index, value)?;
    table.raw_set(name, list)
}

/// The entries of a table of options, in the order of `known`, as arguments to be read.
pub fn options(table: Option<Table>, known: &[&str]) -> Result<Arguments> {
    let mut values = buffers::take();
    values.resize(known.len(), Value::Nil);
    let Some(table) = table else { return Ok(Arguments::new(values)) };
    let read = table.for_each(|key: Value, value: Value| {
        let index = values::position(&key, known);
        values[index.ok_or_else(|| mlua::Error::runtime("it has another key"))?] = value;
        Ok(())
    });
    if read.is_err() {
        let fields = fields("options", &table)?;
        let stray = fields.iter().find(|(name, _)| !known.contains(&name.as_str()));
        return Err(Error::unknown("option", stray.map_or("", |(name, _)| name), known));
    }
    Ok(Arguments::new(values))
}

macro_rules! simple_arguments {
    ($($type:ty: $lua_type:literal, $expected:literal, $convert:expr;)+) => {$(
        impl Argument for $type {
            fn form() -> Form {
                Form::of($lua_type)
            }

            #[inline]
            fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
                arguments.take(name, $expected, $convert)
            }
        }
    )+};
}

simple_arguments! {
    bool: "boolean", "true or false", Value::as_boolean;
    u64: "integer", "a whole number of 0 or more", |value| integer(value)?.try_into().ok();
    Handle: "integer", "a handle", |value| Some(Handle(integer(value)? as u64));
    String: "string", "a string", |value| Some(value.as_string()?.to_string_lossy());
}

/// These are moved and not cloned, as the first clone of a reference allocates.
macro_rules! moved_arguments {
    ($($type:ty: $lua_type:literal, $expected:literal, $pattern:pat => $value:expr;)+) => {$(
        impl Argument for $type {
            fn form() -> Form {
                Form::of($lua_type)
            }

            #[inline]
            fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
                match arguments.next(name, $expected)? {
                    $pattern => Ok($value),
                    other => Err(Error::invalid(name, $expected, describe(&other))),
                }
            }
        }
    )+};
}

moved_arguments! {
    Function: "function", "a function", Value::Function(function) => function;
    Table: "table", "a table", Value::Table(table) => table;
}

impl Argument for Value {
    fn form() -> Form {
        Form::of("any")
    }

    #[inline]
    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.next(name, "a value")
    }
}

impl Argument for f64 {
    fn form() -> Form {
        Form::of("number")
    }

    #[inline]
    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        Range::Any.check_wide(name, arguments.take(name, "a number", number)?)
    }
}

impl Argument for f32 {
    fn form() -> Form {
        f64::form()
    }

    #[inline]
    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        Ok(f64::read(arguments, name)? as f32)
    }
}

fn read_parts<const N: usize>(
    arguments: &mut Arguments,
    name: &str,
    parts: &[&str],
) -> Result<[f32; N]> {
    let mut values = [0.0; N];
    for (value, part) in values.iter_mut().zip(parts) {
        *value = arguments.read(part).map_err(|error| match error {
            Error::Invalid { expected, given, .. } => {
                Error::invalid(&format!("{name}_{part}"), expected, given)
            }
            other => other,
        })?;
    }
    Ok(values)
}

impl Argument for Vec3 {
    const WIDTH: usize = 3;

    fn form() -> Form {
        Form { parts: &["x", "y", "z"], ..f32::form() }
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        read_parts(arguments, name, &["x", "y", "z"]).map(Self::from_array)
    }
}

impl Argument for Vec4 {
    const WIDTH: usize = 4;

    fn form() -> Form {
        Form { parts: &["r", "g", "b", "a"], ..f32::form() }
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        read_parts(arguments, name, &["r", "g", "b", "a"]).map(Self::from_array)
    }
}

/// A colour that is all of a call's arguments: `N` numbers, or one string.
pub struct Channels<const N: usize>(pub Vec4);

impl<const N: usize> Argument for Channels<N> {
    fn form() -> Form {
        Form { parts: &["r", "g", "b", "a"][..N], is_color: true, ..f32::form() }
    }

    #[inline]
    fn read(arguments: &mut Arguments, _: &str) -> Result<Self> {
        if arguments.only_string() {
            return arguments
                .take("r", "a number, or a colour such as \"#ff8000\"", values::color)
                .map(Self);
        }
        let mut color = Vec4::ONE;
        for (channel, name) in ["r", "g", "b", "a"].into_iter().take(N).enumerate() {
            color[channel] = arguments.read(name)?;
        }
        Ok(Self(color))
    }
}

/// A colour with no alpha: three numbers, or one table or string.
pub struct Rgb(pub Vec3);

impl Argument for Rgb {
    const WIDTH: usize = 3;

    fn form() -> Form {
        Form { parts: &["r", "g", "b"], ..f32::form() }
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        if arguments.values.front().is_some_and(|first| first.is_table() || first.is_string()) {
            return arguments
                .take(name, "a colour", |value| Some(Self(values::color(value)?.truncate())));
        }
        read_parts(arguments, name, &["r", "g", "b"]).map(|rgb| Self(rgb.into()))
    }
}

/// May be left out.
impl<T: Argument> Argument for Option<T> {
    fn form() -> Form {
        Form { optional: true, ..T::form() }
    }

    #[inline]
    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        if arguments.skip_absent(T::WIDTH) { Ok(None) } else { T::read(arguments, name).map(Some) }
    }
}

/// May be nil, but not left out.
pub struct OrNil<T>(pub Option<T>);

impl<T: Argument> Argument for OrNil<T> {
    fn form() -> Form {
        Form::of(&format!("{}|nil", T::form().lua_type))
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        let is_given = !arguments.values.is_empty();
        if is_given {
            arguments.read(name).map(Self)
        } else {
            T::read(arguments, name).map(|value| Self(Some(value)))
        }
    }
}

/// All that are left.
impl Argument for MultiValue {
    fn form() -> Form {
        Form::of("any")
    }

    fn read(arguments: &mut Arguments, _: &str) -> Result<Self> {
        Ok(std::mem::take(&mut arguments.values))
    }
}

/// A family of the module's constants. Each is the string of its own name.
pub trait Choice: Clone + 'static {
    /// Its name as a type in the editor.
    const FAMILY: &str;
    const OPTIONS: &[(&str, Self)];

    fn expected() -> String {
        let names: Vec<_> = Self::OPTIONS.iter().map(|(name, _)| format!("dps.{name}")).collect();
        format!("one of {}", names.join(", "))
    }

    fn named(value: &Value) -> Option<&'static (&'static str, Self)> {
        let given = value.as_string()?.as_bytes();
        Self::OPTIONS.iter().find(|(name, _)| name.as_bytes() == &*given)
    }
}

pub struct Constant<T>(pub T);

impl<T: Choice> Argument for Constant<T> {
    fn form() -> Form {
        Form::of(T::FAMILY)
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        let value = arguments.next(name, "").ok();
        let given = || value.as_ref().map_or("nothing".into(), describe);
        let option = value
            .as_ref()
            .and_then(T::named)
            .ok_or_else(|| Error::invalid(name, T::expected(), given()))?;
        Ok(Self(option.1.clone()))
    }
}

/// What a function gives back.
pub trait Answer {
    fn push(self, results: &mut MultiValue);
}

macro_rules! simple_answers {
    ($($type:ty: $convert:expr;)+) => {$(
        impl Answer for $type {
            #[inline]
            fn push(self, results: &mut MultiValue) {
                results.push_back($convert(self));
            }
        }
    )+};
}

simple_answers! {
    bool: Value::Boolean;
    f64: Value::Number;
    f32: |n: f32| Value::Number(n.into());
    usize: |n| Value::Integer(n as i64);
    Handle: |handle: Handle| Value::Integer(handle.0 as i64);
    Table: Value::Table;
    Function: Value::Function;
    Value: std::convert::identity;
}

impl Answer for () {
    fn push(self, _: &mut MultiValue) {}
}

impl<T: Answer> Answer for Option<T> {
    fn push(self, results: &mut MultiValue) {
        match self {
            Some(answer) => answer.push(results),
            None => Value::Nil.push(results),
        }
    }
}

/// Each as a result of its own.
pub struct Several<I>(pub I);

impl<I: IntoIterator<Item: Answer>> Answer for Several<I> {
    #[inline]
    fn push(self, results: &mut MultiValue) {
        self.0.into_iter().for_each(|answer| answer.push(results));
    }
}
