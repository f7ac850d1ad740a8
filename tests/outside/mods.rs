//! Extending an effect without touching it.

use std::sync::Arc;
use std::time::Duration;

use dps::{Datum, Effect, Message, Options, Script, ScriptErrorKind};

use crate::embedding::listening;
use crate::stage::{Run, Stage, project};

const EFFECT: &str = "local ps, fs = dps.GenParticleSystem(), dps.GenForceSet() dps.Name(ps, 'sparks') dps.Name(fs, 'air')
    dps.DieFunc(function() print('own') end) dps.Lifetimef(0.5)
    dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem()
    dps.On('update', function() dps.IterateParticles(ps, fs) end)
    dps.After(1, function() print('forces', dps.Count(fs)) end)";

#[test]
fn a_mod_hears_after_the_particle_s_own_callback() {
    let listen = "dps.On('loaded', function() dps.OnDie(dps.Sets('particles')[1], function(p) print(dps.Get(p).lifetime) end) end)";
    Stage::with(EFFECT)
        .write("extra/A.LUA", listen)
        .run("sim effect.lua --mods extra")
        .succeeds()
        .prints("own 0.5 forces 0");
}

#[test]
fn a_mod_cannot_change_what_another_sees() {
    let stage = Stage::with(
        "local ps = dps.GenParticleSystem() dps.NewParticleSystem(ps) local p = dps.NewParticle() dps.EndParticleSystem()
        dps.IterateParticles(ps)
        print(leak, ('a'):upper(), ('a').extra, math.pi > 3, dps.kernel.abs(-1), dps.Get(p).mass, dps.Get(p).age * 60, math.random())",
    );
    let alone = stage.run("sim effect.lua").out;
    let vandal = "leak, math.pi, string.extra, dps.kernel.abs, dps.Get = 1 dps.Massf(9) dps.TimeIncrementf(1) math.randomseed(3)
        getmetatable('').__index.upper = nil collectgarbage('stop')";
    assert_eq!(stage.write("mods/vandal.lua", vandal).run("sim effect.lua").succeeds().out, alone);
}

#[test]
fn one_file_mods_require_each_other_and_run_once() {
    let stage = Stage::with("print(require('z').n)");
    stage
        .write("mods/a.lua", "require('z').n = 2")
        .write("mods/z.lua", "print('z') return { n = 1 }");
    stage.run("sim effect.lua").succeeds().prints("z 2");
}

#[test]
fn a_mod_that_fails_anywhere_goes_with_its_dependents_and_the_effect_stays() {
    for failure in [
        "error('broken')",
        "dps.On('a:b', error) dps.Emit('a:b') dps.NewForceSet(dps.Find('air')) dps.NewDamping(1) dps.EndForceSet()",
        "dps.After(0.1, function() while true do end end)",
        "dps.OnDie(dps.Find('sparks'), function() error({}) end)",
        "dps.NewForceSet(dps.Find('air')) dps.NewForceFunc(function() error() end) dps.EndForceSet()",
        "dps.Start(function() dps.Wait(0.1) dps.NewForceSet(dps.Find('air')) end)",
    ] {
        let add = "dps.NewForceSet(dps.Find('air')) dps.NewDamping(1) dps.EndForceSet() dps.After(0.9, print)";
        let stage = Stage::with(EFFECT);
        stage.write("mods/bad.lua", format!("dps.On('loaded', function() {add} {failure} end)"));
        stage
            .write("mods/child/mod.toml", "depends = ['bad']")
            .write("mods/child/init.lua", format!("dps.On('loaded', function() {add} end)"));
        let run = stage.run("sim effect.lua --time-limit 0.5");
        run.ends(1, "mods/bad.lua").ends(1, "mod 'child'").prints("own forces 0");
        assert_eq!(run.err.matches("mod 'bad' was").count(), 1, "{}", run.err);
    }
}

#[test]
fn the_script_s_error_is_not_blamed_on_the_mod_that_it_passes_through() {
    let stage = Stage::with("dps.On('a:b', function() error('mine') end)");
    let run = stage
        .write("mods/caller.lua", "dps.After(0, function() dps.Emit('a:b') end)")
        .run("sim effect.lua");
    assert!(!run.ends(1, "effect.lua:1: mine").err.contains("taken out"));
}

