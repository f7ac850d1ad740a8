//! F-curves, as the lines between samples that Effekseer plays.

use glam::DVec2;

use super::setting::{Setting, Version};
use crate::parts::{Literal, Table};
use crate::values::Interval;

const MOST_SAMPLES: f64 = 500.0;
/// A sample is left out if that changes less than this share of the curve's height.
const UNSEEN: f64 = 0.002;

struct Key {
    at: DVec2,
    left: DVec2,
    right: DVec2,
    is_straight: bool,
}

impl Key {
    fn read(key: Setting) -> Self {
        let point = |x, y| DVec2::new(key.get(x).number(0.0), key.get(y).number(0.0));
        let is_straight = key.get("InterpolationType").choice(0) == 1;
        Self {
            at: point("Frame", "Value"),
            left: point("LeftX", "LeftY"),
            right: point("RightX", "RightY"),
            is_straight,
        }
    }

    /// The value at a frame between it and the next.
    fn toward(&self, next: &Self, frame: f64) -> f64 {
        let span = next.at.x - self.at.x;
        if self.is_straight {
            return self.at.lerp(next.at, (frame - self.at.x) / span).y;
        }
        let leaving = self.right - self.at;
        let arriving = next.left - next.at;
        let fitting = (span / (leaving.x.abs() + arriving.x.abs())).min(1.0);
        let [a, b, c, d] =
            [self.at, self.at + leaving * fitting, next.at + arriving * fitting, next.at];
        let at =
            |t: f64| a.lerp(b, t).lerp(b.lerp(c, t), t).lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t);
        let halve = |t: f64, step: i32| t + libm::ldexp(1.0, -step).copysign(frame - at(t).x);
        at((2..30).fold(0.5, halve)).y
    }
}

/// Adds those of some points that a line from the first to the last would miss, and the last.
fn thin(points: &[DVec2], tolerance: f64, kept: &mut Vec<DVec2>) {
    let [first, .., last] = *points else { return };
    let miss = |index: &usize| {
        (first.lerp(last, (points[*index].x - first.x) / (last.x - first.x)).y - points[*index].y)
            .abs()
    };
    match (1..points.len() - 1)
        .max_by(|a, b| miss(a).total_cmp(&miss(b)))
        .filter(|worst| miss(worst) > tolerance)
    {
        Some(worst) => [&points[..=worst], &points[worst..]]
            .into_iter()
            .for_each(|half| thin(half, tolerance, kept)),
        None => kept.push(last),
    }
}

fn samples(keys: &[Key], step: f64) -> Vec<DVec2> {
    let [first, .., last] = keys else { return keys.iter().map(|key| key.at).collect() };
    let step = step.max(((last.at.x - first.at.x) / MOST_SAMPLES).ceil()).max(1.0);
    let frames = (0..)
        .map(|index| first.at.x + f64::from(index) * step)
        .take_while(|frame| *frame < last.at.x);
    let sample = |frame| {
        let next = keys.partition_point(|key| key.at.x <= frame);
        DVec2::new(frame, keys[next - 1].toward(&keys[next], frame))
    };
    let mut points: Vec<_> = frames.map(sample).chain([last.at]).collect();
    let [low, high] =
        [f64::min, f64::max].map(|pick| points.iter().map(|point| point.y).fold(last.at.y, pick));
    points
        .iter_mut()
        .filter(|point| point.y.abs() < 1e-5 * (high - low))
        .for_each(|point| point.y = 0.0);
    let mut kept = vec![points[0]];
    thin(&points, UNSEEN * (high - low), &mut kept);
    kept
}

/// One channel of an F-curve, times a factor.
pub fn channel(curve: Setting, name: &str, default: f64, factor: f64) -> Literal {
    let own = curve.get("Keys").get(name);
    let is_old = curve.is_before(Version::alpha(1500, 0));
    let mut keys: Vec<_> =
        own.children().filter(|key| key.name().starts_with("Key")).map(Key::read).collect();
    keys.sort_by(|a, b| a.at.x.total_cmp(&b.at.x));
    let points = samples(&keys, own.get("Sampling").number(if is_old { 5.0 } else { 10.0 }));
    let offset =
        Interval::between(own.get("OffsetMin").number(0.0), own.get("OffsetMax").number(0.0));
    let first = points.first().map_or(default, |point| point.y);
    if points.iter().all(|point| point.y == first) {
        return ((offset + first) * factor).into();
    }
    let is_by_age = is_old || curve.get("Keys/Timeline").choice(1) == 0;
    let unit = if is_by_age { 60.0 } else { 100.0 };
    let mut table = Table::default();
    table.set("keys", Literal::list(points.iter().map(|point| [point.x / unit, point.y * factor])));
    table.maybe("by", is_by_age.then_some("age"));
    for (key, edge) in [("before", "StartType"), ("after", "EndType")] {
        table.maybe(
            key,
            match own.get(edge).choice(0) {
                1 => Some("repeat"),
                2 => Some("mirror"),
                _ => None,
            },
        );
    }
    table.unless("offset", offset * factor, 0.0);
    table.into()
}
