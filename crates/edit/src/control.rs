//! A value as a control shows it.

use serde::{Deserialize, Serialize};

use crate::keys::{self, Key};
use crate::value::Value;

/// An inspector changes what is in it, and gives it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value")]
pub enum Control {
    Number(f64),
    Whole(f64),
    Vector(Vec<f64>),
    /// Three or four channels, which may be brighter than white.
    Color(Vec<f64>),
    Switch(bool),
    Text(String),
    Choice {
        chosen: Value,
        options: Vec<Value>,
    },
    /// `chosen` is `None` for a picture that is not built in.
    Texture {
        chosen: Option<String>,
        options: Vec<String>,
    },
    /// Each key has one number, or one for each axis.
    Curve(Vec<Key>),
    Gradient(Vec<Key>),
    Palette(Vec<Vec<f64>>),
    /// Such as bursts, or the points of a path.
    Rows(Vec<Vec<f64>>),
    /// There is none. Setting the control within gives it a first value.
    Absent(Box<Control>),
    /// A function, a handle, or something else that has no control.
    Fixed,
}

impl Control {
    /// By the shape of a value, and by the name of its function, parameter or key.
    pub(crate) fn of(name: &str, value: &Value) -> Self {
        let name = name.to_lowercase();
        let is_color = name.contains("color") || name.contains("tint");
        let is_curve = ["overlife", "curve", "width"].iter().any(|own| name.contains(own));
        let all = |read: fn(&Value) -> Option<Vec<f64>>| {
            value.items().iter().map(read).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
        };
        let control = match value {
            Value::Bool(flag) => Some(Self::Switch(*flag)),
            Value::Number(number) => Some(Self::Number(*number)),
            Value::Text(text) => {
                Some(keys::channels(value).map_or(Self::Text(text.clone()), Self::Color))
            }
            _ if name == "palette" => all(keys::channels).map(Self::Palette),
            _ if is_color => keys::channels(value)
                .map(Self::Color)
                .or_else(|| keys::read(value).map(Self::Gradient)),
            _ if is_curve => keys::read(value).map(Self::Curve),
            _ => {
                let vector = value.as_numbers().filter(|numbers| (1..=4).contains(&numbers.len()));
                vector.map(Self::Vector).or_else(|| all(Value::as_numbers).map(Self::Rows))
            }
        };
        control.filter(Self::is_sound).unwrap_or(Self::Fixed)
    }

    /// Whether it has the shape that its kind promises, and is not too long to show.
    pub(crate) fn is_sound(&self) -> bool {
        let is_listed = |count: usize| (1..=256).contains(&count);
        let is_color = |channels: &Vec<f64>| matches!(channels.len(), 3 | 4);
        match self {
            Self::Color(channels) => is_color(channels),
            Self::Palette(colors) => is_listed(colors.len()) && colors.iter().all(is_color),
            Self::Gradient(keys) => {
                is_listed(keys.len()) && keys.iter().all(|key| is_color(&key.value))
            }
            Self::Curve(keys) => {
                let width = keys.first().map_or(0, |key| key.value.len());
                is_listed(keys.len())
                    && matches!(width, 1 | 3)
                    && keys.iter().all(|key| key.value.len() == width)
            }
            Self::Rows(rows) => {
                is_listed(rows.len()) && rows.iter().all(|row| (1..=4).contains(&row.len()))
            }
            _ => true,
        }
    }

    /// What a script would give, in the form of `like`.
    pub(crate) fn value(&self, like: &Value) -> Value {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Whole(number) => Value::Number(number.round()),
            Self::Vector(numbers) => Value::numbers(numbers.iter().copied()),
            Self::Color(channels) => keys::color_like(like, channels),
            Self::Switch(flag) => Value::Bool(*flag),
            Self::Text(text) => Value::Text(text.clone()),
            Self::Choice { chosen, .. } => chosen.clone(),
            Self::Texture { chosen, .. } => chosen.clone().map_or(like.clone(), Value::Text),
            Self::Curve(keys) | Self::Gradient(keys) => keys::write(like, keys),
            Self::Palette(colors) => {
                let model =
                    |index| like.items().get(index).or(like.items().first()).unwrap_or(like);
                let colors = colors.iter().enumerate();
                Value::List(
                    colors.map(|(index, own)| keys::color_like(model(index), own)).collect(),
                )
            }
            Self::Rows(rows) => {
                Value::List(rows.iter().map(|row| Value::numbers(row.iter().copied())).collect())
            }
            Self::Absent(offer) => offer.value(like),
            Self::Fixed => like.clone(),
        }
    }
}
