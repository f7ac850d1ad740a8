//! A curve or a gradient as a parameter: its keys, and the way that it was written.

use glam::Vec4;

use super::datum::Datum;
use crate::base::curve::Curve;
use crate::base::easing::Easing;
use crate::base::error::Result;
use crate::base::property::{as_written, hex_color};

#[derive(Clone, Debug, PartialEq)]
pub struct Keyframe {
    pub t: f64,
    /// One number, or a colour's channels.
    pub value: Vec<f64>,
    /// The name of the easing that leads to it.
    pub easing: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyframes {
    pub keys: Vec<Keyframe>,
    pub written: Datum,
}

fn value_of(item: &Datum, is_color: bool) -> Option<Vec<f64>> {
    match (item, is_color) {
        (Datum::Number(n), false) => Some(vec![*n]),
        (Datum::Text(hex), true) => {
            Some(hex_color(hex.as_bytes())?.to_array().map(as_written).into())
        }
        (_, true) => {
            item.numbers().filter(|channels| matches!(channels.len(), 3 | 4)).map(Vec::from)
        }
        _ => None,
    }
}

impl Keyframes {
    /// From evenly spaced values, or from keys, as `SizeOverLife` and `ColorOverLife` take them.
    pub fn read(written: Datum, is_color: bool) -> Option<Self> {
        let items = written.items()?;
        let even = items.iter().zip(0_u32..).map(|(item, index)| {
            Some(Keyframe {
                t: f64::from(index) / (items.len() - 1).max(1) as f64,
                value: value_of(item, is_color)?,
                easing: None,
            })
        });
        let keyed = items.iter().map(|item| {
            let parts = item.items()?;
            let parts: Vec<&Datum> = parts.iter().map(|part| &**part).collect();
            let (t, value, easing) = match parts[..] {
                [Datum::Number(t), value] => (*t, value, None),
                [Datum::Number(t), value, Datum::Text(easing)] => (*t, value, Some(easing.clone())),
                _ => return None,
            };
            Some(Keyframe { t, value: value_of(value, is_color)?, easing })
        });
        let keys = even.collect::<Option<_>>().or_else(|| keyed.collect())?;
        Some(Self { keys, written }).filter(|keyframes| keyframes.curve().is_ok())
    }

    #[cfg(feature = "cli")]
    pub fn new(keys: Vec<Keyframe>) -> Self {
        let rounded = |n: f64| (n * 1e3).round() / 1e3;
        let key = |Keyframe { t, value, easing }: &Keyframe| {
            let value: Vec<_> = value.iter().copied().map(rounded).collect();
            let value = if let [number] = value[..] {
                Datum::Number(number)
            } else {
                Datum::Numbers(value)
            };
            Datum::list(
                [Datum::Number(rounded(*t)), value]
                    .into_iter()
                    .chain(easing.clone().map(Datum::Text))
                    .collect(),
            )
        };
        Self { written: Datum::list(keys.iter().map(key).collect()), keys }
    }

    pub fn curve(&self) -> Result<Curve> {
        let key = |Keyframe { t, value, easing }: &Keyframe| {
            let value = Vec4::from_array(std::array::from_fn(|channel| {
                value.get(channel).map_or(1.0, |x| *x as f32)
            }));
            Ok((*t as f32, value, easing.as_deref().map_or(Ok(Easing::Linear), Easing::named)?))
        };
        Curve::from_eased_keys(&self.keys.iter().map(key).collect::<Result<Vec<_>>>()?)
    }
}
