//! Every set and member of one effect, by handle.
//!
//! [`World`] owns the systems, each `force_set` and each `object_set`. Both kinds of set keep their
//! `members` in order, and what each system has had of them. An object set also keeps the `history`
//! of its objects' moves, and can `weld` those that move together. Random numbers come from
//! `keys`. An instance's world also has the `environment` of its spawner.

pub mod environment;
mod force_set;
mod history;
pub mod keys;
mod members;
pub mod object_set;
pub mod progress;
mod weld;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::environment::{ALL_INSTANCES, Environment, Surrounding};
use self::force_set::ForceSet;
use self::keys::{Branch, Keys};
use self::members::Members;
use self::object_set::{ObjectMember, ObjectSet};
use super::collision::nearby::{Nearby, OuterObstacles};
use super::collision::obstacles::Obstacles;
use super::force::{Dynamics, ForceStep};
use super::kernel::KernelTime;
use super::kernel::{ChangedKernels, Kernel};
use super::object::Object;
use super::spawn::spawner::Spawner;
use super::storage::block::{Block, Extra};
use super::storage::prefetch::Prefetcher;
use super::storage::sparse::AttributeNames;
use super::storage::system::{Registry, System};
use crate::base::error::Result;
use crate::base::handle::{Counter, FIRST_OF_MODS, Handle, ModId, Serial};
use crate::base::limits::{Budget, Charge};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;

/// The three kinds of set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    /// A particle system.
    Particles,
    /// A force set.
    Forces,
    /// An object set.
    Objects,
}

/// What a handle names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity {
    Set(SetKind),
    Particle,
    Force { set: Handle },
    Object { set: Handle },
    BirthKernel,
    Play,
}

impl Entity {
    /// Roughly what one takes, with its share of the tables that hold it.
    fn bytes(self) -> usize {
        if matches!(self, Self::Force { .. } | Self::BirthKernel | Self::Play) { 384 } else { 1024 }
    }
}

/// Sets that the engine iterates and draws.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub system: Handle,
    pub forces: Option<Handle>,
    pub objects: Option<Handle>,
    pub owner: ModId,
}

/// What a pair in [`World::uses`] takes, with its share of the tree.
const USE_BYTES: usize = 64;

#[derive(Clone, Debug)]
pub struct World {
    pub systems: FxHashMap<Handle, System>,
    pub force_sets: FxHashMap<Handle, ForceSet>,
    pub object_sets: FxHashMap<Handle, ObjectSet>,
    pub birth_kernels: FxHashMap<Handle, Arc<Kernel>>,
    pub changed_kernels: ChangedKernels,
    pub plays: Members<Play>,
    pub registry: Registry,
    pub attribute_names: AttributeNames,
    pub prefetcher: Prefetcher,
    pub budget: Arc<Budget>,
    pub tick: u64,
    /// The ticks after which its births and random numbers repeat, and the seconds.
    pub period: Option<(u64, f64)>,
    /// The object set of the last iteration and its count of moves, if obstacles travelled in it.
    pub last_travel: Option<(Handle, u64)>,
    /// The serial number of the next entity.
    pub serial: Serial,
    /// The script's, and the mods'.
    handles: [Counter; 2],
    /// Everything but particles.
    entities: FxHashMap<Handle, (Entity, ModId)>,
    /// The script's sets, and all entities of mods.
    owned: BTreeSet<(ModId, Handle)>,
    /// Each system and each set that it has been iterated with, in both orders.
    uses: BTreeSet<(Handle, Handle)>,
    /// The force sets and object sets that have work to do at the end of this tick.
    active: Vec<Handle>,
    pub keys: Keys,
    /// Each system's.
    branches: FxHashMap<Handle, Branch>,
    /// How an instance has moved and turned since it was spawned.
    pub pose: Pose,
    /// The factor on births.
    pub density: f64,
    /// The environments of its spawner, and of that one's.
    pub surroundings: Vec<Surrounding>,
    pub nearby: Nearby,
    charge: Charge,
}

impl World {
    pub fn new(seed: u64, budget: Arc<Budget>) -> Self {
        Self {
            systems: FxHashMap::default(),
            force_sets: FxHashMap::default(),
            object_sets: FxHashMap::default(),
            birth_kernels: FxHashMap::default(),
            plays: Members::default(),
            registry: Registry::default(),
            attribute_names: AttributeNames::default(),
            prefetcher: Prefetcher::default(),
            tick: 0,
            period: None,
            last_travel: None,
            serial: 1,
            handles: [1, FIRST_OF_MODS].map(Counter::starting_at),
            entities: FxHashMap::default(),
            owned: BTreeSet::new(),
            uses: BTreeSet::new(),
            active: Vec::new(),
            keys: Keys::new(seed),
            branches: FxHashMap::default(),
            pose: Pose::IDENTITY,
            density: 1.0,
            surroundings: Vec::new(),
            nearby: Nearby::default(),
            changed_kernels: ChangedKernels::default(),
            charge: budget.charge(0),
            budget,
        }
    }

