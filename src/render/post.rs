//! A finished picture: the frame in floating point, then bloom, tone mapping and the background.

use std::rc::Rc;

use glam::{Vec3, Vec4};
use glium::backend::{Context, Facade};
use glium::framebuffer::{DepthRenderBuffer, RenderBuffer, SimpleFrameBuffer};
use glium::texture::{DepthFormat, DepthTexture2d, RawImage2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, MinifySamplerFilter, Sampler, SamplerWrapFunction};
use glium::{CapabilitiesSource, DrawParameters, Program, Rect, Surface, Texture2d, uniform};
use rustc_hash::FxHashMap;

use super::error::driver;
use super::inputs::{RenderOptions, blending};
use super::programs::{cover, program};
use super::renderer::Renderer;
use super::{Result, allocate};
use crate::frame::light::to_linear;
use crate::frame::{Blend, Frame, SpriteKind, Stage, ToneMap, View};
use crate::plan::glsl::{COLOR, COVER};

/// Bloom is blurred down to about this many rows, so that it looks alike at any size.
const SMALLEST_LEVEL: u32 = 8;
/// The rows of a picture that are read back at a time.
const BAND: u32 = 256;

struct PostTargets {
    scene: Texture2d,
    depth: DepthTexture2d,
    /// What is drawn into first, for antialiasing, with the samples that were asked for.
    multisampled: Option<(u32, RenderBuffer, DepthRenderBuffer)>,
    /// Each half the size of the one before.
    levels: Vec<Texture2d>,
    /// The finished glow. It is sampled for every pixel, which is far quicker in eight bits.
    glow: Texture2d,
}

impl PostTargets {
    fn framebuffer(&self, context: &Rc<Context>) -> Result<SimpleFrameBuffer<'_>> {
        SimpleFrameBuffer::with_depth_buffer(context, &self.scene, &self.depth).map_err(driver)
    }

    /// Keeps as many samples as the driver allows, up to those that are `wanted`.
    fn set_samples(&mut self, context: &Rc<Context>, wanted: u32) -> Result<()> {
        self.multisampled.take_if(|(samples, ..)| *samples != wanted);
        let format = UncompressedFloatFormat::F16F16F16F16;
        let (width, height) = self.scene.dimensions();
        let allowed = context
            .get_capabilities()
            .internal_formats_renderbuffers
            .get(&format.to_texture_format())
            .and_then(|about| about.multisamples.clone());
        // A driver that cannot say has four.
        let allowed = allowed
            .unwrap_or(vec![4])
            .into_iter()
            .map(i32::unsigned_abs)
            .filter(|samples| *samples > 1);
        let samples = allowed.clone().filter(|samples| *samples <= wanted).max().or(allowed.min());
        if let Some(samples) = samples.filter(|_| wanted > 1 && self.multisampled.is_none()) {
            let color = RenderBuffer::new_multisample(context, format, width, height, samples)
                .map_err(driver)?;
            let depth = DepthRenderBuffer::new_multisample(
                context,
                DepthFormat::I24,
                width,
                height,
                samples,
            )
            .map_err(driver)?;
            // They have no format to ask for, so a pixel is sent through them.
            let mut buffer =
                SimpleFrameBuffer::with_depth_buffer(context, &color, &depth).map_err(driver)?;
            allocate::check_complete::<(f32, f32, f32, f32)>(context, &self.scene, |corner| {
                self.scene.as_surface().clear(
                    Some(corner),
                    Some((0.0, 0.0, 0.0, 0.0)),
                    false,
                    None,
                    None,
                );
                allocate::whiten(&mut buffer, corner);
                buffer.fill(&self.scene.as_surface(), MagnifySamplerFilter::Nearest);
            })?;
            drop(buffer);
            self.multisampled = Some((wanted, color, depth));
        }
        Ok(())
    }
}

/// What is behind the effect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// Its `ClearColor`.
    #[default]
    Own,
    /// Straight alpha, for a viewer that blends sRGB values.
    Transparent,
    /// Straight alpha, for a compositor that blends in linear light.
    LinearAlpha,
    /// Squares of two greys, as a game would show the transparent picture.
    Squares([f32; 2]),
}

