//! What both of the browser's modules need of their page: its `files`, an `inbox` for a script's
//! messages, and calls that take and give `json`.

pub mod files;
pub mod inbox;
pub mod json;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

thread_local! {
    static REPLY: RefCell<CString> = RefCell::default();
}

/// Answers a request. The reply lasts until the next one.
pub fn reply<R: DeserializeOwned>(
    request: &CStr,
    answer: impl FnOnce(R) -> Value,
) -> *const c_char {
    let reply = match serde_json::from_slice(request.to_bytes()) {
        Ok(request) => answer(request),
        Err(cause) => {
            json!({ "error": { "message": format!("a bad request: {cause}"), "line": null, "traceback": [] }, "messages": [] })
        }
    };
    REPLY.set(CString::new(reply.to_string()).unwrap_or_default());
    REPLY.with_borrow(|reply| reply.as_ptr())
}

/// Call this first.
pub fn start() {
    #[cfg(target_os = "emscripten")]
    dps::set_font_source(files::font);
}
