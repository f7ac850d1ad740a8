//! From OpenGL's primitives to plain lists of triangles, lines and points.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::address;
use crate::base::error::{Error, Result};
use crate::base::limits::TRIANGLES;
use crate::frame::mesh::Cutout;
use crate::frame::texture::Playhead;
use crate::frame::{Blend, Instance, Material, Mesh, MeshBatch, Part, Primitive, Texture, Vertex};

/// How a figure's vertices are joined, as in OpenGL's `glBegin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FigureMode {
    /// Each is a point.
    Points,
    /// Each two are a line.
    Lines,
    /// One line runs through them all.
    LineStrip,
    /// Each three are a triangle.
    Triangles,
    /// Each makes a triangle with the two before it.
    TriangleStrip,
    /// Each makes a triangle with the one before it and the first.
    TriangleFan,
    /// Each four are a quadrilateral.
    Quads,
}

/// What lies between a `Begin` and its `End`.
#[derive(Debug)]
pub struct Figure {
    pub mode: FigureMode,
    pub vertices: Vec<Vertex>,
    pub textured: bool,
    /// Whether its vertices have come through a mirror, which reverses their winding.
    pub is_mirrored: bool,
    pub texture: Option<Arc<Texture>>,
    pub blend: Blend,
    pub material: Option<Arc<Material>>,
    pub cutout: Option<Cutout>,
    pub playhead: Playhead,
}

impl Figure {
    pub fn new(mode: FigureMode) -> Self {
        Self {
            mode,
            vertices: Vec::new(),
            textured: false,
            is_mirrored: false,
            texture: None,
            blend: Blend::Alpha,
            material: None,
            cutout: None,
            playhead: Playhead::default(),
        }
    }

    /// As in OpenGL, vertices that complete nothing are dropped.
    fn unfold(&self, out: &mut Vec<Vertex>) -> Primitive {
        let all = &self.vertices[..];
        match self.mode {
            FigureMode::Points => out.extend(all),
            FigureMode::Lines => out.extend(all.chunks_exact(2).flatten()),
            FigureMode::LineStrip => out.extend(all.windows(2).flatten()),
            FigureMode::Triangles => out.extend(all.chunks_exact(3).flatten()),
            FigureMode::TriangleStrip => {
                // Every other triangle is turned round, so that all face the same way.
                let corners = [[0, 1, 2], [0, 2, 1]].into_iter().cycle();
                out.extend(
                    all.windows(3).zip(corners).flat_map(|(own, order)| order.map(|i| own[i])),
                )
            }
            FigureMode::TriangleFan => {
                out.extend(all.windows(2).skip(1).flat_map(|edge| [all[0], edge[0], edge[1]]))
            }
            FigureMode::Quads => {
                out.extend(all.chunks_exact(4).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|i| quad[i])))
            }
        }
        match self.mode {
            FigureMode::Points => Primitive::Points,
            FigureMode::Lines | FigureMode::LineStrip => Primitive::Lines,
            _ => Primitive::Triangles,
        }
    }
}

pub fn is_mirror(transform: &Affine3A) -> bool {
    // In 32 bits, that of a very small model would round to 0.
    transform.as_daffine3().matrix3.determinant() < 0.0
}

/// The transform for normals: the inverse transpose but for its size, which exists for any matrix.
pub fn normal_matrix(transform: &Affine3A) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
    let cofactors =
        Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    if is_mirror(transform) { -cofactors } else { cofactors }
}

fn turn_over(triangles: &mut [Vertex]) {
    triangles.as_chunks_mut::<3>().0.iter_mut().for_each(|corners| corners.swap(1, 2));
}

#[derive(Debug)]
pub struct MeshBuilder {
    vertices: Vec<Vertex>,
    parts: Vec<Part>,
    charge: Charge,
}

impl MeshBuilder {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { vertices: Vec::new(), parts: Vec::new(), charge: budget.charge(size_of::<Mesh>()) }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Refuses so many more vertices, or counts them for as long as the charge lives.
    pub fn reserve(&self, vertices: usize) -> Result<Charge> {
        Error::check_limit(
            self.vertices.len().saturating_add(vertices) / 3,
            TRIANGLES,
            "triangles in a mesh",
        )?;
        Ok(self.charge.budget().reserve(vertices * size_of::<Vertex>())?)
    }

