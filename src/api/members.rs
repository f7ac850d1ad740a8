//! Particles, forces and objects: adding them, reading them and changing them.

use glam::Vec3;

use super::Context;
use super::scope::Phase;
use super::state::ModState;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::{MEMBERS, MEMBERS_WARNING};
use crate::base::property::{
    self, Properties, Property, Range, Slot, Value, as_written, check_direction,
};
use crate::base::random::RandomKey;
use crate::sim::Spawner;
use crate::sim::force::variants::ForceVariant;
use crate::sim::force::{Dynamics, Force};
use crate::sim::storage::particle::Particle;
use crate::sim::storage::rows::id_of;
use crate::sim::storage::snapshot::Snapshot;
use crate::sim::storage::values::AttributeValues;
use crate::sim::world::{Entity, SetKind};

const HAS_PROPERTIES: &str = "a particle, force, object, birth kernel, gas, feed, light or shader";

pub(super) fn force_properties<'a>(
    variant: &'a mut ForceVariant,
    mask: &'a mut u32,
) -> Vec<Property<'a>> {
    let mut all = variant.force.properties();
    all.push(Property::new("enabled", Slot::Flag(&mut variant.enabled)));
    // A kernel's own uniform of that name hides it.
    if all.iter().all(|property| property.name != "mask") {
        all.push(Property::new("mask", Slot::Bits(mask)));
    }
    all
}

impl Context {
    /// Adds a particle of the current state to the open system; `None` if that is full.
    pub fn new_particle(&mut self) -> Result<Option<Handle>> {
        let ps = self.open_set(SetKind::Particles)?;
        Ok((self.spawn(ps, 1)? == 1)
            .then(|| Handle(self.world.systems[&ps].shares[self.world.row].next_handle().0 - 1)))
    }

    /// Adds particles of the current state to the open system, and returns how many fitted.
    pub fn new_particles(&mut self, count: u64) -> Result<usize> {
        let ps = self.open_set(SetKind::Particles)?;
        let count = self.thinned(count, false);
        self.spawn(ps, count)
    }

