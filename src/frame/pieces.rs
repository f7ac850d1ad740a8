//! A frame's meshes, in the order in which they are drawn.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Mat3A, Vec3A};

use super::marker::Turn;
use super::material::Facing;
use super::mesh::Cutout;
use super::{Blend, Frame, Instance, Material, MeshBatch, Part, Texture, View, Wrap};

/// One part of one copy of a mesh.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub turn: Turn,
    pub material: &'a Material,
    /// `None` is opaque.
    pub blend: Option<Blend>,
    /// Its material decides which pixels are solid, so it is drawn once for those and once for the
    /// rest.
    pub is_partly_solid: bool,
    pub batch: &'a MeshBatch,
    pub part: &'a Part,
    pub instance: &'a Instance,
    /// The instance's, once it has turned to the viewer.
    pub transform: Affine3A,
}

impl<'a> Piece<'a> {
    pub fn texture(&self) -> Option<&'a Arc<Texture>> {
        self.batch.texture_of(self.part)
    }

    /// Whether it only hides what is behind it.
    pub fn is_holdout(&self) -> bool {
        self.part.blend.max(self.batch.blend) == Blend::Holdout
    }

    /// Whether light falls on it. What adds light or takes it away is not shaded itself.
    pub fn is_lit(&self) -> bool {
        !matches!(self.blend, Some(Blend::Additive | Blend::Subtract))
            && !self.is_holdout()
            && !self.material.switches.is_unlit
    }

    /// The cell of its texture that shows, if that is a flipbook. A fraction is the share of the
    /// next.
    pub fn cell(&self) -> Option<f32> {
        self.texture()?.cell(self.instance.playhead + self.part.playhead)
    }

    /// Equal for pieces that one call can draw.
    pub fn kind(&self) -> impl Ord + use<> {
        let material =
            (!self.material.is_default()).then(|| (self.material.key(), self.batch.time.to_bits()));
        (
            (self.turn.0, self.is_holdout()),
            self.batch.mesh.id,
            self.texture().map(|texture| {
                let Texture { id, flipbook, sampling, .. } = &**texture;
                (
                    *id,
                    flipbook.columns,
                    flipbook.rows,
                    sampling.wraps(Wrap::Repeat),
                    sampling.filter,
                )
            }),
            self.part.cutout.as_ref().map(Cutout::key),
            self.part.primitive,
            self.blend,
            self.is_partly_solid,
            material,
        )
    }
}

/// A mesh's transform, turned to a picture with these axes.
fn faced(transform: Affine3A, facing: Facing, picture: &Mat3A) -> Affine3A {
    if facing == Facing::Free {
        return transform;
    }
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3;
    let lengths = Vec3A::new(x_axis.length(), y_axis.length(), z_axis.length());
    let toward = picture.z_axis.normalize_or(Vec3A::Z);
    let level = picture.y_axis.normalize_or(Vec3A::Y);
    let up = match facing {
        Facing::Axial => y_axis.normalize_or(level),
        Facing::Billboard => {
            // Of turns about Z, X and then Y, only the first tips X against Y.
            let sine = x_axis.normalize_or_zero().y;
            let cosine = y_axis.normalize_or_zero().y;
            (level * cosine - level.cross(toward) * sine).normalize_or(level)
        }
        _ => level,
    };
    let right = up.cross(toward).normalize_or(up.any_orthonormal_vector());
    let matrix3 = Mat3A::from_cols(right * lengths.x, up * lengths.y, right.cross(up) * lengths.z);
    Affine3A { matrix3, ..transform }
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
        let mut pieces = Self::default();
        let depths = view.depths(frame.stage.order);
        let picture = Mat3A::from_mat4(view.view).inverse();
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
            let may_be_solid = blend == Blend::Alpha
                && material.switches.writes_depth.is_none()
                && !material.switches.ignores_depth;
            let is_varied = material.erosion.is_some() || material.shader.is_some();
            let is_partly_solid =
                is_varied && (may_be_solid && !material.is_soft() || blend == Blend::Holdout);
            for instance in &batch.instances {
                let transform = faced(instance.transform, material.switches.facing, &picture);
                let turn = (
                    material.layer,
                    material.call,
                    depths.rank(transform.transform_point3(part.center)),
                );
                let piece = Piece {
                    turn,
                    material,
                    blend: Some(blend),
                    is_partly_solid,
                    batch,
                    part,
                    instance,
                    transform,
                };
                let is_opaque = may_be_solid
                    && !is_varied
                    && part.opaque
                    && instance.color[3] >= 1.0
                    && material.tint.is_none_or(|tint| tint.w >= 1.0)
                    && (part.cutout.is_some()
                        || piece.texture().is_none_or(|texture| texture.opaque));
                if is_opaque || is_partly_solid || blend == Blend::Holdout {
                    pieces.opaque.push(Piece { blend: None, ..piece });
                }
                if !is_opaque && blend != Blend::Holdout {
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
            // Nearest first, so that what is hidden fails the depth test before it is shaded. A holdout
            // leaves the colour as it is, so it comes before all.
            unordered.sort_by_key(|piece| {
                (
                    !piece.is_holdout(),
                    piece.turn.1,
                    piece.kind(),
                    piece.part.vertices.start,
                    !piece.turn.2,
                )
            });
        }
        pieces
    }
}
