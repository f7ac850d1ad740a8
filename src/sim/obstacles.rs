//! Finds, among any number of obstacles, the first that a path meets.

use std::sync::Arc;

use super::index::{FEW, Hit, Index};
use super::motion::{Motion, Stride};
use super::object::Action;
use super::obstacle::{Obstacle, Path};
use crate::base::lanes::Mask;
use crate::base::limits::Budget;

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
    use crate::base::handle::Handle;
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
        let obstacles = Obstacles::solid([Some(&layer), None]);
        assert!(obstacles.cost() < 0.1 * all.len() as f32, "most are in the grid");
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
