//! `DPS_GL`: a debug context of a given kind, in which any error of the driver's fails an export.
//!
//! Drivers differ in what they forgive, so the tests draw in each kind.

use std::sync::Mutex;

use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};

use super::{Failure, Result};

static FIRST_ERROR: Mutex<Option<String>> = Mutex::new(None);

/// The kind that is asked for, if one is.
pub fn attributes() -> Result<Option<ContextAttributesBuilder>> {
    let Some(kind) = std::env::var_os("DPS_GL") else { return Ok(None) };
    let debug = ContextAttributesBuilder::new().with_debug(true);
    let desktop = |major, minor| ContextApi::OpenGl(Some(Version::new(major, minor)));
    Ok(Some(match kind.to_str() {
        Some("core") => debug.with_profile(GlProfile::Core).with_context_api(desktop(3, 3)),
        Some("compatibility") => {
            debug.with_profile(GlProfile::Compatibility).with_context_api(desktop(4, 5))
        }
        Some("es") => debug.with_context_api(ContextApi::Gles(Some(Version::new(3, 0)))),
        _ => return Err(Failure::Usage("DPS_GL must be core, compatibility or es".into())),
    }))
}

/// Only EGL makes such a context.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn listener() -> glium::debug::DebugCallbackBehavior {
    use glium::debug::{DebugCallbackBehavior, MessageType};

    let callback = Box::new(|_, kind, _, _, is_reported: bool, text: &str| {
        // glium says which errors come of its own probing.
        if let (MessageType::Error, true, Ok(mut first)) = (kind, is_reported, FIRST_ERROR.lock()) {
            first.get_or_insert_with(|| text.into());
        }
    });
    DebugCallbackBehavior::Custom { callback, synchronous: true }
}

/// Fails if there has been an error since it was last called.
pub fn check() -> Result<()> {
    let error = FIRST_ERROR.lock().ok().and_then(|mut first| first.take());
    error.map_or(Ok(()), |text| Err(Failure::Other(format!("OpenGL reports an error: {text}"))))
}
