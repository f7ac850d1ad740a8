//! Code that colours pixels, and the values that it is given.

use std::sync::{Arc, Mutex, PoisonError};

use dps_common::budget::Charge;

use super::texture::Texture;
use crate::base::curve::{Curve, INTERVALS};
#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::fingerprint::fingerprint;
use crate::base::property::{Properties, Property};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::sim::kernel::Uniform;
use crate::sim::storage::sparse::Sparse;

/// The most attributes that a shader reads, and the most `k.seeded` numbers that are a kernel's
/// too.
pub const MOST_OF_A_KIND: usize = 4;
pub const MOST_INPUTS: usize = 2 * MOST_OF_A_KIND;
pub const MOST_TEXTURES: usize = 4;

/// A number that each particle hands to its shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShaderInput {
    Attribute(Sparse),
    Seeded(u64),
}

pub use crate::sim::kernel::Uniform as UniformNumbers;

/// Each under the script's name for it, and its name in the GLSL.
#[derive(Clone, Debug, Default)]
pub struct Uniforms {
    pub numbers: Vec<([String; 2], Uniform)>,
    pub textures: Vec<(String, Arc<Texture>)>,
}

/// What a shader reads that not every pixel is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct SurfaceReads {
    /// Anything in the script's coordinates. The others imply it.
    pub place: bool,
    pub velocity: bool,
    pub depth_gap: bool,
}

/// What only a shader that was traced has. [`Shader`] says what each is.
#[derive(Default)]
pub struct Traced {
    pub inputs: Vec<ShaderInput>,
    pub instance_inputs: Vec<u8>,
    pub curves: Vec<Curve>,
    pub reads: SurfaceReads,
    pub vertex_source: Option<String>,
    pub moves_in_mesh: bool,
    pub godot_source: Option<String>,
}

/// GLSL that defines `vec4 shade(Sprite sprite)`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shader {
    /// Equal for shaders with equal source, as a key for caches.
    pub id: u64,
    /// The file that it came from.
    pub file: String,
    /// Its text.
    pub source: String,
    /// Defines `vec3 dps_move(Sprite sprite)`, which is how far a vertex moves.
    pub(crate) vertex_source: Option<String>,
    /// Both functions in Godot's language.
    godot_source: Option<String>,
    /// That move is in a mesh's own coordinates.
    pub(crate) moves_in_mesh: bool,
    pub(crate) reads: SurfaceReads,
    pub(crate) inputs: Vec<ShaderInput>,
    /// The inputs of its instance that it reads. Each is a uniform.
    pub(crate) instance_inputs: Vec<u8>,
    /// The rows of `dps_curves`.
    pub(crate) curves: Vec<Curve>,
    /// False only if instances of different ages can share it in one draw.
    pub(crate) reads_time: bool,
    /// `Set` replaces them, so that frames keep those that they were drawn with.
    uniforms: Mutex<Option<Arc<Uniforms>>>,
    _charge: Charge,
}

impl Shader {
    pub(crate) fn new(
        file: String,
        source: String,
        traced: Traced,
        uniforms: Uniforms,
        charge: Charge,
    ) -> Arc<Self> {
        let Traced {
            inputs,
            instance_inputs,
            curves,
            reads,
            vertex_source,
            moves_in_mesh,
            godot_source,
        } = traced;
        let id = fingerprint((
            &source,
            &vertex_source,
            moves_in_mesh,
            curves.iter().map(|curve| curve.id).collect::<Vec<_>>(),
        ));
        let reads_time = vertex_source.iter().chain([&source]).any(|text| text.contains("time"));
        let shader = Self {
            id,
            file,
            source,
            reads_time,
            vertex_source,
            godot_source,
            moves_in_mesh,
            reads,
            inputs,
            instance_inputs,
            curves,
            uniforms: Mutex::default(),
            _charge: charge,
        };
        shader.set_uniforms(uniforms);
        Arc::new(shader)
    }

    /// A copy whose uniforms can be changed apart, if it has any.
    #[cfg(feature = "lua")]
    pub(crate) fn duplicate(self: &Arc<Self>) -> Arc<Self> {
        if self.uniforms().is_none() {
            return self.clone();
        }
        Arc::new(Self {
            file: self.file.clone(),
            source: self.source.clone(),
            vertex_source: self.vertex_source.clone(),
            godot_source: self.godot_source.clone(),
            inputs: self.inputs.clone(),
            instance_inputs: self.instance_inputs.clone(),
            curves: self.curves.clone(),
            uniforms: self.uniforms().into(),
            _charge: self._charge.clone(),
            ..**self
        })
    }

    /// Whether it moves a mesh's vertices in the mesh's own coordinates, and not in the script's.
    pub fn moves_in_mesh(&self) -> bool {
        self.moves_in_mesh
    }

    /// Its source after what that counts on, for another renderer. That sets the globals `vec3
    /// dps_world` and `vec4 dps_inputs[2]`, and then calls `shade`. It may also set `vec3 dps_facing`,
    /// `dps_sight`, `dps_eye`, `dps_forward` and `dps_velocity`, and `float dps_depth_gap`, which start as those of a still sprite.
    pub fn whole_source(&self) -> String {
        const SURFACE: &str = "#define dps_position dps_world\n\
            vec3 dps_facing = vec3(0.0, 0.0, 1.0), dps_sight = vec3(0.0, 0.0, 1.0), dps_velocity = vec3(0.0);\n\
            vec3 dps_eye = vec3(0.0, 0.0, 10.0), dps_forward = vec3(0.0, 0.0, -1.0);\n\
            float dps_depth_gap = 1e6;";
        let declarations = "struct Sprite { vec2 uv; vec4 color; vec4 texel; float age; float life; float time; };\nvec3 dps_world;\nvec4 dps_inputs[2];";
        format!(
            "#define DPS_INTERVALS {INTERVALS}\n{declarations}\n{SURFACE}\n#line 1\n{}\n",
            self.source.replace("#version", "// version")
        )
    }

    /// Its functions in Godot's language. A file of GLSL is given as it is, since the two are much alike.
    pub fn gdshader(&self) -> &str {
        self.godot_source.as_ref().unwrap_or(&self.source)
    }

    /// The width and the texels of `dps_curves`, if it has any.
    pub fn curve_table(&self) -> Option<(u32, Vec<[f32; 4]>)> {
        let width = self.curves.iter().map(|curve| curve.texels().count()).max()?;
        let row = |curve| Curve::texels(curve).chain(std::iter::repeat([0.0; 4])).take(width);
        Some((width as u32, self.curves.iter().flat_map(row).collect()))
    }

    pub(crate) fn uniforms(&self) -> Option<Arc<Uniforms>> {
        self.uniforms.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn set_uniforms(&self, uniforms: Uniforms) {
        let has_any = uniforms.numbers.len() + uniforms.textures.len() > 0;
        *self.uniforms.lock().unwrap_or_else(PoisonError::into_inner) =
            has_any.then(|| Arc::new(uniforms));
    }
}

impl Properties for Uniforms {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.numbers
            .iter_mut()
            .map(|([name, _], uniform)| Property::new(name, uniform.slot()))
            .collect()
    }
}

/// What the GLSL calls an input of the instance.
pub fn instance_input_name(index: u8) -> String {
    format!("dps_instance{index}")
}

stored!(Uniforms { numbers, textures });

#[cfg(feature = "lua")]
impl Stored for Shader {
    const IS_ASSET: bool = true;

    fn put(&self, encoder: &mut Encoder) {
        encoder.refuse("a shader that was made after its script's top level");
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Err(decoder.unsound("shader"))
    }
}
