//! three.quarks's generators of numbers and colours, as amounts.

use glam::DVec4;
use serde_json::Value;

use crate::parts::{Literal, Table};
use crate::values::Interval;

/// Of each piece of a curve.
const SAMPLES: u32 = 8;
const MOST_KEYS: usize = 256;

fn written(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

pub fn number(value: &Value, default: f64) -> f64 {
    written(value).unwrap_or(default).clamp(-1e7, 1e7)
}

pub fn whole(value: &Value) -> Option<u64> {
    written(value).filter(|number| *number >= 0.0).map(|number| number as u64)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// From a list, or from `x`, `y` and `z`.
pub fn vector(value: &Value, default: f64) -> [f64; 3] {
    [0, 1, 2].map(|axis| number(&value[axis], number(&value[["x", "y", "z"][axis]], default)))
}

pub fn duration(system: &Value) -> f64 {
    number(&system["duration"], 1.0).max(1.0 / 60.0)
}

/// An even draw, or keys over a share of some time.
#[derive(Clone)]
pub enum Generator {
    Draw(Interval),
    Curve(Vec<[f64; 2]>),
}

impl Generator {
    pub fn read(value: &Value, default: f64) -> Self {
        match value["type"].as_str() {
            Some("IntervalValue") => Self::Draw(Interval::between(
                number(&value["a"], default),
                number(&value["b"], default),
            )),
            Some("PiecewiseBezier") => Self::bezier(items(&value["functions"])),
            _ => Self::Draw(Interval::fixed(number(&value["value"], number(value, default)))),
        }
    }

    fn bezier(pieces: &[Value]) -> Self {
        let start = |index: usize| {
            pieces.get(index).map_or(1.0, |piece| number(&piece["start"], 0.0).clamp(0.0, 1.0))
        };
        let mut keys = Vec::<[f64; 2]>::new();
        for (index, piece) in pieces.iter().enumerate().take(MOST_KEYS / SAMPLES as usize) {
            let [a, b, c, d] =
                ["p0", "p1", "p2", "p3"].map(|name| number(&piece["function"][name], 0.0));
            let is_straight = (3.0 * b - 2.0 * a - d).abs() + (3.0 * c - a - 2.0 * d).abs() < 1e-4;
            let count = if is_straight { 1 } else { SAMPLES };
            for t in (0..=count).map(|step| f64::from(step) / f64::from(count)) {
                let rest = 1.0 - t;
                let time = (start(index) * rest + start(index + 1) * t)
                    .max(keys.last().map_or(0.0, |key| key[0]));
                keys.push([
                    time,
                    rest * rest * (a * rest + 3.0 * b * t) + t * t * (3.0 * c * rest + d * t),
                ]);
            }
        }
        keys.dedup();
        let curve = Self::Curve(keys);
        if curve.range().is_fixed() { Self::Draw(curve.range()) } else { curve }
    }

    pub fn range(&self) -> Interval {
        match self {
            Self::Draw(draw) => *draw,
            Self::Curve(keys) => {
                let end = |pick| keys.iter().map(|key| key[1]).reduce(pick).unwrap_or_default();
                Interval::between(end(f64::min as fn(f64, f64) -> f64), end(f64::max))
            }
        }
    }

    /// The keys of its sum so far, if it is a curve.
    pub fn integral(&self) -> Option<Vec<[f64; 2]>> {
        let Self::Curve(keys) = self else { return None };
        let mut sum = 0.0;
        let step = |pair: &[[f64; 2]]| {
            sum += (pair[1][0] - pair[0][0]) * pair[0][1].midpoint(pair[1][1]);
            [pair[1][0], sum]
        };
        Some([[keys[0][0], 0.0]].into_iter().chain(keys.windows(2).map(step)).collect())
    }

    pub fn mean(&self) -> f64 {
        self.integral()
            .and_then(|keys| Some(keys.last()?[1]))
            .unwrap_or_else(|| self.range().mean())
    }

    /// Over its emitter's duration, which may repeat.
    pub fn at_birth(&self, duration: f64, factor: f64) -> Literal {
        let Self::Curve(keys) = self else { return (self.range() * factor).into() };
        let keys =
            Literal::list(keys.iter().map(|[time, value]| [time * duration, value * factor]));
        Table::default().with("keys", keys).with("by", "birth").with("after", "repeat").into()
    }

    /// Over a particle's life, times a draw.
    pub fn amount(&self, factor: Interval) -> Literal {
        match self {
            Self::Draw(draw) => {
                Interval::between(draw.low * factor.low, draw.high * factor.high).into()
            }
            Self::Curve(keys) => {
                let mut table = Table::default().with("keys", Literal::list(keys.iter().copied()));
                table.unless("times", factor, 1.0);
                table.into()
            }
        }
    }
}

fn rgba(value: &Value) -> DVec4 {
    ["r", "g", "b", "a"].map(|name| number(&value[name], 1.0)).into()
}

fn fixed(color: DVec4) -> Literal {
    let fits = color.min_element() >= 0.0 && color.max_element() <= 1.0;
    if fits { Literal::hex((color * 255.0).into()) } else { color.to_array().into() }
}

fn at(keys: &[(f64, DVec4)], time: f64) -> DVec4 {
    let next = keys.partition_point(|key| key.0 <= time);
    match (keys[..next].last(), keys.get(next)) {
        (Some(a), Some(b)) => a.1.lerp(b.1, (time - a.0) / (b.0 - a.0)),
        (a, b) => a.or(b).map_or(DVec4::ONE, |key| key.1),
    }
}

/// Only its start, unless it `is_over_life`.
fn gradient(value: &Value, is_over_life: bool) -> Literal {
    let keys = |list: &Value, time: &str, read: &dyn Fn(&Value) -> DVec4| {
        let mut keys: Vec<_> = items(list)
            .iter()
            .take(MOST_KEYS / 2)
            .map(|key| (number(&key[time], 0.0), read(key)))
            .collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys
    };
    let [colors, alphas] = match items(&value["functions"]).last() {
        Some(last) => {
            let mut keys =
                keys(&value["functions"], "start", &|piece| rgba(&piece["function"]["a"]));
            keys.retain(|key| key.0 < 1.0);
            keys.push((1.0, rgba(&last["function"]["b"])));
            [keys.clone(), keys]
        }
        None => [
            keys(&value["color"]["keys"], "pos", &|key| rgba(&key["value"])),
            keys(&value["alpha"]["keys"], "pos", &|key| DVec4::splat(number(&key["value"], 1.0))),
        ],
    };
    let color = |time| fixed(at(&colors, time).with_w(at(&alphas, time).w));
    let mut times: Vec<_> = colors.iter().chain(&alphas).map(|key| key.0).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    if !is_over_life || times.iter().all(|time| color(*time) == color(0.0)) {
        return color(0.0);
    }
    Table::default()
        .with("keys", Literal::list(times.iter().map(|time| [(*time).into(), color(*time)])))
        .into()
}

pub fn color(value: &Value, is_over_life: bool) -> Literal {
    let between = |[a, b]: [Literal; 2]| {
        if a == b { a } else { Table::default().with("between", [a, b]).into() }
    };
    match value["type"].as_str() {
        Some("ColorRange" | "RandomColor") => {
            between(["a", "b"].map(|end| fixed(rgba(&value[end]))))
        }
        Some("RandomColorBetweenGradient") => {
            between(["gradient1", "gradient2"].map(|end| gradient(&value[end], is_over_life)))
        }
        Some("Gradient") => gradient(value, is_over_life),
        _ => fixed(rgba(&value["color"])),
    }
}
