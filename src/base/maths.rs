//! Elementary functions without branches or library calls, so that loops over them stay wide.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

use glam::Vec3;

/// Adding this leaves a float's nearest integer in its low bits.
const ROUNDER: f32 = 12_582_912.0;
const SIGN: u32 = 1 << 31;
/// π and ln 2 in parts short enough that their products with a whole number are exact.
const PI_PARTS: [f32; 3] = [3.140_625, 9.675_026e-4, 1.509_958e-7];
const LN_2_PARTS: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

/// Unlike `f32::min`, gives the same bits at every vector width for NaN and signed zeros.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// See [`min`].
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// The floor of a number that is not negative. `f64::floor` is a call on processors that the build
/// must run on.
#[inline(always)]
pub fn whole_part(x: f64) -> f64 {
    if x < (1_u64 << 52) as f64 { x as i64 as f64 } else { x }
}

/// Keeps NaN, and does not mind `low` above `high`.
#[inline(always)]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

#[inline(always)]
pub fn when(condition: bool, x: f32) -> f32 {
    if condition { x } else { 0.0 }
}

/// Unlike `powi`, rounds alike on every platform.
#[inline(always)]
pub fn square<T: Copy + std::ops::Mul<Output = T>>(x: T) -> T {
    x * x
}

/// `Vec3::is_finite` without its branches: times 0, only infinity and NaN are not 0.
#[inline(always)]
pub fn is_finite(vector: Vec3) -> bool {
    (vector * 0.0).element_sum() == 0.0
}

/// A value that has decayed below this is on its way to the denormal numbers, which are slow.
pub const NEGLIGIBLE: f32 = 1e-18;

/// Zero in place of a negligible value.
#[inline(always)]
pub fn flush(x: f32) -> f32 {
    if x.abs() < NEGLIGIBLE { 0.0 } else { x }
}

/// A whole number below 2^22 as an integer. A cast saturates, which vectors do slowly.
#[inline(always)]
pub fn whole(x: f32) -> i32 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// How far a number below 2^22 is from the nearest whole one, from -0.5 to 0.5.
#[inline(always)]
pub fn from_whole(x: f32) -> f32 {
    x - (x + ROUNDER - ROUNDER)
}

#[inline(always)]
pub fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

/// The sine of `x - half_turns * π`, negated if the low bit of `parity` is set.
#[inline(always)]
fn reduced_sine(x: f32, half_turns: f32, parity: u32) -> f32 {
    let [a, b, c] = PI_PARTS;
    let r = clamp(x - half_turns * a - half_turns * b - half_turns * c, -2.0, 2.0);
    // Taylor's, with the last term eased so that a right angle gives exactly 1.
    let series = [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.42e-8];
    let sine = clamp(r + r * (r * r) * polynomial(r * r, series), -1.0, 1.0);
    f32::from_bits(sine.to_bits() ^ (parity << 31))
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    let rounded = x * FRAC_1_PI + ROUNDER;
    reduced_sine(x, rounded - ROUNDER, rounded.to_bits())
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    let rounded = x * FRAC_1_PI + 0.5 + ROUNDER;
    reduced_sine(x, rounded - ROUNDER - 0.5, rounded.to_bits())
}

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = clamp(x, -104.0, 89.0);
    let doublings = x * LOG2_E + ROUNDER - ROUNDER;
    let r = x - doublings * LN_2_PARTS[0] - doublings * LN_2_PARTS[1];
    let series = [0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0];
    // Scaled in two halves, as the whole power of two may not be a float.
    let power = |n: i32| f32::from_bits((n.wrapping_add(127) as u32) << 23);
    let all = whole(doublings);
    let half = whole(doublings) >> 1;
    (1.0 + (r + r * r * polynomial(r, series))) * power(half) * power(all - half)
}

