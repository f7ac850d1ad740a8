//! What the benchmarks share.

use std::time::Instant;

use dps::{Effect, Options, Script};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

/// The machine's speed changes from second to second, so the sides of a ratio take turns.
const TURNS: usize = 5;

pub fn once(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The seconds that `work` takes, at best of a few rounds of about a fiftieth of a second.
pub fn seconds(mut work: impl FnMut()) -> f64 {
    let once = once(&mut work);
    let repeats = (0.02 / once).clamp(1.0, 1e5) as u32;
    let rounds = if once > 0.5 { 0 } else { 5 };
    let round = |_| {
        let started = Instant::now();
        (0..repeats).for_each(|_| work());
        started.elapsed().as_secs_f64() / f64::from(repeats)
    };
    (0..rounds).map(round).reduce(f64::min).unwrap_or(once)
}

/// The least of each of the times that a turn gives.
pub fn best<const N: usize>(mut turn: impl FnMut() -> [f64; N]) -> [f64; N] {
    (0..TURNS).fold([f64::INFINITY; N], |least, _| {
        let times = turn();
        std::array::from_fn(|side| least[side].min(times[side]))
    })
}

pub fn options(settings: &str) -> Options {
    let mut options = Options::default();
    let pairs = settings.split(';').filter_map(|setting| setting.split_once('='));
    options.params = pairs.map(|(name, value)| (name.into(), value.into())).collect();
    // An hour of fireworks is run here, and a tick of exact gravitation takes seconds.
    options.time_limit = None;
    options
}

pub fn scene(settings: &str, warm: u32) -> Effect {
    let mut effect =
        Effect::spawn(&Script::load(format!("{FOLDER}/scenes.lua")).unwrap(), options(settings))
            .unwrap();
    (0..warm).for_each(|_| effect.tick().unwrap());
    effect
}

pub fn on<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn tick(settings: &str, warm: u32, threads: usize) -> f64 {
    on(threads, || {
        let mut effect = scene(settings, warm);
        seconds(|| effect.tick().unwrap())
    })
}
