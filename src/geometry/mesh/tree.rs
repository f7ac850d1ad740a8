//! A bounding-volume hierarchy with eight boxes to a node, which are tested together. It is
//! complete, so the children of node `n` are those from `8 * n` on in the next level, and no links
//! are stored.

use std::cell::RefCell;

use dps_common::budget::Budget;
use glam::Vec3;

use super::{Corners, bounds_of};
use crate::base::error::Result;
use crate::base::lanes::{LANES, Lanes, Mask, VECTOR, Width, inlined, prefetch, widened};
use crate::base::maths::{clamp, max, min};
use crate::geometry::bounds::Bounds;
use crate::geometry::ray::Ray;

const WIDTH: usize = 8;
/// Enough for the most triangles that a mesh may have.
const MOST_LEVELS: usize = 10;
/// [`TriangleTree::filter`] gives up on a lane that meets more boxes than this in one node.
const MOST_BRANCHES: usize = 4;
/// And on those that do not fit in a level's list.
const MOST_VISITS: usize = MOST_BRANCHES * LANES;

/// A lane, and a node or a triangle whose box overlaps that lane's.
#[derive(Clone, Copy)]
struct Visit {
    lane: u32,
    index: u32,
}

struct TreeScratch {
    boxes: Lanes<Bounds>,
    /// Of one level and of the next.
    visits: [[Visit; MOST_VISITS + MOST_BRANCHES]; 2],
}

thread_local! {
    static SCRATCH: RefCell<Box<TreeScratch>> = RefCell::new(Box::new(TreeScratch {
        boxes: Lanes::splat(Bounds::EMPTY),
        visits: [[Visit { lane: 0, index: 0 }; _]; 2],
    }));
}

/// The low and the high sides of its boxes, axis by axis.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct TreeNode([[[f32; WIDTH]; 2]; 3]);

impl TreeNode {
    /// With the box round all its boxes.
    fn of(boxes: impl Iterator<Item = Bounds>) -> (Self, Bounds) {
        let mut node = Self([[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3]);
        let mut all = Bounds { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        for (slot, bounds) in boxes.enumerate() {
            (0..3).for_each(|axis| {
                (node.0[axis][0][slot], node.0[axis][1][slot]) =
                    (bounds.min[axis], bounds.max[axis])
            });
            all = all.union(bounds);
        }
        (node, all)
    }

    /// A bit for each of its boxes that overlaps a finite one.
    #[inline(always)]
    fn overlapping(&self, Bounds { min, max }: Bounds, width: Width) -> u32 {
        let [[left, right], [bottom, top], [back, front]] = &self.0;
        bits_where(width, |slot| {
            (left[slot] <= max.x)
                & (right[slot] >= min.x)
                & (bottom[slot] <= max.y)
                & (top[slot] >= min.y)
                & (back[slot] <= max.z)
                & (front[slot] >= min.z)
        })
    }
}

#[inline(always)]
fn bits_where(width: Width, test: impl Fn(usize) -> bool) -> u32 {
    let mut flags = [0; VECTOR];
    let mut bits = [0; 2];
    (0..WIDTH).for_each(|slot| flags[slot] = -i32::from(test(slot)));
    width.pack(flags, &mut bits);
    bits[0].into()
}

/// From the level whose boxes are the triangles', up to the root.
#[derive(Debug)]
pub struct TriangleTree {
    levels: Vec<Vec<TreeNode>>,
}

/// Orders triangles so that every aligned run of a power of [`WIDTH`] lies close together. Their
/// numbers break ties, so there is only one such order.
fn arrange(triangles: &mut [(Corners, u32)], budget: &Budget) -> Result<()> {
    if triangles.len() < 2 {
        return Ok(());
    }
    budget.check()?;
    let center = |([a, b, c], _): &(Corners, u32)| *a / 4.0 + *b / 4.0 + *c / 4.0;
    let centers = triangles
        .iter()
        .map(|triangle| Bounds::around(center(triangle), Vec3::ZERO))
        .reduce(Bounds::union);
    let axis = centers.map_or(0, |centers| centers.size().max_position());
    let run = WIDTH.pow((triangles.len() - 1).ilog(WIDTH));
    let middle = triangles.len().div_ceil(run) / 2 * run;
    triangles.select_nth_unstable_by(middle, |a, b| {
        center(a)[axis].total_cmp(&center(b)[axis]).then(a.1.cmp(&b.1))
    });
    let (low, high) = triangles.split_at_mut(middle);
    arrange(low, budget).and_then(|()| arrange(high, budget))
}

impl TriangleTree {
    /// Puts the triangles, of which there must be some, in its own order.
    pub fn new(triangles: &mut [Corners], budget: &Budget) -> Result<Self> {
        let mut numbered: Vec<_> = triangles.iter().copied().zip(0..).collect();
        arrange(&mut numbered, budget)?;
        triangles.iter_mut().zip(numbered).for_each(|(place, (corners, _))| *place = corners);
        let (leaves, mut boxes): (Vec<_>, Vec<_>) = triangles
            .chunks(WIDTH)
            .map(|some| TreeNode::of(some.iter().copied().map(bounds_of)))
            .unzip();
        let mut levels = vec![leaves];
        while boxes.len() > 1 {
            let level;
            (level, boxes) =
                boxes.chunks(WIDTH).map(|some| TreeNode::of(some.iter().copied())).unzip();
            levels.push(level);
        }
        Ok(Self { levels })
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&**level)).sum()
    }

