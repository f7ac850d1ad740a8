//! The pressure's equation on ever coarser grids, and the V-cycle that roughly solves it.
//!
//! For each cell, the sum over its faces of `weight × (own − neighbour's)`, plus `leak × own`, is
//! given. Ghosts are 0. The small leak gives a solution to air that is shut in and made to grow.

use bytemuck::Pod;

use super::links::{self, Links};
use crate::base::lanes::{LANES, for_lanes, inlined, lanes_where, widened};
use crate::base::maths::{square, when};
use crate::sim::air::lattice::{self, Field, Lattice, Stretch, ZEROS, cells_in, dot};

/// The shares of its error that each sweep takes from a cell. The two together damp every wave
/// that is too short for the next grid to a third or less.
const RELAXATION: [f32; 2] = [0.57, 1.55];

/// Makes a number of a stretch of the solution and of what is given there, while both are in the cache.
type Measure = fn(&Stretch, &Stretch) -> f32;
const UNMEASURED: Measure = |_, _| 0.0;

/// What a grid keeps for a face.
trait Weight: Pod + Send + Sync {
    fn times(self, axis: usize, difference: f32) -> f32;
}

impl Weight for u16 {
    #[inline(always)]
    fn times(self, axis: usize, difference: f32) -> f32 {
        when(self & links::open(axis) != 0, difference)
    }
}

impl Weight for f32 {
    #[inline(always)]
    fn times(self, _: usize, difference: f32) -> f32 {
        self * difference
    }
}

/// The equation on one grid.
struct Equation<'a, W> {
    lattice: &'a Lattice,
    weights: [&'a Field<W>; 3],
    leak: f32,
    /// One over the factor on a cell's own value; 0 where there is nothing to solve.
    inverse: &'a Field,
    /// By stretch, or empty: whether each face has a weight of 1, or else a cell with no equation beside
    /// it. The solution is 0 in such cells, so the weights need not be read.
    is_plain: &'a [bool],
}

/// What is given on one grid, the solution so far, and room for the next.
pub struct Unknowns<'a> {
    pub given: &'a Field,
    pub solution: &'a mut Field,
    pub spare: &'a mut Field,
}

#[derive(Debug)]
struct CoarseGrid {
    lattice: Lattice,
    weights: [Field; 3],
    leak: f32,
    inverse: Field,
    given: Field,
    solution: Field,
    spare: Field,
}

#[derive(Debug)]
pub struct Multigrid {
    lattice: Lattice,
    inverse: Field,
    is_plain: Vec<bool>,
    coarse: Vec<CoarseGrid>,
}

