//! Takes from the velocity what would compress the air. The pressure is found by conjugate
//! gradients, with a multigrid cycle in each round, starting from that of the last step.

use dps_common::budget::Budget;

use super::advect::spreading;
use super::links::{self, Links};
use super::multigrid::{Multigrid, Unknowns};
use crate::base::error::Result;
use crate::base::lanes::{LANES, for_lanes};
use crate::base::maths::{clamp, square, when};
use crate::sim::air::Air;
use crate::sim::air::lattice::{Field, dot, total};

/// The share of the step's compression that may be left, to be taken up by the next.
const TOLERANCE: f64 = 0.04;
const MOST_ROUNDS: usize = 12;
/// A sum of squares below this is rounding.
const NOTHING: f64 = 1e-12;

/// `scratch[0]` has the rate at which each cell is to grow. No speed ends above `fastest`.
pub fn project(
    air: &mut Air,
    (links, multigrid): (&Links, &mut Multigrid),
    scratch: &mut [Field; 5],
    fastest: f32,
    budget: &Budget,
) -> Result<()> {
    let lattice = air.grid.lattice;
    let [given, residual, ..] = scratch;
    let sums = lattice.sweep([given, residual], 0.55, |first, [given, residual]| {
        spreading(&lattice, &air.velocity, 1.0, first, residual);
        let solved = multigrid.solved_cells().stretch(first);
        let (lacking, spread) = (&mut *given, &*residual);
        for_lanes!(LANES, |lane| lacking[lane] =
            when(solved[lane] > 0.0, lacking[lane] - spread[lane]));

        multigrid.apply(links, &air.pressure, first, residual);
        let (left, lacking) = (&mut *residual, &*given);
        for_lanes!(LANES, |lane| left[lane] = lacking[lane] - left[lane]);
        [dot(given, given), dot(residual, residual)]
    });
    let [wanted, left] = [0, 1].map(|which| total(sums.iter().map(|sum| sum[which]).collect()));
    if wanted < NOTHING {
        air.pressure.fill(0.0);
        return Ok(());
    }
    let is_good_start = left < 4.0 * wanted;
    if !is_good_start {
        air.pressure.fill(0.0);
        scratch.swap(0, 1);
    }
    solve(air, (links, multigrid), scratch, wanted, budget)?;

    for (axis, speeds) in air.velocity.iter_mut().enumerate() {
        lattice.sweep([speeds], 0.15, |first, [out]| {
            let [low, high] = [lattice.strides[axis], 0].map(|by| air.pressure.stretch(first - by));
            let links = links.stretch(first);
            for_lanes!(LANES, |lane| {
                let push = when(links[lane] & links::open(axis) != 0, low[lane] - high[lane]);
                out[lane] = clamp(out[lane] + push, -fastest, fastest);
            });
        });
    }
    Ok(())
}

/// `scratch[1]` has what the pressure so far leaves of the right side, and `wanted` is the sum of that
/// side's squares.
fn solve(
    Air { grid, pressure, .. }: &mut Air,
    (links, multigrid): (&Links, &mut Multigrid),
    [_, residual, estimate, direction, spare]: &mut [Field; 5],
    wanted: f64,
    budget: &Budget,
) -> Result<()> {
    let lattice = grid.lattice;
    let mut last_energy = None;
    for _ in 0..MOST_ROUNDS {
        budget.check()?;
        let energy =
            multigrid.cycle(links, Unknowns { given: residual, solution: estimate, spare });
        match last_energy.replace(energy) {
            None => std::mem::swap(direction, estimate),
            Some(last) => {
                let kept = (energy / last) as f32;
                lattice.sweep([direction], 0.1, |first, [out]| {
                    let estimate = estimate.stretch(first);
                    for_lanes!(LANES, |lane| out[lane] = estimate[lane] + out[lane] * kept);
                });
            }
        }
        let curvature = total(lattice.sweep([spare], 0.3, |first, [out]| {
            multigrid.apply(links, direction, first, out);
            dot(out, direction.stretch(first))
        }));
        let length = (energy / curvature) as f32;
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        let left =
            total(lattice.sweep([pressure, residual], 0.25, |first, [pressure, residual]| {
                let [direction, change] = [&*direction, spare].map(|all| all.stretch(first));
                for_lanes!(LANES, |lane| pressure[lane] += direction[lane] * length);
                let left = &mut *residual;
                for_lanes!(LANES, |lane| left[lane] -= change[lane] * length);
                dot(residual, residual)
            }));
        if left < square(TOLERANCE) * wanted {
            break;
        }
    }
    Ok(())
}
