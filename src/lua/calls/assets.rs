//! Making textures, shaders and meshes, and reading textures.

use std::sync::Arc;

use glam::Vec2;
use mlua::{Function, Table, Value};

use crate::assets::registry::Asset;
use crate::assets::{self, picture, shader, text};
use crate::base::bitmap::Bitmap;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::frame::shader::Uniforms;
use crate::frame::{Filter, Flipbook, Sampling, Wrap};
use crate::lua::binding::argument::{self, Arguments, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::Quantity;
use crate::lua::binding::declare::Section;
use crate::lua::binding::textures::TextureName;
use crate::lua::binding::trace;
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;

/// The height of text, in pixels, unless it is given.
const TEXT_HEIGHT: u64 = 128;

/// An option that is one of a few words.
fn word<T: Copy>(
    options: &mut Arguments,
    name: &'static str,
    choices: [(&str, T); 2],
) -> Result<Option<T>> {
    let Some(given) = options.read::<Option<String>>(name)? else { return Ok(None) };
    let found = choices.iter().find(|(word, _)| *word == given).map(|(_, choice)| Some(*choice));
    found.ok_or_else(|| Error::unknown(name, &given, &choices.map(|(word, _)| word)))
}

fn texture_options(table: Option<Table>) -> Result<(Flipbook, Sampling)> {
    let mut options =
        argument::options(table, &["columns", "rows", "fps", "wrap", "filter", "blend_frames"])?;
    let mut cells = |name| {
        options
            .read::<Option<u64>>(name)
            .map(|count| count.unwrap_or(1).try_into().unwrap_or(u32::MAX))
    };
    let flipbook =
        Flipbook { columns: cells("columns")?, rows: cells("rows")?, fps: options.read("fps")? };
    let sampling = Sampling {
        wrap_v: None,
        wrap: word(&mut options, "wrap", [("repeat", Wrap::Repeat), ("clamp", Wrap::Clamp)])?,
        filter: word(
            &mut options,
            "filter",
            [("linear", Filter::Linear), ("nearest", Filter::Nearest)],
        )?
        .unwrap_or_default(),
        blend_frames: options.read::<Option<bool>>("blend_frames")? == Some(true),
    };
    Ok((flipbook, sampling))
}

/// Adds an asset, which is made just once, however often the script and its instances ask for it.
fn add_shared(
    call: &Call,
    name: String,
    bytes: &Arc<[u8]>,
    make: impl FnOnce() -> Result<Asset>,
) -> CallResult<Handle> {
    let asset = call.host.script.cache.asset(&name, bytes, call.host.budget(), make)?;
    Ok(call.context().add_asset(asset))
}

fn load_shader(call: &Call, (file, table): (String, Option<Table>)) -> CallResult<Handle> {
    let (name, bytes) = call.read(&file)?;
    let given = table.map_or(Ok(Vec::new()), |table| argument::fields("uniforms", &table))?;
    let load =
        |uniforms| shader::load(&name, &bytes, uniforms, call.host.budget()).map(Asset::Shader);
    let mut uniforms = Uniforms::default();
    // One with uniforms is not shared, as `Set` changes those.
    if given.is_empty() {
        return add_shared(call, format!("shader {name}"), &bytes, || load(uniforms));
    }
    for (name, value) in given {
        match TextureName::of(&value).and_then(|texture| texture.find(&call.context()).ok()) {
            Some(texture) => uniforms.textures.push((name, texture)),
            None => {
                let (name, uniform) = trace::read_uniform((name, value))?;
                uniforms.numbers.push(([name.clone(), name], uniform));
            }
        }
    }
    let shader = load(uniforms)?;
    Ok(call.context().add_asset(shader))
}

pub fn section() -> Section {
    let mut s = Section::new(
        "Assets",
        "Files are named relative to the folder of the script or mod, and must lie below it.\n\n\
         To load the same file or make the same text again, with the same options, costs nothing and gives the same handle. \
         That lasts until it has been given to `Remove` as many times.",
    );
    textures(&mut s);
    shaders_and_meshes(&mut s);
    s
}

fn textures(s: &mut Section) {
    s.add(
        "LoadTexture(file, options) -> integer texture",
        "Reads a PNG, BMP, JPEG or TGA file.\n\n\
         | Option | Meaning |\n| --- | --- |\n\
         | `columns`, `rows` | It is a flipbook, which plays once over a particle's life. |\n\
         | `fps` | It loops at that rate instead; at 0 it stands still, at the cell that `Framef` picks. |\n\
         | `blend_frames` | Each cell fades into the next. |\n\
         | `wrap` | `\"repeat\"` or `\"clamp\"`. Unless given, it repeats on a mesh and is clamped elsewhere. |\n\
         | `filter` | `\"linear\"`, the default, or `\"nearest\"`, for pixel art. |",
    )
    .example("dps.Texture(dps.LoadTexture(\"puff.png\", { columns = 4, rows = 2, fps = 12 }))")
    .runs(|call, (file, options): (String, Option<Table>)| {
        let ((flipbook, sampling), (name, bytes)) = (texture_options(options)?, call.read(&file)?);
        let load = || picture::load(&name, &bytes, flipbook, sampling, call.host.budget()).map(Asset::Texture);
add_shared(call, format!("texture {flipbook:?} {sampling:?} {name}"), &bytes, load)
    });
    s.add(
        "NewTexture(w, h, fn, options) -> integer texture",
        "Computes a texture. `fn(u, v)` returns `r, g, b [, a]` for each pixel's centre, from (0, 0) at the bottom left to \
         (1, 1). The options are `LoadTexture`'s.",
    )
    .example("dps.Texture(dps.NewTexture(32, 32, function(u, v) return 1, 1, 1, u * v end))")
    .runs(|call, (width, height, function, options): (u64, u64, Function, Option<Table>)| {
        let (charge, (flipbook, sampling)) = (picture::reserve(width, height, call.host.budget())?, texture_options(options)?);
        picture::check_flipbook(flipbook, width, height)?;
        let function = Value::Function(function);
        let pixels = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
            let place = ((x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64);
            let color = Quantity::Color.ask(call, &function, place)?;
            Ok((color * 255.0).round().to_array().map(|channel| channel as u8))
        });
        let pixels = call.host.stack.unable_to_wait(|| pixels.collect::<CallResult<_>>())?;
        let texture = picture::finish(width as u32, pixels, flipbook, sampling, charge)?;
        Ok(call.context().add_asset(Asset::Texture(texture)))
    });
    s.add(
        "NewText(text, options) -> integer texture",
        "A texture of white UTF-8 text on nothing, with its lines centred. `height` is that of the whole, in pixels: 128 \
         unless given. `font` is a TTF or OTF file; the built-in one is DejaVu Sans Bold. Accents, ligatures, joined \
         scripts and right-to-left text are set as the font says. A character that it lacks, or has only in colour, gets a warning.",
    )
    .example("dps.Texture(dps.NewText(\"+100\", { height = 64 }))")
    .runs(|call, (words, options): (String, Option<Table>)| {
        let mut options = argument::options(options, &["font", "height"])?;
        let (font, height): (Option<String>, Option<u64>) = (options.read("font")?, options.read("height")?);
        let font = font.map(|file| call.read(&file)).transpose()?;
        let (file, bytes) = font.clone().unwrap_or_default();
        let font = font.as_ref().map(|(name, bytes)| (&**name, &**bytes));
        let height = height.unwrap_or(TEXT_HEIGHT);
        let render = || text::render(&words, font, height, call.host.budget()).map(Asset::Texture);
        add_shared(call, format!("text {height} {file:?} {words}"), &bytes, render)
    });
    s.add("GetSize(texture) -> integer width, integer height", "A texture's size in pixels.")
        .example("local width, height = dps.GetSize(dps.NewText(\"Hello\"))\ndps.Scale3f(width / height, 1, 1)")
        .does(|dps, name: TextureName| name.find(dps).map(|texture| Several([texture.width as usize, texture.height as usize])));
    s.add(
        "GetPixel(texture, u, v) -> number r, number g, number b, number a",
        "The pixel at a point, from (0, 0) at the bottom left to (1, 1).",
    )
    .example("dps.Color4f(dps.GetPixel(dps.GLOW, 0.5, 0.7))")
    .does(|dps, (name, u, v): (TextureName, f32, f32)| {
        Ok(Several(name.find(dps)?.view().nearest(Vec2::new(u, v)).to_array()))
    });
}

