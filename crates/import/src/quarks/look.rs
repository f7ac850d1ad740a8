//! How an emitter's particles are sized, turned, coloured and drawn.

use serde_json::Value;

use super::generators::{Generator, color, duration, number, vector, whole};
use super::library::Library;
use super::motion::{behavior, start};
use crate::parts::{Literal, Table};
use crate::values::Interval;

const ONE: Interval = Interval::fixed(1.0);
const DEGREES: f64 = 180.0 / std::f64::consts::PI;
/// A stretched sprite's texture runs back from its particle.
const STRETCHED_CORNERS: [[f64; 2]; 4] = [[-0.5, 0.0], [-0.5, -1.0], [0.5, 0.0], [0.5, -1.0]];

/// `factors` are on its three axes.
fn size(system: &Value, scale: f64, factors: [f64; 3], part: &mut Table, library: &mut Library) {
    let [first, later] = [&system["startSize"], &behavior(system, "SizeOverLife")["size"]];
    let mut along = |axis: &str, factor: f64| {
        let [first, later] =
            [first, later].map(|own| if own[axis].is_null() { own } else { &own[axis] });
        match Generator::read(later, 1.0) {
            Generator::Draw(draw) if draw.is_fixed() => {
                Generator::read(first, 1.0).at_birth(duration(system), draw.low * scale * factor)
            }
            later => later.amount(start(first, 1.0, library) * (scale * factor)),
        }
    };
    if first["x"].is_null() && later["x"].is_null() {
        part.unless("size", along("x", 1.0), 1.0);
        part.unless("scale", factors, [1.0; 3]);
    } else {
        part.set("scale", [0, 1, 2].map(|axis| along(["x", "y", "z"][axis], factors[axis])));
    }
}

/// An angle that starts with a draw, and changes at a rate.
fn angle(first: Interval, rate: &Value, life: f64) -> Literal {
    let first = first * DEGREES;
    let rate = Generator::read(rate, 0.0);
    let mut table = Table::default();
    match rate.integral() {
        Some(keys) => {
            table.set(
                "keys",
                Literal::list(keys.iter().map(|[time, sum]| [*time, sum * life * DEGREES])),
            );
            table.unless("offset", first, 0.0);
        }
        None if rate.range() == Interval::ZERO => return first.into(),
        None => {
            table.unless("start", first, 0.0);
            table.set("velocity", rate.range() * DEGREES);
        }
    }
    table.into()
}

fn roll(system: &Value, life: f64, library: &mut Library) -> [Literal; 3] {
    let first = start(&system["startRotation"], 0.0, library);
    [
        0.0.into(),
        0.0.into(),
        angle(first, &behavior(system, "RotationOverLife")["angularVelocity"], life),
    ]
}

/// A mesh's turns about X, Y and Z of its emitter, which are the part's Z, X and Y.
fn tumble(system: &Value, life: f64, library: &mut Library) -> [Literal; 3] {
    let about = |value: &Value, axis: usize| match value["type"].as_str() {
        Some("Euler") => value[["angleX", "angleY", "angleZ"][axis]].clone(),
        Some("AxisAngle") if vector(&value["axis"], 0.0)[axis].abs() > 0.5 => {
            value["angle"].clone()
        }
        Some("RandomQuat") => {
            serde_json::json!({ "type": "IntervalValue", "a": 0, "b": std::f64::consts::TAU })
        }
        Some("AxisAngle") => Value::Null,
        _ if axis == 2 => value.clone(),
        _ => Value::Null,
    };
    let rates = &behavior(system, "Rotation3DOverLife")["angularVelocity"];
    [1, 2, 0].map(|axis| {
        angle(
            start(&about(&system["startRotation"], axis), 0.0, library),
            &about(rates, axis),
            life,
        )
    })
}

