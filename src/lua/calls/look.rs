//! Curves, textures, sprites, trails, shaders and meshes.

use std::sync::Arc;

use glam::Vec4;
use mlua::{Function, MultiValue, Table, Value};

use crate::api::Context;
use crate::assets::registry::Asset;
use crate::assets::{obj, picture, shader};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::frame::curve::Curve;
use crate::frame::{Blend, Flipbook, SpriteKind, Texture};
use crate::lua::binding::argument::{self, Argument, Arguments, Choice, Constant, Form, OrNil};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;
use crate::lua::values::{self, describe};

#[derive(Clone)]
pub struct BuiltIn(fn() -> Arc<Texture>);

impl Choice for BuiltIn {
    const FAMILY: &str = "dps.BuiltInTexture";
    const OPTIONS: &[(&str, Self)] = &[
        ("GLOW", Self(Texture::glow)),
        ("DISC", Self(Texture::disc)),
        ("SQUARE", Self(Texture::square)),
        ("STAR", Self(Texture::star)),
        ("SMOKE", Self(Texture::smoke)),
    ];
}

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
    ];
}

enum TextureName {
    BuiltIn(BuiltIn),
    Handle(Handle),
}

impl Argument for TextureName {
    fn form() -> Form {
        Form::of("integer|dps.BuiltInTexture")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(
            name,
            "a texture, or dps.GLOW, dps.DISC, dps.SQUARE, dps.STAR or dps.SMOKE",
            |value| {
                let handle =
                    values::integer(value).map(|number| Self::Handle(Handle(number as u64)));
                handle.or_else(|| Some(Self::BuiltIn(BuiltIn::named(value)?.1.clone())))
            },
        )
    }
}

enum CurveSource {
    Values(Table),
    Function(Function),
}

impl Argument for CurveSource {
    fn form() -> Form {
        Form::of("table|function")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a table, a function of t, or nil", |value| {
            value
                .as_table()
                .cloned()
                .map(Self::Values)
                .or_else(|| value.as_function().cloned().map(Self::Function))
        })
    }
}

/// What a curve is made of.
#[derive(Clone, Copy)]
enum Quantity {
    Color,
    Size,
}

impl Quantity {
    fn of_value(self, value: &Value) -> Option<Vec4> {
        match self {
            Self::Color => argument::color(&values::numbers(value)?),
            Self::Size => values::number(value).map(|size| Vec4::splat(size as f32)),
        }
    }

    /// Calls a function that returns one.
    fn ask(
        self,
        call: &Call,
        function: &Value,
        arguments: impl mlua::IntoLuaMulti,
    ) -> CallResult<Vec4> {
        let results: MultiValue = dispatch::protected(call.host, call.lua, function, arguments)?;
        let numbers: Option<Vec<_>> =
            results.iter().map(|result| Some(values::number(result)? as f32)).collect();
        let found = match (self, numbers.as_deref()) {
            (Self::Color, Some(channels)) => argument::color(channels),
            _ => results
                .front()
                .filter(|_| results.len() == 1)
                .and_then(|value| self.of_value(value)),
        };
        let given = || {
            if results.is_empty() {
                "nothing".into()
            } else {
                results.iter().take(5).map(describe).collect::<Vec<_>>().join(", ")
            }
        };
        let expected = match self {
            Self::Color => "finite r, g, b [, a]",
            Self::Size => "a finite size",
        };
        Ok(found
            .filter(|found| found.is_finite())
            .ok_or_else(|| Error::invalid("the function's result", expected, given()))?)
    }

    fn curve(self, call: &Call, source: CurveSource) -> CallResult<Curve> {
        let table = match source {
            CurveSource::Values(table) => table,
            CurveSource::Function(function) => {
                let function = Value::Function(function);
                return call
                    .host
                    .stack
                    .unable_to_wait(|| Curve::try_from_fn(|t| self.ask(call, &function, t)));
            }
        };
        let (count, mut keys, mut forms) =
            (table.sequence_values::<Value>().count(), Vec::new(), [false; 2]);
        if table.pairs::<Value, Value>().nth(count).is_some() {
            return Err(Error::invalid("c", "a list", "a table with other keys").into());
        }
        call.context().budget().afford(count * size_of::<(f32, Vec4)>())?;
        for (index, item) in table.sequence_values::<Value>().enumerate() {
            let item = item?;
            let even =
                self.of_value(&item).map(|value| (index as f32 / (count - 1).max(1) as f32, value));
            let keyed = || {
                let pair = item.as_table().filter(|pair| pair.raw_len() == 2)?;
                Some((
                    values::number(&pair.raw_get(1).ok()?)? as f32,
                    self.of_value(&pair.raw_get(2).ok()?)?,
                ))
            };
            forms[usize::from(even.is_some())] = true;
            let key =
                even.or_else(keyed).filter(|(_, value)| forms != [true; 2] && value.is_finite());
            let expected = match self {
                Self::Color => "all colours {r, g, b [, a]}, or all keys {t, colour}",
                Self::Size => "all sizes, or all keys {t, size}",
            };
            keys.push(key.ok_or_else(|| {
                Error::invalid(&format!("c[{}]", index + 1), expected, describe(&item))
            })?);
        }
        Ok(Curve::from_keys(&keys)?)
    }
}

impl Draft<'_> {
    fn sets_curve(self, quantity: Quantity, set: fn(&mut Context, Option<Curve>)) {
        self.runs(move |call, OrNil(source): OrNil<CurveSource>| {
            let curve = source.map(|source| quantity.curve(call, source)).transpose()?;
            set(&mut call.context(), curve);
            Ok(())
        });
    }
}