    /// Keeps at least those `lanes` that `may_touch` a triangle whose box overlaps their `bounds`.
    ///
    /// All go down a level together and with few branches, so their waits for memory overlap.
    pub fn filter(
        &self,
        triangles: &[Corners],
        lanes: Mask,
        bounds: impl Fn(usize) -> Bounds,
        may_touch: impl Fn(usize, Corners) -> bool,
    ) -> Mask {
        SCRATCH.with_borrow_mut(|scratch| {
            let TreeScratch { boxes, visits: [visits, next] } = &mut **scratch;
            widened(inlined!(|width| {
                let mut visits = visits;
                let mut next = next;
                let mut count = 0;
                let mut kept = Mask::NONE;
                for lane in lanes.iter() {
                    boxes[lane] = bounds(lane);
                    if boxes[lane].size().is_finite() {
                        visits[count] = Visit { lane: lane as u32, index: 0 };
                        count += 1;
                    } else {
                        kept.set(lane, true);
                    }
                }
                for level in self.levels.iter().rev() {
                    let level = &level[..];
                    let mut found = 0;
                    for &Visit { lane, index } in &visits[..count] {
                        let mut bits =
                            level[index as usize].overlapping(boxes[lane as usize], width);
                        let branches = bits.count_ones() as usize;
                        if branches > MOST_BRANCHES || found > MOST_VISITS {
                            kept.set(lane as usize, true);
                            continue;
                        }
                        // Those past `branches` are written over, or never read.
                        for visit in &mut next[found..found + MOST_BRANCHES] {
                            let index = index * WIDTH as u32 + bits.trailing_zeros();
                            *visit = Visit { lane, index };
                            bits = bits & bits.wrapping_sub(1);
                        }
                        found += branches;
                    }
                    (visits, next, count) = (next, visits, found);
                }
                for &Visit { lane, index } in &visits[..count] {
                    let lane = lane as usize;
                    kept.set(lane, kept.has(lane) | may_touch(lane, triangles[index as usize]));
                }
                kept
            }))
        })
    }

    /// Visits each triangle whose box the ray may touch for `t` from 0 to `until`, even if it was
    /// rounded to 32 bits. `visit` returns the `t` beyond which nothing matters any more.
    #[inline]
    pub fn walk(
        &self,
        triangles: &[Corners],
        ray: &Ray,
        until: f64,
        mut visit: impl FnMut(Corners) -> f64,
    ) {
        let slack =
            1e-6 * (ray.origin.abs() + ray.delta.abs() * until).element_sum() as f32 + 1e-30;
        let origin = ray.origin.as_vec3().to_array();
        let delta = ray.delta.as_vec3().to_array();
        let mut until = until as f32;
        let slabs = [0, 1, 2].map(|axis| {
            let is_backward = delta[axis].is_sign_negative();
            let per_unit = clamp(delta[axis].recip(), -1e30, 1e30);
            let slack = slack.copysign(delta[axis]);
            (usize::from(is_backward), origin[axis] + slack, origin[axis] - slack, per_unit)
        });
        widened(inlined!(|width| {
            // The boxes that are still to be entered, for each level on the way down.
            let mut left = [0_u32; MOST_LEVELS];
            let top = self.levels.len() - 1;
            let mut level = top;
            let mut index = 0;
            loop {
                let node = &self.levels[level][index].0;
                let mut enter = [0.0; WIDTH];
                let mut exit = [until; WIDTH];
                for (sides, &(first, early, late, per_unit)) in node.iter().zip(&slabs) {
                    for slot in 0..WIDTH {
                        enter[slot] = max(enter[slot], (sides[first & 1][slot] - early) * per_unit);
                        exit[slot] = min(exit[slot], (sides[!first & 1][slot] - late) * per_unit);
                    }
                }
                let bits = bits_where(width, |slot| enter[slot] <= exit[slot]);
                // A ray that is not finite passes any test, even that of a slot with no box.
                let boxes = if level == 0 { triangles.len() } else { self.levels[level - 1].len() }
                    - index * WIDTH;
                left[level] = bits & ((1 << boxes.min(WIDTH)) - 1);
                loop {
                    while left[level] == 0 {
                        if level == top {
                            return;
                        }
                        level += 1;
                        index /= WIDTH;
                    }
                    let child = index * WIDTH + left[level].trailing_zeros() as usize;
                    left[level] &= left[level] - 1;
                    if level == 1 {
                        // A leaf's triangles are then on their way while its boxes are waited for.
                        let first = triangles.as_ptr().wrapping_add(child * WIDTH);
                        (0..=WIDTH * size_of::<Corners>() / 64)
                            .for_each(|line| prefetch(first.wrapping_byte_add(64 * line)));
                    }
                    if level > 0 {
                        level -= 1;
                        index = child;
                        break;
                    }
                    until = min(until, max(visit(triangles[child]) as f32, 0.0));
                }
            }
        }));
    }
}
