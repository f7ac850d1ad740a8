//! Light, blends and shaders, pixel by pixel, through real OpenGL.

use image::RgbaImage;

use crate::pictures::{draw, rgb};
use crate::stage::{Run, SET, Stage, assert_near, sim};

fn middle(source: &str) -> [u8; 3] {
    rgb(&draw(source, 0.0), 50, 50)
}

#[test]
#[ignore = "needs OpenGL"]
fn each_blend_has_its_formula() {
    // A source of (0.4, 0.2, 0.8) at half alpha, over 0.5.
    for (blend, want) in [
        ("ALPHA", [115, 89, 166]),
        ("ADDITIVE", [179, 153, 230]),
        ("PREMULTIPLIED", [166, 115, 255]),
        ("MULTIPLY", [89, 77, 115]),
        ("SUBTRACT", [77, 102, 26]),
    ] {
        let look = format!(
            "dps.ClearColor(0.5, 0.5, 0.5) dps.Blend(dps.{blend}) dps.Color4f(0.4, 0.2, 0.8, 0.5)"
        );
        assert_near(middle(&format!("{look} put(0, 0, 0)")), want, 2);
        let ribbon =
            "dps.On('draw', function() dps.DrawRibbon({ { -3, 0, 0 }, { 3, 0, 0 } }, 2) end)";
        assert_near(middle(&format!("{look} {ribbon}")), want, 2);
        let quad = "dps.On('draw', function() dps.Begin(dps.TRIANGLES)
          dps.Vertex3f(-2, -2, 0) dps.Vertex3f(2, -2, 0) dps.Vertex3f(0, 2, 0) dps.End() end)";
        assert_near(middle(&format!("{look} {quad}")), want, 2);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn linear_light_adds_as_light_does() {
    assert_near(middle("dps.Linear(true) dps.Color3f(0.5, 0.5, 0.5) put(0, 0, 0)"), [128; 3], 1);
    assert_near(middle("dps.Linear(true) dps.Color4f(1, 1, 1, 0.5) put(0, 0, 0)"), [188; 3], 1);
    // Twice the light of 0.5 is 0.686, whether it is added or exposed.
    let grey = "dps.Linear(true) dps.Blend(dps.ADDITIVE) dps.Color3f(0.5, 0.5, 0.5) put(0, 0, 0)";
    assert_near(middle(&format!("{grey} put(0, 0, 0)")), [175; 3], 1);
    assert_near(middle(&format!("{grey} dps.Exposure(1)")), [175; 3], 1);
    let film = |light| {
        middle(&format!(
            "dps.ToneMap(dps.FILMIC) dps.Color3f({light}, {light} / 2, 0) put(0, 0, 0)"
        ))
    };
    assert!(film(2)[1] < 190 && film(2)[2] < 90 && film(200)[2] > 240);
}

#[test]
#[ignore = "needs OpenGL"]
fn layers_and_orders_decide_what_is_on_top() {
    let red = "dps.Color3f(1, 0, 0) put(0, 0, 1)";
    let blue = "dps.Color3f(0, 0, 1) put(0, 0, -1, other)";
    for (setup, want) in [
        (format!("{red} {blue}"), [255, 0, 0]),
        (format!("{red} dps.Layer(1) {blue}"), [0, 0, 255]),
        (format!("dps.DrawOrder(dps.AS_CALLED) {red} {blue}"), [0, 0, 255]),
        (format!("{red} dps.Blend(dps.ADDITIVE) {blue}"), [255, 0, 255]),
        (format!("dps.DrawOrder(dps.BY_DEPTH) {red} dps.Blend(dps.ADDITIVE) {blue}"), [255, 0, 0]),
    ] {
        assert_eq!(middle(&setup), want, "{setup}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn lights_fall_on_solids_and_on_lit_sprites() {
    let wall = "dps.Color3f(0.8, 0.4, 0.2) dps.Texture(nil)
        dps.On('draw', function() dps.Scalef(9, 9, 0.01) dps.SolidCube(1) end)";
    assert_near(middle(&format!("dps.Sun(0, 0, -1, 1, 1, 1) {wall}")), [204, 102, 51], 1);
    assert_eq!(middle(&format!("dps.Sun(0, 0, 1, 1, 1, 1) {wall}")), [0; 3]);
    for light in [
        "dps.NewLight(0, 0, 1,  1, 1, 1,  3)",
        "dps.Sizef(0) dps.Light(1, 3) put(0, 0, 1) dps.LoadDefaults()",
    ] {
        let picture = draw(&format!("{light} {wall}"), 0.0);
        let red = [50, 65, 81].map(|x| rgb(&picture, x, 50)[0]);
        assert!(red[0] > red[1] && red[1] > 0 && red[2] == 0, "{red:?}");
    }
    let ball = draw("dps.Sun(1, 0, 0, 1, 1, 1) dps.Lit(1) dps.Sizef(8) put(0, 0, 0)", 0.0);
    assert!(rgb(&ball, 20, 50)[0] > rgb(&ball, 80, 50)[0] + 100);
}

#[test]
#[ignore = "needs OpenGL"]
fn erosion_scrolling_and_distortion_follow_their_textures() {
    let ramp = "local ramp = dps.NewTexture(64, 4, function(u) return u, u, u end) dps.Sizef(10)";
    let eroded =
        draw(&format!("{ramp} dps.Erode(ramp, 0) dps.Color4f(1, 1, 1, 0.3) put(0, 0, 0)"), 0.0);
    assert_eq!([67, 73].map(|x| rgb(&eroded, x, 50)[0]), [0, 255]);
    let slid = draw(&format!("{ramp} dps.Texture(ramp) dps.Scroll(0.5, 0) put(0, 0, 0)"), 0.5);
    assert_near(rgb(&slid, 75, 50), [129; 3], 3);
    let behind =
        format!("{ramp} dps.Texture(ramp) put(0, 0, -1) dps.Texture(dps.GLOW) dps.Sizef(6)");
    let still = draw(&behind, 0.0);
    let bent = draw(&format!("{behind} dps.Distort(0.1) put(0, 0, 0)"), 0.0);
    let shift = |x| rgb(&bent, x, 50)[0].abs_diff(rgb(&still, x, 50)[0]);
    assert!(shift(5) == 0 && (3..=27).contains(&shift(42)), "{}", shift(42));
}

#[test]
#[ignore = "needs OpenGL"]
fn the_look_reaches_the_next_solid_whatever_took_it_before() {
    let stage = Stage::new();
    stage.write("green.glsl", "vec4 shade(Sprite s) { return vec4(0, 1, 0, 1); }");
    let middle = |source: &str| {
        stage.write("effect.lua", format!("{SET} dps.Texture(nil) {source}"));
        rgb(&stage.render("--at 0"), 50, 50)
    };
    let kept = "local cube = dps.NewMesh(function() dps.SolidCube(1) end)";
    for solid in [
        "dps.On('draw', function() dps.SolidSphere(1) end)",
        "dps.On('draw', function() dps.DrawMesh(cube) end)",
        "dps.Mesh(cube) put(0, 0, 0)",
        "dps.MeshFunc(function() dps.SolidCube(1) end) put(0, 0, 0)",
    ] {
        let plain = middle(&format!("{kept} {solid}"));
        for set in [
            "dps.Texture(dps.NewTexture(1, 1, function() return 0, 1, 0 end))",
            "dps.Shader(dps.LoadShader('green.glsl'))",
        ] {
            let source = "dps.NewObjectSet(os) dps.NewSphere(4, 4, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()";
            for sprites in ["put(4, 4, 0)", source] {
                let [red, green, _] = middle(&format!("{kept} {set} {sprites} {solid}"));
                assert!(plain[0] > 100 && red == 0 && green > 100, "{set} {solid}");
            }
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn meshes_trails_and_shaded_sprites_share_a_frame() {
    let picture = draw(
        "dps.Linear(true) dps.Color3f(0, 1, 0) put(-3, 0, 0)
        dps.Texture(dps.CLOUD) dps.Shader(dps.NewShader(function() return 1, 0, 0, 1 end)) put(0, 0, 0)
        dps.Shader(nil) dps.Texture(dps.DISC) put(3, 0, 0)
        dps.Mesh(dps.NewMesh(function() dps.SolidCube(1) end)) dps.Trail(1) put(0, 3, 0, other)",
        0.1,
    );
    assert_eq!([20, 50, 80].map(|x| rgb(&picture, x, 50)), [[0, 255, 0], [255, 0, 0], [0, 255, 0]]);
    let only_meshes =
        "dps.Mesh(dps.NewMesh(function() dps.SolidCube(1) end)) dps.Trail(1) put(0, 0, 0)";
    assert!(rgb(&draw(only_meshes, 0.1), 50, 50)[0] > 100);
}

/// Each cell of a grid shows a random function of (u, v). The script prints what plain Lua makes of
/// it.
const RANDOM_SHADERS: &str = "
    local k = dps.kernel
    local ramp = dps.NewTexture(16, 16, function(u, v) return u, v, u * v end, { wrap = 'clamp' })
    local curve = { { 0, 0.9 }, { 0.4, 0.1 }, { 1, 0.6, 'in_quad' } }
    local function unit(x) return 0.5 + 0.45 * k.sin(x) end
    local operations = {
      function(a, b) return a + b end, function(a, b) return a - b end, function(a, b) return a * b end,
      function(a, b) return a / (1 + k.abs(b)) end, function(a) return -a end, function(a, b) return (0.5 + unit(a)) ^ unit(b) end,
      function(a) return k.cos(a) end, function(a) return k.tan(unit(a)) end, function(a, b) return k.atan(a, 1 + b * b) end,
      function(a) return k.exp(unit(a)) end, function(a) return k.log(1 + a * a) end, function(a) return k.sqrt(0.1 + k.abs(a)) end,
      function(a, b) return k.min(a, b) end, function(a, b) return k.max(a, b) end, function(a) return k.clamp(a, -0.3, 0.7) end,
      function(a, b, c) return k.mix(a, b, unit(c)) end, function(a) return k.smoothstep(-1, 1, a) end,
      function(a, b) return k.select(k.either(k.lt(a, b), k.ge(a, 9)), a, b) end,
      function(a) return k.floor(a) + a % 1 end, function(a) return a // 0.5 * 0.5 + a % 0.5 end,
      function(a, b, c) return k.noise(a, b, c) end, function(a, b, c) return 0.3 * k.curl(a, b, c).y end,
      function(a, b, c) return k.length(k.cross(k.vec(a, b, c), k.normalize(k.vec(1, a, 2)))) end,
      function(a) return k.curve(curve, unit(a)) end, function(a, b) return (select(3, k.sample(ramp, unit(a), unit(b)))) end,
    }
    local function random_function(depth)
      if depth == 0 then
        local pick, constant = math.random(4), math.random() * 2 - 1
        return function(s, u) return ({ s.u, s.v, u.level, constant })[pick] end
      end
      local operation, a, b, c = operations[math.random(#operations)], random_function(depth - 1), random_function(depth - 1), random_function(0)
      return function(s, u) return operation(a(s, u), b(s, u), c(s, u)) end
    end
    for cell = 0, 24 do
      local r, g, b, uniforms = random_function(3), random_function(2), random_function(1), { level = math.random() }
      local function shade(s, u) return unit(r(s, u)), unit(g(s, u)), unit(b(s, u)), 1 end
      dps.Shader(dps.NewShader(shade, uniforms))
      put(cell % 5 * 2 - 4, 4 - cell // 5 * 2, 0)
      for _ = 1, 6 do
        local x, y = math.random(0, 19), math.random(0, 19)
        print(cell % 5 * 20 + x, cell // 5 * 20 + y, shade({ u = (x + 0.5) / 20, v = 1 - (y + 0.5) / 20 }, uniforms))
      end
    end";

#[test]
#[ignore = "needs OpenGL"]
fn a_random_shader_gives_what_plain_lua_does() {
    let stage = Stage::with(SET.to_owned() + RANDOM_SHADERS);
    for seed in 0..2 {
        let run =
            stage.run(&format!("export effect.lua -o a.png --size 100x100 --at 0 --seed {seed}"));
        let lines = run.succeeds().out.lines();
        let picture = stage.picture("a.png");
        assert_eq!(lines.clone().count(), 150);
        for line in lines {
            let numbers: Vec<f64> =
                line.split('\t').map(|number| number.parse().unwrap()).collect();
            let want = [2, 3, 4].map(|channel| (numbers[channel] * 255.0).round() as u32);
            assert_near(rgb(&picture, numbers[0] as u32, numbers[1] as u32), want, 2);
        }
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_pixel_that_is_not_a_number_is_left_out_of_the_picture_and_the_bloom() {
    for linear in [false, true] {
        let picture = draw(
            &format!(
                "dps.Linear({linear}) dps.Bloom(1) dps.ClearColor(0, 0, 0.5) dps.Sizef(10)
                dps.Shader(dps.NewShader(function(s) return 0.2 + 0.01 * dps.kernel.sqrt(s.u - 0.5), 0, 0, 1 end)) put(0, 0, 0)"
            ),
            0.0,
        );
        assert_near(rgb(&picture, 10, 50), [0, 0, 128], 6);
        assert!(rgb(&picture, 52, 50)[0] >= 50);
    }
}

#[test]
fn a_shader_that_cannot_be_compiled_is_refused_with_its_line() {
    for (body, cause) in [
        (
            "local x = s.u for _ = 1, 2000 do x = k.sin(x) end return x, 0, 0, 1",
            "operations in a shader",
        ),
        (
            "local x = 0 for _, t in ipairs { 'GLOW', 'DISC', 'STAR', 'RING', 'RAY' } do x = x + k.sample(dps[t], s.u, s.v) end return x, 0, 0, 1",
            "textures in a shader",
        ),
        ("return s.r, s.g, s.b", "four values"),
        ("return k.random(), 0, 0, 1", "no k.random"),
        ("return s.vx, 0, 0, 1", "unknown shader field"),
    ] {
        sim(format!("local k = dps.kernel\ndps.NewShader(function(s) {body} end)"), "")
            .ends(1, "effect.lua:2:")
            .ends(1, cause);
    }
}

/// A picture with straight alpha, over black.
fn over_black(picture: &RgbaImage, x: u32, is_linear: bool) -> [f64; 3] {
    let [.., alpha] = picture.get_pixel(x, 50).0.map(|channel| f64::from(channel) / 255.0);
    rgb(picture, x, 50).map(|channel| {
        let value = f64::from(channel) / 255.0;
        let light =
            if value > 0.04045 { libm::pow((value + 0.055) / 1.055, 2.4) } else { value / 12.92 }
                * alpha;
        let encoded = if light > 0.003_130_8 {
            1.055 * libm::pow(light, 1.0 / 2.4) - 0.055
        } else {
            12.92 * light
        };
        255.0 * if is_linear { encoded } else { value * alpha }
    })
}

#[test]
#[ignore = "needs OpenGL"]
fn a_transparent_picture_over_black_is_the_opaque_one_or_there_is_a_warning() {
    for is_linear in [false, true] {
        for blend in ["ALPHA", "ADDITIVE", "PREMULTIPLIED"] {
            let stage = Stage::with(format!(
                "{SET} dps.Linear({is_linear}) dps.Blend(dps.{blend}) dps.Texture(dps.GLOW) dps.Sizef(9)
                dps.Color4f(0.9, 0.5, 0.2, 0.7) put(0, 0, 0)"
            ));
            let opaque = stage.render("--at 0");
            for (option, blends_light) in [("--transparent", false), ("--linear-alpha", true)] {
                let clear = stage.render(&format!("--at 0 {option}"));
                assert_eq!(clear.get_pixel(1, 1)[3], 0);
                for x in [35, 42, 50] {
                    let want = rgb(&opaque, x, 50).map(u32::from);
                    assert_near(over_black(&clear, x, blends_light), want, 3);
                }
            }
        }
    }
    for look in ["dps.Blend(dps.MULTIPLY)", "dps.Blend(dps.SUBTRACT)", "dps.Distort(0.1)"] {
        Stage::with(format!("{SET} {look} put(0, 0, 0)"))
            .run("export effect.lua -o a.png --size 20x20 --at 0 --transparent")
            .ends(0, "alpha cannot carry");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edge_is_smoothed_by_more_samples_or_a_larger_picture() {
    // Its right edge runs down the middle of a column of pixels.
    let source = format!("{SET} put(0.05, 0, 0)");
    let edge = |setup: &str, options: &str| {
        rgb(&Stage::with(source.clone() + setup).render(&format!("--at 0 {options}")), 60, 50)
    };
    assert_near(edge(" dps.Antialias(4)", ""), [128; 3], 2);
    assert_near(edge("", "--supersample 2"), [188; 3], 2);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_edge_is_smoothed_in_the_newest_opengl_es_too() {
    let stage = Stage::with(format!("{SET} put(0.05, 0, 0) dps.Antialias(4)"));
    let mut export = stage.command("export effect.lua -o still.png --size 100x100 --at 0");
    Run::of(export.env("DPS_GL", "es").env_remove("MESA_GLES_VERSION_OVERRIDE")).succeeds();
    assert_near(rgb(&stage.picture("still.png"), 60, 50), [128; 3], 2);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_lamp_never_darkens_lit_smoke_wherever_it_is() {
    let smoke = "dps.Ambient(0.3, 0.3, 0.3) dps.Lit(1) dps.Sizef(8) put(0, 0, 0)";
    let unlit = draw(smoke, 0.0);
    for place in ["0, 0, 0", "1, 0, 0.2", "0, 2, -1", "-3, 0, 3"] {
        let lit = draw(&format!("{smoke} dps.NewLight({place}, 1, 1, 1, 6)"), 0.0);
        assert!(lit.iter().zip(unlit.iter()).all(|(lit, unlit)| lit >= unlit), "{place}");
        assert!(lit != unlit, "{place}");
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn softness_keeps_the_smooth_edge_of_a_solid_in_front() {
    let scene = |softness: f32| {
        let source = format!(
            "dps.Antialias(4) dps.Softness({softness}) dps.Sizef(10) put(0, 0, -4) dps.LoadDefaults() dps.Color3f(0, 0, 0)
            dps.On('draw', function() dps.Begin(dps.TRIANGLES)
              dps.Vertex3f(-4, -3, 0) dps.Vertex3f(4, -2, 0) dps.Vertex3f(1, 4, 0) dps.End() end)"
        );
        draw(&source, 0.0)
    };
    let hard = scene(0.0);
    let soft = scene(0.5);
    assert!(hard.pixels().filter(|pixel| (40..215).contains(&pixel[0])).count() > 50);
    assert!(hard.iter().zip(soft.iter()).all(|(hard, soft)| hard.abs_diff(*soft) <= 2));
}

#[test]
#[ignore = "needs OpenGL"]
fn softness_scales_with_the_matrix() {
    // A quarter of its softness from the wall, at any scale.
    for scale in [1, 3] {
        let source = format!(
            "local scaled = dps.GenParticleSystem() dps.Softness(1) put(0, 0, 0.25, scaled) dps.LoadDefaults() dps.Color3f(0, 0, 0)
            dps.On('draw', function() dps.Begin(dps.TRIANGLES)
              dps.Vertex3f(-4, -3, 0) dps.Vertex3f(4, -3, 0) dps.Vertex3f(0, 4, 0) dps.End()
              dps.PushMatrix() dps.Scalef({scale}, {scale}, {scale}) dps.DrawParticleSystem(scaled) dps.PopMatrix() end)"
        );
        assert_near(rgb(&draw(&source, 0.0), 50, 50), [64; 3], 3);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_step_in_a_curve_is_a_step() {
    let source =
        "dps.Lifetimef(100) dps.ColorOverLife({ { 0, { 1, 0, 0 } }, { 0.3, { 0, 1, 0 }, 'step' } })
        dps.Agef(29.99) put(-2, 0, 0) dps.Agef(30.01) put(2, 0, 0)";
    let picture = draw(source, 0.0);
    assert_eq!([rgb(&picture, 30, 50), rgb(&picture, 70, 50)], [[255, 0, 0], [0, 255, 0]]);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_shader_divides_whole_numbers_exactly() {
    let source = "dps.Sizef(10) dps.Shader(dps.NewShader(function(s, u)
          local divisor = dps.kernel.floor(s.u * 50) + 1
          local multiple = divisor * u.times
          return multiple % divisor, multiple // divisor - u.times + 1, 0, 1
        end, { times = 41 })) put(0, 0, 0)";
    let picture = draw(source, 0.0);
    assert!((0..100).all(|x| rgb(&picture, x, 50) == [0, 255, 0]));
}
