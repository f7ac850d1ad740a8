//! How particles are drawn.

use crate::api::Context;
use crate::base::curve::Curve;
use crate::base::handle::Handle;
use crate::frame::{Blend, SpriteKind};
use crate::lua::binding::argument::{Choice, Constant, OrNil};
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::binding::textures::TextureName;

impl Choice for Blend {
    const FAMILY: &str = "dps.Blend";
    const OPTIONS: &[(&str, Self)] = &[("ALPHA", Self::Alpha), ("ADDITIVE", Self::Additive)];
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
         `linear`, `step`, and `in_`, `out_` or `in_out_` with `quad`, `cubic`, `expo`, `sine` or `back`. ",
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
    s.add("Texture(t)", "A texture's handle, or `dps.GLOW` (the default), `dps.DISC`, `dps.SQUARE`, `dps.STAR` or `dps.SMOKE`.")
        .example("dps.Texture(dps.SMOKE)")
        .does(|dps, OrNil(name): OrNil<TextureName>| {
            name.map(|name| name.find(dps)).transpose().map(|texture| dps.texture(texture))
        });
    s.add("Blend(b)", "`dps.ALPHA`, the default, is drawn back to front across all systems. `dps.ADDITIVE` adds light, and is drawn last.")
        .example("dps.Blend(dps.ADDITIVE)")
        .sets(|dps, Constant(blend)| dps.blend(blend));
    s.add(
        "Sprite(s, stretch)",
        "`dps.BILLBOARD` (the default), `dps.POINT` (the same, as a quicker OpenGL point while it is small), `dps.FLAT` (lying in \
         the XZ plane of the current matrix), `dps.UPRIGHT` (it turns only about Y), `dps.FREE` (it lies in its own XY plane; see \
         `Rotation3f`), or `dps.STREAK`, which is longer by the way that it goes in `stretch` seconds; 0.05 unless given.",
    )
    .example("dps.Sprite(dps.STREAK, 0.03)")
    .does(|dps, (Constant(kind), stretch): (Constant<SpriteKind>, Option<f32>)| dps.sprite(kind, stretch));
    s.add("Trail(seconds, width)", "A ribbon over the last `seconds` of the path, which tapers, and fades out after its particle dies. Its width is the particle's size unless given. It breaks where the particle jumps: at a step longer than its width, and over four times what its speed and its recent steps explain. 0 or nil is none.")
        .example("dps.Trail(0.5, 0.05)")
        .does(|dps, (OrNil(seconds), width): (OrNil<f32>, Option<f32>)| dps.trail(seconds.unwrap_or(0.0), width));
    s.add(
        "Softness(distance)",
        "Fades a sprite over that distance where it cuts into solid geometry.",
    )
    .example("dps.Softness(0.5)")
    .does(|dps, distance: f32| dps.softness(distance));
    s.add("Shader(s)", "Colours sprites with a shader from `LoadShader`; nil is none.")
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

    s
}
