//! Carries the amounts and the velocity along the flow, one axis at a time. Nothing moves more than
//! a cell at once, so fast air takes substeps.

use dps_common::budget::Budget;

use super::links::Links;
use super::transport::{COURANT, Transport};
use crate::base::error::Result;
use crate::base::lanes::{LANES, for_lanes};
use crate::base::maths::max;
use crate::sim::air::Air;
use crate::sim::air::lattice::{self, Field, Lattice, Stretch};

/// Air that would need more is carried less far than it should be.
const MOST_SUBSTEPS: f32 = 24.0;

/// Of a list by stretch, the entries of those that the [`LANES`] indexes from `first` on lie in.
fn overlapped<'a, T>(lattice: &Lattice, by_stretch: &'a [T], first: usize) -> &'a [T] {
    let [start, end] =
        [first, first + LANES].map(|index| index.saturating_sub(lattice.body().start));
    &by_stretch[(start / LANES).min(by_stretch.len())..end.div_ceil(LANES).min(by_stretch.len())]
}

/// A flow that stays as it is for a whole step.
struct Flow<'a> {
    lattice: &'a Lattice,
    links: &'a Links,
    velocity: &'a [Field],
    /// For each axis, the greatest speed in each stretch.
    peaks: &'a [Vec<f32>],
    substeps: usize,
    seconds: f32,
    budget: &'a Budget,
}

/// A field that is 0 in most of a box.
struct Patchy<'a> {
    field: &'a mut Field,
    /// By stretch: false only if all of it is 0.
    is_used: Vec<bool>,
}

impl<'a> Patchy<'a> {
    fn unknown(lattice: &Lattice, field: &'a mut Field) -> Self {
        Self { field, is_used: vec![true; lattice.body().len() / LANES] }
    }

    fn surveyed(lattice: &Lattice, field: &'a mut Field) -> Self {
        let is_used = lattice.sweep([field], 0.05, |_, [own]| lattice::peak(own) > 0.0);
        Self { field, is_used }
    }

    /// Whether any of the [`LANES`] indexes from `first` on may have something.
    fn may_have(&self, lattice: &Lattice, first: usize) -> bool {
        overlapped(lattice, &self.is_used, first).contains(&true)
    }

    fn trade(&mut self, other: &mut Self) {
        std::mem::swap(self.field, other.field);
        std::mem::swap(&mut self.is_used, &mut other.is_used);
    }
}

