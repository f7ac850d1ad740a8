//! An object that particles can run into, as one iteration sees it.

use glam::{DVec3, Vec3};

use super::broad_phase::BroadPhase;
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::geometry::{
    Body, Bounds, Collide, Crossing, Extent, Face, Ray, Shape, Span, seam, with_shape,
};
use crate::sim::object::{Action, Object};
use crate::sim::storage::motion::{HalfStep, Motion};

/// A straight part of a particle's path, from some moment to the step's end.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub from: DVec3,
    pub to: DVec3,
    /// The share of the step that has gone when it begins.
    pub begins: f64,
    /// The length of the whole step.
    pub seconds: f32,
    /// The direction of the forces. It decides the side for a particle exactly on a flat shape.
    pub push: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub handle: Handle,
    pub shape: Shape,
    /// At the end of the step.
    pub offset: DVec3,
    /// During the step.
    pub travel: DVec3,
    pub action: Action,
    pub inverted: bool,
    /// The size of the numbers that describe it, which rounding errors grow with.
    scale: f32,
    /// Of a flat shape, whose neighbours reach as far past their edges as it does.
    seam: f64,
    broad_phase: BroadPhase,
}

impl Obstacle {
    /// `None` for a source, or an object that is switched off.
    pub fn new(handle: Handle, object: &Object, travel: DVec3) -> Option<Self> {
        if object.is_source() || !object.enabled {
            return None;
        }
        let (shape, offset) = (object.placement.shape, object.placement.offset);
        let bounds = shape.bounds().unwrap_or(Bounds::around(shape.anchor(), Vec3::ZERO));
        let extent =
            bounds.min.abs().max(bounds.max.abs()) + (offset.abs() + travel.abs()).as_vec3();
        let (action, scale) = (object.action, extent.element_sum());
        // Particles steer by where an object is, not by how it got there.
        let travel = if matches!(action, Action::Avoid { .. }) { DVec3::ZERO } else { travel };
        let inverted = object.inverted && shape.body() == Body::Solid;
        let has_edges = shape.body() == Body::Flat && shape.bounds().is_some();
        let seam =
            if has_edges { seam(bounds.min.abs().max(bounds.max.abs()).as_dvec3()) } else { 0.0 };
        let broad_phase = BroadPhase::new(offset, travel, scale, inverted, action == Action::Kill);
        Some(Self { handle, shape, offset, travel, action, inverted, scale, seam, broad_phase })
    }

    /// A copy that ends the step where this one starts it, after the given travel.
    pub fn at_start(&self, travel: DVec3) -> Self {
        let (offset, kills) = (self.offset - self.travel, self.action == Action::Kill);
        let broad_phase = BroadPhase::new(offset, travel, self.scale, self.inverted, kills);
        Self { offset, travel, broad_phase, ..*self }
    }

    /// All the space where it can matter during the step; `None` if that has no end.
    pub fn bounds(&self) -> Option<Bounds> {
        let bounds = self.shape.bounds().filter(|_| !self.inverted)?;
        let bounds = bounds.shifted(self.offset.as_vec3()).widened(1e-6 * self.scale);
        Some(bounds.union(bounds.shifted(-self.travel.as_vec3())))
    }

    /// The particles that may touch it in this step.
    pub fn near(&self, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        self.broad_phase.candidates(&self.shape, motion, count, half_step)
    }

    /// [`Self::near`] for one particle, which goes twice `half` from `from`.
    pub fn is_near(&self, from: Vec3, half: Vec3) -> bool {
        with_shape!(&self.shape, |shape| self.broad_phase.may_touch(shape, from, half))
    }

    /// False only if [`Self::hit`] would find nothing, which for a container is slow to learn.
    #[inline]
    pub fn may_meet(&self, path: &Segment) -> bool {
        let is_still_container = self.inverted
            && self.travel == DVec3::ZERO
            && !matches!(self.action, Action::Avoid { .. });
        let half = || ((path.to - path.from) / 2.0).as_vec3();
        !is_still_container || self.is_near(path.from.as_vec3(), half())
    }

    /// Whether particles bounce off its outside.
    pub fn is_plain_collider(&self) -> bool {
        matches!(self.action, Action::Collide { .. }) && !self.inverted
    }

