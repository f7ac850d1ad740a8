//! Frames, and the calls that draw whole sets.

use super::Context;
use super::scope::ScopeKind;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::draw::particles::MeshCall;
use crate::frame::Frame;
use crate::sim::world::SetKind;

impl Context {
    /// Records the draw calls that `draw` makes.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<Frame> {
        self.allow_iteration()?;
        self.begin_frame(0.0);
        let result = self.within(ScopeKind::Draw, draw);
        let frame = self.end_frame();
        result.map(|()| frame)
    }

    /// Starts a frame that is `lag` of a tick earlier than the last tick.
    pub(crate) fn begin_frame(&mut self, lag: f32) {
        self.canvas.lag = if self.world.tick > 0 { lag } else { 0.0 };
    }

    pub(crate) fn end_frame(&mut self) -> Frame {
        self.canvas.end_frame(&self.world, self.time() as f32)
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
        self.canvas.draw_system(&self.world.systems[&ps], self.world.tick)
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
