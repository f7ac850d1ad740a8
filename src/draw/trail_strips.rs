//! Trails as strips in a frame.

use std::cell::RefCell;

use glam::{Vec3, Vec4};

use super::builder::FrameBuilder;
use super::moment::Showing;
use super::ribbons::{self, end_strip};
use super::style::{Appearance, Style, Trail};
use super::trail_log::{JUMPED, TrailLog, TrailPoint};
use super::trails::Head;
use crate::base::error::Result;
use crate::frame::Sprite;
use crate::frame::shader::MOST_INPUTS;
#[cfg(feature = "lua")]
use crate::geometry::Bounds;
use crate::sim::storage::block::Block;
use crate::sim::storage::rows::row_at;
use crate::sim::storage::system::System;

thread_local! {
    static POINTS: RefCell<Vec<StripPoint>> = RefCell::default();
}

/// A point of a trail as it is drawn.
#[derive(Clone, Copy, Debug)]
struct StripPoint {
    color: Vec4,
    position: Vec3,
    width: f32,
    time: f64,
    /// How far its texture had run.
    distance: f64,
    /// It comes after a jump, and is not joined to the point before.
    starts: bool,
}

impl StripPoint {
    /// The point at `time` on the way to `next`.
    fn toward(self, next: Self, time: f64) -> Self {
        let share =
            ((time - self.time) / (next.time - self.time).max(1e-12)).clamp(0.0, 1.0) as f32;
        Self {
            color: self.color.lerp(next.color, share),
            position: self.position.lerp(next.position, share),
            width: self.width + (next.width - self.width) * share,
            time: time.max(self.time).min(next.time),
            distance: self.distance + (next.distance - self.distance) * f64::from(share),
            starts: false,
        }
    }
}

/// Of a trail's particle at a time, by its points from the newest.
fn velocity_at(points: &[StripPoint], time: f64) -> Vec3 {
    let older = points.partition_point(|point| point.time >= time).clamp(1, points.len() - 1);
    let [to, from] = [points[older - 1], points[older]];
    if to.starts || to.time <= from.time {
        Vec3::ZERO
    } else {
        (to.position - from.position) / (to.time - from.time) as f32
    }
}

/// One trail, of a living particle or of none.
struct Strip<'a> {
    row: usize,
    style: &'a Style,
    trail: &'a Trail,
    /// Where its particle is, if it has one.
    head: Option<TrailPoint>,
    /// The number of the last point that it laid, and how far its texture had run there.
    last: (u32, f32),
    inputs: Option<[f32; MOST_INPUTS]>,
}

impl Strip<'_> {
    /// From its head back to the first that has faded by `now`.
    fn list(&self, log: &TrailLog, now: f64, points: &mut Vec<StripPoint>) {
        points.clear();
        let last = self.last.0;
        let mut distance = f64::from(self.last.1);
        let laid = || log.walk(self.trail.seconds, last);
        let is_tiled = self.trail.tile.is_some();
        if let Some((head, before)) = self.head.zip(laid().next()) {
            distance += f64::from(head.position.distance(before.position));
        }
        for &TrailPoint { color, position, size, life, link, time } in
            self.head.iter().chain(laid())
        {
            if let Some(later) = points.last().filter(|later| is_tiled && !later.starts) {
                distance -= f64::from(later.position.distance(position));
            }
            let Appearance { color, size, .. } =
                self.style.shade(Appearance { color: color.into(), size, life });
            points.push(StripPoint {
                color,
                position,
                width: self.trail.width.unwrap_or(size),
                time,
                distance,
                starts: link & JUMPED != 0,
            });
            if time + f64::from(self.trail.seconds) <= now {
                break;
            }
        }
    }

    fn draw(&self, points: &[StripPoint], now: f64, builder: &mut FrameBuilder) -> Result<()> {
        builder.charge.try_grow(points.len() * size_of::<Sprite>())?;
        let trail = self.trail;
        let seconds = f64::from(self.trail.seconds);
        let look = builder.ribbon_look(self.style, trail.texture.as_ref(), trail.tile.is_some());
        let tint = builder.color_factor(&self.style.material);
        let reads_velocity = builder.needs_velocity(&self.style.material);
        let frame = &mut builder.frame;
        let mut first = frame.ribbon_points.len();
        // From the faded end to the head, cut at both to the moment of the frame.
        let pairs = points.windows(2).rev().map(|pair| (pair[1], pair[0]));
        let mut pairs =
            pairs.filter(|(from, to)| to.time > now - seconds && from.time < now).peekable();
        let tail = pairs.peek().map(|(from, to)| from.toward(*to, now - seconds));
        let rest = pairs.map(|(from, to)| if to.time > now { from.toward(to, now) } else { to });
        for StripPoint { color, position, width, time, distance, starts } in
            tail.into_iter().chain(rest)
        {
            if starts {
                end_strip(frame, first);
                first = frame.ribbon_points.len();
            }
            let age = (now - time) as f32;
            let life = ((now - time) / seconds).min(1.0) as f32;
            let size = width
                * trail.width_curve.as_ref().map_or(1.0 - life, |curve| curve.at(life).x.max(0.0));
            let fading = trail
                .color_curve
                .as_ref()
                .map_or(Vec4::ONE.with_w(1.0 - life), |curve| curve.at(life));
            let along = trail.tile.map_or(life, |tile| (-distance / f64::from(tile)) as f32);
            let rotation = if trail.texture.is_some() { along } else { 0.0 };
            let point = Sprite {
                position,
                size,
                color: (color * fading * tint).into(),
                rotation,
                age,
                life,
                look,
                ..Sprite::default()
            };
            ribbons::push(
                frame,
                point,
                self.inputs,
                reads_velocity.then(|| velocity_at(points, time)),
            );
        }
        end_strip(frame, first);
        Ok(())
    }
}

