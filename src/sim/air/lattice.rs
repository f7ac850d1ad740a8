//! A box of cells as flat arrays, which vector loops go through a stretch at a time.
//!
//! Each row has one ghost cell at its end, which also serves as the cell before the next row. Each
//! plane has such a row, and the box such a plane. A cell's index also names its three low faces,
//! so the ghosts hold the faces at the high ends. A neighbour is then always a fixed stride away.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::base::lanes::{LANES, VECTOR, Vector, inlined, widened};
use crate::base::parallel;

/// About how many jobs a sweep is cut into.
const MOST_JOBS: usize = 128;

/// The values at consecutive indexes.
pub type Stretch<T = f32> = [T; LANES];

pub const ZEROS: &Stretch = &[0.0; LANES];

/// A cell's column, row and plane.
pub type Coordinates = [usize; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub size: Coordinates,
    /// 2 if it is flat, and else 3.
    pub axes: usize,
    pub strides: [usize; 3],
    /// The zeros before the first cell and after the last, so that any loop can look two cells away.
    margin: usize,
    stretches: usize,
}

/// A value for each index of a lattice.
#[derive(Clone, Debug, Default)]
pub struct Field<T = f32>(Vec<Vector>, PhantomData<T>);

impl<T: Pod> Deref for Field<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Field<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl<T: Pod> Field<T> {
    /// The length must be of whole stretches.
    pub fn zeros(length: usize) -> Self {
        let vectors = length * size_of::<T>() / size_of::<Vector>();
        Self(vec![Vector::default(); vectors], PhantomData)
    }

    #[inline(always)]
    pub fn stretch_mut(&mut self, first: usize) -> &mut Stretch<T> {
        self[first..].first_chunk_mut().expect("it is long enough")
    }

    #[inline]
    pub fn stretch(&self, first: usize) -> &Stretch<T> {
        self[first..].first_chunk().expect("the margin is two cells wide")
    }
}

impl Lattice {
    pub fn new(size: Coordinates, axes: usize) -> Self {
        let strides = [1, size[0] + 1, (size[0] + 1) * (size[1] + 1)];
        let planes = if axes == 3 { size[2] + 1 } else { 1 };
        let margin = 2 * strides[axes - 1].next_multiple_of(LANES);
        Self { size, axes, strides, margin, stretches: (strides[2] * planes).div_ceil(LANES) }
    }

    /// With half as many cells along each axis.
    pub fn halved(&self) -> Self {
        Self::new(self.size.map(|cells| cells.div_ceil(2)), self.axes)
    }

    pub fn cell_count(&self) -> usize {
        self.size.iter().product()
    }

    /// The length of a field.
    pub fn len(&self) -> usize {
        2 * self.margin + self.stretches * LANES
    }

    /// The indexes of the cells and the ghosts.
    pub fn body(&self) -> Range<usize> {
        self.margin..self.len() - self.margin
    }

    /// All zeros.
    pub fn field<T: Pod>(&self) -> Field<T> {
        Field::zeros(self.len())
    }

    #[inline]
    pub fn index(&self, [x, y, z]: Coordinates) -> usize {
        self.margin + x + y * self.strides[1] + z * self.strides[2]
    }

    /// All its cells, in the order of their indexes.
    pub fn cells(&self) -> impl Iterator<Item = Coordinates> + use<> {
        cells_in(self.size.map(|cells| 0..cells))
    }

    /// The runs of lanes that are cells in the stretch from `first` on, each with its first cell.
    #[inline]
    pub fn runs(&self, first: usize) -> impl Iterator<Item = (Range<usize>, Coordinates)> + use<> {
        let Self { size, strides, .. } = *self;
        let offset = first - self.margin;
        let mut cell = [offset % strides[1], offset % strides[2] / strides[1], offset / strides[2]];
        let mut lane = 0;
        std::iter::from_fn(move || {
            while lane < LANES && cell[2] < size[2] {
                let [x, y, z] = cell;
                let lanes = lane..LANES.min(lane + size[0] - x);
                lane = lanes.end + 1;
                cell = if y < size[1] { [0, y + 1, z] } else { [0, 0, z + 1] };
                if y < size[1] && !lanes.is_empty() {
                    return Some((lanes, [x, y, z]));
                }
            }
            None
        })
    }

    /// Has `work` write each stretch of some fields, on all threads. It is told the first index, and
    /// takes about `cost` nanoseconds for a cell. Returns its results, in order.
    pub fn sweep<T: Pod + Send, R: Default + Send, const N: usize>(
        &self,
        fields: [&mut Field<T>; N],
        cost: f32,
        work: impl Fn(usize, [&mut Stretch<T>; N]) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<_> = (0..self.stretches).map(|_| R::default()).collect();
        // The jobs are listed on one thread, so a large box has fewer than it has stretches.
        let length = (self.stretches / MOST_JOBS).max(1);
        let mut rest = fields.map(|field| field[self.body()].as_chunks_mut().0.chunks_mut(length));
        let mut next = || rest.each_mut().map(|own| own.next().expect("the body has that many"));
        let mut jobs: Vec<_> = results.chunks_mut(length).map(|part| (next(), part)).collect();
        parallel::for_each(&mut jobs, cost * (length * LANES) as f32, |job, (parts, results)| {
            for (number, result) in results.iter_mut().enumerate() {
                let first = self.margin + (job * length + number) * LANES;
                *result = work(first, parts.each_mut().map(|part| &mut part[number]));
            }
        });
        results
    }
}

/// The cells in some ranges of columns, rows and planes.
pub fn cells_in([xs, ys, zs]: [Range<usize>; 3]) -> impl Iterator<Item = Coordinates> {
    let rows = zs.flat_map(move |z| ys.clone().map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| xs.clone().map(move |x| [x, y, z]))
}

/// The greatest size among some numbers.
pub fn peak(numbers: &[f32]) -> f32 {
    // As integers, whose maximum is the same in any order.
    let size = |most: u32, number: &f32| most.max(number.abs().to_bits());
    f32::from_bits(widened(inlined!(|_width| numbers.iter().fold(0, size))))
}

/// The sum of products, in one order at every vector width.
pub fn dot(a: &Stretch, b: &Stretch) -> f32 {
    widened(inlined!(|width| {
        let mut sums = [0.0; VECTOR];
        for vector in 0..LANES / VECTOR {
            for (index, sum) in sums.iter_mut().enumerate() {
                let lane = width.lane(vector * VECTOR + index);
                *sum += a[lane] * b[lane];
            }
        }
        // Hidden, or the compiler would narrow the loop to suit the last few sums.
        std::hint::black_box(sums).iter().sum()
    }))
}

/// Adds up what a sweep has returned.
pub fn total(sums: Vec<f32>) -> f64 {
    sums.into_iter().map(f64::from).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runs_of_all_stretches_are_the_cells() {
        for (size, axes) in [([7, 5, 31], 3), ([512, 3, 1], 2), ([1, 1, 1], 3), ([511, 2, 2], 3)] {
            let lattice = Lattice::new(size, axes);
            let mut found = Vec::new();
            for first in lattice.body().step_by(LANES) {
                for (lanes, [x, y, z]) in lattice.runs(first) {
                    assert_eq!(first + lanes.start, lattice.index([x, y, z]));
                    found.extend((x..x + lanes.len()).map(|x| [x, y, z]));
                }
            }
            assert_eq!(found, Vec::from_iter(lattice.cells()));
        }
    }
}
