//! A `MeshInstance3D` as a source, posed by its skeleton.

use dps::InstanceMut;
use dps::glam::{Affine3A, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::obj::IndexEnum;
use godot::prelude::*;

use crate::placement::{affine, ours};

pub struct Skin {
    node: Gd<MeshInstance3D>,
    /// What the script calls its source.
    name: String,
    rest: Vec<Vec3>,
    /// For each vertex, the binds of the skin that move it, with their weights.
    influences: Vec<Vec<(usize, f32)>>,
    triangles: Vec<[u32; 3]>,
}

impl Skin {
    pub fn new(node: Gd<MeshInstance3D>, name: String) -> Option<Self> {
        let mesh = node.get_mesh()?;
        let mut skin =
            Self { node, name, rest: Vec::new(), influences: Vec::new(), triangles: Vec::new() };
        (0..mesh.get_surface_count())
            .for_each(|surface| skin.add(&mesh.surface_get_arrays(surface)));
        Some(skin)
    }

    fn add(&mut self, arrays: &VarArray) {
        fn part<T: FromGodot + Default>(arrays: &VarArray, which: ArrayType) -> T {
            arrays.get(which.to_index()).and_then(|own| own.try_to().ok()).unwrap_or_default()
        }
        let vertices: PackedVector3Array = part(arrays, ArrayType::VERTEX);
        let bones: PackedInt32Array = part(arrays, ArrayType::BONES);
        let weights: PackedFloat32Array = part(arrays, ArrayType::WEIGHTS);
        let mut indexes = part::<PackedInt32Array>(arrays, ArrayType::INDEX).to_vec();
        if indexes.is_empty() {
            indexes.extend(0..vertices.len() as i32);
        }
        let first = self.rest.len() as u32;
        // Godot's run clockwise.
        let triangles =
            indexes.as_chunks().0.iter().map(|[a, b, c]| [a, c, b].map(|own| first + *own as u32));
        self.triangles.extend(triangles);
        self.rest.extend(vertices.as_slice().iter().copied().map(ours));
        let pairs: Vec<_> =
            bones.as_slice().iter().map(|bone| *bone as usize).zip(weights.to_vec()).collect();
        let each = (pairs.len() / vertices.len().max(1)).max(1);
        self.influences.extend(
            pairs.chunks(each).map(|own| own.iter().copied().filter(|pair| pair.1 > 0.0).collect()),
        );
        self.influences.resize(self.rest.len(), Vec::new());
    }

    /// From the mesh at rest to the mesh as it is, for each bind.
    fn binds(&self) -> Option<Vec<Affine3A>> {
        let skin = self.node.get_skin_reference()?.get_skin()?;
        let skeleton = self.node.try_get_node_as::<Skeleton3D>(&self.node.get_skeleton_path())?;
        let posed = |bind: i32| {
            let name = skin.get_bind_name(bind);
            let bone = if name.is_empty() {
                skin.get_bind_bone(bind)
            } else {
                skeleton.find_bone(&GString::from(&name))
            };
            let is_known = (0..skeleton.get_bone_count()).contains(&bone);
            if is_known {
                affine(skeleton.get_bone_global_pose(bone) * skin.get_bind_pose(bind))
            } else {
                Affine3A::IDENTITY
            }
        };
        Some((0..skin.get_bind_count()).map(posed).collect())
    }

    /// In an instance's own coordinates. `None` once the node has left the tree.
    fn vertices(&mut self, instance: &InstanceMut) -> Option<Vec<Vec3>> {
        if !self.node.is_instance_valid() || !self.node.is_inside_tree() {
            return None;
        }
        let (position, rotation, scale) = instance.placement();
        let to_instance =
            Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, position)
                .inverse();
        let transform = to_instance * affine(self.node.get_global_transform_interpolated());
        let binds = self.binds().unwrap_or_default();
        let posed = |(rest, influences): (&Vec3, &Vec<(usize, f32)>)| {
            let moves = influences.iter().filter_map(|(bind, weight)| {
                Some((binds.get(*bind)?.transform_point3(*rest) - *rest) * *weight)
            });
            transform.transform_point3(*rest + moves.sum::<Vec3>())
        };
        Some(self.rest.iter().zip(&self.influences).map(posed).collect())
    }

    pub fn attach(&mut self, instance: &mut InstanceMut) -> dps::Result<()> {
        self.vertices(instance)
            .map_or(Ok(()), |vertices| instance.set_mesh(&self.name, &vertices, &self.triangles))
    }

    pub fn pose(&mut self, instance: &mut InstanceMut) -> dps::Result<()> {
        self.vertices(instance)
            .map_or(Ok(()), |vertices| instance.set_vertices(&self.name, &vertices))
    }
}
