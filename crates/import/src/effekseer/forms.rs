//! What a node is drawn as, and in what colours.

use super::amounts::{self, Channels, PAIR, WHITE, beside, single};
use super::setting::{Setting, Version};
use super::translator::Translator;
use super::{generated, models};
use crate::glb::ForeignMesh;
use crate::parts::{Literal, Table};
use crate::reader::{Parsed, file_name, quoted};

const CLEAR: [f64; 4] = [255.0, 255.0, 255.0, 0.0];
const SAME: [f64; 2] = [1.0, 0.0];

fn facing(own: Setting, default: i32, part: &mut Table) {
    let name = |choice| match choice {
        0 => "level",
        1 => "upright",
        3 => "camera",
        4 => "motion",
        _ => "free",
    };
    part.unless("facing", name(own.get("Billboard").choice(default)), name(default));
}

/// A colour that lay in its form's element until 1.70.
fn moved_color(drawing: Setting, name: &str, form: &str, old_name: &str) -> Literal {
    match drawing.is_before(Version::alpha(1700, 2)) && !drawing.get(name).exists() {
        true => amounts::color(beside(drawing.get(form), old_name), WHITE),
        false => amounts::color(|part| drawing.get(name).get(part), WHITE),
    }
}

fn sprite(drawing: Setting, part: &mut Table) {
    const CORNERS: [(&str, [f64; 2]); 4] =
        [("LL", [-0.5, -0.5]), ("LR", [0.5, -0.5]), ("UL", [-0.5, 0.5]), ("UR", [0.5, 0.5])];
    let own = drawing.get("Sprite");
    facing(own, 0, part);
    let mut corners = Table::default();
    let places =
        CORNERS.map(|(name, default)| own.get(&format!("Position_Fixed_{name}")).vector(default));
    if own.get("Position").choice(0) == 1 && places != CORNERS.map(|corner| corner.1) {
        corners.items = places.map(Literal::from).into();
    }
    if own.get("Color").choice(0) == 1 {
        let colors = CORNERS
            .map(|(name, _)| Literal::hex(own.get(&format!("Color_Fixed_{name}")).color(WHITE)));
        corners.unless("colors", colors, [WHITE; 4].map(Literal::hex));
    }
    part.unless("corners", corners, Table::default());
    part.unless(
        "color",
        moved_color(drawing, "ColorAll", "Sprite", "ColorAll"),
        Literal::hex(WHITE),
    );
}

fn ring(drawing: Setting, part: &mut Table) {
    let own = drawing.get("Ring");
    facing(own, 2, part);
    let mut ring = Table::default();
    for (key, name, radius) in [("inner", "Inner", 1.0), ("outer", "Outer", 2.0)] {
        let channels = Channels(&[("X", radius, 1.0), ("Y", 0.0, 1.0)]);
        let edge = beside(own, name);
        let amount = match edge("Type").choice(0) {
            1 => channels.moving(edge("PVA"), "Location", "Velocity"),
            2 => PAIR.eased(edge("Easing")),
            _ => channels.drawn(edge("Fixed").get("Location")),
        };
        ring.unless(key, amount, channels.default());
    }
    ring.unless("middle", single(own, "CenterRatio", 0.5, SAME), 0.5);
    let crescent = own.get("RingShape/Crescent");
    if own.get("RingShape/Type").choice(0) == 1 {
        ring.unless("from", single(crescent, "StartingAngle", 0.0, SAME), 0.0);
        ring.unless("to", single(crescent, "EndingAngle", 360.0, SAME), 360.0);
        ring.unless(
            "taper",
            ["StartingFade", "EndingFade"].map(|name| crescent.get(name).number(0.0)),
            [0.0; 2],
        );
    } else if own.is_before(Version::alpha(1500, 0))
        && single(own, "ViewingAngle", 360.0, SAME) != 360.0.into()
    {
        ring.set("from", single(own, "ViewingAngle", 360.0, [-0.5, 270.0]));
        ring.set("to", single(own, "ViewingAngle", 360.0, [0.5, 270.0]));
    }
    ring.unless("segments", own.get("VertexCount").number(16.0).round().clamp(3.0, 256.0), 16.0);
    let colors = [("InnerColor", CLEAR), ("CenterColor", WHITE), ("OuterColor", CLEAR)];
    let read = colors.map(|(name, default)| amounts::color(beside(own, name), default));
    ring.unless("colors", read, colors.map(|(_, default)| Literal::hex(default)));
    part.set("ring", ring);
}

fn strip(own: Setting) -> Table {
    let mut table = Table::default();
    table.unless(
        "smoothing",
        own.get("SplineDivision").number(1.0).round().clamp(1.0, 64.0) - 1.0,
        0.0,
    );
    table
}

fn ribbon(drawing: Setting, part: &mut Table) {
    let own = drawing.get("Ribbon");
    let mut ribbon = strip(own);
    if own.get("Position").choice(0) == 1 {
        let edges =
            [own.get("Position_Fixed_L").number(-0.5), own.get("Position_Fixed_R").number(0.5)];
        ribbon.unless("edges", edges, [-0.5, 0.5]);
    }
    if own.get("Color").choice(0) == 1 {
        let [left, right] =
            ["Color_Fixed_L", "Color_Fixed_R"].map(|name| own.get(name).color(WHITE));
        let middle = std::array::from_fn(|index| left[index].midpoint(right[index]));
        ribbon.unless(
            "colors",
            [left, middle, right].map(Literal::hex),
            [WHITE; 3].map(Literal::hex),
        );
    }
    part.set("ribbon", ribbon);
    part.maybe("facing", own.get("ViewpointDependent").flag(false).then_some("upright"));
    part.unless("color", amounts::color(beside(own, "ColorAll"), WHITE), Literal::hex(WHITE));
}

