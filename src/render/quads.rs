//! Sprites and ribbons. A frame's records go to the GPU as they are, and the vertex shader fetches
//! them through a list of the order.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::DepthTexture2d;
use glium::uniforms::UniformValue;
use glium::vertex::EmptyVertexAttributes;
use glium::{IndexBuffer, Program, Surface};
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::cache::{Cache, sprite_key};
use super::programs::{Variant, compile};
use super::table::{Table, integer};
use super::{PassInputs, RenderError, Result, Values, driver, parameters};
use crate::frame::{Blend, Frame, Look, Shader, Sprite, SpriteKind, Texture, View};

/// Textures that one call can draw from, so that sorted sprites of mixed looks still go together.
const IMAGES: [&str; 8] = [
    "dps_image0",
    "dps_image1",
    "dps_image2",
    "dps_image3",
    "dps_image4",
    "dps_image5",
    "dps_image6",
    "dps_image7",
];
const QUADS_PER_CALL: usize = 1 << 17;
/// The most pixels across a sprite that is drawn as a point. Turned, it still fits in the 64 to
/// which some drivers limit points.
const LARGEST_POINT: f32 = 40.0;
/// So many points that a call of their own is worth its cost.
const MANY_POINTS: usize = 1024;

type Programs = FxHashMap<Variant, Result<Program>>;

/// What a look needs of a draw call.
#[derive(Clone, Copy)]
struct Need {
    /// Looks with one number can share a call: it stands for the shader and a page of textures.
    group: usize,
    /// The texture's number in the frame.
    image: usize,
    is_glow: bool,
}

/// A frame's quads on the GPU.
pub struct Batch<'a> {
    order: Vec<u32>,
    needs: Vec<Need>,
    images: Vec<&'a Arc<Texture>>,
    /// See [`small_points`].
    points: Vec<bool>,
    solid_depth: Option<&'a DepthTexture2d>,
}

#[derive(Default)]
struct Tables {
    records: Table<16>,
    order: Table<1>,
    looks: Table<16>,
}

impl Batch<'_> {
    pub fn len(&self) -> usize {
        self.order.len()
    }
}

pub struct QuadPass {
    corners: IndexBuffer<u32>,
    tables: Tables,
    plain: Programs,
    shaded: Cache<Shader, Programs>,
    broken: Option<RenderError>,
}

