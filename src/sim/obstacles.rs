//! Finds, among any number of obstacles, the first that a path meets.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::block::Motion;
use super::object::Action;
use super::obstacle::{Obstacle, Path};
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Lanes, Mask, for_lanes};
use crate::base::limits::{Budget, Charge};
use crate::geometry::{Crossing, Grid, Ray, Shape};

/// Up to this many, a vector pass for each obstacle beats a look-up for each particle.
const FEW: usize = 12;
/// An obstacle this many times the usual size would fill too many cells.
const OUTSIZE: f32 = 8.0;
/// Marks a path that is too long for one cell to answer for.
const LONG: u32 = u32::MAX;

#[derive(Debug)]
pub struct Index {
    obstacles: Vec<Obstacle>,
    /// A ball round each: centre and radius.
    balls: Vec<Vec4>,
    /// Those that are not in the grid.
    loose: Vec<u32>,
    grid: Option<Grid>,
    _charge: Charge,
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

/// Whether a ball is out of reach of a path that stays within `reach` of `middle`.
#[inline(always)]
fn misses(ball: Vec4, middle: Vec3, reach: f32) -> bool {
    middle.distance_squared(ball.truncate()) > (ball.w + reach) * (ball.w + reach)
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
        let bytes = size_of_val(&*obstacles) + grid.as_ref().map_or(0, Grid::bytes);
        let balls = obstacles.iter().map(ball).collect();
        Self { obstacles, balls, loose, grid, _charge: budget.charge(bytes) }
    }

    /// Roughly the nanoseconds that a particle spends in [`Self::near`].
    fn cost(&self) -> f32 {
        0.3 * self.loose.len() as f32 + if self.grid.is_some() { 5.0 } else { 0.0 }
    }

    fn near(&self, motion: &Motion, count: usize, seconds: f32) -> Mask {
        let mut near = Mask::NONE;
        for number in &self.loose {
            near |= self.obstacles[*number as usize].near(motion, count, seconds);
        }
        match &self.grid {
            Some(grid) => near | self.near_in(grid, motion, count, seconds),
            None => near,
        }
    }

    fn near_in(&self, grid: &Grid, motion: &Motion, count: usize, seconds: f32) -> Mask {
        let (mut cells, mut reaches) = (Lanes::splat(0), Lanes::splat(0.0));
        let (layout, cells_out, reaches_out) = (grid.cells, &mut cells, &mut reaches);
        for_lanes!(count, |lane| {
            let half = motion.velocity.get(lane) * (seconds / 2.0);
            let cell = layout.index(motion.position.get(lane) + half);
            let short = half.abs().max_element() <= layout.margin;
            cells_out[lane] = if short { cell } else { LONG };
            reaches_out[lane] = half.length() * 1.0001;
        });

        // Pairs of a lane and a place in the grid's lists. The loops below keep a pair by counting
        // it and drop it by writing over it, since a branch here would be guessed wrong half the time.
        let (mut pairs, mut pending) = ([(0_u16, 0_u32, 0_u32); LANES], 0);
        let mut near = Mask::NONE;
        for (lane, &cell) in cells.iter().enumerate().take(count) {
            if cell == LONG {
                near.set(lane, true);
                continue;
            }
            let list = grid.list(cell);
            pairs[pending % LANES] = (lane as u16, list.start as u32, list.end as u32);
            pending += usize::from(!list.is_empty());
        }
        while pending > 0 {
            let round = std::mem::take(&mut pending);
            for index in 0..round {
                let (lane, place, end) = pairs[index % LANES];
                let (lane, number) =
                    (usize::from(lane) % LANES, grid.member(place as usize) as usize);
                let from = motion.position.get(lane);
                let half = motion.velocity.get(lane) * (seconds / 2.0);
                if !misses(self.balls[number], from + half, reaches[lane])
                    && self.obstacles[number].is_near(from, half)
                {
                    near.set(lane, true);
                }
                pairs[pending % LANES] = (lane as u16, place + 1, end);
                pending += usize::from(place + 1 < end);
            }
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
            if !misses(self.balls[number as usize], middle, reach)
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
            grid.walk(&ray, consider);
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

    /// The particles that may touch something within `seconds`. The rest need no closer look.
    pub fn near(&self, motion: &Motion, count: usize, seconds: f32) -> Mask {
        self.0
            .iter()
            .flatten()
            .fold(Mask::NONE, |near, index| near | index.near(motion, count, seconds))
    }

    /// [`Self::near`], but where there are only a few obstacles, those particles that are near just
    /// one go to `alone` with it, and the rest are returned.
    #[inline]
    pub fn sort_near(
        &self,
        motion: &Motion,
        count: usize,
        seconds: f32,
        mut alone: impl FnMut(&Obstacle, Mask),
    ) -> Mask {
        let index = match self.0 {
            [Some(index), None] if index.obstacles.len() <= FEW => index,
            _ => return self.near(motion, count, seconds),
        };
        let (mut each, mut any, mut several) = ([Mask::NONE; FEW], Mask::NONE, Mask::NONE);
        for (near, obstacle) in each.iter_mut().zip(&index.obstacles) {
            *near = obstacle.near(motion, count, seconds);
            several |= any & *near;
            any |= *near;
        }
        for (near, obstacle) in each.iter().zip(&index.obstacles).filter(|(near, _)| near.any()) {
            alone(obstacle, *near & !several);
        }
        several
    }

    /// Whether a stretch stays well away from every obstacle but one. It tests them all.
    #[inline(always)]
    pub fn are_far(&self, from: Vec3, to: Vec3, except: Handle) -> bool {
        let half = (to - from) / 2.0;
        let (middle, reach) = (from + half, half.abs().element_sum() * 1.001);
        self.0.iter().flatten().all(|index| {
            index.obstacles.iter().zip(&index.balls).all(|(other, ball)| {
                other.handle == except || misses(*ball, middle, reach) || !other.is_near(from, half)
            })
        })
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
    use crate::base::lanes::Vectors;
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
            let mut motion =
                Motion { position: Vectors::splat(0.0), velocity: Vectors::splat(0.0) };
            for lane in 0..LANES {
                let speed = 10_f32.powf(stream.random_range(-2.0..2.0));
                motion.position.set(lane, any_vector(&mut stream, 20.0));
                motion.velocity.set(lane, any_vector(&mut stream, speed));
            }
            let near = obstacles.near(&motion, LANES, 1.0);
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
