//! From a polygon in space to triangles.

use std::fmt::Display;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use dps_common::budget::Budget;
use earcut::Earcut;
use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::frame::Vertex;

/// Ear clipping is near linear on most outlines, but quadratic on spirals and tangles.
const CONCAVE_CORNERS: usize = 100_000;
/// Up to this many corners, even a tangle takes only milliseconds.
const QUICK_CORNERS: usize = 512;
/// The share of a face's area by which a fan may overlap itself, for rounding.
const OVERLAP: f64 = 1e-6;

/// Three indexes for each triangle. The outline may be concave, and may reach round holes along
/// edges that it follows both ways. `refuse` makes the error for what is wrong with the face.
pub fn triangulate(
    corners: &[Vertex],
    budget: &Budget,
    refuse: impl Fn(String) -> Error,
) -> Result<Vec<u32>> {
    let place = |vertex: &Vertex| Vec3::from(vertex.position).as_dvec3();
    let at = |index: u32| place(&corners[index as usize]) - place(&corners[0]);
    let fan = (2..corners.len() as u32).map(|last| [0, last - 1, last]);
    let areas = fan.clone().map(|[_, b, c]| at(b).cross(at(c)));
    let normal: DVec3 = areas.clone().sum();
    let overlap: f64 = areas.map(|area| (-area.dot(normal)).max(0.0)).sum();
    if overlap <= OVERLAP * normal.length_squared() {
        return Ok(fan.flatten().collect());
    }
    if corners.len() > CONCAVE_CORNERS {
        return Err(refuse(format!(
            "a concave face has {} corners, and the limit is {CONCAVE_CORNERS}",
            corners.len()
        )));
    }

    // Leaving out an axis is exact, so corners that coincide still do.
    let axis = normal.abs().max_position();
    let flat = |vertex: &Vertex| [1, 2].map(|step| f64::from(vertex.position[(axis + step) % 3]));
    let outline: Vec<_> = corners.iter().map(flat).collect();
    let clip = move || {
        let mut indexes = Vec::new();
        Earcut::new().earcut(outline, &[], &mut indexes);
        indexes
    };
    if corners.len() <= QUICK_CORNERS {
        return Ok(clip());
    }
    // The clipping cannot be interrupted, so at the time limit it is left to finish on its own.
    let (sender, result) = mpsc::channel();
    let failed = |cause: &dyn Display| refuse(format!("the face cannot be cut up: {cause}"));
    let thread = std::thread::Builder::new().spawn(move || sender.send(clip()));
    thread.map_err(|cause| failed(&cause))?;
    loop {
        budget.check()?;
        match result.recv_timeout(Duration::from_millis(1)) {
            Err(RecvTimeoutError::Timeout) => {}
            answer => return answer.map_err(|cause| failed(&cause)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_outline_gives_way_to_the_time_limit() {
        let corner = |n: usize| Vertex {
            position: [(n * 37 % 101) as f32, (n * 59 % 103) as f32, 0.0],
            ..Vertex::default()
        };
        let corners: Vec<_> = (0..2 * QUICK_CORNERS).map(corner).collect();
        let budget = Budget::new(usize::MAX, Some(Duration::from_secs(2)));
        budget.set_expired(true);
        assert_eq!(triangulate(&corners, &budget, Error::Misplaced), Err(Error::TimeLimit(2.0)));
    }
}
