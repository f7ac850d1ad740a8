//! An index of obstacles: a grid for each large and even group, and a tree of the rest, or a plain
//! list if those are few.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use dps_common::budget::{Budget, Charge};
use glam::{DVec3, Vec3, Vec4};

use super::broad_phase::near_bounds;
use super::obstacle::{Obstacle, Segment};
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{clamp, when};
use crate::geometry::{Bounds, Bvh, Crossing, Grid, Ray, Shape};
use crate::sim::storage::motion::{HalfStep, Motion};

/// Up to this many, a vector pass for each obstacle beats a look-up for each particle.
pub const FEW: usize = 12;
/// An obstacle this many times the usual size would fill too many cells.
const OUTSIZE: f32 = 8.0;
/// Every particle is looked up in every grid, so more than this many would be slower than a tree.
const MOST_GRIDS: usize = 4;
/// How often a group is halved in search of an even part.
const MOST_HALVINGS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Hit<'a> {
    pub obstacle: &'a Obstacle,
    pub crossing: Crossing,
}

impl<'a> Hit<'a> {
    /// Replaces `first` with the path's hit on an obstacle, if that comes before it.
    #[inline]
    pub fn keep_earlier(obstacle: &'a Obstacle, path: &Segment, first: &mut Option<Self>) {
        if obstacle.may_meet(path)
            && let Some(crossing) = obstacle.hit(path)
        {
            // Ties go to the older object, so the order of the search does not show.
            let rank = |hit: &Hit| (hit.crossing.t.max(0.0), hit.obstacle.handle);
            let hit = Hit { obstacle, crossing };
            if first.as_ref().is_none_or(|first| rank(&hit) < rank(first)) {
                *first = Some(hit);
            }
        }
    }
}

#[derive(Debug)]
pub struct ObstacleIndex {
    pub obstacles: Vec<Obstacle>,
    /// Centre and radius: of [`NOWHERE`], of [`EVERYWHERE`], and then round each obstacle.
    balls: Vec<Vec4>,
    /// Those that are in neither a grid nor the tree.
    loose: Vec<u32>,
    groups: Vec<GridGroup>,
    tree: Option<Bvh>,
    /// In order of handle.
    sticky: Vec<(Handle, u32)>,
    /// Whether any of them travels.
    pub travels: bool,
    /// The farthest that any of them carries a particle, and the most that any multiplies a speed
    /// by.
    pub longest_travel: f32,
    pub resilience: f32,
    at_start: OnceLock<Box<Self>>,
    reversed: OnceLock<Box<Self>>,
    /// For [`Self::overlapping`]: a tree of those that have bounds, and a list of the others.
    by_bounds: OnceLock<(Option<Bvh>, Vec<u32>)>,
    charge: Charge,
}

#[derive(Debug)]
struct GridGroup {
    grid: Grid,
    /// For each cell, two balls that between them cover its members.
    covers: Vec<[u16; 2]>,
}

impl GridGroup {
    /// Makes grids of the even parts of `boxes` that have at least `least`, and adds the others to
    /// `rest`.
    fn find(
        boxes: Vec<Numbered>,
        least: usize,
        halvings: usize,
        rest: &mut Vec<Numbered>,
    ) -> Vec<Self> {
        if boxes.len() < least || halvings > MOST_HALVINGS {
            rest.extend(boxes);
            return Vec::new();
        }
        let mut sizes: Vec<_> = boxes.iter().map(|(_, b)| b.size().max_element()).collect();
        let typical = *sizes.select_nth_unstable_by(boxes.len() / 2, f32::total_cmp).1;
        let (usual, outsize): (Vec<_>, Vec<_>) =
            boxes.into_iter().partition(|(_, b)| b.size().max_element() <= OUTSIZE * typical);
        rest.extend(outsize);
        if let Some(grid) = Grid::new(&usual, typical) {
            return vec![Self { covers: grid.lists().map(cover).collect(), grid }];
        }
        let centers = Bounds::of_centers(&usual);
        let axis = centers.size().max_position();
        let (low, high) =
            usual.into_iter().partition(|(_, b)| b.center()[axis] < centers.center()[axis]);
        [low, high]
            .into_iter()
            .flat_map(|half| Self::find(half, least, halvings + 1, rest))
            .collect()
    }

