//! Sprites and ribbons. A frame's records go to the GPU as they are, and the vertex shader fetches
//! them through a list of the order.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::DepthTexture2d;
use glium::texture::buffer_texture::BufferTextureType;
use glium::uniforms::{SamplerWrapFunction, UniformValue};
use glium::vertex::EmptyVertexAttributes;
use glium::{IndexBuffer, Program, Surface};
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::stream::Stream;
use super::{RenderError, Result, Scene, Values, driver, parameters, program};
use crate::frame::{Blend, Shader, SpriteKind, Texture};

/// Textures that one call can draw from, so that sorted sprites of mixed looks still go together.
const IMAGES: [&str; 8] =
    ["image0", "image1", "image2", "image3", "image4", "image5", "image6", "image7"];
const QUADS_PER_CALL: usize = 1 << 17;

/// What a program is compiled for. Leaving out what a call does not need matters in software.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    images: usize,
    points: bool,
    /// There are streaks, flat sprites or ribbons, and not only billboards.
    general: bool,
    soft: bool,
    /// The only texture is the built-in glow, which is quicker to compute than to look up.
    glow: bool,
}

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

    solid_depth: Option<&'a DepthTexture2d>,
}

#[derive(Default)]
struct Buffers {
    records: Stream<[u32; 4]>,
    order: Stream<u32>,
    looks: Stream<[f32; 4]>,
}

impl Batch<'_> {
    pub fn len(&self) -> usize {
        self.order.len()
    }
}

