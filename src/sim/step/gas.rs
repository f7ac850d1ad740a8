//! One iteration of a gas, with the forces, colliders and feeds that its world has for it.

use std::sync::Arc;

use glam::DVec3;

use super::binding::{Binder, ForceLedger, Tables, prepare_anew};
use super::iteration::Iteration;
use super::obstacles::Scenery;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::fluid::gas::feed::{FedShape, Feed, Supplier, Supply};
use crate::sim::fluid::gas::step::Influences;
use crate::sim::force::{Anchor, BoundForce, ForceStep};
use crate::sim::kernel::KernelTime;
use crate::sim::storage::block::Block;
use crate::sim::world::World;

/// A feed that gives something in this iteration: for so many seconds, and after its source has
/// come so far.
type DueFeed = (Feed, f32, DVec3);

impl Iteration {
    /// Takes each feed's clock through the iteration.
    fn due_feeds(&self, world: &mut World) -> Vec<DueFeed> {
        let gas = self.system;
        let feeds = world.gases[&gas].feeds.iter().filter(|(_, feed)| feed.enabled);
        let feeds: Vec<_> = feeds.map(|(handle, feed)| (*handle, feed.clone())).collect();
        feeds.into_iter().filter_map(|(handle, feed)| self.due_feed(world, handle, feed)).collect()
    }

    fn due_feed(&self, world: &mut World, handle: Handle, feed: Feed) -> Option<DueFeed> {
        if world.systems.contains_key(&feed.from) {
            return Some((feed, self.dt as f32, DVec3::ZERO));
        }
        let source = world.object(feed.from).filter(|own| own.is_source() && own.enabled)?;
        let clock = world.progress.get((self.system, handle), 0).clock;
        let seconds = source.timeline.flowed(clock + self.dt) - source.timeline.flowed(clock);
        let place = world.poses.pose(0).point(source.placement.anchor());
        let jumps = source.strand.after(world.own().jumps).0;
        let before = feed.last.filter(|(_, known)| *known == jumps).map_or(place, |(own, _)| own);

        world.gases.get_mut(&self.system)?.feeds.get_mut(&handle)?.last = Some((place, jumps));
        world.progress_of(self.system, handle).clock += self.dt;
        (seconds > 0.0 && !world.own().is_stopped).then_some((feed, seconds as f32, place - before))
    }

    /// For an iteration whose `system` is a gas.
    pub(super) fn step_gas(&self, world: &mut World, tables: &mut Tables) -> Result<()> {
        world.note_gas_use(self.system, [self.forces, self.objects])?;
        world.place_gas(self.system);
        let due = self.due_feeds(world);
        let period = world.loop_length();
        let Some(gas) = world.gases.get_mut(&self.system) else { return Ok(()) };
        let is_first = gas.last_round.replace(world.round) != Some(world.round);

        let objects = self.objects.and_then(|set| world.object_sets.get_mut(&set));
        let own = &objects.map_or(ObstacleGroups::default(), |set| {
            let seen = set.catch_up(self.system);
            set.obstacles(seen)
        });
        let scenery = Scenery {
            own,
            poses: &world.poses,
            surroundings: &world.surroundings,
            placements: &world.placements,
            travels: [is_first, is_first && !world.are_surroundings_settled],
        };
        let solid = &scenery.layers(ObstacleGroups::solid);

        let pose = *world.poses.pose(0);
        let time =
            KernelTime { time: world.rows[0].time(), dt: self.dt, origin: pose.position.as_vec3() };
        let step = ForceStep {
            inputs: &world.inputs,
            ..ForceStep::new(time, period, solid, &world.budget)
        };
        let prepared = prepare_anew(&world.surroundings, &step);
        let mut binder = Binder::new((self.system, &[]), &world.rows, world.due, tables);
        if let Some(set) = self.forces.and_then(|set| world.force_sets.get_mut(&set)) {
            let ledger = ForceLedger {
                clocks: &mut world.clocks,
                entities: &world.entities,
                keys: &world.keys,
            };
            binder.add_set(set, step, ledger, &world.poses);
        }
        binder.add_surroundings(&world.surroundings, &prepared, step, &world.placements);
        let mut forces = binder.finish();
        forces.retain(|force| force.acts_on_air());

        let supply = |(feed, seconds, travel): DueFeed| {
            let supplier = match world.systems.get(&feed.from) {
                Some(system) => Supplier::Particles(&system.particles),
                None => Supplier::Shape(FedShape {
                    source: World::find_object(&world.entities, &world.object_sets, feed.from)?,
                    skin: world.skins.get(&(0, feed.from)),
                    pose,
                    travel: travel.as_vec3(),
                    velocity: (travel / self.dt).as_vec3(),
                }),
            };
            Some(Supply { feed, supplier, seconds })
        };
        let is_uniform = |force: &&BoundForce| force.anchor() == Anchor::Nowhere;
        let all = |block: &mut Block| forces.iter().for_each(|force| force.apply(block));
        let influences = Influences {
            dt: self.dt as f32,
            solid,
            forces: if forces.is_empty() { None } else { Some(&all) },
            uniform_forces: &|block| {
                forces.iter().filter(is_uniform).for_each(|force| force.apply(block))
            },
            supplies: &Vec::from_iter(due.into_iter().filter_map(supply)),
            budget: &world.budget,
        };
        let Some(air) = world.airs.get_mut(&self.system) else { return Ok(()) };
        gas.iterate(Arc::make_mut(air), &influences)
    }
}
