//! Thousands of small instances in a scene, beside one large one.

#[expect(dead_code, reason = "it needs only a part")]
mod timing;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use dps::frame::Frame;
use dps::glam::Vec3;
use dps::{Action, Datum, EffectId, MemoryFiles, Scene, Script, Start};
use timing::{best, on, options, seconds};

static HELD: AtomicUsize = AtomicUsize::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size(), Relaxed);
        CALLS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const FOUNTAIN: &str = r##"
local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
dps.NewForceSet(fs) dps.NewGravity(0, -9.8, 0) dps.NewDamping(0.5) dps.EndForceSet()
dps.NewObjectSet(os)
  dps.Blend(dps.ADDITIVE) dps.Lifetimef(1) dps.ColorOverLife({ "#ffff99", "#ff4d0000" })
  dps.Set(dps.NewSphere(0, 0, 0,  0, 0.1,  dps.SOURCE, dps.Param("rate", 50), 3, 1), { stop = dps.Param("stop", 1e9) })
dps.EndObjectSet()
dps.Play(ps, fs, os)
"##;

const POOLED: &str = "dps.Pooled()";

fn load(scene: &mut Scene, extra: &str, param: (&str, f64)) -> EffectId {
    let script = Script::from_source("fountain.lua", &format!("{FOUNTAIN} {extra}"));
    scene.load(&script, &[(param.0, Datum::Number(param.1))]).unwrap()
}

/// 100,000 particles among so many instances.
fn scene(instances: u16, extra: &str) -> Scene {
    let mut scene = Scene::new(options("")).unwrap();
    let effect = load(&mut scene, extra, ("rate", 1e5 / f64::from(instances)));
    (0..instances)
        .for_each(|index| _ = scene.play(effect, Start::at(Vec3::X * f32::from(index))).unwrap());
    (0..120).for_each(|_| scene.tick().unwrap());
    scene
}

fn tick(scene: &mut Scene) -> f64 {
    seconds(|| scene.tick().unwrap())
}

fn record(scene: &mut Scene) -> f64 {
    let mut frame = Frame::default();
    scene.advance(0.01).unwrap();
    seconds(|| {
        frame.clear();
        scene.record(&mut frame, None).unwrap();
    })
}

/// The seconds that it takes to play an instance and remove it.
fn spawning(script: &Script) -> f64 {
    let mut scene = Scene::new(options("")).unwrap();
    let effect = scene.load(script, &[]).unwrap();
    seconds(|| {
        let id = scene.play(effect, Start::default()).unwrap();
        scene.instance(id).unwrap().remove();
    })
}

fn unpooled(texture: &str) -> Script {
    let files = Arc::new(MemoryFiles::default());
    let mut picture = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(512, 512, |x, y| [x as u8, y as u8, (x * y) as u8, 255].into())
        .write_to(&mut picture, image::ImageFormat::Png)
        .unwrap();
    files.insert("puff.png", picture.into_inner());
    files.insert("puff.lua", format!("dps.Texture({texture}) {FOUNTAIN}"));
    Script::from_files(files, "puff.lua").unwrap()
}

/// The tick time and the memory after an hour of 500 spawns a second, over those after a minute.
fn hour() -> [f64; 2] {
    let mut scene = Scene::new(options("")).unwrap();
    let effects = [
        (POOLED, 0.5),
        ("dps.Pooled() dps.On('start', function() dps.Instance().began = dps.GetTime() end)", 0.2),
    ]
    .map(|(extra, stop)| load(&mut scene, extra, ("stop", stop)));
    let mut second = || {
        let started = Instant::now();
        for tick in 0..60 {
            (tick * 500 / 60..(tick + 1) * 500 / 60).for_each(|number| {
                _ = scene.play(effects[usize::from(number % 10 == 0)], Start::default()).unwrap()
            });
            scene.tick().unwrap();
        }
        [started.elapsed().as_secs_f64(), scene.memory_used() as f64]
    };
    let mut after = |seconds| {
        (0..seconds)
            .map(|_| second())
            .skip(seconds - 30)
            .fold([f64::INFINITY; 2], |[a, b], [c, d]| [a.min(c), b.min(d)])
    };
    let minute = after(60);
    let hour = after(3540);
    [0, 1].map(|measure| hour[measure] / minute[measure])
}

