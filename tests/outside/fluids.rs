//! Gases and surfaces as they are drawn, played and exported. `tests/lua/fluids.lua` has their physics.

use dps::frame::{Blend, DrawList, Frame};
use dps::glam::Vec3;
use dps::{Effect, Options, Scene, Script, Start};
use exr::prelude::read_first_rgba_layer_from_file;

use crate::pictures::{draw, rgb};
use crate::stage::{SET, Stage, assert_near, sim};

/// Black smoke, 2 deep, before white. It lets 1/e of the light through.
const SLAB: &str = "dps.ClearColor(1, 1, 1) dps.Ambient(1, 1, 1)
    local gas = dps.NewGas(-3, -3, -1, 3, 3, 1, 12, { color = { 0, 0, 0 }, opacity = 0.5, detail = 0 })
    dps.Fill(gas, function() return 0, 0, 0, 1 end)
    dps.On('draw', function() dps.DrawGas(gas) end)";

/// A sheet of balls, which a shadowless sun lights from the front.
const SHEET: &str = "dps.Sprite(dps.SURFACE) dps.Sizef(1) dps.Sun(0, 0, -1, 1, 1, 1)
    local function sheet(z) for x = -3, 3, 0.5 do for y = -3, 3, 0.5 do put(x, y, z) end end end";

