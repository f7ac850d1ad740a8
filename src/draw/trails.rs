//! Ribbons. They are laid down as the system is iterated, so the frame rate does not shape them,
//! and kept by handle, so that one can outlive its particle and never join another's.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::builder::FrameBuilder;
use super::moment::Moment;
use super::ribbons::{self, end_strip};
use super::style::{Style, Trail};
use crate::base::error::Result;
use crate::base::limits::{Budget, Charge};
use crate::frame::Sprite;
use crate::frame::shader::MOST_INPUTS;
use crate::geometry::Bounds;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::strand::JUMP;
use crate::sim::storage::system::System;

/// A trail has about this few points where it runs straight, and at most this many where it winds.
const POINTS: [f64; 2] = [5.0, 64.0];
/// The cosine of a bend that is worth a point.
const STRAIGHT: f32 = 0.999;
/// The cosine of a corner, which is worth a point however soon it comes, up to twice the most.
const CORNER: f32 = 0.9;
/// How much of the longest recent step still counts one iteration later.
const MEMORY: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
struct Point {
    color: Vec4,
    position: Vec3,
    width: f32,
    time: f64,
    /// How far its particle had gone.
    distance: f64,
    /// It comes after a jump, and is not joined to the point before.
    starts: bool,
}

impl Point {
    /// The point at `time` on the way to `next`.
    fn toward(self, next: Self, time: f64) -> Self {
        let share =
            ((time - self.time) / (next.time - self.time).max(1e-12)).clamp(0.0, 1.0) as f32;
        Self {
            color: self.color.lerp(next.color, share),
            position: self.position.lerp(next.position, share),
            width: self.width + (next.width - self.width) * share,
            time: time.clamp(self.time, next.time),
            distance: self.distance + (next.distance - self.distance) * f64::from(share),
            starts: false,
        }
    }
}

#[derive(Clone, Debug)]
struct Ribbon {
    particle: u64,
    kind: SharedTraits,
    seconds: f64,
    /// Oldest first.
    points: VecDeque<Point>,
    /// The longest of the recent steps that were not jumps, and the last step whatever it was.
    steps: (f32, f32),
    /// Its particle's, for its shader.
    inputs: Option<[f32; MOST_INPUTS]>,
}

impl Ribbon {
    /// Goes on to `point`. `travel` is how far the particle's velocity carries it in an iteration.
    ///
    /// Scripts and kernels set positions both to steer and to jump, so the size of the step
    /// decides: one that is steered in every tick keeps its trail, unless a kernel says that it `has_jumped`.
    fn follow(&mut self, point: Point, travel: Vec3, has_jumped: bool) {
        let Some(&last) = self.points.back() else { return };
        let (step, (recent, latest)) = (point.position.distance(last.position), self.steps);
        let point = Point { distance: last.distance + f64::from(step), ..point };
        let is_jump =
            has_jumped || step > point.width.max(JUMP * travel.length().max(recent).max(latest));
        self.steps = ((MEMORY * recent).max(if is_jump { 0.0 } else { step }), step);
        if is_jump {
            let position = point.position - travel;
            self.points.push_back(Point { position, time: last.time, starts: true, ..point });
        }
        self.push(point);
    }

    fn push(&mut self, point: Point) {
        if let [Some(before), Some(last)] =
            [2, 1].map(|back| self.points.get(self.points.len().wrapping_sub(back)))
            && !last.starts
        {
            let (came, goes) = (last.position - before.position, point.position - last.position);
            let turns = |cosine: f32| came.dot(goes) < cosine * came.length() * goes.length();
            let is_corner = turns(CORNER) && (self.points.len() as f64) < 2.0 * POINTS[1];
            let spacing = self.seconds / POINTS[usize::from(turns(STRAIGHT))];
            if last.time - before.time < spacing && !is_corner {
                self.points.pop_back();
            }
        }
        self.points.push_back(point);
    }

    /// Drops what has faded by `now`, and tells whether anything is left.
    fn fade(&mut self, now: f64) -> bool {
        while self.points.get(1).is_some_and(|point| point.time + self.seconds < now) {
            self.points.pop_front();
        }
        self.points.back().is_some_and(|point| point.time + self.seconds >= now)
    }

    /// From the faded end to the head, cut at both to the moment of the frame.
    fn shown(&self, now: f64) -> impl Iterator<Item = Point> {
        let start = now - self.seconds;
        let pairs = self.points.iter().zip(self.points.iter().skip(1));
        let mut pairs =
            pairs.filter(move |(from, to)| to.time > start && from.time < now).peekable();
        let tail = pairs.peek().map(|(from, to)| from.toward(**to, start));
        tail.into_iter().chain(
            pairs.map(move |(from, to)| if to.time > now { from.toward(*to, now) } else { *to }),
        )
    }
}

/// One system's ribbons, in order of their particles' handles.
#[derive(Clone, Debug)]
pub struct Trails {
    ribbons: Vec<Ribbon>,
    charge: Charge,
}

