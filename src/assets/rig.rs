//! What puts a mesh into the poses of its animations: its nodes, skins and morphs.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use dps_common::text::abridged;
use glam::{Affine3A, DVec3, Quat, Vec3, Vec3A};

use super::animation::{Clip, Target, unit_turn};
use super::mesh_builder::normal_matrix;
use crate::base::error::{Error, Result};
use crate::base::stored::stored;
use crate::frame::{Mesh, Part};

/// One of a mesh's animations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Animation<'a> {
    /// By its name.
    Named(&'a str),
    /// By its place in the file, from 1.
    Numbered(u64),
}

/// A moment of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AnimationTime {
    pub clip: usize,
    /// Before it wraps.
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub struct RigNode {
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// Takes the place of those three.
    pub matrix: Option<Affine3A>,
    pub weights: Vec<f32>,
}

/// The vertices of one primitive of one node.
#[derive(Debug, Default)]
pub struct RigPiece {
    pub node: usize,
    /// Their places, and their normals if they have any.
    pub vectors: [Vec<Vec3>; 2],
    /// What each morph adds to those. A list is empty where it adds nothing.
    pub morphs: Vec<[Vec<Vec3>; 2]>,
    /// Joints with their weights, vertex after vertex, and where each vertex's end. Empty with no skin.
    pub influences: Vec<(u32, f32)>,
    pub ends: Vec<u32>,
    /// Each triangle has a normal of its own.
    pub is_faceted: bool,
    /// Where its corners end among the mesh's.
    pub corners_end: usize,
}

#[derive(Debug)]
pub struct Rig {
    pub nodes: Vec<RigNode>,
    /// Those of all skins: each one's node, and the way from the mesh into that node at rest.
    pub joints: Vec<(usize, Affine3A)>,
    pub pieces: Vec<RigPiece>,
    /// For each vertex of the mesh, one of all the pieces'.
    pub corners: Vec<u32>,
    pub clips: Vec<Clip>,
    pub charge: Charge,
}

/// What each node and each joint does to a vertex in one pose.
struct Stance {
    nodes: Vec<RigNode>,
    of_nodes: Vec<Affine3A>,
    of_joints: Vec<Affine3A>,
}

impl Rig {
    pub fn of(mesh: &Mesh) -> Result<&Self> {
        let rig = mesh.rig.get().and_then(|rig| rig.downcast_ref());
        rig.ok_or_else(|| {
            Error::invalid("mesh", "a glTF mesh that has animations", "one that has none")
        })
    }

    pub fn find(&self, animation: Animation) -> Result<usize> {
        match animation {
            Animation::Numbered(number) if (1..=self.clips.len() as u64).contains(&number) => {
                Ok(number as usize - 1)
            }
            Animation::Numbered(number) => Err(Error::invalid(
                "animation",
                format!("a name, or a number from 1 to {}", self.clips.len()),
                number,
            )),
            Animation::Named(name) => {
                self.clips.iter().position(|clip| clip.name.as_deref() == Some(name)).ok_or_else(
                    || {
                        let names: Vec<_> = self
                            .clips
                            .iter()
                            .filter_map(|clip| clip.name.as_deref().map(abridged))
                            .collect();
                        Error::unknown(
                            "animation",
                            name,
                            &names.iter().map(String::as_str).collect::<Vec<_>>(),
                        )
                    },
                )
            }
        }
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.corners.as_chunks().0
    }

    /// With no time, as the file stands.
    fn stance(&self, time: Option<AnimationTime>) -> Stance {
        let mut nodes = self.nodes.clone();
        if let Some((clip, time)) =
            time.and_then(|time| Some((self.clips.get(time.clip)?, time.seconds)))
        {
            let duration = clip.duration();
            let time = if duration > 0.0 { time.rem_euclid(duration) } else { 0.0 };
            let mut value = Vec::new();
            for channel in &clip.channels {
                channel.sample(time, &mut value);
                let node = &mut nodes[channel.node];
                match channel.target {
                    Target::Translation => node.translation = DVec3::from_slice(&value).as_vec3(),
                    Target::Rotation => node.rotation = unit_turn(&value).as_quat(),
                    Target::Scale => node.scale = DVec3::from_slice(&value).as_vec3(),
                    Target::Weights => {
                        node.weights = value.iter().map(|weight| *weight as f32).collect()
                    }
                }
            }
        }

        let mut of_nodes = Vec::<Affine3A>::with_capacity(nodes.len());
        for RigNode { parent, translation, rotation, scale, matrix, .. } in &nodes {
            let own = matrix.unwrap_or_else(|| {
                Affine3A::from_scale_rotation_translation(*scale, *rotation, *translation)
            });
            of_nodes.push(parent.map_or(own, |parent| of_nodes[parent] * own));
        }
        let of_joints =
            self.joints.iter().map(|(node, unbind)| of_nodes[*node] * *unbind).collect();
        Stance { nodes, of_nodes, of_joints }
    }

