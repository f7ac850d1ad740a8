//! Meshes, in as few instanced calls as their order allows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::uniforms::UniformValue;
use glium::{IndexBuffer, Surface, VertexBuffer, implement_vertex};
use rustc_hash::FxHashMap;

use super::Result;
use super::batches::Turn;
use super::cache::{Cache, Encoding, sprite_key};
use super::error::driver;
use super::inputs::PassInputs;
use super::material::Shading;
use super::programs::{Geometry, Programs};
use crate::frame::{
    Blend, Frame, Instance, Material, Mesh, MeshBatch, Part, Primitive, Texture, Vertex, View, Wrap,
};

#[derive(Clone, Copy)]
struct Corner {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
    color: [f32; 4],
}
implement_vertex!(Corner, position, normal, uv, color);

#[derive(Clone, Copy)]
struct Placed {
    columns: [[f32; 3]; 3],
    place: [f32; 3],
    tint: [f32; 4],
    age_and_life: [f32; 2],
    first_inputs: [f32; 4],
    last_inputs: [f32; 4],
}
implement_vertex!(Placed, columns, place, tint, age_and_life, first_inputs, last_inputs);

/// One part of one copy of a mesh.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub turn: Turn,
    pub material: &'a Material,
    /// `None` is opaque.
    pub blend: Option<Blend>,
    /// Its material decides which pixels are solid, so it is drawn once for those and once for the rest.
    is_partly_solid: bool,
    batch: &'a MeshBatch,
    part: &'a Part,
    instance: &'a Instance,
}

impl<'a> Piece<'a> {
    fn texture(&self) -> Option<&'a Arc<Texture>> {
        self.part.texture.as_ref().or(self.batch.texture.as_ref()).filter(|_| self.part.textured)
    }

    /// Equal for pieces that one call can draw.
    fn kind(&self) -> impl Ord + use<> {
        let material =
            (!self.material.is_default()).then(|| (self.material.key(), self.batch.time.to_bits()));
        (
            self.turn.0,
            self.batch.mesh.id,
            self.texture().map(|texture| sprite_key(texture)),
            self.part.primitive,
            self.blend,
            self.is_partly_solid,
            material,
        )
    }
}

#[derive(Default)]
pub struct Pieces<'a> {
    pub opaque: Vec<Piece<'a>>,
    /// In their turns.
    pub sorted: Vec<Piece<'a>>,
    /// Those that add light last, or distort.
    pub others: Vec<Piece<'a>>,
}

impl<'a> Pieces<'a> {
    pub fn of(frame: &'a Frame, view: &View) -> Self {
        static DEFAULT: LazyLock<Material> = LazyLock::new(Material::default);
        let (mut pieces, depths) = (Self::default(), view.depths(frame.stage.order));
        for (batch, (index, part)) in frame
            .meshes
            .iter()
            .flat_map(|batch| batch.mesh.parts.iter().enumerate().map(move |part| (batch, part)))
        {
            let material = batch.materials.get(index).unwrap_or(&DEFAULT);
            let blend = if material.distortion == 0.0 {
                part.blend.max(batch.blend)
            } else {
                Blend::Additive
            };
            let may_be_solid = blend == Blend::Alpha;
            let is_partly_solid =
                may_be_solid && (material.erosion.is_some() || material.shader.is_some());
            for instance in &batch.instances {
                let turn = (
                    material.layer,
                    material.call,
                    depths.rank(instance.transform.transform_point3(part.center)),
                );
                let piece = Piece {
                    turn,
                    material,
                    blend: Some(blend),
                    is_partly_solid,
                    batch,
                    part,
                    instance,
                };
                let is_opaque = may_be_solid
                    && part.opaque
                    && instance.color[3] >= 1.0
                    && piece.texture().is_none_or(|texture| texture.opaque);
                let hides = if is_partly_solid { material.softness == 0.0 } else { is_opaque };
                if hides {
                    pieces.opaque.push(Piece { blend: None, ..piece });
                }
                if !is_opaque || is_partly_solid {
                    if frame.stage.order.sorts(blend, material) {
                        &mut pieces.sorted
                    } else {
                        &mut pieces.others
                    }
                    .push(piece);
                }
            }
        }
        pieces.sorted.sort_by_key(|piece| piece.turn);
        for unordered in [&mut pieces.opaque, &mut pieces.others] {
            // Nearest first, so that what is hidden fails the depth test before it is shaded.
            unordered.sort_by_key(|piece| {
                (piece.turn.1, piece.kind(), piece.part.vertices.start, !piece.turn.2)
            });
        }
        pieces
    }
}

/// A mesh on the GPU. Corners that repeat are stored once, and so are shaded once.
struct Buffers {
    corners: VertexBuffer<Corner>,
    indexes: Vec<u32>,
    /// By the range of vertices that they stand for.
    parts: RefCell<FxHashMap<Range<u32>, IndexBuffer<u32>>>,
}

impl Buffers {
    fn new(context: &Rc<Context>, mesh: &Mesh) -> Result<Self> {
        let (mut corners, mut known) = (Vec::new(), FxHashMap::default());
        let indexes = mesh.vertices.iter().map(|vertex| {
            *known.entry(bytemuck::bytes_of(vertex)).or_insert_with(|| {
                let Vertex { position, normal, uv, color } = *vertex;
                corners.push(Corner { position, normal, uv, color });
                corners.len() as u32 - 1
            })
        });
        let indexes = indexes.collect();
        Ok(Self {
            corners: VertexBuffer::new(context, &corners).map_err(driver)?,
            indexes,
            parts: RefCell::default(),
        })
    }
}

