//! The obstacles that a world's rows meet, in layers: its own objects, which follow each row as it
//! moves, and those of each environment. A layer is indexed once, in its own coordinates.
//!
//! The broad phase takes each path into those coordinates. A particle that may touch something is
//! swept in its own, among copies of the few obstacles that are near it. So a particle that touches
//! nothing keeps its very bits.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3};

use super::game::GameLayer;
use super::obstacle::Obstacle;
use super::obstacles::Obstacles;
use super::sweep::{OnImpact, Sweep, SweepResult};
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Lanes, Mask, for_lanes};
use crate::base::limits::NESTING;
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::storage::block::Block;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::motion::{FusedVelocityStep, HalfStep, Motion};
use crate::sim::storage::rows::{entry_at, row_at};

thread_local! {
    static COPIES: RefCell<Vec<Obstacle>> = RefCell::default();
    static PATHS: RefCell<Box<Motion>> = RefCell::new(Box::new(Motion::REST));
}

/// Obstacles whose coordinates are not those of all the particles.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    pub obstacles: Obstacles<'a>,
    /// From their coordinates to those that `frames` lead from, at the start and the end of the
    /// step.
    pub outer: &'a [Pose; 2],
    pub frames: &'a Frames,
    /// Which of those ends each end of the step takes. The obstacles have been chosen to match.
    pub ends: [usize; 2],
    /// What is added to their handles; 0 for the world's own.
    pub first_handle: u64,
    /// Of the rows. It counts only in an environment.
    pub mask: u32,
}

impl Layer<'_> {
    pub fn is_met(&self, obstacle: &Obstacle) -> bool {
        self.first_handle == 0 || obstacle.mask & self.mask != 0
    }

    /// From its coordinates to a row's.
    pub fn inward(&self, row: usize) -> [Pose; 2] {
        let poses = self.frames.inward(row);
        match *self.outer == [Pose::IDENTITY; 2] {
            true => self.ends.map(|end| poses[end]),
            false => self.ends.map(|end| self.outer[end].then(&poses[end])),
        }
    }

    /// Whether each row sees it shifted and scaled at most, and standing still.
    pub fn is_level(&self) -> bool {
        !self.frames.uneven.any() && *self.outer == [Pose::IDENTITY; 2]
    }

    fn travels(&self) -> bool {
        self.obstacles.travel()
            || self.ends[0] != self.ends[1]
                && (self.frames.moving.any() || self.outer[0] != self.outer[1])
    }

    /// Gives `test` each lane's path in its coordinates, as a motion that takes one second.
    pub fn with_paths<R>(&self, paths: &Paths, test: impl FnOnce(&Motion) -> R) -> R {
        let Paths { motion, ids, count, fused, seconds } = *paths;
        let frames = self.frames;
        PATHS.with_borrow_mut(|own| {
            // The end is rounded as a sweep will round it. The rest is in 64 bits, whose errors the
            // broad phase allows for.
            macro_rules! take {
                ($own:ident, $lane:ident, $start:expr, $end:expr) => {{
                    let from = motion.position.get($lane);
                    let to = from + fused.apply(motion.velocity.get($lane)) * seconds;
                    let (from, to): (DVec3, DVec3) = ($start(from.as_dvec3()), $end(to.as_dvec3()));
                    $own.position.set($lane, from.as_vec3());
                    $own.velocity.set($lane, (to - from).as_vec3());
                }};
            }
            let out = &mut **own;
            let outer = || self.ends.map(|end| self.outer[end].inverse().wide_affine());
            if let [_] = frames.levels() {
                let outer = outer();
                let [start, end] = [0, 1].map(|end| outer[end] * frames.outward(0, self.ends[end]));
                for_lanes!(count, |lane| take!(
                    out,
                    lane,
                    |point| start.transform_point3(point),
                    |point| end.transform_point3(point)
                ));
            } else if self.is_level() {
                let mut levels = [[0.0; 4]; LANES];
                (0..count.min(LANES))
                    .for_each(|lane| levels[lane] = *entry_at(frames.levels(), ids, lane));
                let levels = &levels;
                for_lanes!(count, |lane| {
                    let [x, y, z, scale] = levels[lane];
                    let level = |point: DVec3| (point + DVec3::new(x, y, z)) * scale;
                    take!(out, lane, level, level)
                });
            } else {
                let outer = outer();
                for lane in 0..count.min(LANES) {
                    let row = row_at(ids, lane).min(frames.levels().len() - 1);
                    let outward = |end: usize| {
                        move |point| {
                            outer[end].transform_point3(
                                frames.outward(row, self.ends[end]).transform_point3(point),
                            )
                        }
                    };
                    take!(out, lane, outward(0), outward(1));
                }
            }
            test(own)
        })
    }

    /// Adds copies of the obstacles that a row's particle can meet, if it sets out `from` somewhere
    /// to go `so_far`.
    fn copy_near(&self, row: usize, from: Vec3, so_far: f32, copies: &mut Vec<Obstacle>) {
        let inward = self.inward(row);
        let [start, end] = inward.map(|pose| pose.inverse().point(from.as_dvec3()).as_vec3());
        for index in self.obstacles.indexes() {
            // A bounce adds speed, and so does whatever travels.
            let travel =
                so_far / inward[1].scale as f32 + start.distance(end) + index.longest_travel;
            let reach = 2.0 * index.resilience * travel
                + 1e-5
                    * (end.abs().element_sum() + from.abs().element_sum() / inward[1].scale as f32);
            index.overlapping(Bounds::around(end, Vec3::splat(reach)), |obstacle| {
                let handle = Handle(obstacle.handle.0 + self.first_handle);
                copies.extend(self.is_met(obstacle).then(|| obstacle.transformed(handle, &inward)));
            });
        }
    }
}

