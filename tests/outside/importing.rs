//! Other tools' effects. With no variance, their paths can be worked out by hand.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use base64::Engine;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::stage::{Stage, project};

fn sample(name: &str) -> String {
    std::fs::read_to_string(project("tests/import").join(name)).unwrap()
}

fn dot(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(8, 16, Rgba([0, 255, 0, 255])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// With each pair's first text changed into its second.
fn stage(name: &str, changes: &[[&str; 2]]) -> Stage {
    let change = |text: String, [from, to]: &[&str; 2]| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    };
    let stage = Stage::new();
    stage
        .write(name, changes.iter().fold(sample(name), change))
        .write("dot.png", dot(ImageFormat::Png));
    stage
}

/// Oldest first.
fn particles(stage: &Stage, script: &str, ticks: u32) -> Vec<HashMap<String, f64>> {
    stage.run(&format!("sim {script} --ticks {ticks} --dump a.csv")).succeeds();
    let text = stage.read("a.csv");
    let names = text.lines().next().unwrap().split(',');
    text.lines()
        .skip(1)
        .map(|row| {
            names
                .clone()
                .zip(row.split(','))
                .map(|(name, cell)| (name.into(), cell.parse().unwrap()))
                .collect()
        })
        .collect()
}

/// `want` gives the values of the `fields` from a particle's age.
#[track_caller]
fn assert_path<const N: usize>(
    rows: &[HashMap<String, f64>],
    count: usize,
    fields: [&str; N],
    tolerance: f64,
    want: impl Fn(f64) -> [f64; N],
) {
    assert!(rows.len().abs_diff(count) <= count / 20, "{} particles", rows.len());
    for row in rows {
        let got = fields.map(|field| row[field]);
        let want = want(row["age"]);
        assert!(
            got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance),
            "at {}: got {got:?}, want {want:?}",
            row["age"]
        );
    }
}

fn on_circle(radius: f64, degrees: f64) -> [f64; 2] {
    [libm::cos(degrees.to_radians()), libm::sin(degrees.to_radians())].map(|part| -radius * part)
}

#[test]
fn a_pex_has_y_down_and_turns_clockwise() {
    let rows = particles(&stage("jet.pex", &[]), "jet.pex", 200);
    assert_path(&rows, 40, ["x", "y", "rotation"], 1.0, |t| {
        [15.0 * t * t, 100.0 * t - 25.0 * t * t, -10.0 - 30.0 * t]
    });
    let rows =
        particles(&stage("jet.pex", &[["Type value=\"0", "Type value=\"1"]]), "jet.pex", 200);
    assert_path(&rows, 40, ["x", "y"], 0.05, |t| on_circle(80.0 - 30.0 * t, -270.0 - 90.0 * t));
    let pushed = [[
        "<gravity x=\"30\" y=\"50\"/>",
        "<radialAcceleration value=\"40\"/><radialAccelVariance value=\"0.001\"/>",
    ]];
    assert_path(&particles(&stage("jet.pex", &pushed), "jet.pex", 200), 40, ["x", "y"], 1.5, |t| {
        [0.0, 100.0 * t + 20.0 * t * t]
    });
}

#[test]
fn the_start_and_the_finish_of_a_size_are_drawn_apart() {
    let varied = [
        [
            "SizeVariance value=\"0\"/>",
            "SizeVariance value=\"20\"/><startParticleSizeVariance value=\"1\"/>",
        ],
        ["\"41\"", "\"4001\""],
    ];
    let rows = particles(&stage("jet.pex", &varied), "jet.pex", 200);
    for (ages, want) in [(0.0..0.02, [9.0, 11.0]), (1.95..2.0, [10.0, 50.0])] {
        let sizes = rows.iter().filter(|row| ages.contains(&row["age"])).map(|row| row["size"]);
        let got = [sizes.clone().fold(f64::MAX, f64::min), sizes.fold(0.0, f64::max)];
        assert!(
            (0..2).all(|end| (got[end] - want[end]).abs() < 0.1 * (want[1] - want[0]) + 0.3),
            "{got:?}"
        );
    }
}