impl QuadPass {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let corners: Vec<_> = (0..QUADS_PER_CALL as u32)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
            .collect();
        let corners =
            IndexBuffer::new(context, PrimitiveType::TrianglesList, &corners).map_err(driver)?;
        Ok(Self {
            corners,
            tables: Tables::default(),
            plain: Programs::default(),
            shaded: Cache::default(),
            broken: None,
        })
    }

    /// The order is the `ranked` quads, and then the additive ones by group.
    pub fn upload<'a>(
        &mut self,
        scene: &PassInputs<'a>,
        ranked: &[(u32, u32)],
        solid_depth: Option<&'a DepthTexture2d>,
    ) -> Result<Batch<'a>> {
        let (frame, mut images, mut numbers, mut groups) =
            (scene.frame, Vec::new(), FxHashMap::default(), FxHashMap::default());
        let glow = Texture::glow().id;
        let needs = frame.looks.iter().map(|look| {
            let image = *numbers.entry(sprite_key(&look.texture)).or_insert_with(|| {
                images.push(&look.texture);
                images.len() - 1
            });
            let (key, next) = (
                (look.shader.as_ref().map(|shader| shader.id), image / IMAGES.len()),
                groups.len(),
            );
            Need {
                group: *groups.entry(key).or_insert(next),
                image,
                is_glow: sprite_key(&look.texture) == glow,
            }
        });
        let needs: Vec<_> = needs.collect();
        let mut order: Vec<_> = ranked.iter().map(|(_, quad)| *quad).collect();
        frame.each_quad(Blend::Additive, |quad, _| order.push(quad));
        let points = small_points(scene);
        if frame.looks.len() > 1 || points.contains(&false) {
            let key = |quad: &u32| {
                let look = frame.quad(*quad).look as usize;
                (needs[look].group, needs[look].is_glow, is_point(&points, *quad))
            };
            order[ranked.len()..].sort_by_key(key);
        }
        let batch = Batch { order, needs, images, points, solid_depth };
        if batch.order.is_empty() {
            return Ok(batch);
        }
        let Tables { records, order, looks } = &mut self.tables;
        let quads = frame.sprites.iter().chain(&frame.ribbon_points).map(quad_record);
        records.write(scene.context, frame.sprites.len() + frame.ribbon_points.len(), quads)?;
        order.write(scene.context, batch.len(), batch.order.iter().map(|quad| [integer(*quad)]))?;
        let all = frame.looks.iter().zip(&batch.needs).map(|(look, need)| look_record(look, need));
        looks.write(scene.context, frame.looks.len(), all)?;
        Ok(batch)
    }

    /// Draws a range of the order, and returns the number of calls.
    pub fn draw(
        &mut self,
        target: &mut impl Surface,
        scene: &PassInputs,
        batch: &Batch,
        range: Range<usize>,
        blend: Blend,
    ) -> Result<usize> {
        let group = |quad: &u32| {
            // Light can be drawn in any order, so what has a quicker way is set apart to take it.
            let need = batch.needs[scene.frame.quad(*quad).look as usize];
            let way = || (need.is_glow, is_point(&batch.points, *quad));
            (need.group, (blend == Blend::Additive).then(way))
        };
        // Among sorted points the large ones are mostly the nearest, and need not slow the rest.
        let small_first = |run| {
            let run: &[u32] = run;
            let small = run.iter().take_while(|quad| is_point(&batch.points, **quad)).count();
            <[_; 2]>::from(run.split_at(if small >= MANY_POINTS { small } else { 0 }))
        };
        let (mut first, mut calls) = (range.start, 0);
        for run in batch.order[range]
            .chunk_by(|a, b| group(a) == group(b))
            .flat_map(small_first)
            .flat_map(|run| run.chunks(QUADS_PER_CALL))
        {
            self.call(target, scene, batch, first, run, blend)?;
            (first, calls) = (first + run.len(), calls + 1);
        }
        Ok(calls)
    }

    fn call(
        &mut self,
        target: &mut impl Surface,
        scene: &PassInputs,
        batch: &Batch,
        first: usize,
        run: &[u32],
        blend: Blend,
    ) -> Result<()> {
        let (frame, Tables { records, order, looks }) = (scene.frame, &self.tables);
        let points = run.iter().all(|quad| is_point(&batch.points, *quad));
        let mut variant = Variant { points, ..Variant::default() };
        let mut slots = (usize::MAX, 0);
        for alike in run.chunk_by(|a, b| {
            frame.quad(*a).look == frame.quad(*b).look
                && is_ribbon(scene, *a) == is_ribbon(scene, *b)
        }) {
            let index = frame.quad(alike[0]).look as usize;
            let (look, image) = (&frame.looks[index], batch.needs[index].image);
            slots = (slots.0.min(image), slots.1.max(image));
            variant.flipbook |= Atlas::of(&look.texture).is_flipbook();
            variant.general |= is_ribbon(scene, alike[0])
                || matches!(look.kind, SpriteKind::Streak | SpriteKind::Flat);
            variant.soft |= look.softness > 0.0 && batch.solid_depth.is_some();
        }
        variant.images = slots.1 - slots.0 + 1;
        variant.glow =
            variant.images == 1 && sprite_key(batch.images[slots.0]) == Texture::glow().id;

        let mut values = Values::of(scene);
        for (name, image) in IMAGES.into_iter().zip(&batch.images[slots.0..=slots.1]) {
            values.add(name, scene.textures.for_sprite(image));
        }
        for (name, latest) in [
            ("dps_records", records.latest()),
            ("dps_order", order.latest()),
            ("dps_looks", looks.latest()),
        ] {
            latest.into_iter().for_each(|table| values.add(name, table));
        }
        values.add("dps_first", UniformValue::SignedInt(first as i32));
        values.add("dps_first_ribbon", UniformValue::SignedInt(frame.sprites.len() as i32));
        values.add("dps_first_slot", UniformValue::SignedInt((slots.0 % IMAGES.len()) as i32));
        if let Some(depth) = batch.solid_depth {
            values.add("dps_solid_depth", UniformValue::DepthTexture2d(depth, None));
        }

        let shader = frame.looks[frame.quad(run[0]).look as usize].shader.as_ref();
        let shaded = shader
            .map(|shader| self.shaded.ensure(shader.id, shader, || Ok(Programs::default())))
            .transpose()?;
        let shaded = shaded.map(|programs| {
            &*programs.entry(variant).or_insert_with(|| compile(scene.context, variant, shader))
        });
        self.broken = self.broken.take().or_else(|| shaded?.as_ref().err().cloned());
        let program = shaded.filter(|program| program.is_ok());
        let program = program.unwrap_or_else(|| {
            self.plain.entry(variant).or_insert_with(|| compile(scene.context, variant, None))
        });
        let (program, parameters) =
            (program.as_ref().map_err(Clone::clone)?, parameters(Some(blend), scene.test_depth));
        let drawn = match self.corners.slice(0..6 * run.len()).filter(|_| !variant.points) {
            Some(corners) => target.draw(
                EmptyVertexAttributes { len: 4 * run.len() },
                corners,
                program,
                &values,
                &parameters,
            ),
            None => target.draw(
                EmptyVertexAttributes { len: run.len() },
                NoIndices(PrimitiveType::Points),
                program,
                &values,
                &parameters,
            ),
        };
        drawn.map_err(driver)
    }

    /// Ends the frame, and reports a shader that it had to do without.
    pub fn finish(&mut self) -> Result<()> {
        self.shaded.sweep();
        self.broken.take().map_or(Ok(()), Err)
    }
}

