//! What is drawn, pixel by pixel, through real OpenGL.

use image::{ImageBuffer, Luma, RgbaImage};

use crate::stage::{SET, Stage, assert_near, distance};

fn draw(source: &str, at: f32) -> RgbaImage {
    Stage::with(SET.to_owned() + source).render(&format!("--at {at}"))
}

fn rgb(picture: &RgbaImage, x: u32, y: u32) -> [u8; 3] {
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
                    .run(&format!("export {name} --at {at} --size 160x90 -o a.png"))
                    .succeeds()
                    .err,
                ""
            );
            stage.picture("a.png")
        });
        assert!(distance(&early, &late) > 0.1, "{name} stands still");
    }
}
