//! What is kept on the GPU from frame to frame.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Weak};

use glam::Vec3;
use glium::backend::Context;
use glium::texture::{
    ClientFormat, MipmapsOption, RawImage2d, SrgbFormat, SrgbTexture2d, UncompressedFloatFormat,
};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
};
use glium::{Rect, Texture2d};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::atlas::{Atlas, Level};
use super::{Result, allocate};
use crate::frame::light::{to_linear, to_srgb};
use crate::frame::{Filter, Frame, Material, Sampling, Shader, Texture, Wrap};

/// GPU copies by content, each kept until what it was last made for has been dropped.
pub struct GpuCache<T, G>(FxHashMap<u64, (Weak<T>, G)>);

impl<T, G> Default for GpuCache<T, G> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T, G> GpuCache<T, G> {
    pub fn ensure(
        &mut self,
        id: u64,
        source: &Arc<T>,
        upload: impl FnOnce() -> Result<G>,
    ) -> Result<&mut G> {
        let copy = self.0.remove(&id).map_or_else(upload, |(_, copy)| Ok(copy))?;
        Ok(&mut self.0.entry(id).or_insert((Arc::downgrade(source), copy)).1)
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (source, _)| source.strong_count() > 0);
    }

    /// One that was ensured for this frame.
    pub fn get(&self, id: u64) -> &G {
        &self.0[&id].1
    }
}

/// What a texture's numbers are on the GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// sRGB times alpha, so that filtering does not bring the colour of clear pixels into the
    /// edges.
    Premultiplied,
    /// Likewise, but it is read and filtered as linear light.
    Linear,
    /// As they are, for a shader or for erosion.
    Raw,
}

impl Encoding {
    /// Of the texture that multiplies a colour. A shader gets its sRGB values, as it gets the
    /// colour's.
    pub fn of(is_linear: bool, is_shaded: bool) -> Self {
        if is_linear && !is_shaded { Self::Linear } else { Self::Premultiplied }
    }
}

/// For floats and depths, which WebGL reads as nothing if they are filtered.
pub fn unfiltered() -> SamplerBehavior {
    SamplerBehavior {
        minify_filter: MinifySamplerFilter::Nearest,
        magnify_filter: MagnifySamplerFilter::Nearest,
        ..SamplerBehavior::default()
    }
}

enum Upload {
    Plain(Texture2d),
    Srgb(SrgbTexture2d),
}

#[derive(Default)]
pub struct Textures {
    copies: GpuCache<Texture, Upload>,
    curves: GpuCache<Shader, Texture2d>,
}

/// `by_cell` says that a flipbook's cells are kept apart.
fn key(texture: &Texture, encoding: Encoding, by_cell: bool) -> u64 {
    FxBuildHasher.hash_one((
        texture.id,
        encoding,
        Some(Atlas::of(texture)).filter(|atlas| by_cell && atlas.is_flipbook()),
    ))
}

impl Textures {
    pub fn prepare(&mut self, context: &Rc<Context>, frame: &Frame, is_linear: bool) -> Result<()> {
        let encoding = |is_shaded| Encoding::of(is_linear, is_shaded);
        for batch in &frame.meshes {
            for (index, part) in batch.mesh.parts.iter().enumerate() {
                let is_shaded =
                    batch.materials.get(index).is_some_and(|material| material.shader.is_some());
                batch.texture_of(part).map_or(Ok(()), |texture| {
                    self.ensure(context, texture, encoding(is_shaded), true)
                })?;
            }
            batch.materials.iter().try_for_each(|material| {
                self.ensure_material(context, material, &material.shader)
            })?;
        }
        for look in &frame.looks {
            self.ensure(context, &look.texture, encoding(look.material.shader.is_some()), true)?;
            self.ensure_material(context, &look.material, &look.material.shader)?;
        }
        self.copies.sweep();
        self.curves.sweep();
        Ok(())
    }

    fn ensure(
        &mut self,
        context: &Rc<Context>,
        texture: &Arc<Texture>,
        encoding: Encoding,
        by_cell: bool,
    ) -> Result<()> {
        self.copies
            .ensure(key(texture, encoding, by_cell), texture, || {
                upload(context, texture, encoding, by_cell)
            })
            .map(drop)
    }

    fn ensure_material(
        &mut self,
        context: &Rc<Context>,
        material: &Material,
        shader: &Option<Arc<Shader>>,
    ) -> Result<()> {
        let sampled = material
            .uniforms
            .iter()
            .flat_map(|uniforms| &uniforms.textures)
            .map(|(_, texture)| texture);
        for texture in sampled.chain(material.erosion.as_ref().map(|erosion| &erosion.texture)) {
            self.ensure(context, texture, Encoding::Raw, false)?;
        }
        let Some(shader) = shader.as_ref().filter(|shader| !shader.curves.is_empty()) else {
            return Ok(());
        };
        let upload = || {
            let (width, texels) = shader.curve_table().unwrap_or_default();
            let size = (width, shader.curves.len() as u32);
            let numbers = texels.into_flattened();
            let image = RawImage2d::<f32>::from_raw_rgba(numbers, size);
            let format = UncompressedFloatFormat::F32F32F32F32;
            allocate::texture(context, "curve", size, || {
                Texture2d::with_format(context, image, format, MipmapsOption::NoMipmap)
            })
        };
        self.curves.ensure(shader.id, shader, upload).map(drop)
    }

