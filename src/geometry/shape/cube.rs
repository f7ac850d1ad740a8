use glam::{DVec3, Vec3};

use crate::base::maths::max;
use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans};

/// An axis-aligned box. As a source it sprays along +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cube {
    /// Any corner.
    pub a: Vec3,
    /// The opposite corner.
    pub b: Vec3,
}

impl Cube {
    #[inline(always)]
    fn extent(&self) -> Bounds {
        Bounds { min: self.a.min(self.b), max: self.a.max(self.b) }
    }

    fn corner(&self, index: usize) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| [self.a, self.b][index >> axis & 1][axis]))
    }
}

impl Properties for Cube {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![Property::vector("a", &mut self.a), Property::vector("b", &mut self.b)]
    }
}

impl Extent for Cube {
    fn body(&self) -> Body {
        match self.a.cmpeq(self.b).bitmask().count_ones() {
            0 => Body::Solid,
            1 => Body::Flat,
            _ => Body::Degenerate,
        }
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.a, &mut self.b])
    }

    fn bounds(&self) -> Option<Bounds> {
        Some(self.extent())
    }
}

impl Collide for Cube {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let below = self.extent().min - point;
        let above = point - self.extent().max;
        max(max(max(below.x, above.x), max(below.y, above.y)), max(below.z, above.z))
    }

    #[inline(always)]
    fn spans(&self, ray: &Ray) -> Spans {
        [Span::within(ray, self.extent().min.as_dvec3(), self.extent().max.as_dvec3()), None]
    }

    fn escape_directions(&self, ray: &Ray, _: DVec3) -> Vec<DVec3> {
        let edges = (0..8).flat_map(|corner| (0..3).map(move |axis| (corner, axis)));
        let edges = edges.filter(|(corner, axis)| corner >> axis & 1 == 0);
        let way = |(corner, axis): (usize, usize)| {
            ray.turn_past(self.corner(corner).as_dvec3(), DVec3::AXES[axis])
        };
        edges.map(way).collect()
    }
}

impl Sample for Cube {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        (self.a + (self.b - self.a) * random, Vec3::Y)
    }
}

impl Outlined for Cube {
    fn outline(&self) -> Outline {
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Outline::Quads(faces.map(|face| face.map(|corner| self.corner(corner))).to_vec())
    }
}
