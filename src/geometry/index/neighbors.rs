//! A grid of points for finding neighbours. Cells are whole rows along X, each sorted, and only
//! those in use exist, so the points may be spread over any distance.

use std::ops::Range;

use glam::Vec3;

const SIGN: u32 = 1 << 31;
const STRIDE: usize = 16 + 8 + 4 + 2 + 1;

#[derive(Debug)]
pub struct NeighborGrid {
    /// The points' places in the input, row by row.
    pub order: Vec<u32>,
    /// In that order, and then a spare stride.
    xs: Vec<f32>,
    /// Each row's number, and its part of `order`.
    rows: Vec<(u64, Range<usize>)>,
    reach: f32,
}

impl NeighborGrid {
    /// `sort` puts numbers in rising order, on as many threads as the caller likes.
    pub fn new(
        points: impl Iterator<Item = Vec3>,
        radius: f32,
        sort: impl Fn(&mut [u128]),
    ) -> Self {
        // The margin covers the rounding of the distances that callers will compare with it.
        let reach = radius * 1.0001;
        let per_unit = f64::from(reach).recip();
        let cell =
            |x: f32| ((f64::from(x) * per_unit + f64::from(SIGN)) as u32).clamp(1, u32::MAX - 1);
        let entry = |(point, index): (Vec3, u32)| {
            let bits = point.x.to_bits();
            let ordered = if bits & SIGN != 0 { !bits } else { bits | SIGN };
            let parts = [cell(point.z), cell(point.y), ordered, index];
            parts.into_iter().fold(0, |entry, part| entry << 32 | u128::from(part))
        };
        let mut sorted: Vec<_> = points.zip(0..).map(entry).collect();
        sort(&mut sorted);

        let mut start = 0;
        let rows = sorted.chunk_by(|a, b| a >> 64 == b >> 64).map(|row| {
            start += row.len();
            ((row[0] >> 64) as u64, start - row.len()..start)
        });
        let rows = rows.collect();
        let order = sorted.iter().map(|entry| *entry as u32).collect();
        let x = |ordered: u32| {
            f32::from_bits(if ordered & SIGN != 0 { ordered ^ SIGN } else { !ordered })
        };
        let xs = sorted.iter().map(|entry| x((entry >> 32) as u32)).chain([0.0; STRIDE]).collect();
        Self { order, xs, rows, reach }
    }

    /// Splits the points into runs of at most `most` within one row, each with that row's number.
    pub fn runs(&self, most: usize) -> Vec<(u64, Range<usize>)> {
        let split = |(row, range): &(u64, Range<usize>)| {
            let row = *row;
            let end = range.end;
            range.clone().step_by(most).map(move |start| (row, start..end.min(start + most)))
        };
        self.rows.iter().flat_map(split).collect()
    }

    /// Prepares to go along a row, from the point at `first` on.
    pub fn cursor(&self, row: u64, first: usize) -> RowCursor<'_> {
        let low = self.xs[first] - self.reach;
        let mut windows = [Window::default(); 9];
        let layers = [row.wrapping_sub(1 << 32), row, row.wrapping_add(1 << 32)];
        let rows = layers.into_iter().flat_map(|middle| {
            let first = self.rows.partition_point(|(row, _)| *row < middle.saturating_sub(1));
            self.rows[first..].iter().take_while(move |(row, _)| *row <= middle.saturating_add(1))
        });
        for (window, (_, range)) in windows.iter_mut().zip(rows) {
            let start = range.start + self.xs[range.clone()].partition_point(|x| *x < low);
            *window = Window { start, end: start, limit: range.end };
        }
        RowCursor { rows: self, windows }
    }
}

/// The first place in a sorted range that fails a test. It is usually within a stride, which is
/// searched by halves with no unpredictable branch.
#[inline(always)]
fn pass(xs: &[f32], range: Range<usize>, test: impl Fn(f32) -> bool) -> usize {
    let mut first = range.start;
    while let Some(ahead) = xs[first..].first_chunk::<STRIDE>() {
        let mut passed = 0;
        for step in [16, 8, 4, 2, 1] {
            let goes_on = (first + passed + step <= range.end) & test(ahead[passed + step - 1]);
            passed = std::hint::select_unpredictable(goes_on, passed + step, passed);
        }
        first += passed;
        if passed < STRIDE {
            break;
        }
    }
    first
}

/// The part of a row that is within reach.
#[derive(Clone, Copy, Default)]
struct Window {
    start: usize,
    end: usize,
    /// The row's own end.
    limit: usize,
}

/// Slides a window along a row and each of its neighbours.
pub struct RowCursor<'a> {
    rows: &'a NeighborGrid,
    windows: [Window; 9],
}

impl RowCursor<'_> {
    /// The parts of `order` that hold every point within the radius of any point of a run, which
    /// must be in the row and after the last.
    pub fn near(&mut self, run: &Range<usize>) -> [Range<usize>; 9] {
        let NeighborGrid { xs, reach, .. } = self.rows;
        let low = xs[run.start] - reach;
        let high = xs[run.end - 1] + reach;
        for Window { start, limit, .. } in &mut self.windows {
            *start = pass(xs, *start..*limit, |x| x < low);
        }
        for Window { start, end, limit } in &mut self.windows {
            *end = pass(xs, (*end).max(*start)..*limit, |x| x <= high);
        }
        self.windows.map(|window| window.start..window.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_point_does_not_crowd_the_rest_into_one_row() {
        let lattice =
            (0..1000).map(|n| Vec3::new(n as f32 % 10.0, (n / 10 % 10) as f32, (n / 100) as f32));
        let points = [Vec3::splat(-1e7)].into_iter().chain(lattice.map(|point| point + 0.5));
        assert_eq!(NeighborGrid::new(points, 1.0, <[_]>::sort_unstable).runs(128).len(), 101);
    }
}
