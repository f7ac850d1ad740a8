//! C programs, LÖVE and Godot against an installed dps. `./dev hosts` installs one, and names it in
//! `DPS_PREFIX`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// With the effects and their pictures from `dps-run`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    shell(
        &folder,
        r#"cp "$ROOT"/bindings/c/tests/*.lua . && for name in shapes materials; do dps-run export $name.lua --at 1 --size 480x270 -o $name-native.png; done"#,
    );
    folder
}

fn shell(folder: &TempDir, script: &str) {
    let prefix = std::env::var("DPS_PREFIX").expect("run this through ./dev hosts");
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env("ROOT", project(""));
    command
        .env("PKG_CONFIG_PATH", format!("{prefix}/lib/pkgconfig"))
        .env("LD_LIBRARY_PATH", format!("{prefix}/lib"));
    command
        .env("PATH", format!("{prefix}/bin:{}", std::env::var("PATH").unwrap()))
        .env("CC", "cc -std=c99 -g -Wall -Wextra -Werror");
    // The thread for the time limit still runs at the end, so what it holds counts as possibly
    // lost.
    command.env("VALGRIND", "valgrind --quiet --fair-sched=yes --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite,indirect --show-leak-kinds=definite,indirect");
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{script}\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// By the peak signal to noise ratio.
fn assert_alike(folder: &TempDir, file: &str, effect: &str, least_decibels: f64) {
    let [a, b] = [file, &format!("{effect}-native.png")]
        .map(|name| image::open(folder.path().join(name)).unwrap().into_rgb8());
    assert!(
        a.dimensions() == b.dimensions()
            && b.pixels().filter(|pixel| *pixel != b.get_pixel(0, 0)).count() > 10_000
    );
    let squares: f64 =
        a.iter().zip(b.iter()).map(|(a, b)| f64::from(u32::from(a.abs_diff(*b)).pow(2))).sum();
    let decibels = 10.0 * libm::log10(255.0 * 255.0 * a.len() as f64 / squares);
    println!("{file} of {effect}: {decibels:.1} dB");
    assert!(decibels >= least_decibels, "{file} of {effect}: {decibels:.1} dB");
}

fn first_block(page: &str, language: &str) -> String {
    fs::read_to_string(project(page))
        .unwrap()
        .split(&format!("```{language}\n"))
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .into()
}

#[test]
fn right_and_wrong_calls_are_clean_under_valgrind_with_either_library() {
    let folder = folder();
    fs::write(folder.path().join("manual.c"), first_block("docs/c.md", "c")).unwrap();
    shell(
        &folder,
        r#"
        $CC "$ROOT/bindings/c/tests/calls.c" $(pkg-config --cflags --libs dps) -o shared && $VALGRIND ./shared
        $CC "$ROOT/bindings/c/tests/calls.c" $(pkg-config --static --cflags --libs dps | sed 's/-ldps/-l:libdps.a/') -o static
        LD_LIBRARY_PATH= ./static
        $CC manual.c $(pkg-config --cflags --libs dps) -o manual && ./manual | grep '^[1-9][0-9]* triangles'
        echo '#include <dps.h>' | c++ -x c++ -fsyntax-only $(pkg-config --cflags dps) -"#,
    );
}

#[test]
fn a_game_s_calls_are_clean_under_valgrind_and_a_scene_loads_in_another_process() {
    shell(
        &tempfile::tempdir().unwrap(),
        r#"
        $CC "$ROOT/bindings/c/tests/games.c" $(pkg-config --cflags --libs dps) -o games && $VALGRIND ./games
        $CC "$ROOT/bindings/c/tests/saved.c" $(pkg-config --cflags --libs dps) -o saved
        first=$(./saved save scene.bin fireworks barrage campfire)
        [ "$first" = "$(./saved load scene.bin campfire barrage fireworks)" ]"#,
    );
}

#[test]
fn the_draw_list_example_is_clean_under_valgrind_and_draws_what_export_does() {
    let folder = folder();
    shell(
        &folder,
        r#"
        $CC "$ROOT/bindings/c/examples/draw_list.c" $(pkg-config --cflags --libs dps sdl2) -o example
        SDL_VIDEODRIVER=dummy $VALGRIND ./example shapes.lua software.bmp
        xvfb-run -a ./example shapes.lua sdl.bmp"#,
    );
    assert_alike(&folder, "sdl.bmp", "shapes", 32.0);
}

#[test]
fn opengl_draws_what_export_does_and_puts_the_state_back() {
    let folder = folder();
    for (program, least) in [("examples/opengl.c", 60.0), ("tests/state.c", 45.0)] {
        shell(
            &folder,
            &format!(
                r#"$CC "$ROOT/bindings/c/{program}" $(pkg-config --cflags --libs dps sdl2 gl) -o example"#
            ),
        );
        for effect in ["shapes", "materials"] {
            shell(&folder, &format!("xvfb-run -a ./example {effect}.lua gl.bmp"));
            assert_alike(&folder, "gl.bmp", effect, least);
        }
    }
}

#[test]
fn distortion_and_softness_hold_in_any_framebuffer_and_depth_convention() {
    shell(
        &tempfile::tempdir().unwrap(),
        r#"$CC "$ROOT/bindings/c/tests/targets.c" $(pkg-config --cflags --libs dps sdl2 gl) -o targets
        cp "$ROOT/bindings/c/tests/haze.lua" . && xvfb-run -a ./targets haze.lua"#,
    );
}

#[test]
fn love_draws_what_export_does_and_reloads() {
    let folder = folder();
    let run = r#"
        cd "$ROOT/bindings/love" && cp -r dps.lua tests/* example/effects example/walker.lua "$OLDPWD" && cp example/main.lua "$OLDPWD/example.lua" && cd -
        export XDG_DATA_HOME=$PWD/data
        cp "$LD_LIBRARY_PATH/libdps.so" . && LD_LIBRARY_PATH= xvfb-run -a love .
        GAMMA_CORRECT=1 xvfb-run -a love ."#;
    shell(&folder, run);
    ["shapes", "materials"]
        .iter()
        .for_each(|effect| assert_alike(&folder, &format!("{effect}.png"), effect, 35.0));
    let ending = "love.mousepressed(9, 9) love.update(0.05) love.draw() assert(dps.getParticleCount() > 0) love.event.quit()";
    fs::write(folder.path().join("main.lua"), first_block("docs/love.md", "lua") + ending).unwrap();
    shell(&folder, r#"cp -r "$ROOT"/scripts/* . && xvfb-run -a love ."#);
}

#[test]
fn an_imported_scene_looks_as_it_does_in_godot_3() {
    let folder = tempfile::tempdir().unwrap();
    let flag = |x: u32, y: u32| image::Rgba([255, 255, 255, if x < 5 || y < 7 { 255 } else { 60 }]);
    image::RgbaImage::from_fn(14, 18, flag).save(folder.path().join("dot.png")).unwrap();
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