fn is_ribbon(scene: &PassInputs, quad: u32) -> bool {
    quad as usize >= scene.frame.sprites.len()
}

fn is_point(points: &[bool], quad: u32) -> bool {
    points.get(quad as usize) == Some(&true)
}

/// Whether each sprite is to be an OpenGL point; empty if none can be.
fn small_points(scene: &PassInputs) -> Vec<bool> {
    let (Frame { looks, sprites, .. }, View { view, projection }) = (scene.frame, *scene.view);
    if looks.iter().all(|look| look.kind != SpriteKind::Point) {
        return Vec::new();
    }
    let to_w = (projection * view).row(3);
    let largest = 2.0 * LARGEST_POINT / (projection.y_axis.y.abs() * scene.viewport[1]);
    let is_small = |sprite: &Sprite| {
        let w = to_w.dot(sprite.position.extend(1.0));
        // What is behind the camera is clipped either way.
        w <= 0.0 || sprite.size <= largest * w
    };
    let is_point = |sprite: &Sprite| looks[sprite.look as usize].kind == SpriteKind::Point;
    sprites.iter().map(|sprite| is_point(sprite) && is_small(sprite)).collect()
}

#[inline]
fn quad_record(quad: &Sprite) -> [f32; 16] {
    let mut record: [f32; 16] = bytemuck::cast(*quad);
    (record[14], record[15]) = (integer(quad.cell), integer(quad.look));
    record
}

fn look_record(look: &Look, need: &Need) -> [f32; 16] {
    let (atlas, slot) = (Atlas::of(&look.texture), need.image % IMAGES.len());
    bytemuck::cast([
        [look.kind as u8 as f32, slot as f32, look.softness, look.time],
        [atlas.cells[0], atlas.cells[1], atlas.size[0], atlas.size[1]].map(|count| count as f32),
        look.plane[0].extend(atlas.last_level() as f32).into(),
        look.plane[1].extend(0.0).into(),
    ])
}
