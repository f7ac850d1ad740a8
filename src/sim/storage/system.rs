//! A particle system: its particles, with the capacity, handles and random stream of their births.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::block::{Block, Extra, Newborns};
use super::particles::Particles;
use super::shares::{Shares, lanes_of};
use super::waiting::{LateBirths, Waiting};
use crate::base::error::Result;
use crate::base::handle::{
    FIRST_OF_MODS, FIRST_PARTICLE, FIRST_PARTICLE_OF_MODS, Handle, PAGE, Serial,
};
use crate::base::limits::Budget;
use crate::base::random::{RandomKey, Stream};

const DEFAULT_CAPACITY: usize = 1_000_000;

/// What the births of all systems share.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// The system that each page of particle handles was given to.
    pages: FxHashMap<u64, Handle>,
    /// How many pages the script's systems have had, and the mods'.
    issued: [u64; 2],
    /// The restoring forces that exist, each of which must know where particles are born.
    pub restorers: BTreeSet<Serial>,
    /// Frames will be drawn between ticks, so particles keep their previous position.
    pub interpolating: bool,
    /// A system that was given no capacity has dropped births.
    pub has_overflowed: bool,
}

impl Registry {
    fn issue(&mut self, system: Handle) -> Range<u64> {
        let range = usize::from(system.0 >= FIRST_OF_MODS);
        let first = [FIRST_PARTICLE, FIRST_PARTICLE_OF_MODS][range] + self.issued[range] * PAGE;
        self.issued[range] += 1;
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
pub struct Subscriptions {
    pub deaths: bool,
    pub impacts: bool,
}

#[derive(Clone, Debug)]
pub struct System {
    pub handle: Handle,
    pub particles: Particles,
    pub capacity: usize,
    /// Whether that was asked for, so that dropping births is no surprise.
    pub has_own_capacity: bool,
    /// Births that found it full.
    pub dropped: u64,
    /// Particles that stopped being finite.
    pub lost: u64,
    pub subscribed: Subscriptions,
    /// Whether it has ever had a particle with a trail.
    pub has_trails: bool,
    /// It is not drawn.
    pub is_muted: bool,
    /// What its iterations have taken, if they are timed.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub time: Duration,
    /// Since it was made, or since its loop last began.
    pub iterations: u64,
    /// The tick of its last iteration, and its clock when that tick began.
    pub last_tick: Option<(u64, f64)>,
    /// The force set and object set of its last iteration.
    pub last_sets: [Option<Handle>; 2],
    pub waiting: Waiting,
    pub late: LateBirths,
    pub key: RandomKey,
    pub stream: Stream,
    /// If it is a crowd's.
    pub shares: Option<Box<Shares>>,
    unused: Range<u64>,
    pages: Vec<u64>,
}

impl System {
    pub fn new(
        handle: Handle,
        key: RandomKey,
        budget: Arc<Budget>,
        registry: &mut Registry,
    ) -> Self {
        let unused = registry.issue(handle);
        Self {
            handle,
            particles: Particles::new(budget),
            capacity: DEFAULT_CAPACITY,
            has_own_capacity: false,
            dropped: 0,
            lost: 0,
            subscribed: Subscriptions::default(),
            has_trails: false,
            is_muted: false,
            time: Duration::ZERO,
            iterations: 0,
            last_tick: None,
            last_sets: [None; 2],
            waiting: Waiting::default(),
            late: LateBirths::default(),
            key,
            stream: key.stream(),
            shares: None,
            pages: vec![unused.start / PAGE],
            unused,
        }
    }

    /// A handle above those of all its particles so far.
    pub fn next_handle(&self) -> Handle {
        Handle(self.unused.start)
    }

    /// Has its next particles get the random numbers that the first ones had. Those go by a handle's place in its page.
    pub fn begin_loop(&mut self, registry: &mut Registry) {
        if !self.unused.start.is_multiple_of(PAGE) {
            self.unused = registry.issue(self.handle);
            let oldest =
                self.particles.blocks.first().map_or(self.unused.start, |block| block.ids[0])
                    / PAGE;
            self.pages
                .extract_if(.., |page| *page < oldest)
                .for_each(|page| _ = registry.pages.remove(&page));
            self.pages.push(self.unused.start / PAGE);
        }
        (self.iterations, self.particles.page) = (0, 0);
    }

    /// Counts an iteration, and tells whether it is the first of its tick.
    pub fn begin_iteration(&mut self, tick: u64) -> bool {
        self.iterations += 1;
        let is_first = self.last_tick.is_none_or(|(last, _)| last != tick);
        if is_first {
            self.last_tick = Some((tick, self.particles.clock));
        }
        is_first
    }

    /// The time that it has been iterated for in a tick.
    pub fn elapsed_in(&self, tick: u64) -> f64 {
        self.last_tick
            .filter(|(last, _)| *last == tick)
            .map_or(0.0, |(_, began)| self.particles.clock - began)
    }

    /// How many more particles it may have.
    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.particles.count)
    }

