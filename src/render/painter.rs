//! Carries out passes: for the picture, for the depth of its solids, and for its shadows.

use glam::Vec3;
use glium::Surface;
use glium::framebuffer::SimpleFrameBuffer;

use super::distortion::Distortion;
use super::error::{Result, driver};
use super::inputs::{PassInputs, RenderOptions};
use super::lights::Lights;
use super::liquids::Liquid;
use super::meshes::MeshPass;
use super::programs::GlPrograms;
use super::quads::QuadPass;
use super::shadows::{ShadowScene, Shadows};
use super::volumes::VolumePass;
use crate::frame::pieces::Pieces;
use crate::frame::{Frame, Material, SpriteKind};
use crate::geometry::Bounds;
use crate::plan::batches::{Batches, Run};
use crate::plan::passes::{Pass, PassSection};
use crate::plan::recipe::LiquidStep;
use crate::plan::solids::bounds_of;

pub struct Painter {
    pub quads: QuadPass,
    pub meshes: MeshPass,
    pub volumes: VolumePass,
    pub programs: GlPrograms,
}

fn casts(material: &Material) -> bool {
    material.shadow > 0.0 && material.distortion == 0.0
}

pub fn shadow_scene(
    frame: &Frame,
    direction: Vec3,
    pieces: &Pieces,
    batches: &Batches,
    gases: Bounds,
) -> ShadowScene {
    let translucent = || pieces.sorted.iter().chain(&pieces.others);
    let lit = pieces.opaque.iter().chain(translucent()).filter(|piece| piece.is_lit());
    let mut receivers: Vec<_> = lit.filter_map(bounds_of).collect();
    receivers.dedup_by(|next, last| last.contains(*next));
    receivers.extend(
        [
            batches
                .bounds(frame, |look| look.material.lit > 0.0 || look.kind == SpriteKind::Surface),
            gases,
        ]
        .into_iter()
        .filter(|own| !own.is_empty()),
    );

    let solids = pieces.opaque.iter().filter_map(bounds_of).fold(Bounds::EMPTY, Bounds::union);
    let of_sprites = batches.bounds(frame, |look| casts(&look.material) && !look.is_decal());
    let smoke = translucent()
        .filter(|piece| casts(piece.material))
        .filter_map(bounds_of)
        .fold(of_sprites.union(gases), Bounds::union);
    ShadowScene { direction, receivers, solids, smoke }
}

impl Painter {
    /// Returns the number of calls.
    pub fn draw(
        &mut self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        pass: &Pass,
    ) -> Result<usize> {
        match pass {
            Pass::Meshes(pieces) => self.meshes.draw(target, inputs, &mut self.programs, pieces),
            Pass::Quads(run) => self.quads.draw(target, inputs, &mut self.programs, run),
            Pass::Volume(slab) => self.volumes.draw(target, inputs, &mut self.programs, slab),
            Pass::Marker(_) => Ok(0),
        }
    }

    /// Draws a run of sprites, which lie within some bounds, as one surface. Returns the number of calls.
    pub fn draw_liquid(
        &mut self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        (liquid, distortion): (&mut Liquid, &mut Option<Distortion>),
        run: &Run,
        bounds: Bounds,
    ) -> Result<usize> {
        let look = run.1.look;
        let programs = &mut self.programs;
        let mut calls = liquid.gather(inputs, (&self.quads, programs), run, bounds)?;
        if inputs.frame.looks[look].refraction != 0.0 && inputs.extra.is_none() {
            let distortion = Distortion::cleared(distortion, inputs.context, liquid.size())?;
            liquid.draw(
                &mut distortion.shifts.as_surface(),
                inputs,
                programs,
                (look, LiquidStep::Shift),
            )?;
            distortion.apply(target, inputs)?;
            calls += 2;
        }
        for step in [LiquidStep::Shade, LiquidStep::Solid] {
            liquid.draw(target, inputs, programs, (look, step))?;
        }
        Ok(calls + 2)
    }

    /// Fills the maps that have been laid out for a frame. Returns the number of calls.
    pub fn draw_shadows(
        &mut self,
        shadows: &Shadows,
        inputs: &PassInputs,
        pieces: &Pieces,
        passes: &[(PassSection, Pass)],
    ) -> Result<usize> {
        let options = &RenderOptions { linear: inputs.options.linear, ..RenderOptions::default() };
        let inputs =
            PassInputs { options, lights: &Lights::default(), fog: None, extra: None, ..*inputs };
        let [has_solids, has_smoke] = shadows.kinds();
        let mut calls = 0;

        if let Some(map) = shadows.solid_map.as_ref().filter(|_| has_solids) {
            let mut buffer = SimpleFrameBuffer::depth_only(inputs.context, map).map_err(driver)?;
            buffer.clear_depth(1.0);
            for (view, viewport) in shadows.views(0) {
                let inputs = PassInputs { view: &view, viewport, test_depth: true, ..inputs };
                calls += self.draw(&mut buffer, &inputs, &Pass::Meshes(&pieces.opaque))?;
            }
        }

        if let Some(map) = shadows.smoke_map.as_ref().filter(|_| has_smoke) {
            let mut meshes: Vec<_> = pieces
                .sorted
                .iter()
                .chain(&pieces.others)
                .filter(|own| casts(own.material))
                .copied()
                .collect();
            meshes.sort_by_key(|piece| (piece.kind(), piece.part.vertices.start));
            let is_caster = |pass: &&Pass| matches!(pass, Pass::Quads((_, batch, _)) if casts(&inputs.frame.looks[batch.look].material) && !batch.variant.decal);
            let gases: Vec<_> = self.volumes.wholes().map(Pass::Volume).collect();
            let mut buffer = map.as_surface();
            buffer.clear_color(0.0, 0.0, 0.0, 0.0);
            for (view, viewport) in shadows.views(1) {
                let casting = Some(shadows.light_depths());
                let inputs =
                    PassInputs { view: &view, viewport, test_depth: false, casting, ..inputs };
                for pass in passes
                    .iter()
                    .map(|(_, pass)| pass)
                    .filter(is_caster)
                    .chain([&Pass::Meshes(&meshes)])
                    .chain(&gases)
                {
                    calls += self.draw(&mut buffer, &inputs, pass)?;
                }
            }
        }
        Ok(calls)
    }
}
