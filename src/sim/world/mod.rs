//! Every set and member of one effect, by handle, and the `rows` that play them.
//!
//! [`World`] owns the systems, each `force_set` and each `object_set`. Both kinds of set keep their
//! `members` in order. An object set also keeps the `history` of its objects' moves, and can `weld`
//! those that move together. Random numbers come from `keys`, and each source has its `progress`.
//! The world of instances also has the `environment` of their spawner. A `round` is one tick of
//! some of the rows. `family` has children follow their carriers between steps, and
//! `poses` has shapes follow their meshes. It may have `gases`. `saving` turns a world into
//! bytes, and `twins` compares two.

pub mod environment;
mod family;
pub mod force_set;
mod gases;
mod history;
#[cfg(feature = "lua")]
mod instances;
pub mod keys;
mod members;
pub mod object_set;
mod poses;
pub mod progress;
mod round;
mod rows;
#[cfg(feature = "lua")]
mod saving;
#[cfg(feature = "lua")]
mod twins;
mod weld;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
#[cfg(feature = "lua")]
use glam::DVec3;
use rustc_hash::FxHashMap;

use self::environment::Surrounding;
use self::force_set::{Clocks, ForceMember, ForceSet};
use self::keys::{Branch, KeyTree};
use self::members::Members;
use self::object_set::{ObjectMember, ObjectSet};
use self::progress::SourceProgress;
use super::force::Dynamics;
use super::kernel::{ChangedKernels, Kernel};
use super::object::Object;
use super::storage::block::{Block, Extra};
use super::storage::frames::Frames;
use super::storage::prefetch::Prefetcher;
use super::storage::registry::Registry;
use super::storage::rows::{PerRow, ROWS, Row, RowMap, RowSet, id_of};
use super::storage::sparse::AttributeNames;
use super::storage::system::System;
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId, Serial};
use crate::geometry::pose::Pose;
use crate::sim::Spawner;
use crate::sim::air::{Air, Airs};
use crate::sim::fluid::gas::Gas;
use crate::sim::skin::Skins;
use crate::sim::storage::inputs::Inputs;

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
    Gas,
    Feed { gas: Handle },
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
    /// A particle system, or a gas.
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
    pub gases: BTreeMap<Handle, Gas>,
    pub airs: Airs,
    pub birth_kernels: FxHashMap<Handle, Arc<Kernel>>,
    pub changed_kernels: ChangedKernels,
    pub plays: Members<Play>,
    pub registry: Registry,
    pub attribute_names: AttributeNames,
    pub prefetcher: Prefetcher,
    pub budget: Arc<Budget>,
    /// The ticks after which its births and random numbers repeat, and the seconds.
    pub period: Option<(u64, f64)>,
    /// The serial number of the next entity.
    pub serial: Serial,
    /// Everything but particles.
    pub(super) entities: FxHashMap<Handle, (Entity, ModId)>,
    /// The script's sets, and all entities of mods.
    owned: BTreeSet<(ModId, Handle)>,
    /// Each system and each set that it has been iterated with, in both orders.
    uses: BTreeSet<(Handle, Handle)>,
    pub keys: KeyTree,
    /// Each system's.
    branches: FxHashMap<Handle, Branch>,

    pub rows: PerRow<Row>,
    pub inputs: Inputs,
    /// The row that calls are for.
    pub row: usize,
    pub occupied: RowSet,
    /// Whether its sets are one row's alone, so that they can be changed. That row is 0.
    pub is_private: bool,
    /// How each row has moved and turned since it was spawned.
    pub poses: Frames,
    /// Where each row has its spawner's coordinates.
    pub placements: Frames,
    /// By system and source.
    pub progress: RowMap<(Handle, Handle), SourceProgress>,
    pub clocks: Clocks,
    pub skins: Skins,
    /// By set and row: the copies that rows have taken in order to change a source.
    pub own_sets: BTreeMap<(Handle, usize), ObjectSet>,

    /// How many rounds have begun.
    pub round: u64,
    /// The rows that take part in this one. Between rounds, all do.
    pub due: RowSet,
    /// The force sets and object sets that have work to do at the end of this round.
    active: Vec<Handle>,
    /// Tells the travel that obstacles made in the last iteration from any other, if they made
    /// some.
    pub last_travel: Option<(Handle, u64)>,
    /// The environments of the rows' spawner, and of that one's.
    pub surroundings: Vec<Surrounding>,
    /// Whether an earlier round has seen those travel.
    pub are_surroundings_settled: bool,
    /// Where the fields that fill space have their origin, once a game has shifted its own.
    #[cfg(feature = "lua")]
    pub field_origin: DVec3,
    charge: Charge,
}

