//! Handlers, timers, parameters and the command line.

use crate::stage::{Stage, sim};

const SAY: &str =
    "local function say(word) print(word .. math.floor(dps.GetTime() * 60 + 0.5)) end ";

#[test]
fn timers_run_in_order_before_the_update_and_never_in_the_tick_that_set_them() {
    let source = "dps.On('update', function() say('u') end)
        dps.After(0.01, function() say('b') dps.After(0, function() say('c') end) end)
        dps.After(0.001, function() say('a') end)
        local every every = dps.Every(0.025, function() say('e') if dps.GetTime() > 0.06 then dps.Remove(every) end end)";
    sim(SAY.to_owned() + source, "--ticks 7")
        .succeeds()
        .prints("a1 b1 u1 c2 e2 u2 e3 u3 u4 e5 u5 u6 u7");
}

#[test]
fn a_task_waits_can_be_removed_and_may_not_hold_a_set_open() {
    let source =
        "local task = dps.Start(function() for _ = 1, 9 do say('t') pcall(dps.Wait, 0.5) end end)
        dps.After(1.2, function() dps.Remove(task) end)";
    sim(SAY.to_owned() + source, "").succeeds().prints("t0 t30 t60");
    sim("dps.Start(function()\ndps.NewForceSet(dps.GenForceSet())\ndps.Wait(1) end)", "")
        .ends(1, "effect.lua:2: NewForceSet was not");
    sim("dps.On('update', dps.Wait)", "").ends(1, "Start");
}

#[test]
fn restart_and_quit_wait_for_the_handler_and_persist_survives() {
    let source = "local kept = dps.Persist() kept.n = (kept.n or 0) + 1
        dps.On('update', function() if kept.n < 3 then dps.Restart() else dps.Quit(9) end print(kept.n, dps.GetTime() * 60) end)
        dps.On('update', function() print('too late') end)";
    sim(source, "").ends(9, "").prints("1 1.0 2 1.0 3 1.0");
    sim("dps.Restart()", "--ticks 5").succeeds();
}

#[test]
fn parameters_take_their_type_and_a_wrong_one_is_the_command_line_s_fault() {
    let source = "print(dps.Param('n', 1, { min = 0, max = 9 }), dps.Param('x', 1.5), dps.Param('c', { 0, 0, 0 })[2],
        dps.Param('mode', 'a', { choices = { 'a', 'b' } }))";
    sim(source, "--set n=3 --set x=2 --set c=#ff3300 --set mode=b")
        .succeeds()
        .prints("3 2.0 0.2 b");
    sim(source, "--set n=10").ends(2, "n: expected a number from 0 to 9, got '10'");
    sim(source, "--set mode=z").ends(2, "one of a, b");
    sim(source, "--set typo=1").ends(2, "n, x, c, mode");
    sim("dps.Param('n', 1, { mx = 2 })", "").ends(1, "unknown option 'mx'");
}

#[test]
fn drawing_cannot_reach_the_simulation() {
    let stage = Stage::with(
        "local ps = dps.GenParticleSystem()
        dps.On('draw', function()
          dps.Sizef(9) math.random()
          for _, call in ipairs { dps.Clear, dps.IterateParticles, dps.NewParticleSystem, dps.Remove } do assert(not pcall(call, ps)) end
          assert(not pcall(dps.After, 1, print))
        end)
        dps.After(1, function()
          dps.NewParticleSystem(ps) print(dps.Get(dps.NewParticle()).size, math.random()) dps.EndParticleSystem()
        end)",
    );
    assert_eq!(
        stage.run("check effect.lua").succeeds().out,
        stage.run("sim effect.lua").succeeds().out
    );
}

#[test]
fn any_error_is_reported_with_its_place() {
    for raised in ["nil", "{}", "42", "'plain', 0", "setmetatable({}, { __tostring = error })"] {
        sim(format!("\nerror({raised})"), "").ends(1, "effect.lua:2");
    }
    sim("dps.On('a:b', function()\nlocal t = nil .. 1 end)\ndps.Emit('a:b')", "")
        .ends(1, "stack traceback:\n  effect.lua:2: in the function at line 1\n  effect.lua:3: in the top level");
    Stage::with("dps.On('draw', function()\ndps.Begin(dps.LINES) end)")
        .run("check effect.lua")
        .ends(1, "effect.lua:2: Begin was not followed by End");
}

#[test]
fn callbacks_go_on_after_an_error_but_not_once_memory_has_run_out() {
    for (failure, calls) in [("error('x')", "100"), ("local _ = ('x'):rep(1 << 26)", "1")] {
        let source = format!(
            "local ps, calls = dps.GenParticleSystem(), 0
            dps.DieFunc(function() calls = calls + 1 {failure} end) dps.Lifetimef(0.001)
            dps.NewParticleSystem(ps) dps.NewParticles(100) dps.EndParticleSystem()
            assert(not pcall(dps.IterateParticles, ps) and dps.Count(ps) == 0) print(calls)"
        );
        sim(source, "--memory-limit 9").succeeds().prints(calls);
    }
}

