//! Data that is new in each frame, in a texture that a vertex shader reads row by row.
//!
//! A buffer texture will not do. WebGL 2 has none, and glium does not record the unit that it binds
//! one to: it soon runs out of units, and then gives one unit to two samplers of the same draw
//! call.

use std::collections::VecDeque;
use std::rc::Rc;

use glium::backend::Context;
use glium::texture::{ClientFormat, RawImage2d, UncompressedFloatFormat};
use glium::uniforms::UniformValue;
use glium::{Rect, Texture2d};

use super::cache::unfiltered;
use super::{Result, allocate};

/// By its turn, the GPU has long finished with a texture, so writing it does not wait.
const IN_TURN: usize = 3;

/// The base-2 logarithm of the texels in a row.
pub fn row_bits(context: &Rc<Context>) -> u32 {
    allocate::longest_side(context).ilog2().min(14)
}

/// Texels of `N` floats, which is 1 or 4.
#[derive(Default)]
pub struct GpuTable<const N: usize> {
    textures: VecDeque<Texture2d>,
}

impl<const N: usize> GpuTable<N> {
    /// Uploads some lists, end to end, straight from where they are.
    pub fn write<'a>(
        &mut self,
        context: &Rc<Context>,
        lists: impl Iterator<Item = &'a [f32]> + Clone,
    ) -> Result<()> {
        let (stored, format) = match N {
            1 => (UncompressedFloatFormat::F32, ClientFormat::F32),
            _ => (UncompressedFloatFormat::F32F32F32F32, ClientFormat::F32F32F32F32),
        };
        let row = 1 << row_bits(context);
        let count = lists.clone().map(|list| list.len() / N).sum::<usize>();
        let rows = count.div_ceil(row).max(1) as u32;
        let oldest = (self.textures.len() == IN_TURN).then(|| self.textures.pop_front()).flatten();
        let texture = match oldest.filter(|old| (rows..=4 * rows).contains(&old.height())) {
            Some(fitting) => fitting,
            None => {
                let height = (rows + rows / 4).min(allocate::longest_side(context)).max(rows);
                allocate::blank(context, "table of sprites", stored, (row as u32, height))?
            }
        };
        let mut at = 0;
        for mut rest in lists {
            // The end of a row, then whole rows, and then the start of one.
            while let count @ 1.. = rest.len() / N {
                let width = count.min(row - at % row);
                let height = if width == row { count / row } else { 1 };
                let data = rest.split_off(..width * height * N).unwrap_or_default().into();
                let [left, bottom, width, height] =
                    [at % row, at / row, width, height].map(|n| n as u32);
                texture.write(
                    Rect { left, bottom, width, height },
                    RawImage2d::<f32> { data, width, height, format },
                );
                at += (width * height) as usize;
            }
        }
        self.textures.push_back(texture);
        Ok(())
    }

    pub fn latest(&self) -> Option<UniformValue<'_>> {
        Some(UniformValue::Texture2d(self.textures.back()?, Some(unfiltered())))
    }
}
