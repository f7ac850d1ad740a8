//! How particles are drawn.

use glam::Vec4;
use mlua::Table;

use crate::api::Context;
use crate::base::curve::Curve;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::draw::style::TrailOptions;
use crate::frame::{Blend, SpriteKind};
use crate::lua::binding::argument::{self, Choice, Constant, OrNil, Rgb};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::binding::textures::TextureName;
use crate::lua::runtime::fault::CallResult;

impl Choice for Blend {
    const FAMILY: &str = "dps.Blend";
    const OPTIONS: &[(&str, Self)] = &[
        ("ALPHA", Self::Alpha),
        ("ADDITIVE", Self::Additive),
        ("PREMULTIPLIED", Self::Premultiplied),
        ("MULTIPLY", Self::Multiply),
        ("SUBTRACT", Self::Subtract),
    ];
}

impl Choice for SpriteKind {
    const FAMILY: &str = "dps.Sprite";
    const OPTIONS: &[(&str, Self)] = &[
        ("BILLBOARD", Self::Billboard),
        ("POINT", Self::Point),
        ("STREAK", Self::Streak),
        ("FLAT", Self::Flat),
        ("UPRIGHT", Self::Upright),
        ("FREE", Self::Free),
        ("RIBBON", Self::Ribbon),
    ];
}

impl Draft<'_> {
    fn sets_curve(self, quantity: Quantity, set: fn(&mut Context, Option<Curve>)) {
        self.runs(move |call, OrNil(source): OrNil<CurveSource>| {
            let curve = source.map(|source| quantity.curve(call, "c", source)).transpose()?;
            set(&mut call.context(), curve);
            Ok(())
        });
    }
}