    /// A cell's list, from its cover if that will do, which is the likelier to be in the cache.
    #[inline(always)]
    fn members(&self, cell: u32) -> impl Iterator<Item = u32> {
        let cover = self.covers[cell as usize];
        let (named, listed) =
            if cover[0] == EVERYWHERE { (0, self.grid.list(cell)) } else { (2, &[][..]) };
        let named = cover.into_iter().take(named).filter(|ball| *ball != NOWHERE);
        named.map(|ball| u32::from(ball) - FIRST_BALL).chain(listed.iter().copied())
    }
}

/// An obstacle's place in the list, and its bounds.
type Numbered = (u32, Bounds);

/// In place of a member of a cell, where it has none, or more than the two that are named.
const NOWHERE: u16 = 0;
const EVERYWHERE: u16 = 1;
/// The ball of the first obstacle, which comes after those two.
const FIRST_BALL: u32 = 2;

/// A ball round each lane's path, and those round the members of the cell that it is in.
struct GridQueries {
    middles: Vectors,
    reaches: Lanes,
    cells: Lanes<u32>,
    balls: [[[f32; 4]; LANES]; 2],
}

thread_local! {
    static QUERIES: RefCell<Box<GridQueries>> = RefCell::new(Box::new(GridQueries {
        middles: Vectors::splat(0.0),
        reaches: Lanes::splat(0.0),
        cells: Lanes::splat(0),
        balls: [[[0.0; 4]; LANES]; 2],
    }));
}

fn ball(obstacle: &Obstacle) -> Vec4 {
    let Some(bounds) = obstacle.bounds() else { return Vec3::ZERO.extend(f32::INFINITY) };
    let radius = match obstacle.shape {
        Shape::Sphere(sphere) if obstacle.turn().is_none() => {
            sphere.outer + obstacle.travel.length() as f32 / 2.0
        }
        _ => bounds.size().length() / 2.0,
    };
    let center = bounds.center();
    center.extend(radius + 4e-6 * (radius + center.abs().element_sum()))
}

/// The bounds of those that have some, and the numbers of the others.
fn part_by_bounds(obstacles: &[Obstacle]) -> (Vec<Numbered>, Vec<u32>) {
    let mut boxes = Vec::new();
    let mut endless = Vec::new();
    for (number, obstacle) in (0..).zip(obstacles) {
        match obstacle.bounds().filter(|bounds| bounds.size().is_finite()) {
            Some(bounds) => boxes.push((number, bounds)),
            None => endless.push(number),
        }
    }
    (boxes, endless)
}

fn cover(members: &[u32]) -> [u16; 2] {
    let ball = |number: &u32| u16::try_from(number + FIRST_BALL).ok();
    match members {
        [] => [NOWHERE; 2],
        [only] if let Some(only) = ball(only) => [only, NOWHERE],
        [a, b] if let (Some(a), Some(b)) = (ball(a), ball(b)) => [a, b],
        _ => [EVERYWHERE; 2],
    }
}

/// Whether a ball is out of reach of a path that stays within `reach` of `middle`.
#[inline(always)]
fn misses(center: Vec3, radius: f32, middle: Vec3, reach: f32) -> bool {
    middle.distance_squared(center) > (radius + reach) * (radius + reach)
}

