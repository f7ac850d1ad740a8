//! What a mesh does to the particles in its way when it changes its shape.
//!
//! A step sweeps particles against triangles that stand still or move as one. So triangles that move each
//! on their own are swept beforehand, against particles that stand still.

use glam::{DVec3, Vec3};

use crate::geometry::{Bounds, Bvh};
use crate::sim::object::Action;
use crate::sim::storage::attached;
use crate::sim::storage::block::Block;

/// The share of its size by which each triangle is taken to overlap its neighbours.
const OVERLAP: f64 = 1e-3;

/// Triangles that go from one place to another in so many seconds.
pub struct Deformation<'a> {
    /// Their vertices before and after.
    ends: [&'a [Vec3]; 2],
    triangles: &'a [[u32; 3]],
    seconds: f32,
    index: Bvh,
}

/// Where a triangle meets a particle.
struct Meeting {
    moment: f64,
    /// That point of the triangle, before and after.
    path: [DVec3; 2],
    /// After, on the particle's side.
    normal: DVec3,
}

impl<'a> Deformation<'a> {
    /// `None` if nothing moves.
    pub fn new(ends: [&'a [Vec3]; 2], triangles: &'a [[u32; 3]], seconds: f32) -> Option<Self> {
        let swept = |(number, triangle): (u32, &[u32; 3])| {
            let [before, after] =
                ends.map(|vertices| triangle.map(|index| vertices[index as usize]));
            let corners =
                before.into_iter().chain(after).map(|corner| Bounds::around(corner, Vec3::ZERO));
            let bounds = corners.fold(Bounds::EMPTY, Bounds::union);
            (before != after)
                .then(|| (number, bounds.widened(OVERLAP as f32 * bounds.size().max_element())))
        };
        let mut boxes: Vec<_> = (0..).zip(triangles).filter_map(swept).collect();
        (!boxes.is_empty()).then(|| Self { ends, triangles, seconds, index: Bvh::new(&mut boxes) })
    }

    fn meet(&self, triangle: [u32; 3], point: DVec3) -> Option<Meeting> {
        let [before, after] =
            self.ends.map(|vertices| triangle.map(|index| vertices[index as usize].as_dvec3()));
        let corners_at =
            |moment| [0, 1, 2].map(|corner| before[corner].lerp(after[corner], moment));
        let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
        let is_in_front =
            |moment| normal(corners_at(moment)).dot(point - corners_at(moment)[0]) >= 0.0;
        let was_in_front = is_in_front(0.0);
        if was_in_front == is_in_front(1.0) {
            return None;
        }

        let mut moment = 0.5;
        for halving in 2..20 {
            let step = 1.0 / f64::from(1 << halving);
            moment += if is_in_front(moment) == was_in_front { step } else { -step };
        }
        let corners @ [a, b, c] = corners_at(moment);
        let areas = [[point, b, c], [a, point, c], [a, b, point]]
            .map(|part| normal(part).dot(normal(corners)));
        let shares = DVec3::from(areas) / normal(corners).length_squared();
        if !shares.cmpge(DVec3::splat(-OVERLAP)).all() {
            return None;
        }

        // Away from the edges, where a neighbour may rise above it.
        let shares = shares.max(DVec3::splat(OVERLAP));
        let shares = shares / shares.element_sum();
        let path = [before, after].map(|[a, b, c]| a * shares.x + b * shares.y + c * shares.z);
        Some(Meeting {
            moment,
            path,
            normal: normal(after).try_normalize()? * if was_in_front { 1.0 } else { -1.0 },
        })
    }

    /// Pushes the particles that it passes, or has them die.
    pub fn sweep(&self, block: &mut Block, action: Action) {
        for lane in (block.living & !attached::lanes(block)).iter() {
            let point = block.motion.position.get(lane);
            let mut first: Option<Meeting> = None;
            self.index.overlapping(Bounds::around(point, Vec3::ZERO), |number| {
                let meeting = self.meet(self.triangles[number as usize], point.as_dvec3());
                if meeting
                    .as_ref()
                    .is_some_and(|own| first.as_ref().is_none_or(|first| own.moment < first.moment))
                {
                    first = meeting;
                }
            });
            let Some(Meeting { path: [from, to], normal, .. }) = first else { continue };

            if let Action::Collide { resilience, .. } = action {
                let velocity = block.motion.velocity.get(lane).as_dvec3();
                let approach =
                    ((to - from) / f64::from(self.seconds) - velocity).dot(normal).max(0.0);
                let gap = 1e-6 * (1.0 + to.abs().element_sum());
                block.motion.position.set(lane, (to + normal * gap).as_vec3());
                block.motion.velocity.set(
                    lane,
                    (velocity + normal * approach * (1.0 + f64::from(resilience))).as_vec3(),
                );
            } else if action == Action::Kill {
                block.kill_pending.set(lane, true);
            }
        }
    }
}
