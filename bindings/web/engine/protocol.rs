//! What the worker asks, and what it is told. `src/protocol.ts` has the same.

use dps::frame::Camera;
use dps::{Datum, Message, ParamInfo, ScriptError};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Load {
    /// It is read from the page, unless it is `bundled`.
    pub file: String,
    pub bundled: bool,
    pub seed: u64,
    pub params: Vec<(String, String)>,
    /// It is off for a run like `dps-run sim`.
    pub draws: bool,
    /// The moment to start at.
    #[serde(default)]
    pub ticks: u64,
    #[serde(default)]
    pub paused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Load(Load),
    Restart {},
    Advance {
        seconds: f64,
    },
    Tick {
        count: u32,
    },
    SetParam {
        name: String,
        value: String,
        paused: bool,
    },
    Send {
        name: String,
        values: Vec<Value>,
    },
    Key {
        name: String,
        pressed: bool,
    },
    Mouse {
        button: u8,
        pressed: bool,
        x: f32,
        y: f32,
    },
    MouseMove {
        x: f32,
        y: f32,
    },
    Turn {
        x: f32,
        y: f32,
    },
    Pan {
        x: f32,
        y: f32,
    },
    Zoom {
        notches: f32,
    },
    ResetCamera {},
    Resize {
        width: u32,
        height: u32,
    },
    /// The canvas has a new one.
    NewContext {},
    Draw {
        transparent: bool,
    },
    Dump {},
    /// Runs another text to the same moment, and gives its trace.
    Revise {
        code: String,
        spares_assets: bool,
        /// The parameters that go back to their defaults.
        forget: Vec<String>,
        paused: bool,
    },
    /// The declarations, and a picture of each built-in texture.
    Catalog {},
    View {},
    Pick {
        x: f32,
        y: f32,
    },
}

/// JSON nests no deeper than its parser allows.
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
    json!({ "name": info.name, "kind": info.kind, "value": value(&info.value), "text": info.text, "defaultText": info.default_text, "min": info.min, "max": info.max, "choices": choices })
}

pub fn catalog() -> Value {
    let catalog = dps::catalog();
    let names = catalog.constants.get("dps.BuiltInTexture").into_iter().flatten();
    let picture = |name: &String| {
        (name.clone(), json!(dps::thumbnail(name, 32).unwrap_or_default().as_flattened()))
    };
    json!({ "catalog": serde_json::to_string(&catalog).ok(), "thumbnails": names.map(picture).collect::<Value>() })
}

pub fn view(camera: Camera, aspect: f32) -> Value {
    let view = camera.view(aspect);
    let matrix = (view.projection * view.view).to_cols_array();
    json!({ "matrix": matrix[..], "eye": camera.eye.as_ref()[..], "target": camera.target.as_ref()[..] })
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
