//! A material as a program's switches and uniforms, for quads and meshes alike. `material.glsl` is
//! the rest.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec4};

use super::batches::{Batch, IMAGES};
use super::picture::{Encoding, Picture};
use super::recipe::ShaderFeatures;
use super::uniform::{Assign, Uniform};
use crate::frame::light::to_linear;
use crate::frame::pieces::Piece;
use crate::frame::shader::UniformNumbers;
use crate::frame::{Blend, Faces, Fog, Frame, Material, Shader, Wrap};

/// What is the same for all the calls of one picture.
#[derive(Clone, Copy)]
pub struct Ambience {
    pub is_linear: bool,
    /// To the space that programs take their matrices from.
    pub view: Mat4,
    pub has_scene_lights: bool,
    pub has_point_lights: bool,
    /// Whether there is a depth of the frame's solids to read, and one of the game's.
    pub depths: [bool; 2],
    pub fog: Option<Fog>,
}

impl Ambience {
    /// From sRGB to the target's colour space.
    pub fn convert(&self, color: Vec4) -> Vec4 {
        if self.is_linear { to_linear(color.truncate()).extend(color.w) } else { color }
    }
}

/// A material as one draw call has it.
#[derive(Clone, Copy)]
pub struct Shading<'a> {
    pub material: &'a Material,
    pub shader: Option<&'a Arc<Shader>>,
    pub blend: Blend,
    pub is_lit: bool,
    pub is_soft: bool,
}

impl<'a> Shading<'a> {
    pub fn of_batch(batch: &Batch, material: &'a Material) -> Self {
        Self {
            material,
            shader: material.shader.as_ref(),
            blend: batch.blend,
            is_lit: material.lit > 0.0,
            is_soft: batch.is_soft,
        }
    }

    pub fn of_piece(piece: &Piece<'a>) -> Self {
        let material = piece.material;
        Self {
            material,
            shader: material.shader.as_ref(),
            blend: piece.blend.unwrap_or_default(),
            is_lit: piece.is_lit(),
            // An opaque solid is what others fade against, so it is never soft itself.
            is_soft: material.is_soft() && piece.blend.is_some(),
        }
    }

    pub fn reads_depth(self) -> bool {
        self.is_soft || self.material.distortion != 0.0
    }

    /// For colour with no shadows.
    pub fn features(self, ambience: &Ambience) -> ShaderFeatures {
        let Self { material, is_lit, .. } = self;
        let distorts = material.distortion != 0.0;
        ShaderFeatures {
            linear: ambience.is_linear,
            rich: material.is_rich() || self.shader.is_some(),
            scrolls: material.scroll != Vec2::ZERO,
            erodes: material.erosion.is_some(),
            distorts,
            distorts_by_color: distorts && material.switches.distorts_by_color,
            carves: material.switches.writes_depth == Some(true),
            culls: material.switches.faces != Faces::Both,
            lit: is_lit,
            scene_lights: is_lit && ambience.has_scene_lights,
            point_lights: is_lit && ambience.has_point_lights,
            glossy: is_lit && material.gloss > 0.0,
            depths: ambience.depths.map(|is_there| is_there && self.reads_depth()),
            inputs: self.shader.is_some_and(|shader| !shader.inputs.is_empty()),
            fog: ambience.fog.is_some() && !distorts,
            holdout: self.blend == Blend::Holdout,
            ..ShaderFeatures::default()
        }
    }

    pub fn assign(self, ambience: &Ambience, mut assign: impl Assign<'a>) {
        let material = self.material;
        assign("dps_premultiplied", Uniform::Bool(self.blend == Blend::Premultiplied));
        if let Some(fog) = ambience.fog {
            let covers = matches!(self.blend, Blend::Alpha | Blend::Premultiplied);
            assign("dps_fog", Uniform::Vec4(ambience.convert(fog.color.extend(fog.density))));
            assign("dps_covers", Uniform::Bool(covers));
        }
        if let Some(to_script) = material.to_script {
            let from_view = to_script.as_daffine3() * ambience.view.as_dmat4().inverse();
            assign("dps_to_script", Uniform::Mat4(from_view.as_mat4()));
        }
        assign("dps_tint", Uniform::Vec4(ambience.convert(material.tint.unwrap_or(Vec4::ONE))));
        assign("dps_scroll", Uniform::Vec2(material.scroll));
        assign("dps_lit", Uniform::Float(material.lit));
        assign("dps_gloss", Uniform::Float(material.gloss));
        assign("dps_shadow", Uniform::Float(material.shadow));
        assign("dps_distortion", Uniform::Float(material.distortion));
        if let Some(erosion) = &material.erosion {
            assign("dps_erosion", Uniform::Picture(Picture::raw(&erosion.texture)));
            assign("dps_erosion_softness", Uniform::Float(erosion.softness));
            assign("dps_erosion_edge", Uniform::Vec4(ambience.convert(erosion.edge)));
        }
        if let Some(uniforms) = &material.uniforms {
            for ([_, name], numbers) in &uniforms.numbers {
                let value = match *numbers {
                    UniformNumbers::Number(number) => Uniform::Float(number),
                    UniformNumbers::Flag(flag) => Uniform::Bool(flag),
                    UniformNumbers::Vector(vector) => Uniform::Vec3(vector),
                    UniformNumbers::Color(color) => Uniform::Vec4(color),
                };
                assign(name, value);
            }
            for (name, texture) in &uniforms.textures {
                assign(name, Uniform::Picture(Picture::raw(texture)));
            }
        }
        if let Some(shader) = self.shader.filter(|shader| !shader.curves.is_empty()) {
            assign("dps_curves", Uniform::Curves(shader));
        }
    }
}

/// Gives the textures of a batch. `images` has a look for each texture of the frame.
pub fn assign_images<'a>(
    frame: &'a Frame,
    batch: &Batch,
    images: &[usize],
    is_linear: bool,
    mut assign: impl Assign<'a>,
) {
    let (first, last) = batch.images.unwrap_or_default();
    let usual = if frame.looks[batch.look].repeats() { Wrap::Repeat } else { Wrap::Clamp };
    for (name, look) in IMAGES.into_iter().zip(&images[first..=last]) {
        let look = &frame.looks[*look];
        let encoding = Encoding::of(is_linear, look.material.shader.is_some());
        assign(name, Uniform::Picture(Picture::of_color(&look.texture, encoding, usual)));
    }
    assign("dps_first_slot", Uniform::Int((first % IMAGES.len()) as i32));
}
