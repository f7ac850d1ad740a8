//! What the crates of dps share: a `budget` of time and memory, the `alarms` that end its
//! time, and the reading and showing of `text`.

pub mod alarms;
pub mod budget;
pub mod text;
