//! A value over a particle's life.

use std::sync::Arc;

use glam::Vec4;

use super::easing::Easing;
use super::error::{Error, Result};
use super::fingerprint::fingerprint;
use super::maths::max;
use super::property::{Range, Value};

/// A multiple of many small numbers, so that evenly spaced keys fall on samples.
pub const INTERVALS: usize = 240;

/// A colour over `t = age / lifetime`, a scale in the first three channels, or a number in the first.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Equal for curves with equal samples.
    pub(crate) id: u64,
    pub(crate) samples: Arc<[Vec4]>,
    /// The greatest value of the first channel.
    pub(crate) peak: f32,
}

impl Curve {
    /// Straight lines between keys, whose times must rise from 0 to 1.
    pub fn from_keys(keys: &[(f32, Vec4)]) -> Result<Self> {
        Self::from_eased_keys(
            &keys.iter().map(|&(t, value)| (t, value, Easing::Linear)).collect::<Vec<_>>(),
        )
    }

    /// As [`Self::from_keys`], where each key has the easing that leads to it.
    pub fn from_eased_keys(keys: &[(f32, Vec4, Easing)]) -> Result<Self> {
        let Some(last) = keys.last() else {
            return Err(Error::invalid("curve", "at least one value", "an empty table"));
        };
        let mut earlier = 0.0;
        for (t, ..) in keys {
            earlier = Range::Between(earlier, 1.0).check("a key's t", *t)?;
        }
        Self::try_from_fn(|t| {
            Ok(match keys.partition_point(|(key, ..)| *key <= t) {
                0 => keys[0].1,
                next if next == keys.len() => last.1,
                next => {
                    let ((from, a, _), (to, b, easing)) = (keys[next - 1], keys[next]);
                    a.lerp(b, easing.at((t - from) / (to - from)))
                }
            })
        })
    }

    pub(crate) fn try_from_fn<E: From<Error>>(
        mut value: impl FnMut(f32) -> Result<Vec4, E>,
    ) -> Result<Self, E> {
        let samples = (0..=INTERVALS).map(|index| {
            let t = index as f32 / INTERVALS as f32;
            let sample = value(t)?;
            if !sample.is_finite() {
                let given = format!("{} at t = {t}", Value::from(sample));
                return Err(Error::invalid("curve", "finite values", given).into());
            }
            Ok(sample)
        });
        let samples: Arc<[Vec4]> = samples.collect::<Result<_, E>>()?;
        let id = fingerprint(bytemuck::cast_slice::<_, u8>(&samples));
        Ok(Self { id, peak: samples.iter().fold(0.0, |peak, sample| sample.x.max(peak)), samples })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.samples)
    }

    #[inline(always)]
    pub(crate) fn at(&self, t: f32) -> Vec4 {
        let place = t * INTERVALS as f32;
        let index = (place as u32 as usize).min(INTERVALS - 1);
        self.samples[index]
            + (self.samples[index + 1] - self.samples[index]) * (place - index as f32)
    }
}

/// A colour and a size as they are drawn, at that share of a life. `quad.vert` does the same.
#[inline(always)]
pub fn over_life(
    mut color: Vec4,
    mut size: f32,
    life: f32,
    [of_color, of_size]: [Option<&Curve>; 2],
) -> (Vec4, f32) {
    if let Some(curve) = of_color {
        color *= curve.at(life);
    }
    if let Some(curve) = of_size {
        size *= curve.at(life).x;
    }
    (color.max(Vec4::ZERO).min(Vec4::MAX.with_w(1.0)), max(0.0, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_runs_straight_between_keys_and_level_beyond_them() {
        let curve =
            Curve::from_keys(&[(0.25, Vec4::splat(1.0)), (0.75, Vec4::splat(3.0))]).unwrap();
        for (t, want) in [(0.0, 1.0), (0.25, 1.0), (0.501, 2.004), (1.0, 3.0)] {
            assert!((curve.at(t).x - want).abs() < 1e-5, "at {t}");
        }
        assert!(Curve::from_keys(&[(0.5, Vec4::ONE), (0.4, Vec4::ONE)]).is_err());
    }
}
