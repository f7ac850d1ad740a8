//! Asking the driver for memory. glium checks buffers, but neither a texture's size, nor whether it
//! got its storage, nor whether a framebuffer is complete; and drivers crash on what they refused.

use std::ops::Deref;
use std::rc::Rc;

use glium::backend::Context;
use glium::pixel_buffer::PixelBuffer;
use glium::texture::{
    DepthFormat, DepthTexture2d, MipmapsOption, PixelValue, TextureAny, TextureCreationError,
    UncompressedFloatFormat,
};
use glium::{CapabilitiesSource, Rect, Surface, Texture2d};

use super::error::driver;
use super::{RenderError, Result};

pub type Size = (u32, u32);

pub fn longest_side(context: &Rc<Context>) -> u32 {
    context.get_capabilities().max_texture_size as u32
}

fn check_size(what: &str, (width, height): Size, (widest, tallest): Size) -> Result<()> {
    if width > widest || height > tallest {
        return Err(RenderError::Driver(format!(
            "a {what} of {width}x{height} is larger than the driver's limit of {widest}x{tallest}"
        )));
    }
    Ok(())
}

/// WebGL can neither describe a texture nor map a buffer, and it checks every call itself.
fn can_ask(context: &Rc<Context>) -> bool {
    context.get_opengl_version().0 == glium::Api::Gl
}

fn no_memory(what: &str, (width, height): Size) -> RenderError {
    RenderError::Driver(format!("there is not enough memory for a {what} of {width}x{height}"))
}

/// Refuses a target that is too large to draw into.
pub fn check_viewport(context: &Rc<Context>, size: Size) -> Result<()> {
    check_size("picture", size, context.get_max_viewport_dimensions())
}

/// Makes a texture with `create`, if the driver can hold it. `what` names it in an error.
pub fn texture<T: Deref<Target = TextureAny>>(
    context: &Rc<Context>,
    what: &str,
    size: Size,
    create: impl FnOnce() -> std::result::Result<T, TextureCreationError>,
) -> Result<T> {
    check_size(what, size, (longest_side(context), longest_side(context)))?;
    let texture = create().map_err(driver)?;
    // A texture that got no storage has no format.
    if can_ask(context) {
        texture.get_internal_format().map_err(|_| no_memory(what, size))?;
    }
    Ok(texture)
}

pub fn blank(
    context: &Rc<Context>,
    what: &str,
    format: UncompressedFloatFormat,
    size: Size,
) -> Result<Texture2d> {
    texture(context, what, size, || {
        Texture2d::empty_with_format(context, format, MipmapsOption::NoMipmap, size.0, size.1)
    })
}

pub fn depth(context: &Rc<Context>, size: Size) -> Result<DepthTexture2d> {
    let format = DepthFormat::I24;
    let mipmaps = MipmapsOption::NoMipmap;
    texture(context, "picture", size, || {
        DepthTexture2d::empty_with_format(context, format, mipmaps, size.0, size.1)
    })
}

/// Room for RGBA bytes on this side of the driver.
pub fn pixels(what: &str, size: Size) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = 4 * size.0 as usize * size.1 as usize;
    bytes.try_reserve_exact(length).map_err(|_| no_memory(what, size))?;
    Ok(bytes)
}

pub fn whiten(framebuffer: &mut impl Surface, area: &Rect) {
    framebuffer.clear(Some(area), Some((1.0, 1.0, 1.0, 1.0)), false, None, None);
}

/// Refuses a framebuffer unless what `write` puts in a corner can then be read from `color`, as
/// `P`.
pub fn check_complete<P: PixelValue + Default + PartialEq>(
    context: &Rc<Context>,
    color: &Texture2d,
    write: impl FnOnce(&Rect),
) -> Result<()> {
    if !can_ask(context) {
        return Ok(());
    }
    let corner = Rect { left: 0, bottom: 0, width: 1, height: 1 };
    let read = PixelBuffer::new_empty(context, 1);
    read.write(&[P::default()]);
    write(&corner);
    let image = color.main_level().first_layer().into_image(None);
    image.inspect(|image| image.raw_read_to_pixel_buffer(&corner, &read));
    if read.read().map_err(driver)? == [P::default()] {
        let (width, height) = color.dimensions();
        return Err(RenderError::Driver(format!("it cannot draw a picture of {width}x{height}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_past_the_limit_is_refused_with_both() {
        assert_eq!(check_size("texture", (4096, 1), (4096, 4096)), Ok(()));
        let message = check_size("texture", (8, 4097), (4096, 4096)).unwrap_err().to_string();
        assert!(message.contains("8x4097") && message.contains("4096x4096"), "{message}");
    }
}
