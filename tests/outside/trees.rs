//! Effects that are trees: `dps.parts`, and the imports from Effekseer and three.quarks.

use crate::pictures::{draw, rgb};
use crate::stage::{Stage, assert_near, project, sim};

/// Prints the size, the place and the scale of each particle that is seen, after each tick.
const WATCH: &str = "
    dps.On('update', function()
      for _, system in ipairs(dps.Sets('particles')) do
        for particle in dps.Each(system) do
          local own = dps.Get(particle)
          if own.size > 0 then
            print(math.floor(dps.GetTime() * 60 - 0.5), own.scale[1], own.color[4], table.unpack(own.position))
          end
        end
      end
    end)";

/// The X scale, the alpha and the place of each particle after so many ticks.
fn after(stage: &Stage, source: &str, ticks: u32) -> Vec<[f64; 5]> {
    stage.write("watch.lua", format!("{source}{WATCH}"));
    let run = stage.run(&format!("sim watch.lua --ticks {}", ticks + 1));
    let numbers =
        |line: &str| line.split('\t').map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    let rows = run.succeeds().out.lines().map(numbers);
    rows.filter(|row| row[0] == f64::from(ticks)).map(|row| row[1..].try_into().unwrap()).collect()
}

fn played(parts: &str, ticks: u32) -> Vec<[f64; 5]> {
    after(&Stage::new(), &format!("require('dps.parts').play({{ {parts} }})"), ticks)
}

#[track_caller]
fn assert_rows(got: &[[f64; 5]], want: &[[f64; 5]]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 2e-3;
    let are_near = got.as_flattened().iter().zip(want.as_flattened()).all(is_near);
    assert!(got.len() == want.len() && are_near, "got {got:?}, want {want:?}");
}

#[test]
fn amounts_are_functions_of_age() {
    let part = "{ life = 2, position = { { start = 1, velocity = 2, acceleration = 4 }, { from = 0, to = 8, ease = 'in_quad' },
        { keys = { { 0, 0 }, { 0.4, 4 } }, by = 'age', after = 'repeat' } }, size = { from = 1, to = 3, ease = { 0, 0 } }, fade_out = 2 }";
    assert_rows(&played(part, 1), &[[1.0, 1.0, 1.0, 0.0, 0.0]]);
    assert_rows(&played(part, 61), &[[2.0, 0.5, 5.0, 2.0, 2.0]]);
    assert_eq!([121, 122].map(|ticks| played(part, ticks).len()), [1, 0]);
}

#[test]
fn a_child_follows_its_parent_always_at_birth_or_never() {
    let tree = "{ hidden = true, life = 9, position = { velocity = { 1, 0, 0 } }, rotation = { velocity = { 0, 0, 90 } }, size = 2,
        children = { { delay = 1, life = 9, position = { 1, 0, 0 }, follow = HOW } } }";
    for (how, want) in [
        ("'always'", [2.0, 1.0, 0.0, 0.0, 0.0]),
        ("'birth'", [2.0, 1.0, 1.0, 2.0, 0.0]),
        ("'never'", [1.0, 1.0, 1.0, 0.0, 0.0]),
        ("{ rotation = 'birth' }", [2.0, 1.0, 2.0, 2.0, 0.0]),
        ("{ position = 'birth', scale = 'never' }", [1.0, 1.0, 0.0, 0.0, 0.0]),
    ] {
        assert_rows(&played(&tree.replace("HOW", how), 121), &[want]);
    }
}

