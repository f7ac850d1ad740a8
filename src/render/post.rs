//! A finished picture: the frame in floating point, then bloom, tone mapping and the background.

use glium::backend::Facade;
use glium::framebuffer::{DepthRenderBuffer, SimpleFrameBuffer};
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{DepthFormat, MipmapsOption, RawImage2d, UncompressedFloatFormat};
use glium::uniforms::{
    MagnifySamplerFilter, MinifySamplerFilter, Sampler, SamplerWrapFunction, Uniforms,
};
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, Program, Surface, Texture2d, uniform};
use rustc_hash::FxHashMap;

use super::{RenderError, Renderer, Result, driver, parameters, program};
use crate::frame::{Blend, Frame, Stage, View};

/// Bloom is blurred down to about this many rows, so that it looks alike at any size.
const SMALLEST_LEVEL: u32 = 8;

struct Targets {
    scene: Texture2d,
    depth: DepthRenderBuffer,
    /// Each half the size of the one before.
    levels: Vec<Texture2d>,
    /// The finished glow. It is sampled for every pixel, which is far quicker in eight bits.
    glow: Texture2d,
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
            renderer,
        })
    }

    fn texture(
        &self,
        format: UncompressedFloatFormat,
        width: u32,
        height: u32,
    ) -> Result<Texture2d> {
        let too_large =
            |_| RenderError::Driver(format!("it cannot make a picture of {width}x{height}"));
        Texture2d::empty_with_format(
            &self.renderer.context,
            format,
            MipmapsOption::NoMipmap,
            width,
            height,
        )
        .map_err(too_large)
    }

    fn targets(&self, width: u32, height: u32) -> Result<Targets> {
        let float = |shift: u32| {
            self.texture(
                UncompressedFloatFormat::F16F16F16F16,
                (width >> shift).max(1),
                (height >> shift).max(1),
            )
        };
        // A large picture starts its bloom at a quarter of its size, which costs a quarter as much.
        let first = if height >= 600 { 2 } else { 1 };
        let shifts =
            (first..).take_while(|shift| *shift == first || height >> shift >= SMALLEST_LEVEL);
        Ok(Targets {
            scene: float(0)?,
            glow: self.texture(
                UncompressedFloatFormat::U8U8U8U8,
                (width >> first).max(1),
                (height >> first).max(1),
            )?,
            depth: DepthRenderBuffer::new(&self.renderer.context, DepthFormat::I24, width, height)
                .map_err(driver)?,
            levels: shifts.map(float).collect::<Result<_>>()?,
        })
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
        let mut scene = SimpleFrameBuffer::with_depth_buffer(
            &self.renderer.context,
            &targets.scene,
            &targets.depth,
        )
        .map_err(driver)?;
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
        let picture = self.texture(UncompressedFloatFormat::U8U8U8U8, width, height)?;
        self.present(&mut picture.as_surface(), frame, view, transparent)?;
        let image: RawImage2d<u8> = picture.read();
        Ok(image.data.chunks(4 * width as usize).rev().collect::<Vec<_>>().concat())
    }
}
