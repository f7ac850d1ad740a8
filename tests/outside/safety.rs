//! Scripts that run away.

use std::process::Stdio;

use crate::stage::{Stage, sim};

const FILL: &str = "local ps, fs = dps.GenParticleSystem(), dps.GenForceSet() dps.MaxParticles(ps, 1e8)
    local function fill(n) dps.NewParticleSystem(ps) dps.NewParticles(n) dps.EndParticleSystem() end ";

/// A line number shows that the script was interrupted, and its thread not merely given up.
#[test]
fn the_time_limit_interrupts_every_kind_of_loop() {
    let spin = "function() while true do end end";
    let loops = [
        format!("while true do pcall({spin}) end"),
        format!("xpcall({spin}, {spin})"),
        format!("xpcall(error, {spin})"),
        format!("while true do coroutine.resume(coroutine.create({spin})) end"),
        format!("dps.Start({spin})"),
        format!(
            "setmetatable({{}}, {{ __gc = {spin} }}) collectgarbage() collectgarbage() print()"
        ),
        format!("local _ <close> = setmetatable({{}}, {{ __close = {spin} }})"),
        "local _ = ('a'):rep(200):gsub(('a*'):rep(20) .. 'b', '')".into(),
        "local _ = ('a'):rep(1e7):find(('a'):rep(5e6) .. 'b', 1, true)".into(),
        "table.move({}, 1, 1 << 60, 2)".into(),
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)".into(),
        format!(
            "{FILL} fill(2e5) dps.NewForceSet(fs) dps.NewGravitate(1) dps.EndForceSet() dps.IterateParticles(ps, fs)"
        ),
        "dps.NewTexture(9999, 9999, function() return 1, 1, 1 end)".into(),
    ];
    for source in loops {
        let run = sim(&source, "--time-limit 0.15");
        assert!(
            run.ends(1, "time limit of 0.15 s").err.contains("effect.lua:")
                && run.err.contains("traceback"),
            "{source}: {run:?}"
        );
    }
    sim("print(#(''):rep(1 << 60))", "").succeeds().prints("0");
}

#[test]
fn a_thread_that_cannot_be_interrupted_is_given_up() {
    // Printing blocks for ever, in native code, once the pipe that nobody reads is full.
    let stage = Stage::with("while true do print(('x'):rep(9999)) end");
    let mut command = stage.command("sim effect.lua --time-limit 0.2");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _unread = child.stdout.take();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn the_limit_is_for_each_tick_and_not_for_all() {
    let source = "dps.On('update', function() local stop = os.clock() + 0.02 while os.clock() < stop do end end)";
    sim(source, "--ticks 60 --time-limit 1").succeeds();
}

#[test]
fn the_memory_limit_counts_everything_together() {
    let under = ["fill(1e6)", "local kept = ('x'):rep(20 << 20)"];
    under
        .iter()
        .for_each(|source| _ = sim(format!("{FILL}{source}"), "--memory-limit 50").succeeds());
    let over = [
        "fill(1.3e6)",
        "fill(1e6) local kept = ('x'):rep(20 << 20)",
        "fill(1e6) dps.NewForceSet(fs) dps.NewKernel(function(p) p.r, p.g, p.b, p.a = p.x, p.x, p.x, p.x end) dps.EndForceSet() dps.IterateParticles(ps, fs)",
        "dps.Trail(9) fill(2e5) dps.IterateParticles(ps)",
        "dps.NewTexture(4000, 4000, print)",
        "dps.NewMesh(function() while true do dps.SolidSphere(1) end end)",
        "while true do dps.On('update', print) end",
        "while true do dps.GenParticleSystem(1000) end",
    ];
    over.iter().for_each(|source| {
        _ = sim(format!("{FILL}{source}"), "--memory-limit 50 --time-limit 0")
            .ends(1, "memory limit of 50 MiB")
    });
    let drawing = Stage::with(format!(
        "{FILL}fill(1e4) dps.On('draw', function() while true do dps.DrawParticleSystem(ps) end end)"
    ));
    drawing.run("check effect.lua --memory-limit 50").ends(1, "memory limit");
}
