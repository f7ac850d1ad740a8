//! Data that is new in each frame.

use std::collections::VecDeque;
use std::rc::Rc;

use glium::backend::Context;
use glium::buffer::Content;
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType, TextureBufferContent};
use glium::uniforms::UniformValue;

use super::{Result, driver};

/// By its turn, the GPU has long finished with a buffer, so writing it does not wait.
const IN_TURN: usize = 3;

pub struct Stream<T: Copy>(VecDeque<BufferTexture<T>>)
where
    [T]: Content;

impl<T: Copy> Default for Stream<T>
where
    [T]: Content,
{
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: TextureBufferContent + Copy> Stream<T>
where
    [T]: Content,
{
    /// Writes the parts one after another.
    pub fn write(
        &mut self,
        context: &Rc<Context>,
        parts: &[&[T]],
        kind: BufferTextureType,
    ) -> Result<()> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let oldest = (self.0.len() == IN_TURN).then(|| self.0.pop_front()).flatten();
        let buffer =
            match oldest.filter(|buffer| (length..4 * length + 1024).contains(&buffer.len())) {
                Some(fitting) => fitting,
                None => {
                    BufferTexture::empty(context, length + length / 4 + 64, kind).map_err(driver)?
                }
            };
        let mut at = 0;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            buffer.slice(at..at + part.len()).inspect(|place| place.write(part));
            at += part.len();
        }
        self.0.push_back(buffer);
        Ok(())
    }

    pub fn latest(&self) -> Option<UniformValue<'_>> {
        Some(UniformValue::BufferTexture(self.0.back()?.as_buffer_texture_ref()))
    }
}
