//! A picture as the density of births.

use std::sync::Arc;

use glam::Vec2;

use crate::base::bitmap::BitmapView;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Charge};

/// Its pixels that are not clear, each with the sum of alpha so far.
#[derive(Debug)]
pub struct ImageDensity {
    sums: Vec<u64>,
    /// Counted row by row from the top.
    pixels: Vec<u32>,
    size: [u32; 2],
    _charge: Charge,
}

impl ImageDensity {
    pub fn new(image: BitmapView, budget: &Arc<Budget>) -> Result<Self> {
        let shown = (0..).zip(image.pixels).filter(|(_, pixel)| pixel[3] > 0);
        let count = shown.clone().count();
        if count == 0 {
            return Err(Error::invalid(
                "texture",
                "a picture with some alpha",
                "one that is wholly transparent",
            ));
        }
        let _charge = budget.reserve(12 * count)?;
        let (mut sums, mut pixels, mut sum) =
            (Vec::with_capacity(count), Vec::with_capacity(count), 0);
        for (index, pixel) in shown {
            sum += u64::from(pixel[3]);
            sums.push(sum);
            pixels.push(index);
        }
        Ok(Self { sums, pixels, size: image.size, _charge })
    }

    /// Picks a pixel by a number from 0 to 1, and returns its index and the point `within` it, from
    /// (0, 0) at the picture's bottom left to (1, 1).
    #[inline]
    pub fn sample(&self, pick: f64, within: Vec2) -> (usize, Vec2) {
        let last = self.sums.len() - 1;
        let goal = (pick * self.sums[last] as f64) as u64;
        let (pixel, [width, height]) =
            (self.pixels[self.sums.partition_point(|sum| *sum <= goal).min(last)], self.size);
        let corner = Vec2::new((pixel % width) as f32, (height - 1 - pixel / width) as f32);
        (pixel as usize, (corner + within) / Vec2::new(width as f32, height as f32))
    }
}
