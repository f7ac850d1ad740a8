//! An object that particles can run into, as one iteration sees it.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::broad_phase::{BroadPhase, near_bounds};
use super::posed::{Posed, Stance};
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::geometry::pose::Pose;
use crate::geometry::{
    Body, Bounds, Collide, Crossing, Extent, Face, Funnel, Ray, Shape, Span, seam, with_shape,
};
use crate::sim::object::{Action, Grip, Object, Placement};
use crate::sim::storage::motion::{HalfStep, Motion};

/// Times an obstacle's scale, this outweighs the rounding of a path in a mesh's own coordinates.
const MESH_SLACK: f32 = 2e-6;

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
    /// Where the particle began the step.
    pub origin: DVec3,
}

impl Segment {
    /// One that is a whole step, with no forces.
    pub fn whole(from: DVec3, to: DVec3, seconds: f32) -> Self {
        Self { from, to, begins: 0.0, seconds, push: DVec3::ZERO, origin: from }
    }
}

#[derive(Clone, Debug)]
pub struct Obstacle {
    pub handle: Handle,
    pub shape: Shape,
    /// At the end of the step.
    pub offset: DVec3,
    /// During the step.
    pub travel: DVec3,
    pub action: Action,
    pub inverted: bool,
    pub grip: Grip,
    pub mask: u32,
    posed: Option<Arc<Posed>>,
    /// The size of the numbers that describe it, which rounding errors grow with.
    scale: f32,
    /// Of a flat shape, whose neighbours reach as far past their edges as it does.
    seam: f64,
    broad_phase: BroadPhase,
}

impl Obstacle {
    #[cfg(test)]
    pub fn new(handle: Handle, object: &Object, travel: DVec3) -> Option<Self> {
        Self::moving(handle, object, travel, object.placement.turn)
    }

    /// It comes from the turn `before`. `None` for a source, or an object that is switched off.
    pub fn moving(handle: Handle, object: &Object, travel: DVec3, before: DQuat) -> Option<Self> {
        if object.is_source() || !object.enabled {
            return None;
        }
        let Placement { shape, offset, turn } = object.placement;
        let action = object.action;
        let grip =
            if matches!(action, Action::Collide { .. }) { object.grip } else { Grip::default() };
        let inverted = object.inverted && shape.body() == Body::Solid;
        let obstacle = Self {
            handle,
            shape,
            offset,
            travel,
            action,
            inverted,
            grip,
            mask: object.mask,
            posed: Default::default(),
            scale: Default::default(),
            seam: Default::default(),
            broad_phase: Default::default(),
        };
        Some(obstacle.standing(Stance {
            turns: [before, turn],
            size: 1.0,
            mesh: object.mesh().cloned(),
        }))
    }

    /// A copy in other coordinates, which `poses` lead to at the start and the end of the step.
    pub fn transformed(&self, handle: Handle, poses: &[Pose; 2]) -> Self {
        let [start, end] = poses;
        if start == end && self.posed.is_none() && self.only_shifts(end) {
            let (offset, scale) = self.shifted(end);
            return Self {
                handle,
                offset,
                scale,
                travel: self.travel * end.scale,
                posed: None,
                ..*self
            }
            .with_broad_phase();
        }
        let pivot = self.shape.anchor().as_dvec3();
        let own = self.posed.as_ref().map_or(Stance::PLAIN, |posed| posed.stance());
        let from = start.point(pivot + self.offset - self.travel);
        let to = end.point(pivot + self.offset);
        let turns = [0, 1].map(|end| poses[end].turn * own.turns[end]);
        let stance = Stance { turns, size: own.size * end.scale, ..own };
        Self { handle, offset: to - pivot, travel: to - from, posed: None, ..*self }
            .standing(stance)
    }

    /// Drops such a copy.
    pub fn recycle(self) {
        self.posed.into_iter().for_each(Posed::recycle);
    }

    /// Whether a pose leaves its shape as it is. A plane is the same at any scale.
    pub fn only_shifts(&self, pose: &Pose) -> bool {
        pose.turn == DQuat::IDENTITY && (pose.scale == 1.0 || matches!(self.shape, Shape::Plane(_)))
    }

