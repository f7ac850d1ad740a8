//! A finished picture: the frame in floating point, then bloom, tone mapping and the background.

use std::rc::Rc;

use glium::backend::{Context, Facade};
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{DepthTexture2d, RawImage2d, UncompressedFloatFormat};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, Sampler, SamplerWrapFunction, Uniforms,
};
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, Program, Rect, Surface, Texture2d, uniform};
use rustc_hash::FxHashMap;

use super::{Renderer, Result, allocate, driver, parameters, program};
use crate::frame::{Blend, Frame, Stage, View};

/// Bloom is blurred down to about this many rows, so that it looks alike at any size.
const SMALLEST_LEVEL: u32 = 8;
/// The rows of a picture that are read back at a time.
const BAND: u32 = 256;

struct Targets {
    scene: Texture2d,
    depth: DepthTexture2d,
    /// Each half the size of the one before.
    levels: Vec<Texture2d>,
    /// The finished glow. It is sampled for every pixel, which is far quicker in eight bits.
    glow: Texture2d,
}

impl Targets {
    fn framebuffer(&self, context: &Rc<Context>) -> Result<SimpleFrameBuffer<'_>> {
        SimpleFrameBuffer::with_depth_buffer(context, &self.scene, &self.depth).map_err(driver)
    }
}

pub struct Presenter {
    renderer: Renderer,
    /// The passes of `post.frag`.
    pick: Program,
    blur: Program,
    scale: Program,
    /// By the switches that they were compiled with.
    compose: FxHashMap<String, Program>,
    targets: Option<Targets>,
    /// What [`Self::capture`] last drew into.
    picture: Option<Texture2d>,
}

fn smooth(texture: &Texture2d) -> Sampler<'_, Texture2d> {
    let sampler = texture.sampled().wrap_function(SamplerWrapFunction::Clamp);
    sampler.minify_filter(MinifySamplerFilter::Linear).magnify_filter(MagnifySamplerFilter::Linear)
}

fn cover(
    target: &mut impl Surface,
    program: &Program,
    uniforms: &impl Uniforms,
    parameters: &DrawParameters,
) -> Result<()> {
    target
        .draw(
            EmptyVertexAttributes { len: 3 },
            NoIndices(PrimitiveType::TrianglesList),
            program,
            uniforms,
            parameters,
        )
        .map_err(driver)
}

/// Compiles `post.frag` with these switches, which have spaces between them.
fn pass(renderer: &Renderer, switches: &str) -> Result<Program> {
    let defines: String =
        switches.split_whitespace().map(|name| format!("#define {name}\n")).collect();
    let source = format!("#version 330 core\n{defines}{}", include_str!("shaders/post.frag"));
    program(&renderer.context, include_str!("shaders/post.vert"), &source).map_err(driver)
}

impl Presenter {
    pub fn new(facade: &impl Facade) -> Result<Self> {
        let renderer = Renderer::new(facade)?;
        let [pick, blur, scale] = ["PICK", "BLUR", "SCALE"].map(|name| pass(&renderer, name));
        Ok(Self {
            pick: pick?,
            blur: blur?,
            scale: scale?,
            compose: FxHashMap::default(),
            targets: None,
            picture: None,
            renderer,
        })
    }

    fn targets(&self, width: u32, height: u32) -> Result<Targets> {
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
        let targets = Targets {
            scene: float(0)?,
            depth: allocate::depth(context, (width, height))?,
            glow: shrunk(UncompressedFloatFormat::U8U8U8U8, first)?,
            levels: shifts.map(float).collect::<Result<_>>()?,
        };
        allocate::check_complete::<(f32, f32, f32, f32)>(
            context,
            &mut targets.framebuffer(context)?,
            &targets.scene,
        )?;
        Ok(targets)
    }

