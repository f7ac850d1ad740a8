//! What a user can ask for.

use serde::Deserialize;

use crate::control::Control;
use crate::inspect::grips::Motion;
use crate::inspect::marks::Moment;
use crate::inspect::view::View;
use crate::study::fields::Address;
use crate::value::Value;

/// A number that stands alone is that of a thing, and a name is one of the inspector's offers.
#[derive(Clone, Debug, Deserialize)]
pub enum Edit {
    Set(Address, Control),
    Reset(Address),
    /// A texture from a file in or below the script's folder.
    Picture(Address, String),
    /// A grip, to a place in the picture.
    Drag(usize, Motion, [f64; 2], Box<View>),
    /// A mark, to a time.
    Retime(usize, Moment, f64),
    /// The eye, and the point that it looks at.
    Camera([f64; 3], [f64; 3]),
    /// The default of a `dps.Param`.
    Param(String, Value),
    AddLayer(String),
    AddForce(usize, String),
    AddCollider(usize, String),
    AddChild(usize, String),
    Reshape(usize, String),
    Duplicate(usize),
    Rename(usize, String),
    Earlier(usize),
    Later(usize),
    Mute(usize, bool),
    Delete(usize),
}

/// What the one who runs the script should know of an edit.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Outcome {
    /// These have new defaults, which no value that was given before should hide.
    pub params: Vec<String>,
    /// No mesh, texture or kernel seems to depend on what has changed, so a quick look at the
    /// result may use those of the last run.
    pub spares_assets: bool,
}