    /// The offset that such a pose gives it, and the size of the numbers that then describe it.
    #[inline]
    pub fn shifted(&self, pose: &Pose) -> (DVec3, f32) {
        let pivot = self.shape.anchor().as_dvec3();
        let offset = self.offset * pose.scale + (pivot * (pose.scale - 1.0) + pose.position);
        let growth = (offset.abs() - self.offset.abs()).element_sum() as f32;
        (offset, self.scale + growth.max(0.0))
    }

    pub fn placing(&self) -> (DVec3, f32) {
        (self.offset, self.scale)
    }

    /// The farthest that it carries a particle in this step.
    pub fn longest_travel(&self) -> f32 {
        let turning = self.posed.as_ref().filter(|posed| posed.step().is_some());
        (self.travel.length() + turning.map_or(0.0, |posed| 2.0 * posed.radius)) as f32
    }

    pub fn resilience(&self) -> f32 {
        if let Action::Collide { resilience, .. } = self.action { resilience } else { 0.0 }
    }

    /// Works out the fields that follow from the others.
    fn standing(mut self, mut stance: Stance) -> Self {
        let shape = self.shape;
        let offset = self.offset;
        let bounds = shape.bounds().unwrap_or(Bounds::around(shape.anchor(), Vec3::ZERO));
        let extent = bounds.min.abs().max(bounds.max.abs());
        self.scale = (extent + (offset.abs() + self.travel.abs()).as_vec3()).element_sum();
        // Particles steer by where an object is, not by how it got there.
        if matches!(self.action, Action::Avoid { .. }) {
            self.travel = DVec3::ZERO;
            stance.turns[0] = stance.turns[1];
        }
        self.posed = Posed::of(&shape, self.inverted, &stance)
            .map(|posed| posed.moving([0, 1], [offset - self.travel, offset]));
        self.scale += self.posed.as_ref().map_or(0.0, |posed| 3.0 * posed.radius as f32);
        // Rounding in its own coordinates is the larger where it is shrunk.
        self.scale /= stance.size.min(1.0) as f32;
        let has_edges = shape.body() == Body::Flat && shape.bounds().is_some();
        self.seam = if has_edges { seam(extent.as_dvec3()) * stance.size } else { 0.0 };
        self.with_broad_phase()
    }

    fn with_broad_phase(self) -> Self {
        let (offset, travel) =
            if self.posed.is_some() { Default::default() } else { (self.offset, self.travel) };
        Self {
            broad_phase: BroadPhase::new(
                offset,
                travel,
                self.scale,
                self.inverted,
                self.action == Action::Kill,
            ),
            ..self
        }
    }

    /// A copy that ends the step where this one starts it. It stands there, or comes back from this
    /// one's end.
    pub fn at_start(&self, comes_back: bool) -> Self {
        let offset = self.offset - self.travel;
        let travel = if comes_back { -self.travel } else { DVec3::ZERO };
        let posed = self
            .posed
            .as_ref()
            .map(|posed| posed.moving([comes_back.into(), 0], [offset - travel, offset]));
        Self { offset, travel, posed, ..*self }.with_broad_phase()
    }

    /// Whether two that stand still take the same space.
    pub fn stands_like(&self, other: &Self) -> bool {
        let stance = |own: &Self| {
            let Stance { turns, size, mesh } =
                own.posed.as_ref().map_or(Stance::PLAIN, |posed| posed.stance());
            (turns, size, mesh.as_ref().map(Arc::as_ptr))
        };
        (self.shape, self.offset, self.inverted) == (other.shape, other.offset, other.inverted)
            && stance(self) == stance(other)
    }

    pub fn has_inside(&self) -> bool {
        self.shape.body() == Body::Solid
    }

    /// Whether a point is in its material at the end of the step.
    pub fn holds(&self, point: DVec3) -> bool {
        self.contains_start(&Ray { origin: self.own_point(point), delta: DVec3::ZERO })
    }

    /// The turn that it makes in this step, if any.
    pub fn turn(&self) -> Option<DQuat> {
        self.posed.as_ref()?.step()
    }

    /// How far it travels in this step, for the particle that has this path.
    #[inline(always)]
    pub fn travel_for(&self, path: &Segment) -> DVec3 {
        match &self.posed {
            Some(posed) => self.travel + posed.carried(path.origin - self.offset + self.travel),
            None => self.travel,
        }
    }