#[test]
fn twins_and_broken_manifests_are_named() {
    let stage = Stage::with("print('effect')");
    stage
        .write("mods/wind.lua", "")
        .write("mods/gale/init.lua", "")
        .write("mods/gale/mod.toml", "name = 'wind'");
    stage.write("mods/odd/init.lua", "").write("mods/odd/mod.toml", "\ndepend = []");
    stage.write("mods/web/init.lua", "").write("mods/web/mod.toml", "name =\u{a0}'web'");
    stage
        .run("sim effect.lua")
        .ends(1, "the line has a no-break")
        .ends(1, "mods/gale/init.lua is also a mod named 'wind'")
        .ends(1, "odd/mod.toml:2: unknown field `depend`")
        .prints("effect");
}

#[test]
fn the_example_mods_change_the_fireworks() {
    let stage = Stage::new();
    let dump = |without: &str| {
        let line = format!(
            "sim fireworks --ticks 420 --dump a.csv --without heart --without frost {without} --mods"
        );
        Run::of(stage.command(&line).arg(project("examples/mods"))).succeeds();
        stage.read("a.csv").lines().count()
    };
    assert!(dump("") > dump("--without crackle"));
}

#[test]
fn thousands_of_dependents_go_with_the_first_and_the_rest_stay() {
    let stage = Stage::with(EFFECT);
    let add = "dps.On('loaded', function() dps.NewForceSet(dps.Find('air')) dps.NewDamping(1) dps.EndForceSet() end)";
    stage.write("mods/m0000.lua", "dps.After(0.1, error)").write("mods/sound.lua", add);
    for n in 1..2000 {
        stage.write(&format!("mods/m{n:04}.lua"), format!("require('m{:04}') {add}", n - 1));
    }
    let run = stage.run("sim effect.lua");
    assert_eq!(
        run.ends(1, "").prints("own forces 1").err.matches("' was taken out:").count(),
        2000
    );
}

#[test]
fn a_chain_of_early_requires_ends_at_a_named_limit() {
    let stage = Stage::with("print('effect')");
    for n in 0..80 {
        stage.write(&format!("mods/m{n:02}.lua"), format!("require('m{:02}')", n + 1));
    }
    let run = stage.write("mods/m80.lua", "print('last')").run("sim effect.lua");
    run.ends(1, "m64.lua:1: require: the limit of 64 nested requires").prints("last effect");
}

#[test]
fn the_script_is_not_charged_for_the_time_that_taking_mods_out_takes() {
    let stage = Stage::with("dps.On('update', function() end)");
    stage.write("mods/a.lua", "dps.After(0, error)").write("mods/b.lua", "require('a')");
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_secs(1));
    options.on_message = Arc::new(|_| std::thread::sleep(Duration::from_millis(600)));
    let script = Script::load(stage.path("effect.lua")).unwrap();
    assert_eq!(Effect::spawn(&script, options).unwrap().tick(), Ok(()));
}

/// An effect with one mod and 32 MiB, after two seconds, and the kinds of the mod's failures.
fn with_mod(script: &str, source: &str) -> (Effect, Vec<ScriptErrorKind>) {
    let stage = Stage::with(script);
    let (mut options, messages) = listening();
    options.memory_limit = 32 << 20;
    options.time_limit = None;
    let script = Script::load(stage.write("mods/a.lua", source).path("effect.lua")).unwrap();
    let mut effect = Effect::spawn(&script, options).unwrap_or_else(|e| panic!("{source}: {e}"));
    (0..120).for_each(|_| effect.tick().unwrap_or_else(|error| panic!("{source}: {error}")));
    let kinds = messages.lock().unwrap().clone().into_iter().filter_map(|message| match message {
        Message::ModFailed(_, error) => Some(error.kind),
        _ => None,
    });
    (effect, kinds.collect())
}

