//! Lua's values, as they go with events.

use std::any::Any;

use engine::Datum;

use crate::arguments::{DpsText, array};
use crate::status::{Failure, Result, c_string};

pub const DPS_NIL: u32 = 0;
pub const DPS_BOOLEAN: u32 = 1;
pub const DPS_NUMBER: u32 = 2;
pub const DPS_TEXT: u32 = 3;
pub const DPS_LIST: u32 = 4;
pub const DPS_TABLE: u32 = 5;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct DpsValue {
    /// From DPS_NIL to DPS_TABLE.
    pub kind: u32,
    /// For a boolean, 0 or 1.
    pub number: f64,
    pub text: DpsText,
    /// A list's numbers; or a table's first key, that key's value, and so on.
    pub items: *const DpsValue,
    pub count: usize,
}

/// Keeps what C has been given pointers into.
#[derive(Default)]
pub struct Loans(Vec<Box<dyn Any>>);

// SAFETY: it owns only strings and plain structures, whose pointers are never followed on this side.
unsafe impl Send for Loans {}

impl Loans {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn text(&mut self, text: &str) -> DpsText {
        let text = Box::new(c_string(text));
        let lent = DpsText::lend(&text);
        self.0.push(text);
        lent
    }

    pub fn array<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        let lent = (items.as_ptr(), items.len());
        self.0.push(Box::new(items));
        lent
    }

    pub fn values<'a>(
        &mut self,
        data: impl IntoIterator<Item = &'a Datum>,
    ) -> (*const DpsValue, usize) {
        let values = data.into_iter().map(|datum| self.value(datum)).collect();
        self.array(values)
    }

    pub fn value(&mut self, datum: &Datum) -> DpsValue {
        let nil = DpsValue {
            kind: DPS_NIL,
            number: 0.0,
            text: DpsText::NONE,
            items: std::ptr::null(),
            count: 0,
        };
        let with = |kind, (items, count)| DpsValue { kind, items, count, ..nil };
        match datum {
            Datum::Bool(flag) => DpsValue { kind: DPS_BOOLEAN, number: f64::from(*flag), ..nil },
            Datum::Number(number) => DpsValue { kind: DPS_NUMBER, number: *number, ..nil },
            Datum::Text(text) => DpsValue { kind: DPS_TEXT, text: self.text(text), ..nil },
            Datum::Numbers(numbers) => with(
                DPS_LIST,
                self.array(
                    numbers
                        .iter()
                        .map(|&number| DpsValue { kind: DPS_NUMBER, number, ..nil })
                        .collect(),
                ),
            ),
            Datum::Table(entries) => with(
                DPS_TABLE,
                self.values(
                    entries.iter().flat_map(|(key, value)| [key, value]).collect::<Vec<_>>(),
                ),
            ),
            _ => nil,
        }
    }
}

/// Both end a table that holds itself.
const DEEPEST: usize = 32;
const MOST_VALUES: usize = 1 << 20;

/// # Safety
/// As for [`array`], for these values and all those within them.
pub unsafe fn read(
    values: *const DpsValue,
    count: usize,
    depth: usize,
    seen: &mut usize,
) -> Result<Vec<Datum>> {
    *seen = seen.saturating_add(count);
    if depth > DEEPEST || *seen > MOST_VALUES {
        return Err(Failure::invalid(format!(
            "values: they may nest {DEEPEST} deep, and be {MOST_VALUES} in all"
        )));
    }
    // SAFETY: the caller's promise.
    let values = unsafe { array("values", values, count)? };
    let datum = |value: &DpsValue| {
        // SAFETY: likewise.
        let mut items = || unsafe { read(value.items, value.count, depth + 1, seen) };
        Ok(match value.kind {
            DPS_NIL => Datum::Nil,
            DPS_BOOLEAN => Datum::Bool(value.number != 0.0),
            DPS_NUMBER => Datum::Number(value.number),
            DPS_TEXT => Datum::Text(value.text.read("text")?.into()),
            DPS_LIST => {
                let number = |item| {
                    if let Datum::Number(number) = item {
                        Ok(number)
                    } else {
                        Err(Failure::invalid("values: a list holds only numbers"))
                    }
                };
                Datum::Numbers(items()?.into_iter().map(number).collect::<Result<_>>()?)
            }
            DPS_TABLE if value.count.is_multiple_of(2) => {
                Datum::Table(items()?.as_chunks::<2>().0.iter().cloned().map(Into::into).collect())
            }
            DPS_TABLE => return Err(Failure::invalid("values: a table's last key has no value")),
            other => return Err(Failure::invalid(format!("values: {other} is not a kind"))),
        })
    };
    values.iter().map(datum).collect()
}
