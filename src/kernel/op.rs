//! The operations, each defined once for plain numbers, folding, uniforms and vector loops.

use glam::Vec3;

use super::real::Real;
use crate::base::handle::Handle;
use crate::base::{curl, noise};

/// Truth is 1 and falsehood 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Negate,
    Sin,
    Cos,
    Atan2,
    Exp,
    Log,
    Sqrt,
    Abs,
    Floor,
    Min,
    Max,
    Less,
    LessOrEqual,
    Equal,
    Select,
    Noise,
    /// One axis of the curl noise.
    Curl(u8),
    /// One channel of one of the graph's tables, which
    /// [`Table::evaluate`](super::table::Table::evaluate) reads.
    Lookup(u8, u8),
    /// One of the six numbers that a gas has at a point. Only a running kernel can tell.
    Gas(Handle, u8),
}

#[inline(always)]
fn choose<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

impl Op {
    #[inline(always)]
    pub fn eval<T: Real>(self, a: T, b: T, c: T) -> T {
        let zero = T::from(0.0);
        let one = T::from(1.0);
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => a - (a / b).floor() * b,
            Self::Power => T::pow(a, b),
            Self::Negate => -a,
            Self::Sin => T::sin(a),
            Self::Cos => T::cos(a),
            Self::Atan2 => T::atan2(a, b),
            Self::Exp => T::exp(a),
            Self::Log => T::log(a),
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Min => choose(b < a, b, a),
            Self::Max => choose(b > a, b, a),
            Self::Less => choose(a < b, one, zero),
            Self::LessOrEqual => choose(a <= b, one, zero),
            Self::Equal => choose(a == b, one, zero),
            Self::Select => choose(a != zero, b, c),
            Self::Noise => noise::value(Vec3::new(a.narrow(), b.narrow(), c.narrow())).into(),
            Self::Curl(axis) => {
                curl::along(axis.into(), Vec3::new(a.narrow(), b.narrow(), c.narrow())).into()
            }
            Self::Lookup(..) | Self::Gas(..) => {
                unreachable!("{self:?} needs more than its operands")
            }
        }
    }

    /// The commonest operations have loops of their own for an operand that all particles share.
    pub fn takes_scalars(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide)
    }
}
