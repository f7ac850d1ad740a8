//! A scene's tree, with the scenes that it instances.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3, DVec4};

use super::resource::{GodotDocument, GodotObject, Project, Reference, follow};
use super::syntax::GodotSection;
use crate::reader::{Parsed, Reader, quoted};

pub const CLASSES: [&str; 7] = [
    "CPUParticles2D",
    "GPUParticles2D",
    "Particles2D",
    "CPUParticles3D",
    "GPUParticles3D",
    "CPUParticles",
    "Particles",
];
/// That are particles or their parents, and that are gone through in all.
const MOST_NODES: usize = 50_000;
const MOST_SECTIONS: usize = 2_000_000;
const DEEPEST_INSTANCE: usize = 16;

pub struct SceneNode {
    pub name: String,
    /// From the root, whose own is ".".
    pub path: String,
    pub object: GodotObject,
    pub is_old: bool,
    parent: Option<usize>,
}

/// What a node has with its parents.
#[derive(Clone, Copy)]
pub struct NodePlacement {
    pub transform: DAffine3,
    pub modulate: DVec4,
    pub z_index: f64,
}

#[derive(Default)]
pub struct NodeTree {
    /// Each after its parent.
    pub nodes: Vec<SceneNode>,
    by_path: HashMap<String, usize>,
    sections: usize,
    /// The paths of particle nodes, of scenes that have some, and of their parents. A level's other
    /// nodes are passed over.
    needed: HashSet<String>,
    /// By the path of a scene's file.
    has_particles: HashMap<String, bool>,
}

fn join(parent: &str, name: &str) -> String {
    match (parent, name) {
        (".", name) | (name, ".") => name.into(),
        _ => format!("{parent}/{name}"),
    }
}

/// The file of the scene that a node is an instance of.
fn instanced(document: &Rc<GodotDocument>, section: &GodotSection) -> Parsed<Option<String>> {
    let reference =
        section.header.get("instance").map(|value| follow(document, value)).transpose()?;
    Ok(if let Some(Some(Reference::File(file))) = reference { Some(file) } else { None })
}

/// A node's path and its parent's, in a scene whose root is at `root`.
fn paths(section: &GodotSection, root: &str) -> Parsed<(String, Option<String>)> {
    let name = section.attribute("name");
    let parent = section.header.get("parent").map(|parent| join(root, &parent.text()));
    let path = parent.as_ref().map_or(root.into(), |parent| join(parent, &name));
    if path.len() > 4096 {
        return Err(format!(
            "the path of {} is longer than the limit of 4096 bytes",
            quoted(&name)
        ));
    }
    Ok((path, parent))
}

impl NodeTree {
    /// Whether a node is particles, or a scene with some. One that cannot be read may be.
    fn may_show(
        &mut self,
        document: &Rc<GodotDocument>,
        section: &GodotSection,
        depth: usize,
        (project, reader): (&Project, &Reader),
    ) -> Parsed<bool> {
        let Some(file) = instanced(document, section)? else {
            return Ok(section.tag == "node" && CLASSES.contains(&&*section.attribute("type")));
        };
        if let Some(known) = self.has_particles.get(&file) {
            return Ok(*known);
        }
        // So one that is within itself is gone into, and refused there.
        self.has_particles.insert(file.clone(), true);
        // Models hold no particles.
        let mut has_any = file.ends_with("scn");
        if let Some(inner) =
            project.document(&file, reader).ok().filter(|_| depth <= DEEPEST_INSTANCE)
        {
            has_any = false;
            for section in &inner.sections {
                has_any =
                    has_any || self.may_show(&inner, section, depth + 1, (project, reader))?;
            }
        }
        self.has_particles.insert(file, has_any);
        Ok(has_any)
    }

    fn check_size(&self, depth: usize) -> Parsed<()> {
        if depth > DEEPEST_INSTANCE
            || self.sections > MOST_SECTIONS
            || self.needed.len() > MOST_NODES
        {
            return Err(format!(
                "it is beyond the limit of {MOST_NODES} nodes that lead to particles, of {MOST_SECTIONS} nodes and \
                 resources in all, or of {DEEPEST_INSTANCE} scenes within scenes"
            ));
        }
        Ok(())
    }

