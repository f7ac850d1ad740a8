//! From a drag to the new frame, in each bundled effect that has no fluid, paused at 2 s.
//!
//! A step of the drag changes the size of the first layer's particles. It is timed from the edit to
//! the recorded frame and the inspector's new rows. Names on the command line choose the effects.

use std::sync::Arc;
use std::time::Instant;

use dps::edit::{Control, Edit, Editor, Row};
use dps::frame::Frame;
use dps::{Effect, Options, Script, Setup};

const FRAME: f64 = 1.0 / 60.0;
const GOAL: f64 = 6.0;
const STEPS: usize = 7;

/// A layer's size, or else the first number that can be changed.
fn dragged_row(editor: &Editor) -> Option<Row> {
    let inspector = editor.inspector().ok()?;
    let groups =
        inspector.outline().into_iter().flat_map(|entry| inspector.sheet(entry.thing).groups);
    let is_free = |row: &Row| matches!(row.control, Control::Number(_)) && row.locks == [false];
    let rows = groups.flat_map(|group| group.rows).filter(is_free);
    rows.min_by_key(|row| (row.label != "Size", row.call.is_none(), row.label != "Bloom"))
}

/// The median step, in frames. `None` if the effect has a fluid.
fn measure(name: &str) -> Option<f64> {
    let script = Script::bundled(name)?;
    let text = std::fs::read(format!("{}/scripts/{name}.lua", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut setup = Setup::default();
    (setup.is_edited, setup.ends) = (true, false);
    let mut effect = Effect::spawn_with(&script, Options::default(), setup).unwrap();
    let trace = effect.take_trace();
    if trace.iter().any(|call| ["NewGas", "NewLiquid", "NewGrains"].contains(&&*call.name)) {
        return None;
    }
    effect.replay(120, true).unwrap();
    let mut editor = Editor::open(Arc::new(dps::catalog()), &text).unwrap();
    editor.ran(&text, trace);
    let row = dragged_row(&editor).unwrap();
    let Control::Number(start) = row.control else { return None };
    let mut frame = Frame::default();
    let mut times: Vec<f64> = Vec::new();
    for step in 1..=STEPS {
        let started = Instant::now();
        let value = Control::Number(start + 0.001 * step as f64);
        let outcome = editor.apply(Edit::Set(row.address.clone(), value)).unwrap();
        let bytes = editor.bytes();
        effect.revise(&script.with_text(&bytes), outcome.spares_assets, true).unwrap();
        frame.clear();
        effect.record(&mut frame).unwrap();
        editor.ran(&bytes, effect.take_trace());
        std::hint::black_box(editor.inspector().unwrap().sheet(row.address.thing));
        times.push(started.elapsed().as_secs_f64() / FRAME);
    }
    times.sort_by(f64::total_cmp);
    Some(times[STEPS / 2])
}

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = Script::bundled_names()
        .filter(|name| chosen.is_empty() || chosen.iter().any(|own| own == name));
    // As in the window, the effect's thread is one of the pool's, and so takes part in the work.
    let pool = rayon::ThreadPoolBuilder::new().stack_size(16 << 20).build().unwrap();
    let measure = |name| pool.install(|| measure(name));
    let mut frames: Vec<(f64, &str)> =
        names.filter_map(|name| Some((measure(name)?, name))).collect();
    frames.sort_by(|a, b| a.0.total_cmp(&b.0));
    frames.iter().for_each(|(frames, name)| println!("{name:12} {frames:5.1} frames"));
    let met = frames.iter().filter(|(frames, _)| *frames <= GOAL).count();
    println!("{met} of {} take {GOAL} frames or fewer", frames.len());
}
