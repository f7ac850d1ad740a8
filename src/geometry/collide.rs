//! What collision detection and steering ask of a shape.

use glam::{DVec3, Vec3};

use super::extent::Extent;
use super::ray::{Ray, Spans};

pub trait Collide: Extent {
    /// A lower bound on the distance to its surface, negative inside. Runs in vector loops.
    fn distance(&self, point: Vec3) -> f32;

    /// The square of the most that `distance` can change over a displacement.
    #[inline(always)]
    fn reach_squared(&self, displacement: Vec3) -> f32 {
        displacement.length_squared()
    }

    /// Where a line runs through its material.
    fn spans(&self, ray: &Ray) -> Spans;

    /// The tip that its concave wall narrows to, if any. `inverted` swaps its inside and outside.
    fn funnel(&self, _inverted: bool) -> Option<Funnel> {
        None
    }

    /// Directions in which a ray that hits it at `hit` might turn to get past.
    fn escape_directions(&self, ray: &Ray, hit: DVec3) -> Vec<DVec3>;
}

/// Free space that narrows to a point.
pub struct Funnel {
    pub tip: DVec3,
    /// Of unit length, from the tip into the free space.
    pub axis: DVec3,
    /// Of the angle between the axis and the wall.
    pub sine: f64,
}