/// Draws finished pictures, as `dps-run` does: with the background, bloom and tone mapping of a
/// frame's stage.
pub struct Presenter {
    /// As in [`RenderOptions`], for the views that it is given.
    pub reversed_depth: bool,
    /// Likewise.
    pub zero_to_one_depth: bool,
    renderer: Renderer,
    /// The passes of `post.frag`, by the switches that they were compiled with.
    programs: FxHashMap<String, Rc<Program>>,
    targets: Option<PostTargets>,
    /// What [`Self::capture`] last drew into.
    picture: Option<Texture2d>,
    #[cfg(feature = "cli")]
    floats: Option<super::floats::FloatReader>,
}

fn smooth(texture: &Texture2d) -> Sampler<'_, Texture2d> {
    let sampler = texture.sampled().wrap_function(SamplerWrapFunction::Clamp);
    sampler.minify_filter(MinifySamplerFilter::Linear).magnify_filter(MagnifySamplerFilter::Linear)
}

impl Presenter {
    /// For a context that has OpenGL 3.3 or WebGL 2.
    pub fn new(facade: &impl Facade) -> Result<Self> {
        Ok(Self {
            reversed_depth: false,
            zero_to_one_depth: false,
            renderer: Renderer::new(facade)?,
            programs: FxHashMap::default(),
            #[cfg(feature = "cli")]
            floats: None,
            targets: None,
            picture: None,
        })
    }

    /// The renderer that it draws with, for a frame that needs no finishing.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// `post.frag`, with those of the switches that are on.
    fn pass(&mut self, switches: &[(&str, bool)]) -> Result<Rc<Program>> {
        let defines: String = switches
            .iter()
            .filter(|(_, on)| *on)
            .map(|(name, _)| format!("#define {name}\n"))
            .collect();
        if let Some(known) = self.programs.get(&defines) {
            return Ok(known.clone());
        }
        let source = format!("{defines}{}{}", COLOR, include_str!("shaders/post.frag"));
        let program = program(&self.renderer.context, COVER, &source).map_err(driver)?;
        Ok(self.programs.entry(defines).or_insert(program.into()).clone())
    }

    fn targets(&self, width: u32, height: u32) -> Result<PostTargets> {
        let context = &self.renderer.context;
        let shrunk = |format, shift: u32| {
            let size = ((width >> shift).max(1), (height >> shift).max(1));
            allocate::blank(
                context,
                if shift == 0 { "picture" } else { "bloom level" },
                format,
                size,
            )
        };
        let float = |shift| shrunk(UncompressedFloatFormat::F16F16F16F16, shift);
        // A large picture starts its bloom at a quarter of its size, which costs a quarter as much.
        let first = if height >= 600 { 2 } else { 1 };
        let shifts =
            (first..).take_while(|shift| *shift == first || height >> shift >= SMALLEST_LEVEL);
        let targets = PostTargets {
            scene: float(0)?,
            multisampled: None,
            depth: allocate::depth(context, (width, height))?,
            glow: shrunk(UncompressedFloatFormat::U8U8U8U8, first)?,
            levels: shifts.map(float).collect::<Result<_>>()?,
        };
        allocate::check_complete::<(f32, f32, f32, f32)>(context, &targets.scene, |corner| {
            targets
                .framebuffer(context)
                .iter_mut()
                .for_each(|buffer| allocate::whiten(buffer, corner))
        })?;
        Ok(targets)
    }

    /// Fills an area of the target.
    pub fn present(
        &mut self,
        target: &mut impl Surface,
        area: Rect,
        frame: &Frame,
        view: &View,
        background: Background,
    ) -> Result<()> {
        self.finish(target, area, (frame, view), background, false)
    }

