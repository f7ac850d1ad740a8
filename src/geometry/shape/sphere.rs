use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::axial::{check_radii, radii};
use crate::base::error::Result;
use crate::base::maths::{max, square};
use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans, around,
};

/// A ball, hollow where `inner` is above 0. As a source it sprays away from its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// The radius of the hollow.
    pub inner: f32,
    /// The radius of the outside.
    pub outer: f32,
}

impl Properties for Sphere {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let [inner, outer] = radii(&mut self.inner, &mut self.outer);
        vec![Property::vector("center", &mut self.center), inner, outer]
    }

    fn check(&self) -> Result<()> {
        check_radii(self.inner, self.outer)
    }
}

impl Extent for Sphere {
    fn body(&self) -> Body {
        Body::round(self.inner, self.outer)
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.center])
    }

    fn bounds(&self) -> Option<Bounds> {
        Some(Bounds::around(self.center, Vec3::splat(self.outer)))
    }
}

impl Collide for Sphere {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        let r = point.distance(self.center);
        max(r - self.outer, self.inner - r)
    }

    #[inline(always)]
    fn spans(&self, ray: &Ray) -> Spans {
        let ray = Ray { origin: ray.origin - self.center.as_dvec3(), delta: ray.delta };
        Span::hollowed(Span::ball(&ray, self.outer.into()), || Span::ball(&ray, self.inner.into()))
    }

    fn escape_directions(&self, ray: &Ray, _: DVec3) -> Vec<DVec3> {
        vec![ray.origin - self.center.as_dvec3()]
    }
}

impl Sample for Sphere {
    #[inline(always)]
    fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let heading = around(Vec3::Y, 1.0 - 2.0 * random.x, random.y);
        let mut radius = self.outer;
        if self.inner < self.outer {
            let hollow = square(self.inner / self.outer) * (self.inner / self.outer);
            radius *= libm::cbrtf(hollow + (1.0 - hollow) * random.z);
        }
        (self.center + heading * radius, heading)
    }
}

impl Outlined for Sphere {
    fn outline(&self) -> Outline {
        let meridian = (0..=24_u8).map(|step| libm::sincosf(f32::from(step) / 24.0 * PI));
        let strip = meridian.map(|(sine, cosine)| [self.outer * sine, -self.outer * cosine]);
        Outline::Lathe { origin: self.center, axis: Vec3::Y, strips: vec![strip.collect()] }
    }
}
