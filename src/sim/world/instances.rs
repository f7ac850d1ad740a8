//! What a scene asks of a world whose rows are its instances.

use glam::DVec3;

use super::World;
use super::environment::{ALL_INSTANCES, Environment, OuterForce, Surrounding};
use super::object_set::Moves;
use crate::base::handle::{Handle, ModId};
use crate::base::property::Slot;
use crate::geometry::pose::Pose;
use crate::sim::collision::layers::Layers;
use crate::sim::force::{Anchor, ForceStep};
use crate::sim::kernel::KernelTime;
use crate::sim::storage::rows::Row;

/// The properties that say where a force is.
const POINTS: [&str; 5] = ["center", "base", "top", "target", "offset"];

impl World {
    /// Gives what all the instances of a private world are to read of these sets. It takes the sets
    /// through a step if it `advances`, and otherwise shows them as they stand.
    pub fn environment(
        &mut self,
        [forces, objects]: [Option<Handle>; 2],
        dt: f64,
        advances: bool,
    ) -> Environment {
        [forces, objects]
            .into_iter()
            .flatten()
            .filter(|_| advances)
            .for_each(|set| self.activate(set));
        let time = KernelTime {
            time: self.own().time(),
            dt,
            origin: self.poses.pose(0).position.as_vec3(),
        };
        let period = self.loop_length();
        let solid = Layers::default();
        let step = ForceStep::new(time, period, &solid, &self.budget);
        let set = forces.and_then(|set| self.force_sets.get_mut(&set));
        let mut forces = Vec::new();
        for (serial, handle, member) in set.into_iter().flat_map(|set| set.acting_on(ALL_INSTANCES))
        {
            let clock = &mut self
                .clocks
                .of((handle, ALL_INSTANCES), 1, |(force, _)| self.entities.contains_key(&force))[0];
            let elapsed = if advances {
                std::mem::replace(clock, *clock + dt)
            } else {
                (*clock - dt).max(0.0)
            };
            if !member.force.calls_script() && !member.force.moves_particles() {
                member.force.prepare(&step);
                let key = self.keys.key(self.rows[0].seed, member.branch);
                forces.push(OuterForce {
                    force: member.force.clone(),
                    key,
                    serial,
                    elapsed,
                    mask: member.mask,
                });
            }
        }
        let obstacles = objects.and_then(|set| self.object_sets.get_mut(&set)).map(|set| {
            let seen = if advances { set.catch_up(ALL_INSTANCES) } else { set.moves() };
            set.obstacles(seen)
        });
        let read = forces.iter().flat_map(|outer| outer.force.gases());
        let airs = read.filter_map(|gas| Some((gas, self.airs.get(&gas)?.clone()))).collect();
        Environment {
            time,
            period,
            forces,
            airs,
            inputs: self.inputs.clone(),
            obstacles: obstacles.unwrap_or_default(),
            field_origin: self.field_origin,
            game: None,
        }
    }

    /// Moves all the forces and objects of a private world at a stroke, with any travel that they
    /// have still to make.
    pub fn shift(&mut self, by: DVec3) {
        self.field_origin += by;
        self.object_sets.values_mut().for_each(|set| set.shift(by));
        for member in self.forces_mut().filter(|member| member.force.anchor() == Anchor::Center) {
            for property in
                member.force.properties().into_iter().filter(|own| POINTS.contains(&own.name))
            {
                if let Slot::Vector(point, _) = property.slot {
                    *point = (point.as_dvec3() + by).as_vec3();
                }
            }
        }
    }

    pub fn own_mut(&mut self) -> &mut Row {
        &mut self.rows[self.row]
    }

    /// Whether all rows would meet its objects alike, however late they came.
    pub fn is_settled(&self) -> bool {
        self.object_sets.values().all(|set| set.moves() == Moves::default())
    }

    /// Gives a row the random numbers that it would have had from another seed.
    pub fn reseed(&mut self, row: usize, seed: u64) {
        self.rows[row].seed = seed;
        for (handle, system) in &mut self.systems {
            system.shares[row].reseed(self.keys.key(seed, self.branches[handle]));
        }
    }

    /// Has a row's objects follow its instance. They `travel` there in its next tick, or else jump.
    pub fn set_pose(&mut self, row: usize, pose: Pose, travel: bool) {
        let before = *self.poses.pose(row);
        self.rows[row].jumps += u64::from(!travel && before != pose);
        self.poses.set(row, [if travel { before } else { pose }, pose]);
    }

    pub fn particle_count(&self, row: usize) -> usize {
        self.systems.values().map(|system| system.shares[row].count).sum()
    }

    /// The script's sets, or all that a mod has made, oldest first.
    pub fn owned_by(&self, owner: ModId) -> impl Iterator<Item = Handle> {
        self.owned.range((owner, Handle(0))..(owner + 1, Handle(0))).map(|(_, handle)| *handle)
    }
}

impl Surrounding {
    /// As it is seen in coordinates that `poses` lead to.
    pub fn seen_from(&self, poses: &[Pose; 2]) -> Self {
        Self {
            environment: self.environment.clone(),
            poses: [0, 1].map(|end| self.poses[end].then(&poses[end])),
            mask: self.mask,
        }
    }
}