impl World {
    /// With one row, whose own it is.
    pub fn new(seed: u64, budget: Arc<Budget>) -> Self {
        let mut world = Self::without_rows(budget);
        world.rows.push(Row::new(seed));
        world.registry.pages.push(Arc::default());
        world.poses.set(0, [Pose::IDENTITY; 2]);
        world.placements = world.poses.clone();
        Self { occupied: RowSet::only(0), due: RowSet::only(0), is_private: true, ..world }
    }

    fn without_rows(budget: Arc<Budget>) -> Self {
        Self {
            systems: FxHashMap::default(),
            force_sets: FxHashMap::default(),
            object_sets: FxHashMap::default(),
            gases: BTreeMap::new(),
            airs: Airs::new(),
            birth_kernels: FxHashMap::default(),
            changed_kernels: ChangedKernels::default(),
            plays: Members::default(),
            registry: Registry::default(),
            attribute_names: AttributeNames::default(),
            prefetcher: Prefetcher::default(),
            period: None,
            serial: 1,
            entities: FxHashMap::default(),
            owned: BTreeSet::new(),
            uses: BTreeSet::new(),
            keys: KeyTree::default(),
            branches: FxHashMap::default(),
            rows: PerRow::new(),
            inputs: Inputs::default(),
            row: 0,
            occupied: RowSet::NONE,
            is_private: false,
            poses: Frames::default(),
            placements: Frames::default(),
            progress: RowMap::new(&budget),
            clocks: RowMap::new(&budget),
            own_sets: BTreeMap::new(),
            skins: Skins::new(),
            round: 0,
            due: RowSet::NONE,
            active: Vec::new(),
            last_travel: None,
            surroundings: Vec::new(),
            are_surroundings_settled: false,
            #[cfg(feature = "lua")]
            field_origin: DVec3::ZERO,
            charge: budget.charge(0),
            budget,
        }
    }

