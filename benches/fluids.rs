//! What gases and liquids cost, beside Mantaflow and SPlisHSPlasH.

#[expect(dead_code, reason = "it needs only a part")]
mod timing;

use std::process::Command;

use dps::{Effect, Script};
use timing::{FOLDER, best, on, once, options, seconds};

fn try_effect(settings: &str, memory: Option<usize>) -> Option<Effect> {
    let mut options = options(settings);
    options.memory_limit = memory.unwrap_or(options.memory_limit);
    Effect::spawn(&Script::load(format!("{FOLDER}/fluids.lua")).unwrap(), options).ok()
}

/// The mean seconds of a tick, over some that follow others.
fn tick(settings: &str, threads: usize, [warm, timed]: [u32; 2]) -> f64 {
    on(threads, || {
        let mut effect = try_effect(settings, None).unwrap();
        (0..warm).for_each(|_| effect.tick().unwrap());
        once(|| (0..timed).for_each(|_| effect.tick().unwrap())) / f64::from(timed)
    })
}

/// The least memory limit within which some ticks run, to a hundredth.
fn bytes(settings: &str, ticks: u32) -> f64 {
    let fits = |limit: f64| {
        try_effect(settings, Some(limit as usize))
            .is_some_and(|mut effect| (0..ticks).all(|_| effect.tick().is_ok()))
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low * high).sqrt();
        if fits(middle) { (low, middle) } else { (middle, high) }
    };
    (0..9).fold((1e6, 2e8), halve).1
}

/// The seconds that a peer's script prints.
fn peer(command: &mut Command) -> f64 {
    let output =
        command.env("OMP_NUM_THREADS", "2").output().expect("./dev bench installs the peers");
    let text = String::from_utf8_lossy(&output.stdout);
    let figure = text.lines().find_map(|line| line.strip_prefix("seconds ")?.parse().ok());
    figure.unwrap_or_else(|| panic!("{text}{}", String::from_utf8_lossy(&output.stderr)))
}

fn row(measure: &str, own: f64, ratio: f64, goal: &str) {
    println!("| {measure} | {:.2} | {ratio:.2} | {goal} |", own * 1e3);
}

fn main() {
    println!("\n| Measure, on two threads | ms | Ratio | Goal |\n| --- | --- | --- | --- |");
    let fire = |threads| tick("kind=fire", threads, [120, 60]);
    let dam = |threads| tick("kind=dam", threads, [0, 60]);
    let [fire, fire_alone, dam, dam_alone] = best(|| [fire(2), fire(1), dam(2), dam(1)]);

    let script = format!("{FOLDER}/peers/fire.py");
    let mantaflow =
        peer(Command::new("blender").args(["--background", "--threads", "2", "--python", &script]));
    row(
        "A step of a fire in 64x64x128 cells, times Mantaflow's speed",
        fire,
        mantaflow / fire,
        "at least 30",
    );
    let python = std::env::var("DPS_PEER_PYTHON").unwrap_or("python3".into());
    let dfsph = peer(
        Command::new(python).arg(format!("{FOLDER}/peers/dam.py")).env("LD_PRELOAD", "libGL.so.1"),
    );
    row(
        "A second of a dam break, times DFSPH's speed",
        60.0 * dam,
        dfsph / (60.0 * dam),
        "at least 20",
    );

    let plain = || {
        let mut effect = try_effect("kind=plain", None).unwrap();
        seconds(|| effect.tick().unwrap())
    };
    let [flat, plain] = best(|| [tick("kind=flat", 2, [120, 60]), on(2, plain)]);
    row(
        "A flat gas of 256x256 cells, over a million plain particles",
        flat,
        flat / plain,
        "at most 1.5",
    );

    let small = tick("kind=fire;scale=0.469", 2, [120, 60]);
    row(
        "A cell of that fire, over one of a fire with a tenth",
        fire,
        fire / small * 0.103,
        "at most 1.5",
    );
    let large = tick("kind=dam;scale=2.16", 2, [0, 60]);
    row("A particle of a dam with ten times as many", large, large / dam / 10.0, "at most 1.5");
    row("The fire on two threads, over one", fire, fire / fire_alone, "at most 0.6");
    row("The dam on two threads, over one", dam, dam / dam_alone, "at most 0.6");

    let idle = bytes("kind=fire;scale=0.02", 1);
    println!(
        "| Bytes for each cell | | {:.0} | at most 80 |",
        (bytes("kind=fire", 1) - idle) / 524_288.0
    );
    println!(
        "| Bytes for each liquid particle | | {:.0} | at most 200 |",
        (bytes("kind=dam", 20) - idle) / 20_000.0
    );
}
