//! Reading a picture's pixels on the processor, as kernels and image shapes do.

use std::fmt::Debug;

use glam::{Vec2, Vec4};

use super::maths::clamp;
use crate::base::stored::stored;

/// A picture that a higher layer keeps.
pub trait Bitmap: std::any::Any + Debug + Send + Sync {
    fn view(&self) -> BitmapView<'_>;
}

/// What lies beyond a texture's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its outermost pixels.
    Clamp,
    /// The texture again, with every other copy mirrored.
    Mirror,
}

impl Wrap {
    /// The pixel that shows at a place along a side of this length.
    #[inline(always)]
    fn fit(self, at: i64, side: u32) -> u32 {
        let side = i64::from(side);
        let pixel = match self {
            _ if (0..side).contains(&at) => at,
            Self::Repeat => at.rem_euclid(side),
            Self::Clamp => at.clamp(0, side - 1),
            Self::Mirror => at.rem_euclid(2 * side).min((-1 - at).rem_euclid(2 * side)),
        };
        pixel as u32
    }
}

#[derive(Clone, Copy)]
pub struct BitmapView<'a> {
    /// RGBA, row by row from the top.
    pub pixels: &'a [[u8; 4]],
    pub size: [u32; 2],
    /// Across, and then up.
    pub wraps: [Wrap; 2],
    pub is_smooth: bool,
}

impl BitmapView<'_> {
    /// Counted from the bottom left.
    #[inline(always)]
    fn texel(&self, [x, y]: [i64; 2]) -> [u8; 4] {
        let [width, height] = self.size;
        let column = self.wraps[0].fit(x, width);
        let row = height - 1 - self.wraps[1].fit(y, height);
        self.pixels[(row * width + column) as usize]
    }

    /// In pixels. Far beyond any picture it stands still, so that no cast saturates.
    #[inline(always)]
    fn place(&self, uv: Vec2) -> Vec2 {
        (uv * Vec2::from(self.size.map(|side| side as f32))).map(|x| clamp(x, -1e12, 1e12))
    }

    /// The pixel that a point lies in, from (0, 0) at the bottom left to (1, 1).
    pub fn nearest(self, uv: Vec2) -> Vec4 {
        let place = self.place(uv).floor();
        Vec4::from(self.texel([place.x as i64, place.y as i64]).map(f32::from)) / 255.0
    }

    /// One channel as it is drawn, filtered unless it asks not to be.
    #[inline(always)]
    pub fn sample(&self, uv: Vec2, channel: usize) -> f32 {
        if !self.is_smooth {
            return self.nearest(uv)[channel];
        }
        let place = self.place(uv) - 0.5;
        let corner = Vec2::new(place.x.floor(), place.y.floor());
        let share = place - corner;
        let [x, y] = [corner.x as i64, corner.y as i64];
        let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let [a, b, c, d] = [
            self.texel([x, y]),
            self.texel([x + 1, y]),
            self.texel([x, y + 1]),
            self.texel([x + 1, y + 1]),
        ];
        let read = |texel: [u8; 4]| f32::from(texel[channel]) / 255.0;
        mix(mix(read(a), read(b), share.x), mix(read(c), read(d), share.x), share.y)
    }
}

stored!(
    enum Wrap {
        Repeat,
        Clamp,
        Mirror,
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wrap_is_that_of_opengl() {
        let pixels = |wrap: Wrap| [-4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6].map(|at| wrap.fit(at, 3));
        assert_eq!(pixels(Wrap::Repeat), [2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0]);
        assert_eq!(pixels(Wrap::Clamp), [0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2]);
        assert_eq!(pixels(Wrap::Mirror), [2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0]);
    }
}
