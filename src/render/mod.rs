//! Draws a [`Frame`] with OpenGL 3.3 core.
//!
//! `meshes` draws the solids. For sprites and ribbons, `batches` decides the order and the calls,
//! `records` describes their columns, and `quads` uploads each `table` and draws with one of the
//! `programs`. Textures stay in the `cache`, a flipbook's as an `atlas`. `post` adds bloom and tone
//! mapping. All memory is asked for through `allocate`.

mod allocate;
mod atlas;
mod batches;
mod cache;
mod meshes;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod post;
mod programs;
mod quads;
mod records;
mod table;

use std::error::Error as StdError;
use std::rc::Rc;

use glium::backend::{Context, Facade};
use glium::framebuffer::SimpleFrameBuffer;
use glium::program::ProgramCreationInput;
use glium::texture::DepthTexture2d;
use glium::uniforms::{UniformValue, Uniforms};
use glium::{
    Api, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Program,
    Surface, Version,
};

use self::batches::Batches;
use self::cache::Textures;
use self::meshes::{MeshPass, Piece, Pieces};
#[cfg(feature = "cli")]
pub use self::post::Presenter;
use self::quads::QuadPass;
use crate::frame::{Blend, Frame, View};

/// Why a frame could not be drawn as it should be.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The context is older than OpenGL 3.3.
    #[error("OpenGL 3.3 is needed, and this is {0}; update the graphics driver, or install Mesa")]
    Version(String),
    /// A script's shader does not compile. The frame was drawn without it.
    #[error("{0}")]
    Shader(String),
    /// The driver refused something, such as a texture that is too large for it.
    #[error("OpenGL failed: {0}")]
    Driver(String),
}

type Result<T> = std::result::Result<T, RenderError>;

fn driver(error: impl StdError) -> RenderError {
    RenderError::Driver(error.to_string())
}

/// Colours are written as they are, so the target's own sRGB encoding stays off.
fn program(
    context: &Rc<Context>,
    vertex_shader: &str,
    fragment_shader: &str,
) -> std::result::Result<Program, glium::ProgramCreationError> {
    let input = ProgramCreationInput::SourceCode {
        vertex_shader,
        fragment_shader,
        tessellation_control_shader: None,
        tessellation_evaluation_shader: None,
        geometry_shader: None,
        transform_feedback_varyings: None,
        outputs_srgb: true,
        uses_point_size: true,
    };
    Program::new(context, input)
}

/// For shaders that write premultiplied colour. `None` is opaque, and writes depth.
fn parameters(blend: Option<Blend>, test_depth: bool) -> DrawParameters<'static> {
    use LinearBlendingFactor::{One, OneMinusSourceAlpha, Zero};
    let add = |source, destination| BlendingFunction::Addition { source, destination };
    let (color, alpha) = match blend {
        None => (BlendingFunction::AlwaysReplace, BlendingFunction::AlwaysReplace),
        Some(Blend::Alpha) => (add(One, OneMinusSourceAlpha), add(One, OneMinusSourceAlpha)),
        Some(Blend::Additive) => (add(One, One), add(Zero, One)),
    };
    let depth =
        Depth { test: DepthTest::IfLessOrEqual, write: blend.is_none(), ..Depth::default() };
    DrawParameters {
        blend: glium::Blend { color, alpha, ..glium::Blend::default() },
        depth: if test_depth { depth } else { Depth::default() },
        ..DrawParameters::default()
    }
}

/// What the passes share while one frame is drawn.
struct PassInputs<'a> {
    context: &'a Rc<Context>,
    frame: &'a Frame,
    view: &'a View,
    textures: &'a Textures,
    /// The target's width and height.
    viewport: [f32; 2],
    test_depth: bool,
    /// For each texture of the sprites, a look that has it.
    images: &'a [usize],
    solid_depth: Option<&'a DepthTexture2d>,
}

/// Uniforms whose number is known only at run time.
struct Values<'a>(Vec<(&'static str, UniformValue<'a>)>);

impl<'a> Values<'a> {
    /// With those that every pass has.
    fn of(inputs: &PassInputs) -> Self {
        Self(vec![
            ("dps_view", UniformValue::Mat4(inputs.view.view.to_cols_array_2d())),
            ("dps_projection", UniformValue::Mat4(inputs.view.projection.to_cols_array_2d())),
            ("dps_viewport", UniformValue::Vec2(inputs.viewport)),
        ])
    }

    fn add(&mut self, name: &'static str, value: UniformValue<'a>) {
        self.0.push((name, value));
    }
}

impl Uniforms for Values<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.iter().for_each(|(name, value)| visit(name, *value));
    }
}