/// The same fountains, with several parts of a real effect.
fn real_effects() -> Scene {
    let parts = "dps.Pooled() dps.Trail(0.1) dps.BirthKernel(function(p) p.vx = p.vx - 5 * p.x end) dps.DieFunc(function(p) dps.GetPosition(p) end)
        for source in dps.Each(os) do dps.Recapture(source) end
        dps.NewObjectSet(os) dps.LoadDefaults() dps.Lifetimef(1) dps.Light(1, 2) dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 1, 0, 0) dps.EndObjectSet()";
    let mut scene = scene(2000, parts);
    let floor = dps::shapes::Plane { point: Vec3::NEG_Y / 2.0, normal: Vec3::Y };
    scene
        .add_shape(floor, Action::Collide { friction: 0.2, resilience: 0.4, cutoff: 0.0 })
        .unwrap();
    (0..120).for_each(|_| scene.tick().unwrap());
    scene
}

/// 100,000 particles among so many systems of one script.
fn systems(count: u16) -> Scene {
    let mut scene = Scene::new(options("")).unwrap();
    let script = Script::from_source(
        "systems.lua",
        &format!("for _ = 1, {count} do {FOUNTAIN} end")
            .replace("dps.Param(\"rate\", 50)", &(1e5 / f64::from(count)).to_string())
            .replace("dps.Param(\"stop\", 1e9)", "1e9"),
    );
    let effect = scene.load(&script, &[]).unwrap();
    scene.play(effect, Start::default()).unwrap();
    (0..120).for_each(|_| scene.tick().unwrap());
    scene
}

/// So many instances of each of some bundled effects, played over a second.
fn bundled(names: &[&str], count: u16) -> Scene {
    let mut options = options("");
    options.memory_limit = 8 << 30;
    let mut scene = Scene::new(options).unwrap();
    let effects: Vec<_> = names
        .iter()
        .map(|name| scene.load(&Script::bundled(name).unwrap(), &[]).unwrap())
        .collect();
    for tick in 0..60 {
        for effect in effects.iter().filter(|_| tick < count) {
            scene.play(*effect, Start::at(Vec3::X * f32::from(tick))).unwrap();
        }
        scene.tick().unwrap();
    }
    scene
}

/// The seconds that a bundled effect takes to be played again and have its first tick, and for a
/// tick in its first second.
fn second_play(name: &str) -> [f64; 2] {
    let mut scene = Scene::new(options("")).unwrap();
    let effect = scene.load(&Script::bundled(name).unwrap(), &[]).unwrap();
    best(|| {
        let started = Instant::now();
        let id = scene.play(effect, Start::default()).unwrap();
        scene.tick().unwrap();
        let first = started.elapsed().as_secs_f64();
        (0..60).for_each(|_| scene.tick().unwrap());
        let steady = (started.elapsed().as_secs_f64() - first) / 60.0;
        scene.instance(id).into_iter().for_each(dps::InstanceMut::remove);
        [first, steady]
    })
}

/// The bytes that a scene holds.
fn heap_of(make: impl FnOnce() -> Scene) -> f64 {
    let before = HELD.load(Relaxed);
    let _scene = make();
    HELD.load(Relaxed).wrapping_sub(before) as f64
}

/// For each frame of a bundled effect in a scene, with its tick.
fn allocations(name: &str) -> f64 {
    let mut scene = bundled(&[name], 1);
    let mut frame = Frame::default();
    let mut play = |frames: u16| {
        let before = CALLS.load(Relaxed);
        for _ in 0..frames {
            scene.advance(1.0 / 60.0).unwrap();
            scene.take_events();
            frame.clear();
            scene.record(&mut frame, None).unwrap();
        }
        (CALLS.load(Relaxed) - before) as f64 / f64::from(frames)
    };
    play(300);
    play(300)
}

