//! The studio's controls over a playing effect.

use crate::draw::builder::FrameSettings;
use crate::frame::Frame;
use crate::lua::{Playback, ScriptError, Timings};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlay {
    pub grid: bool,
    pub shapes: bool,
}

/// Fills `frame` with the moment that is `lag` of a tick before the last tick.
pub fn record(
    playback: &mut Playback,
    frame: &mut Frame,
    lag: f32,
    overlay: Overlay,
) -> Result<(), ScriptError> {
    frame.clear();
    playback.record(
        frame,
        FrameSettings { lag, packs: true, ..FrameSettings::default() },
        |context| {
            if overlay == Overlay::default() {
                Ok(())
            } else {
                context.draw_guides(overlay.grid, overlay.shapes)
            }
        },
    )
}

/// Sorts a frame for the camera that it will be seen through, so that the renderer need not.
pub fn sort(playback: &Playback, frame: &mut Frame) {
    let viewport = playback.setup.viewport;
    frame.sort(&viewport.camera.unwrap_or(frame.stage.camera).view(viewport.aspect()));
}

/// Starts again from the `Persist()` data that this run started from, so that it plays alike.
pub fn rewind(playback: &mut Playback) -> Result<(), ScriptError> {
    playback.load(playback.host(|host| host.persisted.at_start.clone()).unwrap_or_default())
}

pub fn timings(playback: &Playback) -> Timings {
    playback.host(|host| *host.timings.borrow()).unwrap_or_default()
}