/// Draws frames into a glium target. It keeps their textures, meshes and shaders on the GPU for as
/// long as they are in use.
pub struct Renderer {
    context: Rc<Context>,
    textures: Textures,
    batches: Batches,
    quads: QuadPass,
    meshes: MeshPass,
    /// The depth of the frame's solids, for soft sprites. The target's own cannot be read.
    solid_depth: Option<DepthTexture2d>,
}

impl Renderer {
    /// Compiles its shaders in the given context.
    pub fn new(facade: &impl Facade) -> Result<Self> {
        let context = facade.get_context().clone();
        if !matches!(*context.get_opengl_version(), Version(Api::Gl, major, minor) if (major, minor) >= (3, 3))
        {
            return Err(RenderError::Version(context.get_opengl_version_string().into()));
        }
        let (quads, meshes) = (QuadPass::new(&context)?, MeshPass::new(&context)?);
        Ok(Self {
            context,
            textures: Textures::default(),
            batches: Batches::default(),
            quads,
            meshes,
            solid_depth: None,
        })
    }

    /// Draws over what the target holds, and behind what its depth buffer holds. It ignores the
    /// frame's [`stage`](Frame::stage), and writes sRGB values as they are. Returns the number of
    /// draw calls that it made.
    pub fn draw(&mut self, target: &mut impl Surface, frame: &Frame, view: &View) -> Result<usize> {
        let test_depth = target.has_depth_buffer();
        self.draw_scene(target, frame, view, test_depth)
    }

    /// All that [`Self::draw`] does before it draws. Benchmarks time it.
    #[doc(hidden)]
    pub fn upload(&mut self, frame: &Frame, view: &View, height: u32) -> Result<()> {
        self.textures.prepare(&self.context, frame)?;
        self.meshes.prepare(&self.context, frame)?;
        self.quads.upload(&self.context, &mut self.batches, frame, view, height as f32)
    }

    fn draw_scene(
        &mut self,
        target: &mut impl Surface,
        frame: &Frame,
        view: &View,
        test_depth: bool,
    ) -> Result<usize> {
        let (width, height) = target.get_dimensions();
        if width == 0 || height == 0 {
            return Ok(0);
        }
        allocate::check_viewport(&self.context, (width, height))?;
        self.upload(frame, view, height)?;
        let inputs = PassInputs {
            context: &self.context,
            frame,
            view,
            textures: &self.textures,
            viewport: [width as f32, height as f32],
            test_depth,
            images: &self.batches.images,
            solid_depth: None,
        };
        let (pieces, mut calls) = (Pieces::of(frame, view), 0);

        let is_soft =
            !pieces.opaque.is_empty() && frame.looks.iter().any(|look| look.softness > 0.0);
        self.solid_depth.take_if(|depth| !is_soft || depth.dimensions() != (width, height));
        if is_soft {
            let fresh = || allocate::depth(&self.context, (width, height));
            let depth = self.solid_depth.take().map_or_else(fresh, Ok)?;
            let mut buffer =
                SimpleFrameBuffer::depth_only(&self.context, &*self.solid_depth.insert(depth))
                    .map_err(driver)?;
            buffer.clear_depth(1.0);
            calls += self.meshes.draw(
                &mut buffer,
                &PassInputs { test_depth: true, ..inputs },
                &pieces.opaque,
                None,
            )?;
        }
        calls += self.meshes.draw(target, &inputs, &pieces.opaque, None)?;

        let (batches, depths, mut drawn) = (&self.batches, view.depths(), 0);
        let inputs = PassInputs { solid_depth: self.solid_depth.as_ref(), ..inputs };
        // Each run of meshes that has no quad within its depths goes in between the quads.
        let mut meshes = &pieces.translucent[..];
        while let Some(first) = meshes.first() {
            let quads_before =
                |piece: &Piece| batches.count_before(frame, depths, piece.rank.saturating_add(1));
            let until = quads_before(first);
            let run = meshes
                .split_off(..meshes.partition_point(|piece| quads_before(piece) <= until).max(1));
            calls += self.quads.draw(
                target,
                &inputs,
                batches.alpha_runs(frame, depths, drawn..until),
                Blend::Alpha,
            )?;
            calls +=
                self.meshes.draw(target, &inputs, run.unwrap_or_default(), Some(Blend::Alpha))?;
            drawn = until;
        }
        let rest = batches.alpha_runs(frame, depths, drawn..batches.sorted(frame).len());
        calls += self.quads.draw(target, &inputs, rest, Blend::Alpha)?;
        calls += self.meshes.draw(target, &inputs, &pieces.additive, Some(Blend::Additive))?;
        calls += self.quads.draw(target, &inputs, batches.additive_runs(frame), Blend::Additive)?;
        self.quads.finish().map(|()| calls)
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
