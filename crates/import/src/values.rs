//! Numbers that differ between particles, or change over time.

use std::ops::{Add, Mul};

use glam::DVec3;

/// From sRGB. The curve goes on above white, as Godot's does.
pub fn to_linear(color: DVec3) -> DVec3 {
    color.map(|own| if own < 0.04045 { own / 12.92 } else { libm::pow((own + 0.055) / 1.055, 2.4) })
}

/// The unit vector at an angle in the XY plane.
pub fn heading(degrees: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    DVec3::new(cos, sin, 0.0)
}

/// An even draw between two numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Self = Self::fixed(0.0);

    pub const fn fixed(value: f64) -> Self {
        Self { low: value, high: value }
    }

    pub fn between(a: f64, b: f64) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub fn around(mean: f64, half: f64) -> Self {
        Self::between(mean - half, mean + half)
    }

    pub fn at(self, share: f64) -> f64 {
        self.low + (self.high - self.low) * share
    }

    pub fn mean(self) -> f64 {
        self.at(0.5)
    }

    pub fn half(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }
}

impl Mul<f64> for Interval {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::between(self.low * factor, self.high * factor)
    }
}

impl Add<f64> for Interval {
    type Output = Self;

    fn add(self, shift: f64) -> Self {
        Self { low: self.low + shift, high: self.high + shift }
    }
}

/// Straight lines between keys of a time from 0 to 1 and a value. There is one key at least.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(Vec<(f64, f64)>);

/// The most that a file's curve may have.
pub const MOST_KEYS: usize = 256;

impl Keys {
    pub fn new(keys: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut keys: Vec<_> =
            keys.into_iter().map(|(t, value)| (t.clamp(0.0, 1.0), value)).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys.dedup();
        Self(if keys.is_empty() { vec![(0.0, 1.0)] } else { keys })
    }

    pub fn line(from: f64, to: f64) -> Self {
        Self(vec![(0.0, from), (1.0, to)])
    }

    pub fn one() -> Self {
        Self(vec![(0.0, 1.0)])
    }

    /// Follows a smooth function through the `corners` to about 1% of its range, with few keys.
    pub fn fitted(corners: impl IntoIterator<Item = f64>, value: impl Fn(f64) -> f64) -> Self {
        let Self(samples) = Self::new(
            (0..=50)
                .map(|step| f64::from(step) / 50.0)
                .chain(corners)
                .map(|t| (t, value(t.clamp(0.0, 1.0)))),
        );
        let tolerance = 0.012 * samples.iter().fold(0.0, |peak, key| key.1.abs().max(peak));
        let mut keys = vec![samples[0]];
        let mut runs = vec![&samples[..]];
        while let Some(run) = runs.pop() {
            let chord = Self(vec![run[0], run[run.len() - 1]]);
            let errors = (1..run.len() - 1)
                .map(|index| (index, (run[index].1 - chord.at(run[index].0)).abs()));
            match errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error > tolerance)
            {
                Some((worst, _)) => runs.extend([&run[worst..], &run[..=worst]]),
                None => keys.push(chord.0[1]),
            }
        }
        Self(keys)
    }

    pub fn keys(&self) -> &[(f64, f64)] {
        &self.0
    }

    pub fn at(&self, t: f64) -> f64 {
        match self.0.partition_point(|key| key.0 <= t) {
            0 => self.0[0].1,
            next if next == self.0.len() => self.0[next - 1].1,
            next => {
                let [(from, a), (to, b)] = [self.0[next - 1], self.0[next]];
                a + (b - a) * (t - from) / (to - from)
            }
        }
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self(self.0.iter().map(|&(t, value)| (t, change(value))).collect())
    }

    pub fn times(&self, other: &Self) -> Self {
        match other.constant() {
            Some(factor) => self.map(|value| value * factor),
            None => Self::fitted(self.0.iter().chain(&other.0).map(|key| key.0), |t| {
                self.at(t) * other.at(t)
            }),
        }
    }

    pub fn range(&self) -> Interval {
        self.0.iter().fold(Interval::fixed(self.0[0].1), |all, key| Interval {
            low: all.low.min(key.1),
            high: all.high.max(key.1),
        })
    }

    pub fn constant(&self) -> Option<f64> {
        Some(self.range()).filter(|range| range.is_fixed()).map(|range| range.low)
    }

    /// Its two ends, if it is one straight line.
    pub fn ends(&self) -> Option<[f64; 2]> {
        if let [(0.0, from), (1.0, to)] = self.0[..] { Some([from, to]) } else { None }
    }
}