    /// Puts the place of each vertex of each piece in a list.
    pub fn places(&self, time: Option<AnimationTime>, places: &mut Vec<Vec3>) {
        let stance = self.stance(time);
        places.clear();
        for piece in &self.pieces {
            let own = piece.morphed(0, &stance, places);
            if piece.ends.is_empty() {
                let transform = stance.of_nodes[piece.node];
                own.iter_mut().for_each(|place| *place = transform.transform_point3(*place));
            }
            for (place, influences) in
                own.iter_mut().zip(piece.skins()).filter(|(_, own)| !own.is_empty())
            {
                let rest = Vec3A::from(*place);
                let pull = |(joint, weight): &(u32, f32)| {
                    stance.of_joints[*joint as usize].transform_point3a(rest) * weight
                };
                *place =
                    influences.iter().map(pull).fold(Vec3A::ZERO, |sum, pull| sum + pull).into();
            }
        }
    }

    /// Likewise. It is 0 for a vertex that has none.
    fn normals(&self, time: AnimationTime) -> Vec<Vec3> {
        let stance = self.stance(Some(time));
        let mut normals = Vec::new();
        for piece in &self.pieces {
            let end = normals.len() + piece.vectors[0].len();
            let own = piece.morphed(1, &stance, &mut normals);
            if piece.ends.is_empty() {
                let matrix = normal_matrix(&stance.of_nodes[piece.node]);
                own.iter_mut().for_each(|normal| *normal = matrix * *normal);
            }
            for (normal, influences) in
                own.iter_mut().zip(piece.skins()).filter(|(_, own)| !own.is_empty())
            {
                let matrices = influences
                    .iter()
                    .map(|(joint, weight)| stance.of_joints[*joint as usize].matrix3 * *weight);
                *normal =
                    normal_matrix(&Affine3A { matrix3: matrices.sum(), translation: Vec3A::ZERO })
                        * *normal;
            }
            normals.resize(end, Vec3::ZERO);
        }
        normals
    }

    /// A copy of its mesh in a pose.
    pub fn posed(
        &self,
        mesh: &Mesh,
        time: AnimationTime,
        budget: &Arc<Budget>,
    ) -> Result<Arc<Mesh>> {
        let charge = budget.reserve(size_of_val(&*mesh.vertices) + size_of_val(&*mesh.parts))?;
        let mut places = Vec::new();
        self.places(Some(time), &mut places);
        let normals = self.normals(time);

        let mut vertices = mesh.vertices.clone();
        for (vertex, corner) in vertices.iter_mut().zip(&self.corners) {
            vertex.position = Some(places[*corner as usize])
                .filter(|place| place.is_finite())
                .unwrap_or_default()
                .into();
            vertex.normal = normals[*corner as usize].normalize_or_zero().into();
        }
        let mut start = 0;
        for piece in &self.pieces {
            let own =
                &mut vertices[std::mem::replace(&mut start, piece.corners_end)..piece.corners_end];
            for triangle in own.as_chunks_mut::<3>().0.iter_mut().take_while(|_| piece.is_faceted) {
                let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
                triangle.iter_mut().for_each(|vertex| {
                    vertex.normal = (b - a).cross(c - a).normalize_or_zero().into()
                });
            }
        }

        let moved = |part: &Part| {
            let own = &vertices[part.vertices.start as usize..part.vertices.end as usize];
            let sum: Vec3 = own.iter().map(|vertex| Vec3::from(vertex.position)).sum();
            Part { center: sum / own.len() as f32, ..part.clone() }
        };
        let parts = mesh.parts.iter().map(moved).collect();
        Ok(Mesh::new(vertices, parts, Vec::new(), Some(charge)))
    }
}

impl RigPiece {
    /// Adds its places, 0, or its normals, 1, to a list, with their morphs. Returns what it has added.
    fn morphed<'a>(&self, which: usize, stance: &Stance, all: &'a mut Vec<Vec3>) -> &'a mut [Vec3] {
        let start = all.len();
        all.extend(&self.vectors[which]);
        let own = &mut all[start..];
        for (morph, weight) in
            self.morphs.iter().zip(&stance.nodes[self.node].weights).filter(|(_, own)| **own != 0.0)
        {
            own.iter_mut()
                .zip(&morph[which])
                .for_each(|(vector, change)| *vector += *change * weight);
        }
        own
    }

    /// The joints of each vertex.
    fn skins(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        let mut start = 0;
        self.ends.iter().map(move |end| {
            &self.influences[std::mem::replace(&mut start, *end as usize)..*end as usize]
        })
    }
}

stored!(AnimationTime { clip, seconds } where |time| time.seconds.is_finite());
