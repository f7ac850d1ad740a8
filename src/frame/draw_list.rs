//! A frame as triangles and commands, for any renderer.

use std::ops::Range;
use std::sync::Arc;

use super::pieces::{Piece, Pieces};
use super::quads::Quad;
use super::shader::UniformNumbers;
use super::vertex::{Corner, DrawVertex, Eye, MaterialVertex};
use super::{
    Blend, DrawOrder, Frame, Look, Material, Sprite, SpriteShape, Texture, View, Wrap, triangles,
};

/// Triangles that are drawn alike. Both faces show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawCommand {
    /// A range of [`DrawList::indices`].
    pub indices: Range<u32>,
    /// Multiplies the colour. See [`Texture::rows_from_bottom`].
    pub texture: Arc<Texture>,
    /// Whether that repeats beyond its edges.
    pub repeats: bool,
    /// How it meets the background.
    pub blend: Blend,
    /// It writes depth. The rest only test it.
    pub is_opaque: bool,
    /// Its shader, erosion, softness and gloss are left to the back end.
    pub material: Material,
    /// For its shader.
    pub time: f32,
}

/// The value of one of a shader's uniforms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ShaderValue {
    /// A `bool`.
    Bool(bool),
    /// A `float`, a `vec3` or a `vec4`.
    Numbers(Vec<f32>),
    /// A `sampler2D`, of the pixels as they are.
    Texture(Arc<Texture>),
    /// A `sampler2D` of floats, in rows of this length.
    Table(u32, Vec<[f32; 4]>),
}

impl DrawCommand {
    /// Its shader's uniforms, by their names in the GLSL.
    pub fn uniforms(&self) -> Vec<(&str, ShaderValue)> {
        let mut all = Vec::new();
        for (name, number) in self.material.uniforms.iter().flat_map(|uniforms| &uniforms.numbers) {
            all.push((
                &*name[1],
                match *number {
                    UniformNumbers::Flag(flag) => ShaderValue::Bool(flag),
                    UniformNumbers::Number(number) => ShaderValue::Numbers(vec![number]),
                    UniformNumbers::Vector(vector) => {
                        ShaderValue::Numbers(vector.to_array().into())
                    }
                    UniformNumbers::Color(color) => ShaderValue::Numbers(color.to_array().into()),
                },
            ));
        }
        let textures = self.material.uniforms.iter().flat_map(|uniforms| &uniforms.textures);
        all.extend(
            textures.map(|(name, texture)| (&**name, ShaderValue::Texture(texture.clone()))),
        );
        let curves = self.material.shader.as_ref().and_then(|shader| shader.curve_table());
        all.extend(curves.map(|(width, texels)| ("dps_curves", ShaderValue::Table(width, texels))));
        all
    }

    fn needs_material_vertices(&self) -> bool {
        self.material.shader.is_some() || self.material.erosion.is_some()
    }

    /// Equal for commands that can be one.
    fn kind(&self) -> impl PartialEq + use<> {
        let time = self.material.shader.as_ref().map(|_| self.time);
        (
            self.texture.id,
            self.texture.sampling,
            self.repeats,
            self.blend,
            self.is_opaque,
            self.material.key(),
            time,
        )
    }

    fn of_look(look: &Look) -> Self {
        let texture = look.texture.clone();
        let material = Material {
            shader: look.material.shader.clone(),
            softness: look.material.softness,
            ..look.material.clone()
        };
        let usual = if look.repeats() { Wrap::Repeat } else { Wrap::Clamp };
        let repeats = texture.sampling.wraps(usual) != [Wrap::Clamp; 2];
        Self {
            indices: 0..0,
            texture,
            repeats,
            blend: look.blend,
            is_opaque: false,
            material,
            time: look.time,
        }
    }

    fn of_piece(piece: &Piece) -> Self {
        let cutout = piece.part.cutout.as_ref();
        let stencil = cutout.and_then(|cutout| cutout.stencil.as_ref());
        let texture = stencil.or(piece.texture()).cloned().unwrap_or_else(Texture::square);
        let repeats = texture.sampling.wraps(Wrap::Repeat) != [Wrap::Clamp; 2];
        let blend = piece.blend.unwrap_or_default();
        Self {
            indices: 0..0,
            texture,
            repeats,
            blend,
            // What is cut out would hide things if it wrote depth.
            is_opaque: piece.blend.is_none() && cutout.is_none(),
            material: piece.material.clone(),
            time: piece.batch.time,
        }
    }
}

/// What a view shows of a frame, in the order in which to draw it. Keep it, so that its memory is
/// used again.
///
/// Shape, order, flipbooks, scrolling and light are done, the last at each vertex. What distorts is
/// left out.
///
/// ```
/// use dps::frame::{Camera, DrawList, Frame};
///
/// let (frame, mut list) = (Frame::default(), DrawList::default());
/// list.build(&frame, &Camera::default().view(16.0 / 9.0), 720);
/// for command in &list.commands {
///     let triangles = &list.indices[command.indices.start as usize..command.indices.end as usize];
///     println!("{} corners, blended by {:?}", triangles.len(), command.blend);
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrawList {
    /// Of all the commands.
    pub vertices: Vec<DrawVertex>,
    /// One for each of those, or none if no command has a shader or erosion.
    pub material_vertices: Vec<MaterialVertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Solids come first, and farthest first, so a host with no depth buffer gets much the same
    /// picture.
    pub commands: Vec<DrawCommand>,
}

#[derive(Clone, Copy)]
enum Item {
    /// The one that starts at this point.
    Segment(u32),
    Sprite(u32),
    Piece(u32),
}

