//! Every set and member of one effect, by handle.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::block::{Block, Extra};
use super::force::Dynamics;
use super::force_set::ForceSet;
use super::object::Object;
use super::object_set::ObjectSet;
use super::random::Key;
use super::system::{Registry, System};
use crate::base::error::Result;
use crate::base::handle::{Counter, Handle};
use crate::base::limits::{Budget, Charge};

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
pub enum Thing {
    Set(SetKind),
    Particle,
    Force { set: Handle },
    Object { set: Handle },
}

impl Thing {
    /// Roughly what one takes, with its share of the tables that hold it.
    fn bytes(self) -> usize {
        if matches!(self, Self::Force { .. }) { 256 } else { 1024 }
    }
}

/// Who made something: 0 is the script, and each mod has a number.
pub type Owner = usize;

#[derive(Debug)]
pub struct World {
    pub systems: FxHashMap<Handle, System>,
    pub force_sets: FxHashMap<Handle, ForceSet>,
    pub object_sets: FxHashMap<Handle, ObjectSet>,
    pub registry: Registry,
    pub handles: Counter,
    pub budget: Arc<Budget>,
    pub tick: u64,
    /// Everything but particles.
    things: FxHashMap<Handle, (Thing, Owner)>,
    seed: Key,
    charge: Charge,
}

impl World {
    pub fn new(seed: u64, budget: Arc<Budget>) -> Self {
        Self {
            systems: FxHashMap::default(),
            force_sets: FxHashMap::default(),
            object_sets: FxHashMap::default(),
            registry: Registry::default(),
            handles: Counter::starting_at(1),
            tick: 0,
            things: FxHashMap::default(),
            seed: Key::new(seed),
            charge: budget.charge(0),
            budget,
        }
    }

    pub fn identify(&self, handle: Handle) -> Option<Thing> {
        if !handle.is_particle() {
            return self.things.get(&handle).map(|(thing, _)| *thing);
        }
        self.find(handle).map(|_| Thing::Particle)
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

    /// A system that is known to exist, with what its births need.
    pub fn system_mut(&mut self, system: Handle) -> (&mut System, &mut Registry) {
        (self.systems.get_mut(&system).expect("the caller checked the handle"), &mut self.registry)
    }

    pub fn object(&self, handle: Handle) -> Option<&Object> {
        let Thing::Object { set } = self.identify(handle)? else { return None };
        Some(&self.object_sets[&set].members[&handle].object)
    }

    pub fn replace_object(&mut self, handle: Handle, object: Object, travels: bool) {
        if let Some(Thing::Object { set }) = self.identify(handle) {
            self.object_sets
                .entry(set)
                .and_modify(|set| set.replace(handle, object, travels, self.tick));
        }
    }

    /// The handles that pass a test, oldest first.
    pub fn select(&self, test: impl Fn(Thing, Owner) -> bool) -> Vec<Handle> {
        let passing = self.things.iter().filter(|(_, (thing, owner))| test(*thing, *owner));
        let mut handles: Vec<_> = passing.map(|(handle, _)| *handle).collect();
        handles.sort_unstable();
        handles
    }

    fn register(&mut self, thing: Thing, owner: Owner) -> Result<Handle> {
        self.charge.try_grow(thing.bytes())?;
        let handle = self.handles.take(1);
        self.things.insert(handle, (thing, owner));
        Ok(handle)
    }

    pub fn add_sets(&mut self, kind: SetKind, count: usize, owner: Owner) -> Result<Vec<Handle>> {
        self.budget.afford(count * Thing::Set(kind).bytes())?;
        (0..count).map(|_| self.add_set(kind, owner)).collect()
    }

    fn add_set(&mut self, kind: SetKind, owner: Owner) -> Result<Handle> {
        let handle = self.register(Thing::Set(kind), owner)?;
        match kind {
            SetKind::Particles => {
                let system =
                    System::new(handle, self.seed, self.budget.clone(), &mut self.registry);
                self.systems.insert(handle, system);
            }
            SetKind::Forces => _ = self.force_sets.insert(handle, ForceSet::default()),
            SetKind::Objects => _ = self.object_sets.insert(handle, ObjectSet::default()),
        }
        Ok(handle)
    }

    pub fn add_force(
        &mut self,
        set: Handle,
        force: Box<dyn Dynamics>,
        owner: Owner,
    ) -> Result<Handle> {
        let handle = self.register(Thing::Force { set }, owner)?;
        if force.needs_birthplaces() {
            self.registry.restorers.push(handle);
        }
        self.force_sets.entry(set).or_default().insert(handle, force);
        Ok(handle)
    }

    pub fn add_object(&mut self, set: Handle, object: Object, owner: Owner) -> Result<Handle> {
        let handle = self.register(Thing::Object { set }, owner)?;
        self.object_sets.entry(set).or_default().insert(handle, object);
        Ok(handle)
    }

    /// Empties a set.
    pub fn clear(&mut self, set: Handle) {
        let mut members = Vec::new();
        members.extend(self.force_sets.get(&set).into_iter().flat_map(|set| set.members.keys()));
        members.extend(self.object_sets.get(&set).into_iter().flat_map(|set| set.members.keys()));
        members.into_iter().for_each(|member| _ = self.remove(member));
        self.systems.entry(set).and_modify(|system| system.particles.clear());
    }

    /// Whether there was anything to remove.
    pub fn remove(&mut self, handle: Handle) -> bool {
        if handle.is_particle() {
            let system = self.registry.system_of(handle).and_then(|ps| self.systems.get_mut(&ps));
            return system.is_some_and(|system| system.particles.remove(handle));
        }
        let Some((thing, _)) = self.things.remove(&handle) else { return false };
        self.charge.shrink(thing.bytes());
        match thing {
            Thing::Force { set } => self.remove_force(set, handle),
            Thing::Object { set } => {
                _ = self.object_sets.entry(set).and_modify(|set| set.remove(handle))
            }
            _ => self.remove_set(handle),
        }
        true
    }

    fn remove_force(&mut self, set: Handle, force: Handle) {
        self.force_sets.entry(set).and_modify(|set| _ = set.members.remove(&force));
        if let Ok(index) = self.registry.restorers.binary_search(&force) {
            self.registry.restorers.remove(index);
            let blocks = self.systems.values_mut().flat_map(|system| &mut system.particles.blocks);
            blocks.for_each(|block| block.drop_extra(Extra::Home(force)));
        }
    }

    fn remove_set(&mut self, set: Handle) {
        self.clear(set);
        self.force_sets.remove(&set);
        self.object_sets.remove(&set);
        if let Some(system) = self.systems.remove(&set) {
            self.registry.forget(&system);
            self.force_sets.values_mut().for_each(|forces| forces.forget(set));
            self.object_sets.values_mut().for_each(|objects| objects.forget(set));
        }
    }

    /// Ends a tick: spent forces go.
    pub fn end_tick(&mut self) {
        let spent: Vec<_> = self.force_sets.values_mut().flat_map(ForceSet::take_spent).collect();
        spent.into_iter().for_each(|force| _ = self.remove(force));
        self.object_sets.values_mut().for_each(|set| set.end_tick(self.tick));
    }
}