const FIRE: &str = "local gas = dps.NewGas(-1, 0, -1, 1, 2, 1, 8, { fading = 4 })
    dps.NewObjectSet(dps.GenObjectSet()) local ball = dps.NewSphere(0, 0.5, 0, 0, 0.4, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()
    dps.Set(ball, { stop = 0.5 }) dps.Feed(gas, ball, { fuel = 6 }) dps.Play(gas)";

fn middle(source: &str) -> [u8; 3] {
    rgb(&draw(source, 0.0), 50, 50)
}

#[test]
#[ignore = "needs OpenGL"]
fn smoke_absorbs_by_its_depth_from_outside_and_from_within() {
    assert_near(middle(SLAB), [94; 3], 2);
    assert_near(middle(&format!("{SLAB} dps.LookAt(0, 0, 0.1, 0, 0, -1)")), [155; 3], 2);
    assert_near(middle(&format!("{SLAB} dps.Perspective(40)")), [94; 3], 2);
    let flat = SLAB.replace("-1, 3, 3, 1,", "0, 3, 3, 0,");
    assert_near(middle(&flat), [155; 3], 2);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_gas_is_cut_by_solids_and_sorts_with_sprites() {
    assert_near(
        middle(&format!("{SLAB} dps.On('draw', function() dps.SolidRing(0, 1) end)")),
        [155; 3],
        2,
    );
    for (z, left) in [(2.0, 255), (0.0, 155), (-2.0, 94)] {
        let sprite =
            format!("dps.Texture(dps.SQUARE) dps.Color3f(1, 0, 0) dps.Sizef(1) put(0, 0, {z})");
        assert_near(middle(&format!("{SLAB} {sprite}")), [left, 0, 0], 6);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn flames_give_light_by_their_length_and_to_their_surroundings() {
    let flame = "dps.Ambient(0, 0, 0)
        local gas = dps.NewGas(-1, -1, -1, 1, 1, 1, 8, { detail = 0, flame = { { 0, 0, 0 }, { 0.8, 0.4, 0 } } })
        dps.Fill(gas, function() return 0, 0, 0, 0, 0.5 end)
        dps.On('draw', function() dps.DrawGas(gas) dps.Translatef(0, 0, -1.5) dps.SolidRing(1.5, 4) end)";
    assert_near(middle(flame), [204, 102, 0], 3);
    let wall = |source: &str| rgb(&draw(source, 0.0), 70, 50);
    assert!(wall(flame)[0] > 40);
    assert_eq!(wall(&format!("{flame} dps.Set(gas, {{ light = 0 }})")), [0; 3]);
}

#[test]
#[ignore = "needs OpenGL"]
fn smoke_shades_itself_and_what_lies_beyond_it() {
    let picture = draw(
        "dps.Sun(1, 0, -0.2, 1, 1, 1) dps.Shadows(true)
        local gas = dps.NewGas(-4, -1, 0, -2, 1, 1, 16, { detail = 0, color = { 1, 1, 1 } })
        dps.Fill(gas, function() return 0, 0, 0, 1 end)
        dps.On('draw', function() dps.DrawGas(gas) dps.SolidRing(0, 9) end)",
        0.0,
    );
    let [sunny, shady, shadow, open] =
        [(12, 50), (28, 50), (50, 50), (50, 20)].map(|(x, y)| rgb(&picture, x, y)[0]);
    assert!(sunny > 2 * shady && open > 2 * shadow, "{sunny} {shady} {shadow} {open}");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_surface_is_smooth_and_deepens_with_its_thickness() {
    let picture = draw(&format!("{SHEET} sheet(0)"), 0.0);
    assert!((35..65).all(|at| rgb(&picture, at, 99 - at)[0] > 245));
    let [thin, thick] = ["sheet(0)", "sheet(0) sheet(-0.5) sheet(-1)"]
        .map(|sheets| middle(&format!("{SHEET} dps.Color4f(1, 1, 1, 0.2) {sheets}"))[0]);
    assert!(thin > 51 && thick > thin + 20 && thick < 200, "{thin} {thick}");
    let hidden = format!(
        "{SHEET} sheet(-1) dps.On('draw', function() dps.LoadDefaults() dps.Color3f(1, 0, 0) dps.SolidRing(0, 1) end)"
    );
    assert_near(middle(&hidden), [255, 0, 0], 2);
}

#[test]
fn a_draw_list_has_a_gas_as_one_picture() {
    let effect =
        &mut Effect::spawn(&Script::from_source("slab.lua", SLAB), Options::default()).unwrap();
    let mut frame = Frame::default();
    effect.record(&mut frame).unwrap();
    let mut list = DrawList::default();
    list.build(&frame, &frame.stage.camera.view(1.0), 200);
    assert_eq!(
        Vec::from_iter(list.commands.iter().map(|command| command.blend)),
        [Blend::Premultiplied]
    );
    let off_center =
        |vertex: &&dps::frame::DrawVertex| Vec3::from(vertex.position).length().to_bits();
    let alpha = list.vertices.iter().min_by_key(off_center).unwrap().color[3];
    assert!((alpha - 0.632).abs() < 0.01, "{alpha}");
}

#[test]
fn an_instance_lasts_until_its_smoke_has_gone() {
    let mut scene = Scene::new(Options::default()).unwrap();
    let effect =
        scene.load(&Script::from_source("fire.lua", &format!("dps.Pooled() {FIRE}")), &[]).unwrap();
    let ids =
        [Vec3::ZERO, Vec3::X * 50.0].map(|place| scene.play(effect, Start::at(place)).unwrap());
    let ticks =
        (0..2000).take_while(|_| scene.tick().is_ok() && scene.instance(ids[0]).is_some()).count();
    assert!((90..600).contains(&ticks) && scene.instance(ids[1]).is_none(), "{ticks}");
}

#[test]
fn limits_stop_a_fluid_that_is_too_large() {
    sim("dps.NewGas(0, 0, 0, 1, 1, 1, 512)", "--ticks 0").ends(1, "memory");
    let pile = format!(
        "{SET} local fs = dps.GenForceSet() dps.NewForceSet(fs) dps.NewLiquid(1) dps.EndForceSet()
        local pile = dps.GenParticleSystem() dps.NewParticleSystem(pile) dps.NewParticles(200000) dps.EndParticleSystem()
        dps.TimeIncrementf(100) dps.Play(pile, fs)"
    );
    sim(pile, "--ticks 1 --time-limit 0.3").ends(1, "time limit");
    let thick = "local gas = dps.NewGas(0, 0, 0, 1, 1, 1, 64, { viscosity = 1e9 }) dps.TimeIncrementf(100) dps.Play(gas)";
    sim(thick, "--ticks 1 --time-limit 0.3").ends(1, "time limit");
}

/// The middle pixel of a file that is 40 wide and high.
fn floats(stage: &Stage, name: &str) -> [f32; 4] {
    let keep = |kept: &mut [f32; 4], at: exr::math::Vec2<usize>, pixel: (f32, f32, f32, f32)| {
        if (at.0, at.1) == (20, 20) {
            *kept = pixel.into();
        }
    };
    read_first_rgba_layer_from_file(stage.path(name), |_, _| [0.0; 4], keep)
        .unwrap()
        .layer_data
        .channel_data
        .pixels
}

#[test]
#[ignore = "needs OpenGL"]
fn an_exr_has_linear_light_and_passes_have_their_units() {
    let stage = Stage::with(format!(
        "{SET} dps.Linear(true) dps.ToneMap(dps.FILMIC) dps.Texture(dps.SQUARE) dps.Sizef(9) dps.Color4f(4, 2, 0, 0.5)
        dps.Velocity3f(3, -6, 0) put(0, 0, 2)"
    ));
    let options = "--size 40x40 --transparent --pass normal,motion,depth,emission";
    stage.run(&format!("export effect.lua -o x.exr --at 0 {options}")).succeeds();
    for (name, want, within) in [
        ("x.exr", [2.0, 0.428, 0.0, 0.5], 0.01),
        ("x_emission.exr", [2.0, 0.428, 0.0, 1.0], 0.01),
        ("x_normal.exr", [0.5, 0.5, 1.0, 1.0], 0.02),
        ("x_motion.exr", [0.01, -0.02, 0.0, 1.0], 1e-4),
        ("x_depth.exr", [8.0, 8.0, 8.0, 1.0], 0.01),
    ] {
        let got = floats(&stage, name);
        assert!(
            got.iter().zip(want).all(|(got, want)| (got - want).abs() <= within),
            "{name}: {got:?}"
        );
    }

    stage.run(&format!("export effect.lua -o y.png --sheet --to 0.1 {options}")).succeeds();
    let index: serde_json::Value = serde_json::from_str(&stage.read("y.json")).unwrap();
    assert!((index["meta"]["motion_scale"].as_f64().unwrap() - 0.02).abs() < 1e-4, "{index}");
    assert_near(rgb(&stage.picture("y_motion.png"), 20, 20), [191, 0, 0], 1);
}

#[test]
fn a_vdb_has_each_cell_that_is_not_zero() {
    let stage = Stage::with(
        "local gas = dps.NewGas(0, 0, 0, 1, 1, 1, 10) dps.Fill(gas, function(x) return 0, 0, 0, x > 0.5 and 1234.5 or 0 end) dps.Play(gas)",
    );
    stage.run("export effect.lua -o x.vdb --at 0").succeeds();
    let bytes = std::fs::read(stage.path("x.vdb")).unwrap();
    let count = |part: &[u8]| bytes.windows(part.len()).filter(|own| *own == part).count();
    assert!(
        bytes.starts_with(b" BDV")
            && count(b"Tree_float_5_4_3") == 2
            && count(b"Tree_vec3s_5_4_3") == 1
    );
    assert_eq!(count(&1234.5_f32.to_le_bytes()), 500);
    Stage::with("").run("export effect.lua -o x.vdb --at 0").ends(1, "draws none");
    stage.run("export effect.lua -o x.gif --pass normal").ends(2, "--pass needs");
}
