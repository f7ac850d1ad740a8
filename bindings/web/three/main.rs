//! The engine for three.js, as a WebAssembly module with no renderer.
//!
//! `protocol` has what may be asked, and the `world` does it. A `drawing` tells the page what to draw.

mod drawing;
mod protocol;
mod world;

use std::cell::RefCell;
use std::ffi::{CStr, c_char};

use dps::ScriptError;
use dps_web::inbox::Inbox;
use dps_web::json;
use serde_json::{Value, json};

use crate::protocol::Request;
use crate::world::World;

#[derive(Default)]
struct Module {
    /// It is made for the first request.
    world: Option<World>,
    inbox: Inbox,
    /// What the page has written for the next request.
    numbers: Vec<f32>,
}

impl Module {
    fn carry_out(&mut self, request: Request) -> Result<Value, ScriptError> {
        let world = self.world.take().map_or_else(|| World::new(self.inbox.clone()), Ok)?;
        self.world.insert(world).answer(request, &self.numbers)
    }

    fn answer(&mut self, request: Request) -> Value {
        let (result, error) = match self.carry_out(request) {
            Ok(result) => (result, Value::Null),
            Err(error) => (Value::Null, json::problem(&error)),
        };
        let messages: Value = self.inbox.take().into_iter().map(json::message).collect();
        let mut reply = json!({ "error": error, "messages": messages });
        reply["result"] = result;
        reply
    }
}

thread_local! {
    static MODULE: RefCell<Module> = RefCell::default();
}

/// Gives room for the numbers that go with the next request.
#[unsafe(no_mangle)]
pub extern "C" fn dps_numbers(count: usize) -> *mut f32 {
    MODULE.with_borrow_mut(|module| {
        module.numbers = vec![0.0; count];
        module.numbers.as_mut_ptr()
    })
}

/// The reply lasts until the next call, and so does the memory that it points to.
///
/// # Safety
/// `request` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_call(request: *const c_char) -> *const c_char {
    // SAFETY: the caller's promise.
    let request = unsafe { CStr::from_ptr(request) };
    dps_web::reply(request, |request| MODULE.with_borrow_mut(|module| module.answer(request)))
}

fn main() {
    dps_web::start();
}