impl<W: Weight> Equation<'_, W> {
    /// Writes the left side for a stretch of `values`.
    #[inline(never)]
    fn apply(&self, values: &Field, first: usize, out: &mut Stretch) {
        let own = values.stretch(first);
        let inverse = self.inverse.stretch(first);
        let leak = self.leak;
        let along = |axis: usize| {
            let stride = self.lattice.strides[axis];
            let weights = [first, first + stride].map(|at| self.weights[axis].stretch(at));
            let [low, high] = [first - stride, first + stride].map(|at| values.stretch(at));
            #[inline(always)]
            move |lane: usize| {
                let through_low = weights[0][lane].times(axis, own[lane] - low[lane]);
                through_low + weights[1][lane].times(axis, own[lane] - high[lane])
            }
        };
        let [x, y] = [0, 1].map(along);
        if self.lattice.axes == 2 {
            return for_lanes!(LANES, |lane| out[lane] =
                when(inverse[lane] > 0.0, (x(lane) + y(lane)) + own[lane] * leak));
        }
        let z = along(2);
        for_lanes!(LANES, |lane| out[lane] =
            when(inverse[lane] > 0.0, (x(lane) + y(lane)) + (z(lane) + own[lane] * leak)));
    }

    /// Writes what `outcome` makes of each cell of a plain stretch. That is told the cell's own value, its
    /// `inverse`, and what is given there plus the values of its neighbours.
    #[inline(always)]
    fn with_neighbours(
        &self,
        [given, values]: [&Field; 2],
        first: usize,
        out: &mut Stretch,
        outcome: impl Fn(f32, f32, f32) -> f32 + Copy,
    ) {
        let own = values.stretch(first);
        let given = given.stretch(first);
        let inverse = self.inverse.stretch(first);
        let around = |axis: usize| {
            let stride = self.lattice.strides[axis];
            (values.stretch(first - stride), values.stretch(first + stride))
        };
        let (left, right) = around(0);
        let (below, above) = around(1);
        let (back, front) = if self.lattice.axes == 3 { around(2) } else { (ZEROS, ZEROS) };
        for_lanes!(LANES, |lane| {
            let in_plane = (left[lane] + right[lane]) + (below[lane] + above[lane]);
            let sum = in_plane + (back[lane] + front[lane]) + given[lane];
            out[lane] = when(inverse[lane] > 0.0, outcome(own[lane], inverse[lane], sum));
        });
    }

    fn is_plain_at(&self, first: usize) -> bool {
        self.is_plain.get((first - self.lattice.body().start) / LANES) == Some(&true)
    }

    /// Writes what a solution leaves of what is given, for a stretch.
    fn residual(&self, [given, values]: [&Field; 2], first: usize, out: &mut Stretch) {
        if self.is_plain_at(first) {
            return self.with_neighbours(
                [given, values],
                first,
                out,
                #[inline(always)]
                |own, inverse, sum| sum - own / inverse,
            );
        }
        self.apply(values, first, out);
        let given = given.stretch(first);
        for_lanes!(LANES, |lane| out[lane] = given[lane] - out[lane]);
    }

    /// Writes a stretch of a solution, with this share of its error taken away.
    fn improve(&self, [given, values]: [&Field; 2], share: f32, first: usize, out: &mut Stretch) {
        if self.is_plain_at(first) {
            return self.with_neighbours(
                [given, values],
                first,
                out,
                #[inline(always)]
                move |own, inverse, sum| own + (sum * inverse - own) * share,
            );
        }
        self.apply(values, first, out);
        let given = given.stretch(first);
        let own = values.stretch(first);
        let inverse = self.inverse.stretch(first);
        for_lanes!(LANES, |lane| {
            let step = (given[lane] - out[lane]) * (inverse[lane] * share);
            out[lane] = when(inverse[lane] > 0.0, own[lane] + step);
        });
    }

    /// One sweep of Jacobi's method. Returns what `measure` makes of each stretch.
    fn relax(&self, unknowns: &mut Unknowns, share: f32, measure: Measure) -> Vec<f32> {
        let Unknowns { given, solution, spare } = unknowns;
        let measures = self.lattice.sweep([spare], 0.2, |first, [out]| {
            self.improve([given, solution], share, first, out);
            measure(out, given.stretch(first))
        });
        std::mem::swap(*solution, *spare);
        measures
    }

    /// Starts from nothing, and is symmetric, as the method of conjugate gradients needs.
    fn cycle(
        &self,
        mut unknowns: Unknowns,
        coarser: &mut [CoarseGrid],
        measure: Measure,
    ) -> Vec<f32> {
        let is_coarsest = coarser.is_empty();
        let share = if is_coarsest { 1.0 } else { RELAXATION[0] };
        let firsts = self.lattice.sweep([unknowns.solution], 0.1, |first, [out]| {
            let [given, inverse] = [unknowns.given, self.inverse].map(|all| all.stretch(first));
            let guess = &mut *out;
            for_lanes!(LANES, |lane| guess[lane] = given[lane] * (inverse[lane] * share));
            if is_coarsest { measure(out, given) } else { 0.0 }
        });
        let [next, rest @ ..] = coarser else { return firsts };
        self.relax(&mut unknowns, RELAXATION[1], UNMEASURED);
        self.lattice.sweep([unknowns.spare], 0.25, |first, [out]| {
            self.residual([unknowns.given, unknowns.solution], first, out);
        });
        restrict(self.lattice, unknowns.spare, &next.lattice, &mut next.given);
        let CoarseGrid { lattice, weights, leak, inverse, given, solution, spare } = next;
        let equation =
            Equation { lattice, weights: weights.each_ref(), leak: *leak, inverse, is_plain: &[] };
        equation.cycle(Unknowns { given, solution, spare }, rest, UNMEASURED);
        prolong(lattice, solution, self, unknowns.solution);
        self.relax(&mut unknowns, RELAXATION[1], UNMEASURED);
        self.relax(&mut unknowns, RELAXATION[0], measure)
    }

    /// Gives the next grid its faces. Each of this one's cells is `width` of the finest.
    fn coarsen(&self, width: f32, coarse: &mut CoarseGrid) {
        let fine = self.lattice;
        let halved_axes = fine.size.iter().filter(|cells| **cells > 1).count();
        coarse.leak = self.leak * (1 << halved_axes) as f32;
        for axis in 0..fine.axes {
            let weights = &**self.weights[axis];
            let across = |turn: usize| Some((axis + turn) % 3).filter(|other| *other < fine.axes);
            let [u, v] = [1, 2].map(|turn| across(turn).map_or(0, |other| fine.strides[other]));
            let counted = if fine.axes == 2 { 0.5 } else { 1.0 };
            // The ghosts' 0 stays where the finest grid has it, just outside the box.
            let at_edge =
                if fine.size[axis] > 1 { (width + 1.0) / (2.0 * width + 1.0) } else { 1.0 };
            let mut faces = coarse.lattice.size.map(|cells| 0..cells);
            faces[axis].end += 1;
            cells_in(faces).for_each(|face| {
                let mut first = face.map(|at| 2 * at);
                first[axis] = first[axis].min(fine.size[axis]);
                let is_edge = first[axis] == 0 || first[axis] == fine.size[axis];
                let parts =
                    [0, u, v, u + v].map(|by| weights[fine.index(first) + by].times(axis, counted));
                let weight = parts.iter().sum::<f32>() * if is_edge { at_edge } else { 0.5 };
                coarse.weights[axis][coarse.lattice.index(face)] = weight;
            });
        }
        invert(&coarse.lattice, coarse.weights.each_ref(), coarse.leak, &mut coarse.inverse);
    }
}