    /// Fills the target. A `transparent` picture has straight alpha in place of the background.
    pub fn present(
        &mut self,
        target: &mut impl Surface,
        frame: &Frame,
        view: &View,
        transparent: bool,
    ) -> Result<()> {
        let (width, height) = target.get_dimensions();
        if width == 0 || height == 0 {
            return Ok(());
        }
        allocate::check_viewport(&self.renderer.context, (width, height))?;
        let kept =
            self.targets.take().filter(|targets| targets.scene.dimensions() == (width, height));
        let targets = kept.map_or_else(|| self.targets(width, height), Ok)?;
        let drawn = self.paint(&targets, frame, view);
        let Stage { clear_color, bloom_strength, tone_map, .. } = frame.stage;
        if bloom_strength > 0.0 {
            let weight = bloom_strength * self.bloom(&targets, frame.stage.bloom_radius)?;
            let uniforms = uniform! { source: smooth(&targets.levels[0]), weight: weight };
            cover(
                &mut targets.glow.as_surface(),
                &self.scale,
                &uniforms,
                &DrawParameters::default(),
            )?;
        }
        let switches = [
            ("BLOOM ", bloom_strength > 0.0),
            ("TONE_MAP ", tone_map),
            ("TRANSPARENT", transparent),
        ];
        let switches: String =
            switches.into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
        let compose =
            self.compose.remove(&switches).map_or_else(|| pass(&self.renderer, &switches), Ok)?;
        let uniforms = uniform! { source: smooth(&targets.scene), bloom: smooth(&targets.glow), background: clear_color.to_array() };
        cover(
            target,
            self.compose.entry(switches).or_insert(compose),
            &uniforms,
            &DrawParameters::default(),
        )?;
        self.targets = Some(targets);
        drawn
    }

    fn paint(&mut self, targets: &Targets, frame: &Frame, view: &View) -> Result<()> {
        let mut scene = targets.framebuffer(&self.renderer.context)?;
        // With no solids nothing writes depth, and testing it would be wasted.
        let has_solids = !frame.meshes.is_empty();
        scene.clear(None, Some((0.0, 0.0, 0.0, 0.0)), false, has_solids.then_some(1.0), None);
        self.renderer.draw_scene(&mut scene, frame, view, has_solids).map(drop)
    }

    /// Leaves the glow in the first level, and returns the factor that keeps its light constant.
    fn bloom(&self, targets: &Targets, radius: f32) -> Result<f32> {
        let (levels, replace) = (&targets.levels, DrawParameters::default());
        let spread = |texture: &Texture2d, pixels: f32| {
            [pixels / texture.width() as f32, pixels / texture.height() as f32]
        };
        let uniforms =
            uniform! { source: smooth(&targets.scene), spread: spread(&levels[0], 0.25) };
        cover(&mut levels[0].as_surface(), &self.pick, &uniforms, &replace)?;
        for [large, small] in levels.array_windows() {
            let uniforms =
                uniform! { source: smooth(large), spread: spread(large, 1.0), weight: 1.0_f32 };
            cover(&mut small.as_surface(), &self.blur, &uniforms, &replace)?;
        }
        // Each level counts this much of the next sharper one, so the radius shifts light outward.
        let (weight, mut total) = (1.7 * radius / (1.0 + radius), 1.0);
        for [large, small] in levels.array_windows().rev() {
            let uniforms =
                uniform! { source: smooth(small), spread: spread(small, 0.6), weight: weight };
            cover(
                &mut large.as_surface(),
                &self.blur,
                &uniforms,
                &parameters(Some(Blend::Additive), false),
            )?;
            total = 1.0 + weight * total;
        }
        Ok(total.recip())
    }

    /// The picture as RGBA, row by row from the top.
    pub fn capture(
        &mut self,
        frame: &Frame,
        view: &View,
        (width, height): (u32, u32),
        transparent: bool,
    ) -> Result<Vec<u8>> {
        let (context, size) = (self.renderer.context.clone(), (width, height));
        let fresh = || {
            let picture =
                allocate::blank(&context, "picture", UncompressedFloatFormat::U8U8U8U8, size)?;
            allocate::check_complete::<(u8, u8, u8, u8)>(
                &context,
                &mut picture.as_surface(),
                &picture,
            )?;
            Ok(picture)
        };
        let picture =
            self.picture.take().filter(|kept| kept.dimensions() == size).map_or_else(fresh, Ok)?;
        self.present(&mut picture.as_surface(), frame, view, transparent)?;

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
