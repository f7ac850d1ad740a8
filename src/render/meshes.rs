//! Meshes, in as few instanced calls as their order allows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::uniforms::UniformValue;
use glium::{IndexBuffer, Program, Surface, VertexBuffer, implement_vertex};
use rustc_hash::FxHashMap;

use super::cache::{Cache, sprite_key};
use super::{PassInputs, Result, Values, driver, parameters, program};
use crate::frame::{
    Blend, Frame, Instance, Mesh, MeshBatch, Part, Primitive, Texture, Vertex, View,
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
}
implement_vertex!(Placed, columns, place, tint);

/// One part of one copy of a mesh.
pub struct Piece<'a> {
    pub rank: u32,
    batch: &'a MeshBatch,
    part: &'a Part,
    instance: &'a Instance,
}

impl<'a> Piece<'a> {
    fn texture(&self) -> Option<&'a Arc<Texture>> {
        self.part.texture.as_ref().or(self.batch.texture.as_ref()).filter(|_| self.part.textured)
    }

    fn material(&self) -> (u64, Option<u64>, Primitive) {
        (self.batch.mesh.id, self.texture().map(|texture| sprite_key(texture)), self.part.primitive)
    }
}

#[derive(Default)]
pub struct Pieces<'a> {
    pub opaque: Vec<Piece<'a>>,
    /// Farthest first.
    pub translucent: Vec<Piece<'a>>,
    pub additive: Vec<Piece<'a>>,
}

impl<'a> Pieces<'a> {
    pub fn of(frame: &'a Frame, view: &View) -> Self {
        let (mut pieces, depths) = (Self::default(), view.depths());
        for (batch, part) in frame
            .meshes
            .iter()
            .flat_map(|batch| batch.mesh.parts.iter().map(move |part| (batch, part)))
        {
            for instance in &batch.instances {
                let piece = Piece {
                    rank: depths.rank(instance.transform.transform_point3(part.center)),
                    batch,
                    part,
                    instance,
                };
                let is_opaque = part.opaque
                    && instance.color[3] >= 1.0
                    && piece.texture().is_none_or(|texture| texture.opaque);
                match part.blend.max(batch.blend) {
                    Blend::Additive => pieces.additive.push(piece),
                    Blend::Alpha if is_opaque => pieces.opaque.push(piece),
                    Blend::Alpha => pieces.translucent.push(piece),
                }
            }
        }
        pieces.translucent.sort_by_key(|piece| piece.rank);
        for unordered in [&mut pieces.opaque, &mut pieces.additive] {
            // Nearest first, so that what is hidden fails the depth test before it is shaded.
            unordered
                .sort_by_key(|piece| (piece.material(), piece.part.vertices.start, !piece.rank));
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

pub struct MeshPass {
    /// Without a texture, and with one.
    programs: [Program; 2],
    buffers: Cache<Mesh, Buffers>,
}

impl MeshPass {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let [plain, textured] = [0, 1].map(|textured| {
            let source = format!(
                "#version 330 core\n#define TEXTURED {textured}\n{}",
                include_str!("shaders/mesh.frag")
            );
            program(context, include_str!("shaders/mesh.vert"), &source).map_err(driver)
        });
        Ok(Self { programs: [plain?, textured?], buffers: Cache::default() })
    }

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
        mut pieces: &[Piece],
        blend: Option<Blend>,
    ) -> Result<usize> {
        let mut calls = 0;
        while let Some(first) = pieces.first() {
            let run = |alike: &dyn Fn(&Piece) -> bool| {
                pieces
                    .iter()
                    .take_while(|piece| piece.material() == first.material() && alike(piece))
                    .count()
            };
            let copies = run(&|piece| piece.part.vertices == first.part.vertices);
            let parts = if copies == 1 {
                run(&|piece| std::ptr::eq(piece.instance, first.instance))
            } else {
                1
            };
            self.call(target, inputs, &pieces[..copies], &pieces[..parts], blend)?;
            (pieces, calls) = (&pieces[copies.max(parts)..], calls + 1);
        }
        Ok(calls)
    }

    fn call(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        copies: &[Piece],
        parts: &[Piece],
        blend: Option<Blend>,
    ) -> Result<()> {
        let placed = copies.iter().map(|Piece { instance, .. }| Placed {
            columns: instance.transform.matrix3.to_cols_array_2d(),
            place: instance.transform.translation.into(),
            tint: instance.color,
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
        let mut values = Values::of(inputs);
        if let Some(texture) = first.texture() {
            values.add("image", inputs.textures.for_mesh(texture));
        }
        let has_faces = first.part.primitive == Primitive::Triangles;
        values.add("has_faces", UniformValue::Bool(has_faces));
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
        let program = &self.programs[usize::from(first.texture().is_some())];
        let drawn = target.draw(
            (&buffers.corners, placed),
            &indexes,
            program,
            &values,
            &parameters(blend, inputs.test_depth),
        );
        kept.extend((parts.len() == 1).then_some((range, indexes)));
        drawn.map_err(driver)
    }
}
