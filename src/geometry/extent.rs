//! Where a shape is, and what it is made of.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::bounds::Bounds;

/// What a shape is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Solid,
    /// A curved surface with no thickness.
    Shell,
    Flat,
    /// A point or a line, which only a source can be.
    Degenerate,
}

impl Body {
    pub(super) fn round(inner: f32, outer: f32) -> Self {
        match inner == outer {
            true if outer == 0.0 => Self::Degenerate,
            true => Self::Shell,
            false => Self::Solid,
        }
    }
}

/// The points that move with a shape. No shape has more than three.
pub type Points<'a> = ArrayVec<&'a mut Vec3, 3>;

pub trait Extent {
    /// Whether `bounds` is sure to give a box.
    const BOUNDED: bool = true;

    fn body(&self) -> Body;

    /// The points that move with it. The first is the one that `MoveTo` places.
    fn points(&mut self) -> Points<'_>;

    /// `None` if it is unbounded.
    fn bounds(&self) -> Option<Bounds>;
}
