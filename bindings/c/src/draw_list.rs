//! A frame as triangles or instanced sprites, for any renderer.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::{Arc, Weak};

use engine::frame::{
    Blend, DrawCommand, DrawSprite, DrawVertex, Filter, MaterialVertex, Shader, ShaderValue,
    SpriteSlopes, Texture, Wrap,
};

use crate::arguments::{DpsText, DpsView, output};
use crate::scene::{DpsScene, Lent, State, with_scene};
use crate::status::{DpsStatus, Result};
use crate::values::Loans;

/// With the colour times alpha as the source: source + destination * (1 - alpha).
pub const DPS_BLEND_ALPHA: u32 = 0;
/// source + destination
pub const DPS_BLEND_ADDITIVE: u32 = 1;
/// As DPS_BLEND_ALPHA, but the vertex's colour is not multiplied by its alpha.
pub const DPS_BLEND_PREMULTIPLIED: u32 = 2;
/// source * destination + destination * (1 - alpha)
pub const DPS_BLEND_MULTIPLY: u32 = 3;
/// destination - source
pub const DPS_BLEND_SUBTRACT: u32 = 4;
/// Write only its depth, and no colour. With no depth buffer, leave it out.
pub const DPS_BLEND_HOLDOUT: u32 = 5;

#[repr(C)]
pub struct DpsVertex {
    /// In the world.
    pub position: [f32; 3],
    /// (0, 0) is the corner of a texture's first pixel.
    pub uv: [f32; 2],
    /// sRGB with straight alpha. It may be above 1.
    pub color: [f32; 4],
}

/// What erosion and shaders need of a vertex.
#[repr(C)]
pub struct DpsMaterialVertex {
    /// Across the sprite itself, with no flipbook or scrolling.
    pub uv: [f32; 2],
    pub age: f32,
    pub life: f32,
    pub inputs: [f32; 8],
}

/// One quad. With x and y each from -0.5 to 0.5, a point of it is at center + x * right + y * up, and reads
/// the premultiplied texel at uv.xy + (x, y) * uv.zw. Its premultiplied colour is that texel times
/// (color.rgb * max(color.a, is_premultiplied), color.a * covers).
#[repr(C)]
pub struct DpsSprite {
    pub center: [f32; 3],
    pub covers: f32,
    pub right: [f32; 3],
    pub is_premultiplied: f32,
    pub up: [f32; 3],
    /// The distance from solid geometry over which it fades.
    pub softness: f32,
    pub uv: [f32; 4],
    pub color: [f32; 4],
}

/// What a ribbon's segment or a lit sprite adds: x * y * twist to the place, and x * color_right + y * color_up
/// to the colour.
#[repr(C)]
pub struct DpsSlopes {
    pub twist: [f32; 4],
    pub color_right: [f32; 4],
    pub color_up: [f32; 4],
}

const _: () = assert!(
    size_of::<DpsSprite>() == size_of::<DrawSprite>()
        && size_of::<DpsSlopes>() == size_of::<SpriteSlopes>()
        && size_of::<DpsVertex>() == size_of::<DrawVertex>()
        && size_of::<DpsMaterialVertex>() == size_of::<MaterialVertex>()
);

#[repr(C)]
pub struct DpsTexture {
    /// Equal for equal pixels, as a key for your copy.
    pub id: u64,
    pub width: u32,
    pub height: u32,
    /// RGBA with straight alpha, row by row from the bottom of the picture.
    pub pixels: *const u8,
    /// The same, times alpha, which filters with no dark fringes.
    pub premultiplied: *const u8,
    pub repeats: bool,
    pub is_smooth: bool,
}

#[repr(C)]
pub struct DpsUniform {
    pub name: DpsText,
    /// Null unless it is a sampler, which takes the straight pixels.
    pub texture: *const DpsTexture,
    /// 1 for a float, 3 or 4 for a vector, or more for a sampler of float RGBA texels in rows of `row`.
    pub numbers: *const f32,
    pub count: usize,
    pub row: u32,
    pub is_bool: bool,
}