    /// If it `is_raw`, the target gets premultiplied linear light, with no tone map.
    fn finish(
        &mut self,
        target: &mut impl Surface,
        area: Rect,
        (frame, view): (&Frame, &View),
        background: Background,
        is_raw: bool,
    ) -> Result<()> {
        let Rect { width, height, .. } = area;
        let transparent = background != Background::Own;
        let squares = if let Background::Squares(greys) = background { Some(greys) } else { None };
        if width == 0 || height == 0 {
            return Ok(());
        }
        allocate::check_viewport(&self.renderer.context, (width, height))?;
        let kept =
            self.targets.take().filter(|targets| targets.scene.dimensions() == (width, height));
        let mut targets = kept.map_or_else(|| self.targets(width, height), Ok)?;
        let Stage { clear_color, bloom_strength, tone_map, exposure, linear, samples, .. } =
            frame.stage;
        targets.set_samples(&self.renderer.context, samples)?;
        // Otherwise the background is put behind the finished picture, where tone mapping leaves it
        // alone.
        let is_in_scene = !transparent && (linear || frame.changes_background());
        let backdrop =
            is_in_scene.then(|| if linear { to_linear(clear_color) } else { clear_color });
        let drawn = self.paint(&targets, frame, view, backdrop);
        if bloom_strength > 0.0 {
            self.bloom(&targets, &frame.stage, backdrop.unwrap_or_default())?;
        }
        let compose = self.pass(&[
            ("BLOOM", bloom_strength > 0.0),
            ("RAW", is_raw),
            ("EXTRA", self.renderer.extra.is_some()),
            ("EASED", tone_map == ToneMap::Eased),
            ("FILMIC", tone_map == ToneMap::Filmic),
            ("EXPOSED", exposure != 0.0),
            ("LINEAR", linear),
            ("TRANSPARENT", transparent),
            ("LINEAR_ALPHA", background == Background::LinearAlpha),
            ("SQUARES", squares.is_some()),
            ("BACKDROP", is_in_scene),
        ])?;
        let uniforms = uniform! { source: smooth(&targets.scene), bloom: smooth(&targets.glow), background: clear_color.to_array(), weight: libm::exp2f(exposure), greys: squares.unwrap_or_default() };
        cover(
            target,
            &compose,
            &uniforms,
            &DrawParameters { viewport: Some(area), ..DrawParameters::default() },
        )
        .map_err(driver)?;
        self.targets = Some(targets);
        drawn
    }

    fn paint(
        &mut self,
        targets: &PostTargets,
        frame: &Frame,
        view: &View,
        backdrop: Option<Vec3>,
    ) -> Result<()> {
        let context = self.renderer.context.clone();
        let mut scene = match &targets.multisampled {
            Some((_, color, depth)) => {
                SimpleFrameBuffer::with_depth_buffer(&context, color, depth).map_err(driver)?
            }
            None => targets.framebuffer(&context)?,
        };
        // With no solids nothing writes depth, and testing it would be wasted.
        let has_solids = !frame.meshes.is_empty()
            || frame.looks.iter().any(|look| look.material.switches.writes_depth == Some(true))
            || frame.looks.iter().any(|look| look.kind == SpriteKind::Surface);
        scene.clear(
            None,
            Some(backdrop.map_or(Vec4::ZERO, |color| color.extend(1.0)).into()),
            false,
            has_solids.then_some(f32::from(!self.reversed_depth)),
            None,
        );
        let options = RenderOptions {
            linear: frame.stage.linear,

            reversed_depth: self.reversed_depth,
            zero_to_one_depth: self.zero_to_one_depth,
            ..RenderOptions::default()
        };
        self.renderer.backdrop = backdrop.unwrap_or_default();
        let drawn =
            self.renderer.draw_scene(&mut scene, frame, view, &options, has_solids, &mut |_, _| ());
        if targets.multisampled.is_some() {
            scene.fill(&targets.scene.as_surface(), MagnifySamplerFilter::Nearest);
        }
        drawn.map(drop)
    }

