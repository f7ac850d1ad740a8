//! How a spawner's budget is shared among its priorities.
//!
//! Each priority has a zone: the room that it needs in order to have all its births. The higher
//! ones keep theirs free, and each thins its births as what is left of its own runs out. That only
//! makes the births even. What keeps to the budget is that each birth takes its room first.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;

use crate::base::error::Result;
use crate::base::stored::{Decoder, Encoder, Stored, stored};
use crate::lua::runtime::spawner::Rationing;
use crate::sim::storage::quota::{Allowance, Allowances};

/// A zone is at least this share of its priority's particles. So with one priority, births begin to
/// thin at three quarters of the budget.
const LEAST_ZONE: f64 = 1.0 / 3.0;

/// A zone is also this many times its priority's likely births in a tick. If the room ran out within a
/// tick, the instances that come last would always be the ones to go without.
const MARGIN: f64 = 1.25;

/// How much of a priority's shortfall still counts one tick later.
const MEMORY: f64 = 0.99;

/// The instances of one priority.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    pub priority: f32,
    pub particles: f64,
    /// The births that they are likely to ask for in a tick.
    pub demand: f64,
    /// The factor on those.
    pub thinning: f64,
    /// The room that they must leave.
    pub reserved: usize,
    /// About how many births it has lately gone without. Lower priorities leave that room too, or they
    /// would take all that is freed before it could grow.
    pub shortfall: f64,
}

impl Rank {
    pub fn new(priority: f32, particles: usize, demand: f64) -> Self {
        Self {
            priority,
            particles: particles as f64,
            demand,
            thinning: 1.0,
            reserved: 0,
            shortfall: 0.0,
        }
    }
}

#[derive(Debug, Default)]
pub struct Rations {
    pub rationing: Rationing,
    /// The budgets of the spawners above, and the nearest viewer that those have.
    pub outer: Allowances,
    pub outer_viewer: Option<DVec3>,
    pub room: Arc<AtomicUsize>,
    /// Highest first.
    pub ranks: Vec<Rank>,
}

impl Rations {
    /// A copy with room of its own. Its rows must be given their allowances anew.
    pub fn duplicate(&self) -> Self {
        Self {
            outer: Allowances::new(),
            room: Arc::new(self.room.load(Relaxed).into()),
            ranks: self.ranks.clone(),
            ..*self
        }
    }

    pub fn has_budget(&self) -> bool {
        self.rationing.budget.is_some() || !self.outer.is_empty()
    }

    pub fn viewer(&self) -> Option<DVec3> {
        self.rationing.viewer.or(self.outer_viewer)
    }

    /// Gives back the room of particles that have gone. With none left, there may be more particles
    /// than the budget, so the next count decides.
    pub fn refund(&self, particles: usize) {
        if let Some(budget) = self.rationing.budget.filter(|_| self.room.load(Relaxed) > 0) {
            self.room.store(self.room.load(Relaxed).saturating_add(particles).min(budget), Relaxed);
        }
    }

    /// Works out the thinning, once each instance has been added as a rank of its own.
    /// `before` are the ranks of the last tick.
    pub fn settle(&mut self, essential_demand: f64, before: &[Rank]) {
        self.ranks.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        self.ranks.dedup_by(|next, rank| {
            let is_alike = next.priority == rank.priority;
            if is_alike {
                rank.particles += next.particles;
                rank.demand += next.demand;
            }
            is_alike
        });
        let room = self.room.load(Relaxed) as f64;
        let mut reserved = essential_demand;
        let mut taken_first = essential_demand;
        for rank in &mut self.ranks {
            let zone = (MARGIN * rank.demand).max(LEAST_ZONE * rank.particles);
            rank.thinning = ((room - taken_first - reserved) / zone.max(1.0)).clamp(0.0, 1.0);
            taken_first += rank.demand * rank.thinning;
            rank.reserved = reserved as usize;
            let last = before.binary_search_by(|last| rank.priority.total_cmp(&last.priority));
            let shortfall = last.map_or(0.0, |index| MEMORY * before[index].shortfall)
                + rank.demand * (1.0 - rank.thinning);
            rank.shortfall = shortfall.min(rank.particles + rank.demand);
            reserved += zone + rank.shortfall;
        }
    }

    /// A priority that is new since the last tick is treated as the next lower one.
    pub fn rank(&self, priority: f32) -> Rank {
        let place = self.ranks.partition_point(|rank| rank.priority > priority);
        match self.ranks.get(place).or(self.ranks.last()) {
            Some(rank) if place > 0 || rank.priority == priority => *rank,
            _ => Rank::new(priority, 0, 0.0),
        }
    }

    /// Those of an instance that has this priority.
    pub fn allowances(&self, priority: f32) -> impl Iterator<Item = Allowance> {
        let own = |_| Allowance { room: self.room.clone(), reserved: self.rank(priority).reserved };
        self.outer.iter().cloned().chain(self.rationing.budget.map(own))
    }
}

stored!(Rank { priority, particles, demand, thinning, reserved, shortfall } where |rank| (0.0..=1.0).contains(&rank.thinning));

impl Stored for Rations {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&(self.rationing, self.outer_viewer, self.room.load(Relaxed) as u64));
        encoder.put(&self.ranks);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let (rationing, outer_viewer, room): (_, _, u64) = decoder.take()?;
        let room = Arc::new(usize::try_from(room).unwrap_or(usize::MAX).into());
        Ok(Self { rationing, outer: Allowances::new(), outer_viewer, room, ranks: decoder.take()? })
    }
}
