//! Extending an effect without touching it.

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
    stage
        .run("sim effect.lua")
        .ends(1, "mods/gale/init.lua is also a mod named 'wind'")
        .ends(1, "odd/mod.toml:2: unknown field `depend`")
        .prints("effect");
}

#[test]
fn the_example_mods_change_the_fireworks() {
    let stage = Stage::new();
    let dump = |mods: &str| {
        Run::of(stage.command("sim fireworks --ticks 420 --dump a.csv --mods").arg(project(mods)))
            .succeeds();
        stage.read("a.csv").lines().count()
    };
    assert!(dump("examples/mods") > dump("docs"));
}