/// Orders a triangle's corners so that they run anticlockwise as seen from the side of its normals.
fn wind(triangle: &mut [u32; 3], vertices: &[Vertex]) {
    let corners = triangle.map(|index| &vertices[index as usize]);
    let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
    let normal: Vec3 = corners.iter().map(|corner| Vec3::from(corner.normal)).sum();
    if (b - a).cross(c - a).dot(normal) < 0.0 {
        triangle.swap(0, 1);
    }
}

#[derive(Default)]
pub struct MeshPass {
    buffers: Cache<Mesh, Buffers>,
}

impl MeshPass {
    pub fn prepare(&mut self, context: &Rc<Context>, frame: &Frame) -> Result<()> {
        for mesh in
            frame.meshes.iter().map(|batch| &batch.mesh).filter(|mesh| !mesh.vertices.is_empty())
        {
            self.buffers.ensure(mesh.id, mesh, || Buffers::new(context, mesh))?;
        }
        self.buffers.sweep();
        Ok(())
    }

    /// Neighbours share a call if they are one part of many copies, or many parts of one copy.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut Programs,
        mut pieces: &[Piece],
    ) -> Result<usize> {
        let mut calls = 0;
        while let Some(first) = pieces.first() {
            let run = |alike: &dyn Fn(&Piece) -> bool| {
                pieces
                    .iter()
                    .take_while(|piece| piece.kind() == first.kind() && alike(piece))
                    .count()
            };
            let copies = run(&|piece| piece.part.vertices == first.part.vertices);
            let parts = if copies == 1 {
                run(&|piece| std::ptr::eq(piece.instance, first.instance))
            } else {
                1
            };
            self.call(target, inputs, programs, &pieces[..copies], &pieces[..parts])?;
            (pieces, calls) = (&pieces[copies.max(parts)..], calls + 1);
        }
        Ok(calls)
    }

    fn call(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut Programs,
        copies: &[Piece],
        parts: &[Piece],
    ) -> Result<()> {
        let placed = copies.iter().map(|Piece { instance, .. }| Placed {
            columns: instance.transform.matrix3.to_cols_array_2d(),
            place: instance.transform.translation.into(),
            tint: instance.color,
            age_and_life: [instance.age, instance.life],
            first_inputs: instance.inputs.as_chunks().0[0],
            last_inputs: instance.inputs.as_chunks().0[1],
        });
        let placed =
            VertexBuffer::new(inputs.context, &placed.collect::<Vec<_>>()).map_err(driver)?;
        let placed = placed
            .per_instance()
            .map_err(|_| super::RenderError::Driver("there is no instancing".into()))?;
        let (first, buffers) = (&parts[0], self.buffers.get(parts[0].batch.mesh.id));
        let primitive = match first.part.primitive {
            Primitive::Points => PrimitiveType::Points,
            Primitive::Lines => PrimitiveType::LinesList,
            Primitive::Triangles => PrimitiveType::TrianglesList,
        };
        let (material, blend) = (first.material, first.blend.unwrap_or_default());
        // What adds light is itself a light, in a scene that has any.
        let is_lit = !(blend == Blend::Additive && inputs.lights.are_set());
        let shading = Shading {
            material,
            shader: material.shader.as_ref(),
            blend,
            is_lit,
            // An opaque solid is what others fade against, so it is never soft itself.
            is_soft: material.softness > 0.0 && first.blend.is_some(),
        };
        let mut values = shading.values(inputs);
        if let Some(texture) = first.texture() {
            values.add(
                "dps_image",
                inputs.textures.sampler(
                    texture,
                    Encoding::of(inputs.options.linear, shading.shader.is_some()),
                    Wrap::Repeat,
                ),
            );
        }
        values.add("dps_time", UniformValue::Float(first.batch.time));
        values.add("dps_softness", UniformValue::Float(material.softness));
        let has_faces = first.part.primitive == Primitive::Triangles;
        values.add("dps_has_faces", UniformValue::Bool(has_faces));
        let list = || {
            let ranges = parts.iter().map(|piece| piece.part.vertices.clone());
            let mut indexes: Vec<_> = ranges.flatten().collect();
            if has_faces {
                let vertices = &first.batch.mesh.vertices;
                indexes.as_chunks_mut().0.iter_mut().for_each(|triangle| wind(triangle, vertices));
            }
            indexes.iter_mut().for_each(|index| *index = buffers.indexes[*index as usize]);
            IndexBuffer::new(inputs.context, primitive, &indexes).map_err(driver)
        };
        // One part's list is kept from frame to frame, and a run of parts is listed anew.
        let (mut kept, range) = (buffers.parts.borrow_mut(), first.part.vertices.clone());
        let found = (parts.len() == 1).then(|| kept.remove(&range)).flatten();
        let indexes = found
            .filter(|indexes| indexes.get_primitives_type() == primitive)
            .map_or_else(list, Ok)?;
        let geometry = Geometry::Mesh {
            textured: first.texture().is_some(),
            only_solid: first.is_partly_solid.then_some(first.blend.is_none()),
        };
        let drawn = programs.draw(
            inputs.context,
            geometry,
            shading.features(inputs),
            shading.shader,
            |program| {
                target.draw(
                    (&buffers.corners, placed),
                    &indexes,
                    program,
                    &values,
                    &inputs.parameters(first.blend),
                )
            },
        );
        kept.extend((parts.len() == 1).then_some((range, indexes)));
        drawn
    }
}