#[test]
fn a_warning_is_given_once() {
    let source = "local ps = dps.GenParticleSystem() dps.SizeOverLife({ 1, 0 })
        dps.Every(0, function() dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() end)";
    assert_eq!(sim(source, "").succeeds().err.matches("warning").count(), 1);
}

#[test]
fn stats_and_dumps_describe_the_last_state() {
    let stage = Stage::with(
        "local ps = dps.GenParticleSystem() dps.MaxParticles(ps, 2) dps.Position3f(0.1, 1 / 3, -0.0)
        dps.NewParticleSystem(ps) dps.NewParticles(5) dps.EndParticleSystem()",
    );
    let stats: serde_json::Value =
        serde_json::from_str(&stage.run("sim effect.lua --stats --dump out/a.csv").succeeds().err)
            .unwrap();
    assert_eq!((stats["particles"].as_u64(), stats["dropped"].as_u64()), (Some(2), Some(3)));
    assert!(stage.read("out/a.csv").lines().nth(2).unwrap().starts_with("0.1,0.33333334,-0.0,"));
    stage.run("sim effect.lua --dump a.PLY").succeeds();
    assert!(stage.read("a.PLY").contains("element vertex 2\n"));
    stage.run("sim effect.lua --dump a.txt").ends(2, ".csv or .ply");
}

#[test]
fn a_ply_dump_has_byte_colours_and_only_numbers_that_its_types_hold() {
    let stage = Stage::with(
        "local ps = dps.GenParticleSystem() dps.Color4f(3, 0.2, 0, 0.6)
        dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem()",
    );
    stage.run("sim effect.lua --dump a.ply").succeeds();
    let text = stage.read("a.ply");
    let properties = text.lines().filter_map(|line| line.strip_prefix("property "));
    let numbers = text.lines().last().unwrap().split(' ').map(|word| word.parse::<f64>().unwrap());
    let row: Vec<_> = properties.zip(numbers).collect();
    let colour = [("uchar red", 255.0), ("uchar green", 51.0), ("uchar blue", 0.0)];
    assert_eq!(
        (row[6], &row[22..25], row[25]),
        (("float r", 3.0), &colour[..], ("uchar alpha", 153.0))
    );
    assert!(row[17].0 == "float lifetime" && (3.4e38..=f32::MAX.into()).contains(&row[17].1));
}

#[test]
fn the_program_names_the_option_that_raises_a_limit() {
    let stage = Stage::with("while true do end");
    stage.write("mods/big.lua", "local _ = ('x'):rep(1 << 26)");
    for command in ["sim", "check"] {
        stage
            .run(&format!("{command} effect.lua --time-limit 0.2 --memory-limit 9"))
            .ends(1, "9 MiB is reached (see --memory-limit)\n")
            .ends(1, "0.2 s is reached (see --time-limit)\n");
    }
}

#[test]
fn the_command_line_explains_itself() {
    let stage = Stage::with("");
    stage.run("sim firewroks").ends(1, "did you mean 'fireworks'");
    // Other systems always have a display.
    if cfg!(target_os = "linux") {
        stage.run("effect.lua").ends(1, "dps-run export");
    }
    for wrong in ["--threads 0", "--size 0x5", "--set x", "--time-limit -1", "--seed x"] {
        stage.run(&format!("sim effect.lua {wrong}")).ends(2, "invalid value");
    }
    assert!(stage.run("completions bash").succeeds().out.contains("--memory-limit"));
}

#[test]
fn a_starter_runs_and_overwrites_nothing() {
    let stage = Stage::new();
    for (folder, from) in [("a", ""), ("b", "--from fire"), ("c", "--from burst")] {
        stage.run(&format!("new {folder} {from}")).succeeds();
        stage.run(&format!("sim {folder}/effect.lua --ticks 5")).succeeds();
    }
    assert_eq!(stage.list("b"), [".luarc.json", "effect.lua", "lib", "types"]);
    stage.write("d/.luarc.json", "mine").run("new d").ends(1, "exists already");
    assert_eq!((stage.list("d").len(), stage.read("d/.luarc.json")), (1, "mine".into()));
}

#[test]
fn what_is_played_is_iterated_after_the_handlers_and_in_order_until_it_is_removed() {
    let source = "local a, b = dps.GenParticleSystem(2)
        local fs, plays = dps.GenForceSet(), {}
        for name, ps in ipairs { b, a } do
          dps.Lifetimef(1 / 60) dps.DieFunc(function() print('died' .. name) end)
          dps.NewParticleSystem(ps) dps.NewParticles(1) dps.Lifetimef(2 / 60) dps.NewParticles(1) dps.EndParticleSystem()
          plays[name] = dps.Play(ps, fs)
        end
        dps.On('update', function()
          print('update')
          if dps.GetTime() > 0.02 then dps.Remove(plays[1]) dps.Remove(fs) print(dps.IsAlive(plays[1]), dps.IsAlive(plays[2])) end
        end)";
    sim(source, "--ticks 2").prints("update died1 died2 update false true died2");
}
