//! Meshes, in as few instanced calls as their order allows.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use glium::backend::Context;
use glium::index::PrimitiveType;
use glium::{DrawParameters, IndexBuffer, Surface, VertexBuffer, implement_vertex};
use rustc_hash::FxHashMap;

use super::cache::GpuCache;
use super::error::driver;
use super::inputs::PassInputs;
use super::programs::GlPrograms;
use super::{Result, material};
use crate::frame::pieces::Piece;
use crate::frame::{Frame, Mesh, Primitive, Vertex};
use crate::plan::shading::Shading;
use crate::plan::solids::{self, IndexedMesh, MeshCopy, MeshRun};

implement_vertex!(Vertex, position, normal, uv, color);
implement_vertex!(
    MeshCopy,
    columns,
    place,
    tint,
    first_inputs,
    last_inputs,
    age_life_and_cell,
    velocity
);

/// A mesh on the GPU.
struct Buffers {
    mesh: IndexedMesh,
    corners: VertexBuffer<Vertex>,
    /// By the range of vertices that they stand for.
    parts: RefCell<FxHashMap<Range<u32>, IndexBuffer<u32>>>,
}

impl Buffers {
    fn new(context: &Rc<Context>, mesh: &Mesh) -> Result<Self> {
        let mesh = IndexedMesh::new(&mesh.vertices);
        let corners = VertexBuffer::new(context, &mesh.corners).map_err(driver)?;
        Ok(Self { mesh, corners, parts: RefCell::default() })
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

    /// Returns the number of calls.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        pieces: &[Piece],
    ) -> Result<usize> {
        solids::runs(pieces).map(|run| self.call(target, inputs, programs, run).map(|()| 1)).sum()
    }

    fn call(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        run: MeshRun,
    ) -> Result<()> {
        let copies: Vec<_> = run.copies.iter().map(MeshCopy::of).collect();
        let copies = VertexBuffer::new(inputs.context, &copies).map_err(driver)?;
        let copies = copies
            .per_instance()
            .map_err(|_| super::RenderError::Driver("there is no instancing".into()))?;
        let first = &run.parts[0];
        let buffers = self.buffers.get(first.batch.mesh.id);
        let primitive = match first.part.primitive {
            Primitive::Points => PrimitiveType::Points,
            Primitive::Lines => PrimitiveType::LinesList,
            Primitive::Triangles => PrimitiveType::TrianglesList,
        };
        let shading = Shading::of_piece(first);
        let mut values = material::values(shading, inputs);
        run.assign(inputs.options.linear, values.assigner(inputs.textures));
        let list = || {
            let indexes = buffers.mesh.indexes(&run.ranges(), first.part.primitive);
            IndexBuffer::new(inputs.context, primitive, &indexes).map_err(driver)
        };
        // One part's list is kept from frame to frame, and a run of parts is listed anew.
        let mut kept = buffers.parts.borrow_mut();
        let range = first.part.vertices.clone();
        let is_one = run.parts.len() == 1;
        let found = is_one.then(|| kept.remove(&range)).flatten();
        let indexes = found
            .filter(|indexes| indexes.get_primitives_type() == primitive)
            .map_or_else(list, Ok)?;
        let paints = !first.is_holdout();
        let parameters = DrawParameters {
            color_mask: (paints, paints, paints, paints),
            ..inputs.parameters_for(first.material, first.blend)
        };
        let drawn = programs.draw(
            inputs.context,
            run.geometry(),
            material::features(shading, inputs),
            shading.shader,
            |program| {
                target.draw((&buffers.corners, copies), &indexes, program, &values, &parameters)
            },
        );
        kept.extend(is_one.then_some((range, indexes)));
        drawn
    }
}
