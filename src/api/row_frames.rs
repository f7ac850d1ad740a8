//! Drawing many rows at once.

use glam::Vec4;

use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::draw::builder::FrameSettings;
use crate::draw::style::Style;
use crate::draw::views::RowView;
use crate::frame::Frame;
use crate::geometry::pose::Pose;

impl Context {
    /// Whether a shader's uniforms have been set in this frame, so that what uses it must be drawn
    /// before another row sets them.
    pub(crate) fn has_set_uniforms(&self) -> bool {
        self.has_set_uniforms
    }

    pub(crate) fn has_mesh_callbacks(&self) -> bool {
        self.styles().any(|style| style.mesh_func.is_some())
    }

    /// Whether some particles are drawn as a mesh that each row may have in a pose of its own.
    pub(crate) fn has_posed_particles(&self) -> bool {
        let is_animated =
            |style: &Style| style.mesh.as_ref().is_some_and(|mesh| mesh.rig.get().is_some());
        self.own.iter().any(|own| !own.poses.is_empty()) && self.styles().any(is_animated)
    }

    fn styles(&self) -> impl Iterator<Item = &Style> {
        let blocks = self.world.systems.values().flat_map(|system| &system.particles.blocks);
        blocks.flat_map(|block| &block.palette).map(Style::of)
    }

    /// Has the next [`Self::record_rows`] draw no row yet.
    pub(crate) fn hide_rows(&mut self) {
        self.canvas.views.reset(self.world.rows.len());
    }

    /// Has it draw a row, whose coordinates have this pose in its spawner's.
    #[inline]
    pub(crate) fn show_row(&mut self, row: usize, pose: &Pose, lag: f32, tint: Vec4) {
        let tick = self.world.rows[row].tick;
        let lag = if tick > 0 { lag } else { 0.0 };
        let place = pose.position.extend(pose.scale).as_vec4().to_array();
        let time = ((tick as f64 - f64::from(lag)) * TICK_RATE.recip()) as f32;
        self.canvas.views.show(row, RowView { place, turn: pose.turn.as_quat(), lag, time, tint });
    }

    /// Adds the lights of the rows that are shown, and all that those play, to a frame at once.
    pub(crate) fn record_rows(&mut self, frame: &mut Frame, settings: FrameSettings) -> Result<()> {
        self.canvas.views.shown = self.canvas.views.shown & self.world.occupied;
        let Some(first) = self.canvas.views.shown.iter().next() else { return Ok(()) };
        self.select(first);
        self.canvas.views.take_inputs(&self.world.inputs);
        self.begin_frame(frame, settings);
        let mut lights = std::mem::take(&mut self.canvas.builder.frame.lights);
        for row in self.canvas.views.shown.iter() {
            let view = &self.canvas.views.rows[row];
            lights
                .extend(self.lights(row, view.lag).map(|light| {
                    light.transformed(&view.matrix(), view.scale()).tinted(view.tint)
                }));
        }
        self.canvas.builder.frame.lights = lights;
        let layer = self.style().material.layer;
        let result = self.world.plays.values().try_for_each(|play| {
            if let Some(gas) = self.world.gases.get(&play.system) {
                return self.canvas.draw_gas_of_row(gas, &self.world.airs[&play.system], layer);
            }
            let system = self.world.systems.get(&play.system);
            system.map_or(Ok(()), |system| self.canvas.draw_rows(&self.world, system))
        });
        *frame = self.end_frame(result.is_ok());
        result
    }
}
