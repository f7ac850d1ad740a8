//! C programs.

use std::fs;

use crate::shell::{assert_alike, first_block, folder, shell};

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
