//! Data that is new in each frame, in a texture that a vertex shader reads row by row.
//!
//! A buffer texture will not do. WebGL 2 has none, and glium does not record the unit that it binds
//! one to: it soon runs out of units, and then gives one unit to two samplers of the same draw call.

use std::collections::VecDeque;
use std::rc::Rc;

use glium::backend::Context;
use glium::texture::{ClientFormat, RawImage2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, UniformValue};
use glium::{Rect, Texture2d};

use super::{Result, allocate};

/// By its turn, the GPU has long finished with a texture, so writing it does not wait.
const IN_TURN: usize = 3;

/// The base-2 logarithm of the texels in a row.
pub fn row_bits(context: &Rc<Context>) -> u32 {
    allocate::longest_side(context).ilog2().min(14)
}

/// The float that `integer` in the shader reads as `number`, which is below 2^29. The extra bit
/// keeps it from being denormal, which a GPU may flush to zero.
pub fn integer(number: u32) -> f32 {
    f32::from_bits(number | 1 << 29)
}

/// Records of `N` floats: one float in a texel, or else a whole number of texels of four.
#[derive(Default)]
pub struct Table<const N: usize> {
    textures: VecDeque<Texture2d>,
    row: Vec<[f32; N]>,
}

impl<const N: usize> Table<N> {
    pub fn write(
        &mut self,
        context: &Rc<Context>,
        count: usize,
        mut records: impl Iterator<Item = [f32; N]>,
    ) -> Result<()> {
        let (texels, stored, format) = match N {
            1 => (1, UncompressedFloatFormat::F32, ClientFormat::F32),
            _ => (N / 4, UncompressedFloatFormat::F32F32F32F32, ClientFormat::F32F32F32F32),
        };
        let width = 1 << row_bits(context);
        let rows = (count * texels).div_ceil(width).max(1) as u32;
        let oldest = (self.textures.len() == IN_TURN).then(|| self.textures.pop_front()).flatten();
        let texture = match oldest.filter(|old| (rows..=4 * rows).contains(&old.height())) {
            Some(fitting) => fitting,
            None => {
                let height = (rows + rows / 4).min(allocate::longest_side(context)).max(rows);
                allocate::blank(context, "table of sprites", stored, (width as u32, height))?
            }
        };
        for bottom in 0..rows {
            self.row.clear();
            self.row.extend(records.by_ref().take(width / texels));
            let (data, width) = (self.row.as_flattened().into(), (self.row.len() * texels) as u32);
            let place = Rect { left: 0, bottom, width, height: 1 };
            texture.write(place, RawImage2d::<f32> { data, width, height: 1, format });
        }
        self.textures.push_back(texture);
        Ok(())
    }

    pub fn latest(&self) -> Option<UniformValue<'_>> {
        let unfiltered = SamplerBehavior {
            minify_filter: MinifySamplerFilter::Nearest,
            magnify_filter: MagnifySamplerFilter::Nearest,
            ..SamplerBehavior::default()
        };
        Some(UniformValue::Texture2d(self.textures.back()?, Some(unfiltered)))
    }
}
