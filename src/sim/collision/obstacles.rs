//! Finds, among any number of obstacles, the first that a path meets.

use std::sync::Arc;

use dps_common::budget::Budget;

use super::index::{FEW, Hit, ObstacleIndex};
use super::obstacle::{Obstacle, Segment};
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::sim::object::Action;
use crate::sim::storage::motion::{HalfStep, Motion};

/// Some of a set's obstacles, indexed by how particles meet them.
#[derive(Debug)]
pub struct ObstacleGroup {
    /// Colliders and killers.
    solid: ObstacleIndex,
    avoided: ObstacleIndex,
    /// The longest lookahead among the avoided.
    longest_lookahead: f32,
}

impl ObstacleGroup {
    pub fn new(obstacles: impl Iterator<Item = Obstacle>, budget: &Arc<Budget>) -> Self {
        let mut solid = Vec::new();
        let mut avoided = Vec::new();
        let mut longest_lookahead = 0.0_f32;
        for obstacle in obstacles {
            if let Action::Avoid { lookahead, .. } = obstacle.action {
                longest_lookahead = longest_lookahead.max(lookahead);
                avoided.push(obstacle);
            } else {
                solid.push(obstacle);
            }
        }
        Self {
            solid: ObstacleIndex::new(solid, budget),
            avoided: ObstacleIndex::new(avoided, budget),
            longest_lookahead,
        }
    }

    pub fn len(&self) -> usize {
        self.solid.obstacles.len() + self.avoided.obstacles.len()
    }
}

/// All the obstacles that one iteration meets.
#[derive(Clone, Debug, Default)]
pub struct ObstacleGroups {
    pub fixed: Option<Arc<ObstacleGroup>>,
    /// Those that have moved or changed lately.
    pub moving: Option<Arc<ObstacleGroup>>,
}

impl ObstacleGroups {
    pub fn solid(&self) -> Obstacles<'_> {
        Obstacles::of([&self.fixed, &self.moving].map(|group| Some(&group.as_ref()?.solid)))
    }

    /// The seconds ahead that particles must look.
    pub fn lookahead(&self) -> f32 {
        self.fixed
            .iter()
            .chain(&self.moving)
            .fold(0.0, |most, group| group.longest_lookahead.max(most))
    }

    pub fn avoided(&self) -> Obstacles<'_> {
        let groups = [&self.fixed, &self.moving]
            .map(|group| group.as_ref().filter(|_| self.lookahead() > 0.0));
        Obstacles::of(groups.map(|group| Some(&group?.avoided)))
    }
}

/// The obstacles of one purpose, in one set of coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Obstacles<'a> {
    /// The fixed, and the moving.
    indexes: [Option<&'a ObstacleIndex>; 2],
    /// Those of other layers that are near one particle.
    pub copies: &'a [Obstacle],
}

impl<'a> Obstacles<'a> {
    fn of(indexes: [Option<&'a ObstacleIndex>; 2]) -> Self {
        Self {
            indexes: indexes.map(|index| index.filter(|index| !index.obstacles.is_empty())),
            copies: &[],
        }
    }

    pub fn indexes(self) -> impl Iterator<Item = &'a ObstacleIndex> {
        self.indexes.into_iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.iter().all(Option::is_none)
    }

    pub fn cost(&self) -> f32 {
        self.indexes().map(ObstacleIndex::cost).sum()
    }

    /// The particles that may touch something in this step.
    pub fn near(&self, motion: &Motion, count: usize, half_step: HalfStep) -> Mask {
        self.indexes().fold(Mask::NONE, |near, index| near | index.near(motion, count, half_step))
    }

    /// Whether any of them travels in this step.
    pub fn travel(&self) -> bool {
        self.indexes[1].is_some_and(|index| index.travels)
    }

    /// As they stand when the step begins.
    pub fn at_start(&self) -> Self {
        Self::of(self.indexes.map(|index| index.map(ObstacleIndex::at_start)))
    }

    /// Travelling back to where they stand when the step begins.
    pub fn reversed(&self) -> Self {
        Self::of(self.indexes.map(|index| index.map(ObstacleIndex::reversed)))
    }

