//! Frame rates in a real window, beside LÖVE's. Needs a display and `love`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use dps::frame::{Camera, Frame};
use dps::glam::{Affine3A, Vec3};
use dps::glium::backend::glutin::SimpleWindowBuilder;
use dps::glium::glutin::surface::WindowSurface;
use dps::glium::winit::event_loop::EventLoop;
use dps::glium::{Display, Texture2d};
use dps::{Effect, Options, Renderer, Script};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

type Window = Display<WindowSurface>;

/// For a program that prints a line a frame: over two seconds, once its shaders have compiled.
fn frame_rate(command: &mut Command) -> f64 {
    frames_of(command).0
}

/// That rate, and one of those lines.
fn frames_of(command: &mut Command) -> (f64, String) {
    let mut program =
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the program runs");
    let mut frames = BufReader::new(program.stdout.take().unwrap()).lines();
    let line = frames.nth(8).expect("it draws").unwrap();
    let started = Instant::now();
    let count = 1 + frames.by_ref().take_while(|_| started.elapsed().as_secs() < 2).count();
    let rate = count as f64 / started.elapsed().as_secs_f64();
    _ = program.kill();
    _ = program.wait();
    (rate, line)
}

fn ours(script: &str, size: &str, settings: &str) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dps-run"));
    command.args([script, "--size", size, "--mods", &format!("{FOLDER}/counter")]);
    frame_rate(command.args(settings.split_whitespace().flat_map(|setting| ["--set", setting])))
}

/// The time of a frame of a script with the first settings, over its time with the second.
fn cost_over(script: &str, settings: [&str; 2]) -> f64 {
    let rates = |_| settings.map(|own| ours(&format!("{FOLDER}/{script}.lua"), "1280x720", own));
    let [slow, fast] = (0..3).map(rates).fold([0.0_f64; 2], |[a, b], [c, d]| [a.max(c), b.max(d)]);
    fast / slow
}

fn light() {
    println!("\n| Light | Result | Goal |\n| --- | --- | --- |");
    for (measure, settings, goal) in [
        ("`Linear` over not", ["sprites=1000 linear=true", "sprites=1000"], "at most 1.2"),
        ("64 lights over one", ["lights=64", "lights=1"], "at most 3"),
        ("The same, where each reaches all the floor", ["lights=64 radius=20", "radius=20"], ""),
        ("The best of 100,000 lights over the best of 1,000", ["lights=100000", "lights=1000"], ""),
    ] {
        println!("| {measure} | {:.2} | {goal} |", cost_over("lights", settings));
    }
}

fn surfaces() {
    println!("\n| Surfaces | Result | Goal |\n| --- | --- | --- |");
    for (measure, settings, goal) in [
        ("`Shadows` with 2,000 puffs that cast, over none", ["shadows=true", ""], "at most 1.8"),
        ("1,000 decals over flat sprites", ["sprite=DECAL", "sprite=FLAT"], "at most 2"),
    ] {
        println!("| {measure} | {:.2} | {goal} |", cost_over("surfaces", settings));
    }
}

/// Recording apart, and with no window to pace it: from the upload to the last pixel.
fn renderer_milliseconds(display: &Window, kind: &str, count: u32) -> f64 {
    let mut options = Options::default();
    options.params = [("kind".into(), kind.into()), ("count".into(), count.to_string())].into();
    let script = Script::load(format!("{FOLDER}/sprites.lua")).unwrap();
    let mut frame = Frame::default();
    Effect::spawn(&script, options).unwrap().record(&mut frame).unwrap();
    let mut renderer = Renderer::new(display).unwrap();
    let view = frame.stage.camera.view(16.0 / 9.0);
    let picture = Texture2d::empty(display, 1280, 720).unwrap();
    let draw = |_| {
        let started = Instant::now();
        renderer.draw(&mut picture.as_surface(), &frame, &view).unwrap();
        display.finish();
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..8).map(draw).fold(f64::INFINITY, f64::min)
}

fn calls_for_many_instances(display: &Window) -> usize {
    let script = Script::bundled("burst").unwrap();
    let mut frame = Frame::default();
    for index in 0..200_u8 {
        let mut effect = Effect::spawn(&script, Options::default()).unwrap();
        effect.set_transform(Affine3A::from_translation(Vec3::X * f32::from(index)));
        effect.record(&mut frame).unwrap();
    }
    let mut target = display.draw();
    let calls =
        Renderer::new(display).unwrap().draw(&mut target, &frame, &Camera::default().view(1.0));
    target.finish().unwrap();
    calls.unwrap()
}

fn main() {
    let wanted = std::env::args().nth(1).filter(|part| !part.starts_with('-'));
    let parts: [(_, fn()); 6] = [
        ("sprites", sprites),
        ("love", love),
        ("light", light),
        ("surfaces", surfaces),
        ("effects", effects),
        ("renderer", renderer),
    ];
    parts
        .iter()
        .filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
        .for_each(|(_, part)| part());
}

fn sprites() {
    let love = frame_rate(Command::new("love").arg(format!("{FOLDER}/love")));
    println!(
        "| 100,000 additive sprites | Frames a second | Times LÖVE's |\n| --- | --- | --- |\n| LÖVE | {love:.1} | |"
    );
    for kind in ["POINT", "BILLBOARD"] {
        let rate = ours(&format!("{FOLDER}/sprites.lua"), "1280x720", &format!("kind={kind}"));
        println!("| `{kind}` | {rate:.1} | {:.2}x |", rate / love);
    }
}

/// It needs the C library beside the program.
fn love() {
    let library = std::path::Path::new(env!("CARGO_BIN_EXE_dps-run")).with_file_name("libdps.so");
    let mut love = Command::new("love");
    love.arg(format!("{FOLDER}/love_host")).env("DPS_LIBRARY", library);
    let mut rates = [0.0_f64; 2];
    let mut calls = String::new();
    for _ in 0..3 {
        let hosted;
        (hosted, calls) = frames_of(&mut love);
        rates = [
            rates[0].max(hosted),
            rates[1].max(ours(&format!("{FOLDER}/mixed.lua"), "1280x720", "")),
        ];
    }
    println!(
        "\n| Interleaved sprites of two textures, in LÖVE | Result | Goal |\n| --- | --- | --- |"
    );
    println!("| Draw calls | {calls} | at most 4 |");
    println!("| Time, over that in dps-run | {:.2} | at most 1.5 |", rates[1] / rates[0]);
}

fn effects() {
    // In turns, as the machine's speed changes and the first run fills the driver's shader cache.
    let mut best: Vec<_> = Script::bundled_names().map(|name| (name, 0.0_f64)).collect();
    for _ in 0..3 {
        best.iter_mut().for_each(|(name, rate)| *rate = rate.max(ours(name, "640x360", "")));
    }
    let rates: Vec<_> = best.iter().map(|(name, rate)| format!("{name} {rate:.0}")).collect();
    println!("\nFrames a second at 640x360: {}.", rates.join(", "));
}

fn renderer() {
    let event_loop = EventLoop::new().unwrap();
    let (_window, display) = SimpleWindowBuilder::new().build(&event_loop);
    println!("\nDraw calls for 200 instances of `burst`: {}.", calls_for_many_instances(&display));
    println!("\nThe renderer alone, on {}:", display.get_opengl_renderer_string());
    for (kind, count) in [("POINT", 100_000), ("BILLBOARD", 100_000), ("BILLBOARD", 1_000_000)] {
        println!("- {count} of `{kind}`: {:.2} ms", renderer_milliseconds(&display, kind, count));
    }
}
