//! The keys of an animation, and their values at any time.

use glam::{DQuat, DVec4, Quat};

use crate::geometry::turn::Slerp;

/// What of a node a channel changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Translation,
    Rotation,
    Scale,
    /// Those of its morphs.
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has the slope that arrives, its value, and the slope that leaves.
    Cubic,
}

#[derive(Debug)]
pub struct AnimationChannel {
    /// Its place among the rig's.
    pub node: usize,
    pub target: Target,
    pub interpolation: Interpolation,
    /// They rise, and there is at least one.
    pub times: Vec<f32>,
    /// So many numbers are one value.
    pub width: usize,
    pub values: Vec<f32>,
}

#[derive(Debug)]
pub struct Clip {
    pub name: Option<String>,
    pub channels: Vec<AnimationChannel>,
}

impl Clip {
    pub fn duration(&self) -> f64 {
        self.channels
            .iter()
            .filter_map(|channel| channel.times.last())
            .fold(0.0, |most, last| f64::max(most, (*last).into()))
    }
}

pub fn unit_turn(numbers: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(numbers).normalize_or(DVec4::W))
}

impl AnimationChannel {
    /// Gives `value` its numbers at a time. It holds its first and last keys beyond them.
    pub fn sample(&self, time: f64, value: &mut Vec<f64>) {
        let next = self.times.partition_point(|key| f64::from(*key) <= time);
        let [from, to] = [next.saturating_sub(1), next.min(self.times.len() - 1)];
        let length = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if length > 0.0 { (time - f64::from(self.times[from])) / length } else { 0.0 };
        let item = |index: usize| {
            self.values[index * self.width..][..self.width].iter().map(|x| f64::from(*x))
        };

        value.clear();
        match self.interpolation {
            Interpolation::Step => value.extend(item(from)),
            Interpolation::Linear if self.target == Target::Rotation => {
                let [start, end] =
                    [from, to].map(|key| Quat::from_slice(&self.values[4 * key..]).as_dquat());
                value.extend(
                    Slerp::new(unit_turn(&start.to_array()), unit_turn(&end.to_array()))
                        .at(t)
                        .to_array(),
                );
            }
            Interpolation::Linear => {
                value.extend(item(from).zip(item(to)).map(|(a, b)| a + (b - a) * t))
            }
            Interpolation::Cubic => {
                let eased = t * t * (3.0 - 2.0 * t);
                let ends = item(3 * from + 1).zip(item(3 * to + 1));
                let slopes = item(3 * from + 2).zip(item(3 * to));
                value.extend(ends.zip(slopes).map(|((a, b), (leaving, arriving))| {
                    a + (b - a) * eased
                        + length * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
                }));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampled(
        target: Target,
        interpolation: Interpolation,
        values: &[f32],
        time: f64,
    ) -> Vec<f64> {
        let width = if target == Target::Rotation { 4 } else { 1 };
        let times = vec![1.0, 3.0];
        let channel = AnimationChannel {
            node: 0,
            target,
            interpolation,
            times,
            width,
            values: values.into(),
        };
        let mut value = Vec::new();
        channel.sample(time, &mut value);
        value
    }

    #[test]
    fn each_interpolation_has_its_formula() {
        let weight = |interpolation, values: &[f32]| {
            [0.0, 1.5, 9.0].map(|time| sampled(Target::Weights, interpolation, values, time)[0])
        };
        assert_eq!(weight(Interpolation::Step, &[2.0, 6.0]), [2.0, 2.0, 6.0]);
        assert_eq!(weight(Interpolation::Linear, &[2.0, 6.0]), [2.0, 3.0, 6.0]);
        // These are the values and slopes of the time's cube.
        assert_eq!(
            weight(Interpolation::Cubic, &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0]),
            [1.0, 3.375, 27.0]
        );
    }

    #[test]
    fn a_turn_goes_the_short_way_at_an_even_rate() {
        let keys = [Quat::IDENTITY, -Quat::from_rotation_y(2.0)].map(|key| key.to_array()).concat();
        let turn = unit_turn(&sampled(Target::Rotation, Interpolation::Linear, &keys, 1.5));
        assert!(turn.angle_between(DQuat::from_rotation_y(0.5)) < 1e-5);
    }
}
