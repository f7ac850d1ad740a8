//! A flipbook's mipmaps. The driver's own would average neighbouring cells together, so each cell
//! is shrunk alone. In every level the cells are equal, and packed from the first pixel.

use std::ops::Range;

use crate::frame::Texture;

/// How a texture's cells lie on the GPU. Each pair is across, and then up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atlas {
    pub cells: [u32; 2],
    /// Of the first level, which is a whole number of cells.
    pub size: [u32; 2],
}

/// One of a texture's mipmaps.
pub struct Level {
    /// Its width and its height.
    pub size: [u32; 2],
    /// RGBA, from the bottom row up.
    pub bytes: Vec<u8>,
}

impl Atlas {
    pub fn of(texture: &Texture) -> Self {
        let columns = texture.flipbook.columns;
        let rows = texture.flipbook.rows;
        let size = [texture.width / columns * columns, texture.height / rows * rows];
        Self { cells: [columns, rows], size }
    }

    pub fn is_flipbook(self) -> bool {
        self.cells != [1, 1]
    }

    pub fn size_at(self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The last level in which each cell still has a pixel.
    pub fn last_level(self) -> u32 {
        let fits = |level: &u32| self.size_at(*level).iter().zip(self.cells).all(|(s, c)| *s >= c);
        (0..=self.size[0].max(self.size[1]).ilog2()).rfind(fits).unwrap_or(0)
    }

    /// Makes a level, in `bytes`, from the one before it, or the first from the whole image.
    pub fn shrink(self, source: &Level, level: u32, mut bytes: Vec<u8>) -> Level {
        let size = self.size_at(level);
        let [across, up] = [0, 1].map(|axis| {
            let cells = self.cells[axis];
            let side = source.size[axis];
            let used = if level == 0 { side } else { side / cells * cells };
            let mut spans = spans(used, cells, size[axis] / cells);
            spans.resize(size[axis] as usize, 0..0);
            spans
        });
        let pixels = source.bytes.as_chunks::<4>().0;
        let stride = source.size[0] as usize;
        for (rows, columns) in up.iter().flat_map(|y| across.iter().map(move |x| (y, x))) {
            let mut sum = [0; 4];
            let count = (rows.len() * columns.len()).max(1);
            for pixel in rows.clone().flat_map(|row| &pixels[row * stride..][columns.clone()]) {
                sum.iter_mut().zip(pixel).for_each(|(sum, byte)| *sum += usize::from(*byte));
            }
            bytes.extend(sum.map(|sum| ((sum + count / 2) / count) as u8));
        }
        Level { size, bytes }
    }
}

/// Along one axis of `side` pixels, those that make each of a cell's `wanted` new ones. A pixel
/// that lies across the border of two cells is left out.
fn spans(side: u32, cells: u32, wanted: u32) -> Vec<Range<usize>> {
    let [side, cells, wanted] = [side, cells, wanted].map(|number| number as usize);
    let of_cell = |cell: usize| {
        let first = (cell * side).div_ceil(cells);
        let length = ((cell + 1) * side / cells).saturating_sub(first).max(1);
        (0..wanted).map(move |index| {
            let start = first + index * length / wanted;
            start..(first + (index + 1) * length / wanted).max(start + 1)
        })
    };
    (0..cells).flat_map(of_cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Flipbook;

    #[test]
    fn no_level_mixes_cells_whatever_their_size() {
        for (width, height, columns, rows, levels) in [
            (64, 64, 4, 4, 5),
            (150, 75, 6, 3, 5),
            (100, 47, 3, 7, 3),
            (96, 1, 3, 1, 6),
            (5, 4, 5, 3, 1),
        ] {
            let shade = |column: u32, row: u32| [(10 * (column + columns * row)) as u8; 4];
            let pixels: Vec<_> = (0..width * height)
                .map(|n| shade(n % width * columns / width, n / width * rows / height))
                .collect();
            let mut level = Level { size: [width, height], bytes: pixels.as_flattened().into() };
            let flipbook = Flipbook { columns, rows, fps: None };
            let atlas = Atlas::of(&Texture::new(width, pixels, flipbook, Default::default(), None));
            assert_eq!(atlas.last_level() + 1, levels);
            for number in 0..levels {
                level = atlas.shrink(&level, number, Vec::new());
                let wide = level.size[0] / columns;
                let tall = level.size[1] / rows;
                for (x, y) in
                    (0..wide * columns).flat_map(|x| (0..tall * rows).map(move |y| (x, y)))
                {
                    let pixel = level.bytes.as_chunks().0[(x + y * level.size[0]) as usize];
                    assert_eq!(pixel, shade(x / wide, y / tall), "{atlas:?}, level {number}");
                }
            }
        }
    }
}