#[test]
fn fields_and_spawns_move_particles_as_the_manual_says() {
    let fallen = 0.5 * 10.0 * (1.0 + 1.0 / 60.0);
    for (part, want) in [
        ("fields = { { 'gravity', acceleration = { 0, -10, 0 } } }", [0.0, -fallen, 0.0]),
        ("fields = { { 'wind', strength = 10, rotation = { 90, 0, 0 } } }", [0.0, 0.0, fallen]),
        (
            "position = { velocity = { 4, 0, 0 } }, fields = { { 'pace', factor = 0.5 } }",
            [2.0, 0.0, 0.0],
        ),
        ("spawn = { 'sphere', radius = 1, pitch = 90, yaw = 90, speed = 2 }", [3.0, 0.0, 0.0]),
        (
            "spawn = { 'circle', radius = 2, places = 4, order = 'backward', turn = true }, position = { 0, 1, 0 }",
            [3.0, 0.0, 0.0],
        ),
    ] {
        let [x, y, z] = want;
        assert_rows(&played(&format!("{{ life = 2, {part} }}"), 61), &[[1.0, 1.0, x, y, z]]);
    }
    let bounded = "{ life = 2, position = { velocity = { 1, 0, 0 } }, bounds = { radius = 0.5 } }";
    assert_eq!([25, 35].map(|ticks| played(bounded, ticks).len()), [1, 0]);
}

#[test]
fn a_part_may_have_any_number_of_children_and_ends_with_them() {
    let tree =
        format!("{{ ends = {{ 'children' }}, children = {{ {} }} }}", "{ life = 0.5 },".repeat(40));
    assert_eq!([10, 34].map(|ticks| played(&tree, ticks).len()), [41, 0]);
}

#[test]
fn a_mistake_names_its_part() {
    for (part, cause) in [
        ("colour = 1", "there is no field 'colour'"),
        ("size = 'big'", "expected a number"),
        ("facing = 'up'", "there is no facing"),
    ] {
        let script = format!(
            "require('dps.parts').play({{ {{ children = {{ {{ name = 'glow', {part} }} }} }} }})"
        );
        sim(script, "--ticks 1").ends(1, &format!("in the part 'glow': {cause}"));
    }
}

fn sample(name: &str) -> Stage {
    let read = |name| std::fs::read(project("tests/import").join(name)).unwrap();
    let graph = read("half.json");
    let material =
        [b"EFKM", &[0; 12][..], b"DATA", &(graph.len() as u32).to_le_bytes(), &graph].concat();
    let stage = Stage::new();
    stage.write(&format!("in/{name}"), read(name)).write("in/half.efkmat", material);
    image::RgbaImage::from_pixel(2, 2, image::Rgba([0, 255, 0, 255]))
        .save(stage.path("in/dot.png"))
        .unwrap();
    assert_eq!(
        stage.run(&format!("import in/{name} -o out")).succeeds().err.matches("warning").count(),
        0
    );
    for file in stage.list("out") {
        std::fs::rename(stage.path("out").join(&file), stage.path(&file)).unwrap();
    }
    stage
}

