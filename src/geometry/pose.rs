//! Where one set of coordinates lies in another.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};

use super::turn::Slerp;
use crate::base::stored::stored;

/// A scale, then a turn, and then a shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub turn: DQuat,
    pub scale: f64,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, turn: DQuat::IDENTITY, scale: 1.0 };

    #[inline]
    pub fn is_shift(&self) -> bool {
        self.turn == DQuat::IDENTITY && self.scale == 1.0
    }

    #[inline]
    pub fn vector(&self, vector: DVec3) -> DVec3 {
        if self.is_shift() { vector } else { self.turn * vector * self.scale }
    }

    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.vector(point) + self.position
    }

    pub fn inverse(&self) -> Self {
        let back =
            Self { position: DVec3::ZERO, turn: self.turn.conjugate(), scale: self.scale.recip() };
        Self { position: -back.vector(self.position), ..back }
    }

    /// This, and then `outer`.
    pub fn then(&self, outer: &Self) -> Self {
        Self {
            position: outer.point(self.position),
            turn: outer.turn * self.turn,
            scale: self.scale * outer.scale,
        }
    }

    /// That share of the way to another of the same scale.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        if share >= 1.0 || self == other {
            return *other;
        }
        let turn = Slerp::new(self.turn, other.turn).at(share);
        Self { position: self.position + (other.position - self.position) * share, turn, ..*other }
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(self.scale as f32),
            self.turn.as_quat(),
            self.position.as_vec3(),
        )
    }

    pub fn wide_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            DVec3::splat(self.scale),
            self.turn,
            self.position,
        )
    }
}

stored!(Pose { position, turn, scale } where |pose| pose.scale > 0.0 && pose.scale.is_finite());

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::turn::turn_by;

    #[test]
    fn a_pose_and_its_inverse_cancel() {
        let pose = Pose {
            position: DVec3::new(1.0, 2.0, 3.0),
            turn: turn_by(DVec3::new(0.0, 0.0, 90.0)),
            scale: 2.0,
        };
        assert!(pose.point(DVec3::X).distance(DVec3::new(1.0, 4.0, 3.0)) < 1e-12);
        assert!(pose.then(&pose.inverse()).point(DVec3::ONE).distance(DVec3::ONE) < 1e-12);
    }
}
