//! How particles are drawn.

use glam::Vec4;
use mlua::Table;

use crate::api::Context;
use crate::base::curve::Curve;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::draw::style::{Across, RibbonForm, Trail};
use crate::frame::{Blend, Faces, Facing, SpriteKind};
use crate::lua::binding::argument::{self, Choice, Constant, OrNil, Rgb};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Draft, Section, entry, text};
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
        ("HOLDOUT", Self::Holdout),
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
        ("AXIAL", Self::Axial),
        ("DECAL", Self::Decal),
        ("SURFACE", Self::Surface),
    ];
}

impl Choice for Faces {
    const FAMILY: &str = "dps.Faces";
    const OPTIONS: &[(&str, Self)] =
        &[("BOTH", Self::Both), ("OUTSIDE", Self::Outside), ("INSIDE", Self::Inside)];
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
    let mut section = Section::new(
        "The look",
        text! {
            /// The look is the part of the particle state that says how a particle is drawn. [The
            /// look](look.md) shows each technique with a picture. `Texture`, `Blend`, `Shader`,
            /// `Erode`, `Scroll`, `Distort`, `Softness` and `Layer` apply alike to sprites,
            /// ribbons, meshes and geometry.
            ///
            /// A curve gives a value over a particle's life, where t runs from 0 at its birth to 1
            /// at its death. It is a list of evenly spaced values, a list of `{t, value}` keys, or
            /// a function of t, which is sampled once. A key may name the easing that leads to it,
            /// as in `{1, 0, "out_cubic"}`. The easings are `linear`, `step`, and `in_`, `out_` or
            /// `in_out_` followed by `quad`, `cubic`, `expo`, `sine` or `back`.
        },
    );
    section
        .add(entry! {
            /// Multiplies the colour that is drawn by a curve over the particle's life.
            ///
            /// - `c`: A curve of colours. A function returns `r, g, b [, a]`. nil is none.
            ///
            /// ```lua
            /// dps.ColorOverLife({ { 1, 1, 0.6 }, { 1, 0.3, 0 }, { 0.2, 0, 0, 0 } })
            /// ```
            "ColorOverLife(c)"
        })
        .sets_curve(Quantity::Color, Context::color_over_life);
    section
        .add(entry! {
            /// Multiplies the size that is drawn by a curve over the particle's life.
            ///
            /// - `c`: A curve of numbers. nil is none.
            ///
            /// ```lua
            /// dps.SizeOverLife({ { 0, 0 }, { 0.1, 1 }, { 1, 0 } })
            /// ```
            "SizeOverLife(c)"
        })
        .sets_curve(Quantity::Size, Context::size_over_life);
    section
        .add(entry! {
            /// Stretches a particle along its own axes, by a curve over its life.
            ///
            /// - `c`: A curve of `{x, y, z}` factors. nil is none.
            ///
            /// ```lua
            /// dps.ScaleOverLife({ { 1, 0, 1 }, { 0.2, 3, 1 } })
            /// ```
            "ScaleOverLife(c)"
        })
        .sets_curve(Quantity::Scale, Context::scale_over_life);
    section
        .add(entry! {
            /// Chooses the point of a sprite that lies at the particle.
            ///
            /// - `x`, `y`: In widths and heights from the sprite's centre. They are 0 at first,
            ///   and (0, -0.5) is its foot.
            ///
            /// ```lua
            /// dps.Pivot(0, -0.5)
            /// ```
            "Pivot(x, y)"
        })
        .does(|dps, pivot: (f32, f32)| dps.pivot(pivot.into()));
    section
        .add(entry! {
            /// Sets the picture that is drawn. With nil, which it is at first, sprites have
            /// `dps.GLOW` and solids have none.
            ///
            /// - `t`: A texture's handle, or a built-in one: `dps.GLOW`, `dps.DISC`,
            ///   `dps.SQUARE`, `dps.STAR`, `dps.SMOKE`, `dps.NOISE` (which is seamless),
            ///   `dps.RING`, `dps.RAY`, or the flipbooks `dps.FLAME` and `dps.CLOUD`.
            ///
            /// ```lua
            /// dps.Texture(dps.SMOKE)
            /// ```
            "Texture(t)"
        })
        .does(|dps, OrNil(name): OrNil<TextureName>| {
            name.map(|name| name.find(dps)).transpose().map(|texture| dps.texture(texture))
        });
    section
        .add(entry! {
            /// Chooses how a particle mixes with what is behind it.
            ///
            /// - `b`: `dps.ALPHA`, the default, covers it, and is drawn back to front across
            ///   all systems. `dps.ADDITIVE` adds light, and is drawn last unless `DrawOrder`
            ///   says otherwise. `dps.PREMULTIPLIED` adds its colour and covers by its alpha.
            ///   `dps.MULTIPLY` tints what is behind it, and `dps.SUBTRACT` takes light from
            ///   that. `dps.HOLDOUT` hides it and shows the background, or nothing in a transparent
            ///   picture. A solid with that is a stand-in for a character.
            ///
            /// ```lua
            /// dps.Blend(dps.ADDITIVE)
            /// ```
            "Blend(b)"
        })
        .sets(|dps, Constant(blend)| dps.blend(blend));
    section
        .add(entry! {
            /// Chooses the form of a particle's sprite, and the way that it faces.
            ///
            /// - `s`: One of the forms below.
            /// - `stretch`: For a streak, the seconds of travel that make its length. It is
            ///   0.05 by default, and 0.03 for a surface. For a decal, how far to each side it reaches, in units. That is
            ///   half its size by default.
            ///
            /// The forms:
            ///
            /// - `dps.BILLBOARD`, the default, faces the camera.
            /// - `dps.POINT` looks the same, and is a quicker OpenGL point while it is small.
            /// - `dps.STREAK` is drawn out along its velocity.
            /// - `dps.FLAT` lies in the XZ plane of the current matrix.
            /// - `dps.UPRIGHT` turns only about Y.
            /// - `dps.FREE` lies in its own XY plane, which `Rotation3f` turns.
            /// - `dps.AXIAL` turns only about its own Y axis, which `Rotation3f` sets, to face the
            ///   camera. It suits beams and muzzle flashes.
            /// - `dps.DECAL` lies in its own XZ plane, which `Rotation3f` turns, and is projected on
            ///   the opaque solids that it reaches. It draws nothing elsewhere.
            /// - `dps.SURFACE` is a ball that melts into one smooth, lit surface with its neighbours.
            ///   See [Fluids](fluids.md).
            /// - `dps.RIBBON` joins a source's particles in one strip, in order of birth and as
            ///   wide as their size. A `Texture` runs along it from the newest. Each carrier
            ///   has a ribbon of its own, and a ribbon breaks where its source jumps.
            ///
            /// ```lua
            /// dps.Sprite(dps.STREAK, 0.03)
            /// ```
            "Sprite(s, stretch)"
        })
        .does(|dps, (Constant(kind), stretch): (Constant<SpriteKind>, Option<f32>)| {
            dps.sprite(kind, stretch)
        });
    section
        .add(entry! {
            /// Draws a strip along the path that a particle has just taken. The strip tapers,
            /// and fades out after its particle has died. It breaks where the particle jumps,
            /// which is a step that is longer than its width and over four times what its speed
            /// and its recent steps explain.
            ///
            /// - `seconds`: How far back it reaches. 0 or nil is none.
            /// - `width`: In units. By default it is the particle's size.
            /// - `options`: A table that may have the fields below.
            ///
            /// The options:
            ///
            /// - `texture` runs along the trail in u, stretched once from the head.
            /// - `tile` makes the texture repeat instead, every so many units.
            /// - `width` and `color` are curves from head to tail, in place of the taper and
            ///   the fade.
            /// - `head = false` hides the particle's own sprite.
            ///
            /// ```lua
            /// dps.Trail(0.5, 0.05)
            /// ```
            "Trail(seconds, width, options)"
        })
        .runs(
            |call, (OrNil(seconds), width, options): (OrNil<f32>, Option<f32>, Option<Table>)| {
                let trail =
                    options.map_or(Ok(Trail::default()), |options| trail_options(call, options))?;
                let seconds = seconds.unwrap_or(0.0);
                Ok(call.context().trail(Trail { seconds, width, ..trail })?)
            },
        );
    section
        .add(entry! {
            /// Fades a particle where it cuts into a solid, so that no hard line shows.
            /// Geometry that is opaque stays so.
            ///
            /// - `distance`: The depth of the fade, in units. It is 0 at first, and scales with
            ///   the matrix.
            ///
            /// ```lua
            /// dps.Softness(0.5)
            /// ```
            "Softness(distance)"
        })
        .does(|dps, distance: f32| dps.softness(distance));
    section
        .add(entry! {
            /// Colours each pixel with a shader.
            ///
            /// - `s`: From `NewShader` or `LoadShader`. nil is none.
            ///
            /// ```lua
            /// dps.Shader(dps.LoadShader("ring.glsl"))
            /// ```
            "Shader(s)"
        })
        .does(|dps, OrNil(shader): OrNil<Handle>| {
            shader.map(|s| dps.find_shader(s)).transpose().map(|s| dps.shader(s))
        });
    section
        .add(entry! {
            /// Draws each particle as a mesh, scaled by its size and tinted by its colour.
            ///
            /// - `m`: From `NewMesh` or `LoadMesh`. nil is none.
            ///
            /// ```lua
            /// dps.Mesh(dps.NewMesh(function()
            ///   dps.SolidCube(1)
            /// end))
            /// ```
            "Mesh(m)"
        })
        .does(|dps, OrNil(mesh): OrNil<Handle>| {
            mesh.map(|m| dps.find_mesh(m)).transpose().map(|m| dps.mesh(m))
        });
    section
        .add(entry! {
            /// Draws each particle by calling a function in every frame. `Mesh` is much faster.
            ///
            /// - `fn`: It is called as `fn(count, particle)`, where `count` is how often it has
            ///   run for that particle before. It draws at the origin, starting with the
            ///   particle's colour, and the result is placed at the particle. nil is none.
            ///
            /// ```lua
            /// dps.MeshFunc(function()
            ///   dps.SolidCone(0.2, 1)
            /// end)
            /// ```
            "MeshFunc(fn)"
        })
        .sets_callback(Context::mesh_func);
    section
        .add(entry! {
            /// Turns a mesh to face the way that its particle moves. Build the mesh upright
            /// along +Y, and facing +Z. At rest it keeps its last direction.
            ///
            /// - `on`: It is false at first.
            ///
            /// ```lua
            /// dps.MeshRoll(true)
            /// ```
            "MeshRoll(on)"
        })
        .sets(|dps, on: bool| dps.mesh_roll(on));
    materials(&mut section);
    switches(&mut section);
    section
}

