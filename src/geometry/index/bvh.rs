//! A bounding-volume hierarchy over boxes. It is slower than a grid where boxes are alike and
//! evenly spread, but no arrangement of them makes it slow.

use glam::DVec3;

use crate::geometry::{Bounds, Ray};

/// In place of a box's number.
const BRANCH: u32 = u32::MAX;

#[derive(Debug)]
struct BvhNode {
    bounds: Bounds,
    number: u32,
    /// Nodes are in depth-first order; this is the first that is not below this one.
    next: u32,
}

#[derive(Debug)]
pub struct Bvh {
    nodes: Vec<BvhNode>,
}

impl Bvh {
    /// Indexes numbered boxes, of which there must be some.
    pub fn new(boxes: &mut [(u32, Bounds)]) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(2 * boxes.len()) };
        tree.grow(boxes);
        tree
    }

    /// Halves by count along the axis on which the centres differ most, and returns the bounds.
    fn grow(&mut self, boxes: &mut [(u32, Bounds)]) -> Bounds {
        let index = self.nodes.len();
        let (number, mut bounds) = boxes[0];
        self.nodes.push(BvhNode { bounds, number, next: index as u32 + 1 });
        if boxes.len() > 1 {
            let axis = Bounds::of_centers(boxes).size().max_position();
            let half = boxes.len() / 2;
            let along = |(_, bounds): &(u32, Bounds)| bounds.center()[axis];
            boxes.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            let (low, high) = boxes.split_at_mut(half);
            bounds = self.grow(low).union(self.grow(high));
            self.nodes[index] = BvhNode { bounds, number: BRANCH, next: self.nodes.len() as u32 };
        }
        bounds
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    /// Visits each box that overlaps this one.
    pub fn overlapping(&self, bounds: Bounds, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let overlaps = node.bounds.overlaps(bounds);
            if overlaps && node.number != BRANCH {
                visit(node.number);
            }
            index = if overlaps { index + 1 } else { node.next as usize };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    /// Visits each box that the ray may touch for `t` from 0 to 1, even if it was rounded to 32
    /// bits. `visit` returns the `t` beyond which nothing matters any more, or `None` to stop.
    pub fn walk(&self, ray: &Ray, mut visit: impl FnMut(u32) -> Option<f64>) {
        let slack = 1e-6 * (ray.origin.abs() + ray.delta.abs()).element_sum() + 1e-30;
        let origins = [ray.origin + slack, ray.origin - slack];
        let per_unit = ray.delta.recip();
        let mut index = 0;
        let mut until = 1.0_f64;
        while let Some(node) = self.nodes.get(index) {
            let low: DVec3 = (node.bounds.min.as_dvec3() - origins[0]) * per_unit;
            let high: DVec3 = (node.bounds.max.as_dvec3() - origins[1]) * per_unit;
            let enter = low.min(high).max_element();
            let exit = low.max(high).min_element();
            if enter > exit || enter > until || exit < 0.0 {
                index = node.next as usize;
                continue;
            }
            if node.number != BRANCH {
                let Some(t) = visit(node.number) else { return };
                until = until.min(t.max(0.0));
            }
            index += 1;
        }
    }
}