    /// Draws the glow of what is above the `backdrop`.
    fn bloom(&mut self, targets: &PostTargets, stage: &Stage, backdrop: Vec3) -> Result<()> {
        let levels = &targets.levels;
        let replace = DrawParameters::default();
        let first = &levels[0];
        let is_halved = targets.scene.dimensions() == (2 * first.width(), 2 * first.height());
        let pick = self.pass(&[("PICK", true), ("HALVED", is_halved)])?;
        let blur = self.pass(&[("BLUR", true)])?;
        let finish = self.pass(&[("FINISH", true), ("LINEAR", stage.linear)])?;
        let spread = |texture: &Texture2d, pixels: f32| {
            [pixels / texture.width() as f32, pixels / texture.height() as f32]
        };
        let uniforms = uniform! { source: smooth(&targets.scene), spread: spread(first, 0.25), background: backdrop.to_array() };
        cover(&mut first.as_surface(), &pick, &uniforms, &replace).map_err(driver)?;
        for [large, small] in levels.array_windows() {
            let uniforms =
                uniform! { source: smooth(large), spread: spread(large, 1.0), weight: 1.0_f32 };
            cover(&mut small.as_surface(), &blur, &uniforms, &replace).map_err(driver)?;
        }
        // Each level counts this much of the next sharper one, so the radius shifts light outward.
        let weight = 1.7 * stage.bloom_radius / (1.0 + stage.bloom_radius);
        for [large, small] in levels[1..].array_windows().rev() {
            let uniforms =
                uniform! { source: smooth(small), spread: spread(small, 0.6), weight: weight };
            cover(
                &mut large.as_surface(),
                &blur,
                &uniforms,
                &DrawParameters { blend: blending(Blend::Additive), ..DrawParameters::default() },
            )
            .map_err(driver)?;
        }
        // Dividing by all the weights keeps the light constant.
        let total = levels.iter().fold(0.0, |total, _| 1.0 + weight * total);
        let (second, weight) = levels.get(1).map_or((first, 0.0), |second| (second, weight));
        let uniforms = uniform! { bloom: smooth(first), source: smooth(second), spread: spread(second, 0.6), weight: weight, strength: stage.bloom_strength / total };
        cover(&mut targets.glow.as_surface(), &finish, &uniforms, &replace).map_err(driver)
    }

    /// Premultiplied linear light or else an `extra`, row by row from the top.
    #[cfg(feature = "cli")]
    pub(crate) fn capture_floats(
        &mut self,
        frame: &Frame,
        view: &View,
        (width, height): (u32, u32),
        transparent: bool,
        extra: Option<super::Extra>,
    ) -> Result<Vec<Vec4>> {
        let context = self.renderer.context.clone();
        let picture = allocate::blank(
            &context,
            "picture",
            UncompressedFloatFormat::F16F16F16F16,
            (width, height),
        )?;
        let area = Rect { left: 0, bottom: 0, width, height };
        let background = if transparent { Background::Transparent } else { Background::Own };
        self.renderer.extra = extra;
        let finished =
            self.finish(&mut picture.as_surface(), area, (frame, view), background, true);
        self.renderer.extra = None;
        finished?;
        let reader =
            self.floats.take().map_or_else(|| super::floats::FloatReader::new(&context), Ok)?;
        self.floats.insert(reader).read(&context, &picture)
    }

    /// The picture as RGBA, row by row from the top.
    pub fn capture(
        &mut self,
        frame: &Frame,
        view: &View,
        (width, height): (u32, u32),
        background: Background,
    ) -> Result<Vec<u8>> {
        let context = self.renderer.context.clone();
        let size = (width, height);
        let fresh = || {
            let picture =
                allocate::blank(&context, "picture", UncompressedFloatFormat::U8U8U8U8, size)?;
            allocate::check_complete::<(u8, u8, u8, u8)>(&context, &picture, |corner| {
                allocate::whiten(&mut picture.as_surface(), corner)
            })?;
            Ok(picture)
        };
        let picture =
            self.picture.take().filter(|kept| kept.dimensions() == size).map_or_else(fresh, Ok)?;
        self.present(
            &mut picture.as_surface(),
            Rect { left: 0, bottom: 0, width, height },
            frame,
            view,
            background,
        )?;

        // In bands, so that the picture is in memory only once.
        let mut bytes = allocate::pixels("picture", size)?;
        let image = picture.main_level().first_layer().into_image(None);
        for (image, bottom) in image.iter().cycle().zip((0..height).step_by(BAND as usize).rev()) {
            let band = Rect { left: 0, bottom, width, height: BAND.min(height - bottom) };
            let rows = image.raw_read::<RawImage2d<u8>, (u8, u8, u8, u8)>(&band).data;
            rows.chunks(4 * width as usize).rev().for_each(|row| bytes.extend(row));
        }
        self.picture = Some(picture);
        Ok(bytes)
    }
}
