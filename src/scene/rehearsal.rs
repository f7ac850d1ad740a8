//! One `Prewarm` for the instances of an unpooled script.
//!
//! Their Lua states cannot be copied, so this serves only while the `Prewarm` runs no Lua, and only
//! those whose top levels have made the very same sets.

use crate::api::Context;
use crate::base::stored::Likeness;

pub struct Rehearsal {
    /// Of the context that it began with, and its ticks.
    start: (Likeness, u64),
    /// That context, which keeps the assets in its likeness alive.
    _understudy: Box<Context>,
    /// `None` if it needed its script.
    warm: Option<Box<Context>>,
}

impl Rehearsal {
    pub fn run(understudy: Box<Context>, ticks: u64) -> Self {
        let mut context = understudy.duplicate();
        let is_done = (0..ticks).all(|_| context.tick_alone());
        Self {
            start: (understudy.likeness(), ticks),
            _understudy: understudy,
            warm: is_done.then_some(context),
        }
    }

    /// What a context would be after so many ticks, but for its seed.
    pub fn outcome_for(&self, understudy: &Context, ticks: u64) -> Option<&Context> {
        self.warm.as_deref().filter(|_| self.start == (understudy.likeness(), ticks))
    }
}