#[test]
fn a_plist_has_y_up_unless_it_is_flipped() {
    let flipped = ["Flipped</key><integer>1", "Flipped</key><integer>-1"];
    for (changes, up) in [(&[][..], 1.0), (&[flipped], -1.0)] {
        let rows = particles(&stage("jet.plist", changes), "jet.plist", 200);
        assert_path(&rows, 40, ["x", "y", "size"], 1.0, |t| {
            [up * 15.0 * t * t, up * (100.0 * t - 25.0 * t * t), 10.0]
        });
        let rows = particles(
            &stage("jet.plist", &[changes, &[["Type</key><real>0", "Type</key><real>1"]]].concat()),
            "jet.plist",
            200,
        );
        assert_path(&rows, 40, ["x", "y"], 0.05, |t| on_circle(80.0, up * (90.0 + 90.0 * t)));
    }
    let refilled = stage(
        "jet.plist",
        &[[
            "Lifespan</key><real>2.0",
            "Lifespan</key><real>0</real><key>particleLifespanVariance</key><real>1",
        ]],
    );
    assert!((35..=40).contains(&particles(&refilled, "jet.plist", 100).len()));
}

#[test]
fn libgdx_has_no_inertia_and_one_lifetime_for_a_cycle() {
    let stage = stage("jet.p", &[["\n", "\r\n"]]);
    assert!(particles(&stage, "jet.p", 14).is_empty() && particles(&stage, "jet.p", 16).len() == 1);
    assert_path(&particles(&stage, "jet.p", 120), 21, ["x", "y", "size", "rotation"], 0.7, |t| {
        [5.0 + 30.0 * t, 100.0 * t - 20.0 * t * t, 16.0, 90.0]
    });
    stage.write("jet.p", sample("jet.p").replace("highMax: 2000", "highMax: 9000"));
    let rows = particles(&stage, "jet.p", 120);
    assert!(rows.iter().all(|row| row["lifetime"] == rows[0]["lifetime"] && row["lifetime"] > 2.0));
    stage.write("jet.p", sample("jet.p").replace("min: 0", "min: 50"));
    assert_eq!(particles(&stage, "jet.p", 16).len(), 50);
}

#[test]
fn godot_s_defaults_transforms_and_slots_are_followed() {
    let stage = stage("four.tscn", &[]);
    stage.run("import four.tscn -o falling --node Falling").succeeds();
    assert_path(&particles(&stage, "falling", 100), 8, ["x", "y", "size"], 8.5, |t| {
        [10.0, -20.0 - 490.0 * t * t, 1.0]
    });
    stage.run("import four.tscn -o braking --node Braking").succeeds();
    let rows = particles(&stage, "braking", 57);
    assert_path(&rows, 4, ["x", "y", "size"], 2.0, |t| {
        [10.0, -20.0 + 200.0 * t - 100.0 * t * t, 8.0]
    });
    assert!(
        rows.iter().zip([0.95, 0.7, 0.45, 0.2]).all(|(row, age)| (row["age"] - age).abs() < 0.002),
        "{rows:?}"
    );
    assert!(particles(&stage, "braking", 200).is_empty());
    stage.run("import four.tscn -o none --node Rising").ends(1, "it has 'Falling', 'Braking'");
}

#[test]
fn a_file_gives_one_script_however_it_was_saved() {
    let script = |name: &str, bytes: &[u8]| {
        let stage = stage(name, &[]);
        assert!(
            !stage
                .write(name, bytes)
                .run(&format!("import {name} -o out"))
                .succeeds()
                .err
                .contains("warning")
        );
        assert_eq!(stage.run("check out").err, "out: ok\n");
        stage.read("out/effect.lua")
    };
    for name in ["jet.pex", "jet.plist", "jet.p", "three.tscn"] {
        let text = format!("\u{feff}{}", sample(name).replace('\n', "\r\n"));
        let clean = script(name, sample(name).as_bytes());
        assert_eq!(script(name, text.as_bytes()), clean);
        assert_eq!(
            script(name, &text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
            clean
        );
    }
    let mut binary = Vec::new();
    plist::Value::from_reader_xml(sample("jet.plist").as_bytes())
        .unwrap()
        .to_writer_binary(&mut binary)
        .unwrap();
    assert_eq!(script("jet.plist", &binary), script("jet.plist", sample("jet.plist").as_bytes()));
    assert!(
        script(
            "jet.pex",
            sample("jet.pex")
                .to_uppercase()
                .replace("DOT.PNG", "dot.png")
                .replace("?XML", "?xml")
                .as_bytes()
        )
        .lines()
        .count()
            < 40
    );
}

#[test]
fn textures_of_each_kind_become_png_and_a_missing_one_is_a_warning() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&dot(ImageFormat::Tiff)).unwrap();
    let data = format!(
        "\"gone.tiff\" data=\"{}\"",
        base64::prelude::BASE64_STANDARD.encode(packed.finish().unwrap())
    );
    for (name, file) in
        [(&*data, "gone.png"), ("\"a.webp\"", "a.png"), ("\"/home/art/b.svg\"", "b.png")]
    {
        let stage = stage("jet.pex", &[["\"dot.png\"", name]]);
        stage
            .write("a.webp", dot(ImageFormat::WebP))
            .write("b.png", dot(ImageFormat::Png))
            .run("import jet.pex -o out")
            .succeeds();
        assert!(stage.picture(&format!("out/{file}")) == stage.picture("dot.png"), "{file}");
        stage.run("import jet.pex -o out").ends(1, "exists already");
    }
    stage("jet.pex", &[["dot.png", "c.svg"]])
        .run("import jet.pex -o out")
        .ends(0, "save it as a PNG");
    let stage = stage("jet.pex", &[]);
    stage.write("in/jet.pex", sample("jet.pex").replace("dot.png", "../dot.png"));
    stage.run("import in/jet.pex -o out").ends(0, "warning: the texture 'dot.png' is replaced");
    assert!(
        stage.list("out") == ["effect.lua"]
            && stage.read("out/effect.lua").contains("-- Differs: the texture 'dot.png'")
    );
}

