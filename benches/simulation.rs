//! The simulation against hand-written LuaJIT, and against itself. Needs `luajit`.

mod timing;

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use dps::{Effect, Options, Script};

use self::timing::{FOLDER, best, on, options, scene, seconds, tick};

fn against_luajit() {
    println!(
        "| Scene | Particles | LuaJIT, ms a tick | 1 thread | 2 threads |\n| --- | --- | --- | --- | --- |"
    );
    for (name, count, warm, peer_ticks) in [
        ("ballistic", 100_000, 10, 300),
        ("fountain", 100_000, 200, 150),
        ("fountain", 1_000_000, 185, 15),
        ("obstacles", 20_000, 10, 6),
        ("nbody", 4096, 1, 2),
        ("flock", 16_384, 0, 1),
        ("kernel", 100_000, 10, 30),
    ] {
        let numbers = [count, warm, peer_ticks].map(|number| number.to_string());
        let peer = || {
            let peer = Command::new("luajit")
                .arg(format!("{FOLDER}/peer.lua"))
                .arg(name)
                .args(&numbers)
                .output()
                .expect("luajit runs");
            String::from_utf8_lossy(&peer.stdout).trim().parse().unwrap()
        };
        let ours = |threads| tick(&format!("scene={name};count={count}"), warm, threads);
        let [peer, one, two] = best(|| [peer(), ours(1), ours(2)]);
        let one = peer / one;
        let two = peer / two;
        println!("| {name} | {count} | {:.2} | {one:.1}x | {two:.1}x |", peer * 1e3);
    }
}

/// Gravity, damping and the move as one vector loop over six arrays.
fn bare_loop(count: usize) -> f64 {
    let mut columns = [(); 6].map(|()| vec![1.0_f32; count]);
    let level = fearless_simd::Level::new();
    seconds(|| {
        let [x, y, z, u, v, w] = black_box(&mut columns);
        for (places, speeds, gain) in [(x, u, 0.001), (y, v, -0.163), (z, w, 0.001)] {
            fearless_simd::dispatch!(level, _ => for (place, speed) in places.iter_mut().zip(speeds.iter_mut()) {
                *speed = (*speed + gain) * 0.998;
                *place += *speed / 64.0;
            });
        }
    })
}

fn against_itself() {
    let row = |what: &str, value: f64, goal: &str| println!("| {what} | {value:.2} | {goal} |");
    println!("\n| Measure | Result | Goal |\n| --- | --- | --- |");
    let [ballistic, bare, kernel, small, small_on_two] = best(|| {
        let small = |threads| tick("systems=2000;count=50", 0, threads);
        [
            tick("", 0, 1),
            bare_loop(100_000),
            tick("scene=ballistic_kernel", 0, 1),
            small(1),
            small(2),
        ]
    });
    row("Ballistic over a bare vector loop", ballistic / bare, "at most 1.3");
    row("Gravity and damping as a kernel over built in", kernel / ballistic, "at most 1.5");
    let lua = mlua::Lua::new();
    let empty = lua.load("return function() end").eval::<mlua::Function>().unwrap();
    let [heard, unheard, call] = best(|| {
        let deaths = |scene| tick(&format!("scene={scene};count=5000"), 3, 1) / 5000.0;
        [deaths("callbacks"), deaths("deaths"), seconds(|| empty.call((1, 2, 3, 4)).unwrap())]
    });
    row("An empty die callback over a bare Lua call", (heard - unheard) / call, "at most 4");
    row("2,000 systems of 50 over one of 100,000", small / ballistic, "at most 12");
    row("Those systems on two threads over one", small_on_two / small, "at most 1.05");
    let [ten_million, million, bare_ten, bare_one] = best(|| {
        let ours = |count| tick(&format!("count={count}"), 0, 1);
        [ours(10_000_000), ours(1_000_000), bare_loop(10_000_000), bare_loop(1_000_000)]
    });
    row(
        "Time per particle, 10 million over 1 million",
        ten_million / 10.0 / million,
        "at most 1.5",
    );
    row("The bare loop's, likewise", bare_ten / 10.0 / bare_one, "");
    let fountain = scene("scene=fountain", 400);
    row(
        "Bytes per particle in the fountain",
        fountain.memory_used() as f64 / fountain.particle_count() as f64,
        "at most 80",
    );
    row(
        "Exact gravitation over theta 0.7, 100,000 particles",
        tick("scene=nbody", 0, 2) / tick("scene=tree", 0, 2),
        "at least 20",
    );

    let show = |ticks| {
        let mut show = Effect::spawn(&Script::bundled("fireworks").unwrap(), options("")).unwrap();
        (0..ticks).for_each(|_| _ = (show.tick().unwrap(), show.take_events()));
        show
    };
    let mut shows = [show(3600), show(60 * 3600)];
    let mut times = [0.0; 2];
    let mut memories = [0.0; 2];
    // Five minutes of each, tick about, as the cost of one depends on the rockets that it gets.
    for side in (0..2).cycle().take(2 * 5 * 3600) {
        let started = Instant::now();
        shows[side].tick().unwrap();
        shows[side].take_events();
        times[side] += started.elapsed().as_secs_f64();
        memories[side] += shows[side].memory_used() as f64;
    }
    row(
        "Fireworks' tick time, after an hour over after a minute",
        times[1] / times[0],
        "at most 1.1",
    );
    row("Fireworks' memory, likewise", memories[1] / memories[0], "at most 1.1");

    let starter = Script::from_source("starter.lua", include_str!("../src/cli/starter.lua"));
    let spawn = || Effect::spawn(&starter, Options::default()).unwrap();
    let [spawning] = best(|| [seconds(|| drop(spawn()))]);
    row("Spawning and dropping a small effect, % of a 60 Hz frame", 6000.0 * spawning, "under 2");
    let mut one = spawn();
    one.tick().unwrap();
    row("Its memory after a tick, KB", one.memory_used() as f64 / 1e3, "under 200");
}