impl Flow<'_> {
    /// One substep of an amount along one axis. After the last axis, it thins out by the share by
    /// which the air has `spread`.
    fn pass(&self, axis: usize, [base, from]: [&Patchy; 2], to: &mut Patchy, spread: &Field) {
        let Self { lattice, links, velocity, .. } = *self;
        let dt = self.seconds / self.substeps as f32;
        let transport = Transport::of_amount((lattice, links), velocity, axis, dt);
        let stride = lattice.strides[axis];
        let was_used = &to.is_used;
        to.is_used = lattice.sweep([to.field], 0.2, |first, [out]| {
            let near = [first - stride, first, first + stride];
            if !base.may_have(lattice, first) && !near.iter().any(|at| from.may_have(lattice, *at))
            {
                if was_used[(first - lattice.body().start) / LANES] {
                    out.fill(0.0);
                }
                return false;
            }
            let base = base.field.stretch(first);
            transport.carry(from.field, base, first, out);
            if axis == 0 {
                let spread = spread.stretch(first);
                let out = &mut *out;
                for_lanes!(LANES, |lane| out[lane] =
                    max(out[lane] - base[lane] * spread[lane], 0.0));
            }
            lattice::peak(out) > 0.0
        });
    }

    /// All axes take the same substeps, as each makes up for what the others have squeezed.
    fn carry_amounts(
        &self,
        amounts: &mut [Field],
        [next, spare, spread]: [&mut Field; 3],
    ) -> Result<()> {
        let lattice = self.lattice;
        let dt = self.seconds / self.substeps as f32;
        lattice.sweep([spread], 0.15, |first, [out]| {
            spreading(lattice, self.velocity, dt, first, out)
        });
        let next = &mut Patchy::unknown(lattice, next);
        let spare = &mut Patchy::unknown(lattice, spare);
        for amount in amounts {
            let amount = &mut Patchy::surveyed(lattice, amount);
            if !amount.is_used.contains(&true) {
                continue;
            }
            for _ in 0..self.substeps {
                self.budget.check()?;
                if lattice.axes == 3 {
                    self.pass(2, [amount, amount], next, spread);
                    self.pass(1, [amount, next], spare, spread);
                } else {
                    self.pass(1, [amount, amount], spare, spread);
                }
                self.pass(0, [amount, spare], next, spread);
                amount.trade(next);
            }
        }
        Ok(())
    }

    /// Writes the speeds along the axis `own`, carried. The first pass along each axis takes all the air
    /// up to a cell on its way, so later ones have work only where it is fast.
    fn carry_speed(&self, own: usize, result: &mut Field, next: &mut Field) -> Result<()> {
        let Self { lattice, links, velocity, peaks, seconds, .. } = *self;
        let mut has_begun = false;
        for earlier in 0..self.substeps {
            let is_unfinished = |peak: &f32| peak * seconds > earlier as f32 * COURANT;
            for axis in (0..lattice.axes).rev() {
                if !peaks[axis].iter().any(is_unfinished) {
                    continue;
                }
                self.budget.check()?;
                let transport =
                    Transport::of_speed(own, (lattice, links), velocity, axis, (seconds, earlier));
                let has_work =
                    |first| overlapped(lattice, &peaks[axis], first).iter().any(is_unfinished);
                let from = if has_begun { &*result } else { &velocity[own] };
                lattice.sweep([next], 0.3, |first, [out]| {
                    if transport.flow_for(first).into_iter().any(has_work) {
                        transport.carry(from, from.stretch(first), first, out);
                    } else {
                        *out = *from.stretch(first);
                    }
                });
                std::mem::swap(result, next);
                has_begun = true;
            }
        }
        Ok(())
    }
}

/// Writes the rate at which the air in each cell of a stretch spreads, times a factor.
pub fn spreading(
    lattice: &Lattice,
    velocity: &[Field],
    factor: f32,
    first: usize,
    out: &mut Stretch,
) {
    let ends =
        |axis: usize| [0, lattice.strides[axis]].map(|by| velocity[axis].stretch(first + by));
    let [left, right] = ends(0);
    let [below, above] = ends(1);
    let [back, front] = if lattice.axes == 3 { ends(2) } else { [left; 2] };
    for_lanes!(LANES, |lane| {
        let sum =
            (right[lane] - left[lane]) + (above[lane] - below[lane]) + (front[lane] - back[lane]);
        out[lane] = sum * factor;
    });
}

pub fn advect(
    air: &mut Air,
    links: &Links,
    scratch: &mut [Field; 5],
    dt: f32,
    budget: &Budget,
) -> Result<()> {
    let lattice = &air.grid.lattice;
    let survey = |speeds| lattice.sweep([speeds], 0.05, |_, [own]| lattice::peak(own));
    let peaks: Vec<_> = air.velocity.iter_mut().map(survey).collect();
    let fastest = peaks.iter().flatten().copied().fold(0.0, f32::max);
    if fastest * dt == 0.0 {
        return Ok(());
    }
    let substeps = (fastest * dt / COURANT).ceil().clamp(1.0, MOST_SUBSTEPS);
    let flow = Flow {
        lattice,
        links,
        velocity: &air.velocity,
        peaks: &peaks,
        substeps: substeps as usize,
        seconds: dt.min(COURANT * substeps / fastest),
        budget,
    };

    let [next, spare, results @ ..] = scratch;
    flow.carry_amounts(&mut air.amounts, [next, spare, &mut results[0]])?;
    for (axis, result) in results[..lattice.axes].iter_mut().enumerate() {
        flow.carry_speed(axis, result, next)?;
    }
    air.velocity.swap_with_slice(&mut results[..lattice.axes]);
    Ok(())
}
