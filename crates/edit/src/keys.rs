//! Colours, curves and gradients: from the ways that scripts write them to what a control shows,
//! and back in the same way.

use serde::{Deserialize, Serialize};

use crate::value::{Value, rounded};

/// One key of a curve or a gradient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub t: f64,
    /// One number, three factors, or a colour's channels.
    pub value: Vec<f64>,
    /// The name of the easing that leads to it.
    pub easing: Option<String>,
}

/// The channels of a colour that is a list, or a string such as `"#ff8000"`.
pub(crate) fn channels(color: &Value) -> Option<Vec<f64>> {
    let channels = match color.text() {
        None => color.as_numbers()?,
        Some(text) => {
            let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16));
            let digits: Vec<u32> = digits.collect::<Option<_>>()?;
            let bytes = digits.chunks(if digits.len() > 4 { 2 } else { 1 });
            bytes.map(|byte| f64::from(byte[0] * 16 + byte[byte.len() - 1]) / 255.0).collect()
        }
    };
    matches!(channels.len(), 3 | 4).then_some(channels)
}

/// A colour in the form of `like`, if that can hold it.
pub(crate) fn color_like(like: &Value, color: &[f64]) -> Value {
    let before = channels(like).unwrap_or_default();
    let opaque = |color: &[f64]| [color, &[1.0]].concat().into_iter().take(4).collect::<Vec<_>>();
    if opaque(&before) == opaque(color) {
        return like.clone();
    }
    let is_opaque = color.get(3).is_some_and(|alpha| *alpha == 1.0);
    let color = if is_opaque && before.len() != 4 { &color[..3] } else { color };
    if like.text().is_some() && color.iter().all(|channel| (0.0..=1.0).contains(channel)) {
        let bytes = color.iter().map(|channel| format!("{:02x}", (channel * 255.0).round() as u8));
        return Value::Text(std::iter::once("#".into()).chain(bytes).collect());
    }
    let kept = |(index, channel): (usize, &f64)| match like.items().get(index) {
        Some(Value::Number(own)) if own == channel => *own,
        _ => rounded(*channel),
    };
    Value::numbers(color.iter().enumerate().map(kept))
}

fn value_of(item: &Value) -> Option<Vec<f64>> {
    item.number().map(|number| vec![number]).or_else(|| channels(item))
}

fn is_even(curve: &Value) -> bool {
    curve.items().iter().all(|item| value_of(item).is_some())
}

fn even_time(index: usize, count: usize) -> f64 {
    index as f64 / (count - 1).max(1) as f64
}

/// From evenly spaced values, or from `{t, value, easing}` keys.
pub(crate) fn read(curve: &Value) -> Option<Vec<Key>> {
    let items = curve.items();
    let is_even = is_even(curve);
    let key = |(index, item): (usize, &Value)| match item.items() {
        _ if is_even => {
            Some(Key { t: even_time(index, items.len()), value: value_of(item)?, easing: None })
        }
        [Value::Number(t), value, rest @ ..] => {
            let easing = rest.first().and_then(Value::text).map(String::from);
            Some(Key { t: *t, value: value_of(value)?, easing })
        }
        _ => None,
    };
    items.iter().enumerate().map(key).collect::<Option<_>>().filter(|_| !items.is_empty())
}

/// The way back. What has not changed since `like` is written as it was there.
pub(crate) fn write(like: &Value, keys: &[Key]) -> Value {
    let before = read(like).unwrap_or_default();
    let was_even = is_even(like);
    let written = |index: usize| {
        let item = like.items().get(index)?;
        if was_even { Some(item) } else { item.items().get(1) }
    };
    let value = |(index, key): (usize, &Key)| {
        let same = before.get(index).filter(|own| own.value == key.value).map(|_| index);
        let same = same.or_else(|| before.iter().position(|own| own.value == key.value));
        let model = written(index).or(written(0)).unwrap_or(&Value::Nil);
        match (same.and_then(written), &key.value[..]) {
            (Some(same), _) => same.clone(),
            (None, [number]) => Value::Number(rounded(*number)),
            (None, color) => color_like(model, color),
        }
    };
    let values = keys.iter().enumerate().map(value);
    let lies_evenly = |(index, key): (usize, &Key)| {
        key.easing.is_none() && rounded(key.t) == rounded(even_time(index, keys.len()))
    };
    if was_even && keys.iter().enumerate().all(lies_evenly) {
        return Value::List(values.collect());
    }
    let keyed = |(key, value): (&Key, Value)| {
        let is_kept = !was_even && before.iter().any(|own| own.t == key.t);
        let t = Value::Number(if is_kept { key.t } else { rounded(key.t) });
        Value::List([t, value].into_iter().chain(key.easing.clone().map(Value::Text)).collect())
    };
    Value::List(keys.iter().zip(values).map(keyed).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::literals;

    fn edited(curve: &str, edit: impl FnOnce(&mut Vec<Key>)) -> String {
        let curve = &literals(curve)[0];
        let mut keys = read(curve).unwrap();
        edit(&mut keys);
        write(curve, &keys).lua(Default::default())
    }

    #[test]
    fn a_curve_keeps_its_form_while_that_can_hold_it() {
        assert_eq!(edited("{1, 0.12345, 0}", |keys| keys[0].value[0] = 2.0), "{ 2, 0.12345, 0 }");
        assert_eq!(edited("{1, 0}", |keys| keys[1].t = 0.5), "{ { 0, 1 }, { 0.5, 0 } }");
        let gradient = r##"{ {0, "#f00"}, {1, "#00ff0080", "step"} }"##;
        assert_eq!(
            edited(gradient, |keys| keys[1].value[2] = 1.0),
            r##"{ { 0, "#f00" }, { 1, "#00ffff80", "step" } }"##
        );
        assert_eq!(
            edited(r##"{ "#ff0000", "#000" }"##, |keys| keys[0].value[0] = 3.0),
            r##"{ { 3, 0, 0 }, "#000" }"##
        );
    }
}
