//! Ribbons. They are laid down as the system is iterated, so the frame rate does not shape them,
//! and kept by handle, so that one can outlive its particle and never join another's.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::Sheet;
use crate::api::look::{Style, Trail};
use crate::base::error::Result;
use crate::base::limits::{Budget, Charge};
use crate::frame::Sprite;
use crate::sim::block::{Block, Kind};
use crate::sim::particles::Particles;

/// A trail has about this few points where it runs straight, and at most this many where it winds.
const POINTS: [f64; 2] = [5.0, 64.0];
/// The cosine of a bend that is worth a point.
const STRAIGHT: f32 = 0.999;

#[derive(Clone, Copy, Debug)]
struct Point {
    color: Vec4,
    position: Vec3,
    width: f32,
    time: f64,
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
        }
    }
}

#[derive(Debug)]
struct Ribbon {
    particle: u64,
    kind: Kind,
    seconds: f64,
    /// Oldest first.
    points: VecDeque<Point>,
}

impl Ribbon {
    fn push(&mut self, point: Point) {
        if let [Some(before), Some(last)] =
            [2, 1].map(|back| self.points.get(self.points.len().wrapping_sub(back)))
        {
            let (came, goes) = (last.position - before.position, point.position - last.position);
            let (span, bends) = (
                last.time - before.time,
                came.dot(goes) < STRAIGHT * came.length() * goes.length(),
            );
            if span < self.seconds / POINTS[usize::from(bends)] {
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
#[derive(Debug)]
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

    /// Adds where each particle has got to in an iteration of `dt`, the dying included.
    pub fn extend(&mut self, particles: &Particles, dt: f64) -> Result<()> {
        let (known, mut next) = (self.ribbons.len(), 0);
        for block in particles.blocks.iter().filter(|block| block.needs.following) {
            for lane in (block.living | block.dying).iter() {
                let (style, particle) = (Style::of(block.kind(lane)), block.ids[lane]);
                let Some(trail) = style.trail else { continue };
                let point = point_of(block, lane, style, trail, particles.clock);
                next += self.ribbons[next..known]
                    .iter()
                    .take_while(|ribbon| ribbon.particle < particle)
                    .count();
                if let Some(ribbon) =
                    self.ribbons[next..known].first_mut().filter(|r| r.particle == particle)
                {
                    ribbon.push(point);
                    continue;
                }
                self.charge.try_grow(size_of::<Ribbon>() + 8 * size_of::<Point>())?;
                let flown = (particles.clock - block.births[lane]).clamp(0.0, dt);
                let position = point.position - block.motion.velocity.get(lane) * flown as f32;
                let points = [Point { position, time: point.time - flown, ..point }, point].into();
                self.ribbons.push(Ribbon {
                    particle,
                    kind: block.kind(lane).clone(),
                    seconds: trail.seconds.into(),
                    points,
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

    pub fn draw(&self, now: f64, sheet: &mut Sheet) -> Result<()> {
        for ribbon in &self.ribbons {
            sheet.charge.try_grow(ribbon.points.len() * size_of::<Sprite>())?;
            let look = sheet.look(Style::of(&ribbon.kind));
            let points = &mut sheet.frame.ribbon_points;
            let first = points.len();
            points.extend(ribbon.shown(now).map(|Point { color, position, width, time }| {
                let (age, life) =
                    ((now - time) as f32, ((now - time) / ribbon.seconds).min(1.0) as f32);
                let (size, color) =
                    (width * (1.0 - life), color.with_w(color.w * (1.0 - life)).into());
                Sprite { position, size, color, age, life, look, ..Sprite::default() }
            }));
            let last = points.len().max(1) - 1;
            for index in first..points.len() {
                points[index].axis = points[last.min(index + 1)].position
                    - points[first.max(index.max(1) - 1)].position;
            }
            if last > first {
                sheet.frame.ribbons.push(first as u32..points.len() as u32);
            }
        }
        Ok(())
    }
}

fn point_of(block: &Block, lane: usize, style: &Style, trail: Trail, time: f64) -> Point {
    let shown = style.appearance(block, lane, time);
    Point {
        color: shown.color,
        position: block.motion.position.get(lane),
        width: trail.width.unwrap_or(shown.size),
        time,
    }
}
