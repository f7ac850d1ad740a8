//! What a context needs as an instance within another effect, and as the spawner of some.

use std::sync::Arc;

use glam::Vec3;

use super::scope::Phase;
use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::draw::builder::FrameSettings;
use crate::draw::extent;
use crate::draw::members::MemberPlaces;
use crate::draw::style::Style;
use crate::frame::{Frame, Viewport};
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::emitter::Emitter;
use crate::sim::object::Object;
use crate::sim::storage::block::SharedTraits;
use crate::sim::world::environment::Surrounding;
use crate::sim::world::progress::SourceProgress;
use crate::sim::world::{Play, SetKind};

/// Whether particles of this kind, or any that they emit, call the script.
fn calls_script(kind: &SharedTraits) -> bool {
    let Some(traits) = kind else { return false };
    traits.die.is_some()
        || traits.collide.is_some()
        || Style::of(kind).mesh_func.is_some()
        || Emitter::of(traits).is_some_and(|emitter| calls_script(&emitter.source.template.traits))
}

impl Context {
    /// A copy, between two calls of the script, in which the same handles mean its own.
    pub(crate) fn duplicate(&self) -> Box<Self> {
        let Self { stopped, environment, earlier_pose, spare_birth, current_mod, .. } = *self;
        let (saved_states, spare_state, open, contact, site, warnings) = Default::default();
        Box::new(Self {
            world: self.world.clone(),
            assets: self.assets.clone(),
            canvas: self.canvas.duplicate(),
            mod_states: self.mod_states.clone(),
            warned: self.warned.clone(),
            phase: Phase::Free,
            saved_states,
            spare_state,
            current_mod,
            open,
            contact,
            site,
            stopped,
            environment,
            earlier_pose,
            spare_birth,
            warnings,
        })
    }

    /// Undoes what its spawner has set, so that any instance can start as a copy of it.
    pub(crate) fn make_template(&mut self) {
        self.set_pose(Pose::IDENTITY, false);
        (self.world.density, self.stopped) = (1.0, false);
    }

    pub(crate) fn seed(&self) -> u64 {
        self.world.keys.seed
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.world.reseed(seed);
    }

    /// Has its objects, its lights and the centres of its forces follow a pose. They `travel` there in the next tick, or jump.
    pub(crate) fn set_pose(&mut self, pose: Pose, travel: bool) {
        self.earlier_pose = if travel { self.world.pose } else { pose };
        self.world.set_pose(pose, travel);
    }

    /// In a frame, it lies between those of two ticks.
    pub(crate) fn shown_pose(&self) -> Pose {
        self.earlier_pose
            .toward(&self.world.pose, 1.0 - f64::from(self.canvas.builder.settings.lag))
    }

    pub(crate) fn density(&self) -> f64 {
        self.world.density
    }

