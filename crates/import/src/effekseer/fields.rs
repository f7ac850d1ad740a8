//! A node's force fields, and the bounds outside which its particles go.

use super::amounts::RATE;
use super::noise::VectorNoise;
use super::setting::{Setting, Version};
use super::translator::Translator;
use crate::parts::{Literal, Table};

/// Of complicated turbulence: the cells of its noise that are kept on a side, and its greatest curl.
const KEPT_CELLS: f64 = 8.0;
const GREATEST_CURL: f64 = 2.5;
const MOST_GRIDS: usize = 32;

fn turbulence(
    field: Setting,
    power: f64,
    is_old: bool,
    translator: &mut Translator,
) -> Option<Table> {
    let own = field.get("Turbulence");
    let seed = own.get("Seed").choice(1) as u32;
    let octaves = own.get("Octave").choice(1);
    let is_simple = !is_old && own.get("TurbulenceType").choice(0) == 0;
    let name = format!("{}_{seed}_{octaves}.png", if is_simple { "drift" } else { "curl" });
    translator.grids.insert(name.clone());
    if translator.grids.len() > MOST_GRIDS {
        translator
            .warn(&format!("turbulence is left out, as there may be only {MOST_GRIDS} patterns"));
        return None;
    }
    let picture = translator.reader.picture(&format!("\n{name}"), &name, |_| {
        let noise = VectorNoise::new(seed, octaves);
        Ok(if is_simple { noise.simple_grid() } else { noise.curl_grid(KEPT_CELLS, GREATEST_CURL) })
    })?;
    let (cells, speed) = if is_simple { (1.0, 2.0) } else { (KEPT_CELLS, GREATEST_CURL) };
    let mut table = Table::of("flow");
    table.set("grid", &*picture.file);
    table.set("tile", cells * own.get("FieldScale").number(4.0).max(1e-3));
    table.set("speed", speed * power / 10.0 * RATE);
    Some(table)
}

fn reach(falloff: Setting) -> Option<Table> {
    let limit = |holder: Setting, [least, most, power]: [&str; 3], widest| {
        [
            holder.get(least).number(0.0),
            holder.get(most).number(widest),
            holder.get(power).number(1.0),
        ]
    };
    let mut table = Table::default();
    table.set("distance", limit(falloff, ["MinDistance", "MaxDistance", "Power"], 1.0));
    match falloff.get("Type").choice(0) {
        1 => {}
        2 => table.set(
            "radius",
            limit(falloff.get("Tube"), ["MinRadius", "MaxRadius", "RadiusPower"], 1.0),
        ),
        3 => table.set(
            "angle",
            limit(falloff.get("Cone"), ["MinAngle", "MaxAngle", "AnglePower"], 180.0),
        ),
        _ => return None,
    }
    Some(table)
}

fn gravity(holder: Setting) -> Option<Table> {
    let acceleration =
        holder.get("Gravity/Gravity").vector([0.0; 3]).map(|part| part * RATE * RATE);
    let mut table = Table::of("gravity");
    table.set("acceleration", acceleration);
    (acceleration != [0.0; 3]).then_some(table)
}

fn attraction(holder: Setting, power: f64) -> Table {
    let own = holder.get("AttractiveForce");
    let [near, far] = ["MinRange", "MaxRange"].map(|name| own.get(name).number(0.0));
    let mut table = Table::of("attraction");
    table.set("strength", power * RATE * RATE);
    table.unless("steering", own.get("Control").number(1.0), 0.0);
    table.unless("near", near, 0.0);
    table.maybe("far", (near > 0.0 || far > 0.0).then_some(far));
    table
}

fn field(field: Setting, translator: &mut Translator) -> Option<Table> {
    let is_old = field.is_before(Version::alpha(1600, 3));
    let power = field.get("Power").number(1.0);
    let with = |kind: &str, key, value: f64| Table::of(kind).with(key, value);
    let mut table = match field.get("Type").choice(0) {
        1 if is_old => {
            let strength = field.get("Power").or(field.get("Turbulence/Strength")).number(0.1);
            turbulence(field, 10.0 * strength, true, translator)?
        }
        1 => turbulence(field, power, false, translator)?,
        2 => with("push", "strength", power * RATE),
        3 => with("wind", "strength", power * RATE),
        4 if is_old => with("vortex", "speed", power),
        4 if field.get("Vortex/VortexType").choice(0) == 1 => {
            with("vortex", "speed", power / 12.0 * RATE)
        }
        4 => with("vortex", "spin", (power / 12.0 * RATE).to_degrees()),
        7 => with("drag", "rate", power),
        8 => gravity(field)?,
        9 => attraction(field, power),
        _ => return None,
    };
    let fades = field.get("Type").choice(0) == 2 && field.get("Force/Gravitation").flag(false);
    table.maybe("fading", fades.then_some(1.0));
    table.unless("center", field.get("Position").vector([0.0; 3]), [0.0; 3]);
    table.unless("rotation", field.get("Rotation").vector([0.0; 3]), [0.0; 3]);
    table.maybe("reach", reach(field.get("Falloff")));
    Some(table)
}

pub fn fields(node: Setting, translator: &mut Translator) -> Option<Literal> {
    let all = node.get("LocationAbsValues");
    let own = |number| field(all.get(&format!("LocalForceField{number}")), translator);
    let mut fields: Vec<_> = (1..=4).filter_map(own).collect();
    if node.is_before(Version::alpha(1600, 3)) {
        fields.extend(match all.get("Type").choice(0) {
            1 => gravity(all),
            2 => Some(attraction(all, all.get("AttractiveForce/Force").number(1.0))),
            _ => None,
        });
    }
    (!fields.is_empty()).then(|| Literal::list(fields))
}

pub fn bounds(node: Setting) -> Option<Table> {
    let rules = node.get("KillRulesValues");
    let mut table = Table::default();
    let (center, inverted) = match rules.get("Type").choice(0) {
        1 => {
            table.set("half", rules.get("BoxSize").vector([0.5; 3]));
            (rules.get("BoxCenter").vector([0.0; 3]), rules.get("BoxIsKillInside").flag(false))
        }
        2 => {
            let side = rules.get("PlaneAxis").choice(2).clamp(0, 5);
            let mut normal = [0.0; 3];
            normal[side as usize / 2] = if side % 2 == 0 { 1.0 } else { -1.0 };
            table.set("normal", normal);
            (normal.map(|part| part * rules.get("PlaneOffset").number(1.0)), false)
        }
        3 => {
            table.set("radius", rules.get("SphereRadius").number(1.0));
            (
                rules.get("SphereCenter").vector([0.0; 3]),
                rules.get("SphereIsKillInside").flag(false),
            )
        }
        _ => return None,
    };
    table.unless("center", center, [0.0; 3]);
    table.unless("inverted", inverted, false);
    Some(table)
}
