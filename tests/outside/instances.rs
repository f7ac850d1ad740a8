//! Effects within effects.

use std::fs;

use crate::pictures::rgb;
use crate::stage::{Run, Stage, assert_near, project};

/// One source at the origin, with `setup` after it.
fn puff(pooled: &str, setup: &str) -> String {
    format!(
        "{pooled} local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
        dps.Texture(dps.SQUARE) dps.Sizef(0.5) dps.Lifetimef(1)
        dps.NewObjectSet(os) local source = dps.NewDisc(0, 0, 0, 0, 1, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()
        dps.On('test:where', function() for p in dps.Each(ps) do print(('%.2f %.2f %.2f'):format(dps.GetPosition(p))) end end)
        dps.Play(ps, fs, os)
        {setup}"
    )
}

/// Checks a spawner with a plain `puff.lua`, and with a pooled one.
pub fn both_ways(setup: &str, spawner: &str, check: impl Fn(&Stage)) {
    for pooled in ["", "dps.Pooled()"] {
        let stage = Stage::with(format!("local puff = dps.LoadEffect('puff.lua') {spawner}"));
        check(stage.write("puff.lua", puff(pooled, setup)));
    }
}

pub fn prints(setup: &str, spawner: &str, want: &str) {
    both_ways(setup, spawner, |stage| {
        let run = stage.run("sim effect.lua --ticks 200");
        Run { out: run.out.replace("-0.00", "0.00"), ..run }.succeeds().prints(want);
    });
}

const ONE: &str =
    "dps.Set(source, { bursts = { { 0, 1 } }, speed = 4 }) dps.Set(source, { lifetime = 9 })";

#[test]
fn an_instance_goes_when_it_has_finished() {
    let watch = "local it = dps.Spawn(puff) dps.On('update', function()
      if it and not dps.IsAlive(it) then it = print(('%.1f'):format(dps.GetTime()), dps.Count(puff)) end end)";
    prints("dps.Set(source, { bursts = { { 0.5, 9 } } })", watch, "1.5 0");
    prints("dps.Set(source, { rate = 60 }) dps.Duration(0.5)", watch, "1.5 0");
    prints("dps.After(1, function() dps.Burst(source, ps, 1) end)", watch, "2.0 0");
    prints("dps.On('update', function() end) dps.After(0.5, dps.Quit)", watch, "0.5 0");
    prints(
        "dps.Set(source, { rate = 60 })",
        &format!("{watch} dps.After(1, function() dps.Stop(it) end)"),
        "2.0 0",
    );
    prints("dps.Set(source, { rate = 60 })", watch, "");
}

#[test]
fn speed_and_density_are_factors() {
    prints(
        "dps.Set(source, { rate = 120, lifetime = 9 })",
        "local all = {} for i, change in ipairs { {}, { speed = 0.5 }, { speed = 2 }, { density = 0.25 }, { speed = 0 } } do
          all[i] = dps.Spawn(puff) dps.Set(all[i], change) end
        dps.After(61 / 60, function() for _, it in ipairs(all) do print(dps.Count(it)) end end)",
        "120 60 240 30 0",
    );
}

#[test]
fn objects_and_centres_follow_an_instance_and_gravity_does_not() {
    let ask = "dps.After(31 / 60, function() dps.Send(it, 'test:where') end)";
    let falls = format!("{ONE} dps.NewForceSet(fs) dps.NewGravity(0, -8, 0) dps.EndForceSet()");
    prints(
        &falls,
        &format!(
            "local it = dps.Spawn(puff, {{ position = {{ 7, 7, 7 }}, rotation = {{ 0, 0, -90 }} }}) {ask}"
        ),
        "2.00 -0.97 0.00",
    );
    let drawn = format!(
        "{ONE} dps.Set(source, {{ speed = 0 }}) dps.NewForceSet(fs) dps.NewRadial(0, 0, 0, 0, 1, 0, -8, 0) dps.EndForceSet()"
    );
    prints(
        &drawn,
        &format!(
            "local it = dps.Spawn(puff) dps.After(2 / 60, function() dps.MoveTo(it, 0, 0, 50) end) {ask}"
        ),
        "0.00 0.00 0.97",
    );
    prints(
        "dps.On('update', function() if dps.GetTime() == 1 then print(dps.GetOrigin()) end end)",
        "dps.MoveTo(dps.Spawn(puff, { position = { 1, 1, 1 }, scale = 2 }), 5, 1, 1)",
        "2.0 0.0 0.0",
    );
}

