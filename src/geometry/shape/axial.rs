//! What the round shapes share.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::maths::square;
use crate::base::property::{Property, Range, Value};
use crate::geometry::{Bounds, Ray, around};

/// The segment from one end of a cylinder or cone to the other.
pub struct Axis {
    pub origin: DVec3,
    pub direction: DVec3,
    pub length: f64,
}

impl Axis {
    #[inline(always)]
    pub fn between(from: Vec3, to: Vec3) -> Self {
        let span = to.as_dvec3() - from.as_dvec3();
        let length = span.length();
        Self { origin: from.as_dvec3(), direction: span / length, length }
    }

    /// The ray as seen from the axis's origin, and its part across the axis.
    pub fn split(&self, ray: &Ray) -> (Ray, Ray) {
        let local = Ray { origin: ray.origin - self.origin, delta: ray.delta };
        let across = |v: DVec3| v.reject_from_normalized(self.direction);
        (local, Ray { origin: across(local.origin), delta: across(local.delta) })
    }

    /// Round either side, over the rim of either end, or through the opening there.
    pub fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3> {
        let along = self.direction;
        let side = self.direction.cross(ray.delta);
        let outward = (hit - self.origin).reject_from_normalized(along);
        let ends = [self.origin, self.origin + along * self.length].map(|end| end - ray.origin);
        vec![side, -side, along, -along, outward, ends[0], ends[1]]
    }
}

/// A point's height along a unit axis through the origin, and its distance from that axis.
#[inline(always)]
pub fn cylindrical(point: Vec3, axis: Vec3) -> (f32, f32) {
    let height = point.dot(axis);
    (height, (point - axis * height).length())
}

/// A point of a ring round the origin, even by area.
#[inline(always)]
pub fn ring_point(axis: Vec3, inner: f32, outer: f32, area: f32, turns: f32) -> Vec3 {
    let hole = if inner > 0.0 { square(inner / outer) } else { 0.0 };
    around(axis, 0.0, turns) * (outer * (hole + (1.0 - hole) * area).sqrt())
}

pub fn circle_bounds(center: Vec3, axis: DVec3, radius: f32) -> Bounds {
    let reach = (1.0 - axis * axis).map(|squared| squared.max(0.0).sqrt());
    Bounds::around(center, reach.as_vec3() * radius)
}

pub fn check_ends(name: &str, end: Vec3, base: Vec3) -> Result<()> {
    if end == base {
        return Err(Error::invalid(name, "a point other than base", Value::from(end)));
    }
    Ok(())
}

pub fn radii<'a>(inner: &'a mut f32, outer: &'a mut f32) -> [Property<'a>; 2] {
    [("inner", inner), ("outer", outer)]
        .map(|(name, r)| Property::number(name, r, Range::NotNegative))
}

pub fn check_radii(inner: f32, outer: f32) -> Result<()> {
    if inner > outer {
        return Err(Error::invalid("inner", format!("at most outer, which is {outer}"), inner));
    }
    Ok(())
}
