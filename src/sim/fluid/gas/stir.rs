//! What changes the velocity beside the pressure: eddies, forces, buoyancy, the air outside, and
//! viscosity.

use std::f32::consts::PI;
use std::sync::Arc;

use dps_common::budget::Budget;
use glam::Vec3;

use super::links::{self, Links};
use super::settings::GasSettings;
use crate::base::error::Result;
use crate::base::lanes::{LANES, Mask, for_lanes};
use crate::base::maths::{self, clamp, square, when};
use crate::sim::air::lattice::{Field, ZEROS, cells_in};
use crate::sim::air::{Air, HEAT, SMOKE};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;

/// With a `swirl` of 1, an eddy gains so many cells a second, each second, for each radian a
/// second that it turns at.
const CONFINEMENT: f32 = 3.0;
/// A speed below this many cells a second is on its way to the denormal numbers, which are slow.
const STILL: f32 = 1e-9;
/// Of viscosity's sweeps. Longer cycles would lose too much to rounding.
const LONGEST_CYCLE: usize = 8;
const MOST_CYCLES: f32 = 64.0;

/// Writes the kick at each cell's centre that keeps eddies turning, as the grid would wear them
/// away. This is Fedkiw's vorticity confinement.
pub fn confine(
    air: &Air,
    links: &Links,
    [x, y, z, strengths, _]: &mut [Field; 5],
    swirl: f32,
    dt: f32,
) {
    let lattice = &air.grid.lattice;
    let strides = lattice.strides;
    lattice.sweep([&mut *x, y, z, strengths], 0.6, |first, [x, y, z, strengths]| {
        let links = links.stretch(first);
        // Four times the slope of one speed along another axis.
        let slope = |speed: usize, along: usize| {
            let faces =
                |at: usize| [0, strides[speed]].map(|by| air.velocity[speed].stretch(at + by));
            let [a, b] = faces(first + strides[along]);
            let [c, d] = faces(first - strides[along]);
            #[inline(always)]
            move |lane: usize| (a[lane] + b[lane]) - (c[lane] + d[lane])
        };
        for (axis, out) in [&mut *x, y, z].into_iter().enumerate() {
            if axis < 2 && lattice.axes == 2 {
                out.fill(0.0);
                continue;
            }
            let [u, v] = [1, 2].map(|turn| (axis + turn) % 3);
            let gained = slope(v, u);
            let lost = slope(u, v);
            for_lanes!(LANES, |lane| out[lane] =
                when(links[lane] & links::CLEAR != 0, (gained(lane) - lost(lane)) * 0.25));
        }
        for_lanes!(LANES, |lane| strengths[lane] = Vec3::new(x[lane], y[lane], z[lane]).length());
    });
    let gain = (CONFINEMENT * swirl * dt).min(1.0);
    lattice.sweep([x, y, z], 0.5, |first, [x, y, z]| {
        let around = |axis: usize| {
            [first - strides[axis], first + strides[axis]].map(|at| strengths.stretch(at))
        };
        let [left, right] = around(0);
        let [below, above] = around(1);
        let [back, front] = if lattice.axes == 3 { around(2) } else { [ZEROS; 2] };
        for_lanes!(LANES, |lane| {
            let inward = Vec3::new(
                right[lane] - left[lane],
                above[lane] - below[lane],
                front[lane] - back[lane],
            );
            let scale = gain / (inward.length_squared() + 1e-6).sqrt();
            let kick = inward.cross(Vec3::new(x[lane], y[lane], z[lane])) * scale;
            x[lane] = kick.x;
            y[lane] = kick.y;
            z[lane] = kick.z;
        });
    });
}

thread_local! {
    static PROBES: std::cell::RefCell<Box<Block>> = probes().into();
}

/// A block of particles of mass 1, for forces to act on in the air's place.
pub fn probes() -> Box<Block> {
    let mut block = Block::new(&Budget::unlimited());
    block.columns = Attribute::COLUMNS.map(|attribute| Column::Same(attribute.default()));
    block.len = LANES;
    block.held = LANES;
    block.living = Mask::first(LANES);
    block
}

/// Adds what `forces` would do to a particle at each cell's centre to the kicks there.
pub fn add_forces(air: &Air, [x, y, z, ..]: &mut [Field; 5], forces: &(dyn Fn(&mut Block) + Sync)) {
    let grid = &air.grid;
    let lattice = &grid.lattice;
    let width = grid.cell;
    lattice.sweep([x, y, z], 3.0, |first, kicks| {
        PROBES.with_borrow_mut(|block| {
            let places = &mut block.motion.position.0;
            places.iter_mut().for_each(|axis| axis.fill(0.0));
            for (lanes, cell) in lattice.runs(first) {
                let start = grid.center(cell);
                for (count, x) in (0..).zip(&mut places[0][lanes.clone()]) {
                    *x = start.x + count as f32 * width;
                }
                places[1][lanes.clone()].fill(start.y);
                places[2][lanes].fill(start.z);
            }
            for (axis, out) in block.motion.velocity.0.iter_mut().enumerate() {
                let faces = |field: &'_ Field| {
                    [0, lattice.strides[axis]].map(|by| *field.stretch(first + by))
                };
                let [low, high] = &air.velocity.get(axis).map_or([*ZEROS; 2], faces);
                for_lanes!(LANES, |lane| out[lane] = (low[lane] + high[lane]) * (width / 2.0));
            }
            let before = block.motion.velocity;
            forces(block);
            for ((kicks, after), before) in
                kicks.into_iter().zip(&block.motion.velocity.0).zip(&before.0)
            {
                for_lanes!(LANES, |lane| kicks[lane] += (after[lane] - before[lane]) / width);
            }
        });
    });
}

