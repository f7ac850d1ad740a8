//! Geometry, and where copies of it stand.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{Blend, Texture};
use crate::base::fingerprint::fingerprint;
use crate::base::limits::Charge;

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

/// A run of a mesh's vertices that are drawn alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// What they make.
    pub primitive: Primitive,
    /// Which they are.
    pub vertices: Range<u32>,
    /// Whether they have texture coordinates.
    pub textured: bool,
    /// Its own texture; without one, it takes its batch's.
    pub texture: Option<Arc<Texture>>,
    /// It is additive if either this or its batch's blend is.
    pub blend: Blend,
    /// Whether every vertex has full alpha.
    pub opaque: bool,
    /// The mean of its vertices, by which it is sorted if it is not opaque.
    pub center: Vec3,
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
    _charge: Option<Charge>,
}

impl Mesh {
    pub(crate) fn new(
        vertices: Vec<Vertex>,
        parts: Vec<Part>,
        charge: Option<Charge>,
    ) -> Arc<Self> {
        let id = fingerprint(bytemuck::cast_slice::<_, u8>(&vertices));
        Arc::new(Self { id, vertices, parts, _charge: charge })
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
}
