//! Particles, forces and objects: adding them, reading them and changing them.

use glam::Vec3;

use super::Context;
use super::scope::Phase;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::{MEMBERS, MEMBERS_WARNING};
use crate::base::property::{self, Properties, Property, Range, Slot, Value, as_written};
use crate::geometry::Shape;
use crate::sim::force::{Dynamics, Force};
use crate::sim::object::{Action, Object};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Extra;
use crate::sim::storage::particle::Particle;
use crate::sim::storage::values::AttributeValues;
use crate::sim::world::{Entity, SetKind};

const HAS_PROPERTIES: &str = "a particle, force or object";

fn force_properties<'a>(force: &'a mut dyn Dynamics, enabled: &'a mut bool) -> Vec<Property<'a>> {
    let mut all = force.properties();
    all.push(Property::new("enabled", Slot::Flag(enabled)));
    all
}

impl Context {
    /// Adds a particle of the current state to the open system; `None` if that is full.
    pub fn new_particle(&mut self) -> Result<Option<Handle>> {
        let ps = self.open_set(SetKind::Particles)?;
        Ok((self.spawn(ps, 1)? == 1).then(|| Handle(self.world.systems[&ps].next_handle().0 - 1)))
    }

    /// Adds particles of the current state to the open system, and returns how many fitted.
    pub fn new_particles(&mut self, count: u64) -> Result<usize> {
        self.spawn(self.open_set(SetKind::Particles)?, count)
    }

    fn spawn(&mut self, ps: Handle, count: u64) -> Result<usize> {
        let (template, count) =
            (&self.mod_states[self.current_mod].state.template, self.unless_stopped(count));
        let added = self.world.spawner(ps).spawn(template, count)?;
        self.warn_of_idle_curve(added > 0 && template.has_idle_curve());
        self.note_births(ps, added);
        Ok(added)
    }

    /// A callback sees obstacles where they have travelled to, which `ps` may not have seen yet.
    #[inline]
    fn note_births(&mut self, ps: Handle, count: usize) {
        if let Some(after) = self.world.last_travel.filter(|_| self.phase == Phase::Callback) {
            let system = self.world.spawner(ps).system;
            let end = system.next_handle().0;
            system.late.add(end - count as u64..end, after);
        }
    }

    fn unless_stopped(&self, births: u64) -> u64 {
        if self.stopped && self.phase != Phase::Callback { 0 } else { births }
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
        self.allow_change()?;
        let source = self.source(source)?.clone();
        self.expect_set(SetKind::Particles, ps)?;
        let placement = match place {
            Some(place) => source.placement.at(Range::Any.check_vector("position", place)?),
            None => source.placement,
        };
        let count = self.unless_stopped(count);
        let added = self.world.spawner(ps).burst(&source, &placement, count)?;
        self.note_births(ps, added);
        self.warn_of_idle_curve(added > 0 && source.template.has_idle_curve());
        Ok(added)
    }

    /// Adds a force to the open force set.
    pub fn new_force(&mut self, mut force: impl Force) -> Result<Handle> {
        let set = self.open_set(SetKind::Forces)?;
        force.validate()?;
        self.make_room_in(set, "forces in a set")?;
        self.world.add_force(set, Box::new(force), self.current_mod)
    }

    /// Adds an object to the open object set. A source keeps a copy of the current state.
    pub fn new_object(&mut self, shape: impl Into<Shape>, action: Action) -> Result<Handle> {
        let set = self.open_set(SetKind::Objects)?;
        let object = Object::new(shape.into(), action, self.state().template.clone())?;
        self.make_room_in(set, "objects in a set")?;
        self.world.add_object(set, object, self.current_mod)
    }

    fn make_room_in(&mut self, set: Handle, what: &'static str) -> Result<()> {
        let count = self.count(set)? + 1;
        Error::check_limit(count, MEMBERS, what)?;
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
        Ok(block.read(lane, system.particles.clock))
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
                return Ok(property::read(&self.attributes(handle)?.properties()));
            }
            Some(Entity::Force { set }) => {
                let member = &self.world.force_sets[&set].members[&handle];
                property::read(&force_properties(&mut *member.force.clone(), &mut {
                    member.enabled
                }))
            }
            Some(Entity::Object { set }) => {
                self.world.object_sets[&set].members[&handle].object.read()
            }
            _ => return Err(self.wrong_handle("h", HAS_PROPERTIES, handle)),
        };
        for (_, value) in &mut values {
            if let Value::Number(x) = value {
                *x = as_written(*x as f32);
            }
        }
        Ok(values)
    }

    /// Changes named properties of a particle, force or object: all of them, or none.
    pub fn set(&mut self, handle: Handle, changes: &[(&str, Value)]) -> Result<()> {
        self.allow_change()?;
        match self.world.identify(handle) {
            Some(Entity::Particle) => {
                let mut values = self.attributes(handle)?;
                property::write(values.properties(), changes)?;
                if let Some((block, lane, clock)) = self.world.find_mut(handle) {
                    let jumps = values.vector(Attribute::X) != block.motion.position.get(lane);
                    if jumps && block.extra(Extra::Previous).is_some() {
                        block.extra_mut(Extra::Previous).0.set(lane, Vec3::NAN);
                    }
                    block.write(lane, values, clock);
                }
            }
            Some(Entity::Force { set }) => {
                if let Some((_, member)) =
                    self.world.force_sets.get_mut(&set).and_then(|set| set.members.get_mut(handle))
                {
                    let (mut force, mut enabled) = (member.force.clone(), member.enabled);
                    property::write(force_properties(&mut *force, &mut enabled), changes)?;
                    force.check()?;
                    (member.force, member.enabled) = (force, enabled);
                }
            }
            Some(Entity::Object { .. }) => {
                let before = self.object(handle)?;
                let object = before.changed(changes)?;
                if let Some(ps) = object.system.filter(|ps| Some(*ps) != before.system) {
                    let wrong = |_| self.wrong_handle("system", "a particle system", ps);
                    self.expect_set(SetKind::Particles, ps).map_err(wrong)?;
                }
                let travels = object.is_source() || object.placement == before.placement;
                self.world.replace_object(handle, object, travels);
            }
            _ => return Err(self.wrong_handle("h", HAS_PROPERTIES, handle)),
        }
        Ok(())
    }

    /// Moves an object's first point to `place`. It travels there during the next iteration,
    /// unless it is to `jump`.
    pub fn move_to(&mut self, object: Handle, place: Vec3, jump: bool) -> Result<()> {
        self.allow_change()?;
        let mut moved = self.object(object)?.clone();
        moved.placement = moved.placement.at(Range::Any.check_vector("position", place)?);
        if let Some(set) = self.world.set_of(object).filter(|_| !moved.is_source()) {
            moved.placement = set.weld(moved.placement);
        }
        self.world.replace_object(object, moved, !jump);
        Ok(())
    }

    /// Gives a source a copy of the current state.
    pub fn recapture(&mut self, source: Handle) -> Result<()> {
        self.allow_change()?;
        let object =
            Object { template: self.state().template.clone(), ..self.source(source)?.clone() };
        self.world.replace_object(source, object, true);
        Ok(())
    }

    fn object(&self, handle: Handle) -> Result<&Object> {
        self.world.object(handle).ok_or_else(|| self.wrong_handle("object", "an object", handle))
    }

    pub(super) fn source(&self, handle: Handle) -> Result<&Object> {
        let source = self.world.object(handle).filter(|object| object.is_source());
        source.ok_or_else(|| {
            self.wrong_handle("source", "an object whose action is dps.SOURCE", handle)
        })
    }
}
