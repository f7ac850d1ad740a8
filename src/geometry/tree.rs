//! A tree of masses, in which a distant cluster stands in for its members (Barnes and Hut).

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::Bounds;

const LEAF: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Mass {
    pub position: Vec3,
    pub mass: f32,
}

#[derive(Debug)]
struct Node {
    bounds: Bounds,
    whole: Mass,
    members: Range<usize>,
    /// Nodes are in depth-first order; this is the first that is not below this one.
    next: usize,
}

#[derive(Debug)]
pub struct MassTree {
    /// In tree order, each with its place in the input.
    pub members: Vec<(Mass, u32)>,
    nodes: Vec<Node>,
}

impl MassTree {
    pub fn new(masses: &[Mass]) -> Self {
        let mut tree =
            Self { members: masses.iter().copied().zip(0..).collect(), nodes: Vec::new() };
        if !masses.is_empty() {
            tree.grow(0..masses.len());
        }
        tree
    }

    /// Halves by count along the longest side, so the depth is bounded however the masses crowd.
    fn grow(&mut self, range: Range<usize>) {
        let members = &mut self.members[range.clone()];
        let mut bounds = Bounds::around(members[0].0.position, Vec3::ZERO);
        let (mut moment, mut total) = (DVec3::ZERO, 0.0);
        for (Mass { position, mass }, _) in &*members {
            bounds = bounds.union(Bounds::around(*position, Vec3::ZERO));
            moment += position.as_dvec3() * f64::from(*mass);
            total += f64::from(*mass);
        }
        let (index, half) = (self.nodes.len(), members.len() / 2);
        let whole = Mass { position: (moment / total).as_vec3(), mass: total as f32 };
        self.nodes.push(Node { bounds, whole, members: range.clone(), next: 0 });
        if members.len() > LEAF {
            let axis = bounds.size().max_position();
            members.select_nth_unstable_by(half, |a, b| {
                a.0.position[axis].total_cmp(&b.0.position[axis])
            });
            self.grow(range.start..range.start + half);
            self.grow(range.start + half..range.end);
        }
        self.nodes[index].next = self.nodes.len();
    }

    /// Splits the members into compact groups of at most `most`, in order.
    pub fn groups(&self, most: usize) -> Vec<(Bounds, Range<usize>)> {
        let (mut groups, mut index) = (Vec::new(), 0);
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
    pub fn seen_from(&self, group: Bounds, theta: f32, reach: f32) -> Vec<Mass> {
        let (mut seen, mut index) = (Vec::with_capacity(2048), 0);
        while let Some(node) = self.nodes.get(index) {
            let gap =
                (node.bounds.min - group.max).max(group.min - node.bounds.max).max(Vec3::ZERO);
            let farthest = (node.bounds.max - group.min).max(group.max - node.bounds.min);
            let center = node.whole.position;
            let distance = center.max(group.min).min(group.max).distance(center);
            let is_far = gap != Vec3::ZERO && node.bounds.size().max_element() < theta * distance;
            let (is_leaf, inside) = (node.next == index + 1, index + 1);
            index = node.next;
            if gap.length() > reach {
                continue;
            }
            if is_far && farthest.length() <= reach {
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
