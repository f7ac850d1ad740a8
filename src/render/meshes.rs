//! Meshes, in as few instanced calls as their order allows.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::uniforms::SamplerWrapFunction;
use glium::{IndexBuffer, Program, Surface, VertexBuffer, implement_vertex};

use super::cache::Cache;
use super::{Result, Scene, Values, driver, parameters, program};
use crate::frame::{Blend, Frame, Instance, Mesh, MeshBatch, Part, Primitive, Texture, View};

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
        (self.batch.mesh.id, self.texture().map(|texture| texture.id), self.part.primitive)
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
            unordered.sort_by_key(|piece| (piece.material(), piece.part.vertices.start));
        }
        pieces
    }
}

pub struct MeshPass {
    program: Program,
    buffers: Cache<Mesh, VertexBuffer<Corner>>,
}

impl MeshPass {
    pub fn new(context: &Rc<Context>) -> Result<Self> {
        let program =
            program(context, include_str!("shaders/mesh.vert"), include_str!("shaders/mesh.frag"))
                .map_err(driver)?;
        Ok(Self { program, buffers: Cache::default() })
    }

    pub fn prepare(&mut self, context: &Rc<Context>, frame: &Frame) -> Result<()> {
        for mesh in
            frame.meshes.iter().map(|batch| &batch.mesh).filter(|mesh| !mesh.vertices.is_empty())
        {
            self.buffers.ensure(mesh.id, mesh, || {
                let corners = mesh.vertices.iter().map(|v| Corner {
                    position: v.position,
                    normal: v.normal,
                    uv: v.uv,
                    color: v.color,
                });
                VertexBuffer::new(context, &corners.collect::<Vec<_>>()).map_err(driver)
            })?;
        }
        self.buffers.sweep();
        Ok(())
    }

    /// Neighbours share a call if they are one part of many copies, or many parts of one copy.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        scene: &Scene,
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
            self.call(target, scene, &pieces[..copies], &pieces[..parts], blend)?;
            (pieces, calls) = (&pieces[copies.max(parts)..], calls + 1);
        }
        Ok(calls)
    }

    fn call(
        &self,
        target: &mut impl Surface,
        scene: &Scene,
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
            VertexBuffer::new(scene.context, &placed.collect::<Vec<_>>()).map_err(driver)?;
        let placed = placed
            .per_instance()
            .map_err(|_| super::RenderError::Driver("there is no instancing".into()))?;
        let (first, corners) = (&parts[0], self.buffers.get(parts[0].batch.mesh.id));
        let primitive = match first.part.primitive {
            Primitive::Points => PrimitiveType::Points,
            Primitive::Lines => PrimitiveType::LinesList,
            Primitive::Triangles => PrimitiveType::TrianglesList,
        };
        let mut values = Values::of(scene);
        values.add(
            "image",
            scene.textures.sampler(
                first.texture().unwrap_or(&Texture::square()),
                SamplerWrapFunction::Repeat,
            ),
        );
        let (Range { start, end }, parameters) =
            (first.part.vertices.clone(), parameters(blend, scene.test_depth));
        let drawn = match corners.slice(start as usize..end as usize).filter(|_| parts.len() == 1) {
            Some(part) => target.draw(
                (part, placed),
                NoIndices(primitive),
                &self.program,
                &values,
                &parameters,
            ),
            None => {
                let indexes: Vec<_> =
                    parts.iter().flat_map(|piece| piece.part.vertices.clone()).collect();
                let indexes =
                    IndexBuffer::new(scene.context, primitive, &indexes).map_err(driver)?;
                target.draw((corners, placed), &indexes, &self.program, &values, &parameters)
            }
        };
        drawn.map_err(driver)
    }
}
