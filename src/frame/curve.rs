//! A value over a particle's life.

use glam::Vec4;

use crate::base::error::{Error, Result};
use crate::base::property::{Range, Value};

/// A multiple of many small numbers, so that evenly spaced keys fall on samples.
const INTERVALS: usize = 240;

/// A colour over `t = age / lifetime`, or a size in the first channel.
#[derive(Clone, Debug)]
pub struct Curve(Box<[Vec4]>);

impl Curve {
    /// Straight lines between keys, whose times must rise from 0 to 1.
    pub fn from_keys(keys: &[(f32, Vec4)]) -> Result<Self> {
        let Some(last) = keys.last() else {
            return Err(Error::invalid("curve", "at least one value", "an empty table"));
        };
        let mut earlier = 0.0;
        for (t, _) in keys {
            earlier = Range::Between(earlier, 1.0).check("a key's t", *t)?;
        }
        Self::try_from_fn(|t| {
            Ok(match keys.partition_point(|(key, _)| *key <= t) {
                0 => keys[0].1,
                next if next == keys.len() => last.1,
                next => {
                    let ((from, a), (to, b)) = (keys[next - 1], keys[next]);
                    a.lerp(b, (t - from) / (to - from))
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
        samples.collect::<Result<_, E>>().map(Self)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[inline]
    pub(crate) fn at(&self, t: f32) -> Vec4 {
        let place = t * INTERVALS as f32;
        let index = (place as u32 as usize).min(INTERVALS - 1);
        self.0[index] + (self.0[index + 1] - self.0[index]) * (place - index as f32)
    }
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
