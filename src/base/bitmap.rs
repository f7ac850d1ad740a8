//! Reading a picture's pixels on the processor, as kernels and image shapes do.

use std::fmt::Debug;

use glam::{Vec2, Vec4};

use super::maths::clamp;

/// A picture that a higher layer keeps.
pub trait Bitmap: std::any::Any + Debug + Send + Sync {
    fn view(&self) -> BitmapView<'_>;
}

#[derive(Clone, Copy)]
pub struct BitmapView<'a> {
    /// RGBA, row by row from the top.
    pub pixels: &'a [[u8; 4]],
    pub size: [u32; 2],
    pub repeats: bool,
    pub is_smooth: bool,
}

impl BitmapView<'_> {
    /// Counted from the bottom left.
    #[inline]
    fn texel(self, x: i64, y: i64) -> Vec4 {
        let fit = |at: i64, side: u32| if self.repeats { at.rem_euclid(side.into()) } else { at.clamp(0, i64::from(side) - 1) } as u32;
        let [width, height] = self.size;
        Vec4::from(
            self.pixels[((height - 1 - fit(y, height)) * width + fit(x, width)) as usize]
                .map(f32::from),
        ) / 255.0
    }

    /// In pixels. Far beyond any picture it stands still, so that no cast saturates.
    fn place(self, uv: Vec2) -> Vec2 {
        (uv * Vec2::from(self.size.map(|side| side as f32))).map(|x| clamp(x, -1e12, 1e12))
    }

    /// The pixel that a point lies in, from (0, 0) at the bottom left to (1, 1).
    pub fn nearest(self, uv: Vec2) -> Vec4 {
        let place = self.place(uv).floor();
        self.texel(place.x as i64, place.y as i64)
    }

    /// As it is drawn, filtered unless it asks not to be.
    #[inline]
    pub fn sample(self, uv: Vec2) -> Vec4 {
        if !self.is_smooth {
            return self.nearest(uv);
        }
        let place = self.place(uv) - 0.5;
        let (x, y, share) = (place.x.floor() as i64, place.y.floor() as i64, place - place.floor());
        let mix = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
        let row = |y| mix(self.texel(x, y), self.texel(x + 1, y), share.x);
        mix(row(y), row(y + 1), share.y)
    }
}