/// Visits the trails of some rows: the orphans, and then those of the particles in `blocks`.
fn for_each_strip(
    showing: &Showing,
    blocks: &[Box<Block>],
    logs: &[TrailLog],
    mut visit: impl FnMut(Strip) -> Result<()>,
) -> Result<()> {
    for row in showing.rows().iter() {
        for orphan in &logs[row].orphans {
            let style = Style::of(&orphan.kind);
            let Some(trail) = style.trail() else { continue };
            visit(Strip {
                row,
                style,
                trail,
                head: None,
                last: (orphan.last, orphan.distance),
                inputs: orphan.inputs.as_deref().copied(),
            })?;
        }
    }
    let System { particles, shares, .. } = showing.system;
    for block in blocks.iter().filter(|block| block.features.trails) {
        for lane in (block.living & block.lanes_of(showing.rows())).iter() {
            let row = row_at(&block.ids, lane);
            let style = Style::of(block.kind(lane));
            let (Some(trail), Some(head)) = (style.trail(), Head::of(block, lane)) else {
                continue;
            };
            let inputs = (!style.inputs().is_empty())
                .then(|| showing.moment(row).inputs(block, lane, style));
            let point = head.point(block, lane, particles.clock, shares[row].clock);
            visit(Strip {
                row,
                style,
                trail,
                head: Some(point),
                last: (head.link, head.distance),
                inputs,
            })?;
        }
    }
    Ok(())
}

/// A row's own time at the moment of the frame.
fn own_time(showing: &Showing, row: usize) -> f64 {
    showing.system.shares[row].clock - (showing.system.particles.clock - showing.moment(row).now)
}

pub fn draw(
    showing: &Showing,
    blocks: &[Box<Block>],
    logs: &[TrailLog],
    builder: &mut FrameBuilder,
) -> Result<()> {
    POINTS.with_borrow_mut(|points| {
        for_each_strip(showing, blocks, logs, |strip| {
            let now = own_time(showing, strip.row);
            let first = builder.frame.ribbon_points.len();
            let matrix = showing.enter(strip.row, builder);
            strip.list(&logs[strip.row], now, points);
            strip
                .draw(points, now, builder)
                .map(|()| ribbons::place(&mut builder.frame, first, matrix))
        })
    })
}

/// Widens each row's bounds to hold its trails.
#[cfg(feature = "lua")]
pub fn add_bounds(showing: &Showing, logs: &[TrailLog], bounds: &mut [Bounds]) {
    POINTS.with_borrow_mut(|points| {
        _ = for_each_strip(showing, &showing.system.particles.blocks, logs, |strip| {
            let widest = strip.trail.width_curve.as_ref().map_or(1.0, |curve| curve.peak());
            strip.list(&logs[strip.row], own_time(showing, strip.row), points);
            let boxes = points
                .iter()
                .map(|point| Bounds::around(point.position, Vec3::splat(point.width * widest)));
            bounds[strip.row] = boxes.fold(bounds[strip.row], Bounds::union);
            Ok(())
        });
    });
}
