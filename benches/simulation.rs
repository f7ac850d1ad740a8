//! The simulation against hand-written LuaJIT, and against itself. Needs `luajit`.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use dps::frame::{Camera, Frame};
use dps::{Effect, Options, Script};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

/// The machine's speed changes from second to second, so the sides of a ratio take turns.
const TURNS: usize = 5;

/// The seconds that `work` takes, at best of a few rounds of about a fiftieth of a second.
fn seconds(mut work: impl FnMut()) -> f64 {
    let started = Instant::now();
    work();
    let once = started.elapsed().as_secs_f64();
    let (repeats, rounds) = ((0.02 / once).clamp(1.0, 1e5) as u32, if once > 0.5 { 0 } else { 5 });
    let round = |_| {
        let started = Instant::now();
        (0..repeats).for_each(|_| work());
        started.elapsed().as_secs_f64() / f64::from(repeats)
    };
    (0..rounds).map(round).reduce(f64::min).unwrap_or(once)
}

/// The least of each of the times that a turn gives.
fn best<const N: usize>(mut turn: impl FnMut() -> [f64; N]) -> [f64; N] {
    (0..TURNS).fold([f64::INFINITY; N], |least, _| {
        let times = turn();
        std::array::from_fn(|side| least[side].min(times[side]))
    })
}

fn options(settings: &str) -> Options {
    let mut options = Options::default();
    let pairs = settings.split(';').filter_map(|setting| setting.split_once('='));
    options.params = pairs.map(|(name, value)| (name.into(), value.into())).collect();
    // An hour of fireworks is run here, and a tick of exact gravitation takes seconds.
    options.time_limit = None;
    options
}

fn scene(settings: &str, warm: u32) -> Effect {
    let mut effect =
        Effect::spawn(&Script::load(format!("{FOLDER}/scenes.lua")).unwrap(), options(settings))
            .unwrap();
    (0..warm).for_each(|_| effect.tick().unwrap());
    effect
}

fn on<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn tick(settings: &str, warm: u32, threads: usize) -> f64 {
    on(threads, || {
        let mut effect = scene(settings, warm);
        seconds(|| effect.tick().unwrap())
    })
}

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
        let (one, two) = (peer / one, peer / two);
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
    row("2,000 systems of 50 over one of 100,000", small / ballistic, "at most 3");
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
    let (mut shows, mut times, mut memories) = ([show(3600), show(60 * 3600)], [0.0; 2], [0.0; 2]);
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

    let (mut cloud, view) = (scene("", 1), Camera::default().view(1.0));
    let mut record = || {
        let mut frame = Frame::default();
        cloud.draw(&mut frame).unwrap();
        frame
    };
    let [recording, sorting] = best(|| {
        [
            seconds(|| drop(black_box(record()))),
            seconds(|| drop(black_box(record().back_to_front(&view)))),
        ]
    });
    row("Recording a frame, ns a sprite", 1e4 * recording, "under 5");
    row("Recording and sorting it, ns a sprite", 1e4 * sorting, "under 20");
}

fn each_force() {
    println!("\n| Force | ns a particle, beyond the move |\n| --- | --- |");
    let calls = "Gravity(0,-9,0) Damping(1) Wind(1,0,0,1) TargetVelocity(0,1,0,1) TargetColor(1,0,0,1,1) TargetSize(1,1) \
        Vortex(0,0,0,0,1,0,1) OrbitPoint(0,0,0,1) OrbitLine(0,0,0,0,1,0,1) Jet(0,0,0,0,1,0) Explosion(0,0,0,0.001,1,1) \
        Tornado(0,0,0,0,5,0,2,1,1,1) Follow(1) Turbulence(1,1) RandomAccel(1,1,1) RandomDisplace(1,1,1) \
        RandomVelocity(0,0,0,1,1,1) SpeedLimit(1,2) Restore(1e6) KillOld(1e6) KillSlow(0) ForceFunc(function()return(0),0,0;end)";
    for call in calls.split_whitespace().map(|call| call.replace(';', " ")) {
        let with = |force: &str| tick(&format!("scene=force;count=20000;force={force}"), 0, 1);
        let [time, nothing] = best(|| [with(&format!("dps.New{call}")), with("")]);
        println!(
            "| {} | {:.2} |",
            call.split('(').next().unwrap(),
            (time - nothing).max(0.0) * 5e4
        );
    }
}

fn main() {
    against_luajit();
    against_itself();
    each_force();
}
