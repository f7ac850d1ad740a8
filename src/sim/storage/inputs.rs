//! Inputs: the values that each row has for itself, and that change with no restart.

use std::sync::Arc;

use dps_common::text::abridged;
use glam::Vec4;

use super::rows::{PerRow, RowSet, put};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Acceptance, Range, Value, check_color};
use crate::base::stored::stored;

/// So that an input's number fits in a byte.
const MOST_INPUTS: usize = 256;

const MOST_BINDINGS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputKind {
    Number,
    Vector,
    Color,
}

impl InputKind {
    /// How many numbers it is.
    pub fn width(self) -> u8 {
        match self {
            Self::Number => 1,
            Self::Vector => 3,
            Self::Color => 4,
        }
    }

    fn of(value: Value) -> Option<Self> {
        match value {
            Value::Number(_) => Some(Self::Number),
            Value::Vector(_) => Some(Self::Vector),
            Value::Color(_) => Some(Self::Color),
            _ => None,
        }
    }

    /// A vector is also an opaque colour, so each stands for the other.
    #[inline(always)]
    fn pack(self, name: &str, value: Value) -> Result<Vec4> {
        match (self, value) {
            (Self::Number, Value::Number(x)) => {
                Ok(Vec4::splat(Range::Any.check_wide(name, x)? as f32))
            }
            (Self::Vector, Value::Vector(v)) => Ok(Range::Any.check_vector(name, v)?.extend(1.0)),
            (Self::Vector, Value::Color(c)) => Ok(check_color(name, c)?.with_w(1.0)),
            (Self::Color, Value::Vector(rgb)) => check_color(name, rgb.extend(1.0)),
            (Self::Color, Value::Color(color)) => check_color(name, color),
            (Self::Number, _) => Err(Error::invalid(name, "a number", value)),
            (Self::Vector, _) => Err(Error::invalid(name, "a vector {x, y, z}", value)),
            (Self::Color, _) => Err(Error::invalid(name, "a colour {r, g, b [, a]}", value)),
        }
    }

    fn unpack(self, packed: Vec4) -> Value {
        match self {
            Self::Number => Value::Number(packed.x.into()),
            Self::Vector => Value::Vector(packed.truncate()),
            Self::Color => Value::Color(packed),
        }
    }
}

/// A property that follows an input.
#[derive(Clone, Debug)]
pub struct Binding {
    pub target: Handle,
    pub property: Arc<str>,
    pub acceptance: Acceptance,
}

impl Binding {
    /// What the property is set to for a value of the input. A switch is on unless that is 0.
    pub fn value_for(&self, value: Value) -> Value {
        match (self.acceptance, value) {
            (Acceptance::Flag, Value::Number(x)) => Value::Bool(x != 0.0),
            _ => value,
        }
    }

    fn check(&self, input: &str, value: Value) -> Result<()> {
        self.acceptance.check(input, self.value_for(value))
    }
}

/// One input, for all rows.
#[derive(Clone, Debug)]
pub struct InputColumn {
    pub name: Arc<str>,
    pub kind: InputKind,
    default: Vec4,
    pub values: PerRow<Vec4>,
    pub bindings: Vec<Binding>,
    /// The rows whose bound properties have still to follow it.
    pub changed: RowSet,
}

impl InputColumn {
    pub fn value(&self, row: usize) -> Value {
        self.kind.unpack(self.values[row])
    }

    pub fn is_default(&self, row: usize) -> bool {
        self.values[row] == self.default
    }

    /// The value as it is kept, if the input and all that follow it can take it.
    #[inline(always)]
    pub fn accept(&self, value: Value) -> Result<Vec4> {
        let packed = self.kind.pack(&self.name, value)?;
        for binding in &self.bindings {
            binding.check(&self.name, self.kind.unpack(packed))?;
        }
        Ok(packed)
    }

    #[inline]
    pub fn store(&mut self, row: usize, packed: Vec4) {
        if !self.bindings.is_empty() && self.values[row] != packed {
            self.changed.set(row, true);
        }
        self.values[row] = packed;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// In the order in which they were declared.
    pub columns: Vec<InputColumn>,
}

impl Inputs {
    pub const NONE: &Self = &Self { columns: Vec::new() };

    #[inline(always)]
    pub fn find(&self, name: &str) -> Result<usize> {
        // Names are short, so a call of `memcmp` would cost more than the comparison.
        let is_named = |own: &str| {
            own.len() == name.len() && own.bytes().zip(name.bytes()).all(|(a, b)| a == b)
        };
        self.columns
            .iter()
            .position(|column| is_named(&column.name))
            .ok_or_else(|| self.unknown(name))
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let known: Vec<_> = self.columns.iter().map(|column| &*column.name).collect();
        Error::unknown("input", name, &known)
    }

    /// For a world of one row. A name that it has already keeps its value.
    pub fn declare(&mut self, name: &str, default: Value) -> Result<()> {
        let expected = "a number, a vector or a colour";
        let kind =
            InputKind::of(default).ok_or_else(|| Error::invalid("default", expected, default))?;
        if let Ok(known) = self.find(name) {
            return self.columns[known].kind.pack(&abridged(name), default).map(drop);
        }
        Error::check_limit(self.columns.len() + 1, MOST_INPUTS, "inputs")?;
        let default = kind.pack("default", default)?;
        self.columns.push(InputColumn {
            name: name.into(),
            kind,
            default,
            values: PerRow::from_buf([default]),
            bindings: Vec::new(),
            changed: RowSet::NONE,
        });
        Ok(())
    }

    /// For a world of one row. It takes the place of any other binding of that property.
    pub fn bind(&mut self, index: usize, binding: Binding) -> Result<()> {
        let column = &self.columns[index];
        Error::check_limit(column.bindings.len() + 1, MOST_BINDINGS, "bindings of an input")?;
        binding.check(&binding.property, column.value(0))?;
        binding.check(&binding.property, column.kind.unpack(column.default))?;
        let is_other =
            |known: &Binding| known.target != binding.target || known.property != binding.property;
        self.columns.iter_mut().for_each(|column| column.bindings.retain(is_other));
        self.columns[index].bindings.push(binding);
        self.columns[index].changed.set(0, true);
        Ok(())
    }

    pub fn reset(&mut self, row: usize) {
        self.columns.iter_mut().for_each(|column| column.store(row, column.default));
    }

    /// The same inputs, with no rows.
    pub fn empty_copy(&self) -> Self {
        let copy = |column: &InputColumn| InputColumn {
            name: column.name.clone(),
            values: PerRow::new(),
            bindings: column.bindings.clone(),
            changed: RowSet::NONE,
            ..*column
        };
        Self { columns: self.columns.iter().map(copy).collect() }
    }

    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        for (own, theirs) in self.columns.iter_mut().zip(&other.columns) {
            put(&mut own.values, to, theirs.values[from]);
            own.changed.set(to, theirs.changed.has(from));
        }
    }

    /// The rows in which some property has still to follow.
    pub fn changed(&self) -> RowSet {
        self.columns.iter().fold(RowSet::NONE, |rows, column| rows | column.changed)
    }

    pub fn of_row(&self, row: usize) -> impl Iterator<Item = Vec4> {
        self.columns.iter().map(move |column| column.values[row])
    }
}

stored!(
    enum InputKind {
        Number,
        Vector,
        Color,
    }
);
stored!(Binding { target, property, acceptance });
stored!(InputColumn { name, kind, default, values, bindings, changed });
stored!(Inputs { columns } where |inputs| inputs.columns.len() <= MOST_INPUTS);
