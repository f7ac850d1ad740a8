//! What a context needs as instances within another effect, and as the spawner of some.

use glam::{DVec3, Vec3};

use super::scope::Phase;
use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::draw::extent;
use crate::frame::{Light, Viewport};
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::object::Object;
use crate::sim::push_resting;
use crate::sim::storage::quota::Quota;
use crate::sim::storage::rows::RowSet;
use crate::sim::world::SetKind;
use crate::sim::world::environment::{Environment, Surrounding};
use crate::sim::world::object_set::Moves;
use crate::sim::world::progress::SourceProgress;

impl Context {
    /// Undoes what its spawner has set, so that any instance can start as a copy of it.
    pub(crate) fn make_template(&mut self) {
        self.world.set_pose(0, Pose::IDENTITY, false);
        let row = self.world.own_mut();
        row.density = 1.0;
        row.is_stopped = false;
        self.world.inputs.reset(0);
        self.follow_inputs();
    }

    pub(crate) fn seed(&self) -> u64 {
        self.world.own().seed
    }

    /// Has a row's objects, its lights and the centres of its forces follow a pose. They `travel`
    /// there in its next tick, or jump.
    pub(crate) fn set_pose(&mut self, row: usize, pose: Pose, travel: bool) {
        self.world.set_pose(row, pose, travel);
    }

    /// Says what leads from its spawner's coordinates to a row's, at the start and the end of the
    /// spawner's tick.
    pub(crate) fn set_placement(&mut self, row: usize, inward: [Pose; 2]) {
        self.world.placements.set(row, inward);
    }

    pub(crate) fn density(&self) -> f64 {
        self.world.own().density
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.world.own().is_stopped
    }

    pub(crate) fn is_in_callback(&self) -> bool {
        self.phase == Phase::Callback
    }

    pub(crate) fn viewport(&self) -> Viewport {
        Viewport { camera: Some(self.canvas.viewer()), ..self.canvas.viewport }
    }

    /// Takes the environments of its spawner's new tick, which push the particles of the rows that
    /// are `resting` in it.
    pub(crate) fn surround(&mut self, outer: &[Surrounding], mask: u32, resting: RowSet) {
        outer.clone_into(&mut self.world.surroundings);
        self.world.surroundings.iter_mut().for_each(|surrounding| surrounding.mask &= mask);
        self.world.are_surroundings_settled = false;
        if resting.any() && !outer.is_empty() {
            push_resting(&mut self.world, resting);
            self.bounds.clear();
        }
    }

    /// Says that its surroundings have done their travelling.
    pub(crate) fn settle_surroundings(&mut self) {
        self.world.are_surroundings_settled = true;
    }

    pub(crate) fn set_environment(&mut self, fs: Option<Handle>, os: Option<Handle>) -> Result<()> {
        self.allow_change()?;
        fs.map_or(Ok(()), |set| self.expect_set(SetKind::Forces, set))?;
        os.map_or(Ok(()), |set| self.expect_set(SetKind::Objects, set))?;
        self.own_sets();
        self.environment = [fs, os];
        Ok(())
    }

    pub(crate) fn has_environment(&self) -> bool {
        self.environment != [None; 2]
    }

    /// Takes the present row's environment through a tick, and lists that after those which act on
    /// the row itself.
    pub(crate) fn step_environment(&mut self, all: &mut Vec<Surrounding>) {
        let inward = self.world.placements.inward(self.world.row);
        all.clear();
        all.extend(self.world.surroundings.iter().map(|outer| outer.seen_from(inward)));
        if !self.has_environment() {
            return;
        }
        self.own_sets();
        all.push(self.environment(true).into());
        if self.calls_script(self.environment[0]) {
            self.warn_once("a NewForceFunc in the Environment does not act on instances; write it as a NewKernel");
        }
    }

    /// That of a private context. It `advances` through a tick, or is shown as it stands.
    pub(crate) fn environment(&mut self, advances: bool) -> Environment {
        self.world.environment(self.environment, TICK_RATE.recip(), advances)
    }

    pub(crate) fn shift(&mut self, by: DVec3) {
        self.world.shift(by);
    }

    /// Whether a force set has a function of the script's.
    pub(super) fn calls_script(&self, forces: Option<Handle>) -> bool {
        let set = forces.and_then(|set| self.world.force_sets.get(&set));
        set.is_some_and(|set| set.members.values().any(|member| member.force.calls_script()))
    }

    /// The enabled sources of what a row plays, each with how far it has got and the length of its
    /// steps.
    fn played_sources(&self, row: usize) -> impl Iterator<Item = (&Object, SourceProgress, f64)> {
        let world = &self.world;
        let plays = world.plays.values().filter(|play| world.systems.contains_key(&play.system));
        plays.flat_map(move |play| {
            let set = play.objects.and_then(|set| world.object_set_of(row, set));
            let sources =
                set.into_iter().flat_map(|set| set.sources_of(play.system, Moves::default()));
            sources.map(move |(handle, source, _)| {
                (
                    source,
                    world.progress.get((play.system, handle), row),
                    self.dt_of(row, play.owner),
                )
            })
        })
    }

    /// Whether a source that a row plays has births still to come.
    pub(crate) fn can_give_birth(&self, row: usize) -> bool {
        self.played_sources(row).any(|(source, progress, dt)| {
            dt > 0.0 && source.timeline.has_more(source.birth_rate(), progress.clock)
        }) || self.has_throttled_source(row)
            || self.world.has_more_to_feed()
    }

    /// The births that it is likely to ask for in its next tick, before any thinning: the plain, and
    /// the essential.
    pub(crate) fn demand(&self, row: usize) -> [f64; 2] {
        let mut due = [0.0; 2];
        for (source, progress, dt) in
            self.played_sources(row).filter(|_| !self.world.rows[row].is_stopped)
        {
            due[usize::from(source.essential)] += progress.due(source, dt);
        }
        let lately = self.quota(row).map_or([0.0; 2], Quota::demand);
        [0, 1].map(|kind| f64::max(due[kind], lately[kind].into()))
    }

    pub(crate) fn has_lights(&self, row: usize) -> bool {
        self.own[row].assets.lights().next().is_some()
    }

    /// Says that its particles may have changed between two rounds.
    pub(crate) fn forget_bounds(&mut self) {
        self.bounds.clear();
    }

    /// Round a row's particles, its trails, its gases and what its lights reach.
    pub(crate) fn bounds(&mut self, row: usize) -> Bounds {
        if self.bounds.len() != self.world.rows.len() {
            self.bounds.clear();
            self.bounds.resize(self.world.rows.len(), Bounds::EMPTY);
            self.canvas.add_trail_bounds(&self.world, &mut self.bounds);
            self.bounds[0] = self
                .world
                .airs
                .values()
                .map(|air| air.grid.bounds())
                .fold(self.bounds[0], Bounds::union);
            for system in self.world.systems.values() {
                extent::add_bounds(&self.world, system, &mut self.bounds);
            }
        }
        let reach = |light: Light| {
            Bounds::around(
                self.world.poses.pose(row).point(light.position.as_dvec3()).as_vec3(),
                Vec3::splat(light.radius),
            )
        };
        self.own[row].assets.lights().map(reach).fold(self.bounds[row], Bounds::union)
    }
}
