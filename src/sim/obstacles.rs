//! Finds, among any number of obstacles, the first that a path meets.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::motion::{Motion, Stride};
use super::object::Action;
use super::obstacle::{Obstacle, Path};
use crate::base::lanes::{Lanes, Mask, Vectors, lanes_where};
use crate::base::limits::{Budget, Charge};
use crate::geometry::{Crossing, Grid, Ray, Shape};

/// Up to this many, a vector pass for each obstacle beats a look-up for each particle.
pub const FEW: usize = 12;
/// An obstacle this many times the usual size would fill too many cells.
const OUTSIZE: f32 = 8.0;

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

/// A ball round each lane's path, and the grid's list for the cell that it is in.
struct Probes {
    middles: Vectors,
    reaches: Lanes,
    starts: Lanes<u32>,
    ends: Lanes<u32>,
}

impl Probes {
    const NONE: Self = Self {
        middles: Vectors::splat(0.0),
        reaches: Lanes::splat(0.0),
        starts: Lanes::splat(0),
        ends: Lanes::splat(0),
    };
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
    let apart = ball - middle.extend(-reach);
    let squares = apart * apart;
    squares.truncate().element_sum() > squares.w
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

    fn near(&self, motion: &Motion, count: usize, stride: Stride) -> Mask {
        let mut near = Mask::NONE;
        for number in &self.loose {
            near |= self.obstacles[*number as usize].near(motion, count, stride);
        }
        match &self.grid {
            Some(grid) => near | self.near_in(grid, motion, count, stride),
            None => near,
        }
    }

    /// In several short passes, none with a branch that would often be guessed wrong.
    fn near_in(&self, grid: &Grid, motion: &Motion, count: usize, stride: Stride) -> Mask {
        let (mut probes, layout) = (Probes::NONE, grid.cells);
        let out = &mut probes;
        let long = lanes_where!(count, |lane| {
            let half = stride.half(motion.velocity.get(lane));
            let middle = motion.position.get(lane) + half;
            out.middles.set(lane, middle);
            out.reaches[lane] = half.length() * 1.0001;
            out.starts[lane] = layout.index(middle);
            let short = |x: f32| x.abs() <= layout.margin;
            !(short(half.x) & short(half.y) & short(half.z))
        });
        for (start, end) in probes.starts.iter_mut().zip(probes.ends.iter_mut()).take(count) {
            (*start, *end) = grid.list(*start);
        }
        let (starts, ends) = (&probes.starts, &probes.ends);
        let listed = lanes_where!(count, |lane| starts[lane] < ends[lane]) & Mask::first(count);
        let crowded = lanes_where!(count, |lane| starts[lane] + 2 < ends[lane]);

        let mut near = long;
        for lane in (listed & !long).iter() {
            let (middle, reach) = (probes.middles.get(lane), probes.reaches[lane]);
            let is_close = |place| !misses(self.balls[grid.member(place)], middle, reach);
            // Most lists have one or two members.
            if is_close(starts[lane]) | is_close(ends[lane] - 1) | crowded.has(lane) {
                let (from, half) =
                    (motion.position.get(lane), stride.half(motion.velocity.get(lane)));
                let is_near = |place| self.obstacles[grid.member(place)].is_near(from, half);
                near.set(lane, (starts[lane]..ends[lane]).any(|at| is_close(at) && is_near(at)));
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
    use crate::base::lanes::LANES;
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