    /// A copy of a plain collider, in which the compiler can see that it is.
    #[inline(always)]
    pub fn as_plain_collider(&self) -> Self {
        let action = match self.action {
            Action::Collide { friction, resilience, cutoff } => {
                Action::Collide { friction, resilience, cutoff }
            }
            _ => Action::ALL[0].1,
        };
        Self { action, inverted: false, ..*self }
    }

    /// The clearance that keeps a particle at `point` on its side when it is rounded to 32 bits,
    /// and above the overlap of the neighbours.
    #[inline(always)]
    pub fn skin(&self, point: DVec3, normal: DVec3) -> f64 {
        2e-7 * point.abs().dot(normal.abs()) + self.least_skin(point) + self.seam
    }

    /// The clearance that outweighs rounding in 64 bits.
    #[inline(always)]
    pub fn least_skin(&self, point: DVec3) -> f64 {
        1e-9 * (point.abs().element_sum() + f64::from(self.scale)) + 1e-30
    }

    /// The path as the shape sees it, in which the shape stands still.
    #[inline(always)]
    pub fn ray(&self, path: &Segment) -> Ray {
        let origin = path.from - self.offset + self.travel * (1.0 - path.begins);
        Ray { origin, delta: path.to - self.offset - origin }
    }

    /// Where a span is entered from free space, and whether the material there has thickness.
    #[inline(always)]
    fn entry(&self, span: Span) -> (Crossing, bool) {
        if self.inverted {
            (span.exit.flipped(), true)
        } else {
            (span.enter, span.exit.t > span.enter.t)
        }
    }

    /// Whether a ray runs into it at any distance ahead.
    pub fn blocks(&self, ray: &Ray) -> bool {
        let mut entries =
            self.shape.spans(ray).into_iter().flatten().map(|span| self.entry(span).0);
        entries.any(|entry| entry.t >= 0.0 && entry.t.is_finite())
    }

    /// The first contact along a path. Its `t` is a little below 0 if rounding has left the
    /// particle just inside.
    pub fn hit(&self, path: &Segment) -> Option<Crossing> {
        with_shape!(&self.shape, |shape| self.hit_shape(shape, path))
    }

    /// [`Self::hit`] for its own concrete shape, whose spans then stay in registers.
    #[inline(always)]
    pub fn hit_shape(&self, shape: &impl Collide, path: &Segment) -> Option<Crossing> {
        let ray = self.ray(path);
        if matches!(self.action, Action::Kill) && self.contains_start(&ray) {
            let normal = (-ray.delta).normalize_or(DVec3::Y);
            return Some(Crossing { t: 0.0, normal, face: Face::Front });
        }
        let last = match self.action {
            Action::Avoid { lookahead, .. } => f64::from(lookahead / path.seconds),
            _ => 1.0,
        };
        let [near, far] = shape.spans(&ray);
        if let Some(entry) = self.entry_within(near, &ray, path, last) {
            return Some(entry);
        }
        self.entry_within(far, &ray, path, last)
    }

    #[inline(always)]
    fn entry_within(
        &self,
        span: Option<Span>,
        ray: &Ray,
        path: &Segment,
        last: f64,
    ) -> Option<Crossing> {
        let (entry, thick) = self.entry(span?);
        let closing = -ray.delta.dot(entry.normal);
        let counts = if entry.t > 0.0 {
            // To end on the surface is to hit it, as the next step could not tell the side.
            entry.t <= last
                || entry.t.is_finite()
                    && (entry.t - last) * closing <= self.least_skin(path.to) / 256.0
        } else if thick {
            entry.t.is_finite() && -entry.t * closing <= self.skin(path.from, entry.normal)
        } else {
            // Exactly on a sheet, it is on the side that it lies on, or else the front.
            let press = -path.push.dot(entry.normal);
            let front = matches!(entry.face, Face::Front | Face::Convex);
            entry.t == 0.0 && (press > 0.0 || press == 0.0 && front)
        };
        counts.then_some(entry)
    }

    /// Whether a ray starts in its material, by more than rounding.
    fn contains_start(&self, ray: &Ray) -> bool {
        let distance = self.shape.distance(ray.origin.as_vec3());
        let clear = if self.inverted { distance < 0.0 } else { distance > 0.0 };
        !clear
            && self.shape.body() == Body::Solid
            && self.shape.contains(ray.origin) != self.inverted
    }
}