#[test]
fn an_environment_acts_in_the_spawner_s_coordinates() {
    let world = |objects: &str, options: &str| {
        format!(
            "local fs, os = dps.GenForceSet(), dps.GenObjectSet()
            dps.NewForceSet(fs) dps.NewGravity(0, -30, 0) dps.EndForceSet()
            dps.NewObjectSet(os) {objects} dps.EndObjectSet() dps.Environment(fs, os)
            local it = dps.Spawn(puff, {{ position = {{ 100, 3, 0 }}, {options} }})
            dps.After(3, function() dps.Send(it, 'test:where') end)"
        )
    };
    let floors = [
        "dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 1, 0, 0)",
        "for x = 0, 999 do dps.NewCube(x - 0.5, -1, -1, x + 0.5, 0, 1, dps.COLLIDE, 1, 0, 0) end",
        "dps.NewMeshShape(dps.NewMesh(function() dps.SolidCube(10) end), 100, -5, 0, dps.COLLIDE, 1, 0, 0)",
        "local lift = dps.NewDisc(100, -2, 0, 0, 1, 0, 0, 5, dps.COLLIDE, 1, 0, 0)
        dps.On('update', function() dps.MoveTo(lift, 100, math.min(0, dps.GetTime() - 2), 0) end)",
    ];
    for floor in floors {
        prints(ONE, &world(floor, ""), "0.00 -3.00 0.00");
        prints(ONE, &world(floor, "scale = 2"), "0.00 -1.50 0.00");
        prints(ONE, &world(floor, "rotation = { 180, 0, 0 }, space = dps.LOCAL"), "0.00 3.00 0.00");
    }
}

#[test]
fn events_go_both_ways_as_plain_data() {
    prints(
        "dps.On('start', function() dps.Instance().heard = 0 end)
        dps.On('test:ping', function(list, gap, n) local own = dps.Instance() own.heard = own.heard + 1
          dps.Emit('test:pong', math.type(list[1]), list.self == list, gap, n, own.heard) end)",
        "local a, b, list = dps.Spawn(puff), dps.Spawn(puff), { 1 } list.self = list
        dps.On('test:pong', function(who, ...) print(who == a, ...) end)
        for _, it in ipairs { a, a, b } do dps.Send(it, 'test:ping', list, nil, 2.0) end
        print((pcall(dps.Send, a, 'test:ping', print)))",
        "true integer true nil 2.0 1 true integer true nil 2.0 2 false integer true nil 2.0 1 false",
    );
}

#[test]
fn a_pooled_top_level_runs_once_and_each_instance_has_its_own_sets_and_uniforms() {
    let stage = Stage::with(
        "local puff = dps.LoadEffect('puff.lua', { word = 'top' }) local a, b = dps.Spawn(puff), dps.Spawn(puff)
        dps.Send(a, 'test:move') dps.After(0.1, function() dps.Send(a, 'test:where') dps.Send(b, 'test:where') end)",
    );
    let setup = "print(dps.Param('word', 'none'))
        local kernel = dps.BirthKernel(function(p, _, u) p.x = u.x end, { x = 1 }) dps.Recapture(source)
        dps.Set(source, { bursts = { { 0, 1 } } }) dps.On('test:move', function() dps.Set(kernel, { x = 5 }) end)";
    let places = "5.00 0.00 0.00 1.00 0.00 0.00";
    stage
        .write("puff.lua", puff("dps.Pooled()", setup))
        .run("sim effect.lua")
        .prints(&format!("top {places}"));
    stage
        .write("puff.lua", puff("", setup))
        .run("sim effect.lua")
        .prints(&format!("top top {places}"));
}

#[test]
fn an_instance_that_fails_loops_or_fills_the_memory_is_named_and_the_others_go_on() {
    for (body, cause) in [
        ("error('bro' .. 'ken')", "broken"),
        ("while true do end", "time limit"),
        (
            "local all = dps.Instance() while true do all[#all + 1] = ('x'):rep(1 << 20) end",
            "memory limit",
        ),
        (
            "dps.MaxParticles(ps, 1e8) dps.Set(source, { rate = 1e7, lifetime = 99 })",
            "memory limit",
        ),
    ] {
        both_ways(
            &format!("dps.Set(source, {{ rate = 60 }}) dps.On('test:go', function() {body} end)"),
            "local good, bad = dps.Spawn(puff), dps.Spawn(puff) dps.After(0.5, function() dps.Send(bad, 'test:go') end)
            dps.After(3, function() print(dps.IsAlive(bad), dps.Count(good) > 50) end)",
            |stage| {
                let run = stage.run("sim effect.lua --ticks 200 --time-limit 1 --memory-limit 64");
                run.ends(1, cause).prints("false true");
                assert_eq!(run.err.matches("an instance of 'puff.lua'").count(), 1, "{}", run.err);
            },
        );
    }
}

