//! TODO

mod births;
pub mod iteration;
pub mod stepper;
