//! The addon in Godot 4, and the importer against Godot 3 and 4.

use std::fs;

use tempfile::TempDir;

use crate::shell::{assert_alike, first_block, shell};

const RENDERERS: [&str; 3] = ["forward_plus", "mobile", "gl_compatibility"];

/// One into which the addon has been copied. Only the editor looks for extensions, so it is listed too.
fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let flag = |x: u32, y: u32| image::Rgba([255, 255, 255, if x < 5 || y < 7 { 255 } else { 60 }]);
    image::RgbaImage::from_fn(14, 18, flag).save(folder.path().join("dot.png")).unwrap();
    shell(
        &folder,
        r#"
        cp -r "$ROOT"/tests/engines/* "$ROOT"/bindings/godot/tests/* "$DPS_PREFIX/godot/addons" . && cp dot.png effects
        mkdir .godot && echo res://addons/dps/dps.gdextension > .godot/extension_list.cfg"#,
    );
    folder
}

/// It must end well, and leak nothing. What it has printed is then in `log`.
fn godot(folder: &TempDir, arguments: &str) {
    shell(
        folder,
        &format!(
            r#"HOME=$PWD/.home xvfb-run -a timeout --signal KILL 900 "$ROOT/tools/godot" --audio-driver Dummy {arguments} > log 2>&1 || {{ cat log; exit 1; }}
            ! grep -a -A3 -i 'leaked\|panic\|SCRIPT ERROR' log"#
        ),
    );
}

fn log(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("log")).unwrap()
}

fn passes(folder: &TempDir, options: &str, suite: &str) {
    godot(folder, &format!("{options} --fixed-fps 60 --quit-after 5000 --script {suite}"));
    assert!(log(folder).contains("\n0 checks failed"), "{}", log(folder));
}

#[test]
fn the_nodes_behave_as_godot_s_own() {
    let folder = project();
    shell(
        &folder,
        r#"cp "$ROOT"/tests/import/jet.pex "$ROOT"/tests/import/quarks.json . && dps-run pack probe.lua -o probe.zip"#,
    );
    passes(&folder, "--headless", "nodes.gd");
}

#[test]
fn effects_take_godot_s_depth_light_and_fog() {
    let folder = project();
    for renderer in RENDERERS {
        passes(&folder, &format!("--rendering-method {renderer}"), "looks.gd");
    }
    passes(&folder, "--rendering-method gl_compatibility", "bundled.gd");
}

#[test]
fn each_renderer_draws_what_export_does() {
    let folder = project();
    // With one worker, Mobile hangs at once if a new shader is not waited for.
    fs::write(folder.path().join("override.cfg"), "[threading]\nworker_pool/max_threads=1\n")
        .unwrap();
    for renderer in RENDERERS {
        let names = "sprites trails meshes shaders soft haze gas";
        godot(
            &folder,
            &format!(
                "--rendering-method {renderer} --fixed-fps 60 --script pictures.gd -- {names}"
            ),
        );
        println!("{renderer}:");
        for name in names.split(' ') {
            // Compatibility lights in linear light, but blends in sRGB.
            let is_linear = renderer != "gl_compatibility" || name == "meshes";
            shell(
                &folder,
                &format!(
                    "rm -f {name}-native.png && dps-run export {name}.lua --set linear={is_linear} --at 1 --size 480x270 -o {name}-native.png"
                ),
            );
            assert_alike(&folder, &format!("{name}.png"), name, 32.0);
        }
    }
}

#[test]
fn it_plays_and_reloads_in_the_editor_and_plays_from_an_exported_pack() {
    let folder = project();
    let counts = || -> Vec<u32> {
        log(&folder)
            .lines()
            .filter_map(|line| line.strip_prefix("particles: ")?.parse().ok())
            .collect()
    };
    godot(&folder, "--rendering-method gl_compatibility --editor editor.tscn");
    assert_eq!(counts(), [3, 3, 6, 3], "{}", log(&folder));
    assert!(log(&folder).contains("res://effects/textured.lua:1: the time limit"));
    assert!(log(&folder).contains("type: DpsScript"));
    godot(&folder, "--headless --export-pack Linux game.pck");
    shell(
        &folder,
        "grep -q 'parameters/count = 3' editor.tscn && rm -r effects .godot project.godot editor.*",
    );
    godot(&folder, "--headless --main-pack game.pck");
    assert!(counts() == [3] && !log(&folder).contains("ERROR"), "{}", log(&folder));
}

#[test]
fn the_demo_and_the_manual_s_example_run() {
    let folder = project();
    let ending =
        "\n\nfunc _process(_delta):\n\tprint(\"burns: \", fire.get_particle_count() > 0)\n";
    fs::write(folder.path().join("manual.gd"), first_block("docs/godot.md", "gdscript") + ending)
        .unwrap();
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://manual.gd\" id=\"1\"]\n[node name=\"Root\" type=\"Node3D\"]\nscript = ExtResource(\"1\")\n";
    fs::write(folder.path().join("manual.tscn"), scene).unwrap();
    shell(
        &folder,
        r#"cp -r "$ROOT"/scripts/* effects && cp -r "$DPS_PREFIX"/godot/demo . && cp -r addons .godot demo
        sed -i "s/fineness = 0.6/fineness = 0.25/" demo/main.tscn"#,
    );
    godot(&folder, "--headless --fixed-fps 60 --quit-after 30 manual.tscn");
    assert!(
        !log(&folder).contains("ERROR") && log(&folder).contains("burns: true"),
        "{}",
        log(&folder)
    );
    godot(
        &folder,
        "--path demo --rendering-method gl_compatibility --resolution 320x180 --fixed-fps 10 --quit-after 25",
    );
    assert!(!log(&folder).contains("ERROR"), "{}", log(&folder));
}

#[test]
fn imported_scenes_look_as_they_do_in_godot_4() {
    let folder = project();
    shell(&folder, r#"cp "$ROOT"/tests/import/flat.tscn "$ROOT"/tests/import/solid.tscn ."#);
    // Forward+ darkens the colour of a GPU node in 2D, and Compatibility cuts a material's off at white.
    for (name, renderer, camera) in [
        (
            "flat",
            "gl_compatibility",
            "dps.Pixels(480, 270) dps.LookAt(240, -135, 480,  240, -135, 0)",
        ),
        ("solid", "forward_plus", "dps.Perspective(45) dps.LookAt(0, 0, 10,  0, 0, 0)"),
    ] {
        godot(
            &folder,
            &format!("--rendering-method {renderer} --fixed-fps 60 --script scenes.gd -- {name}"),
        );
        shell(
            &folder,
            &format!(
                "dps-run import {name}.tscn -o {name}
                echo '{camera} dps.ClearColor(0, 0, 0)' >> {name}/effect.lua
                dps-run export {name} --at 1.6 --size 480x270 -o {name}-native.png"
            ),
        );
        // What differs is the edges of the CPU's particles, which run one step ahead.
        assert_alike(
            &folder,
            &format!("{name}.png"),
            name,
            if name == "flat" { 29.0 } else { 23.5 },
        );
    }
}

#[test]
fn an_imported_scene_looks_as_it_does_in_godot_3() {
    let folder = project();
    shell(
        &folder,
        r#"
        cp "$ROOT"/tests/import/three.tscn "$ROOT"/tests/import/capture.gd .
        printf '[display]\nwindow/size/width=480\nwindow/size/height=270\n' > project.godot
        HOME=$PWD xvfb-run -a timeout 120 godot3-runner --audio-driver Dummy --fixed-fps 60 -s capture.gd
        dps-run import three.tscn -o out
        echo 'dps.Pixels(480, 270) dps.LookAt(240, -135, 480,  240, -135, 0) dps.ClearColor(0, 0, 0)' >> out/effect.lua
        dps-run export out --at 1.6 --size 480x270 -o three-native.png"#,
    );
    // Godot's CPU particles run one step ahead of its GPU ones, so no frame matches both. One frame
    // later gives 21 dB.
    assert_alike(&folder, "godot.png", "three", 23.0);
}
