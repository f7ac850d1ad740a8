//! x

pub mod dps_table;
pub mod globals;
pub mod random;
pub mod require;