#[test]
fn after_n_ticks_an_effect_shows_effekseers_frame_n() {
    let stage = sample("tree.efkproj");
    assert!(stage.read("effect.lua").contains(r#"name = "火花 \u{22}one\u{22}""#));
    let frame = |ticks| after(&stage, "dofile('effect.lua')", ticks);
    let place = |frames: f64, shift| [1.0, 1.0, 0.1 * frames, shift - 0.005 * frames * frames, 0.0];
    assert_rows(&frame(1), &[place(0.0, 0.0), place(0.0, 1.0)]);
    assert_rows(
        &frame(21),
        &[place(20.0, 0.0), place(0.0, 1.0), place(10.0, 1.0), place(20.0, 1.0)],
    );
    assert_eq!([31, 32].map(|ticks| frame(ticks).len()), [5, 4]);
    assert_rows(&frame(151), &[[2.0, 1.0, 0.0, 0.0, 0.0]]);
}

#[test]
fn three_quarkss_bursts_repeat_and_start_their_sub_emitters() {
    let stage = sample("quarks.json");
    let step = |ticks| after(&stage, "dofile('effect.lua')", ticks);
    let pushed = 2.0 + 4.0 * (30.0 * 31.0 / 2.0) / 3600.0;
    for ticks in [30, 150] {
        assert_rows(&step(ticks), &[[0.4977, 1.0, pushed, 1.5, 0.0]; 5]);
    }
    assert_eq!([59, 65, 100].map(|ticks| step(ticks).len()), [5, 10, 0]);
}

#[test]
fn a_path_that_leaves_the_project_is_refused_and_nothing_is_written() {
    let stage = sample("tree.efkproj");
    stage.write(
        "a/b/far.efkproj",
        stage.read("in/tree.efkproj").replace("dot.png", "../../dot.png"),
    );
    stage
        .run("import a/b/far.efkproj -o far")
        .ends(1, "far.efkproj: '../../dot.png' leads outside");
    assert!(!stage.path("far").exists());
}

#[test]
#[ignore = "needs OpenGL"]
fn a_generated_mesh_is_drawn_with_its_material() {
    let picture = sample("tree.efkproj").render("--at 5.5");
    let colors: std::collections::BTreeSet<_> = picture.pixels().map(|pixel| pixel.0).collect();
    assert_eq!(Vec::from_iter(colors), [[0, 0, 0, 255], [255, 51, 0, 255]]);
}

fn drawn(parts: &str, at: f32) -> image::RgbaImage {
    draw(
        &format!(
            "require('dps.parts').play({{ {parts} }}) dps.LookAt(0, 0, 10, 0, 0, 0) dps.Ortho(10)"
        ),
        at,
    )
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ring_has_its_radii_its_arc_and_its_colours_as_it_ages() {
    let ring = "{ life = 2, ring = { inner = { from = { 0, 0 }, to = { 4, 0 } }, outer = { 4, 0 }, to = 180, segments = 64,
        colors = { '#ff0000', '#ff0000', '#0000ff' } } }";
    let picture = drawn(ring, 61.0 / 60.0);
    assert_eq!(
        [35, 25, 5, 75].map(|x| rgb(&picture, x, 50)),
        [[0; 3], [255, 0, 0], [0; 3], [0; 3]]
    );
    assert!(rgb(&picture, 11, 50)[2] > 200);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ribbon_can_lie_along_its_particles_own_axes() {
    let blade = "{ count = 31, life = 9, rotation = { velocity = { 0, 0, 180 } }, ribbon = { edges = { 2, 4 }, smoothing = 2 } }";
    let picture = drawn(blade, 31.0 / 60.0);
    let places = [(71, 29), (57, 43), (29, 29), (71, 71)];
    assert_eq!(places.map(|(x, y)| rgb(&picture, x, y)[0]), [255, 0, 0, 0]);
}

#[test]
#[ignore = "needs OpenGL"]
fn switches_choose_faces_and_what_hides_what() {
    let card = "dps.Mesh(dps.NewMesh(function() dps.SolidRing(0, 1) end)) dps.Unlit(true)";
    let behind = "dps.Mesh(nil) dps.Color3f(0, 1, 0) put(0, 0, -1, other)";
    for (source, want) in [
        (format!("{card} dps.Faces(dps.OUTSIDE) put(0, 0, 0)"), [255; 3]),
        (format!("{card} dps.Faces(dps.INSIDE) put(0, 0, 0)"), [0; 3]),
        (format!("{card} dps.Faces(dps.OUTSIDE) dps.Rotation3f(0, 180, 0) put(0, 0, 0)"), [0; 3]),
        (format!("{card} dps.Facing(dps.POINT) dps.Rotation3f(0, 90, 0) put(0, 0, 0)"), [255; 3]),
        (format!("{card} put(0, 0, 0) {behind}"), [255; 3]),
        (format!("{card} put(0, 0, 0) dps.DepthTest(false) {behind}"), [0, 255, 0]),
        (
            format!(
                "dps.DrawOrder(dps.AS_CALLED) {card} dps.DepthWrite(false) put(0, 0, 0) {behind}"
            ),
            [0, 255, 0],
        ),
        (
            format!(
                "dps.DrawOrder(dps.AS_CALLED) dps.DepthWrite(true) put(0, 0, 0) dps.DepthWrite(nil) {behind}"
            ),
            [255; 3],
        ),
    ] {
        assert_eq!(rgb(&draw(&source, 0.0), 54, 52), want, "{source}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn colour_says_where_a_distortion_looks() {
    let source = "dps.Color3f(1, 0, 0) put(3, 0, 0) dps.Color3f(1, 0.5, 0) dps.DistortByColor(3) put(0, 0, 0)";
    assert_near(rgb(&draw(source, 0.0), 50, 50), [255, 0, 0], 1);
}
