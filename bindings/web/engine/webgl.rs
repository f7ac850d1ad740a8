//! glium on the WebGL 2 context that Emscripten has made current.

use std::ffi::{CString, c_char, c_void};
use std::rc::Rc;

use dps::frame::{Frame, View};
use dps::glium::backend::{Backend, Context};
use dps::glium::debug::DebugCallbackBehavior;
use dps::glium::{self, Rect, SwapBuffersError};
use dps::{Background, Presenter, RenderError, es_function};

unsafe extern "C" {
    fn emscripten_webgl_get_proc_address(name: *const c_char) -> *const c_void;
}

struct Current;

// SAFETY: a worker has one context, which stays current.
unsafe impl Backend for Current {
    fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        let load = |name: &str| {
            let Ok(name) = CString::new(name) else { return std::ptr::null() };
            // SAFETY: it takes any name.
            unsafe { emscripten_webgl_get_proc_address(name.as_ptr()) }
        };
        // SAFETY: WebGL 2 is ES 3.
        unsafe { es_function(name, load) }
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (1, 1)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        true
    }

    unsafe fn make_current(&self) {}
}

pub struct Canvas {
    context: Rc<Context>,
    presenter: Presenter,
}

impl Canvas {
    pub fn new() -> Result<Self, RenderError> {
        // SAFETY: the worker has just made the context.
        let context = unsafe { Context::new(Current, false, DebugCallbackBehavior::Ignore) }
            .map_err(|cause| RenderError::Driver(cause.to_string()))?;
        Ok(Self { presenter: Presenter::new(&context)?, context })
    }

    pub fn draw(
        &mut self,
        frame: &Frame,
        view: &View,
        [width, height]: [u32; 2],
        background: Background,
    ) -> Result<(), RenderError> {
        let mut target = glium::Frame::new(self.context.clone(), (width, height));
        let drawn = self.presenter.present(
            &mut target,
            Rect { left: 0, bottom: 0, width, height },
            frame,
            view,
            background,
        );
        _ = target.finish();
        drawn
    }
}
