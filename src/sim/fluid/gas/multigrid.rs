//! The pressure's equation on ever coarser grids, and the V-cycle that roughly solves it.
//!
//! For each cell, the sum over its faces of `weight × (own − neighbour's)`, plus `leak × own`, is
//! given. Ghosts are 0. The small leak gives a solution to air that is shut in and made to grow.

use bytemuck::Pod;

use super::links::{self, Links};
use crate::base::lanes::{LANES, for_lanes, inlined, widened};
use crate::base::maths::{square, when};
use crate::sim::air::lattice::{self, Field, Lattice, Stretch, cells_in, dot};

/// The shares of its error that each sweep takes from a cell. The two together damp every wave
/// that is too short for the next grid to a third or less.
const RELAXATION: [f32; 2] = [0.57, 1.55];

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

    /// One sweep of Jacobi's method.
    fn relax(&self, unknowns: &mut Unknowns, share: f32) {
        let Unknowns { given, solution, spare } = unknowns;
        self.lattice.sweep([spare], 0.25, |first, [out]| {
            self.apply(solution, first, out);
            let [given, own, inverse] =
                [*given, solution, self.inverse].map(|all| all.stretch(first));
            for_lanes!(LANES, |lane| {
                let step = (given[lane] - out[lane]) * (inverse[lane] * share);
                out[lane] = when(inverse[lane] > 0.0, own[lane] + step);
            });
        });
        std::mem::swap(*solution, *spare);
    }

    /// Starts from nothing, and is symmetric, as the method of conjugate gradients needs.
    fn cycle(&self, mut unknowns: Unknowns, coarser: &mut [CoarseGrid]) {
        let share = if coarser.is_empty() { 1.0 } else { RELAXATION[0] };
        self.lattice.sweep([unknowns.solution], 0.1, |first, [out]| {
            let [given, inverse] = [unknowns.given, self.inverse].map(|all| all.stretch(first));
            for_lanes!(LANES, |lane| out[lane] = given[lane] * (inverse[lane] * share));
        });
        let [next, rest @ ..] = coarser else { return };
        self.relax(&mut unknowns, RELAXATION[1]);
        self.lattice.sweep([unknowns.spare], 0.25, |first, [out]| {
            self.apply(unknowns.solution, first, out);
            let given = unknowns.given.stretch(first);
            for_lanes!(LANES, |lane| out[lane] = given[lane] - out[lane]);
        });
        restrict(self.lattice, unknowns.spare, &next.lattice, &mut next.given);
        let CoarseGrid { lattice, weights, leak, inverse, given, solution, spare } = next;
        let equation = Equation { lattice, weights: weights.each_ref(), leak: *leak, inverse };
        equation.cycle(Unknowns { given, solution, spare }, rest);
        prolong(lattice, solution, self.lattice, unknowns.solution);
        self.relax(&mut unknowns, RELAXATION[1]);
        self.relax(&mut unknowns, RELAXATION[0]);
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

/// Adds each coarse cell's value to the fine ones in it.
fn prolong(coarse: &Lattice, values: &Field, fine: &Lattice, sums: &mut Field) {
    let values = &**values;
    fine.sweep([sums], 0.2, |first, [out]| {
        widened(inlined!(|_width| {
            for (lanes, cell) in fine.runs(first) {
                let row = &values[coarse.index(cell.map(|at| at / 2))..];
                let (odd, rest) = out[lanes].split_at_mut(cell[0] % 2);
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
        }
    }

    /// Sets the equation up for other links.
    pub fn rebuild(&mut self, links: &Links) {
        invert(&self.lattice, [links; 3], self.leak(), &mut self.inverse);
        let mut grids = std::mem::take(&mut self.coarse);
        for level in 0..grids.len() {
            let (finer, rest) = grids.split_at_mut(level);
            let width = (1 << level) as f32;
            match finer.last() {
                None => self.finest(links).coarsen(width, &mut rest[0]),
                Some(CoarseGrid { lattice, weights, leak, inverse, .. }) => {
                    let equation =
                        Equation { lattice, weights: weights.each_ref(), leak: *leak, inverse };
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
    pub fn cycle(&mut self, links: &Links, Unknowns { given, solution, spare }: Unknowns) -> f64 {
        let mut grids = std::mem::take(&mut self.coarse);
        self.finest(links).cycle(Unknowns { given, solution, spare }, &mut grids);
        self.coarse = grids;
        lattice::total(
            self.lattice.sweep([solution], 0.1, |first, [own]| dot(own, given.stretch(first))),
        )
    }
}
