//! Keeps colliders that are moved together rigid.
//!
//! Each wall of a carried box is given its own place, rounded to 32 bits, so the walls' offsets
//! differ in their last bits and the seams between them open. Offsets that are equal but for that
//! rounding are therefore made equal.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::base::stored::stored;
use crate::sim::object::Placement;

/// A few roundings of a 32-bit float.
const ROUNDING: f64 = 2e-7;

/// The offsets given since the last iteration, axis by axis, each with its tolerance.
#[derive(Clone, Debug, Default)]
pub struct Welder([BTreeMap<i64, (f64, f64)>; 3]);

/// Orders as the number does.
fn key(x: f64) -> i64 {
    let size = x.abs().to_bits() as i64;
    if x < 0.0 { -size } else { size }
}

impl Welder {
    pub fn len(&self) -> usize {
        self.0.iter().map(BTreeMap::len).sum()
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(BTreeMap::clear);
    }

    pub fn weld(&mut self, placement: Placement) -> Placement {
        let anchor = placement.shape.anchor().as_dvec3();
        let tolerances = (anchor.abs() + (anchor + placement.offset).abs()) * ROUNDING;
        let welded = |axis: usize| {
            let known = &mut self.0[axis];
            let offset = placement.offset[axis];
            let tolerance = tolerances[axis];
            let neighbours =
                [known.range(key(offset)..).next(), known.range(..key(offset)).next_back()];
            let alike = neighbours.into_iter().flatten().map(|(_, neighbour)| *neighbour);
            let alike = alike.filter(|(other, slack)| (other - offset).abs() <= slack + tolerance);
            let nearest = alike.min_by_key(|(other, _)| key((other - offset).abs()));
            nearest.unwrap_or_else(|| *known.entry(key(offset)).or_insert((offset, tolerance))).0
        };
        Placement { offset: DVec3::from_array([0, 1, 2].map(welded)), ..placement }
    }
}

stored!(Welder(axes));

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::geometry::Plane;

    #[test]
    fn offsets_become_equal_only_if_rounding_parted_them() {
        let mut welder = Welder::default();
        let mut offset = |start: f64, by: f64| {
            let shape = Plane { point: Vec3::splat(start as f32), normal: Vec3::Y }.into();
            let moved = Placement::of(shape).at(Vec3::splat((start + by) as f32).as_dvec3());
            welder.weld(moved).offset
        };
        let first = offset(0.7, -0.123);
        assert_eq!([-1.3, 0.0, 41.9].map(|start| offset(start, -0.123)), [first; 3]);
        assert!((offset(0.7, -0.12301).x + 0.12301).abs() < 1e-7);
    }
}
