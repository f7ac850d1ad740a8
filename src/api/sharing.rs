//! Many instances of one effect, as rows of one context. They share its sets, and their particles
//! share its blocks.
//!
//! Calls are for the present row. One that changes a source gives that row a copy of the source's
//! set. One that changes any other part of the sets, or iterates them by hand, gives it a context
//! of its own. Either way, and whatever the other rows do, it has the very particles that it would
//! have alone.

use super::Context;
#[cfg(feature = "lua")]
use crate::assets::registry::Assets;
#[cfg(feature = "lua")]
use crate::base::shared::CopyOnWrite;
use crate::sim::storage::rows::{PerRow, put};

impl Context {
    /// One with the same sets, and no rows.
    pub(crate) fn empty_copy(&self) -> Box<Self> {
        self.inheriting(Self::of(self.canvas.empty_copy(), self.world.empty_copy(), PerRow::new()))
    }

    pub(super) fn inheriting(&self, copy: Self) -> Box<Self> {
        Box::new(Self {
            environment: self.environment,
            warned: self.warned.clone(),
            plays_left: self.plays_left.clone(),
            ..copy
        })
    }

    /// Whether it has ever had more than one row.
    pub(crate) fn is_shared(&self) -> bool {
        self.world.rows.len() > 1
    }

    /// Adds a copy of a row of a context with the same sets, and makes it the present row. It must
    /// have room.
    pub(crate) fn adopt(&mut self, other: &Self, from: usize) -> usize {
        let row = self.world.occupied.first_absent().expect("the caller saw that it has room");
        self.world.adopt(row, &other.world, from);
        self.canvas.adopt(row, &other.canvas, from);
        put(&mut self.own, row, other.own[from].clone());
        self.select(row);
        self.bounds.clear();
        row
    }

    /// Takes out a row, with all that it has.
    pub(crate) fn vacate(&mut self, row: usize) {
        self.world.vacate(row);
        self.canvas.vacate(row);
        self.own[row].states.clear();
        self.own[row].poses.clear();
        #[cfg(feature = "lua")]
        if let CopyOnWrite::Own(assets) = &mut self.own[row].assets {
            **assets = Assets::default();
        }
    }

    /// Makes later calls those of a row.
    #[inline]
    pub(crate) fn select(&mut self, row: usize) {
        self.world.row = row;
        self.current_mod = 0;
    }

    /// Makes the sets the present row's alone, so that it can change them. The other rows are then
    /// [left behind](Self::take_left_behind).
    #[inline]
    pub(crate) fn own_sets(&mut self) {
        if !self.world.is_private {
            self.separate();
        }
    }

    #[cold]
    fn separate(&mut self) {
        if self.is_shared() {
            let row = self.world.row;
            let mut own = self.empty_copy();
            own.adopt(self, row);
            if own.ticks() == 0 {
                own.world.systems.values_mut().for_each(|system| system.last_round = None);
            }
            self.vacate(row);
            // The call that is under way goes on here, with the row's own.
            std::mem::swap(&mut self.world, &mut own.world);
            std::mem::swap(&mut self.own, &mut own.own);
            self.canvas.trade_rows(&mut own.canvas);
            self.left_behind = Some(own);
            self.bounds.clear();
        }
        self.world.make_private();
    }
}