    /// How many of `wanted` births fit. The rest are counted as dropped.
    pub fn admit(
        &mut self,
        wanted: u64,
        bytes_each: usize,
        registry: &mut Registry,
    ) -> Result<usize> {
        let fitting = wanted.min(self.room() as u64);
        self.particles.budget.afford((fitting as usize).saturating_mul(bytes_each))?;
        self.dropped = self.dropped.saturating_add(wanted - fitting);
        registry.has_overflowed |= fitting < wanted && !self.has_own_capacity;
        Ok(fitting as usize)
    }

    /// Makes sure that its next `count` handles are consecutive.
    #[inline]
    pub fn reserve_handles(&mut self, count: usize, registry: &mut Registry) {
        if self.unused.end - self.unused.start < count as u64 {
            self.unused = registry.issue(self.handle);
            self.pages.push(self.unused.start / PAGE);
            self.particles.page += 1;
        }
    }

    /// Copies one slot's particles from a crowd's system to this empty one. Its clock is then `clock`.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn take_share(&mut self, crowd: &Self, slot: usize, clock: f64) {
        let Some(Shares { all, streams }) = crowd.shares.as_deref() else { return };
        let (share, first) = (all[slot], self.unused.start);
        for block in &crowd.particles.blocks {
            let own = lanes_of(block, slot) & block.living;
            if own.any() {
                let block = self.particles.blocks.push_mut(block.clone());
                (block.living, block.held, block.page) = (own, own.count(), 0);
                block.pack();
                block.delay(clock - crowd.particles.clock);
                block.ids.iter_mut().for_each(|id| *id = first + *id % PAGE);
                self.particles.has_gaps = true;
                self.particles.compact();
            }
        }
        (self.particles.count, self.particles.clock, self.dropped) =
            (share.count, clock, share.dropped);
        (self.stream, self.unused.start) =
            (streams[slot].clone(), (first + share.born).min(self.unused.end));
    }

    /// Takes one slot's particles out of a crowd's system, with no event.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn clear_share(&mut self, slot: usize) {
        let Some(share) = self.shares.as_mut().map(|shares| &mut shares.all[slot]) else { return };
        let count = std::mem::take(&mut share.count);
        for block in
            self.particles.blocks.iter_mut().filter(|block| count > 0 || block.aged_out.any())
        {
            let own = lanes_of(block, slot);
            block.held -= (block.living & own).count();
            (block.living, block.aged_out) = (block.living & !own, block.aged_out & !own);
        }
        self.particles.count -= count;
        self.particles.has_gaps |= count > 0;
    }

    /// Puts its clock back by so many seconds, if it is past them.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn put_back_clock(&mut self, seconds: f64) {
        if self.particles.clock > seconds {
            self.particles.clock -= seconds;
            self.particles.blocks.iter_mut().for_each(|block| block.delay(-seconds));
        }
    }

    /// Passes over a handle that was reserved.
    pub fn skip_handle(&mut self) {
        self.unused.start += 1;
    }

    /// Adds the first few of some newborns that [`Self::admit`] found room for, and returns their
    /// block and lanes.
    pub fn add(
        &mut self,
        newborns: &Newborns,
        from: Range<usize>,
        registry: &mut Registry,
    ) -> Result<(&mut Block, Range<usize>)> {
        self.reserve_handles(1, registry);
        let (traits, first) = (newborns.kind.as_deref(), from.start);
        self.has_trails |= traits.is_some_and(|traits| traits.has_trail);
        let count = from.len().min((self.unused.end - self.unused.start) as usize);
        let (block, lanes) =
            self.particles.extend(self.unused.start, newborns, first..first + count)?;
        self.unused.start += lanes.len() as u64;

        let added = first..first + lanes.len();
        if let Some(newest) = registry.restorers.last() {
            block.note_origins(lanes.start, newborns.birthplaces, added.clone(), *newest);
        }
        if registry.interpolating && newborns.are_timed {
            let (previous, _) = block.extra_mut(Extra::Previous);
            previous.copy_to(lanes.start, newborns.birthplaces, added.clone());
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
