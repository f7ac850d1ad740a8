//! Handles, the ranges that they are drawn from, and the other numbers that identify things.

use std::fmt;

use crate::base::stored::stored;

/// Names a set, particle, force, object or asset. Unique within a context and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Handle(pub(crate) u64);

/// Who made something: 0 is the script, and mods count from 1.
pub type ModId = usize;

/// The order in which sets, forces and objects were made. Handles do not give it, as mods have
/// their own range.
pub type Serial = u64;

/// An instance knows the objects of its environment by their own handles plus this.
pub const FIRST_OF_ENVIRONMENTS: u64 = 1 << 37;

/// What is added for each further environment.
pub const ENVIRONMENT_SPAN: u64 = 1 << 32;
/// The effects that a script loads count apart, as all the instances of a pooled script share them.
#[cfg(feature = "lua")]
pub const FIRST_EFFECT: u64 = 1 << 38;
/// Mods count apart from the script, whose handles are then the same with them as without.
pub const FIRST_OF_MODS: u64 = 1 << 39;
/// Assets count apart from the rest, because drawing may make them.
pub const FIRST_ASSET: u64 = 1 << 40;
/// Particles take everything from here up to 2^53, the last integer that a Lua float holds.
pub const FIRST_PARTICLE: u64 = 1 << 41;
pub const FIRST_PARTICLE_OF_MODS: u64 = 1 << 52;
/// A system takes particle handles a page at a time, so a handle leads back to its system. A page
/// has more handles than a system can have particles, so their places in it tell living particles
/// apart.
pub const PAGE: u64 = 1 << 27;

impl Handle {
    /// As a number, for a game to keep beside a saved scene.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The way back. A number that names nothing gives a stale handle.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// For an object of an environment at any depth: the handle that its own effect has for it.
    #[cfg(feature = "lua")]
    pub(crate) fn in_its_own_effect(self) -> Self {
        const ADDED: u64 = 2 * FIRST_OF_ENVIRONMENTS - ENVIRONMENT_SPAN;
        if self.0 & FIRST_OF_ENVIRONMENTS == 0 { self } else { Self(self.0 & !ADDED) }
    }

    pub(crate) fn is_particle(self) -> bool {
        self.0 >= FIRST_PARTICLE
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Hands out consecutive handles.
#[derive(Clone, Copy, Debug)]
pub struct Counter(u64);

impl Counter {
    pub fn starting_at(first: u64) -> Self {
        Self(first)
    }

    /// Takes `count` handles and returns the first.
    pub fn take(&mut self, count: u64) -> Handle {
        self.0 += count;
        Handle(self.0 - count)
    }
}

/// Names an instance in a `Scene`. No later instance, of any scene, has the same. A saved scene
/// keeps the ids of its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct InstanceId(pub(crate) Handle);

impl InstanceId {
    /// As a number, for a game's own scripts or another language. It is never 0.
    pub fn to_bits(self) -> u64 {
        self.0.0
    }

    /// The way back. A number that names no instance gives a stale id.
    pub fn from_bits(bits: u64) -> Self {
        Self(Handle(bits))
    }
}

stored!(Handle(number) where |handle| handle.0 <= 1 << 53);
stored!(Counter(next) where |counter| counter.0 < FIRST_PARTICLE);
