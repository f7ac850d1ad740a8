//! Shapes, and indexes of space. A shape answers the questions of [`Geometry`] in its own file,
//! and knows nothing of what is done with the answers.

pub mod index;
mod ray;
pub mod shape;
#[cfg(test)]
pub mod tests;

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};

pub use self::index::bvh::Bvh;
pub use self::index::grid::Grid;
pub use self::index::mass_tree::{MassTree, PointMass};
pub use self::index::neighbors::NeighborGrid;
pub use self::ray::{Crossing, Face, Ray, Span, Spans, seam};
pub use self::shape::cone::Cone;
pub use self::shape::cube::Cube;
pub use self::shape::cylinder::Cylinder;
pub use self::shape::disc::Disc;
pub use self::shape::plane::Plane;
pub use self::shape::polygon::{Rectangle, Triangle};
pub use self::shape::sphere::Sphere;
use crate::base::error::{Error, Result};
use crate::base::maths;
use crate::base::property::{Properties, Property, Range};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(center: Vec3, reach: Vec3) -> Self {
        Self { min: center - reach, max: center + reach }
    }

    /// Round the centres of some numbered boxes.
    pub fn of_centers(boxes: &[(u32, Self)]) -> Self {
        let centers = boxes.iter().map(|(_, bounds)| Self::around(bounds.center(), Vec3::ZERO));
        centers.fold(Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY }, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn shifted(self, by: Vec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn widened(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn center(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}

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
    fn round(inner: f32, outer: f32) -> Self {
        match inner == outer {
            true if outer == 0.0 => Self::Degenerate,
            true => Self::Shell,
            false => Self::Solid,
        }
    }
}

/// The questions that sources, colliders, killers and obstacles ask of a shape.
pub trait Geometry: Properties + Copy {
    /// Whether `bounds` is sure to give a box.
    const BOUNDED: bool = true;

    fn body(&self) -> Body;

    /// The points that move with it. The first is the one that `MoveTo` places.
    fn points(&mut self) -> Vec<&mut Vec3>;

    /// `None` if it has no end.
    fn bounds(&self) -> Option<Bounds>;

    /// No more than the distance to its surface, and negative inside. Runs in vector loops.
    fn distance(&self, point: Vec3) -> f32;

    /// The square of the most that `distance` can change over a displacement.
    #[inline(always)]
    fn reach_squared(&self, displacement: Vec3) -> f32 {
        displacement.length_squared()
    }

    /// Where a line runs through its material.
    fn spans(&self, ray: &Ray) -> Spans;

    /// The tip that its concave wall narrows to, if any. `inverted` swaps its inside and outside.
    fn funnel(&self, _inverted: bool) -> Option<Funnel> {
        None
    }

    /// Maps the unit cube evenly onto its material: a place of birth, and a heading from there.
    fn sample(&self, random: Vec3) -> (Vec3, Vec3);

    /// Directions in which a ray that hits it at `hit` might turn to get past.
    fn ways_past(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3>;

    /// The surface as a lathe or as quadrilaterals, for drawing.
    fn outline(&self) -> Outline;
}

/// Free space that narrows to a point.
pub struct Funnel {
    pub tip: DVec3,
    /// Of unit length, from the tip into the free space.
    pub axis: DVec3,
    /// Of the angle between the axis and the wall.
    pub sine: f64,
}

/// A shape's surface, in a form that is easy to turn into triangles or lines.
pub enum Outline {
    /// Strips of `(radius, height)` points, spun round `axis` through `origin`.
    Lathe {
        origin: Vec3,
        axis: Vec3,
        strips: Vec<Vec<[f32; 2]>>,
    },
    Quads(Vec<[Vec3; 4]>),
}

macro_rules! shapes {
    ($($name:ident),+) => {
        /// Any of the shapes that an object can have.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Shape {
            $(#[doc = concat!("A [`", stringify!($name), "`].")] $name($name)),+
        }

        $(impl From<$name> for Shape {
            fn from(shape: $name) -> Self {
                Self::$name(shape)
            }
        })+

        /// Evaluates an expression for the concrete shape inside a [`Shape`].
        macro_rules! with_shape {
            ($shape:expr, |$concrete:ident| $body:expr) => {
                match $shape {
                    $($crate::geometry::Shape::$name($concrete) => $body),+
                }
            };
        }
        pub(crate) use with_shape;
    };
}

shapes!(Sphere, Plane, Rectangle, Triangle, Disc, Cone, Cylinder, Cube);

impl Properties for Shape {
    fn properties(&mut self) -> Vec<Property<'_>> {
        with_shape!(self, |shape| shape.properties())
    }

    fn check(&self) -> Result<()> {
        with_shape!(self, |shape| shape.check())
    }
}

impl Geometry for Shape {
    const BOUNDED: bool = false;

    fn body(&self) -> Body {
        with_shape!(self, |shape| shape.body())
    }

    fn points(&mut self) -> Vec<&mut Vec3> {
        with_shape!(self, |shape| shape.points())
    }

    fn bounds(&self) -> Option<Bounds> {
        with_shape!(self, |shape| shape.bounds())
    }

    #[inline]
    fn distance(&self, point: Vec3) -> f32 {
        with_shape!(self, |shape| shape.distance(point))
    }

    #[inline]
    fn reach_squared(&self, displacement: Vec3) -> f32 {
        with_shape!(self, |shape| shape.reach_squared(displacement))
    }

    #[inline]
    fn spans(&self, ray: &Ray) -> Spans {
        with_shape!(self, |shape| shape.spans(ray))
    }

    fn funnel(&self, inverted: bool) -> Option<Funnel> {
        with_shape!(self, |shape| shape.funnel(inverted))
    }

    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        with_shape!(self, |shape| shape.sample(random))
    }

    fn ways_past(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        with_shape!(self, |shape| shape.ways_past(ray, hit))
    }

    fn outline(&self) -> Outline {
        with_shape!(self, |shape| shape.outline())
    }
}

impl Shape {
    pub(crate) fn anchor(mut self) -> Vec3 {
        *self.points()[0]
    }

    pub(crate) fn shifted(mut self, by: DVec3) -> Self {
        for point in self.points() {
            *point = (point.as_dvec3() + by).as_vec3();
        }
        self
    }

    /// Whether a point is strictly inside the material.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        let spans = self.spans(&Ray { origin: point, delta: DVec3::new(0.48, 0.6, 0.64) });
        spans.iter().flatten().any(|span| span.enter.t < 0.0 && span.exit.t > 0.0)
    }
}

/// Normalises in 64 bits, where no finite vector overflows or underflows.
#[inline(always)]
pub fn unit(v: Vec3) -> Vec3 {
    v.as_dvec3().normalize().as_vec3()
}

/// The direction that is `turns` round `axis`, at an angle from it with this cosine.
#[inline(always)]
pub fn around(axis: Vec3, cosine: f32, turns: f32) -> Vec3 {
    let (u, v) = axis.any_orthonormal_pair();
    let sine = maths::max(1.0 - cosine * cosine, 0.0).sqrt();
    axis * cosine + (u * maths::cos(turns * TAU) + v * maths::sin(turns * TAU)) * sine
}

fn radii<'a>(inner: &'a mut f32, outer: &'a mut f32) -> [Property<'a>; 2] {
    [("inner", inner), ("outer", outer)]
        .map(|(name, r)| Property::number(name, r, Range::NotNegative))
}

fn check_radii(inner: f32, outer: f32) -> Result<()> {
    if inner > outer {
        return Err(Error::invalid("inner", format!("at most outer, which is {outer}"), inner));
    }
    Ok(())
}