/// The paths of some particles in one step.
#[derive(Clone, Copy)]
pub struct Paths<'a> {
    pub motion: &'a Motion,
    pub ids: &'a Lanes<u64>,
    pub count: usize,
    /// Not yet applied to the velocities.
    pub fused: FusedVelocityStep,
    pub seconds: f32,
}

impl<'a> Paths<'a> {
    /// At the velocities that a block's particles have.
    pub fn of(block: &'a Block, seconds: f32) -> Self {
        Self {
            motion: &block.motion,
            ids: &block.ids,
            count: block.len,
            fused: FusedVelocityStep::NONE,
            seconds,
        }
    }
}

/// The obstacles of one purpose.
#[derive(Clone, Debug, Default)]
pub struct Layers<'a> {
    /// Those that are in the coordinates of all the particles.
    pub direct: Obstacles<'a>,
    pub others: ArrayVec<Layer<'a>, { NESTING + 2 }>,
    /// It is met after all those.
    pub game: Option<GameLayer<'a>>,
}

impl<'a> Layers<'a> {
    pub fn add(&mut self, layer: Layer<'a>) {
        if layer.first_handle == 0 && !layer.frames.displaced.any() {
            self.direct = layer.obstacles;
        } else if !layer.obstacles.is_empty() {
            self.others.push(layer);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.direct.is_empty() && self.others.is_empty()
    }

    #[inline]
    pub fn physics(&self) -> Option<&GameLayer<'a>> {
        self.game.as_ref().filter(|game| game.has_physics())
    }

    pub fn cost(&self) -> f32 {
        self.direct.cost()
            + self.others.iter().map(|layer| 1.5 + layer.obstacles.cost()).sum::<f32>()
    }

    /// Whether any of them travels in this step, as some row sees it.
    pub fn travel(&self) -> bool {
        self.direct.travel() || self.others.iter().any(Layer::travels)
    }

    /// As they stand when the step begins.
    pub fn at_start(&self) -> Self {
        let others = self.others.iter().map(|layer| Layer {
            obstacles: layer.obstacles.at_start(),
            ends: [layer.ends[0]; 2],
            ..*layer
        });
        Self { direct: self.direct.at_start(), others: others.collect(), game: None }
    }

    /// Travelling back to where they stand when the step begins.
    pub fn reversed(&self) -> Self {
        let others = self.others.iter().map(|layer| Layer {
            obstacles: layer.obstacles.reversed(),
            ends: [layer.ends[1], layer.ends[0]],
            ..*layer
        });
        Self { direct: self.direct.reversed(), others: others.collect(), game: None }
    }

    /// The particles that may touch something in this step.
    pub fn near(&self, paths: &Paths) -> Mask {
        let mut near = self.direct.near(paths.motion, paths.count, paths.fused.over(paths.seconds));
        for layer in &self.others {
            near |= layer
                .with_paths(paths, |own| layer.obstacles.near(own, paths.count, HalfStep::of(1.0)));
        }
        near
    }

    /// Gives `meet` the obstacles that a row's particle can meet, if it sets out `from` somewhere
    /// to go `so_far`.
    #[inline]
    pub fn around<R>(
        &self,
        row: usize,
        from: Vec3,
        so_far: f32,
        meet: impl FnOnce(&Obstacles) -> R,
    ) -> R {
        if self.others.is_empty() {
            return meet(&self.direct);
        }
        COPIES.with_borrow_mut(|copies| {
            let mut obstacles = self.direct;
            for layer in &self.others {
                if layer.first_handle == 0 && !layer.frames.displaced.has(row) {
                    obstacles = layer.obstacles;
                } else {
                    layer.copy_near(row, from, so_far, copies);
                }
            }
            obstacles.copies = copies;
            let result = meet(&obstacles);
            copies.drain(..).for_each(Obstacle::recycle);
            result
        })
    }

    /// Follows a row's particle to the end of the step.
    pub fn resolve(&self, row: usize, sweep: &Sweep, on_impact: OnImpact) -> SweepResult {
        let so_far = sweep.velocity.abs().element_sum() * sweep.seconds;
        self.around(row, sweep.from, so_far, |obstacles| sweep.resolve(obstacles, on_impact))
    }

    /// A collider that holds particles, as a row sees it.
    pub fn sticky(&self, row: usize, handle: Handle) -> Option<Obstacle> {
        self.direct.sticky(handle).cloned().or_else(|| {
            self.others.iter().find_map(|layer| {
                let obstacle =
                    layer.obstacles.sticky(Handle(handle.0.checked_sub(layer.first_handle)?))?;
                layer.is_met(obstacle).then(|| obstacle.transformed(handle, &layer.inward(row)))
            })
        })
    }
}
