//! What a scene asks of a context whose rows are its instances.

use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::ModId;
use crate::base::shared::CopyOnWrite;
use crate::sim::storage::rows::{Row, RowSet};
use crate::sim::world::Play;
use crate::sim::{Iteration, StepReport};

/// A play that needs the script, or the scene, before the next can be iterated.
pub struct Halt {
    pub play: Play,
    /// `None` if it has not been iterated, as its forces call the script.
    pub outcome: Option<(StepReport, Result<()>)>,
}

impl Context {
    /// A copy, between two calls of the script.
    pub(crate) fn duplicate(&self) -> Box<Self> {
        self.inheriting(Self::of(self.canvas.duplicate(), self.world.clone(), self.own.clone()))
    }

    /// Has the copies of its first row share what they can with it.
    pub(crate) fn freeze(&mut self) {
        self.own[0].states.iter_mut().for_each(CopyOnWrite::share);
        self.own[0].assets.share();
    }

    /// Whether copies of its first row, made at different times, can be rows of one context.
    pub(crate) fn is_shareable(&self) -> bool {
        self.world.is_settled() && !self.world.has_fluids()
    }

    /// Whether a call has made its sets one row's own.
    pub(crate) fn is_private(&self) -> bool {
        self.world.is_private
    }

    pub(crate) fn has_room(&self) -> bool {
        !self.world.is_private && self.world.occupied.first_absent().is_some()
    }

    pub(crate) fn occupied(&self) -> RowSet {
        self.world.occupied
    }

    pub(crate) fn take_left_behind(&mut self) -> Option<Box<Self>> {
        self.left_behind.take()
    }

    pub(crate) fn row(&mut self, row: usize) -> &mut Row {
        &mut self.world.rows[row]
    }

    pub(crate) fn ticks_of(&self, row: usize) -> u64 {
        self.world.rows[row].tick
    }

    pub(crate) fn is_row_stopped(&self, row: usize) -> bool {
        self.world.rows[row].is_stopped
    }

    pub(crate) fn system_count(&self) -> usize {
        self.world.systems.len()
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.world.reseed(self.world.row, seed);
    }

    /// The rows that take part in this round.
    pub(crate) fn due(&self) -> RowSet {
        self.world.due
    }

    /// Iterates the round's next plays for all the rows that are due, until one has something to
    /// report.
    pub(crate) fn step_plays(&mut self) -> Option<Halt> {
        let row = self.world.due.iter().next()?;
        loop {
            let mut rest = self.plays_left.clone();
            let next = self.next_play(&mut rest);
            self.plays_left = if next.is_some() { rest } else { 0..0 };
            let play @ Play { system, forces, objects, owner } = next?;
            if self.calls_script(forces) && !self.is_gas(system) {
                return Some(Halt { play, outcome: None });
            }
            let (report, result) = self.run(
                Iteration { system, forces, objects, dt: self.dt_of(row, owner) },
                &mut |_, _| None,
            );
            if result.is_err() || !report.events.is_empty() || !report.refused.is_empty() {
                return Some(Halt { play, outcome: Some((report, result)) });
            }
            report.recycle();
        }
    }

    pub(crate) fn has_plays_left(&self) -> bool {
        self.world.plays.first_in(self.plays_left.clone()).is_some()
    }

    /// Has this round iterate the plays that there are now.
    pub(crate) fn begin_plays(&mut self) {
        self.plays_left = self.plays();
    }

    /// Has the present row play nothing more in this round.
    pub(crate) fn halt_row(&mut self) {
        // Among others it goes on to the end of the round, as nothing will see it after that.
        if !self.is_shared() {
            self.world.due = RowSet::NONE;
        }
    }

    pub(crate) fn particle_count(&self, row: usize) -> usize {
        self.world.particle_count(row)
    }

    /// Of all its rows.
    pub(crate) fn particle_total(&self) -> usize {
        self.world.systems.values().map(|system| system.particles.count).sum()
    }

    /// Those of some rows that have no particle, no trail that one has left, and no smoke.
    pub(crate) fn drained(&self, mut rows: RowSet) -> RowSet {
        if self.world.airs.values().any(|air| air.is_lively()) {
            return RowSet::NONE;
        }
        for system in self.world.systems.values() {
            rows.iter()
                .filter(|row| system.shares[*row].count > 0)
                .for_each(|row| rows.set(row, false));
            if !rows.any() {
                break;
            }
        }
        rows.iter()
            .filter(|row| self.canvas.has_orphans(*row))
            .for_each(|row| rows.set(row, false));
        rows
    }

    /// The time that one of a mod's iterations covers in a row.
    pub(super) fn dt_of(&self, row: usize, owner: ModId) -> f64 {
        self.own[row].states.get(owner).map_or(TICK_RATE.recip(), |own| own.dt)
    }
}
