//! Triangles as one surface.
//!
//! Their corners are `weld`ed, so that no edge has a gap. The `occupancy` map tells which of a
//! block's paths come near the surface at all. The `tree` narrows those down to the ones that reach
//! a triangle's plane, and finds the triangles that one path may cross.

mod occupancy;
mod tree;
mod weld;

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{DVec2, DVec3, Vec3};

use self::occupancy::Occupancy;
use self::tree::TriangleTree;
use super::weights::Weights;
use super::{Bounds, Ray, Span};
use crate::base::error::{Error, Result};
use crate::base::lanes::{Mask, Vectors};
use crate::base::random::{scramble, uniform};

pub type Corners = [Vec3; 3];

#[derive(Debug)]
pub struct TriangleMesh {
    /// In the tree's order.
    triangles: Vec<Corners>,
    areas: Weights,
    tree: TriangleTree,
    occupancy: Occupancy,
    pub bounds: Bounds,
    _charge: Charge,
}

/// Twice as long as the triangle's area.
#[inline(always)]
fn normal([a, b, c]: Corners) -> DVec3 {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3())
}

/// Whether a path comes within `margin` of a triangle's plane.
#[inline(always)]
fn reaches_plane(corners: Corners, from: Vec3, by: Vec3, margin: f32) -> bool {
    let normal = normal(corners);
    let half = by.as_dvec3() / 2.0;
    let height = normal.dot(from.as_dvec3() + half - corners[0].as_dvec3());
    height.abs() <= normal.dot(half).abs() + f64::from(margin) * normal.abs().element_sum()
}

fn bounds_of([a, b, c]: Corners) -> Bounds {
    Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
}

/// A number from 0 to 1 that is finer than the 24 bits of `random.z`, to pick among millions.
pub fn fine_pick(random: Vec3) -> f64 {
    f64::from(random.z)
        + f64::from(uniform(scramble(random.x.to_bits() ^ scramble(random.y.to_bits()))))
            / 16_777_216.0
}

impl TriangleMesh {
    /// Triangles with no area are left out.
    pub fn new(
        triangles: impl Iterator<Item = Corners> + Clone,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        /// For a triangle, while the mesh is made.
        const MOST_BYTES: usize = 96;
        let count = triangles.clone().count();
        let mut charge = budget.reserve(count * MOST_BYTES)?;
        let mut kept = Vec::with_capacity(count);
        kept.extend(triangles.filter(|corners| corners.iter().all(|corner| corner.is_finite())));
        weld::weld(kept.as_flattened_mut(), budget)?;
        kept.retain(|corners| normal(*corners) != DVec3::ZERO);
        let has_no_area =
            || Error::invalid("mesh", "a mesh with some area", "one that has no triangle with any");
        let bounds =
            kept.iter().copied().map(bounds_of).reduce(Bounds::union).ok_or_else(has_no_area)?;
        if !bounds.size().is_finite() {
            return Err(Error::invalid("mesh", "a size that is finite in 32 bits", "a larger one"));
        }
        let tree = TriangleTree::new(&mut kept, budget)?;
        let occupancy = Occupancy::new(&kept, bounds);
        let areas = Weights::new(kept.iter().map(|corners| normal(*corners).length()));
        let areas = areas.ok_or_else(has_no_area)?;
        charge.resize(
            size_of::<Self>()
                + count * size_of::<Corners>()
                + kept.len() * Weights::BYTES_EACH
                + tree.bytes()
                + occupancy.bytes(),
        );
        Ok(Self { triangles: kept, areas, tree, occupancy, bounds, _charge: charge })
    }

    /// Maps the unit cube evenly onto the surface. Returns a point and the normal there.
    #[inline]
    pub fn sample(&self, random: Vec3) -> (Vec3, Vec3) {
        let corners @ [a, b, c] = self.triangles[self.areas.pick(fine_pick(random))];
        let share = if random.x + random.y > 1.0 { 1.0 - random } else { random };
        (a + (b - a) * share.x + (c - a) * share.y, normal(corners).normalize().as_vec3())
    }

    /// The lanes whose paths, which go `by` from `from`, may come within `slack` of the surface.
    pub fn near(&self, from: &Vectors, by: &Vectors, count: usize, slack: f32) -> Mask {
        let lanes = self.occupancy.near(from, by, count, slack) & Mask::first(count);
        // Where most are near they lie on the surface, and the filter would keep them all.
        if !lanes.any() || 4 * lanes.count() > 3 * count {
            return lanes;
        }
        // A wide margin costs nothing here, as it is still tiny beside a step.
        let margin = |by: Vec3| 4.0 * (slack + 1e-6 * by.abs().element_sum());
        self.tree.filter(
            &self.triangles,
            lanes,
            #[inline(always)]
            |lane| {
                let by = by.get(lane);
                Bounds::around(from.get(lane) + by / 2.0, by.abs() / 2.0 + margin(by))
            },
            #[inline(always)]
            |lane, corners| {
                reaches_plane(corners, from.get(lane), by.get(lane), margin(by.get(lane)))
            },
        )
    }

    pub fn is_near(&self, from: Vec3, by: Vec3, slack: f32) -> bool {
        self.occupancy.is_near(from, by, slack)
    }

    /// Visits where the ray's line crosses each triangle that is near it for `t` from 0 to `until`.
    /// `visit` returns the `t` beyond which nothing matters any more.
    #[inline]
    pub fn crossings(&self, ray: &Ray, until: f64, mut visit: impl FnMut(Span) -> f64) {
        if ray.delta == DVec3::ZERO {
            return;
        }
        let sight = Sight::along(ray);
        self.tree.walk(&self.triangles, ray, until, |corners| {
            sight.cross(ray, corners).map_or(f64::INFINITY, &mut visit)
        });
    }
}