#[test]
fn a_project_s_root_is_found_but_not_beyond_a_script_s_sandbox() {
    let stage = stage("four.tscn", &[]);
    stage
        .write("game/fx/four.tscn", sample("four.tscn"))
        .write("game/effect.lua", "dps.Spawn(dps.LoadEffect('fx/four.tscn'))");
    assert_eq!(stage.run("sim game/fx/four.tscn").succeeds().err, "");
    assert_eq!(stage.run("sim game").succeeds().err.matches("'dot.png' is replaced").count(), 1);
    stage
        .write("game/project.godot", "")
        .run("sim game/fx/four.tscn")
        .ends(0, "'dot.png' is replaced");
    assert_eq!(
        stage.write("game/dot.png", dot(ImageFormat::Png)).run("sim game").succeeds().err,
        ""
    );
    assert!(particles(&stage, "game", 30).len() > 5);
}

#[test]
fn names_stay_text_and_a_bad_file_writes_nothing() {
    let stage = stage(
        "jet.p",
        &[["jet\n", "\") ]] \u{1b} print(1) --[[\n"], ["dot.png", "]]\"print(2)\u{85}.png"]],
    );
    assert!(!stage.run("import jet.p -o out").succeeds().err.contains(['\u{1b}', '\u{85}']));
    stage.run("sim out").succeeds().prints("");
    stage
        .write("empty.tscn", "[gd_scene format=3]\n[node name=\"a\" type=\"Node2D\"]")
        .write("cut.pex", &sample("jet.pex")[..300]);
    stage.run("import empty.tscn -o none").ends(1, "empty.tscn: the scene has no particle node");
    stage.run("import cut.pex -o none").ends(1, "cut.pex: it is cut short");
    assert!(!stage.path("none").exists());
}

/// The script and the warnings.
fn imported(stage: &Stage, name: &str) -> (String, String) {
    let warnings = stage.run(&format!("import {name} -o out")).succeeds().err.clone();
    (stage.read("out/effect.lua"), warnings)
}