    /// All of them, if they are fixed and no more than [`FEW`].
    pub fn few(&self) -> Option<&'a [Obstacle]> {
        match self.indexes {
            [None, None] => Some(&[]),
            [Some(index), None] if index.obstacles.len() <= FEW && !index.travels => {
                Some(&index.obstacles)
            }
            _ => None,
        }
    }

    pub fn first_hit(&self, path: &Segment) -> Option<Hit<'a>> {
        let mut first = None;
        for index in self.indexes() {
            index.find_earlier_hit(path, &mut first, |_| true);
        }
        for obstacle in self.copies {
            Hit::keep_earlier(obstacle, path, &mut first);
        }
        first
    }

    pub fn sticky(&self, handle: Handle) -> Option<&'a Obstacle> {
        self.indexes().find_map(|index| index.sticky(handle))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rand::RngExt;

    use super::*;
    use crate::base::lanes::LANES;
    use crate::base::random::{RandomKey, Stream};
    use crate::geometry::Extent;
    use crate::geometry::tests::{any_shape, any_vector};
    use crate::sim::object::Object;
    use crate::sim::template::Template;

    /// 400 obstacles, in groups of which each lies within 15 units of one of these places.
    fn scattered(places: &[Vec3], stream: &mut Stream) -> Vec<Obstacle> {
        let obstacle = |n: usize| {
            let place = places[n % places.len()] + any_vector(stream, 15.0);
            let shape = any_shape(stream, n / 3).shifted(place.as_dvec3());
            let action = [Action::ALL[0].1, Action::Kill][n / 24 % 2];
            let travel = any_vector(stream, [0.0, 0.0, 2.0][n % 3]).as_dvec3();
            let object = Object::new(shape, action, Template::default()).unwrap();
            Obstacle::new(Handle(n as u64), &object, travel)
                .filter(|_| shape.bounds().is_some() || n == 3)
        };
        (0..400).filter_map(obstacle).collect()
    }

    #[test]
    fn the_index_finds_what_testing_every_object_finds_however_they_are_grouped() {
        let mut stream = RandomKey::new(3).stream();
        let lone = [vec![Vec3::ZERO; 398], vec![Vec3::splat(1e4), Vec3::X * -1e6]].concat();
        let many: Vec<_> = (0..13).map(|_| any_vector(&mut stream, 1e4)).collect();
        let pair = vec![Vec3::ZERO, Vec3::Y * 1e5];
        for (places, grids) in [(vec![Vec3::ZERO], 1), (lone, 1), (pair, 2), (many, 0)] {
            let all = scattered(&places, &mut stream);
            let index = ObstacleIndex::new(all.clone(), &Budget::unlimited());
            assert_eq!(index.grid_count(), grids);
            assert!(index.cost() < 0.15 * all.len() as f32, "few are tested by every particle");
            assert_finds_all(&Obstacles::of([Some(&index), None]), &all, &places, &mut stream);
        }
    }

    fn assert_finds_all(
        obstacles: &Obstacles,
        all: &[Obstacle],
        places: &[Vec3],
        stream: &mut Stream,
    ) {
        let mut hits = 0;
        for _ in 0..32 {
            let mut motion = Motion::REST;
            for lane in 0..LANES {
                let speed = libm::powf(10.0, stream.random_range(-2.0..2.0));
                motion.position.set(lane, places[lane % places.len()] + any_vector(stream, 20.0));
                motion.velocity.set(lane, any_vector(stream, speed));
            }
            let near = obstacles.near(&motion, LANES, HalfStep::of(1.0));
            for lane in 0..LANES {
                let from = motion.position.get(lane);
                let to = (from + motion.velocity.get(lane)).as_dvec3();
                let path = Segment::whole(from.as_dvec3(), to, 1.0);
                let every = all.iter().filter_map(|o| Some((o.hit(&path)?.t.max(0.0), o.handle)));
                let want = every.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle);
                assert_eq!(obstacles.first_hit(&path).map(|hit| hit.obstacle.handle), want);
                assert!(near.has(lane) || want.is_none());
                hits += usize::from(want.is_some());
            }
        }
        assert!(hits > 100, "only {hits} paths hit anything");
    }
}