/// Space as it is seen along a ray. Each corner falls on the same point whichever triangle asks, so
/// the ray cannot pass between neighbours (Woop, Benthin and Wald, 2013).
struct Sight {
    axes: [usize; 3],
    shear: DVec2,
}

impl Sight {
    #[inline(always)]
    fn along(ray: &Ray) -> Self {
        let depth = ray.delta.abs().max_position();
        let axes = [(depth + 1) % 3, (depth + 2) % 3, depth];
        Self { axes, shear: DVec2::new(ray.delta[axes[0]], ray.delta[axes[1]]) / ray.delta[depth] }
    }

    #[inline(always)]
    fn cross(&self, ray: &Ray, corners: Corners) -> Option<Span> {
        let seen = |corner: Vec3| {
            let apart = (corner.as_dvec3() - ray.origin).to_array();
            DVec2::new(apart[self.axes[0]], apart[self.axes[1]]) - self.shear * apart[self.axes[2]]
        };
        let a = seen(corners[0]);
        let b = seen(corners[1]);
        let c = seen(corners[2]);
        let sides = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        if sides.cmplt(DVec3::ZERO).any() && sides.cmpgt(DVec3::ZERO).any() {
            return None;
        }
        Span::sheet(ray, corners[0].as_dvec3(), normal(corners), |_| true)[0]
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::lanes::LANES;
    use crate::base::random::RandomKey;
    use crate::geometry::tests::any_vector;

    #[test]
    fn the_indexes_agree_with_testing_every_triangle() {
        let mut stream = RandomKey::new(1).stream();
        let mut hits = 0;
        for (count, squash) in [
            (1, Vec3::ONE),
            (9, Vec3::ONE),
            (70, Vec3::new(0.0, 1.0, 1.0)),
            (1500, Vec3::new(1.0, 0.1, 1.0)),
            (600, Vec3::ONE),
        ] {
            let triangle = |n| {
                let center = any_vector(&mut stream, 4.0);
                let size = [0.3, 6.0][usize::from(n % 50 == 0)];
                [(); 3].map(|()| (center + any_vector(&mut stream, size)) * squash)
            };
            let triangles: Vec<_> = (0..count).map(triangle).collect();
            let mesh = TriangleMesh::new(triangles.into_iter(), &Budget::unlimited()).unwrap();
            let mut from = Vectors::splat(0.0);
            let mut by = Vectors::splat(0.0);
            for lane in 0..LANES {
                // Aimed near the surface, along an axis or not, and short or long.
                let reach = libm::powf(10.0, stream.random_range(-3.0..1.5));
                let way = any_vector(&mut stream, reach) * [Vec3::ONE, Vec3::X, Vec3::Y][lane % 3];
                from.set(
                    lane,
                    mesh.sample(any_vector(&mut stream, 0.5) + 0.5).0
                        - way * stream.random_range(0.01..2.0),
                );
                by.set(lane, way);
            }
            // With every other path far away, the filter runs too.
            let filtered = |first: usize| {
                let mut some = Vectors::splat(500.0);
                (first..LANES).step_by(2).for_each(|lane| some.set(lane, from.get(lane)));
                mesh.near(&some, &by, LANES, 1e-5)
            };
            let near = mesh.near(&from, &by, LANES, 1e-5) & (filtered(0) | filtered(1));
            for lane in 0..LANES {
                let ray = Ray { origin: from.get(lane).as_dvec3(), delta: by.get(lane).as_dvec3() };
                let every = mesh
                    .triangles
                    .iter()
                    .filter_map(|corners| Some(Sight::along(&ray).cross(&ray, *corners)?.enter.t));
                let want = every.filter(|t| (0.0..=1.0).contains(t)).fold(2.0, f64::min);
                let mut got = 2.0;
                mesh.crossings(&ray, 1.0, |span| {
                    got = if (0.0..=1.0).contains(&span.enter.t) {
                        span.enter.t.min(got)
                    } else {
                        got
                    };
                    got
                });
                assert_eq!(got, want, "{count} triangles");
                assert!(
                    want > 1.0
                        || near.has(lane) && mesh.is_near(from.get(lane), by.get(lane), 1e-5)
                );
                hits += usize::from(want <= 1.0);
            }
        }
        assert!(hits > 1000, "only {hits} paths hit");
    }

    #[test]
    fn a_path_that_stops_short_of_a_slope_is_not_near_it() {
        let slope = [Vec3::ZERO, Vec3::Z * 8.0, Vec3::new(8.0, 4.0, 0.0)];
        let mesh = TriangleMesh::new([slope].into_iter(), &Budget::unlimited()).unwrap();
        let mut from = Vectors::splat(99.0);
        let mut by = Vectors::splat(0.0);
        for (lane, fall) in [0.99, 1.0, 1.01, -1.0, f32::MAX].into_iter().enumerate() {
            from.set(lane, Vec3::new(2.0, 2.0, 2.0));
            by.set(lane, Vec3::NEG_Y * fall);
        }
        assert_eq!(mesh.near(&from, &by, 16, 1e-5).iter().collect::<Vec<_>>(), [1, 2, 4]);
    }

    #[test]
    fn a_triangle_takes_less_than_150_bytes() {
        let budget = Budget::unlimited();
        let mut stream = RandomKey::new(2).stream();
        let triangles: Vec<_> =
            (0..5000).map(|_| [(); 3].map(|()| any_vector(&mut stream, 1.0))).collect();
        let _mesh = TriangleMesh::new(triangles.into_iter(), &budget).unwrap();
        assert!((5000 * 36..5000 * 150).contains(&budget.used()));
    }
}
