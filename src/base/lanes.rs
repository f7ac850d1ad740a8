//! Loops over a block of lanes, compiled once for each vector width and chosen at run time.
//!
//! A loop's body is plain scalar code, which the compiler widens. Rust neither fuses nor reorders
//! floating-point operations, so every width gives the same bits. To stay wide, a body calls only
//! inlined functions, and captures copies rather than references to them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Deref, DerefMut, Not};
use std::sync::LazyLock;

use glam::Vec3;

/// Particles in a block: few enough that all its passes run in the first-level cache.
pub const LANES: usize = 512;
/// The widest vector, in lanes. Loops run to a multiple of it, through harmless spare lanes.
const VECTOR: usize = 16;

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
        for (to, from) in self.0.iter_mut().zip(&other.0) {
            to[..count].copy_from_slice(&from[..count]);
        }
    }
}

/// One bit for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mask([u64; LANES / 64]);

impl Mask {
    pub const NONE: Self = Self([0; LANES / 64]);

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| match count.saturating_sub(64 * word) {
            bits @ 0..64 => (1 << bits) - 1,
            _ => u64::MAX,
        }))
    }

    pub fn only(lane: usize) -> Self {
        let mut mask = Self::NONE;
        mask.set(lane, true);
        mask
    }

    #[inline]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, lane: usize, on: bool) {
        let word = &mut self.0[lane / 64];
        *word = *word & !(1 << (lane % 64)) | u64::from(on) << (lane % 64);
    }

    #[inline]
    pub fn any(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lanes that are set, in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let (mut word, mut bits) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0.get(word)?;
            }
            let lane = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(lane % LANES)
        })
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}

#[derive(Clone, Copy)]
enum Width {
    Scalar,
    /// What the build's target guarantees: SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
}

static WIDTH: LazyLock<Width> = LazyLock::new(|| match std::env::var("DPS_SIMD").as_deref() {
    Ok("scalar") => Width::Scalar,
    Ok("baseline") => Width::Baseline,
    #[cfg(target_arch = "x86_64")]
    ceiling => {
        let level = fearless_simd::Level::new();
        let widest = level.as_avx512().filter(|_| ceiling != Ok("avx2")).map(Width::Avx512);
        widest.or(level.as_avx2().map(Width::Avx2)).unwrap_or(Width::Baseline)
    }
    #[cfg(not(target_arch = "x86_64"))]
    _ => Width::Baseline,
});

/// The name of the vector instructions in use, as `DPS_SIMD` spells it.
pub fn width_name() -> &'static str {
    match *WIDTH {
        Width::Scalar => "scalar",
        Width::Baseline => "baseline",
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(_) => "avx2",
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(_) => "avx512",
    }
}

/// The lanes that a loop over `count` particles visits.
#[inline(always)]
pub fn padded(count: usize) -> usize {
    count.div_ceil(VECTOR).min(LANES / VECTOR) * VECTOR
}

/// Runs `work` with the widest instructions. It is told when they are turned off, and then
/// passes its loop counters through `black_box`, which keeps the compiler from widening them.
#[inline(always)]
pub fn widened<R>(work: impl FnOnce(bool) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    use fearless_simd::Simd;
    match *WIDTH {
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(simd) => simd.vectorize(inlined!(|| work(false))),
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(simd) => simd.vectorize(inlined!(|| work(false))),
        narrow => outlined(work, matches!(narrow, Width::Scalar)),
    }
}

/// Keeps the rarely used narrow loops out of the caller's code.
#[inline(never)]
fn outlined<R>(work: impl FnOnce(bool) -> R, scalar: bool) -> R {
    work(scalar)
}

/// The loop itself, for use inside [`widened`].
#[inline(always)]
pub fn run_lanes<A>(scalar: bool, count: usize, init: A, mut body: impl FnMut(A, usize) -> A) -> A {
    let mut folded = init;
    if scalar {
        for lane in 0..padded(count) {
            folded = body(folded, std::hint::black_box(lane) % LANES);
        }
    } else {
        for lane in 0..padded(count) {
            folded = body(folded, lane);
        }
    }
    folded
}

#[inline(always)]
pub fn fold<A>(count: usize, init: A, body: impl FnMut(A, usize) -> A) -> A {
    widened(inlined!(|scalar| run_lanes(scalar, count, init, body)))
}

#[inline(always)]
pub fn select(count: usize, mut test: impl FnMut(usize) -> bool) -> Mask {
    /// Multiplying eight bytes of 0 or 1 by this gathers them as bits of the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    widened(inlined!(|scalar| {
        let mut flags = Lanes::splat(0_u8);
        let out = &mut flags;
        run_lanes(scalar, count, (), inlined!(|(), lane| out[lane] = test(lane).into()));
        let mut bits = [0_u8; LANES / 8];
        for (bits, flags) in bits.iter_mut().zip(flags.as_chunks::<8>().0) {
            *bits = (u64::from_le_bytes(*flags).wrapping_mul(GATHER) >> 56) as u8;
        }
        let words = bits.as_chunks::<8>().0;
        Mask(std::array::from_fn(|word| u64::from_le_bytes(words[word])))
    }))
}

/// A `move` closure that is always inlined. One that is not would be compiled for the baseline
/// alone, and run some fourteen times slower. The functions that it goes through fix its kind,
/// since the shim that makes an `FnOnce` of an `Fn` is not inlined.
macro_rules! inlined {
    (|| $body:expr) => {
        $crate::base::lanes::as_task(#[inline(always)] move || $body)
    };
    (|$scalar:ident| $body:expr) => {
        $crate::base::lanes::as_work(#[inline(always)] move |$scalar| $body)
    };
    (|$folded:tt $(: $type:ty)?, $lane:ident| $body:expr) => {
        $crate::base::lanes::as_body(#[inline(always)] move |$folded $(: $type)?, $lane| $body)
    };
}

#[inline(always)]
pub fn as_task<R, F: FnOnce() -> R>(task: F) -> F {
    task
}

#[inline(always)]
pub fn as_work<R, F: FnOnce(bool) -> R>(work: F) -> F {
    work
}

#[inline(always)]
pub fn as_body<A, F: FnMut(A, usize) -> A>(body: F) -> F {
    body
}

/// `for_lanes!(count, |lane| ...)` runs the body for at least the first `count` lanes.
macro_rules! for_lanes {
    ($count:expr, |$lane:ident| $body:expr) => {
        $crate::base::lanes::fold(
            $count,
            (),
            #[inline(always)]
            move |(), $lane: usize| $body,
        )
    };
}

/// `lanes_where!(count, |lane| ...)` gives the [`Mask`] of lanes that pass, spare ones included.
macro_rules! lanes_where {
    ($count:expr, |$lane:ident| $test:expr) => {
        $crate::base::lanes::select(
            $count,
            #[inline(always)]
            move |$lane: usize| $test,
        )
    };
}

pub(crate) use {for_lanes, inlined, lanes_where};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_lists_the_lanes_that_pass() {
        for count in [0, 1, 63, 64, 65, 300, LANES] {
            let found = lanes_where!(count, |lane| lane % 7 == 3) & Mask::first(count);
            assert!(found.iter().eq((3..count).step_by(7)), "{count} lanes");
        }
    }
}
