//! A value over a particle's life.

use std::sync::Arc;

use glam::Vec4;

use super::easing::Easing;
use super::error::{Error, Result};
use super::fingerprint::fingerprint;
use super::maths::max;
use super::property::{Range, Value};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// A multiple of many small numbers, so that evenly spaced keys fall on samples.
pub const INTERVALS: usize = 240;
/// With this many, a curve's texels still fit in a row of the smallest texture that OpenGL allows.
const MOST_KNOTS: usize = 256;
/// A key that the samples miss by more than this share of the curve's height gets a knot.
const VISIBLE: f32 = 1.0 / 255.0;
/// Defines `dps_curve_at`.
pub const GLSL: &str = include_str!("curve.glsl");

/// A jump or a corner that the samples would blur.
#[derive(Clone, Copy, Debug)]
struct Knot {
    /// In intervals.
    place: f32,
    before: Vec4,
    after: Vec4,
}

/// A colour over `t = age / lifetime`, a scale in the first three channels, or a number in the
/// first.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Equal for equal curves.
    pub(crate) id: u64,
    samples: Arc<[Vec4]>,
    /// In order of place.
    knots: Option<Arc<[Knot]>>,

    peak: f32,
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
        let sampled = Self::try_from_fn::<Error>(|t| {
            Ok(match keys.partition_point(|(key, ..)| *key <= t) {
                0 => keys[0].1,
                next if next == keys.len() => last.1,
                next => {
                    let (from, a, _) = keys[next - 1];
                    let (to, b, easing) = keys[next];
                    a.lerp(b, easing.at((t - from) / (to - from)))
                }
            })
        })?;
        Ok(sampled.with_knots_at(keys))
    }

    fn with_knots_at(self, keys: &[(f32, Vec4, Easing)]) -> Self {
        let height = keys.iter().fold(Vec4::ZERO, |most, (_, value, _)| most.max(value.abs()));
        let mut knots = Vec::new();
        let mut left = keys[0].1;
        for together in keys.chunk_by(|a, b| a.0 == b.0) {
            let (t, reached, easing) = together[0];
            let before = if easing == Easing::Step { left } else { reached };
            let after = together[together.len() - 1].1;
            let is_missed = (self.at(t) - after).abs().cmpgt(height * VISIBLE).any();
            if (before != after || is_missed) && t > 0.0 {
                knots.push(Knot { place: t * INTERVALS as f32, before, after });
            }
            left = after;
        }
        if knots.len() > MOST_KNOTS {
            knots.retain(|knot| knot.before != knot.after);
            knots.truncate(MOST_KNOTS);
        }
        let mut samples = self.samples.to_vec();
        // Rounding may have taken a sample from the wrong side of a knot.
        for knot in knots.iter().filter(|knot| (knot.place - knot.place.round()).abs() < 1e-3) {
            let nearest = knot.place.round();
            samples[nearest as usize] = if nearest < knot.place { knot.before } else { knot.after };
        }
        Self::new(samples.into(), (!knots.is_empty()).then(|| knots.into()))
    }

    fn new(samples: Arc<[Vec4]>, knots: Option<Arc<[Knot]>>) -> Self {
        let curve = Self { id: 0, samples, knots, peak: 0.0 };
        let texels: Vec<_> = curve.texels().collect();
        let id = fingerprint(bytemuck::cast_slice::<_, u8>(&texels));
        Self { id, peak: curve.values().fold(0.0, |peak, value| value.x.max(peak)), ..curve }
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
        Ok(Self::new(samples.collect::<Result<_, E>>()?, None))
    }

    fn knots(&self) -> &[Knot] {
        self.knots.as_deref().unwrap_or_default()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.samples) + size_of_val(self.knots())
    }

    /// The greatest value of the first channel.
    #[inline]
    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// Those that it runs straight between, in no order.
    pub(crate) fn values(&self) -> impl Iterator<Item = Vec4> {
        let of_knots = self.knots().iter().flat_map(|knot| [knot.before, knot.after]);
        self.samples.iter().copied().chain(of_knots)
    }

    /// The same in order, each after its place in intervals. A jump is two at one place.
    pub(crate) fn points(&self) -> Vec<(f32, Vec4)> {
        let of_knots = self
            .knots()
            .iter()
            .flat_map(|knot| [knot.before, knot.after].map(|value| (knot.place, value)));
        let of_samples = self.samples.iter().enumerate().map(|(at, value)| (at as f32, *value));
        let mut points: Vec<_> = of_knots.chain(of_samples).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    }

    /// For [`GLSL`]: the samples, the number of knots, and each knot's place and two values.
    pub(crate) fn texels(&self) -> impl Iterator<Item = [f32; 4]> {
        let count = Vec4::splat(self.knots().len() as f32);
        let knots =
            self.knots().iter().flat_map(|knot| [Vec4::splat(knot.place), knot.before, knot.after]);
        self.samples.iter().copied().chain([count]).chain(knots).map(Vec4::into)
    }

    #[inline(always)]
    pub(crate) fn at(&self, t: f32) -> Vec4 {
        let place = t * INTERVALS as f32;
        let index = (place as u32 as usize).min(INTERVALS - 1);
        let low = (index as f32, self.samples[index]);
        let high = (index as f32 + 1.0, self.samples[index + 1]);
        match &self.knots {
            None => low.1 + (high.1 - low.1) * (place - low.0),
            Some(knots) => among_knots(knots, place, low, high),
        }
    }
}

