//! Meshes, in as few instanced calls as their order allows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use glam::Vec3;
use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::uniforms::UniformValue;
use glium::{DrawParameters, IndexBuffer, Surface, VertexBuffer, implement_vertex};
use rustc_hash::FxHashMap;

use super::Result;
use super::atlas::Atlas;
use super::cache::{Encoding, GpuCache};
use super::error::driver;
use super::inputs::PassInputs;
use super::material::Shading;
use super::programs::{Geometry, GlPrograms};
use crate::frame::pieces::Piece;
use crate::frame::{Faces, Frame, Mesh, Primitive, Vertex, Wrap};

#[derive(Clone, Copy)]
struct MeshCorner {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
    color: [f32; 4],
}
implement_vertex!(MeshCorner, position, normal, uv, color);

#[derive(Clone, Copy)]
struct Placed {
    columns: [[f32; 3]; 3],
    place: [f32; 3],
    tint: [f32; 4],
    age_life_and_cell: [f32; 3],
    first_inputs: [f32; 4],
    last_inputs: [f32; 4],
    velocity: [f32; 3],
}
implement_vertex!(
    Placed,
    columns,
    place,
    tint,
    age_life_and_cell,
    first_inputs,
    last_inputs,
    velocity
);

/// A mesh on the GPU. Corners that repeat are stored once, and so are shaded once.
struct Buffers {
    corners: VertexBuffer<MeshCorner>,
    indexes: Vec<u32>,
    /// By the range of vertices that they stand for.
    parts: RefCell<FxHashMap<Range<u32>, IndexBuffer<u32>>>,
}

impl Buffers {
    fn new(context: &Rc<Context>, mesh: &Mesh) -> Result<Self> {
        let mut corners = Vec::new();
        let mut known = FxHashMap::default();
        let indexes = mesh.vertices.iter().map(|vertex| {
            *known.entry(bytemuck::bytes_of(vertex)).or_insert_with(|| {
                let Vertex { position, normal, uv, color } = *vertex;
                corners.push(MeshCorner { position, normal, uv, color });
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
    buffers: GpuCache<Mesh, Buffers>,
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
        programs: &mut GlPrograms,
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
                run(&|piece| {
                    std::ptr::eq(piece.instance, first.instance) && piece.cell() == first.cell()
                })
            } else {
                1
            };
            self.call(target, inputs, programs, &pieces[..copies], &pieces[..parts])?;
            pieces = &pieces[copies.max(parts)..];
            calls += 1;
        }
        Ok(calls)
    }

    fn call(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        copies: &[Piece],
        parts: &[Piece],
    ) -> Result<()> {
        let placed = copies.iter().map(|piece @ Piece { instance, .. }| Placed {
            columns: piece.transform.matrix3.to_cols_array_2d(),
            place: piece.transform.translation.into(),
            tint: instance.color,
            age_life_and_cell: [instance.age, instance.life, piece.cell().unwrap_or(0.0)],
            first_inputs: instance.inputs.as_chunks().0[0],
            last_inputs: instance.inputs.as_chunks().0[1],
            velocity: instance.velocity.into(),
        });
        let placed =
            VertexBuffer::new(inputs.context, &placed.collect::<Vec<_>>()).map_err(driver)?;
        let placed = placed
            .per_instance()
            .map_err(|_| super::RenderError::Driver("there is no instancing".into()))?;
        let first = &parts[0];
        let buffers = self.buffers.get(parts[0].batch.mesh.id);
        let primitive = match first.part.primitive {
            Primitive::Points => PrimitiveType::Points,
            Primitive::Lines => PrimitiveType::LinesList,
            Primitive::Triangles => PrimitiveType::TrianglesList,
        };
        let material = first.material;
        let blend = first.blend.unwrap_or_default();
        let shading = Shading {
            material,
            shader: material.shader.as_ref(),
            blend,
            is_lit: first.is_lit(),
            // An opaque solid is what others fade against, so it is never soft itself.
            is_soft: material.is_soft() && first.blend.is_some(),
        };
        let mut values = shading.values(inputs);
        if let Some(texture) = first.texture() {
            let encoding = Encoding::of(inputs.options.linear, shading.shader.is_some());
            values.add("dps_image", inputs.textures.by_cell(texture, encoding, Wrap::Repeat));
        }
        let flipbook = first.texture().filter(|texture| Atlas::of(texture).is_flipbook());
        if let Some(texture) = flipbook {
            let atlas = Atlas::of(texture);
            let [width, height] = atlas.size;
            let repeats = texture.sampling.wraps(Wrap::Repeat).map(|wrap| wrap != Wrap::Clamp);
            values.add("dps_book", UniformValue::Vec2(atlas.cells.map(|count| count as f32)));
            values.add(
                "dps_atlas",
                UniformValue::Vec3([width, height, atlas.last_level()].map(|number| number as f32)),
            );
            values.add("dps_repeats", UniformValue::Vec2(repeats.map(f32::from)));
        }
        if let Some(cutout) = &first.part.cutout {
            values.add("dps_cutoff", UniformValue::Float(cutout.cutoff));
            values.add("dps_kept_alpha", UniformValue::Float(cutout.alpha));
        }
        values.add("dps_time", UniformValue::Float(first.batch.time));
        values.add("dps_softness", UniformValue::Float(material.softness));
        let shown_side = match material.switches.faces {
            Faces::Both => 0.0,
            Faces::Outside => 1.0,
            Faces::Inside => -1.0,
        };
        values.add("dps_shown_side", UniformValue::Float(shown_side));
        let has_faces = first.part.primitive == Primitive::Triangles;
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
        let mut kept = buffers.parts.borrow_mut();
        let range = first.part.vertices.clone();
        let found = (parts.len() == 1).then(|| kept.remove(&range)).flatten();
        let indexes = found
            .filter(|indexes| indexes.get_primitives_type() == primitive)
            .map_or_else(list, Ok)?;
        let geometry = Geometry::Mesh {
            textured: first.texture().is_some(),
            flipbook: flipbook.is_some(),
            cutout: first.part.cutout.is_some(),
            has_faces,
            only_solid: first.is_partly_solid.then_some(first.blend.is_none()),
        };
        let paints = !first.is_holdout();
        let parameters = DrawParameters {
            color_mask: (paints, paints, paints, paints),
            ..inputs.parameters_for(material, first.blend)
        };
        let drawn = programs.draw(
            inputs.context,
            geometry,
            shading.features(inputs),
            shading.shader,
            |program| {
                target.draw((&buffers.corners, placed), &indexes, program, &values, &parameters)
            },
        );
        kept.extend((parts.len() == 1).then_some((range, indexes)));
        drawn
    }
}