/// Gives each open face the kicks of its two cells, and their buoyancy. It stops the others.
pub fn accelerate(
    air: &mut Air,
    links: &Links,
    kicks: Option<&[Field]>,
    settings: &GasSettings,
    (dt, fastest): (f32, f32),
) {
    let lattice = air.grid.lattice;
    for (axis, speeds) in air.velocity.iter_mut().enumerate() {
        let per_amount = |rate: f32| when(axis == 1, clamp(rate * dt / air.grid.cell, -1e30, 1e30));
        let [lift, sag] = [settings.buoyancy, settings.weight].map(per_amount);
        lattice.sweep([speeds], 0.25, |first, [out]| {
            let sides = [first - lattice.strides[axis], first];
            let [low, high] = sides.map(|at| links.stretch(at));
            let [kick_low, kick_high] =
                sides.map(|at| kicks.map_or(ZEROS, |all| all[axis].stretch(at)));
            let amount = |which: usize| {
                sides.map(|at| if axis == 1 { air.amounts[which].stretch(at) } else { ZEROS })
            };
            let [heat_low, heat_high] = amount(HEAT);
            let [smoke_low, smoke_high] = amount(SMOKE);
            for_lanes!(LANES, |lane| {
                let has_low = low[lane] & links::AIR != 0;
                let has_high = high[lane] & links::AIR != 0;
                let kicks = when(has_low, kick_low[lane]) + when(has_high, kick_high[lane]);
                let lifted = (heat_low[lane] + heat_high[lane]) * lift
                    - (smoke_low[lane] + smoke_high[lane]) * sag;
                let speed =
                    out[lane] + (kicks + lifted) * if has_low & has_high { 0.5 } else { 1.0 };
                // What is not a number fails this test too.
                let counts = (high[lane] & links::open(axis) != 0) & (speed.abs() > STILL);
                out[lane] = when(counts, clamp(speed, -fastest, fastest));
            });
        });
    }
}

/// Air that comes in brings the velocity of the air outside. Without that, a box would act as a
/// chimney, and any draught through it would feed itself.
pub fn let_in(air: &mut Air, links: &Links, (dt, fastest): (f32, f32)) {
    let lattice = air.grid.lattice;
    let breeze = (air.breeze / air.grid.cell).map(|speed| clamp(speed, -fastest, fastest));
    for axis in 0..lattice.axes {
        for (at, inward) in [(0, 1.0), (lattice.size[axis], -1.0)] {
            let mut side = lattice.size.map(|cells| 0..cells);
            side[axis] = at..at + 1;
            let inner = if at == 0 { 0 } else { lattice.strides[axis] };
            cells_in(side).for_each(|cell| {
                let face = lattice.index(cell);
                let entered = air.velocity[axis][face] * inward * dt;
                for (own, speeds) in air.velocity.iter_mut().enumerate().filter(|_| entered > 0.0) {
                    // Through the face, this is Bernoulli's drop in pressure.
                    let (index, share) =
                        if own == axis { (face, entered / 2.0) } else { (face - inner, entered) };
                    let share = when(links[index] & links::open(own) != 0, share / (1.0 + share));
                    speeds[index] += (breeze[own] - speeds[index]) * share;
                }
            });
        }
    }
}

/// Evens the velocity out. `amount` is the viscosity times the step, in square cells.
///
/// A cycle of n sweeps, some longer than would be stable alone, covers (n² + n) / 3 times the longest
/// stable one. This is Weickert's fast explicit diffusion.
pub fn diffuse(
    air: &mut Air,
    links: &Links,
    spare: &mut Field,
    amount: f32,
    budget: &Arc<Budget>,
) -> Result<()> {
    let lattice = air.grid.lattice;
    let stable = 0.45 / lattice.axes as f32;
    let covered = |sweeps: usize| stable * (sweeps * sweeps + sweeps) as f32 / 3.0;
    let cycles = (amount / covered(LONGEST_CYCLE)).ceil().clamp(1.0, MOST_CYCLES);
    let each = (amount / cycles).min(covered(LONGEST_CYCLE));
    let sweeps =
        (1..LONGEST_CYCLE).find(|sweeps| covered(*sweeps) >= each).unwrap_or(LONGEST_CYCLE);
    for sweep in (0..cycles as usize).flat_map(|_| (0..sweeps).rev()) {
        budget.check()?;
        let angle = PI * (2 * sweep + 1) as f32 / (4 * sweeps + 2) as f32;
        let share = stable / (2.0 * square(maths::cos(angle))) * (each / covered(sweeps));
        for (speed, speeds) in air.velocity.iter_mut().enumerate() {
            lattice.sweep([spare], 0.3, |first, [out]| {
                let own = speeds.stretch(first);
                *out = *own;
                for along in 0..lattice.axes {
                    let stride = lattice.strides[along];
                    let [low, high] = [first - stride, first + stride].map(|at| speeds.stretch(at));
                    let [here, next] = [first, first + stride].map(|at| links.stretch(at));
                    let link = links::joined(speed, along);
                    let out = &mut *out;
                    for_lanes!(LANES, |lane| {
                        let from_low = when(here[lane] & link != 0, low[lane] - own[lane]);
                        let from_high = when(next[lane] & link != 0, high[lane] - own[lane]);
                        out[lane] += when(
                            here[lane] & links::open(speed) != 0,
                            (from_low + from_high) * share,
                        );
                    });
                }
            });
            std::mem::swap(speeds, spare);
        }
    }
    Ok(())
}
