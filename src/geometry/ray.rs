//! Lines through material, in 64 bits so that rounding stays far below a particle's own.

use glam::DVec3;

/// The line `origin + t * delta`, for every `t`.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    pub delta: DVec3,
}

impl Ray {
    #[inline(always)]
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.delta * t
    }

    /// The shortest way to turn so as to pass the line through `point` along `edge`.
    pub fn turn_past(&self, point: DVec3, edge: DVec3) -> DVec3 {
        let normal = edge.cross(point - self.origin);
        normal * -normal.dot(self.delta).signum()
    }
}

/// How wide a gap rounding to 32 bits may leave between two flat shapes that are meant to meet, if
/// no coordinate is above `reach`. Each closes it by reaching as far past its edges, but only for a
/// ray that starts over it: one that slides up to a ridge must not catch on the far side's overlap.
#[inline(always)]
pub fn seam(reach: DVec3) -> f64 {
    3e-7 * reach.max_element()
}

/// The kind of surface that is crossed, as seen from the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    Front,
    Back,
    Convex,
    Concave,
}

/// Where a line crosses a surface. The normal is of unit length and points out of the material.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub t: f64,
    pub normal: DVec3,
    pub face: Face,
}

impl Crossing {
    /// The end of a span that has no end.
    pub const fn never(t: f64) -> Self {
        Self { t, normal: DVec3::ZERO, face: Face::Front }
    }

    /// The same crossing, with the material on the other side.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        let face = match self.face {
            Face::Front => Face::Back,
            Face::Back => Face::Front,
            Face::Convex => Face::Concave,
            Face::Concave => Face::Convex,
        };
        Self { t: self.t, normal: -self.normal, face }
    }
}

/// A stretch of a line inside material. On a surface with no thickness it has no length.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub enter: Crossing,
    pub exit: Crossing,
}

/// In order along the line. No shape has more than two.
pub type Spans = [Option<Span>; 2];

impl Span {
    pub const WHOLE: Self =
        Self { enter: Crossing::never(f64::NEG_INFINITY), exit: Crossing::never(f64::INFINITY) };

    /// Through a flat sheet, if `covers` the point where the line meets its plane. The normal may
    /// have any length.
    #[inline(always)]
    pub fn sheet(ray: &Ray, point: DVec3, normal: DVec3, covers: impl Fn(DVec3) -> bool) -> Spans {
        let closing = -ray.delta.dot(normal);
        let t = (ray.origin - point).dot(normal) / closing;
        if closing == 0.0 || !covers(ray.at(t)) {
            return [None; 2];
        }
        let front = Crossing { t, normal: normal.normalize(), face: Face::Front };
        let enter = if closing > 0.0 { front } else { front.flipped() };
        [Some(Self { enter, exit: enter.flipped() }), None]
    }

    /// Between two parallel planes, at heights `low` and `high` along `axis`.
    #[inline(always)]
    pub fn slab(ray: &Ray, axis: DVec3, low: f64, high: f64) -> Option<Self> {
        Self::climbing(ray.origin.dot(axis), ray.delta.dot(axis), axis, low, high)
    }

    #[inline(always)]
    fn climbing(height: f64, climb: f64, axis: DVec3, low: f64, high: f64) -> Option<Self> {
        if climb == 0.0 {
            return (low..=high).contains(&height).then_some(Self::WHOLE);
        }
        let wall =
            |at: f64, normal| Crossing { t: (at - height) / climb, normal, face: Face::Front };
        let floor = wall(low, -axis);
        let ceiling = wall(high, axis);
        let (enter, exit) = if climb > 0.0 { (floor, ceiling) } else { (ceiling, floor) };
        Some(Self { enter, exit })
    }

    /// Inside an axis-aligned box.
    #[inline(always)]
    pub fn within(ray: &Ray, low: DVec3, high: DVec3) -> Option<Self> {
        let Ray { origin, delta } = *ray;
        Self::WHOLE
            .overlap(Self::climbing(origin.x, delta.x, DVec3::X, low.x, high.x)?)?
            .overlap(Self::climbing(origin.y, delta.y, DVec3::Y, low.y, high.y)?)?
            .overlap(Self::climbing(origin.z, delta.z, DVec3::Z, low.z, high.z)?)
    }

    /// Within `radius` of the origin. A ray flattened along an axis makes this an endless cylinder.
    #[inline(always)]
    pub fn ball(ray: &Ray, radius: f64) -> Option<Self> {
        let speed_squared = ray.delta.length_squared();
        if radius == 0.0 || speed_squared == 0.0 {
            return (ray.origin.length() < radius).then_some(Self::WHOLE);
        }
        // From the nearest point, which loses less precision than the quadratic formula.
        let middle = -ray.origin.dot(ray.delta) / speed_squared;
        let room = radius * radius - ray.at(middle).length_squared();
        if room <= 0.0 {
            return None;
        }
        let half = (room / speed_squared).sqrt();
        let wall = |t| Crossing { t, normal: ray.at(t) * radius.recip(), face: Face::Convex };
        Some(Self { enter: wall(middle - half), exit: wall(middle + half) })
    }

    #[inline(always)]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let enter = if other.enter.t > self.enter.t { other.enter } else { self.enter };
        let exit = if other.exit.t < self.exit.t { other.exit } else { self.exit };
        (enter.t <= exit.t).then_some(Self { enter, exit })
    }

    /// What is left of a convex solid round a convex hole, which may break through flat faces only.
    #[inline(always)]
    pub fn hollowed(solid: Option<Self>, hole: impl FnOnce() -> Option<Self>) -> Spans {
        let Some(solid) = solid else { return [None; 2] };
        let Some(hole) = hole().filter(|hole| solid.overlap(*hole).is_some()) else {
            return [Some(solid), None];
        };
        // A curved wall is kept even where rounding puts the hole a hair beyond it.
        let near = solid.enter.face == Face::Convex || hole.enter.t > solid.enter.t;
        let far = solid.exit.face == Face::Convex || hole.exit.t < solid.exit.t;
        let near_end = Crossing { t: hole.enter.t.max(solid.enter.t), ..hole.enter.flipped() };
        let far_start = Crossing { t: hole.exit.t.min(solid.exit.t), ..hole.exit.flipped() };
        [
            near.then_some(Self { enter: solid.enter, exit: near_end }),
            far.then_some(Self { enter: far_start, exit: solid.exit }),
        ]
    }
}