    pub fn add(&mut self, figure: &Figure) -> Result<()> {
        let copies = match figure.mode {
            FigureMode::Points | FigureMode::Lines | FigureMode::Triangles => 1,
            FigureMode::LineStrip | FigureMode::Quads => 2,
            FigureMode::TriangleStrip | FigureMode::TriangleFan => 3,
        };
        self.reserve(copies * figure.vertices.len())?;
        let start = self.vertices.len();
        let primitive = figure.unfold(&mut self.vertices);
        if figure.is_mirrored && primitive == Primitive::Triangles {
            turn_over(&mut self.vertices[start..]);
        }
        // `close` works out its range, opacity and centre.
        let part = Part {
            primitive,
            vertices: 0..0,
            textured: figure.textured,
            texture: figure.texture.clone().filter(|_| figure.textured),
            blend: figure.blend,
            opaque: false,
            center: Vec3::ZERO,
            material: figure.material.clone(),
            cutout: figure.cutout.clone(),
            playhead: figure.playhead,
        };
        self.close(start, part);
        Ok(())
    }

    /// Adds a copy of a whole mesh, as a batch with this texture, blend and material would draw it.
    pub fn stamp(
        &mut self,
        mesh: &Mesh,
        instance: Instance,
        texture: &Option<Arc<Texture>>,
        blend: Blend,
        material: &Option<Arc<Material>>,
    ) -> Result<()> {
        self.reserve(mesh.vertices.len() + mesh.parts.len())?;
        let normals = normal_matrix(&instance.transform);
        for part in &mesh.parts {
            let start = self.vertices.len();
            let source = &mesh.vertices[part.vertices.start as usize..part.vertices.end as usize];
            self.vertices.extend(source.iter().map(|vertex| Vertex {
                position: instance.transform.transform_point3(vertex.position.into()).into(),
                normal: (normals * Vec3::from(vertex.normal)).normalize_or_zero().into(),
                color: (Vec4::from(vertex.color) * Vec4::from(instance.color)).into(),
                ..*vertex
            }));
            if part.primitive == Primitive::Triangles && is_mirror(&instance.transform) {
                turn_over(&mut self.vertices[start..]);
            }
            // The instance's alpha has gone into the vertices, and must not move the cut.
            let cutout = part.cutout.clone().map(|cutout| Cutout {
                cutoff: cutout.cutoff * instance.color[3],
                alpha: cutout.alpha * instance.color[3],
                ..cutout
            });
            let part = Part {
                texture: part.texture.clone().or(texture.clone()).filter(|_| part.textured),
                blend: blend.max(part.blend),
                material: part.material.clone().or(material.clone()),
                cutout,
                playhead: part.playhead + instance.playhead,
                ..part.clone()
            };
            self.close(start, part);
        }
        Ok(())
    }

    /// Makes a part of the vertices from `start` on, or adds them to the last if order cannot show.
    fn close(&mut self, start: usize, part: Part) {
        let added = &self.vertices[start..];
        if added.is_empty() {
            return;
        }
        self.charge.grow(size_of_val(added) + size_of::<Part>());
        let opaque = match &part.cutout {
            Some(cutout) => cutout.alpha >= 1.0,
            None => added.iter().all(|vertex| vertex.color[3] >= 1.0),
        };
        let center = added.iter().map(|vertex| Vec3::from(vertex.position)).sum::<Vec3>()
            / added.len() as f32;
        let part =
            Part { vertices: start as u32..self.vertices.len() as u32, opaque, center, ..part };
        let material = |part: &Part| {
            (
                part.primitive,
                part.textured,
                part.cutout.as_ref().map(Cutout::key),
                part.playhead,
                address(&part.texture),
                part.blend,
                part.opaque,
                part.material.as_ref().map(|own| (own.key(), own.call)),
            )
        };
        let has_clear_texture = part.texture.as_ref().is_some_and(|texture| !texture.opaque);
        let is_clear = !opaque || has_clear_texture && part.cutout.is_none();
        match self.parts.last_mut() {
            Some(last)
                if material(last) == material(&part)
                    && (!is_clear || part.blend == Blend::Additive) =>
            {
                last.center = last
                    .center
                    .lerp(center, added.len() as f32 / (last.vertices.len() + added.len()) as f32);
                last.vertices.end = part.vertices.end;
            }
            _ => self.parts.push(part),
        }
    }

    pub fn finish(self) -> Arc<Mesh> {
        self.finish_with(Vec::new())
    }

    pub fn finish_with(self, warnings: Vec<String>) -> Arc<Mesh> {
        Mesh::new(self.vertices, self.parts, warnings, Some(self.charge))
    }

    pub fn into_batch(self, time: f32) -> MeshBatch {
        let mesh = self.finish();
        let instances = vec![Instance::new(Affine3A::IDENTITY, Vec4::ONE, time)];
        let has_materials = mesh.parts.iter().any(|part| part.material.is_some());
        let materials = mesh
            .parts
            .iter()
            .filter(|_| has_materials)
            .map(|part| part.material.as_deref().cloned().unwrap_or_default())
            .collect();
        MeshBatch { mesh, texture: None, blend: Blend::Alpha, instances, materials, time }
    }
}
