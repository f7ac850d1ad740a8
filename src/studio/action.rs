//! What the keys, the pointer and the panel ask of the studio.

use super::orbit::Gesture;
use crate::lua::Script;
use crate::runner::controls::Input;

pub enum StudioAction {
    Quit,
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
