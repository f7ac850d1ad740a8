//! When a node's particles come and go, what they follow, and how they move.

use super::amounts::{Channels, PLACE, SCALE, drawn_seconds, seconds};
use super::setting::Setting;
use super::translator::Translator;
use crate::parts::{Literal, Table};
use crate::values::Interval;

const ZERO: Channels = Channels(&[("", 0.0, 1.0)]);
const ONE: Channels = Channels(&[("", 1.0, 1.0)]);
const AXIS: Channels = Channels(&[("X", 0.0, 1.0), ("Y", 1.0, 1.0), ("Z", 0.0, 1.0)]);
/// In frames, for births that never end.
const SHORTEST_GAP: f64 = 0.01;

pub fn timing(node: Setting, part: &mut Table, translator: &mut Translator) {
    let common = node.get("CommonValues");
    let generation = |name| common.get("Generation").get(name).or(common.get(name));
    let count = common.get("MaxGeneration").count();
    part.unless("count", count.map_or(Literal::code("math.huge"), Literal::from), 1.0);
    part.unless("delay", drawn_seconds(generation("GenerationTimeOffset").draw(0.0)), 0.0);
    if count != Some(1.0) {
        let gap = generation("GenerationTime").draw(1.0);
        let least = if count.is_some() { 0.0 } else { SHORTEST_GAP };
        if gap.high < least {
            translator.warn("its endless births are slowed to 6,000 a second");
        }
        part.unless(
            "gap",
            drawn_seconds(Interval::between(gap.low.max(0.0), gap.high.max(least))),
            seconds(1.0),
        );
    }
    let life = common.get("Life").draw(100.0);
    part.unless(
        "life",
        drawn_seconds(Interval::between(life.low.max(1.0), life.high.max(1.0))),
        1.0,
    );
    let removal =
        |name: &str| common.get("Removal").get(name).or(common.get(&format!("Remove{name}")));
    let causes = [
        ("life", removal("WhenLifeIsExtinct").flag(true)),
        ("parent", removal("WhenParentIsRemoved").flag(false)),
        ("children", removal("WhenAllChildrenAreRemoved").flag(false)),
    ];
    part.unless(
        "ends",
        Literal::list(causes.iter().filter(|cause| cause.1).map(|cause| cause.0)),
        ["life"],
    );
}

pub fn following(node: Setting, part: &mut Table, translator: &mut Translator) {
    let mut links = Table::default();
    for (aspect, name) in [("position", "Location"), ("rotation", "Rotation"), ("scale", "Scale")] {
        let choice = node.get("CommonValues").get(&format!("{name}EffectType")).choice(2);
        if choice > 3 {
            translator.warn("it does not steer toward its parent");
        }
        links.unless(
            aspect,
            match choice {
                2 => "always",
                1 | 5 => "birth",
                _ => "never",
            },
            "always",
        );
    }
    match &links.fields[..] {
        [] => {}
        [(_, a), (_, b), (_, c)] if a == b && b == c => part.set("follow", a.clone()),
        _ => part.set("follow", links),
    }
}

pub fn spawn(node: Setting, translator: &mut Translator) -> Option<Table> {
    let all = node.get("GenerationLocationValues");
    let places = |own: Setting, table: &mut Table| {
        table.set("places", own.get("Division").number(8.0).round().max(1.0));
        table.maybe(
            "order",
            match own.get("Type").choice(0) {
                1 => Some("forward"),
                2 => Some("backward"),
                _ => None,
            },
        );
    };
    let draws = |own: Setting, kind: &str, names: &[(&str, &str, f64)]| {
        let mut table = Table::of(kind);
        for &(key, name, default) in names {
            table.unless(key, own.get(name).draw(default), default);
        }
        table
    };
    let mut table = match all.get("Type").choice(0) {
        0 => {
            let mut table = Table::of("box");
            table.unless("within", PLACE.drawn(all.get("Point/Location")), PLACE.default());
            return (!table.fields.is_empty()).then_some(table);
        }
        1 => draws(
            all.get("Sphere"),
            "sphere",
            &[("radius", "Radius", 0.0), ("pitch", "RotationX", 0.0), ("yaw", "RotationY", 0.0)],
        ),
        3 => {
            let own = all.get("Circle");
            let names = [
                ("radius", "Radius", 0.0),
                ("from", "AngleStart", 0.0),
                ("to", "AngleEnd", 360.0),
                ("jitter", "AngleNoize", 0.0),
            ];
            let mut table = draws(own, "circle", &names);
            table.unless(
                "axis",
                ["x", "y", "z"][own.get("AxisDirection").choice(2).clamp(0, 2) as usize],
                "z",
            );
            places(own, &mut table);
            table
        }
        4 => {
            let own = all.get("Line");
            let mut table = draws(own, "line", &[("jitter", "PositionNoize", 0.0)]);
            table.unless("from", PLACE.drawn(own.get("PositionStart")), PLACE.default());
            table.unless("to", PLACE.drawn(own.get("PositionEnd")), PLACE.default());
            places(own, &mut table);
            table
        }
        _ => {
            translator.warn("its particles start at its parent, and not on a model");
            return None;
        }
    };
    table.unless("turn", all.get("EffectsRotation").flag(false), false);
    Some(table)
}

/// One that is fixed, moves or is eased; `name` is what it calls its value.
fn usual(
    all: Setting,
    channels: Channels,
    name: &str,
    curve: &str,
    curve_type: i32,
) -> Option<Literal> {
    match all.get("Type").choice(0) {
        0 => Some(channels.drawn(all.get("Fixed").get(name))),
        1 => Some(channels.moving(all.get("PVA"), name, "Velocity")),
        2 => Some(channels.eased(all.get("Easing"))),
        other => (other == curve_type).then(|| channels.curved(all.get(curve).get("FCurve"))),
    }
}

pub fn course(node: Setting, part: &mut Table, translator: &mut Translator) {
    match usual(node.get("LocationValues"), PLACE, "Location", "LocationFCurve", 3) {
        Some(position) => part.unless("position", position, PLACE.default()),
        None => translator.warn("it follows no NURBS curve, and keeps no distance from the viewer"),
    }
    let all = node.get("RotationValues");
    let mut about = |own: Setting, angle| {
        part.unless("axis", AXIS.drawn(own.get("Axis")), AXIS.default());
        part.unless("angle", angle, 0.0);
    };
    match (usual(all, PLACE, "Rotation", "RotationFCurve", 5), all.get("Type").choice(0)) {
        (Some(rotation), _) => part.unless("rotation", rotation, PLACE.default()),
        (_, 3) => {
            about(all.get("AxisPVA"), ZERO.moving(all.get("AxisPVA"), "Rotation", "Velocity"))
        }
        (_, 4) => about(all.get("AxisEasing"), ZERO.eased(all.get("AxisEasing/Easing"))),
        _ => translator.warn("it does not turn to the viewer or to its velocity"),
    }
    let all = node.get("ScalingValues");
    match (usual(all, SCALE, "Scale", "FCurve", 5), all.get("Type").choice(0)) {
        (Some(scale), _) => part.unless("scale", scale, SCALE.default()),
        (_, 3) => part.unless("size", ONE.moving(all.get("SinglePVA"), "Scale", "Velocity"), 1.0),
        (_, 4) => part.unless("size", ONE.eased(all.get("SingleEasing")), 1.0),
        _ => part.unless("size", ONE.curved(all.get("SingleFCurve")), 1.0),
    }
}
