//! three.quarks's JSON, as a tree of parts.
//!
//! An emitter is a hidden part, with a child for its rate and for each burst. Those have its
//! `motion` and its `look`, whose numbers are `generators`. The `library` finds its pictures and
//! its `geometry`.

mod generators;
mod geometry;
mod library;
mod look;
mod motion;

use glam::{DAffine3, DMat3, DMat4, DVec3};
use serde_json::Value;

use self::generators::{Generator, duration, items, number, whole};
use self::library::Library;
use self::motion::{Frames, UPENDED};
use crate::parts::{DEEPEST, Literal, MOST_PARTS, Part, PartsEffect, Table};
use crate::reader::{Parsed, Reader, text};

const TICK: f64 = 1.0 / 60.0;
const MOST_BIRTHS: f64 = 1e6;
/// A second, from a rate that never ends.
const GREATEST_RATE: f64 = 9000.0;

struct Translator<'a, 'r> {
    library: Library<'a, 'r>,
    part_count: usize,
}

fn hidden(name: &str, children: Vec<Part>) -> Part {
    let fields = Table::default().with("hidden", true).with("ends", Table::default());
    Part::new(name, fields, children)
}

fn size(part: &Part) -> usize {
    1 + part.children.iter().map(size).sum::<usize>()
}

impl<'a> Translator<'a, '_> {
    fn count(&mut self, parts: usize) -> Parsed<()> {
        self.library.reader.budget.check().map_err(|cause| cause.to_string())?;
        self.part_count += parts;
        match self.part_count > MOST_PARTS {
            true => Err(format!("it needs more than the limit of {MOST_PARTS} parts")),
            false => Ok(()),
        }
    }

    /// The emitters that each particle of a system starts.
    fn carried(&mut self, system: &'a Value, depth: usize) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        for behavior in
            items(&system["behaviors"]).iter().filter(|own| own["type"] == "EmitSubParticleSystem")
        {
            let emitter = self.library.find(&behavior["subParticleSystem"]);
            if emitter["ps"].is_null() {
                continue;
            }
            if behavior["useVelocityAsBasis"] == true {
                self.library.warn("its sub-emitter is not aimed along its velocity");
            }
            let mut part = self.emitter(emitter, DAffine3::IDENTITY, depth + 3)?;
            part.fields
                .set("follow", Table::default().with("rotation", "never").with("scale", "never"));
            match whole(&behavior["mode"]) {
                Some(0) => part.fields.set("on", "death"),
                Some(1) => {}
                _ => part.fields.set("count", Literal::code("math.huge")),
            }
            part.fields.unless("chance", number(&behavior["emitProbability"], 1.0), 1.0);
            parts.push(part);
        }
        Ok(parts)
    }

    /// The timing of each stream of births, and whether it comes again in each loop.
    fn streams(&mut self, system: &Value, duration: f64, loops: bool) -> Vec<(Table, bool)> {
        let mut streams = Vec::new();
        let rate = Generator::read(&system["emissionOverTime"], 0.0);
        let per_distance = Generator::read(&system["emissionOverDistance"], 0.0).mean();
        if per_distance > 0.0 {
            streams.push((Table::default().with("per_distance", per_distance), false));
        }
        // A rate that changes is its greatest, of which some births are let through.
        let changes = matches!(rate, Generator::Curve(_));
        let most = if changes { rate.range().high } else { rate.mean() };
        if most > GREATEST_RATE {
            self.library.warn("its rate is lowered to 9,000");
        }
        if most > 1e-6 {
            let gap = 1.0 / most.min(GREATEST_RATE);
            let count = if loops {
                Literal::code("math.huge")
            } else {
                ((duration + TICK) / gap).ceil().min(MOST_BIRTHS).into()
            };
            let mut timing =
                Table::default().with("count", count).with("delay", TICK / 2.0).with("gap", gap);
            timing.maybe("chance", changes.then(|| rate.at_birth(duration, 1.0 / most)));
            streams.push((timing, false));
        }
        for burst in items(&system["emissionBursts"])
            .iter()
            .filter(|burst| number(&burst["time"], 0.0) <= duration + TICK)
        {
            // A count that is not whole is rounded up.
            let count = Generator::read(&burst["count"], 0.0).range();
            let most = count.high.ceil().min(MOST_BIRTHS);
            let mean = if count.is_fixed() { most } else { (count.mean() + 0.5).min(most) };
            let mut timing = Table::default();
            timing.unless("count", most, 1.0);
            timing.unless("delay", number(&burst["time"], 0.0), 0.0);
            timing.maybe("gap", (most > 1.0).then_some(0.0));
            timing.unless("chance", number(&burst["probability"], 1.0) * mean / most.max(1.0), 1.0);
            streams.extend((most >= 1.0).then_some((timing, loops)));
        }
        streams
    }

    fn emitter(&mut self, object: &'a Value, place: DAffine3, depth: usize) -> Parsed<Part> {
        if depth + 3 > DEEPEST {
            return Err("its sub-emitters nest too deeply, or start each other".into());
        }
        self.count(2)?;
        let system = &object["ps"];
        let before = self.part_count;
        let children = self.carried(system, depth)?;
        self.part_count = before;
        let name: String = object["name"].as_str().unwrap_or_default().chars().take(80).collect();
        self.library.emitter = name.clone();
        let is_flat = place.matrix3.determinant().abs() < 1e-12;
        let (stretch, turn, origin) =
            if is_flat { DAffine3::IDENTITY } else { place }.to_scale_rotation_translation();
        let turn = DMat3::from_quat(turn) * UPENDED;
        let scale = stretch.abs().element_sum() / 3.0;
        let is_in_world = system["worldSpace"] == true;
        let from_world = turn.transpose();
        let frames = match is_in_world {
            true => Frames { from_world, from_own: from_world, origin: from_world * -origin },
            false => Frames {
                from_world: from_world / scale,
                from_own: UPENDED.transpose(),
                origin: DVec3::ZERO,
            },
        };
        // In the world, the emitter's scale leaves speeds alone.
        let own_scale = if is_in_world { scale } else { 1.0 };

        let library = &mut self.library;
        let life = Generator::read(&system["startLife"], 5.0);
        let mut fields = Table::default().with("age", Literal::code("1 / 60"));
        // A particle is gone at the very end of its life, where a part's is still seen.
        fields.set("life", life.at_birth(duration(system), 0.997));
        fields.maybe("follow", is_in_world.then_some("birth"));
        fields.set("spawn", motion::spawn(system, own_scale, library));
        fields.unless(
            "fields",
            Literal::list(motion::fields(system, &frames, library)),
            Table::default(),
        );
        look::look(system, own_scale, life.mean(), &mut fields, library);
        let particles = Part::new("", fields, children);

        let duration = duration(system);
        let mut groups = [Vec::new(), Vec::new()];
        for (mut timing, repeats) in
            self.streams(system, duration, system["looping"] == true && depth == 0)
        {
            self.count(size(&particles))?;
            timing.fields.extend(particles.fields.fields.iter().cloned());
            groups[usize::from(repeats)].push(Part::new("", timing, particles.children.clone()));
        }
        let [mut streams, repeated] = groups;
        if !repeated.is_empty() {
            let mut each = hidden("", repeated);
            each.fields =
                each.fields.with("count", Literal::code("math.huge")).with("gap", duration);
            streams.push(each);
        }
        let mut part = hidden(&name, streams);
        if depth > 0 {
            part.fields.fields.retain(|(key, _)| key != "ends");
            part.fields.set("life", duration + TICK);
        }
        part.fields.unless("position", origin.to_array(), [0.0; 3]);
        part.fields.unless("rotation", motion::angles(turn), [0.0; 3]);
        part.fields.unless("size", scale / own_scale, 1.0);
        Ok(part)
    }

    /// Lists the emitters that run by themselves, each with its place.
    fn gather(&self, object: &'a Value, above: DAffine3, found: &mut Vec<(&'a Value, DAffine3)>) {
        let identity = DMat4::IDENTITY.to_cols_array();
        let numbers =
            std::array::from_fn(|index| number(&object["matrix"][index], identity[index]));
        let place = above * DAffine3::from_mat4(DMat4::from_cols_array(&numbers));
        if object["visible"] != false
            && place.matrix3.abs().to_cols_array().iter().all(|part| *part < 1e9)
        {
            found.extend(
                (object["ps"].is_object() && object["ps"]["onlyUsedByOther"] != true)
                    .then_some((object, place)),
            );
            items(&object["children"]).iter().for_each(|child| self.gather(child, place, found));
        }
    }
}

