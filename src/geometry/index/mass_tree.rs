//! A tree of masses, in which a distant cluster stands in for its members (Barnes and Hut).

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::geometry::Bounds;

const LEAF: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct PointMass {
    pub position: Vec3,
    pub mass: f32,
}

#[derive(Debug)]
struct MassNode {
    bounds: Bounds,
    whole: PointMass,
    members: Range<usize>,
    /// Nodes are in depth-first order; this is the first that is not below this one.
    next: usize,
}

#[derive(Debug)]
pub struct MassTree {
    /// In tree order, each with its place in the input.
    pub members: Vec<(PointMass, u32)>,
    nodes: Vec<MassNode>,
}

impl MassTree {
    pub fn new(masses: &[PointMass]) -> Self {
        let mut tree =
            Self { members: masses.iter().copied().zip(0..).collect(), nodes: Vec::new() };
        if !masses.is_empty() {
            tree.grow(0..masses.len());
        }
        tree
    }

    /// Halves by count along the longest side, so the depth is bounded however the masses crowd.
    /// Returns their moment and their total.
    fn grow(&mut self, range: Range<usize>) -> (DVec3, f64) {
        let members = &mut self.members[range.clone()];
        let index = self.nodes.len();
        let half = members.len() / 2;
        let first = members[0].0;
        let points = members.iter().map(|(mass, _)| Bounds::around(mass.position, Vec3::ZERO));
        let bounds = points.fold(Bounds::around(first.position, Vec3::ZERO), Bounds::union);
        self.nodes.push(MassNode { bounds, whole: first, members: range.clone(), next: 0 });
        let add = |a: (DVec3, f64), b: (DVec3, f64)| (a.0 + b.0, a.1 + b.1);
        // Ties and leaves go by place in the input, so no sum depends on how the library selects.
        let (moment, total) = if members.len() > LEAF {
            let axis = bounds.size().max_position();
            members.select_nth_unstable_by(half, |(a, i), (b, j)| {
                a.position[axis].total_cmp(&b.position[axis]).then(i.cmp(j))
            });
            let middle = range.start + half;
            add(self.grow(range.start..middle), self.grow(middle..range.end))
        } else {
            members.sort_unstable_by_key(|(_, place)| *place);
            let masses = members.iter().map(|(m, _)| (m.position.as_dvec3(), f64::from(m.mass)));
            masses.map(|(place, mass)| (place * mass, mass)).fold((DVec3::ZERO, 0.0), add)
        };
        let is_point = bounds.min == bounds.max || total == 0.0;
        let position = if is_point { bounds.min + 0.0 } else { (moment / total).as_vec3() };
        (self.nodes[index].whole, self.nodes[index].next) =
            (PointMass { position, mass: total as f32 }, self.nodes.len());
        (moment, total)
    }

    /// Splits the members into compact groups of at most `most`, in order.
    pub fn groups(&self, most: usize) -> Vec<(Bounds, Range<usize>)> {
        let mut groups = Vec::new();
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            index += 1;
            if node.members.len() <= most {
                groups.push((node.bounds, node.members.clone()));
                index = node.next;
            }
        }
        groups
    }

    /// The masses as seen from anywhere in `group`, out to `reach`. A cluster stands in for its
    /// members where its width is below `theta` times its distance.
    pub fn seen_from(&self, group: Bounds, theta: f32, reach: f32) -> Vec<PointMass> {
        let mut seen = Vec::with_capacity(2048);
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let gap =
                (node.bounds.min - group.max).max(group.min - node.bounds.max).max(Vec3::ZERO);
            let farthest = (node.bounds.max - group.min).max(group.max - node.bounds.min);
            let center = node.whole.position;
            let distance = center.max(group.min).min(group.max).distance(center);
            let is_far = gap != Vec3::ZERO && node.bounds.size().max_element() < theta * distance;
            let is_leaf = node.next == index + 1;
            let inside = index + 1;
            index = node.next;
            if gap.length() > reach {
                continue;
            }
            // Masses on one point are exactly one mass, however near.
            if node.bounds.min == node.bounds.max || is_far && farthest.length() <= reach {
                seen.push(node.whole);
            } else if is_leaf {
                seen.extend(self.members[node.members.clone()].iter().map(|(mass, _)| *mass));
            } else {
                index = inside;
            }
        }
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masses_on_a_few_points_are_seen_as_a_few() {
        let on_three =
            |n: u32| PointMass { position: Vec3::splat(0.1 * (n % 3) as f32), mass: 2.0 };
        let tree = MassTree::new(&(0..30_000).map(on_three).collect::<Vec<_>>());
        for (bounds, _) in tree.groups(128) {
            let seen = tree.seen_from(bounds, 0.7, f32::INFINITY);
            assert!(seen.len() < 60, "{}", seen.len());
            assert_eq!(seen.iter().map(|seen| seen.mass).sum::<f32>(), 60_000.0);
        }
    }
}
