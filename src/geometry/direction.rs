//! Unit vectors.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::base::maths;

/// Normalises in 64 bits, where no finite vector overflows or underflows.
#[inline(always)]
pub fn unit(v: Vec3) -> Vec3 {
    v.as_dvec3().normalize().as_vec3()
}

/// The direction that is `turns` round `axis`, at an angle from it with this cosine.
#[inline(always)]
pub fn around(axis: Vec3, cosine: f32, turns: f32) -> Vec3 {
    let (u, v) = axis.any_orthonormal_pair();
    let sine = maths::max(1.0 - cosine * cosine, 0.0).sqrt();
    axis * cosine + (u * maths::cos(turns * TAU) + v * maths::sin(turns * TAU)) * sine
}
