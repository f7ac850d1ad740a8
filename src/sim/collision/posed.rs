//! The obstacles that particles meet in the obstacle's own coordinates: turned shapes, and meshes.
//!
//! One that turns during a step is taken as it stands at the step's end. For each particle it then
//! travels in a straight line, as far as the turn carries the point where that particle began. So a
//! path has its true place on the obstacle at both ends of the step, and is straight between them.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};

use crate::base::lanes::for_lanes;
use crate::geometry::{Bounds, Extent, Ray, Shape, TriangleMesh};
use crate::sim::storage::motion::{HalfStep, Motion};

thread_local! {
    static SPARE: RefCell<Vec<Arc<Posed>>> = RefCell::default();
}

/// What an obstacle has beyond a shape and an offset.
pub struct Stance {
    /// At the start and the end of the step.
    pub turns: [DQuat; 2],
    pub size: f64,
    pub mesh: Option<Arc<TriangleMesh>>,
}

impl Stance {
    pub const PLAIN: Self = Self { turns: [DQuat::IDENTITY; 2], size: 1.0, mesh: None };
}

#[derive(Clone, Debug)]
pub struct Posed {
    /// The shape's first point, before any offset.
    pivot: DVec3,
    /// At the start and the end of the step.
    turns: [DQuat; 2],
    /// The factor on its size, about the pivot.
    size: f64,
    pub mesh: Option<Arc<TriangleMesh>>,
    /// In its own coordinates; `None` if there is no end to where it matters.
    bounds: Option<Bounds>,
    /// How far that reaches from the pivot.
    pub radius: f64,
    /// All the space that it takes during the step, less the offset.
    pub swept: Option<Bounds>,
    /// From the world to its own coordinates, at the start and the end of the step, for the broad
    /// phase.
    to_own: [(Mat3, Vec3); 2],
}

impl Posed {
    /// `None` for a plain shape that is neither turned nor scaled.
    pub fn of(shape: &Shape, is_inverted: bool, stance: &Stance) -> Option<Self> {
        let Stance { turns, size, ref mesh } = *stance;
        if mesh.is_none() && turns == [DQuat::IDENTITY; 2] && size == 1.0 {
            return None;
        }
        let pivot = shape.anchor().as_dvec3();
        let bounds = mesh.as_ref().map_or(shape.bounds(), |mesh| Some(mesh.bounds));
        let mut posed = Self {
            pivot,
            turns,
            size,
            mesh: mesh.clone(),
            bounds,
            radius: 0.0,
            swept: None,
            to_own: Default::default(),
        };
        let reach = |corner: Vec3| corner.as_dvec3().distance(posed.own_pivot()) * size;
        posed.radius = bounds
            .map_or(0.0, |bounds| bounds.corners().map(reach).into_iter().fold(0.0, f64::max));
        posed.bounds = bounds.filter(|_| !is_inverted);
        Some(posed)
    }

    /// A length in its own coordinates.
    pub fn own_length(&self, length: f64) -> f64 {
        length / self.size
    }

    pub fn stance(&self) -> Stance {
        Stance { turns: self.turns, size: self.size, mesh: self.mesh.clone() }
    }

    /// A mesh has its origin at the pivot.
    fn own_pivot(&self) -> DVec3 {
        if self.mesh.is_some() { DVec3::ZERO } else { self.pivot }
    }

    /// With these of its turns and these offsets, at the start and the end of the step.
    pub fn moving(&self, turns: [usize; 2], offsets: [DVec3; 2]) -> Arc<Self> {
        let turns = turns.map(|end| self.turns[end]);
        let to_own = [0, 1].map(|end| {
            let back = turns[end].conjugate();
            (
                (DMat3::from_quat(back) / self.size).as_mat3(),
                (self.own_pivot() - back * (self.pivot + offsets[end]) / self.size).as_vec3(),
            )
        });
        let posed = Self { turns, to_own, ..self.clone() };
        let posed = Self { swept: posed.swept_bounds(), ..posed };
        let Some(mut kept) = SPARE.with_borrow_mut(Vec::pop) else { return Arc::new(posed) };
        *Arc::make_mut(&mut kept) = posed;
        kept
    }