impl ObstacleIndex {
    pub fn new(obstacles: Vec<Obstacle>, budget: &Arc<Budget>) -> Self {
        let (boxes, mut loose) = part_by_bounds(&obstacles);
        let mut rest = Vec::new();
        let least = FEW.max(boxes.len() / (MOST_GRIDS + 1)) + 1;
        let groups = GridGroup::find(boxes, least, 0, &mut rest);
        let tree = (rest.len() > FEW).then(|| Bvh::new(&mut rest));
        loose.extend(rest.iter().filter(|_| tree.is_none()).map(|(number, _)| number));
        let special = [Vec3::MAX.extend(0.0), Vec3::ZERO.extend(f32::INFINITY)];
        let balls: Vec<_> = special.into_iter().chain(obstacles.iter().map(ball)).collect();
        let grids = groups.iter().map(|group| size_of_val(&*group.covers) + group.grid.bytes());
        let lists = size_of_val(&*obstacles) + size_of_val(&*balls);
        let charge = budget.charge(lists + grids.chain(tree.iter().map(Bvh::bytes)).sum::<usize>());
        let travels = obstacles
            .iter()
            .any(|obstacle| obstacle.travel != DVec3::ZERO || obstacle.turn().is_some());
        let mut sticky: Vec<_> = (0..)
            .zip(&obstacles)
            .filter(|(_, obstacle)| obstacle.grip.sticks)
            .map(|(number, obstacle)| (obstacle.handle, number))
            .collect();
        sticky.sort_unstable();
        let longest_travel = obstacles.iter().map(Obstacle::longest_travel).fold(0.0, f32::max);
        let resilience = obstacles.iter().map(Obstacle::resilience).fold(1.0, f32::max);
        Self {
            obstacles,
            balls,
            loose,
            groups,
            tree,
            sticky,
            travels,
            longest_travel,
            resilience,
            at_start: Default::default(),
            reversed: Default::default(),
            by_bounds: Default::default(),
            charge,
        }
    }

    /// With each obstacle standing where it sets out from.
    pub fn at_start(&self) -> &Self {
        self.changed(&self.at_start, |obstacle| obstacle.at_start(false))
    }

    /// With each obstacle travelling back to where it sets out from.
    pub fn reversed(&self) -> &Self {
        self.changed(&self.reversed, |obstacle| obstacle.at_start(true))
    }

    /// Visits each obstacle that may matter within some bounds.
    pub fn overlapping(&self, bounds: Bounds, mut visit: impl FnMut(&Obstacle)) {
        let (tree, endless) = self.by_bounds.get_or_init(|| {
            let (mut boxes, endless) = part_by_bounds(&self.obstacles);
            ((!boxes.is_empty()).then(|| Bvh::new(&mut boxes)), endless)
        });
        let mut visit = |number: u32| visit(&self.obstacles[number as usize]);
        endless.iter().copied().for_each(&mut visit);
        tree.iter().for_each(|tree| tree.overlapping(bounds, &mut visit));
    }

    pub fn sticky(&self, handle: Handle) -> Option<&Obstacle> {
        let found = self.sticky.binary_search_by_key(&handle, |(handle, _)| *handle).ok()?;
        Some(&self.obstacles[self.sticky[found].1 as usize])
    }

