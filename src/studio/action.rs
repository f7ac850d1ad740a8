//! What the keys, the pointer and the panel ask of the studio.

use std::path::PathBuf;

use glam::Vec2;

use crate::frame::orbit::Gesture;
use crate::lua::input::Input;
use crate::package::script::Script;

pub enum StudioAction {
    Quit,
    /// Closes what is open, or else quits.
    Escape,
    TogglePanel,
    TogglePause,
    Step,
    Restart,
    Open(Box<Script>),
    New,
    /// A file was dropped on the window.
    Drop(PathBuf),
    Save,
    SaveAs,
    Edit(dps_edit::Edit),
    Select(usize),
    /// A click, at a share of the picture's width and height.
    Pick(Vec2),
    Undo,
    Redo,
    /// Gives the script the user's camera.
    KeepCamera,
    ReleaseCamera,
    Camera(Gesture),
    FullScreen,
    Screenshot,
    Script(Input),
}
