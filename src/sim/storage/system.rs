//! A particle system: its particles, and each row's share of it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use dps_common::budget::Budget;
use glam::Vec3;
use smallvec::smallvec;

use super::block::{Block, Extra, Newborns};
use super::late::LateBirths;
use super::particles::Particles;
use super::registry::Registry;
use super::rows::{PerRow, RowSet, id_of, put, row_of};
use crate::base::error::Result;
use crate::base::handle::{Handle, PAGE};
use crate::base::random::{RandomKey, Stream};

const DEFAULT_CAPACITY: usize = 1_000_000;

/// So many births need not ask for memory first. They are refused when their block is made.
pub const FEW_BIRTHS: u64 = 16;

/// A clock is put back by so many seconds, before it is too large to add to with no rounding.
const LONGEST_CLOCK: f64 = 4096.0;

/// Which events are reported for every particle, whether or not it has a callback.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subscriptions {
    pub deaths: bool,
    pub impacts: bool,
    /// Whether a game listens for impacts on its colliders.
    pub game: bool,
}

impl Subscriptions {
    pub fn hears_impacts(self) -> bool {
        self.impacts || self.game
    }
}

/// What one row would have in a system of its own.
#[derive(Clone, Debug)]
pub struct Share {
    pub key: RandomKey,
    /// Its births draw from this.
    pub stream: Stream,
    /// Its living particles, and those that are in the batch that is being born.
    pub count: usize,
    /// Since the system was made, or since the row's loop last began.
    pub iterations: u64,
    /// The time for which it has been iterated.
    pub clock: f64,
    /// What is left of its page of handles.
    pub unused: Range<u64>,
}

impl Share {
    #[cfg(feature = "lua")]
    pub fn reseed(&mut self, key: RandomKey) {
        self.key = key;
        self.stream = key.stream();
    }

    /// The root of `k.seeded`, for a share that has this key.
    pub fn seeded_key(key: RandomKey) -> RandomKey {
        // No iteration has that number.
        key.with(u64::MAX).with(0)
    }

    /// A handle above those of all its particles so far.
    pub fn next_handle(&self) -> Handle {
        Handle(self.unused.start)
    }
}

#[derive(Clone, Debug)]
pub struct System {
    pub handle: Handle,
    pub particles: Particles,
    pub shares: PerRow<Share>,
    /// For each row.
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
    /// Whether it has ever had one that is tied to a carrier, and the version of the mounts at which the
    /// attached ones were last placed.
    pub has_children: bool,
    pub placed_at: u64,
    /// It is not drawn.
    pub is_muted: bool,
    /// What its iterations have taken, if they are timed.
    pub time: Duration,
    /// The round of its last iteration, and its clock when that round began.
    pub last_round: Option<(u64, f64)>,
    /// The force set and object set of its last iteration.
    pub last_sets: [Option<Handle>; 2],
    pub late: LateBirths,
}

impl System {
    /// For a world of one row.
    pub fn new(
        handle: Handle,
        key: RandomKey,
        budget: Arc<Budget>,
        registry: &mut Registry,
    ) -> Self {
        let unused = registry.issue(0, handle);
        let share =
            Share { key, stream: key.stream(), count: 0, iterations: 0, clock: 0.0, unused };
        Self {
            handle,
            particles: Particles::new(budget),
            shares: smallvec![share],
            capacity: DEFAULT_CAPACITY,
            has_own_capacity: false,
            dropped: 0,
            lost: 0,
            subscribed: Subscriptions::default(),
            has_trails: false,
            has_children: false,
            placed_at: 0,
            is_muted: false,
            time: Duration::ZERO,
            last_round: None,
            last_sets: [None; 2],
            late: LateBirths::default(),
        }
    }

    /// One with the same settings, and no rows.
    pub fn empty_copy(&self) -> Self {
        Self {
            particles: self.particles.empty_copy(),
            shares: Default::default(),
            late: Default::default(),
            dropped: 0,
            lost: 0,
            placed_at: 0,
            ..*self
        }
    }

    /// Copies what the row `from` has in another system, to be the row `to`'s here.
    pub fn adopt(&mut self, to: usize, other: &Self, from: usize) {
        put(&mut self.shares, to, other.shares[from].clone());
        self.particles.is_shared |= to > 0;
        self.particles.adopt(to, &other.particles, from);
        self.has_trails |= other.has_trails;
        self.has_children |= other.has_children;
    }

    pub fn clear_row(&mut self, row: usize) {
        self.particles.clear_row(row);
        self.shares[row].count = 0;
    }

