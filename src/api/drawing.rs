//! Frames, and the calls that draw whole sets.

use super::Context;
use super::scope::ScopeKind;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::draw::builder::FrameSettings;
use crate::draw::meshes::MeshCall;
use crate::frame::Frame;
use crate::sim::storage::prefetch::Use;
use crate::sim::world::SetKind;

impl Context {
    /// Records the draw calls that `draw` makes, with each sprite spelt out in [`Frame::sprites`].
    pub fn draw(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<Frame> {
        let mut frame = Frame::default();
        self.add_to(&mut frame, FrameSettings::default(), draw).map(|()| frame)
    }

    /// As [`Self::draw`], but it adds to `frame`, and packs the sprites for this crate's renderer.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.add_to(frame, FrameSettings { packs: true, ..FrameSettings::default() }, draw)
    }

    pub(super) fn add_to(
        &mut self,
        frame: &mut Frame,
        settings: FrameSettings,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.allow_iteration()?;
        self.begin_frame(frame, settings);
        let played =
            |dps: &mut Self| dps.for_each_play(|dps, play| dps.draw_particle_system(play.system));
        let result =
            self.within(ScopeKind::Draw, draw).and_then(|()| self.within(ScopeKind::Draw, played));
        *frame = self.end_frame(result.is_ok());
        result
    }

    /// Takes a frame to add to, until [`Self::end_frame`].
    pub(crate) fn begin_frame(&mut self, frame: &mut Frame, settings: FrameSettings) {
        let lag = if self.world.tick > 0 { settings.lag } else { 0.0 };
        if settings.is_instance {
            self.canvas.stage = frame.stage;
        }
        self.canvas.builder.begin(frame, FrameSettings { lag, ..settings });
    }

    /// Gives the frame back. Nothing is added to it unless the drawing `succeeded`.
    pub(crate) fn end_frame(&mut self, succeeded: bool) -> Frame {
        let (pose, frame) = (self.shown_pose(), &mut self.canvas.builder.frame);
        frame.lights.extend(self.assets.lights().map(|mut light| {
            light.position = pose.point(light.position.as_dvec3()).as_vec3();
            light
        }));
        // An instance's own stage calls are ignored, but its particles' lights are not.
        if self.canvas.has_particle_lights {
            frame.stage.lighting.get_or_insert_default();
        }
        self.canvas.end_frame(&self.world, self.time() as f32, succeeded)
    }

    /// Draws a system.
    pub fn draw_particle_system(&mut self, ps: Handle) -> Result<()> {
        self.record_particles(ps).map(drop)
    }

    /// Draws a system, but for the mesh callbacks that it returns.
    pub(crate) fn record_particles(&mut self, ps: Handle) -> Result<Vec<MeshCall>> {
        self.allow_drawing()?;
        self.expect_set(SetKind::Particles, ps)?;
        self.idle_pen()?;
        let system = &self.world.systems[&ps];
        if system.is_muted {
            return Ok(Vec::new());
        }
        self.canvas.prefetcher.note(system, Use::Draw, self.world.systems.len());
        self.canvas.draw_system(system, self.world.tick, None)
    }

    /// Draws a set's colliders and avoided objects as lit solids.
    pub fn draw_objects(&mut self, os: Handle) -> Result<()> {
        self.allow_drawing()?;
        self.expect_set(SetKind::Objects, os)?;
        self.idle_pen()?;
        self.canvas.draw_objects(&self.world.object_sets[&os], self.world.tick)
    }

    /// Adds the studio's overlays to the frame that is being recorded.
    #[cfg(feature = "cli")]
    pub(crate) fn draw_guides(&mut self, grid: bool, shapes: bool) -> Result<()> {
        let lines = crate::draw::guides::lines(&self.world, self.canvas.stage.camera, grid, shapes);
        self.canvas.builder.loose.add(&lines)
    }
}