pub fn section() -> Section {
    let mut s = Section::new(
        "The look",
        "The look is particle state too. A curve's key may name the easing that leads to it, as in `{1, 0, \"out_cubic\"}`: \
         `linear`, `step`, and `in_`, `out_` or `in_out_` with `quad`, `cubic`, `expo`, `sine` or `back`.\n\n\
         `Texture`, `Blend`, `Shader`, `Erode`, `Scroll`, `Distort`, `Softness` and `Layer` apply alike to sprites, ribbons, \
         meshes and geometry. [The look](look.md) shows each technique.",
    );
    s.add(
        "ColorOverLife(c)",
        "Multiplies the colour that is drawn by a curve over t = age / lifetime: evenly spaced colours, `{t, colour}` keys, \
         or a function of t that returns `r, g, b [, a]` and is sampled once. nil is none.",
    )
    .example("dps.ColorOverLife({ { 1, 1, 0.6 }, { 1, 0.3, 0 }, { 0.2, 0, 0, 0 } })")
    .sets_curve(Quantity::Color, Context::color_over_life);
    s.add("SizeOverLife(c)", "Multiplies the size that is drawn by a curve: evenly spaced sizes, `{t, size}` keys, or a function of t.")
        .example("dps.SizeOverLife({ { 0, 0 }, { 0.1, 1 }, { 1, 0 } })")
        .sets_curve(Quantity::Size, Context::size_over_life);
    s.add(
        "ScaleOverLife(c)",
        "Multiplies the size along the particle's own axes by a curve of `{x, y, z}`.",
    )
    .example("dps.ScaleOverLife({ { 1, 0, 1 }, { 0.2, 3, 1 } })")
    .sets_curve(Quantity::Scale, Context::scale_over_life);
    s.add("Pivot(x, y)", "The point of a sprite that lies at the particle, in widths and heights from its centre: (0, -0.5) is its foot.")
 .example("dps.Pivot(0, -0.5)").does(|dps, pivot: (f32, f32)| dps.pivot(pivot.into()));
    s.add("Texture(t)", "A texture's handle, or `dps.GLOW`, `dps.DISC`, `dps.SQUARE`, `dps.STAR`, `dps.SMOKE`, `dps.NOISE` (seamless), `dps.RING`, `dps.RAY`, or the flipbooks `dps.FLAME` and `dps.CLOUD`. With nil, the default, sprites have `dps.GLOW` and solids have none.")
        .example("dps.Texture(dps.SMOKE)")
        .does(|dps, OrNil(name): OrNil<TextureName>| {
            name.map(|name| name.find(dps)).transpose().map(|texture| dps.texture(texture))
        });
    s.add("Blend(b)", "`dps.ALPHA`, the default, is drawn back to front across all systems. `dps.ADDITIVE` adds light, and is drawn last unless `DrawOrder` says otherwise. `dps.PREMULTIPLIED` adds its colour and covers by its alpha. `dps.MULTIPLY` tints what is behind it, and `dps.SUBTRACT` takes light from it.")
        .example("dps.Blend(dps.ADDITIVE)")
        .sets(|dps, Constant(blend)| dps.blend(blend));
    s.add(
        "Sprite(s, stretch)",
        "`dps.BILLBOARD` (the default), `dps.POINT` (the same, as a quicker OpenGL point while it is small), `dps.FLAT` (lying in \
         the XZ plane of the current matrix), `dps.UPRIGHT` (it turns only about Y), `dps.FREE` (it lies in its own XY plane; see \
         `Rotation3f`), `dps.RIBBON` (one strip through a source's particles in order of birth, as wide as their size, \
         along which a `Texture` runs from the newest; each carrier has its own, and it breaks at a jump), or `dps.STREAK`, which is longer by the way that it goes in `stretch` seconds; 0.05 unless given.",
    )
    .example("dps.Sprite(dps.STREAK, 0.03)")
    .does(|dps, (Constant(kind), stretch): (Constant<SpriteKind>, Option<f32>)| dps.sprite(kind, stretch));
    s.add("Trail(seconds, width, options)", "A ribbon over the last `seconds` of the path, which tapers, and fades out after its particle dies. Its width is the particle's size unless given. It breaks where the particle jumps: at a step longer than its width, and over four times what its speed and its recent steps explain. 0 or nil is none.\n\n\
 | Option | Meaning |\n| --- | --- |\n\
 | `texture` | Runs along it in u, stretched once from the head. |\n\
 | `tile` | It repeats instead, at that length. |\n\
 | `width`, `color` | Curves from head to tail, in place of the taper and the fade. |\n\
 | `head` | `false` hides the sprite. |")
        .example("dps.Trail(0.5, 0.05)")
        .runs(|call, (OrNil(seconds), width, options): (OrNil<f32>, Option<f32>, Option<Table>)| {
 let options = options.map_or(Ok(TrailOptions::default()), |options| trail_options(call, options))?;
 Ok(call.context().trail_with(seconds.unwrap_or(0.0), width, options)?)
});
    s.add("Softness(distance)", "Fades it over that distance where it cuts into solid geometry. The distance scales with the matrix. Geometry that is opaque stays so.")
        .example("dps.Softness(0.5)")
        .does(|dps, distance: f32| dps.softness(distance));
    s.add("Shader(s)", "Colours it with a shader from `NewShader` or `LoadShader`; nil is none.")
        .example("dps.Shader(dps.LoadShader(\"ring.glsl\"))")
        .does(|dps, OrNil(shader): OrNil<Handle>| {
            shader.map(|s| dps.find_shader(s)).transpose().map(|s| dps.shader(s))
        });
    s.add("Mesh(m)", "Draws each such particle as that mesh, instanced, scaled by its size and tinted by its colour. nil is none.")
        .example("dps.Mesh(dps.NewMesh(function() dps.SolidCube(1) end))")
        .does(|dps, OrNil(mesh): OrNil<Handle>| mesh.map(|m| dps.find_mesh(m)).transpose().map(|m| dps.mesh(m)));
    s.add(
        "MeshFunc(fn)",
        "`fn(count, particle)` runs each time that the particle is drawn; `count` is how often it has run for it before. It \
         draws at the origin, starting with the particle's colour, and the result is placed at the particle.",
    )
    .example("dps.MeshFunc(function() dps.SolidCone(0.2, 1) end)")
    .sets_callback(Context::mesh_func);
    s.add("MeshRoll(on)", "Turns a mesh, built upright along +Y and facing +Z, to face its motion. At rest it keeps its last direction.")
        .example("dps.MeshRoll(true)")
        .sets(|dps, on: bool| dps.mesh_roll(on));
    materials(&mut s);
    s
}

