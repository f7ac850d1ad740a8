//! Carries the amounts and the velocity along the flow, one axis at a time.
//!
//! What crosses a face is taken from a parabola through three cells, and is limited so that no new
//! peak can form (Leonard's QUICKEST, with a monotonised limiter). What leaves one cell enters the
//! next, so an amount is kept. Nothing moves more than a cell at once, so fast air takes substeps.

use std::hint::select_unpredictable;

use dps_common::budget::Budget;

use super::links::{self, Links};
use crate::base::error::Result;
use crate::base::lanes::{LANES, for_lanes};
use crate::base::maths::{max, min, when};
use crate::sim::air::Air;
use crate::sim::air::lattice::{self, Field, Lattice, Stretch};

/// The cells that the fastest air may cross in a substep.
const COURANT: f32 = 0.95;
/// Air that would need more is carried less far than it should be.
const MOST_SUBSTEPS: f32 = 24.0;

/// What is carried.
#[derive(Clone, Copy)]
enum Load<'a> {
    /// It thins out where the air spreads, by this share in a substep.
    Amount(&'a Field),
    /// The speed along an axis.
    Speed(usize),
}

/// A flow that stays as it is for a whole step.
struct Carrier<'a> {
    lattice: &'a Lattice,
    links: &'a Links,
    velocity: &'a [Field],
    /// The seconds of a substep.
    dt: f32,
}

/// What the value at a face has over that of the cell upstream. `rise` is the step across the face,
/// and `before` the step across the next face upstream.
#[inline(always)]
fn correction(rise: f32, before: f32, courant: f32) -> f32 {
    let fitted = ((rise + rise + before) + courant * (before - rise)) * (1.0 / 6.0);
    let least = min(min(rise, before), fitted);
    let most = max(max(rise, before), fitted);
    (1.0 - courant) * (max(least, 0.0) + min(most, 0.0))
}

/// The value that crosses the face between two cells. `steps` are those across the face before it,
/// itself, and the face after it.
#[inline(always)]
fn at_face([low, high]: [f32; 2], steps: [f32; 3], courant: f32) -> f32 {
    let is_forward = courant > 0.0;
    // A branch would take the loads with it, and not every processor can load some lanes alone.
    let upstream = select_unpredictable(is_forward, steps[0], steps[2]);
    let extra = correction(steps[1], upstream, courant.abs());
    select_unpredictable(is_forward, low + extra, high - extra)
}

impl Carrier<'_> {
    /// Writes a stretch of `from`, carried along one axis. `base` is what the air holds that this
    /// axis brings together or draws apart, and that the other axes will make up for.
    #[inline(never)]
    fn along(
        &self,
        axis: usize,
        load: Load,
        from: &Field,
        base: &Stretch,
        first: usize,
        out: &mut Stretch,
    ) {
        let stride = self.lattice.strides[axis];
        let (link, kept, beside) = match load {
            Load::Amount(_) => (links::open(axis), links::AIR, 0),
            Load::Speed(own) => {
                (links::joined(own, axis), links::open(own), self.lattice.strides[own])
            }
        };
        let values = [0, 1, 2, 3, 4].map(|at| from.stretch(first + at * stride - 2 * stride));
        let is_empty = |stretch: &Stretch| lattice::peak(stretch) == 0.0;
        if matches!(load, Load::Amount(_))
            && is_empty(base)
            && values[1..4].iter().copied().all(is_empty)
        {
            return out.fill(0.0);
        }
        let [q0, q1, q2, q3, q4] = values;
        let [l0, l1, l2, l3] =
            [0, 1, 2, 3].map(|at| self.links.stretch(first + at * stride - stride));
        let flow = &self.velocity[axis];
        let [low_a, low_b] = [first, first - beside].map(|at| flow.stretch(at));
        let [high_a, high_b] = [first, first - beside].map(|at| flow.stretch(at + stride));
        let half_dt = self.dt / 2.0;
        for_lanes!(LANES, |lane| {
            let is_low_open = l1[lane] & link != 0;
            let is_high_open = l2[lane] & link != 0;
            let a = when(l0[lane] & link != 0, q1[lane] - q0[lane]);
            let b = when(is_low_open, q2[lane] - q1[lane]);
            let c = when(is_high_open, q3[lane] - q2[lane]);
            let d = when(l3[lane] & link != 0, q4[lane] - q3[lane]);
            let low = when(is_low_open, (low_a[lane] + low_b[lane]) * half_dt);
            let high = when(is_high_open, (high_a[lane] + high_b[lane]) * half_dt);
            let gained = low * (at_face([q1[lane], q2[lane]], [a, b, c], low) - base[lane]);
            let lost = high * (at_face([q2[lane], q3[lane]], [b, c, d], high) - base[lane]);
            out[lane] = when(l1[lane] & kept != 0, q2[lane] + (gained - lost));
        });
    }

    /// Carries a field for a substep, from `from` to `to`.
    fn carry(&self, load: Load, from: &Field, to: &mut Field, spare: &mut Field) {
        let pass = |axis: usize, source: &Field, target: &mut Field| {
            self.lattice.sweep([target], 0.4, |first, [out]| {
                let Load::Amount(spread) = load else {
                    return self.along(axis, load, source, source.stretch(first), first, out);
                };
                let base = from.stretch(first);
                self.along(axis, load, source, base, first, out);
                if axis == 0 {
                    let spread = spread.stretch(first);
                    for_lanes!(LANES, |lane| out[lane] =
                        max(out[lane] - base[lane] * spread[lane], 0.0));
                }
            });
        };
        if self.lattice.axes == 3 {
            pass(2, from, to);
            pass(1, to, spare);
        } else {
            pass(1, from, spare);
        }
        pass(0, spare, to);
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
    let fastest = air.velocity.iter().map(|field| lattice.peak(field)).fold(0.0, f32::max);
    if fastest == 0.0 {
        return Ok(());
    }
    let substeps = (fastest * dt / COURANT).ceil().clamp(1.0, MOST_SUBSTEPS);
    let dt = (dt / substeps).min(COURANT / fastest);
    let carrier = Carrier { lattice, links, velocity: &air.velocity, dt };
    let [next, spare, results @ ..] = scratch;

    let spread = &mut results[0];
    lattice.sweep([spread], 0.15, |first, [out]| spreading(lattice, &air.velocity, dt, first, out));
    for amount in air.amounts.iter_mut().filter(|amount| lattice.peak(amount) > 0.0) {
        for _ in 0..substeps as usize {
            budget.check()?;
            carrier.carry(Load::Amount(spread), amount, next, spare);
            std::mem::swap(amount, next);
        }
    }

    for (axis, (speeds, result)) in air.velocity.iter().zip(&mut *results).enumerate() {
        for substep in 0..substeps as usize {
            budget.check()?;
            carrier.carry(
                Load::Speed(axis),
                if substep == 0 { speeds } else { result },
                next,
                spare,
            );
            std::mem::swap(result, next);
        }
    }
    air.velocity.swap_with_slice(&mut results[..lattice.axes]);
    Ok(())
}
