//! The sandbox's Lua against the stock interpreter, and how closely a short time limit is kept.
//! Needs `lua5.4`.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dps::{Effect, Message, Options, Script};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/lua.lua");

/// The machine's speed changes from second to second, so the two sides take turns.
const TURNS: usize = 5;

fn in_dps() -> String {
    let printed = Arc::new(Mutex::new(String::new()));
    let mut options = Options::default();
    let sink = printed.clone();
    options.time_limit = Some(Duration::from_secs(600));
    options.on_message = Arc::new(move |message| {
        if let Message::Print(line) = message {
            *sink.lock().unwrap() += &(String::from_utf8(line).unwrap() + "\n");
        }
    });
    Effect::spawn(&Script::load(CASES).unwrap(), options).unwrap();
    printed.lock().unwrap().clone()
}

fn in_stock_lua() -> String {
    String::from_utf8(Command::new("lua5.4").arg(CASES).output().expect("lua5.4").stdout).unwrap()
}

fn against_stock_lua() {
    let turns: Vec<_> = (0..TURNS).map(|_| [in_dps(), in_stock_lua()]).collect();
    println!("| Case | dps, ns | lua5.4, ns | Ratio | At most |\n| --- | --- | --- | --- | --- |");
    for (row, line) in turns[0][0].lines().enumerate() {
        let time = |text: &str| text.lines().nth(row)?.rsplit('\t').next()?.parse::<f64>().ok();
        let [ours, stock] = [0, 1].map(|side| {
            turns.iter().map(|turn| time(&turn[side]).unwrap()).fold(f64::INFINITY, f64::min)
        });
        let cells: Vec<_> = line.split('\t').collect();
        println!("| {} | {ours:.0} | {stock:.0} | {:.2} | {} |", cells[0], ours / stock, cells[1]);
    }
}

fn time_limit() {
    let loops = [
        "while true do end",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, math.maxinteger)",
        "string.find(('a'):rep(200), ('a*'):rep(20) .. 'b')",
    ];
    println!("\n| A tick with a limit of 2 ms | Median, ms |\n| --- | --- |");
    for body in loops {
        let script =
            Script::from_source("loop.lua", &format!("dps.On('update', function() {body} end)"));
        let run = |_| {
            let mut options = Options::default();
            options.time_limit = Some(Duration::from_millis(2));
            // On a busy machine, the top level itself can miss so short a limit.
            let mut effect = Effect::spawn(&script, options).ok()?;
            let started = Instant::now();
            effect.tick().unwrap_err();
            Some(started.elapsed())
        };
        let mut times: Vec<_> = (0..51).filter_map(run).collect();
        times.sort();
        println!("| `{body}` | {:.2} |", times[times.len() / 2].as_secs_f64() * 1e3);
    }
}

fn main() {
    against_stock_lua();
    time_limit();
}