#[test]
fn a_texture_may_be_zlib_and_its_alpha_counts_twice_where_its_player_has_it_so() {
    let mut png = Cursor::new(Vec::new());
    let veil = RgbaImage::from_pixel(2, 2, Rgba([255, 255, 255, 128]));
    veil.write_to(&mut png, ImageFormat::Png).unwrap();
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    packed.write_all(png.get_ref()).unwrap();
    let data = base64::prelude::BASE64_STANDARD.encode(packed.finish().unwrap());
    let texture = format!("\"gone.png\" data=\"{data}\"");
    for (source_factor, brightness) in [("\"770\"", 128), ("\"1\"", 255)] {
        let stage = stage("jet.pex", &[["\"dot.png\"", &texture], ["\"770\"", source_factor]]);
        imported(&stage, "jet.pex");
        let texel = *stage.picture("out/gone.png").get_pixel(0, 0);
        assert_eq!(texel, Rgba([brightness, brightness, brightness, 128]));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_effect_with_a_long_life_is_framed_so_that_it_shows() {
    let life = ["Lifespan</key><real>2.0", "Lifespan</key><real>600.0"];
    let stage = stage("jet.plist", &[life, ["<integer>40<", "<integer>9000<"]]);
    stage.run("export jet.plist --at 3 -o a.png --size 320x180").succeeds();
    let picture = stage.picture("a.png");
    let lit = picture.pixels().filter(|pixel| *pixel != picture.get_pixel(0, 0)).count();
    assert!(lit > 20, "{lit} pixels");
}

#[test]
fn any_property_that_was_not_used_is_named() {
    for (name, from, to) in [
        ("jet.pex", "<blendFuncSource", "<wobble value=\"3\"/><blendFuncSource"),
        ("jet.plist", "<key>speed", "<key>wobble</key><real>3</real><key>speed"),
        ("four.tscn", "amount = 4", "amount = 4\nwobble = 3"),
        ("four.tscn", "spread = 0.0", "spread = 0.0\nwobble = 3"),
    ] {
        let (_, warnings) = imported(&stage(name, &[[from, to]]), name);
        assert!(warnings.contains("not used: wobble"), "{name}: {warnings}");
    }
}

const EMBERS: &str = r#"[gd_scene format=3]
[ext_resource type="ArrayMesh" path="res://chip.obj" id="chip"]
[sub_resource type="ParticleProcessMaterial" id="m"]
emission_shape = 3
emission_box_extents = Vector3(1, 1, 1)
emission_shape_scale = Vector3(5, 0, 0)
gravity = Vector3(0, 0, 0)
[node name="Level" type="Node3D"]
[node name="Embers" type="GPUParticles3D" parent="."]
amount = 200
amount_ratio = 0.25
process_material = SubResource("m")
draw_pass_1 = ExtResource("chip")
"#;

fn level(scene: &str) -> Stage {
    let stage = Stage::new();
    stage.write("level.tscn", scene).write("chip.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    stage
}

#[test]
fn godot_s_ratio_shape_scale_and_obj_mesh_are_followed() {
    let stage = level(EMBERS);
    assert!(imported(&stage, "level.tscn").0.contains("LoadMesh(\"chip.obj\")"));
    let rows = particles(&stage, "out", 120);
    assert_path(&rows, 50, ["y", "z"], 1e-5, |_| [0.0; 2]);
    let reach = rows.iter().map(|row| row["x"].abs()).fold(0.0, f64::max);
    assert!((4.0..=5.0).contains(&reach), "{reach}");
}

#[test]
fn a_node_that_is_scaled_to_nothing_is_named() {
    let flat = format!("{EMBERS}transform = Transform3D(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)\n");
    assert!(imported(&level(&flat), "level.tscn").1.contains("scale"));
}

#[test]
fn an_effect_is_found_among_thousands_of_rocks() {
    let rock = |index| {
        format!("[node name=\"Rock{index}\" parent=\".\" instance=ExtResource(\"rock\")]\n")
    };
    let resource =
        "[ext_resource type=\"PackedScene\" path=\"res://rock.tscn\" id=\"rock\"]\n[sub_resource";
    let stage = level(
        &(EMBERS.replace("[sub_resource", resource) + &String::from_iter((0..5000).map(rock))),
    );
    stage.write("rock.tscn", "[gd_scene format=3]\n[node name=\"Rock\" type=\"MeshInstance3D\"]\n");
    stage.run("import level.tscn -o out --node Embers").succeeds();
    assert_eq!(particles(&stage, "out", 120).len(), 50);
}

#[test]
fn a_scale_that_is_split_has_a_curve_for_each_axis() {
    let split = "emitting = false\nsplit_scale = true\nscale_curve_y = SubResource(\"c\")";
    let of_each =
        ["\"CurveTexture\" id=\"t\"]\ncurve =", "\"CurveXYZTexture\" id=\"t\"]\ncurve_x ="];
    let stage = stage("four.tscn", &[["emitting = false", split], of_each]);
    let (script, warnings) = imported(&stage, "four.tscn");
    let script: String = script.split_whitespace().collect();
    for to in ["{1,0,1}", "{0,1,1}"] {
        assert!(script.contains(&format!("ScaleOverLife({{{{1,1,1}},{to}}})")), "{script}");
    }
    assert!(!warnings.contains("scale"), "{warnings}");
}

#[test]
fn godot_s_turbulence_turns_a_particle_and_hardly_changes_its_speed() {
    let changes = [["damping_min = 50.0\ndamping_max = 50.0", "turbulence_enabled = true"]];
    let stage = stage("four.tscn", &changes);
    stage.run("import four.tscn -o out --node Braking").succeeds();
    let first = &particles(&stage, "out", 6)[0];
    // It starts straight up at 200, and each step takes it a twentieth of the way to 236.
    let speed = libm::hypot(first["vx"], first["vy"]);
    assert!(
        (100.0..215.0).contains(&speed) && first["vx"].abs() > 0.1 && first["vz"] == 0.0,
        "{first:?}"
    );
}
