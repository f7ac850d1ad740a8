//! The inverse-square law that several forces share.

use glam::Vec3;

use crate::base::maths::when;

/// The default that is added to distances, so that no pull is infinite.
pub const EPSILON: f32 = 0.001;

/// How an inverse-square pull fades with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    /// Added to the distance.
    pub epsilon: f32,
    /// There is no pull beyond this; infinite for no limit.
    pub max_radius: f32,
}

impl Default for Falloff {
    fn default() -> Self {
        Self { epsilon: EPSILON, max_radius: f32::INFINITY }
    }
}

impl Falloff {
    /// `amount / (r + epsilon)²`, divided by `per` as well, or 0 where that is out of reach.
    #[inline(always)]
    pub(super) fn share(self, amount: f32, r: f32, per: f32) -> f32 {
        let divisor = (r + self.epsilon) * (r + self.epsilon) * per;
        when((divisor > 1e-30) & (r <= self.max_radius), amount / divisor)
    }

    /// The pull along `offset`, whose length is the distance.
    #[inline(always)]
    pub(super) fn pull(self, amount: f32, offset: Vec3) -> Vec3 {
        let r = offset.length();
        offset * self.share(amount, r, r)
    }
}
