//! An index of obstacles: a grid where there are many, and a plain list of the rest.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::motion::{Motion, Stride};
use super::obstacle::{Obstacle, Path};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::limits::{Budget, Charge};
use crate::base::maths::{clamp, when};
use crate::geometry::{Crossing, Grid, Ray, Shape};

/// Up to this many, a vector pass for each obstacle beats a look-up for each particle.
pub const FEW: usize = 12;
/// An obstacle this many times the usual size would fill too many cells.
const OUTSIZE: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct Hit<'a> {
    pub obstacle: &'a Obstacle,
    pub crossing: Crossing,
}

#[derive(Debug)]
pub struct Index {
    pub obstacles: Vec<Obstacle>,
    /// Centre and radius: of [`NOWHERE`], of [`EVERYWHERE`], and then round each obstacle.
    balls: Vec<Vec4>,
    /// Those that are not in the grid.
    loose: Vec<u32>,
    grid: Option<Grid>,
    /// For each cell, two balls that between them cover its members.
    covers: Vec<[u16; 2]>,
    _charge: Charge,
}

/// In place of a member of a cell, where it has none, or more than the two that are named.
const NOWHERE: u16 = 0;
const EVERYWHERE: u16 = 1;
/// The ball of the first obstacle, which comes after those two.
const FIRST_BALL: u32 = 2;

/// A ball round each lane's path, and those round the members of the cell that it is in.
struct Probes {
    middles: Vectors,
    reaches: Lanes,
    cells: Lanes<u32>,
    balls: [[[f32; 4]; LANES]; 2],
}

thread_local! {
    static PROBES: RefCell<Box<Probes>> = RefCell::new(Box::new(Probes {
        middles: Vectors::splat(0.0),
        reaches: Lanes::splat(0.0),
        cells: Lanes::splat(0),
        balls: [[[0.0; 4]; LANES]; 2],
    }));
}

