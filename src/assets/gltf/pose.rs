//! Where a primitive's vertices are as the file stands: through its morphs, and then its skin or
//! its node.

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::mesh::Primitive;
use gltf::json::{Index, Node};

use super::data::{Accessor, GltfDocument};
use crate::assets::mesh_builder::{is_mirror, normal_matrix};
use crate::base::error::Result;

/// A node's translation, rotation and scale, and the matrix that may take their place.
pub fn placing_of(node: &Node) -> (Vec3, Quat, Vec3, Option<Affine3A>) {
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| {
        Quat::from_vec4(Vec4::from(rotation.0).normalize_or(Vec4::W))
    });
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
    let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
    (
        translation,
        rotation,
        scale,
        node.matrix.map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(&matrix))),
    )
}

fn transform_of(node: &Node) -> Affine3A {
    let (translation, rotation, scale, matrix) = placing_of(node);
    matrix
        .unwrap_or_else(|| Affine3A::from_scale_rotation_translation(scale, rotation, translation))
}

/// The default scene's nodes.
pub struct GltfScene<'a> {
    /// Parents first.
    pub nodes: Vec<(Index<Node>, &'a Node)>,
    /// By index; `None` for a node that is not in the scene.
    transforms: Vec<Option<Affine3A>>,
}

impl<'a> GltfScene<'a> {
    pub fn read(document: &GltfDocument<'a>) -> Result<Self> {
        let root = document.root;
        let tops = &document.get(root.scene.unwrap_or(Index::new(0)), "scene")?.nodes;
        let mut pending: Vec<_> = tops.iter().rev().map(|top| (*top, Affine3A::IDENTITY)).collect();
        let mut scene = Self { nodes: Vec::new(), transforms: vec![None; root.nodes.len()] };
        while let Some((index, parent)) = pending.pop() {
            let node = document.get(index, "node")?;
            let transform = parent * transform_of(node);
            if scene.transforms[index.value()].replace(transform).is_some() {
                let cause = format!("node {index} is in the scene twice, or within itself");
                return Err(document.refuse(cause));
            }
            scene.nodes.push((index, node));
            pending.extend(node.children.iter().flatten().rev().map(|child| (*child, transform)));
        }
        Ok(scene)
    }

    fn transform(&self, node: Index<Node>) -> Option<Affine3A> {
        *self.transforms.get(node.value())?
    }

    /// What each joint of a node's skin does to a vertex. There are none if it has no skin.
    pub fn joints(&self, document: &mut GltfDocument, node: &Node) -> Result<Vec<Mat4>> {
        let Some(skin) = node.skin else { return Ok(Vec::new()) };
        let skin = document.get(skin, "skin")?;
        let unbinds = skin.inverse_bind_matrices.map(|all| document.accessor(all)).transpose()?;
        let joint = |(number, joint): (usize, &Index<Node>)| {
            let unbind = unbinds.as_ref().map_or(Some(Mat4::IDENTITY), |all| all.matrix(number))?;
            Some(Mat4::from(self.transform(*joint)?) * unbind)
        };
        let joints: Option<Vec<_>> = skin.joints.iter().enumerate().map(joint).collect();
        if joints.is_none() {
            document.leave_out("a skin with joints that are not in the scene");
        }
        Ok(joints.unwrap_or_default())
    }
}

struct Morph {
    weight: f32,
    /// To places, and to normals.
    changes: [Option<Accessor>; 2],
}

pub struct NodePose<'a> {
    transform: Affine3A,
    for_normals: Mat3A,
    morphs: Vec<Morph>,
    joints: &'a [Mat4],
    /// Each has the numbers of four joints for each vertex, and their weights.
    influences: Vec<[Accessor; 2]>,
}

impl<'a> NodePose<'a> {
    pub fn read(
        document: &mut GltfDocument,
        scene: &GltfScene,
        node: Index<Node>,
        joints: &'a [Mat4],
        weights: &[f32],
        primitive: &Primitive,
    ) -> Result<Self> {
        let mut morphs = Vec::new();
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights) {
            if weight != 0.0 {
                let [places, normals] = [target.positions, target.normals]
                    .map(|index| index.map(|index| document.accessor(index)).transpose());
                morphs.push(Morph { weight, changes: [places?, normals?] });
            }
        }
        let influences =
            if joints.is_empty() { Vec::new() } else { document.influences(primitive)? };
        // The joints alone say where a skinned mesh is.
        let transform = scene.transform(node).filter(|_| influences.is_empty()).unwrap_or_default();
        Ok(Self { transform, for_normals: normal_matrix(&transform), morphs, joints, influences })
    }

    /// Whether it reverses the winding of triangles.
    pub fn is_mirror(&self) -> bool {
        let joint = self.joints.first().filter(|_| !self.influences.is_empty());
        is_mirror(&joint.map_or(self.transform, |joint| Affine3A::from_mat4(*joint)))
    }

    /// A vertex's place and normal; `None` if the file lacks something that it needs.
    pub fn apply(&self, vertex: usize, mut both: [Vec3; 2]) -> Option<[Vec3; 2]> {
        for Morph { weight, changes } in &self.morphs {
            for (vector, change) in both.iter_mut().zip(changes) {
                if let Some(change) = change {
                    *vector += change.get(vertex)?.truncate() * weight;
                }
            }
        }
        let (transform, for_normals) = match self.skin(vertex)? {
            Some(skin) => (skin, normal_matrix(&skin)),
            None => (self.transform, self.for_normals),
        };
        Some([transform.transform_point3(both[0]), (for_normals * both[1]).normalize_or_zero()])
    }

    fn skin(&self, vertex: usize) -> Option<Option<Affine3A>> {
        let mut sum = Mat4::ZERO;
        for [numbers, weights] in &self.influences {
            let pairs =
                numbers.get(vertex)?.to_array().into_iter().zip(weights.get(vertex)?.to_array());
            for (number, weight) in pairs.filter(|(_, weight)| *weight != 0.0) {
                sum += *self.joints.get(number as usize)? * weight;
            }
        }
        let total = sum.w_axis.w;
        Some((total > 0.0).then(|| Affine3A::from_mat4(sum / total)))
    }
}
