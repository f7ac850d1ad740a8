//! What the keys, the pointer and the panel ask of the studio.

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
    Save,
    ReleaseCamera,
    Camera(Gesture),
    FullScreen,
    Screenshot,
    Script(Input),
}
