use glam::{DVec3, Vec3};

use super::axial::{Axis, check_ends, check_radii, circle_bounds, cylindrical, radii, ring_point};
use crate::base::error::Result;
use crate::base::maths::max;
use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans};

/// A cylinder, or a tube open at both ends where `inner` is above 0. As a source it sprays from
/// base to top.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cylinder {
    /// The centre of one end.
    pub base: Vec3,
    /// The centre of the other.
    pub top: Vec3,
    /// The radius of the bore.
    pub inner: f32,
    /// The radius of the outside.
    pub outer: f32,
}

impl Properties for Cylinder {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let [inner, outer] = radii(&mut self.inner, &mut self.outer);
        let base = Property::vector("base", &mut self.base);
        vec![base, Property::vector("top", &mut self.top), inner, outer]
    }

    fn check(&self) -> Result<()> {
        check_ends("top", self.top, self.base).and(check_radii(self.inner, self.outer))
    }
}

impl Extent for Cylinder {
    fn body(&self) -> Body {
        Body::round(self.inner, self.outer)
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.base, &mut self.top])
    }

    fn bounds(&self) -> Option<Bounds> {
        let axis = Axis::between(self.base, self.top).direction;
        let [base, top] = [self.base, self.top].map(|end| circle_bounds(end, axis, self.outer));
        Some(base.union(top))
    }
}

impl Collide for Cylinder {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let axis = Axis::between(self.base, self.top);
        let (height, r) = cylindrical(point - self.base, axis.direction.as_vec3());
        max(max(-height, height - axis.length as f32), max(r - self.outer, self.inner - r))
    }

    fn spans(&self, ray: &Ray) -> Spans {
        let axis = Axis::between(self.base, self.top);
        let (local, across) = axis.split(ray);
        let ends = Span::slab(&local, axis.direction, 0.0, axis.length);
        let solid = ends.and_then(|ends| Span::ball(&across, self.outer.into())?.overlap(ends));
        Span::hollowed(solid, || Span::ball(&across, self.inner.into()))
    }

    fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        Axis::between(self.base, self.top).escape_directions(ray, hit)
    }
}

impl Sample for Cylinder {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let axis = Axis::between(self.base, self.top).direction.as_vec3();
        let across = ring_point(axis, self.inner, self.outer, random.x, random.y);
        (self.base.lerp(self.top, random.z) + across, axis)
    }
}

impl Outlined for Cylinder {
    fn outline(&self) -> Outline {
        let axis = Axis::between(self.base, self.top);
        let inner = self.inner;
        let outer = self.outer;
        let top = axis.length as f32;
        let corners = [[inner, 0.0], [outer, 0.0], [outer, top], [inner, top], [inner, 0.0]];
        let strips = corners.windows(2).map(<[_]>::to_vec).collect();
        Outline::Lathe { origin: self.base, axis: axis.direction.as_vec3(), strips }
    }
}
