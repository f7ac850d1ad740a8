//! The operations, each defined once for folding, for uniforms and for vector loops.

use glam::Vec3;

use crate::base::maths::{self, when};
use crate::base::noise;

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
}

impl Op {
    #[inline(always)]
    pub fn eval(self, a: f32, b: f32, c: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => a - (a / b).floor() * b,
            Self::Power => maths::pow(a, b),
            Self::Negate => -a,
            Self::Sin => maths::sin(a),
            Self::Cos => maths::cos(a),
            Self::Atan2 => maths::atan2(a, b),
            Self::Exp => maths::exp(a),
            Self::Log => maths::log(a),
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Min => maths::min(a, b),
            Self::Max => maths::max(a, b),
            Self::Less => when(a < b, 1.0),
            Self::LessOrEqual => when(a <= b, 1.0),
            Self::Equal => when(a == b, 1.0),
            Self::Select => {
                if a != 0.0 {
                    b
                } else {
                    c
                }
            }
            Self::Noise => noise::value(Vec3::new(a, b, c)),
        }
    }

    /// The commonest operations have loops of their own for an operand that all particles share.
    pub fn takes_scalars(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide)
    }
}
