//! A kernel's way to the sparse attributes. It works with the present tilts, and blocks store those
//! at age 0.

use crate::base::lanes::{Lanes, for_lanes, padded};
use crate::base::maths::max;
use crate::sim::storage::block::Block;
use crate::sim::storage::sparse::Sparse;

/// Adds `sign` times what each particle has tumbled in its life to a tilt.
fn add_tumbled(
    tilts: &mut Lanes,
    rates: &Lanes,
    sign: f64,
    births: &Lanes<f64>,
    clock: f64,
    count: usize,
) {
    for_lanes!(count, |lane| tilts[lane] =
        (f64::from(tilts[lane]) + sign * f64::from(rates[lane]) * (clock - births[lane])) as f32);
}

pub fn read(which: Sparse, block: &Block, clock: f64, out: &mut Lanes) {
    let count = padded(block.len);
    match block.sparse.same(which) {
        Some(value) => out[..count].fill(value),
        None => out[..count].copy_from_slice(&block.sparse.lanes(which, &mut None)[..count]),
    }
    if let Some(rates) = which.tumble().and_then(|rate| block.sparse.column(rate)) {
        add_tumbled(out, rates.lanes(&mut None), 1.0, &block.births, clock, count);
    }
}

pub fn write(which: Sparse, values: &Lanes, block: &mut Block, clock: f64) {
    let count = padded(block.len);
    // A new rate must not change the present tilt.
    let tilt = Sparse::TILT.into_iter().find(|tilt| tilt.tumble() == Some(which)).map(|tilt| {
        let mut present = Lanes::splat(0.0);
        read(tilt, block, clock, &mut present);
        (tilt, present)
    });
    let rates = which.tumble().and_then(|rate| Some(*block.sparse.column(rate)?.lanes(&mut None)));
    let stored = block.sparse.lanes_mut(which, &mut block.charge);
    stored[..count].copy_from_slice(&values[..count]);
    rates.inspect(|rates| add_tumbled(stored, rates, -1.0, &block.births, clock, count));
    tilt.inspect(|(tilt, present)| write(*tilt, present, block, clock));
}

/// Keeps the present tilts as they are, when the particles are about to be given these ages.
pub fn keep_tilts(ages: &Lanes, block: &mut Block, clock: f64) {
    for (tilt, rate) in Sparse::TILT.into_iter().zip(Sparse::TUMBLE) {
        let Some(rates) = block.sparse.column(rate).map(|rates| *rates.lanes(&mut None)) else {
            continue;
        };
        let stored = block.sparse.lanes_mut(tilt, &mut block.charge);
        let births = &block.births;
        let rates = &rates;
        for_lanes!(block.len, |lane| stored[lane] +=
            rates[lane] * ((clock - births[lane]) as f32 - max(ages[lane], 0.0)));
    }
}
