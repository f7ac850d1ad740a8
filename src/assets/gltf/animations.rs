//! Reads a file's animations, and all that they move, into a rig.

use glam::{Affine3A, Mat4, Vec3};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::{Index, Node, Value};

use super::data::{Accessor, GltfDocument};
use super::pose::{GltfScene, placing_of};
use crate::assets::animation::{AnimationChannel, Clip, Interpolation, Target};
use crate::assets::rig::{Rig, RigNode, RigPiece};
use crate::base::error::{Error, Result};

pub struct RigReader {
    rig: Rig,
    /// By its index in the file, each node's place in the rig.
    places: Vec<Option<usize>>,
    /// The node whose primitives are being read, and where its joints lie among the rig's.
    node: usize,
    joints: std::ops::Range<usize>,
    /// How many vertices the pieces have.
    vertices: usize,
}

fn index<T>(value: &Value) -> Option<Index<T>> {
    Some(Index::new(value.as_u64()?.try_into().ok()?))
}

impl RigReader {
    /// `None` if the file has no animations.
    pub fn new(document: &mut GltfDocument, scene: &GltfScene) -> Result<Option<Self>> {
        let Some(animations) = document.animations.as_array().filter(|all| !all.is_empty()) else {
            return Ok(None);
        };
        let mut places = vec![None; document.root.nodes.len()];
        let mut parents = places.clone();
        let mut nodes = Vec::new();
        for (place, &(index, node)) in scene.nodes.iter().enumerate() {
            places[index.value()] = Some(place);
            node.children.iter().flatten().for_each(|child| parents[child.value()] = Some(place));
            let mesh = node.mesh.map(|mesh| document.get(mesh, "mesh")).transpose()?;
            let weights = node.weights.as_ref().or(mesh.and_then(|mesh| mesh.weights.as_ref()));
            let (translation, rotation, scale, matrix) = placing_of(node);
            let weights = weights.cloned().unwrap_or_default();
            nodes.push(RigNode {
                parent: parents[index.value()],
                translation,
                rotation,
                scale,
                matrix,
                weights,
            });
        }

        let charge = document.budget.reserve(3 * size_of_val(&*nodes))?;
        let rig = Rig {
            nodes,
            joints: Vec::new(),
            pieces: Vec::new(),
            corners: Vec::new(),
            clips: Vec::new(),
            charge,
        };
        let mut reader = Self { rig, places, node: 0, joints: 0..0, vertices: 0 };
        for animation in animations {
            reader.read_clip(document, animation)?;
        }
        Ok(Some(reader))
    }

    fn read_clip(&mut self, document: &mut GltfDocument, animation: &Value) -> Result<()> {
        let mut channels = Vec::new();
        for channel in animation["channels"].as_array().into_iter().flatten() {
            document.budget.check()?;
            match self.read_channel(document, channel, &animation["samplers"]) {
                Ok(Some(channel)) => channels.push(channel),
                Ok(None) => {}
                // What stands still is still worth drawing.
                Err(Error::File { .. }) => document.leave_out("a damaged part of an animation"),
                Err(other) => return Err(other),
            }
        }
        self.rig.clips.push(Clip { name: animation["name"].as_str().map(Into::into), channels });
        Ok(())
    }

    /// `None` if it moves nothing that is drawn.
    fn read_channel(
        &mut self,
        document: &mut GltfDocument,
        channel: &Value,
        samplers: &Value,
    ) -> Result<Option<AnimationChannel>> {
        let (target, components) = match channel["target"]["path"].as_str() {
            Some("translation") => (Target::Translation, 3),
            Some("rotation") => (Target::Rotation, 4),
            Some("scale") => (Target::Scale, 3),
            Some("weights") => (Target::Weights, 1),
            _ => {
                document.leave_out("the animation of materials, cameras and lights");
                return Ok(None);
            }
        };
        let node = index::<Node>(&channel["target"]["node"])
            .and_then(|node| *self.places.get(node.value())?);
        let Some(node) = node else { return Ok(None) };

        let damaged = document.refuse("an animation is damaged");
        let sampler =
            &samplers[channel["sampler"].as_u64().map_or(usize::MAX, |number| number as usize)];
        let (interpolation, per_key) = match sampler["interpolation"].as_str() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let (input, output) =
            index(&sampler["input"]).zip(index(&sampler["output"])).ok_or(damaged.clone())?;
        let times = self.numbers(&document.accessor(input)?, 1)?.ok_or(damaged.clone())?;
        let values =
            self.numbers(&document.accessor(output)?, components)?.ok_or(damaged.clone())?;

        let width = values.len().checked_div(times.len() * per_key).unwrap_or(0);
        let fits = width > 0 && (width == components || target == Target::Weights);
        if !fits || !times.is_sorted() {
            return Err(damaged);
        }
        Ok(Some(AnimationChannel { node, target, interpolation, times, width, values }))
    }

