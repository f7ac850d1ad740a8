use glam::{DVec3, Vec3};

use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Spans, around,
};

/// A point. Alone it can only be a source, which sprays in all directions. It is also where a mesh
/// stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// Where it is.
    pub position: Vec3,
}

impl Point {
    /// At a place.
    pub fn new(position: Vec3) -> Self {
        Self { position }
    }
}

impl Properties for Point {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("position", &mut self.position)]
    }
}

impl Extent for Point {
    fn body(&self) -> Body {
        Body::Degenerate
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.position])
    }

    fn bounds(&self) -> Option<Bounds> {
        Some(Bounds::around(self.position, Vec3::ZERO))
    }
}

impl Collide for Point {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        point.distance(self.position)
    }

    #[inline(always)]
    fn spans(&self, _: &Ray) -> Spans {
        [None; 2]
    }

    fn escape_directions(&self, _: &Ray, _: DVec3) -> Vec<DVec3> {
        Vec::new()
    }
}

impl Sample for Point {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        (self.position, around(Vec3::Y, 1.0 - 2.0 * random.x, random.y))
    }
}

impl Outlined for Point {
    fn outline(&self) -> Outline {
        Outline::Quads(Vec::new())
    }
}
