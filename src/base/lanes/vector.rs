//! Arrays of any length that vector loops write.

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
        #[expect(
            clippy::needless_range_loop,
            reason = "an iterator hides the bounds from the compiler"
        )]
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
