//! The shapes, a file each, and [`Shape`], which is any one of them.
//!
//! Each has named properties, and implements [`Extent`], [`Collide`], [`Sample`] and [`Outlined`].

mod axial;
mod cone;
mod cube;
mod cylinder;
mod disc;
mod line;
mod plane;
mod point;
mod polygon;
mod sphere;

use glam::{DVec3, Vec3};

pub use self::cone::Cone;
pub use self::cube::Cube;
pub use self::cylinder::Cylinder;
pub use self::disc::Disc;
pub use self::line::Line;
pub use self::plane::Plane;
pub use self::point::Point;
pub use self::polygon::{Rectangle, Triangle};
pub use self::sphere::Sphere;
use super::extent::Points;
use super::{Body, Bounds, Collide, Extent, Funnel, Outline, Outlined, Ray, Sample, Spans};
use crate::base::error::Result;
use crate::base::property::{Properties, Property};
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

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

        /// One of each kind, in the order of their numbers in a saved scene.
        #[cfg(feature = "lua")]
        const KINDS: &[fn() -> Shape] = &[$(|| $name::default().into()),+];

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

shapes!(Sphere, Plane, Rectangle, Triangle, Disc, Cone, Cylinder, Cube, Line, Point);

impl Properties for Shape {
    fn properties(&mut self) -> Vec<Property<'_>> {
        with_shape!(self, |shape| shape.properties())
    }

    fn check(&self) -> Result<()> {
        with_shape!(self, |shape| shape.check())
    }
}

impl Extent for Shape {
    const BOUNDED: bool = false;

    fn body(&self) -> Body {
        with_shape!(self, |shape| shape.body())
    }

    fn points(&mut self) -> Points<'_> {
        with_shape!(self, |shape| shape.points())
    }

    fn bounds(&self) -> Option<Bounds> {
        with_shape!(self, |shape| shape.bounds())
    }
}

impl Collide for Shape {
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

    fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        with_shape!(self, |shape| shape.escape_directions(ray, hit))
    }
}

impl Sample for Shape {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        with_shape!(self, |shape| shape.sample(random))
    }
}

impl Outlined for Shape {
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

    /// The way that a birth at a point of it heads.
    pub(crate) fn heading_at(&self, point: Vec3) -> Vec3 {
        match self {
            Self::Sphere(sphere) => (point - sphere.center).normalize_or_zero(),
            Self::Cone(cone) => (point - cone.apex).normalize_or_zero(),
            _ => self.sample(Vec3::splat(0.5)).1,
        }
    }

    /// Whether a point is strictly inside the material.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        let spans = self.spans(&Ray { origin: point, delta: DVec3::new(0.48, 0.6, 0.64) });
        spans.iter().flatten().any(|span| span.enter.t < 0.0 && span.exit.t > 0.0)
    }
}

#[cfg(feature = "lua")]
impl Stored for Shape {
    fn put(&self, encoder: &mut Encoder) {
        let is_alike =
            |make: &fn() -> Self| std::mem::discriminant(&make()) == std::mem::discriminant(self);
        encoder.put(&KINDS.iter().position(is_alike).unwrap_or_default());
        crate::base::property::put_all(&mut { *self }, encoder);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut shape =
            KINDS.get(decoder.take::<usize>()?).ok_or_else(|| decoder.unsound("shape"))?();
        crate::base::property::take_all(&mut shape, decoder)?;
        decoder.check(shape.check().is_ok(), "shape").map(|()| shape)
    }
}
