//! Positions and velocities, and the pass that moves them.

use glam::Vec3;

use super::far;
use crate::base::lanes::{
    Lanes, Mask, VECTOR, Vectors, Width, for_lanes, inlined, padded, prefetch, widened,
};
use crate::base::maths::NEGLIGIBLE;
use crate::geometry::Bounds;

/// In one struct so that the compiler can see that the six arrays do not overlap.
#[derive(Clone, Debug)]
pub struct Motion {
    pub position: Vectors,
    pub velocity: Vectors,
}

/// A change of velocity that is the same for every particle: a gain, and then a decay. It is
/// cheap, so the pass that moves the particles applies it too.
#[derive(Clone, Copy, Debug)]
pub struct FusedVelocityStep {
    gain: Vec3,
    decay: f32,
    /// What decays below this becomes zero.
    least: f32,
}

impl FusedVelocityStep {
    /// Only a negative zero can be added without changing any bit.
    pub const NONE: Self = Self { gain: Vec3::splat(-0.0), decay: 1.0, least: 0.0 };

    pub fn gaining(gain: Vec3) -> Self {
        Self { gain: gain.map(|x| if x == 0.0 { -0.0 } else { x }), ..Self::NONE }
    }

    pub fn decaying(decay: f32) -> Self {
        Self { decay, least: NEGLIGIBLE, ..Self::NONE }
    }

    fn decays(self) -> bool {
        self.least > 0.0
    }

    /// This and then `later` as one, if that rounds just as the two would.
    pub fn then(self, later: Self) -> Option<Self> {
        match later.gain == Vec3::ZERO {
            true if !later.decays() => Some(self),
            true if !self.decays() => Some(Self { gain: self.gain, ..later }),
            _ => None,
        }
    }

    #[inline(always)]
    fn along(self, axis: usize, speed: f32) -> f32 {
        let speed = (speed + self.gain[axis]) * self.decay;
        if speed.abs() < self.least { 0.0 } else { speed }
    }

    #[inline(always)]
    pub fn apply(self, velocity: Vec3) -> Vec3 {
        Vec3::new(self.along(0, velocity.x), self.along(1, velocity.y), self.along(2, velocity.z))
    }

    /// Applies it in a pass of its own.
    pub fn apply_to(self, velocities: &mut Vectors, count: usize) {
        for (axis, speeds) in velocities.0.iter_mut().enumerate() {
            if self.gain[axis] != 0.0 || self.decays() {
                let one = Self { gain: Vec3::splat(self.gain[axis]), ..self };
                for_lanes!(count, |lane| speeds[lane] = one.along(0, speeds[lane]));
            }
        }
    }

    /// How far particles go in `seconds`, once it has been applied.
    pub fn over(self, seconds: f32) -> HalfStep {
        HalfStep { gain: self.gain, scale: self.decay * (seconds / 2.0) }
    }
}

/// Estimates a step's displacement from a velocity, to within rounding, for the broad phase.
#[derive(Clone, Copy, Debug)]
pub struct HalfStep {
    gain: Vec3,
    /// From a velocity to half a step's displacement.
    pub scale: f32,
}

impl HalfStep {
    pub fn of(seconds: f32) -> Self {
        FusedVelocityStep::NONE.over(seconds)
    }

    /// Half the step's displacement.
    #[inline(always)]
    pub fn half(self, velocity: Vec3) -> Vec3 {
        (velocity + self.gain) * self.scale
    }

    /// The part of that which every particle has.
    pub fn gained(self) -> Vec3 {
        self.gain * self.scale
    }
}

impl Motion {
    pub const REST: Self = Self { position: Vectors::splat(0.0), velocity: Vectors::splat(0.0) };