    /// Takes out a living or dying particle at once.
    pub fn remove(&mut self, id: u64) -> bool {
        let Some(was_living) = self.particles.remove(id) else { return false };
        self.shares[row_of(id)].count -= usize::from(was_living);
        true
    }

    /// Counts deaths in its blocks. If rows share it, `rows` has the row of each.
    pub fn count_deaths(&mut self, count: usize, rows: &mut Vec<u8>) {
        self.particles.count -= count;
        self.particles.has_gaps |= count > 0;
        if !self.particles.is_shared {
            self.shares[0].count -= count;
        }
        rows.drain(..).for_each(|row| self.shares[usize::from(row)].count -= 1);
    }

    /// Has a row's next particles get the random numbers that its first ones had. Those go by a
    /// handle's place in its page.
    pub fn begin_loop(&mut self, row: usize, registry: &mut Registry) {
        let share = &mut self.shares[row];
        share.iterations = 0;
        if !share.unused.start.is_multiple_of(PAGE) {
            share.unused = registry.issue(row, self.handle);
            let oldest = self.particles.first_from(id_of(row, Handle(0)));
            registry.forget(row, self.handle, oldest.unwrap_or(share.next_handle()));
        }
    }

    /// Counts an iteration of `dt` for some rows, and tells whether it is the first of its round.
    pub fn begin_iteration(&mut self, round: u64, rows: RowSet, dt: f64) -> bool {
        for row in rows.iter() {
            self.shares[row].iterations += 1;
            self.shares[row].clock += dt;
        }
        let is_first = self.last_round.is_none_or(|(last, _)| last != round);
        if is_first {
            if self.particles.clock > LONGEST_CLOCK {
                self.particles.put_back_clock(LONGEST_CLOCK);
            }
            self.last_round = Some((round, self.particles.clock));
        }
        is_first
    }

    /// The time that it has been iterated for in a round.
    pub fn elapsed_in(&self, round: u64) -> f64 {
        self.last_round
            .filter(|(last, _)| *last == round)
            .map_or(0.0, |(_, began)| self.particles.clock - began)
    }

    /// How many more particles a row may have.
    pub fn room(&self, row: usize) -> usize {
        self.capacity.saturating_sub(self.shares[row].count)
    }

    /// How many of a row's `wanted` births fit. The rest are counted as dropped.
    #[inline]
    pub fn admit(
        &mut self,
        row: usize,
        wanted: u64,
        bytes_each: impl FnOnce() -> usize,
        registry: &mut Registry,
    ) -> Result<usize> {
        let fitting = wanted.min(self.room(row) as u64);
        if fitting > FEW_BIRTHS {
            self.particles.budget.afford((fitting as usize).saturating_mul(bytes_each()))?;
        }
        self.dropped = self.dropped.saturating_add(wanted - fitting);
        registry.has_overflowed |= fitting < wanted && !self.has_own_capacity;
        Ok(fitting as usize)
    }

    /// Counts up to `wanted` births of a row, and gives their ids, which are consecutive.
    #[inline]
    pub fn take_ids(&mut self, row: usize, wanted: usize, registry: &mut Registry) -> Range<u64> {
        let share = &mut self.shares[row];
        if share.unused.is_empty() {
            share.unused = registry.issue(row, self.handle);
        }
        let count = (wanted as u64).min(share.unused.end - share.unused.start);
        let first = id_of(row, share.next_handle());
        share.unused.start += count;
        share.count += count as usize;
        first..first + count
    }

    /// [`Self::admit`] and [`Self::take_ids`] for a few births, if the row has room and handles for
    /// all.
    #[inline(always)]
    pub fn take_few_ids(&mut self, row: usize, count: u64) -> Option<Range<u64>> {
        let share = &mut self.shares[row];
        let has_room = share.count + count as usize <= self.capacity;
        if !has_room || share.unused.start + count > share.unused.end {
            return None;
        }
        let first = id_of(row, share.next_handle());
        share.unused.start += count;
        share.count += count as usize;
        Some(first..first + count)
    }

    /// Adds the first few of some newborns that have their ids, and returns their block and lanes.
    pub fn add(
        &mut self,
        newborns: &Newborns,
        from: Range<usize>,
        registry: &Registry,
    ) -> Result<(&mut Block, Range<usize>)> {
        let traits = newborns.kind.as_deref();
        let first = from.start;
        self.has_trails |= traits.is_some_and(|traits| traits.has_trail);
        self.has_children |= traits.is_some_and(|traits| traits.tie.any());
        let (block, lanes) = self.particles.extend(newborns, from)?;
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