    pub fn curves(&self, shader: &Shader) -> Option<UniformValue<'_>> {
        (!shader.curves.is_empty())
            .then(|| UniformValue::Texture2d(self.curves.get(shader.id), Some(unfiltered())))
    }

    /// Of the whole picture. It wraps in the `usual` way unless it says otherwise.
    pub fn sampler(&self, texture: &Texture, encoding: Encoding, usual: Wrap) -> UniformValue<'_> {
        self.read(key(texture, encoding, false), texture.sampling, usual)
    }

    /// Likewise, but a flipbook's cells are kept apart.
    pub fn by_cell(&self, texture: &Texture, encoding: Encoding, usual: Wrap) -> UniformValue<'_> {
        self.read(key(texture, encoding, true), texture.sampling, usual)
    }

    fn read(&self, key: u64, sampling: Sampling, usual: Wrap) -> UniformValue<'_> {
        let [across, up] = sampling.wraps(usual).map(|wrap| match wrap {
            Wrap::Repeat => SamplerWrapFunction::Repeat,
            Wrap::Clamp => SamplerWrapFunction::Clamp,
            Wrap::Mirror => SamplerWrapFunction::Mirror,
        });
        let (minify_filter, magnify_filter) = match sampling.filter {
            Filter::Linear if sampling.skips_mipmaps => {
                (MinifySamplerFilter::Linear, MagnifySamplerFilter::Linear)
            }
            Filter::Nearest if sampling.skips_mipmaps => {
                (MinifySamplerFilter::Nearest, MagnifySamplerFilter::Nearest)
            }
            Filter::Linear => {
                (MinifySamplerFilter::LinearMipmapNearest, MagnifySamplerFilter::Linear)
            }
            Filter::Nearest => {
                (MinifySamplerFilter::NearestMipmapNearest, MagnifySamplerFilter::Nearest)
            }
        };
        let behavior = Some(SamplerBehavior {
            wrap_function: (across, up, across),
            minify_filter,
            magnify_filter,
            ..SamplerBehavior::default()
        });
        match self.copies.get(key) {
            Upload::Plain(copy) => UniformValue::Texture2d(copy, behavior),
            Upload::Srgb(copy) => UniformValue::SrgbTexture2d(copy, behavior),
        }
    }
}

/// Equal for textures that sprites can share. The same pixels can be cut up and read in many ways.
pub fn sprite_key(texture: &Texture) -> u64 {
    let atlas = Atlas::of(texture);
    let is_plain = !atlas.is_flipbook() && texture.sampling == Sampling::default();
    if is_plain {
        texture.id
    } else {
        FxBuildHasher.hash_one((texture.id, atlas, texture.sampling))
    }
}

/// Bottom row first, as OpenGL has it.
fn prepared(texture: &Texture, encoding: Encoding) -> Result<Vec<u8>> {
    /// By alpha and then by channel: an sRGB value times alpha in linear light.
    static LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let times = |n: u32| {
            to_srgb(to_linear(Vec3::splat((n % 256) as f32 / 255.0)).x * (n / 256) as f32 / 255.0)
        };
        (0..1 << 16).map(|n| (times(n) * 255.0).round() as u8).collect()
    });
    let encoded = |&[r, g, b, a]: &[u8; 4]| {
        let scale = |channel: u8| match encoding {
            Encoding::Premultiplied => ((u16::from(channel) * u16::from(a) + 127) / 255) as u8,
            Encoding::Linear => LINEAR[usize::from(a) * 256 + usize::from(channel)],
            Encoding::Raw => channel,
        };
        [scale(r), scale(g), scale(b), a]
    };
    let mut bytes = allocate::pixels("texture", (texture.width, texture.height))?;
    for row in texture.pixels.chunks(texture.width as usize).rev() {
        bytes.extend(row.iter().flat_map(encoded));
    }
    Ok(bytes)
}

fn upload(
    context: &Rc<Context>,
    texture: &Texture,
    encoding: Encoding,
    by_cell: bool,
) -> Result<Upload> {
    // White is the same in both spaces, and plain bytes are the quicker to read in software.
    let is_white = || texture.pixels.iter().all(|pixel| pixel[..3] == [u8::MAX; 3]);
    let encoding =
        if encoding == Encoding::Linear && is_white() { Encoding::Premultiplied } else { encoding };
    let atlas = Atlas::of(texture);
    let mut level =
        Level { size: [texture.width, texture.height], bytes: prepared(texture, encoding)? };
    // glium's two kinds of texture share no trait.
    macro_rules! copy {
        ($kind:ident, $format:expr) => {
            if by_cell && atlas.is_flipbook() {
                let mipmaps = MipmapsOption::EmptyMipmapsMax(atlas.last_level());
                let copy = allocate::texture(context, "texture", atlas.size.into(), || {
                    $kind::empty_with_format(
                        context,
                        $format,
                        mipmaps,
                        atlas.size[0],
                        atlas.size[1],
                    )
                })?;
                for (number, mipmap) in
                    (0..).map_while(|number| Some((number, copy.mipmap(number)?)))
                {
                    let [width, height] = atlas.size_at(number);
                    if level.size != [width, height] {
                        level = atlas.shrink(
                            &level,
                            number,
                            allocate::pixels("texture", (width, height))?,
                        );
                    }
                    let data = level.bytes[..].into();
                    let format = ClientFormat::U8U8U8U8;
                    mipmap.write(
                        Rect { left: 0, bottom: 0, width, height },
                        RawImage2d::<u8> { data, width, height, format },
                    );
                }
                copy
            } else {
                let size = level.size.into();
                let mipmaps = MipmapsOption::AutoGeneratedMipmaps;
                let image = RawImage2d::from_raw_rgba(level.bytes, size);
                allocate::texture(context, "texture", size, || {
                    $kind::with_format(context, image, $format, mipmaps)
                })?
            }
        };
    }
    Ok(match encoding {
        Encoding::Linear => Upload::Srgb(copy!(SrgbTexture2d, SrgbFormat::U8U8U8U8)),
        _ => Upload::Plain(copy!(Texture2d, UncompressedFloatFormat::U8U8U8U8)),
    })
}