fn shaders_and_meshes(s: &mut Section) {
    s.add(
        "LoadShader(file, uniforms) -> integer shader",
        "Reads GLSL 3.30 that defines `vec4 shade(Sprite sprite)`, which returns a colour with straight alpha. A `Sprite` has \
         `vec2 uv` (from its bottom left), `vec4 color`, `vec4 texel`, and `float age`, `life` (age / lifetime) and `time`. \
         Without a shader the result is `sprite.color * sprite.texel`. Names that start with `dps_` or `DPS_` are the engine's. \
         It is compiled when it is first drawn. `uniforms` has numbers, booleans, vectors, colours and up to four \
         textures, by name, which `Set` changes later. The file may declare them, and need not.",
    )
    .example("dps.Shader(dps.LoadShader(\"ring.glsl\"))")
    .runs(load_shader);
    s.add("NewShader(fn, uniforms) -> integer shader", "Records `fn(s, u)` as `NewKernel` does, and compiles it for the GPU. It returns r, g, b and a, which take the place \
 of colour times texture. A pixel that is given NaN is not drawn.\n\n\
 - `s` has `u v`, the drawn `r g b a`, `age life time`, the pixel's `x y z`, up to four attributes by name, and `texel`: \
 the r, g, b and a of `Texture`, as a list.\n\
 - All of `dps.kernel` works but `random` and `normal`. `k.sample` takes up to four textures. Up to four \
 `k.seeded` numbers are those that kernels see.\n\
 - It may have 1,024 operations, of which `k.noise` counts for 32 and `k.curl` for 96.\n\
 - `Set` changes its uniforms, in `\"draw\"` too.")
 .example("dps.Shader(dps.NewShader(function(s, u)\n  local wisp = dps.kernel.sample(dps.NOISE, s.u, s.v - s.time * u.rise)\n  return s.r, s.g * wisp, s.b, s.a * s.texel[4]\nend, { rise = 0.4 }))")
 .runs(|call, (function, uniforms): (Function, Option<Table>)| {
  let shader = trace::record_shader(call, function, uniforms)?;
  Ok(call.context().add_asset(Asset::Shader(shader)))
 });
    s.add( "LoadMesh(file) -> integer mesh",
        "Reads a Wavefront OBJ, `.gltf` or `.glb` file, of up to 10,000,000 triangles.\n\n\
         - Of OBJ, materials are passed over, and faces with no usable normals are not lit. A face may reach round holes, \
         and a concave one may have up to 100,000 corners.\n\
         - Of glTF it takes the default scene's triangles, in the pose that its skins and morphs are saved in. They have their \
         base or diffuse colour and texture, with its sampler, transform and alpha mode. A warning names the rest, such as \
         animations and normal maps. Its other files must lie in or below its own folder. Compressed data is refused.",
    )
    .example("dps.Mesh(dps.LoadMesh(\"leaf.obj\"))")
    .runs(|call, file: String| {
        let ((name, bytes), folder) = (call.read(&file)?, file.rfind(['/', '\\']).map_or("", |slash| &file[..=slash]));
        let beside = |other: &str| call.read(&format!("{folder}{other}")).map(|(_, bytes)| bytes);
        add_shared(call, format!("mesh {name}"), &bytes, || assets::load_mesh(&name, &bytes, &beside, call.host.budget()).map(Asset::Mesh))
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