fn form(system: &Value, scale: f64, life: f64, part: &mut Table, library: &mut Library) {
    let settings = &system["rendererEmitterSettings"];
    let geometry = library.find(&system["instancingGeometry"]);
    let mut factors = [number(&geometry["width"], 1.0), number(&geometry["height"], 1.0), 1.0];
    match whole(&system["renderMode"]).unwrap_or(0) {
        1 => {
            part.set("facing", "motion");
            part.set("corners", STRETCHED_CORNERS);
            part.unless(
                "stretch",
                number(&system["speedFactor"], number(&settings["speedFactor"], 0.0)),
                0.0,
            );
            factors[1] = number(&settings["lengthFactor"], 0.0);
        }
        2 => {
            part.maybe("mesh", library.mesh(geometry).as_deref());
            part.unless("rotation", tumble(system, life, library), [0.0; 3]);
            factors = [1.0; 3];
        }
        3 => {
            let mut trail = Table::default().with(
                "seconds",
                start(&settings["startLength"], 30.0, library).mean().max(0.0) / 60.0,
            );
            trail.set("width", start(&system["startSize"], 1.0, library).mean().abs() * scale);
            if let Generator::Curve(keys) =
                Generator::read(&behavior(system, "WidthOverLength")["width"], 1.0)
            {
                trail.set(
                    "widths",
                    Literal::list(keys.iter().map(|[time, width]| [*time, width.max(0.0)])),
                );
            }
            return part.set("trail", trail);
        }
        mode => {
            part.set(
                "facing",
                match mode {
                    4 => "flat",
                    5 => "vertical",
                    _ => "roll",
                },
            );
            part.unless("rotation", roll(system, life, library), [0.0; 3]);
        }
    }
    size(system, scale, factors, part, library);
}

fn texture(system: &Value, texture: &Value, library: &mut Library) -> Option<Literal> {
    let mut table = Table::of(&*library.picture(texture)?);
    table.maybe(
        "wrap",
        match whole(&texture["wrap"][0]) {
            Some(1000) => None,
            Some(1002) => Some("mirror"),
            _ => Some("clamp"),
        },
    );
    table.maybe("filter", (whole(&texture["magFilter"]) == Some(1003)).then_some("nearest"));
    let [columns, rows] =
        ["uTileCount", "vTileCount"].map(|name| number(&system[name], 1.0).round().max(1.0));
    if columns * rows > 1.0 {
        let mut cells = Table::default().with("columns", columns).with("rows", rows);
        let frame = &behavior(system, "FrameOverLife")["frame"];
        let first =
            if frame["type"] == "PiecewiseBezier" { frame } else { &system["startTileIndex"] };
        cells.unless("first", Generator::read(first, 0.0).amount(ONE), 0.0);
        table.set("size", [1.0 / columns, 1.0 / rows]);
        table.set("cells", cells);
    }
    Some(table.simplest())
}

pub fn look(system: &Value, scale: f64, life: f64, part: &mut Table, library: &mut Library) {
    form(system, scale, life, part, library);
    let white = Literal::hex([255.0; 4]);
    let colors = [
        color(&system["startColor"], false),
        color(&behavior(system, "ColorOverLife")["color"], true),
    ];
    match colors {
        [only, other] | [other, only] if other == white => part.unless("color", only, white),
        both => part.set("color", Table::default().with("product", both)),
    }
    // Before materials were stored, a system had their settings.
    let material =
        if system["material"].is_null() { system } else { library.find(&system["material"]) };
    let map = library.find(if material["map"].is_null() {
        &material["texture"]
    } else {
        &material["map"]
    });
    part.maybe("texture", texture(system, map, library));
    let blend = match whole(&material["blending"]).unwrap_or(1) {
        0 => Some("opaque".into()),
        2 => Some(Literal::code("dps.ADDITIVE")),
        3 => Some(Literal::code("dps.SUBTRACT")),
        4 => Some(Literal::code("dps.MULTIPLY")),
        _ => None,
    };
    part.maybe("blend", blend);
    part.unless("red_is_alpha", material["defines"]["USE_COLOR_AS_ALPHA"].is_string(), false);
    part.unless(
        "lit",
        material["type"] == "MeshStandardMaterial" || material["type"] == "MeshPhysicalMaterial",
        false,
    );
    part.maybe(
        "softness",
        (system["softParticles"] == true).then(|| number(&system["softFarFade"], 0.0).max(0.0)),
    );
    part.unless("depth_test", material["depthTest"] != false, true);
    part.unless(
        "layer",
        (2.0 * number(&system["renderOrder"], 0.0)).round().clamp(-255.0, 255.0),
        0.0,
    );
}
