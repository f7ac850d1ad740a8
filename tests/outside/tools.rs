//! Loops, parameters that are tables, `inspect`, packs, and what `mod.toml` can ask for.

use serde_json::{Value, json};

use crate::packing::zip_of;
use crate::stage::{SET, Stage, coarsely, distance, project};

fn inspected(stage: &Stage, arguments: &str) -> Value {
    serde_json::from_str(&stage.run(&format!("inspect {arguments} --json")).succeeds().out).unwrap()
}

/// One column of a dump.
fn dumped(stage: &Stage, arguments: &str, column: &str) -> Vec<f32> {
    stage.run(&format!("sim {arguments} --dump a.csv")).succeeds();
    let text = stage.read("a.csv");
    let index = text.lines().next().unwrap().split(',').position(|name| name == column).unwrap();
    text.lines().skip(1).map(|row| row.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

fn is_same(a: &[f32], b: &[f32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3)
}

#[test]
fn a_loop_repeats_its_births_callbacks_random_numbers_and_noise() {
    let stage = Stage::with(format!("{SET} dps.Loop(1.5) dps.Lifetimef(0.7, 0.1) local dust = dps.GenParticleSystem()
        dps.NewForceSet(fs) dps.NewTurbulence(9, 2, 1.3) dps.NewRandomAccel(3, 3, 3) dps.EndForceSet()
        dps.NewObjectSet(os)
          dps.DieFunc(function() dps.Lifetimef(0.5, 0.1) dps.Velocity3f(math.random(), 0, 0) dps.NewParticleSystem(dust) dps.NewParticle() dps.EndParticleSystem() end)
          dps.Set(dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 33.3, 2, 1), {{ bursts = {{ {{ 0.2, 7 }} }} }})
        dps.EndObjectSet() dps.Play(dust, fs)"));
    let places = |ticks: u32| dumped(&stage, &format!("effect.lua --ticks {ticks}"), "x");
    let first = places(290);
    assert!(
        first.len() > 30
            && is_same(&first, &places(380))
            && is_same(&first, &places(9290))
            && !is_same(&first, &places(335))
    );
}

#[test]
fn an_instance_with_a_loop_goes_on() {
    let stage = Stage::with(
        "local it = dps.Spawn(dps.LoadEffect('a.lua')) dps.After(3, function() print(dps.Count(it)) end)",
    );
    stage.write("a.lua", format!("{SET} dps.Pooled() dps.Loop(0.5) dps.Lifetimef(0.25) dps.NewObjectSet(os) dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 40, 0, 0) dps.EndObjectSet()"));
    assert!(["10\n", "11\n"].contains(&&*stage.run("sim effect.lua").succeeds().out));
}

#[test]
#[ignore = "needs OpenGL"]
fn the_bundled_loops_close_and_are_exported_with_no_fade() {
    let stage = Stage::with("");
    for (name, period) in [("aura", 8.0), ("campfire", 6.0)] {
        let at = |seconds: f64| {
            stage.run(&format!("export {name} --at {seconds} --size 96x54 -o a.png")).succeeds();
            stage.picture("a.png")
        };
        stage.run(&format!("export {name} --loop --fps 1 --size 96x54 -o loop%d.png")).succeeds();
        let first = at(period + 1.0);
        assert!(
            distance(&first, &at(2.0 * period + 1.0)) < 0.1
                && distance(&first, &stage.picture("loop1.png")) < 0.1
                && distance(&first, &at(period + 2.0)) > 0.3,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sheet_has_the_columns_and_the_padding_that_are_asked_for() {
    let stage = Stage::with("dps.ClearColor(1, 1, 1)");
    stage
        .run("export effect.lua -o s.png --sheet --size 4x3 --to 1 --fps 5 --columns 2 --padding 1")
        .succeeds();
    let sheet = stage.picture("s.png");
    let index = serde_json::from_str::<Value>(&stage.read("s.json")).unwrap();
    assert_eq!(sheet.dimensions(), (9, 11));
    assert!(
        sheet
            .enumerate_pixels()
            .all(|(x, y, pixel)| (pixel[0] == 255) == (x != 4 && y % 4 != 3 && (x < 4 || y < 8)))
    );
    assert_eq!(
        index["frames"][index["animations"]["s"][3].as_str().unwrap()]["frame"],
        json!({ "x": 5, "y": 4, "w": 4, "h": 3 })
    );
}

#[test]
fn curves_gradients_and_vectors_are_set_as_lua_writes_them() {
    let stage = Stage::with(
        "local c = dps.Param('c', { 1, 0 }, { kind = 'curve', max = 5 }) dps.SizeOverLife(c)
        local g = dps.Param('g', { '#ffffff' }, { kind = 'gradient' }) dps.ColorOverLife(g)
        print(#c, c[#c], g[1], table.unpack(dps.Param('v', { 0, -1, 0 }, { kind = 'vector' })))",
    );
    assert_eq!(
        stage
            .run("sim effect.lua --set c={1,2,3} --set g={'#ff0000',{0,0,2}} --set v=-1,2.5,3")
            .succeeds()
            .out,
        "3\t3\t#ff0000\t-1.0\t2.5\t3.0\n"
    );
    for wrong in [
        "c={6}",
        "c={}",
        "c={{1,1},{0,1}}",
        "c={{0,1,'fast'}}",
        "c=os.exit()",
        "g={1,0}",
        "v={1,2}",
    ] {
        assert!(
            stage.run(&format!("sim effect.lua --set {wrong}")).ends(2, "").err.contains(" a "),
            "{wrong}"
        );
    }
    stage.write("outer.lua", "dps.Spawn(dps.LoadEffect('effect.lua', { c = { 4 }, g = { '#000000' }, v = { -2, 0, 0 } }))");
    assert_eq!(stage.run("sim outer.lua").succeeds().out, "1\t4\t#000000\t-2.0\t0.0\t0.0\n");
}

#[test]
fn inspect_shows_that_every_bundled_effect_names_its_sets_and_sources() {
    let stage = Stage::with("");
    let mut unnamed = Vec::new();
    for name in dps::Script::bundled_names() {
        let found = inspected(&stage, &format!("{} --time-limit 0", coarsely(name)));
        for set in found["sets"].as_array().unwrap() {
            let sources = set["members"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|member| member["kind"].as_str().unwrap().ends_with("source"));
            unnamed.extend(
                sources
                    .chain([set])
                    .filter(|it| it["name"].is_null())
                    .map(|it| format!("{name}: {} {}", it["kind"], it["handle"])),
            );
        }
    }
    assert_eq!(unnamed, [""; 0]);
}

#[test]
fn inspect_lists_events_tables_files_and_mods_and_keeps_text_as_text() {
    let stage = Stage::with(
        "print('noise') require('lib.a') dps.Name({ 1, print, x = '\\27' }, 'odd\\27') dps.Every(4, function() dps.Emit('a:b', 1.5, 'x') end)",
    );
    stage.write("lib/a.lua", "");
    stage.write("mods/m/mod.toml", "version = 1.5");
    stage.write("mods/m/init.lua", "");
    let found = inspected(&stage, "effect.lua");
    assert_eq!(found["events"], json!({ "a:b": { "count": 2, "arguments": ["1.5", "\"x\""] } }));
    assert_eq!(found["names"]["odd\x1b"]["contents"], "{ 1, function, x = \"\\u{1b}\" }");
    assert_eq!(
        (&found["files"][1], &found["mods"]["m"]["version"]),
        (&json!("lib/a.lua"), &json!("1.5"))
    );
    let text = stage.run("inspect effect.lua").succeeds().out.clone();
    assert!(text.contains("a:b") && !text.contains('\x1b') && !text.contains("noise"), "{text}");
}

#[test]
fn a_pack_works_wherever_its_script_or_mod_does() {
    let stage = Stage::with("");
    stage.write(
        "show/effect.lua",
        "print(require('lib.word'), dofile('art/' .. dps.Param('art', 'a') .. '.lua'))
        dps.After(9, function() print((require('late'))) end)",
    );
    for (file, word) in [
        ("lib/word", "word"),
        ("art/a", "a"),
        ("art/b", "b"),
        ("late", "late"),
        ("private", "private"),
    ] {
        stage.write(&format!("show/{file}.lua"), format!("return '{word}'"));
    }
    stage.write("show/mods/own.lua", "print('own')");
    stage.write("hello/init.lua", "print(dofile('text/h' .. 'i.lua'))");
    stage.write("hello/text/hi.lua", "return 'hi'");
    assert!(
        !stage.run("pack show -o a.zip --exclude private.lua").succeeds().err.contains("private")
    );
    stage.run("pack hello -o mods/download.zip").succeeds();
    stage.run("pack a.zip -o b.zip --without hello").succeeds();
    ["show", "hello"]
        .iter()
        .for_each(|folder| std::fs::remove_dir_all(stage.path(folder)).unwrap());
    assert_eq!(stage.run("sim a.zip --set art=b").succeeds().out, "hi\nown\nword\tb\nlate\n");
    assert_eq!(
        stage.run("sim b.zip --without hello --without own").succeeds().out,
        "word\ta\nlate\n"
    );
    stage.write("effect.lua", "dps.Spawn(dps.LoadEffect('a.zip'))");
    assert_eq!(stage.run("sim effect.lua").succeeds().out, "hi\nown\nword\ta\nlate\n");
    // One that has been unpacked beside its zip is not there twice.
    stage.write("mods/hello/init.lua", "print('loose')");
    assert_eq!(stage.run("sim effect.lua --ticks 1").succeeds().out, "loose\nown\nword\ta\n");
    assert!(
        stage.run("sim effect.lua --without helo").ends(2, "").err.contains("did you mean 'hello'")
    );
    assert!(
        dps::Effect::spawn(
            &dps::Script::load(stage.path("b.zip")).unwrap(),
            crate::embedding::listening().0
        )
        .is_ok()
    );
}

#[test]
fn packs_of_format_1_and_zips_made_by_hand_open_and_bad_ones_are_refused_by_name() {
    let stage = Stage::with("");
    let code = &b"print((require('Lib.a')))"[..];
    let good = zip_of(&[
        ("pack.toml", b"format = 1\nname = \"x\"\nmain = \"b.lua\"\n"),
        ("b.lua", code),
        ("c.lua", b""),
        ("lib/a.lua", b"return 1"),
    ]);
    for zip in [
        good.clone(),
        zip_of(&[
            ("My Show\\fire.lua", code),
            ("My Show\\lib\\a.lua", b"return 1"),
            ("__MACOSX/._x", b""),
        ]),
    ] {
        stage.write("a.ZIP", zip);
        assert_eq!(stage.run("sim a.ZIP").succeeds().out, "1\n");
    }
    let mut flipped = good.clone();
    flipped[45] ^= 0xff;
    let bad = [
        (
            zip_of(&[("effect.lua", b""), ("../x.lua", b"")]),
            "'../x.lua' is a link, or leads outside",
        ),
        (zip_of(&[("effect.lua", b""), ("C:\\x.lua", b"")]), "leads outside"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (flipped, "damaged"),
        (zip_of(&[("effect.lua", &vec![b' '; 20 << 20])]), "unpacks to 20 MiB"),
        (zip_of(&[("pack.toml", b"format = 2")]), "update dps"),
        (zip_of(&[("pack.toml", b"main = ''")]), "pack.toml: its main is ''"),
    ];
    for (zip, cause) in bad {
        stage.write("bad.zip", &zip);
        stage.write("mods/bad.zip", &zip);
        for script in ["bad.zip", "effect.lua"] {
            let err = stage.run(&format!("sim {script} --memory-limit 16")).ends(1, "").err.clone();
            assert!(err.contains("bad.zip") && err.contains(cause), "{err}");
        }
    }
}

#[test]
fn a_mod_asks_for_versions_and_for_effects() {
    let stage = Stage::with("dps.Spawn(dps.LoadEffect('inner.lua'))");
    stage.write("inner.lua", "print('inner')");
    let mods = [
        ("base 2", "version = '1.3'"),
        ("fits", "depends = ['base 2']"),
        ("lib", "version = '1.3'"),
        ("new", "depends = ['lib >= 1.2']\neffects = ['Effect']"),
        ("other", "effects = ['fire']"),
        ("other-too", "depends = ['other']"),
        ("within", "effects = ['inner']"),
    ];
    for (name, manifest) in mods {
        stage.write(&format!("mods/{name}/mod.toml"), manifest);
        stage.write(&format!("mods/{name}/init.lua"), format!("print('{name}')"));
    }
    assert_eq!(
        stage.run("sim effect.lua").succeeds().out,
        "base 2\nfits\nlib\nnew\nwithin\ninner\n"
    );
    assert!(!stage.run("sim effect.lua --without lib").succeeds().out.contains("new"));
    stage.write("mods/lib/mod.toml", "version = '1.1'");
    assert!(
        stage
            .run("sim effect.lua")
            .ends(1, "")
            .err
            .contains("it needs 'lib' >= 1.2, and the version that is installed is 1.1")
    );
}

#[test]
fn a_mod_that_fails_while_it_loads_leaves_no_change_behind() {
    let stage = Stage::with(format!("{SET} dps.NewForceSet(fs) local g = dps.NewGravity(0, -1, 0) dps.EndForceSet() dps.Name(g, 'g') print('top')
        dps.On('start', function() print(dps.IsAlive(g)) end)"));
    stage.write("mods/bad.lua", "dps.Param('own', 1) print('bad') dps.On('loaded', function() dps.Remove(dps.Find('g')) error('halfway') end)");
    stage.write("mods/good.lua", "print('good')");
    let done = stage.run("sim effect.lua --set own=2");
    done.ends(1, "bad.lua:1");
    assert_eq!((&*done.out, done.err.matches("halfway").count()), ("bad\ngood\ntop\ntrue\n", 1));
}

#[test]
fn package_has_preload_and_loaded_and_each_mod_has_its_own() {
    let stage = Stage::with("package.preload.a = function() return {} end local a = require('a') package.loaded.a = nil
        local count = 0 for _ in pairs(package) do count = count + 1 end print(a ~= require('a'), package.loaded.b, count)");
    stage.write("mods/m.lua", "package.loaded.b = 1 print((require('b')))");
    assert_eq!(stage.run("sim effect.lua").succeeds().out, "1\ntrue\tnil\t2\n");
}

#[test]
fn the_example_mods_keep_any_effect_s_motion_and_add_a_shell() {
    let stage = Stage::with("");
    for file in ["frost/init.lua", "heart/init.lua", "heart/mod.toml"] {
        stage.write(
            &format!("extra/{file}"),
            std::fs::read(project(&format!("examples/mods/{file}"))).unwrap(),
        );
    }
    for name in ["fire", "rain", "explosion", "confetti"] {
        let [own, changed] = ["", " --mods extra"].map(|mods| {
            ["y", "r"].map(|column| dumped(&stage, &format!("{name} --ticks 30{mods}"), column))
        });
        assert!(is_same(&own[0], &changed[0]) && !is_same(&own[1], &changed[1]), "{name}");
    }
    assert!(
        inspected(&stage, "fireworks --mods extra")["events"]["heart:shell"]["count"].as_u64()
            > Some(1)
    );
}
