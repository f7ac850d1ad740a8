//! A picture as the density of births.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec2;

use super::weights::Weights;
use crate::base::bitmap::BitmapView;
use crate::base::error::{Error, Result};

/// Its pixels that are not clear, each weighted by its alpha.
#[derive(Debug)]
pub struct ImageDensity {
    weights: Weights,
    /// Counted row by row from the top.
    pixels: Vec<u32>,
    size: [u32; 2],
    _charge: Charge,
}

impl ImageDensity {
    pub fn new(image: BitmapView, budget: &Arc<Budget>) -> Result<Self> {
        let shown = (0..).zip(image.pixels).filter(|(_, pixel)| pixel[3] > 0);
        let count = shown.clone().count();
        let _charge = budget.reserve(count * (Weights::BYTES_EACH + size_of::<u32>()))?;
        let mut pixels = Vec::with_capacity(count);
        pixels.extend(shown.map(|(index, _)| index));
        let alphas = pixels.iter().map(|index: &u32| image.pixels[*index as usize][3].into());
        let Some(weights) = Weights::new(alphas) else {
            return Err(Error::invalid(
                "texture",
                "a picture with some alpha",
                "one that is wholly transparent",
            ));
        };
        Ok(Self { weights, pixels, size: image.size, _charge })
    }

    /// Picks a pixel by a number from 0 to 1, and returns its index and the point `within` it, from
    /// (0, 0) at the picture's bottom left to (1, 1).
    #[inline]
    pub fn sample(&self, pick: f64, within: Vec2) -> (usize, Vec2) {
        let pixel = self.pixels[self.weights.pick(pick)];
        let [width, height] = self.size;
        let corner = Vec2::new((pixel % width) as f32, (height - 1 - pixel / width) as f32);
        (pixel as usize, (corner + within) / Vec2::new(width as f32, height as f32))
    }
}
