//! Smooth noise in three dimensions, hashed rather than tabled so that it runs in vector loops.

use glam::Vec3;

use super::maths::{clamp, whole};
use super::random::scramble;

/// The noise repeats after this distance, which lets a drift through it wrap without a jump.
pub const PERIOD: f64 = 1024.0;
/// Brings the curl's root-mean-square length to 1.
const CURL_GAIN: f32 = 0.815;

/// A value and its slope.
type Sloped = (f32, Vec3);

/// A point's place in the lattice.
struct Cell {
    /// The hash inputs of the low and high side, on each axis.
    sides: [[u32; 2]; 3],
    within: Vec3,
    fade: Vec3,
    fade_slope: Vec3,
}

impl Cell {
    #[inline(always)]
    fn corner(&self, x: usize, y: usize, z: usize) -> Sloped {
        let bits = scramble(self.sides[0][x] ^ self.sides[1][y] ^ self.sides[2][z]);
        let part = |shift: u32| ((bits << shift) as i32 >> 22) as f32 / 512.0;
        let gradient = Vec3::new(part(0), part(10), part(20));
        (gradient.dot(self.within - Vec3::new(x as f32, y as f32, z as f32)), gradient)
    }

    #[inline(always)]
    fn blend(&self, (a, slope_a): Sloped, (b, slope_b): Sloped, axis: usize) -> Sloped {
        let mut slope = slope_a + (slope_b - slope_a) * self.fade[axis];
        slope[axis] += (b - a) * self.fade_slope[axis];
        (a + (b - a) * self.fade[axis], slope)
    }

    #[inline(always)]
    fn face(&self, z: usize) -> Sloped {
        let low = self.blend(self.corner(0, 0, z), self.corner(1, 0, z), 0);
        self.blend(low, self.blend(self.corner(0, 1, z), self.corner(1, 1, z), 0), 1)
    }
}

/// Gradient noise, which is zero at whole coordinates. Each `salt` below 4 gives another.
#[inline(always)]
fn sample(point: Vec3, salt: u32) -> Sloped {
    let (low, t) = (point.floor(), point - point.floor());
    let sides = |x: f32, shift: u32, extra: u32| {
        let index = whole(clamp(x, -4e6, 4e6)) as u32;
        [(index & 1023) << shift ^ extra, (index.wrapping_add(1) & 1023) << shift ^ extra]
    };
    let cell = Cell {
        sides: [sides(low.x, 0, salt << 30), sides(low.y, 10, 0x1bd1_e995), sides(low.z, 20, 0)],
        within: t,
        fade: t * t * t * (t * (t * 6.0 - 15.0) + 10.0),
        fade_slope: t * t * (t * (t - 2.0) + 1.0) * 30.0,
    };
    cell.blend(cell.face(0), cell.face(1), 2)
}

/// From -1 to 1, with features about a unit wide.
#[inline(always)]
pub fn value(point: Vec3) -> f32 {
    // Off the lattice, or every whole coordinate would give zero.
    clamp(sample(point + Vec3::new(0.31, 0.47, 0.19), 3).0 * 1.4, -1.0, 1.0)
}

/// The curl of three noises, which has no divergence. They drift apart, so the pattern changes
/// without seeming to travel.
#[inline(always)]
pub fn curl(point: Vec3, drift: f32) -> Vec3 {
    let (_, x) = sample(point + Vec3::new(0.0, drift, 0.37), 0);
    let (_, y) = sample(point + Vec3::new(0.53, 0.29, drift), 1);
    let (_, z) = sample(point + Vec3::new(drift + 0.21, 0.67, 0.71), 2);
    Vec3::new(z.y - y.z, x.z - z.x, y.x - x.y) * CURL_GAIN
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::RandomKey;
    use crate::geometry::tests::any_vector;

    #[test]
    fn the_curl_has_unit_strength_and_no_divergence() {
        let (mut stream, mut squares) = (RandomKey::new(0).stream(), 0.0);
        for _ in 0..20_000 {
            let point = any_vector(&mut stream, 8.0);
            let change = |axis: usize| {
                let step = Vec3::AXES[axis] / 256.0;
                (curl(point + step, 0.3) - curl(point - step, 0.3))[axis] * 128.0
            };
            let divergence = change(0) + change(1) + change(2);
            assert!(divergence.abs() < 0.06, "{divergence} at {point}");
            squares += curl(point, 0.3).length_squared() / 2e4;
        }
        assert!((squares.sqrt() - 1.0).abs() < 0.03, "{}", squares.sqrt());
    }
}