    /// The bounds of where these lanes can get to in so many seconds, in any direction.
    pub fn reach(&self, lanes: Mask, seconds: f32) -> Bounds {
        let each = lanes.iter().map(|lane| {
            Bounds::around(
                self.position.get(lane),
                Vec3::splat(self.velocity.get(lane).abs().element_sum() * seconds),
            )
        });
        each.filter(|bounds| bounds.size().is_finite()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Applies `fused`, and moves every lane in a straight line. It keeps up the `remainders` of
    /// the axes that have them. Meanwhile it fetches the motion that is `next`, as its arrays are
    /// too short for the processor's own prefetcher.
    #[inline]
    pub fn integrate(
        &mut self,
        count: usize,
        fused: FusedVelocityStep,
        dt: f32,
        remainders: &mut [Option<&mut Lanes>; 3],
        next: Option<&Self>,
    ) -> MoveSummary {
        let next: *const Self = next.unwrap_or(self);
        if fused.gain == Vec3::ZERO && !fused.decays() {
            self.integrate_with::<false>(count, fused, dt, remainders, next)
        } else if cfg!(target_family = "wasm") {
            // That build widens the two passes, but not the fused one.
            fused.apply_to(&mut self.velocity, count);
            self.integrate_with::<false>(count, fused, dt, remainders, next)
        } else {
            self.integrate_with::<true>(count, fused, dt, remainders, next)
        }
    }

    #[inline(always)]
    fn integrate_with<const FUSED: bool>(
        &mut self,
        count: usize,
        fused: FusedVelocityStep,
        dt: f32,
        remainders: &mut [Option<&mut Lanes>; 3],
        next: *const Self,
    ) -> MoveSummary {
        widened(inlined!(|width| {
            let mut summary = MoveSummary::default();
            let mut ahead = next.cast::<[f32; VECTOR]>();
            for axis in 0..3 {
                let places = &mut self.position.0[axis];
                let speeds = &mut self.velocity.0[axis];
                let mut farthest = [0; VECTOR];
                let mut keeps = [0; VECTOR];
                let mut remainders = remainders[axis].as_deref_mut();
                for vector in 0..padded(count) / VECTOR {
                    prefetch(ahead);
                    prefetch(ahead.wrapping_add(1));
                    ahead = ahead.wrapping_add(2);
                    let Some(remainders) = &mut remainders else {
                        for (index, farthest) in farthest.iter_mut().enumerate() {
                            let lane = width.lane(vector * VECTOR + index);
                            if FUSED {
                                speeds[lane] = fused.along(axis, speeds[lane]);
                            }
                            places[lane] += speeds[lane] * dt;
                            *farthest = magnitude(places[lane]).max(*farthest);
                        }
                        continue;
                    };
                    // A copy, as the compiler cannot see that the column is no part of the motion.
                    let stored = &mut remainders.as_chunks_mut::<VECTOR>().0[vector];
                    let mut kept = *stored;
                    for (index, kept) in kept.iter_mut().enumerate() {
                        let lane = width.lane(vector * VECTOR + index);
                        if FUSED {
                            speeds[lane] = fused.along(axis, speeds[lane]);
                        }
                        let from = places[lane];
                        let step = speeds[lane] * dt + far::owed(from, *kept);
                        places[lane] = from + step;
                        // Its first step goes without, as it would in a block that had no column.
                        let left = if kept.is_nan() { 0.0 } else { step - (places[lane] - from) };
                        let is_needed = far::needs_remainder(places[lane], speeds[lane], dt);
                        *kept = if is_needed { left } else { f32::NAN };
                        keeps[index] = if is_needed { 1 } else { keeps[index] };
                        farthest[index] = magnitude(places[lane]).max(farthest[index]);
                    }
                    *stored = kept;
                }
                let bit = |is_set: bool| u8::from(is_set) << axis;
                summary.lost |= bit(any_reaches(width, &farthest, magnitude(f32::INFINITY)));
                summary.far |= bit(any_reaches(width, &farthest, magnitude(far::FAR)));
                summary.keeping |= bit(any_reaches(width, &keeps, 1));
            }
            summary
        }))
    }
}

/// Rises with a number's size, and is greatest for NaN.
#[inline(always)]
fn magnitude(number: f32) -> i32 {
    number.abs().to_bits() as i32
}

/// One comparison of vectors, where their maximum would be taken lane by lane.
#[inline(always)]
fn any_reaches(width: Width, values: &[i32; VECTOR], least: i32) -> bool {
    let mut flags = [0; VECTOR];
    for (flag, value) in flags.iter_mut().zip(values) {
        *flag = -i32::from(*value >= least);
    }
    let mut bits = [0; 2];
    width.pack(flags, &mut bits);
    bits != [0; 2]
}

/// What a move has seen, in spare and dead lanes too. Each has a bit for each axis.
#[derive(Clone, Copy, Default)]
pub struct MoveSummary {
    /// Some place is not finite.
    pub lost: u8,
    pub far: u8,
    /// Some particle still keeps a remainder.
    pub keeping: u8,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fused_steps_join_only_where_no_bit_changes() {
        let gain = FusedVelocityStep::gaining(Vec3::new(0.0, -0.163, 1e-19));
        let all = [
            FusedVelocityStep::NONE,
            gain,
            FusedVelocityStep::decaying(0.998),
            FusedVelocityStep::decaying(1.0),
        ];
        let bits = |velocity: Vec3| velocity.to_array().map(f32::to_bits);
        for (first, second) in all.into_iter().flat_map(|first| all.map(|second| (first, second))) {
            let Some(both) = first.then(second) else { continue };
            for speed in [0.0, -0.0, 1e-20, 0.163, -7.3, f32::MAX] {
                let velocity = Vec3::splat(speed);
                assert_eq!(bits(both.apply(velocity)), bits(second.apply(first.apply(velocity))));
            }
        }
        assert!(gain.then(FusedVelocityStep::decaying(0.5)).is_some());
        assert_eq!(bits(FusedVelocityStep::NONE.apply(Vec3::splat(-0.0))), bits(Vec3::splat(-0.0)));
    }
}
