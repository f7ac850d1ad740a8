//! A uniform grid over boxes. Each is listed in every cell within a margin of it, so one look-up
//! serves a short path, and a few serve a long one.

use glam::{IVec3, Vec3};

use crate::base::maths::{max, min, whole};
use crate::geometry::{Bounds, Ray, Span};

const CELLS_PER_BOX: usize = 48;
const MOST_CELLS: usize = 1 << 22;
const MOST_LISTED: usize = 1 << 26;
/// The most other boxes that a box may share the cell of its centre with, on average.
const MOST_CROWDING: u64 = 3;

/// Maps space to cells. What lies outside the grid maps to the nearest cell.
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    origin: Vec3,
    per_unit: f32,
    last: Vec3,
    strides: IVec3,
    /// A path that stays this near its middle on every axis needs only the middle's cell.
    pub margin: f32,
}

impl Cells {
    fn covering(bounds: Bounds, side: f32) -> Self {
        let last = (bounds.size() / side).floor();
        let counts = (last + 1.0).min(Vec3::splat(MOST_CELLS as f32)).as_ivec3();
        let strides = IVec3::new(1, counts.x, counts.x.saturating_mul(counts.y));
        Self { origin: bounds.min, per_unit: side.recip(), last, strides, margin: side / 5.0 }
    }

    fn count(&self) -> f32 {
        (self.last + 1.0).element_product()
    }

    #[inline(always)]
    fn coordinates(&self, point: Vec3) -> IVec3 {
        let scaled = (point - self.origin) * self.per_unit;
        // Rounding `x - 0.5` is a quicker floor. For a point on a boundary, either cell is right.
        let along = |x: f32, last: f32| whole(min(max(0.0, x) - 0.5, last));
        IVec3::new(
            along(scaled.x, self.last.x),
            along(scaled.y, self.last.y),
            along(scaled.z, self.last.z),
        )
    }

    #[inline(always)]
    pub fn index(&self, point: Vec3) -> u32 {
        self.coordinates(point).dot(self.strides) as u32
    }

    fn touched(self, bounds: Bounds) -> impl Iterator<Item = usize> {
        // The extra covers the rounding of the positions that are looked up.
        let size = bounds.min.abs().max(bounds.max.abs());
        let reach = size * 1e-6 + self.margin * 1.01;
        let low = self.coordinates(bounds.min - reach);
        let high = self.coordinates(bounds.max + reach);
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| {
            (low.x..=high.x).map(move |x| IVec3::new(x, y, z).dot(self.strides) as usize)
        })
    }
}

#[derive(Debug)]
pub struct Grid {
    pub cells: Cells,
    bounds: Bounds,
    /// Where each cell's list starts in `members`, and then where the last ends.
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Grid {
    /// Indexes numbered boxes that are about `typical` wide. `None` if they span too much space,
    /// or lie so unevenly that a few cells would list most of them.
    pub fn new(boxes: &[(u32, Bounds)], typical: f32) -> Option<Self> {
        let bounds = boxes.iter().map(|(_, bounds)| *bounds).reduce(Bounds::union)?;
        if !(bounds.size() * 2.0).is_finite() {
            return None;
        }
        let most = (boxes.len() * CELLS_PER_BOX).min(MOST_CELLS) as f32;
        let mut side = (typical / 2.0).max(1e-20);
        while Cells::covering(bounds, side).count() > most {
            side *= 1.1;
        }
        let cells = Cells::covering(bounds, side);

        let mut starts = vec![0_u32; cells.count() as usize + 1];
        let mut pairs = 0;
        for (_, bounds) in boxes {
            let others = &mut starts[cells.index(bounds.center()) as usize];
            pairs += u64::from(std::mem::replace(others, *others + 1));
        }
        if 2 * pairs > MOST_CROWDING * boxes.len() as u64 {
            return None;
        }

        // A counting sort: each start begins at its list's end, and walks back as the list fills.
        starts.fill(0);
        let touched = boxes.iter().flat_map(|(_, bounds)| cells.touched(*bounds));
        for (listed, cell) in touched.enumerate() {
            if listed > MOST_LISTED {
                return None;
            }
            starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut members = vec![0; total as usize];
        for (number, bounds) in boxes {
            cells.touched(*bounds).for_each(|cell| {
                starts[cell] -= 1;
                members[starts[cell] as usize] = *number;
            });
        }
        Some(Self { cells, bounds, starts, members })
    }

    pub fn bytes(&self) -> usize {
        4 * (self.starts.len() + self.members.len())
    }

    /// The boxes that a cell lists.
    #[inline(always)]
    pub fn list(&self, cell: u32) -> &[u32] {
        &self.members[self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize]
    }

    pub fn lists(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() as u32 - 1).map(|cell| self.list(cell))
    }

    /// Visits, in order, cells that list each box that the ray may touch for `t` from 0 to 1.
    /// `visit` returns the `t` beyond which nothing matters any more.
    pub fn walk(&self, ray: &Ray, mut visit: impl FnMut(u32) -> f64) {
        let piece = 2.0 * f64::from(self.cells.margin) / ray.delta.abs().max_element();
        let Some((mut from, mut until)) = self.clip(ray, piece) else { return };
        let mut previous = u32::MAX;
        loop {
            let to = (from + piece).min(until);
            let cell = self.cells.index(ray.at((from + to) / 2.0).as_vec3());
            if cell != previous {
                until = until.min(visit(cell));
                previous = cell;
            }
            if to >= until || to <= from {
                return;
            }
            from = to;
        }
    }

    fn clip(&self, ray: &Ray, piece: f64) -> Option<(f64, f64)> {
        if piece >= 1.0 {
            return Some((0.0, 1.0));
        }
        let margin = f64::from(self.cells.margin);
        let low = self.bounds.min.as_dvec3() - margin;
        let high = self.bounds.max.as_dvec3() + margin;
        let inside = Span::within(ray, low, high)?;
        let from = inside.enter.t.max(0.0);
        let until = inside.exit.t.min(1.0);
        (from <= until).then_some((from, until))
    }
}