#[repr(C)]
pub struct DpsShader {
    /// Equal for equal source.
    pub id: u64,
    /// GLSL 3.30. Set its globals `vec3 dps_world` and `vec4 dps_inputs[2]`, and call `vec4 shade(Sprite sprite)`.
    pub source: DpsText,
    pub uniforms: *const DpsUniform,
    pub uniform_count: usize,
}

#[repr(C)]
pub struct DpsErosion {
    /// What is left is where its red is above 1 - alpha.
    pub texture: *const DpsTexture,
    pub softness: f32,
    pub edge: [f32; 4],
}

/// Triangles or sprites that are drawn alike, or else a marker. Later versions may add fields at its end, so the list holds pointers.
#[repr(C)]
pub struct DpsCommand {
    pub first_index: u32,
    pub index_count: u32,
    /// Never null. It multiplies the colour.
    pub texture: *const DpsTexture,
    /// One of DPS_BLEND_*.
    pub blend: u32,
    /// It writes depth. The rest only test it.
    pub is_opaque: bool,
    /// Either may be null. A back end that ignores them draws a plain sprite.
    pub shader: *const DpsShader,
    pub erosion: *const DpsErosion,
    /// For the shader.
    pub time: f32,
    /// It multiplies what the shader or erosion gives, as a straight colour.
    pub tint: [f32; 4],
    /// The distance from solid geometry over which its triangles fade.
    pub softness: f32,
    /// A command has either sprites or indices.
    pub first_sprite: u32,
    pub sprite_count: u32,
    /// Unless this is -1 it has neither, and it is time to draw the thing that has this index in dps_use_markers.
    pub marker: i64,
}

#[repr(C)]
pub struct DpsDrawList {
    pub vertices: *const DpsVertex,
    /// As many, or null if no command has a shader or erosion.
    pub material_vertices: *const DpsMaterialVertex,
    pub vertex_count: usize,
    pub indices: *const u32,
    pub index_count: usize,
    pub commands: *const *const DpsCommand,
    pub command_count: usize,
}

#[repr(C)]
pub struct DpsInstancedList {
    /// All the commands, and the triangles of meshes and of what has a shader or erosion.
    pub list: DpsDrawList,
    pub sprites: *const DpsSprite,
    /// As many, or null if none is lit or of a ribbon.
    pub slopes: *const DpsSlopes,
    pub sprite_count: usize,
}

struct Lender<'a> {
    loans: &'a mut Loans,
    pixels: &'a mut BTreeMap<u64, (Weak<Texture>, [Vec<u8>; 2])>,
}