    /// Keeps its room for the next, as each particle that is near an obstacle of another layer
    /// makes one.
    pub fn recycle(mut self: Arc<Self>) {
        if let Some(posed) = Arc::get_mut(&mut self) {
            posed.mesh = None;
            SPARE.with_borrow_mut(|spare| spare.extend((spare.len() < 64).then_some(self)));
        }
    }

    /// The turn that it makes in this step, if any.
    #[inline]
    pub fn step(&self) -> Option<DQuat> {
        (self.turns[0] != self.turns[1]).then(|| self.turns[1] * self.turns[0].conjugate())
    }

    /// How far that carries a point. Here and below, points are less the offset.
    #[inline]
    pub fn carried(&self, point: DVec3) -> DVec3 {
        self.step().map_or(DVec3::ZERO, |step| step * (point - self.pivot) - (point - self.pivot))
    }

    #[inline]
    pub fn own_direction(&self, direction: DVec3) -> DVec3 {
        if self.turns[1] == DQuat::IDENTITY {
            direction
        } else {
            self.turns[1].conjugate() * direction
        }
    }

    #[inline]
    fn own_vector(&self, vector: DVec3) -> DVec3 {
        if self.size == 1.0 {
            self.own_direction(vector)
        } else {
            self.own_direction(vector) / self.size
        }
    }

    #[inline]
    pub fn own_point(&self, point: DVec3) -> DVec3 {
        self.own_vector(point - self.pivot) + self.own_pivot()
    }

    #[inline]
    pub fn own_ray(&self, ray: &Ray) -> Ray {
        Ray { origin: self.own_point(ray.origin), delta: self.own_vector(ray.delta) }
    }

    #[inline]
    pub fn direction(&self, own: DVec3) -> DVec3 {
        self.turns[1] * own
    }

    /// At the step's start, 0, or its end, 1.
    pub fn point(&self, own: DVec3, end: usize) -> DVec3 {
        self.turns[end] * (own - self.own_pivot()) * self.size + self.pivot
    }

    /// Whether it turns, and never reaches a particle that began the step at `start` and now has
    /// this path. A wide turn's straight lines would cut through it all the same.
    pub fn turns_clear_of(&self, start: DVec3, [from, to]: [DVec3; 2]) -> bool {
        let is_clear = |from: DVec3| {
            let nearest = (self.pivot - from).dot(to - from)
                / from.distance_squared(to).max(f64::MIN_POSITIVE);
            from.lerp(to, nearest.clamp(0.0, 1.0)).distance(self.pivot) > self.radius * 1.001
        };
        self.bounds.is_some() && self.turns[0] != self.turns[1] && is_clear(start) && is_clear(from)
    }

    fn swept_bounds(&self) -> Option<Bounds> {
        let corners = self
            .bounds?
            .corners()
            .map(|corner| Bounds::around(self.point(corner.as_dvec3(), 1).as_vec3(), Vec3::ZERO));
        let ball = Bounds::around(self.pivot.as_vec3(), Vec3::splat(1.002 * self.radius as f32));
        if self.turns[0] == self.turns[1] {
            corners.into_iter().reduce(Bounds::union)
        } else {
            Some(ball)
        }
    }

    /// A path that goes twice `half` from `from`, as its own start and displacement, in 32 bits.
    #[inline(always)]
    fn own_path(
        [(early, before), (late, after)]: [(Mat3, Vec3); 2],
        from: Vec3,
        half: Vec3,
    ) -> (Vec3, Vec3) {
        let start = early * from + before;
        (start, late * (from + half * 2.0) + after - start)
    }

    pub fn own_step(&self, from: Vec3, half: Vec3) -> (Vec3, Vec3) {
        Self::own_path(self.to_own, from, half)
    }

    /// [`Self::own_step`] for a block, with the displacement in place of the velocity.
    pub fn own_steps(&self, motion: &Motion, count: usize, half_step: HalfStep, own: &mut Motion) {
        let to_own = self.to_own;
        for_lanes!(count, |lane| {
            let (start, by) = Self::own_path(
                to_own,
                motion.position.get(lane),
                half_step.half(motion.velocity.get(lane)),
            );
            own.position.set(lane, start);
            own.velocity.set(lane, by);
        });
    }
}