fn ball(obstacle: &Obstacle) -> Vec4 {
    let Some(bounds) = obstacle.bounds() else { return Vec3::ZERO.extend(f32::INFINITY) };
    let radius = match obstacle.shape {
        Shape::Sphere(sphere) => sphere.outer + obstacle.travel.length() as f32 / 2.0,
        _ => bounds.size().length() / 2.0,
    };
    let center = bounds.min / 2.0 + bounds.max / 2.0;
    center.extend(radius + 4e-6 * (radius + center.abs().element_sum()))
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

impl Index {
    pub fn new(obstacles: Vec<Obstacle>, budget: &Arc<Budget>) -> Self {
        let numbered = (0..).zip(&obstacles);
        let mut boxes: Vec<_> = numbered.filter_map(|(n, o)| Some((n, o.bounds()?))).collect();
        let mut grid = None;
        if boxes.len() > FEW {
            let mut sizes: Vec<_> = boxes.iter().map(|(_, b)| b.size().max_element()).collect();
            let typical = *sizes.select_nth_unstable_by(boxes.len() / 2, f32::total_cmp).1;
            boxes.retain(|(_, bounds)| bounds.size().max_element() <= OUTSIZE * typical);
            grid = Grid::new(&boxes, typical);
        }
        let gridded = |n: &u32| grid.is_some() && boxes.binary_search_by_key(n, |b| b.0).is_ok();
        let loose = (0..obstacles.len() as u32).filter(|n| !gridded(n)).collect();
        let covers: Vec<_> = grid.iter().flat_map(|grid| grid.lists().map(cover)).collect();
        let bytes =
            size_of_val(&*obstacles) + size_of_val(&*covers) + grid.as_ref().map_or(0, Grid::bytes);
        let special = [Vec3::MAX.extend(0.0), Vec3::ZERO.extend(f32::INFINITY)];
        let balls = special.into_iter().chain(obstacles.iter().map(ball)).collect();
        Self { obstacles, balls, loose, grid, covers, _charge: budget.charge(bytes) }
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

    /// A cell's list, from its cover if that will do, which is the likelier to be in the cache.
    #[inline(always)]
    fn members(&self, grid: &Grid, cell: u32) -> impl Iterator<Item = u32> {
        let cover = self.covers[cell as usize];
        let (named, listed) =
            if cover[0] == EVERYWHERE { (0, grid.list(cell)) } else { (2, &[][..]) };
        let named = cover.into_iter().take(named).filter(|ball| *ball != NOWHERE);
        named.map(|ball| u32::from(ball) - FIRST_BALL).chain(listed.iter().copied())
    }

    /// Roughly the nanoseconds that a particle spends in [`Self::near`].
    pub fn cost(&self) -> f32 {
        0.3 * self.loose.len() as f32 + if self.grid.is_some() { 5.0 } else { 0.0 }
    }

    pub fn near(&self, motion: &Motion, count: usize, stride: Stride) -> Mask {
        let mut near = Mask::NONE;
        for number in &self.loose {
            near |= self.obstacles[*number as usize].near(motion, count, stride);
        }
        match &self.grid {
            Some(grid) => {
                near | PROBES
                    .with_borrow_mut(|probes| self.near_in(grid, motion, count, stride, probes))
            }
            None => near,
        }
    }

    /// In several short passes, none with a branch that would often be guessed wrong.
    fn near_in(
        &self,
        grid: &Grid,
        motion: &Motion,
        count: usize,
        stride: Stride,
        probes: &mut Probes,
    ) -> Mask {
        let (Probes { middles, reaches, cells, balls }, layout) = (probes, grid.cells);
        let (out, out_reaches, out_cells) = (&mut *middles, &mut *reaches, &mut *cells);
        for_lanes!(count, |lane| {
            let half = stride.half(motion.velocity.get(lane));
            let middle = motion.position.get(lane) + half;
            out.set(lane, middle);
            out_cells[lane] = layout.index(middle);
            let short = |x: f32| x.abs() <= layout.margin;
            let is_short = short(half.x) & short(half.y) & short(half.z);
            // One cell cannot answer for a longer path.
            out_reaches[lane] = half.length() * 1.0001 + when(!is_short, f32::INFINITY);
        });
        for (lane, cell) in cells.iter().enumerate().take(count) {
            let [first, second] = self.covers[*cell as usize];
            balls[0][lane] = self.balls[usize::from(first)].into();
            balls[1][lane] = self.balls[usize::from(second)].into();
        }
        let (mut flags, middles, reaches, balls) =
            (Lanes::splat(0_i32), &*middles, &*reaches, &*balls);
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
            let (from, half) = (motion.position.get(lane), stride.half(motion.velocity.get(lane)));
            let is_near = |number: u32| {
                self.may_cross(number, middles.get(lane), half)
                    && self.obstacles[number as usize].is_near(from, half)
            };
            near.set(lane, self.members(grid, cells[lane]).any(is_near));
        }
        near
    }

    /// Replaces `first` with any hit on the path that comes before it.
    #[inline(always)]
    pub fn improve<'a>(&'a self, path: &Path, first: &mut Option<Hit<'a>>) {
        let ray = Ray { origin: path.from, delta: path.to - path.from };
        let (middle, reach) =
            (ray.at(0.5).as_vec3(), ray.delta.abs().element_sum() as f32 * 0.5001);
        let mut consider = |number: u32| {
            let obstacle = &self.obstacles[number as usize];
            if self.may_reach(number, middle, reach)
                && obstacle.may_meet(path)
                && let Some(crossing) = obstacle.hit(path)
            {
                // Ties go to the older object, so the order of the search does not show.
                let rank = |hit: &Hit| (hit.crossing.t.max(0.0), hit.obstacle.handle);
                let hit = Hit { obstacle, crossing };
                if first.as_ref().is_none_or(|first| rank(&hit) < rank(first)) {
                    *first = Some(hit);
                }
            }
            first.as_ref().map_or(1.0, |hit| hit.crossing.t)
        };
        self.loose.iter().for_each(|number| _ = consider(*number));
        if let Some(grid) = &self.grid {
            grid.walk(&ray, |cell| self.members(grid, cell).map(&mut consider).fold(1.0, f64::min));
        }
    }
}
