//! What imported effects cost, beside Effekseer's runtime.
//!
//! `DPS_PEER=PROGRAM cargo bench --bench imports -- FILE.efkefc...`, where the program is built from
//! `peers/effekseer.cpp`.

#[expect(dead_code, reason = "it needs only a part")]
mod timing;

use std::process::Command;

use dps::frame::Frame;
use dps::glam::Vec3;
use dps::{Scene, Script, Start};
use timing::{best, on, once, options};

const INSTANCES: u8 = 200;
const TICKS: u32 = 90;

/// The mean seconds of a tick and its frame, from the start.
fn own(file: &str) -> f64 {
    let mut options = options("");
    options.memory_limit = 8 << 30;
    let mut scene = Scene::new(options).unwrap();
    let effect = scene.load(&Script::load(file).unwrap(), &[]).unwrap();
    for index in 0..INSTANCES {
        scene.play(effect, Start::at(Vec3::X * f32::from(index))).unwrap();
    }
    let mut frame = Frame::default();
    let mut step = || {
        scene.tick().unwrap();
        frame.clear();
        scene.record(&mut frame, None).unwrap();
    };
    once(|| (0..TICKS).for_each(|_| step())) / f64::from(TICKS)
}

fn peer(file: &str) -> f64 {
    let program = std::env::var("DPS_PEER").expect("DPS_PEER names the peer's program");
    let counts = [INSTANCES.to_string(), TICKS.to_string()];
    let output = Command::new(program).arg(file).args(counts).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

fn main() {
    println!(
        "\n| 200 instances, on one thread | ms | Times Effekseer's speed |\n| --- | --- | --- |"
    );
    let mut ratios = Vec::new();
    for file in std::env::args().filter(|argument| argument.ends_with(".efkefc")) {
        let [own, peer] = best(|| [on(1, || own(&file)), peer(&file)]);
        let name = file.rsplit('/').next().unwrap_or_default();
        println!("| {name} | {:.2} | {:.2} |", own * 1e3, peer / own);
        ratios.push(peer / own);
    }
    ratios.sort_by(f64::total_cmp);
    if let Some(worst) = ratios.first() {
        println!("| The median; the goal is at least 5 | | {:.2} |", ratios[ratios.len() / 2]);
        println!("| The worst; the goal is at least 1.5 | | {worst:.2} |");
    }
}
