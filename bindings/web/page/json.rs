//! The engine's data as JSON.

use dps::{Datum, Message, ParamInfo, ScriptError};
use serde_json::{Value, json};

pub fn datum(value: &Value) -> Datum {
    match value {
        Value::Null => Datum::Nil,
        Value::Bool(flag) => Datum::Bool(*flag),
        Value::Number(number) => Datum::Number(number.as_f64().unwrap_or_default()),
        Value::String(text) => Datum::Text(text.clone()),
        Value::Array(items) => Datum::Table(
            (1..)
                .map(|index: u32| Datum::Number(index.into()))
                .zip(items.iter().map(datum))
                .collect(),
        ),
        Value::Object(fields) => Datum::Table(
            fields.iter().map(|(key, value)| (Datum::Text(key.clone()), datum(value))).collect(),
        ),
    }
}

pub fn value(datum: &Datum) -> Value {
    match datum {
        Datum::Bool(flag) => json!(flag),
        Datum::Number(number) => json!(number),
        Datum::Text(text) => json!(text),
        Datum::Numbers(numbers) => json!(numbers),
        Datum::Table(entries)
            if (1..)
                .zip(entries)
                .all(|(index, (key, _)): (u32, _)| *key == Datum::Number(index.into())) =>
        {
            entries.iter().map(|(_, item)| value(item)).collect()
        }
        Datum::Table(entries) => {
            let name = |key: &Datum| {
                if let Datum::Text(name) = key {
                    name.clone()
                } else {
                    value(key).to_string().trim_end_matches(".0").into()
                }
            };
            entries.iter().map(|(key, item)| (name(key), value(item))).collect()
        }
        _ => Value::Null,
    }
}

/// `text` and `default_text` are as after `--set`.
pub fn param(info: &ParamInfo) -> Value {
    let choices: Value = info.choices.iter().map(value).collect();
    json!({ "name": info.name, "kind": info.kind, "value": value(&info.value), "text": info.text, "defaultText": info.default_text, "min": info.min, "max": info.max, "choices": choices, "isInput": info.is_input })
}

pub fn problem(error: &ScriptError) -> Value {
    json!({ "message": error.message, "line": error.line.as_ref().map(|(number, _)| number), "traceback": error.traceback })
}

pub fn message(message: Message) -> Value {
    let (kind, text) = match message {
        Message::Print(line) => {
            ("print", String::from_utf8_lossy(&line[..line.len().min(4096)]).into())
        }
        Message::Warning(text) => ("warning", text),
        Message::ModFailed(name, error) | Message::InstanceFailed(name, error) => {
            ("error", format!("'{name}' was taken out: {error}"))
        }
        other => ("warning", format!("{other:?}")),
    };
    json!({ "kind": kind, "text": text })
}
