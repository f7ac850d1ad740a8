//! Curl noise, as a sum of plane waves. Each pushes at right angles to the way that it travels, so
//! the sum has no divergence. It is a third of the work of taking the curl of lattice noise.

use std::sync::LazyLock;

use glam::Vec3;

use super::maths::{cos, from_whole, sin};

/// The pattern repeats after this much drift, which lets a drift wrap without a jump.
pub const PERIOD: f64 = 1024.0;

const WAVES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// In cycles a unit, along the way that it travels.
    pub frequency: Vec3,
    /// In cycles.
    pub phase: f32,
    /// In cycles for each unit of drift.
    pub rate: f32,
    pub push: Vec3,
}

/// Spread evenly over all directions. Their frequencies and rates make eddies that are about a unit
/// wide, and are renewed in about a unit of drift. The sum's root-mean-square length is 1.
pub static FIELD: LazyLock<[Wave; WAVES]> = LazyLock::new(|| {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    /// From one push to the next, in radians. It gives all axes the same share.
    const TWIST: f32 = 1.43;
    std::array::from_fn(|index| {
        // Each step goes through all of 0 to 1 in another order.
        let shuffled = |step: usize| ((index * step % WAVES) as f32 + 0.5) / WAVES as f32;
        let n = index as f32;
        let height = 1.0 - shuffled(1);
        let outward = Vec3::new(cos(n * GOLDEN_ANGLE), 0.0, sin(n * GOLDEN_ANGLE));
        let way = outward * (1.0 - height * height).sqrt() + Vec3::Y * height;
        let across = outward.cross(Vec3::Y);
        let push = across * cos(n * TWIST) + way.cross(across) * sin(n * TWIST);
        Wave {
            frequency: way * (0.45 + 0.7 * shuffled(7)),
            phase: n * 0.618,
            rate: (2.0 * shuffled(11) - 1.0) * 0.875,
            // The mean square of the waveform is 1/480.
            push: push * (480.0 / WAVES as f32).sqrt(),
        }
    })
});

/// One axis of the field as it is before any drift.
pub fn along(axis: usize, point: Vec3) -> f32 {
    FIELD.iter().fold(0.0, |sum, wave| sum + wave.at(point)[axis])
}

impl Wave {
    /// After some drift, with eddies of `1 / frequency`, and multiplied by `gain`.
    #[inline(always)]
    pub fn scaled(self, drift: f32, frequency: f32, gain: f32) -> Self {
        let phase = from_whole(self.phase + from_whole(self.rate * drift));
        Self { frequency: self.frequency * frequency, phase, push: self.push * gain, ..self }
    }

    /// Where a drift of 1 stands for `length`, and comes to whole cycles.
    pub fn looped(self, length: f32) -> Self {
        Self { rate: (self.rate * length).clamp(-1e6, 1e6).round(), ..self }
    }

    /// Two parabolas stand in for a sine.
    #[inline(always)]
    pub fn at(self, point: Vec3) -> Vec3 {
        let phase = from_whole(self.frequency.dot(point) + self.phase);
        self.push * (phase * (0.5 - phase.abs()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::RandomKey;
    use crate::geometry::tests::any_vector;

    fn curl(point: Vec3, drift: f32) -> Vec3 {
        FIELD.iter().map(|wave| wave.scaled(drift, 1.0, 1.0).at(point)).sum()
    }

    #[test]
    fn it_has_unit_strength_on_all_axes_alike_and_no_divergence() {
        let mut stream = RandomKey::new(0).stream();
        let mut squares = Vec3::ZERO;
        for _ in 0..20_000 {
            let point = any_vector(&mut stream, 8.0);
            let change = |axis: usize| {
                let step = Vec3::AXES[axis] / 1024.0;
                (curl(point + step, 0.3) - curl(point - step, 0.3))[axis] * 512.0
            };
            let divergence = change(0) + change(1) + change(2);
            assert!(divergence.abs() < 0.03, "{divergence} at {point}");
            squares += curl(point, 0.3) * curl(point, 0.3) / 2e4;
        }
        assert!(squares.abs_diff_eq(Vec3::splat(1.0 / 3.0), 0.025), "{squares}");
    }

    #[test]
    fn an_eddy_is_about_a_unit_wide_and_the_drift_wraps_without_a_jump() {
        let mut stream = RandomKey::new(1).stream();
        let mut likeness = |distance: f32| {
            let pair = |_| {
                let point = any_vector(&mut stream, 30.0);
                let way = any_vector(&mut stream, 1.0).normalize();
                curl(point, 0.0).dot(curl(point + way * distance, 0.0))
            };
            (0..5000).map(pair).sum::<f32>() / 5e3
        };
        assert!(likeness(0.25) > 0.65 && likeness(0.75).abs() < 0.15 && likeness(7.0).abs() < 0.1);
        assert_eq!(curl(Vec3::ONE, 0.0), curl(Vec3::ONE, PERIOD as f32));
    }
}
