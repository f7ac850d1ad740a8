//! Scripts that run away.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use dps::{Effect, Message, Options, Script};

use crate::stage::{Stage, sim};

const FILL: &str = "local ps, fs = dps.GenParticleSystem(), dps.GenForceSet() dps.MaxParticles(ps, 1e8)
    local function fill(n) dps.NewParticleSystem(ps) dps.NewParticles(n) dps.EndParticleSystem() end ";

/// A C function that takes a while and calls no Lua, for the library to call back.
const SLOW: &str = "local slow = ('x'):rep(1e6):gmatch('y')";

/// Long strings, and a way to run a statement on them many times with no loop.
const LONG: &str = "local a, b, many = ('0'):rep(4e6), ('0'):rep(4e6), {}
    for i = 1, 2e4 do many[i] = i % 2 == 0 and a or b end
    local function straight(code) load('local a, b, set, _ = ... ' .. code:rep(2e4))(a, b, { [a] = 1 }) end";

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
        "table.move({}, 1, 1 << 60, 2)".into(),
        "repeat until false".into(),
        "::again:: goto again".into(),
        "for _ = 1, math.huge do end".into(),
        "for _ = 1.0, 1e300 do end".into(),
        "for _ in os.clock do end".into(),
        "local function f() return f() end f()".into(),
        "local function f() pcall(f) pcall(f) end f()".into(),
        "local t, m = {}, {} function m.__close() local a <close>, _ = t local b <close> = t end \
            setmetatable(t, m) m.__close()"
            .into(),
        format!(
            "local f = coroutine.create(function() local _ <close> = setmetatable({{}}, {{ __close = {spin} }})
            coroutine.yield() end) coroutine.resume(f) coroutine.close(f)"
        ),
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, math.maxinteger)".into(),
        "table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)".into(),
        format!("{SLOW} table.unpack(setmetatable({{}}, {{ __index = slow }}), 1, 9e5)"),
        format!("{SLOW} table.sort({{ ('x'):rep(9e5):byte(1, -1) }}, slow)"),
        format!("{SLOW} string.gsub(('x'):rep(9e5), '', slow)"),
        format!("{LONG} local _ = ('%.1s'):rep(#many):format(table.unpack(many))"),
        format!("{LONG} math.max(table.unpack(many))"),
        format!("{LONG} straight('if a == b then _ = 1 end ')"),
        format!("{LONG} straight('_ = set[b] ')"),
        format!("{LONG} straight('_ = a .. b ')"),
        format!("{LONG} straight('_ = -a ')"),
        "load(math.random)".into(),
        "load(collectgarbage)".into(),
        "local _ = ('('):rep(1e6):find('%b()')".into(),
        "local _ = ('a'):rep(1e6):match('[' .. ('b'):rep(1e6) .. 'a]*$')".into(),
        "for _ in ('a'):rep(1e6):gmatch('(a*)%1b') do end".into(),
        "local _ = ('a'):rep(1e6):gsub('()', ('%0'):rep(1e6))".into(),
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
    let linear = "print(#(''):rep(1 << 60), ('a'):rep(1e7):find(('a'):rep(5e6) .. 'b', 1, true),
        (')'):rep(1e7):find((')'):rep(5e6) .. 'b'))";
    sim(linear, "").succeeds().prints("0 nil nil");
    sim(format!("kept = setmetatable({{}}, {{ __gc = coroutine.wrap({spin}) }})"), "").succeeds();
}

#[test]
fn a_queue_drains_in_linear_time() {
    let source = "local jobs, done = {}, 0
        for i = 1, 2e5 do jobs['job' .. i] = i end
        for key, value in next, jobs do rawset(jobs, key, -value) jobs.absent = nil end
        while next(jobs) do jobs[next(jobs)], done = nil, done + 1 end print(done)";
    sim(source, "--ticks 0 --time-limit 30").succeeds().prints("200000");
}

#[test]
fn a_panic_is_an_internal_error_that_no_script_catches() {
    let stage = Stage::with("dps.On('update', function() print('script') end)");
    let guarded = "dps.On('update', function()
        xpcall(coroutine.wrap(function() pcall(print, 'panic') print('inner') end), print) print('outer')
    end)";
    stage.write("mods/guarded.lua", guarded);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let mut options = Options::default();
    let log = heard.clone();
    options.on_message = Arc::new(move |message| {
        assert!(!matches!(&message, Message::Print(line) if line == b"panic"), "out of ink");
        log.lock().unwrap().push(message);
    });
    let mut effect =
        Effect::spawn(&Script::load(stage.path("effect.lua")).unwrap(), options).unwrap();
    let error = effect.tick().unwrap_err();
    assert!(
        error.message.contains("internal error") && error.message.contains("out of ink"),
        "{error}"
    );
    assert!(heard.lock().unwrap().is_empty() && effect.tick() == Err(error));
    effect.reload(&Script::from_source("mended.lua", "")).unwrap();
    effect.tick().unwrap();
}

#[test]
fn garbage_is_collected_before_memory_is_refused() {
    // Half of the limit is garbage each time, and no allocation of Lua's comes between.
    let litter = "local function litter() collectgarbage() local t = {} for i = 1, 400 do t[i] = ('x'):rep(1 << 16) end end ";
    let colour = "dps.NewForceSet(fs) dps.NewKernel(function(p) p.r, p.g, p.b, p.a = p.x, p.x, p.x, p.x end) dps.EndForceSet()";
    let sources = [
        "litter() fill(8e5)".into(),
        "litter() print(pcall(dps.NewTexture, 2800, 2800, error))".into(),
        "litter() local _ = ('x'):rep(1 << 20):rep(22)".into(),
        "local s = ('x'):rep(15 << 20) litter() s:upper()".into(),
        format!("fill(5e5) {colour} litter() dps.IterateParticles(ps, fs)"),
    ];
    for source in sources {
        let run = sim(format!("{FILL}{litter}{source}"), "--memory-limit 50 --ticks 0 --threads 2");
        assert!(run.status == Some(0) && !run.out.contains("memory"), "{source}: {run:?}");
    }
}

/// The bytes that count for each run of a statement.
fn bytes_for_each(statement: &str) -> usize {
    let used = |count: usize| {
        let source = format!("for i = 1, {count} do {statement} end collectgarbage()");
        let effect = Effect::spawn(&Script::from_source("many.lua", &source), Options::default());
        effect.unwrap().memory_used()
    };
    (used(110_000).saturating_sub(used(10_000)) + 50_000) / 100_000
}

#[test]
fn a_small_block_counts_for_what_the_allocator_takes() {
    // A table and an array of one value ask for 64 and 16 bytes, and glibc takes 80 and 32.
    assert_eq!(bytes_for_each("chain = { chain }"), 112);
}

#[test]
fn a_callback_counts_unless_it_is_the_last_one_again() {
    let same = bytes_for_each("dps.On('update', print)");
    let by_turns = bytes_for_each("dps.On('update', i % 2 == 0 and print or type)");
    assert!(by_turns > same + 64, "{by_turns} against {same}");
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
        "dps.Trail(9) fill(4e5) dps.IterateParticles(ps)",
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
