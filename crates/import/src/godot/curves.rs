//! Godot's curves and gradients.

use super::resource::GodotObject;
use super::syntax::GodotValue;
use crate::reader::{Parsed, number};
use crate::values::{Keys, MOST_KEYS};

fn check_count(count: usize) -> Parsed<()> {
    if count > MOST_KEYS {
        Err(format!("a curve or a gradient has more than the limit of {MOST_KEYS} points"))
    } else {
        Ok(())
    }
}

/// Each segment is a cubic Bézier, with its handles a third of the way along.
pub fn curve(curve: &GodotObject) -> Parsed<Keys> {
    let data =
        if let Some(GodotValue::List(data)) = curve.value("_data") { &data[..] } else { &[] };
    check_count(data.len() / 5)?;
    let point = |point: &[GodotValue; 5]| match point {
        [GodotValue::Numbers(place), GodotValue::Number(left), GodotValue::Number(right), ..]
            if place.len() == 2 =>
        {
            [place[0], place[1], *left, *right]
                .iter()
                .map(|own| number("_data", Some(*own)))
                .collect()
        }
        _ => Err("a curve's data is damaged".into()),
    };
    let points: Vec<Vec<f64>> = data.as_chunks().0.iter().map(point).collect::<Parsed<_>>()?;
    Ok(Keys::fitted(points.iter().map(|point| point[0]), |t| {
        match points.iter().position(|point| point[0] > t) {
            Some(0) => points[0][1],
            None => points.last().map_or(0.0, |last| last[1]),
            Some(next) => {
                let a = &points[next - 1];
                let b = &points[next];
                let third = (b[0] - a[0]) / 3.0;
                let u = (t - a[0]) / (b[0] - a[0]);
                let v = 1.0 - u;
                v * v * v * a[1]
                    + 3.0 * v * v * u * (a[1] + third * a[3])
                    + 3.0 * v * u * u * (b[1] - third * b[2])
                    + u * u * u * b[1]
            }
        }
    }))
}

pub fn gradient(gradient: &GodotObject) -> Parsed<[Keys; 4]> {
    let offsets = gradient.numbers("offsets", &[0.0, 1.0])?;
    let colors = gradient.numbers("colors", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0])?;
    let mode = gradient.number("interpolation_mode", 0.0)?;
    check_count(offsets.len())?;
    Ok(std::array::from_fn(|channel| {
        let linear = Keys::new(
            offsets.iter().zip(colors.as_chunks::<4>().0).map(|(t, color)| (*t, color[channel])),
        );
        let keys = linear.keys();
        match mode {
            1.0 => Keys::new(
                keys.windows(2)
                    .flat_map(|pair| [pair[0], ((pair[1].0 - 0.004).max(pair[0].0), pair[0].1)])
                    .chain(keys.last().copied()),
            ),
            2.0 => Keys::fitted(keys.iter().map(|key| key.0), |t| {
                match keys.iter().position(|key| key.0 > t) {
                    Some(next @ 1..) => {
                        let [before, a, b, after] = [
                            next.saturating_sub(2),
                            next - 1,
                            next,
                            (next + 1).min(keys.len() - 1),
                        ]
                        .map(|index| keys[index].1);
                        let u = (t - keys[next - 1].0) / (keys[next].0 - keys[next - 1].0);
                        (a + 0.5
                            * u
                            * (b - before
                                + u * (2.0 * before - 5.0 * a + 4.0 * b - after
                                    + u * (3.0 * (a - b) + after - before))))
                            .max(0.0)
                    }
                    _ => linear.at(t),
                }
            }),
            _ => linear,
        }
    }))
}