    /// A point in its own coordinates, at the end of the step.
    pub fn own_point(&self, point: DVec3) -> DVec3 {
        self.posed
            .as_ref()
            .map_or(point - self.offset, |posed| posed.own_point(point - self.offset))
    }

    /// Where such a point is at the start and the end of the step.
    pub fn path_of(&self, own: DVec3) -> [DVec3; 2] {
        let [from, to] = [0, 1].map(|end| {
            self.posed.as_ref().map_or(own, |posed| posed.point(own, end)) + self.offset
        });
        [from - self.travel, to]
    }

    pub fn funnel(&self) -> Option<Funnel> {
        let funnel = self.shape.funnel(self.inverted)?;
        let axis = self.posed.as_ref().map_or(funnel.axis, |posed| posed.direction(funnel.axis));
        Some(Funnel { tip: self.path_of(funnel.tip)[1], axis, ..funnel })
    }

    /// As [`Collide::escape_directions`].
    pub fn escape_directions(&self, ray: &Ray, hit: &Crossing) -> Vec<DVec3> {
        let Some(posed) = &self.posed else {
            return self.shape.escape_directions(ray, ray.at(hit.t));
        };
        let own = posed.own_ray(ray);
        let ways = match &posed.mesh {
            Some(mesh) => {
                let normal = posed.own_direction(hit.normal);
                vec![
                    normal,
                    own.at(hit.t) - mesh.bounds.center().as_dvec3(),
                    normal.cross(own.delta),
                    own.delta.cross(normal),
                ]
            }
            None => self.shape.escape_directions(&own, own.at(hit.t)),
        };
        ways.into_iter().map(|way| posed.direction(way)).collect()
    }

    /// All the space where it can matter during the step; `None` if that has no end.
    pub fn bounds(&self) -> Option<Bounds> {
        let bounds = self
            .posed
            .as_ref()
            .map_or_else(|| self.shape.bounds().filter(|_| !self.inverted), |posed| posed.swept)?;
        let bounds = bounds.shifted(self.offset.as_vec3()).widened(1e-6 * self.scale);
        Some(bounds.union(bounds.shifted(-self.travel.as_vec3())))
    }

    /// The particles that may touch it in this step.
    pub fn near(&self, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        let is_far = |bounds: Bounds| {
            !near_bounds(bounds.widened(MESH_SLACK * self.scale), motion, count, half_step).any()
        };
        match &self.posed {
            Some(posed) if posed.mesh.is_some() && self.bounds().is_some_and(is_far) => Mask::NONE,
            Some(posed) => self.near_posed(posed, motion, count, half_step),
            None => self.broad_phase.candidates(&self.shape, motion, count, half_step),
        }
    }

    #[inline(never)]
    fn near_posed(
        &self,
        posed: &Posed,
        motion: &Motion,
        count: usize,
        half_step: HalfStep,
    ) -> Mask {
        let mut own = Motion::REST;
        posed.own_steps(motion, count, half_step, &mut own);
        match &posed.mesh {
            Some(mesh) => mesh.near(&own.position, &own.velocity, count, MESH_SLACK * self.scale),
            None => self.broad_phase.candidates_of_any(&self.shape, &own, count, HalfStep::of(1.0)),
        }
    }

    /// [`Self::near`] for one particle, which goes twice `half` from `from`.
    pub fn is_near(&self, mut from: Vec3, mut half: Vec3) -> bool {
        if let Some(posed) = &self.posed {
            let (start, by) = posed.own_step(from, half);
            if let Some(mesh) = &posed.mesh {
                return mesh.is_near(start, by, MESH_SLACK * self.scale);
            }
            from = start;
            half = by / 2.0;
        }
        with_shape!(&self.shape, |shape| self.broad_phase.may_touch(shape, from, half))
    }

    /// False only if [`Self::hit`] would find nothing, which for a container is slow to learn.
    #[inline]
    pub fn may_meet(&self, path: &Segment) -> bool {
        let is_still_container = self.inverted
            && self.posed.is_none()
            && self.travel == DVec3::ZERO
            && !matches!(self.action, Action::Avoid { .. });
        let half = || ((path.to - path.from) / 2.0).as_vec3();
        !is_still_container || self.is_near(path.from.as_vec3(), half())
    }

