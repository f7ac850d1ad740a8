//! A grid of points for finding neighbours. Cells are whole rows along X, each sorted, and only
//! those in use exist, so the points may be spread over any distance.

use std::ops::Range;

use glam::Vec3;

#[derive(Debug)]
pub struct Rows {
    /// The points' places in the input, row by row.
    pub order: Vec<u32>,
    xs: Vec<f32>,
    /// Each row's number, and its part of `order`.
    rows: Vec<(u32, Range<usize>)>,
    reach: f32,
}

impl Rows {
    pub fn new(points: impl Iterator<Item = Vec3>, radius: f32) -> Self {
        let mut points = points.peekable();
        // The margin covers the rounding of the distances that callers will compare with it.
        let (reach, origin) = (radius * 1.0001, points.peek().copied().unwrap_or_default());
        let per_unit = f64::from(reach).recip();
        let cell = |x: f32, origin: f32| {
            ((f64::from(x) - f64::from(origin)) * per_unit + 32768.0).clamp(1.0, 65534.0) as u64
        };
        let key = |point: Vec3| {
            let bits = point.x.to_bits();
            let ordered = if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
            cell(point.z, origin.z) << 48 | cell(point.y, origin.y) << 32 | u64::from(ordered)
        };
        let mut sorted: Vec<_> =
            points.zip(0..).map(|(point, index)| (key(point), index, point.x)).collect();
        sorted.sort_unstable_by_key(|(key, index, _)| u128::from(*key) << 32 | u128::from(*index));

        let mut start = 0;
        let rows = sorted.chunk_by(|a, b| a.0 >> 32 == b.0 >> 32).map(|row| {
            start += row.len();
            ((row[0].0 >> 32) as u32, start - row.len()..start)
        });
        let rows = rows.collect();
        let (order, xs) = sorted.iter().map(|(_, index, x)| (*index, *x)).unzip();
        Self { order, xs, rows, reach }
    }

    /// Splits the points into runs of at most `most` within one row, each with that row's number.
    pub fn runs(&self, most: usize) -> Vec<(u32, Range<usize>)> {
        let split = |(row, range): &(u32, Range<usize>)| {
            let (row, end) = (*row, range.end);
            range.clone().step_by(most).map(move |start| (row, start..end.min(start + most)))
        };
        self.rows.iter().flat_map(split).collect()
    }

    /// The parts of `order` that hold every point within the radius of any point of a run.
    pub fn near(&self, row: u32, run: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (low, high) = (self.xs[run.start] - self.reach, self.xs[run.end - 1] + self.reach);
        let layers = [row.wrapping_sub(1 << 16), row, row.wrapping_add(1 << 16)];
        let rows = layers.into_iter().flat_map(|middle| {
            let first = self.rows.partition_point(|(row, _)| *row < middle.saturating_sub(1));
            self.rows[first..].iter().take_while(move |(row, _)| *row <= middle.saturating_add(1))
        });
        rows.map(move |(_, range)| {
            let xs = &self.xs[range.clone()];
            let start = xs.partition_point(|x| *x < low);
            range.start + start..range.start + start + xs[start..].partition_point(|x| *x <= high)
        })
    }
}
