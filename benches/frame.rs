//! What a whole frame costs on the processor: ticking, recording, sorting and uploading. Needs a
//! display and `luajit`.

#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use std::process::Command;
use std::time::Instant;

use dps::Renderer;
use dps::frame::{Camera, Frame};
use dps::glium::backend::glutin::SimpleWindowBuilder;
use dps::glium::winit::event_loop::EventLoop;

use self::timing::{FOLDER, best, on, scene, seconds};

enum Work {
    Draw,
    Record,
    RecordAndSort,
}

/// The seconds for a frame between two ticks.
fn frame(settings: &str, work: Work, threads: usize) -> f64 {
    on(threads, || {
        let mut effect = scene(settings, 1);
        let mut frame = Frame::default();
        let view = Camera::default().view(1.0);
        effect.advance(0.01).unwrap();
        seconds(|| {
            frame.clear();
            match work {
                Work::Draw => {
                    effect.record(&mut frame).unwrap();
                    frame.sprites().for_each(|sprite| _ = std::hint::black_box(sprite));
                }
                Work::Record => effect.record(&mut frame).unwrap(),
                Work::RecordAndSort => {
                    effect.record(&mut frame).map(|()| frame.sort(&view)).unwrap()
                }
            }
        })
    })
}

fn row(what: &str, value: f64, goal: &str) {
    println!("| {what} | {value:.2} | {goal} |");
}

fn recording() {
    for (count, name, goal) in
        [(100_000, "100,000", "at least 1.5"), (1_000_000, "a million", "at least 1.2")]
    {
        let settings = format!("scene=sprites;count={count}");
        let peer = || {
            let peer = Command::new("luajit")
                .arg(format!("{FOLDER}/record.lua"))
                .arg(count.to_string())
                .output();
            String::from_utf8_lossy(&peer.expect("luajit runs").stdout).trim().parse().unwrap()
        };
        let [peer, plain, sorted, on_two, spelt_out] = best(|| {
            let ours = |work, threads| frame(&settings, work, threads);
            [
                peer(),
                ours(Work::Record, 1),
                ours(Work::RecordAndSort, 1),
                ours(Work::RecordAndSort, 2),
                ours(Work::Draw, 1),
            ]
        });
        row(&format!("Recording {name}, ns a sprite"), 1e9 * plain / f64::from(count), "");
        row("Times LuaJIT's speed", peer / plain, goal);
        row("With a depth sort, over without", sorted / plain, "at most 4");
        row("That on two threads, times one's speed", sorted / on_two, "at least 1.6");
        row("With each sprite read from `frame.sprites()`, over without", spelt_out / plain, "");
    }
    let [small, large] = best(|| {
        ["systems=2000;count=50", ""]
            .map(|settings| frame(&format!("scene=sprites;{settings}"), Work::Record, 1))
    });
    row("Recording 2,000 systems of 50, over one of 100,000", small / large, "at most 5");
}

fn whole_frame() {
    let event_loop = EventLoop::new().unwrap();
    let (_window, display) = SimpleWindowBuilder::new().build(&event_loop);
    // OpenGL keeps this on the main thread, so that becomes the only one of its pool.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    for (blend, goal) in [("ADDITIVE", "at most 3"), ("ALPHA", "")] {
        let mut effect = scene(&format!("scene=fountain;count=1000000;blend={blend}"), 185);
        let mut renderer = Renderer::new(&display).unwrap();
        let mut frame = Frame::default();
        let view = Camera::default().view(16.0 / 9.0);
        effect.advance(0.01).unwrap();
        let [tick, record, upload] = best(|| {
            let mut times = [0.0; 3];
            for _ in 0..10 {
                let mut started = Instant::now();
                let mut lap = |part: usize| {
                    times[part] += 100.0
                        * std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64()
                };
                effect.advance(1.0 / 60.0).unwrap();
                lap(0);
                frame.clear();
                effect.record(&mut frame).unwrap();
                lap(1);
                renderer.upload(&frame, &view, 720).unwrap();
                display.finish();
                lap(2);
            }
            times
        });
        let what = format!(
            "A fountain of a million, `{blend}`: tick {tick:.1} ms, record {record:.1}, upload {upload:.1}; over the tick"
        );
        row(&what, (tick + record + upload) / tick, goal);
    }
}

fn main() {
    println!("\n| Measure | Result | Goal |\n| --- | --- | --- |");
    recording();
    whole_frame();
}
