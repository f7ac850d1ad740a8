//! A texture as a GPU has it.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use rustc_hash::FxBuildHasher;

use super::atlas::{Atlas, Level};
use crate::frame::light::{to_linear, to_srgb};
use crate::frame::{Sampling, Texture, Wrap};

/// What a texture's numbers are on the GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// sRGB times alpha, so that filtering does not bring the colour of clear pixels into the
    /// edges.
    Premultiplied,
    /// Likewise, but it is read and filtered as linear light.
    Linear,
    /// As they are, for a shader or for erosion.
    Raw,
}

impl Encoding {
    /// Of the texture that multiplies a colour. A shader gets its sRGB values, as it gets the
    /// colour's.
    pub(crate) fn of(is_linear: bool, is_shaded: bool) -> Self {
        if is_linear && !is_shaded { Self::Linear } else { Self::Premultiplied }
    }
}

/// Equal for textures that sprites can share. The same pixels can be cut up and read in many ways.
pub fn sprite_key(texture: &Texture) -> u64 {
    let atlas = Atlas::of(texture);
    let is_plain = !atlas.is_flipbook() && texture.sampling == Sampling::default();
    if is_plain {
        texture.id
    } else {
        FxBuildHasher.hash_one((texture.id, atlas, texture.sampling))
    }
}

/// A texture, and how a call reads it.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// Its pixels, its filter, and whether it has mipmaps.
    pub texture: &'a Arc<Texture>,
    /// What its numbers are to be.
    pub encoding: Encoding,
    /// A flipbook's cells are kept apart.
    pub(crate) by_cell: bool,
    /// How it wraps, unless it says otherwise.
    pub(crate) usual: Wrap,
}

impl<'a> Picture<'a> {
    /// Of the texture that multiplies a colour.
    pub(crate) fn of_color(texture: &'a Arc<Texture>, encoding: Encoding, usual: Wrap) -> Self {
        Self { texture, encoding, by_cell: true, usual }
    }

    /// For a shader or for erosion.
    pub(crate) fn raw(texture: &'a Arc<Texture>) -> Self {
        Self { texture, encoding: Encoding::Raw, by_cell: false, usual: Wrap::Clamp }
    }

    /// If its cells are to be shrunk apart.
    pub(crate) fn atlas(self) -> Option<Atlas> {
        Some(Atlas::of(self.texture)).filter(|atlas| self.by_cell && atlas.is_flipbook())
    }

    /// Equal for those that have the same [`Self::levels`].
    pub fn key(self) -> u64 {
        FxBuildHasher.hash_one((self.texture.id, self.encoding, self.atlas()))
    }

    /// Across, and then up.
    pub fn wraps(self) -> [Wrap; 2] {
        self.texture.sampling.wraps(self.usual)
    }

    /// Its pixels, in `bytes`.
    pub(crate) fn encoded(self, mut bytes: Vec<u8>) -> Level {
        /// By alpha and then by channel: an sRGB value times alpha in linear light.
        static LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let times = |n: u32| {
                to_srgb(
                    to_linear(Vec3::splat((n % 256) as f32 / 255.0)).x * (n / 256) as f32 / 255.0,
                )
            };
            (0..1 << 16).map(|n| (times(n) * 255.0).round() as u8).collect()
        });
        let encoded = |&[r, g, b, a]: &[u8; 4]| {
            let scale = |channel: u8| match self.encoding {
                Encoding::Premultiplied => ((u16::from(channel) * u16::from(a) + 127) / 255) as u8,
                Encoding::Linear => LINEAR[usize::from(a) * 256 + usize::from(channel)],
                Encoding::Raw => channel,
            };
            [scale(r), scale(g), scale(b), a]
        };
        let Texture { width, height, pixels, .. } = &**self.texture;
        for row in pixels.chunks(*width as usize).rev() {
            bytes.extend(row.iter().flat_map(encoded));
        }
        Level { size: [*width, *height], bytes }
    }

    /// A flipbook's mipmaps, as far as it is read. Any other has one level, from which to make the rest.
    pub fn levels(self) -> Vec<Level> {
        let whole = self.encoded(Vec::new());
        let Some(atlas) = self.atlas() else { return vec![whole] };
        let mut levels = Vec::new();
        for number in 0..=atlas.last_level() {
            levels.push(atlas.shrink(levels.last().unwrap_or(&whole), number, Vec::new()));
        }
        levels
    }
}