fn trail_options(call: &Call, table: Table) -> CallResult<TrailOptions> {
    let mut options =
        argument::options(Some(table), &["texture", "tile", "width", "color", "head"])?;
    let texture = options
        .read::<Option<TextureName>>("texture")?
        .map(|name| name.find(&call.context()))
        .transpose()?;
    let tile = options.read("tile")?;
    let mut curve = |quantity: Quantity, name| {
        options
            .read::<Option<CurveSource>>(name)?
            .map(|source| quantity.curve(call, name, source))
            .transpose()
    };
    let (width, color) = (curve(Quantity::Size, "width")?, curve(Quantity::Color, "color")?);
    Ok(TrailOptions {
        texture,
        tile,
        width,
        color,
        hides_head: options.read::<Option<bool>>("head")? == Some(false),
    })
}

fn materials(s: &mut Section) {
    s.add("Layer(n)", "Translucent things in lower layers are drawn first. It is a whole number, and 0 unless set.").example("dps.Layer(-1)")
  .does(|dps, n: f64| {
            let is_whole = f64::from(n as i32) == n;
            is_whole.then(|| dps.layer(n as i32)).ok_or_else(|| Error::invalid("n", "a whole number of 32 bits", n))
        });
    s.add("Light(intensity, radius)", "The particle lights its surroundings, in its drawn colour times its alpha. 0 or nil is none. The 64 that matter most \
 count in full, and the next 32 fade in as they come to matter.").example("dps.Light(2, 4)")
  .does(|dps, (OrNil(intensity), radius): (OrNil<f32>, Option<f32>)| match (intensity.unwrap_or(0.0), radius) {
   (0.0, None) => dps.light(0.0, 0.0),
   (intensity, radius) => dps.light(intensity, radius.ok_or_else(|| Error::invalid("radius", "a number", "nothing"))?),
  });
    s.add(
        "Lit(amount)",
        "How far, from 0 to 1, a sprite takes the scene's light as a soft ball would.",
    )
    .example("dps.Lit(1)")
    .does(|dps, amount: f32| dps.lit(amount));
    s.add("Gloss(g)", "How bright and sharp, from 0 to 1, a solid's highlights are. An object keeps it for `DrawObjects`.").example("dps.Gloss(0.7)").does(|dps, gloss: f32| dps.gloss(gloss));
    s.add("Erode(texture, softness, edge_color)", "Alpha no longer fades it: it is left only where the texture's red is above 1 − alpha. It is whole at `softness` above \
 that, 0.05 unless given, and has the colour of its edge for as far again. That colour is three numbers, a table or a string. nil is none.")
  .example("dps.Erode(dps.NOISE, 0.1,  3, 1, 0.2)")
  .does(|dps, (OrNil(name), softness, edge): (OrNil<TextureName>, Option<f32>, Option<Rgb>)| {
   let texture = name.map(|name| name.find(dps)).transpose()?;
   dps.erode(texture, softness.unwrap_or(0.05), edge.map_or(Vec4::ZERO, |Rgb(color)| color.extend(1.0)))
  });
    s.add("Scroll(u, v)", "The texture slides by so many repeats for each second of age, or for geometry of effect time.").example("dps.Scroll(0, 0.5)")
  .does(|dps, rate: (f32, f32)| dps.scroll(rate.into()));
    s.add("Distort(strength)", "It draws no colour, and shifts its own layer and those below, by the slope of its texture's alpha, by up to that share of \
 the picture's height. Its alpha weakens it.").example("dps.Texture(dps.RING)\ndps.Distort(0.02)").does(|dps, strength: f32| dps.distort(strength));
}
