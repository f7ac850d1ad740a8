//! TODO

pub mod iteration;
pub mod stepper;
