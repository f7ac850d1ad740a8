//! Smooth noise in three dimensions, hashed rather than tabled so that it runs in vector loops.

use glam::Vec3;

use super::maths::{clamp, whole};
use super::random::scramble;

/// A point's place in the lattice.
struct Cell {
    /// The hash inputs of the low and high side, on each axis.
    sides: [[u32; 2]; 3],
    within: Vec3,
    fade: Vec3,
}

impl Cell {
    #[inline(always)]
    fn corner(&self, x: usize, y: usize, z: usize) -> f32 {
        let bits = scramble(self.sides[0][x] ^ self.sides[1][y] ^ self.sides[2][z]);
        let part = |shift: u32| ((bits << shift) as i32 >> 22) as f32 / 512.0;
        let gradient = Vec3::new(part(0), part(10), part(20));
        gradient.dot(self.within - Vec3::new(x as f32, y as f32, z as f32))
    }

    #[inline(always)]
    fn blend(&self, a: f32, b: f32, axis: usize) -> f32 {
        a + (b - a) * self.fade[axis]
    }

    #[inline(always)]
    fn face(&self, z: usize) -> f32 {
        let low = self.blend(self.corner(0, 0, z), self.corner(1, 0, z), 0);
        self.blend(low, self.blend(self.corner(0, 1, z), self.corner(1, 1, z), 0), 1)
    }
}

/// Gradient noise, which is zero at whole coordinates.
#[inline(always)]
fn sample(point: Vec3) -> f32 {
    let low = point.floor();
    let t = point - point.floor();
    let sides = |x: f32, shift: u32, extra: u32| {
        let index = whole(clamp(x, -4e6, 4e6)) as u32;
        [(index & 1023) << shift ^ extra, (index.wrapping_add(1) & 1023) << shift ^ extra]
    };
    let cell = Cell {
        sides: [sides(low.x, 0, 3 << 30), sides(low.y, 10, 0x1bd1_e995), sides(low.z, 20, 0)],
        within: t,
        fade: t * t * t * (t * (t * 6.0 - 15.0) + 10.0),
    };
    cell.blend(cell.face(0), cell.face(1), 2)
}

/// From -1 to 1, with features about a unit wide.
#[inline(always)]
pub fn value(point: Vec3) -> f32 {
    // Off the lattice, or every whole coordinate would give zero.
    clamp(sample(point + Vec3::new(0.31, 0.47, 0.19)) * 1.4, -1.0, 1.0)
}
