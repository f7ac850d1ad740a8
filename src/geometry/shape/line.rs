use glam::{DVec3, Vec3};

use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Spans, around,
};

/// A straight line, which only a source can be. It sprays away from itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// One end.
    pub a: Vec3,
    /// The other.
    pub b: Vec3,
}

impl Line {
    /// From its ends.
    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self { a, b }
    }
}

impl Properties for Line {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("a", &mut self.a), Property::vector("b", &mut self.b)]
    }
}

impl Extent for Line {
    fn body(&self) -> Body {
        Body::Degenerate
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.a, &mut self.b])
    }

    fn bounds(&self) -> Option<Bounds> {
        Some(Bounds { min: self.a.min(self.b), max: self.a.max(self.b) })
    }
}

impl Collide for Line {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        point.distance(self.a.midpoint(self.b)) - self.a.distance(self.b) / 2.0
    }

    #[inline(always)]
    fn spans(&self, _: &Ray) -> Spans {
        [None; 2]
    }

    fn escape_directions(&self, _: &Ray, _: DVec3) -> Vec<DVec3> {
        Vec::new()
    }
}

impl Sample for Line {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let along = self.b.as_dvec3() - self.a.as_dvec3();
        // With no length, every direction is away from it.
        let (axis, cosine) = if self.a == self.b {
            (Vec3::Y, 1.0 - 2.0 * random.x)
        } else {
            (along.normalize().as_vec3(), 0.0)
        };
        (
            (self.a.as_dvec3() + along * f64::from(random.z)).as_vec3(),
            around(axis, cosine, random.y),
        )
    }
}

impl Outlined for Line {
    fn outline(&self) -> Outline {
        Outline::Quads(vec![[self.a, self.b, self.b, self.a]])
    }
}