const FORCES: &str = "Gravity(0,-9,0) Damping(1) Wind(1,0,0,1) TargetVelocity(0,1,0,1) TargetColor(1,0,0,1,1) TargetSize(1,1) \
    Vortex(0,0,0,0,1,0,1) OrbitPoint(0,0,0,1) OrbitLine(0,0,0,0,1,0,1) Jet(0,0,0,0,1,0) Explosion(0,0,0,0.001,1,1) \
    Tornado(0,0,0,0,5,0,2,1,1,1) Follow(1) Turbulence(1,1) RandomAccel(1,1,1) RandomDisplace(1,1,1) \
    RandomVelocity(0,0,0,1,1,1) SpeedLimit(1,2) Restore(1e6) KillOld(1e6) KillSlow(0) ForceFunc(function()end)";

fn each_force() {
    println!(
        "\n| Force | ns a particle, with the move | Over the ballistic move |\n| --- | --- | --- |"
    );
    for call in FORCES.split_whitespace() {
        let [time, ballistic] =
            best(|| [tick(&format!("scene=force;force=dps.New{call}"), 0, 1), tick("", 0, 1)]);
        println!(
            "| {} | {:.2} | {:.1} |",
            call.split('(').next().unwrap(),
            time * 1e4,
            time / ballistic
        );
    }
}

fn births_and_meshes() {
    let row = |what: &str, value: f64, goal: &str| println!("| {what} | {value:.2} | {goal} |");
    println!("\n| Measure | Result | Goal |\n| --- | --- | --- |");
    let [plain, kernel] = best(|| {
        ["births", "birth_kernel"].map(|name| tick(&format!("scene={name};count=5000"), 3, 1))
    });
    row("A birth, ns", plain * 1e9 / 5000.0, "");
    row("With a birth kernel of a dozen operations, over without", kernel / plain, "at most 2");
    for (resilience, what, goals) in [
        (0.5, "Rain that bounces", ["at most 8", "at most 1.5"]),
        (0.0, "Rain that lies, two drops in five in contact", ["", ""]),
    ] {
        let [plane, terrain, fine] = on(1, || {
            let mut scenes = ["plane", "terrain", "terrain;triangles=1000000"]
                .map(|name| scene(&format!("resilience={resilience};scene={name}"), 160));
            best(|| scenes.each_mut().map(|scene| seconds(|| scene.tick().unwrap())))
        });
        row(&format!("{what}: 100,000 triangles over a plane"), terrain / plane, goals[0]);
        row("Ten times the triangles, over that", fine / terrain, goals[1]);
    }
    let [unused, one, many] = ["unused_terrain", "terrain", "terrain;shapes=100"]
        .map(|name| scene(&format!("scene={name}"), 0).memory_used() as f64);
    row("Bytes that a triangle takes as a shape", (one - unused) / 1e5, "at most 150");
    row("That, as 100 shapes", (many - unused) / 1e5, "at most 150");
}

/// Parts may be named, as in `cargo bench --bench simulation -- forces`.
fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in [
        ("luajit", against_luajit as fn()),
        ("itself", against_itself),
        ("shapes", births_and_meshes),
        ("forces", each_force),
    ] {
        if named.is_empty() || named.iter().any(|word| word == name) {
            part();
        }
    }
}
