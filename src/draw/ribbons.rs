//! Strips that face the camera: through a source's particles, or through any points.

use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::builder::FrameBuilder;
use super::moment::Showing;
use super::style::{Appearance, Style};
use crate::assets::address;
use crate::base::error::Result;
use crate::frame::shader::MOST_INPUTS;
use crate::frame::{Frame, Sprite, SpriteKind, SpriteShape};
use crate::sim::storage::block::Block;
use crate::sim::storage::rows::row_at;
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
            let point = Sprite {
                position,
                size,
                color: (color * tint).into(),
                age,
                life,
                look,
                ..Sprite::default()
            };
            let velocity =
                builder.needs_velocity(&style.material).then(|| block.motion.velocity.get(lane));
            push(
                &mut builder.frame,
                point,
                (!style.inputs().is_empty()).then(|| moment.inputs(block, lane, style)),
                velocity,
            );
        }
        end_stretched_strip(&mut builder.frame, first);
        place(&mut builder.frame, first, matrix);
    }
    Ok(())
}