fn trail_options(call: &Call, table: Table) -> CallResult<Trail> {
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
    let width_curve = curve(Quantity::Size, "width")?;
    let color_curve = curve(Quantity::Color, "color")?;
    Ok(Trail {
        texture,
        tile,
        width_curve,
        color_curve,
        hides_head: options.read::<Option<bool>>("head")? == Some(false),
        ..Trail::default()
    })
}

fn materials(section: &mut Section) {
    section
        .add(entry! {
            /// Puts translucent things in order, whatever their depth. Lower layers are drawn
            /// first.
            ///
            /// - `n`: A whole number, which is 0 at first.
            ///
            /// ```lua
            /// dps.Layer(-1)
            /// ```
            "Layer(n)"
        })
        .does(|dps, n: f64| {
            let is_whole = f64::from(n as i32) == n;
            is_whole
                .then(|| dps.layer(n as i32))
                .ok_or_else(|| Error::invalid("n", "a whole number of 32 bits", n))
        });
    section
        .add(entry! {
            /// Makes each particle light its surroundings, in its drawn colour times its alpha.
            /// The 64 lights that matter most count in full, and the next 32 fade in as they
            /// come to matter.
            ///
            /// - `intensity`: A factor on that colour. 0 or nil is none.
            /// - `radius`: The distance, in units, at which the light has faded to nothing.
            ///
            /// ```lua
            /// dps.Light(2, 4)
            /// ```
            "Light(intensity, radius)"
        })
        .does(|dps, (OrNil(intensity), radius): (OrNil<f32>, Option<f32>)| {
            match (intensity.unwrap_or(0.0), radius) {
                (0.0, None) => dps.light(0.0, 0.0),
                (intensity, radius) => dps.light(
                    intensity,
                    radius.ok_or_else(|| Error::invalid("radius", "a number", "nothing"))?,
                ),
            }
        });
    section
        .add(entry! {
            /// Shades a sprite by the scene's lights, as if it were a soft ball.
            ///
            /// - `amount`: From 0, which it is at first, to 1.
            ///
            /// ```lua
            /// dps.Lit(1)
            /// ```
            "Lit(amount)"
        })
        .does(|dps, amount: f32| dps.lit(amount));

    section
        .add(entry! {
            /// Has a translucent thing shade what lies beyond it from the sun, so that smoke shades
            /// itself and the ground. It needs `Shadows`.
            ///
            /// - `amount`: The share of the sun that it takes away, times its alpha. It is from 0,
            ///   which it is at first, to 1.
            ///
            /// ```lua
            /// dps.CastShadow(0.6)
            /// ```
            "CastShadow(amount)"
        })
        .does(|dps, amount: f32| dps.cast_shadow(amount));
    section
        .add(entry! {
            /// Gives solids highlights. An object keeps this for `DrawObjects`.
            ///
            /// - `g`: How bright and sharp they are, from 0, which it is at first, to 1.
            ///
            /// ```lua
            /// dps.Gloss(0.7)
            /// ```
            "Gloss(g)"
        })
        .does(|dps, gloss: f32| dps.gloss(gloss));
    section
        .add(entry! {
            /// Makes falling alpha eat a particle away, in place of fading it. A pixel is left
            /// only where a texture's red is above 1 − alpha.
            ///
            /// - `texture`: The pattern, such as `dps.NOISE`. nil is none.
            /// - `softness`: How far above that the red must be for the pixel to be whole. It
            ///   is 0.05 by default.
            /// - `edge_color`: The colour of a rim that is as wide again: three numbers, a
            ///   table or a string. By default there is no rim.
            ///
            /// ```lua
            /// dps.Erode(dps.NOISE, 0.1, 3, 1, 0.2)
            /// ```
            "Erode(texture, softness, edge_color)"
        })
        .does(
            |dps, (OrNil(name), softness, edge): (OrNil<TextureName>, Option<f32>, Option<Rgb>)| {
                let texture = name.map(|name| name.find(dps)).transpose()?;
                dps.erode(
                    texture,
                    softness.unwrap_or(0.05),
                    edge.map_or(Vec4::ZERO, |Rgb(color)| color.extend(1.0)),
                )
            },
        );
    section
        .add(entry! {
            /// Slides the texture as a particle ages. On geometry it slides with the effect's
            /// time.
            ///
            /// - `u`, `v`: In repeats of the texture a second. They are 0 at first.
            ///
            /// ```lua
            /// dps.Scroll(0, 0.5)
            /// ```
            "Scroll(u, v)"
        })
        .does(|dps, rate: (f32, f32)| dps.scroll(rate.into()));
    section
        .add(entry! {
            /// Makes a particle bend the picture behind it, as heat does, and draw no colour.
            /// It shifts its own layer and those below, along the slope of its texture's alpha.
            /// Its own alpha weakens it.
            ///
            /// - `strength`: The greatest shift, as a share of the picture's height. It is 0 at
            ///   first.
            ///
            /// ```lua
            /// dps.Texture(dps.RING)
            /// dps.Distort(0.02)
            /// ```
            "Distort(strength)"
        })
        .does(|dps, strength: f32| dps.distort(strength));
    section
        .add(entry! {
            /// Does as `Distort`, but its colour says where each pixel looks. Red shifts it along
            /// the texture's u, and green along its v. A half is no shift, as in a normal map.
            ///
            /// - `distance`: The greatest shift, in units at the particle.
            ///
            /// ```lua
            /// dps.Texture(dps.NOISE)
            /// dps.DistortByColor(0.2)
            /// ```
            "DistortByColor(distance)"
        })
        .does(|dps, distance: f32| dps.distort_by_color(distance));
}

