//! Geometry, and where copies of it stand.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use dps_common::budget::{Budget, Charge};
use glam::{Affine3A, Vec3, Vec4};

use super::Texture;
use super::material::{Blend, Material};
use super::shader::MOST_INPUTS;
use super::texture::Playhead;
use crate::base::error::Result;
use crate::base::fingerprint::fingerprint;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::{Bounds, TriangleMesh};
use crate::sim::storage::particle::Attachment;

/// A corner of a triangle, an end of a line, or a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Where it is.
    pub position: [f32; 3],
    /// Zero where it is not lit.
    pub normal: [f32; 3],
    /// From (0, 0) at the texture's bottom left.
    pub uv: [f32; 2],
    /// Multiplies the instance's colour.
    pub color: [f32; 4],
}

/// What a run of vertices makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// One vertex each.
    Points,
    /// Two each.
    Lines,
    /// Three each. Both faces are drawn.
    Triangles,
}

/// Alpha that cuts a part out, in place of fading it.
#[derive(Clone, Debug)]
pub struct Cutout {
    /// A pixel is left out if the alpha of its vertices and texture is below this.
    pub cutoff: f32,
    /// The alpha of those that are kept.
    pub alpha: f32,
    /// The part's texture with the cut made in its pixels, for renderers that cannot make it
    /// themselves.
    pub stencil: Option<Arc<Texture>>,
}

impl Cutout {
    /// Equal for cutouts that one call of the GPU can draw.
    pub fn key(&self) -> [u32; 2] {
        [self.cutoff, self.alpha].map(f32::to_bits)
    }
}

/// A run of a mesh's vertices that are drawn alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// What they make.
    pub primitive: Primitive,
    /// Which they are.
    pub vertices: Range<u32>,
    /// Whether they have texture coordinates, as the solids do.
    pub textured: bool,
    /// Its own texture; without one, it takes its batch's.
    pub texture: Option<Arc<Texture>>,
    /// Of this and its batch's, the later in the list of blends counts.
    pub blend: Blend,
    /// Whether every vertex has full alpha.
    pub opaque: bool,
    /// The mean of its vertices, by which it is sorted if it is not opaque.
    pub center: Vec3,
    /// Its own; without one, it takes the one that it is drawn with.
    pub(crate) material: Option<Arc<Material>>,
    pub(crate) cutout: Option<Cutout>,
    /// It is added to the instance's.
    pub(crate) playhead: Playhead,
}

/// Geometry that does not change.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// Equal for meshes with equal vertices, as a key for caches.
    pub id: u64,
    /// Of all the parts.
    pub vertices: Vec<Vertex>,
    /// In the order recorded.
    pub parts: Vec<Part>,
    /// What its file has that is not drawn.
    pub warnings: Vec<String>,
    /// Made when it first becomes a shape.
    surface: OnceLock<Arc<TriangleMesh>>,
    radius: OnceLock<f32>,
    bounds: OnceLock<Bounds>,
    /// What can pose it, if its file has animations.
    pub(crate) rig: OnceLock<Attachment>,
    _charge: Option<Charge>,
}

impl Mesh {
    pub(crate) fn new(
        vertices: Vec<Vertex>,
        parts: Vec<Part>,
        warnings: Vec<String>,
        charge: Option<Charge>,
    ) -> Arc<Self> {
        let id = fingerprint(bytemuck::cast_slice::<_, u8>(&vertices));
        Arc::new(Self {
            id,
            vertices,
            parts,
            warnings,
            surface: OnceLock::new(),
            radius: OnceLock::new(),
            bounds: OnceLock::new(),
            rig: OnceLock::new(),
            _charge: charge,
        })
    }

    /// How far it reaches from its origin.
    pub fn radius(&self) -> f32 {
        *self.radius.get_or_init(|| {
            self.vertices
                .iter()
                .map(|vertex| Vec3::from(vertex.position).length())
                .fold(0.0, f32::max)
        })
    }

    /// The least and the greatest corner of the box round it.
    pub fn bounds(&self) -> [Vec3; 2] {
        let corners =
            self.vertices.iter().map(|vertex| Bounds::around(vertex.position.into(), Vec3::ZERO));
        let bounds = self.bounds.get_or_init(|| corners.fold(Bounds::EMPTY, Bounds::union));
        [bounds.min, bounds.max]
    }

