//! What attached children, births at events and poses cost.

#[expect(dead_code, reason = "it needs only a part")]
mod timing;

use std::fs;

use dps::frame::Frame;
use dps::{Effect, Script};
use timing::{FOLDER, best, on, options, seconds};

fn effect(kind: &str) -> Effect {
    let folder = tempfile::tempdir().unwrap();
    let figure = r#"{"name":"figure","mesh":0,"skin":0}"#;
    let figures = include_str!("../scripts/assets/figure.gltf")
        .replace(figure, &[figure; 3].join(","))
        .replace(r#""nodes":[0,16]"#, r#""nodes":[0,16,17,18]"#);
    fs::write(folder.path().join("figures.gltf"), figures).unwrap();
    let path = folder.path().join("parents.lua");
    fs::copy(format!("{FOLDER}/parents.lua"), &path).unwrap();

    let script = Script::load(path).unwrap();
    let mut effect = Effect::spawn(&script, options(&format!("kind={kind}"))).unwrap();
    (0..60).for_each(|_| effect.tick().unwrap());
    effect
}

fn tick(effect: &mut Effect) {
    effect.tick().unwrap();
}

/// A tick and a frame between two ticks.
fn tick_and_record(effect: &mut Effect, frame: &mut Frame) {
    effect.advance(1.0 / 60.0).unwrap();
    frame.clear();
    effect.record(frame).unwrap();
}

fn compare(measure: &str, kinds: [&str; 2], goal: f64, mut work: impl FnMut(&mut Effect)) {
    let mut effects = kinds.map(effect);
    effects.iter_mut().for_each(|effect| effect.advance(0.01).unwrap());
    let [own, other] = best(|| effects.each_mut().map(|effect| seconds(|| work(effect))));
    println!("| {measure} | {:.2} | {:.2} | at most {goal} |", own * 1e3, own / other);
}

fn main() {
    println!("\n| Measure | ms | Ratio | Goal |\n| --- | --- | --- | --- |");
    on(1, || {
        let mut frame = Frame::default();
        let measure = "100,000 attached children, two deep, over free ones: tick and record";
        compare(measure, ["attached", "free"], 2.5, |effect| tick_and_record(effect, &mut frame));
        compare("Births at death, over a callback's", ["death", "death by Lua"], 0.2, tick);
        compare("Births at impact, over a callback's", ["impact", "impact by Lua"], 0.2, tick);
        compare("`Pose` of 10,000 triangles, over a plain tick", ["pose", "free"], 3.0, tick);
    });
}
