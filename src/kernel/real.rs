//! The two kinds of number that operations work on: 32 bits for particles, and Lua's 64.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::base::maths;

pub trait Real:
    Copy
    + PartialOrd
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn exp(self) -> Self;
    fn log(self) -> Self;
    fn pow(self, exponent: Self) -> Self;
    fn atan2(self, x: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn narrow(self) -> f32;
}

/// `$library` has the elementary functions, with the same bits on every platform.
macro_rules! real {
    ($number:ty, $library:ident) => {
        impl Real for $number {
            real!(@ $library::sin, $library::cos, $library::exp, $library::log, $library::pow(y), $library::atan2(x), Self::sqrt, Self::abs, Self::floor);

            #[inline(always)]
            fn narrow(self) -> f32 {
                self as f32
            }
        }
    };
    (@ $($home:ident::$name:ident $(($other:ident))?),+) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)?) -> Self {
            $home::$name(self $(, $other)?)
        }
    )+};
}

real!(f32, maths);
real!(f64, libm);