fn main() {
    let row =
        |measure: &str, result: f64, goal: &str| println!("| {measure} | {result:.2} | {goal} |");
    println!("| Measure | Result | Goal |\n| --- | --- | --- |");
    let mut one = scene(1, POOLED);
    let mut many = scene(2000, POOLED);
    let mut handled = scene(2000, "dps.Pooled() dps.On('update', function() end)");
    let [single, all, with_handler, two] =
        best(|| [tick(&mut one), tick(&mut many), tick(&mut handled), on(2, || tick(&mut many))]);
    row("A tick of 2,000 instances of 50, ms", all * 1e3, "");
    row("That, over one instance with all their particles", all / single, "at most 2");
    let [single, recorded] = best(|| [record(&mut one), record(&mut many)]);
    row("Recording, likewise", recorded / single, "at most 1.5");
    row(
        "KB for each instance, beyond its particles",
        (heap_of(|| scene(2000, POOLED)) - heap_of(|| scene(1, POOLED))) / 2e6,
        "at most 2",
    );
    row("Those instances on two threads over one", two / all, "at most 0.65");
    row("With an empty `\"update\"` handler, over without", with_handler / all, "");

    let varied = "for source in dps.Each(os) do dps.Set(source, { speed = 3 + math.random() }) end";
    let [mut alike, mut varied] = ["", varied].map(|extra| scene(2000, extra));
    let [all, alike, varied] = best(|| [tick(&mut many), tick(&mut alike), tick(&mut varied)]);
    row("Unpooled, over pooled", alike / all, "at most 1.2");
    row("Unpooled, each with a source of its own, over pooled", varied / all, "");

    let mut real = real_effects();
    let [single, two] = best(|| [tick(&mut real), on(2, || tick(&mut real))]);
    row(
        "With a floor, a trail, a callback, a birth kernel and a light: two threads over one",
        two / single,
        "at most 0.6",
    );
    let mut one = systems(1);
    let mut many = systems(2000);
    let [single, all] = best(|| [tick(&mut one), tick(&mut many)]);
    row("2,000 systems in one script over one, by `Play`", all / single, "at most 3");

    // The fluids have a benchmark of their own, and no game would play 40 of each.
    let fluids = ["bonfire", "dam", "hourglass", "ink", "mushroom", "waterfall"];
    let names: Vec<_> = Script::bundled_names().filter(|name| !fluids.contains(name)).collect();
    let mut together = bundled(&names, 40);
    let all = best(|| [tick(&mut together)])[0];
    let shown = record(&mut together);
    row(
        "The bundled effects but the fluids together, 40 of each: millions of particles",
        together.particle_count() as f64 / 1e6,
        "",
    );
    row("A tick of those, ms", all * 1e3, "");
    row("Recording them, ms", shown * 1e3, "");
    drop(together);
    let each: Vec<_> = names.iter().map(|&name| (name, second_play(name))).collect();
    row(
        "That tick, over 40 times those of one of each",
        all / each.iter().map(|(_, [_, steady])| 40.0 * steady).sum::<f64>(),
        "at most 2",
    );
    let mut ratios: Vec<_> =
        each.iter().map(|(name, [first, steady])| (first / steady, name)).collect();
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    row(
        "A second play with its first tick, over a steady tick: the median effect",
        ratios[ratios.len() / 2].0,
        "at most 3",
    );
    ratios
        .iter()
        .filter(|(ratio, _)| *ratio > 3.0)
        .for_each(|(ratio, name)| row(&format!("That for `{name}`"), *ratio, "at most 3"));
    row(
        "Allocations in a steady frame of `barrage`, Lua's own included",
        allocations("barrage"),
        "0",
    );

    let scripts = [
        Script::from_source("fountain.lua", &format!("dps.Pooled() {FOUNTAIN}")),
        unpooled("nil"),
        unpooled("dps.LoadTexture('puff.png')"),
    ];
    let [pooled, plain, textured] = best(|| scripts.each_ref().map(spawning));
    row("Playing and removing a pooled instance, µs", pooled * 1e6, "");
    row("An unpooled one, µs", plain * 1e6, "");
    row("That with a 512x512 texture, over without", textured / plain, "at most 1.2");
    if !std::env::args().any(|argument| argument == "short") {
        let [time, memory] = hour();
        row("Tick time after an hour of 500 spawns a second, over after a minute", time, "1");
        row("Memory, likewise", memory, "1");
    }
}
