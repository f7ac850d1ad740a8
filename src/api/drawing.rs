//! Frames, and the calls that draw whole sets.

use super::scope::ScopeKind;
use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::draw::builder::FrameSettings;
use crate::draw::meshes::MeshCall;
use crate::frame::{Frame, Light};
use crate::geometry::pose::Pose;
use crate::sim::event::Callback;
use crate::sim::storage::prefetch::Use;
use crate::sim::world::SetKind;

impl Context {
    /// Adds to `frame` what the calls of `draw` draw, and then what it plays.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.record_with(frame, FrameSettings::default(), draw)
    }

    /// In a frame, it lies between those of two ticks.
    pub(crate) fn shown_pose(&self) -> Pose {
        self.pose_at(self.world.row, self.canvas.builder.settings.lag)
    }

    pub(super) fn pose_at(&self, row: usize, lag: f32) -> Pose {
        let [start, end] = self.world.poses.inward(row);
        start.toward(end, 1.0 - f64::from(lag))
    }

    /// As [`Self::record`], for the present row, none of whose particles may have a mesh callback.
    pub(crate) fn record_with(
        &mut self,
        frame: &mut Frame,
        settings: FrameSettings,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.allow_iteration()?;
        self.begin_frame(frame, settings);
        let played = |dps: &mut Self| {
            dps.for_each_play(|dps, play| match dps.is_gas(play.system) {
                true => dps.draw_gas(play.system),
                false => dps.draw_particle_system(play.system),
            })
        };
        let result =
            self.within(ScopeKind::Draw, draw).and_then(|()| self.within(ScopeKind::Draw, played));
        self.add_lights();
        *frame = self.end_frame(result.is_ok());
        result
    }

    /// Takes a frame to add to, until [`Self::end_frame`].
    pub(crate) fn begin_frame(&mut self, frame: &mut Frame, settings: FrameSettings) {
        let lag = if self.ticks() > 0 { settings.lag } else { 0.0 };
        if settings.is_instance {
            self.canvas.stage = frame.stage;
        }
        self.has_set_uniforms = false;
        self.world.carry_children();
        let time = (self.ticks() as f64 - f64::from(lag)) / TICK_RATE;
        let inputs = self.world.inputs.of_row(self.world.row);
        self.canvas.builder.begin(frame, FrameSettings { lag, ..settings }, time as f32, inputs);
        self.show_poses(lag);
    }

    /// A row's lights, `lag` of a tick ago.
    pub(super) fn lights(&self, row: usize, lag: f32) -> impl Iterator<Item = Light> {
        self.own[row].assets.lights().map(move |mut light| {
            light.position = self.pose_at(row, lag).point(light.position.as_dvec3()).as_vec3();
            light
        })
    }

    /// Adds the present row's lights to the frame that is being recorded.
    pub(crate) fn add_lights(&mut self) {
        let mut lights = std::mem::take(&mut self.canvas.builder.frame.lights);
        lights.extend(self.lights(self.world.row, self.canvas.builder.settings.lag));
        self.canvas.builder.frame.lights = lights;
    }

    /// Gives the frame back. Nothing is added to it unless the drawing `succeeded`.
    pub(crate) fn end_frame(&mut self, succeeded: bool) -> Frame {
        // An instance's own stage calls are ignored, but its particles' lights are not.
        if self.canvas.has_particle_lights {
            self.canvas.builder.frame.stage.lighting.get_or_insert_default();
        }
        self.canvas.end_frame(&self.world, succeeded)
    }

    /// Draws a system.
    pub fn draw_particle_system(&mut self, ps: Handle) -> Result<()> {
        self.record_particles(ps).map(drop)
    }

    /// Draws a system, and calls `draw_one` for each particle that has a [`Self::mesh_func`], with
    /// how often it has been called for that one before. What it draws has the particle's place,
    /// size and colour.
    pub fn draw_particles(
        &mut self,
        ps: Handle,
        mut draw_one: impl FnMut(&mut Self, Callback, u64, Handle) -> Result<()>,
    ) -> Result<()> {
        for call in self.record_particles(ps)? {
            self.within(ScopeKind::Mesh(&call), |dps| {
                draw_one(dps, call.callback.clone(), call.count, call.particle)
            })?;
        }
        Ok(())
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
        self.canvas.draw_system(&self.world, system)
    }

    /// Draws a set's colliders and avoided objects as lit solids.
    pub fn draw_objects(&mut self, os: Handle) -> Result<()> {
        self.allow_drawing()?;
        self.expect_set(SetKind::Objects, os)?;
        self.idle_pen()?;
        let pose = self.shown_pose();
        let set = self.world.object_set(os).expect("it has just been checked");
        self.canvas.draw_objects(set, self.world.round, &pose)
    }

    /// Adds the studio's overlays to the frame that is being recorded.
    #[cfg(feature = "cli")]
    pub(crate) fn draw_guides(&mut self, grid: bool, shapes: bool) -> Result<()> {
        let lines = crate::draw::guides::lines(&self.world, self.canvas.stage.camera, grid, shapes);
        self.canvas.builder.loose.add(&lines)
    }
}
