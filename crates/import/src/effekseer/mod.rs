//! Effekseer's effects, as trees of parts.
//!
//! A `document` is read through `setting`s. Each node's `motion`, `fields`, `forms` and `surface`
//! become a part's `amounts`. The `translator` finds the files that it names: pictures, `models`,
//! and each `material` with its `graph`.

mod amounts;
mod bytes;
mod curves;
mod document;
mod fields;
mod forms;
mod generated;
mod graph;
mod material;
mod models;
mod motion;
mod noise;
mod setting;
mod surface;
mod translator;

use self::setting::{Project, Setting};
use self::translator::Translator;
use crate::parts::{DEEPEST, MOST_PARTS, Part, PartsEffect, Table};
use crate::reader::{Parsed, Reader};

/// Settings that are not carried over, each with its default and its warning.
const LEFT_OUT: [(&str, &str, &str); 12] = [
    ("SoundValues/Type", "0", "its sound is left out"),
    ("CollisionsValues/IsGroundCollisionEnabled", "False", "it does not bounce off the ground"),
    ("CollisionsValues/IsSceneCollisionEnabled", "False", "it does not collide with the scene"),
    ("GpuParticles/Enabled", "False", "its GPU particles are left out"),
    ("DepthValues/DepthOffset", "0", "it is not moved toward the camera"),
    ("DepthValues/ZSort", "0", "its particles are not sorted by depth"),
    ("DepthValues/DepthClipping/Infinite", "True", "it is drawn at any distance"),
    ("DepthValues/SuppressionOfScalingByDepth", "1", "it shrinks with distance as all else does"),
    ("DrawingValues/TextureUVType/Type", "0", "its texture is stretched along it, and not tiled"),
    ("RendererCommonValues/UVFlipHorizontalProbability", "0", "its texture is never mirrored"),
    (
        "RendererCommonValues/UVAnimation/FlipbookInterpolationType",
        "0",
        "its cells do not fade into each other",
    ),
    (
        "AdvancedRendererCommonValuesValues/SoftParticleParams/DistanceNear",
        "0",
        "it does not fade near the camera",
    ),
];

fn warn_of_losses(node: Setting, translator: &mut Translator) {
    for (path, default, warning) in LEFT_OUT {
        if ![default, ""].contains(&node.get(path).text()) {
            translator.warn(warning);
        }
    }
    let mut warn_if = |warning, test: &dyn Fn(Setting) -> bool| {
        if node.has(&test) {
            translator.warn(warning);
        }
    };
    warn_if("its equations are left out", &|own| {
        own.name().starts_with("DynamicEquation") && own.choice(-1) >= 0
    });
    warn_if("its triggers are left out", &|own| {
        ["ToStartGeneration", "ToStopGeneration", "ToRemove", "TriggerToRemove", "Timing"]
            .contains(&own.name())
            && own.choice(0) != 0
    });
    warn_if("its easings have no middle, and no settings for each axis", &|own| {
        ["IsMiddleEnabled", "IsRandomGroupEnabled", "IsIndividualTypeEnabled"].contains(&own.name())
            && own.flag(false)
    });
    warn_if("its gradient of colours is left out", &|own| {
        own.name().contains("Color") && own.get("Type").choice(0) == 4
    });
}

/// `None` for one that shows nothing, and has nothing below it that does.
fn part(node: Setting, depth: usize, translator: &mut Translator) -> Parsed<Option<Part>> {
    translator.reader.budget.check().map_err(|cause| cause.to_string())?;
    translator.node_count += 1;
    if depth >= DEEPEST {
        return Err(format!("its nodes nest deeper than the limit of {DEEPEST}"));
    }
    if translator.node_count > MOST_PARTS {
        return Err(format!("it has more than the limit of {MOST_PARTS} nodes"));
    }
    let children = parts(node, depth + 1, translator)?;
    let name: String = node.get("Name").text().chars().take(80).collect();
    translator.node = if name.is_empty() { "Node".into() } else { name.clone() };
    let mut look = Table::default();
    let is_shown = node.get("IsRendered").flag(true);
    let form = if is_shown { forms::form(node, &mut look, translator)? } else { None };
    if form.is_none() && children.is_empty() {
        return Ok(None);
    }
    let common = node.get("RendererCommonValues");
    let passes_color = children.iter().any(|child| child.fields.get("tint").is_some());
    let unseen_color = forms::unseen_color(node).filter(|_| form.is_none() && passes_color);
    if form.is_some() || unseen_color.is_some() {
        look.maybe("color", unseen_color);
        let link = match common.get("ColorInheritType").choice(0) {
            1 => Some("birth"),
            2 => Some("always"),
            _ => None,
        };
        look.maybe("tint", link.filter(|_| depth > 0));
        surface::fades(common, &mut look, translator);
    }
    let mut fields = Table::default();
    fields.unless("hidden", form.is_none(), false);
    motion::timing(node, &mut fields, translator);
    if depth > 0 {
        motion::following(node, &mut fields, translator);
    }
    fields.maybe("spawn", motion::spawn(node, translator));
    motion::course(node, &mut fields, translator);
    fields.maybe("fields", fields::fields(node, translator));
    fields.maybe("bounds", fields::bounds(node));
    fields.fields.append(&mut look.fields);
    if let Some(form) = form {
        surface::surface(node, form, &mut fields, translator)?;
    }
    warn_of_losses(node, translator);
    Ok(Some(Part::new(if name == "Node" { "" } else { &name }, fields, children)))
}

fn parts(parent: Setting, depth: usize, translator: &mut Translator) -> Parsed<Vec<Part>> {
    let nodes = parent.get("Children").children().filter(|node| node.name() == "Node");
    nodes.filter_map(|node| part(node, depth, translator).transpose()).collect()
}

pub fn read(bytes: &[u8], reader: &mut Reader) -> Parsed<PartsEffect> {
    let document = document::read(bytes)?;
    let project = Project::of(&document);
    let root = project.at(&document);
    if !root.get("Root").exists() {
        return Err("it has no Root".into());
    }
    let mut translator = Translator::new(reader, root);
    translator.effect.parts = parts(root.get("Root"), 0, &mut translator)?;
    project.fault.get().cloned().map_or(Ok(translator.effect), Err)
}
