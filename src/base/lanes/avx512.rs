//! The core of AVX-512. `fearless_simd` also asks for later additions, which the loops do not use
//! and which Skylake and Cascade Lake lack.

use std::arch::x86_64::_mm512_movepi32_mask;

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Avx512(());

/// One list, so that what is enabled cannot differ from what was detected.
macro_rules! requiring {
    ($($feature:tt),+) => {
        impl Avx512 {
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&+).then_some(Self(()))
            }

            /// Runs `work`, which is compiled for them if it is inlined.
            #[inline(always)]
            pub fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
                #[inline]
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: only `detect` makes a `Self`, and it found each of these features.
                unsafe { enabled(work) }
            }
        }
    };
}

requiring!("avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "lzcnt", "popcnt");

impl Avx512 {
    /// One bit for each number that is negative.
    #[inline(always)]
    pub fn signs(self, numbers: [i32; 16]) -> u16 {
        // SAFETY: the instruction is one of `avx512dq`, which `detect` found.
        unsafe { _mm512_movepi32_mask(bytemuck::cast(numbers)) }
    }
}