    fn changed<'a>(
        &'a self,
        kept: &'a OnceLock<Box<Self>>,
        change: fn(&Obstacle) -> Obstacle,
    ) -> &'a Self {
        let build = || Self::new(self.obstacles.iter().map(change).collect(), self.charge.budget());
        if self.travels { kept.get_or_init(|| Box::new(build())) } else { self }
    }

    #[cfg(test)]
    pub fn grid_count(&self) -> usize {
        self.groups.len()
    }

    #[inline(always)]
    fn ball_of(&self, number: u32) -> Vec4 {
        self.balls[(number + FIRST_BALL) as usize]
    }

    #[inline(always)]
    fn may_reach(&self, number: u32, middle: Vec3, reach: f32) -> bool {
        let ball = self.ball_of(number);
        !misses(ball.truncate(), ball.w, middle, reach)
    }

    /// The closer test, for a path that goes `half` each way from `middle`.
    #[inline(always)]
    fn may_cross(&self, number: u32, middle: Vec3, half: Vec3) -> bool {
        let ball = self.ball_of(number);
        let apart = middle - ball.truncate();
        let nearest = clamp(-apart.dot(half) / half.length_squared(), -1.0, 1.0);
        let far = (apart + half * nearest).length() > ball.w + 1e-4 * half.abs().element_sum();
        !far
    }

    /// Roughly the nanoseconds that a particle spends in [`Self::near`].
    pub fn cost(&self) -> f32 {
        0.3 * self.loose.len() as f32
            + 5.0 * self.groups.len() as f32
            + when(self.tree.is_some(), 40.0)
    }

    pub fn near(&self, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        let mut near = Mask::NONE;
        for number in &self.loose {
            near |= self.obstacles[*number as usize].near(motion, count, half_step);
        }
        for group in &self.groups {
            near |= QUERIES
                .with_borrow_mut(|queries| self.near_in(group, motion, count, half_step, queries));
        }
        self.tree
            .as_ref()
            .map_or(near, |tree| near | self.near_in_tree(tree, motion, count, half_step))
    }

    fn near_in_tree(&self, tree: &Bvh, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        let mut near = near_bounds(tree.bounds(), motion, count, half_step);
        for lane in near.iter() {
            let from = motion.position.get(lane);
            let half = half_step.half(motion.velocity.get(lane));
            let mut is_near = false;
            tree.walk(&Ray { origin: from.as_dvec3(), delta: half.as_dvec3() * 2.0 }, |number| {
                is_near = self.obstacles[number as usize].is_near(from, half);
                (!is_near).then_some(1.0)
            });
            near.set(lane, is_near);
        }
        near
    }

    /// In several short passes, so that none has a branch that is hard to predict.
    fn near_in(
        &self,
        group: &GridGroup,
        motion: &Motion,
        count: usize,
        half_step: HalfStep,
        queries: &mut GridQueries,
    ) -> Mask {
        let GridQueries { middles, reaches, cells, balls } = queries;
        let layout = group.grid.cells;
        let out = &mut *middles;
        let out_reaches = &mut *reaches;
        let out_cells = &mut *cells;
        for_lanes!(count, |lane| {
            let half = half_step.half(motion.velocity.get(lane));
            let middle = motion.position.get(lane) + half;
            out.set(lane, middle);
            out_cells[lane] = layout.index(middle);
            let short = |x: f32| x.abs() <= layout.margin;
            let is_short = short(half.x) & short(half.y) & short(half.z);
            // A longer path may leave its cell's margin, so it always counts as near.
            out_reaches[lane] = half.length() * 1.0001 + when(!is_short, f32::INFINITY);
        });
        // As slices, or the loop would fetch each list's address and length for every particle.
        let covers = &group.covers[..];
        let all_balls = &self.balls[..];
        for (lane, cell) in cells.iter().enumerate().take(count) {
            let [first, second] = covers[*cell as usize];
            balls[0][lane] = all_balls[usize::from(first)].into();
            balls[1][lane] = all_balls[usize::from(second)].into();
        }
        let mut flags = Lanes::splat(0_i32);
        let middles = &*middles;
        let reaches = &*reaches;
        let balls = &*balls;
        let out = &mut flags;
        for_lanes!(count, |lane| {
            let misses = |[x, y, z, radius]: [f32; 4]| {
                misses(Vec3::new(x, y, z), radius, middles.get(lane), reaches[lane])
            };
            out[lane] = i32::from(misses(balls[0][lane]) & misses(balls[1][lane]));
        });
        let flags = &flags;
        let mut near = lanes_where!(count, |lane| flags[lane] == 0) & Mask::first(count);
        for lane in near.iter().filter(|lane| reaches[*lane] < f32::INFINITY) {
            let from = motion.position.get(lane);
            let half = half_step.half(motion.velocity.get(lane));
            let is_near = |number: u32| {
                self.may_cross(number, middles.get(lane), half)
                    && self.obstacles[number as usize].is_near(from, half)
            };
            near.set(lane, group.members(cells[lane]).any(is_near));
        }
        near
    }

    /// Replaces `first` with any hit on the path that comes before it, on an obstacle that
    /// `counts`.
    #[inline(always)]
    pub fn find_earlier_hit<'a>(
        &'a self,
        path: &Segment,
        first: &mut Option<Hit<'a>>,
        counts: impl Fn(&Obstacle) -> bool,
    ) {
        let ray = Ray { origin: path.from, delta: path.to - path.from };
        let middle = ray.at(0.5).as_vec3();
        let reach = ray.delta.abs().element_sum() as f32 * 0.5001;
        let mut consider = |number: u32| {
            let obstacle = &self.obstacles[number as usize];
            if self.may_reach(number, middle, reach) && counts(obstacle) {
                Hit::keep_earlier(obstacle, path, first);
            }
            first.as_ref().map_or(1.0, |hit| hit.crossing.t)
        };
        self.loose.iter().for_each(|number| _ = consider(*number));
        for group in &self.groups {
            group
                .grid
                .walk(&ray, |cell| group.members(cell).map(&mut consider).fold(1.0, f64::min));
        }
        self.tree.iter().for_each(|tree| tree.walk(&ray, |number| Some(consider(number))));
    }
}
