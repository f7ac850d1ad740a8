//! One frame, pass by pass.

use std::rc::Rc;

use glam::Vec3;
use glium::backend::{Context, Facade};
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::DepthTexture2d;
use glium::{Api, Rect, Surface, Version};

use super::cache::Textures;
use super::distortion::Distortion;
use super::error::driver;
use super::inputs::{Extra, PassInputs, RenderOptions};
use super::lights::Lights;
use super::liquids::Liquid;
use super::meshes::MeshPass;
use super::painter::{Painter, shadow_scene};
use super::programs::GlPrograms;
use super::quads::QuadPass;
use super::shadows::Shadows;
use super::volumes::VolumePass;
use super::{RenderError, Result, allocate};
use crate::frame::pieces::Pieces;
use crate::frame::{Frame, Material, SpriteKind, View};
use crate::plan::batches::Batches;
use crate::plan::gases;
use crate::plan::passes::{self, Pass, PassPhase};

/// Draws frames into a glium target. It keeps their textures, meshes and shaders on the GPU for as
/// long as they are in use.
pub struct Renderer {
    /// The background, where the target is our own and holds it.
    pub(super) backdrop: Vec3,
    pub(super) extra: Option<Extra>,
    pub(super) context: Rc<Context>,
    textures: Textures,
    lights: Lights,
    batches: Batches,
    painter: Painter,
    /// The depth of the frame's solids, for what is soft or distorts. The target's own cannot be
    /// read.
    solid_depth: Option<DepthTexture2d>,
    distortion: Option<Distortion>,
    liquid: Option<Liquid>,
    shadows: Shadows,
}

impl Renderer {
    /// For the given context.
    pub fn new(facade: &impl Facade) -> Result<Self> {
        let context = facade.get_context().clone();
        let Version(api, major, minor) = *context.get_opengl_version();
        let least = if api == Api::Gl { (3, 3) } else { (3, 0) };
        if (major, minor) < least {
            return Err(RenderError::Version(context.get_opengl_version_string().into()));
        }
        let painter = Painter {
            quads: QuadPass::new(&context)?,
            meshes: MeshPass::default(),
            volumes: VolumePass::default(),
            programs: GlPrograms::default(),
        };
        Ok(Self {
            backdrop: Vec3::ZERO,
            extra: None,
            liquid: None,
            context,
            textures: Default::default(),
            lights: Default::default(),
            batches: Default::default(),
            painter,
            solid_depth: Default::default(),
            distortion: Default::default(),
            shadows: Shadows::default(),
        })
    }

    /// Draws over what the target holds, and behind what its depth buffer holds. Of the frame's
    /// [`stage`](Frame::stage) it takes only the order, the lighting, the shadows and the fog, and it writes sRGB values
    /// as they are. Returns the number of draw calls that it made.
    pub fn draw(&mut self, target: &mut impl Surface, frame: &Frame, view: &View) -> Result<usize> {
        self.draw_with(target, frame, view, &RenderOptions::default())
    }

    /// As [`Self::draw`], within a game's own pipeline.
    pub fn draw_with(
        &mut self,
        target: &mut impl Surface,
        frame: &Frame,
        view: &View,
        options: &RenderOptions,
    ) -> Result<usize> {
        self.draw_among(target, frame, view, options, |_, _| ())
    }

    /// As [`Self::draw_with`], with the game's own translucent things sorted among the frame's. It calls
    /// `draw_marked` with the number of each [marker](Frame::add_marker), when it is time to draw that.
    pub fn draw_among<S: Surface>(
        &mut self,
        target: &mut S,
        frame: &Frame,
        view: &View,
        options: &RenderOptions,
        mut draw_marked: impl FnMut(&mut S, usize),
    ) -> Result<usize> {
        let test_depth = target.has_depth_buffer();
        self.draw_scene(target, frame, view, options, test_depth, &mut draw_marked)
    }

    /// All that [`Self::draw`] does before it draws. Benchmarks time it.
    #[doc(hidden)]
    pub fn upload(&mut self, frame: &Frame, view: &View, height: u32) -> Result<()> {
        self.prepare(frame, view, height, false)
    }

    fn prepare(&mut self, frame: &Frame, view: &View, height: u32, is_linear: bool) -> Result<()> {
        self.textures.prepare(&self.context, frame, is_linear)?;
        self.lights.upload(&self.context, frame, view, is_linear)?;
        self.painter.meshes.prepare(&self.context, frame)?;
        self.painter.volumes.prepare(&self.context, frame, view, is_linear)?;
        self.painter.quads.upload(&self.context, &mut self.batches, frame, view, height as f32)
    }

