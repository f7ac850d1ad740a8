//! Godot 3 and 4's particle nodes.
//!
//! `syntax` parses a file, `resource` follows what it refers to, and `scene` builds its tree. Each
//! of the `particles` in that has its `emission`, `motion` and `look`, with `curves`,
//! `textures` and `colors`. What none of them reads is `unused`.

mod colors;
mod curves;
mod emission;
mod look;
mod motion;
mod particles;
mod resource;
mod scene;
mod syntax;
mod textures;
mod unused;

use glam::{DMat3, DVec3};

use self::particles::ParticleNode;
use self::resource::{GodotDocument, GodotObject, Project};
use self::scene::{CLASSES, NodeTree, SceneNode};
use super::model::{ForeignEffect, ForeignEmitter, MOST_EMITTERS, SHORTEST_LIFE};
use super::reader::{Parsed, Reader, quoted};
use super::values::Interval;

/// In seconds.
const LONGEST_PREWARM: f64 = 60.0;

fn is_flat(node: &SceneNode) -> bool {
    node.object.class.ends_with("2D")
}

fn pace(node: &SceneNode) -> Parsed<f64> {
    Ok(Some(node.object.number("speed_scale", 1.0)?)
        .filter(|pace| *pace > 0.0)
        .unwrap_or(1.0)
        .clamp(1e-3, 1e3))
}

fn prewarm(node: &SceneNode) -> Parsed<f64> {
    Ok((node.object.number("preprocess", 0.0)? / pace(node)?).clamp(0.0, LONGEST_PREWARM))
}

pub fn read(bytes: &[u8], wanted: Option<&str>, reader: &mut Reader) -> Parsed<ForeignEffect> {
    let document = GodotDocument::parse(bytes, "")?;
    let project = Project::find(reader);
    let mut tree = NodeTree::default();
    tree.add(&document, ".", 0, &project, reader)?;
    let all: Vec<_> =
        tree.nodes.iter().filter(|node| CLASSES.contains(&&*node.object.class)).collect();
    let by_path = all.iter().find(|node| Some(&*node.path) == wanted);
    let nodes = match wanted
        .map(|wanted| (wanted, by_path.or(all.iter().find(|node| node.name == wanted))))
    {
        _ if all.is_empty() => return Err("the scene has no particle node".into()),
        None => all.clone(),
        Some((_, Some(node))) => vec![*node],
        Some((wanted, None)) => {
            let names: Vec<_> = all.iter().take(30).map(|node| quoted(&node.name)).collect();
            return Err(format!(
                "the scene has no particle node {}; it has {}",
                quoted(wanted),
                names.join(", ")
            ));
        }
    };
    if nodes.len() > MOST_EMITTERS {
        return Err(format!(
            "the scene has more than the limit of {MOST_EMITTERS} particle nodes; choose one"
        ));
    }
    let prewarm = nodes.iter().filter_map(|node| prewarm(node).ok()).fold(0.0, f64::max);
    let flat = is_flat(nodes[0]);
    let mut emitters = Vec::new();
    let mut shaded = None;
    for node in nodes {
        if is_flat(node) != flat {
            reader.warn(&node.name, "it is left out, as 2D and 3D nodes cannot play together");
        } else if let Some(emitter) = emitter(node, &tree, prewarm, &project, reader)
            .map_err(|cause| format!("the node {}: {cause}", quoted(&node.name)))?
        {
            emitters.push(emitter);
            unused::warn(&node.object, &node.name, reader);
        } else {
            shaded = Some(quoted(&node.name));
            reader.warn(&node.name, "it is left out, as a ShaderMaterial moves it");
        }
    }
    if let (Some(name), []) = (shaded, &emitters[..]) {
        return Err(format!(
            "a ShaderMaterial moves the particles of {name}, and it cannot be imported"
        ));
    }
    for resource in [document.clone()]
        .into_iter()
        .chain(project.documents())
        .flat_map(|own| own.resources_read())
    {
        unused::warn(&resource, &resource.class, reader);
    }
    emitters.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ForeignEffect {
        tool: if document.is_old { "Godot 3" } else { "Godot 4" },
        is_flat: flat,
        prewarm,
        emitters: emitters.into_iter().map(|own| own.1).collect(),
    })
}

/// With its z-index, unless a shader moves it.
fn emitter(
    node: &SceneNode,
    tree: &NodeTree,
    whole_prewarm: f64,
    project: &Project,
    reader: &mut Reader,
) -> Parsed<Option<(f64, ForeignEmitter)>> {
    let is_cpu = node.object.class.starts_with("CPU");
    let is_flat = is_flat(node);
    let pace = pace(node)?;
    let process = if is_cpu {
        Some(node.object.clone())
    } else {
        node.object.resource("process_material", project, reader)?
    };
    match &process {
        Some(material) if material.class == "ShaderMaterial" => return Ok(None),
        None => reader.warn(&node.name, "it has no process_material, so a new one stands in"),
        Some(_) => {}
    }
    let process = process.unwrap_or_else(GodotObject::empty);
    let mut placement = tree.placement(node, is_flat)?;
    // An animation usually grows it. Godot 4 saves 0 as 0.00001.
    if ParticleNode::scale_of(placement.transform.matrix3) < 1e-4 {
        reader.warn(&node.name, "it is shown at a scale of 1, though it was saved with 0");
        placement.transform.matrix3 = DMat3::IDENTITY;
    }
    let mut own = ParticleNode { node, process, placement, is_flat, is_cpu, pace, project, reader };
    let cycle = (node.object.number("lifetime", 1.0)? / pace).clamp(SHORTEST_LIFE, 1e6);
    let emitter = ForeignEmitter {
        name: node.name.clone(),
        // One that asks for less prewarming than the rest starts later.
        timeline: own.timeline(cycle, whole_prewarm - prewarm(node)?)?,
        lifetime: (Interval::between(
            1.0 - own.process.number("lifetime_randomness", 0.0)?.clamp(0.0, 1.0),
            1.0,
        ) * cycle)
            .into(),
        center: own.to_ours()
            * placement
                .transform
                .transform_point3(own.process.vector("emission_shape_offset", DVec3::ZERO)?),
        place: own.place()?,
        motion: own.motion()?,
        look: own.look()?,
        is_attached: own.is_local(),
        ..ForeignEmitter::default()
    };
    Ok(Some((placement.z_index, emitter)))
}
