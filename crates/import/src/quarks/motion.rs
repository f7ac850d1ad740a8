//! Where an emitter's particles start, and what moves them.
//!
//! Its shapes emit along Z, and a part's along Y. So the emitter's part is turned by [`UPENDED`].

use glam::{DMat3, DQuat, DVec3, EulerRot};
use serde_json::Value;

use super::generators::{Generator, duration, items, number, vector};
use super::library::Library;
use crate::parts::{Literal, Table};
use crate::reader::quoted;
use crate::values::Interval;

/// Takes Y to Z, and Z to X, from which arcs start.
pub const UPENDED: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X);
const ONE: Interval = Interval::fixed(1.0);

/// In the order of `Rotation3f`.
pub fn angles(turn: DMat3) -> [f64; 3] {
    let (y, x, z) = DQuat::from_mat3(&turn).normalize().to_euler(EulerRot::YXZ);
    [x, y, z].map(|angle| (angle.to_degrees() * 1000.0).round() / 1000.0)
}

/// A value that a particle is given at its birth.
pub fn start(value: &Value, default: f64, library: &mut Library) -> Interval {
    let generator = Generator::read(value, default);
    if matches!(generator, Generator::Curve(_)) {
        library.warn("a start value that follows its timeline is drawn at random from that range");
    }
    generator.range()
}

/// `scale` is on its lengths.
pub fn spawn(system: &Value, scale: f64, library: &mut Library) -> Table {
    let shape = &system["shape"];
    let length = |name: &str, default| number(&shape[name], default) * scale;
    let radius = length("radius", 10.0);
    let hollow = 1.0 - number(&shape["thickness"], 1.0).clamp(0.0, 1.0);
    let radii = Interval::between(radius * hollow, radius);
    let arc = number(&shape["arc"], std::f64::consts::TAU).to_degrees();
    let ball = |pitch: f64| {
        Table::of("sphere").with("pitch", [0.0, pitch]).with("yaw", [0.0, arc]).with("even", true)
    };
    let mut speed = Generator::read(&system["startSpeed"], 0.0);
    if number(&shape["mode"], 0.0) != 0.0 || number(&shape["spread"], 0.0) > 0.0 {
        library.warn("its births are at random round its arc, and not in steps");
    }
    let mut table = match shape["type"].as_str().unwrap_or("point") {
        "sphere" => ball(180.0).with("radius", radii),
        "hemisphere" => ball(90.0).with("radius", radii),
        "circle" => Table::of("circle")
            .with("axis", "y")
            .with("radius", radii)
            .with("from", -90.0)
            .with("to", arc - 90.0),
        "cone" => {
            let mut cone = Table::of("cone")
                .with("radius", radius)
                .with("angle", number(&shape["angle"], 0.5).to_degrees());
            cone.unless("inner", hollow.sqrt(), 0.0);
            cone.unless("yaw", [0.0, arc], [0.0, 360.0]);
            cone
        }
        "grid" => {
            let across =
                |name| Interval::between(-length(name, 1.0) / 2.0, length(name, 1.0) / 2.0);
            library.warn("its births fill its grid's rectangle");
            Table::of("box").with("within", [across("height"), Interval::ZERO, across("width")])
        }
        "point" => {
            // Its velocities fill a ball. These have the same mean speed.
            let least = speed.range().low / 2.0;
            speed = Generator::Draw(Interval::between(least, 1.5 * speed.mean() - least));
            ball(180.0)
        }
        other => {
            library.warn(&format!("a ring takes the place of its shape {}", quoted(other)));
            Table::of("circle")
                .with("axis", "y")
                .with("radius", length("radius", number(&shape["width"], 2.0) / 2.0))
        }
    };
    table.unless("speed", speed.at_birth(duration(system), 1.0), 0.0);
    table
}

/// How the vectors of behaviours become those of the part's frame.
pub struct Frames {
    pub from_world: DMat3,
    /// From the space that its particles are in.
    pub from_own: DMat3,
    /// That space's origin.
    pub origin: DVec3,
}

