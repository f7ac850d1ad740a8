//! Named properties. A force or shape lists its own once, and the list serves its constructor,
//! `Get`, `Set`, its range checks and its page in the reference.

use std::fmt;

use glam::{DVec3, Vec3, Vec4};

use super::error::{Error, Result};
use super::handle::Handle;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder};

/// The value of a named property.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Nothing: no lifetime, no greatest radius, no particular system.
    None,
    /// A switch.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A point or a direction, or an opaque colour.
    Vector(Vec3),
    /// An sRGB colour with alpha.
    Color(Vec4),
    /// A particle system.
    Handle(Handle),
    /// One of the module's constants, such as `"COLLIDE"`.
    Constant(&'static str),
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<Vec3> for Value {
    fn from(vector: Vec3) -> Self {
        Self::Vector(vector)
    }
}

impl From<Vec4> for Value {
    fn from(color: Vec4) -> Self {
        Self::Color(color)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("nil"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(n) if *n == 0.0 || (1e-6..1e16).contains(&n.abs()) => n.fmt(f),
            Self::Number(n) => write!(f, "{n:e}"),
            Self::Vector(v) => write!(f, "{{{}, {}, {}}}", v.x, v.y, v.z),
            Self::Color(c) => write!(f, "{{{}, {}, {}, {}}}", c.x, c.y, c.z, c.w),
            Self::Handle(handle) => handle.fmt(f),
            Self::Constant(name) => write!(f, "dps.{name}"),
        }
    }
}

/// The double that prints as this float does, so that a script reads back the 0.1 that it set.
pub fn as_written(x: f32) -> f64 {
    x.to_string().parse().unwrap_or(x.into())
}

/// The numbers that a parameter accepts. None accepts what is not finite in 32 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    Any,
    NotNegative,
    Positive,
    Between(f32, f32),
}

impl Range {
    #[inline]
    pub fn contains(self, x: f32) -> bool {
        x.is_finite()
            && match self {
                Self::Any => true,
                Self::NotNegative => x >= 0.0,
                Self::Positive => x > 0.0,
                Self::Between(low, high) => (low..=high).contains(&x),
            }
    }

    #[inline]
    pub fn check(self, name: &str, x: f32) -> Result<f32> {
        if self.contains(x) { Ok(x) } else { Err(Error::invalid(name, self, x)) }
    }

    /// Checks a double by how it rounds to a float, and keeps its precision.
    #[inline]
    pub fn check_wide(self, name: &str, x: f64) -> Result<f64> {
        if self.contains(x as f32) {
            Ok(x)
        } else {
            Err(Error::invalid(name, self, Value::from(x)))
        }
    }

    #[inline]
    pub fn check_vector(self, name: &str, v: Vec3) -> Result<Vec3> {
        if v.to_array().iter().all(|x| self.contains(*x)) {
            return Ok(v);
        }
        Err(Error::invalid(name, format!("{self} on each axis"), Value::from(v)))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("a number that is finite in 32 bits"),
            Self::NotNegative => f.write_str("a number of 0 or more"),
            Self::Positive => f.write_str("a number above 0"),
            Self::Between(low, high) => write!(f, "a number from {low} to {high}"),
        }
    }
}

/// Gives it with length 1.
pub fn check_direction(name: &str, direction: Vec3) -> Result<DVec3> {
    let unit = Range::Any.check_vector(name, direction)?.as_dvec3().try_normalize();
    unit.ok_or_else(|| Error::invalid(name, "a direction other than zero", Value::from(direction)))
}

/// Refuses a negative channel. Alpha above 1 is merely opaque, as in OpenGL.
pub fn check_color(name: &str, color: Vec4) -> Result<Vec4> {
    if color.to_array().iter().all(|x| Range::NotNegative.contains(*x)) {
        return Ok(color.with_w(color.w.min(1.0)));
    }
    Err(Error::invalid(name, "a colour with no channel below 0", Value::from(color)))
}

/// The channels of `"#rrggbb"` or `"#rrggbbaa"`.
#[cfg(feature = "lua")]
pub fn hex_color(text: &[u8]) -> Option<Vec4> {
    let digits = text.strip_prefix(b"#").filter(|digits| matches!(digits.len(), 6 | 8))?;
    let mut color = Vec4::ONE;
    for (channel, pair) in digits.chunks(2).enumerate() {
        let digit = |at: usize| char::from(pair[at]).to_digit(16);
        color[channel] = (16 * digit(0)? + digit(1)?) as f32 / 255.0;
    }
    Some(color)
}