    /// Adds a scene whose root is at this path.
    pub fn add(
        &mut self,
        document: &Rc<GodotDocument>,
        root: &str,
        depth: usize,
        project: &Project,
        reader: &mut Reader,
    ) -> Parsed<()> {
        self.sections += document.sections.len();
        self.check_size(depth)?;
        let nodes =
            || document.sections.iter().enumerate().filter(|(_, section)| section.tag == "node");
        for (_, section) in nodes() {
            if self.may_show(document, section, depth, (project, reader))? {
                let (path, _) = paths(section, root)?;
                let parents = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
                let mut upward = [&*path].into_iter().chain(parents).chain(["."]);
                while upward.next().is_some_and(|path| self.needed.insert(path.into())) {}
                self.check_size(depth)?;
            }
        }
        for (index, section) in nodes() {
            let (path, parent) = paths(section, root)?;
            if !self.needed.contains(&path) {
                continue;
            }
            let name = section.attribute("name");
            let parent = parent.and_then(|parent| self.by_path.get(&parent).copied());
            let count = self.nodes.len();
            let own = *self.by_path.entry(path.clone()).or_insert(count);
            if own == count {
                self.nodes.push(SceneNode {
                    name,
                    path: path.clone(),
                    object: GodotObject::empty(),
                    is_old: document.is_old,
                    parent,
                });
            }
            if let Some(file) = instanced(document, section)?.filter(|_| own == count || depth > 0)
            {
                match project.document(&file, reader) {
                    Ok(inner) => self.add(&inner, &path, depth + 1, project, reader)?,
                    Err(_) if !file.ends_with("scn") => {}
                    Err(cause) => reader
                        .warn(&file, &format!("any particles in this scene are left out: {cause}")),
                }
            }
            let object = &mut self.nodes[own].object;
            object.class = Some(section.attribute("type"))
                .filter(|class| !class.is_empty())
                .unwrap_or_else(|| object.class.clone());
            object.layers.push((document.clone(), index));
        }
        Ok(())
    }

    pub fn placement(&self, node: &SceneNode, is_flat: bool) -> Parsed<NodePlacement> {
        let mut all = NodePlacement {
            transform: DAffine3::IDENTITY,
            modulate: node.object.array("self_modulate", [1.0; 4])?.into(),
            z_index: 0.0,
        };
        for SceneNode { object, .. } in
            std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent?]))
        {
            all.transform =
                if is_flat { flat_transform(object)? } else { spatial_transform(object)? }
                    * all.transform;
            all.modulate *= DVec4::from(object.array("modulate", [1.0; 4])?);
            all.z_index += object.number("z_index", 0.0)?;
        }
        let is_sound = all
            .transform
            .to_cols_array()
            .iter()
            .chain(&all.modulate.to_array())
            .all(|number| number.abs() <= 1e9);
        is_sound
            .then_some(all)
            .ok_or_else(|| "its parents' transforms or colours are out of range".into())
    }
}

fn flat_transform(object: &GodotObject) -> Parsed<DAffine3> {
    let corner = |name: &str| {
        Parsed::Ok(
            object.number(&format!("offset_{name}"), 0.0)?
                + object.number(&format!("margin_{name}"), 0.0)?,
        )
    };
    let [x, y] = object.array("position", [corner("left")?, corner("top")?])?;
    let [wide, high] = object.array("scale", [1.0; 2])?;
    // A node of a 3D scene has three.
    let turn = object.number("rotation", 0.0).unwrap_or_default();
    let [(sin, cos), (skewed_sin, skewed_cos)] =
        [turn, turn + object.number("skew", 0.0)?].map(libm::sincos);
    Ok(DAffine3::from_cols(
        DVec3::new(cos, sin, 0.0) * wide,
        DVec3::new(-skewed_sin, skewed_cos, 0.0) * high,
        DVec3::Z,
        DVec3::new(x, y, 0.0),
    ))
}

fn spatial_transform(object: &GodotObject) -> Parsed<DAffine3> {
    let numbers = object.array("transform", DAffine3::IDENTITY.to_cols_array())?;
    Ok(DAffine3::from_mat3_translation(
        DMat3::from_cols_slice(&numbers).transpose(),
        DVec3::from_slice(&numbers[9..]),
    ))
}
