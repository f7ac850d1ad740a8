//! The engine as a WebAssembly module, with one call that takes JSON and gives JSON.
//!
//! `protocol` has what may be asked, and the `player` does it, with `files` from the page and a
//! canvas from `webgl`. The `inbox` holds a script's messages for the reply.

#![warn(clippy::undocumented_unsafe_blocks)]

mod files;
mod inbox;
mod player;
mod protocol;
mod webgl;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};

use serde_json::json;

thread_local! {
    static PLAYER: RefCell<player::Player> = RefCell::default();
    static REPLY: RefCell<CString> = RefCell::default();
}

/// The reply lasts until the next call.
///
/// # Safety
/// `request` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_call(request: *const c_char) -> *const c_char {
    // SAFETY: the caller's promise.
    let reply = match serde_json::from_slice(unsafe { CStr::from_ptr(request) }.to_bytes()) {
        Ok(request) => PLAYER.with_borrow_mut(|player| player.answer(request)),
        Err(cause) => {
            json!({ "error": { "message": format!("a bad request: {cause}"), "line": null, "traceback": [] }, "messages": [] })
        }
    };
    REPLY.set(CString::new(reply.to_string()).unwrap_or_default());
    REPLY.with_borrow(|reply| reply.as_ptr())
}

fn main() {
    #[cfg(target_os = "emscripten")]
    dps::set_font_source(files::font);
}