    pub(super) fn draw_scene<S: Surface>(
        &mut self,
        target: &mut S,
        frame: &Frame,
        view: &View,
        options: &RenderOptions,
        test_depth: bool,
        draw_marked: &mut dyn FnMut(&mut S, usize),
    ) -> Result<usize> {
        let size = target.get_dimensions();
        let viewport =
            options.viewport.unwrap_or(Rect { left: 0, bottom: 0, width: size.0, height: size.1 });
        if [size.0, size.1, viewport.width, viewport.height].contains(&0) {
            return Ok(0);
        }
        allocate::check_viewport(&self.context, (viewport.width, viewport.height))?;
        self.prepare(frame, view, viewport.height, options.linear)?;
        let Self { context, textures, lights, batches, painter, shadows, .. } = self;
        let mut inputs = PassInputs {
            context,
            frame,
            view,
            options,
            textures,
            lights,
            viewport,
            test_depth,
            images: &batches.images,
            solid_depth: None,
            is_depth_fine: false,
            backdrop: self.backdrop,
            fog: None,
            shadows: None,
            casting: None,
            extra: self.extra,
        };
        let pieces = Pieces::of(frame, view);
        let mut calls = 0;
        let solids = Pass::Meshes(&pieces.opaque);
        let passes = passes::list(
            frame,
            view,
            batches,
            &pieces,
            gases::slabs(&painter.volumes.seen, frame, view),
        );

        let distorts = passes.iter().any(|((_, phase), _)| *phase == PassPhase::Distortion);
        if let Some(direction) = frame.stage.shadow_direction()
            && shadows.prepare(
                context,
                view,
                &shadow_scene(frame, direction, &pieces, batches, painter.volumes.bounds()),
            )?
        {
            calls += painter.draw_shadows(shadows, &inputs, &pieces, &passes)?;
            inputs.shadows = Some(shadows);
        }

        let is_soft = !painter.volumes.is_empty()
            || frame.looks.iter().any(|look| {
                look.material.is_soft() || look.is_decal() || look.kind == SpriteKind::Surface
            })
            || frame.meshes.iter().flat_map(|batch| &batch.materials).any(Material::is_soft);
        let needs_depth = !pieces.opaque.is_empty() && (is_soft || distorts);
        let can_be_fine = 2 * size.0.max(size.1) <= allocate::longest_side(context);
        let scale = if frame.stage.samples > 1 && can_be_fine { 2 } else { 1 };
        let depth_size = (scale * size.0, scale * size.1);
        self.solid_depth.take_if(|depth| depth.dimensions() != depth_size);
        self.distortion.take_if(|distortion| distortion.shifts.dimensions() != size);
        self.liquid.take_if(|liquid| liquid.size() != size);
        if needs_depth {
            let depth =
                self.solid_depth.take().map_or_else(|| allocate::depth(context, depth_size), Ok)?;
            let depth = &*self.solid_depth.insert(depth);
            let mut buffer = SimpleFrameBuffer::depth_only(context, depth).map_err(driver)?;
            buffer.clear_depth(f32::from(!options.reversed_depth));
            let [left, bottom, width, height] =
                [viewport.left, viewport.bottom, viewport.width, viewport.height]
                    .map(|n| scale * n);
            let viewport = Rect { left, bottom, width, height };
            calls += painter.draw(
                &mut buffer,
                &PassInputs {
                    test_depth: true,
                    viewport,
                    lights: &Lights::default(),
                    shadows: None,
                    ..inputs
                },
                &solids,
            )?;
            inputs.solid_depth = Some(depth);
            inputs.is_depth_fine = scale > 1;
        }

        inputs.fog = frame.stage.fog;
        calls += painter.draw(target, &inputs, &solids)?;
        for section in passes.chunk_by(|(a, _), (b, _)| a == b) {
            if section[0].0.1 == PassPhase::Surface {
                let liquid = self.liquid.take().map_or_else(|| Liquid::new(context, size), Ok)?;
                let liquid = self.liquid.insert(liquid);
                let bounds = batches.bounds(frame, |look| look.kind == SpriteKind::Surface);
                for (_, pass) in section.iter().filter(|_| !bounds.is_empty()) {
                    let Pass::Quads(run) = pass else { continue };
                    calls += painter.draw_liquid(
                        target,
                        &inputs,
                        (liquid, &mut self.distortion),
                        run,
                        bounds,
                    )?;
                }
                continue;
            }
            if section[0].0.1 != PassPhase::Distortion {
                for (_, pass) in section {
                    calls += painter.draw(target, &inputs, pass)?;
                    if let Pass::Marker(number) = pass {
                        draw_marked(target, *number);
                    }
                }
                continue;
            }
            if inputs.extra.is_some() {
                continue;
            }
            let distortion = Distortion::cleared(&mut self.distortion, context, size)?;
            let mut shifts = distortion.shifts.as_surface();
            for (_, pass) in section {
                calls +=
                    painter.draw(&mut shifts, &PassInputs { test_depth: false, ..inputs }, pass)?;
            }
            distortion.apply(target, &inputs)?;
            calls += 1;
        }
        painter.programs.finish().map(|()| calls)
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