/// Writes an equation's `inverse`.
fn invert<W: Weight>(lattice: &Lattice, weights: [&Field<W>; 3], leak: f32, inverse: &mut Field) {
    lattice.sweep([inverse], 0.5, |first, [out]| {
        let mut sums = [0.0; LANES];
        for (axis, weights) in weights.into_iter().enumerate().take(lattice.axes) {
            let [low, high] = [0, lattice.strides[axis]].map(|by| weights.stretch(first + by));
            let sums = &mut sums;
            for_lanes!(LANES, |lane| sums[lane] +=
                low[lane].times(axis, 1.0) + high[lane].times(axis, 1.0));
        }
        let inverses = &mut sums;
        for_lanes!(LANES, |lane| inverses[lane] =
            when(inverses[lane] > 0.0, (inverses[lane] + leak).recip()));
        lattice.runs(first).for_each(|(lanes, _)| out[lanes.clone()].copy_from_slice(&sums[lanes]));
    });
}

/// Gives an equation's `is_plain`. A thin wall is what parts two cells that both have an equation.
fn plain_stretches(lattice: &Lattice, links: &Links, inverse: &Field) -> Vec<bool> {
    lattice.sweep::<f32, _, 0>([], 0.2, |first, []| {
        let has_wall = |(axis, face): (usize, usize)| {
            let low = inverse.stretch(face - lattice.strides[axis]);
            let high = inverse.stretch(face);
            let links = links.stretch(face);
            let is_shut = move |lane: usize| links[lane] & links::open(axis) == 0;
            lanes_where!(LANES, |lane| is_shut(lane) & (low[lane] > 0.0) & (high[lane] > 0.0)).any()
        };
        let faces = |axis: usize| [(axis, first), (axis, first + lattice.strides[axis])];
        !(0..lattice.axes).flat_map(faces).any(has_wall)
    })
}

/// Gives each coarse cell the sum of the fine ones in it.
fn restrict(fine: &Lattice, values: &Field, coarse: &Lattice, sums: &mut Field) {
    let values = &**values;
    coarse.sweep([sums], 1.0, |first, [out]| {
        widened(inlined!(|_width| {
            for (lanes, cell) in coarse.runs(first) {
                let out = &mut out[lanes];
                let count = out.len();
                out.fill(0.0);
                for plane in 0..fine.axes - 1 {
                    let start = fine.index(cell.map(|at| 2 * at)) + plane * fine.strides[2];
                    let low = values[start..][..2 * count].as_chunks::<2>().0;
                    let high = values[start + fine.strides[1]..][..2 * count].as_chunks::<2>().0;
                    for ((sum, [a, b]), [c, d]) in out.iter_mut().zip(low).zip(high) {
                        *sum += (a + c) + (b + d);
                    }
                }
            }
        }));
    });
}

