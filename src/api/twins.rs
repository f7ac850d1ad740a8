//! Contexts that separate runs of one script have made, as rows of one.

use std::sync::Arc;

use super::Context;
use super::saving::ATTACHMENTS;
use crate::base::stored::{Encoder, Likeness};
use crate::geometry::pose::Pose;
use crate::sim::storage::rows::RowSet;

impl Context {
    /// What the only row must have in common with any that it is to share a context with.
    pub(crate) fn outline_of_sets(&self) -> Likeness {
        let own = &self.own[0];
        Encoder::likeness(ATTACHMENTS, |encoder| {
            self.world.put_outline(encoder);
            encoder.put(&self.environment);
            encoder.put(&own.poses);
            own.states.iter().for_each(|state| encoder.put(&state.dt));
        })
    }

    /// The tokens of the Lua functions that it holds. A Lua state must keep those functions once
    /// its instance has an equal copy of the sets, as that holds another state's tokens.
    pub(crate) fn tokens(&self) -> Vec<Arc<u64>> {
        Encoder::tokens(ATTACHMENTS, |encoder| encoder.put(&self.world.empty_copy()))
    }

    /// Follows [`Self::adopt`] if the other context has only the same outline.
    pub(crate) fn keep_differences(&mut self, row: usize, other: &Self, from: usize) {
        self.world.keep_differences(row, &other.world, from, ATTACHMENTS);
    }

    /// A copy of its only row, with no seed, place or spawner to tell that from its twins.
    pub(crate) fn understudy(&self) -> Box<Self> {
        let mut copy = self.empty_copy();
        copy.adopt(self, 0);
        let world = &mut copy.world;
        if !self.is_shareable() {
            world.make_private();
        }
        world.reseed(0, 0);
        world.rows[0].lineage = 0;
        world.rows[0].jumps = 0;
        world.placements.set(0, [Pose::IDENTITY; 2]);
        copy
    }

    /// Of all that its ticks depend on, if it runs no Lua.
    pub(crate) fn likeness(&self) -> Likeness {
        Encoder::likeness(ATTACHMENTS, |encoder| encoder.put(&self.world))
    }

    /// Runs a tick of its only row, and tells whether that needed no script and met no limit.
    pub(crate) fn tick_alone(&mut self) -> bool {
        self.begin_round(RowSet::only(0));
        self.begin_plays();
        while let Some(halt) = self.step_plays() {
            let Some((report, Ok(()))) = halt.outcome else { return false };
            let is_heard =
                report.events.iter().any(|event| event.callback.is_some() || event.is_subscribed);
            if is_heard || !report.refused.is_empty() {
                return false;
            }
            report.events.iter().for_each(|event| self.conclude(event));
            report.recycle();
        }
        self.end_round();
        self.budget().check().is_ok()
    }

    /// Gives the present row the particle states and the assets of another context's present row.
    pub(crate) fn take_belongings(&mut self, other: &Self) {
        self.own[self.world.row] = other.own[other.world.row].clone();
    }
}
