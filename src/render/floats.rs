//! Reads a picture of floats. In OpenGL ES glium reads only bytes, so each channel comes back as its bits.

use std::rc::Rc;

use glam::Vec4;
use glium::backend::Context;
use glium::texture::{RawImage2d, UncompressedFloatFormat};
use glium::{DrawParameters, Texture2d, uniform};

use super::error::driver;
use super::programs::{cover, program};
use super::{Result, allocate};

/// Row by row from the top.
pub fn read(context: &Rc<Context>, picture: &Texture2d) -> Result<Vec<Vec4>> {
    let (width, height) = picture.dimensions();
    let program =
        program(context, include_str!("shaders/post.vert"), include_str!("shaders/bits.frag"))
            .map_err(driver)?;
    let bits =
        allocate::blank(context, "picture", UncompressedFloatFormat::U8U8U8U8, (width, height))?;
    let parameters = DrawParameters { dithering: false, ..DrawParameters::default() };
    let mut pixels = vec![Vec4::ZERO; width as usize * height as usize];
    for channel in 0..4 {
        let uniforms = uniform! { picture: picture, channel: channel as i32 };
        cover(&mut bits.as_surface(), &program, &uniforms, &parameters)?;
        let bytes = bits.read::<RawImage2d<u8>>().data;
        let rows = bytes.as_chunks().0.chunks(width as usize).rev();
        for (pixel, bytes) in pixels.iter_mut().zip(rows.flatten()) {
            pixel[channel] = f32::from_le_bytes(*bytes);
        }
    }
    Ok(pixels)
}
