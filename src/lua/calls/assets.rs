//! Making textures, shaders and meshes, and reading textures.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use mlua::{Function, Table, Value};

use crate::assets::registry::Asset;
use crate::assets::rig::Animation;
use crate::assets::{self, picture, shader, text};
use crate::base::bitmap::Bitmap;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::list_item;
use crate::frame::shader::Uniforms;
use crate::frame::{Filter, Flipbook, Sampling, Wrap};
use crate::lua::binding::argument::{self, Arguments, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::Quantity;
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::binding::textures::TextureName;
use crate::lua::binding::trace;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::{dispatch, recall};
use crate::lua::values;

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
    let mut options = argument::options(
        table,
        &["columns", "rows", "fps", "wrap", "filter", "blend_frames", "mipmaps"],
    )?;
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
        skips_mipmaps: options.read::<Option<bool>>("mipmaps")? == Some(false),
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
    for (name, value) in argument::spread_lists(given)? {
        match TextureName::of(&value).and_then(|texture| texture.find(&call.context()).ok()) {
            Some(texture) => uniforms.textures.push((name, texture)),
            None => {
                let (name, uniform) = trace::read_uniform((name, value))?;
                // GLSL counts from 0.
                let own = list_item(&name).map_or(name.clone(), |(list, index)| {
                    format!("{list}[{}]", index.saturating_sub(1))
                });
                uniforms.numbers.push(([name, own], uniform));
            }
        }
    }
    let shader = load(uniforms)?;
    Ok(call.context().add_asset(shader))
}

pub fn section() -> Section {
    let mut section = Section::new(
        "Assets",
        text! {
            /// These calls make textures, shaders and meshes. A file is named relative to the
            /// folder of the script or the mod, and must lie below that folder.
            ///
            /// If you load the same file or make the same text again, with the same options, it
            /// costs nothing and you get the same handle. The asset then lasts until you have
            /// called `Remove` as many times.
        },
    );
    textures(&mut section);
    shaders_and_meshes(&mut section);
    section
}