fn force(behavior: &Value, from_world: DMat3, library: &mut Library) -> Literal {
    let parts = ["x", "y", "z"].map(|axis| Generator::read(&behavior[axis], 0.0));
    let turned = |row: DVec3| {
        let main = row.abs().max_position();
        if row.abs().element_sum() - row[main].abs() < 1e-4 {
            return parts[main].amount(Interval::fixed(row[main]));
        }
        if parts.iter().any(|part| !part.range().is_fixed()) {
            library.warn("its force is always at its mean");
        }
        row.dot(parts.each_ref().map(Generator::mean).into()).into()
    };
    [0, 1, 2].map(|axis| from_world.row(axis)).map(turned).into()
}

fn field(behavior: &Value, frames: &Frames, library: &mut Library) -> Option<Table> {
    let amount = |name: &str, default| Generator::read(&behavior[name], default).amount(ONE);
    let own = |name: &str| frames.from_own * DVec3::from(vector(&behavior[name], 0.0));
    let centered = |mut table: Table, center: DVec3| {
        table.unless("center", center.to_array(), [0.0; 3]);
        table
    };
    let pushing = |acceleration: Literal| {
        (acceleration != [0.0; 3].into())
            .then(|| Table::of("force").with("acceleration", acceleration))
    };
    match behavior["type"].as_str()? {
        "ForceOverLife" => pushing(force(behavior, frames.from_world, library)),
        "ApplyForce" => {
            let magnitude = Generator::read(
                if behavior["magnitude"].is_null() {
                    &behavior["force"]
                } else {
                    &behavior["magnitude"]
                },
                0.0,
            );
            pushing((own("direction") * magnitude.mean()).to_array().into())
        }
        "LimitSpeedOverLife" => Some(
            Table::of("limit")
                .with("speed", amount("speed", 0.0))
                .with("rate", 20.0 * number(&behavior["dampen"], 0.0)),
        ),
        "GravityForce" => {
            let table = Table::of("push")
                .with("strength", -number(&behavior["magnitude"], 0.0))
                .with("fading", 2.0);
            Some(centered(table, frames.origin + own("center")))
        }
        "OrbitOverLife" => {
            let turn = DMat3::from_quat(DQuat::from_rotation_arc(
                DVec3::Y,
                own("axis").normalize_or(DVec3::Y),
            ));
            let spin = Generator::read(&behavior["orbitSpeed"], 0.0)
                .amount(Interval::fixed(1.0_f64.to_degrees()));
            let mut table = Table::of("vortex").with("spin", spin);
            table.unless("rotation", angles(turn), [0.0; 3]);
            Some(centered(table, turn.transpose() * frames.origin))
        }
        "Noise" => {
            let share = Generator::read(&behavior["positionAmount"], 1.0).mean();
            let distance = Generator::read(&behavior["power"], 0.0).amount(Interval::fixed(share));
            Some(
                Table::of("wander")
                    .with("distance", distance)
                    .with("frequency", amount("frequency", 1.0)),
            )
        }
        "TurbulenceField" => {
            library.warn("its turbulence is dps's own");
            // About the spread of its noise.
            let acceleration = (own("velocityMultiplier").abs() / 2.0).to_array();
            Some(
                Table::of("turbulence")
                    .with("acceleration", acceleration)
                    .with("tile", vector(&behavior["scale"], 1.0)[0].abs().max(1e-3)),
            )
        }
        "SpeedOverLife"
        | "SizeOverLife"
        | "ColorOverLife"
        | "RotationOverLife"
        | "Rotation3DOverLife"
        | "FrameOverLife"
        | "WidthOverLength"
        | "EmitSubParticleSystem" => None,
        other => {
            library.warn(&format!("its behaviour {} is left out", quoted(other)));
            None
        }
    }
}

/// The last of its kind, which is the one that counts; or null.
pub fn behavior<'a>(system: &'a Value, kind: &str) -> &'a Value {
    items(&system["behaviors"]).iter().rfind(|own| own["type"] == kind).unwrap_or(&Value::Null)
}

pub fn fields(system: &Value, frames: &Frames, library: &mut Library) -> Vec<Table> {
    let mut fields: Vec<_> = items(&system["behaviors"])
        .iter()
        .take(32)
        .filter_map(|own| field(own, frames, library))
        .collect();
    let pace = Generator::read(&behavior(system, "SpeedOverLife")["speed"], 1.0).amount(ONE);
    fields.extend((pace != 1.0.into()).then(|| Table::of("pace").with("factor", pace)));
    fields
}
