//! Sets and handles: making, opening, listing and removing.

use super::Context;
use super::scope::Opened;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::{MAX_PARTICLES, SETS_PER_CALL};
use crate::sim::object::Object;
use crate::sim::storage::rows::id_of;
use crate::sim::storage::system::System;
use crate::sim::world::{Entity, SetKind};

impl SetKind {
    /// What follows `Gen`, `New` and `End` in the names of its calls.
    pub(crate) fn suffix(self) -> &'static str {
        ["ParticleSystem", "ForceSet", "ObjectSet"][self as usize]
    }

    fn noun(self) -> &'static str {
        ["a particle system", "a force set", "an object set"][self as usize]
    }

    fn parameter(self) -> &'static str {
        ["ps", "fs", "os"][self as usize]
    }
}

/// A place in a walk over a set. It skips members that go, and stops short of those that come.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    set: Handle,
    /// Particles go by their handles, and other members by their serial numbers.
    next: u64,
    end: u64,
}

impl Context {
    /// Makes an empty set.
    pub fn gen_set(&mut self, kind: SetKind) -> Result<Handle> {
        Ok(self.gen_sets(kind, 1)?[0])
    }

    pub(crate) fn gen_sets(&mut self, kind: SetKind, count: usize) -> Result<Vec<Handle>> {
        self.allow_change()?;
        if !(1..=SETS_PER_CALL).contains(&count) {
            return Err(Error::invalid(
                "n",
                format!("a count from 1 to the limit of {SETS_PER_CALL}"),
                count,
            ));
        }
        self.own_sets();
        self.world.add_sets(kind, count, self.current_mod)
    }

    /// Opens a set for adding. One of each kind can be open.
    pub fn open(&mut self, kind: SetKind, set: Handle) -> Result<()> {
        self.allow_change()?;
        self.expect_set(kind, set)?;
        if let Some(Opened { site, .. }) = &self.open[kind as usize] {
            let since = site.as_ref().map_or(String::new(), |site| format!(", since {site}"));
            let noun = kind.noun();
            let suffix = kind.suffix();
            return Err(Error::misplaced(format!(
                "{noun} is already open{since}; call End{suffix} first"
            )));
        }
        self.open[kind as usize] = Some(Opened { set, site: self.site.take() });
        Ok(())
    }

    /// Closes the open set of a kind.
    pub fn end(&mut self, kind: SetKind) -> Result<()> {
        self.open[kind as usize].take().map(drop).ok_or_else(|| none_open(kind))
    }

    #[inline]
    pub(super) fn open_set(&self, kind: SetKind) -> Result<Handle> {
        self.allow_change()?;
        let set = self.open[kind as usize].as_ref().ok_or_else(|| none_open(kind))?.set;
        if self.world.identify(set).is_none() {
            return Err(Error::misplaced(format!("{} was removed while it was open", kind.noun())));
        }
        Ok(set)
    }

    #[inline]
    pub(crate) fn expect_set(&self, kind: SetKind, set: Handle) -> Result<()> {
        if self.world.has_set(kind, set) {
            return Ok(());
        }
        Err(self.wrong_handle(kind.parameter(), kind.noun(), set))
    }

    pub(super) fn system_mut(&mut self, ps: Handle) -> Result<&mut System> {
        self.expect_set(SetKind::Particles, ps)?;
        self.own_sets();
        Ok(self.spawner(ps).system)
    }

    #[cold]
    pub(crate) fn wrong_handle(&self, parameter: &str, expected: &str, handle: Handle) -> Error {
        let what = match self.world.identify(handle) {
            Some(Entity::Set(kind)) => kind.noun(),
            Some(Entity::Particle) => "a particle",
            Some(Entity::Force { .. }) => "a force",
            Some(Entity::Object { .. })
                if self.world.object(handle).is_some_and(Object::is_source) =>
            {
                "a source"
            }
            Some(Entity::Object { .. }) => "an object",
            Some(Entity::BirthKernel) => "a birth kernel",
            Some(Entity::Play) => "a Play",
            Some(Entity::Gas) => "a gas",
            Some(Entity::Feed { .. }) => "a feed",
            None if handle.is_particle() => "a particle that is gone",
            None => self.assets().noun(handle).unwrap_or("gone, or was never one"),
        };
        Error::invalid(parameter, expected, format!("{}, which is {what}", handle.0 as i64))
    }

