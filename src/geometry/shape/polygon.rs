//! The flat shapes with straight edges, which differ only in their corners.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::maths::max;
use crate::base::property::{Properties, Property, Value};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans, seam,
};

/// A parallelogram. As a source it sprays along `u × v`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rectangle {
    /// One corner.
    pub origin: Vec3,
    /// One side, from that corner.
    pub u: Vec3,
    /// The other side, which need not be square to the first.
    pub v: Vec3,
}

/// A triangle. As a source it sprays along `(b - a) × (c - a)`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Triangle {
    /// The first corner.
    pub a: Vec3,
    /// The second corner.
    pub b: Vec3,
    /// The third corner.
    pub c: Vec3,
}

impl Properties for Rectangle {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::vector("origin", &mut self.origin),
            Property::direction("u", &mut self.u),
            Property::direction("v", &mut self.v),
        ]
    }

    fn check(&self) -> Result<()> {
        check_area(self, "v", "a side that is not parallel to u", self.v)
    }
}

impl Properties for Triangle {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let corners = [("a", &mut self.a), ("b", &mut self.b), ("c", &mut self.c)];
        corners.map(|(name, corner)| Property::vector(name, corner)).into()
    }

    fn check(&self) -> Result<()> {
        check_area(self, "c", "a corner off the line through a and b", self.c)
    }
}

pub trait Polygon: Properties + Copy {
    /// How many of `corners` it has; a triangle repeats its first.
    const SIDES: usize;

    /// Anticlockwise about the normal.
    fn corners(&self) -> [DVec3; 4];

    fn moving_points(&mut self) -> Points<'_>;

    #[inline(always)]
    fn sides(&self) -> (DVec3, DVec3) {
        let corners = self.corners();
        (corners[1] - corners[0], corners[Self::SIDES - 1] - corners[0])
    }

    #[inline(always)]
    fn normal(&self) -> DVec3 {
        let (u, v) = self.sides();
        u.cross(v).normalize()
    }

    /// An edge's start, and the edge.
    #[inline(always)]
    fn edge(&self, index: usize) -> (DVec3, DVec3) {
        let corners = self.corners();
        (corners[index], corners[(index + 1) % 4] - corners[index])
    }
}

impl Polygon for Rectangle {
    const SIDES: usize = 4;

    #[inline(always)]
    fn corners(&self) -> [DVec3; 4] {
        let origin = self.origin.as_dvec3();
        let u = self.u.as_dvec3();
        let v = self.v.as_dvec3();
        [origin, origin + u, origin + u + v, origin + v]
    }

    fn moving_points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.origin])
    }
}

impl Polygon for Triangle {
    const SIDES: usize = 3;

    #[inline(always)]
    fn corners(&self) -> [DVec3; 4] {
        [self.a.as_dvec3(), self.b.as_dvec3(), self.c.as_dvec3(), self.a.as_dvec3()]
    }

    fn moving_points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.a, &mut self.b, &mut self.c])
    }
}

fn check_area(polygon: &impl Polygon, name: &str, expected: &str, given: Vec3) -> Result<()> {
    let (u, v) = polygon.sides();
    // Sides that are parallel but for rounding count as parallel.
    if u.cross(v).length() > 2e-7 * u.length() * v.length() {
        return Ok(());
    }
    Err(Error::invalid(name, expected, Value::from(given)))
}

impl<P: Polygon> Extent for P {
    fn body(&self) -> Body {
        Body::Flat
    }

    fn points(&mut self) -> Points<'_> {
        self.moving_points()
    }

    fn bounds(&self) -> Option<Bounds> {
        let corners = self.corners().map(|corner| Bounds::around(corner.as_vec3(), Vec3::ZERO));
        corners.into_iter().reduce(Bounds::union)
    }
}

impl<P: Polygon> Collide for P {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let normal = self.normal();
        let mut distance = (point - self.corners()[0].as_vec3()).dot(normal.as_vec3()).abs();
        for index in 0..P::SIDES {
            let (start, edge) = self.edge(index);
            let outward = edge.cross(normal).normalize().as_vec3();
            distance = max(distance, (point - start.as_vec3()).dot(outward));
        }
        distance
    }

    #[inline(always)]
    fn spans(&self, ray: &Ray) -> Spans {
        let normal = self.normal();
        let [a, b, c, d] = self.corners();
        let seam = seam(a.abs().max(b.abs()).max(c.abs()).max(d.abs()));
        let within = |point: DVec3, (start, edge): (DVec3, DVec3)| {
            let outward = edge.cross(normal);
            let beyond = outward.dot(point - start);
            if beyond <= 0.0 {
                return true;
            }
            let length = edge.length();
            let starts_over = outward.dot(ray.origin - start) <= seam * length;
            // A hair of overlap is always needed, for the rounding of this very test.
            let overlap = if starts_over { seam } else { 1e-6 * seam };
            beyond <= overlap * length
        };
        let covers = |point| (0..P::SIDES).all(|index| within(point, self.edge(index)));
        Span::sheet(ray, self.corners()[0], normal, covers)
    }

    fn escape_directions(&self, ray: &Ray, _: DVec3) -> Vec<DVec3> {
        let edges = (0..P::SIDES).map(|index| self.edge(index));
        edges.map(|(start, edge)| ray.turn_past(start, edge)).collect()
    }
}

impl<P: Polygon> Sample for P {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let (u, v) = self.sides();
        let folded = P::SIDES == 3 && random.x + random.y > 1.0;
        let share = if folded { 1.0 - random } else { random }.as_dvec3();
        ((self.corners()[0] + u * share.x + v * share.y).as_vec3(), self.normal().as_vec3())
    }
}

impl<P: Polygon> Outlined for P {
    fn outline(&self) -> Outline {
        Outline::Quads(vec![self.corners().map(|corner| corner.as_vec3())])
    }
}
