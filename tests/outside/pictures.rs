//! What is drawn, pixel by pixel, through real OpenGL.

use image::{ImageBuffer, Luma, RgbaImage};

use crate::stage::{SET, Stage, assert_near, coarsely, distance};

pub fn draw(source: &str, at: f32) -> RgbaImage {
    Stage::with(SET.to_owned() + source).render(&format!("--at {at}"))
}

pub fn rgb(picture: &RgbaImage, x: u32, y: u32) -> [u8; 3] {
    let [r, g, b, _] = picture.get_pixel(x, y).0;
    [r, g, b]
}

/// Left, top, right and bottom of what is lit.
fn lit(picture: &RgbaImage) -> [u32; 4] {
    let lit = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel.0[..3].iter().any(|channel| *channel > 20));
    lit.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y, _)| {
        [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)]
    })
}

#[test]
#[ignore = "needs OpenGL"]
fn each_kind_of_sprite_has_its_place_size_and_colour() {
    for (setup, want) in [
        ("", [60, 10, 80, 30]),
        ("dps.Sprite(dps.POINT)", [60, 10, 80, 30]),
        ("dps.Rotationf(45)", [56, 6, 84, 34]),
        ("dps.Rotationf(45) dps.Sprite(dps.POINT)", [56, 6, 84, 34]),
        ("dps.Sprite(dps.STREAK, 0.5) dps.Velocity3f(4, 0, 0)", [50, 10, 90, 30]),
        ("dps.Sprite(dps.FLAT) dps.LookAt(0, 9, -3, 0, 0, -3)", [60, 70, 80, 90]),
    ] {
        let picture = draw(&format!("{setup} dps.Color3f(0.5, 0.25, 1) put(2, 3, 0)"), 0.0);
        assert_near(lit(&picture), want, 1);
        assert_near(rgb(&picture, 70, want[1].midpoint(want[3])), [128, 64, 255], 1);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn alpha_is_sorted_across_systems_textures_and_meshes_and_ties_do_not_flicker() {
    let layers = "dps.Color4f(0, 0, 1, 0.5) put(0, 0, 2) dps.Texture(dps.DISC) dps.Color3f(1, 0, 0) put(0, 0, -2, other)
        dps.On('draw', function() dps.Color4f(0, 1, 0, 0.5) dps.Begin(dps.TRIANGLES)
          dps.Vertex3f(-2, -2, 0) dps.Vertex3f(2, -2, 0) dps.Vertex3f(0, 2, 0) dps.End() end)";
    assert_near(rgb(&draw(layers, 0.0), 50, 50), [64, 64, 128], 1);
    let ties =
        "for i = 1, 2000 do dps.Lifetimef(i % 9 / 9 + 0.1) dps.Color3f(1, 0, 0) put(0, 0, 0) end
        dps.Lifetimef(nil) dps.Color3f(0, 1, 0) put(0, 0, 0)";
    [0.0, 0.3, 0.6]
        .into_iter()
        .for_each(|at| assert_eq!(rgb(&draw(ties, at), 50, 50), [0, 255, 0]));
}

#[test]
#[ignore = "needs OpenGL"]
fn light_adds_beyond_white_and_blooms() {
    let faint = draw(
        "dps.Blend(dps.ADDITIVE) dps.Color3f(0.002, 0, 0.001) for _ = 1, 100 do put(0, 0, 0) end",
        0.0,
    );
    assert_near(rgb(&faint, 50, 50), [51, 0, 26], 2);
    let bright = "dps.Color3f(2, 2, 2) put(-2, 0, 0) dps.Color3f(4, 4, 4) put(2, 0, 0)";
    let mapped = draw(&format!("dps.ToneMap(true) {bright}"), 0.0);
    assert!(rgb(&mapped, 30, 50)[0] < rgb(&mapped, 70, 50)[0] && rgb(&mapped, 70, 50)[0] < 255);
    assert!(
        rgb(&draw(bright, 0.0), 70, 65)[0] == 0
            && rgb(&draw(&format!("dps.Bloom(1) {bright}"), 0.0), 70, 65)[0] > 30
    );
}

#[test]
#[ignore = "needs OpenGL"]
fn textures_stand_upright_and_flipbooks_turn_their_pages() {
    for kind in ["BILLBOARD", "POINT"] {
        let ramp = draw(
            &format!(
                "dps.Sprite(dps.{kind}) dps.Texture(dps.NewTexture(16, 16, function(u, v) return u, v, 0 end)) dps.Sizef(8) put(0, 0, 0)"
            ),
            0.0,
        );
        assert_near(rgb(&ramp, 30, 30), [65, 190, 0], 3);
    }
    let stage = Stage::new();
    let cells =
        ImageBuffer::from_fn(6, 4, |x, y| Luma([(1 + x / 2 + 3 * (y / 2)) as u16 * 40 * 257]));
    cells.save(stage.path("book.png")).unwrap();
    for (timing, at, want) in [("fps = 10", 0.0, 40), ("fps = 10", 0.7, 80), ("", 0.7, 200)] {
        let source = format!(
            "{SET} dps.Texture(dps.LoadTexture('book.png', {{ columns = 3, rows = 2, {timing} }})) dps.Lifetimef(1) put(0, 0, 0)"
        );
        assert_near(
            rgb(&stage.write("effect.lua", source).render(&format!("--at {at}")), 41, 41),
            [want; 3],
            1,
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shader_colours_a_sprite_and_a_broken_one_names_its_line() {
    let stage = Stage::with(format!(
        "{SET} dps.Shader(dps.LoadShader('s.glsl')) dps.Lifetimef(4) put(0, 0, 0)"
    ));
    stage.write(
        "s.glsl",
        "vec4 shade(Sprite s) { return vec4(s.life, s.time / 2.0, step(0.5, s.uv.y), 1.0); }",
    );
    assert_near(rgb(&stage.render("--at 1"), 50, 45), [64, 128, 255], 1);
    stage
        .write("s.glsl", "vec4 shade(Sprite s) {\n\n  return nothing; }")
        .run("export effect.lua --at 0 -o a.png")
        .ends(1, "s.glsl:3");
}

#[test]
#[ignore = "needs OpenGL"]
fn solids_are_lit_hide_what_is_behind_and_soften_what_cuts_into_them() {
    let wall = "dps.On('draw', function() dps.Color3f(0, 0, 0) dps.Translatef(0, 0, -2) dps.SolidCube(4) end) dps.Softness(2)";
    for (z, want) in [(-1.0, 0), (0.5, 64), (3.0, 255)] {
        assert_near(rgb(&draw(&format!("{wall} put(0, 0, {z})"), 0.0), 50, 50), [want; 3], 2);
    }
    let ball = draw("dps.On('draw', function() dps.SolidSphere(3) end)", 0.0);
    assert!(rgb(&ball, 42, 32)[0] > rgb(&ball, 62, 72)[0] + 100);
}

#[test]
#[ignore = "needs OpenGL"]
fn every_shape_is_drawn_where_it_is() {
    for (shape, want) in [
        ("Sphere(1, 0, 0, 0, 2", [40, 30, 80, 70]),
        ("Plane(0, 0, 0, 0, 0, 1", [0, 0, 100, 100]),
        ("Rectangle(0, 0, 0, 2, 0, 0, 1, 3, 0", [50, 20, 80, 50]),
        ("Triangle(0, 0, 0, -2, 0, 0, 0, -3, 0", [30, 50, 50, 80]),
        ("Disc(0, 0, 0, 0, 0, 1, 1, 2", [30, 30, 70, 70]),
        ("Cone(0, 0, 0, 0, 3, 0, 0, 2", [30, 20, 70, 50]),
        ("Cylinder(0, 0, 0, 4, 0, 0, 0.5, 1", [50, 40, 90, 60]),
        ("Cube(1, 1, 1, -2, -3, 0", [30, 40, 60, 80]),
    ] {
        let source = format!("dps.NewObjectSet(os) dps.New{shape}, dps.COLLIDE, 0, 1, 0) dps.NewSphere(0, 0, 0, 0, 4, dps.KILL)
            dps.EndObjectSet() dps.On('draw', function() dps.DrawObjects(os) end)");
        assert_near(lit(&draw(&source, 0.0)), want, 1);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_rolled_mesh_shows_going_straight_up_and_keeps_its_heading_at_rest() {
    let arrow = "dps.MeshRoll(true) dps.MeshFunc(function() dps.SolidCone(1, 3) end)";
    assert_near(
        lit(&draw(&format!("{arrow} dps.Velocity3f(0, 1, 0) put(0, -1, 0)"), 1.0)),
        [40, 20, 60, 50],
        2,
    );
    let halted = format!(
        "{arrow} dps.Velocity3f(-2, 0, 0) local p = put(1, 0, 0)
        dps.After(0.51, function() dps.Set(p, {{ velocity = {{ 0, 0, 0 }} }}) end)"
    );
    assert_near(lit(&draw(&halted, 1.0)), [20, 40, 50, 60], 2);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_trail_outlives_its_particle_and_joins_no_other() {
    let comets =
        "dps.Sizef(0.6) dps.Trail(2) dps.Lifetimef(1) dps.Velocity3f(6, 0, 0) put(-3, 2, 0)
        dps.After(1.05, function() put(-3, -2, 0) end)";
    let picture = draw(comets, 1.3);
    assert!(
        rgb(&picture, 75, 30)[0] > rgb(&picture, 30, 30)[0] + 40 && rgb(&picture, 25, 70)[0] > 100
    );
    assert!((36..64).all(|y| (0..100).all(|x| rgb(&picture, x, y) == [0; 3])));
    assert_eq!(lit(&draw(comets, 4.2))[2], 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn every_bundled_effect_shows_something_that_moves() {
    let stage = Stage::new();
    for name in dps::Script::bundled_names() {
        let [early, late] = [0.5, 2.0].map(|at| {
            assert_eq!(
                stage
                    .run(&format!("export {} --at {at} --size 160x90 -o a.png", coarsely(name)))
                    .succeeds()
                    .err,
                ""
            );
            stage.picture("a.png")
        });
        assert!(distance(&early, &late) > 0.1, "{name} stands still");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn soft_sprites_among_many_draw_calls_give_the_same_picture_in_every_frame() {
    // Each pane parts the sprites, so that a few frames go through every texture unit.
    let stage = Stage::with(format!(
        "{SET} dps.Texture(dps.STAR) dps.Softness(1) dps.Sizef(3)
        for z = 1, 12 do put(z / 2 - 3, z % 3 - 1, z / 2) end
        dps.On('draw', function()
          dps.SolidSphere(1.5) dps.Texture(dps.DISC) dps.Color4f(0, 1, 1, 0.1)
          for z = 1, 12 do
            dps.Begin(dps.TRIANGLES)
            for _, at in ipairs {{ {{ 0, 0 }}, {{ 1, 0 }}, {{ 0, 1 }} }} do
              dps.TexCoord2f(at[1], at[2]) dps.Vertex3f(3 * at[1], 3 * at[2], z / 2 + 0.25)
            end
            dps.End()
          end
        end)"
    ));
    stage.run("export effect.lua -o still/%02d.png --size 64x64 --to 1.5").succeeds();
    let first = stage.picture("still/00.png");
    assert!(rgb(&first, 16, 32)[0] > 100);
    for name in stage.list("still") {
        assert!(stage.picture(&format!("still/{name}")) == first, "{name}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_flipbook_shows_one_cell_at_any_size_and_a_plain_copy_shows_them_all() {
    let stage = Stage::new();
    for (width, height) in [(192, 96), (155, 101), (9, 3)] {
        let is_middle = |x, y| 3 * x / width == 1 && 3 * y / height == 1;
        let color = |x, y| image::Rgb(if is_middle(x, y) { [0, 0, 255_u8] } else { [255, 255, 0] });
        ImageBuffer::from_fn(width, height, color).save(stage.path("book.png")).unwrap();
        let source = format!(
            "{SET} dps.LookAt(0, 4, 8, 0, 0, 0) dps.Texture(dps.LoadTexture('book.png')) put(3.5, 0, 7)
            dps.Texture(dps.LoadTexture('book.png', {{ columns = 3, rows = 3 }}))
            dps.Lifetimef(9) dps.Agef(4.5) dps.Rotationf(10)
            for row, kind in ipairs {{ dps.BILLBOARD, dps.POINT, dps.FLAT }} do
              dps.Sprite(kind)
              for step = 0, 6 do dps.Sizef(2.5 / 1.8 ^ step) put(0.6 * step * (1 - step / 12) * 3 - 3.53, 4 - row * 2, 0) end
            end"
        );
        let picture = stage.write("effect.lua", source).render("--at 0");
        let is_plain = |x: u32, y: u32| x > 70 && y > 68;
        let mut cells = picture.enumerate_pixels().filter(|(x, y, _)| !is_plain(*x, *y));
        assert!(cells.all(|(.., pixel)| pixel[0] == 0), "{width}x{height}");
        assert_eq!((rgb(&picture, 15, 32), rgb(&picture, 77, 74)), ([0, 0, 255], [255, 255, 0]));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_point_of_any_size_looks_like_a_billboard_even_past_the_edge() {
    let scatter = "dps.Texture(dps.NewTexture(8, 8, function(u, v) return u, v, 1, 0.5 end))
        dps.Sizef(0.2) for i = 1, 1500 do put(i % 40 / 5 - 4, i // 40 / 5 - 4, -1) end
        dps.Sizef(3) put(5.5, 0, -0.5) put(-6, -6, -0.5) dps.Rotationf(30) put(0, 5.8, -0.5) put(9, 9, -0.5)
        dps.Sizef(30) put(-17, 8, 0)";
    for blend in ["ALPHA", "ADDITIVE"] {
        let [points, quads] = ["POINT", "BILLBOARD"].map(|kind| {
            draw(&format!("dps.Blend(dps.{blend}) dps.Sprite(dps.{kind}) {scatter}"), 0.0)
        });
        assert!(distance(&points, &quads) < 0.3, "{blend}: {}", distance(&points, &quads));
        assert!(
            [(97, 50), (1, 98), (50, 2), (2, 10)]
                .iter()
                .all(|(x, y)| rgb(&points, *x, *y)[2] > 100)
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_flat_sprite_lies_where_the_matrix_puts_its_plane() {
    let source = "local flat = dps.GenParticleSystem() dps.Sprite(dps.FLAT) put(0, 0, 0, flat)
        dps.Sprite(dps.BILLBOARD) dps.Sizef(0) put(0, 0, 0, flat)
        dps.On('draw', function()
          dps.DrawParticleSystem(flat) dps.Translatef(1, 2, 0) dps.Rotatef(90, 1, 0, 0) dps.Scalef(3, 1, 0.5)
          dps.DrawParticleSystem(flat)
        end)";
    assert_near(lit(&draw(source, 0.0)), [30, 25, 90, 35], 1);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ribbon_keeps_its_width_through_a_bounce() {
    // It meets the floor at the origin after 0.5 s. The trail is so long that it hardly tapers.
    for across in [0.0_f32, 1.5, 5.0, 8.0] {
        let picture = draw(
            &format!(
                "dps.NewObjectSet(os) dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0, 1, 0) dps.EndObjectSet()
                dps.Sizef(0) dps.Trail(40, 1) dps.Velocity3f({across}, -8, 0) put(-{across} / 2, 4, 0)"
            ),
            1.0,
        );
        for (side, distance, edge) in [-1.0, 1.0].into_iter().flat_map(|side| {
            [2.5, 5.0, 20.0].into_iter().flat_map(move |d| [-3.5, 3.5].map(|edge| (side, d, edge)))
        }) {
            let way = dps::glam::Vec2::new(side * across, -8.0).normalize();
            let place = way * distance + way.perp() * edge + 50.0;
            assert!(rgb(&picture, place.x as u32, place.y as u32)[0] > 200, "{across}: {place}");
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn smooth_normals_shade_smoothly_whatever_the_winding_and_the_side() {
    // Across the sheet, the normals turn from the viewer to a little away from the viewer.
    let sheet = |matrix: &str, corners: &str, facing: i32| {
        let source = format!(
            "dps.On('draw', function() {matrix} dps.Begin(dps.TRIANGLE_STRIP)
              for _, at in ipairs {{ {corners} }} do
                dps.Normal3f(0, {facing} * (at[1] + 4), {facing} * (2 - at[1])) dps.Vertex3f(at[1], at[2], 0)
              end
            dps.End() end)"
        );
        draw(&source, 0.0)
    };
    let corners = "{ -4, -4 }, { 4, -4 }, { -4, 4 }, { 4, 4 }";
    let front = sheet("", corners, 1);
    for (x, y) in (11..89).flat_map(|x| [(x, 20), (x, 80)]) {
        assert!(rgb(&front, x, y)[0].abs_diff(rgb(&front, x + 1, y)[0]) < 6, "at {x}");
    }
    assert!(rgb(&front, 12, 50)[0] > 180);
    assert!(distance(&front, &sheet("", "{ 4, -4 }, { -4, -4 }, { 4, 4 }, { -4, 4 }", 1)) < 0.1);
    assert!(distance(&front, &sheet("", corners, -1)) < 0.1);
    let mirrored = image::imageops::flip_horizontal(&sheet("dps.Scalef(-1, 1, 1)", corners, 1));
    assert!(distance(&front, &mirrored) < 0.1);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shader_may_declare_the_names_that_a_renderer_would_use() {
    let stage = Stage::with(format!(
        "{SET} dps.Shader(dps.LoadShader('s.glsl')) dps.Softness(1) put(0, 0, 5)
        dps.Sprite(dps.POINT) dps.Blend(dps.ADDITIVE) put(3, 0, 5) dps.Blend(dps.ALPHA)
        dps.On('draw', function() dps.SolidCube(1) end)"
    ));
    let shader = "#ifndef SHADED\n#define SOFT 0.25\n#endif
        const float IMAGES = 0.5, VARYING = 1.0, GENERAL = 0.0, FROM = 0.0;
        uniform float view, records, order, looks, first, height, projection, image0, effect_time;
        float v_color, solid_depth;
        vec4 shade(Sprite s) {
          float unset = view + records + order + looks + first + height + projection + image0 + effect_time;
          return vec4(SOFT, IMAGES, unset + GENERAL + FROM, VARYING);
        }";
    let picture = stage.write("s.glsl", shader).render("--at 0.5");
    [50, 80].into_iter().for_each(|x| assert_near(rgb(&picture, x, 50), [64, 128, 0], 1));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs OpenGL"]
fn a_picture_that_the_driver_has_no_memory_for_is_an_error() {
    // Only a software driver's pictures count as the program's own memory.
    let stage = Stage::with(format!("{SET} put(0, 0, 0)"));
    let line =
        "ulimit -d 1500000; exec \"$0\" export effect.lua --at 0 -o a.png --size 16000x16000";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_dps-run")]).current_dir(stage.path(""));
    crate::stage::Run::of(shell.env("LIBGL_ALWAYS_SOFTWARE", "1"))
        .ends(1, "picture of 16000x16000");
    assert_eq!(stage.list(""), ["effect.lua"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn scale_pivot_and_turns_shape_a_sprite_and_a_mesh_alike() {
    let cube = "dps.Mesh(dps.NewMesh(function() dps.Scalef(1, 1, 0.001) dps.SolidCube(1) end))";
    for (setup, want) in [
        ("dps.Scale3f(3, 0.5, 1) dps.Sprite(dps.POINT)", [20, 45, 80, 55]),
        (
            "dps.Scale3f(3, 1, 1) dps.Pivot(0.5, -0.5) dps.Sizef(1) dps.Rotationf(90)",
            [40, 50, 50, 80],
        ),
        (
            "dps.ScaleOverLife({ { 0, 0, 0 }, { 4, 2, 0 } }) dps.Lifetimef(2) dps.Agef(1)",
            [30, 40, 70, 60],
        ),
        (
            "dps.Sprite(dps.UPRIGHT) dps.Pivot(0, -0.5) dps.LookAt(5, 8.66, 0, 0, 0, 0)",
            [40, 40, 60, 50],
        ),
        ("dps.Sprite(dps.FREE) dps.Scale3f(3, 1, 1) dps.Rotation3f(60, 0, 90)", [40, 35, 60, 65]),
        (
            "dps.Sprite(dps.FREE) dps.Sizef(4) dps.Rotation3f(45, 90, 0) dps.LookAt(0, 9, 0, 0, 0, 0, 0, 0, -1)",
            [36, 30, 64, 70],
        ),
        (&format!("{cube} dps.Scale3f(3, 1, 1) dps.Rotation3f(60, 0, 90)"), [40, 35, 60, 65]),
        ("dps.Pixels(50, 20) dps.Sizef(10) dps.Pivot(-1, -2)", [10, 50, 30, 70]),
        (
            "dps.On('draw', function() dps.Pixels(dps.GetViewport()) end) dps.Sizef(20)",
            [0, 90, 10, 100],
        ),
    ] {
        assert_near(lit(&draw(&format!("{setup} put(0, 0, 0)"), 0.0)), want, 1);
    }
    // Both lean the same way.
    let leaning = |look: &str| {
        draw(
            &format!(
                "{look} dps.Color3f(9, 9, 9) dps.Sizef(5) dps.Perspective(60) dps.Rotation3f(30, 50, 20) put(0, 0, 0)"
            ),
            0.0,
        )
    };
    assert!(distance(&leaning(cube), &leaning("dps.Sprite(dps.FREE)")) < 0.5);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_texture_is_read_as_its_options_say() {
    let halves = |options: &str| {
        format!(
            "dps.Texture(dps.NewTexture(2, 1, function(u) return u < 0.5 and 1 or 0, 0, u < 0.5 and 0 or 1 end, {{ {options} }}))"
        )
    };
    for (options, setup, x, want) in [
        ("", "", 50, [115, 0, 140]),
        ("filter = 'nearest'", "", 50, [0, 0, 255]),
        ("wrap = 'clamp'", "", 40, [255, 0, 0]),
        ("wrap = 'repeat'", "", 40, [140, 0, 115]),
        ("columns = 2, fps = 0", "dps.Framef(-0.5)", 50, [0, 0, 255]),
        ("columns = 2, fps = 1, blend_frames = true", "dps.Agef(1.25)", 50, [64, 0, 191]),
    ] {
        assert_near(
            rgb(&draw(&format!("{} {setup} put(0, 0, 0)", halves(options)), 0.0), x, 50),
            want,
            2,
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_jump_breaks_a_trail_however_short_it_is() {
    let hop = |jumps: bool| {
        let kernel = format!(
            "local hop = dps.kernel.eq(dps.kernel.floor(p.time * 60 + 0.5), 30) p.x, p.jump = p.x + 0.9 * hop, {jumps} and hop"
        );
        let source = format!(
            "dps.NewForceSet(fs) dps.NewKernel(function(p) {kernel} end) dps.EndForceSet() dps.Sizef(0) dps.Trail(9, 1) dps.Velocity3f(4, 0, 0) put(-2, 0, 0)"
        );
        rgb(&draw(&source, 1.0), 54, 50)[0]
    };
    assert!(hop(true) == 0 && hop(false) > 200);
}