    /// Whether a handle names something that still exists.
    pub fn is_alive(&self, handle: Handle) -> bool {
        self.world.identify(handle).is_some() || self.assets().noun(handle).is_some()
    }

    /// Sets a system's capacity. Particles that it already has stay.
    pub fn max_particles(&mut self, ps: Handle, count: usize) -> Result<()> {
        self.allow_change()?;
        let system = self.system_mut(ps)?;
        if count > MAX_PARTICLES {
            return Err(Error::invalid(
                "n",
                format!("a count up to the limit of {MAX_PARTICLES}"),
                count,
            ));
        }
        system.capacity = count;
        system.has_own_capacity = true;
        Ok(())
    }

    /// The number of members of a set.
    pub fn count(&self, set: Handle) -> Result<usize> {
        let world = &self.world;
        (world.systems.get(&set).map(|system| system.shares[world.row].count))
            .or_else(|| {
                let forces = &world.force_sets.get(&set)?.members;
                Some(if world.is_private {
                    forces.len()
                } else {
                    forces.handles().filter(|force| self.is_alive(*force)).count()
                })
            })
            .or_else(|| Some(world.object_sets.get(&set)?.members.len()))
            .ok_or_else(|| {
                self.wrong_handle("set", "a particle system, force set or object set", set)
            })
    }

    /// The members of a set, oldest first.
    pub fn each(&self, set: Handle) -> Result<impl Iterator<Item = Handle>> {
        let mut cursor = self.cursor(set)?;
        Ok(std::iter::from_fn(move || self.advance(&mut cursor)))
    }

    pub(crate) fn cursor(&self, set: Handle) -> Result<Cursor> {
        self.count(set)?;
        let end = self
            .world
            .systems
            .get(&set)
            .map_or(self.world.serial, |ps| ps.shares[self.world.row].next_handle().0);
        Ok(Cursor { set, next: 0, end })
    }

    pub(crate) fn advance(&self, cursor: &mut Cursor) -> Option<Handle> {
        let world = &self.world;
        let rest = cursor.next..cursor.end;
        let (place, member) = match world.identify(cursor.set)? {
            Entity::Set(SetKind::Particles) => {
                let particle = world.systems[&cursor.set]
                    .particles
                    .first_from(id_of(world.row, Handle(rest.start)));
                particle.filter(|p| p.0 < rest.end).map(|p| (p.0, p))?
            }
            Entity::Set(SetKind::Forces) => {
                let (serial, force, _) = world.force_sets[&cursor.set].members.first_in(rest)?;
                (serial, force)
            }
            _ => {
                let (serial, object, _) = world.object_sets[&cursor.set].members.first_in(rest)?;
                (serial, object)
            }
        };
        cursor.next = place + 1;
        if member.is_particle() || self.is_alive(member) {
            Some(member)
        } else {
            self.advance(cursor)
        }
    }

    /// Empties a set or a gas, with no callbacks.
    pub fn clear(&mut self, set: Handle) -> Result<()> {
        self.allow_change()?;
        if !self.is_gas(set) {
            self.count(set)?;
        }
        if !self.world.has_set(SetKind::Particles, set) {
            self.own_sets();
        }
        self.world.clear(set);
        self.canvas.forget(set, self.world.row);
        Ok(())
    }

    /// Removes whatever has a handle, at once and with no callback.
    pub fn remove(&mut self, handle: Handle) -> Result<()> {
        if self.assets().get(handle).is_some() {
            self.assets_mut().remove(handle);
            return Ok(());
        }
        self.allow_change()?;
        let row = self.world.row;
        match self.world.identify(handle) {
            None => {
                return Err(self.wrong_handle("h", "the handle of something that exists", handle));
            }
            Some(Entity::Particle) => {
                let system = self
                    .world
                    .registry
                    .system_of(row, handle)
                    .and_then(|ps| self.world.systems.get_mut(&ps));
                system
                    .filter(|system| system.has_trails)
                    .map_or(Ok(()), |system| self.canvas.end_trail(system, id_of(row, handle)))?;
            }
            Some(_) => {
                self.own_sets();
                self.canvas.forget(handle, 0);
            }
        }
        self.world.remove(handle);
        Ok(())
    }
}

fn none_open(kind: SetKind) -> Error {
    let noun = kind.noun().split_once(' ').map_or("", |(_, noun)| noun);
    Error::misplaced(format!("no {noun} is open; call New{} first", kind.suffix()))
}