pub fn section() -> Section {
    let mut s = Section::new(
        "The look",
        "The look is particle state too. Files are named relative to the folder of the script or mod, and must lie below it.",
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
    s.add("Texture(t)", "A texture's handle, or `dps.GLOW` (the default), `dps.DISC`, `dps.SQUARE`, `dps.STAR` or `dps.SMOKE`.")
        .example("dps.Texture(dps.SMOKE)")
        .does(|dps, OrNil(name): OrNil<TextureName>| {
            let texture = name.map(|name| match name {
                TextureName::BuiltIn(BuiltIn(texture)) => Ok(texture()),
                TextureName::Handle(handle) => dps.find_texture(handle),
            });
            texture.transpose().map(|texture| dps.texture(texture))
        });
    s.add("Blend(b)", "`dps.ALPHA`, the default, is drawn back to front across all systems. `dps.ADDITIVE` adds light, and is drawn last.")
        .example("dps.Blend(dps.ADDITIVE)")
        .sets(|dps, Constant(blend)| dps.blend(blend));
    s.add(
        "Sprite(s, stretch)",
        "`dps.BILLBOARD` (the default), `dps.POINT` (the same, as a quicker OpenGL point while it is small), `dps.FLAT` (lying in \
         the XZ plane of the current matrix), or `dps.STREAK`, which is longer by the way that it goes in `stretch` seconds; 0.05 unless given.",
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
    assets(&mut s);
    s
}

fn assets(s: &mut Section) {
    s.add(
        "LoadTexture(file, options) -> integer texture",
        "Reads a PNG, BMP, JPEG or TGA file. With `columns` and `rows` it is a flipbook, which loops at `fps` or else plays \
         once over a particle's life.",
    )
    .example("dps.Texture(dps.LoadTexture(\"puff.png\", { columns = 4, rows = 2, fps = 12 }))")
    .runs(|call, (file, options): (String, Option<Table>)| {
        let mut options = argument::options(options, &["columns", "rows", "fps"])?;
        let mut cells = |name| options.read::<Option<u64>>(name).map(|count| count.unwrap_or(1).try_into().unwrap_or(u32::MAX));
        let flipbook = Flipbook { columns: cells("columns")?, rows: cells("rows")?, fps: options.read("fps")? };
        let (name, bytes) = call.read(&file)?;
        let texture = picture::load(&name, &bytes, flipbook, call.host.budget())?;
        Ok(call.context().add_asset(Asset::Texture(texture)))
    });
    s.add("NewTexture(w, h, fn) -> integer texture", "Computes a texture. `fn(u, v)` returns `r, g, b [, a]` for each pixel's centre, from (0, 0) at the bottom left to (1, 1).")
        .example("dps.Texture(dps.NewTexture(32, 32, function(u, v) return 1, 1, 1, u * v end))")
        .runs(|call, (width, height, function): (u64, u64, Function)| {
            let (charge, function) = (picture::reserve(width, height, call.host.budget())?, Value::Function(function));
            let pixels = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
                let place = ((x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64);
                Ok((Quantity::Color.ask(call, &function, place)? * 255.0).round().to_array().map(|channel| channel as u8))
            });
            let pixels = call.host.stack.unable_to_wait(|| pixels.collect::<CallResult<_>>())?;
            let texture = Texture::new(width as u32, pixels, Flipbook::default(), Some(charge));
            Ok(call.context().add_asset(Asset::Texture(texture)))
        });
    s.add(
        "LoadShader(file) -> integer shader",
        "Reads GLSL 3.30 that defines `vec4 shade(Sprite sprite)`, which returns a colour with straight alpha. A `Sprite` has \
         `vec2 uv` (from its bottom left), `vec4 color`, `vec4 texel`, and `float age`, `life` (age / lifetime) and `time`. \
         Without a shader the result is `sprite.color * sprite.texel`. Names that start with `dps_` or `DPS_` are the engine's. \
         It is compiled when it is first drawn.",
    )
    .example("dps.Shader(dps.LoadShader(\"ring.glsl\"))")
    .runs(|call, file: String| {
        let (name, bytes) = call.read(&file)?;
        let shader = shader::load(&name, &bytes, call.host.budget())?;
        Ok(call.context().add_asset(Asset::Shader(shader)))
    });
    s.add("LoadMesh(file) -> integer mesh", "Reads a Wavefront OBJ file. Materials are passed over, and faces with no usable normals are not lit. A face may reach round holes, and a concave one may have up to 100,000 corners.")
        .example("dps.Mesh(dps.LoadMesh(\"leaf.obj\"))")
        .runs(|call, file: String| {
        let (name, bytes) = call.read(&file)?;
        let mesh = obj::load(&name, &bytes, call.host.budget())?;
        Ok(call.context().add_asset(Asset::Mesh(mesh)))
    });
    s.add(
        "NewMesh(fn) -> integer mesh",
        "Records the geometry calls that `fn` makes, once. It starts from the default state.",
    )
    .example(
        "dps.Mesh(dps.NewMesh(function()\n  dps.Scalef(1, 0.2, 1)\n  dps.SolidSphere(0.5)\nend))",
    )
    .runs(|call, function: Function| {
        let saved = call.context().begin_recording();
        let result: CallResult = call.host.stack.unable_to_wait(|| {
            dispatch::protected(call.host, call.lua, &Value::Function(function), ())
        });
        let mesh = call.context().end_recording(saved, result.is_ok());
        result.and(mesh.map_err(Into::into))
    });
}
