//! Random numbers. Births draw in order from their system's stream. Forces run on many threads,
//! so theirs are hashed from the seed, system, iteration, force and particle.

use glam::Vec3;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::handle::PAGE;
use super::lanes::{LANES, Lanes};
use super::maths::polynomial;
#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

pub type Stream = Xoshiro256PlusPlus;

const SIGN: u32 = 1 << 31;

/// A particle's place in its page of handles, which no other system's particles can shift.
#[derive(Clone, Copy)]
pub struct Id(u32);

impl Id {
    /// Loads half of the handle. A loop that loaded it whole would run at half the width.
    #[inline(always)]
    pub fn at(ids: &Lanes<u64>, lane: usize) -> Self {
        let halves: &[[u32; 2]; LANES] = bytemuck::must_cast_ref(&ids.0);
        Self(halves[lane][usize::from(cfg!(target_endian = "big"))] % PAGE as u32)
    }
}

/// The root of a family of random numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomKey(u64);

impl RandomKey {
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

    /// As the seed of a family of its own.
    #[cfg(feature = "lua")]
    pub fn seed(self) -> u64 {
        self.0
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }

    /// A key that depends on both.
    pub fn mixed(self, other: Self) -> Self {
        self.with(other.0)
    }

    /// As a number in [0, 1).
    pub fn chance(self) -> f64 {
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// For one particle. Works in 32 bits, which vectors multiply quickly.
    #[inline(always)]
    fn bits(self, id: Id) -> u32 {
        scramble(scramble(id.0 ^ self.0 as u32).wrapping_add((self.0 >> 32) as u32))
    }

    #[inline(always)]
    pub fn uniform(self, id: Id) -> f32 {
        uniform(self.bits(id))
    }

    #[inline(always)]
    pub fn normal(self, id: Id) -> f32 {
        normal(self.bits(id))
    }

    /// Three independent normal deviates.
    #[inline(always)]
    pub fn normal_vector(self, id: Id) -> Vec3 {
        // Each axis mixes the same well-mixed bits once more, which is cheaper than starting again.
        let bits = self.bits(id);
        let [y, z] = [self.with(1), self.with(2)].map(|key| bits.wrapping_add(key.0 as u32));
        Vec3::new(normal(bits), normal(scramble(y)), normal(scramble(z)))
    }
}

/// Random bits as a number in [0, 1).
#[inline(always)]
pub fn uniform(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / 16_777_216.0
}

/// Random bits as a standard normal deviate, by the inverse of its distribution function, to within
/// 0.001 and out to 6.2. It has no branch and no call, so it is the same at any width, anywhere.
#[inline(always)]
pub fn normal(bits: u32) -> f32 {
    // The chance of a deviate as far out as this one, times 2^31.
    let tail = ((bits & !SIGN | 1) as i32 as f32).to_bits();
    // A float's bits are its logarithm but for a bow between the powers of two.
    let fraction = f32::from_bits(tail & 0x007f_ffff | 0x3f80_0000) - 1.0;
    let bow = fraction
        * (1.0 - fraction)
        * polynomial(fraction, [0.438_725_73, -0.239_058_2, 0.082_130_66]);
    let halvings = (0x4f00_0000 - tail as i32) as f32 / 8_388_608.0 - bow;
    // The deviate is nearly a straight line in this. Both polynomials are minimax fits.
    let root = (halvings + 0.875 * 0.875).sqrt() - 0.875;
    let size = root * polynomial(root, [1.525_497, -0.095_850_02, 0.015_559_586, -0.001_050_928_6]);
    f32::from_bits(size.to_bits() ^ bits & SIGN)
}

/// A bijection in which every bit of the input reaches every bit of the output.
#[inline(always)]
pub fn scramble(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x21f0_aaad);
    let x = (x ^ x >> 15).wrapping_mul(0x735a_2d97);
    x ^ x >> 15
}

stored!(RandomKey(bits));

#[cfg(feature = "lua")]
impl Stored for Stream {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_raw(&self.state());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take_bits().map(Self::from_seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deviates_are_standard_and_independent_of_their_neighbours() {
        let mean = |f: &dyn Fn(Id) -> f32| (0..100_000).map(Id).map(f).sum::<f32>() / 1e5;
        let key = RandomKey::new(1).with(5);
        let next = RandomKey::new(1).with(6);
        assert!((mean(&|id| key.uniform(id)) - 0.5).abs() < 0.005);
        assert!((mean(&|id| key.normal_vector(id).length_squared()) - 3.0).abs() < 0.03);
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            let product = |id| key.normal_vector(id)[a] * key.normal_vector(id)[b];
            assert!(mean(&product).abs() < 0.015);
            assert!((mean(&|id| product(id) * product(id)) - 1.0).abs() < 0.03);
        }
        assert!(mean(&|id| key.normal(id) * key.normal(Id(id.0 + 1))).abs() < 0.015);
        assert!(mean(&|id| key.normal(id) * next.normal(id)).abs() < 0.015);
    }

    #[test]
    fn a_normal_deviate_is_the_quantile_of_its_bits() {
        let tails =
            (0..31).flat_map(|shift| (0..500).map(move |n| (!SIGN - n * 2_147_483) >> shift));
        for bits in tails {
            let deviate = f64::from(normal(bits));
            let tail = f64::from(bits | 1) / f64::from(SIGN);
            let beyond = |x: f64| libm::erfc(x / std::f64::consts::SQRT_2);
            assert!((beyond(deviate + 0.001)..beyond(deviate - 0.001)).contains(&tail), "{bits}");
            assert_eq!(normal(bits | SIGN), -normal(bits));
        }
    }

    /// The greatest gap between the cumulative distributions of two samples of one size.
    fn kolmogorov_distance(
        ours: impl Iterator<Item = f32>,
        theirs: impl Iterator<Item = f32>,
    ) -> f32 {
        let mut all: Vec<_> = ours.map(|x| (x, 1)).chain(theirs.map(|x| (x, -1))).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let leads = all.iter().scan(0_i32, |lead, (_, side)| {
            *lead += side;
            Some(lead.abs())
        });
        2.0 * leads.max().unwrap() as f32 / all.len() as f32
    }

    #[test]
    fn the_vector_samplers_agree_with_rand_distr() {
        use rand_distr::{Distribution, StandardNormal, StandardUniform};

        let key = RandomKey::new(2);
        let ids = || (0..50_000).map(Id);
        let normals = StandardNormal.sample_iter(key.with(1).stream()).take(50_000);
        let uniforms = StandardUniform.sample_iter(key.with(2).stream()).take(50_000);
        // Equal distributions pass this distance once in a thousand tries.
        assert!(kolmogorov_distance(ids().map(|id| key.normal(id)), normals) < 0.0124);
        assert!(kolmogorov_distance(ids().map(|id| key.uniform(id)), uniforms) < 0.0124);
    }
}
