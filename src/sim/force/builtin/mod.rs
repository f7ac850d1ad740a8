//! TODO

pub mod field;
pub mod mutual;
pub mod random;
pub mod relax;
pub mod rule;
pub mod uniform;
