//! What a glTF material comes to here: a colour, a texture with its sampler and transform, and an
//! alpha mode.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Value};

use super::data::{AlphaMode, GltfDocument};
use crate::assets::picture;
use crate::base::error::Result;
use crate::frame::mesh::Cutout;
use crate::frame::{Filter, Flipbook, Sampling, Texture, Wrap};

/// The maps that nothing here draws, each with what it is called.
const UNDRAWN: [(&str, &str); 5] = [
    ("/normalTexture", "normal maps"),
    ("/occlusionTexture", "occlusion maps"),
    ("/emissiveTexture", "emission"),
    ("/pbrMetallicRoughness/metallicRoughnessTexture", "metal and roughness maps"),
    ("/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture", "gloss maps"),
];

pub struct GltfMaterial {
    /// Linear.
    pub color: Vec4,
    pub alpha_mode: AlphaMode,
    pub is_lit: bool,
    pub texture: Option<Arc<Texture>>,
    pub cutout: Option<Cutout>,
    /// Which texture coordinates it uses, and what it does to them.
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    let numbers: Option<Vec<_>> =
        list.as_array()?.iter().map(|n| Some(n.as_f64()? as f32)).collect();
    numbers?.try_into().ok()
}

fn uv_transform(extension: &Value) -> Affine2 {
    let scale = numbers(&extension["scale"]).map_or(Vec2::ONE, Vec2::from);
    let offset = numbers(&extension["offset"]).map_or(Vec2::ZERO, Vec2::from);
    // It turns anticlockwise as the picture is seen, where v runs downward.
    let (sine, cosine) = libm::sincosf(extension["rotation"].as_f64().unwrap_or(0.0) as f32);
    Affine2::from_cols(
        Vec2::new(cosine, -sine) * scale.x,
        Vec2::new(sine, cosine) * scale.y,
        offset,
    )
}

fn sampling(sampler: &json::texture::Sampler) -> Sampling {
    let wrap = |mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Some(Wrap::Clamp),
        Checked::Valid(WrappingMode::MirroredRepeat) => Some(Wrap::Mirror),
        _ => Some(Wrap::Repeat),
    };
    let is_sharp = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
    Sampling {
        wrap: wrap(sampler.wrap_s),
        wrap_v: wrap(sampler.wrap_t),
        filter: if is_sharp { Filter::Nearest } else { Filter::Linear },
        ..Sampling::default()
    }
}

impl GltfMaterial {
    pub fn read(document: &mut GltfDocument, index: Option<Index<json::Material>>) -> Result<Self> {
        index.map(|index| document.get(index, "material")).transpose()?;
        let own = index.map_or(&Value::Null, |index| &document.materials[index.value()]);
        for (_, name) in UNDRAWN.iter().filter(|(path, _)| own.pointer(path).is_some()) {
            document.leave_out(name);
        }
        if numbers(&own["emissiveFactor"]).is_some_and(|glow| glow != [0.0; 3]) {
            document.leave_out("emission");
        }
        let metallic = &own["pbrMetallicRoughness"];
        let (color, picture) = match &own["extensions"]["KHR_materials_pbrSpecularGlossiness"] {
            Value::Null => (&metallic["baseColorFactor"], &metallic["baseColorTexture"]),
            specular => (&specular["diffuseFactor"], &specular["diffuseTexture"]),
        };
        let color = numbers(color).map_or(Vec4::ONE, Vec4::from);
        let cutoff = own["alphaCutoff"].as_f64().unwrap_or(0.5) as f32;
        let alpha_mode = match own["alphaMode"].as_str() {
            Some("BLEND") => AlphaMode::Blend,
            Some("MASK") if cutoff > 0.0 => AlphaMode::Mask(cutoff.to_bits()),
            _ => AlphaMode::Opaque,
        };

        let index = picture["index"].as_u64().map(|index| Index::new(index as u32));
        let mut texture = |mode| index.map_or(Ok(None), |index| texture(document, index, mode));
        let (texture, cutout) = match alpha_mode {
            AlphaMode::Mask(_) => {
                let whole = texture(AlphaMode::Blend)?;
                let stencil = texture(AlphaMode::Mask((cutoff / color.w).to_bits()))?;
                (whole, Some(Cutout { cutoff, alpha: 1.0, stencil }))
            }
            mode => (texture(mode)?, None),
        };
        let transform = &picture["extensions"]["KHR_texture_transform"];
        let uv_set = transform["texCoord"].as_u64().or(picture["texCoord"].as_u64());
        Ok(Self {
            color,
            alpha_mode,
            is_lit: own["extensions"]["KHR_materials_unlit"].is_null(),
            texture,
            cutout,
            uv_set: uv_set.unwrap_or(0) as u32,
            uv_transform: uv_transform(transform),
        })
    }
}

/// With its alpha as that mode leaves it.
fn texture(
    document: &mut GltfDocument,
    index: Index<json::Texture>,
    mode: AlphaMode,
) -> Result<Option<Arc<Texture>>> {
    let own = document.get(index, "texture")?;
    // The crate's mark for an image that only an extension gives.
    if own.source.value() == u32::MAX as usize {
        document.leave_out("textures that are not PNG or JPEG");
        return Ok(None);
    }
    let sampler = own.sampler.map(|sampler| document.get(sampler, "sampler")).transpose()?;
    let sampling = sampler.map(sampling).unwrap_or_default();
    let key = (own.source.value(), sampling, mode);
    if let Some(texture) = document.textures.get(&key) {
        return Ok(Some(texture.clone()));
    }
    let decoded = document.textures.get(&(own.source.value(), sampling, AlphaMode::Blend)).cloned();
    let mut texture = decoded.map_or_else(|| document.image(own.source, sampling), Ok)?;
    if mode != AlphaMode::Blend && !texture.opaque {
        let cutoff = if let AlphaMode::Mask(bits) = mode { f32::from_bits(bits) } else { 0.0 };
        let cut =
            |&[r, g, b, a]: &[u8; 4]| [r, g, b, 255 * u8::from(f32::from(a) / 255.0 >= cutoff)];
        let charge =
            picture::reserve(texture.width.into(), texture.height.into(), document.budget)?;
        let pixels = texture.pixels.iter().map(cut).collect();
        texture = picture::finish(texture.width, pixels, Flipbook::default(), sampling, charge)?;
    }
    document.textures.insert(key, texture.clone());
    Ok(Some(texture))
}
