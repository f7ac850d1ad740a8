use glam::{DVec3, Vec3};

use super::axial::{Axis, check_ends, check_radii, circle_bounds, cylindrical, radii, ring_point};
use crate::base::error::Result;
use crate::base::maths::{max, square};
use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Crossing, Extent, Face, Funnel, Outline, Outlined, Ray, Sample, Span,
    Spans, unit,
};

/// A cone, hollow and open at the base where `inner` is above 0. As a source it sprays away from
/// the apex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cone {
    /// The centre of its base.
    pub base: Vec3,
    /// Its tip.
    pub apex: Vec3,
    /// The radius of the hollow, at the base.
    pub inner: f32,
    /// The radius of the outside, at the base.
    pub outer: f32,
}

impl Properties for Cone {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let [inner, outer] = radii(&mut self.inner, &mut self.outer);
        let base = Property::vector("base", &mut self.base);
        vec![base, Property::vector("apex", &mut self.apex), inner, outer]
    }

    fn check(&self) -> Result<()> {
        check_ends("apex", self.apex, self.base).and(check_radii(self.inner, self.outer))
    }
}

impl Extent for Cone {
    fn body(&self) -> Body {
        Body::round(self.inner, self.outer)
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.base, &mut self.apex])
    }

    fn bounds(&self) -> Option<Bounds> {
        let axis = Axis::between(self.apex, self.base).direction;
        Some(
            circle_bounds(self.base, axis, self.outer).union(Bounds::around(self.apex, Vec3::ZERO)),
        )
    }
}

impl Collide for Cone {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let axis = Axis::between(self.apex, self.base);
        let (height, r) = cylindrical(point - self.apex, axis.direction.as_vec3());
        let outside = |radius: f32| {
            let slant = (square(axis.length) + square(f64::from(radius))).sqrt();
            r * (axis.length / slant) as f32 - height * (f64::from(radius) / slant) as f32
        };
        max(height - axis.length as f32, max(outside(self.outer), -outside(self.inner)))
    }

    fn spans(&self, ray: &Ray) -> Spans {
        let axis = Axis::between(self.apex, self.base);
        let ends = Span::slab(&axis.split(ray).0, axis.direction, f64::NEG_INFINITY, axis.length);
        let solid = ends.and_then(|ends| endless(&axis, ray, self.outer)?.overlap(ends));
        Span::hollowed(solid, || endless(&axis, ray, self.inner))
    }

    fn funnel(&self, inverted: bool) -> Option<Funnel> {
        let axis = Axis::between(self.apex, self.base);
        let radius = if inverted { self.outer } else { self.inner };
        let sine = f64::from(radius) / (square(axis.length) + square(f64::from(radius))).sqrt();
        (inverted == (self.inner == 0.0)).then_some(Funnel {
            tip: axis.origin,
            axis: axis.direction,
            sine,
        })
    }

    fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        let axis = Axis::between(self.apex, self.base);
        let mut ways = axis.escape_directions(ray, hit);
        // Seen from the side, its edges lean toward the apex.
        let side = ways[0].normalize_or_zero() * axis.length;
        ways.extend([side, -side].map(|side| side - axis.direction * f64::from(self.outer)));
        ways
    }
}

impl Sample for Cone {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let axis = self.base - self.apex;
        let outward = axis + ring_point(unit(axis), self.inner, self.outer, random.x, random.y);
        let share = match self.body() {
            Body::Solid => libm::cbrtf(random.z),
            Body::Shell => random.z.sqrt(),
            _ => random.z,
        };
        (self.apex + outward * share, unit(outward))
    }
}

impl Outlined for Cone {
    fn outline(&self) -> Outline {
        let axis = Axis::between(self.base, self.apex);
        let corners = [[0.0, axis.length as f32], [self.inner, 0.0], [self.outer, 0.0]];
        let strips = (0..3).map(|i| vec![corners[i], corners[(i + 1) % 3]]).collect();
        Outline::Lathe { origin: self.base, axis: axis.direction.as_vec3(), strips }
    }
}

/// Through the cone that has this radius at the axis's end and goes on for ever beyond it.
fn endless(axis: &Axis, ray: &Ray, radius: f32) -> Option<Span> {
    if radius == 0.0 {
        return None;
    }
    let (local, across) = axis.split(ray);
    let slope = f64::from(radius) / axis.length;
    // The cone's radius at the ray's origin, and how fast that grows along the ray.
    let width = slope * local.origin.dot(axis.direction);
    let growth = slope * local.delta.dot(axis.direction);
    // Inside this cone or its mirror image, a t² + 2 b t + c is negative.
    let a = across.delta.length_squared() - growth * growth;
    let b = across.origin.dot(across.delta) - width * growth;
    let c = across.origin.length_squared() - width * width;
    if a == 0.0 && b == 0.0 {
        return (c < 0.0 && width > 0.0).then_some(Span::WHOLE);
    }
    // This form of b² - a c does not cancel.
    let discriminant = (across.delta * width - across.origin * growth).length_squared()
        - across.origin.cross(across.delta).length_squared();
    let q = -b - discriminant.max(0.0).sqrt().copysign(b);
    let roots = if q == 0.0 { [0.0; 2] } else { [q / a, c / q] };
    let first = roots[0].min(roots[1]);
    let last = roots[0].max(roots[1]);
    let wall = |t: f64| {
        let outward = across.at(t).normalize_or_zero();
        Crossing { t, normal: (outward - axis.direction * slope).normalize(), face: Face::Convex }
    };
    if a >= 0.0 {
        let ahead = width + growth * (first + last) / 2.0 > 0.0;
        (discriminant > 0.0 && ahead).then(|| Span { enter: wall(first), exit: wall(last) })
    } else if growth > 0.0 {
        Some(Span { enter: wall(last), ..Span::WHOLE })
    } else {
        Some(Span { exit: wall(first), ..Span::WHOLE })
    }
}
