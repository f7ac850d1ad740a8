//! The studio's controls over a playing effect.

use crate::frame::Frame;
use crate::package::script_error::ScriptError;
use crate::scene::Effect;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlay {
    pub grid: bool,
    pub shapes: bool,
}

/// Fills `frame` with the moment that is `lag` of a tick before the last tick.
pub fn record(
    effect: &mut Effect,
    frame: &mut Frame,
    lag: f32,
    overlay: Overlay,
) -> Result<(), ScriptError> {
    frame.clear();
    effect.record_at(frame, lag, &mut |context| {
        if overlay == Overlay::default() {
            Ok(())
        } else {
            context.draw_guides(overlay.grid, overlay.shapes)
        }
    })
}

/// Sorts a frame for the camera that it will be seen through, so that the renderer need not.
pub fn sort(effect: &Effect, frame: &mut Frame) {
    let viewport = effect.setup.viewport;
    frame.sort(&viewport.camera.unwrap_or(frame.stage.camera).view(viewport.aspect()));
}
