//! What is kept on the GPU from frame to frame.

use std::rc::Rc;
use std::sync::{Arc, Weak};

use glium::backend::Context;
use glium::texture::{
    ClientFormat, MipmapsOption, RawImage2d, SrgbFormat, SrgbTexture2d, UncompressedFloatFormat,
};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue,
};
use glium::{Rect, Texture2d};
use rustc_hash::FxHashMap;

use super::{Result, allocate};
use crate::frame::{Filter, Frame, Material, Shader, Texture, Wrap};
use crate::plan::{Encoding, Picture};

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

impl Textures {
    pub fn prepare(&mut self, context: &Rc<Context>, frame: &Frame, is_linear: bool) -> Result<()> {
        let encoding = |is_shaded| Encoding::of(is_linear, is_shaded);
        for batch in &frame.meshes {
            for (index, part) in batch.mesh.parts.iter().enumerate() {
                let is_shaded =
                    batch.materials.get(index).is_some_and(|material| material.shader.is_some());
                batch.texture_of(part).map_or(Ok(()), |texture| {
                    self.ensure(
                        context,
                        Picture::of_color(texture, encoding(is_shaded), Wrap::Repeat),
                    )
                })?;
            }
            batch.materials.iter().try_for_each(|material| {
                self.ensure_material(context, material, &material.shader)
            })?;
        }
        for look in &frame.looks {
            let encoding = encoding(look.material.shader.is_some());
            self.ensure(context, Picture::of_color(&look.texture, encoding, Wrap::Clamp))?;
            self.ensure_material(context, &look.material, &look.material.shader)?;
        }
        self.copies.sweep();
        self.curves.sweep();
        Ok(())
    }

    fn ensure(&mut self, context: &Rc<Context>, picture: Picture) -> Result<()> {
        self.copies.ensure(picture.key(), picture.texture, || upload(context, picture)).map(drop)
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
            self.ensure(context, Picture::raw(texture))?;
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

    pub fn curves(&self, shader: &Shader) -> UniformValue<'_> {
        UniformValue::Texture2d(self.curves.get(shader.id), Some(unfiltered()))
    }

    pub fn sampler(&self, picture: Picture) -> UniformValue<'_> {
        let sampling = picture.texture.sampling;
        let [across, up] = picture.wraps().map(|wrap| match wrap {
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
        match self.copies.get(picture.key()) {
            Upload::Plain(copy) => UniformValue::Texture2d(copy, behavior),
            Upload::Srgb(copy) => UniformValue::SrgbTexture2d(copy, behavior),
        }
    }
}

fn upload(context: &Rc<Context>, picture: Picture) -> Result<Upload> {
    let Picture { texture, encoding, .. } = picture;
    // White is the same in both spaces, and plain bytes are the quicker to read in software.
    let is_white = || texture.pixels.iter().all(|pixel| pixel[..3] == [u8::MAX; 3]);
    let encoding =
        if encoding == Encoding::Linear && is_white() { Encoding::Premultiplied } else { encoding };
    let bytes = allocate::pixels("texture", (texture.width, texture.height))?;
    let mut level = Picture { encoding, ..picture }.encoded(bytes);
    // glium's two kinds of texture share no trait.
    macro_rules! copy {
        ($kind:ident, $format:expr) => {
            if let Some(atlas) = picture.atlas() {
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
