//! Loops over a block of lanes, compiled once for each vector width and chosen at run time.
//!
//! A loop's body is plain scalar code, which the compiler widens. Rust neither fuses nor reorders
//! floating-point operations, so every width gives the same bits. To stay wide, a body calls only
//! inlined functions, and captures copies rather than references to them.

use std::ops::Range;
use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
use fearless_simd::{Simd, SimdFrom, SimdMask, mask32x8};

#[cfg(target_arch = "x86_64")]
use super::avx512::Avx512;
use super::{LANES, Mask};

/// The widest vector, in lanes. Loops run to a multiple of it, through harmless spare lanes.
pub const VECTOR: usize = 16;

/// The vector instructions that a loop is compiled for.
#[derive(Clone, Copy)]
pub enum Width {
    Scalar,
    /// What the build's target guarantees: SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Width {
    /// A loop's counter. With vectors turned off it is hidden, so that the loop cannot be widened.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> usize {
        if matches!(self, Self::Scalar) { std::hint::black_box(lane) % LANES } else { lane }
    }

    /// One bit for each flag, which is 0 or -1.
    #[inline(always)]
    pub fn pack(self, flags: [i32; VECTOR], bytes: &mut [u8; 2]) {
        #[cfg(target_arch = "x86_64")]
        if let Self::Avx512(simd) = self {
            return *bytes = simd.signs(flags).to_le_bytes();
        }
        for (byte, flags) in bytes.iter_mut().zip(flags.as_chunks::<8>().0) {
            *byte = match self {
                #[cfg(target_arch = "x86_64")]
                Self::Avx2(simd) => mask32x8::simd_from(simd, *flags).to_bitmask() as u8,
                #[cfg(target_feature = "simd128")]
                Self::Baseline => {
                    let signs = |at: usize| {
                        std::arch::wasm32::i32x4_bitmask(std::arch::wasm32::i32x4(
                            flags[at],
                            flags[at + 1],
                            flags[at + 2],
                            flags[at + 3],
                        ))
                    };
                    signs(0) | signs(4) << 4
                }
                _ => (0..8).fold(0, |bits, index| bits | flags[index] as u8 & 1 << index),
            };
        }
    }
}

static WIDTH: LazyLock<Width> = LazyLock::new(|| match std::env::var("DPS_SIMD").as_deref() {
    Ok("scalar") => Width::Scalar,
    Ok("baseline") => Width::Baseline,
    #[cfg(target_arch = "x86_64")]
    ceiling => {
        let widest = Avx512::detect().filter(|_| ceiling != Ok("avx2")).map(Width::Avx512);
        let wide = fearless_simd::Level::new().as_avx2().map(Width::Avx2);
        widest.or(wide).unwrap_or(Width::Baseline)
    }
    #[cfg(not(target_arch = "x86_64"))]
    _ => Width::Baseline,
});

/// The name of the vector instructions in use, as `DPS_SIMD` spells it.
#[cfg(feature = "cli")]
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

/// Runs `work` with the widest instructions.
#[inline(always)]
pub fn widened<R>(work: impl FnOnce(Width) -> R) -> R {
    match *WIDTH {
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(simd) => simd.vectorize(inlined!(|| work(Width::Avx512(simd)))),
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(simd) => simd.vectorize(inlined!(|| work(Width::Avx2(simd)))),
        narrow => outlined(work, matches!(narrow, Width::Scalar)),
    }
}

/// Keeps the rarely used narrow loops out of the caller's code.
#[inline(never)]
fn outlined<R>(work: impl FnOnce(Width) -> R, scalar: bool) -> R {
    // A browser has no `DPS_SIMD`, and no room for each loop twice.
    if scalar && !cfg!(target_os = "emscripten") {
        work(Width::Scalar)
    } else {
        work(Width::Baseline)
    }
}

/// A `for` loop with no iterator, which a debug build would call for each step.
#[inline(always)]
fn count_up(Range { mut start, end }: Range<usize>, mut body: impl FnMut(usize)) {
    while start < end {
        body(start);
        start += 1;
    }
}

#[inline(always)]
fn run_lanes(width: Width, lanes: Range<usize>, mut body: impl FnMut(usize)) {
    count_up(
        lanes.start..lanes.end.min(LANES),
        #[inline(always)]
        |lane| body(width.lane(lane)),
    );
}

#[inline(always)]
pub fn each(lanes: Range<usize>, body: impl FnMut(usize)) {
    widened(inlined!(|width| run_lanes(width, lanes, body)));
}

#[inline(always)]
pub fn each_padded(count: usize, body: impl FnMut(usize)) {
    widened(inlined!(|width| run_lanes(width, 0..padded(count), body)));
}

#[inline(always)]
pub fn select(count: usize, mut test: impl FnMut(usize) -> bool) -> Mask {
    widened(inlined!(|width| {
        let mut mask = Mask::NONE;
        let parts: &mut [[u8; 2]; LANES / VECTOR] = bytemuck::cast_mut(&mut mask.0);
        #[expect(
            clippy::needless_range_loop,
            reason = "an iterator hides the bounds from the compiler"
        )]
        for vector in 0..padded(count) / VECTOR {
            let mut flags = [0; VECTOR];
            count_up(
                0..VECTOR,
                #[inline(always)]
                |index| {
                    flags[index] = -i32::from(test(width.lane(vector * VECTOR + index)));
                },
            );
            width.pack(flags, &mut parts[vector]);
        }
        Mask(mask.0.map(u64::from_le))
    }))
}

/// Starts to bring a cache line in, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it is a hint that cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(place.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}

/// As [`prefetch`], but only into the second-level cache, which can wait for more lines at once.
#[inline(always)]
pub fn prefetch_far<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as in `prefetch`.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(place.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}

/// A `move` closure that is always inlined. One that is not would be compiled for the baseline
/// alone, and run some fourteen times slower. The functions that it goes through fix its kind,
/// since the shim that makes an `FnOnce` of an `Fn` is not inlined.
macro_rules! inlined {
    (|| $body:expr) => {
        $crate::base::lanes::as_task(
            #[inline(always)]
            move || $body,
        )
    };
    (|$width:ident| $body:expr) => {
        $crate::base::lanes::as_work(
            #[inline(always)]
            move |$width| $body,
        )
    };
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn as_task<R, F: FnOnce() -> R>(task: F) -> F {
    task
}

#[inline(always)]
pub fn as_work<R, F: FnOnce(Width) -> R>(work: F) -> F {
    work
}

/// `for_lanes!(count, |lane| ...)` runs the body for at least the first `count` lanes, and
/// `for_lanes!(in range, |lane| ...)` for just those of the range.
macro_rules! for_lanes {
    (in $lanes:expr, |$lane:ident| $body:expr) => {
        $crate::base::lanes::each(
            $lanes,
            #[inline(always)]
            move |$lane: usize| $body,
        )
    };
    ($count:expr, |$lane:ident| $body:expr) => {
        $crate::base::lanes::each_padded(
            $count,
            #[inline(always)]
            move |$lane: usize| $body,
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

pub(crate) use for_lanes;
pub(crate) use inlined;
pub(crate) use lanes_where;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_lists_the_lanes_that_pass() {
        for count in [0, 1, 63, 64, 65, 300, LANES] {
            let found = lanes_where!(count, |lane| lane % 7 == 3) & Mask::first(count);
            assert!(found.iter().eq((3..count).step_by(7)), "{count} lanes");
            assert!((!found).runs().flatten().eq((!found).iter()), "{count} lanes");
        }
    }
}
