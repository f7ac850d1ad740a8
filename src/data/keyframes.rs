//! A curve or a gradient as a parameter: its keys, and the way that it was written.

use glam::Vec4;

use crate::base::curve::Curve;
use crate::base::easing::Easing;
use crate::base::error::Result;
use crate::base::property::as_written;
use crate::lua::literal::Literal;
use crate::lua::values::hex_color;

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
    pub written: Literal,
}

fn value_of(item: &Literal, is_color: bool) -> Option<Vec<f64>> {
    match (item, is_color) {
        (Literal::Number(n), false) => Some(vec![*n]),
        (Literal::Text(hex), true) => {
            Some(hex_color(hex.as_bytes())?.to_array().map(as_written).into())
        }
        (_, true) => item.numbers().filter(|channels| matches!(channels.len(), 3 | 4)),
        _ => None,
    }
}

impl Keyframes {
    /// From evenly spaced values, or from keys, as `SizeOverLife` and `ColorOverLife` take them.
    pub fn read(written: Literal, is_color: bool) -> Option<Self> {
        let Literal::List(items) = &written else { return None };
        let even = items.iter().zip(0_u32..).map(|(item, index)| {
            Some(Keyframe {
                t: f64::from(index) / (items.len() - 1).max(1) as f64,
                value: value_of(item, is_color)?,
                easing: None,
            })
        });
        let keyed = items.iter().map(|item| {
            let Literal::List(parts) = item else { return None };
            let (t, value, easing) = match &parts[..] {
                [Literal::Number(t), value] => (*t, value, None),
                [Literal::Number(t), value, Literal::Text(easing)] => {
                    (*t, value, Some(easing.clone()))
                }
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
                Literal::Number(number)
            } else {
                Literal::list_of(&value)
            };
            Literal::List(
                [Literal::Number(rounded(*t)), value]
                    .into_iter()
                    .chain(easing.clone().map(Literal::Text))
                    .collect(),
            )
        };
        Self { written: Literal::List(keys.iter().map(key).collect()), keys }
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