fn textures(section: &mut Section) {
    section
        .add(entry! {
            /// Reads a texture from a PNG, BMP, JPEG or TGA file.
            ///
            /// - `file`: Its name.
            /// - `options`: A table that may have the fields below.
            ///
            /// The options:
            ///
            /// - `columns` and `rows` make it a flipbook, whose cells play once over a
            ///   particle's life.
            /// - `fps` makes the flipbook loop at that rate instead. At 0 it stands still, at
            ///   the cell that `Framef` picks.
            /// - `blend_frames = true` fades each cell into the next.
            /// - `wrap` is `"repeat"` or `"clamp"`. By default a texture repeats on a mesh, and
            ///   is clamped elsewhere.
            /// - `filter` is `"linear"`, the default, or `"nearest"`, for pixel art.
            /// - `mipmaps = false` keeps it sharp from afar and on thin sprites, where it may then shimmer.
            ///
            /// ```lua
            /// dps.Texture(dps.LoadTexture("puff.png", { columns = 4, rows = 2, fps = 12 }))
            /// ```
            "LoadTexture(file, options) -> integer texture"
        })
        .runs(|call, (file, options): (String, Option<Table>)| {
            let (flipbook, sampling) = texture_options(options)?;
            let (name, bytes) = call.read(&file)?;
            let load = || {
                picture::load(&name, &bytes, flipbook, sampling, call.host.budget())
                    .map(Asset::Texture)
            };
            add_shared(call, format!("texture {flipbook:?} {sampling:?} {name}"), &bytes, load)
        });
    section
        .add(entry! {
            /// Computes a texture, pixel by pixel.
            ///
            /// - `w`, `h`: Its size in pixels.
            /// - `fn`: It is called as `fn(u, v)` for each pixel's centre, from (0, 0) at the
            ///   bottom left to (1, 1), and returns `r, g, b [, a]`.
            /// - `options`: As for `LoadTexture`.
            ///
            /// ```lua
            /// dps.Texture(dps.NewTexture(32, 32, function(u, v)
            ///   return 1, 1, 1, u * v
            /// end))
            /// ```
            "NewTexture(w, h, fn, options) -> integer texture"
        })
        .runs(|call, (width, height, function, options): (u64, u64, Function, Option<Table>)| {
            recall::asset_once(call.host, call.lua, &function, is_local, || {
                compute_texture(call, [width, height], &function, options)
            })
        });
    section
        .add(entry! {
            /// Makes a texture of white text on nothing, with its lines centred. Accents,
            /// ligatures, joined scripts and right-to-left text are set as the font says. A
            /// character that the font lacks, or has only in colour, gets a warning.
            ///
            /// - `text`: In UTF-8.
            /// - `options`: A table that may have a `height` for the whole in pixels, which is
            ///   128 by default, and a TTF or OTF file as its `font`. The built-in font is
            ///   DejaVu Sans Bold.
            ///
            /// ```lua
            /// dps.Texture(dps.NewText("+100", { height = 64 }))
            /// ```
            "NewText(text, options) -> integer texture"
        })
        .runs(|call, (words, options): (String, Option<Table>)| {
            let mut options = argument::options(options, &["font", "height"])?;
            let font: Option<String> = options.read("font")?;
            let height: Option<u64> = options.read("height")?;
            let font = font.map(|file| call.read(&file)).transpose()?;
            let (file, bytes) = font.clone().unwrap_or_default();
            let font = font.as_ref().map(|(name, bytes)| (&**name, &**bytes));
            let height = height.unwrap_or(TEXT_HEIGHT);
            let render =
                || text::render(&words, font, height, call.host.budget()).map(Asset::Texture);
            add_shared(call, format!("text {height} {file:?} {words}"), &bytes, render)
        });
    section
        .add(entry! {
            /// Returns a texture's size in pixels.
            ///
            /// - `texture`: A texture's handle, or a built-in one.
            ///
            /// ```lua
            /// local width, height = dps.GetSize(dps.NewText("Hello"))
            /// dps.Scale3f(width / height, 1, 1)
            /// ```
            "GetSize(texture) -> integer width, integer height"
        })
        .does(|dps, name: TextureName| {
            name.find(dps).map(|texture| Several([texture.width as usize, texture.height as usize]))
        });
    section
        .add(entry! {
            /// Returns the colour of one pixel of a texture.
            ///
            /// - `texture`: A texture's handle, or a built-in one.
            /// - `u`, `v`: The place, from (0, 0) at the bottom left to (1, 1).
            ///
            /// ```lua
            /// dps.Color4f(dps.GetPixel(dps.GLOW, 0.5, 0.7))
            /// ```
            "GetPixel(texture, u, v) -> number r, number g, number b, number a"
        })
        .does(|dps, (name, u, v): (TextureName, f32, f32)| {
            Ok(Several(name.find(dps)?.view().nearest(Vec2::new(u, v)).to_array()))
        });
}

