//! A particle system: its particles, with the capacity, handles and random stream of their births.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::block::{Block, Extra, Newborns};
use super::particles::Particles;
use super::random::{Key, Stream};
use crate::base::error::Result;
use crate::base::handle::{FIRST_PARTICLE, Handle, PAGE};
use crate::base::limits::Budget;

const DEFAULT_CAPACITY: usize = 1_000_000;

/// What the births of all systems share.
#[derive(Debug, Default)]
pub struct Registry {
    /// The system that each page of particle handles was given to.
    pages: FxHashMap<u64, Handle>,
    issued: u64,
    /// The restoring forces that exist, each of which must know where particles are born.
    pub restorers: Vec<Handle>,
    /// Frames will be drawn between ticks, so particles keep their previous position.
    pub interpolating: bool,
}

impl Registry {
    fn issue(&mut self, system: Handle) -> Range<u64> {
        let first = FIRST_PARTICLE + self.issued * PAGE;
        self.issued += 1;
        self.pages.insert(first / PAGE, system);
        first..first + PAGE
    }

    #[inline]
    pub fn system_of(&self, particle: Handle) -> Option<Handle> {
        self.pages.get(&(particle.0 / PAGE)).copied()
    }

    pub fn forget(&mut self, system: &System) {
        for page in &system.pages {
            self.pages.remove(page);
        }
    }
}

/// Which events are reported for every particle, whether or not it has a callback.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heard {
    pub deaths: bool,
    pub impacts: bool,
}

#[derive(Debug)]
pub struct System {
    pub handle: Handle,
    pub particles: Particles,
    pub capacity: usize,
    /// Births that found it full.
    pub dropped: u64,
    /// Particles that stopped being finite.
    pub lost: u64,
    pub heard: Heard,
    /// Whether it has ever had a particle that is followed.
    pub has_followed: bool,
    pub iterations: u64,
    /// The tick of its last iteration, and its clock when that tick began.
    pub last_tick: Option<(u64, f64)>,
    pub key: Key,
    pub stream: Stream,
    unused: Range<u64>,
    pages: Vec<u64>,
}

impl System {
    pub fn new(handle: Handle, seed: Key, budget: Arc<Budget>, registry: &mut Registry) -> Self {
        let (key, unused) = (seed.with(handle.0), registry.issue(handle));
        Self {
            handle,
            particles: Particles::new(budget),
            capacity: DEFAULT_CAPACITY,
            dropped: 0,
            lost: 0,
            heard: Heard::default(),
            has_followed: false,
            iterations: 0,
            last_tick: None,
            key,
            stream: key.stream(),
            pages: vec![unused.start / PAGE],
            unused,
        }
    }

    /// A handle above those of all its particles so far.
    pub fn horizon(&self) -> Handle {
        Handle(self.unused.start)
    }

    /// How many more particles it may have.
    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.particles.count)
    }

    /// How many of `wanted` births fit. The rest are counted as dropped.
    pub fn admit(&mut self, wanted: u64, bytes_each: usize) -> Result<usize> {
        let fitting = wanted.min(self.room() as u64);
        self.particles.budget.afford((fitting as usize).saturating_mul(bytes_each))?;
        self.dropped = self.dropped.saturating_add(wanted - fitting);
        Ok(fitting as usize)
    }

    /// Adds the first few of some newborns that [`Self::admit`] found room for, and returns their
    /// block and lanes.
    pub fn add(
        &mut self,
        newborns: &Newborns,
        from: Range<usize>,
        registry: &mut Registry,
    ) -> Result<(&mut Block, Range<usize>)> {
        if self.unused.is_empty() {
            self.unused = registry.issue(self.handle);
            self.pages.push(self.unused.start / PAGE);
        }
        let (traits, first) = (newborns.kind.as_deref(), from.start);
        self.has_followed |= traits.is_some_and(|traits| traits.followed);
        let count = from.len().min((self.unused.end - self.unused.start) as usize);
        let (block, lanes) =
            self.particles.extend(self.unused.start, newborns, first..first + count)?;
        self.unused.start += lanes.len() as u64;

        let added = first..first + lanes.len();
        let homes = registry.restorers.iter().map(|force| Extra::Home(*force));
        for extra in homes.chain(registry.interpolating.then_some(Extra::Previous)) {
            block.extra_mut(extra).0.copy_to(lanes.start, newborns.birthplaces, added.clone());
        }
        if traits.is_some_and(|traits| traits.oriented) {
            let velocities = added.map(|lane| newborns.motion.velocity.get(lane));
            for (lane, velocity) in lanes.clone().zip(velocities).filter(|(_, v)| *v != Vec3::ZERO)
            {
                block.extra_mut(Extra::Heading).0.set(lane, velocity);
            }
        }
        Ok((block, lanes))
    }
}
