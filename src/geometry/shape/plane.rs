use glam::{DVec3, Vec3};

use crate::base::property::{Properties, Property};
use crate::geometry::extent::Points;
use crate::geometry::{
    Body, Bounds, Collide, Extent, Outline, Outlined, Ray, Sample, Span, Spans, unit,
};

/// A plane with no end. As a source it sprays from `point` along the normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// A point on it.
    pub point: Vec3,
    /// Its normal, of any length above 0.
    pub normal: Vec3,
}

impl Properties for Plane {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::vector("point", &mut self.point),
            Property::direction("normal", &mut self.normal),
        ]
    }
}

impl Plane {
    /// The axis that its normal lies along, if any.
    pub(crate) fn axis(&self) -> Option<usize> {
        let used = self.normal.cmpne(Vec3::ZERO).bitmask();
        used.is_power_of_two().then(|| used.trailing_zeros() as usize)
    }
}

impl Extent for Plane {
    const BOUNDED: bool = false;

    fn body(&self) -> Body {
        Body::Flat
    }

    fn points(&mut self) -> Points<'_> {
        Points::from_iter([&mut self.point])
    }

    fn bounds(&self) -> Option<Bounds> {
        None
    }
}

impl Collide for Plane {
    #[inline(always)]
    fn distance(&self, point: Vec3) -> f32 {
        (point - self.point).dot(unit(self.normal)).abs()
    }

    #[inline(always)]
    fn reach_squared(&self, displacement: Vec3) -> f32 {
        let along = displacement.dot(unit(self.normal));
        along * along
    }

    #[inline(always)]
    fn spans(&self, ray: &Ray) -> Spans {
        Span::sheet(ray, self.point.as_dvec3(), self.normal.as_dvec3(), |_| true)
    }

    fn escape_directions(&self, _: &Ray, _: DVec3) -> Vec<DVec3> {
        Vec::new()
    }
}

impl Sample for Plane {
    #[inline(always)]
    fn sample(&self, _: Vec3) -> (Vec3, Vec3) {
        (self.point, unit(self.normal))
    }
}

impl Outlined for Plane {
    /// As far as the default camera sees, in rings so that no triangle is long and thin.
    fn outline(&self) -> Outline {
        let strip = [1000.0, 250.0, 60.0, 15.0, 4.0, 0.0].map(|radius| [radius, 0.0]).to_vec();
        Outline::Lathe { origin: self.point, axis: unit(self.normal), strips: vec![strip] }
    }
}
