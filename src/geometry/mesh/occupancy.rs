//! Where a mesh has surface at all, coarsely, so that one look-up clears most paths.
//!
//! It is a grid of columns that stand along the mesh's thinnest axis, with a bit for each of 32
//! slices of a column. Each level has columns twice as wide as the last, and each column also has
//! the bits of its next neighbours. So a box is covered by the column of its lowest corner, in the
//! level that suits its size.

use glam::Vec3;

use super::{Corners, bounds_of};
use crate::base::lanes::{Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, max, min, whole};
use crate::geometry::bounds::Bounds;

const SLICES: u32 = u32::BITS;
const MOST_SIDE: u32 = 512;

#[derive(Clone, Copy, Debug)]
struct Layout {
    /// Across, across and along a column. The rest is in this order too.
    axes: [usize; 3],
    bounds: Bounds,
    per_unit: Vec3,
    /// The columns along a side of the first level; a power of two.
    side: u32,
}

impl Layout {
    #[inline(always)]
    fn ordered(self, point: Vec3) -> Vec3 {
        Vec3::new(point[self.axes[0]], point[self.axes[1]], point[self.axes[2]])
    }

    /// The nearest cell of the first level.
    #[inline(always)]
    fn cell(self, point: Vec3) -> [u32; 3] {
        let place = (point - self.bounds.min) * self.per_unit;
        let along = |x: f32, cells: u32| {
            whole(clamp(x, 0.0, (cells - 1) as f32).floor()) as u32 & (cells - 1)
        };
        [along(place.x, self.side), along(place.y, self.side), along(place.z, SLICES)]
    }

    #[inline(always)]
    fn index(self, level: u32, u: u32, v: u32) -> u32 {
        let all = 2 * self.side * self.side;
        all - (all >> level) + v * (self.side >> level) + u
    }

    /// The column that covers a path, and the slices that it passes; none if it is outside.
    #[inline(always)]
    fn cover(self, from: Vec3, by: Vec3, slack: f32) -> (u32, u32) {
        let to = from + by;
        let slack = slack + 1e-6 * by.abs().element_sum();
        let low = Vec3::new(min(from.x, to.x), min(from.y, to.y), min(from.z, to.z)) - slack;
        let high = Vec3::new(max(from.x, to.x), max(from.y, to.y), max(from.z, to.z)) + slack;
        let Bounds { min: least, max: most } = self.bounds;
        let is_outside = (low.x > most.x)
            | (low.y > most.y)
            | (low.z > most.z)
            | (high.x < least.x)
            | (high.y < least.y)
            | (high.z < least.z);
        let low = self.cell(low);
        let high = self.cell(high);
        let span = high[0].wrapping_sub(low[0]).max(high[1].wrapping_sub(low[1])) & (self.side - 1);
        // A float's exponent is its logarithm.
        let level = (((2 * span as i32 - 1).max(1) as f32).to_bits() >> 23) - 127;
        (
            self.index(level, low[0] >> level, low[1] >> level),
            if is_outside { 0 } else { slices(low[2], high[2]) },
        )
    }
}

#[inline(always)]
fn slices(low: u32, high: u32) -> u32 {
    u32::MAX << low & u32::MAX >> (SLICES - 1 - high)
}

#[derive(Debug)]
pub struct Occupancy {
    layout: Layout,
    columns: Vec<u32>,
}

impl Occupancy {
    pub fn new(triangles: &[Corners], bounds: Bounds) -> Self {
        let along = bounds.size().min_position();
        let side = (1 << triangles.len().isqrt().max(1).ilog2()).min(MOST_SIDE);
        let mut layout = Layout {
            axes: [(along + 1) % 3, (along + 2) % 3, along],
            bounds,
            per_unit: Vec3::ZERO,
            side,
        };
        layout.bounds = Bounds { min: layout.ordered(bounds.min), max: layout.ordered(bounds.max) };
        layout.per_unit = Vec3::new(side as f32, side as f32, SLICES as f32)
            / layout.bounds.size().max(Vec3::splat(1e-30));
        let mut columns = vec![0; (2 * side * side) as usize];
        let top = side.ilog2();
        let at = |level, u, v| layout.index(level, u, v) as usize;
        for Bounds { min, max } in triangles.iter().copied().map(bounds_of) {
            let [low, high] = [min, max].map(|corner| layout.cell(layout.ordered(corner)));
            // A large triangle goes into a coarse level, so that none takes long.
            let level = ((high[0] - low[0]).max(high[1] - low[1]) / 4).max(1).ilog2();
            for v in low[1] >> level..=high[1] >> level {
                (low[0] >> level..=high[0] >> level)
                    .for_each(|u| columns[at(level, u, v)] |= slices(low[2], high[2]));
            }
        }
        let places = |level: u32| {
            (0..side >> level).flat_map(move |v| (0..side >> level).map(move |u| (level, u, v)))
        };
        (0..top).rev().flat_map(places).for_each(|(level, u, v)| {
            columns[at(level, u, v)] |= columns[at(level + 1, u / 2, v / 2)]
        });
        (0..top).flat_map(places).for_each(|(level, u, v)| {
            columns[at(level + 1, u / 2, v / 2)] |= columns[at(level, u, v)]
        });
        for (level, u, v) in (0..top).flat_map(places) {
            let [next_u, next_v] = [u, v].map(|place| (place + 1).min((side >> level) - 1));
            columns[at(level, u, v)] |= columns[at(level, next_u, v)]
                | columns[at(level, u, next_v)]
                | columns[at(level, next_u, next_v)];
        }
        Self { layout, columns }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.columns)
    }

    pub fn is_near(&self, from: Vec3, by: Vec3, slack: f32) -> bool {
        let (column, slices) =
            self.layout.cover(self.layout.ordered(from), self.layout.ordered(by), slack);
        self.columns[column as usize] & slices != 0
    }

    pub fn near(&self, from: &Vectors, by: &Vectors, count: usize, slack: f32) -> Mask {
        let layout = self.layout;
        let mut covers = [Lanes::splat(0); 2];
        let [from, by] = [from, by].map(|vectors| layout.axes.map(|axis| &vectors.0[axis]));
        let [columns, slices] = &mut covers;
        for_lanes!(count, |lane| {
            let of = |axes: [&Lanes; 3]| Vec3::new(axes[0][lane], axes[1][lane], axes[2][lane]);
            (columns[lane], slices[lane]) = layout.cover(of(from), of(by), slack);
        });
        let [columns, slices] = &mut covers;
        let occupied = &self.columns[..];
        slices
            .iter_mut()
            .zip(&columns[..count])
            .for_each(|(slices, column)| *slices &= occupied[*column as usize]);
        let slices = &*slices;
        lanes_where!(count, |lane| slices[lane] != 0)
    }
}
