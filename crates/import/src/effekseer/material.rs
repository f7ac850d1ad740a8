//! An .efkmat file as a function in Lua, and the values that a node gives it.

use serde_json::Value;

use super::amounts::{COLOR, Channels, PAIR};
use super::bytes::Bytes;
use super::graph::{Graph, Input, id, numbers};
use super::setting::Setting;
use super::translator::Translator;
use crate::parts::{Literal, MOST_FUNCTIONS, Table, Term};
use crate::reader::{Parsed, file_name, quoted};
use crate::writer::mentions;

/// Lua allows a function 200 locals, and a shader has four textures.
const MOST_LINES: usize = 190;
const MOST_TEXTURES: usize = 4;

fn document(bytes: &[u8]) -> Parsed<Value> {
    let mut bytes = Bytes(bytes.strip_prefix(b"EFKM").ok_or("it is no material")?);
    let _version_and_id = bytes.take(12)?;
    let text = String::from_utf8_lossy(bytes.chunk("DATA")?);
    serde_json::from_str(text.trim_end_matches('\0'))
        .map_err(|cause| format!("it is damaged: {cause}"))
}

/// The bodies of the functions for its pixels, and for its vertices if it moves them.
fn bodies(
    graph: &mut Graph,
    translator: &mut Translator,
) -> Parsed<(Vec<String>, Option<Vec<String>>)> {
    let output = graph.output()?;
    let is_lit = numbers(&output["Props"][0]) == [0.0];
    if is_lit || graph.is_linked(output, "Refraction") {
        translator.warn("its material is not lit, and does not refract");
    }
    let color = graph.pin(output, if is_lit { "BaseColor" } else { "Emissive" }, &[0.5])?;
    let [r, g, b] = graph.fitted(&color);
    let mut alpha = graph.pin(output, "Opacity", &[1.0])?[0];
    if graph.is_linked(output, "OpacityMask") {
        let mask = graph.pin(output, "OpacityMask", &[])?[0];
        let zero = graph.formula.number(0.0);
        let is_kept = graph.formula.call("gt", &[mask, zero]);
        alpha = graph.formula.call("select", &[is_kept, alpha, zero]);
    }
    let shift = graph.pin(output, "WorldPositionOffset", &[0.0])?;
    let shift: [Term; 3] = graph.fitted(&shift);
    let pixels = graph.formula.body(&[r, g, b, alpha]);
    let vertices =
        graph.is_linked(output, "WorldPositionOffset").then(|| graph.formula.body(&shift));
    let textures =
        graph.inputs.iter().filter(|(_, input)| matches!(input, Input::Texture(..))).count();
    if pixels.len().max(vertices.as_ref().map_or(0, Vec::len)) > MOST_LINES
        || translator.functions.len() >= MOST_FUNCTIONS
    {
        return Err("it is too large".into());
    }
    if textures > MOST_TEXTURES {
        return Err(format!("it has more than {MOST_TEXTURES} textures"));
    }
    Ok((pixels, vertices))
}

/// Gives its name.
fn function(wanted: &str, body: &[String], translator: &mut Translator) -> Literal {
    let body: String = body.iter().map(|line| format!("  {line}\n")).collect();
    let effect = &mut translator.effect;
    let name = translator.functions.entry(body).or_insert_with_key(|body| {
        let name = effect.names.fresh(wanted, "material");
        let parameters = match (mentions(body, "s"), mentions(body, "u")) {
            (true, true) => "s, u",
            (false, true) => "_, u",
            (true, false) => "s",
            (false, false) => "",
        };
        effect.functions.push(format!("local function {name}({parameters})\n{body}end\n"));
        name
    });
    Literal::code(&*name)
}

/// What the node has for a parameter. A key has its name, and a word that ends in its id.
fn own_value<'a>(file: Setting<'a>, list: &str, node: &Value) -> Option<Setting<'a>> {
    let name = node["Props"][0]["Value"].as_str().unwrap_or_default();
    let entries = || file.get(list).children();
    let has_id = |entry: &Setting| {
        entry.get("Key").text().split(' ').any(|word| word.ends_with(&format!("_{}", id(node))))
    };
    let has_name = |entry: &Setting| {
        entry.get("Key").text().strip_prefix(name).is_some_and(|rest| rest.starts_with(" efk_"))
    };
    entries().find(has_id).or_else(|| entries().find(has_name)).map(|entry| entry.get("Value"))
}