#[test]
fn mistakes_with_instances_are_named() {
    for (call, cause) in [
        ("dps.LoadEffect('nothing.lua')", "no such file"),
        ("dps.LoadEffect('firework')", "did you mean 'fireworks'"),
        ("dps.LoadEffect('../puff.lua')", "only files below"),
        ("dps.LoadEffect('fire', { heat = 1 })", "unknown parameter 'heat'"),
        ("dps.Spawn(dps.GenForceSet())", "a force set"),
        ("dps.Spawn(puff, { scale = 0 })", "scale"),
        ("dps.Spawn(puff, { position = { 0, 1 / 0, 0 } })", "position"),
        ("dps.Stop(puff)", "which is an effect"),
        ("local it = dps.Spawn(puff) dps.Remove(it) dps.MoveTo(it, 0, 0, 0)", "gone"),
        ("dps.Set(dps.Spawn(puff), { speed = -1 })", "speed"),
        ("dps.After(0, dps.Pooled)", "top level"),
        ("dps.Spawn(dps.LoadEffect('effect.lua'))", "effects within effects"),
    ] {
        both_ways("", call, |stage| _ = stage.run("sim effect.lua").ends(1, cause));
    }
    let stage = Stage::with(
        "local puff = dps.LoadEffect('puff.lua') for _ = 0, 100000 do dps.Spawn(puff) end",
    );
    stage
        .write("puff.lua", puff("dps.Pooled()", ""))
        .run("sim effect.lua --time-limit 60")
        .ends(1, "instances");
}

/// Each instance's rows of a dump, with no handles, in the order of spawning.
fn dumped(stage: &Stage, line: &str) -> Vec<Vec<String>> {
    stage.run(&format!("sim {line} --dump state.csv")).succeeds();
    let text = stage.read("state.csv");
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let is_spawner = line.starts_with("effect.lua");
    let instances = rows.chunk_by(|a, b| !is_spawner || a[20] == b[20]);
    instances
        .map(|rows| rows.iter().map(|row| row[..20].join(",").replace("-0.0,", "0.0,")).collect())
        .collect()
}

fn with_random_effect(spawner: &str) -> Stage {
    let stage = Stage::with(format!(
        "local effect = dps.LoadEffect('random.lua', {{ variant = dps.Param('variant', 1), pooled = dps.Param('pooled', true),
          unruly = dps.Param('unruly', false), apart = dps.Param('apart', false) }}) {spawner}"
    ));
    stage.write("random.lua", fs::read(project("tests/lua/random_effect.lua")).unwrap());
    stage
}

#[test]
fn an_instance_among_others_has_the_particles_that_it_has_alone_on_any_threads() {
    let stage = with_random_effect(
        "local n = 0 dps.Every(0, function() for _ = 1, n < 30 and 1 or 0 do dps.Spawn(effect, { seed = n }) n = n + 1 end end)
        for _ = 1, dps.Param('others', 0) do dps.Spawn(effect) end",
    );
    for variant in 1..=70 {
        let unpooled = variant > 40;
        let kind =
            format!("--set variant={variant} --set pooled={} --set unruly={unpooled}", !unpooled);
        let all = dumped(
            &stage,
            &format!(
                "effect.lua --ticks 70 {kind} --threads {} --set others={}",
                1 + variant % 3,
                if variant % 8 == 0 { 240 } else { 0 }
            ),
        );
        assert!(all.len() > 15);
        for seed in [0, 15, 29] {
            let alone =
                dumped(&stage, &format!("random.lua --ticks {} --seed {seed} {kind}", 69 - seed));
            assert!(
                alone.iter().all(|alone| all.contains(alone)),
                "variant {variant}, seed {seed}"
            );
        }
    }
}

