//! Finds, among any number of obstacles, the first that a path meets.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::motion::{Motion, Stride};
use super::object::Action;
use super::obstacle::{Obstacle, Path};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::limits::{Budget, Charge};
use crate::base::maths::{clamp, when};
use crate::geometry::{Crossing, Grid, Ray, Shape};

/// Up to this many, a vector pass for each obstacle beats a look-up for each particle.
pub const FEW: usize = 12;
/// An obstacle this many times the usual size would fill too many cells.
const OUTSIZE: f32 = 8.0;

#[derive(Debug)]
pub struct Index {
    obstacles: Vec<Obstacle>,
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
    let ball = |number: &u32| u16::try_from(number + 2).ok();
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
    fn new(obstacles: Vec<Obstacle>, budget: &Arc<Budget>) -> Self {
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
    fn may_reach(&self, number: u32, middle: Vec3, reach: f32) -> bool {
        let ball = self.balls[number as usize + 2];
        !misses(ball.truncate(), ball.w, middle, reach)
    }

    /// The closer test, for a path that goes `half` each way from `middle`.
    #[inline(always)]
    fn may_cross(&self, number: u32, middle: Vec3, half: Vec3) -> bool {
        let ball = self.balls[number as usize + 2];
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
        named.map(|ball| u32::from(ball) - 2).chain(listed.iter().copied())
    }

    /// Roughly the nanoseconds that a particle spends in [`Self::near`].
    fn cost(&self) -> f32 {
        0.3 * self.loose.len() as f32 + if self.grid.is_some() { 5.0 } else { 0.0 }
    }

    fn near(&self, motion: &Motion, count: usize, stride: Stride) -> Mask {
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

    #[inline(always)]
    fn improve<'a>(&'a self, path: &Path, first: &mut Option<Hit<'a>>) {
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

/// Some of a set's obstacles, indexed by how particles meet them.
#[derive(Debug)]
pub struct Layer {
    /// Colliders and killers.
    solid: Index,
    avoided: Index,
    /// The longest lookahead among the avoided.
    horizon: f32,
}

impl Layer {
    pub fn new(obstacles: impl Iterator<Item = Obstacle>, budget: &Arc<Budget>) -> Self {
        let (mut solid, mut avoided, mut horizon) = (Vec::new(), Vec::new(), 0.0_f32);
        for obstacle in obstacles {
            if let Action::Avoid { lookahead, .. } = obstacle.action {
                horizon = horizon.max(lookahead);
                avoided.push(obstacle);
            } else {
                solid.push(obstacle);
            }
        }
        Self { solid: Index::new(solid, budget), avoided: Index::new(avoided, budget), horizon }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit<'a> {
    pub obstacle: &'a Obstacle,
    pub crossing: Crossing,
}

/// The obstacles of one purpose, from the still layer and the restless one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Obstacles<'a>([Option<&'a Index>; 2]);

impl<'a> Obstacles<'a> {
    pub fn solid(layers: [Option<&'a Layer>; 2]) -> Self {
        Self::of(layers.map(|layer| Some(&layer?.solid)))
    }

    /// With the seconds ahead that particles must look.
    pub fn avoided(layers: [Option<&'a Layer>; 2]) -> (Self, f32) {
        let horizon = layers.iter().flatten().fold(0.0, |most, layer| layer.horizon.max(most));
        (Self::of(layers.map(|layer| Some(&layer.filter(|_| horizon > 0.0)?.avoided))), horizon)
    }

    fn of(indexes: [Option<&'a Index>; 2]) -> Self {
        Self(indexes.map(|index| index.filter(|index| !index.obstacles.is_empty())))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    pub fn cost(&self) -> f32 {
        self.0.iter().flatten().map(|index| index.cost()).sum()
    }

    /// The particles that may touch something in this stride. The rest need no closer look.
    pub fn near(&self, motion: &Motion, count: usize, stride: Stride) -> Mask {
        let indexes = self.0.iter().flatten();
        indexes.fold(Mask::NONE, |near, index| near | index.near(motion, count, stride))
    }

    /// Whether none of them has moved or changed lately.
    pub fn are_still(&self) -> bool {
        self.0[1].is_none()
    }

    /// All of them, if they are still and no more than [`FEW`].
    pub fn few(&self) -> Option<&'a [Obstacle]> {
        let index = self.0[0].filter(|index| self.are_still() && index.obstacles.len() <= FEW)?;
        Some(&index.obstacles)
    }

    #[inline(always)]
    pub fn first_hit(&self, path: &Path) -> Option<Hit<'a>> {
        let mut first = None;
        for index in self.0.into_iter().flatten() {
            index.improve(path, &mut first);
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rand::RngExt;

    use super::*;
    use crate::geometry::Geometry;
    use crate::geometry::tests::{any_shape, any_vector};
    use crate::sim::object::Object;
    use crate::sim::random::Key;
    use crate::sim::template::Template;

    #[test]
    fn the_index_finds_what_testing_every_object_finds() {
        let (mut stream, mut hits) = (Key::new(3).stream(), 0);
        let mut all = Vec::new();
        for n in 0..400 {
            let shape = any_shape(&mut stream, n).shifted(any_vector(&mut stream, 15.0).as_dvec3());
            let action = [Action::ALL[0].1, Action::Kill][n / 8 % 2];
            let travel = any_vector(&mut stream, [0.0, 0.0, 2.0][n % 3]).as_dvec3();
            let object = Object::new(shape, action, Template::default()).unwrap();
            if shape.bounds().is_some() || n < 8 {
                all.extend(Obstacle::new(Handle(n as u64), &object, travel));
            }
        }
        let layer = Layer::new(all.iter().copied(), &Budget::unlimited());
        assert!(layer.solid.grid.is_some());
        let obstacles = Obstacles::solid([Some(&layer), None]);
        for _ in 0..8 {
            let mut motion = Motion::REST;
            for lane in 0..LANES {
                let speed = 10_f32.powf(stream.random_range(-2.0..2.0));
                motion.position.set(lane, any_vector(&mut stream, 20.0));
                motion.velocity.set(lane, any_vector(&mut stream, speed));
            }
            let near = obstacles.near(&motion, LANES, Stride::of(1.0));
            for lane in 0..LANES {
                let from = motion.position.get(lane);
                let to = (from + motion.velocity.get(lane)).as_dvec3();
                let path = Path {
                    from: from.as_dvec3(),
                    to,
                    begins: 0.0,
                    seconds: 1.0,
                    lean: DVec3::ZERO,
                };
                let every = all.iter().filter_map(|o| Some((o.hit(&path)?.t.max(0.0), o.handle)));
                let want = every.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle);
                assert_eq!(obstacles.first_hit(&path).map(|hit| hit.obstacle.handle), want);
                assert!(near.has(lane) || want.is_none());
                hits += usize::from(want.is_some());
            }
        }
        assert!(hits > 400, "only {hits} paths hit anything");
    }
}
