//! The broad phase: which particles may touch an obstacle. It works in 32 bits, and may give false
//! positives but no false negatives.

use glam::{DVec3, Vec3};

use crate::base::lanes::{Mask, lanes_where};
use crate::base::maths::when;
use crate::geometry::{Bounds, Collide, Shape, Sphere, with_shape};
use crate::sim::storage::motion::{HalfStep, Motion};

#[derive(Clone, Copy, Debug, Default)]
pub struct BroadPhase {
    /// The obstacle's offset halfway through the step, and half its travel.
    middle: Vec3,
    half: Vec3,
    /// The size of the numbers that describe the obstacle, which rounding errors grow with.
    scale: f32,
    /// Times the distance, this is negative where merely being there counts; 0 if nowhere.
    fatal_side: f32,
    is_container: bool,
}

impl BroadPhase {
    /// For an obstacle that travels so far to end the step at `offset`.
    pub fn new(offset: DVec3, travel: DVec3, scale: f32, is_container: bool, kills: bool) -> Self {
        let middle = (offset - travel / 2.0).as_vec3();
        let half = travel.as_vec3() / 2.0;
        let fatal_side = when(kills, if is_container { -1.0 } else { 1.0 });
        Self { middle, half, scale, fatal_side, is_container }
    }

    /// Whether a path that goes twice `half` from `from` may touch the shape.
    #[inline(always)]
    pub fn may_touch<S: Collide>(self, shape: &S, from: Vec3, half: Vec3) -> bool {
        let middle = from + half - self.middle;
        let half = half - self.half;
        let distance = shape.distance(middle);
        self.reaches(shape, distance, middle, half) | (distance * self.fatal_side < 0.0)
    }

    #[inline(always)]
    fn reaches<S: Collide>(self, shape: &S, distance: f32, middle: Vec3, half: Vec3) -> bool {
        // Rounding grows with the coordinates, which near a bounded shape are about its own.
        let size = if S::BOUNDED { self.scale } else { (middle.abs() + half.abs()).element_sum() };
        let gap = distance.abs() - 2e-6 * (size + self.scale);
        let far = gap * gap.abs() > shape.reach_squared(half) * 1.0001;
        !far
    }

    /// The lanes that pass. The usual obstacles have loops that leave out what they do not need.
    pub fn candidates(
        self,
        shape: &Shape,
        motion: &Motion,
        count: usize,
        half_step: HalfStep,
    ) -> Mask {
        match shape {
            Shape::Plane(plane) if let Some(axis) = plane.axis() => self.near_level_plane(
                axis,
                plane.point[axis] + self.middle[axis],
                motion,
                count,
                half_step,
            ),
            Shape::Sphere(ball) if ball.inner == 0.0 && !self.is_container => {
                self.near_ball(ball, motion, count, half_step)
            }
            _ => self.candidates_of_any(shape, motion, count, half_step),
        }
    }

    pub fn candidates_of_any(
        self,
        shape: &Shape,
        motion: &Motion,
        count: usize,
        half_step: HalfStep,
    ) -> Mask {
        let Motion { position, velocity } = motion;
        if self.middle == Vec3::ZERO && self.half == Vec3::ZERO && self.fatal_side == 0.0 {
            return with_shape!(*shape, |shape| lanes_where!(count, |lane| {
                let half = half_step.half(velocity.get(lane));
                let middle = position.get(lane) + half;
                self.reaches(&shape, shape.distance(middle), middle, half)
            }));
        }
        with_shape!(*shape, |shape| lanes_where!(count, |lane| {
            self.may_touch(&shape, position.get(lane), half_step.half(velocity.get(lane)))
        }))
    }

    /// For a floor or wall that is square to an axis, along which alone it can be approached.
    fn near_level_plane(
        self,
        axis: usize,
        height: f32,
        motion: &Motion,
        count: usize,
        half_step: HalfStep,
    ) -> Mask {
        let places = &motion.position.0[axis];
        let speeds = &motion.velocity.0[axis];
        let scale = half_step.scale;
        let gained = half_step.gained()[axis];
        let height = height - gained;
        let rise = self.half[axis] - gained;
        let slack = 4e-6 * (self.scale + gained.abs()) + f32::MIN_POSITIVE;
        lanes_where!(count, |lane| {
            let half = speeds[lane] * scale;
            (places[lane] - height + half).abs() <= (half - rise).abs() * 1.0001 + slack
        })
    }

    /// For a solid ball, with no square root. All that is inside it passes.
    fn near_ball(self, ball: &Sphere, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        let Motion { position, velocity } = motion;
        let gained = half_step.gained();
        let center = ball.center + self.middle - gained;
        let radius = ball.outer + 4e-6 * self.scale + (gained - self.half).length() * 1.0001;
        lanes_where!(count, |lane| {
            let half = velocity.get(lane) * half_step.scale;
            let apart = position.get(lane) - center + half;
            let reach = half.length_squared() * 1.0002;
            // |apart| <= radius + |half|, squared twice.
            let excess = apart.length_squared() - (reach + radius * radius);
            let far = excess * excess.abs() > reach * (4.0 * radius * radius);
            !far
        })
    }
}

/// The particles whose paths may enter a box.
pub fn near_bounds(bounds: Bounds, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
    let center = bounds.center();
    let reach = bounds.size() * 0.5001;
    Mask::first(count)
        & lanes_where!(count, |lane| {
            let half = half_step.half(motion.velocity.get(lane));
            let middle = motion.position.get(lane) + half;
            let gap = (middle - center).abs() - (reach + half.abs() * 1.0001 + middle.abs() * 1e-6);
            (gap.x <= 0.0) & (gap.y <= 0.0) & (gap.z <= 0.0)
        })
}