    /// Its triangles as a shape. Each faces the side that its normals are on, if it has any.
    pub(crate) fn surface(&self, budget: &Arc<Budget>) -> Result<Arc<TriangleMesh>> {
        if let Some(surface) = self.surface.get() {
            return Ok(surface.clone());
        }
        let parts = self.parts.iter().filter(|part| part.primitive == Primitive::Triangles);
        let triangles = parts.flat_map(|part| {
            self.vertices[part.vertices.start as usize..part.vertices.end as usize]
                .as_chunks::<3>()
                .0
        });
        let surface = TriangleMesh::new(
            triangles.map(|corners| {
                let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
                let normal = corners.iter().map(|corner| Vec3::from(corner.normal)).sum();
                if (b - a).cross(c - a).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
            }),
            budget,
        )?;
        Ok(self.surface.get_or_init(|| surface.into()).clone())
    }
}

/// One copy of a mesh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// From the mesh's space to the world.
    pub transform: Affine3A,
    /// Multiplies the vertices' colours.
    pub color: [f32; 4],
    /// Its particle's, or else effect time.
    pub age: f32,
    /// Age over lifetime.
    pub life: f32,
    pub(crate) inputs: [f32; MOST_INPUTS],
    /// Its particle's, in the script's coordinates.
    pub velocity: Vec3,
    pub(crate) playhead: Playhead,
}

impl Instance {
    pub(crate) fn new(transform: Affine3A, color: Vec4, age: f32) -> Self {
        Self {
            transform,
            color: color.into(),
            age,
            life: 0.0,
            inputs: Default::default(),
            velocity: Vec3::ZERO,
            playhead: Playhead::default(),
        }
    }
}

/// Copies of one mesh that are drawn alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshBatch {
    /// The geometry.
    pub mesh: Arc<Mesh>,
    /// For the parts that have texture coordinates and no texture.
    pub texture: Option<Arc<Texture>>,
    /// See [`Part::blend`].
    pub blend: Blend,
    /// Where it stands.
    pub instances: Vec<Instance>,
    /// One for each part, or none if all are the default.
    pub materials: Vec<Material>,
    /// The time of the effect that drew it.
    pub time: f32,
}

impl MeshBatch {
    /// The texture that one of its mesh's parts is drawn with.
    pub fn texture_of<'a>(&'a self, part: &'a Part) -> Option<&'a Arc<Texture>> {
        part.texture.as_ref().or(self.texture.as_ref()).filter(|_| part.textured)
    }
}

stored!(
    enum Primitive {
        Points,
        Lines,
        Triangles,
    }
);
stored!(Cutout { cutoff, alpha, stencil });
stored!(Part {
    primitive,
    vertices,
    textured,
    texture,
    blend,
    opaque,
    center,
    material,
    cutout,
    playhead
});

#[cfg(feature = "lua")]
impl Stored for Mesh {
    const IS_ASSET: bool = true;

    fn put(&self, encoder: &mut Encoder) {
        if self.rig.get().is_some() {
            encoder.refuse("an animated mesh that was loaded after its script's top level");
        }
        encoder.put(&self.vertices.len());
        encoder.put_raw(&self.vertices);
        encoder.put(&self.parts);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut vertices = vec![Vertex::default(); decoder.take_count::<Vertex>()?];
        decoder.take_raw(&mut vertices)?;
        let parts: Vec<Part> = decoder.take()?;
        decoder
            .check(parts.iter().all(|part| part.vertices.end as usize <= vertices.len()), "mesh")?;
        let charge = decoder.budget.reserve(size_of_val(&*vertices))?;
        let mesh = Self::new(vertices, parts, Vec::new(), Some(charge));
        Arc::into_inner(mesh).ok_or_else(|| decoder.unsound("mesh"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_indexed_once() {
        let mesh = Mesh::from_triangles(&[Vec3::AXES]).unwrap();
        let budget = Budget::unlimited();
        assert!(Arc::ptr_eq(&mesh.surface(&budget).unwrap(), &mesh.surface(&budget).unwrap()));
    }
}