/// A value over a particle's life. Each span is drawn once for each particle.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueTrack {
    /// A draw times a curve.
    Scaled(Interval, Keys),
    /// From one draw to another, as the curve goes from 0 to 1.
    Between(Interval, Interval, Keys),
    /// One draw, plus another times a curve.
    Sum(Interval, Interval, Keys),
}

impl Default for ValueTrack {
    fn default() -> Self {
        Interval::ZERO.into()
    }
}

impl From<Interval> for ValueTrack {
    fn from(span: Interval) -> Self {
        Self::Scaled(span, Keys::one())
    }
}

/// Each constructor gives the simplest form.
impl ValueTrack {
    pub fn fixed(value: f64) -> Self {
        Interval::fixed(value).into()
    }

    pub fn scaled(span: Interval, curve: Keys) -> Self {
        match curve.constant() {
            _ if span == Interval::ZERO => span.into(),
            Some(factor) => (span * factor).into(),
            None => Self::Scaled(span, curve),
        }
    }

    pub fn between(from: Interval, to: Interval, curve: Keys) -> Self {
        match curve.constant() {
            Some(1.0) => to.into(),
            _ if from.is_fixed() => Self::sum(from, to + -from.low, curve),
            _ if to == Interval::ZERO => Self::scaled(from, curve.map(|share| 1.0 - share)),
            Some(0.0) => from.into(),
            _ => Self::Between(from, to, curve),
        }
    }

    pub fn sum(base: Interval, gain: Interval, curve: Keys) -> Self {
        match curve.constant() {
            _ if base == Interval::ZERO => Self::scaled(gain, curve),
            _ if gain == Interval::ZERO => base.into(),
            Some(share) if gain.is_fixed() || share == 0.0 => (base + gain.low * share).into(),
            Some(share) if base.is_fixed() => (gain * share + base.low).into(),
            None if base.is_fixed() && gain.is_fixed() => {
                let values = curve.map(|share| base.low + gain.low * share);
                let peak = values.range().high.abs().max(values.range().low.abs());
                Self::scaled(Interval::fixed(peak), values.map(|value| value / peak.max(1e-30)))
            }
            _ => Self::Sum(base, gain, curve),
        }
    }

    /// Its span, if it does not change over time.
    pub fn steady(&self) -> Option<Interval> {
        if let Self::Scaled(span, curve) = self {
            curve.constant().map(|factor| *span * factor)
        } else {
            None
        }
    }

    /// Its one value, if it has no other.
    pub fn constant(&self) -> Option<f64> {
        self.steady().filter(|span| span.is_fixed()).map(|span| span.low)
    }

    pub fn is_zero(&self) -> bool {
        self.constant() == Some(0.0)
    }

    pub fn changes(&self) -> bool {
        let (Self::Scaled(_, curve) | Self::Between(.., curve) | Self::Sum(.., curve)) = self;
        curve.constant().is_none()
    }

    /// `draws` are from 0 to 1.
    pub fn at(&self, t: f64, draws: [f64; 2]) -> f64 {
        self.with_share(draws, |curve| curve.at(t))
    }

    fn with_share(&self, [first, second]: [f64; 2], share: impl Fn(&Keys) -> f64) -> f64 {
        match self {
            Self::Scaled(span, curve) => span.at(first) * share(curve),
            Self::Between(from, to, curve) => {
                from.at(first) + (to.at(second) - from.at(first)) * share(curve)
            }
            Self::Sum(base, gain, curve) => base.at(first) + gain.at(second) * share(curve),
        }
    }

    /// All that it can be.
    pub fn range(&self) -> Interval {
        let corner = |bits: u8| {
            self.with_share([bits & 1, bits >> 1 & 1].map(f64::from), |curve| {
                curve.range().at(f64::from(bits >> 2))
            })
        };
        Keys::new((0..8).map(|bits| (0.0, corner(bits)))).range()
    }

    /// Its mean over time, for when it cannot be drawn anew.
    pub fn averaged(&self) -> Keys {
        let (Self::Scaled(_, curve) | Self::Between(.., curve) | Self::Sum(.., curve)) = self;
        curve.map(|share| self.with_share([0.5; 2], |_| share))
    }
}

impl Mul<f64> for ValueTrack {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        match self {
            Self::Scaled(span, curve) => Self::scaled(span * factor, curve),
            Self::Between(from, to, curve) => Self::between(from * factor, to * factor, curve),
            Self::Sum(base, gain, curve) => Self::sum(base * factor, gain * factor, curve),
        }
    }
}