pub struct QuadPass {
    corners: IndexBuffer<u32>,
    buffers: Buffers,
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
            buffers: Buffers::default(),
            plain: Programs::default(),
            shaded: Cache::default(),
            broken: None,
        })
    }

    /// The order is the `ranked` quads, and then the additive ones by group.
    pub fn upload<'a>(
        &mut self,
        scene: &Scene<'a>,
        ranked: &[(u32, u32)],
        solid_depth: Option<&'a DepthTexture2d>,
    ) -> Result<Batch<'a>> {
        let (frame, mut images, mut numbers, mut groups) =
            (scene.frame, Vec::new(), FxHashMap::default(), FxHashMap::default());
        let glow = Texture::glow().id;
        let needs = frame.looks.iter().map(|look| {
            let image = *numbers.entry(look.texture.id).or_insert_with(|| {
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
                is_glow: look.texture.id == glow,
            }
        });
        let needs: Vec<_> = needs.collect();
        let mut order: Vec<_> = ranked.iter().map(|(_, quad)| *quad).collect();
        frame.each_quad(Blend::Additive, |quad, _| order.push(quad));
        if frame.looks.len() > 1 {
            let key = |quad: &u32| {
                let look = frame.quad(*quad).look as usize;
                (needs[look].group, needs[look].is_glow, is_point(scene, *quad))
            };
            order[ranked.len()..].sort_by_key(key);
        }
        let batch = Batch { order, needs, images, solid_depth };
        if batch.order.is_empty() {
            return Ok(batch);
        }
        let looks = frame.looks.iter().zip(&batch.needs).flat_map(|(look, need)| {
            let (cells, slot) = (look.texture.flipbook, need.image % IMAGES.len());
            // Half a pixel in from a cell's edge, its neighbour does not show.
            let inset = |count: u32, side: u32| {
                if count > 1 { 0.5 * count as f32 / side as f32 } else { 0.0 }
            };
            let (across, down) =
                (inset(cells.columns, look.texture.width), inset(cells.rows, look.texture.height));
            [
                [look.kind as u8 as f32, slot as f32, look.softness, 0.0],
                [cells.columns as f32, cells.rows as f32, across, down],
            ]
        });
        let records =
            [&frame.sprites, &frame.ribbon_points].map(|quads| bytemuck::cast_slice(quads));
        self.buffers.records.write(scene.context, &records, BufferTextureType::Unsigned)?;
        self.buffers.order.write(scene.context, &[&batch.order], BufferTextureType::Unsigned)?;
        self.buffers.looks.write(
            scene.context,
            &[&looks.collect::<Vec<_>>()],
            BufferTextureType::Float,
        )?;
        Ok(batch)
    }

    /// Draws a range of the order, and returns the number of calls.
    pub fn draw(
        &mut self,
        target: &mut impl Surface,
        scene: &Scene,
        batch: &Batch,
        range: Range<usize>,
        blend: Blend,
    ) -> Result<usize> {
        let group = |quad: &u32| {
            // Light can be drawn in any order, so what has a quicker way is set apart to take it.
            let need = batch.needs[scene.frame.quad(*quad).look as usize];
            (need.group, (blend == Blend::Additive).then(|| (need.is_glow, is_point(scene, *quad))))
        };
        let (mut first, mut calls) = (range.start, 0);
        for run in batch.order[range]
            .chunk_by(|a, b| group(a) == group(b))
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
        scene: &Scene,
        batch: &Batch,
        first: usize,
        run: &[u32],
        blend: Blend,
    ) -> Result<()> {
        let (frame, Buffers { records, order, looks }) = (scene.frame, &self.buffers);
        let mut variant =
            Variant { images: 1, points: true, general: false, soft: false, glow: false };
        let mut slots = (usize::MAX, 0);
        for alike in run.chunk_by(|a, b| {
            frame.quad(*a).look == frame.quad(*b).look
                && is_ribbon(scene, *a) == is_ribbon(scene, *b)
        }) {
            let index = frame.quad(alike[0]).look as usize;
            let (look, image) = (&frame.looks[index], batch.needs[index].image);
            slots = (slots.0.min(image), slots.1.max(image));
            variant.points &= is_point(scene, alike[0]);
            variant.general |= is_ribbon(scene, alike[0])
                || matches!(look.kind, SpriteKind::Streak | SpriteKind::Flat);
            variant.soft |= look.softness > 0.0 && batch.solid_depth.is_some();
        }
        variant.images = slots.1 - slots.0 + 1;
        variant.glow = variant.images == 1 && batch.images[slots.0].id == Texture::glow().id;

        let mut values = Values::of(scene);
        for (name, image) in IMAGES.into_iter().zip(&batch.images[slots.0..=slots.1]) {
            values.add(name, scene.textures.sampler(image, SamplerWrapFunction::Clamp));
        }
        for (name, latest) in
            [("records", records.latest()), ("order", order.latest()), ("looks", looks.latest())]
        {
            latest.into_iter().for_each(|buffer| values.add(name, buffer));
        }
        values.add("first", UniformValue::SignedInt(first as i32));
        values.add("first_ribbon", UniformValue::SignedInt(frame.sprites.len() as i32));
        values.add("first_slot", UniformValue::SignedInt((slots.0 % IMAGES.len()) as i32));
        values.add("effect_time", UniformValue::Float(frame.time));
        if let Some(depth) = batch.solid_depth {
            values.add("solid_depth", UniformValue::DepthTexture2d(depth, None));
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

fn is_ribbon(scene: &Scene, quad: u32) -> bool {
    quad as usize >= scene.frame.sprites.len()
}

fn is_point(scene: &Scene, quad: u32) -> bool {
    scene
        .frame
        .sprites
        .get(quad as usize)
        .is_some_and(|sprite| scene.frame.looks[sprite.look as usize].kind == SpriteKind::Point)
}

fn compile(
    context: &Rc<Context>,
    variant: Variant,
    shader: Option<&Arc<Shader>>,
) -> Result<Program> {
    let Variant { images, points, general, soft, glow } = variant;
    let switches = [
        ("POINTS", points),
        ("GENERAL", general),
        ("SOFT", soft),
        ("GLOW", glow),
        ("SHADED", shader.is_some()),
    ];
    let defines: String =
        switches.iter().map(|(name, on)| format!("#define {name} {}\n", u8::from(*on))).collect();
    let header = |way: &str| {
        format!(
            "#version 330 core\n#define IMAGES {images}\n#define VARYING {way}\n{defines}{}",
            include_str!("shaders/quad.glsl")
        )
    };
    let custom = shader.map_or(String::new(), |shader| {
        format!("#line 1\n{}\n", shader.source.replace("#version", "// version"))
    });
    let (vertex, fragment) = (
        header("out") + include_str!("shaders/quad.vert"),
        header("in") + include_str!("shaders/quad.frag") + &custom,
    );
    program(context, &vertex, &fragment).map_err(|error| match shader {
        Some(shader) => RenderError::Shader(shader_message(&shader.file, &error.to_string())),
        None => driver(error),
    })
}

/// Puts the file's name where drivers put the number of the source: `0:12(3)` or `0(12)`.
fn shader_message(file: &str, log: &str) -> String {
    let starts = ["0:", "0("].into_iter().filter_map(|mark| log.find(mark)).min();
    let line =
        starts.map(|at| log[at + 2..].chars().take_while(char::is_ascii_digit).collect::<String>());
    let place =
        line.filter(|line| !line.is_empty()).map_or(file.into(), |line| format!("{file}:{line}"));
    format!(
        "{place}: the shader does not compile: {}",
        log.split_once("shader: ").map_or(log, |(_, log)| log).trim()
    )
}
