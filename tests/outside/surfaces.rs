//! Shadows, fog, decals and what a shader knows of a surface, through real OpenGL.

use image::RgbaImage;

use crate::pictures::{draw, rgb};
use crate::stage::{SET, Stage, assert_near, distance, project, sim};

/// A white floor, seen from above with +X to the right. The sun comes from the left at 45 degrees, and
/// gives the floor 0.6 on top of the ambient 0.2.
const FLOOR: &str = "
    dps.LookAt(0, 9, 0, 0, 0, 0, 0, 0, -1) dps.Shadows(true)
    dps.Sun(1, -1, 0, 0.8485, 0.8485, 0.8485) dps.Ambient(0.2, 0.2, 0.2)
    local function solid(x, y, z, draw, size)
      dps.On('draw', function() dps.LoadDefaults() dps.Translatef(x, y, z) draw(size) dps.Translatef(-x, -y, -z) end)
    end
    solid(0, -20, 0, dps.SolidCube, 40)
";

fn on_floor(source: &str) -> RgbaImage {
    draw(&format!("{FLOOR} {source}"), 0.0)
}

fn gray(picture: &RgbaImage, x: u32, y: u32) -> [u8; 1] {
    [rgb(picture, x, y)[0]]
}

#[test]
#[ignore = "needs OpenGL"]
fn solids_and_mesh_particles_take_the_sun_from_what_lies_beyond() {
    let mesh =
        "dps.Texture(nil) dps.Mesh(dps.NewMesh(function() dps.SolidSphere(0.5) end)) put(-2, 3, 0)";
    for ball in ["solid(-2, 3, 0, dps.SolidSphere, 1)", mesh] {
        let picture = on_floor(ball);
        assert_near(gray(&picture, 60, 50), [51], 2);
        assert_near(gray(&picture, 60, 20), [204], 2);
    }
    // It lies outside the picture.
    assert_near(gray(&on_floor("solid(-60, 60, 0, dps.SolidSphere, 1)"), 50, 50), [51], 2);
}

