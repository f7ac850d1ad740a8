//! How a curve goes from one key to the next.

use std::f32::consts::FRAC_PI_2;

use super::error::{Error, Result};

/// The shape of an easing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ease {
    /// The square.
    Quad,
    /// The cube.
    Cubic,
    /// Ten doublings.
    Expo,
    /// A quarter of a wave.
    Sine,
    /// It overshoots by a tenth.
    Back,
}

/// How a curve comes to a key from the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Easing {
    /// In a straight line.
    #[default]
    Linear,
    /// It keeps the earlier value, and then jumps.
    Step,
    /// It starts slowly.
    In(Ease),
    /// It ends slowly.
    Out(Ease),
    /// It does both.
    InOut(Ease),
}

impl Ease {
    const NAMED: [(&str, Self); 5] = [
        ("quad", Self::Quad),
        ("cubic", Self::Cubic),
        ("expo", Self::Expo),
        ("sine", Self::Sine),
        ("back", Self::Back),
    ];

    fn start(self, t: f32) -> f32 {
        const OVERSHOOT: f32 = 1.70158;
        match self {
            Self::Quad => t * t,
            Self::Cubic => t * t * t,
            Self::Expo => (libm::exp2f(10.0 * t) - 1.0) / 1023.0,
            Self::Sine => 1.0 - libm::cosf(t * FRAC_PI_2),
            Self::Back => t * t * ((OVERSHOOT + 1.0) * t - OVERSHOOT),
        }
    }
}

impl Easing {
    pub(crate) fn all() -> Vec<(String, Self)> {
        let ways =
            [("in", Self::In as fn(Ease) -> Self), ("out", Self::Out), ("in_out", Self::InOut)];
        let eased = ways.into_iter().flat_map(|(way, make)| {
            Ease::NAMED.map(|(shape, ease)| (format!("{way}_{shape}"), make(ease)))
        });
        [("linear".into(), Self::Linear), ("step".into(), Self::Step)]
            .into_iter()
            .chain(eased)
            .collect()
    }

    /// By a name such as `"out_cubic"`.
    pub fn named(name: &str) -> Result<Self> {
        let all = Self::all();
        let found = all.iter().find(|(known, _)| known == name).map(|(_, easing)| *easing);
        found.ok_or_else(|| {
            Error::unknown("easing", name, &all.iter().map(|(name, _)| &**name).collect::<Vec<_>>())
        })
    }

    /// The share of the change that is done at this share of the way, which is below 1.
    pub(crate) fn at(self, t: f32) -> f32 {
        match self {
            Self::Linear => t,
            Self::Step => 0.0,
            Self::In(ease) => ease.start(t),
            Self::Out(ease) => 1.0 - ease.start(1.0 - t),
            Self::InOut(ease) if t < 0.5 => ease.start(2.0 * t) / 2.0,
            Self::InOut(ease) => 1.0 - ease.start(2.0 - 2.0 * t) / 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runs_from_0_to_1_with_its_usual_shape() {
        for (name, halfway) in [
            ("in_quad", 0.25),
            ("out_cubic", 0.875),
            ("in_expo", 0.0303),
            ("out_sine", 0.7075),
            ("in_back", -0.0877),
            ("in_out_back", 0.5),
        ] {
            let easing = Easing::named(name).unwrap();
            for (t, want) in [(0.0, 0.0), (0.5, halfway), (1.0, 1.0)] {
                assert!((easing.at(t) - want).abs() < 1e-3, "{name} at {t}");
            }
        }
        assert!(Easing::named("outCubic").unwrap_err().to_string().contains("'out_cubic'"));
    }
}
