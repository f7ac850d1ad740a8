//! The calls that draw meshes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::picture::{Encoding, Picture};
use super::recipe::Geometry;
use super::uniform::{Assign, Uniform};
use crate::base::fingerprint::fingerprint;
use crate::frame::pieces::Piece;
use crate::frame::{Faces, Mesh, Primitive, Vertex, Wrap};
use crate::geometry::Bounds;

/// One copy of a mesh, as eight texels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MeshCopy {
    /// Where the mesh's axes point.
    pub columns: [[f32; 3]; 3],
    /// Where its origin is.
    pub place: [f32; 3],
    /// Multiplies its vertices' colours.
    pub tint: [f32; 4],
    /// What its shader reads of its particle.
    pub first_inputs: [f32; 4],
    /// The rest of that.
    pub last_inputs: [f32; 4],
    /// The cell is its flipbook's.
    pub age_life_and_cell: [f32; 3],
    /// In the script's coordinates.
    pub velocity: [f32; 3],
    padding: [f32; 2],
}

impl MeshCopy {
    pub(crate) fn of(piece: &Piece) -> Self {
        let instance = piece.instance;
        let [first_inputs, last_inputs] = bytemuck::cast(instance.inputs);
        Self {
            columns: piece.transform.matrix3.to_cols_array_2d(),
            place: piece.transform.translation.into(),
            tint: instance.color,
            first_inputs,
            last_inputs,
            age_life_and_cell: [instance.age, instance.life, piece.cell().unwrap_or(0.0)],
            velocity: instance.velocity.into(),
            padding: [0.0; 2],
        }
    }
}

/// A mesh in which corners that repeat are stored once, and so are shaded once.
pub struct IndexedMesh {
    /// No two are the same.
    pub corners: Vec<Vertex>,
    /// The corner of each of the mesh's vertices.
    indexes: Vec<u32>,
}

impl IndexedMesh {
    pub fn new(vertices: &[Vertex]) -> Self {
        let mut corners = Vec::new();
        let mut known = FxHashMap::default();
        let indexes = vertices.iter().map(|vertex| {
            *known.entry(bytemuck::bytes_of(vertex)).or_insert_with(|| {
                corners.push(*vertex);
                corners.len() as u32 - 1
            })
        });
        let indexes = indexes.collect();
        Self { corners, indexes }
    }

    /// The corners of some ranges of the mesh's vertices.
    pub fn indexes(&self, ranges: &[Range<u32>], primitive: Primitive) -> Vec<u32> {
        let vertices = ranges.iter().cloned().flatten();
        let mut indexes: Vec<_> = vertices.map(|vertex| self.indexes[vertex as usize]).collect();
        if primitive == Primitive::Triangles {
            indexes.as_chunks_mut().0.iter_mut().for_each(|triangle| wind(triangle, &self.corners));
        }
        indexes
    }
}

/// Some parts of a mesh, which one call draws.
pub struct MeshParts<'a> {
    mesh: &'a Mesh,
    ranges: Vec<Range<u32>>,
    /// What their corners make.
    pub primitive: Primitive,
}

impl MeshParts<'_> {
    /// Equal for those that have the same [`Self::indexed`].
    pub fn key(&self) -> u64 {
        fingerprint((self.mesh.id, &self.ranges, self.primitive))
    }

    /// Their corners, of which no two are the same, and the list of those to draw.
    pub fn indexed(&self) -> (Vec<Vertex>, Vec<u32>) {
        let numbers = self.ranges.iter().cloned().flatten();
        let vertices: Vec<_> = numbers.map(|number| self.mesh.vertices[number as usize]).collect();
        let mesh = IndexedMesh::new(&vertices);
        let whole = 0..vertices.len() as u32;
        let indexes = mesh.indexes(&[whole], self.primitive);
        (mesh.corners, indexes)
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

/// `None` if it is not finite.
pub fn bounds_of(piece: &Piece) -> Option<Bounds> {
    let [min, max] = piece.batch.mesh.bounds();
    Some(Bounds { min, max }.transformed(&piece.transform)).filter(|own| own.size().is_finite())
}

/// The pieces of one call, of which one list has only the first.
#[derive(Clone, Copy)]
pub struct MeshRun<'a, 'b> {
    pub copies: &'b [Piece<'a>],
    pub parts: &'b [Piece<'a>],
}

/// Neighbours share a call if they are one part of many copies, or many parts of one copy.
pub fn runs<'a, 'b>(mut pieces: &'b [Piece<'a>]) -> impl Iterator<Item = MeshRun<'a, 'b>> {
    std::iter::from_fn(move || {
        let first = pieces.first()?;
        let run = |alike: &dyn Fn(&Piece) -> bool| {
            pieces.iter().take_while(|piece| piece.kind() == first.kind() && alike(piece)).count()
        };
        let copies = run(&|piece| piece.part.vertices == first.part.vertices);
        let parts = if copies == 1 {
            run(&|piece| {
                std::ptr::eq(piece.instance, first.instance) && piece.cell() == first.cell()
            })
        } else {
            1
        };
        let own = pieces.split_off(..copies.max(parts))?;
        Some(MeshRun { copies: &own[..copies], parts: &own[..parts] })
    })
}

impl<'a> MeshRun<'a, '_> {
    pub fn ranges(self) -> Vec<Range<u32>> {
        self.parts.iter().map(|piece| piece.part.vertices.clone()).collect()
    }

    pub fn mesh_parts(self) -> MeshParts<'a> {
        let first = &self.parts[0];
        MeshParts {
            mesh: &first.batch.mesh,
            ranges: self.ranges(),
            primitive: first.part.primitive,
        }
    }

    pub fn geometry(self) -> Geometry {
        let first = &self.parts[0];
        Geometry::Mesh {
            textured: first.texture().is_some(),
            flipbook: first.texture().is_some_and(|texture| Atlas::of(texture).is_flipbook()),
            cutout: first.part.cutout.is_some(),
            has_faces: first.part.primitive == Primitive::Triangles,
            only_solid: first.is_partly_solid.then_some(first.blend.is_none()),
        }
    }

    /// Gives what a mesh has beside its material.
    pub fn assign(self, is_linear: bool, mut assign: impl Assign<'a>) {
        let first = &self.parts[0];
        let material = first.material;
        if let Some(texture) = first.texture() {
            let encoding = Encoding::of(is_linear, material.shader.is_some());
            let picture = Picture::of_color(texture, encoding, Wrap::Repeat);
            assign("dps_image", Uniform::Picture(picture));
            if let Some(atlas) = picture.atlas() {
                let book = Vec2::from(atlas.cells.map(|count| count as f32));
                let size = Vec2::from(atlas.size.map(|pixels| pixels as f32));
                let repeats = picture.wraps().map(|wrap| f32::from(wrap != Wrap::Clamp));
                assign("dps_book", Uniform::Vec2(book));
                assign("dps_atlas", Uniform::Vec3(size.extend(atlas.last_level() as f32)));
                assign("dps_repeats", Uniform::Vec2(repeats.into()));
            }
        }
        if let Some(cutout) = &first.part.cutout {
            assign("dps_cutoff", Uniform::Float(cutout.cutoff));
            assign("dps_kept_alpha", Uniform::Float(cutout.alpha));
        }
        let shown_side = match material.switches.faces {
            Faces::Both => 0.0,
            Faces::Outside => 1.0,
            Faces::Inside => -1.0,
        };
        assign("dps_shown_side", Uniform::Float(shown_side));
        assign("dps_time", Uniform::Float(first.batch.time));
        assign("dps_softness", Uniform::Float(material.softness));
    }
}
