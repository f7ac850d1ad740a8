//! One draw call of a draw list.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use super::pieces::Piece;
use super::shader::UniformNumbers;
use super::{Blend, Look, Material, Texture, Wrap};

/// Triangles or sprites that are drawn alike, or else a marker. Both faces show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawCommand {
    /// A range of [`DrawList::indices`](super::DrawList::indices).
    pub indices: Range<u32>,
    /// A range of [`DrawList::sprites`](super::DrawList::sprites). One of the two is empty.
    pub sprites: Range<u32>,
    /// With this, both are empty, and it is time for the game to draw what it has
    /// [marked](super::Frame::add_marker) with that number.
    pub marker: Option<usize>,
    /// Multiplies the colour. See [`Texture::rows_from_bottom`].
    pub texture: Arc<Texture>,
    /// Whether that repeats beyond its edges.
    pub repeats: bool,
    /// How it meets the background.
    pub blend: Blend,
    /// It writes depth. The rest only test it.
    pub is_opaque: bool,
    /// Its shader, erosion, tint, softness, gloss and shadow are left to the back end.
    pub material: Material,
    /// For its shader.
    pub time: f32,
    pub(super) is_instanced: bool,
}

/// The value of one of a shader's uniforms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ShaderValue {
    /// A `bool`.
    Bool(bool),
    /// A `float`, a `vec3` or a `vec4`.
    Numbers(Vec<f32>),
    /// A `sampler2D`, of the pixels as they are.
    Texture(Arc<Texture>),
    /// A `sampler2D` of floats, in rows of this length.
    Table(u32, Vec<[f32; 4]>),
}

impl DrawCommand {
    /// Its shader's uniforms, by their names in the GLSL.
    pub fn uniforms(&self) -> Vec<(&str, ShaderValue)> {
        let mut all = Vec::new();
        for (name, number) in self.material.uniforms.iter().flat_map(|uniforms| &uniforms.numbers) {
            all.push((
                &*name[1],
                match *number {
                    UniformNumbers::Flag(flag) => ShaderValue::Bool(flag),
                    UniformNumbers::Number(number) => ShaderValue::Numbers(vec![number]),
                    UniformNumbers::Vector(vector) => {
                        ShaderValue::Numbers(vector.to_array().into())
                    }
                    UniformNumbers::Color(color) => ShaderValue::Numbers(color.to_array().into()),
                },
            ));
        }
        let textures = self.material.uniforms.iter().flat_map(|uniforms| &uniforms.textures);
        all.extend(
            textures.map(|(name, texture)| (&**name, ShaderValue::Texture(texture.clone()))),
        );
        let curves = self.material.shader.as_ref().and_then(|shader| shader.curve_table());
        all.extend(curves.map(|(width, texels)| ("dps_curves", ShaderValue::Table(width, texels))));
        all
    }

    pub(super) fn needs_material_vertices(&self) -> bool {
        self.material.shader.is_some() || self.material.erosion.is_some()
    }

    /// Equal for commands that can be one.
    pub(super) fn kind(&self) -> impl Eq + Hash + use<> {
        let time = self.material.shader.as_ref().map(|_| self.time.to_bits());
        let texture = (self.texture.id, self.texture.sampling, self.repeats);
        let form = (self.is_opaque, self.is_instanced, self.marker);
        (texture, form, self.blend, self.material.key(), time)
    }

    /// `usual` is how its texture wraps, unless that says otherwise.
    fn of_texture(texture: Arc<Texture>, usual: Wrap) -> Self {
        Self {
            indices: 0..0,
            sprites: 0..0,
            marker: None,
            repeats: texture.sampling.wraps(usual) != [Wrap::Clamp; 2],
            texture,
            blend: Blend::Alpha,
            is_opaque: false,
            material: Material::default(),
            time: 0.0,
            is_instanced: false,
        }
    }

    pub(super) fn of_marker(number: usize) -> Self {
        Self { marker: Some(number), ..Self::of_texture(Texture::square(), Wrap::Clamp) }
    }

    pub(super) fn of_gas() -> Self {
        Self { blend: Blend::Premultiplied, ..Self::of_texture(Texture::square(), Wrap::Clamp) }
    }

    pub(super) fn of_look(look: &Look) -> Self {
        let usual = if look.repeats() { Wrap::Repeat } else { Wrap::Clamp };
        Self {
            blend: look.blend,
            material: look.material.clone(),
            time: look.time,
            ..Self::of_texture(look.texture.clone(), usual)
        }
    }

    /// Each sprite has its own softness, and says which of three blends it wants.
    pub(super) fn of_sprites(look: &Look, texture: Arc<Texture>) -> Self {
        let usual = if look.repeats() { Wrap::Repeat } else { Wrap::Clamp };
        let is_mixed = matches!(look.blend, Blend::Alpha | Blend::Additive);
        Self {
            blend: if is_mixed { Blend::Premultiplied } else { look.blend },
            is_instanced: true,
            ..Self::of_texture(texture, usual)
        }
    }

    pub(super) fn of_piece(piece: &Piece) -> Self {
        let cutout = piece.part.cutout.as_ref();
        let stencil = cutout.and_then(|cutout| cutout.stencil.as_ref());
        let texture = stencil.or(piece.texture()).cloned().unwrap_or_else(Texture::square);
        Self {
            blend: if piece.is_holdout() {
                Blend::Holdout
            } else {
                piece.blend.unwrap_or_default()
            },
            // What is cut out would hide things if it wrote depth.
            is_opaque: piece.blend.is_none() && cutout.is_none(),
            material: piece.material.clone(),
            time: piece.batch.time,
            ..Self::of_texture(texture, Wrap::Repeat)
        }
    }
}