fn track(drawing: Setting, part: &mut Table) {
    let own = drawing.get("Track");
    let mut track = strip(own);
    let widths = ["For", "Middle", "Back"]
        .map(|place| own.get(&format!("TrackSize{place}_Fixed")).number(1.0).max(0.0));
    track.unless("widths", widths, [1.0; 3]);
    let color = |name: String| moved_color(drawing, &format!("Trail{name}"), "Track", &name);
    let [ends, middle] = ["", "Middle"]
        .map(|row| ["Left", "Center", "Right"].map(|side| color(format!("Color{side}{row}"))));
    if ends.iter().chain(&middle).all(|own| *own == ends[0]) {
        part.unless("color", ends[0].clone(), Literal::hex(WHITE));
    } else {
        track.set("colors", ends.clone());
        track.unless("middle_colors", middle, ends);
    }
    part.set("track", track);
}

/// The outer error stops the import, and the inner is a warning.
fn mesh(own: Setting, translator: &mut Translator) -> Parsed<Parsed<ForeignMesh>> {
    if own.get("ModelReference").choice(0) == 1 {
        let list = translator
            .root
            .get("ProceduralModel/ProceduralModels")
            .or(translator.root.get("ProcedualModel/ProcedualModels"));
        let model = usize::try_from(own.get("Reference").choice(-1))
            .ok()
            .and_then(|index| list.children().nth(index));
        return Ok(model
            .ok_or_else(|| "the effect has no such model".into())
            .and_then(generated::generate));
    }
    let path = own.get("Model").text();
    let path = format!("{}.efkmodel", path.rsplit_once('.').map_or(path, |(stem, _)| stem));
    let bytes = match translator.read(&path)? {
        Ok(bytes) => bytes,
        Err(cause) => return Ok(Err(cause)),
    };
    let (mesh, frames) =
        models::read(&bytes).map_err(|cause| format!("{}: {cause}", quoted(&path)))?;
    if frames > 1 {
        translator.warn("its model stays in its first frame");
    }
    Ok(Ok(mesh))
}

/// Tells whether there is one to draw.
fn model(drawing: Setting, part: &mut Table, translator: &mut Translator) -> Parsed<bool> {
    let own = drawing.get("Model");
    let name = match own.get("ModelReference").choice(0) {
        1 => format!("generated_{}", own.get("Reference").choice(-1)),
        0 if own.get("Model").text().is_empty() => return Ok(false),
        _ => own.get("Model").text().into(),
    };
    if !translator.meshes.contains_key(&name) {
        let file = match mesh(own, translator)? {
            Ok(mesh) if mesh.triangles.is_empty() => None,
            Ok(mesh) => Some(translator.reader.keep_file(&name, "glb", mesh.to_glb())),
            Err(cause) => {
                translator
                    .warn(&format!("the model {} is left out: {cause}", quoted(file_name(&name))));
                None
            }
        };
        translator.meshes.insert(name.clone(), file);
    }
    let Some(file) = &translator.meshes[&name] else { return Ok(false) };
    part.set("mesh", &**file);
    facing(own, 2, part);
    let faces = match own.get("Culling").choice(0) {
        0 => Some("dps.OUTSIDE"),
        1 => Some("dps.INSIDE"),
        _ => None,
    };
    part.maybe("faces", faces.map(Literal::code));
    part.unless("color", moved_color(drawing, "ColorAll", "Model", "Color"), Literal::hex(WHITE));
    Ok(true)
}

/// Gives the element of its form, if it has one that can be drawn.
pub fn form<'a>(
    node: Setting<'a>,
    part: &mut Table,
    translator: &mut Translator,
) -> Parsed<Option<Setting<'a>>> {
    let drawing = node.get("DrawingValues");
    let (name, read): (_, fn(Setting, &mut Table)) = match drawing.get("Type").choice(2) {
        2 => ("Sprite", sprite),
        3 => ("Ribbon", ribbon),
        4 => ("Ring", ring),
        5 => return Ok(model(drawing, part, translator)?.then(|| drawing.get("Model"))),
        6 => ("Track", track),
        _ => return Ok(None),
    };
    read(drawing, part);
    Ok(Some(drawing.get(name)))
}

/// The colour that a node that is not drawn gives its children.
pub fn unseen_color(node: Setting) -> Option<Literal> {
    let drawing = node.get("DrawingValues");
    match drawing.get("Type").choice(2) {
        2 => Some(moved_color(drawing, "ColorAll", "Sprite", "ColorAll")),
        3 => Some(amounts::color(beside(drawing.get("Ribbon"), "ColorAll"), WHITE)),
        4 => Some(amounts::color(beside(drawing.get("Ring"), "CenterColor"), WHITE)),
        5 => Some(moved_color(drawing, "ColorAll", "Model", "Color")),
        6 => Some(moved_color(drawing, "TrailColorCenterMiddle", "Track", "ColorCenterMiddle")),
        _ => None,
    }
}