    pub(crate) fn set_density(&mut self, density: f64) {
        self.world.density = density;
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub(crate) fn is_in_callback(&self) -> bool {
        self.phase == Phase::Callback
    }

    pub(crate) fn viewport(&self) -> Viewport {
        Viewport { camera: Some(self.canvas.viewer()), ..self.canvas.viewport }
    }

    /// Takes its spawner's environments for a new tick. `poses` lead from the spawner's coordinates to its own.
    pub(crate) fn surround(&mut self, outer: &[Surrounding], poses: impl FnOnce() -> [Pose; 2]) {
        if !(outer.is_empty() && self.world.surroundings.is_empty()) {
            let poses = poses();
            self.world.surround(outer.iter().map(|surrounding| surrounding.seen_from(&poses)));
        }
    }

    pub(crate) fn set_environment(&mut self, fs: Option<Handle>, os: Option<Handle>) -> Result<()> {
        self.allow_change()?;
        fs.map_or(Ok(()), |set| self.expect_set(SetKind::Forces, set))?;
        os.map_or(Ok(()), |set| self.expect_set(SetKind::Objects, set))?;
        self.environment = [fs, os];
        Ok(())
    }

    /// Takes its environment through a tick, and gives that after those which act on this context itself.
    pub(crate) fn step_environment(&mut self) -> Vec<Surrounding> {
        let mut all = self.world.surroundings.clone();
        if self.environment != [None; 2] {
            let environment =
                Arc::new(self.world.environment(self.environment, self.time(), TICK_RATE.recip()));
            all.push(Surrounding { environment, poses: [Pose::IDENTITY; 2] });
        }
        let forces = self.environment[0].and_then(|set| self.world.force_sets.get(&set));
        if forces.is_some_and(|set| set.members.values().any(|member| member.force.calls_script()))
        {
            self.warn_once("a NewForceFunc in the Environment does not act on instances; write it as a NewKernel");
        }
        all
    }

    /// Whether stepping or drawing what it plays can call the script.
    pub(crate) fn calls_script(&self) -> bool {
        let world = &self.world;
        let blocks = world.systems.values().flat_map(|system| &system.particles.blocks);
        let objects = world
            .object_sets
            .values()
            .flat_map(|set| set.members.values())
            .filter(|member| member.object.is_source());
        world.systems.values().any(|system| system.subscribed.deaths || system.subscribed.impacts)
            || world
                .force_sets
                .values()
                .flat_map(|set| set.members.values())
                .any(|member| member.force.calls_script())
            || objects
                .map(|member| &member.object.template.traits)
                .chain(blocks.flat_map(|block| &block.palette))
                .any(calls_script)
    }

    /// The enabled sources of what it plays, each with how far it has got.
    pub(super) fn played_sources(
        &self,
    ) -> impl Iterator<Item = (Play, Serial, &Object, SourceProgress)> {
        let plays =
            self.world.plays.values().filter(|play| self.world.systems.contains_key(&play.system));
        let sets =
            plays.filter_map(|play| Some((*play, self.world.object_sets.get(&play.objects?)?)));
        sets.flat_map(|(play, set)| {
            set.progress_of(play.system)
                .map(move |(serial, source, progress)| (play, serial, source, progress))
        })
    }

    pub(super) fn dt_of(&self, play: Play) -> f64 {
        self.mod_states.get(play.owner).map_or(TICK_RATE.recip(), |own| own.dt)
    }

    /// Whether a source that it plays has births still to come.
    pub(crate) fn can_give_birth(&self) -> bool {
        self.played_sources().any(|(play, _, source, progress)| {
            self.dt_of(play) > 0.0 && source.timeline.has_more(source.birth_rate(), progress.clock)
        })
    }

    /// The births that those sources will give in the next tick, before any thinning.
    pub(crate) fn births_due(&self) -> f64 {
        self.played_sources()
            .filter(|_| !self.stopped)
            .map(|(play, _, source, progress)| progress.due(source, self.dt_of(play)))
            .sum()
    }

    pub(crate) fn particle_count(&self) -> usize {
        self.world.systems.values().map(|system| system.particles.count).sum()
    }

    /// Round its particles, its trails and what its lights reach.
    pub(crate) fn bounds(&self) -> Bounds {
        let lights = self.assets.lights().map(|light| {
            Bounds::around(
                self.world.pose.point(light.position.as_dvec3()).as_vec3(),
                Vec3::splat(light.radius),
            )
        });
        let mut bounds = lights.fold(self.canvas.trail_bounds(), Bounds::union);
        self.world.systems.values().for_each(|system| {
            extent::for_each_box(system, self.world.tick, |_, _, own| bounds = bounds.union(own))
        });
        bounds
    }

    /// Adds what it plays to a frame, where none of that calls the script.
    pub(crate) fn record_plays(
        &mut self,
        frame: &mut Frame,
        settings: FrameSettings,
        members: Option<&MemberPlaces>,
    ) -> Result<()> {
        self.begin_frame(frame, settings);
        let mut systems =
            self.world.plays.values().filter_map(|play| self.world.systems.get(&play.system));
        let result = systems.try_for_each(|system| {
            self.canvas.draw_system(system, self.world.tick, members).map(drop)
        });
        drop(systems);
        *frame = self.end_frame(result.is_ok());
        result
    }
}
