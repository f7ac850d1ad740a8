//! 256 colours for one frame. The usual quantisers go by area, and so spend their colours on the
//! dark background and lose the sparks; this one counts a colour by the root of its area.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::base::maths::square;

#[derive(Clone, Copy)]
struct Swatch {
    rgb: [u8; 3],
    pixels: u32,
}

impl Swatch {
    fn point(&self) -> DVec3 {
        self.rgb.map(f64::from).into()
    }
}

fn mean(swatches: &[Swatch], weight: impl Fn(&Swatch) -> f64) -> DVec3 {
    swatches.iter().map(|swatch| swatch.point() * weight(swatch)).sum::<DVec3>()
        / swatches.iter().map(weight).sum::<f64>()
}

/// Swatches that will share a colour, with how badly they would on each axis.
struct Cluster<'a> {
    swatches: &'a mut [Swatch],
    center: DVec3,
    error: DVec3,
}

impl<'a> Cluster<'a> {
    fn new(swatches: &'a mut [Swatch]) -> Self {
        let weight = |swatch: &Swatch| f64::from(swatch.pixels).sqrt();
        let center = mean(swatches, weight);
        let error = swatches
            .iter()
            .map(|swatch| (swatch.point() - center) * (swatch.point() - center) * weight(swatch))
            .sum();
        Self { swatches, center, error }
    }

    fn split(self) -> [Self; 2] {
        let axis = self.error.max_position();
        self.swatches.sort_unstable_by_key(|swatch| swatch.rgb[axis]);
        let middle = self
            .swatches
            .partition_point(|swatch| f64::from(swatch.rgb[axis]) <= self.center[axis]);
        <[_; 2]>::from(self.swatches.split_at_mut(middle.clamp(1, self.swatches.len() - 1)))
            .map(Self::new)
    }
}

/// The palette, and each pixel's place in it.
pub fn reduce(pixels: &[[u8; 4]]) -> (Vec<[u8; 3]>, Vec<u8>) {
    let mut counts = FxHashMap::<[u8; 3], u32>::default();
    for run in pixels.chunk_by(|a, b| a == b) {
        *counts.entry([run[0][0], run[0][1], run[0][2]]).or_default() += run.len() as u32;
    }
    let mut swatches: Vec<_> =
        counts.into_iter().map(|(rgb, pixels)| Swatch { rgb, pixels }).collect();
    let mut clusters = vec![Cluster::new(&mut swatches)];
    while clusters.len() < 256 {
        let divisible =
            clusters.iter().enumerate().filter(|(_, cluster)| cluster.swatches.len() > 1);
        let Some((worst, _)) =
            divisible.max_by(|a, b| a.1.error.element_sum().total_cmp(&b.1.error.element_sum()))
        else {
            break;
        };
        let halves = clusters.swap_remove(worst).split();
        clusters.extend(halves);
    }
    // By the square of the area, so that a flat background keeps its very colour and does not
    // flicker.
    let color = |cluster: &Cluster| {
        mean(cluster.swatches, |swatch| square(f64::from(swatch.pixels)))
            .round()
            .to_array()
            .map(|x| x as u8)
    };
    let places = (0..=255).zip(&clusters).flat_map(|(place, cluster)| {
        cluster.swatches.iter().map(move |swatch| (swatch.rgb, place))
    });
    let places: FxHashMap<_, u8> = places.collect();
    (
        clusters.iter().map(color).collect(),
        pixels.iter().map(|&[r, g, b, _]| places[&[r, g, b]]).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_background_stays_exact_and_a_lone_spark_stays_near() {
        let glow = (0..4096_u32).map(|n| [n % 64, n / 64, 20, 255].map(|x| x as u8));
        let pixels: Vec<_> =
            [[0, 255, 90, 255]].into_iter().chain([[3, 5, 20, 255]; 100_000]).chain(glow).collect();
        let (colors, places) = reduce(&pixels);
        assert_eq!(
            (colors.len(), colors[usize::from(places[0])], colors[usize::from(places[1])]),
            (256, [0, 255, 90], [3, 5, 20])
        );
        let error = |(pixel, place): (&[u8; 4], &u8)| {
            (0..3).map(|c| pixel[c].abs_diff(colors[usize::from(*place)][c])).max()
        };
        assert!(pixels.iter().zip(&places).map(error).max().flatten() <= Some(5));
    }
}