    /// For a system that is known to exist.
    pub(super) fn spawner(&mut self, ps: Handle) -> Spawner<'_> {
        self.world.spawner(ps, self.mod_state().dt)
    }

    fn spawn(&mut self, ps: Handle, count: u64) -> Result<usize> {
        let row = self.world.row;
        let count = self.unless_stopped(count);
        let ModState { state, dt, .. } = &*self.own[row].states[self.current_mod];
        let added = self.world.spawner(ps, *dt).spawn(row, &state.template, count)?;
        self.warn_of_idle_curve(added > 0 && state.template.has_idle_curve());
        self.note_births(ps, added);
        Ok(added)
    }

    /// A callback sees obstacles where they have travelled to, which `ps` may not have seen yet.
    #[inline]
    pub(super) fn note_births(&mut self, ps: Handle, count: usize) {
        if let Some(after) = self.world.last_travel.filter(|_| self.phase == Phase::Callback) {
            let row = self.world.row;
            let system = self.spawner(ps).system;
            let end = id_of(row, system.shares[row].next_handle());
            system.late.add(end - count as u64..end, after);
        }
    }

    /// Keeps each of so many births by the chance that the density gives.
    fn thinned(&mut self, births: u64, is_essential: bool) -> u64 {
        self.world.registry.note_demand(self.world.row, births, is_essential);
        let seed = self.world.own().seed;
        let density = self.world.own().density_for(is_essential);
        if density == 1.0 {
            return births;
        }
        let spare = self.own[self.world.row]
            .spare_birth
            .get_or_insert_with(|| RandomKey::new(seed).chance());
        let total = *spare + births as f64 * density;
        *spare = total.fract();
        total as u64
    }

    pub(super) fn unless_stopped(&self, births: u64) -> u64 {
        if self.world.own().is_stopped && self.phase != Phase::Callback { 0 } else { births }
    }

    /// Gives `count` births from a source now, with its shape's first point at `place` if given.
    /// Returns how many fitted.
    pub fn burst(
        &mut self,
        source: Handle,
        ps: Handle,
        count: u64,
        place: Option<Vec3>,
    ) -> Result<usize> {
        self.aimed_burst(source, ps, count, place, None)
    }

    /// As [`Self::burst`]. With a `direction`, the births are turned by the shortest way from +Y to that.
    pub fn aimed_burst(
        &mut self,
        source: Handle,
        ps: Handle,
        count: u64,
        place: Option<Vec3>,
        direction: Option<Vec3>,
    ) -> Result<usize> {
        self.allow_change()?;
        let outward = self.world.poses.pose(self.world.row).inverse();
        let direction =
            direction.map(|direction| check_direction("direction", direction)).transpose()?;
        let direction = direction.map(|direction| outward.vector(direction).normalize());
        let handle = source;
        let source = self.source(source)?.clone();
        self.expect_set(SetKind::Particles, ps)?;
        let placement = match place {
            Some(place) => {
                let place = Range::Any.check_vector("position", place)?.as_dvec3();
                source.placement.at(outward.point(place))
            }
            None => source.placement,
        };
        let count = self.thinned(self.unless_stopped(count), source.essential);
        let before =
            source.template.kernel().map_or(0, |_| self.world.count_births(handle, ps, count));
        let row = self.world.row;
        let added = self.spawner(ps).burst(
            row,
            (handle, &source),
            (&placement, direction),
            count,
            before,
        )?;
        self.note_births(ps, added);
        self.warn_of_idle_curve(added > 0 && source.template.has_idle_curve());
        Ok(added)
    }

    /// Adds a force to the open force set.
    pub fn new_force(&mut self, force: impl Force) -> Result<Handle> {
        self.add_force(Box::new(force))
    }

    pub(crate) fn add_force(&mut self, mut force: Box<dyn Dynamics>) -> Result<Handle> {
        let set = self.open_set(SetKind::Forces)?;
        force.validate()?;
        force.gases().into_iter().try_for_each(|gas| self.air(gas).map(drop))?;
        self.make_room_in(set, "forces in a set")?;
        self.world.add_force(set, force, self.current_mod)
    }

    pub(super) fn make_room_in(&mut self, set: Handle, what: &'static str) -> Result<()> {
        let count = self.count(set)? + 1;
        Error::check_limit(count, MEMBERS, what)?;
        self.own_sets();
        if count == MEMBERS_WARNING {
            self.warn_once("a set has 10,000 forces or objects; is one being added in every tick?");
        }
        Ok(())
    }

    /// A particle's present attributes.
    #[inline]
    pub fn particle(&self, p: Handle) -> Result<Particle> {
        self.attributes(p).map(Particle::from)
    }

    #[inline]
    pub(super) fn attributes(&self, p: Handle) -> Result<AttributeValues> {
        let (system, block, lane) =
            self.world.find(p).ok_or_else(|| self.wrong_handle("p", "a particle", p))?;
        let mut values = block.read(lane, system.particles.clock);
        self.world.follow_carrier(block, lane, &mut values);
        Ok(values)
    }

    pub(super) fn snapshot(&self, p: Handle) -> Result<Snapshot> {
        let (system, block, lane) =
            self.world.find(p).ok_or_else(|| self.wrong_handle("p", "a particle", p))?;
        Ok(self.world.snapshot(block, lane, system.particles.clock))
    }

    /// Makes a particle die in its system's next iteration.
    pub fn kill(&mut self, p: Handle) -> Result<()> {
        self.allow_change()?;
        let Some((block, lane, _)) = self.world.find_mut(p) else {
            return Err(self.wrong_handle("p", "a particle", p));
        };
        block.kill_pending.set(lane, true);
        Ok(())
    }

    /// The named properties of a particle, force or object.
    pub fn get(&self, handle: Handle) -> Result<Vec<(String, Value)>> {
        let mut values = match self.world.identify(handle) {
            Some(Entity::Particle) => {
                return Ok(self.snapshot(handle)?.read(&self.world.attribute_names));
            }
            Some(Entity::BirthKernel) => property::read(
                &self
                    .world
                    .changed_kernels
                    .present(&self.world.birth_kernels[&handle])
                    .clone()
                    .properties(),
            ),
            Some(Entity::Force { set }) => {
                let member = &self.world.force_sets[&set].members[&handle];
                property::read(&force_properties(&mut member.variant(self.world.row), &mut {
                    member.mask
                }))
            }
            Some(Entity::Object { .. }) => self.object(handle)?.read(),
            Some(Entity::Gas) => self.gas_properties(handle),
            Some(Entity::Feed { gas }) => {
                property::read(&self.world.gases[&gas].feeds[&handle].clone().properties())
            }
            _ => self
                .get_asset(handle)
                .ok_or_else(|| self.wrong_handle("h", HAS_PROPERTIES, handle))?,
        };
        for (_, value) in &mut values {
            // A mask has more digits than a float.
            if let Value::Number(x) = value
                && (x.fract() != 0.0 || f64::from(*x as f32) == *x)
            {
                *x = as_written(*x as f32);
            }
        }
        Ok(values)
    }

    fn set_force(&mut self, set: Handle, force: Handle, changes: &[(&str, Value)]) -> Result<()> {
        let row = self.world.row;
        let member = self.world.force_mut(set, force);
        let mut variant = member.variant(row);
        let mut mask = member.mask;
        property::write(force_properties(&mut variant, &mut mask), changes)?;
        variant.force.check()?;
        let is_masked_anew = mask != member.mask;
        let known = member.force.gases();
        let mut new_gases = variant.force.gases().into_iter().filter(|gas| !known.contains(gas));
        new_gases.try_for_each(|gas| self.air(gas).map(drop))?;
        if is_masked_anew || !variant.force.can_vary_by_row() {
            self.own_sets();
        }
        let is_private = self.world.is_private;
        let member = self.world.force_mut(set, force);
        member.mask = mask;
        if is_private {
            member.replace(variant);
        } else {
            member.variants.set(row, Some(variant));
        }
        Ok(())
    }

    /// Changes named properties of a particle, force or object: all of them, or none.
    pub fn set(&mut self, handle: Handle, changes: &[(&str, Value)]) -> Result<()> {
        if !handle.is_particle() && self.assets().get(handle).is_some() {
            return self.set_asset(handle, changes);
        }
        self.allow_change()?;
        match self.world.identify(handle) {
            Some(Entity::Particle) => {
                let before = self.snapshot(handle)?;
                let after = before.clone().changed(changes, &self.world.attribute_names)?;
                self.world.store(handle, &before, &after);
            }
            Some(Entity::BirthKernel) => {
                self.own_sets();
                let made = &self.world.birth_kernels[&handle];
                let mut kernel = self.world.changed_kernels.present(made).clone();
                property::write(kernel.properties(), changes)?;
                self.world.changed_kernels.insert(handle, kernel);
            }
            Some(Entity::Force { set }) => self.set_force(set, handle, changes)?,
            Some(Entity::Gas) => self.set_gas(handle, changes)?,
            Some(Entity::Feed { gas }) => self.set_feed(gas, handle, changes)?,
            Some(Entity::Object { .. }) => self.set_object(handle, changes, Default::default())?,
            _ => return Err(self.wrong_handle("h", HAS_PROPERTIES, handle)),
        }
        Ok(())
    }
}