pub fn read(bytes: &[u8], reader: &mut Reader) -> Parsed<PartsEffect> {
    let document: Value = serde_json::from_str(&text(bytes)?)
        .map_err(|cause| format!("it is cut short, or is not JSON: {cause}"))?;
    let mut translator = Translator { library: Library::new(&document, reader), part_count: 0 };
    let mut emitters = Vec::new();
    translator.gather(&document["object"], DAffine3::IDENTITY, &mut emitters);
    if emitters.is_empty() {
        return Err("it has no ParticleEmitter, so it is no effect of three.quarks's".into());
    }
    let warmth = |system: &Value| {
        (system["prewarm"] == true && system["looping"] == true)
            .then(|| number(&system["duration"], 1.0))
    };
    let warmths: Vec<_> = emitters.iter().filter_map(|(object, _)| warmth(&object["ps"])).collect();
    let are_all_warm = warmths.len() == emitters.len();
    if !are_all_warm && !warmths.is_empty() {
        translator.library.warn("no emitter is prewarmed, as only some ask for that");
    }
    let parts = emitters
        .into_iter()
        .map(|(object, place)| translator.emitter(object, place, 0))
        .collect::<Parsed<_>>()?;
    let prewarm = are_all_warm.then(|| warmths.into_iter().fold(0.0, f64::max).min(60.0));
    Ok(PartsEffect { parts, prewarm, ..PartsEffect::default() })
}