#[inline(always)]
pub fn log(x: f32) -> f32 {
    let tiny = x < f32::MIN_POSITIVE;
    let bits = (x * if tiny { 16_777_216.0 } else { 1.0 }).to_bits();
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    let high = mantissa > SQRT_2;
    let mantissa = mantissa * if high { 0.5 } else { 1.0 };
    let exponent = ((bits >> 23) as i32 - 127) as f32 + when(high, 1.0) - when(tiny, 24.0);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let series = s * polynomial(s * s, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    let usual = series + exponent * LN_2_PARTS[1] + exponent * LN_2_PARTS[0];
    let special = if x == 0.0 { f32::NEG_INFINITY } else { x + when(x < 0.0, f32::NAN) };
    if (x > 0.0) & (x < f32::INFINITY) { usual } else { special }
}

#[inline(always)]
pub fn pow(x: f32, y: f32) -> f32 {
    let size = exp(y * log(x.abs()));
    let odd = (y * 0.5).floor() != y * 0.5;
    let negative = if y.floor() != y { f32::NAN } else { size * if odd { -1.0 } else { 1.0 } };
    let usual = if x < 0.0 { negative } else { size };
    if (y == 0.0) | (x == 1.0) { 1.0 } else { usual }
}

#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (rise, run) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let far = rise > run * (SQRT_2 - 1.0);
    let (rise, run) = if far { (rise - run, rise + run) } else { (rise, run) };
    let t = when(run != 0.0, rise / run);
    let series = [-1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    let angle = t + t * (t * t) * polynomial(t * t, series) + when(far, FRAC_PI_4);
    let angle = if steep { FRAC_PI_2 - angle } else { angle };
    let angle = if x.to_bits() & SIGN != 0 { PI - angle } else { angle };
    angle.copysign(y)
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the platform's functions are the reference")]
mod tests {
    use super::*;

    /// The worst error over a range: absolute where the true value is below `floor`.
    fn worst(range: [f32; 2], floor: f64, ours: fn(f32) -> f32, exact: fn(f64) -> f64) -> f64 {
        let samples = (0..=200_000).map(|i| range[0] + (range[1] - range[0]) * (i as f32 / 2e5));
        let errors = samples.map(|x| {
            let want = exact(x.into());
            (f64::from(ours(x)) - want).abs() / want.abs().max(floor)
        });
        errors.max_by(f64::total_cmp).unwrap()
    }

    #[test]
    fn errors_are_within_what_the_manual_states() {
        assert!(worst([-1e4, 1e4], 1.0, sin, f64::sin) < 3e-7);
        assert!(worst([-1e4, 1e4], 1.0, cos, f64::cos) < 3e-7);
        assert!(worst([-87.0, 88.0], 0.0, exp, f64::exp) < 3e-7);
        assert!(worst([1e-3, 4.0], 1e-3, log, f64::ln) < 3e-7);
        assert!(worst([1.0, 1e30], 1e-3, log, f64::ln) < 3e-7);
        assert!(worst([-50.0, 50.0], 1.0, |y| atan2(y, -3.0), |y| y.atan2(-3.0)) < 3e-7);
        assert!(worst([-50.0, 50.0], 1.0, |y| atan2(y, 1.0), f64::atan) < 3e-7);
        assert!(worst([0.01, 100.0], 0.0, |x| pow(x, 2.5), |x| x.powf(2.5)) < 3e-6);
    }

    #[test]
    fn special_values_follow_lua() {
        assert_eq!((sin(0.0), cos(0.0), exp(0.0), log(1.0)), (0.0, 1.0, 1.0, 0.0));
        assert_eq!((exp(-200.0), exp(200.0)), (0.0, f32::INFINITY));
        assert_eq!((log(0.0), log(f32::INFINITY)), (f32::NEG_INFINITY, f32::INFINITY));
        assert!((log(1e-40) + 92.103_4).abs() < 1e-3);
        assert_eq!((pow(0.0, 0.0), pow(0.0, 2.5), atan2(0.0, 0.0)), (1.0, 0.0, 0.0));
        assert!((pow(-2.0, 3.0) + 8.0).abs() < 1e-5);
        let undefined = [log(-1.0), pow(-2.0, 0.5), sin(f32::NAN), exp(f32::NAN), log(f32::NAN)];
        assert!(undefined.iter().all(|x| x.is_nan()));
        assert!(sin(1e30).abs() <= 1.0);
    }

    #[test]
    fn finiteness_is_glam_s() {
        for x in [0.0, -0.0, 1e-45, f32::MAX, f32::MIN, f32::INFINITY, -f32::INFINITY, f32::NAN] {
            for vector in [Vec3::splat(x), Vec3::MAX.with_y(x), Vec3::new(x, 1.0, -x)] {
                assert_eq!(is_finite(vector), vector.is_finite(), "{vector}");
            }
        }
    }
}
