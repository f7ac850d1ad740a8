//! The curves and pictures that a kernel looks values up in.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::op::Op;
use crate::base::bitmap::Bitmap;
use crate::base::curve::Curve;
use crate::base::maths::{max, min};

#[derive(Clone, Debug)]
pub enum Table {
    Curve(Curve),
    Picture(Arc<dyn Bitmap>),
}

impl Table {
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Curve(a), Self::Curve(b)) => a.id == b.id,
            (Self::Picture(a), Self::Picture(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// A picture is counted where it was made.
    pub fn bytes(&self) -> usize {
        if let Self::Curve(curve) = self { curve.bytes() } else { 0 }
    }

    /// A curve at `u`, which is level beyond 0 and 1, or a picture at `(u, v)`.
    #[inline]
    pub fn at(&self, u: f32, v: f32) -> Vec4 {
        match self {
            Self::Curve(curve) => curve.at(min(max(u, 0.0), 1.0)),
            Self::Picture(picture) => {
                [0, 1, 2, 3].map(|channel| picture.view().sample(Vec2::new(u, v), channel)).into()
            }
        }
    }

    /// Any operation, for one value.
    pub fn evaluate(tables: &[Self], op: Op, [a, b, c]: [f32; 3]) -> f32 {
        match op {
            Op::Lookup(table, channel) => tables[usize::from(table)].at(a, b)[channel.into()],
            _ => op.eval(a, b, c),
        }
    }
}
