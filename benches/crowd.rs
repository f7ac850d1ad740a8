//! Thousands of small instances in a scene, beside one large one.

#[allow(dead_code)]
mod timing;

use std::sync::Arc;
use std::time::Instant;

use dps::frame::Frame;
use dps::glam::Vec3;
use dps::{Action, Datum, EffectId, MemoryFiles, Scene, Script, Start};
use timing::{best, on, options, seconds};

const FOUNTAIN: &str = r##"
local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
dps.NewForceSet(fs) dps.NewGravity(0, -9.8, 0) dps.NewDamping(0.5) dps.EndForceSet()
dps.NewObjectSet(os)
  dps.Blend(dps.ADDITIVE) dps.Lifetimef(1) dps.ColorOverLife({ "#ffff99", "#ff4d0000" })
  dps.Set(dps.NewSphere(0, 0, 0,  0, 0.1,  dps.SOURCE, dps.Param("rate", 50), 3, 1), { stop = dps.Param("stop", 1e9) })
dps.EndObjectSet()
dps.Play(ps, fs, os)
"##;

fn load(scene: &mut Scene, extra: &str, param: (&str, f64)) -> EffectId {
    let script = Script::from_source("fountain.lua", &format!("dps.Pooled() {FOUNTAIN} {extra}"));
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
    let (files, mut picture) = (Arc::new(MemoryFiles::default()), std::io::Cursor::new(Vec::new()));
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
    let effects =
        [("", 0.5), ("dps.On('start', function() dps.Instance().began = dps.GetTime() end)", 0.2)]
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
    let (minute, hour) = (after(60), after(3540));
    [0, 1].map(|measure| hour[measure] / minute[measure])
}

fn main() {
    let row =
        |measure: &str, result: f64, goal: &str| println!("| {measure} | {result:.2} | {goal} |");
    println!("| Measure | Result | Goal |\n| --- | --- | --- |");
    let (mut one, mut many, mut handled) = (
        scene(1, "dps.On('draw', function() end)"),
        scene(2000, ""),
        scene(2000, "dps.On('update', function() end)"),
    );
    let [single, crowd, with_handler, two] =
        best(|| [tick(&mut one), tick(&mut many), tick(&mut handled), on(2, || tick(&mut many))]);
    row("A tick of 2,000 instances of 50, ms", crowd * 1e3, "");
    row("That, over one instance with all their particles", crowd / single, "at most 3");
    let [single, recorded] = best(|| [record(&mut one), record(&mut many)]);
    row("Recording, likewise", recorded / single, "at most 2");
    row("Memory, likewise", many.memory_used() as f64 / one.memory_used() as f64, "at most 3");
    row("Those instances on two threads over one", two / crowd, "at most 0.65");
    row("With an empty `\"update\"` handler, over without", with_handler / crowd, "at most 2");

    many.add_shape(
        dps::shapes::Plane { point: Vec3::NEG_Y, normal: Vec3::Y },
        Action::Collide { friction: 0.1, resilience: 0.5, cutoff: 0.0 },
    )
    .unwrap();
    let [apart, two] = best(|| [tick(&mut many), on(2, || tick(&mut many))]);
    row("Over a shared floor, so in no crowd: a tick, ms", apart * 1e3, "");
    row("That on two threads over one", two / apart, "");
    row("KB that each then takes", many.memory_used() as f64 / 2e6, "");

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