fn shaders_and_meshes(section: &mut Section) {
    section
        .add(entry! {
            /// Reads a shader that is written in GLSL 3.30. It is compiled when it is first
            /// drawn.
            ///
            /// - `file`: Its name.
            /// - `uniforms`: Numbers, booleans, vectors or lists of those, colours and up to four textures, by
            ///   name. `Set` changes them later. The file may declare them, and need not.
            ///
            /// The file defines `vec4 shade(Sprite sprite)`, which returns a colour with
            /// straight alpha. A `Sprite` has `vec2 uv` (from its bottom left), `vec4 color`,
            /// `vec4 texel`, and the floats `age`, `life` (age over lifetime) and `time`.
            /// Without a shader the result is `sprite.color * sprite.texel`. Names that start
            /// with `dps_` or `DPS_` are the engine's.
            ///
            /// ```lua
            /// dps.Shader(dps.LoadShader("ring.glsl"))
            /// ```
            "LoadShader(file, uniforms) -> integer shader"
        })
        .runs(load_shader);
    section
        .add(entry! {
            /// Makes a shader from a Lua function, which is recorded as a [kernel](#kernels) is
            /// and then compiled for the GPU. A pixel that is given NaN is not drawn.
            ///
            /// - `fn`: It is recorded as `fn(s, u)`, and returns r, g, b and a, which take the
            ///   place of colour times texture.
            /// - `uniforms`: Values that it reads from `u`. `Set` changes them, also in
            ///   `"draw"`. One may be a list of up to 64 vectors, which is read as `u.hits[1]`.
            /// - `options`: A table that may have a function `vertex`. That is recorded as
            ///   `vertex(s, u)`, and returns dx, dy and dz, which move each vertex of a mesh, of
            ///   geometry or of a ribbon. There `s.normal` is the vertex's own, whichever way it faces.
            ///   Or it may have a function `shape`, which moves a mesh's vertices in the mesh's own
            ///   coordinates, before its particle turns and scales it. There `s.position` is the
            ///   vertex's place in the mesh.
            ///
            /// `s` has the texture coordinates `u v`, the drawn `r g b a`, `age life time`, the
            /// pixel's `x y z`, and up to four attributes by name. `s.texel` is a list of the
            /// r, g, b and a of the `Texture`.
            ///
            /// It also has the vectors `position`, `normal`, `view` and `velocity`, in the script's
            /// own coordinates wherever an instance of it is. The normal faces the viewer, `view` points
            /// to the eye, and both have length 1. `s.eye` is the camera's place, and `s.forward` the way that it
            /// looks. `s.depth_gap` is the distance along the view to the
            /// opaque solid behind the pixel, or a million where there is none. A solid whose shader
            /// reads that is drawn as a translucent one.
            ///
            /// All of `dps.kernel` works but `random` and `normal`. `k.sample` takes up to four
            /// textures. Up to four `k.seeded` numbers are the same that kernels see. A shader
            /// may have 1,024 operations, of which `k.noise` counts for 32 and `k.curl` for 96.
            ///
            /// ```lua
            /// dps.Shader(dps.NewShader(function(s, u)
            ///   local wisp = dps.kernel.sample(dps.NOISE, s.u, s.v - s.time * u.rise)
            ///   return s.r, s.g * wisp, s.b, s.a * s.texel[4]
            /// end, { rise = 0.4 }))
            /// ```
            "NewShader(fn, uniforms, options) -> integer shader"
        })
        .runs(|call, (function, uniforms, options): (Function, Option<Table>, Option<Table>)| {
            let mut options = argument::options(options, &["vertex", "shape"])?;
            let vertex: Option<Function> = options.read("vertex")?;
            let shape: Option<Function> = options.read("shape")?;
            if vertex.is_some() && shape.is_some() {
                return Err(Error::misplaced(
                    "a shader may have a vertex or a shape, but not both",
                )
                .into());
            }
            let moves_in_mesh = shape.is_some();
            let shader =
                trace::record_shader(call, (function, vertex.or(shape)), moves_in_mesh, uniforms)?;
            Ok(call.context().add_shader(shader))
        });
    section
        .add(entry! {
            /// Reads a mesh of up to 10,000,000 triangles.
            ///
            /// - `file`: A Wavefront OBJ, `.gltf` or `.glb` file.
            ///
            /// Of an OBJ, the materials are passed over, and faces with no usable normals are
            /// not lit. A face may reach round holes, and a concave one may have up to 100,000
            /// corners.
            ///
            /// Of glTF, dps takes the default scene's triangles, in the pose that its skins and
            /// morphs are saved in. They have their base or diffuse colour and texture, with
            /// its sampler, transform and alpha mode. A warning names the rest, such as
            /// normal maps. `Pose` plays its animations. The model's other files must lie in or below its own
            /// folder. Compressed data is refused.
            ///
            /// ```lua
            /// dps.Mesh(dps.LoadMesh("leaf.obj"))
            /// ```
            "LoadMesh(file) -> integer mesh"
        })
        .runs(|call, file: String| {
            let (name, bytes) = call.read(&file)?;
            let folder = file.rfind(['/', '\\']).map_or("", |slash| &file[..=slash]);
            let beside =
                |other: &str| call.read(&format!("{folder}{other}")).map(|(_, bytes)| bytes);
            add_shared(call, format!("mesh {name}"), &bytes, || {
                assets::load_mesh(&name, &bytes, &beside, call.host.budget()).map(Asset::Mesh)
            })
        });

    section
        .add(entry! {
            /// Puts a glTF mesh into the pose of one of its animations, with its skin, morphs and
            /// nodes. What is drawn of it follows, and so do the shapes that were made of it. They
            /// travel there as with `MoveTo`, so a source's `inherit` takes the velocity of its surface.
            /// In `"draw"` the pose lasts for that frame, and shapes do not follow it.
            ///
            /// - `m`: From `LoadMesh`.
            /// - `animation`: Its name, or its number from 1.
            /// - `time`: In seconds. It wraps round at the animation's end.
            ///
            /// ```lua
            /// local figure = dps.LoadMesh("figure.gltf")
            /// dps.On("update", function()
            ///   dps.Pose(figure, "walk", dps.GetTime())
            /// end)
            /// ```
            "Pose(m, animation, time)"
        })
        .does(|dps, (mesh, animation, time): (Handle, Value, f64)| {
            let name = animation.as_string().map(|name| name.to_string_lossy());
            let number = values::integer(&animation).and_then(|number| number.try_into().ok());
            let chosen = name.as_deref().map(Animation::Named).or(number.map(Animation::Numbered));
            let neither = || {
                Error::invalid(
                    "animation",
                    "a name, or a number from 1",
                    values::describe(&animation),
                )
            };
            dps.pose(&dps.find_mesh(mesh)?, chosen.ok_or_else(neither)?, time)
        });
    section
        .add(entry! {
            /// Makes a mesh from [geometry](#geometry) calls.
            ///
            /// - `fn`: A function that makes those calls. It runs once, and starts from the
            ///   default state.
            ///
            /// ```lua
            /// dps.Mesh(dps.NewMesh(function()
            ///   dps.Scalef(1, 0.2, 1)
            ///   dps.SolidSphere(0.5)
            /// end))
            /// ```
            "NewMesh(fn) -> integer mesh"
        })
        .runs(|call, function: Function| {
            recall::asset_once(call.host, call.lua, &function, is_local, || {
                record_mesh(call, &function)
            })
        });
}