    /// The first few components of each item; `None` if one is missing or not finite.
    fn numbers(&mut self, accessor: &Accessor, components: usize) -> Result<Option<Vec<f32>>> {
        self.rig.charge.try_grow(accessor.count.saturating_mul(4 * components))?;
        let places = (0..accessor.count)
            .flat_map(|index| (0..components).map(move |component| (index, component)));
        let number = |(index, component)| {
            Some(accessor.component(index, component)? as f32).filter(|own| own.is_finite())
        };
        Ok(places.map(number).collect())
    }

    /// So many of them. One that is missing or not finite is 0, as no triangle that is drawn has it.
    fn vectors(&mut self, accessor: Option<Accessor>, count: usize) -> Result<Vec<Vec3>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        self.rig.charge.try_grow(count.saturating_mul(size_of::<Vec3>()))?;
        self.rig.charge.budget().check()?;
        let vector =
            |index| accessor.get(index).map(|own| own.truncate()).filter(|own| own.is_finite());
        Ok((0..count).map(|index| vector(index).unwrap_or_default()).collect())
    }

    /// Says which node the next primitives are of, and whether its skin can be used.
    pub fn begin_node(
        &mut self,
        document: &mut GltfDocument,
        (index, node): (Index<Node>, &Node),
        has_skin: bool,
    ) -> Result<()> {
        self.node = self.places[index.value()].unwrap_or_default();
        let first = self.rig.joints.len();
        if let Some(skin) = node.skin.filter(|_| has_skin) {
            let skin = document.get(skin, "skin")?;
            let unbinds =
                skin.inverse_bind_matrices.map(|all| document.accessor(all)).transpose()?;
            self.rig.charge.try_grow(skin.joints.len() * 2 * size_of::<(usize, Affine3A)>())?;
            for (number, joint) in skin.joints.iter().enumerate() {
                let unbind =
                    unbinds.as_ref().and_then(|all| all.matrix(number)).unwrap_or(Mat4::IDENTITY);
                self.rig.joints.push((
                    self.places[joint.value()].unwrap_or_default(),
                    Affine3A::from_mat4(unbind),
                ));
            }
        }
        self.joints = first..self.rig.joints.len();
        Ok(())
    }

    /// Adds a primitive, whose vertices with these numbers the mesh has just been given.
    pub fn add(
        &mut self,
        document: &mut GltfDocument,
        primitive: &Primitive,
        is_lit: bool,
        corners: &[u32],
    ) -> Result<()> {
        let count = corners.iter().max().map_or(0, |last| *last as usize + 1);
        let normals = document.attribute(primitive, Semantic::Normals)?.filter(|_| is_lit);
        let mut piece = RigPiece {
            node: self.node,
            is_faceted: is_lit && normals.is_none(),
            ..RigPiece::default()
        };
        piece.vectors = [
            self.vectors(document.attribute(primitive, Semantic::Positions)?, count)?,
            self.vectors(normals, count)?,
        ];
        for target in primitive.targets.iter().flatten() {
            let [places, normals] = [target.positions, target.normals]
                .map(|index| index.and_then(|index| document.accessor(index).ok()));
            piece.morphs.push([self.vectors(places, count)?, self.vectors(normals, count)?]);
        }
        self.read_influences(document, primitive, &mut piece)?;

        self.rig.charge.try_grow(size_of_val(corners))?;
        self.rig.corners.extend(corners.iter().map(|corner| corner + self.vertices as u32));
        self.vertices += count;
        self.rig.pieces.push(RigPiece { corners_end: self.rig.corners.len(), ..piece });
        Ok(())
    }

    fn read_influences(
        &mut self,
        document: &mut GltfDocument,
        primitive: &Primitive,
        piece: &mut RigPiece,
    ) -> Result<()> {
        let sets =
            if self.joints.is_empty() { Vec::new() } else { document.influences(primitive)? };
        let count = if sets.is_empty() { 0 } else { piece.vectors[0].len() };
        self.rig.charge.try_grow(count.saturating_mul(4 + 32 * sets.len()))?;
        for vertex in 0..count {
            let first = piece.influences.len();
            for [numbers, weights] in &sets {
                let [numbers, weights] =
                    [numbers, weights].map(|own| own.get(vertex).unwrap_or_default().to_array());
                let used = numbers.into_iter().zip(weights).filter(|(number, weight)| {
                    *weight > 0.0 && (*number as usize) < self.joints.len()
                });
                piece.influences.extend(
                    used.map(|(number, weight)| (self.joints.start as u32 + number as u32, weight)),
                );
            }
            let total: f32 = piece.influences[first..].iter().map(|(_, weight)| weight).sum();
            piece.influences[first..].iter_mut().for_each(|(_, weight)| *weight /= total);
            piece.ends.push(piece.influences.len() as u32);
        }
        Ok(())
    }

    pub fn finish(self) -> Rig {
        self.rig
    }
}
