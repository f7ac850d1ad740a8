//! What glium must be told before it draws on OpenGL ES 3 or WebGL 2.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

const NUM_EXTENSIONS: u32 = 0x821d;
const RGBA16F: u32 = 0x881a;
/// ES 3 has these abilities built in, but glium knows them only by their desktop names.
const BUILT_IN: [&CStr; 2] = [c"GL_ARB_texture_storage", c"GL_ARB_depth_texture"];

type GetInteger = unsafe extern "system" fn(u32, *mut i32);
type GetString = unsafe extern "system" fn(u32, u32) -> *const c_char;
type DescribeFormat = unsafe extern "system" fn(u32, u32, u32, i32, *mut i32);

/// The driver's own functions. They are the same for all of a process's ES contexts.
struct Driver {
    get_integer: GetInteger,
    get_string: GetString,
    describe_format: DescribeFormat,
}

static DRIVER: OnceLock<Driver> = OnceLock::new();

/// The function that glium is to get for `name`.
///
/// # Safety
///
/// `load` must give the functions of an ES 3 context by their names.
pub unsafe fn es_function(name: &str, load: impl Fn(&str) -> *const c_void) -> *const c_void {
    // SAFETY: ES 3 has all three, with these signatures.
    DRIVER.get_or_init(|| unsafe {
        Driver {
            get_integer: transmute::<*const c_void, GetInteger>(load("glGetIntegerv")),
            get_string: transmute::<*const c_void, GetString>(load("glGetStringi")),
            describe_format: transmute::<*const c_void, DescribeFormat>(load(
                "glGetInternalformativ",
            )),
        }
    });
    match name {
        "glGetIntegerv" => get_integer as *const c_void,
        "glGetStringi" => get_extension as *const c_void,
        "glGetInternalformativ" => describe_format as *const c_void,
        "glGetTexLevelParameteriv" => describe_texture as *const c_void,
        // glium copies between framebuffers by their old names.
        "glBindFramebufferEXT" | "glBlitFramebufferEXT" => load(name.trim_end_matches("EXT")),
        _ => load(name),
    }
}

unsafe extern "system" fn get_integer(name: u32, value: *mut i32) {
    let Some(driver) = DRIVER.get() else { return };
    // SAFETY: glium calls this where it would call OpenGL.
    unsafe {
        (driver.get_integer)(name, value);
        if name == NUM_EXTENSIONS {
            *value += BUILT_IN.len() as i32;
        }
    }
}

unsafe extern "system" fn get_extension(name: u32, index: u32) -> *const c_char {
    match (BUILT_IN.get(index as usize), DRIVER.get()) {
        (Some(built_in), _) => built_in.as_ptr(),
        // SAFETY: glium calls this where it would call OpenGL.
        (None, Some(driver)) => unsafe { (driver.get_string)(name, index - BUILT_IN.len() as u32) },
        (None, None) => c"".as_ptr(),
    }
}

/// glium asks about formats that ES lacks. The renderer needs only the samples that its own can have.
unsafe extern "system" fn describe_format(
    target: u32,
    format: u32,
    name: u32,
    count: i32,
    values: *mut i32,
) {
    if let Some(driver) = DRIVER.get().filter(|_| format == RGBA16F) {
        // SAFETY: glium calls this where it would call OpenGL.
        unsafe { (driver.describe_format)(target, format, name, count, values) }
    }
}

/// ES 3.0 has no such call. With no answer, glium takes a depth texture to have 24 bits, as ours
/// have.
extern "system" fn describe_texture(_: u32, _: i32, _: u32, _: *mut i32) {}