#[test]
fn a_greedy_mod_gives_back_all_that_it_took() {
    for grow in [
        "kept = { kept, big }",
        "exports[n] = big",
        "dps.Persist()[n] = big",
        "rawset(dps, n, big)",
        "string[n] = big",
        "dps.After(9, function() return big end)",
        "dps.Start(function() local _ = big dps.Wait(9) end)",
        "dps.DieFunc(function() return exports end) exports[n] = big",
        "dps.Name(dps.Find('sparks'), big)",
        "dps.Emit('a:b', big)",
        "dps.Param('p' .. n, big:sub(1, 4000))",
        "dps.NewTexture(64, 64, function() return 1, 1, 1 end)",
        "dps.GenParticleSystem(100)",
    ] {
        let source = format!(
            "local exports = {{}} dps.After(0, function()
              for n = 1, math.huge do local big = ('x'):rep(1 << 16) .. n {grow} end
            end) return exports"
        );
        let (effect, kinds) = with_mod(EFFECT, &source);
        assert_eq!(kinds, [ScriptErrorKind::MemoryLimit], "{grow}");
        assert!(effect.memory_used() < 2 << 20, "{grow}: {}", effect.memory_used());
    }
}

#[test]
fn a_mod_s_ordinary_error_loses_neither_its_events_nor_its_persist() {
    let source = "local kept = dps.Persist() kept.n = (kept.n or 0) + 1 dps.Emit('a:b', kept.n) dps.After(0, error)";
    let (mut effect, kinds) = with_mod("dps.After(1.5, dps.Restart)", source);
    let heard: Vec<_> = effect.take_events().into_iter().flat_map(|event| event.data).collect();
    assert_eq!(heard, [1.0, 2.0].map(Datum::Number));
    assert_eq!(kinds, [ScriptErrorKind::Runtime; 2]);
}

/// Holds 8 MiB, and needs more for a moment in each tick than the mods below ever ask for.
const HUNGRY: &str = "local own = {} for n = 1, 128 do own[n] = ('s'):rep(1 << 16) end
    dps.On('update', function() own.scratch = nil own.scratch = ('s'):rep(1 << 19) end)";

#[test]
fn a_slow_leak_is_blamed_on_the_mod_and_not_on_whoever_asks_next() {
    for leak in [
        "kept[#kept + 1] = ('x'):rep(1 << 18)",
        "for n = 1, 2500 do kept = { kept, n } end",
        "dps.Emit('a:b', ('x'):rep(1 << 18))",
    ] {
        let source = format!("local kept = {{}} dps.On('update', function() {leak} end)");
        let (effect, kinds) = with_mod(HUNGRY, &source);
        assert_eq!(kinds, [ScriptErrorKind::MemoryLimit], "{leak}");
        assert!(effect.memory_used() < 24 << 20, "{leak}");
    }
}

#[test]
fn a_mod_that_is_large_or_makes_garbage_but_does_not_grow_stays() {
    let large = "local kept = {} for n = 1, 320 do kept[n] = ('x'):rep(1 << 16) end
        dps.On('update', function() kept[math.random(320)] = ('y'):rep(1 << 16) end)";
    assert_eq!(with_mod(HUNGRY, large).1, []);
    Stage::with("local _ = ('x'):rep(8 << 20)")
        .write("mods/large.lua", large)
        .run("sim effect.lua --memory-limit 32")
        .ends(1, "the memory limit of 32 MiB is reached; mod 'large' holds 20 MiB");
}

#[test]
fn a_manifest_is_read_as_its_author_meant_it() {
    let stage = Stage::new();
    stage.write("show.lua", "");
    stage.write(
        "mods/a/mod.toml",
        "version = 1.10\nauthor = 'A'\neffects = ['show.lua']\ndepends = ['BASE']",
    );
    stage.write("mods/a/init.lua", "print('a')").write("mods/base.lua", "print('base')");
    assert_eq!(stage.run("sim show.lua --ticks 0").prints("base a").err, "");
    assert!(stage.run("inspect show.lua").out.contains("1.10"));
    stage.write("mods/a/mod.toml", "depend = ['base']");
    assert!(stage.run("sim show.lua --ticks 0").err.contains("depends"));
}