fn switches(section: &mut Section) {
    section
        .add(entry! {
            /// Chooses whether solids in front of a particle hide it.
            ///
            /// - `on`: It is true at first. With false the particle shows through walls.
            ///
            /// ```lua
            /// dps.DepthTest(false)
            /// ```
            "DepthTest(on)"
        })
        .sets(|dps, on: bool| dps.depth_test(on));
    section
        .add(entry! {
            /// Chooses whether a particle hides what is drawn later behind it.
            ///
            /// - `on`: With nil, which it is at first, opaque solids do that and are drawn first.
            ///   With true or false, even a solid is drawn in its turn among translucent things.
            ///
            /// ```lua
            /// dps.DepthWrite(true)
            /// ```
            "DepthWrite(on)"
        })
        .sets(|dps, OrNil(on): OrNil<bool>| dps.depth_write(on));
    section
        .add(entry! {
            /// Chooses which faces of a mesh are drawn.
            ///
            /// - `which`: `dps.BOTH`, the default; `dps.OUTSIDE`, which are those that are seen
            ///   from the side of their normals; or `dps.INSIDE`.
            ///
            /// ```lua
            /// dps.Faces(dps.OUTSIDE)
            /// ```
            "Faces(which)"
        })
        .sets(|dps, Constant(faces)| dps.faces(faces));
    section
        .add(entry! {
            /// Turns a mesh's +Z to the camera, as a sprite turns.
            ///
            /// - `s`: `dps.FREE`, the default, does not turn it. `dps.BILLBOARD` keeps its turn
            ///   about Z, `dps.POINT` keeps none, and `dps.AXIAL` keeps its Y axis.
            ///
            /// ```lua
            /// dps.Facing(dps.BILLBOARD)
            /// ```
            "Facing(s)"
        })
        .does(|dps, Constant(kind): Constant<SpriteKind>| {
            let facing = match kind {
                SpriteKind::Free => Facing::Free,
                SpriteKind::Billboard => Facing::Billboard,
                SpriteKind::Point => Facing::Level,
                SpriteKind::Axial => Facing::Axial,
                _ => {
                    return Err(other_form("s", "dps.FREE, dps.BILLBOARD, dps.POINT or dps.AXIAL"));
                }
            };
            dps.facing(facing);
            Ok(())
        });
    section
        .add(entry! {
            /// Draws a mesh in its own colours, whatever the light. Its shader still has its normals.
            ///
            /// - `on`: It is false at first.
            ///
            /// ```lua
            /// dps.Unlit(true)
            /// ```
            "Unlit(on)"
        })
        .sets(|dps, on: bool| dps.unlit(on));
    section
        .add(entry! {
            /// Joins a source's particles in one strip, as `Sprite(dps.RIBBON)` does. Here each
            /// particle takes an equal share of the texture, and its X scale widens the strip.
            ///
            /// - `options`: A table that may have the fields below.
            ///
            /// The options:
            ///
            /// - `across` says how the strip lies. `dps.RIBBON`, the default, faces the camera.
            ///   `dps.FREE` lies along each particle's own X axis, like the sweep of a blade.
            ///   `dps.AXIAL` faces the camera by turning about each one's Y axis. With those two,
            ///   the x of `Pivot` moves the strip sideways.
            /// - `width` is a curve from the newest particle to the oldest, which multiplies it.
            /// - `smoothing` puts so many points, up to 255, on a curve between each two particles.
            ///
            /// ```lua
            /// dps.Ribbon({ across = dps.FREE, width = { 1, 0 }, smoothing = 3 })
            /// ```
            "Ribbon(options)"
        })
        .runs(ribbon);
}

fn other_form(name: &str, expected: &str) -> Error {
    Error::invalid(name, expected, "another form")
}

fn ribbon(call: &Call, options: Option<Table>) -> CallResult {
    let mut options = argument::options(options, &["across", "width", "smoothing"])?;
    let across = match options.read::<Option<Constant<SpriteKind>>>("across")? {
        None | Some(Constant(SpriteKind::Ribbon)) => Across::Path,
        Some(Constant(SpriteKind::Free)) => Across::Free,
        Some(Constant(SpriteKind::Axial)) => Across::Axial,
        _ => return Err(other_form("across", "dps.RIBBON, dps.FREE or dps.AXIAL").into()),
    };
    let width = options.read::<Option<CurveSource>>("width")?;
    let width_curve =
        width.map(|source| Quantity::Size.curve(call, "width", source)).transpose()?;
    let points = options.read::<Option<u64>>("smoothing")?.unwrap_or(0);
    let smoothing =
        u8::try_from(points).map_err(|_| Error::invalid("smoothing", "from 0 to 255", points))?;
    call.context().ribbon(RibbonForm { across, width_curve, smoothing });
    Ok(())
}
