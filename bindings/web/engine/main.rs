//! The engine as a WebAssembly module, with one call that takes JSON and gives JSON.
//!
//! `protocol` has what may be asked, and the `player` does it, with a canvas from `webgl`.

mod player;
mod protocol;
mod webgl;

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

thread_local! {
    static PLAYER: RefCell<player::Player> = RefCell::default();
}

/// The reply lasts until the next call.
///
/// # Safety
/// `request` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_call(request: *const c_char) -> *const c_char {
    // SAFETY: the caller's promise.
    let request = unsafe { CStr::from_ptr(request) };
    dps_web::reply(request, |request| PLAYER.with_borrow_mut(|player| player.answer(request)))
}

fn main() {
    dps_web::start();
}
