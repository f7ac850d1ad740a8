//! A frame as triangles, for any renderer.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::{Arc, Weak};

use engine::frame::{
    Blend, DrawCommand, DrawVertex, Filter, MaterialVertex, Shader, ShaderValue, Texture, Wrap,
};

use crate::arguments::{DpsText, DpsView, output, required};
use crate::scene::{DpsScene, State, with_scene};
use crate::status::DpsStatus;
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

const _: () = assert!(
    size_of::<DpsVertex>() == size_of::<DrawVertex>()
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

/// Triangles that are drawn alike. Later versions may add fields at its end, so the list holds pointers.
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
        };
        self.one(lent)
    }
}

/// What a view sees, in the order in which to draw it. All of it is valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_draw_list(
    scene: DpsScene,
    view: Option<&DpsView>,
    list: Option<&mut MaybeUninit<DpsDrawList>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("list", list, || {
            let given = required("view", view)?;
            let view = given.read()?;
            state.begin_frame(given.width, given.height);
            let State { scene, frame, list, pixels, loans: [.., loans], .. } = state;
            scene.record(frame, Some(&view))?;
            list.build(frame, &view, given.height);
            loans.clear();
            pixels.retain(|_, (owner, _)| owner.strong_count() > 0);
            let mut lender = Lender { loans, pixels };
            let commands = list.commands.iter().map(|command| lender.command(command)).collect();
            let (commands, command_count) = loans.array(commands);
            Ok(DpsDrawList {
                vertices: list.vertices.as_ptr().cast(),
                material_vertices: if list.material_vertices.is_empty() {
                    null()
                } else {
                    list.material_vertices.as_ptr().cast()
                },
                vertex_count: list.vertices.len(),
                indices: list.indices.as_ptr(),
                index_count: list.indices.len(),
                commands,
                command_count,
            })
        })
    })
}