impl Trails {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { ribbons: Vec::new(), charge: budget.charge(0) }
    }

    pub fn is_empty(&self) -> bool {
        self.ribbons.is_empty()
    }

    pub fn bounds(&self) -> Bounds {
        let of_ribbon = |ribbon: &Ribbon| {
            let widest = Style::of(&ribbon.kind)
                .trail
                .as_ref()
                .and_then(|trail| trail.options.width.as_ref())
                .map_or(1.0, |curve| curve.peak);
            ribbon
                .points
                .iter()
                .map(|point| Bounds::around(point.position, Vec3::splat(point.width * widest)))
                .fold(Bounds::EMPTY, Bounds::union)
        };
        self.ribbons.iter().map(of_ribbon).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Adds where each particle has got to in an iteration of `dt`, the dying included.
    pub fn extend(&mut self, system: &System, dt: f64) -> Result<()> {
        let (particles, known, mut next) = (&system.particles, self.ribbons.len(), 0);
        for block in particles.blocks.iter().filter(|block| block.features.trails) {
            for lane in (block.living | block.dying).iter() {
                let (style, particle) = (Style::of(block.kind(lane)), block.ids[lane]);
                let Some(trail) = &style.trail else { continue };
                let inputs = (!style.inputs().is_empty())
                    .then(|| Moment::of(system, 0, 0.0).inputs(block, lane, style));
                let point = point_of(block, lane, style, trail, particles.clock);
                let velocity = block.motion.velocity.get(lane);
                next += self.ribbons[next..known]
                    .iter()
                    .take_while(|ribbon| ribbon.particle < particle)
                    .count();
                if let Some(ribbon) =
                    self.ribbons[next..known].first_mut().filter(|r| r.particle == particle)
                {
                    ribbon.inputs = inputs;
                    ribbon.follow(
                        point,
                        velocity * dt as f32,
                        block.sparse.get(Sparse::JUMPED, lane) != 0.0,
                    );
                    continue;
                }
                self.charge.try_grow(size_of::<Ribbon>() + 8 * size_of::<Point>())?;
                let flown = (particles.clock - block.births[lane]).clamp(0.0, dt);
                let position = point.position - velocity * flown as f32;
                let points = [
                    Point {
                        position,
                        time: point.time - flown,
                        distance: -f64::from(position.distance(point.position)),
                        ..point
                    },
                    point,
                ]
                .into();
                self.ribbons.push(Ribbon {
                    particle,
                    kind: block.kind(lane).clone(),
                    seconds: trail.seconds.into(),
                    points,
                    steps: (velocity.length() * dt as f32, 0.0),
                    inputs,
                });
            }
        }
        // A frame may be up to a tick behind.
        let earliest_frame = particles.clock - dt;
        self.ribbons.retain_mut(|ribbon| ribbon.fade(earliest_frame));
        let points: usize = self.ribbons.iter().map(|ribbon| ribbon.points.capacity()).sum();
        self.charge.resize(size_of_val(&*self.ribbons) + points * size_of::<Point>());
        self.charge.budget().check()
    }

    pub fn draw(&self, now: f64, builder: &mut FrameBuilder) -> Result<()> {
        for ribbon in &self.ribbons {
            builder.charge.try_grow(ribbon.points.len() * size_of::<Sprite>())?;
            let style = Style::of(&ribbon.kind);
            let Some(Trail { options, .. }) = style.trail.as_deref() else { continue };
            let look = builder.ribbon_look(style, options.texture.as_ref(), options.tile.is_some());
            // Whole repeats are left out, so that u stays small.
            let tiling = options.tile.map(|tile| {
                (f64::from(tile), (ribbon.points[0].distance / f64::from(tile)).floor())
            });
            let frame = &mut builder.frame;
            let mut first = frame.ribbon_points.len();
            for Point { color, position, width, time, distance, starts } in ribbon.shown(now) {
                if starts {
                    end_strip(frame, first);
                    first = frame.ribbon_points.len();
                }
                let (age, life) =
                    ((now - time) as f32, ((now - time) / ribbon.seconds).min(1.0) as f32);
                let size = width
                    * options.width.as_ref().map_or(1.0 - life, |curve| curve.at(life).x.max(0.0));
                let color = (color
                    * options
                        .color
                        .as_ref()
                        .map_or(Vec4::ONE.with_w(1.0 - life), |curve| curve.at(life)))
                .into();
                let rotation = options.texture.as_ref().map_or(0.0, |_| {
                    tiling.map_or(life, |(tile, whole)| (whole - distance / tile) as f32)
                });
                ribbons::push(
                    frame,
                    Sprite {
                        position,
                        size,
                        color,
                        rotation,
                        age,
                        life,
                        look,
                        ..Sprite::default()
                    },
                    ribbon.inputs,
                );
            }
            end_strip(frame, first);
        }
        Ok(())
    }
}

fn point_of(block: &Block, lane: usize, style: &Style, trail: &Trail, time: f64) -> Point {
    let shown = style.appearance(block, lane, time);
    Point {
        color: shown.color,
        position: block.motion.position.get(lane),
        width: trail.width.unwrap_or(shown.size),
        time,
        distance: 0.0,
        starts: false,
    }
}
