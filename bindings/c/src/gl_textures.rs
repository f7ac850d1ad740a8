//! The caller's textures, as glium's for one frame.

use std::rc::Rc;

use engine::glium::Texture2d;
use engine::glium::backend::Context;
use engine::glium::texture::{
    DepthFormat, DepthTexture2d, Dimensions, MipmapsOption, UncompressedFloatFormat,
};

use crate::gl_state::integer;
use crate::status::{Failure, Result};

/// Of a two-dimensional texture that is of depth or of colour as it should be, and covers `least`.
fn dimensions(
    name: &str,
    texture: u32,
    (least_width, least_height): (u32, u32),
) -> Result<Dimensions> {
    let bound = integer(gl::TEXTURE_BINDING_2D);
    // SAFETY: the context is current, and each name has one value. The binding is put back.
    let [width, height, depth_bits] = unsafe {
        if gl::IsTexture(texture) != 0 {
            gl::BindTexture(gl::TEXTURE_2D, texture);
        }
        if integer(gl::TEXTURE_BINDING_2D) != texture {
            gl::GetError();
            return Err(Failure::invalid(format!("{name}: {texture} is not a GL_TEXTURE_2D")));
        }
        let numbers = [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_DEPTH_SIZE].map(|name| {
            let mut number = 0;
            gl::GetTexLevelParameteriv(gl::TEXTURE_2D, 0, name, &raw mut number);
            number as u32
        });
        gl::BindTexture(gl::TEXTURE_2D, bound);
        numbers
    };
    if (depth_bits > 0) != (name == "depth") {
        return Err(Failure::invalid(format!("{name}: texture {texture} has no {name}")));
    }
    if width < least_width || height < least_height {
        return Err(Failure::invalid(format!(
            "{name}: texture {texture} is {width}x{height}, and the viewport reaches {least_width}x{least_height}"
        )));
    }
    Ok(Dimensions::Texture2d { width, height })
}

/// A name of 0 gives none. The context is current.
pub fn borrow(
    context: &Rc<Context>,
    [depth, color]: [u32; 2],
    least: (u32, u32),
) -> Result<(Option<DepthTexture2d>, Option<Texture2d>)> {
    let size_of =
        |name, texture| (texture != 0).then(|| dimensions(name, texture, least)).transpose();
    let sizes = (size_of("depth", depth)?, size_of("color", color)?);
    let levels = MipmapsOption::NoMipmap;
    // SAFETY: both have been checked. They are only sampled, for which their formats do not matter.
    unsafe {
        Ok((
            sizes.0.map(|size| {
                DepthTexture2d::from_id(context, DepthFormat::F32, depth, false, levels, size)
            }),
            sizes.1.map(|size| {
                Texture2d::from_id(
                    context,
                    UncompressedFloatFormat::U8U8U8U8,
                    color,
                    false,
                    levels,
                    size,
                )
            }),
        ))
    }
}