fn compute_texture(
    call: &Call,
    [width, height]: [u64; 2],
    function: &Function,
    options: Option<Table>,
) -> CallResult<Handle> {
    let charge = picture::reserve(width, height, call.host.budget())?;
    let (flipbook, sampling) = texture_options(options)?;
    picture::check_flipbook(flipbook, width, height)?;
    let function = Value::Function(function.clone());
    let pixels = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
        let place = ((x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64);
        let color = Quantity::Color.ask(call, &function, place)?;
        Ok((color * 255.0).round().to_array().map(|channel| channel as u8))
    });
    let pixels = call.host.stack.unable_to_wait(|| pixels.collect::<CallResult<_>>())?;
    let texture = picture::finish(width as u32, pixels, flipbook, sampling, charge)?;
    Ok(call.context().add_texture(texture))
}

fn record_mesh(call: &Call, function: &Function) -> CallResult<Handle> {
    let saved = call.context().begin_recording();
    let function = Value::Function(function.clone());
    let result: CallResult =
        call.host.stack.unable_to_wait(|| dispatch::protected(call.host, call.lua, &function, ()));
    call.context().end_recording(saved, result)
}

/// Whether the effect of a call ends with the mesh or the texture that is being made.
fn is_local(name: &str) -> bool {
    static OF_STATE: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let sections =
            [super::state::section(), super::look::section(), super::geometry::section()];
        sections
            .iter()
            .flat_map(|section| &section.functions)
            .map(|function| function.name)
            .collect()
    });
    // `Light` lights the stage, and each instance has a shader's uniforms to itself.
    let reaches_out = ["print", "require", "dofile", "Light", "Shader"].contains(&name);
    !reaches_out
        && (!name.starts_with(char::is_uppercase)
            || ["GetPixel", "GetSize"].contains(&name)
            || OF_STATE.contains(&name))
}
