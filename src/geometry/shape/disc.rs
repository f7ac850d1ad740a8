use glam::{DVec3, Vec3};

use super::axial::{check_radii, circle_bounds, cylindrical, radii, ring_point};
use crate::base::error::Result;
use crate::base::maths::max;
use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans, seam, unit,
};

/// A flat disc, or a ring where `inner` is above 0. As a source it sprays along the normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Disc {
    /// Its centre.
    pub center: Vec3,
    /// Its normal, of any length above 0.
    pub normal: Vec3,
    /// The radius of the hole.
    pub inner: f32,
    /// The radius of the rim.
    pub outer: f32,
}

impl Properties for Disc {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let [inner, outer] = radii(&mut self.inner, &mut self.outer);
        let center = Property::vector("center", &mut self.center);
        vec![center, Property::direction("normal", &mut self.normal), inner, outer]
    }

    fn check(&self) -> Result<()> {
        check_radii(self.inner, self.outer)
    }
}

impl Extent for Disc {
    fn body(&self) -> Body {
        if self.outer == 0.0 { Body::Degenerate } else { Body::Flat }
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.center])
    }

    fn bounds(&self) -> Option<Bounds> {
        Some(circle_bounds(self.center, self.normal.as_dvec3().normalize(), self.outer))
    }
}

impl Collide for Disc {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let (height, r) = cylindrical(point - self.center, unit(self.normal));
        max(height.abs(), max(r - self.outer, self.inner - r))
    }

    #[inline(always)]
    fn spans(&self, ray: &Ray) -> Spans {
        let center = self.center.as_dvec3();
        let normal = self.normal.as_dvec3();
        let inner = f64::from(self.inner);
        let outer = f64::from(self.outer);
        let seam = seam(center.abs() + outer);
        let start = (ray.origin - center).reject_from(normal).length();
        let overlap = if (start >= inner - seam) & (start <= outer + seam) { seam } else { 0.0 };
        let covers =
            |point: DVec3| (inner - overlap..=outer + overlap).contains(&point.distance(center));
        Span::sheet(ray, center, normal, covers)
    }

    fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        let center = self.center.as_dvec3();
        let normal = self.normal.as_dvec3();
        vec![hit - center, center - ray.origin, normal, -normal]
    }
}

impl Sample for Disc {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let normal = unit(self.normal);
        (self.center + ring_point(normal, self.inner, self.outer, random.x, random.y), normal)
    }
}

impl Outlined for Disc {
    fn outline(&self) -> Outline {
        let strips = vec![vec![[self.outer, 0.0], [self.inner, 0.0]]];
        Outline::Lathe { origin: self.center, axis: unit(self.normal), strips }
    }
}