#[test]
fn sharing_a_store_changes_no_particle_whatever_is_done_to_the_instances() {
    let stage = with_random_effect(
        "local all, fs, os = {}, dps.GenForceSet(), dps.GenObjectSet() dps.Environment(fs, os)
        local function any() return 4 * math.random() - 2 end
        local STEPS = {
          function(it) dps.MoveTo(it, any(), any(), any()) end, function(it) dps.MoveTo(it, any(), any(), any(), true) end,
          function(it) dps.TurnTo(it, 50 * any(), 0, 50 * any()) end, function(it) dps.Set(it, { density = 2.1 + any() }) end,
          function(it) dps.Set(it, { speed = 2 + any() }) end, function(it) dps.Send(it, 'test:burst') end, dps.Stop, dps.Remove,
          function(it) dps.Set(it, { mask = math.random(3) }) end,
        }
        dps.After(0.4, function() dps.NewForceSet(fs) dps.NewRandomAccel(1, 1, 1) dps.NewWind(1, 0, 0, 1) dps.EndForceSet() end)
        dps.After(0.5, function() dps.NewObjectSet(os) dps.NewPlane(0, -0.5, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.5, 0)
          local ball = dps.NewSphere(0, 0, 0, 0, 1, dps.COLLIDE, 0, 1, 0) dps.EndObjectSet()
          dps.After(0.3, function() dps.Every(0, function() dps.MoveTo(ball, dps.GetTime() - 0.8, 0, 0) end) end) end)
        dps.On('update', function()
          all[#all + 1] = dps.Spawn(effect, { position = { any(), 0, 0 }, rotation = { 0, 0, #all % 2 * 40 }, scale = #all % 5 // 4 + 1,
            space = #all % 7 == 3 and dps.LOCAL or dps.WORLD })
          local it = all[math.random(#all)]
          if dps.IsAlive(it) then STEPS[math.random(#STEPS)](it) end
        end)",
    );
    let run = |variant: u32, kind: &str| {
        dumped(
            &stage,
            &format!(
                "effect.lua --ticks {} --seed {variant} --set variant={variant} {kind}",
                60 + variant
            ),
        )
    };
    for variant in 1..=40 {
        let apart = run(variant, "--set apart=true");
        assert!(
            apart.len() > 15 && apart == run(variant, "--set pooled=true"),
            "variant {variant}"
        );
    }
    for variant in 41..=60 {
        let unruly = "--set pooled=false --set unruly=true";
        assert!(
            run(variant, unruly) == run(variant, &format!("{unruly} --set apart=true")),
            "unruly {variant}"
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_instance_is_drawn_where_it_is_on_its_spawner_s_stage() {
    let spawner = "dps.Ortho(10)
        dps.Spawn(puff, { position = { -3, 3, 0 } }) dps.Spawn(puff, { position = { 3, 3, 0 }, scale = 4 })
        dps.Set(dps.Spawn(puff), { visible = false })
        local left, carried = dps.Spawn(puff, { position = { -3, -1, 0 } }), dps.Spawn(puff, { position = { -3, -3, 0 }, space = dps.LOCAL })
        dps.After(0.2, function() dps.MoveTo(left, 3, -1, 0) dps.MoveTo(carried, 3, -3, 0) end)";
    both_ways(
        "dps.Set(source, { bursts = { { 0, 1 } } }) dps.ClearColor(1, 0, 0) dps.Ortho(1)",
        spawner,
        |stage| {
            let picture = stage.render("--at 0.5");
            let places =
                [(20, 20), (27, 20), (87, 20), (50, 50), (20, 60), (80, 60), (20, 80), (80, 80)];
            assert_near(
                places.map(|(x, y)| rgb(&picture, x, y)[0]),
                [255, 0, 255, 0, 255, 0, 0, 255],
                0,
            );
        },
    );
}

#[test]
fn births_turn_with_their_instance() {
    let spawner = "local it = dps.Spawn(puff, { rotation = { 0, 0, -90 } }) dps.After(0.51, function() dps.Send(it, 'test:where') end)";
    for state in
        ["dps.Velocity3f(0, 4, 0)", "dps.BirthKernel(function(p) p.vy = 4 + p.origin.x end)"]
    {
        prints(
            &format!(
                "{state} dps.Recapture(source) dps.Set(source, {{ bursts = {{ {{ 0, 1 }} }} }})"
            ),
            spawner,
            "2.00 0.00 0.00",
        );
    }
    prints(
        "dps.Sprite(dps.FREE) dps.Rotation3f(0, 0, 10) dps.Recapture(source) dps.Set(source, { bursts = { { 0, 1 } } })
        dps.After(0.5, function() for p in dps.Each(ps) do print(('%.0f'):format(dps.Get(p).rotation)) end end)",
        "dps.Spawn(puff, { rotation = { 0, 0, 30 } })",
        "40",
    );
}

#[test]
fn each_birth_is_kept_by_the_chance_that_density_gives() {
    for setup in [
        "dps.Set(source, { bursts = { { 0, 1 } } })",
        "dps.After(0, function() dps.Burst(source, ps, 1) end)",
    ] {
        // Four standard deviations of 1,000 tries at 0.4 are 62.
        prints(
            setup,
            "for _ = 1, 1000 do dps.Set(dps.Spawn(puff), { density = 0.4 }) end
            dps.After(0.5, function() print(math.abs(dps.Count(puff) - 400) < 62) end)",
            "true",
        );
    }
}

#[test]
fn a_slowed_instance_follows_its_true_path_and_is_pushed_between_its_ticks() {
    prints(
        "dps.Set(source, { rate = 30, inherit = 1 })
        dps.After(1.5, function() for p in dps.Each(ps) do assert(math.abs(dps.Get(p).velocity[1] - 6 / 0.7) < 1e-3) end print(dps.Count(ps)) end)",
        "local it = dps.Spawn(puff) dps.Set(it, { speed = 0.7 }) dps.On('update', function() dps.MoveTo(it, 6 * dps.GetTime(), 0, 0) end)",
        "30",
    );
    prints(
        "dps.Set(source, { bursts = { { 0, 1 } } })",
        "local level = dps.GenObjectSet()
        dps.NewObjectSet(level) local wall = dps.NewPlane(-1, 0, 0, 1, 0, 0, dps.COLLIDE, 0, 0, 0) dps.EndObjectSet()
        dps.Environment(nil, level) local it = dps.Spawn(puff) dps.After(0.1, function() dps.Set(it, { speed = 0 }) end)
        dps.On('update', function() dps.MoveTo(wall, math.min(2 * dps.GetTime() - 1, 3), 0, 0) end)
        dps.After(3, function() dps.Send(it, 'test:where') end)",
        "3.00 0.00 0.00",
    );
}

#[test]
fn one_that_draws_or_shines_lasts_for_its_duration_and_one_that_is_kept_until_it_is_stopped() {
    let watch = |options: &str| {
        format!(
            "local it = dps.Spawn(puff, {{ {options} }}) dps.After(3, function() return it and dps.Stop(it) end)
            dps.On('update', function() if it and not dps.IsAlive(it) then it = print(('%.1f'):format(dps.GetTime())) end end)"
        )
    };
    prints("dps.Duration(2) dps.On('draw', function() end)", &watch(""), "2.0");
    prints("dps.Duration(2) dps.NewLight(0, 0, 0, 1, 1, 1, 5)", &watch(""), "2.0");
    prints("dps.Duration(2)", &watch(""), "0.0");
    prints("", &watch("keep = true"), "3.0");
}

#[test]
fn an_oversize_burst_takes_out_only_the_instance_that_has_it() {
    both_ways(
        "dps.MaxParticles(ps, 5e7) dps.Set(source, { rate = 60 }) dps.On('test:big', function() dps.Set(source, { bursts = { { 0.3, 4e7 } } }) end)",
        "local all = {} for i = 1, 9 do all[i] = dps.Spawn(puff) end dps.Send(all[4], 'test:big')
        dps.After(0.51, function() print(dps.Count(puff), dps.Count(all[3]), dps.Count(all[5])) end)",
        |stage| _ = stage.run("sim effect.lua --ticks 40 --memory-limit 64").ends(1, "memory limit").prints("8 30 30"),
    );
}

#[test]
fn an_environment_s_turbulence_keeps_its_own_time_in_an_instance_that_loops() {
    let spawner = "local fs = dps.GenForceSet() dps.NewForceSet(fs) dps.NewTurbulence(9, 1) dps.EndForceSet() dps.Environment(fs)
        dps.Spawn(puff, { seed = 1 })";
    let [plain, looping] = ["", "dps.Loop(0.25)"].map(|setup| {
        let stage = Stage::with(format!("local puff = dps.LoadEffect('puff.lua') {spawner}"));
        stage.write(
            "puff.lua",
            puff("", &format!("{setup} dps.After(0, function() dps.Burst(source, ps, 1) end)")),
        );
        dumped(&stage, "effect.lua --ticks 50")
    });
    assert!(plain.len() == 1 && plain == looping);
}

#[test]
fn a_dump_has_the_attributes_that_only_an_instance_has() {
    let setup =
        "dps.Attribute('heat', 3) dps.Recapture(source) dps.Set(source, { bursts = { { 0, 1 } } })";
    both_ways(setup, "dps.Spawn(puff)", |stage| {
        stage.run("sim effect.lua --ticks 5 --dump state.csv").succeeds();
        let last: Vec<_> = stage
            .read("state.csv")
            .lines()
            .map(|line| line.rsplit(',').next().unwrap().to_owned())
            .collect();
        assert_eq!(last, ["heat", "3.0"]);
    });
}

#[test]
fn what_an_unpooled_top_level_computes_is_made_once_unless_that_would_show() {
    let mesh = |body: &str| {
        format!("dps.NewMesh(function() {body} for _ = 1, 200 do dps.SolidSphere(1) end end)")
    };
    let spawner = "for _ = 1, 20 do dps.Spawn(puff) end";
    // Twenty of these meshes, or of these textures, would not fit.
    for made in [
        mesh(""),
        "dps.NewTexture(512, 512, function(u, v) return u, v, dps.kernel.noise(u, v, 0), 1 end)"
            .into(),
    ] {
        both_ways(&made, spawner, |stage| {
            _ = stage.run("sim effect.lua --ticks 2 --memory-limit 20").succeeds()
        });
    }
    let small = |body: &str| format!("dps.NewMesh(function() {body} dps.SolidCube(1) end)");
    for (setup, distinct) in [
        (format!("local list = {{}} {} print(#list)", small("list[1] = 1")), 1),
        (format!("{} print(1)", small("print(0)")), 2),
        ("local x = math.random() print(dps.GetPixel(dps.NewTexture(1, 1, function() return x, x, x, 1 end), 0, 0))".into(), 3),
    ] {
        let stage = Stage::with("local puff = dps.LoadEffect('puff.lua') for _ = 1, 3 do dps.Spawn(puff) end");
        let run = stage.write("puff.lua", puff("", &setup)).run("sim effect.lua --ticks 2");
        let lines: Vec<_> = run.succeeds().out.lines().collect();
        assert_eq!((lines.len() % 3, std::collections::BTreeSet::from_iter(&lines).len()), (0, distinct), "{lines:?}");
    }
}

#[test]
fn an_unpooled_top_level_s_kernels_are_traced_once_and_keep_uniforms_of_their_own() {
    // A trace leaves garbage, which `collectgarbage` can see. The ballast puts off the next collection.
    let setup = "local ballast = ('x'):rep(9e6) collectgarbage() local before = collectgarbage('count')
        local kernel = dps.BirthKernel(function(p, _, u) for _ = 1, 5000 do p.y = p.y * 0.5 end p.x = u.x end, { x = 1 })
        print(collectgarbage('count') - before > 100) dps.Recapture(source)
        dps.Set(source, { bursts = { { 0, 1 } } }) dps.On('test:move', function() dps.Set(kernel, { x = 5 }) end)";
    let stage = Stage::with(
        "local puff = dps.LoadEffect('puff.lua') local a, b = dps.Spawn(puff), dps.Spawn(puff)
        dps.Send(a, 'test:move') dps.After(0.1, function() dps.Send(a, 'test:where') dps.Send(b, 'test:where') end)",
    );
    let run = stage.write("puff.lua", puff("", setup)).run("sim effect.lua");
    run.prints("true false 5.00 0.00 0.00 1.00 0.00 0.00");
}

#[test]
fn an_unpooled_instance_s_callbacks_are_its_own_and_outlast_the_first_instance() {
    // Each burst of timers makes the state look for functions that nothing needs any more.
    let setup = "local name dps.On('test:name', function(given) name = given end)
        dps.DieFunc(function() print(name) end) dps.Recapture(source) dps.LoadDefaults()
        dps.Set(source, { bursts = { { 0, 1 } } })
        dps.After(0.5, function() for _ = 1, 300 do dps.After(0, function() end) end collectgarbage() end)";
    let stage = Stage::with(
        "local puff = dps.LoadEffect('puff.lua')
        for name in ('abc'):gmatch('.') do
          local instance = dps.Spawn(puff) dps.Send(instance, 'test:name', name)
          if name == 'a' then dps.After(0.1, function() dps.Remove(instance) end) end
        end",
    );
    stage.write("puff.lua", puff("", setup)).run("sim effect.lua --ticks 90").prints("b c");
}
