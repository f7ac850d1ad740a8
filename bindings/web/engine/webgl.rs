//! glium on the WebGL 2 context that Emscripten has made current.

use std::ffi::{CStr, CString, c_char, c_void};
use std::rc::Rc;

use dps::RenderError;
use dps::bindings::{Background, Presenter};
use dps::frame::{Frame, View};
use dps::glium::backend::{Backend, Context};
use dps::glium::debug::DebugCallbackBehavior;
use dps::glium::{self, Rect, SwapBuffersError};

unsafe extern "C" {
    fn emscripten_webgl_get_proc_address(name: *const c_char) -> *const c_void;
    fn glGetIntegerv(name: u32, value: *mut i32);
    fn glGetStringi(name: u32, index: u32) -> *const c_char;
}

const NUM_EXTENSIONS: u32 = 0x821d;
/// WebGL 2 has these abilities built in, but glium knows them only by their desktop names.
const BUILT_IN: [&CStr; 2] = [c"GL_ARB_texture_storage", c"GL_ARB_depth_texture"];

unsafe extern "C" fn get_integer(name: u32, value: *mut i32) {
    // SAFETY: glium calls this where it would call OpenGL.
    unsafe {
        glGetIntegerv(name, value);
        if name == NUM_EXTENSIONS {
            *value += BUILT_IN.len() as i32;
        }
    }
}

unsafe extern "C" fn get_extension(name: u32, index: u32) -> *const c_char {
    // SAFETY: as above.
    BUILT_IN.get(index as usize).map_or_else(
        || unsafe { glGetStringi(name, index - BUILT_IN.len() as u32) },
        |name| name.as_ptr(),
    )
}

/// glium asks about formats that WebGL lacks, and the renderer needs none of the answers.
extern "C" fn describe_format(
    _target: u32,
    _format: u32,
    _name: u32,
    _count: i32,
    _values: *mut i32,
) {
}

/// WebGL has no such call. With no answer, glium takes a depth texture to have 24 bits, as ours have.
extern "C" fn describe_texture(_target: u32, _level: i32, _name: u32, _value: *mut i32) {}

struct Current;

// SAFETY: a worker has one context, which stays current.
unsafe impl Backend for Current {
    fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        match name {
            "glGetIntegerv" => get_integer as *const c_void,
            "glGetInternalformativ" => describe_format as *const c_void,
            "glGetTexLevelParameteriv" => describe_texture as *const c_void,
            // SAFETY: as below. glium copies between framebuffers by their old names.
            "glBindFramebufferEXT" | "glBlitFramebufferEXT" => unsafe {
                self.get_proc_address(name.trim_end_matches("EXT"))
            },
            "glGetStringi" => get_extension as *const c_void,
            // SAFETY: it takes any name.
            _ => CString::new(name).map_or(std::ptr::null(), |name| unsafe {
                emscripten_webgl_get_proc_address(name.as_ptr())
            }),
        }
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