    pub fn identify(&self, handle: Handle) -> Option<Entity> {
        if !handle.is_particle() {
            let entity = self.entities.get(&handle)?.0;
            // A force that is spent for this row may still act on others.
            let is_gone = matches!(entity, Entity::Force { set } if !self.is_private && self.is_spent(set, handle));
            return Some(entity).filter(|_| !is_gone);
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
    pub fn find(&self, particle: Handle) -> Option<(&System, &Block, usize)> {
        let system = self.systems.get(&self.registry.system_of(self.row, particle)?)?;
        system.particles.find(id_of(self.row, particle)).map(|(block, lane)| (system, block, lane))
    }

    /// A particle's block and lane, and its system's clock.
    pub fn find_mut(&mut self, particle: Handle) -> Option<(&mut Block, usize, f64)> {
        let particles =
            &mut self.systems.get_mut(&self.registry.system_of(self.row, particle)?)?.particles;
        let clock = particles.clock;
        particles.find_mut(id_of(self.row, particle)).map(|(block, lane)| (block, lane, clock))
    }

    /// For a system that is known to exist.
    pub fn spawner(&mut self, system: Handle, dt: f64) -> Spawner<'_> {
        let system = self.systems.get_mut(&system).expect("the caller checked the handle");
        Spawner {
            system,
            registry: &mut self.registry,
            kernels: &self.changed_kernels,
            rows: &self.rows,
            inputs: &self.inputs,
            airs: &self.airs,
            skins: &self.skins,
            poses: &self.poses,
            dt,
        }
    }

    /// For a force that is known to be in that set.
    pub fn force_mut(&mut self, set: Handle, force: Handle) -> &mut ForceMember {
        let member = self.force_sets.get_mut(&set).and_then(|set| set.members.get_mut(force));
        member.expect("the caller checked the handle").1
    }

    /// An object set, as the present row has it.
    pub fn object_set(&self, set: Handle) -> Option<&ObjectSet> {
        self.object_set_of(self.row, set)
    }

    pub fn object_set_of(&self, row: usize, set: Handle) -> Option<&ObjectSet> {
        self.own_sets.get(&(set, row)).or_else(|| self.object_sets.get(&set))
    }

    pub fn member(&self, object: Handle) -> Option<&ObjectMember> {
        let Entity::Object { set } = self.identify(object)? else { return None };
        Some(&self.object_set(set)?.members[&object])
    }

    pub fn object(&self, handle: Handle) -> Option<&Object> {
        self.member(handle).map(|member| &member.object)
    }

    pub fn set_of(&mut self, object: Handle) -> Option<&mut ObjectSet> {
        let Entity::Object { set } = self.identify(object)? else { return None };
        self.object_sets.get_mut(&set)
    }

    /// Unless the world is private, this must be a source, and stay one. The row then gets a copy
    /// of its set.
    pub fn replace_object(&mut self, handle: Handle, object: Object, travels: bool) {
        let Some(Entity::Object { set: name }) = self.identify(handle) else { return };
        let Some(mut set) = self.object_sets.get_mut(&name) else { return };
        if !self.is_private {
            set = self.own_sets.entry((name, self.row)).or_insert_with(|| set.clone());
        }
        set.replace(handle, object, travels, self.round);
    }

    /// The script's sets, and then all that the mods have made, each with its owner.
    #[cfg(feature = "cli")]
    pub fn owned(&self) -> impl Iterator<Item = (ModId, Handle)> {
        self.owned.iter().copied()
    }

    pub fn take_handle(&mut self, owner: ModId) -> Handle {
        self.rows[self.row].handles[usize::from(owner != 0)].take(1)
    }

    fn register(&mut self, entity: Entity, owner: ModId) -> Result<(Serial, Handle)> {
        debug_assert!(self.is_private, "rows share these sets");
        self.charge.try_grow(entity.bytes())?;
        let handle = self.take_handle(owner);
        self.entities.insert(handle, (entity, owner));
        if owner != 0 || matches!(entity, Entity::Set(_) | Entity::Gas) {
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
                let branch = self.keys.next(owner, false);
                self.branches.insert(handle, branch);
                let key = self.keys.key(self.rows[0].seed, branch);
                let budget = self.budget.clone();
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
        self.budget.afford(force.bytes())?;
        let (serial, handle) = self.register(Entity::Force { set }, owner)?;
        self.charge.grow(force.bytes());
        if force.needs_birthplaces() {
            self.registry.restorers.insert(serial);
        }
        let branch = self.keys.next(owner, true);
        self.force_sets.entry(set).and_modify(|set| set.insert(serial, handle, force, branch));
        Ok(handle)
    }

    pub fn add_object(&mut self, set: Handle, object: Object, owner: ModId) -> Result<Handle> {
        let (serial, handle) = self.register(Entity::Object { set }, owner)?;

        self.object_sets
            .entry(set)
            .and_modify(|set| set.insert(serial, handle, object, self.round));

        Ok(handle)
    }

    pub fn add_birth_kernel(&mut self, mut kernel: Kernel, owner: ModId) -> Result<Arc<Kernel>> {
        let (_, handle) = self.register(Entity::BirthKernel, owner)?;
        kernel.handle = Some(handle);
        let kernel = Arc::new(kernel);
        self.birth_kernels.insert(handle, kernel.clone());
        Ok(kernel)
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
        Ok(self.budget.afford(0)?)
    }

    fn pair(&mut self, system: Handle, set: Handle) {
        if self.uses.insert((system, set)) {
            self.uses.insert((set, system));
            self.charge.grow(USE_BYTES);
        }
    }

    /// Counts births that a source gives a system at once, and returns how many it had given it.
    pub fn count_births(&mut self, source: Handle, system: Handle, count: u64) -> u64 {
        let births = &mut self.progress_of(system, source).births;
        std::mem::replace(births, births.saturating_add(count))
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
        self.release_carriers(set);
        self.air_mut(set).into_iter().for_each(Air::clear);
        self.systems.entry(set).and_modify(|system| system.clear_row(self.row));
    }

    /// Whether there was anything to remove.
    pub fn remove(&mut self, handle: Handle) -> bool {
        if handle.is_particle() {
            return self.remove_particle(self.row, handle);
        }
        let Some((entity, owner)) = self.entities.remove(&handle) else { return false };
        self.owned.remove(&(owner, handle));
        self.charge.shrink(entity.bytes());
        match entity {
            Entity::Force { set } => self.remove_force(set, handle),
            Entity::Object { set } => {
                let copies = self.own_sets.range_mut((set, 0)..(set, ROWS)).map(|(_, copy)| copy);
                copies.chain(self.object_sets.get_mut(&set)).for_each(|set| set.remove(handle));
                self.skins.retain(|(_, source), _| *source != handle);
            }
            Entity::BirthKernel => _ = self.birth_kernels.remove(&handle),
            Entity::Play => _ = self.plays.remove(handle),
            Entity::Gas => self.remove_gas(handle),
            Entity::Feed { gas } => {
                _ = self.gases.get_mut(&gas).map(|gas| gas.feeds.remove(&handle))
            }
            _ => self.remove_set(handle),
        }
        true
    }

    fn remove_force(&mut self, set: Handle, force: Handle) {
        let Some((serial, member)) =
            self.force_sets.get_mut(&set).and_then(|set| set.remove(force))
        else {
            return;
        };
        self.charge.shrink(member.force.bytes());
        self.registry.restorers.remove(&serial);
        for system in &member.systems {
            let blocks = self.systems.get_mut(system).map(|system| &mut system.particles.blocks);
            blocks.into_iter().flatten().for_each(|block| block.drop_extra(Extra::Home(serial)));
        }
    }

    fn remove_set(&mut self, set: Handle) {
        self.clear(set);
        self.force_sets.remove(&set);
        self.branches.remove(&set);
        self.object_sets.remove(&set);
        self.systems
            .remove(&set)
            .inspect(|_| self.registry.forget(self.row, set, Handle(u64::MAX)));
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
}
