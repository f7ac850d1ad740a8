//! From OpenGL's primitives to plain lists of triangles, lines and points.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::address;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Charge, TRIANGLES};
use crate::frame::{Blend, Instance, Material, Mesh, MeshBatch, Part, Primitive, Texture, Vertex};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub enum Mode {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
}

/// What lies between a `Begin` and its `End`.
#[derive(Debug)]
pub struct Figure {
    pub mode: Mode,
    pub vertices: Vec<Vertex>,
    pub textured: bool,
    pub is_solid: bool,
    pub texture: Option<Arc<Texture>>,
    pub blend: Blend,
    pub material: Option<Arc<Material>>,
}

impl Figure {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            vertices: Vec::new(),
            textured: false,
            is_solid: false,
            texture: None,
            blend: Blend::Alpha,
            material: None,
        }
    }

    /// As in OpenGL, vertices that complete nothing are dropped.
    fn unfold(&self, out: &mut Vec<Vertex>) -> Primitive {
        let all = &self.vertices[..];
        match self.mode {
            Mode::Points => out.extend(all),
            Mode::Lines => out.extend(all.chunks_exact(2).flatten()),
            Mode::LineStrip => out.extend(all.windows(2).flatten()),
            Mode::Triangles => out.extend(all.chunks_exact(3).flatten()),
            Mode::TriangleStrip => out.extend(all.windows(3).flatten()),
            Mode::TriangleFan => {
                out.extend(all.windows(2).skip(1).flat_map(|edge| [all[0], edge[0], edge[1]]))
            }
            Mode::Quads => {
                out.extend(all.chunks_exact(4).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|i| quad[i])))
            }
        }
        match self.mode {
            Mode::Points => Primitive::Points,
            Mode::Lines | Mode::LineStrip => Primitive::Lines,
            _ => Primitive::Triangles,
        }
    }
}

/// The transform for normals: the inverse transpose but for scale, which exists for any matrix.
pub fn normal_matrix(transform: &Affine3A) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
    Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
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
        self.charge.budget().reserve(vertices * size_of::<Vertex>())
    }

    pub fn add(&mut self, figure: &Figure) -> Result<()> {
        let copies = match figure.mode {
            Mode::Points | Mode::Lines | Mode::Triangles => 1,
            Mode::LineStrip | Mode::Quads => 2,
            Mode::TriangleStrip | Mode::TriangleFan => 3,
        };
        self.reserve(copies * figure.vertices.len())?;
        let start = self.vertices.len();
        let primitive = figure.unfold(&mut self.vertices);
        let Figure { textured, is_solid, blend, .. } = *figure;
        let texture = figure.texture.clone().filter(|_| textured);
        let (vertices, opaque, center) = Default::default();
        self.close(
            start,
            Part {
                primitive,
                vertices,
                textured,
                is_solid,
                texture,
                blend,
                opaque,
                center,
                material: figure.material.clone(),
            },
        );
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
            let texture =
                part.texture.clone().or(texture.clone()).filter(|_| part.textured || part.is_solid);
            self.close(
                start,
                Part {
                    textured: part.textured || texture.is_some(),
                    texture,
                    blend: blend.max(part.blend),
                    material: part.material.clone().or(material.clone()),
                    ..part.clone()
                },
            );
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
        let opaque = added.iter().all(|vertex| vertex.color[3] >= 1.0);
        let center = added.iter().map(|vertex| Vec3::from(vertex.position)).sum::<Vec3>()
            / added.len() as f32;
        let part =
            Part { vertices: start as u32..self.vertices.len() as u32, opaque, center, ..part };
        let material = |part: &Part| {
            (
                part.primitive,
                [part.textured, part.is_solid],
                address(&part.texture),
                part.blend,
                part.opaque,
                part.material.as_ref().map(|own| (own.key(), own.call)),
            )
        };
        let is_clear = !opaque || part.texture.as_ref().is_some_and(|texture| !texture.opaque);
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
        Mesh::new(self.vertices, self.parts, Some(self.charge))
    }

    pub fn into_batch(self, time: f32) -> MeshBatch {
        let (mesh, instances) =
            (self.finish(), vec![Instance::new(Affine3A::IDENTITY, Vec4::ONE, time)]);
        let has_materials = mesh.parts.iter().any(|part| part.material.is_some());
        let materials = mesh
            .parts
            .iter()
            .filter(|_| has_materials)
            .map(|part| part.material.as_deref().cloned().unwrap_or_default())
            .collect();
        MeshBatch {
            mesh,
            texture: None,
            covers_solids: false,
            blend: Blend::Alpha,
            instances,
            materials,
            time,
        }
    }
}
