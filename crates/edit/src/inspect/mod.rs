//! What an inspector shows, as plain data: the outline of an effect, the `sheet` of one thing with
//! its `rows` and their `provenance`, its `grips` in the picture as a `view` shows them, and its
//! `marks` on the timeline.

pub mod grips;
pub mod marks;
mod provenance;
pub mod rows;
pub mod sheet;
pub mod view;

use crate::control::Control;
use crate::study::Study;
use crate::study::fields::Address;

/// A study, and the values that have been set since it was made.
#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    pub(crate) study: &'a Study,
    pub(crate) pending: &'a [(Address, Control)],
}
