//! What the worker asks, and what it is told. `src/protocol.ts` has the same.

use dps::frame::Camera;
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
