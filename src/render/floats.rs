//! Reads a picture of floats. In OpenGL ES glium reads only bytes, so each channel comes back as its bits.

use std::rc::Rc;

use glam::Vec4;
use glium::backend::Context;
use glium::texture::{RawImage2d, UncompressedFloatFormat};
use glium::{DrawParameters, Program, Texture2d, uniform};

use super::error::driver;
use super::programs::{cover, program};
use super::{Result, allocate};
use crate::plan::glsl::COVER;

pub struct FloatReader {
    program: Program,
}

impl FloatReader {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let vertex = COVER;
        let program =
            program(context, vertex, include_str!("shaders/bits.frag")).map_err(driver)?;
        Ok(Self { program })
    }

    /// Row by row from the top.
    pub fn read(&self, context: &Rc<Context>, picture: &Texture2d) -> Result<Vec<Vec4>> {
        let (width, height) = picture.dimensions();
        let bits = allocate::blank(
            context,
            "picture",
            UncompressedFloatFormat::U8U8U8U8,
            (width, height),
        )?;
        let parameters = DrawParameters { dithering: false, ..DrawParameters::default() };
        let mut pixels = vec![Vec4::ZERO; width as usize * height as usize];
        for channel in 0..4 {
            let uniforms = uniform! { picture: picture, channel: channel as i32 };
            cover(&mut bits.as_surface(), &self.program, &uniforms, &parameters).map_err(driver)?;
            let bytes = bits.read::<RawImage2d<u8>>().data;
            let rows = bytes.as_chunks().0.chunks(width as usize).rev();
            for (pixel, bytes) in pixels.iter_mut().zip(rows.flatten()) {
                pixel[channel] = f32::from_le_bytes(*bytes);
            }
        }
        Ok(pixels)
    }
}