impl DrawList {
    /// Fills it anew. `height` is the picture's, in pixels.
    pub fn build(&mut self, frame: &Frame, view: &View, height: u32) {
        self.vertices.clear();
        self.material_vertices.clear();
        self.indices.clear();
        self.commands.clear();
        let eye = Eye::new(frame, view, height);
        let pieces = Pieces::of(frame, view);
        let (sprites, shapes) = all_sprites(frame);
        let by_depth = view.depths(DrawOrder::ByDepth);
        let mut solids: Vec<_> =
            pieces.opaque.iter().filter(|piece| !piece.is_partly_solid).collect();
        solids.sort_by_cached_key(|piece| {
            by_depth.rank(piece.instance.transform.transform_point3(piece.part.center))
        });
        let mut corners = Vec::new();
        let translucent = [&pieces.sorted[..], &pieces.others].concat();
        let mut add_piece = |list: &mut Self, piece: &Piece| {
            triangles::of(piece, &eye, &mut corners);
            if piece.blend.is_none() {
                corners.sort_by_cached_key(|triangle| {
                    by_depth.rank(
                        triangle.iter().map(|(own, _)| glam::Vec3::from(own.position) / 3.0).sum(),
                    )
                });
            }
            list.begin(DrawCommand::of_piece(piece));
            corners.drain(..).for_each(|triangle| list.push(&triangle, &[0, 1, 2]));
        };
        solids.into_iter().for_each(|piece| add_piece(self, piece));

        let mut last_look = None;
        let points = &frame.ribbon_points;
        for item in order(frame, view, &sprites, &translucent) {
            let (sprite, corners) = match item {
                Item::Piece(index) => {
                    last_look = None;
                    add_piece(self, &translucent[index as usize]);
                    continue;
                }
                Item::Sprite(index) => (
                    &sprites[index as usize],
                    quad(&eye, frame, &sprites, &shapes, index).corners(),
                ),
                Item::Segment(index) => {
                    let ends = [index, index + 1]
                        .map(|index| quad(&eye, frame, points, &frame.ribbon_shapes, index));
                    let [[a, b], [c, d]] = ends.each_ref().map(|end| {
                        end.ribbon_end(ends[1].sprite.position - ends[0].sprite.position)
                    });
                    (ends[0].sprite, [a, b, c, d])
                }
            };
            if last_look.replace(sprite.look) != Some(sprite.look) {
                self.begin(DrawCommand::of_look(&frame.looks[sprite.look as usize]));
            }
            self.push(&corners, &[0, 1, 2, 2, 1, 3]);
        }
        self.commands.retain(|command| !command.indices.is_empty());
        if !self.material_vertices.is_empty() {
            self.material_vertices.resize(self.vertices.len(), MaterialVertex::default());
        }
    }

    fn begin(&mut self, command: DrawCommand) {
        if self.commands.last().is_none_or(|last| last.kind() != command.kind()) {
            let start = self.indices.len() as u32;
            self.commands.push(DrawCommand { indices: start..start, ..command });
        }
    }

    /// Adds to the last command.
    fn push(&mut self, corners: &[Corner], indices: &[u32]) {
        let (Some(command), first) = (self.commands.last_mut(), self.vertices.len()) else {
            return;
        };
        if command.needs_material_vertices() {
            self.material_vertices.resize(first, MaterialVertex::default());
            self.material_vertices.extend(corners.iter().map(|corner| corner.1));
        }
        self.vertices.extend(corners.iter().map(|corner| corner.0));
        self.indices.extend(indices.iter().map(|index| first as u32 + index));
        command.indices.end = self.indices.len() as u32;
    }
}

fn quad<'a>(
    eye: &'a Eye,
    frame: &'a Frame,
    sprites: &'a [Sprite],
    shapes: &[SpriteShape],
    index: u32,
) -> Quad<'a> {
    let sprite = &sprites[index as usize];
    let shape = shapes.get(index as usize).copied().unwrap_or_default();
    Quad { eye, look: &frame.looks[sprite.look as usize], sprite, shape }
}

/// All that is translucent: layer by layer, first what is sorted and then what adds light.
fn order(
    frame: &Frame,
    view: &View,
    sprites: &[Sprite],
    pieces: &[Piece],
) -> impl Iterator<Item = Item> + use<> {
    let order = frame.stage.order;
    let points = &frame.ribbon_points;
    let depths = view.depths(order);
    let mut items = Vec::new();
    let mut add = |item, blend, material: &Material, rank, group| match order.sorts(blend, material)
    {
        _ if material.distortion != 0.0 => {}
        true => items.push(((material.layer, false, material.call, rank), item)),
        // Light can be drawn in any order, so what is alike goes together.
        false => items.push(((material.layer, true, 0, group), item)),
    };
    let starts = frame
        .ribbons
        .iter()
        .flat_map(|ribbon| ribbon.start..ribbon.end.min(points.len() as u32).saturating_sub(1));
    let segments = starts
        .filter(|start| (points[*start as usize + 1].look as usize) < frame.looks.len())
        .map(|start| (Item::Segment(start), &points[start as usize]));
    for (item, sprite) in segments.chain((0..).map(Item::Sprite).zip(sprites)) {
        if let Some(look) = frame.looks.get(sprite.look as usize) {
            add(
                item,
                look.blend,
                &look.material,
                depths.rank(sprite.position),
                look.texture.id as u32,
            );
        }
    }
    for (index, piece) in (0..).zip(pieces) {
        add(Item::Piece(index), piece.blend.unwrap_or_default(), piece.material, piece.turn.2, 0);
    }
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item)
}

fn all_sprites(frame: &Frame) -> (Vec<Sprite>, Vec<SpriteShape>) {
    let mut sprites = Default::default();
    let mut shapes = Default::default();
    frame.packed.unpack(&mut sprites, &mut shapes);
    (sprites, shapes)
}