    /// Whether particles just bounce off the outside of its shape as that was made.
    pub fn is_plain_collider(&self) -> bool {
        matches!(self.action, Action::Collide { .. })
            && !self.inverted
            && self.posed.is_none()
            && self.grip == Grip::default()
    }

    /// A copy of a plain collider, in which the compiler can see that it is, with a
    /// [`Self::placing`].
    #[inline(always)]
    pub fn as_plain_collider(&self, (offset, scale): (DVec3, f32)) -> ManuallyDrop<Self> {
        // An action that is made within the match becomes a copy, whose kind is unknown again.
        let (friction, resilience, cutoff) = match self.action {
            Action::Collide { friction, resilience, cutoff } => (friction, resilience, cutoff),
            _ => Default::default(),
        };
        let action = Action::Collide { friction, resilience, cutoff };
        // It owns nothing, and a call to drop it would keep a loop from being widened.
        ManuallyDrop::new(Self { action, offset, scale, inverted: false, posed: None, ..*self })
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

    /// The path as the shape sees it, in which the shape stands still, as it is turned at the
    /// step's end.
    #[inline(always)]
    pub fn ray(&self, path: &Segment) -> Ray {
        let origin = path.from - self.offset + self.travel_for(path) * (1.0 - path.begins);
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
        let ray = &self.posed.as_ref().map_or(*ray, |posed| posed.own_ray(ray));
        if let Some(posed @ Posed { mesh: Some(mesh), radius, .. }) = self.posed.as_deref() {
            let mut is_blocked = false;
            mesh.crossings(
                ray,
                (ray.origin.length() + posed.own_length(*radius)) / ray.delta.length(),
                |span| {
                    is_blocked |= span.enter.t >= 0.0;
                    if is_blocked { 0.0 } else { f64::INFINITY }
                },
            );
            return is_blocked;
        }
        let mut entries =
            self.shape.spans(ray).into_iter().flatten().map(|span| self.entry(span).0);
        entries.any(|entry| entry.t >= 0.0 && entry.t.is_finite())
    }

    /// The first contact along a path. Its `t` is a little below 0 if rounding has left the
    /// particle just inside.
    pub fn hit(&self, path: &Segment) -> Option<Crossing> {
        match &self.posed {
            Some(posed) => self.hit_posed(posed, path),
            None => with_shape!(&self.shape, |shape| self.hit_shape(shape, path)),
        }
    }

    #[inline(never)]
    fn hit_posed(&self, posed: &Posed, path: &Segment) -> Option<Crossing> {
        let from = path.from - self.offset + self.travel * (1.0 - path.begins);
        if posed
            .turns_clear_of(path.origin - self.offset + self.travel, [from, path.to - self.offset])
        {
            return None;
        }
        let ray = posed.own_ray(&self.ray(path));
        let path = &Segment { push: posed.own_direction(path.push), ..*path };
        let mut first: Option<Crossing> = None;
        match &posed.mesh {
            Some(mesh) => mesh.crossings(&ray, self.last(path), |span| {
                let entry = self.entry_within(Some(span), &ray, path, self.last(path));
                first = entry.filter(|entry| first.is_none_or(|first| entry.t < first.t)).or(first);
                first.map_or(f64::INFINITY, |first| first.t)
            }),
            None => first = self.hit_along(&self.shape, ray, path),
        }
        first.map(|crossing| Crossing { normal: posed.direction(crossing.normal), ..crossing })
    }

    /// The last `t` of a path that matters.
    #[inline(always)]
    fn last(&self, path: &Segment) -> f64 {
        match self.action {
            Action::Avoid { lookahead, .. } => f64::from(lookahead / path.seconds),
            _ => 1.0,
        }
    }

    /// [`Self::hit`] for its own concrete shape, whose spans then stay in registers.
    #[inline(always)]
    pub fn hit_shape(&self, shape: &impl Collide, path: &Segment) -> Option<Crossing> {
        self.hit_along(shape, self.ray(path), path)
    }

    #[inline(always)]
    fn hit_along(&self, shape: &impl Collide, ray: Ray, path: &Segment) -> Option<Crossing> {
        if matches!(self.action, Action::Kill) && self.contains_start(&ray) {
            let normal = (-ray.delta).normalize_or(DVec3::Y);
            return Some(Crossing { t: 0.0, normal, face: Face::Front });
        }
        let last = self.last(path);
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