/// The value at a place between two samples, where a knot may be nearer than either.
fn among_knots(knots: &[Knot], place: f32, low: (f32, Vec4), high: (f32, Vec4)) -> Vec4 {
    let (passed, ahead) = knots.split_at(knots.partition_point(|knot| knot.place <= place));
    let earlier = passed.last().filter(|knot| knot.place >= low.0);
    let later = ahead.first().filter(|knot| knot.place <= high.0);
    let (from, low) = earlier.map_or(low, |knot| (knot.place, knot.after));
    let (to, high) = later.map_or(high, |knot| (knot.place, knot.before));
    low + (high - low) * ((place - from) / (to - from).max(1e-9))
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

stored!(Knot { place, before, after });

#[cfg(feature = "lua")]
impl Stored for Curve {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_all(self.samples.iter());
        encoder.put_all(self.knots().iter());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let samples: Vec<Vec4> = decoder.take()?;
        let knots: Vec<Knot> = decoder.take()?;
        decoder.check(samples.len() == INTERVALS + 1 && knots.len() <= MOST_KNOTS, "curve")?;
        Ok(Self::new(samples.into(), (!knots.is_empty()).then(|| knots.into())))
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

    #[test]
    fn a_step_is_sharp_wherever_it_is() {
        for thousandths in 1..=1000 {
            let t = thousandths as f32 / 1000.0;
            let eased = [(0.0, Vec4::ZERO, Easing::Linear), (t, Vec4::ONE, Easing::Step)];
            let doubled = [(t, Vec4::ZERO), (t, Vec4::ONE)];
            for curve in [Curve::from_eased_keys(&eased), Curve::from_keys(&doubled)] {
                let curve = curve.unwrap();
                let found = [t - 1e-5, t, (t + 1e-5).min(1.0)].map(|t| curve.at(t).x);
                assert_eq!(found, [0.0, 1.0, 1.0], "at {t}");
            }
        }
    }

    #[test]
    fn a_flash_between_two_samples_is_kept() {
        let keys = [(0.501, Vec4::ZERO), (0.502, Vec4::splat(8.0)), (0.503, Vec4::ZERO)];
        let curve = Curve::from_keys(&keys).unwrap();
        assert_eq!((curve.at(0.502).x, curve.peak), (8.0, 8.0));
    }
}
