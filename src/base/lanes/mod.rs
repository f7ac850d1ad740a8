//! The lanes of a block: their values, sets of them, and vector loops over them.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod loops;
mod mask;
mod vector;

use std::ops::{Deref, DerefMut, Range};

use glam::Vec3;

pub use self::loops::*;
pub use self::mask::Mask;
pub use self::vector::*;

/// Particles in a block: few enough that all its passes run in the first-level cache.
pub const LANES: usize = 512;

/// One value for each lane, aligned to a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Lanes<T = f32>(pub [T; LANES]);

impl<T: Copy> Lanes<T> {
    pub const fn splat(value: T) -> Self {
        Self([value; LANES])
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// One vector for each lane, stored axis by axis.
#[derive(Clone, Copy, Debug)]
pub struct Vectors(pub [Lanes; 3]);

impl Vectors {
    pub const fn splat(value: f32) -> Self {
        Self([Lanes::splat(value); 3])
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        self.0[0][lane] = value.x;
        self.0[1][lane] = value.y;
        self.0[2][lane] = value.z;
    }

    #[inline(always)]
    pub fn add(&mut self, lane: usize, value: Vec3) {
        self.set(lane, self.get(lane) + value);
    }

    pub fn copy_from(&mut self, other: &Self, count: usize) {
        self.copy_to(0, other, 0..count);
    }

    /// Copies some lanes of `other` to the lanes from `at` on.
    #[inline]
    pub fn copy_to(&mut self, at: usize, other: &Self, lanes: Range<usize>) {
        if lanes.len() == 1 {
            return self.set(at, other.get(lanes.start));
        }
        for (to, from) in self.0.iter_mut().zip(&other.0) {
            to[at..at + lanes.len()].copy_from_slice(&from[lanes.clone()]);
        }
    }
}