fn four(numbers: &[f64]) -> [f64; 4] {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or_default())
}

/// Always a list of four.
fn custom_data(own: Setting, defaults: [f64; 4]) -> Literal {
    let of_each = |read: &dyn Fn(Channels) -> Literal| {
        Literal::from([
            read(Channels(&PAIR.0[..1])),
            read(Channels(&PAIR.0[1..])),
            0.0.into(),
            0.0.into(),
        ])
    };
    match own.get("CustomData").choice(0) {
        20 => of_each(&|channel| channel.drawn(own.get("Fixed"))),
        21 => of_each(&|channel| channel.drawn(own.get("Random"))),
        22 => of_each(&|channel| channel.eased(own.get("Easing"))),
        23 => of_each(&|channel| channel.curved(own.get("FCurve"))),
        40 => own.get("Fixed4").vector(defaults).into(),
        53 => COLOR.curved(own.get("FCurveColor")),
        _ => defaults.into(),
    }
}

/// With the size of its first texture. One that cannot be translated is a warning.
pub fn material(
    common: Setting,
    translator: &mut Translator,
) -> Parsed<Option<(Table, Option<[u32; 2]>)>> {
    let file = common.get("MaterialFile");
    let path = file.get("Path").text();
    let leave_out = |cause: String, translator: &mut Translator| {
        translator.warn(&format!("the material {} is left out: {cause}", quoted(file_name(path))));
        Ok(None)
    };
    let document = match translator.read(path)? {
        Ok(bytes) => document(&bytes).map_err(|cause| format!("{}: {cause}", quoted(path)))?,
        Err(cause) => return leave_out(cause, translator),
    };
    let mut graph = Graph::new(&document);
    let (pixels, vertices) = match bodies(&mut graph, translator) {
        Ok(bodies) => bodies,
        Err(cause) => return leave_out(cause, translator),
    };
    let stem = file_name(path).split('.').next().unwrap_or_default();
    let mut table = Table::of(function(stem, &pixels, translator));
    table.maybe("move", vertices.map(|body| function(&format!("{stem}_move"), &body, translator)));
    let folder = &path[..path.len() - file_name(path).len()];
    let mut sizes = Vec::new();
    for (name, input) in &graph.inputs {
        match *input {
            Input::Data(index) => {
                let own = common.get(["CustomData1", "CustomData2"][index]);
                table.set(name, custom_data(own, four(&numbers(&document["CustomData"][index]))));
            }
            Input::Numbers(node, width) => {
                let defaults = four(&numbers(&node["Props"][2]));
                let values = match own_value(file, &format!("Float{width}"), node) {
                    Some(own) if width == 1 => [own.number(defaults[0]); 4],
                    Some(own) => own.vector(defaults),
                    None => defaults,
                };
                table.set(
                    name,
                    if width == 1 {
                        values[0].into()
                    } else {
                        Literal::list(values.into_iter().take(width))
                    },
                );
            }
            Input::Texture(node, default, is_clamped) => {
                let own = own_value(file, "Texture", node).map(|own| own.text().to_owned());
                let path =
                    own.or_else(|| (!default.is_empty()).then(|| format!("{folder}{default}")));
                let Some(picture) = translator.picture(&path.unwrap_or_default())? else {
                    table.set(name, Literal::code("dps.SQUARE"));
                    continue;
                };
                sizes.push((
                    numbers(&node["Props"][1]).first().map_or(1, |priority| *priority as i64),
                    picture.size,
                ));
                let mut texture = Table::of(&*picture.file);
                texture.maybe("wrap", is_clamped.then_some("clamp"));
                table.set(name, texture.simplest());
            }
        }
    }
    Ok(Some((table, sizes.into_iter().min_by_key(|own| own.0).map(|own| own.1))))
}
