//! Pictures and tables of numbers as Godot's textures. The first row is at v = 0, as ours is.

use std::rc::Rc;

use dps::glam::Vec3;
use dps::plan::{Cells, Encoding, Level, Picture, ROW, to_linear};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use super::owned::{Owned, server};

fn image(
    [width, height]: [u32; 2],
    has_mipmaps: bool,
    format: Format,
    bytes: &PackedByteArray,
) -> Gd<Image> {
    let mut image = Image::new_gd();
    image.set_data(width as i32, height as i32, has_mipmaps, format, bytes);
    image
}

fn texture(image: &Gd<Image>) -> Owned {
    Owned(server().texture_2d_create(image))
}

pub fn of_bytes(size: [u32; 2], bytes: &[u8]) -> Owned {
    texture(&image(size, false, Format::RGBA8, &bytes.into()))
}

pub fn of_numbers(width: u32, texels: &[[f32; 4]]) -> Owned {
    let size = [width, texels.len() as u32 / width.max(1)];
    texture(&image(size, false, Format::RGBAF, &bytemuck::cast_slice::<_, u8>(texels).into()))
}

pub fn of_cells(Cells { size, texels }: &Cells) -> Owned {
    let [width, height, depth] = *size;
    let slice = |texels: &[[f32; 4]]| {
        let mut slice = image(
            [width as u32, height as u32],
            false,
            Format::RGBAF,
            &bytemuck::cast_slice::<_, u8>(texels).into(),
        );
        slice.convert(Format::RGBAH);
        slice
    };
    let slices = texels.chunks(width * height).map(slice).collect();
    Owned(server().texture_3d_create(
        Format::RGBAH,
        width as i32,
        height as i32,
        depth as i32,
        false,
        &slices,
    ))
}

/// Godot's own mipmaps of sRGB would be too dark, so linear light is stored as it is, in half floats.
pub fn of_picture(picture: Picture) -> Owned {
    let levels = picture.levels();
    let size = levels[0].size;
    let mut bytes: Vec<u8> = levels.iter().flat_map(|Level { bytes, .. }| bytes).copied().collect();
    let has_mipmaps = levels.len() > 1;
    if has_mipmaps {
        // Godot wants all of them, though the last are not read.
        let pixels = |level: u32| {
            size.map(|side: u32| (side >> level).max(1) as usize).iter().product::<usize>()
        };
        bytes.resize(4 * (0..=size[0].max(size[1]).ilog2()).map(pixels).sum::<usize>(), 0);
    }
    let is_linear = picture.encoding == Encoding::Linear;
    let mut image = if is_linear {
        let light: Vec<_> =
            (0..=255).map(|byte| to_linear(Vec3::splat(byte as f32 / 255.0)).x).collect();
        let decoded = |&[r, g, b, a]: &[u8; 4]| {
            [light[r as usize], light[g as usize], light[b as usize], f32::from(a) / 255.0]
        };
        let texels: Vec<_> = bytes.as_chunks().0.iter().map(decoded).collect();
        image(size, has_mipmaps, Format::RGBAF, &bytemuck::cast_slice::<_, u8>(&texels).into())
    } else {
        image(size, has_mipmaps, Format::RGBA8, &bytes[..].into())
    };
    if !has_mipmaps {
        image.generate_mipmaps();
    }
    if is_linear {
        image.convert(Format::RGBAH);
    }
    texture(&image)
}

/// Numbers that are new in each frame. A texel has `N` of them, which is 1 or 4.
#[derive(Default)]
pub struct Table<const N: usize> {
    pub texture: Option<Rc<Owned>>,
    bytes: PackedByteArray,
}

impl<const N: usize> Table<N> {
    const ROW_BYTES: usize = 4 * N * ROW;

    /// Takes some lists, end to end.
    pub fn write(&mut self, lists: &[&[f32]]) {
        let length: usize = lists.iter().map(|list| size_of_val(*list)).sum();
        if length == 0 {
            return;
        }
        let fits = (length..=2 * length + Self::ROW_BYTES).contains(&self.bytes.len());
        if !fits {
            self.bytes.resize((length + length / 8).next_multiple_of(Self::ROW_BYTES));
        }
        let mut rest = self.bytes.as_mut_slice();
        for list in lists {
            rest.split_off_mut(..size_of_val(*list))
                .unwrap_or_default()
                .copy_from_slice(bytemuck::cast_slice(list));
        }
        let size = [ROW, self.bytes.len() / Self::ROW_BYTES].map(|side| side as u32);
        let image =
            image(size, false, if N == 1 { Format::RF } else { Format::RGBAF }, &self.bytes);
        match self.texture.as_ref().filter(|_| fits) {
            Some(texture) => server().texture_2d_update(texture.0, &image, 0),
            None => self.texture = Some(texture(&image).into()),
        }
    }
}
