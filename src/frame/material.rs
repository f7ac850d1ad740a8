//! How a sprite, a ribbon or a mesh is coloured, beyond its texture and its blend.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec4};

use super::shader::{Shader, SurfaceReads, Uniforms};
use super::texture::Texture;
use crate::base::fingerprint::fingerprint;
use crate::base::stored::stored;

/// How colour meets what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Covers it.
    #[default]
    Alpha,
    /// Adds light to it.
    Additive,
    /// Adds its colour whatever its alpha, and covers by its alpha.
    Premultiplied,
    /// Tints it.
    Multiply,
    /// Takes light from it.
    Subtract,
    /// Hides it, and shows the background: a stand-in for something that a game draws.
    Holdout,
}

/// Alpha that eats a shape away, in place of fading it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Erosion {
    /// What is left is where its red is above 1 - alpha.
    pub texture: Arc<Texture>,
    /// How far above that it takes to be whole.
    pub softness: f32,
    /// The colour of the edge, and in alpha how much of it shows.
    pub edge: Vec4,
}

/// Which faces of a mesh are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Faces {
    /// All.
    #[default]
    Both,
    /// Those that are seen from the side of their normals.
    Outside,
    /// The others.
    Inside,
}

/// How a mesh turns to the viewer. It keeps its scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// It does not.
    #[default]
    Free,
    /// Its Z axis points out of the picture, and it stands upright there.
    Level,
    /// Likewise, but it keeps its turn about Z.
    Billboard,
    /// It turns only about its own Y axis.
    Axial,
}

/// The parts of a material that are on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Switches {
    /// It shows through what is in front of it.
    pub ignores_depth: bool,
    /// Whether it hides what is drawn later behind it. With `None`, only what is opaque does.
    pub writes_depth: Option<bool>,
    /// Of a mesh.
    pub faces: Faces,
    /// Likewise.
    pub facing: Facing,
    /// A mesh has its own colours, whatever the light.
    pub is_unlit: bool,
    /// Its `distortion` is in units, and goes by its red and green.
    pub distorts_by_color: bool,
}

/// The default changes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Material {
    /// The distance from solid geometry over which it fades.
    pub softness: f32,
    /// Colours it, in place of texture times colour.
    pub shader: Option<Arc<Shader>>,
    /// Translucent things in lower layers are drawn first.
    pub layer: i32,
    /// How far a sprite takes the scene's light, from 0 to 1.
    pub lit: f32,
    /// How bright and sharp a solid's highlights are, from 0 to 1.
    pub gloss: f32,
    /// The share of the sun, times its alpha, that it takes from what lies beyond it while it is translucent.
    pub shadow: f32,
    /// What its alpha does, if not fade it.
    pub erosion: Option<Erosion>,
    /// The repeats that its texture slides by in a second of age.
    pub scroll: Vec2,
    /// If not 0, it draws no colour, and shifts what is behind it by up to this share of the
    /// picture's height.
    pub distortion: f32,
    /// How it meets depth, the viewer and the light.
    pub switches: Switches,
    /// Multiplies what comes of all that. It is an instance's tint, where a shader or erosion keeps
    /// that from being put in the colours.
    pub tint: Option<Vec4>,
    /// The shader's, when it was drawn.
    pub(crate) uniforms: Option<Arc<Uniforms>>,
    /// From the frame's coordinates to the script's, for a shader that reads those.
    pub(crate) to_script: Option<Affine3A>,
    /// Which draw call it came from, where their order is kept.
    pub(crate) call: u32,
}

/// Equal for materials that one call of the GPU can draw.
pub type MaterialKey = ([usize; 4], [u32; 16], i32, Switches);

impl Material {
    pub(crate) fn key(&self) -> MaterialKey {
        let erosion = self.erosion.as_ref();
        let (softness, [r, g, b, a]) =
            erosion.map_or((0.0, [0.0; 4]), |erosion| (erosion.softness, erosion.edge.into()));
        let shared = [
            self.shader.as_ref().map_or(0, |shader| shader.id as usize),
            self.uniforms.as_ref().map_or(0, |uniforms| Arc::as_ptr(uniforms).addr()),
            erosion.map_or(0, |erosion| Arc::as_ptr(&erosion.texture).addr()),
            self.to_script
                .map_or(0, |matrix| fingerprint(matrix.to_cols_array().map(f32::to_bits)) as usize),
        ];
        let tint = self.tint.unwrap_or(Vec4::ONE);
        let numbers = [
            self.softness,
            self.lit,
            self.gloss,
            self.shadow,
            self.scroll.x,
            self.scroll.y,
            self.distortion,
            softness,
            r,
            g,
            b,
            a,
            tint.x,
            tint.y,
            tint.z,
            tint.w,
        ];
        (shared, numbers.map(f32::to_bits), self.layer, self.switches)
    }

    /// Whether it does more than multiply a texture by a colour, and perhaps fade near solids.
    #[inline]
    pub(crate) fn is_rich(&self) -> bool {
        self.shader.is_some()
            || self.erosion.is_some()
            || self.tint.is_some()
            || self.scroll != Vec2::ZERO
            || self.switches != Switches::default()
            || [self.lit, self.gloss, self.shadow, self.distortion] != [0.0; 4]
    }

    pub(crate) fn is_default(&self) -> bool {
        !self.is_rich() && self.softness == 0.0 && self.layer == 0
    }

    /// Whether a tint must multiply its result, as that need not follow from the colour.
    #[inline]
    pub(crate) fn is_tinted_last(&self) -> bool {
        self.shader.is_some() || self.erosion.is_some()
    }

    pub(crate) fn reads_inputs(&self) -> bool {
        self.shader.as_ref().is_some_and(|shader| !shader.instance_inputs.is_empty())
    }

    pub(crate) fn reads(&self) -> SurfaceReads {
        self.shader.as_ref().map_or(SurfaceReads::default(), |shader| shader.reads)
    }

    /// Whether it needs the depth of the solids behind it.
    pub(crate) fn is_soft(&self) -> bool {
        self.softness > 0.0 || self.reads().depth_gap
    }

    /// For a frame that is moved by `transform`.
    pub(crate) fn follow(&mut self, transform: &Affine3A) {
        self.to_script.iter_mut().for_each(|matrix| *matrix *= inverse_or_same(transform));
    }

    pub(crate) fn reads_time(&self) -> bool {
        self.shader.as_ref().is_some_and(|shader| shader.reads_time)
    }

    /// As a draw call with this number has it now.
    pub(crate) fn at_call(&self, call: u32) -> Self {
        Self {
            uniforms: self.shader.as_ref().and_then(|shader| shader.uniforms()),
            call,
            ..self.clone()
        }
    }
}

stored!(
    enum Blend {
        Alpha,
        Additive,
        Premultiplied,
        Multiply,
        Subtract,
        Holdout,
    }
);
stored!(Erosion { texture, softness, edge });
stored!(
    enum Faces {
        Both,
        Outside,
        Inside,
    }
);
stored!(
    enum Facing {
        Free,
        Level,
        Billboard,
        Axial,
    }
);
stored!(Switches { ignores_depth, writes_depth, faces, facing, is_unlit, distorts_by_color });
stored!(Material { softness, shader, layer, lit, gloss, shadow, erosion, scroll, distortion, switches } skipping { tint, to_script, uniforms, call });

/// What has been flattened has no way back, and nothing of it is seen.
pub fn inverse_or_same(transform: &Affine3A) -> Affine3A {
    Some(transform.inverse()).filter(Affine3A::is_finite).unwrap_or_default()
}