#[test]
#[ignore = "needs OpenGL"]
fn translucent_things_each_take_their_share_of_the_sun() {
    let puff = "dps.Color4f(1, 1, 1, 0.5) dps.CastShadow(0.8)";
    assert_near(gray(&on_floor(&format!("{puff} put(-2, 3, 0)")), 60, 50), [143], 3);
    let two = on_floor(&format!("{puff} put(-2, 3, 0) put(-4, 5, 0)"));
    assert_near(gray(&two, 60, 50), [106], 3);
    // What lies beyond the floor casts nothing on it.
    assert_near(gray(&on_floor(&format!("{puff} put(4, -3, 0)")), 60, 50), [204], 4);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_ball_and_a_grazed_floor_do_not_shade_themselves() {
    for (scene, sun) in [
        ("dps.SolidSphere(3)", "1, -0.6, -0.4"),
        ("dps.Translatef(0, -20, 0) dps.SolidCube(40)", "1, -0.06, 0.3"),
    ] {
        let [with, without] = [true, false].map(|shadows| {
            let source = format!(
                "dps.Perspective(50) dps.LookAt(0, 4, 9, 0, 0, 0) dps.Sun({sun}, 3, 3, 3) dps.Shadows({shadows})
                dps.On('draw', function() dps.LoadDefaults() {scene} end)"
            );
            draw(&source, 0.0)
        });
        let changed = with.pixels().zip(without.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 24);
        assert_eq!(changed.count(), 0, "{scene}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shadow_stays_as_it_is_while_the_camera_and_other_things_move() {
    let ball = "solid(-2, 3, 0, dps.SolidSphere, 1)";
    let still = on_floor(ball);
    // The camera moves by seven pixels.
    let moved = on_floor(&format!(
        "{ball} dps.LookAt(0.7, 9, 0, 0.7, 0, 0, 0, 0, -1) solid(-9, 2, 30, dps.SolidSphere, 1)"
    ));
    for (x, y) in (42..80).flat_map(|x| (30..70).map(move |y| (x, y))) {
        assert_near(gray(&moved, x - 7, y), gray(&still, x, y).map(u32::from), 1);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn fog_takes_the_place_of_colour_and_only_fades_light() {
    let fog = "dps.Fog(0, 0, 1, math.log(2) / 10) dps.Color3f(1, 0, 0)";
    let solid = "dps.On('draw', function() dps.DrawRibbon({ { -1, 0, 0 }, { 1, 0, 0 } }, 2) end)";
    for (thing, want) in [
        ("put(0, 0, 0)", [128, 0, 128]),
        ("put(0, 0, -10)", [64, 0, 191]),
        (solid, [128, 0, 128]),
        ("dps.Blend(dps.ADDITIVE) put(0, 0, 0)", [128, 0, 0]),
    ] {
        let picture = draw(&format!("{fog} {thing}"), 0.0);
        assert_near(rgb(&picture, 50, 50), want, 2);
        assert_eq!(rgb(&picture, 5, 5), [0; 3]);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_decal_shows_only_on_the_solids_within_its_depth() {
    let decal = "dps.Color3f(1, 0, 0) dps.Sizef(6) dps.Sprite(dps.DECAL, 1) put(0, 0, 0)";
    let steps = "solid(-2, 0, 0, dps.SolidCube, 1) solid(2, 2, 0, dps.SolidCube, 1)";
    let picture = on_floor(&format!("dps.Shadows(false) {steps} {decal}"));
    assert_eq!([50, 30].map(|x| rgb(&picture, x, 50)), [[255, 0, 0]; 2]);
    [70, 90].into_iter().for_each(|x| assert_near(rgb(&picture, x, 50), [204; 3], 2));
    assert_eq!(rgb(&draw(&format!("dps.LookAt(0, 5, 5, 0, 0, 0) {decal}"), 0.0), 50, 50), [0; 3]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_holdout_hides_things_and_shows_the_background() {
    let stage = Stage::with(format!(
        "{SET} dps.ClearColor(0, 0, 1) dps.Sizef(8) put(0, 0, -3) dps.Sizef(1) dps.Color3f(0, 1, 0) put(0, 0, 3)
        dps.On('draw', function() dps.LoadDefaults() dps.Blend(dps.HOLDOUT) dps.SolidSphere(2) end)"
    ));
    let picture = stage.render("--at 0");
    assert_eq!([20, 40, 50].map(|x| rgb(&picture, x, 50)), [[255; 3], [0, 0, 255], [0, 255, 0]]);
    let clear = stage.render("--at 0 --transparent");
    assert_eq!([20, 40, 50].map(|x| clear.get_pixel(x, 50)[3]), [255, 0, 255]);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_axial_sprite_keeps_its_axis_and_faces_the_viewer() {
    let beam = "dps.Sprite(dps.AXIAL) dps.Scale3f(0.5, 4, 1) dps.Rotation3f(0, 0, 90) put(0, 0, 0)";
    let front = draw(beam, 0.0);
    assert_eq!([gray(&front, 12, 50), gray(&front, 50, 40)], [[255], [0]]);
    assert!(distance(&front, &draw(&format!("{beam} dps.LookAt(0, 7, 3, 0, 0, 0)"), 0.0)) < 0.1);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shader_knows_its_surface_in_the_coordinates_of_its_own_script() {
    let stage = Stage::new();
    for (color, want) in [
        ("0.5 + s.normal.x / 2, s.normal.y, s.normal.z", [204, 0, 204]),
        ("s.position.x / 3, s.position.y, s.position.z / 4", [102, 0, 102]),
        ("s.view.x, s.view.y, s.view.z", [0, 0, 255]),
        ("u.hits[2].x, u.hits[1].y, 0", [51, 102, 0]),
    ] {
        let ball = format!(
            "dps.Shader(dps.NewShader(function(s, u) local r, g, b = {color} return r, g, b, 1 end,
              {{ hits = {{ {{ 0, 0.4, 0 }}, {{ 0.2, 0, 0 }} }} }}))
            dps.On('draw', function() dps.SolidSphere(2) end)"
        );
        // Its +X is the picture's +Y.
        let source = "dps.Ortho(10) dps.Ambient(1, 1, 1)
            dps.Spawn(dps.LoadEffect('ball.lua'), { position = { 2.05, -1.25, 0 }, rotation = { 0, 0, 90 }, space = dps.LOCAL, keep = true })";
        let picture = stage.write("ball.lua", ball).write("effect.lua", source).render("--at 0.1");
        assert_near(rgb(&picture, 70, 50), want, 5);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shader_knows_the_gap_behind_it_and_can_move_vertices() {
    let gap = "dps.Shader(dps.NewShader(function(s) return s.depth_gap / 4, 0, s.depth_gap / 2e6, 1 end))
        dps.Sizef(8) put(0, 0, 2) dps.On('draw', function() dps.LoadDefaults() dps.SolidCube(2) end)";
    let picture = draw(gap, 0.0);
    assert_near(rgb(&picture, 50, 50), [64, 0, 0], 2);
    assert_near(rgb(&picture, 20, 50), [255, 0, 128], 2);

    let swollen = "dps.Shader(dps.NewShader(function() return 1, 1, 1, 1 end, nil, { vertex = function(s) return s.normal * 2 end }))";
    let [moved, large] = [1, 3].map(|radius| {
        let shader = if radius == 1 { swollen } else { "" };
        draw(&format!("{shader} dps.Ambient(1, 1, 1) dps.On('draw', function() dps.SolidSphere({radius}) end)"), 0.0)
    });
    assert!(distance(&moved, &large) < 0.2);
}

#[test]
#[ignore = "needs OpenGL"]
fn text_lies_on_the_side_that_its_alignment_says() {
    let sides = |align: &str| {
        let call = format!("dps.DrawText('HOH', {{ size = 2, align = '{align}' }})");
        let picture = draw(&format!("dps.On('draw', function() {call} end)"), 0.0);
        let ink = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 128);
        assert!(ink().all(|(_, y, _)| (40..60).contains(&y)));
        [ink().any(|(x, ..)| x < 50), ink().any(|(x, ..)| x > 50)]
    };
    assert_eq!(["left", "center", "right"].map(sides), [[false, true], [true; 2], [true, false]]);
}

/// A triangle that slides 4 along X in 2 seconds.
const SLIDER: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "animations":[{"name":"slide","samplers":[{"input":1,"output":2}],
      "channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[0,1,1]},
      {"bufferView":0,"byteOffset":36,"componentType":5126,"count":2,"type":"SCALAR","min":[0],"max":[2]},
      {"bufferView":0,"byteOffset":44,"componentType":5126,"count":2,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":68}],"buffers":[{"byteLength":68,"uri":"slider.bin"}]}"#;

fn with_slider(source: &str) -> Stage {
    let numbers = [0_u8, 0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 0, 0, 0, 4, 0, 0].map(f32::from);
    let stage = Stage::with(format!("{SET} local mesh = dps.LoadMesh('slider.gltf') {source}"));
    stage.write("slider.gltf", SLIDER).write("slider.bin", numbers.map(f32::to_le_bytes).concat());
    stage
}

#[test]
fn a_source_follows_a_pose_and_passes_on_the_velocity_of_its_surface() {
    let stage = with_slider(
        "dps.NewObjectSet(os) dps.Set(dps.NewMeshShape(mesh, 0, 0, 0, dps.SOURCE, 600, 0, 0), { inherit = 1 }) dps.EndObjectSet()
        dps.Every(0, function() dps.Pose(mesh, 'slide', dps.GetTime() + 6) end)
        dps.After(1.01, function()
          for p in dps.Each(ps) do
            assert(math.abs(dps.GetPosition(p) - 2) < 1e-3 and math.abs(dps.GetVelocity(p) - 2) < 1e-3)
          end
          print(dps.Count(ps))
        end)",
    );
    assert_eq!(stage.run("sim effect.lua --ticks 70").succeeds().out.trim(), "600");
}

#[test]
fn a_posed_collider_pushes_particles() {
    let stage = with_slider(
        "dps.NewObjectSet(os) dps.NewMeshShape(mesh, 0, 0, 0, dps.COLLIDE, 0, 0, 0) dps.EndObjectSet()
        local p = put(1, 0.2, 0.2)
        dps.Every(0, function() dps.Pose(mesh, 1, dps.GetTime()) end)
        dps.After(1.5, function() print(dps.GetPosition(p) > 2.9) end)",
    );
    assert_eq!(stage.run("sim effect.lua --ticks 100").succeeds().out.trim(), "true");
}

#[test]
fn an_animation_that_is_not_there_is_an_error_that_lists_those_that_are() {
    with_slider("dps.Pose(mesh, 'run', 0)").run("sim effect.lua").ends(1, "slide");
    with_slider("dps.Pose(mesh, 2, 0)").run("sim effect.lua").ends(1, "animation");
    with_slider("dps.Pose(mesh, 1, 0 / 0)").run("sim effect.lua").ends(1, "time");
    sim("dps.Pose(dps.NewMesh(function() dps.SolidCube(1) end), 1, 0)", "").ends(1, "animation");
}

#[test]
#[ignore = "needs OpenGL"]
fn a_skin_is_drawn_in_its_pose_and_time_wraps() {
    let stage = Stage::with(
        "local figure = dps.LoadMesh('figure.gltf') dps.LookAt(3, 1, 0, 0, 1, 0)
        dps.On('draw', function() dps.Pose(figure, 'walk', dps.GetTime()) dps.DrawMesh(figure) end)",
    );
    stage.write("figure.gltf", std::fs::read(project("scripts/assets/figure.gltf")).unwrap());
    let [first, stride, again] = [0.0, 0.3, 1.25].map(|at| stage.render(&format!("--at {at}")));
    assert!(distance(&first, &stride) > 1.0 && distance(&first, &again) < 0.05);
}

#[test]
fn a_parents_attribute_that_is_never_set_gets_a_warning() {
    let kernel = "dps.BirthKernel(function(p) p.size = p.parent.heat end)";
    assert!(sim(kernel, "").succeeds().err.contains("p.parent.heat"));
    assert_eq!(sim(format!("{kernel} dps.Attribute('heat', 1)"), "").succeeds().err, "");
}
