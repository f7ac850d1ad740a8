//! Arrays of any length that vector loops write.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128, _mm_sfence, _mm_stream_ps};
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::LANES;
use super::loops::{VECTOR, inlined, widened};

/// One cache line of lanes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Vector(pub [f32; VECTOR]);

/// Gives each lane of up to a block its value.
#[inline(always)]
pub fn fill_vectors(vectors: &mut [Vector], value: impl Fn(usize) -> f32) {
    let numbers: &mut [f32] = bytemuck::cast_slice_mut(vectors);
    widened(inlined!(|width| {
        for lane in 0..(numbers.len() / VECTOR).min(LANES / VECTOR) * VECTOR {
            numbers[lane] = value(width.lane(lane));
        }
    }));
}

/// `fill_lanes!(vectors, |lane| ...)` is [`fill_vectors`] with a body that is sure to be inlined.
macro_rules! fill_lanes {
    ($vectors:expr, |$lane:ident| $value:expr) => {
        $crate::base::lanes::fill_vectors(
            $vectors,
            #[inline(always)]
            move |$lane: usize| $value,
        )
    };
}
pub(crate) use fill_lanes;

/// Writes whole vectors past the cache. That spares reading them first, and leaves the cache to the
/// particles. What was written may be used once this is dropped.
#[derive(Default)]
pub struct StreamWriter<'a>(PhantomData<&'a mut [Vector]>);

impl<'a> StreamWriter<'a> {
    #[inline]
    pub fn copy(&mut self, from: &[Vector], to: &'a mut [Vector]) {
        #[cfg(target_arch = "x86_64")]
        for (from, to) in
            bytemuck::cast_slice(from).iter().zip(bytemuck::cast_slice_mut::<_, __m128>(to))
        {
            // SAFETY: `to` is aligned and writable. It stays borrowed until the fence in `drop`.
            unsafe { _mm_stream_ps(std::ptr::from_mut(to).cast(), *from) };
        }
        #[cfg(not(target_arch = "x86_64"))]
        to.copy_from_slice(from);
    }
}

impl Drop for StreamWriter<'_> {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction.
        unsafe {
            _mm_sfence()
        };
    }
}
