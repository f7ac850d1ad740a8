//! Strips that face the camera: through a source's particles, or through any points.

use glam::{Affine3A, Mat3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::builder::FrameBuilder;
use super::moment::Showing;
use super::style::{Across, Appearance, RibbonForm, Style};
use crate::assets::address;
use crate::base::error::Result;
use crate::frame::shader::MOST_INPUTS;
use crate::frame::{Frame, Sprite, SpriteKind, SpriteShape};
use crate::sim::storage::block::Block;
use crate::sim::storage::rows::row_at;
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::strand::Strand;

/// Adds a point to the strip that is being made, with what its shader reads.
pub fn push(
    frame: &mut Frame,
    point: Sprite,
    inputs: Option<[f32; MOST_INPUTS]>,
    velocity: Option<Vec3>,
) {
    if inputs.is_some() || velocity.is_some() {
        // A ribbon has no scale or tilt, so the velocity takes their place.
        let Vec3 { x, y, z } = velocity.unwrap_or_default();
        let inputs = inputs.unwrap_or_default();
        frame.ribbon_shapes.resize(frame.ribbon_points.len(), SpriteShape::default());
        frame.ribbon_shapes.push(SpriteShape {
            scale: Vec2::new(x, y),
            tilt: Vec2::new(z, 0.0),
            next_cell: 0.0,
            inputs,
        });
    }
    frame.ribbon_points.push(point);
}

/// Makes a ribbon of the points from `first` on. Each is directed half way between the segments
/// that meet there, whatever their lengths.
pub fn end_strip(frame: &mut Frame, first: usize) {
    let points = &mut frame.ribbon_points[first..];
    let mut came = Vec3::ZERO;
    for index in 0..points.len() {
        let here = points[index].position;
        let next = points.get(index + 1).map_or(here, |next| next.position);
        let goes = (next - here).normalize_or_zero();
        points[index].axis = if came + goes == Vec3::ZERO { came } else { came + goes };
        came = goes;
    }
    if points.len() > 1 {
        frame.ribbons.push(first as u32..frame.ribbon_points.len() as u32);
    }
}

/// As [`end_strip`], with u going from 0 to 1 by the distance along it.
pub fn end_stretched_strip(frame: &mut Frame, first: usize) {
    let points = &mut frame.ribbon_points[first..];
    let mut length = 0.0;
    for index in 1..points.len() {
        length += points[index].position.distance(points[index - 1].position);
        points[index].rotation = length;
    }
    points.iter_mut().for_each(|point| point.rotation /= length.max(f32::MIN_POSITIVE));
    end_strip(frame, first);
}

/// Puts so many points between each two of the strip that is being made, on a Catmull-Rom curve.
fn smooth(frame: &mut Frame, first: usize, between: usize) {
    let points = frame.ribbon_points.split_off(first);
    let shapes = frame.ribbon_shapes.split_off(first.min(frame.ribbon_shapes.len()));
    let at = |index: usize| points[index.min(points.len() - 1)];
    for number in 0..=(points.len() - 1) * (between + 1) {
        let index = number / (between + 1);
        let t = (number % (between + 1)) as f32 / (between + 1) as f32;
        let [before, from, to, after] =
            [index.saturating_sub(1), index, index + 1, index + 2].map(at);
        let curve = |read: fn(&Sprite) -> Vec3| {
            let [a, b, c, d] = [before, from, to, after].each_ref().map(read);
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let mix = |a: f32, b: f32| a + (b - a) * t;
        frame.ribbon_points.push(Sprite {
            position: curve(|point| point.position),
            axis: curve(|point| point.axis),
            color: [0, 1, 2, 3].map(|channel| mix(from.color[channel], to.color[channel])),
            size: mix(from.size, to.size),
            age: mix(from.age, to.age),
            life: mix(from.life, to.life),
            ..from
        });
        frame.ribbon_shapes.extend(shapes.get(index));
    }
}

/// As [`end_strip`], with u going from 0 to 1 by the number of each point.
fn shape_strip(builder: &mut FrameBuilder, first: usize, form: &RibbonForm) -> Result<()> {
    let count = builder.frame.ribbon_points.len() - first;
    if form.smoothing > 0 {
        let between = usize::from(form.smoothing);
        builder
            .charge
            .try_grow(count * between * (size_of::<Sprite>() + size_of::<SpriteShape>()))?;
        smooth(&mut builder.frame, first, between);
    }
    let frame = &mut builder.frame;
    let points = &mut frame.ribbon_points[first..];
    let last = points.len() - 1;
    for (index, point) in points.iter_mut().enumerate() {
        point.rotation = index as f32 / last.max(1) as f32;
        point.size *= form.width_curve.as_ref().map_or(1.0, |curve| curve.at(point.rotation).x);
    }
    if form.across == Across::Path {
        end_strip(frame, first);
    } else if last > 0 {
        frame.ribbons.push(first as u32..frame.ribbon_points.len() as u32);
    }
    Ok(())
}

/// Moves the points from `first` on by their row's matrix, if they have one.
pub fn place(frame: &mut Frame, first: usize, matrix: Option<Affine3A>) {
    if let Some(matrix) = matrix {
        let scale = matrix.x_axis.length();
        frame.ribbon_points[first..]
            .iter_mut()
            .for_each(|point| *point = point.transformed(&matrix, scale));
    }
}

/// Draws a strip through each strand of each kind that asks for one, newest first. Each source has
/// a kind of its own.
pub fn of_particles(
    blocks: &[Box<Block>],
    showing: &Showing,
    builder: &mut FrameBuilder,
) -> Result<()> {
    let mut strips = Vec::<Vec<(&Block, usize)>>::new();
    let mut numbers = FxHashMap::default();
    let is_ribbon = |kind| Style::of(kind).kind == SpriteKind::Ribbon;
    for block in blocks.iter().filter(|block| block.palette.iter().any(is_ribbon)) {
        builder.charge.try_grow(block.len * (size_of::<Sprite>() + size_of::<SpriteShape>()))?;
        for lane in showing.alive(block).iter().filter(|lane| is_ribbon(block.kind(*lane))) {
            let key =
                (address(block.kind(lane)), Strand::of(block, lane), row_at(&block.ids, lane));
            let number = *numbers.entry(key).or_insert(strips.len());
            strips.resize_with(strips.len().max(number + 1), Vec::new);
            strips[number].push((block, lane));
        }
    }
    for strip in strips {
        let (block, lane) = strip[0];
        let style = Style::of(block.kind(lane));
        let moment = showing.at(block, lane);
        let matrix = showing.enter(row_at(&block.ids, lane), builder);
        let look = builder.ribbon_look(style, style.texture.as_ref(), false);
        let tint = builder.color_factor(&style.material);
        let first = builder.frame.ribbon_points.len();
        for &(block, lane) in strip.iter().rev() {
            let Appearance { color, size, life } = style.appearance(block, lane, moment.now);
            let position = moment.position(block, lane);
            let age = (moment.now - block.births[lane]).max(0.0) as f32;
            let mut point = Sprite {
                position,
                size,
                color: (color * tint).into(),
                age,
                life,
                look,
                ..Sprite::default()
            };
            if let Some(form) = style.ribbon() {
                let carried = showing.carried(block, lane);
                point.size *= block.sparse.get(Sparse::SCALE[0], lane).abs();
                if form.across != Across::Path
                    || carried.is_some_and(|(_, scale)| scale != Vec3::ONE)
                {
                    let (turn, scale) = carried.unwrap_or((Mat3::IDENTITY, Vec3::ONE));
                    let axes = turn
                        * Mat3::from_diagonal(scale)
                        * Mat3::from(moment.placement(block, lane, style).matrix3);
                    let across = axes.x_axis * block.sparse.get(Sparse::SCALE[0], lane).signum();
                    point.size *= across.length();
                    point.axis = if form.across == Across::Free { across } else { axes.y_axis };
                }
            }
            let velocity =
                builder.needs_velocity(&style.material).then(|| block.motion.velocity.get(lane));
            push(
                &mut builder.frame,
                point,
                (!style.inputs().is_empty()).then(|| moment.inputs(block, lane, style)),
                velocity,
            );
        }
        match style.ribbon() {
            Some(form) => shape_strip(builder, first, form)?,
            None => end_stretched_strip(&mut builder.frame, first),
        }
        place(&mut builder.frame, first, matrix);
    }
    Ok(())
}
