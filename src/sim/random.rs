//! Random numbers. Births draw in order from their system's stream. Forces run on many threads,
//! so theirs are hashed from the seed, system, iteration, force and particle.

use std::f32::consts::TAU;

use glam::Vec3;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::base::lanes::{LANES, Lanes};
use crate::base::maths;

pub type Stream = Xoshiro256PlusPlus;

/// A particle's id as two halves. A loop that loaded it whole would run at half the width.
#[derive(Clone, Copy)]
pub struct Id {
    low: u32,
    high: u32,
}

impl Id {
    #[inline(always)]
    pub fn at(ids: &Lanes<u64>, lane: usize) -> Self {
        let halves: &[[u32; 2]; LANES] = bytemuck::must_cast_ref(&ids.0);
        let high = usize::from(cfg!(target_endian = "little"));
        Self { low: halves[lane][1 - high], high: halves[lane][high] }
    }
}

/// The root of a family of random numbers.
#[derive(Clone, Copy, Debug)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// An unrelated key for each `branch`, by the SplitMix64 finaliser.
    #[inline(always)]
    pub fn with(self, branch: u64) -> Self {
        let x = (self.0 ^ branch).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(x ^ x >> 31)
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }

    /// Uniform in [0, 1), for one particle. Works in 32 bits, which vectors multiply quickly.
    #[inline(always)]
    pub fn uniform(self, id: Id) -> f32 {
        let Id { low, high } = id;
        let bits =
            scramble(scramble(low ^ self.0 as u32).wrapping_add(high ^ (self.0 >> 32) as u32));
        (bits >> 8) as i32 as f32 / 16_777_216.0
    }

    /// Two independent normal deviates, by the Box-Muller transform.
    #[inline(always)]
    pub fn normals(self, id: Id) -> (f32, f32) {
        let radius = (-2.0 * maths::log(1.0 - self.uniform(id))).sqrt();
        let angle = self.with(1).uniform(id) * TAU;
        (radius * maths::cos(angle), radius * maths::sin(angle))
    }

    #[inline(always)]
    pub fn normal_vector(self, id: Id) -> Vec3 {
        let (x, y) = self.normals(id);
        Vec3::new(x, y, self.with(2).normals(id).0)
    }
}

/// A bijection in which every bit of the input reaches every bit of the output.
#[inline(always)]
pub fn scramble(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x21f0_aaad);
    let x = (x ^ x >> 15).wrapping_mul(0x735a_2d97);
    x ^ x >> 15
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deviates_are_standard_and_independent_of_their_neighbours() {
        let ids = || (0..100_000).map(|low| Id { low, high: 512 });
        let mean = |f: &dyn Fn(Id) -> f32| ids().map(f).sum::<f32>() / 1e5;
        let after = |id: Id| Id { low: id.low + 1, ..id };
        let (key, next) = (Key::new(1).with(5), Key::new(1).with(6));
        assert!((mean(&|id| key.uniform(id)) - 0.5).abs() < 0.005);
        assert!((mean(&|id| key.normal_vector(id).length_squared()) - 3.0).abs() < 0.03);
        assert!(mean(&|id| key.normals(id).0 * key.normals(id).1).abs() < 0.015);
        assert!(mean(&|id| key.normals(id).0 * key.normals(after(id)).0).abs() < 0.015);
        assert!(mean(&|id| key.normals(id).0 * next.normals(id).0).abs() < 0.015);
    }
}