impl Lender<'_> {
    fn one<T: 'static>(&mut self, item: T) -> *const T {
        self.loans.array(vec![item]).0
    }

    fn texture(&mut self, texture: &Arc<Texture>, repeats: bool) -> *const DpsTexture {
        let (owner, rows) = self.pixels.entry(texture.id).or_insert_with(|| {
            (Weak::new(), [false, true].map(|times_alpha| texture.rows_from_bottom(times_alpha)))
        });
        *owner = Arc::downgrade(texture);
        let Texture { id, width, height, sampling, .. } = &**texture;
        let [pixels, premultiplied] = rows.each_ref().map(|rows| rows.as_ptr());
        let repeats = repeats || sampling.wrap == Some(Wrap::Repeat);
        let is_smooth = sampling.filter == Filter::Linear;
        self.one(DpsTexture {
            id: *id,
            width: *width,
            height: *height,
            pixels,
            premultiplied,
            repeats,
            is_smooth,
        })
    }

    fn shader(&mut self, shader: &Shader, command: &DrawCommand) -> *const DpsShader {
        let uniform = |(name, value): (&str, ShaderValue)| {
            let mut texture = null();
            let mut row = 0;
            let is_bool = matches!(value, ShaderValue::Bool(_));
            let numbers = match value {
                ShaderValue::Bool(flag) => vec![flag.into()],
                ShaderValue::Numbers(numbers) => numbers,
                ShaderValue::Table(width, texels) => {
                    row = width;
                    texels.into_flattened()
                }
                ShaderValue::Texture(own) => {
                    texture = self.texture(&own, false);
                    Vec::new()
                }
                _ => Vec::new(),
            };
            let (numbers, count) = self.loans.array(numbers);
            DpsUniform { name: self.loans.text(name), texture, numbers, count, row, is_bool }
        };
        let uniforms = command.uniforms().into_iter().map(uniform).collect();
        let (uniforms, uniform_count) = self.loans.array(uniforms);
        let source = self.loans.text(&shader.whole_source());
        self.one(DpsShader { id: shader.id, source, uniforms, uniform_count })
    }

    fn command(&mut self, command: &DrawCommand) -> *const DpsCommand {
        let erosion = command.material.erosion.as_ref().map_or(null(), |erosion| {
            let texture = self.texture(&erosion.texture, false);
            self.one(DpsErosion { texture, softness: erosion.softness, edge: erosion.edge.into() })
        });
        let lent = DpsCommand {
            first_index: command.indices.start,
            index_count: command.indices.len() as u32,
            texture: self.texture(&command.texture, command.repeats),
            blend: match command.blend {
                Blend::Additive => DPS_BLEND_ADDITIVE,
                Blend::Premultiplied => DPS_BLEND_PREMULTIPLIED,
                Blend::Multiply => DPS_BLEND_MULTIPLY,
                Blend::Subtract => DPS_BLEND_SUBTRACT,
                Blend::Holdout => DPS_BLEND_HOLDOUT,
                _ => DPS_BLEND_ALPHA,
            },
            is_opaque: command.is_opaque,
            shader: command
                .material
                .shader
                .as_ref()
                .map_or(null(), |shader| self.shader(shader, command)),
            erosion,
            time: command.time,
            tint: command.material.tint.map_or([1.0; 4], Into::into),
            softness: command.material.softness,
            first_sprite: command.sprites.start,
            sprite_count: command.sprites.len() as u32,
            marker: command.marker.map_or(-1, |number| number as i64),
        };
        self.one(lent)
    }
}

fn unless_empty<T, Twin>(items: &[T]) -> *const Twin {
    if items.is_empty() { null() } else { items.as_ptr().cast() }
}

fn build(state: &mut State, view: Option<&DpsView>, is_instanced: bool) -> Result<DpsDrawList> {
    let (view, height) = state.record(view)?;
    let State { frame, list, pixels, loans: Lent { list: loans, .. }, .. } = state;
    list.is_instanced = is_instanced;
    list.build(frame, &view, height);
    loans.clear();
    pixels.retain(|_, (owner, _)| owner.strong_count() > 0);
    let mut lender = Lender { loans, pixels };
    let commands = list.commands.iter().map(|command| lender.command(command)).collect();
    let (commands, command_count) = loans.array(commands);
    Ok(DpsDrawList {
        vertices: list.vertices.as_ptr().cast(),
        material_vertices: unless_empty(&list.material_vertices),
        vertex_count: list.vertices.len(),
        indices: list.indices.as_ptr(),
        index_count: list.indices.len(),
        commands,
        command_count,
    })
}

/// What a view sees as triangles, in the order in which to draw it. All of it is valid until the scene's next draw list.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_draw_list(
    scene: DpsScene,
    view: Option<&DpsView>,
    list: Option<&mut MaybeUninit<DpsDrawList>>,
) -> DpsStatus {
    with_scene(scene, |state| output("list", list, || build(state, view, false)))
}

/// The same, but with one record for each sprite and for each segment of a ribbon, and with their textures
/// in an atlas. It has few commands, however textures and blends are mixed.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_instanced_list(
    scene: DpsScene,
    view: Option<&DpsView>,
    list: Option<&mut MaybeUninit<DpsInstancedList>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("list", list, || {
            Ok(DpsInstancedList {
                list: build(state, view, true)?,
                sprites: state.list.sprites.as_ptr().cast(),
                slopes: unless_empty(&state.list.slopes),
                sprite_count: state.list.sprites.len(),
            })
        })
    })
}
