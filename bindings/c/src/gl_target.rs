//! The caller's framebuffer, which stands in for the window's in the calls that glium makes.

use std::cell::Cell;
use std::ffi::c_void;

use gl::types::{GLenum, GLint};

use crate::gl_state::integer;

thread_local! {
    pub static TARGET: Cell<u32> = const { Cell::new(0) };
}

/// What glium is given in place of an OpenGL function, if anything.
pub fn stand_in(name: &str) -> Option<*const c_void> {
    match name {
        "glBindFramebuffer" => Some(bind as *const c_void),
        "glBlitFramebuffer" => Some(blit as *const c_void),
        "glBlitNamedFramebuffer" => Some(blit_named as *const c_void),
        "glClipControl" => Some(keep_clip_control as *const c_void),
        _ => None,
    }
}

/// The caller's conventions hold throughout, as its matrices are made for them.
extern "system" fn keep_clip_control(_origin: GLenum, _depth: GLenum) {}

extern "system" fn bind(target: GLenum, framebuffer: u32) {
    let framebuffer = if framebuffer == 0 { TARGET.get() } else { framebuffer };
    // SAFETY: glium calls this where it would call OpenGL.
    unsafe { gl::BindFramebuffer(target, framebuffer) }
}

#[rustfmt::skip]
extern "system" fn blit_named(
    source: u32, destination: u32,
    x0: GLint, y0: GLint, x1: GLint, y1: GLint,
    to_x0: GLint, to_y0: GLint, to_x1: GLint, to_y1: GLint,
    mask: u32, filter: GLenum,
) {
    let read = integer(gl::READ_FRAMEBUFFER_BINDING);
    let drawn = integer(gl::DRAW_FRAMEBUFFER_BINDING);
    bind(gl::READ_FRAMEBUFFER, source);
    bind(gl::DRAW_FRAMEBUFFER, destination);
    blit(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
    bind(gl::READ_FRAMEBUFFER, read);
    bind(gl::DRAW_FRAMEBUFFER, drawn);
}

/// A copy from the target is of the buffer that it draws to, and goes through one of the same format if it has samples.
#[rustfmt::skip]
extern "system" fn blit(
    x0: GLint, y0: GLint, x1: GLint, y1: GLint,
    to_x0: GLint, to_y0: GLint, to_x1: GLint, to_y1: GLint,
    mask: u32, filter: GLenum,
) {
    let source = integer(gl::READ_FRAMEBUFFER_BINDING);
    let destination = integer(gl::DRAW_FRAMEBUFFER_BINDING);
    // SAFETY: glium calls this where it would call OpenGL. Each pointer is to one name.
    unsafe {
        let copy = || gl::BlitFramebuffer(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
        if source != TARGET.get() {
            return copy();
        }
        gl::BindFramebuffer(gl::DRAW_FRAMEBUFFER, source);
        let drawn_buffer = integer(gl::DRAW_BUFFER0);
        let read_buffer = integer(gl::READ_BUFFER);
        let has_samples = integer(gl::SAMPLE_BUFFERS) != 0;
        gl::ReadBuffer(drawn_buffer);

        let mut between = 0;
        let mut storage = 0;
        if has_samples {
            let bound = integer(gl::RENDERBUFFER_BINDING);
            gl::GenRenderbuffers(1, &raw mut storage);
            gl::BindRenderbuffer(gl::RENDERBUFFER, storage);
            gl::RenderbufferStorage(gl::RENDERBUFFER, format_of(drawn_buffer), x1, y1);
            gl::BindRenderbuffer(gl::RENDERBUFFER, bound);
            gl::GenFramebuffers(1, &raw mut between);
            gl::BindFramebuffer(gl::DRAW_FRAMEBUFFER, between);
            gl::FramebufferRenderbuffer(gl::DRAW_FRAMEBUFFER, gl::COLOR_ATTACHMENT0, gl::RENDERBUFFER, storage);
            gl::BlitFramebuffer(x0, y0, x1, y1, x0, y0, x1, y1, mask, gl::NEAREST);
            gl::BindFramebuffer(gl::READ_FRAMEBUFFER, between);
        }
        gl::BindFramebuffer(gl::DRAW_FRAMEBUFFER, destination);
        copy();

        gl::BindFramebuffer(gl::READ_FRAMEBUFFER, source);
        gl::ReadBuffer(read_buffer);
        gl::DeleteFramebuffers(1, &raw const between);
        gl::DeleteRenderbuffers(1, &raw const storage);
    }
}

/// Of a colour buffer of the framebuffer that is read. OpenGL tells only its parts.
fn format_of(buffer: GLenum) -> GLenum {
    let attachment = match buffer {
        gl::BACK => gl::BACK_LEFT,
        gl::FRONT => gl::FRONT_LEFT,
        other => other,
    };
    let ask = |name| {
        let mut value = 0;
        // SAFETY: it is called from `blit`, and each name has one value.
        unsafe {
            gl::GetFramebufferAttachmentParameteriv(
                gl::READ_FRAMEBUFFER,
                attachment,
                name,
                &raw mut value,
            );
        }
        value as u32
    };
    let is_float = ask(gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl::FLOAT;
    let is_srgb = ask(gl::FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == gl::SRGB;
    let [opaque, with_alpha] = match ask(gl::FRAMEBUFFER_ATTACHMENT_RED_SIZE) {
        32 => [gl::RGB32F, gl::RGBA32F],
        16 if is_float => [gl::RGB16F, gl::RGBA16F],
        16 => [gl::RGB16, gl::RGBA16],
        11 => [gl::R11F_G11F_B10F; 2],
        10 => [gl::RGB10, gl::RGB10_A2],
        5 => [gl::RGB565, gl::RGB5_A1],
        _ if is_srgb => [gl::SRGB8, gl::SRGB8_ALPHA8],
        _ => [gl::RGB8, gl::RGBA8],
    };
    if ask(gl::FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE) == 0 { opaque } else { with_alpha }
}