    pub fn identify(&self, handle: Handle) -> Option<Entity> {
        if !handle.is_particle() {
            return self.entities.get(&handle).map(|(entity, _)| *entity);
        }
        self.find(handle).map(|_| Entity::Particle)
    }

    #[inline]
    pub fn has_set(&self, kind: SetKind, set: Handle) -> bool {
        match kind {
            SetKind::Particles => self.systems.contains_key(&set),
            SetKind::Forces => self.force_sets.contains_key(&set),
            SetKind::Objects => self.object_sets.contains_key(&set),
        }
    }

    /// A particle's system, block and lane.
    #[inline]
    pub fn find(&self, particle: Handle) -> Option<(&System, &Block, usize)> {
        let system = self.systems.get(&self.registry.system_of(particle)?)?;
        system.particles.find(particle).map(|(block, lane)| (system, block, lane))
    }

    /// A particle's block and lane, and its system's clock.
    pub fn find_mut(&mut self, particle: Handle) -> Option<(&mut Block, usize, f64)> {
        let particles = &mut self.systems.get_mut(&self.registry.system_of(particle)?)?.particles;
        let clock = particles.clock;
        particles.find_mut(particle).map(|(block, lane)| (block, lane, clock))
    }

    /// For a system that is known to exist.
    pub fn spawner(&mut self, system: Handle, time: f64, dt: f64) -> Spawner<'_> {
        let system = self.systems.get_mut(&system).expect("the caller checked the handle");
        let time = KernelTime { time, dt, origin: self.pose.position.as_vec3() };
        Spawner { system, registry: &mut self.registry, kernels: &self.changed_kernels, time }
    }

    /// The key that a system has with some seed.
    pub fn key_of(&self, system: Handle, seed: u64) -> RandomKey {
        self.keys.key(seed, self.branches[&system])
    }

    /// Gives it the random numbers that it would have had from another seed.
    pub fn reseed(&mut self, seed: u64) {
        self.keys.seed = seed;
        for (handle, system) in &mut self.systems {
            system.key = self.keys.key(seed, self.branches[handle]);
            system.stream = system.key.stream();
        }
        self.force_sets.values_mut().for_each(|set| set.reseed(&self.keys));
    }

    /// Starts a slot of a crowd afresh.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn reset_shares(&mut self, slot: usize, seed: u64) {
        for (handle, system) in &mut self.systems {
            system
                .shares
                .iter_mut()
                .for_each(|shares| shares.reset(slot, self.keys.key(seed, self.branches[handle])));
        }
    }

    /// Has its objects follow the instance. They `travel` there during the next iteration, or else jump.
    pub fn set_pose(&mut self, pose: Pose, travel: bool) {
        if std::mem::replace(&mut self.pose, pose) != pose {
            self.object_sets.values_mut().for_each(|set| set.follow(&pose, travel, self.tick));
        }
    }

    /// Takes the environments of a new tick.
    pub fn surround(&mut self, surroundings: impl Iterator<Item = Surrounding>) {
        self.surroundings.clear();
        self.surroundings.extend(surroundings);
        self.nearby.replace(self.surroundings.iter().map(|outer| OuterObstacles {
            groups: outer.environment.obstacles.clone(),
            poses: outer.poses,
        }));
    }

    /// Takes these sets through a step for all instances, and gives what those are to read.
    pub fn environment(
        &mut self,
        [forces, objects]: [Option<Handle>; 2],
        time: f64,
        dt: f64,
    ) -> Environment {
        [forces, objects].into_iter().flatten().for_each(|set| self.activate(set));
        let time = KernelTime { time, dt, origin: self.pose.position.as_vec3() };
        let step =
            ForceStep::new(time, 0.0, [RandomKey::new(0); 2], Obstacles::default(), &self.budget);
        let forces = forces
            .and_then(|set| self.force_sets.get_mut(&set))
            .map(|set| set.copy_for_instances(&step));
        let obstacles = objects.and_then(|set| self.object_sets.get_mut(&set)).map(|set| {
            let seen = set.catch_up(ALL_INSTANCES);
            set.obstacles(seen)
        });
        Environment {
            time,
            forces: forces.unwrap_or_default(),
            obstacles: obstacles.unwrap_or_default(),
        }
    }

    pub fn member(&self, object: Handle) -> Option<&ObjectMember> {
        let Entity::Object { set } = self.identify(object)? else { return None };
        Some(&self.object_sets[&set].members[&object])
    }

    pub fn object(&self, handle: Handle) -> Option<&Object> {
        self.member(handle).map(|member| &member.object)
    }

    pub fn set_of(&mut self, object: Handle) -> Option<&mut ObjectSet> {
        let Entity::Object { set } = self.identify(object)? else { return None };
        self.object_sets.get_mut(&set)
    }

    pub fn replace_object(&mut self, handle: Handle, object: Object, travels: bool) {
        let (tick, pose) = (self.tick, self.pose);
        if let Some(set) = self.set_of(handle) {
            set.replace(handle, object, &pose, travels, tick);
        }
    }

    /// The script's sets, or all that a mod has made, oldest first.
    pub fn owned_by(&self, owner: ModId) -> impl Iterator<Item = Handle> {
        self.owned.range((owner, Handle(0))..(owner + 1, Handle(0))).map(|(_, handle)| *handle)
    }

    /// The script's sets, and then all that the mods have made, each with its owner.
    #[cfg(feature = "cli")]
    pub fn owned(&self) -> impl Iterator<Item = (ModId, Handle)> {
        self.owned.iter().copied()
    }

    pub fn take_handle(&mut self, owner: ModId) -> Handle {
        self.handles[usize::from(owner != 0)].take(1)
    }

    fn register(&mut self, entity: Entity, owner: ModId) -> Result<(Serial, Handle)> {
        self.charge.try_grow(entity.bytes())?;
        let handle = self.take_handle(owner);
        self.entities.insert(handle, (entity, owner));
        if owner != 0 || matches!(entity, Entity::Set(_)) {
            self.owned.insert((owner, handle));
        }
        self.serial += 1;
        Ok((self.serial - 1, handle))
    }

    pub fn add_sets(&mut self, kind: SetKind, count: usize, owner: ModId) -> Result<Vec<Handle>> {
        self.budget.afford(count * Entity::Set(kind).bytes())?;
        (0..count).map(|_| self.add_set(kind, owner)).collect()
    }

    fn add_set(&mut self, kind: SetKind, owner: ModId) -> Result<Handle> {
        let (_, handle) = self.register(Entity::Set(kind), owner)?;
        match kind {
            SetKind::Particles => {
                self.branches.insert(handle, self.keys.next(owner, false));
                let (key, budget) = (self.key_of(handle, self.keys.seed), self.budget.clone());
                self.systems.insert(handle, System::new(handle, key, budget, &mut self.registry));
            }
            SetKind::Forces => _ = self.force_sets.insert(handle, ForceSet::new(&self.budget)),
            SetKind::Objects => _ = self.object_sets.insert(handle, ObjectSet::new(&self.budget)),
        }
        Ok(handle)
    }

    pub fn add_force(
        &mut self,
        set: Handle,
        force: Box<dyn Dynamics>,
        owner: ModId,
    ) -> Result<Handle> {
        let (serial, handle) = self.register(Entity::Force { set }, owner)?;
        if force.needs_birthplaces() {
            self.registry.restorers.insert(serial);
        }
        let branch = self.keys.next(owner, true);
        self.force_sets
            .entry(set)
            .and_modify(|set| set.insert(serial, handle, force, branch, &self.keys));
        Ok(handle)
    }

    pub fn add_object(&mut self, set: Handle, object: Object, owner: ModId) -> Result<Handle> {
        let (serial, handle) = self.register(Entity::Object { set }, owner)?;
        let unposed = (self.pose != Pose::IDENTITY).then(|| object.clone());
        self.object_sets.entry(set).and_modify(|set| set.insert(serial, handle, object, self.tick));
        unposed.into_iter().for_each(|object| self.replace_object(handle, object, false));
        Ok(handle)
    }

    pub fn add_birth_kernel(&mut self, kernel: Arc<Kernel>, owner: ModId) -> Result<Handle> {
        let (_, handle) = self.register(Entity::BirthKernel, owner)?;
        self.birth_kernels.insert(handle, kernel);
        Ok(handle)
    }

    pub fn add_play(&mut self, play: Play) -> Result<Handle> {
        let (serial, handle) = self.register(Entity::Play, play.owner)?;
        self.plays.insert(serial, handle, play);
        Ok(handle)
    }

    /// Notes that a system is iterated with these sets.
    pub fn note_use(&mut self, system: Handle, sets: [Option<Handle>; 2]) -> Result<()> {
        let Some(known) = self.systems.get_mut(&system).map(|system| &mut system.last_sets) else {
            return Ok(());
        };
        let is_new = std::mem::replace(known, sets) != sets;
        for set in sets.into_iter().flatten() {
            self.activate(set);
            if is_new {
                self.pair(system, set);
            }
        }
        self.budget.afford(0)
    }

    fn pair(&mut self, system: Handle, set: Handle) {
        if self.uses.insert((system, set)) {
            self.uses.insert((set, system));
            self.charge.grow(USE_BYTES);
        }
    }

    /// Counts births that a source gives a system at once, and returns how many it had given it.
    pub fn count_births(&mut self, source: Handle, system: Handle, count: u64) -> Result<u64> {
        let Some(Entity::Object { set }) = self.identify(source) else { return Ok(0) };
        self.pair(system, set);
        self.object_sets.get_mut(&set).map_or(Ok(0), |set| set.count_births(source, system, count))
    }

    #[inline]
    fn activate(&mut self, set: Handle) {
        if self.active.iter().rev().take(2).any(|recent| *recent == set) {
            return;
        }
        // A top level may iterate for ever, with no tick to end.
        if self.active.len() > 2 * self.entities.len() {
            self.active.retain(|set| self.entities.contains_key(set));
            self.active.sort_unstable();
            self.active.dedup();
        }
        self.active.push(set);
    }

    /// Empties a set.
    pub fn clear(&mut self, set: Handle) {
        let mut members = Vec::new();
        members.extend(self.force_sets.get(&set).into_iter().flat_map(|set| set.members.handles()));
        members
            .extend(self.object_sets.get(&set).into_iter().flat_map(|set| set.members.handles()));
        members.into_iter().for_each(|member| _ = self.remove(member));
        self.systems.entry(set).and_modify(|system| system.particles.clear());
    }

    /// Whether there was anything to remove.
    pub fn remove(&mut self, handle: Handle) -> bool {
        if handle.is_particle() {
            let system = self.registry.system_of(handle).and_then(|ps| self.systems.get_mut(&ps));
            return system.is_some_and(|system| system.particles.remove(handle));
        }
        let Some((entity, owner)) = self.entities.remove(&handle) else { return false };
        self.owned.remove(&(owner, handle));
        self.charge.shrink(entity.bytes());
        match entity {
            Entity::Force { set } => self.remove_force(set, handle),
            Entity::Object { set } => {
                _ = self.object_sets.entry(set).and_modify(|set| set.remove(handle))
            }
            Entity::BirthKernel => _ = self.birth_kernels.remove(&handle),
            Entity::Play => _ = self.plays.remove(handle),
            _ => self.remove_set(handle),
        }
        true
    }

    fn remove_force(&mut self, set: Handle, force: Handle) {
        let removed = self.force_sets.get_mut(&set).and_then(|set| set.remove(force));
        if let Some((serial, member)) = removed
            && self.registry.restorers.remove(&serial)
        {
            for system in member.systems() {
                let blocks = self.systems.get_mut(&system).map(|s| &mut s.particles.blocks);
                blocks.into_iter().flatten().for_each(|b| b.drop_extra(Extra::Home(serial)));
            }
        }
    }

    fn remove_set(&mut self, set: Handle) {
        self.clear(set);
        self.force_sets.remove(&set);
        self.branches.remove(&set);
        self.object_sets.remove(&set);
        self.systems.remove(&set).inspect(|system| self.registry.forget(system));
        let pairs = self.uses.extract_if((set, Handle(0))..(set, Handle(u64::MAX)), |_| true);
        for (_, other) in pairs.collect::<Vec<_>>() {
            self.uses.remove(&(other, set));
            self.charge.shrink(USE_BYTES);
            self.object_sets.entry(other).and_modify(|objects| objects.forget(set));
            if let Some(forces) = self.force_sets.get_mut(&other) {
                forces.forget(set);
                self.activate(other);
            }
        }
    }

    /// Of a loop: how many of its ticks came before this one.
    pub fn phase(&self) -> Option<u64> {
        Some(self.tick.checked_sub(1)? % self.period?.0)
    }

    pub fn begin_tick(&mut self) {
        self.tick += 1;
        let Some(phase) = self.phase() else { return };
        if phase == 0 {
            self.systems.values_mut().for_each(|system| system.begin_loop(&mut self.registry));
            self.object_sets.values_mut().for_each(ObjectSet::rewind_sources);
        }
        // The first round has fewer deaths than the others, which must not shift the numbers of later ticks.
        self.systems
            .values_mut()
            .for_each(|system| system.stream = system.key.with(u64::MAX - 1).with(phase).stream());
    }

    /// Ends a tick: spent forces go.
    pub fn end_tick(&mut self) {
        self.prefetcher.end_round();
        let mut active = std::mem::take(&mut self.active);
        active.sort_unstable();
        active.dedup();
        for set in active.drain(..) {
            self.object_sets.entry(set).and_modify(|objects| objects.end_tick(self.tick));
            let spent = self.force_sets.get(&set).into_iter().flat_map(ForceSet::spent);
            spent.collect::<Vec<_>>().into_iter().for_each(|force| _ = self.remove(force));
        }
        self.active = active;
    }
}
