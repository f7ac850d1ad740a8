//! Which cells hold air, and which neighbours it can pass between, as bits for each index.

use super::settings::Walls;
use crate::base::lanes::{LANES, for_lanes};
use crate::sim::air::lattice::{Field, Lattice, cells_in};

pub type Links = Field<u16>;

/// It is a cell, and no solid fills it.
pub const AIR: u16 = 1 << 3;
/// Air passes through all its faces.
pub const CLEAR: u16 = 1 << 13;

/// Air passes through its low face along an axis.
pub const fn open(axis: usize) -> u16 {
    1 << axis
}

/// Its speed along one axis and that of the index before it, along another, are in one body of air.
/// Where they are not, neither drags the other, so air slides freely along walls.
pub const fn joined(speed: usize, along: usize) -> u16 {
    1 << (4 + 3 * speed + along)
}

/// Those of an empty box, with only [`AIR`] and [`open`].
pub fn of_box(lattice: &Lattice, walls: Walls) -> Links {
    let mut links: Links = lattice.field();
    let inner = (0..lattice.axes).map(open).fold(AIR, |all, bit| all | bit);
    lattice.sweep([&mut links], 0.05, |first, [out]| {
        lattice.runs(first).for_each(|(lanes, _)| out[lanes].fill(inner));
    });
    for axis in 0..lattice.axes {
        for (at, is_high) in [(0, false), (lattice.size[axis], true)] {
            let mut side = lattice.size.map(|cells| 0..cells);
            side[axis] = at..at + 1;
            let bit = if walls.are_open(axis, is_high) { open(axis) } else { 0 };
            for index in cells_in(side).map(|cell| lattice.index(cell)) {
                links[index] = links[index] & !open(axis) | bit;
            }
        }
    }
    links
}

/// Takes the air out of a cell, and shuts its faces.
pub fn fill_cell(lattice: &Lattice, links: &mut Links, index: usize) {
    links[index] = 0;
    for axis in 0..lattice.axes {
        links[index + lattice.strides[axis]] &= !open(axis);
    }
}

/// Adds the bits that follow from [`AIR`] and [`open`].
pub fn complete(lattice: &Lattice, plain: &Links, links: &mut Links) {
    lattice.sweep([links], 0.3, |first, [out]| {
        let own = plain.stretch(first);
        let start = &mut *out;
        for_lanes!(LANES, |lane| start[lane] =
            own[lane] | if own[lane] & AIR != 0 { CLEAR } else { 0 });
        for along in 0..lattice.axes {
            let before = plain.stretch(first - lattice.strides[along]);
            let after = plain.stretch(first + lattice.strides[along]);
            let out = &mut *out;
            for_lanes!(LANES, |lane| {
                let mut bits = out[lane];
                for speed in 0..3 {
                    let shared = own[lane] & before[lane] & open(speed);
                    let link = if speed == along { before[lane] & AIR } else { shared };
                    bits |= if link != 0 { joined(speed, along) } else { 0 };
                }
                let passes = own[lane] & after[lane] & open(along) != 0;
                let has_neighbours = before[lane] & after[lane] & AIR != 0;
                out[lane] = if passes & has_neighbours { bits } else { bits & !CLEAR };
            });
        }
    });
}