/// Adds each coarse cell's value to the fine ones in it that have an equation.
fn prolong<W>(coarse: &Lattice, values: &Field, fine: &Equation<W>, sums: &mut Field) {
    let Equation { lattice: fine, inverse, .. } = *fine;
    let values = &**values;
    fine.sweep([sums], 0.2, |first, [out]| {
        let cells = &mut *out;
        widened(inlined!(|_width| {
            for (lanes, cell) in fine.runs(first) {
                let row = &values[coarse.index(cell.map(|at| at / 2))..];
                let (odd, rest) = cells[lanes].split_at_mut(cell[0] % 2);
                odd.iter_mut().for_each(|sum| *sum += row[0]);
                let row = &row[odd.len()..];
                let (pairs, last) = rest.as_chunks_mut::<2>();
                for ([a, b], value) in pairs.iter_mut().zip(row) {
                    *a += value;
                    *b += value;
                }
                last.iter_mut().for_each(|sum| *sum += row[pairs.len()]);
            }
        }));
        let inverse = inverse.stretch(first);
        for_lanes!(LANES, |lane| out[lane] = when(inverse[lane] > 0.0, out[lane]));
    });
}

/// Each with half the cells of the last along each axis, down to one cell.
fn coarser_lattices(lattice: &Lattice) -> impl Iterator<Item = Lattice> {
    let next = |fine: &Lattice| (fine.cell_count() > 1).then(|| fine.halved());
    std::iter::successors(next(lattice), next)
}

impl Multigrid {
    pub fn bytes(lattice: &Lattice) -> usize {
        let coarse: usize = coarser_lattices(lattice).map(|own| 7 * own.len()).sum();
        (lattice.len() + coarse).saturating_mul(size_of::<f32>())
    }

    pub fn new(lattice: Lattice) -> Self {
        let grid = |lattice: Lattice| CoarseGrid {
            lattice,
            weights: [(); 3].map(|()| lattice.field()),
            leak: 0.0,
            inverse: lattice.field(),
            given: lattice.field(),
            solution: lattice.field(),
            spare: lattice.field(),
        };
        Self {
            lattice,
            inverse: lattice.field(),
            is_plain: Vec::new(),
            coarse: coarser_lattices(&lattice).map(grid).collect(),
        }
    }

    /// A hundredth of what the box's longest wave weighs.
    fn leak(&self) -> f32 {
        0.1 / square(self.lattice.size.into_iter().max().unwrap_or(1) as f32)
    }

    fn finest<'a>(&'a self, links: &'a Links) -> Equation<'a, u16> {
        Equation {
            lattice: &self.lattice,
            weights: [links; 3],
            leak: self.leak(),
            inverse: &self.inverse,
            is_plain: &self.is_plain,
        }
    }

    /// Sets the equation up for other links.
    pub fn rebuild(&mut self, links: &Links) {
        invert(&self.lattice, [links; 3], self.leak(), &mut self.inverse);
        self.is_plain = plain_stretches(&self.lattice, links, &self.inverse);
        let mut grids = std::mem::take(&mut self.coarse);
        for level in 0..grids.len() {
            let (finer, rest) = grids.split_at_mut(level);
            let width = (1 << level) as f32;
            match finer.last() {
                None => self.finest(links).coarsen(width, &mut rest[0]),
                Some(CoarseGrid { lattice, weights, leak, inverse, .. }) => {
                    let equation = Equation {
                        lattice,
                        weights: weights.each_ref(),
                        leak: *leak,
                        inverse,
                        is_plain: &[],
                    };
                    equation.coarsen(width, &mut rest[0]);
                }
            }
        }
        self.coarse = grids;
    }

    /// Positive for the cells that have an equation, and else 0.
    pub fn solved_cells(&self) -> &Field {
        &self.inverse
    }

    /// Writes the left side of the finest equation for a stretch of `values`.
    pub fn apply(&self, links: &Links, values: &Field, first: usize, out: &mut Stretch) {
        self.finest(links).apply(values, first, out);
    }

    /// Solves it roughly, and returns the sum of the solution times what was given.
    pub fn cycle(&mut self, links: &Links, unknowns: Unknowns) -> f64 {
        let mut grids = std::mem::take(&mut self.coarse);
        let products = self.finest(links).cycle(unknowns, &mut grids, dot);
        self.coarse = grids;
        lattice::total(products)
    }
}