/// Where a property lives, and what it accepts.
#[derive(Debug)]
pub enum Slot<'a> {
    Number(&'a mut f32, Range),
    /// A number that needs more than 32 bits of precision.
    Wide(&'a mut f64, Range),
    /// A number, or infinity for "none".
    Bound(&'a mut f32, Range),
    WideBound(&'a mut f64, Range),
    Vector(&'a mut Vec3, Range),
    /// A vector other than zero.
    Direction(&'a mut Vec3),
    Color(&'a mut [f32; 4]),
    /// A colour with no alpha.
    Rgb(&'a mut Vec3),
    Flag(&'a mut bool),
    /// A whole number of 32 bits.
    Bits(&'a mut u32),
    System(&'a mut Option<Handle>),
}

/// A negative number is taken as two's complement, so that Lua's `~2` is a mask.
fn bits_of(number: f64) -> Option<u32> {
    let fits = number.fract() == 0.0 && (f64::from(i32::MIN)..=u32::MAX.into()).contains(&number);
    fits.then_some(number as i64 as u32)
}

/// What a [`Slot`] accepts, without its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Acceptance {
    Number(Range),
    Vector(Range),
    Direction,
    Color,
    Flag,
    Bits,
}

impl Acceptance {
    /// `None` for a slot that takes a handle.
    pub fn of(slot: &Slot) -> Option<Self> {
        Some(match slot {
            Slot::Number(_, range) | Slot::Bound(_, range) => Self::Number(*range),
            Slot::Wide(_, range) | Slot::WideBound(_, range) => Self::Number(*range),
            Slot::Vector(_, range) => Self::Vector(*range),
            Slot::Direction(_) => Self::Direction,
            Slot::Color(_) | Slot::Rgb(_) => Self::Color,
            Slot::Flag(_) => Self::Flag,
            Slot::Bits(_) => Self::Bits,
            Slot::System(_) => return None,
        })
    }

    /// Refuses what such a slot would, and calls it `name`.
    pub fn check(self, name: &str, value: Value) -> Result<()> {
        let mut vector = Vec3::ZERO;
        let slot = match self {
            Self::Number(range) => Slot::Number(&mut 0.0, range),
            Self::Vector(range) => Slot::Vector(&mut vector, range),
            Self::Direction => Slot::Direction(&mut vector),
            Self::Color => Slot::Color(&mut [0.0; 4]),
            Self::Flag => Slot::Flag(&mut false),
            Self::Bits => Slot::Bits(&mut 0),
        };
        Property::new(name, slot).set(value)
    }
}

/// How a property is given to the Lua constructor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// By name, in a table after the other arguments.
    InOptions,
    /// Only through `Set`.
    Later,
}

#[derive(Debug)]
pub struct Property<'a> {
    pub name: &'a str,
    pub slot: Slot<'a>,
    pub presence: Presence,
}

impl<'a> Property<'a> {
    pub fn new(name: &'a str, slot: Slot<'a>) -> Self {
        Self { name, slot, presence: Presence::Required }
    }

    pub fn number(name: &'a str, place: &'a mut f32, range: Range) -> Self {
        Self::new(name, Slot::Number(place, range))
    }

    pub fn vector(name: &'a str, place: &'a mut Vec3) -> Self {
        Self::new(name, Slot::Vector(place, Range::Any))
    }

    pub fn direction(name: &'a str, place: &'a mut Vec3) -> Self {
        Self::new(name, Slot::Direction(place))
    }

    pub fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    pub fn later(self) -> Self {
        Self { presence: Presence::Later, ..self }
    }

    pub fn get(&self) -> Value {
        match &self.slot {
            Slot::Bound(x, _) if **x == f32::INFINITY => Value::None,
            Slot::Number(x, _) | Slot::Bound(x, _) => Value::Number((**x).into()),
            Slot::WideBound(x, _) if **x == f64::INFINITY => Value::None,
            Slot::Wide(x, _) | Slot::WideBound(x, _) => Value::Number(**x),
            Slot::Vector(v, _) | Slot::Direction(v) | Slot::Rgb(v) => Value::Vector(**v),
            Slot::Color(color) => Value::Color((**color).into()),
            Slot::Flag(flag) => Value::Bool(**flag),
            Slot::Bits(bits) => Value::Number((**bits).into()),
            Slot::System(system) => system.map_or(Value::None, Value::Handle),
        }
    }

    pub fn set(&mut self, value: Value) -> Result<()> {
        let name = self.name;
        match (&mut self.slot, value) {
            (Slot::Number(place, range) | Slot::Bound(place, range), Value::Number(x)) => {
                **place = range.check_wide(name, x)? as f32;
            }
            (Slot::WideBound(place, _), Value::None | Value::Bool(false)) => {
                **place = f64::INFINITY
            }
            (Slot::Wide(place, range) | Slot::WideBound(place, range), Value::Number(x)) => {
                **place = range.check_wide(name, x)?
            }
            (Slot::Bound(place, _), Value::None | Value::Bool(false)) => **place = f32::INFINITY,
            (Slot::Vector(place, range), Value::Vector(v)) => {
                **place = range.check_vector(name, v)?;
            }
            (Slot::Direction(place), Value::Vector(v)) if v != Vec3::ZERO => {
                **place = Range::Any.check_vector(name, v)?;
            }
            (Slot::Color(place), Value::Vector(rgb)) => {
                **place = check_color(name, rgb.extend(1.0))?.into()
            }
            (Slot::Color(place), Value::Color(rgba)) => **place = check_color(name, rgba)?.into(),
            (Slot::Rgb(place), Value::Vector(rgb)) => {
                **place = check_color(name, rgb.extend(1.0))?.truncate()
            }
            (Slot::Rgb(place), Value::Color(rgba)) => **place = check_color(name, rgba)?.truncate(),
            (Slot::Flag(place), Value::Bool(flag)) => **place = flag,
            (Slot::Bits(place), Value::Number(n)) if let Some(bits) = bits_of(n) => **place = bits,
            (Slot::System(place), Value::None | Value::Bool(false)) => **place = None,
            (Slot::System(place), Value::Handle(system)) => **place = Some(system),
            (Slot::System(place), Value::Number(n)) if n.fract() == 0.0 => {
                **place = Some(Handle(n as u64));
            }
            _ => return Err(Error::invalid(name, self.expected(), value)),
        }
        Ok(())
    }

    pub fn expected(&self) -> String {
        match &self.slot {
            Slot::Number(_, range) | Slot::Wide(_, range) => range.to_string(),
            Slot::Bound(_, range) | Slot::WideBound(_, range) => {
                format!("{range}, or false for none")
            }
            Slot::Vector(..) => "a vector {x, y, z}".into(),
            Slot::Direction(_) => "a direction {x, y, z} other than zero".into(),
            Slot::Color(_) | Slot::Rgb(_) => "a colour {r, g, b [, a]}".into(),
            Slot::Flag(_) => "true or false".into(),
            Slot::Bits(_) => "a whole number of 32 bits".into(),
            Slot::System(_) if self.name == "gas" => "a gas".into(),
            Slot::System(_) => "a particle system, or false for any".into(),
        }
    }
}

/// Something with named properties.
pub trait Properties {
    /// In the order of the Lua constructor's parameters.
    fn properties(&mut self) -> Vec<Property<'_>>;

    /// The rules that involve more than one property.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn validate(&mut self) -> Result<()> {
        for mut property in self.properties() {
            property.set(property.get())?;
        }
        self.check()
    }
}

/// The items of a list are properties of their own, with names like `hits[2]`. Gives the two parts of such.
pub fn list_item(name: &str) -> Option<(&str, usize)> {
    let (list, index) = name.strip_suffix(']')?.split_once('[')?;
    Some((list, index.parse::<u16>().ok()?.into()))
}

pub fn read(properties: &[Property]) -> Vec<(String, Value)> {
    properties.iter().map(|property| (property.name.into(), property.get())).collect()
}

/// Stops at the first change that is refused, so callers work on a copy.
pub fn write(mut properties: Vec<Property>, changes: &[(&str, Value)]) -> Result<()> {
    for (name, value) in changes {
        let Some(property) = properties.iter_mut().find(|property| property.name == *name) else {
            let known: Vec<_> = properties.iter().map(|property| property.name).collect();
            return Err(Error::unknown("property", name, &known));
        };
        property.set(*value)?;
    }
    Ok(())
}

stored!(
    enum Range {
        Any,
        NotNegative,
        Positive,
        Between(low, high),
    }
);
stored!(
    enum Acceptance {
        Number(range),
        Vector(range),
        Direction,
        Color,
        Flag,
        Bits,
    }
);

/// Stores the values of all that something has, in order.
#[cfg(feature = "lua")]
pub fn put_all(own: &mut dyn Properties, encoder: &mut Encoder) {
    for property in own.properties() {
        match property.slot {
            Slot::Number(number, _) | Slot::Bound(number, _) => encoder.put(number),
            Slot::Wide(number, _) | Slot::WideBound(number, _) => encoder.put(number),
            Slot::Vector(vector, _) | Slot::Direction(vector) | Slot::Rgb(vector) => {
                encoder.put(vector)
            }
            Slot::Color(color) => encoder.put(color),
            Slot::Flag(flag) => encoder.put(flag),
            Slot::Bits(bits) => encoder.put(bits),
            Slot::System(system) => encoder.put(system),
        }
    }
}

/// The way back from [`put_all`]. Each must be in its range.
#[cfg(feature = "lua")]
pub fn take_all(own: &mut dyn Properties, decoder: &mut Decoder) -> Result<()> {
    for mut property in own.properties() {
        match &mut property.slot {
            Slot::Number(number, _) | Slot::Bound(number, _) => **number = decoder.take()?,
            Slot::Wide(number, _) | Slot::WideBound(number, _) => **number = decoder.take()?,
            Slot::Vector(vector, _) | Slot::Direction(vector) | Slot::Rgb(vector) => {
                **vector = decoder.take()?
            }
            Slot::Color(color) => **color = decoder.take()?,
            Slot::Flag(flag) => **flag = decoder.take()?,
            Slot::Bits(bits) => **bits = decoder.take()?,
            Slot::System(system) => **system = decoder.take()?,
        }
        decoder.check(property.set(property.get()).is_ok(), property.name)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_judged_as_the_float_that_it_becomes() {
        assert!(Range::Any.check_wide("x", 1e300).is_err());
        assert!(Range::Positive.check_wide("mass", 1e-300).is_err());
        let error = Range::Between(0.0, 1.0).check("friction", 1.5).unwrap_err();
        assert_eq!(error.to_string(), "friction: expected a number from 0 to 1, got 1.5");
    }
}
